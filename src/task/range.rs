//! The commits behind a task.

use anyhow::Result;

use crate::repo::{
    git::{Edit, Id, Repo},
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
    edits: Vec<Edit>,
}

impl VisibleTip {
    pub(super) fn new(tip: &Tip, is_visible: impl Fn(&str) -> bool) -> Self {
        let mut edits = tip.uncommitted_edits();
        edits.retain(|(path, _)| is_visible(path));
        Self {
            commit: tip.commit,
            edits,
        }
    }

    pub(super) fn committed(commit: Id) -> Self {
        Self {
            commit: Some(commit),
            edits: Vec::new(),
        }
    }

    /// The visible changes on top of the commit.
    pub fn uncommitted(&self) -> &[Edit] {
        &self.edits
    }

    /// Reads the files at `commit` again, with the uncommitted changes on top.
    pub(super) fn reopen(&self, repo: &Repo, commit: Id) -> Result<Tip> {
        let mut tip = Tip::of_commit(repo, commit)?;
        tip.snapshot = tip.snapshot.edited(self.edits.clone());
        Ok(tip)
    }
}
