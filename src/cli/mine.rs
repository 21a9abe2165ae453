//! `taiti mine`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;

use super::{
    Outcome,
    options::Global,
    output::{self, Format, Table},
    phrases::{count, day},
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    repo::workspace::Workspace,
    study::{
        Changes,
        corpus::Corpus,
        mine::{self, Dropped, Mining, Wanted},
    },
};

#[derive(Args)]
#[command(after_help = "Examples:
  taiti mine --limit 20
  taiti mine --since 2020-01-01 --format json > corpus.json
  taiti mine --scenarios --own-work")]
pub struct Arguments {
    /// Mine the history of this commit [default: the main branch]
    #[arg(long, value_name = "REV")]
    rev: Option<String>,

    /// Only tasks that landed on this day or later, in UTC, such as 2020-01-01
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<i64>,

    /// Only the newest N tasks
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// In place of pull requests, find work that changes scenarios on both sides of every merge, as the paper does
    #[arg(long)]
    scenarios: bool,

    /// Only what one pull request or commit brought to the main line; implies --scenarios
    #[arg(long)]
    own_work: bool,

    /// What counts as changed by a task; implies --scenarios [default: net]
    #[arg(long, value_enum, ignore_case = true)]
    changes: Option<Changes>,
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    corpus: Corpus,
    candidates: usize,
    dropped: &'a BTreeMap<Dropped, usize>,
    diagnostics: Vec<Diagnostic>,
}

fn date(typed: &str) -> Result<i64> {
    let filled = [typed, &"0000-01-01"[typed.len().min(10)..]].concat();
    let day: jiff::civil::Date = filled
        .parse()
        .ok()
        .filter(|_| typed.len() >= 4)
        .context("write a date as 2020-01-31, 2020-01 or 2020")?;
    Ok(jiff::tz::Offset::UTC.to_timestamp(day.into())?.as_second())
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    let workspace = global.workspace()?;
    let head = match &arguments.rev {
        Some(revision) => workspace.repo.resolve(revision)?,
        None => workspace.main_tip()?,
    };
    let wanted = if arguments.scenarios || arguments.own_work || arguments.changes.is_some() {
        Wanted::Scenarios {
            changes: arguments.changes.unwrap_or_default(),
            own_work: arguments.own_work,
        }
    } else {
        Wanted::PullRequests
    };
    let mining = mine::mine(
        workspace,
        head,
        mine::Options {
            wanted,
            since: arguments.since,
            limit: arguments.limit,
        },
    )?;
    let mut diagnostics = Vec::new();
    if workspace.repo.is_shallow() {
        let message = format!(
            "history is cut short, so older tasks are missing{}",
            workspace.repo.shallow_hint()
        );
        diagnostics.push(Diagnostic::new(DiagnosticKind::ShortHistory, message));
    }
    output::diagnostics(&diagnostics);
    if global.format == Format::Json {
        let corpus = Corpus::of_mining(&mining, wanted, &workspace.repo.url());
        output::json(&Document {
            corpus,
            candidates: mining.candidates,
            dropped: &mining.dropped,
            diagnostics,
        })?;
    } else if !mining.tasks.is_empty() {
        output::text(&table(workspace, &mining)?.render(global.format))?;
    }
    output::note(&summary(&mining));
    Ok(Outcome::Answered)
}

fn table(workspace: &Workspace, mining: &Mining) -> Result<Table> {
    let mut table = Table::new(["Landed", "Task", "Subject"]);
    for task in &mining.tasks {
        let message = workspace.repo.commit(task.tip)?.message;
        let subject = task
            .title
            .as_deref()
            .or(message.lines().next())
            .unwrap_or_default();
        table.row([
            &day(task.time),
            &format!("{}..{}", task.base.short(), task.tip.short()),
            subject,
        ]);
    }
    Ok(table)
}

fn summary(mining: &Mining) -> String {
    let mut text = format!(
        "kept {} of {}",
        count(mining.tasks.len(), "task"),
        count(mining.candidates, "candidate")
    );
    if !mining.dropped.is_empty() {
        text += ", and dropped:";
    }
    for (why, number) in &mining.dropped {
        let why = match why {
            Dropped::UnrelatedHistories => "from merges of unrelated histories",
            Dropped::NoWorkOfItsOwn => "with no commits of their own",
            Dropped::NotOnePullRequest => "that are not one pull request's own work",
            Dropped::Repeated => "that repeat another",
            Dropped::ByBot => "by bots",
            Dropped::NoScenarios => "that add or change no scenario",
            Dropped::NoApplicationFiles => "that change no application file",
            Dropped::TooLarge => "that change too many files",
        };
        text += &format!("\n  {number} {why}");
    }
    text
}
