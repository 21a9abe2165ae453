//! What a past task finally changed: the answer that predictions are scored against.
//!
//! These types are private to `study`, so no prediction can be given them.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::{Changes, paper};
use crate::{
    predict::signals::is_placeholder,
    rails::layout::Layout,
    repo::{
        git::{Id, Repo},
        snapshot::Tip,
    },
    task::{Scope, Task},
};

#[derive(Clone, Default)]
pub(super) struct Outcome {
    /// In order.
    changed: Vec<Arc<str>>,
}

/// The part of an outcome that one prediction had to find.
pub(super) struct Answer {
    /// In order.
    pub files: Vec<Arc<str>>,
    /// The first migration that the task went on to add.
    new_migration: Option<Arc<str>>,
}

impl Outcome {
    pub fn new(changed: impl IntoIterator<Item = Arc<str>>) -> Self {
        Self {
            changed: changed.into_iter().sorted_unstable().dedup().collect(),
        }
    }

    pub fn of_range(repo: &Repo, base: Id, tip: Id, changes: Changes) -> Result<Self> {
        Ok(match changes {
            Changes::Net => {
                let mut diff = repo.changes(Some(base), tip)?;
                // A change of mode alone is no work on the file.
                diff.retain(|change| change.old != change.new);
                Self::new(diff.into_iter().map(|change| change.path))
            }
            Changes::Paper => {
                let tip = Tip::of_commit(repo, tip)?;
                Self::new(paper::changed_paths(
                    &paper::diffs(repo, Some(base), &tip)?,
                    &tip,
                ))
            }
        })
    }

    /// The files in scope, without those whose changes `task` shows already.
    pub fn answer(&self, task: &Task, scope: Scope) -> Answer {
        let counts = |path: &&Arc<str>| scope.holds(&task.layout, path) && !task.is_given(path);
        let files = self.changed.iter().filter(counts).cloned().collect_vec();
        let is_new_migration =
            |path: &&Arc<str>| path.contains("db/migrate/") && task.snapshot.get(path).is_none();
        Answer {
            new_migration: files.iter().find(is_new_migration).cloned(),
            files,
        }
    }

    /// Whether both tasks changed some file in scope.
    pub fn overlaps(&self, other: &Self, layout: &Layout, scope: Scope) -> bool {
        self.changed
            .iter()
            .any(|path| other.changed.binary_search(path).is_ok() && scope.holds(layout, path))
    }
}

impl Answer {
    /// The file that a predicted path stands for. A migration's name cannot be foreseen, so a
    /// predicted one stands for whichever the task added.
    pub fn meant_by<'a>(&'a self, predicted: &'a Arc<str>) -> &'a Arc<str> {
        self.new_migration
            .as_ref()
            .filter(|_| is_placeholder(predicted))
            .unwrap_or(predicted)
    }

    pub fn holds(&self, predicted: &Arc<str>) -> bool {
        self.files.binary_search(self.meant_by(predicted)).is_ok()
    }
}
