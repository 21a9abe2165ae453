//! `taiti conflicts`.

mod document;
mod heat_map;
pub(super) mod tables;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args, ValueEnum};

use super::{
    Outcome,
    options::{Global, MethodOptions, TaskOptions},
    output::{self, Format},
    page,
    phrases::count,
};
use crate::{
    base::diagnostic::DiagnosticKind,
    conflicts::{Assessment, Inputs, Merge, Pair, Verdict},
    repo::workspace::Workspace,
};

#[derive(Args)]
#[command(after_help = "Examples:
  taiti conflicts --task my-branch --task features/export.feature
  taiti conflicts --branches --tags '@story-*'     what can be started beside the open branches
  taiti conflicts --backlog sprint.yml --format html > risks.html
  taiti conflicts --branches --format markdown --fail-on conflict")]
pub struct Arguments {
    #[command(flatten)]
    inputs: InputOptions,

    /// Exit with status 1 if a pair is this bad or worse, or cannot be judged
    #[arg(long, value_enum, value_name = "VERDICT", ignore_case = true)]
    fail_on: Option<Gate>,

    /// Let --fail-on pass over pairs that cannot be judged, with a warning
    #[arg(long, requires = "fail_on")]
    allow_unknown: bool,
}

/// The tasks to compare. The sources can be mixed.
#[derive(Args)]
#[command(group = ArgGroup::new("sources")
    .args(["task", "tags", "backlog", "branches", "worktrees"])
    .required(true)
    .multiple(true))]
pub struct InputOptions {
    /// A branch, a commit, BASE..TIP, a feature file, FILE:LINE or a tag expression; give several
    #[arg(long, num_args = 1..)]
    task: Vec<String>,

    /// One task for each tag that matches, such as '@story-*'
    #[arg(long, value_name = "GLOB")]
    tags: Vec<String>,

    /// Tasks as YAML, a CSV export of Jira or Linear, the JSON of gh or glab, or a Markdown list; - is
    /// standard input
    #[arg(long, value_name = "FILE")]
    backlog: Option<PathBuf>,

    /// Every unmerged local and remote branch, as work in progress
    #[arg(long)]
    branches: bool,

    /// Every work tree with its uncommitted work, as work in progress
    #[arg(long)]
    worktrees: bool,

    /// Leave out branches whose last commit is this much older than the main branch's
    #[arg(long, value_name = "DAYS", default_value_t = 90)]
    stale_days: u32,

    #[command(flatten)]
    reading: TaskOptions,

    #[command(flatten)]
    method: MethodOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Gate {
    Conflict,
    Likely,
}

impl InputOptions {
    pub fn assess(&self, workspace: &Workspace) -> Result<Assessment> {
        let inputs = Inputs {
            tasks: self.task.clone(),
            tags: self.tags.clone(),
            backlog: self.backlog.clone(),
            branches: self.branches,
            work_trees: self.worktrees,
            stale_days: self.stale_days,
        };
        let (resolver, mut diagnostics) = (self.reading.resolver(workspace), Vec::new());
        let items = inputs.gather(&resolver, &mut diagnostics)?;
        let mut assessment = Assessment::new(&resolver, items, &self.method.request())?;
        assessment.diagnostics.splice(..0, diagnostics);
        // Steps that nobody has defined yet are the normal state of a backlog.
        output::diagnostics(assessment.diagnostics.iter().filter(|it| {
            !matches!(
                it.kind,
                DiagnosticKind::UndefinedStep | DiagnosticKind::LessCertain
            )
        }));
        Ok(assessment)
    }
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    use Format::*;
    global
        .format
        .require(&[Table, Json, Markdown, Csv, Dot, Html])?;
    ensure!(
        !arguments.inputs.task.iter().any(|it| it.trim().is_empty()),
        "--task: a task's name is empty"
    );
    let assessment = arguments.inputs.assess(global.workspace()?)?;
    match global.format {
        Json => output::json(&document::Document::new(&assessment)),
        Csv => output::text(&tables::csv(&assessment)),
        Dot => output::text(&heat_map::dot(&assessment)),
        Html => output::text(&page::with_default_plan(&assessment)?),
        format => output::text(&tables::report(&assessment, format)),
    }?;
    Ok(arguments.fail_on.map_or(Outcome::Answered, |gate| {
        judge(&assessment, gate, arguments.allow_unknown)
    }))
}

fn judge(assessment: &Assessment, gate: Gate, allow_unknown: bool) -> Outcome {
    let worst = if gate == Gate::Likely {
        Verdict::Likely
    } else {
        Verdict::Conflict
    };
    let bad = assessment
        .pairs
        .iter()
        .filter(|it| it.verdict <= worst)
        .count();
    let unknown = || {
        assessment
            .pairs
            .iter()
            .filter(|it| it.verdict == Verdict::Unknown)
    };
    // Code that merges cleanly is known not to conflict, whatever its tests say.
    let is_open = |it: &&Pair| gate == Gate::Likely || it.merge != Some(Merge::Clean);
    let is_blind = unknown().any(|it| is_open(&it)) && !allow_unknown;
    if bad > 0 {
        output::note(&format!("--fail-on trips on {}", count(bad, "pair")));
    }
    if unknown().next().is_some() {
        let outcome = if is_blind {
            "which trips --fail-on; --allow-unknown lets them pass"
        } else {
            "and --fail-on lets them pass"
        };
        output::note(&format!(
            "the risk of {} is unknown, {outcome}",
            count(unknown().count(), "pair")
        ));
    }
    if bad > 0 || is_blind {
        Outcome::Failed
    } else {
        Outcome::Answered
    }
}
