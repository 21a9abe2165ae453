//! Which branches have been left alone for too long to count as open work.

use std::env;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    repo::{
        cache::Key,
        git::{Id, Repo},
        workspace::Workspace,
    },
};

pub const DAY: i64 = 24 * 60 * 60;

/// How far a clock may be off before its dates are taken to be wrong. It covers any time zone.
const CLOCK_TOLERANCE: i64 = DAY;

/// Seconds since 1970. git's own variable for repeatable ages, `GIT_TEST_DATE_NOW`, overrides the clock.
pub fn now() -> i64 {
    let fixed = env::var("GIT_TEST_DATE_NOW")
        .ok()
        .and_then(|text| text.parse().ok());
    fixed.unwrap_or_else(|| jiff::Timestamp::now().as_second())
}

/// The time before which a branch's last commit makes it stale. It is measured from the main branch
/// and not from today, so that a quiet project keeps its branches.
pub fn cutoff(repo: &Repo, main: Id, stale_days: u32) -> Result<i64> {
    let (now, mut commit) = (now(), repo.commit(main)?);
    while commit.time > now + CLOCK_TOLERANCE
        && let Some(&parent) = commit.parents.first()
    {
        commit = repo.commit(parent)?;
    }
    Ok(commit.time.min(now) - i64::from(stale_days) * DAY)
}

/// For each of `tips`, whether its last commit was made before `cutoff`.
pub fn are_stale(workspace: &Workspace, tips: &[Id], cutoff: i64) -> Result<Vec<bool>> {
    let keys = tips.iter().map(|tip| Key::of(&("date", tip))).collect_vec();
    let dates = workspace.history_store().remember(&keys, |missing| {
        let date = |&place: &usize| believable_date(&workspace.repo, tips[place]);
        missing.par_iter().map(date).collect()
    })?;
    let is_stale = |date: Option<i64>| date.is_some_and(|date| date < cutoff);
    Ok(dates.into_iter().map(is_stale).collect())
}

/// A commit that is dated before its own parent has a wrong date, which says nothing of its age.
fn believable_date(repo: &Repo, tip: Id) -> Result<Option<i64>> {
    /// How many of a branch's last commits are searched for such a date.
    const COMMITS_CHECKED: usize = 5;
    let mut commit = repo.commit(tip)?;
    let time = commit.time;
    for _ in 0..COMMITS_CHECKED {
        let Some(&parent) = commit.parents.first() else {
            break;
        };
        commit = repo.commit(parent)?;
        if commit.time > time + CLOCK_TOLERANCE {
            return Ok(None);
        }
    }
    Ok(Some(time))
}

/// The branches that were passed over for their age. Counting the unmerged ones may walk all of
/// history, so it is done while the others are analysed.
#[derive(Default)]
pub struct StaleBranches {
    pub tips: Vec<Id>,
    pub main_tips: Vec<Id>,
    pub days: u32,
}

impl StaleBranches {
    pub fn count(&self, workspace: &Workspace) -> Result<usize> {
        count_unmerged(workspace, &self.main_tips, &self.tips)
    }

    pub fn diagnostic(&self, count: usize) -> Option<Diagnostic> {
        let message = format!(
            "stale branches left out: {count}, with no commit in the {} days before the main \
             branch's last; --stale-days changes that",
            self.days
        );
        (count > 0).then(|| Diagnostic::new(DiagnosticKind::StaleBranches, message))
    }
}

/// How many of `tips` the main branch lacks. The long walk is made from a milestone, so that its
/// answers stay in the cache while the main branch moves on.
pub fn count_unmerged(workspace: &Workspace, main_tips: &[Id], tips: &[Id]) -> Result<usize> {
    let (Some(&main), [_, ..]) = (main_tips.first(), tips) else {
        return Ok(0);
    };
    let repo = &workspace.repo;
    let milestone = milestone(repo, main)?;
    let beyond_milestone = |tips: &[Id]| {
        let commits = repo.commits_beyond(&[milestone], tips)?;
        anyhow::Ok(FxHashSet::from_iter(commits))
    };
    let key = |tip: &Id| Key::of(&("unmerged", milestone, tip));
    let keys = tips.iter().map(key).collect_vec();
    let were_unmerged = workspace.history_store().remember(&keys, |missing| {
        let tips = missing.iter().map(|&place| tips[place]).collect_vec();
        let unmerged = beyond_milestone(&tips)?;
        Ok(tips.iter().map(|tip| unmerged.contains(tip)).collect())
    })?;
    let merged_since = beyond_milestone(main_tips)?;
    let is_unmerged =
        |&(tip, was_unmerged): &(&Id, bool)| was_unmerged && !merged_since.contains(tip);
    Ok(tips.iter().zip(were_unmerged).filter(is_unmerged).count())
}

/// The last commit of the main line from before the fortnight of its newest one.
fn milestone(repo: &Repo, main: Id) -> Result<Id> {
    const PERIOD: i64 = 14 * DAY;
    let mut commit = repo.commit(main)?;
    let period = commit.time / PERIOD;
    while commit.time / PERIOD >= period
        && let Some(&parent) = commit.parents.first()
    {
        commit = repo.commit(parent)?;
    }
    Ok(commit.id)
}
