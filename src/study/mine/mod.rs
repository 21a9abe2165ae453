//! Recovers past tasks from a repository's history.

mod pull_requests;
mod scenarios;

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;
#[cfg(feature = "train")]
pub use scenarios::commits;
use serde::Serialize;

use super::{
    Changes,
    corpus::{FirstCommit, PastTask},
};
use crate::repo::{git::Id, workspace::Workspace};

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub wanted: Wanted,
    /// Seconds since 1970.
    pub since: Option<i64>,
    pub limit: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Wanted {
    /// What each pull request or commit by a person brought to the main line.
    #[default]
    PullRequests,
    /// Work that changes scenarios, as in the published studies. With `own_work`, only what one pull
    /// request or commit brought to the main line, and otherwise both sides of every merge.
    Scenarios { changes: Changes, own_work: bool },
}

#[derive(Clone)]
pub struct Mined {
    pub base: Id,
    pub tip: Id,
    /// The merge that ended it, or the commit itself.
    pub landed: Id,
    /// When it landed, in seconds since 1970.
    pub time: i64,
    /// Only a pull request has these.
    pub title: Option<String>,
    pub branch: Option<Branch>,
}

/// How a pull request began.
#[derive(Clone)]
pub struct Branch {
    /// The commit that it started from.
    pub start: Id,
    /// Its commits before it first merged anything, oldest first. There is at least one.
    pub opening_commits: Vec<Id>,
    /// How many commits it had in all, without merges.
    pub commit_count: usize,
    /// When its first commit was made, in seconds since 1970.
    pub opened: i64,
}

/// Why a candidate is no task.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Dropped {
    UnrelatedHistories,
    NoWorkOfItsOwn,
    NotOnePullRequest,
    Repeated,
    ByBot,
    NoScenarios,
    NoApplicationFiles,
    TooLarge,
}

type Verdict = Result<Mined, Dropped>;

#[derive(Default)]
pub struct Mining {
    /// Newest first.
    pub tasks: Vec<Mined>,
    /// How many were looked at, which `limit` may cut short.
    pub candidates: usize,
    pub dropped: BTreeMap<Dropped, usize>,
}

pub fn mine(workspace: &Workspace, head: Id, options: Options) -> Result<Mining> {
    match options.wanted {
        Wanted::PullRequests => pull_requests::mine(workspace, head, options),
        Wanted::Scenarios { changes, own_work } => {
            scenarios::mine(workspace, head, options, changes, own_work)
        }
    }
}

impl Mining {
    /// Counts `verdicts` until there are `limit` tasks, and says whether more are wanted.
    fn take(&mut self, verdicts: Vec<Verdict>, limit: Option<usize>) -> bool {
        for verdict in verdicts {
            if Some(self.tasks.len()) == limit {
                break;
            }
            self.candidates += 1;
            match verdict {
                Ok(task) => self.tasks.push(task),
                Err(why) => *self.dropped.entry(why).or_default() += 1,
            }
        }
        Some(self.tasks.len()) != limit
    }

    /// The tasks for a corpus. A tip that ends several ranges is told apart by its base.
    pub fn past_tasks(&self, repository: &str) -> Vec<PastTask> {
        let mut tips = FxHashSet::default();
        let past = |task: &Mined| {
            let went_on = task
                .branch
                .as_ref()
                .filter(|branch| branch.commit_count > 1);
            PastTask {
                repository: repository.to_owned(),
                id: if tips.insert(task.tip) {
                    task.tip.short()
                } else {
                    format!("{}..{}", task.base.short(), task.tip.short())
                },
                base: task.base.to_string(),
                tip: task.tip.to_string(),
                title: task.title.clone(),
                first: went_on.map(|branch| FirstCommit {
                    base: branch.start.to_string(),
                    tip: branch.opening_commits[0].to_string(),
                }),
                opened: task.branch.as_ref().map(|branch| branch.opened),
                landed: task.title.is_some().then_some(task.time),
            }
        };
        self.tasks.iter().map(past).collect()
    }
}
