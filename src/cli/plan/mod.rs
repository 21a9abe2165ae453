//! `taiti plan`.

pub(super) mod tables;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;

use super::{
    Outcome,
    conflicts::InputOptions,
    options::Global,
    output::{self, Format},
    page,
};
use crate::{
    base::diagnostic::Diagnostic,
    conflicts::{ContestedFile, LeftOut, breaks::Break, plan::Plan},
};

#[derive(Args)]
#[command(after_help = "Examples:
  taiti plan --backlog jira.csv --branches --people first,second,third
  gh issue list --json number,title,body,assignees,labels | taiti plan --backlog - --people a,b
  taiti plan --tags '@story-*' --branches --workers 4")]
pub struct Arguments {
    #[command(flatten)]
    inputs: InputOptions,

    /// Who can take tasks; the plan then says who does what, in which order
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    people: Vec<String>,

    /// How many tasks can run at once, for a plan in rounds
    #[arg(long, value_name = "N", default_value_t = Plan::DEFAULT_WORKERS, conflicts_with = "people")]
    workers: usize,
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    plan: &'a Plan<'a>,
    contested: Vec<ContestedFile<'a>>,
    left_out: &'a LeftOut,
    breaks: Vec<&'a Break>,
    diagnostics: Vec<&'a Diagnostic>,
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    use Format::*;
    let assessment = arguments.inputs.assess(global.workspace()?)?;
    let plan = if arguments.people.is_empty() {
        Plan::in_rounds(&assessment, arguments.workers).context("--workers")?
    } else {
        Plan::for_people(&assessment, &arguments.people).context("--people")?
    };
    output::diagnostics(&plan.diagnostics);
    match global.format {
        Json => output::json(&Document {
            plan: &plan,
            contested: assessment.contested_files(),
            left_out: &assessment.left_out,
            breaks: assessment.breaks(true).collect(),
            diagnostics: assessment
                .diagnostics
                .iter()
                .chain(&plan.diagnostics)
                .collect(),
        }),
        Csv => output::text(&tables::csv(&assessment, &plan)),
        Html => output::text(&page::render(&assessment, &plan)?),
        format => output::text(&tables::report(&assessment, &plan, format)),
    }?;
    Ok(Outcome::Answered)
}
