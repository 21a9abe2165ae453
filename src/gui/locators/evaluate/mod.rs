//! Scores both methods on labelled pairs of old and new elements, and fits the default to them.

mod sites;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use sites::Site;
pub use sites::parse;

use super::matching::{self, Comparison, Model, Ranking, Scene, Verdict};

/// The threshold is the strictest that accepts this share of the pairs that it is fitted on.
const ACCEPTED_SHARE: f64 = 0.92;

#[derive(Serialize)]
pub struct Evaluation {
    /// From the shipped default.
    pub cases: Vec<Case>,
    pub summaries: Vec<Summary>,
}

#[derive(Serialize)]
pub struct Case {
    pub site: String,
    /// The best candidates, best first.
    pub ranking: Vec<usize>,
    pub accepted: bool,
}

/// Counts, over the cases that have an answer.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub method: &'static str,
    pub cases: usize,
    pub first: usize,
    pub top_five: usize,
    pub accepted: usize,
    pub accepted_wrong: usize,
    /// Of those, the ones that are not even a nested element that looks like the answer.
    pub accepted_elsewhere: usize,
    /// Declined once the answer, and the nested elements that look like it, are taken away.
    pub declined_when_gone: usize,
}

/// With `fit`, also scores the default leaving one site out at a time, and gives the model that is
/// fitted to every site.
pub fn evaluate(sites: &[Site], fit: bool) -> Result<(Evaluation, Option<Model>)> {
    let scenes: Vec<_> = sites
        .par_iter()
        .map(|it| Scene::new(&it.candidates))
        .collect();
    let pages: Vec<_> = sites
        .par_iter()
        .zip(&scenes)
        .map(|(site, scene)| Page::new(site, scene))
        .collect();
    let paper = |page: &Page| {
        let elements = &page.site.candidates;
        let scores = page
            .site
            .cases
            .iter()
            .map(|it| matching::paper::scores(&it.old, elements))
            .collect_vec();
        page.score(|case, allowed| matching::paper::rank(&scores[case], elements, allowed))
    };
    let default = |page: &Page, model: &Model| {
        let odds = page.comparison.weigh(model);
        page.score(|case, allowed| odds.rank(case, allowed))
    };
    let mut summaries = vec![
        Summary::of("paper", pages.par_iter().flat_map(paper).collect()),
        Summary::of(
            "default",
            pages
                .par_iter()
                .flat_map(|page| default(page, Model::shipped()))
                .collect(),
        ),
    ];
    let mut model = None;
    if fit {
        let labelled = pages
            .iter()
            .filter(|it| !it.examples.is_empty())
            .map(|it| &it.site.site)
            .unique()
            .count();
        ensure!(
            labelled > 1,
            "leaving one site out needs answers on two sites or more"
        );
        let held_out = |page: &Page| {
            default(
                page,
                &fitted(
                    &pages
                        .iter()
                        .filter(|it| it.site.site != page.site.site)
                        .collect_vec(),
                ),
            )
        };
        summaries.push(Summary::of(
            "default, site left out",
            pages.par_iter().flat_map(held_out).collect(),
        ));
        model = Some(fitted(&pages.iter().collect_vec()));
    }
    Ok((
        Evaluation {
            cases: pages.par_iter().flat_map(Page::cases).collect(),
            summaries,
        },
        model,
    ))
}

fn fitted(pages: &[&Page]) -> Model {
    let mut model = Model::fit(&pages.iter().flat_map(|it| &it.examples).collect_vec());
    model.threshold = 0.0;
    let confidences = |page: &&Page| {
        let odds = page.comparison.weigh(&model);
        let rankings = page
            .site
            .answers()
            .map(|(case, _)| odds.rank(case, |_| true));
        rankings
            .map(|it| it.accepted().map_or(0.0, |_| it.candidates[0].score))
            .collect_vec()
    };
    let all = pages.iter().flat_map(confidences);
    let all: Vec<_> = all.sorted_by(|a, b| b.total_cmp(a)).collect();
    let strictest = all
        .get((all.len() as f64 * ACCEPTED_SHARE) as usize)
        .copied()
        .unwrap_or(0.0);
    // Below two thirds, the second candidate could be more than half as likely as the first.
    model.threshold = (strictest.max(0.67) * 100.0).floor() / 100.0;
    model
}

struct Page<'a> {
    site: &'a Site,
    scene: &'a Scene<'a>,
    comparison: Comparison<'a>,
    examples: Vec<matching::Example>,
}

/// How a method did on one case.
struct Score {
    rank: Option<usize>,
    accepted: bool,
    is_in_widget: bool,
    declined_when_gone: bool,
}

impl<'a> Page<'a> {
    fn new(site: &'a Site, scene: &'a Scene<'a>) -> Self {
        let comparison = Comparison::new(site.cases.iter().map(|it| &it.old), scene);
        let examples = site
            .answers()
            .map(|(case, answer)| comparison.example(case, answer))
            .collect();
        Self {
            site,
            scene,
            comparison,
            examples,
        }
    }

    fn score(&self, rank: impl Fn(usize, &dyn Fn(usize) -> bool) -> Ranking) -> Vec<Score> {
        let score = |(case, answer): (usize, usize)| {
            let ranking = rank(case, &|_| true);
            let widget = &self.scene.widgets[self.scene.widget_of[answer]];
            let without = rank(case, &|index| !widget.contains(&index));
            Score {
                rank: ranking.candidates.iter().position(|it| it.index == answer),
                accepted: ranking.verdict == Verdict::Accepted,
                is_in_widget: ranking
                    .candidates
                    .first()
                    .is_some_and(|best| widget.contains(&best.index)),
                declined_when_gone: without.verdict != Verdict::Accepted,
            }
        };
        self.site.answers().map(score).collect()
    }

    fn cases(&self) -> Vec<Case> {
        let odds = self.comparison.weigh(Model::shipped());
        let case = |case| {
            let ranking = odds.rank(case, |_| true);
            let accepted = ranking.verdict == Verdict::Accepted;
            Case {
                site: self.site.site.clone(),
                ranking: ranking.candidates.iter().map(|it| it.index).collect(),
                accepted,
            }
        };
        (0..self.site.cases.len()).map(case).collect()
    }
}

impl Summary {
    fn of(method: &'static str, scores: Vec<Score>) -> Self {
        let count = |test: fn(&Score) -> bool| scores.iter().filter(|it| test(it)).count();
        Self {
            method,
            cases: scores.len(),
            first: count(|it| it.rank == Some(0)),
            top_five: count(|it| it.rank.is_some_and(|rank| rank < 5)),
            accepted: count(|it| it.accepted),
            accepted_wrong: count(|it| it.accepted && it.rank != Some(0)),
            accepted_elsewhere: count(|it| it.accepted && !it.is_in_widget),
            declined_when_gone: count(|it| it.declined_when_gone),
        }
    }
}
