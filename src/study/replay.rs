//! Shows a past task as it was known at some earlier moment.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::{Changes, corpus::PastTask, outcome::Outcome};
use crate::{
    repo::{git::Id, workspace::Workspace},
    task::{Known, Resolver, Task},
};

/// How much of a pull request is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Title,
    /// Its changes to tests, with no message.
    Tests,
    /// Its first commit, with that message.
    Started,
}

/// How a past task is shown to a prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Stage(Stage),
    Protocol(Known, Changes),
    /// Its changes to Cucumber's folder, in a repository with no history.
    #[cfg(feature = "train")]
    WithoutHistory,
    /// The subjects of its first two commits, as a ticket.
    #[cfg(feature = "train")]
    CommitSubjects,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Title, Self::Tests, Self::Started];
}

pub(super) struct Replayed {
    pub task: Task,
    pub outcome: Outcome,
}

impl Replayed {
    /// `None` if the task was never at that stage.
    pub fn new(workspace: &Workspace, past: &PastTask, view: View) -> Result<Option<Self>> {
        let repo = &workspace.repo;
        let (base, tip) = (repo.resolve(&past.base)?, repo.resolve(&past.tip)?);
        let changes = if let View::Protocol(_, changes) = view {
            changes
        } else {
            Changes::Net
        };
        let between =
            |known, base, tip| changes.resolver(workspace, None, known).between(base, tip);
        let task = match view {
            View::Protocol(known, _) => Some(between(known, base, tip)?),
            View::Stage(Stage::Title) => past
                .title
                .as_deref()
                .map(|title| ticket(workspace, base, title))
                .transpose()?,
            View::Stage(Stage::Tests) => {
                Some(between(Known::Tests, base, tip)?).filter(|task| !task.changed.is_empty())
            }
            View::Stage(Stage::Started) => match &past.first {
                Some(first) => Some(between(
                    Known::Code,
                    repo.resolve(&first.base)?,
                    repo.resolve(&first.tip)?,
                )?),
                None => None,
            },
            #[cfg(feature = "train")]
            View::WithoutHistory => Some(Task {
                base: None,
                ..between(Known::Cucumber, base, tip)?
            }),
            #[cfg(feature = "train")]
            View::CommitSubjects => {
                let first_commits = repo
                    .commits_between(Some(base), tip)?
                    .into_iter()
                    .rev()
                    .take(2);
                let commits: Vec<_> = first_commits.map(|id| repo.commit(id)).try_collect()?;
                let subjects = commits
                    .iter()
                    .filter_map(|commit| commit.message.lines().next())
                    .join("\n");
                Some(ticket(workspace, base, &subjects)?)
            }
        };
        let Some(task) = task else {
            return Ok(None);
        };
        let outcome = Outcome::of_range(repo, base, tip, changes)?;
        Ok(Some(Self {
            task: Task {
                name: past.id.clone(),
                ..task
            },
            outcome,
        }))
    }

    /// A pull request when it was opened: at its first commit, which may be its only one.
    pub fn when_opened(workspace: &Workspace, past: &PastTask) -> Result<Self> {
        let view = if past.first.is_some() {
            View::Stage(Stage::Started)
        } else {
            View::Protocol(Known::Code, Changes::Net)
        };
        Ok(Self::new(workspace, past, view)?.expect("each of these views fits"))
    }
}

fn ticket(workspace: &Workspace, base: Id, title: &str) -> Result<Task> {
    ticket_at(
        &Resolver::new(workspace, Some(base.to_string()), Known::Scenarios),
        title,
    )
}

/// Unlike a ticket that a user types, a past one with no words to go by is no error.
pub(super) fn ticket_at(resolver: &Resolver<'_>, title: &str) -> Result<Task> {
    Ok(Task {
        text: Some(title.to_owned()),
        ..resolver.blank()?
    })
}

/// Runs `job` on each item on every core. Items that are close in time run together, and so share
/// parsed files.
pub(super) fn in_order_of_time<T: Sync, R: Send>(
    items: &[T],
    time: impl Fn(&T) -> i64,
    job: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let ordered = items
        .iter()
        .enumerate()
        .sorted_by_cached_key(|(_, item)| time(item));
    let mut results: Vec<_> = ordered
        .par_bridge()
        .map(|(index, item)| (index, job(item)))
        .collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

impl PastTask {
    /// When it landed, or else when its tip was made, in seconds since 1970. `None` if the
    /// repository lacks it.
    pub(super) fn time(&self, workspace: &Workspace) -> Option<i64> {
        let of_tip = || {
            Some(
                workspace
                    .repo
                    .commit(workspace.repo.find(&self.tip)?)
                    .ok()?
                    .time,
            )
        };
        self.landed.or_else(of_tip)
    }
}
