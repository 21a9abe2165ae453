//! What history before the base says: what changes often, and what changed with tests like these.

mod precedents;
mod recall;
mod votes;

use std::sync::Arc;

use itertools::Itertools;
pub use precedents::Precedents;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Row, Signal};
use crate::{
    rails::{
        App, FileId,
        layout::{self, Area},
    },
    repo::{
        git::Id,
        history::{self, EditKind, History, PathKey, Record},
    },
    task::Task,
};

/// What arrived together and changed more files than this was not one piece of work, so its commits count apart.
const LARGEST_TASK: usize = 80;

#[derive(Default)]
pub struct Past {
    /// Pull requests, or commits where there are none, newest first.
    pub tasks: Vec<Work>,
    commits: Vec<Work>,
    /// For each file, the signals that no task affects.
    rows: Vec<Row>,
    /// For each file, the weight of the tasks that changed it.
    pub weights: Vec<f32>,
    shared: Row,
    /// How often recent tasks overlapped, for each scope.
    pub overlap_rates: [f32; 2],
}

/// A commit, or several that arrived together.
pub struct Work {
    /// Those that still exist, in order.
    pub files: Vec<FileId>,
    /// Less for work that is older, and that changed many files.
    pub weight: f32,
    pub has_tests: bool,
    pub id: Id,
    /// How many commits ago.
    age: f32,
    records: Vec<Arc<Record>>,
}

impl Work {
    fn new(app: &App, id: Id, files: Vec<FileId>, age: f32, records: Vec<Arc<Record>>) -> Self {
        let weight = fade(age, 1500.0) / (files.len() as f32 / 8.0).max(1.0).sqrt();
        let has_tests = files
            .iter()
            .any(|&file| matches!(app.files[file].area, Area::Feature | Area::Steps));
        Self {
            files,
            weight,
            has_tests,
            id,
            age,
            records,
        }
    }

    pub fn has(&self, file: FileId) -> bool {
        self.files.binary_search(&file).is_ok()
    }
}

impl Past {
    pub fn of(app: &App, history: &History) -> Self {
        let ids: FxHashMap<_, _> = app
            .files
            .iter()
            .map(|(id, file)| (PathKey::of(&file.path), id))
            .collect();
        let count = app.files.count();
        let mut past = Self {
            rows: vec![Row::default(); count],
            weights: vec![0.0; count],
            ..Self::default()
        };
        let now = history.commits.first().map_or(0, |it| it.record.time);
        let mut arrivals = Vec::new();
        for (age, (commit, edits)) in history.edits().enumerate() {
            let known = edits
                .iter()
                .filter_map(|edit| Some((*ids.get(&edit.path)?, edit.kind)))
                .collect_vec();
            // These are inverses, so that 0 means long ago and never alike.
            for &(file, kind) in &known {
                let row = &mut past.rows[file.index()];
                row[Signal::CommitsSince] = row[Signal::CommitsSince].max(1.0 / (age as f32 + 1.0));
                row[Signal::DaysSince] = row[Signal::DaysSince]
                    .max(1.0 / ((now - commit.record.time).max(0) as f32 / 86_400.0 + 1.0));
                row[Signal::Age] = if kind == EditKind::Added {
                    1.0 / (age as f32 + 1.0)
                } else {
                    0.0
                };
            }
            let files = known
                .iter()
                .filter(|(_, kind)| *kind != EditKind::Deleted)
                .map(|it| it.0)
                .sorted_unstable()
                .dedup()
                .collect();
            past.commits.push(Work::new(
                app,
                commit.id,
                files,
                age as f32,
                vec![commit.record.clone()],
            ));
            arrivals.push((commit.arrival, age));
        }
        for (_, members) in &arrivals.into_iter().sorted_unstable().chunk_by(|it| it.0) {
            let commits = members.map(|(_, age)| &past.commits[age]).collect_vec();
            let files = commits
                .iter()
                .flat_map(|it| &it.files)
                .copied()
                .sorted_unstable()
                .dedup()
                .collect_vec();
            let join = |commits: &[&Work], files| {
                Work::new(
                    app,
                    commits[0].id,
                    files,
                    commits[0].age,
                    commits.iter().flat_map(|it| it.records.clone()).collect(),
                )
            };
            if files.len() <= LARGEST_TASK {
                past.tasks.push(join(&commits, files));
            } else {
                past.tasks
                    .extend(commits.iter().map(|it| join(&[it], it.files.clone())));
            }
        }
        past.tasks.retain(|work| !work.files.is_empty());
        past.tasks.sort_by(|a, b| a.age.total_cmp(&b.age));
        past.summarise(app);
        past
    }

