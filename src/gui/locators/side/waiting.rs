//! Waits for conditions, and for a page to finish what the last command began.
//!
//! A click returns before the page that it asked for has come. Selenium IDE therefore waits for
//! the page and its requests before each command. Without that, an `open` would cut a sign-in short.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Deserialize;

use super::fails_only_the_test;
use crate::gui::webdriver::Driver;

const SCRIPT: &str = concat!(include_str!("activity.js"), "\nreturn taiti(...arguments);");

const POLL: Duration = Duration::from_millis(100);

/// How long Selenium IDE waits for an element or a page.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// How long an element takes to appear, at most, in a page that is not slow.
pub const SHORT_PATIENCE: Duration = Duration::from_secs(5);

/// No pause or wait that a test asks for is longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

/// What a command needs the page to have finished. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Calm {
    Loaded,
    RequestsAnswered,
    TimersRun,
}

/// What `activity.js` returns.
#[derive(Deserialize)]
struct Activity {
    is_loading: bool,
    has_requests: bool,
    has_timers: bool,
}

/// A page that never becomes calm, as with a download or a long poll, is used as it is in the end.
pub fn settle(driver: &Driver, calm: Calm) -> Result<()> {
    let start = Instant::now();
    loop {
        let is_late = start.elapsed() >= PATIENCE;
        match driver.execute::<Option<Activity>>(SCRIPT, &[is_late.into()]) {
            Ok(Some(activity)) => {
                let is_busy = activity.is_loading
                    || (activity.has_requests && calm >= Calm::RequestsAnswered)
                    || (activity.has_timers && calm >= Calm::TimersRun);
                if !is_busy {
                    return Ok(());
                }
            }
            // The page went away, or opened a dialog, while the script ran.
            Ok(None) => {}
            Err(error) if error.is_fatal() || error.code() == Some("unexpected alert open") => {
                return Err(error.into());
            }
            Err(error) if matches!(error.code(), Some("no such window" | "no such frame")) => {
                return Ok(());
            }
            Err(_) => {}
        }
        if is_late {
            return Ok(());
        }
        driver.pause(POLL)?;
    }
}

/// Tries until `attempt` gives true or the time is up, and gives the last result.
pub fn poll(
    driver: &Driver,
    wait: Duration,
    mut attempt: impl FnMut() -> Result<bool>,
) -> Result<bool> {
    let start = Instant::now();
    loop {
        let is_late = start.elapsed() >= wait;
        match attempt() {
            Ok(false) if !is_late => {}
            Err(error) if !is_late && fails_only_the_test(&error) => {}
            result => return result,
        }
        driver.pause(POLL)?;
    }
}

/// Reads a time that a command gives in milliseconds.
pub fn milliseconds(text: &str) -> Option<Duration> {
    Some(Duration::from_millis(text.trim().parse().ok()?).min(LONGEST_WAIT))
}
