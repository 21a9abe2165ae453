//! `taiti mine`.

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;

use super::{
    Outcome,
    options::Global,
    output::{self, Format, Table},
    phrases::count,
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    study::{
        Changes,
        corpus::Protocol,
        mine::{self, Dropped},
    },
};

#[derive(Args)]
#[command(after_help = "Examples:
  taiti mine --limit 20
  taiti mine --since 2020-01-01 --own-work --format json > corpus.json")]
pub struct Arguments {
    /// Mine the history of this commit [default: the main branch]
    #[arg(long, value_name = "REV")]
    rev: Option<String>,

    /// What counts as changed by a task
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    changes: Changes,

    /// Only tasks that landed on this day or later, in UTC, such as 2020-01-01
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<i64>,

    /// Only the newest N tasks
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// Only what one pull request or commit brought to the main line, and not the other side of each merge
    #[arg(long)]
    own_work: bool,
}

pub fn date(typed: &str) -> Result<i64> {
    let filled = [typed, &"0000-01-01"[typed.len().min(10)..]].concat();
    let day: jiff::civil::Date = filled
        .parse()
        .ok()
        .filter(|_| typed.len() >= 4)
        .context("write a date as 2020-01-31, 2020-01 or 2020")?;
    Ok(jiff::tz::Offset::UTC.to_timestamp(day.into())?.as_second())
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    global
        .format
        .require(&[Format::Table, Format::Json, Format::Markdown, Format::Csv])?;
    let workspace = global.workspace()?;
    let head = arguments
        .rev
        .as_ref()
        .map_or_else(|| workspace.main_tip(), |it| workspace.repo.resolve(it))?;
    let options = mine::Options {
        changes: arguments.changes,
        since: arguments.since,
        limit: arguments.limit,
        own_work: arguments.own_work,
    };
    let mining = mine::mine(workspace, head, options)?;
    let tasks = mining.past_tasks(&workspace.repo.url());
    let cut_short = format!(
        "history is cut short, so older tasks are missing{}",
        workspace.repo.shallow_hint()
    );
    let diagnostics = Vec::from_iter(
        workspace
            .repo
            .is_shallow()
            .then(|| Diagnostic::new(DiagnosticKind::ShortHistory, cut_short)),
    );
    output::diagnostics(&diagnostics);

    let dropped = mining
        .dropped
        .iter()
        .map(|(why, number)| format!("\n  {number} {}", describe(*why)));
    let summary = format!(
        "kept {} of {}, and dropped:{}",
        count(tasks.len(), "task"),
        count(mining.candidates, "candidate"),
        dropped.collect::<String>()
    );
    if global.format == Format::Json {
        let protocol = Protocol {
            changes: arguments.changes,
            ..Protocol::default()
        };
        let (candidates, dropped) = (mining.candidates, &mining.dropped);
        output::json(&json!({
            "protocol": protocol,
            "candidates": candidates,
            "dropped": dropped,
            "tasks": tasks,
            "diagnostics": diagnostics,
        }))?;
    } else if !tasks.is_empty() {
        let mut table = Table::new(["Landed", "Task", "Subject"]);
        for task in &mining.tasks {
            let day = jiff::Timestamp::from_second(task.time)
                .map(|it| it.strftime("%F").to_string())
                .unwrap_or_default();
            let subject = workspace
                .repo
                .commit(task.tip)?
                .message
                .lines()
                .next()
                .unwrap_or_default()
                .to_owned();
            table.row([
                day,
                format!("{}..{}", task.base.short(), task.tip.short()),
                subject,
            ]);
        }
        output::text(&table.render(global.format))?;
    }
    output::note(summary.trim_end_matches(", and dropped:"));
    Ok(Outcome::Answered)
}

fn describe(dropped: Dropped) -> &'static str {
    match dropped {
        Dropped::UnrelatedHistories => "from merges of unrelated histories",
        Dropped::NoWorkOfItsOwn => "with no commits of their own",
        Dropped::NotOnePullRequest => "that are not one pull request's own work",
        Dropped::Repeated => "that repeat another",
        Dropped::NoScenarios => "that add or change no scenario",
        Dropped::NoApplicationFiles => "that change no application file",
    }
}
