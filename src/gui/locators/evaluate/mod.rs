//! Scores both methods on labelled pairs of old and new elements, and fits the default to them.

mod sites;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use sites::Site;
pub use sites::parse;

use super::matching::{Comparison, Example, Model, Ranking, Scene, Verdict, paper};

#[derive(Serialize)]
pub struct Evaluation {
    /// From the shipped default.
    pub cases: Vec<Case>,
    pub summaries: Vec<Summary>,
    /// With a fit, how each site does when it is left out of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<SiteSummary>,
}

#[derive(Serialize)]
pub struct Case {
    pub site: String,
    /// The best candidates, best first.
    pub ranking: Vec<usize>,
    pub accepted: bool,
}

/// Counts, over the cases that have an answer.
#[derive(Debug, Serialize)]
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

#[derive(Serialize)]
pub struct SiteSummary {
    pub site: String,
    #[serde(flatten)]
    pub summary: Summary,
}

const LEFT_OUT: &str = "default, site left out";

/// With `fit`, also scores the default leaving one site out at a time, and gives the model that is
/// fitted to every site. A site that is left out has no say in the weights or the choice of signals.
pub fn evaluate(sites: &[Site], fit: bool) -> Result<(Evaluation, Option<Model>)> {
    let scenes: Vec<_> = sites
        .par_iter()
        .map(|site| Scene::new(&site.candidates))
        .collect();
    let pages: Vec<_> = sites
        .par_iter()
        .zip(&scenes)
        .map(|(site, scene)| Page::new(site, scene))
        .collect();
    let by_paper: Vec<_> = pages.par_iter().flat_map(Page::score_paper).collect();
    let by_default: Vec<_> = pages
        .par_iter()
        .flat_map(|page| page.score_model(Model::shipped()))
        .collect();
    let mut evaluation = Evaluation {
        cases: pages.par_iter().flat_map(Page::cases).collect(),
        summaries: vec![
            Summary::of("paper", &by_paper),
            Summary::of("default", &by_default),
        ],
        sites: Vec::new(),
    };
    if !fit {
        return Ok((evaluation, None));
    }

    // A site may have several pages, each on a line of its own.
    let labelled = pages.iter().filter(|page| !page.examples.is_empty());
    let names = labelled.map(|page| &page.site.site).unique().collect_vec();
    ensure!(
        names.len() > 1,
        "leaving one site out needs answers on two sites or more"
    );
    let pages_of = |name: &String| {
        pages
            .iter()
            .filter(|page| page.site.site == *name)
            .collect_vec()
    };
    let fit_without = |left_out: Option<&String>| {
        let examples = |name: &&String| {
            pages_of(name)
                .into_iter()
                .flat_map(|page| &page.examples)
                .collect()
        };
        Model::fit(
            &names
                .iter()
                .filter(|name| Some(**name) != left_out)
                .map(examples)
                .collect_vec(),
        )
    };
    let score_left_out = |name: &&String| {
        let model = fit_without(Some(name));
        pages_of(name)
            .into_iter()
            .flat_map(|page| page.score_model(&model))
            .collect_vec()
    };
    let scores: Vec<_> = names.par_iter().map(score_left_out).collect();
    evaluation
        .summaries
        .push(Summary::of(LEFT_OUT, &scores.concat()));
    let summarize = |(name, scores): (&&String, &Vec<Score>)| SiteSummary {
        site: name.to_string(),
        summary: Summary::of(LEFT_OUT, scores),
    };
    evaluation.sites = names.iter().zip(&scores).map(summarize).collect();
    Ok((evaluation, Some(fit_without(None))))
}

struct Page<'a> {
    site: &'a Site,
    scene: &'a Scene<'a>,
    comparison: Comparison<'a>,
    examples: Vec<Example>,
}

/// How a method did on one case.
#[derive(Clone, Copy)]
struct Score {
    /// Of the answer, counted from 0.
    rank: Option<usize>,
    accepted: bool,
    /// Whether the first candidate is the answer, or a nested element that looks like it.
    is_in_widget: bool,
    declined_when_gone: bool,
}

impl<'a> Page<'a> {
    fn new(site: &'a Site, scene: &'a Scene<'a>) -> Self {
        let comparison = Comparison::new(site.cases.iter().map(|pair| &pair.old), scene);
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

    fn score_paper(&self) -> Vec<Score> {
        let elements = &self.site.candidates;
        let scores = self
            .site
            .cases
            .iter()
            .map(|pair| paper::scores(&pair.old, elements))
            .collect_vec();
        self.score(|case, allowed| paper::rank(&scores[case], elements, allowed))
    }

    fn score_model(&self, model: &Model) -> Vec<Score> {
        let odds = self.comparison.weigh(model);
        self.score(|case, allowed| odds.rank(case, allowed))
    }

    fn score(&self, rank: impl Fn(usize, &dyn Fn(usize) -> bool) -> Ranking) -> Vec<Score> {
        let score = |(case, answer): (usize, usize)| {
            let ranking = rank(case, &|_| true);
            let widget = &self.scene.widgets[self.scene.widget_of[answer]];
            let without = rank(case, &|index| !widget.contains(&index));
            Score {
                rank: ranking
                    .candidates
                    .iter()
                    .position(|candidate| candidate.index == answer),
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
            Case {
                site: self.site.site.clone(),
                ranking: ranking
                    .candidates
                    .iter()
                    .map(|candidate| candidate.index)
                    .collect(),
                accepted: ranking.verdict == Verdict::Accepted,
            }
        };
        (0..self.site.cases.len()).map(case).collect()
    }
}

impl Summary {
    fn of(method: &'static str, scores: &[Score]) -> Self {
        let count =
            |counts: fn(&Score) -> bool| scores.iter().filter(|score| counts(score)).count();
        Self {
            method,
            cases: scores.len(),
            first: count(|score| score.rank == Some(0)),
            top_five: count(|score| score.rank.is_some_and(|rank| rank < 5)),
            accepted: count(|score| score.accepted),
            accepted_wrong: count(|score| score.accepted && score.rank != Some(0)),
            accepted_elsewhere: count(|score| score.accepted && !score.is_in_widget),
            declined_when_gone: count(|score| score.declined_when_gone),
        }
    }
}
