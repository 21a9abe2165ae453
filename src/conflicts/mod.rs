//! Which tasks will collide, and in what order to work on them.

mod advice;
mod assessment;
mod authorship;
pub mod backlog;
mod branches;
mod breakage;
pub mod breaks;
mod contested;
mod findings;
mod forecast;
mod forecast_cache;
mod gate;
mod groups;
mod inputs;
mod landing;
mod left_out;
mod names;
mod pair;
pub mod plan;
mod predicted_pair;
mod pull_requests;
mod squashed;
mod staleness;
mod work;
mod work_trees;

use std::sync::Arc;

pub use advice::{Advice, Start};
use anyhow::{Result, ensure};
pub use assessment::Assessment;
pub use authorship::Authorship;
pub use contested::{Claim, ContestedFile};
pub use findings::{Finding, Problem};
pub use forecast::Forecast;
pub use gate::{Gate, Ruling};
pub use inputs::{Checked, Gathered, Inputs};
pub use landing::{Conflict, Excerpt};
pub use left_out::LeftOut;
pub use pair::{Merge, Noise, Pair, SharedFile, Verdict};
pub use pull_requests::PullRequest;
#[cfg(any(test, feature = "fuzzing"))]
pub use pull_requests::parse as parse_pull_requests;
use serde::Serialize;

use crate::{
    repo::git::{Edit, Id, Repo},
    task::LazyTask,
};

/// Every pair is listed, and this many tasks already make half a million.
pub const MAX_TASKS: usize = 1_000;

/// A task, with what the team says of it.
pub struct Item {
    pub name: String,
    /// Where it was given, for errors.
    pub place: String,
    /// Or why it cannot be analysed.
    pub task: Result<LazyTask, String>,
    /// The branch that it stands for, without the name of its remote.
    pub branch: Option<String>,
    pub pull_request: Option<PullRequest>,
    /// Whether its code was read from a work tree.
    pub is_work_tree: bool,
    /// Whether it is the one task that `taiti check` is about.
    pub is_checked: bool,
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
    pub fn new(name: &str, place: &str, task: Result<impl Into<LazyTask>, String>) -> Self {
        let (name, place) = (name.to_owned(), place.to_owned());
        Self {
            name,
            place,
            task: task.map(Into::into),
            branch: None,
            pull_request: None,
            is_work_tree: false,
            is_checked: false,
            status: Status::Waiting,
            assignee: None,
            estimate: None,
            after: Vec::new(),
            files: Vec::new(),
            ticket: None,
        }
    }

    /// Work that was found and not named, so that a fault in it must not stop the rest.
    fn started(name: &str, place: &str, task: Result<impl Into<LazyTask>>) -> Self {
        Self {
            status: Status::InProgress,
            ..Self::new(name, place, task.map_err(|error| format!("{error:#}")))
        }
    }

    pub fn tip(&self) -> Option<Id> {
        self.task.as_ref().ok()?.tip()
    }

    /// When its base was committed, in seconds since 1970.
    fn base_time(&self, repo: &Repo) -> Option<i64> {
        Some(repo.commit(self.task.as_ref().ok()?.base()?).ok()?.time)
    }

    /// Its visible changes on top of [`Self::tip`].
    pub fn uncommitted(&self) -> &[Edit] {
        let range = self.task.as_ref().ok().and_then(LazyTask::range);
        range.map_or(&[], |range| range.tip.uncommitted())
    }

    /// Whether it is a branch or work tree that has done nothing yet.
    pub fn is_idle(&self) -> bool {
        let is_idle = |task: &LazyTask| {
            task.base() == task.tip() && task.range().is_some_and(|range| !range.has_changes)
        };
        self.uncommitted().is_empty() && self.task.as_ref().is_ok_and(is_idle)
    }

    /// Takes the name of a branch at its last commit, preferring the one that it was given by. Returns
    /// whether there is one.
    fn find_branch(&mut self, repo: &Repo) -> Result<bool> {
        let (Ok(task), Some(tip)) = (&self.task, self.tip()) else {
            return Ok(false);
        };
        let is_range = task.name().contains("..");
        let here = repo
            .branches()?
            .iter()
            .filter(|branch| branch.tip == tip && !is_range);
        let found = here.min_by_key(|branch| {
            let is_given = branch.name == task.name() || branch.short_name == task.name();
            (branch.pull_request.is_some(), !is_given)
        });
        self.branch = found.map(|branch| branch.short_name.clone());
        Ok(self.branch.is_some())
    }

    /// Notes its pull request, whose title then adds to the evidence of what it will change.
    fn set_pull_request(&mut self, pull_request: Option<PullRequest>) {
        let Some(pull_request) = pull_request else {
            return;
        };
        if let (Ok(task), Some(title)) = (&mut self.task, &pull_request.title) {
            task.add_words(title);
        }
        self.pull_request = Some(pull_request);
    }
}

fn check_count(count: usize) -> Result<()> {
    ensure!(
        count <= MAX_TASKS,
        "there are {count} tasks, and the limit is {MAX_TASKS}; compare fewer at a time"
    );
    Ok(())
}
