//! What history before the base says: what changes often, and what changed with tests like these.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Part, Query, Reach, Row, Signal, search::Search};
use crate::{
    git::Id,
    history::{self, EditKind, History, PathKey, Record},
    layout::{self, Area},
    rails::{App, FileId},
    task::Task,
};

/// What arrived together and changed more files than this was not one piece of work, so its commits count apart.
const LARGEST_TASK: usize = 80;

/// How many past tasks with similar words get a vote.
const MOST_SIMILAR: usize = 20;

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

/// How like a task's words each past commit's are.
pub struct Precedents {
    gherkin: Search,
    messages: Search,
}

impl Work {
    fn new(app: &App, id: Id, files: Vec<FileId>, age: f32, records: Vec<Arc<Record>>) -> Self {
        let weight = fade(age, 1500.0) / (files.len() as f32 / 8.0).max(1.0).sqrt();
        let has_tests = files.iter().any(|&file| matches!(app.files[file].area, Area::Feature | Area::Steps));
        Self { files, weight, has_tests, id, age, records }
    }

    pub fn has(&self, file: FileId) -> bool {
        self.files.binary_search(&file).is_ok()
    }
}

impl Past {
    pub fn of(app: &App, history: &History) -> Self {
        let ids: FxHashMap<_, _> = app.files.iter().map(|(id, file)| (PathKey::of(&file.path), id)).collect();
        let count = app.files.count();
        let mut past =
            Self { rows: vec![Row::default(); count], weights: vec![0.0; count], ..Self::default() };
        let now = history.commits.first().map_or(0, |it| it.record.time);
        let mut arrivals = Vec::new();
        for (age, (commit, edits)) in history.edits().enumerate() {
            let known =
                edits.iter().filter_map(|edit| Some((*ids.get(&edit.path)?, edit.kind))).collect_vec();
            // These are inverses, so that 0 means long ago and never alike.
            for &(file, kind) in &known {
                let row = &mut past.rows[file.index()];
                row[Signal::CommitsSince] = row[Signal::CommitsSince].max(1.0 / (age as f32 + 1.0));
                row[Signal::DaysSince] = row[Signal::DaysSince]
                    .max(1.0 / ((now - commit.record.time).max(0) as f32 / 86_400.0 + 1.0));
                row[Signal::Age] = if kind == EditKind::Added { 1.0 / (age as f32 + 1.0) } else { 0.0 };
            }
            let files = known
                .iter()
                .filter(|(_, kind)| *kind != EditKind::Deleted)
                .map(|it| it.0)
                .sorted_unstable()
                .dedup()
                .collect();
            past.commits.push(Work::new(app, commit.id, files, age as f32, vec![commit.record.clone()]));
            arrivals.push((commit.arrival, age));
        }
        for (_, members) in &arrivals.into_iter().sorted_unstable().chunk_by(|it| it.0) {
            let commits = members.map(|(_, age)| &past.commits[age]).collect_vec();
            let files =
                commits.iter().flat_map(|it| &it.files).copied().sorted_unstable().dedup().collect_vec();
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
                past.tasks.extend(commits.iter().map(|it| join(&[it], it.files.clone())));
            }
        }
        past.tasks.retain(|work| !work.files.is_empty());
        past.tasks.sort_by(|a, b| a.age.total_cmp(&b.age));
        past.summarise(app);
        past
    }

    fn summarise(&mut self, app: &App) {
        for work in &self.tasks {
            work.files.iter().for_each(|file| self.weights[file.index()] += work.weight);
        }
        for (signal, half_life) in
            [(Signal::Recent, 15.0), (Signal::Lately, 150.0), (Signal::Ever, history::DEPTH as f32)]
        {
            vote(&mut self.rows, signal, self.commits.iter().map(|work| (work, fade(work.age, half_life))));
        }
        let tested = || self.tasks.iter().filter(|work| work.has_tests);
        for (signal, half_life) in [(Signal::RecentWithTests, 8.0), (Signal::EverWithTests, 100.0)] {
            vote(
                &mut self.rows,
                signal,
                tested().enumerate().map(|(order, work)| (work, fade(order as f32, half_life))),
            );
        }
        let folders = app
            .files
            .iter()
            .map(|(id, file)| (layout::folder(&file.path), self.rows[id.index()][Signal::Recent]))
            .into_grouping_map_with_hasher(FxBuildHasher)
            .sum();
        app.files.iter().for_each(|(id, file)| {
            self.rows[id.index()][Signal::FolderRecent] = folders[layout::folder(&file.path)]
        });
        self.overlap_rates =
            [self.overlap_rate(app, |_| true), self.overlap_rate(app, |file| app.files[file].is_application)];
        self.shared[Signal::HistoryLength] = self.commits.len().min(500) as f32;
    }

    pub fn fill(
        &self,
        app: &App,
        task: &Task,
        Precedents { gherkin, messages }: &Precedents,
        reach: &Reach<'_>,
        rows: &mut [Row],
        shared: &mut Row,
    ) {
        for (row, own) in rows.iter_mut().zip(&self.rows).chain([(&mut *shared, &self.shared)]) {
            row.0.iter_mut().zip(own.0).for_each(|(value, own)| *value += own);
        }
        let features = own_features(app, task).into_iter().map(|file| (file, 1.0)).collect_vec();
        let with_features = with(&self.tasks, &features);
        vote(rows, Signal::FeatureCommits, with(&self.commits, &features).into_iter());
        vote(rows, Signal::FeatureTasks, with_features.iter().copied());
        vote(
            rows,
            Signal::FeatureLast,
            with_features
                .iter()
                .enumerate()
                .map(|(order, &(work, share))| (work, share * fade(order as f32, 1.5))),
        );
        self.lift(rows, Signal::FeatureLift, &with_features);
        shared[Signal::FeaturePast] = with_features.len() as f32;

        let changed = task
            .definitions
            .iter()
            .filter_map(|(path, _)| app.files.find(path))
            .dedup()
            .map(|file| (file, 1.0))
            .collect_vec();
        vote(rows, Signal::StepFiles, with(&self.tasks, &changed).into_iter());
        let used =
            reach.graph.files(&reach.focus.paths).filter(|(file, ..)| app.files[*file].area == Area::Steps);
        let used = used.map(|(file, ..)| (file, rows[file.index()][Signal::FlowRare])).collect_vec();
        vote(rows, Signal::UsedStepFiles, with(&self.tasks, &used).into_iter());

        let others = app
            .files
            .iter()
            .filter(|(_, file)| file.area == Area::Feature)
            .map(|(id, _)| (id, rows[id.index()][Signal::WordsAll].powi(3)));
        let similar = others.sorted_by(|a, b| b.1.total_cmp(&a.1)).take(5).collect_vec();
        vote(rows, Signal::SimilarFeatures, with(&self.tasks, &similar).into_iter());

        let mut voters = Vec::new();
        for (signal, search, parts) in [
            (Signal::SimilarGherkin, gherkin, &[Part::New, Part::All, Part::Dropped][..]),
            (Signal::SimilarMessage, messages, &[Part::New, Part::Title]),
            (Signal::SimilarCode, messages, &[Part::Code]),
        ] {
            let best = self.best(search, parts);
            let top = best.first().map_or(0.0, |it| it.1);
            let best = best.into_iter().map(|(work, score)| (work, (score / top).powi(3))).collect_vec();
            vote(rows, signal, best.iter().copied());
            voters.extend(best);
        }
        self.lift(rows, Signal::SimilarLift, &voters);
        vote(
            rows,
            Signal::SimilarRecent,
            voters.iter().map(|&(work, say)| (work, say.cbrt() * fade(work.age, 80.0))),
        );
    }

    /// The share of each file's own changes that were among `chosen`.
    fn lift(&self, rows: &mut [Row], signal: Signal, chosen: &[(&Work, f32)]) {
        for (work, share) in chosen {
            work.files.iter().for_each(|file| {
                rows[file.index()][signal] += share * work.weight / (self.weights[file.index()] + 0.5)
            });
        }
    }

    /// How often two tasks with scenarios and code, close together in the recent past, changed a same file that `counts`.
    fn overlap_rate(&self, app: &App, counts: impl Fn(FileId) -> bool) -> f32 {
        const USUAL: (f32, f32) = (0.25, 20.0);
        let is_task = |work: &&Work| {
            work.files.iter().any(|&it| app.files[it].area == Area::Feature)
                && work.files.iter().any(|&it| app.files[it].is_application)
        };
        let recent = self.tasks.iter().filter(is_task).take(48).collect_vec();
        let pairs = (0..recent.len()).array_combinations().filter(|[a, b]| b - a < 12);
        let overlaps = pairs
            .map(|[a, b]| recent[a].files.iter().any(|&file| counts(file) && recent[b].has(file)))
            .collect_vec();
        (overlaps.iter().filter(|&&it| it).count() as f32 + USUAL.0 * USUAL.1)
            / (overlaps.len() as f32 + USUAL.1)
    }

    /// The files that changed in the most of the last `window` commits, the latest first among equals.
    pub fn busiest(&self, window: usize) -> Vec<FileId> {
        let changes = self.commits.iter().take(window).flat_map(|work| &work.files).copied();
        let counts = changes.clone().counts();
        changes.unique().sorted_by_key(|file| std::cmp::Reverse(counts[file])).collect()
    }

    /// In how many of the last `window` commits `file` changed, and how many there are.
    pub fn lately(&self, file: FileId, window: usize) -> (usize, usize) {
        (
            self.commits.iter().take(window).filter(|work| work.has(file)).count(),
            self.commits.len().min(window),
        )
    }

    /// In how many of the last `window` tasks on the task's features `file` changed, and how many there are.
    pub fn on_features(&self, app: &App, task: &Task, file: FileId, window: usize) -> (usize, usize) {
        let features = own_features(app, task);
        let tasks = self
            .tasks
            .iter()
            .filter(|work| features.iter().any(|&it| work.has(it)))
            .take(window)
            .collect_vec();
        (tasks.iter().filter(|work| work.has(file)).count(), tasks.len())
    }

    /// The past tasks whose words are most like the query's, best first.
    pub fn similar(&self, Precedents { gherkin, messages }: &Precedents) -> Vec<&Work> {
        let both = self
            .best(gherkin, &[Part::New, Part::All])
            .into_iter()
            .interleave(self.best(messages, &[Part::New, Part::Title, Part::Code]));
        both.map(|(work, _)| work).unique_by(|work| work.id).take(MOST_SIMILAR).collect()
    }

    pub fn search(&self, query: &Query) -> Precedents {
        let records = || self.tasks.iter().flat_map(|work| &work.records);
        Precedents {
            gherkin: query.search(records().map(|it| &it.gherkin)),
            messages: query.search(records().map(|it| &it.message)),
        }
    }

    fn best(&self, search: &Search, parts: &[Part]) -> Vec<(&Work, f32)> {
        let mut scores =
            search.scores.iter().map(|scores| parts.iter().map(|&part| scores[part as usize]).sum::<f32>());
        let score = |work: &Work| {
            scores.by_ref().take(work.records.len()).fold(0.0, f32::max) * fade(work.age, 3000.0)
        };
        let scored = self.tasks.iter().zip(self.tasks.iter().map(score));
        scored.filter(|it| it.1 > 0.0).k_largest_by(MOST_SIMILAR, |a, b| a.1.total_cmp(&b.1)).collect()
    }
}

