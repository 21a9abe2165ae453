//! The code that a task has so far, and where git would stop at merging it.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::Item;
use crate::{
    rails::layout,
    repo::{
        git::{Conflict, Id, Side},
        workspace::Workspace,
    },
    task::Task,
};

/// A task's commits and visible code.
pub struct Work<'a> {
    pub task: &'a Task,
    workspace: &'a Workspace,
    side: Side,
    commits: FxHashSet<Id>,
}

impl<'a> Work<'a> {
    /// `None` for a task that has no commit.
    pub fn of(workspace: &'a Workspace, item: &'a Item) -> Result<Option<Self>> {
        let (
            Ok(
                task @ Task {
                    range: Some(range), ..
                },
            ),
            Some(commit),
        ) = (&item.task, item.tip())
        else {
            return Ok(None);
        };
        let commits = workspace
            .repo
            .commits_between(task.base, commit)?
            .into_iter()
            .collect();
        Ok(Some(Self {
            task,
            workspace,
            side: Side {
                commit,
                uncommitted: range.tip.uncommitted(),
            },
            commits,
        }))
    }

    /// The last commit that the two tasks share, if they share any of their own.
    pub fn fork(&self, other: &Self) -> Result<Option<Id>> {
        if self.commits.is_disjoint(&other.commits) {
            return Ok(None);
        }
        self.workspace
            .repo
            .merge_base(self.side.commit, &[other.side.commit])
    }

    pub fn ends_at(&self, commit: Option<Id>) -> bool {
        Some(self.side.commit) == commit
    }

    /// Where git would stop between two tasks. `left` and `right` are what each has done since they parted.
    pub fn conflicts_with(&self, other: &Self, [left, right]: [&Task; 2]) -> Result<Vec<Conflict>> {
        let may_meet = |a: &Task, b: &Task| a.changed.iter().any(|path| touches(b, path));
        if !may_meet(left, right) && !may_meet(right, left) {
            return Ok(Vec::new());
        }
        let mut found = self.merge(&other.side)?;
        // The branch that started later also carries the main branch's work, which is not its fault.
        found.retain(|it| {
            left.base == right.base || touches(left, &it.path) && touches(right, &it.path)
        });
        Ok(found)
    }

    pub fn conflicts_with_main(&self, main: Id) -> Result<Vec<Conflict>> {
        if self.task.base == Some(main)
            || self
                .workspace
                .repo
                .merge_base(main, &[self.side.commit])?
                .is_none()
        {
            return Ok(Vec::new());
        }
        self.merge(&Side {
            commit: main,
            uncommitted: Vec::new(),
        })
    }

    fn merge(&self, other: &Side) -> Result<Vec<Conflict>> {
        let config = &self.workspace.config;
        let mut found = self.workspace.repo.conflicts(&self.side, other)?;
        found.retain(|it| {
            !config.ignore_conflicts.is_match(&*it.path) && !config.ignore.is_match(&*it.path)
        });
        Ok(found)
    }
}

/// A path that the task did not change may still be in a folder that it moved, or be a folder itself.
fn touches(task: &Task, path: &str) -> bool {
    task.changed.iter().any(|own| {
        **own == *path
            || own
                .strip_prefix(path)
                .is_some_and(|rest| rest.starts_with('/'))
            || path.starts_with(layout::folder(own))
                && !task.snapshot.has_folder(layout::folder(own))
    })
}
