//! `taiti locators evaluate`: scores both methods on labelled pairs.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::{
    base::text,
    cli::{
        Outcome, destination,
        output::{self, Format, Table},
    },
    gui::locators::evaluate::{self, Summary},
};

#[derive(Args)]
pub struct Arguments {
    /// One site a line: {"site", "candidates": [element], "cases": [{"old": element, "answer": index}]}
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Also score the default leaving one site out at a time, and write the weights fitted to all
    #[arg(long, value_name = "FILE")]
    fit: Option<PathBuf>,
}

pub fn run(Arguments { files, fit }: &Arguments, format: Format) -> Result<Outcome> {
    destination::check(files, fit)?;
    let mut sites = Vec::new();
    for file in files {
        sites.extend(evaluate::parse(
            &text::read(file)?,
            &file.to_string_lossy(),
        )?);
    }
    let (evaluation, model) = evaluate::evaluate(&sites, fit.is_some())?;
    if let (Some(path), Some(model)) = (fit, model) {
        destination::write(path, &(output::to_json(&model)? + "\n"))?;
    }
    match format {
        Format::Json => output::json(&evaluation)?,
        _ => output::text(&table(&evaluation.summaries).render(format))?,
    }
    Ok(Outcome::Answered)
}

fn table(summaries: &[Summary]) -> Table {
    let share = |part: usize, whole: usize| match whole {
        0 => "-".into(),
        _ => format!("{part} ({:.1}%)", 100.0 * part as f64 / whole as f64),
    };
    let mut table = Table::new([
        "method",
        "cases",
        "first",
        "top five",
        "accepted",
        "wrong",
        "elsewhere",
        "declined when gone",
    ]);
    for summary in summaries {
        table.row([
            summary.method.into(),
            summary.cases.to_string(),
            share(summary.first, summary.cases),
            share(summary.top_five, summary.cases),
            share(summary.accepted, summary.cases),
            share(summary.accepted_wrong, summary.accepted),
            share(summary.accepted_elsewhere, summary.accepted),
            share(summary.declined_when_gone, summary.cases),
        ]);
    }
    table
}
