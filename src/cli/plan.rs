//! `taiti plan`.

use anyhow::{Result, ensure};
use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::{
    Outcome,
    conflicts::InputOptions,
    options::Global,
    output::{self, Format, Table},
    phrases::count,
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    conflicts::{Assessment, Pair, Status, Verdict, plan::Problem},
    predict::rounded,
};

#[derive(Args)]
#[command(after_help = "Examples:
  taiti plan --backlog sprint.yml --workers 3
  taiti plan --tags '@story-*' --branches --workers 4")]
pub struct Arguments {
    #[command(flatten)]
    inputs: InputOptions,

    /// How many tasks can run at once
    #[arg(long, value_name = "N", default_value_t = 2)]
    workers: usize,
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    global
        .format
        .require(&[Format::Table, Format::Json, Format::Markdown, Format::Csv])?;
    ensure!(
        arguments.workers > 0,
        "--workers 0: a plan needs at least one worker"
    );
    let mut assessment = arguments.inputs.assess(global.workspace()?)?;
    let (jobs, risks) = (assessment.jobs(), assessment.risks());
    let problem = Problem {
        jobs: &jobs,
        risks: &risks,
        workers: arguments.workers,
    };
    let (rounds, in_order) = (problem.best(), problem.in_order());
    let late = rounds
        .iter()
        .skip(1)
        .flatten()
        .filter(|&&it| jobs[it].is_started)
        .map(|&it| &assessment.items[it].name)
        .join(", ");
    if !late.is_empty() {
        let message = format!(
            "these are in progress, but the first round has no worker for them or they wait for another \
             task: {late}"
        );
        assessment
            .diagnostics
            .push(Diagnostic::new(DiagnosticKind::StartedLate, message));
        output::diagnostics(assessment.diagnostics.last());
    }

    let name = |task: usize| assessment.items[task].name.as_str();
    let risk_of = |round: &Vec<usize>| rounded(problem.risk(&vec![round.clone()]));
    let (risk, risk_in_order) = (
        rounded(problem.risk(&rounds)),
        rounded(problem.risk(&in_order)),
    );
    if global.format == Format::Json {
        let watched = |pair: &Pair| {
            let Pair {
                verdict,
                probability,
                ..
            } = pair;
            json!({
                "left": name(pair.left),
                "right": name(pair.right),
                "verdict": verdict,
                "probability": probability,
            })
        };
        let round = |round: &Vec<usize>| {
            let tasks = round.iter().map(|&it| name(it)).collect_vec();
            let watch = to_watch(&assessment, round).map(watched).collect_vec();
            json!({ "tasks": tasks, "risk": risk_of(round), "watch": watch })
        };
        let rounds = rounds.iter().map(round).collect_vec();
        output::json(&json!({
            "rounds": rounds,
            "risk": risk,
            "risk_in_order": risk_in_order,
            "diagnostics": assessment.diagnostics,
        }))?;
        return Ok(Outcome::Answered);
    }

    let mut table = Table::new(["Round", "Tasks", "Overlaps", "Watch"]);
    for (number, round) in (1..).zip(&rounds) {
        let label = |&task: &usize| {
            format!(
                "{}{}",
                name(task),
                if assessment.items[task].status == Status::InProgress {
                    " (in progress)"
                } else {
                    ""
                }
            )
        };
        let watched = |pair: &Pair| {
            format!(
                "{} with {}{}",
                name(pair.left),
                name(pair.right),
                if pair.verdict == Verdict::Unknown {
                    " (unknown)"
                } else {
                    ""
                }
            )
        };
        table.row([
            number.to_string(),
            round.iter().map(label).join(", "),
            format!("{:.2}", risk_of(round)),
            to_watch(&assessment, round).take(3).map(watched).join("; "),
        ]);
    }
    let summary = format!(
        "\nExpected overlapping pairs: {risk:.2} in {}, against {risk_in_order:.2} in {} in the order given.",
        count(rounds.len(), "round"),
        count(in_order.len(), "round")
    );
    output::text(
        &(table.render(global.format)
            + if global.format == Format::Csv {
                ""
            } else {
                &summary
            }),
    )?;
    Ok(Outcome::Answered)
}

/// The pairs of a round that are not known to be safe, worst first.
fn to_watch<'a>(assessment: &'a Assessment, round: &'a [usize]) -> impl Iterator<Item = &'a Pair> {
    let risky = assessment
        .pairs
        .iter()
        .take_while(|it| it.verdict != Verdict::Unlikely);
    risky.filter(|it| round.contains(&it.left) && round.contains(&it.right))
}