    fn summarise(&mut self, app: &App) {
        for work in &self.tasks {
            work.files
                .iter()
                .for_each(|file| self.weights[file.index()] += work.weight);
        }
        for (signal, half_life) in [
            (Signal::Recent, 15.0),
            (Signal::Lately, 150.0),
            (Signal::Ever, history::DEPTH as f32),
        ] {
            vote(
                &mut self.rows,
                signal,
                self.commits
                    .iter()
                    .map(|work| (work, fade(work.age, half_life))),
            );
        }
        let tested = || self.tasks.iter().filter(|work| work.has_tests);
        for (signal, half_life) in [
            (Signal::RecentWithTests, 8.0),
            (Signal::EverWithTests, 100.0),
        ] {
            vote(
                &mut self.rows,
                signal,
                tested()
                    .enumerate()
                    .map(|(order, work)| (work, fade(order as f32, half_life))),
            );
        }
        let folders = app
            .files
            .iter()
            .map(|(id, file)| {
                (
                    layout::folder(&file.path),
                    self.rows[id.index()][Signal::Recent],
                )
            })
            .into_grouping_map_with_hasher(FxBuildHasher)
            .sum();
        app.files.iter().for_each(|(id, file)| {
            self.rows[id.index()][Signal::FolderRecent] = folders[layout::folder(&file.path)]
        });
        self.overlap_rates = [
            self.overlap_rate(app, |_| true),
            self.overlap_rate(app, |file| app.files[file].is_application),
        ];
        self.shared[Signal::HistoryLength] = self.commits.len().min(500) as f32;
    }

    /// How often two tasks with scenarios and code, close together in the recent past, changed a same file
    /// that `counts`.
    fn overlap_rate(&self, app: &App, counts: impl Fn(FileId) -> bool) -> f32 {
        const USUAL: (f32, f32) = (0.25, 20.0);
        let is_task = |work: &&Work| {
            work.files
                .iter()
                .any(|&it| app.files[it].area == Area::Feature)
                && work.files.iter().any(|&it| app.files[it].is_application)
        };
        let recent = self.tasks.iter().filter(is_task).take(48).collect_vec();
        let pairs = (0..recent.len())
            .array_combinations()
            .filter(|[a, b]| b - a < 12);
        let overlaps = pairs
            .map(|[a, b]| {
                recent[a]
                    .files
                    .iter()
                    .any(|&file| counts(file) && recent[b].has(file))
            })
            .collect_vec();
        (overlaps.iter().filter(|&&it| it).count() as f32 + USUAL.0 * USUAL.1)
            / (overlaps.len() as f32 + USUAL.1)
    }
}

fn own_features(app: &App, task: &Task) -> Vec<FileId> {
    task.tests
        .iter()
        .chain(&task.removed_tests)
        .filter_map(|it| app.files.find(&it.path))
        .unique()
        .collect()
}

/// Sets `signal` to the weighted share of `voters` that changed each file, shrunk where they are few.
fn vote<'a>(
    rows: &mut [Row],
    signal: Signal,
    voters: impl Iterator<Item = (&'a Work, f32)> + Clone,
) {
    let total = voters
        .clone()
        .map(|(work, say)| say * work.weight)
        .sum::<f32>()
        + 0.5;
    for (work, say) in voters {
        work.files
            .iter()
            .for_each(|file| rows[file.index()][signal] += say * work.weight / total);
    }
}

fn fade(age: f32, half_life: f32) -> f32 {
    (-age / half_life).exp2()
}
