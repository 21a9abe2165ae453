//! What a past task finally changed: the answer that predictions are scored against.
//!
//! The type is private to `study`, so no prediction can be given it.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::{Changes, paper};
use crate::repo::{
    git::{Id, Repo},
    snapshot::Tip,
};

#[derive(Clone, Default)]
pub(super) struct Outcome {
    /// In order.
    changed: Vec<Arc<str>>,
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

    pub fn paths(&self) -> &[Arc<str>] {
        &self.changed
    }
}
