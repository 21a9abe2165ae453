//! `taiti locators record`: stores the elements that passing tests use.

use anyhow::Result;

use super::selection::Selection;
use crate::{
    cli::{
        Outcome,
        output::{self, Format, Table},
    },
    gui::locators::{
        record::{self, Recorded, Summary},
        recording::Store,
    },
};

pub fn run(selection: &Selection, format: Format) -> Result<Outcome> {
    format.require(&[Format::Table, Format::Json, Format::Markdown, Format::Csv])?;
    let summary = record::record(
        &mut selection.runners(None)?,
        &mut Store::new(&selection.recordings),
    )?;
    output::diagnostics(&summary.diagnostics);
    match format {
        Format::Json => output::json(&summary)?,
        _ => output::text(&table(&summary).render(format))?,
    }
    Ok(if summary.tests.iter().all(|test| test.passed) {
        Outcome::Answered
    } else {
        Outcome::Failed
    })
}

fn table(summary: &Summary) -> Table {
    let mut table = Table::new(["test", "place", "result", "locators"]);
    for Recorded {
        test,
        passed,
        locators,
    } in &summary.tests
    {
        let result = if *passed { "recorded" } else { "failed" };
        table.row([&test.name, &test.place(), result, &locators.to_string()]);
    }
    table
}
