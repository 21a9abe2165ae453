//! `taiti locators repair`: explains each broken locator, and prints or writes the edits.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::selection::Selection;
use crate::{
    cli::{
        Outcome, destination,
        output::{self, Format},
    },
    gui::locators::{
        cucumber::Captures,
        edit,
        matching::Method,
        recording::Store,
        repair::{self, Candidate, Report, Status, TestResult},
        run::Runner,
    },
};

#[derive(Args)]
pub struct Arguments {
    /// Apply the edits, and do not print them
    #[arg(long)]
    write: bool,

    /// How to rank a page's elements
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    method: Method,

    /// Run nothing, and read the pages that Cucumber saved when finders failed
    #[arg(long, conflicts_with = "tests")]
    captures: bool,

    #[command(flatten)]
    selection: Selection,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Outcome> {
    format.require(&[Format::Table, Format::Json, Format::Html])?;
    let selection = &arguments.selection;
    let mut store = Store::new(&selection.recordings);
    let mut runners: Vec<Box<dyn Runner>> = if arguments.captures {
        vec![Box::new(Captures::open(&selection.captures())?)]
    } else {
        selection.runners(Some(&store))?
    };
    let report = repair::repair(&mut runners, &mut store, arguments.method)?;
    output::diagnostics(&report.diagnostics);
    let (edits, html, page) = (
        report.edits(),
        report.to_html()?,
        selection.recordings.join("report.html"),
    );
    destination::write(&page, &html)?;
    explain(&report, &page);
    if arguments.write && !edits.is_empty() {
        report.write(&mut store)?;
        output::note(&format!(
            "edited {}",
            edits.iter().map(|it| &it.file.path).unique().join(", ")
        ));
    }
    match format {
        Format::Json => {
            let Report {
                tests,
                findings,
                diagnostics,
            } = &report;
            let diff = edit::diff(&edits);
            output::json(
                &json!({"tests": tests, "findings": findings, "diff": diff, "diagnostics": diagnostics}),
            )?;
        }
        Format::Html => output::text(&html)?,
        _ if arguments.write || edits.is_empty() => {}
        _ => output::patch(&edit::diff(&edits))?,
    }
    Ok(if report.is_settled() {
        Outcome::Answered
    } else {
        Outcome::Failed
    })
}

fn explain(report: &Report, page: &Path) {
    for finding in &report.findings {
        let mut text = format!("{}:{}: {}", finding.path, finding.line, finding.headline());
        if finding.status == Status::Declined {
            text += &format!("\n  was   {}", finding.element);
            for Candidate {
                element,
                score,
                agreed,
                ..
            } in &finding.candidates
            {
                let agreed = if agreed.is_empty() {
                    "nothing".into()
                } else {
                    agreed.join(", ")
                };
                text += &format!("\n  {score:.2}  {element}; agrees in {agreed}");
            }
        }
        output::note(&text);
    }
    for TestResult { test, failure, .. } in &report.tests {
        if let Some(failure) = failure {
            output::note(&format!(
                "{}: \"{}\" still fails: {failure}",
                test.place(),
                test.name
            ));
        }
    }
    if report.findings.is_empty() {
        output::note("no recorded locator is broken");
    } else {
        output::note(&format!("the pictures are in {}", page.display()));
    }
}
