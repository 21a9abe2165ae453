//! Which tasks will collide, and in what order to work on them.

mod advice;
mod assessment;
pub mod backlog;
mod branches;
mod contested;
mod forecast;
mod groups;
mod inputs;
mod names;
mod pair;
pub mod plan;
mod profile;
mod vector;
mod work;

use std::sync::Arc;

pub use advice::Start;
use anyhow::{Result, ensure};
pub use assessment::Assessment;
pub use contested::{Claim, ContestedFile};
pub use forecast::Forecast;
pub use inputs::Inputs;
pub use pair::{Merge, Pair, SharedFile, Verdict};
pub use profile::{Profile, Wording};
use serde::Serialize;
#[cfg(feature = "train")]
pub use {pair::chance_of_stopping, profile::PAIR_SIGNALS};

use crate::{repo::git::Id, task::Task};

/// Every pair is listed, and this many tasks already make half a million.
pub const MAX_TASKS: usize = 1_000;

/// A task, with what the team says of it.
pub struct Item {
    pub name: String,
    /// Where it was given, for errors.
    pub place: String,
    /// Or why it cannot be analysed.
    pub task: Result<Task, String>,
    pub status: Status,
    pub assignee: Option<String>,
    pub estimate: Option<f32>,
    /// The names of the tasks that must be finished first.
    pub after: Vec<String>,
    /// Known to change.
    pub files: Vec<Arc<str>>,
    /// Only a task of a backlog has one.
    pub ticket: Option<backlog::Ticket>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Waiting,
    InProgress,
    Done,
}

impl Item {
    pub fn new(name: &str, place: &str, task: Result<Task, String>) -> Self {
        let (name, place) = (name.to_owned(), place.to_owned());
        Self {
            name,
            place,
            task,
            status: Status::Waiting,
            assignee: None,
            estimate: None,
            after: Vec::new(),
            files: Vec::new(),
            ticket: None,
        }
    }

    /// Work that was found and not named, so that a fault in it must not stop the rest.
    fn started(name: &str, place: &str, task: Result<Task>) -> Self {
        Self {
            status: Status::InProgress,
            ..Self::new(name, place, task.map_err(|error| format!("{error:#}")))
        }
    }

    pub fn tip(&self) -> Option<Id> {
        self.task.as_ref().ok()?.range.as_ref()?.tip.commit
    }
}

fn check_count(count: usize) -> Result<()> {
    ensure!(
        count <= MAX_TASKS,
        "there are {count} tasks, and the limit is {MAX_TASKS}; compare fewer at a time"
    );
    Ok(())
}
