//! The past tasks whose Gherkin or commit messages are like a task's words.

use itertools::Itertools;

use super::{Past, Work, fade, vote};
use crate::predict::signals::{Part, Query, Row, Signal, search::Search};

/// How many past tasks with similar words get a vote.
const MOST_SIMILAR: usize = 20;

/// How like a task's words each past commit's are.
pub struct Precedents {
    gherkin: Search,
    messages: Search,
}

impl Past {
    pub fn fill_similar(&self, Precedents { gherkin, messages }: &Precedents, rows: &mut [Row]) {
        let mut voters = Vec::new();
        for (signal, search, parts) in [
            (
                Signal::SimilarGherkin,
                gherkin,
                &[Part::New, Part::All, Part::Dropped][..],
            ),
            (Signal::SimilarMessage, messages, &[Part::New, Part::Title]),
            (Signal::SimilarCode, messages, &[Part::Code]),
        ] {
            let best = self.best(search, parts);
            let top = best.first().map_or(0.0, |it| it.1);
            let best = best
                .into_iter()
                .map(|(work, score)| (work, (score / top).powi(3)))
                .collect_vec();
            vote(rows, signal, best.iter().copied());
            voters.extend(best);
        }
        self.lift(rows, Signal::SimilarLift, &voters);
        vote(
            rows,
            Signal::SimilarRecent,
            voters
                .iter()
                .map(|&(work, say)| (work, say.cbrt() * fade(work.age, 80.0))),
        );
    }

    /// The past tasks whose words are most like the query's, best first.
    pub fn similar(&self, Precedents { gherkin, messages }: &Precedents) -> Vec<&Work> {
        let both = self
            .best(gherkin, &[Part::New, Part::All])
            .into_iter()
            .interleave(self.best(messages, &[Part::New, Part::Title, Part::Code]));
        both.map(|(work, _)| work)
            .unique_by(|work| work.id)
            .take(MOST_SIMILAR)
            .collect()
    }

    pub fn search(&self, query: &Query) -> Precedents {
        let records = || self.tasks.iter().flat_map(|work| &work.records);
        Precedents {
            gherkin: query.search(records().map(|it| &it.gherkin)),
            messages: query.search(records().map(|it| &it.message)),
        }
    }

    fn best(&self, search: &Search, parts: &[Part]) -> Vec<(&Work, f32)> {
        let mut scores = search
            .scores
            .iter()
            .map(|scores| parts.iter().map(|&part| scores[part as usize]).sum::<f32>());
        let score = |work: &Work| {
            scores.by_ref().take(work.records.len()).fold(0.0, f32::max) * fade(work.age, 3000.0)
        };
        let scored = self.tasks.iter().zip(self.tasks.iter().map(score));
        scored
            .filter(|it| it.1 > 0.0)
            .k_largest_by(MOST_SIMILAR, |a, b| a.1.total_cmp(&b.1))
            .collect()
    }
}
