//! A task whose files, tests and edits may not have been read yet.
//!
//! Most of a team's branches have not moved since the last run, so their forecasts are in the cache.
//! Reading each of them in full again would take most of a warm `check`.

use std::{borrow::Cow, sync::Arc};

use anyhow::Result;
use itertools::Itertools;

use super::{Known, Range, Resolver, Task, range::VisibleTip};
use crate::repo::{cache::Key, git::Id, workspace::Workspace};

/// It shows only what is known without reading: a task's commits, words and changed paths. A
/// prediction needs the [`Task`] that [`Self::in_full`] gives.
#[derive(Clone)]
pub struct LazyTask {
    task: Task,
    is_read: bool,
}

impl From<Task> for LazyTask {
    fn from(task: Task) -> Self {
        Self {
            task,
            is_read: true,
        }
    }
}

impl LazyTask {
    pub fn name(&self) -> &str {
        &self.task.name
    }

    pub fn base(&self) -> Option<Id> {
        self.task.base
    }

    pub fn range(&self) -> Option<&Range> {
        self.task.range.as_ref()
    }

    pub fn tip(&self) -> Option<Id> {
        self.range()?.tip.commit
    }

    /// The paths that it has visibly changed so far, in order.
    pub fn changed(&self) -> &[Arc<str>] {
        &self.task.changed
    }

    pub fn has_changed(&self, path: &str) -> bool {
        self.task.has_changed(path)
    }

    /// Adds to its ticket. A text without words, such as a bare number, adds nothing and does no harm.
    pub fn add_words(&mut self, text: &str) {
        let words = self
            .task
            .text
            .as_deref()
            .into_iter()
            .chain([text])
            .join("\n");
        self.task.describe(&words).ok();
    }

    /// A key for all of its evidence. `None` for a task that is more than its commits and words.
    pub fn key(&self) -> Option<Key> {
        let (task, tip) = (&self.task, &self.range()?.tip);
        let of_commits = (
            task.base,
            tip.commit,
            task.known,
            task.counts_merged_work,
            &task.changed,
        );
        let of_words = (&task.text, &task.branch);
        tip.uncommitted()
            .is_empty()
            .then(|| Key::of(&(of_commits, of_words)))
    }

    pub fn if_read(&self) -> Option<&Task> {
        self.is_read.then_some(&self.task)
    }

    /// The task with its files, tests, edits and messages.
    pub fn in_full(&self, workspace: &Workspace) -> Result<Cow<'_, Task>> {
        let Some((base, tip)) = self.base().zip(self.tip()).filter(|_| !self.is_read) else {
            return Ok(Cow::Borrowed(&self.task));
        };
        let mut task = Resolver::new(workspace, None, Known::Code).between(base, tip)?;
        task.name.clone_from(&self.task.name);
        task.branch.clone_from(&self.task.branch);
        task.changed.clone_from(&self.task.changed);
        if let Some(text) = &self.task.text {
            task.describe(text)?;
        }
        Ok(Cow::Owned(task))
    }
}

impl Resolver<'_> {
    /// The branch from `base` to `tip`. It is read at once if part of it is to be hidden.
    pub fn lazy_branch(&self, name: &str, base: Id, tip: Id) -> Result<LazyTask> {
        if self.known != Known::Code || self.rereading.is_some() {
            return Ok(self.with_name(self.between(base, tip)?, name).into());
        }
        let mut changes = self.workspace.changes(base, tip)?;
        changes.retain(|change| change.old != change.new);
        let range = Range {
            tip: VisibleTip::committed(tip),
            has_changes: !changes.is_empty(),
        };
        let ignored = &self.workspace.config.ignore;
        let paths = changes.into_iter().map(|change| change.path);
        let paths = paths.filter(|path| ignored.is_empty() || !ignored.is_match(path));
        let task = Task {
            base: Some(base),
            changed: paths.sorted_unstable().dedup().collect(),
            range: Some(range),
            ..Task::default()
        };
        Ok(LazyTask {
            task: self.with_name(task, name),
            is_read: false,
        })
    }

    /// What is left of `whole` after the commit `fork`.
    pub fn since(&self, whole: &LazyTask, fork: Id) -> Result<LazyTask> {
        let Some((range, commit)) = whole.range().zip(whole.tip()) else {
            return Ok(whole.clone());
        };
        let mut rest = if range.tip.uncommitted().is_empty() {
            self.lazy_branch(whole.name(), fork, commit)?
        } else {
            let tip = range.tip.reopen(&self.workspace.repo, commit)?;
            self.read_work(Some(fork), &tip)?.into()
        };
        rest.task.text.clone_from(&whole.task.text);
        rest.task.branch.clone_from(&whole.task.branch);
        // It may have merged the main branch since the fork, and that work is not its own.
        rest.task.changed.retain(|path| whole.has_changed(path));
        Ok(rest)
    }
}
