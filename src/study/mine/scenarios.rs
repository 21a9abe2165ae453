//! Work that changes both scenarios and application files, found as the published studies found it:
//! on each side of every merge, and in single commits on the main line.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dropped, Mined, Mining, Options, Verdict};
use crate::{
    rails::layout::{Layout, is_feature},
    repo::{
        git::{Change, Commit, Id},
        history::Subject,
        snapshot::Tip,
        workspace::Workspace,
    },
    study::Changes,
    task::TestDiff,
};

/// How many candidates are judged at a time.
const BATCH: usize = 256;
/// Under a limit, history is read back this many days at first, and further only if need be.
const HORIZON_DAYS: [i64; 5] = [1, 8, 64, 512, 2048];

/// One parent of a merge, or a commit of the main line against its parent.
struct Candidate<'a> {
    commit: &'a Commit,
    parent: Option<usize>,
    is_on_main_line: bool,
}

struct Miner<'a> {
    workspace: &'a Workspace,
    changes: Changes,
    own_work: bool,
    /// Under `--changes paper` the ranges overlap, so each commit's diffs of features are kept.
    feature_diffs: FxHashMap<Id, Vec<Vec<Change>>>,
}

pub fn mine(
    workspace: &Workspace,
    head: Id,
    options: Options,
    changes: Changes,
    own_work: bool,
) -> Result<Mining> {
    let mut miner = Miner {
        workspace,
        changes,
        own_work,
        feature_diffs: FxHashMap::default(),
    };
    let (mut mining, mut seen_ranges, mut seen_commits) = (
        Mining::default(),
        FxHashSet::default(),
        FxHashSet::default(),
    );
    let newest = workspace.repo.commit(head)?.time;
    let horizons = HORIZON_DAYS
        .map(|days| Some(newest.saturating_sub(days * 86_400)))
        .into_iter();
    let horizons = horizons.filter(|&time| options.limit.is_some() && time > options.since);
    for since in horizons.chain([options.since]) {
        let commits = commits(workspace, head, since)?;
        for batch in candidates(&commits, head, |id| seen_commits.insert(id)).chunks(BATCH) {
            let mut ranges: Vec<_> = batch
                .par_iter()
                .map(|candidate| miner.range(candidate))
                .collect::<Result<_>>()?;
            for range in &mut ranges {
                if range
                    .as_ref()
                    .is_ok_and(|range| !seen_ranges.insert((range.base, range.tip)))
                {
                    *range = Err(Dropped::Repeated);
                }
            }
            if !mining.take(miner.judge(ranges)?, options.limit) {
                return Ok(mining);
            }
        }
    }
    Ok(mining)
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

/// The candidates of each of `commits` that `is_new` accepts.
fn candidates(
    commits: &[Commit],
    head: Id,
    mut is_new: impl FnMut(Id) -> bool,
) -> Vec<Candidate<'_>> {
    let by_id: FxHashMap<_, _> = commits.iter().map(|commit| (commit.id, commit)).collect();
    let first_parent = |id: &Id| by_id.get(id)?.parents.first().copied();
    let main_line: FxHashSet<_> = std::iter::successors(Some(head), first_parent).collect();
    let mut candidates = Vec::new();
    for commit in commits.iter().filter(|commit| is_new(commit.id)) {
        let is_on_main_line = main_line.contains(&commit.id);
        let parents = match commit.parents.len() {
            1 if is_on_main_line => vec![None],
            0 | 1 => Vec::new(),
            count => (0..count).rev().map(Some).collect(),
        };
        candidates.extend(parents.into_iter().map(|parent| Candidate {
            commit,
            parent,
            is_on_main_line,
        }));
    }
    candidates
}

