//! Everyday work: each pull request that was merged or squashed, and each commit made straight on
//! the main line.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Branch, Dropped, Mined, Mining, Options, Verdict};
use crate::{
    rails::layout::Layout,
    repo::{
        git::{Commit, Id, Person, Repo},
        history::Subject,
        snapshot::Snapshot,
        workspace::Workspace,
    },
};

/// A pull request that changes more files is a reorganisation or a release, and no task.
pub const MAX_FILES: usize = 60;
/// So is one with more commits.
const MAX_COMMITS: usize = 250;
/// How many commits of the main line are judged at a time.
const BATCH: usize = 128;

pub fn mine(workspace: &Workspace, head: Id, options: Options) -> Result<Mining> {
    let repo = &workspace.repo;
    let layout = Layout::of(workspace, &Snapshot::of_commit(repo, Some(head))?)?;
    let (mut mining, mut next) = (Mining::default(), Some(head));
    while next.is_some() {
        let mut batch = Vec::new();
        while let Some(id) = next.filter(|_| batch.len() < BATCH) {
            let commit = repo.commit(id)?;
            let is_recent = options.since.is_none_or(|since| commit.time >= since);
            next = commit.parents.first().copied().filter(|_| is_recent);
            batch.extend(next.map(|_| commit));
        }
        // An octopus merge brings several branches at once.
        let arrivals = batch.iter().flat_map(|commit| {
            let merged = commit.parents[1..].iter().rev().copied();
            merged
                .chain((commit.parents.len() == 1).then_some(commit.id))
                .map(move |tip| (commit, tip))
        });
        let verdicts = arrivals
            .collect_vec()
            .into_par_iter()
            .map(|(landed, tip)| judge(repo, &layout, landed, tip));
        if !mining.take(verdicts.collect::<Result<_>>()?, options.limit) {
            break;
        }
    }
    Ok(mining)
}

/// Judges the work up to `tip`, which the commit `landed` brought to the main line.
fn judge(repo: &Repo, layout: &Layout, landed: &Commit, tip: Id) -> Result<Verdict> {
    let (main_before, subject) = (landed.parents[0], Subject::of(&landed.message));
    let is_merge = tip != landed.id;
    if repo.authors(&[tip])?.iter().any(Person::is_bot) {
        return Ok(Err(Dropped::ByBot));
    }
    let base = match if is_merge {
        repo.merge_base(main_before, &[tip])?
    } else {
        Some(main_before)
    } {
        None => return Ok(Err(Dropped::UnrelatedHistories)),
        Some(base) if base == tip => return Ok(Err(Dropped::NoWorkOfItsOwn)),
        Some(base) => base,
    };
    let changes = repo.changes(Some(base), tip)?;
    let is_code = |(_, inner): (&str, &str)| inner.starts_with("app/") || inner.starts_with("lib/");
    if !changes
        .iter()
        .any(|change| layout.split(&change.path).is_some_and(is_code))
    {
        return Ok(Err(Dropped::NoApplicationFiles));
    }
    if changes.len() > MAX_FILES {
        return Ok(Err(Dropped::TooLarge));
    }

    let head = if is_merge {
        Some(tip)
    } else {
        subject
            .number
            .and_then(|number| squashed_head(repo, number))
    };
    let ids = head.map_or(Ok(Vec::new()), |head| {
        repo.commits_between(Some(main_before), head)
    })?;
    let commits: Vec<_> = ids
        .iter()
        .take(MAX_COMMITS)
        .map(|&id| repo.commit(id))
        .try_collect()?;
    let is_pull_request = |commit: &Commit| Subject::of(&commit.message).merges_pull_request();
    if ids.len() > MAX_COMMITS || commits.iter().any(is_pull_request) {
        return Ok(Err(Dropped::NotOnePullRequest));
    }
    let branch = head.and_then(|head| branch(head, &commits));
    // A plain merge has no title of its own, so its first commit gives one.
    let first = branch.as_ref().and_then(|branch| {
        commits
            .iter()
            .find(|commit| commit.id == branch.opening_commits[0])
    });
    let title = match first {
        Some(first) if is_merge && !subject.merges_pull_request() => {
            Subject::of(&first.message).title
        }
        _ => subject.title,
    };
    Ok(Ok(Mined {
        base,
        tip,
        landed: landed.id,
        time: landed.time,
        title: Some(title.to_owned()),
        branch,
    }))
}

/// GitHub and GitLab keep the commits of a squashed pull request, which a mirror clone brings.
fn squashed_head(repo: &Repo, number: &str) -> Option<Id> {
    let (sign, digits) = number.split_at(1);
    let folder = if sign == "#" {
        "pull"
    } else {
        "merge-requests"
    };
    repo.find(&format!("refs/{folder}/{digits}/head"))
}

/// How the branch began that ends at `head` and has `commits` of its own.
fn branch(head: Id, commits: &[Commit]) -> Option<Branch> {
    let by_id: FxHashMap<_, _> = commits.iter().map(|commit| (commit.id, commit)).collect();
    let first_parent = |commit: &&Commit| by_id.get(commit.parents.first()?).copied();
    let line = std::iter::successors(by_id.get(&head).copied(), first_parent).collect_vec();
    let is_no_merge = |commit: &&Commit| commit.parents.len() == 1;
    let opening = line.into_iter().rev().take_while(is_no_merge).collect_vec();
    let first = opening.first()?;
    Some(Branch {
        start: first.parents[0],
        opened: first.time,
        opening_commits: opening.iter().map(|commit| commit.id).collect(),
        commit_count: commits.iter().filter(is_no_merge).count(),
    })
}
