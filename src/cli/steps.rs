//! `taiti steps`.

use anyhow::Result;
use clap::Args;
use itertools::Itertools;

use super::{
    Outcome,
    options::{Global, Revision},
    output::{self, Format, Table},
    phrases::count,
};
use crate::rails::StepReport;

#[derive(Args)]
#[command(after_help = "Examples:\n  taiti steps\n  taiti steps --rev origin/main --format json")]
pub struct Arguments {
    #[command(flatten)]
    revision: Revision,
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    let report = StepReport::of(&*arguments.revision.app(global.workspace()?)?);
    output::diagnostics(&report.diagnostics);
    if global.format == Format::Json {
        return output::json(&report).map(|()| Outcome::Answered);
    }
    let mut table = Table::new(["Problem", "Place", "Step", "Definitions"]);
    for (problem, steps) in [
        ("undefined", &report.undefined),
        ("ambiguous", &report.ambiguous),
    ] {
        for step in steps {
            table.row([
                problem,
                &format!("{}:{}", step.path, step.line),
                &step.text,
                &step.definitions.iter().join(", "),
            ]);
        }
    }
    let (undefined, ambiguous) = (report.undefined.len(), report.ambiguous.len());
    let summary = format!(
        "{}: {undefined} undefined, {ambiguous} ambiguous",
        count(report.total, "step")
    );
    output::text(&match global.format {
        Format::Csv => table.render(Format::Csv),
        _ if undefined + ambiguous == 0 => summary,
        format => format!("{}\n{summary}", table.render(format)),
    })?;
    Ok(Outcome::Answered)
}
