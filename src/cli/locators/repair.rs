//! `taiti locators repair`: explains each broken locator, and prints or writes the edits.

use std::path::Path;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::{review, selection::Selection};
use crate::{
    cli::{
        Outcome, destination,
        output::{self, Format},
    },
    gui::locators::{
        capybara::Captures,
        edit,
        matching::Method,
        recording::Store,
        repair::{self, Report, Review, Status, TestResult},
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
    method: MethodName,

    /// Run nothing, and read the pages that Capybara tests saved when finders failed
    #[arg(long, conflicts_with = "tests")]
    captures: bool,

    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum MethodName {
    /// Fitted weights, with nested look-alikes as one and a page's elements matched together
    #[default]
    Default,
    /// The weighted mean of Kirinuki, Tanno and Natsukawa
    Paper,
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    report: &'a Report,
    diff: &'a str,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Outcome> {
    let selection = &arguments.selection;
    let mut store = Store::new(&selection.recordings);
    let mut runners: Vec<Box<dyn Runner>> = if arguments.captures {
        vec![Box::new(Captures::open(&selection.captures())?)]
    } else {
        selection.runners(Some(&store))?
    };
    let method = match arguments.method {
        MethodName::Default => Method::Default,
        MethodName::Paper => Method::Paper,
    };
    let report = repair::repair(&mut runners, &mut store, method)?;

    let (html, page) = (report.to_html()?, selection.recordings.join("report.html"));
    destination::write(&page, &html)?;
    let mut review = Review::of(&report);
    review.save(&selection.recordings)?;
    explain(&report, &page);
    if arguments.write {
        let choices = review.recommended();
        review::write(&mut review, &choices, &selection.recordings)?;
    }
    let diff = &edit::diff(&report.edits());
    match format {
        Format::Json => output::json(&Document {
            report: &report,
            diff,
        })?,
        Format::Html => output::text(&html)?,
        _ if arguments.write || diff.is_empty() => {}
        _ => output::patch(diff)?,
    }
    Ok(if report.is_settled() {
        Outcome::Answered
    } else {
        Outcome::Failed
    })
}

fn explain(report: &Report, page: &Path) {
    output::diagnostics(&report.diagnostics);
    for finding in &report.findings {
        let mut text = format!("{} [{}]", finding.headline(), finding.number);
        if finding.status == Status::Declined {
            text += &format!("\n  was {}", finding.element);
            for (candidate, position) in finding.candidates.iter().zip(1..) {
                text += &format!("\n  {position}) {}", candidate.describe());
            }
        }
        output::note(&text);
    }
    for complaint in report.tests.iter().filter_map(TestResult::complaint) {
        output::note(&complaint);
    }
    output::note(&report.summary());
    if !report.findings.is_empty() {
        output::note(&format!("the pictures are in {}", page.display()));
    }
}
