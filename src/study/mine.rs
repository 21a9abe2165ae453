//! Recovers past tasks from merges, and from single commits on the main line.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::{
    rails::layout::{Layout, is_feature},
    repo::{
        git::{Change, Commit, Id},
        snapshot::Tip,
        workspace::Workspace,
    },
    study::{Changes, corpus::PastTask},
    task::TestDiff,
};

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub changes: Changes,
    /// Seconds since 1970.
    pub since: Option<i64>,
    pub limit: Option<usize>,
    /// Only what one pull request or one commit brought to the main line.
    pub own_work: bool,
}

#[derive(Clone, Copy)]
pub struct Mined {
    pub base: Id,
    pub tip: Id,
    /// The merge that ended it, or the commit itself.
    pub landed: Id,
    pub time: i64,
}

/// Why a candidate is no task.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Dropped {
    UnrelatedHistories,
    NoWorkOfItsOwn,
    NotOnePullRequest,
    Repeated,
    NoScenarios,
    NoApplicationFiles,
}

#[derive(Default)]
pub struct Mining {
    /// Newest first.
    pub tasks: Vec<Mined>,
    /// How many were looked at, which `limit` may cut short.
    pub candidates: usize,
    pub dropped: std::collections::BTreeMap<Dropped, usize>,
}

/// One parent of a merge, or a commit of the main line against its parent.
struct Candidate<'a> {
    commit: &'a Commit,
    parent: Option<usize>,
    is_on_main_line: bool,
}

pub fn mine(workspace: &Workspace, head: Id, options: Options) -> Result<Mining> {
    const BATCH: usize = 256;
    let mut miner = Miner {
        workspace,
        options,
        touches_features: FxHashMap::default(),
    };
    let (mut mining, mut seen, mut visited) = (
        Mining::default(),
        FxHashSet::default(),
        FxHashSet::default(),
    );
    for since in horizons(workspace.repo.commit(head)?.time, options) {
        let commits = commits(workspace, head, since)?;
        for batch in candidates(&commits, head, |id| visited.insert(id)).chunks(BATCH) {
            let mut ranges: Vec<_> = batch
                .par_iter()
                .map(|it| miner.range(it))
                .collect::<Result<_>>()?;
            for range in &mut ranges {
                *range = range.and_then(|it| {
                    if seen.insert((it.base, it.tip)) {
                        Ok(it)
                    } else {
                        Err(Dropped::Repeated)
                    }
                });
            }
            for verdict in miner.judge(ranges)? {
                if Some(mining.tasks.len()) == options.limit {
                    return Ok(mining);
                }
                mining.candidates += 1;
                match verdict {
                    Ok(task) => mining.tasks.push(task),
                    Err(why) => *mining.dropped.entry(why).or_default() += 1,
                }
            }
        }
    }
    Ok(mining)
}

/// Ever earlier times to read history back to, so that finding a few new tasks does not read all of it.
fn horizons(newest: i64, options: Options) -> impl Iterator<Item = Option<i64>> {
    let times = [1, 8, 64, 512, 2048]
        .into_iter()
        .map(move |days| Some(newest.saturating_sub(days * 86_400)));
    times
        .filter(move |&time| options.limit.is_some() && time > options.since)
        .chain([options.since])
}

/// The candidates of each of `commits` that `is_new` accepts.
fn candidates(
    commits: &[Commit],
    head: Id,
    mut is_new: impl FnMut(Id) -> bool,
) -> Vec<Candidate<'_>> {
    let by_id: FxHashMap<_, _> = commits.iter().map(|commit| (commit.id, commit)).collect();
    let main_line: FxHashSet<_> =
        std::iter::successors(Some(head), |id| by_id.get(id)?.parents.first().copied()).collect();
    let all = commits
        .iter()
        .filter(|commit| is_new(commit.id))
        .flat_map(|commit| {
            let is_on_main_line = main_line.contains(&commit.id);
            let sides = (0..commit.parents.len())
                .rev()
                .filter(|_| commit.parents.len() > 1)
                .map(Some);
            sides
                .chain((is_on_main_line && commit.parents.len() == 1).then_some(None))
                .map(move |parent| Candidate {
                    commit,
                    parent,
                    is_on_main_line,
                })
        });
    all.collect()
}

/// The commits of `head` since a time, newest first.
pub fn commits(workspace: &Workspace, head: Id, since: Option<i64>) -> Result<Vec<Commit>> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![head], FxHashSet::default());
    while let Some(id) = pending.pop() {
        let commit = workspace.repo.commit(id)?;
        if since.is_none_or(|since| commit.time >= since) {
            pending.extend(
                commit
                    .parents
                    .iter()
                    .rev()
                    .filter(|&&parent| seen.insert(parent)),
            );
            found.push(commit);
        }
    }
    found.sort_by_key(|commit| std::cmp::Reverse(commit.time));
    Ok(found)
}

type Verdict = Result<Mined, Dropped>;

struct Miner<'a> {
    workspace: &'a Workspace,
    options: Options,
    /// Under `--changes paper` the ranges overlap, so each commit's diffs of features are kept.
    touches_features: FxHashMap<Id, Vec<Vec<Change>>>,
}

