//! Replays past tasks, and scores each prediction against what the task really changed.

pub mod merges;
mod report;
pub mod sprints;
mod statistics;

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
pub use report::{Calibration, Project, Report, Summary};
use serde::Serialize;
pub use statistics::{Score, Separation, Spread, Wilcoxon, share};

use crate::{
    predict::{Cut, Ground, Method, Request, model::Model, select, signals::Candidate},
    rails::File,
    repo::workspace::Workspace,
    study::corpus::{PastTask, Protocol},
    task::{Scope, Task},
};

/// The "recent" baseline: this many files, of those that changed most often in this many commits.
const RECENT: (usize, usize) = (20, 100);

/// A method, or one of the trivial baselines that every method has to beat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Predictor {
    Ranked,
    Testi,
    Testidep,
    EveryFile,
    /// As many files as the first method chose.
    Random,
    Recent,
}

/// One task, scored.
#[derive(Clone, Default, Serialize)]
pub struct Scored {
    pub repository: String,
    pub id: String,
    /// The files in scope that the task changed, apart from those given as input.
    pub actual: Vec<Arc<str>>,
    pub predicted: BTreeMap<Predictor, Vec<Arc<str>>>,
    pub scores: BTreeMap<Predictor, Score>,
    /// Why it could not be analysed, in which case it scores zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip)]
    pub has_tests: bool,
    #[serde(skip)]
    pub calibration: Calibration,
    /// The place in the ranking of the first file that changed, from 0.
    #[serde(skip)]
    pub first_hit: Option<usize>,
}

impl From<Method> for Predictor {
    fn from(method: Method) -> Self {
        match method {
            Method::Ranked => Self::Ranked,
            Method::Testi => Self::Testi,
            Method::Testidep => Self::Testidep,
        }
    }
}

impl Predictor {
    pub const BASELINES: [Self; 3] = [Self::EveryFile, Self::Random, Self::Recent];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ranked => "ranked",
            Self::Testi => "TestI",
            Self::Testidep => "TestIDep",
            Self::EveryFile => "every file",
            Self::Random => "random",
            Self::Recent => "20 changed lately",
        }
    }
}

/// Whether the shipped model learned from this repository, or from one that shares its history.
pub fn is_in_sample(workspace: &Workspace) -> bool {
    Model::shipped()
        .trained_on
        .iter()
        .any(|project| workspace.repo.find(&project.commit).is_some())
}

