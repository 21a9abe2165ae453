//! The commits behind a task.

use anyhow::Result;

use crate::repo::{
    git::{Change, Edit, Id, Repo},
    snapshot::Tip,
};

#[derive(Clone)]
pub struct Range {
    pub tip: VisibleTip,
    /// Whether any file differs between the task's base and its tip, visibly or not.
    pub has_changes: bool,
}

/// Where a task's work stands. Unlike a [`Tip`], it holds no file that `--known` hides.
#[derive(Clone)]
pub struct VisibleTip {
    /// `None` before the first commit.
    pub commit: Option<Id>,
    uncommitted: Vec<Change>,
    edits: Vec<Edit>,
}

impl VisibleTip {
    pub(super) fn new(tip: &Tip, is_visible: impl Fn(&str) -> bool) -> Self {
        let mut uncommitted = tip.uncommitted();
        uncommitted.retain(|change| is_visible(&change.path));
        let edit = |change: &Change| (change.path.clone(), tip.snapshot.get(&change.path).cloned());
        Self {
            commit: tip.commit,
            edits: uncommitted.iter().map(edit).collect(),
            uncommitted,
        }
    }

    /// The visible changes on top of the commit.
    pub fn uncommitted(&self) -> Vec<Change> {
        self.uncommitted.clone()
    }

    /// Reads the files at `commit` again, with the uncommitted changes on top.
    pub(super) fn reopen(&self, repo: &Repo, commit: Id) -> Result<Tip> {
        let mut tip = Tip::of_commit(repo, commit)?;
        tip.snapshot = tip.snapshot.edited(self.edits.clone());
        Ok(tip)
    }
}
