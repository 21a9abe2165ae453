//! What history before the base says: what changes often, and what changes with what.

mod author;
mod precedents;
mod together;

use std::sync::Arc;

use itertools::Itertools;
pub use precedents::Precedents;
use rustc_hash::FxHashMap;

use super::{Columns, FileStatistics, Signal, paths::PathTraits};
use crate::{
    rails::{
        App, FileId,
        layout::{self, Area},
    },
    repo::history::{self, EditKind, History, PathKey, Record},
    task::Scope,
};

/// What arrived together and changed more files than this was not one piece of work, so its commits
/// count apart.
const LARGEST_CHANGE: usize = 80;
/// A change to more files than this says less about each.
const USUAL_CHANGE_SIZE: f32 = 8.0;
/// After this many commits, a change counts half.
const HALF_LIFE: f32 = 1500.0;
/// As much weight as this is assumed to have voted for nothing, so that few voters prove little.
const ABSTAINING_WEIGHT: f32 = 0.5;
const LONGEST_TELLING_HISTORY: usize = 500;

#[derive(Default)]
pub struct ChangeHistory {
    /// Pull requests, or commits where there are none, newest first.
    pub changes: Vec<PastChange>,
    commits: Vec<PastChange>,
    /// The signals that no task affects.
    pub(super) columns: Columns,
    /// For each file, the weight of the changes to it.
    pub(super) file_weights: Vec<f32>,
}

/// A commit, or several that arrived together.
pub struct PastChange {
    /// Those that still exist, in order.
    pub files: Vec<FileId>,
    /// Less for a change that is older, and that changed many files.
    pub weight: f32,
    has_scenarios: bool,
    has_application: bool,
    /// How many commits ago it was made.
    age: f32,
    /// Its commits, after the merge that brought them if there is one.
    records: Vec<Arc<Record>>,
}

/// A past change, and how much its word counts for the task at hand.
type Voter<'a> = (&'a PastChange, f32);

impl PastChange {
    fn new(app: &App, files: Vec<FileId>, age: f32, records: Vec<Arc<Record>>) -> Self {
        let size = (files.len() as f32 / USUAL_CHANGE_SIZE).max(1.0);
        Self {
            weight: fade(age, HALF_LIFE) / size.sqrt(),
            has_scenarios: files
                .iter()
                .any(|&file| matches!(app.files[file].area, Area::Feature | Area::Steps)),
            has_application: files.iter().any(|&file| app.files[file].is_application),
            files,
            age,
            records,
        }
    }

    pub fn has(&self, file: FileId) -> bool {
        self.files.binary_search(&file).is_ok()
    }

    /// Its title in quotation marks, with the number of its pull request if it has one.
    pub fn subject(&self) -> &str {
        &self.records[0].subject
    }
}

impl ChangeHistory {
    pub fn of(app: &App, history: &History) -> Self {
        let ids: FxHashMap<_, _> = app
            .files
            .iter()
            .map(|(id, file)| (PathKey::of(&file.path), id))
            .collect();
        let mut columns = Columns::new(app.files.count());
        let now = history
            .commits
            .first()
            .map_or(0, |commit| commit.record.time);
        let (mut commits, mut arrivals) = (Vec::new(), Vec::new());
        for (age, (commit, edits)) in history.edits().enumerate() {
            let days = (now - commit.record.time).max(0) as f32 / 86_400.0;
            let mut files = Vec::new();
            for (file, kind) in edits
                .iter()
                .filter_map(|edit| Some((*ids.get(&edit.path)?, edit.kind)))
            {
                // These are inverses, so that long ago and never are both near 0.
                let recency = 1.0 / (age as f32 + 1.0);
                columns.raise(Signal::CommitsSince, file.index(), recency);
                columns.raise(Signal::DaysSince, file.index(), 1.0 / (days + 1.0));
                columns.each(Signal::Youth)[file.index()] = if kind == EditKind::Added {
                    recency
                } else {
                    0.0
                };
                if kind != EditKind::Deleted {
                    files.push(file);
                }
            }
            files.sort_unstable();
            files.dedup();
            commits.push(PastChange::new(
                app,
                files,
                age as f32,
                vec![commit.record.clone()],
            ));
            arrivals.push(commit.arrival);
        }
        let changes = join_arrivals(app, history, &commits, &arrivals);
        let mut file_weights = vec![0.0; app.files.count()];
        for change in &changes {
            change
                .files
                .iter()
                .for_each(|file| file_weights[file.index()] += change.weight);
        }
        add_frequencies(&mut columns, app, &commits, &changes);
        Self {
            changes,
            commits,
            columns,
            file_weights,
        }
    }