/// Runs `job` on each item on every core. Items that are close in time run together, and so share parsed files.
pub fn in_order_of_time<T: Sync, R: Send>(
    items: &[T],
    time: impl Fn(&T) -> i64,
    job: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let ordered = items
        .iter()
        .enumerate()
        .sorted_by_cached_key(|(_, item)| time(item));
    let mut results: Vec<_> = ordered
        .par_bridge()
        .map(|(index, item)| (index, job(item)))
        .collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

pub fn time_of(workspace: &Workspace, revision: &str) -> i64 {
    workspace
        .repo
        .find(revision)
        .and_then(|id| workspace.repo.commit(id).ok())
        .map_or(0, |commit| commit.time)
}

/// Scores the tasks of one repository. `done` is called after each.
pub fn evaluate(
    workspace: &Workspace,
    tasks: &[&PastTask],
    protocol: Protocol,
    methods: &[Method],
    done: impl Fn() + Sync,
) -> Vec<Scored> {
    in_order_of_time(
        tasks,
        |past| time_of(workspace, &past.tip),
        |past| {
            let mut scored = Scored {
                repository: past.repository.clone(),
                id: past.id.clone(),
                ..Scored::default()
            };
            if let Err(error) = scored.predict(workspace, past, protocol, methods) {
                scored.error = Some(format!("{error:#}"));
                scored.predicted = methods
                    .iter()
                    .map(|&method| (method.into(), Vec::new()))
                    .collect();
                scored.scores = scored
                    .predicted
                    .keys()
                    .chain(&Predictor::BASELINES)
                    .map(|&it| (it, Score::default()))
                    .collect();
            }
            done();
            scored
        },
    )
}

/// A past task as it looked under `protocol`, with every file that it went on to change.
pub fn replay(
    workspace: &Workspace,
    past: &PastTask,
    protocol: Protocol,
) -> Result<(Task, Vec<Arc<str>>)> {
    let (base, tip) = (
        workspace.repo.resolve(&past.base)?,
        workspace.repo.resolve(&past.tip)?,
    );
    let task = protocol
        .changes
        .resolver(workspace, None, protocol.known)
        .between(base, tip)?;
    let observed = super::outcome::Outcome::of_range(&workspace.repo, base, tip, protocol.changes)?
        .paths()
        .to_vec();
    Ok((task, observed))
}

impl Scored {
    fn predict(
        &mut self,
        workspace: &Workspace,
        past: &PastTask,
        protocol: Protocol,
        methods: &[Method],
    ) -> Result<()> {
        let (task, observed) = replay(workspace, past, protocol)?;
        self.observe(&task, &observed, protocol.scope);
        let ground = Ground::load(workspace, &task, Method::Ranked)?;
        for &method in methods {
            let request = Request {
                method,
                scope: protocol.scope,
                ..Request::default()
            };
            let prediction = ground.predict_with(&task, &request, |it| {
                self.note_ranking(&it.evidence.candidates, &it.probabilities, protocol.scope)
            });
            self.add(
                method.into(),
                prediction.files.into_iter().map(|it| it.path).collect(),
            );
        }
        self.add_baselines(&Baselines::of(&ground, &task, protocol.scope));
        Ok(())
    }

    pub fn observe(&mut self, task: &Task, observed: &[Arc<str>], scope: Scope) {
        self.has_tests = task.has_tests();
        self.actual = observed
            .iter()
            .filter(|path| scope.holds(&task.layout, path) && !task.is_given(path))
            .cloned()
            .collect();
    }

    pub fn add(&mut self, predictor: Predictor, files: Vec<Arc<str>>) {
        self.scores
            .insert(predictor, Score::of(&files, &self.actual));
        self.predicted.insert(predictor, files);
    }

    pub fn note_ranking(&mut self, candidates: &[Candidate], probabilities: &[f32], scope: Scope) {
        let all = select(
            candidates,
            probabilities,
            scope,
            Cut {
                top: Some(usize::MAX),
                min_probability: None,
            },
        );
        let outcomes = all.iter().map(|&place| {
            (
                probabilities[place],
                self.actual.binary_search(&candidates[place].path).is_ok(),
            )
        });
        self.first_hit = outcomes.clone().position(|(_, changed)| changed);
        self.calibration = outcomes.collect();
    }

    pub fn add_baselines(&mut self, baselines: &Baselines) {
        let size = self.predicted.values().next().map_or(0, Vec::len);
        let mut random = fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64(self.id.as_bytes()));
        self.add(
            Predictor::Random,
            random.choose_multiple(baselines.every.iter().cloned(), size),
        );
        self.add(Predictor::Recent, baselines.recent.clone());
        // Its list would be most of the output.
        self.scores.insert(
            Predictor::EveryFile,
            Score::of(&baselines.every, &self.actual),
        );
    }

    /// A task that changed no file in scope has no recall, and is left out of the means.
    pub fn counts(&self) -> bool {
        self.error.is_some() || !self.actual.is_empty()
    }
}

#[derive(Clone, Default)]
pub struct Baselines {
    every: Vec<Arc<str>>,
    recent: Vec<Arc<str>>,
}

impl Baselines {
    pub fn of(ground: &Ground, task: &Task, scope: Scope) -> Self {
        let files = &ground.code.app.files;
        let counts = |file: &&File| {
            (scope == Scope::All || file.is_application) && !task.is_given(&file.path)
        };
        let busiest = ground
            .past
            .busiest(RECENT.1)
            .into_iter()
            .map(|id| &files[id]);
        Self {
            every: files
                .iter()
                .map(|(_, file)| file)
                .filter(counts)
                .map(|file| file.path.clone())
                .collect(),
            recent: busiest
                .filter(counts)
                .take(RECENT.0)
                .map(|file| file.path.clone())
                .collect(),
        }
    }
}
