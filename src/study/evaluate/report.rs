//! Sums up scored tasks, as the paper's Tables 1 to 3 do.

use itertools::Itertools;
use serde::Serialize;

use super::{Predictor, Score, Scored, Spread, Wilcoxon, share};
use crate::study::corpus::project_name;

#[derive(Serialize)]
pub struct Report {
    pub counts: Counts,
    /// Over all tasks.
    pub summary: Vec<Summary>,
    pub projects: Vec<Project>,
    pub tests: Vec<Comparison>,
    /// Of `ranked`: how often its first 1, 3 and 10 files hold one that changed.
    pub hits: Vec<(usize, f64)>,
    pub calibration: Calibration,
}

#[derive(Serialize)]
pub struct Counts {
    pub tasks: usize,
    /// They score zero.
    pub not_analysed: usize,
    pub without_tests: usize,
    /// They are left out of the means.
    pub nothing_in_scope: usize,
}

#[derive(Serialize)]
pub struct Project {
    pub name: String,
    pub tasks: usize,
    /// Whether the model that made `ranked` learned from this project.
    pub in_sample: bool,
    pub summary: Vec<Summary>,
}

#[derive(Serialize)]
pub struct Summary {
    pub method: Predictor,
    pub precision: Spread,
    pub recall: Spread,
    pub f2: Spread,
}

/// The paired test of `method` against another, for each measure.
#[derive(Serialize)]
pub struct Comparison {
    pub method: Predictor,
    pub against: Predictor,
    pub precision: Wilcoxon,
    pub recall: Wilcoxon,
    pub f2: Wilcoxon,
}

/// Each tenth of the range of probabilities.
#[derive(Clone, Default, Serialize)]
pub struct Calibration(pub [Tenth; 10]);

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tenth {
    pub files: usize,
    pub changed: usize,
    /// The sum of the files' probabilities.
    pub expected: f64,
}

const MEASURES: [fn(&Score) -> f64; 3] = [|it| it.precision, |it| it.recall, |it| it.f2];

impl Report {
    pub fn new(all: &[Scored], is_in_sample: impl Fn(&str) -> bool) -> Self {
        let counted = all.iter().filter(|it| it.counts()).collect_vec();
        let summary = summarise(&counted);
        let project = |url: &str| {
            let own = counted
                .iter()
                .copied()
                .filter(|it| it.repository == url)
                .collect_vec();
            Project {
                name: project_name(url).to_owned(),
                tasks: own.len(),
                in_sample: is_in_sample(url),
                summary: summarise(&own),
            }
        };
        let has = |predictor| summary.iter().any(|it| it.method == predictor);
        let rivals = summary
            .iter()
            .skip(1)
            .map(|it| (summary[0].method, it.method))
            .filter(|it| it.1 != Predictor::Testidep || it.0 != Predictor::Testi);
        let published = (has(Predictor::Testi) && has(Predictor::Testidep))
            .then_some((Predictor::Testidep, Predictor::Testi));
        let compare = |(method, against)| {
            let test = |measure: fn(&Score) -> f64| {
                Wilcoxon::of(
                    &counted
                        .iter()
                        .map(|it| measure(&it.scores[&method]) - measure(&it.scores[&against]))
                        .collect_vec(),
                )
            };
            let [precision, recall, f2] = MEASURES.map(test);
            Comparison {
                method,
                against,
                precision,
                recall,
                f2,
            }
        };
        let hit_rate = |top| {
            (
                top,
                share(
                    counted
                        .iter()
                        .filter(|it| it.first_hit.is_some_and(|place| place < top))
                        .count(),
                    counted.len(),
                ),
            )
        };
        Self {
            counts: Counts {
                tasks: all.len(),
                not_analysed: all.iter().filter(|it| it.error.is_some()).count(),
                without_tests: counted
                    .iter()
                    .filter(|it| it.error.is_none() && !it.has_tests)
                    .count(),
                nothing_in_scope: all.len() - counted.len(),
            },
            projects: counted
                .iter()
                .map(|it| it.repository.as_str())
                .unique()
                .map(project)
                .sorted_by_key(|it| it.name.to_lowercase())
                .collect(),
            tests: published.into_iter().chain(rivals).map(compare).collect(),
            hits: [1, 3, 10]
                .into_iter()
                .filter(|_| has(Predictor::Ranked))
                .map(hit_rate)
                .collect(),
            calibration: counted.iter().map(|it| &it.calibration).sum(),
            summary,
        }
    }

    pub fn of(&self, predictor: Predictor) -> Option<&Summary> {
        self.summary.iter().find(|it| it.method == predictor)
    }

    pub fn best_baseline(&self) -> Option<&Summary> {
        Predictor::BASELINES
            .iter()
            .filter_map(|&it| self.of(it))
            .max_by(|a, b| a.f2.mean.total_cmp(&b.f2.mean))
    }
}

fn summarise(tasks: &[&Scored]) -> Vec<Summary> {
    let summary = |&method: &Predictor| {
        let [precision, recall, f2] = MEASURES.map(|measure| {
            Spread::of(
                tasks
                    .iter()
                    .map(|it| measure(&it.scores[&method]))
                    .collect(),
            )
        });
        Summary {
            method,
            precision,
            recall,
            f2,
        }
    };
    tasks
        .first()
        .into_iter()
        .flat_map(|it| it.scores.keys())
        .map(summary)
        .collect()
}

impl Calibration {
    /// The mean probability and the share of files that changed, for each tenth with enough files to tell.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        const ENOUGH: usize = 100;
        self.0
            .iter()
            .filter(|it| it.files >= ENOUGH)
            .map(|it| (it.expected / it.files as f64, share(it.changed, it.files)))
    }
}

impl FromIterator<(f32, bool)> for Calibration {
    fn from_iter<I: IntoIterator<Item = (f32, bool)>>(outcomes: I) -> Self {
        let mut calibration = Self::default();
        for (probability, changed) in outcomes {
            calibration.0[((probability * 10.0) as usize).min(9)] += Tenth {
                files: 1,
                changed: changed.into(),
                expected: probability.into(),
            };
        }
        calibration
    }
}

impl<'a> std::iter::Sum<&'a Self> for Calibration {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        let mut total = Self::default();
        parts.for_each(|part| {
            total
                .0
                .iter_mut()
                .zip(part.0)
                .for_each(|(sum, tenth)| *sum += tenth)
        });
        total
    }
}

impl std::ops::AddAssign for Tenth {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            files: self.files + other.files,
            changed: self.changed + other.changed,
            expected: self.expected + other.expected,
        };
    }
}
