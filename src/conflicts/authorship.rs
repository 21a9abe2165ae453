//! Whose a task is, and how long ago it was worked on.

use anyhow::Result;

use super::{Item, staleness, work::Work};
use crate::repo::git::{Person, Repo, UPDATERS};

/// How many of a task's newest commits are searched for a person.
const COMMITS_READ: usize = 50;

#[derive(Default)]
pub struct Authorship {
    /// The newest commit's author, passing over merges and bots while there is a person.
    pub author: Option<Person>,
    /// Whether no person has worked on it.
    pub is_bot: bool,
    /// Whether it is by the user, or in CI by the author of the task being checked.
    pub is_yours: bool,
    /// Since its last commit, or 0 with uncommitted work. `None` for a task without code.
    pub age_in_seconds: Option<i64>,
}

impl Authorship {
    pub fn age_in_days(&self) -> Option<i64> {
        self.age_in_seconds.map(|seconds| seconds / staleness::DAY)
    }

    pub(super) fn of_each(repo: &Repo, items: &[Item], work: &[Option<Work>]) -> Result<Vec<Self>> {
        let (now, user) = (staleness::now(), repo.user());
        let mut all = Vec::new();
        for (item, work) in items.iter().zip(work) {
            all.push(match work {
                Some(work) => Self::new(repo, item, work, user.as_ref(), now)?,
                None => Self::default(),
            });
        }
        let checked = items.iter().zip(&all).find(|(item, _)| item.is_checked);
        let checked = checked.and_then(|(_, authorship)| authorship.author.clone());
        if let Some(you) = user.filter(|user| !user.is_bot()).or(checked) {
            for authorship in &mut all {
                authorship.is_yours = authorship
                    .author
                    .as_ref()
                    .is_some_and(|author| author.is(&you));
            }
        }
        Ok(all)
    }

    fn new(repo: &Repo, item: &Item, work: &Work, user: Option<&Person>, now: i64) -> Result<Self> {
        let is_committed = work.side.uncommitted.is_empty();
        let authors = repo.authors(&work.commits[..work.commits.len().min(COMMITS_READ)])?;
        let person = authors.iter().find(|author| !author.is_bot());
        // An updater may commit under the name of whoever set it up, but it makes only one commit.
        let is_named_for_updater = item.branch.as_ref().is_some_and(|name| {
            name.split_once(['/', '-'])
                .is_some_and(|(start, _)| UPDATERS.contains(&start))
                && (name.contains('/') || name.starts_with("snyk-"))
        });
        let is_opened_by_bot = item
            .pull_request
            .as_ref()
            .is_some_and(|pull_request| pull_request.is_by_bot);
        let is_one_update = authors.len() == 1 && (is_named_for_updater || is_opened_by_bot);
        let age = now - repo.commit(work.side.commit)?.time;
        Ok(Self {
            author: person.or(authors.first()).or(user).cloned(),
            is_bot: is_committed && (!authors.is_empty() && person.is_none() || is_one_update),
            is_yours: false,
            age_in_seconds: Some(if is_committed { age.max(0) } else { 0 }),
        })
    }
}
