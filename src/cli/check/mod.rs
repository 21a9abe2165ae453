//! `taiti check`.

mod report;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use report::Report;
use serde::Serialize;

use super::{
    Outcome, breaks,
    conflicts::{OpenWorkOptions, document::Document, gate, tables},
    options::{Global, MethodOptions, TaskOptions},
    output::{self, Format},
};
use crate::{
    base::diagnostic::DiagnosticKind,
    conflicts::{Assessment, Checked, Inputs, Problem, Ruling},
};

#[derive(Args)]
#[command(after_help = "Examples:
  taiti check                                       this branch, with its uncommitted files
  taiti check --lines                               with the clashing lines of both sides
  taiti check --task my-branch --exclude 'spike/*'
  taiti check --pull-requests open.json --format markdown --fail-on breaks")]
pub struct Arguments {
    /// A branch, a commit, BASE..TIP, a feature file, FILE:LINE or a tag expression [default: the
    /// current branch, with its uncommitted files]
    #[arg(long)]
    task: Option<String>,

    /// Also compare with the tasks of a backlog, in any format that `plan` reads
    #[arg(long, value_name = "FILE")]
    backlog: Option<PathBuf>,

    #[command(flatten)]
    open_work: OpenWorkOptions,

    /// Show the clashing lines of both sides
    #[arg(long)]
    lines: bool,

    /// List every row, and count bots' branches and routine clashes like any other
    #[arg(long)]
    all: bool,

    /// Print nothing when there is nothing to report
    #[arg(long, short)]
    quiet: bool,

    #[command(flatten)]
    gate: gate::GateOptions,

    #[command(flatten)]
    reading: TaskOptions,

    #[command(flatten)]
    method: MethodOptions,
}

/// The JSON of `conflicts`, with the task and the rows of the report.
#[derive(Serialize)]
struct CheckDocument<'a> {
    task: &'a str,
    findings: Vec<FindingEntry<'a>>,
    #[serde(flatten)]
    comparison: Document<'a>,
}

#[derive(Serialize)]
struct FindingEntry<'a> {
    problem: Problem,
    /// `None` for the main branch.
    with: Option<&'a str>,
    files: Vec<&'a str>,
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    use Format::*;
    let resolver = arguments.reading.resolver(global.workspace()?);
    let open_work = arguments.open_work.inputs();
    let inputs = Inputs {
        checked: Some(
            arguments
                .task
                .clone()
                .map_or(Checked::Current, Checked::Named),
        ),
        backlog: arguments.backlog.clone(),
        branches: true,
        work_trees: open_work.pull_requests.is_none(),
        ..open_work
    };
    let gathered = inputs.gather(&resolver)?;
    if let (Some(unseen), [_]) = (&gathered.left_out.unseen, &gathered.items[..]) {
        bail!("there is no other work to compare with: {unseen}");
    }
    let assessment = Assessment::of_gathered(&resolver, gathered, &arguments.method.request())?;
    let ruling = arguments.gate.rule(&assessment, arguments.all)?;

    let (main, _) = resolver.mainline()?;
    let report = Report::new(&assessment, &main, arguments.all);
    match global.format {
        Json => output::json(&document(&report))?,
        Csv => output::text(&tables::csv(&assessment))?,
        _ if arguments.quiet && report.is_empty() => {}
        format => output::text(&report.render(format, arguments.lines))?,
    }
    warn(&assessment, report.task);
    // The report itself counts the unknown pairs, so they need a note only when they trip the gate.
    Ok(gate::announce(ruling.filter(Ruling::trips)))
}

fn document<'a>(report: &Report<'a>) -> CheckDocument<'a> {
    let items = &report.assessment.items;
    let with_main = (!report.with_main.is_empty()).then(|| FindingEntry {
        problem: Problem::Conflict,
        with: None,
        files: report
            .with_main
            .iter()
            .map(|conflict| &*conflict.path)
            .collect(),
    });
    let broken = report.assessment.checked_breaks_with_main();
    let broken_with_main = (!broken.is_empty()).then(|| FindingEntry {
        problem: Problem::Breaks,
        with: None,
        files: breaks::paths(broken),
    });
    let with_others = report.findings.iter().map(|finding| FindingEntry {
        problem: finding.problem,
        with: Some(&items[finding.other].name),
        files: match finding.problem {
            Problem::Breaks => breaks::paths(&finding.pair.breaks),
            _ => finding.files.iter().map(|file| &*file.path).collect(),
        },
    });
    CheckDocument {
        task: &items[report.task].name,
        findings: with_main
            .into_iter()
            .chain(broken_with_main)
            .chain(with_others)
            .collect(),
        comparison: Document::new(report.assessment),
    }
}

/// A hook must stay quiet, so this shows only the warning that most affects the answer. The JSON has them all.
fn warn(assessment: &Assessment, task: usize) {
    use DiagnosticKind::*;
    let of_kind = |kind| {
        assessment
            .diagnostics
            .iter()
            .find(|diagnostic| diagnostic.kind == kind)
    };
    let mut own = assessment.forecasts[task].diagnostics.iter();
    let own = own.find(|diagnostic| matches!(diagnostic.kind, Rebasing | Incomplete));
    output::diagnostics(
        [MissingBranches, NotAnalysed, UnknownFile]
            .into_iter()
            .find_map(of_kind)
            .or(own),
    );
}
