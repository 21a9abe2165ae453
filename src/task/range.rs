//! The commits behind a task, and what they changed.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::Changes;
use crate::{
    git::{Change, Id, Repo},
    snapshot::Snapshot,
};

#[derive(Clone)]
pub struct Range {
    /// `None` before the first commit.
    pub base: Option<Id>,
    pub tip: Tip,
}

#[derive(Clone)]
pub struct Tip {
    pub commit: Option<Id>,
    /// The commit's files, with any uncommitted work.
    pub snapshot: Snapshot,
}

impl Tip {
    pub fn of_commit(repo: &Repo, commit: Id) -> Result<Self> {
        Ok(Self { commit: Some(commit), snapshot: Snapshot::of_commit(repo, Some(commit))? })
    }

    pub fn uncommitted(&self, repo: &Repo) -> Result<Vec<Change>> {
        Ok(Snapshot::of_commit(repo, self.commit)?.changes_to(&self.snapshot))
    }
}

impl Range {
    /// The diffs that make up the task: one under `net`, and one for each parent of each commit under `paper`.
    pub fn diffs(&self, repo: &Repo, base: &Snapshot, changes: Changes) -> Result<Vec<Vec<Change>>> {
        let (Changes::Paper, Some(tip)) = (changes, self.tip.commit) else {
            return Ok(vec![base.changes_to(&self.tip.snapshot)]);
        };
        let mut diffs = vec![self.tip.uncommitted(repo)?];
        for id in repo.commits_between(self.base, tip)? {
            diffs.extend(repo.changes_against_parents(id)?);
        }
        Ok(diffs)
    }

    /// The paths that `diffs` touch, in order. The paper counts only those that exist at the tip.
    pub fn paths(&self, diffs: &[Vec<Change>], changes: Changes) -> Vec<Arc<str>> {
        let paths = diffs.iter().flatten().map(|change| &change.path).sorted_unstable().dedup();
        paths
            .filter(|path| changes == Changes::Net || self.tip.snapshot.get(path).is_some())
            .cloned()
            .collect()
    }

    /// Every file that the task changed: the answer that a prediction is scored against.
    pub fn observed(&self, repo: &Repo, changes: Changes) -> Result<Vec<Arc<str>>> {
        Ok(self.paths(&self.diffs(repo, &Snapshot::of_commit(repo, self.base)?, changes)?, changes))
    }
}
