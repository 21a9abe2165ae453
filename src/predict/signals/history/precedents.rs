//! The past changes whose messages are like a task's words.

use itertools::Itertools;

use super::{ChangeHistory, PastChange, Voter, fade, shares_of_files, vote, vote_by};
use crate::{
    predict::signals::{Columns, FileStatistics, Part, Query, Signal, query::ByPart},
    rails::FileId,
};

/// How many past changes with similar words get a vote.
const MOST_SIMILAR: usize = 20;
/// After this many commits, a change counts as half as similar.
const SIMILARITY_HALF_LIFE: f32 = 3000.0;
/// After this many commits, a change counts half in `SimilarRecent`.
const RECENT_HALF_LIFE: f32 = 80.0;
/// A term in the messages of more changes than this points at no file.
const MOST_CHANGES_OF_TERM: usize = 80;

const VOTES: [(Signal, &[Part]); 3] = [
    (Signal::SimilarTicket, &[Part::Ticket]),
    (Signal::SimilarTitle, &[Part::Title, Part::New]),
    (Signal::SimilarEdits, &[Part::Added, Part::Removed]),
];

/// How like a task's words the messages of past changes are.
pub struct Precedents {
    /// For each change, the scores of its best message.
    scores: Vec<ByPart>,
    /// For each term of the ticket and the titles, its rarity and the changes that have it.
    changes_by_term: Vec<(f32, Vec<usize>)>,
    /// For each term of the query, its inverse frequency among messages.
    pub rarity: Vec<f32>,
    /// For each term of the query, how many messages have it.
    pub frequencies: Vec<u32>,
}

impl ChangeHistory {
    pub fn precedents(&self, query: &Query) -> Precedents {
        let records = self.changes.iter().enumerate().flat_map(|(index, change)| {
            change
                .records
                .iter()
                .map(move |record| (index, &record.message))
        });
        let (change_of, messages): (Vec<_>, Vec<_>) = records.unzip();
        let search = query.search(messages.into_iter());
        let mut scores = vec![ByPart::default(); self.changes.len()];
        for (&change, own) in change_of.iter().zip(&search.scores) {
            for (best, score) in scores[change].0.iter_mut().zip(own.0) {
                *best = best.max(score);
            }
        }
        let mut changes = vec![Vec::new(); query.terms.len()];
        for found in &search.matches {
            let (term, change) = (found.term as usize, change_of[found.document as usize]);
            if query.terms[term].sum(&[Part::Ticket, Part::Title]) > 0.0
                && changes[term].last() != Some(&change)
            {
                changes[term].push(change);
            }
        }
        let terms = search.rarity.iter().copied().zip(changes);
        Precedents {
            scores,
            changes_by_term: terms
                .filter(|(_, changes)| (1..=MOST_CHANGES_OF_TERM).contains(&changes.len()))
                .collect(),
            rarity: search.rarity,
            frequencies: search.frequencies,
        }
    }

    pub(in crate::predict::signals) fn similar(
        &self,
        precedents: &Precedents,
        similar_tests: &[(FileId, f32)],
        statistics: &FileStatistics,
    ) -> Columns {
        let mut columns = Columns::new(self.file_weights.len());
        vote(
            &mut columns,
            Signal::SimilarTests,
            &self.changes_with(similar_tests),
        );
        let (mut all, mut best_score) = (Vec::new(), 0.0_f32);
        for (signal, parts) in VOTES {
            let mut voters = self.most_similar(precedents, parts);
            let top = voters.first().map_or(0.0, |&(_, score)| score);
            // The cube lets the few most similar changes outvote the rest.
            voters
                .iter_mut()
                .for_each(|(_, score)| *score = (*score / top).powi(3));
            vote(&mut columns, signal, &voters);
            all.extend(voters);
            best_score = best_score.max(top);
        }
        self.lift(&mut columns, Signal::SimilarLift, &all);
        vote_by(
            &mut columns,
            Signal::SimilarFolder,
            &all,
            statistics,
            |traits| traits.keys.folder,
        );
        vote_by(
            &mut columns,
            Signal::SimilarArea,
            &all,
            statistics,
            |traits| traits.area as u64,
        );
        let recent = all
            .iter()
            .map(|&(change, say)| (change, say.cbrt() * fade(change.age, RECENT_HALF_LIFE)));
        vote(&mut columns, Signal::SimilarRecent, &recent.collect_vec());
        let all_say = all.iter().map(|&(_, say)| say).sum::<f32>().max(1.0);
        let sizes = all
            .iter()
            .map(|&(change, say)| say * (change.files.len() as f32).ln_1p());
        columns.set_same(Signal::SimilarSize, sizes.sum::<f32>() / all_say);
        columns.set_same(Signal::SimilarBest, best_score);

        let all_rarity: f32 = precedents
            .changes_by_term
            .iter()
            .map(|(rarity, _)| rarity)
            .sum();
        for (rarity, changes) in &precedents.changes_by_term {
            let changes = changes
                .iter()
                .map(|&index| &self.changes[index])
                .collect_vec();
            for (file, share) in shares_of_files(&changes) {
                columns.raise(Signal::TermBest, file.index(), share);
                columns.each(Signal::TermMean)[file.index()] += share * rarity / all_rarity;
            }
        }
        columns
    }

    /// The past changes whose words are most like the task's, best first.
    pub fn like_task(&self, precedents: &Precedents) -> Vec<&PastChange> {
        let parts = [
            Part::Ticket,
            Part::Title,
            Part::New,
            Part::Added,
            Part::Removed,
        ];
        self.most_similar(precedents, &parts)
            .into_iter()
            .map(|(change, _)| change)
            .collect()
    }

    fn most_similar(&self, precedents: &Precedents, parts: &[Part]) -> Vec<Voter<'_>> {
        let scored = self.changes.iter().zip(&precedents.scores);
        scored
            .filter(|(_, scores)| scores.sum(parts) > 0.0)
            .map(|(change, scores)| {
                (
                    change,
                    scores.sum(parts) * fade(change.age, SIMILARITY_HALF_LIFE),
                )
            })
            .k_largest_by(MOST_SIMILAR, |(_, one), (_, other)| one.total_cmp(other))
            .collect()
    }
}
