//! A branch that is known only by its commits and its changed paths.
//!
//! Most of a team's branches have not moved since the last run, so their forecasts are in the cache.
//! Reading their files, tests and edits again would take most of a warm `check`.

use std::borrow::Cow;

use anyhow::Result;
use itertools::Itertools;

use super::{Known, Range, Resolver, Task, range::VisibleTip};
use crate::repo::{git::Id, workspace::Workspace};

impl Resolver<'_> {
    /// The branch from `base` to `tip`. It is an outline where nothing is hidden from it, and
    /// otherwise it is read in full.
    pub fn outline(&self, name: &str, base: Id, tip: Id) -> Result<Task> {
        if self.known != Known::Code || self.rereading.is_some() {
            return Ok(self.with_name(self.between(base, tip)?, name));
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
            is_outline: true,
            ..Task::default()
        };
        Ok(self.with_name(task, name))
    }
}

impl Task {
    /// The task with its files, tests, edits and messages.
    pub fn in_full(&self, workspace: &Workspace) -> Result<Cow<'_, Self>> {
        let tip = self.range.as_ref().and_then(|range| range.tip.commit);
        let Some((base, tip)) = self.base.zip(tip).filter(|_| self.is_outline) else {
            return Ok(Cow::Borrowed(self));
        };
        let mut task = Resolver::new(workspace, None, Known::Code).between(base, tip)?;
        task.name.clone_from(&self.name);
        task.branch.clone_from(&self.branch);
        task.changed.clone_from(&self.changed);
        if let Some(text) = &self.text {
            task.describe(text)?;
        }
        Ok(Cow::Owned(task))
    }
}
