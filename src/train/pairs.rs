//! Fits the model of pairs, and the chance that git stops.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    boost::{self, Example, Settings},
    samples::{Group, Sample},
};
use crate::{
    conflicts::{PAIR_SIGNALS, Profile},
    evaluate::{Separation, merges::conflicting_files},
    git::Commit,
    layout::Area,
    mine,
    model::Forest,
    snapshot::Snapshot,
    task::Scope,
    workspace::Workspace,
};

const SETTINGS: Settings = Settings {
    trees: 200,
    depth: 3,
    leaves: 8,
    learning_rate: 0.04,
    least_leaf: 20.0,
    column_share: 0.35,
    is_monotone: true,
};

/// A warning that is often wrong gets switched off, so under the default scope the threshold keeps this precision.
const LEAST_PRECISION: [f64; 2] = [0.86, 0.0];

const MOST_MERGES: usize = 500;

/// A group's tasks with the probabilities that the model of files gave them.
pub struct Predicted<'a> {
    pub group: &'a Group,
    pub probabilities: Vec<Vec<f32>>,
}

impl Predicted<'_> {
    /// Each pair's places, and the two profiles.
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
        self.group.iter().zip(&self.probabilities).map(profile).collect()
    }

    pub fn overlap(&self, left: usize, right: usize, scope: Scope) -> bool {
        let [left, right] = [left, right].map(|place| &self.group[place].truth[scope as usize].0.actual);
        left.iter().any(|path| right.binary_search(path).is_ok())
    }
}

pub fn fit(sprints: &[Predicted<'_>], scope: Scope) -> Result<(Forest, f32)> {
    let mut pairs = Vec::new();
    for sprint in sprints {
        let profiles = sprint.profiles(scope);
        let places =
            (0..profiles.len()).filter(|&place| sprint.group[place].is_predictable).array_combinations();
        pairs.extend(places.map(|[left, right]| {
            (profiles[left].signals(&profiles[right]), sprint.overlap(left, right, scope))
        }));
    }
    let examples = pairs.iter().map(|(row, label)| Example { row, label: *label, weight: 1.0 }).collect_vec();
    let forest = boost::fit(&examples, &Vec::from_iter(0..PAIR_SIGNALS), SETTINGS)?;
    let cases = pairs.iter().map(|(row, label)| (forest.probability(row).into(), *label)).collect_vec();
    Ok((forest, Separation::best_threshold(&cases, LEAST_PRECISION[scope as usize]) as f32))
}

/// The files that both sides of a project's real merges changed: the area of each, and whether git stopped there.
pub fn shared_in_merges(workspace: &Workspace) -> Result<Vec<(Area, bool)>> {
    let repo = &workspace.repo;
    let merges =
        mine::commits(workspace, workspace.main_tip()?, None)?.into_iter().filter(|it| it.parents.len() == 2);
    let shared = |merge: &Commit| {
        let tips = [merge.parents[0], merge.parents[1]];
        let base = repo.merge_base(tips[0], &tips[1..])?;
        let (left, right) = (repo.changes(base, tips[0])?, repo.changes(base, tips[1])?);
        let both = left.iter().filter(|it| right.iter().any(|other| other.path == it.path)).collect_vec();
        // Where two long branches meet, files say nothing about tasks.
        if both.is_empty() || both.len() > 20 {
            return Ok(Vec::new());
        }
        let (layout, conflicts) = (
            workspace.layout(&Snapshot::of_commit(repo, Some(merge.id))?)?,
            conflicting_files(workspace, tips)?,
        );
        anyhow::Ok(both.iter().map(|it| (layout.area(&it.path), conflicts.contains(&it.path))).collect())
    };
    let chosen = fastrand::Rng::with_seed(1).choose_multiple(merges, MOST_MERGES);
    Ok(chosen.par_iter().flat_map(|merge| shared(merge).unwrap_or_default()).collect())
}

/// For each area, the share of such files at which git stopped, drawn towards the overall share where they are few.
pub fn stop_rates<'a>(shared: impl Iterator<Item = &'a (Area, bool)> + Clone) -> Vec<f32> {
    const PRIOR_FILES: f32 = 20.0;
    let rate = |files: Vec<&(Area, bool)>, prior: f32| {
        (files.iter().filter(|it| it.1).count() as f32 + prior * PRIOR_FILES)
            / (files.len() as f32 + PRIOR_FILES)
    };
    let overall = rate(shared.clone().collect(), 0.0);
    (0..=Area::Other as usize)
        .map(|area| rate(shared.clone().filter(|it| it.0 as usize == area).collect(), overall))
        .collect()
}