impl Miner<'_> {
    fn range(&self, candidate: &Candidate<'_>) -> Result<Verdict> {
        let commit = candidate.commit;
        let mined = |base, tip| Mined {
            base,
            tip,
            landed: commit.id,
            time: commit.time,
        };
        let Some(index) = candidate.parent else {
            return Ok(Ok(mined(commit.parents[0], commit.id)));
        };
        if self.options.own_work && (index == 0 || !candidate.is_on_main_line) {
            return Ok(Err(Dropped::NotOnePullRequest));
        }
        // In an octopus, each branch is set against the line that it joins, and that line against them all.
        let (tip, others) = (
            commit.parents[index],
            if index == 0 {
                &commit.parents[1..]
            } else {
                &commit.parents[..1]
            },
        );
        let base = match commit.parents[..] {
            // With a criss-cross there are several bases, and both sides must get the same one.
            [first, second] => self.workspace.repo.merge_base(first, &[second])?,
            _ => self.workspace.repo.merge_base(tip, others)?,
        };
        Ok(match base {
            None => Err(Dropped::UnrelatedHistories),
            Some(base) if base == tip => Err(Dropped::NoWorkOfItsOwn),
            Some(base) => Ok(mined(base, tip)),
        })
    }

    fn judge(&mut self, ranges: Vec<Verdict>) -> Result<Vec<Verdict>> {
        let repo = &self.workspace.repo;
        let is_paper = self.options.changes == Changes::Paper;
        let commits = |range: &Verdict| {
            range
                .ok()
                .filter(|_| is_paper)
                .map_or(Ok(Vec::new()), |it| {
                    repo.commits_between(Some(it.base), it.tip)
                })
        };
        let commits: Vec<_> = ranges.par_iter().map(commits).collect::<Result<_>>()?;
        let unknown = commits
            .iter()
            .flatten()
            .filter(|id| !self.touches_features.contains_key(id))
            .unique()
            .collect_vec();
        let features = |&id: &Id| {
            let diffs = repo.changes_against_parents(id)?.into_iter().map(|diff| {
                diff.into_iter()
                    .filter(|it| is_feature(&it.path))
                    .collect_vec()
            });
            Ok((id, diffs.filter(|diff| !diff.is_empty()).collect()))
        };
        self.touches_features.extend(
            unknown
                .into_par_iter()
                .map(features)
                .collect::<Result<Vec<_>>>()?,
        );
        // The ranges of a batch are close in time, so their files are read as changes to one listing.
        let Some(first) = ranges.iter().find_map(|it| it.ok()) else {
            return Ok(ranges);
        };
        let nearby = &Tip::of_commit(repo, first.tip)?;
        ranges
            .into_par_iter()
            .zip(commits)
            .map(|(range, commits)| {
                range.map_or(Ok(range), |it| {
                    Ok(self.fault(it, &commits, nearby)?.map_or(range, Err))
                })
            })
            .collect()
    }

    fn fault(&self, range: Mined, commits: &[Id], nearby: &Tip) -> Result<Option<Dropped>> {
        let (workspace, repo) = (self.workspace, &self.workspace.repo);
        let net = repo.changes(Some(range.base), range.tip)?;
        let mut diffs = [&net]
            .into_iter()
            .chain(commits.iter().flat_map(|id| &self.touches_features[id]));
        let is_at_tip = |path: &str| repo.file(range.tip, path).is_some();
        let has_scenarios = |diff: &Vec<Change>| {
            anyhow::Ok(
                TestDiff::read(workspace, diff)?
                    .changes()
                    .changed
                    .iter()
                    .any(|test| is_at_tip(&test.path)),
            )
        };
        if !diffs
            .by_ref()
            .map(has_scenarios)
            .process_results(|mut it| it.any(|found| found))?
        {
            return Ok(Some(Dropped::NoScenarios));
        }
        let Ok(layout) = Layout::of(workspace, &nearby.files_of(repo, Some(range.tip))?) else {
            return Ok(Some(Dropped::NoApplicationFiles));
        };
        if !self.changes_application(&layout, &net, range, commits)? {
            return Ok(Some(Dropped::NoApplicationFiles));
        }
        if self.options.own_work && range.landed != range.tip {
            // A release branch is a bundle of other pull requests.
            for id in repo.commits_between(Some(range.base), range.tip)? {
                if repo.commit(id)?.message.starts_with("Merge pull request") {
                    return Ok(Some(Dropped::NotOnePullRequest));
                }
            }
        }
        Ok(None)
    }

    fn changes_application(
        &self,
        layout: &Layout,
        net: &[Change],
        range: Mined,
        commits: &[Id],
    ) -> Result<bool> {
        let repo = &self.workspace.repo;
        let counts = |it: &Change| {
            layout.is_application(&it.path)
                && !layout.is_cucumber(&it.path)
                && (commits.is_empty() || repo.file(range.tip, &it.path).is_some())
        };
        let own = commits.iter().map(|&id| repo.changes_against_parents(id));
        Ok(net.iter().any(counts)
            || own.process_results(|diffs| diffs.flatten().flatten().any(|it| counts(&it)))?)
    }
}

impl Mining {
    /// The tasks for a corpus. A tip that ends several ranges is told apart by its base.
    pub fn past_tasks(&self, repository: &str) -> Vec<PastTask> {
        let mut tips = FxHashSet::default();
        let past = |task: &Mined| PastTask {
            repository: repository.to_owned(),
            id: if tips.insert(task.tip) {
                task.tip.short()
            } else {
                format!("{}..{}", task.base.short(), task.tip.short())
            },
            base: task.base.to_string(),
            tip: task.tip.to_string(),
        };
        self.tasks.iter().map(past).collect()
    }
}
