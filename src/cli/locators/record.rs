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
    let summary = record::record(
        &mut selection.runners(None)?,
        &mut Store::new(&selection.recordings),
    )?;
    output::diagnostics(&summary.diagnostics);
    match format {
        Format::Json => output::json(&summary)?,
        _ => output::text(&table(&summary).render(format))?,
    }
    Ok(if summary.is_complete() {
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
        skipped,
        locators,
    } in &summary.tests
    {
        let result = match (passed, skipped) {
            (true, _) => "recorded",
            (_, true) => "skipped",
            _ => "failed",
        };
        table.row([&test.name, &test.place(), result, &locators.to_string()]);
    }
    table
}
