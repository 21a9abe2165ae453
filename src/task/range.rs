//! The commits behind a task, and what they changed.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::Changes;
use crate::repo::{
    git::{Change, Id, Repo},
    snapshot::Tip,
};

#[derive(Clone)]
pub struct Range {
    /// `None` before the first commit.
    pub base: Option<Id>,
    pub tip: Tip,
    /// Every file that the task changed, in order: the answer that a prediction is scored against.
    pub observed: Vec<Arc<str>>,
}

impl Range {
    /// Also gives the diffs that make up the task: under `net` just that one, and under `paper` one for each
    /// parent of each commit.
    pub fn read(
        repo: &Repo,
        base: Option<Id>,
        tip: Tip,
        net: &[Change],
        changes: Changes,
    ) -> Result<(Self, Vec<Vec<Change>>)> {
        let mut diffs = vec![net.to_vec()];
        if let (Changes::Paper, Some(commit)) = (changes, tip.commit) {
            diffs = vec![tip.uncommitted()];
            for id in repo.commits_between(base, commit)? {
                diffs.extend(repo.changes_against_parents(id)?);
            }
        }
        let paths = diffs
            .iter()
            .flatten()
            .map(|change| &change.path)
            .sorted_unstable()
            .dedup();
        // The paper counts only the files that exist at the tip.
        let observed = paths
            .filter(|path| changes == Changes::Net || tip.snapshot.get(path).is_some())
            .cloned()
            .collect();
        Ok((
            Self {
                base,
                tip,
                observed,
            },
            diffs,
        ))
    }
}