    /// The files that changed in the most of the last `window` commits, the latest first among
    /// equals.
    pub fn busiest(&self, window: usize) -> Vec<FileId> {
        let changed = self
            .commits
            .iter()
            .take(window)
            .flat_map(|commit| &commit.files)
            .copied();
        let counts = changed.clone().counts();
        changed
            .unique()
            .sorted_by_key(|file| std::cmp::Reverse(counts[file]))
            .collect()
    }

    /// In how many of the last `window` commits `file` changed, and how many there are.
    pub fn lately(&self, file: FileId, window: usize) -> (usize, usize) {
        let commits = self.commits.iter().take(window);
        (
            commits.clone().filter(|commit| commit.has(file)).count(),
            commits.len(),
        )
    }

    /// How often two changes to the application, close together in the recent past, shared a file in
    /// scope. With `of_scenarios`, only changes that also came with a feature file count.
    pub fn overlap_rate(&self, app: &App, scope: Scope, of_scenarios: bool) -> f32 {
        // A short history is drawn towards the usual rate, as if it had this many more pairs.
        const USUAL_PAIRS: f32 = 20.0;
        const NEIGHBOURS: usize = 11;
        let (most_changes, usual_rate) = if of_scenarios { (48, 0.25) } else { (96, 0.15) };
        let is_task = |change: &&PastChange| {
            let is_feature = |&file: &FileId| app.files[file].area == Area::Feature;
            change.has_application && (!of_scenarios || change.files.iter().any(is_feature))
        };
        let recent = self
            .changes
            .iter()
            .filter(is_task)
            .take(most_changes)
            .collect_vec();
        let (mut pairs, mut overlaps) = (USUAL_PAIRS, usual_rate * USUAL_PAIRS);
        for (index, one) in recent.iter().enumerate() {
            for other in recent.iter().skip(index + 1).take(NEIGHBOURS) {
                let is_shared = |&file: &FileId| {
                    (scope == Scope::All || app.files[file].is_application) && other.has(file)
                };
                pairs += 1.0;
                overlaps += f32::from(one.files.iter().any(is_shared));
            }
        }
        overlaps / pairs
    }