impl Miner<'_> {
    fn range(&self, candidate: &Candidate<'_>) -> Result<Verdict> {
        let (repo, commit) = (&self.workspace.repo, candidate.commit);
        let mined = |base, tip| Mined {
            base,
            tip,
            landed: commit.id,
            time: commit.time,
            title: None,
            branch: None,
        };
        let Some(index) = candidate.parent else {
            return Ok(Ok(mined(commit.parents[0], commit.id)));
        };
        if self.own_work && (index == 0 || !candidate.is_on_main_line) {
            return Ok(Err(Dropped::NotOnePullRequest));
        }
        let tip = commit.parents[index];
        let base = match commit.parents[..] {
            // With a criss-cross there are several bases, and both sides must get the same one.
            [first, second] => repo.merge_base(first, &[second])?,
            // In an octopus, each branch is set against the line that it joins, and that line
            // against them all.
            _ if index == 0 => repo.merge_base(tip, &commit.parents[1..])?,
            _ => repo.merge_base(tip, &commit.parents[..1])?,
        };
        Ok(match base {
            None => Err(Dropped::UnrelatedHistories),
            Some(base) if base == tip => Err(Dropped::NoWorkOfItsOwn),
            Some(base) => Ok(mined(base, tip)),
        })
    }

    fn judge(&mut self, ranges: Vec<Verdict>) -> Result<Vec<Verdict>> {
        let repo = &self.workspace.repo;
        let counted_commits = |range: &Verdict| match range {
            Ok(range) if self.changes == Changes::Paper => {
                repo.commits_between(Some(range.base), range.tip)
            }
            _ => Ok(Vec::new()),
        };
        let commits: Vec<_> = ranges
            .par_iter()
            .map(counted_commits)
            .collect::<Result<_>>()?;
        self.read_feature_diffs(commits.iter().flatten().copied())?;
        // The ranges of a batch are close in time, so their files are read as changes to one listing.
        let Some(first) = ranges.iter().flatten().next() else {
            return Ok(ranges);
        };
        let nearby = Tip::of_commit(repo, first.tip)?;
        let judge = |(range, commits): (Verdict, Vec<Id>)| match range {
            Ok(range) => Ok(self
                .why_dropped(&range, &commits, &nearby)?
                .map_or(Ok(range), Err)),
            dropped => Ok(dropped),
        };
        ranges.into_par_iter().zip(commits).map(judge).collect()
    }

    fn read_feature_diffs(&mut self, commits: impl Iterator<Item = Id>) -> Result<()> {
        let unread = commits
            .filter(|id| !self.feature_diffs.contains_key(id))
            .unique()
            .collect_vec();
        let read = |id: Id| {
            let mut diffs = self.workspace.repo.changes_against_parents(id)?;
            diffs
                .iter_mut()
                .for_each(|diff| diff.retain(|change| is_feature(&change.path)));
            diffs.retain(|diff| !diff.is_empty());
            Ok((id, diffs))
        };
        let read: Vec<_> = unread.into_par_iter().map(read).collect::<Result<_>>()?;
        self.feature_diffs.extend(read);
        Ok(())
    }

    /// `commits` are those of the range under `--changes paper`, and otherwise none.
    fn why_dropped(&self, range: &Mined, commits: &[Id], nearby: &Tip) -> Result<Option<Dropped>> {
        let (workspace, repo) = (self.workspace, &self.workspace.repo);
        let net = repo.changes(Some(range.base), range.tip)?;
        let is_at_tip = |path: &str| repo.file(range.tip, path).is_some();

        let net_features = net
            .iter()
            .filter(|change| is_feature(&change.path))
            .cloned()
            .collect_vec();
        let diffs = [&net_features]
            .into_iter()
            .chain(commits.iter().flat_map(|id| &self.feature_diffs[id]));
        let changed_tests =
            diffs.map(|diff| anyhow::Ok(TestDiff::read(workspace, diff)?.changes().changed));
        if !changed_tests
            .process_results(|tests| tests.flatten().any(|test| is_at_tip(&test.path)))?
        {
            return Ok(Some(Dropped::NoScenarios));
        }

        // A commit with no layout holds no Rails application.
        let Ok(layout) = Layout::of(workspace, &nearby.files_of(repo, Some(range.tip))?) else {
            return Ok(Some(Dropped::NoApplicationFiles));
        };
        let counts = |change: &Change| {
            let path = &change.path;
            layout.is_application(path)
                && !layout.is_cucumber(path)
                && (commits.is_empty() || is_at_tip(path))
        };
        let diffs_of_commits = commits.iter().map(|&id| repo.changes_against_parents(id));
        if !net.iter().any(counts)
            && !diffs_of_commits
                .process_results(|diffs| diffs.flatten().flatten().any(|change| counts(&change)))?
        {
            return Ok(Some(Dropped::NoApplicationFiles));
        }

        if self.own_work && range.landed != range.tip {
            // A release branch is a bundle of other pull requests.
            for id in repo.commits_between(Some(range.base), range.tip)? {
                if Subject::of(&repo.commit(id)?.message).merges_pull_request() {
                    return Ok(Some(Dropped::NotOnePullRequest));
                }
            }
        }
        Ok(None)
    }
}
