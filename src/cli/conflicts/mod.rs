//! `taiti conflicts`.

pub(super) mod document;
mod dot;
pub(super) mod gate;
pub(super) mod tables;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use gate::GateOptions;

use super::{
    Outcome,
    options::{Global, MethodOptions, TaskOptions},
    output::{self, Format},
    page,
};
use crate::{
    base::diagnostic::DiagnosticKind,
    conflicts::{Assessment, Inputs},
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

    /// List the pairs that are folded into one line: bots' branches, and routine clashes
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    gate: GateOptions,
}

/// The tasks to compare. The sources can be mixed.
#[derive(Args)]
#[command(group = ArgGroup::new("sources")
    .args(["task", "tags", "backlog", "branches", "pull_requests", "worktrees"])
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

    #[command(flatten)]
    open_work: OpenWorkOptions,

    #[command(flatten)]
    reading: TaskOptions,

    #[command(flatten)]
    method: MethodOptions,
}

/// Which branches are open work.
#[derive(Args)]
pub struct OpenWorkOptions {
    /// Take only the open pull requests, from `gh pr list --json` or `glab mr list --output json`; - is
    /// standard input
    #[arg(long, value_name = "FILE")]
    pull_requests: Option<PathBuf>,

    /// Leave out the branches whose names match, such as 'spike/*'; give several
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    exclude: Vec<String>,

    /// Leave out branches whose last commit is this much older than the main branch's
    #[arg(long, value_name = "DAYS", default_value_t = 90)]
    stale_days: u32,
}

impl OpenWorkOptions {
    pub fn inputs(&self) -> Inputs {
        Inputs {
            pull_requests: self.pull_requests.clone(),
            exclude: self.exclude.clone(),
            stale_days: self.stale_days,
            ..Inputs::default()
        }
    }
}

impl InputOptions {
    pub fn assess(&self, workspace: &Workspace) -> Result<Assessment> {
        let inputs = Inputs {
            tasks: self.task.clone(),
            tags: self.tags.clone(),
            backlog: self.backlog.clone(),
            branches: self.branches,
            work_trees: self.worktrees,
            ..self.open_work.inputs()
        };
        let resolver = self.reading.resolver(workspace);
        let gathered = inputs.gather(&resolver)?;
        let assessment = Assessment::of_gathered(&resolver, gathered, &self.method.request())?;
        // Steps that nobody has defined yet are the normal state of a backlog, and the output itself
        // counts the stale branches.
        output::diagnostics(assessment.diagnostics.iter().filter(|diagnostic| {
            use DiagnosticKind::*;
            !matches!(diagnostic.kind, UndefinedStep | LessCertain | StaleBranches)
        }));
        Ok(assessment)
    }
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    use Format::*;
    ensure!(
        !arguments
            .inputs
            .task
            .iter()
            .any(|name| name.trim().is_empty()),
        "--task: a task's name is empty"
    );
    let assessment = arguments.inputs.assess(global.workspace()?)?;
    // Here the gate guards the whole team's work, so that nothing is set aside as noise.
    let ruling = arguments.gate.rule(&assessment, true)?;
    match global.format {
        Json => output::json(&document::Document::new(&assessment)),
        Csv => output::text(&tables::csv(&assessment)),
        Dot => output::text(&dot::graph(&assessment)),
        Html => output::text(&page::with_default_plan(&assessment)?),
        format => output::text(&tables::report(&assessment, format, arguments.all)),
    }?;
    Ok(gate::announce(ruling))
}
