//! Sums up scored tasks, as the paper's Tables 1 to 3 do.

use itertools::Itertools;
use serde::Serialize;

use super::{Predictor, Score, Scored, Spread, Wilcoxon, share};
use crate::study::corpus::project_name;

/// A tenth of the range of probabilities with fewer files than this says too little to be judged.
const LEAST_FILES_IN_TENTH: usize = 100;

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
    /// They give nothing to predict from, and so score zero.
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

const MEASURES: [fn(&Score) -> f64; 3] = [
    |score| score.precision,
    |score| score.recall,
    |score| score.f2,
];

impl Report {
    /// `in_sample` are the repositories that the model learned from.
    pub fn new(all: &[Scored], in_sample: &[String]) -> Self {
        let counted = all.iter().filter(|task| task.counts()).collect_vec();
        let summary = summarise(&counted);
        let project = |url: &String| {
            let own = counted
                .iter()
                .copied()
                .filter(|task| task.repository == *url)
                .collect_vec();
            Project {
                name: project_name(url).to_owned(),
                tasks: own.len(),
                in_sample: in_sample.contains(url),
                summary: summarise(&own),
            }
        };
        let projects = counted
            .iter()
            .map(|task| &task.repository)
            .unique()
            .map(project);
        let predictors = summary.iter().map(|summary| summary.method).collect_vec();
        let hit_rate = |top| {
            let hits = counted
                .iter()
                .filter(|task| task.first_hit.is_some_and(|place| place < top));
            (top, share(hits.count(), counted.len()))
        };
        let tops = if predictors.contains(&Predictor::Ranked) {
            &[1, 3, 10][..]
        } else {
            &[]
        };
        let mut calibration = Calibration::default();
        counted
            .iter()
            .for_each(|task| calibration.add(&task.calibration));
        Self {
            counts: Counts {
                tasks: all.len(),
                not_analysed: all.iter().filter(|task| task.error.is_some()).count(),
                without_tests: counted
                    .iter()
                    .filter(|task| task.error.is_none() && !task.has_evidence)
                    .count(),
                nothing_in_scope: all.len() - counted.len(),
            },
            projects: projects
                .sorted_by_key(|project| project.name.to_lowercase())
                .collect(),
            tests: comparisons(&counted, &predictors),
            hits: tops.iter().copied().map(hit_rate).collect(),
            calibration,
            summary,
        }
    }

    /// How many tasks are in the means.
    pub fn scored(&self) -> usize {
        self.counts.tasks - self.counts.nothing_in_scope
    }

    pub fn of(&self, predictor: Predictor) -> Option<&Summary> {
        self.summary
            .iter()
            .find(|summary| summary.method == predictor)
    }

    pub fn best_baseline(&self) -> Option<&Summary> {
        let baselines = self
            .summary
            .iter()
            .filter(|summary| summary.method.is_baseline());
        baselines.max_by(|one, other| one.f2.mean.total_cmp(&other.f2.mean))
    }
}

fn summarise(tasks: &[&Scored]) -> Vec<Summary> {
    let summary = |&method: &Predictor| {
        let spread = |measure: fn(&Score) -> f64| {
            Spread::of(
                tasks
                    .iter()
                    .map(|task| measure(&task.scores[&method]))
                    .collect(),
            )
        };
        let [precision, recall, f2] = MEASURES.map(spread);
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
        .flat_map(|task| task.scores.keys())
        .map(summary)
        .collect()
}

/// The paper's own comparison, and then the first predictor against each of the others.
fn comparisons(tasks: &[&Scored], predictors: &[Predictor]) -> Vec<Comparison> {
    let has_published =
        predictors.contains(&Predictor::Testi) && predictors.contains(&Predictor::Testidep);
    let published = has_published.then_some((Predictor::Testidep, Predictor::Testi));
    let others = predictors
        .iter()
        .skip(1)
        .map(|&against| (predictors[0], against));
    let others = others.filter(|&pair| pair != (Predictor::Testi, Predictor::Testidep));
    let compare = |(method, against)| {
        let test = |measure: fn(&Score) -> f64| {
            let differences = tasks
                .iter()
                .map(|task| measure(&task.scores[&method]) - measure(&task.scores[&against]));
            Wilcoxon::of(&differences.collect_vec())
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
    published.into_iter().chain(others).map(compare).collect()
}

impl Calibration {
    /// The mean probability and the share of files that changed, for each tenth with enough files.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        let tenths = self
            .0
            .iter()
            .filter(|tenth| tenth.files >= LEAST_FILES_IN_TENTH);
        tenths.map(|tenth| {
            (
                tenth.expected / tenth.files as f64,
                share(tenth.changed, tenth.files),
            )
        })
    }

    /// The largest distance between what was said and what happened, if any tenth can be judged.
    #[cfg(feature = "train")]
    pub fn largest_gap(&self) -> Option<f64> {
        self.points()
            .map(|(said, happened)| (said - happened).abs())
            .reduce(f64::max)
    }

    fn add(&mut self, other: &Self) {
        for (own, tenth) in self.0.iter_mut().zip(other.0) {
            own.files += tenth.files;
            own.changed += tenth.changed;
            own.expected += tenth.expected;
        }
    }
}

/// From each file's probability, and whether it changed.
impl FromIterator<(f32, bool)> for Calibration {
    fn from_iter<I: IntoIterator<Item = (f32, bool)>>(outcomes: I) -> Self {
        let mut calibration = Self::default();
        for (probability, has_changed) in outcomes {
            let tenth = &mut calibration.0[((probability * 10.0) as usize).min(9)];
            tenth.files += 1;
            tenth.changed += usize::from(has_changed);
            tenth.expected += f64::from(probability);
        }
        calibration
    }
}
