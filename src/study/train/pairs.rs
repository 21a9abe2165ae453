//! Fits the model of pairs, and the chance that git stops.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::samples::{Group, Sample};
use crate::{
    conflicts::{PAIR_SIGNALS, Profile},
    predict::model::Overlap,
    rails::layout::{Area, Layout},
    repo::{git::Commit, snapshot::Snapshot, workspace::Workspace},
    study::{
        evaluate::{Separation, merges::conflicting_files},
        mine,
    },
    task::Scope,
};

/// Pulls the weights towards each other. There are many pairs but few projects, which differ a lot.
const RIDGE: f32 = 0.1;

/// The least weight of the last signal, the repository's own rate of overlap. A dozen projects are too
/// few to learn how much of the difference between projects it explains.
const LEAST_RATE_WEIGHT: f32 = 0.35;

/// A warning that is often wrong gets switched off, so under the default scope the threshold keeps this
/// precision.
const LEAST_PRECISION: [f64; 2] = [0.88, 0.0];

const MOST_MERGES: usize = 500;

/// A group's tasks with the probabilities that the model of files gave them.
pub struct Predicted<'a> {
    pub group: &'a Group,
    pub probabilities: Vec<Vec<f32>>,
}

impl Predicted<'_> {
    pub fn profiles(&self, scope: Scope) -> Vec<Profile> {
        let profile = |(sample, probabilities): (&Sample, &Vec<f32>)| {
            let files = sample
                .candidates
                .iter()
                .zip(probabilities)
                .filter(|(it, _)| scope == Scope::All || it.is_application);
            Profile::new(
                sample.wording.clone(),
                scope,
                files.map(|(it, &probability)| (&*it.path, probability)),
            )
        };
        self.group
            .iter()
            .zip(&self.probabilities)
            .map(profile)
            .collect()
    }

    pub fn overlap(&self, left: usize, right: usize, scope: Scope) -> bool {
        let [left, right] =
            [left, right].map(|place| &self.group[place].truth[scope as usize].0.actual);
        left.iter().any(|path| right.binary_search(path).is_ok())
    }
}

pub fn fit(sprints: &[&Predicted<'_>], scope: Scope) -> Overlap {
    let mut pairs = Vec::new();
    for sprint in sprints {
        let profiles = sprint.profiles(scope);
        let places = (0..profiles.len())
            .filter(|&place| sprint.group[place].is_predictable)
            .array_combinations();
        pairs.extend(places.map(|[left, right]| {
            (
                profiles[left].signals(&profiles[right]),
                sprint.overlap(left, right, scope),
            )
        }));
    }
    let model = regression(&pairs);
    let cases = pairs
        .iter()
        .map(|(row, label)| (model.probability(row).into(), *label))
        .collect_vec();
    Overlap {
        threshold: Separation::best_threshold(&cases, LEAST_PRECISION[scope as usize]) as f32,
        ..model
    }
}

/// Gradient descent that keeps each weight from turning negative, so that more in common never lowers the chance.
fn regression(pairs: &[([f32; PAIR_SIGNALS], bool)]) -> Overlap {
    let count = pairs.len() as f32;
    let means: [f32; PAIR_SIGNALS] =
        std::array::from_fn(|column| pairs.iter().map(|it| it.0[column]).sum::<f32>() / count);
    let variances: [f32; PAIR_SIGNALS] = std::array::from_fn(|column| {
        pairs
            .iter()
            .map(|it| (it.0[column] - means[column]).powi(2))
            .sum::<f32>()
            / count
            + 1e-6
    });
    let mut model = Overlap {
        weights: vec![0.0; PAIR_SIGNALS],
        ..Overlap::default()
    };
    for _ in 0..600 {
        let errors = pairs
            .iter()
            .map(|(row, label)| (model.probability(row) - f32::from(*label)) / count)
            .collect_vec();
        model.bias -= errors.iter().sum::<f32>();
        for (column, weight) in model.weights.iter_mut().enumerate() {
            let slope: f32 = pairs
                .iter()
                .zip(&errors)
                .map(|(it, error)| error * (it.0[column] - means[column]))
                .sum();
            let least = if column + 1 == PAIR_SIGNALS {
                LEAST_RATE_WEIGHT
            } else {
                0.0
            };
            let next = (*weight - 0.5 * (slope / variances[column] + RIDGE * *weight)).max(least);
            model.bias -= (next - std::mem::replace(weight, next)) * means[column];
        }
    }
    model
}

/// The files that both sides of a project's real merges changed: the area of each, and whether git stopped there.
pub fn shared_in_merges(workspace: &Workspace) -> Result<Vec<(Area, bool)>> {
    let repo = &workspace.repo;
    let merges = mine::commits(workspace, workspace.main_tip()?, None)?
        .into_iter()
        .filter(|it| it.parents.len() == 2);
    let shared = |merge: &Commit| {
        let tips = [merge.parents[0], merge.parents[1]];
        let base = repo.merge_base(tips[0], &tips[1..])?;
        let (left, right) = (repo.changes(base, tips[0])?, repo.changes(base, tips[1])?);
        let both = left
            .iter()
            .filter(|it| right.iter().any(|other| other.path == it.path))
            .collect_vec();
        // Where two long branches meet, files say nothing about tasks.
        if both.is_empty() || both.len() > 20 {
            return Ok(Vec::new());
        }
        let (layout, conflicts) = (
            Layout::of(workspace, &Snapshot::of_commit(repo, Some(merge.id))?)?,
            conflicting_files(workspace, tips)?,
        );
        anyhow::Ok(
            both.iter()
                .map(|it| (layout.area(&it.path), conflicts.contains(&it.path)))
                .collect(),
        )
    };
    let chosen = fastrand::Rng::with_seed(1).choose_multiple(merges, MOST_MERGES);
    Ok(chosen
        .par_iter()
        .flat_map(|merge| shared(merge).unwrap_or_default())
        .collect())
}

/// For each area, the share of such files at which git stopped, drawn towards the overall share where they
/// are few.
pub fn stop_rates<'a>(shared: impl Iterator<Item = &'a (Area, bool)> + Clone) -> Vec<f32> {
    const PRIOR_FILES: f32 = 20.0;
    let rate = |files: Vec<&(Area, bool)>, prior: f32| {
        (files.iter().filter(|it| it.1).count() as f32 + prior * PRIOR_FILES)
            / (files.len() as f32 + PRIOR_FILES)
    };
    let overall = rate(shared.clone().collect(), 0.0);
    (0..=Area::Other as usize)
        .map(|area| {
            rate(
                shared.clone().filter(|it| it.0 as usize == area).collect(),
                overall,
            )
        })
        .collect()
}
