//! Statuses, priorities and estimates, as people and trackers write them.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use itertools::Itertools;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::Status;

const HOURS_IN_A_DAY: f32 = 8.0;
const DAYS_IN_A_WEEK: f32 = 5.0;

/// A name or a title, with one form of each accent and single plain spaces.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().join(" ").nfc().collect()
}

/// Only the letters and digits of a keyword, in lower case: "In-Progress." gives "inprogress".
pub fn keyword(text: &str) -> String {
    let letters = text.nfkc().filter(|letter| letter.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// `None` if the status is not understood.
pub fn status(written: &str) -> Option<Status> {
    match keyword(written).as_str() {
        "waiting"
        | "todo"
        | "open"
        | "opened"
        | "reopened"
        | "new"
        | "ready"
        | "backlog"
        | "planned"
        | "pending"
        | "notstarted"
        | "unstarted"
        | "blocked"
        | "triage"
        | "icebox"
        | "next"
        | "upnext"
        | "selectedfordevelopment"
        | "readyfordevelopment"
        | "readyfordev" => Some(Status::Waiting),
        "inprogress" | "doing" | "started" | "active" | "wip" | "ongoing" | "indevelopment"
        | "indev" | "review" | "inreview" | "codereview" | "incodereview" | "readyforreview"
        | "qa" | "inqa" | "testing" | "intesting" => Some(Status::InProgress),
        "done" | "closed" | "merged" | "finished" | "complete" | "completed" | "resolved"
        | "cancelled" | "canceled" | "duplicate" | "wontdo" | "wontfix" | "rejected"
        | "released" | "deployed" | "shipped" => Some(Status::Done),
        _ => None,
    }
}

/// Whether a label or a heading says that work is in progress, as `doing` and `workflow::review` do. A bare
/// `testing` or `qa` more often names a topic than a stage of the work.
pub fn says_started(label: &str) -> bool {
    const STAGE_WORDS: [&str; 7] = [
        "status", "workflow", "state", "in", "doing", "started", "wip",
    ];
    let (whole, last_part) = (
        keyword(label),
        label.trim_end_matches(':').rsplit([':', '/']).next(),
    );
    STAGE_WORDS.iter().any(|start| whole.starts_with(start))
        && last_part.and_then(status) == Some(Status::InProgress)
}

/// How soon a task should start. A smaller one comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority {
    level: u32,
    is_unstated: bool,
}

/// A task with no priority comes after the medium ones, and before the low ones.
impl Default for Priority {
    fn default() -> Self {
        Self {
            level: Self::MEDIUM,
            is_unstated: true,
        }
    }
}

impl Priority {
    const MEDIUM: u32 = 3;

    /// Reads a word, a number or a code such as `P1`. `None` if it is not understood.
    pub fn parse(written: &str) -> Option<Self> {
        let word = keyword(written.trim().trim_end_matches(".0"));
        let level = match word.as_str() {
            "none" | "nopriority" => return Some(Self::default()),
            "blocker" => 0,
            "urgent" | "highest" | "critical" => 1,
            "high" => 2,
            "medium" | "normal" | "major" => Self::MEDIUM,
            "low" | "minor" => 4,
            "lowest" | "trivial" => 5,
            _ => {
                // A code may have a word after it, as in "P1 - High".
                let code = written.trim().trim_start_matches(['p', 'P']);
                let digits = code.split([' ', ':', '-']).next()?;
                digits.trim_end_matches(".0").parse().ok()?
            }
        };
        Some(Self {
            level,
            is_unstated: false,
        })
    }
}

/// One part of an estimate, such as the `4h` of `1d 4h`.
static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"[0-9]+,[0-9]{1,2}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?";
    super::pattern(&format!(r"^\+?({number})\s*([a-z]+|$)(?:,? +)?"))
});

/// An estimate in days, where a point counts as a day. `None` if it says that there is no estimate.
pub fn estimate(written: &str) -> Result<Option<f32>> {
    let text = written.nfkc().collect::<String>().trim().to_lowercase();
    let days = match text.as_str() {
        "" | "-" | "?" | "n/a" | "none" | "tbd" => return Ok(None),
        // Sizes count as they do in Linear.
        "xs" => Some(1.0),
        "s" => Some(2.0),
        "m" => Some(3.0),
        "l" => Some(5.0),
        "xl" => Some(8.0),
        amounts => sum_of_amounts(amounts),
    };
    days.filter(|days| days.is_finite())
        .map(Some)
        .with_context(|| {
            format!("the estimate `{written}` is no amount; write one such as 3, 0.5, 2d or 1d 4h")
        })
}

fn sum_of_amounts(mut rest: &str) -> Option<f32> {
    let mut days = 0.0;
    while !rest.is_empty() {
        let amount = AMOUNT.captures(rest)?;
        let number: f32 = amount[1].replace(',', ".").parse().ok()?;
        days += number * days_in(&amount[2])?;
        rest = &rest[amount[0].len()..];
    }
    Some(days)
}

fn days_in(unit: &str) -> Option<f32> {
    match unit {
        "" | "p" | "pt" | "pts" | "point" | "points" | "sp" | "d" | "day" | "days" => Some(1.0),
        "w" | "wk" | "wks" | "week" | "weeks" => Some(DAYS_IN_A_WEEK),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(1.0 / HOURS_IN_A_DAY),
        "m" | "min" | "mins" | "minute" | "minutes" => Some(days_of_seconds(60.0)),
        _ => None,
    }
}

/// Jira and GitLab export estimated time in seconds of work.
pub fn days_of_seconds(seconds: f32) -> f32 {
    seconds / (HOURS_IN_A_DAY * 3_600.0)
}
