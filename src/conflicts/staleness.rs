//! Which branches have been left alone for too long to count as open work.

use std::env;

use anyhow::Result;

use crate::repo::git::{Id, Repo};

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

/// A commit that is dated before its own parent has a wrong date, which says nothing of its age.
pub fn is_stale(repo: &Repo, tip: Id, cutoff: i64) -> Result<bool> {
    /// How many of a branch's last commits are searched for such a date.
    const COMMITS_CHECKED: usize = 5;
    let mut commit = repo.commit(tip)?;
    let time = commit.time;
    if time >= cutoff {
        return Ok(false);
    }
    for _ in 0..COMMITS_CHECKED {
        let Some(&parent) = commit.parents.first() else {
            break;
        };
        commit = repo.commit(parent)?;
        if commit.time > time + CLOCK_TOLERANCE {
            return Ok(false);
        }
    }
    Ok(true)
}