    /// Sets `signal` to the share of each file's own changes that are among `voters`.
    fn lift(&self, columns: &mut Columns, signal: Signal, voters: &[Voter<'_>]) {
        let lifts = columns.each(signal);
        for (change, say) in voters {
            for file in &change.files {
                lifts[file.index()] +=
                    say * change.weight / (self.file_weights[file.index()] + ABSTAINING_WEIGHT);
            }
        }
    }
}

/// Joins the `commits` that arrived on the main line together.
fn join_arrivals(
    app: &App,
    history: &History,
    commits: &[PastChange],
    arrivals: &[usize],
) -> Vec<PastChange> {
    // Of the merges that arrived together, the newest is the one on the main line.
    let merges = history
        .commits
        .iter()
        .rev()
        .filter(|commit| commit.record.parents.len() > 1);
    let merges: FxHashMap<_, _> = merges.map(|merge| (merge.arrival, &merge.record)).collect();
    let by_arrival = arrivals
        .iter()
        .zip(commits)
        .sorted_by_key(|&(arrival, _)| arrival)
        .collect_vec();
    let mut changes = Vec::new();
    for members in by_arrival.chunk_by(|(one, _), (other, _)| one == other) {
        let (arrival, newest) = members[0];
        let members = members.iter().map(|&(_, commit)| commit);
        let files = members
            .clone()
            .flat_map(|commit| &commit.files)
            .copied()
            .sorted_unstable()
            .dedup()
            .collect_vec();
        if files.len() <= LARGEST_CHANGE {
            let records = merges
                .get(arrival)
                .copied()
                .into_iter()
                .chain(members.flat_map(|commit| &commit.records));
            changes.push(PastChange::new(
                app,
                files,
                newest.age,
                records.cloned().collect(),
            ));
        } else {
            changes.extend(members.map(|commit| {
                PastChange::new(
                    app,
                    commit.files.clone(),
                    commit.age,
                    commit.records.clone(),
                )
            }));
        }
    }
    changes.retain(|change| !change.files.is_empty());
    changes.sort_by(|one, other| one.age.total_cmp(&other.age));
    changes
}

/// Adds the signals of how often each file changes.
fn add_frequencies(
    columns: &mut Columns,
    app: &App,
    commits: &[PastChange],
    changes: &[PastChange],
) {
    let of_commits = [
        (Signal::Recent, 15.0),
        (Signal::Lately, 150.0),
        (Signal::Ever, history::DEPTH as f32),
    ];
    for (signal, half_life) in of_commits {
        vote(columns, signal, &latest_first(commits.iter(), half_life));
    }
    for (signal, half_life) in [(Signal::RecentWithCode, 6.0), (Signal::EverWithCode, 100.0)] {
        vote(
            columns,
            signal,
            &latest_first(
                changes.iter().filter(|change| change.has_application),
                half_life,
            ),
        );
    }
    for (signal, half_life) in [
        (Signal::RecentWithScenarios, 8.0),
        (Signal::EverWithScenarios, 100.0),
    ] {
        vote(
            columns,
            signal,
            &latest_first(
                changes.iter().filter(|change| change.has_scenarios),
                half_life,
            ),
        );
    }
    let mut by_folder: FxHashMap<&str, f32> = FxHashMap::default();
    for (id, file) in app.files.iter() {
        *by_folder.entry(layout::folder(&file.path)).or_default() +=
            columns.value(Signal::Recent, id.index());
    }
    columns.set_each(
        Signal::FolderRecent,
        app.files
            .iter()
            .map(|(_, file)| by_folder[layout::folder(&file.path)]),
    );
    columns.set_same(
        Signal::HistoryLength,
        commits.len().min(LONGEST_TELLING_HISTORY) as f32,
    );
}

/// Gives each change half the say of the one that is `half_life` places before it.
fn latest_first<'a>(
    changes: impl Iterator<Item = &'a PastChange>,
    half_life: f32,
) -> Vec<Voter<'a>> {
    // Later changes have too little say to matter.
    let changes = changes.take(16 * half_life as usize).enumerate();
    changes
        .map(|(order, change)| (change, fade(order as f32, half_life)))
        .collect()
}

/// Sets `signal` to the weighted share of `voters` that changed each file.
fn vote(columns: &mut Columns, signal: Signal, voters: &[Voter<'_>]) {
    let (total, shares) = (total_weight(voters), columns.each(signal));
    for (change, say) in voters {
        for file in &change.files {
            shares[file.index()] += say * change.weight / total;
        }
    }
}

/// Sets `signal` to the weighted share of `voters` that changed any file with the same `key`.
fn vote_by(
    columns: &mut Columns,
    signal: Signal,
    voters: &[Voter<'_>],
    statistics: &FileStatistics,
    key: fn(&PathTraits) -> u64,
) {
    let total = total_weight(voters);
    let mut shares: FxHashMap<u64, f32> = FxHashMap::default();
    for (change, say) in voters {
        let keys = change
            .files
            .iter()
            .map(|file| key(&statistics.paths[file.index()]));
        for key in keys.sorted_unstable().dedup() {
            *shares.entry(key).or_default() += say * change.weight / total;
        }
    }
    let share = |traits: &Arc<PathTraits>| shares.get(&key(traits)).copied().unwrap_or(0.0);
    columns.set_each(signal, statistics.paths.iter().map(share));
}

/// Each file that one of `changes` changed, with the weighted share of them that did.
fn shares_of_files(changes: &[&PastChange]) -> FxHashMap<FileId, f32> {
    let total = changes.iter().map(|change| change.weight).sum::<f32>() + ABSTAINING_WEIGHT;
    let mut shares = FxHashMap::default();
    for change in changes {
        for &file in &change.files {
            *shares.entry(file).or_default() += change.weight / total;
        }
    }
    shares
}

fn total_weight(voters: &[Voter<'_>]) -> f32 {
    voters
        .iter()
        .map(|(change, say)| say * change.weight)
        .sum::<f32>()
        + ABSTAINING_WEIGHT
}

fn fade(age: f32, half_life: f32) -> f32 {
    (-age / half_life).exp2()
}
