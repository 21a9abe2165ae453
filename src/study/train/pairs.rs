//! Fits the model of pairs, and the chance that git stops.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::Project;
use crate::{
    predict::{
        Ranking,
        model::{PairModel, Regression},
        overlap::{Basis, PairRow, PairSignal},
    },
    rails::layout::{Area, Layout},
    repo::{git::Commit, snapshot::Snapshot, workspace::Workspace},
    study::evaluate::Separation,
    task::Scope,
};

/// Draws the weights towards 0. There are many pairs but few projects, which differ a lot, and
/// only a few of them have scenarios.
const RIDGE: f32 = 0.02;
const RIDGE_FOR_SCENARIOS: f32 = 0.1;
const DESCENT_ROUNDS: usize = 400;
const STEP_SIZE: f32 = 0.6;
/// The least weight of the repository's own rate of overlap. Twenty projects are too few to learn
/// how much of the difference between projects it explains.
const LEAST_RATE_WEIGHT: f32 = 0.35;

/// How many merges of each project are replayed.
const MOST_MERGES: usize = 400;
/// Where two sides share more files than this they are long branches, and no tasks.
const MOST_SHARED_FILES: usize = 20;
/// An area's rate of stopping is drawn towards the overall rate, as if it had this many more files.
const PRIOR_FILES: f32 = 20.0;

struct Case {
    basis: Basis,
    row: PairRow,
    overlaps: bool,
}

/// `projects` come with their samples' rankings, by models that never saw them.
pub fn fit(projects: &[(&Project, &[Ranking])]) -> PairModel {
    let mut model = PairModel::default();
    for scope in [Scope::All, Scope::App] {
        let cases = projects
            .iter()
            .flat_map(|(project, rankings)| cases(project, rankings, scope))
            .collect_vec();
        for basis in Basis::ALL {
            let own = cases
                .iter()
                .filter(|case| case.basis == basis)
                .collect_vec();
            let mut regression = regression(
                &own,
                if basis == Basis::Scenarios {
                    RIDGE_FOR_SCENARIOS
                } else {
                    RIDGE
                },
            );
            let scores = own
                .iter()
                .map(|case| (regression.probability(&case.row).into(), case.overlaps));
            let threshold =
                Separation::best_threshold(&scores.collect_vec(), least_precision(basis, scope));
            regression.threshold = (threshold as f32).min(0.5);
            model.overlap[basis as usize][scope as usize] = regression;
        }
    }
    let shared = projects
        .iter()
        .flat_map(|(project, _)| &project.shared_in_merges);
    let rate = |stops: Vec<bool>, prior: f32| {
        (stops.iter().filter(|&&stops| stops).count() as f32 + prior * PRIOR_FILES)
            / (stops.len() as f32 + PRIOR_FILES)
    };
    let overall = rate(shared.clone().map(|&(_, stops)| stops).collect(), 0.0);
    let in_area = |wanted| {
        shared
            .clone()
            .filter(|&&(area, _)| area == wanted)
            .map(|&(_, stops)| stops)
            .collect()
    };
    model.stop_rates = Area::ALL.map(|area| rate(in_area(area), overall));
    model
}

/// A warning that is often wrong gets switched off, so under the default scope the threshold keeps
/// this precision.
fn least_precision(basis: Basis, scope: Scope) -> f64 {
    match (scope, basis) {
        (Scope::App, _) => 0.0,
        (Scope::All, Basis::Scenarios) => 0.88,
        (Scope::All, Basis::Ticket | Basis::Work) => 0.5,
    }
}

fn cases(project: &Project, rankings: &[Ranking], scope: Scope) -> Vec<Case> {
    let samples = &project.lessons.samples;
    let profiles = samples
        .iter()
        .zip(rankings)
        .map(|(sample, ranking)| sample.profile(ranking, scope))
        .collect_vec();
    let case = |&[one, other]: &[usize; 2]| {
        let overlaps = samples[one].overlaps(&samples[other], scope)?;
        let (one, other) = (profiles[one].as_ref()?, profiles[other].as_ref()?);
        Some(Case {
            basis: one.basis_with(other),
            row: one.signals_with(other),
            overlaps,
        })
    };
    project.lessons.pairs.iter().filter_map(case).collect()
}

/// Gradient descent that keeps each weight from turning negative, so that more in common never
/// lowers the chance.
fn regression(cases: &[&Case], ridge: f32) -> Regression {
    let count = cases.len().max(1) as f32;
    let mean_of =
        |value: &dyn Fn(&Case) -> f32| cases.iter().map(|case| value(case)).sum::<f32>() / count;
    let means: PairRow = std::array::from_fn(|column| mean_of(&|case| case.row[column]));
    let variances: PairRow = std::array::from_fn(|column| {
        mean_of(&|case| (case.row[column] - means[column]).powi(2)) + 1e-4
    });
    let mut model = Regression::default();
    for _ in 0..DESCENT_ROUNDS {
        let (mut mean_error, mut slopes) = (0.0, PairRow::default());
        for case in cases {
            let error = (model.probability(&case.row) - f32::from(case.overlaps)) / count;
            mean_error += error;
            for (slope, (value, mean)) in slopes.iter_mut().zip(case.row.iter().zip(means)) {
                *slope += error * (value - mean);
            }
        }
        model.bias -= 2.0 * mean_error;
        for (column, weight) in model.weights.iter_mut().enumerate() {
            let least = if PairSignal::ALL[column] == PairSignal::RepositoryRate {
                LEAST_RATE_WEIGHT
            } else {
                0.0
            };
            let next = (*weight
                - STEP_SIZE * (slopes[column] / variances[column] + ridge * *weight))
                .max(least);
            // The bias makes up for the change, so that a pair with mean signals keeps its chance.
            model.bias -= (next - *weight) * means[column];
            *weight = next;
        }
    }
    model
}

/// The files that both sides of a project's real merges changed: the area of each, and whether git
/// stopped there.
pub fn shared_in_merges(
    workspace: &Workspace,
    commits: &[Commit],
    failures: &mut Vec<String>,
) -> Result<Vec<(Area, bool)>> {
    let repo = &workspace.repo;
    let layout = Layout::of(workspace, &Snapshot::of_commit(repo, Some(commits[0].id))?)?;
    let merges = commits
        .iter()
        .filter_map(|commit| <[_; 2]>::try_from(&commit.parents[..]).ok());
    let shared = |tips: [_; 2]| {
        let base = repo.merge_base(tips[0], &tips[1..])?;
        let (left, right) = (repo.changes(base, tips[0])?, repo.changes(base, tips[1])?);
        let right: rustc_hash::FxHashSet<_> = right.into_iter().map(|change| change.path).collect();
        let both = left
            .into_iter()
            .map(|change| change.path)
            .filter(|path| right.contains(path))
            .collect_vec();
        if both.is_empty() || both.len() > MOST_SHARED_FILES {
            return Ok(Vec::new());
        }
        let conflicts = repo.stopping_files(&[tips])?.concat();
        Ok(both
            .iter()
            .map(|path| (layout.area(path), conflicts.contains(path)))
            .collect())
    };
    let chosen = fastrand::Rng::with_seed(1).choose_multiple(merges, MOST_MERGES);
    let results: Vec<Result<_>> = chosen.into_par_iter().map(shared).collect();
    let (shared, errors): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
    failures.extend(errors.iter().map(|error| format!("a merge: {error:#}")));
    Ok(shared.concat())
}