fn own_features(app: &App, task: &Task) -> Vec<FileId> {
    task.scenarios.iter().chain(&task.removed).filter_map(|it| app.files.find(&it.path)).unique().collect()
}

/// The work that changed any of `files`, with the weights of those that it changed as a share of the largest.
fn with<'a>(all: &'a [Work], files: &[(FileId, f32)]) -> Vec<(&'a Work, f32)> {
    let most = files.iter().map(|it| it.1).fold(f32::MIN_POSITIVE, f32::max);
    let weights: FxHashMap<_, _> = files.iter().copied().collect();
    let share = |work: &Work| work.files.iter().filter_map(|file| weights.get(file)).sum::<f32>() / most;
    all.iter()
        .filter(|work| work.has_tests)
        .map(|work| (work, share(work).sqrt()))
        .filter(|it| it.1 > 0.0)
        .collect()
}

/// Sets `signal` to the weighted share of `voters` that changed each file, shrunk where they are few.
fn vote<'a>(rows: &mut [Row], signal: Signal, voters: impl Iterator<Item = (&'a Work, f32)> + Clone) {
    let total = voters.clone().map(|(work, say)| say * work.weight).sum::<f32>() + 0.5;
    for (work, say) in voters {
        work.files.iter().for_each(|file| rows[file.index()][signal] += say * work.weight / total);
    }
}

fn fade(age: f32, half_life: f32) -> f32 {
    (-age / half_life).exp2()
}
