//! `taiti mobile generate`: prints and saves the suite for a model.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use itertools::Itertools;

use super::planning::Planning;
use crate::{
    base::text,
    cli::{
        Outcome, destination,
        output::{self, Format, Table},
        phrases::count,
    },
    gui::mobile::{
        augmented::Augmented,
        dot,
        generate::{self, Plan},
        gherkin,
        suite::Suite,
        walk::Test,
    },
};

#[derive(Args)]
pub struct Arguments {
    /// A model: taiti's YAML, or GraphWalker's JSON
    model: PathBuf,

    /// Save the suite as JSON
    #[arg(short, long, visible_alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write the suite in DIR as Gherkin, with step definitions for Appium's Ruby client
    #[arg(long, value_name = "DIR")]
    gherkin: Option<PathBuf>,

    #[command(flatten)]
    planning: Planning,
}

impl Arguments {
    pub fn run(self, format: Format) -> Result<Outcome> {
        let options = self.planning.options()?;
        destination::check([&self.model], &self.output)?;
        let app = self
            .planning
            .load(&text::read(&self.model)?, &self.model.to_string_lossy())?;
        let plan = generate::generate(&app, &options)?;
        if let Some(folder) = &self.gherkin {
            write_gherkin(folder, &app, &plan.tests)?;
        }
        if let Some(path) = &self.output {
            destination::write(
                path,
                &(output::to_json(&Suite::new(&app, &options, &plan))? + "\n"),
            )?;
        }
        match format {
            Format::Json => output::json(&Suite::new(&app, &options, &plan))?,
            Format::Dot => output::text(&dot::to_dot(&app))?,
            Format::Table => output::text(&(listing(&app, &plan) + &*summary(&app, &plan)))?,
            Format::Markdown => {
                output::text(&(table(&app, &plan).render(format) + "\n" + &*summary(&app, &plan)))?
            }
            _ => output::text(&table(&app, &plan).render(format))?,
        }
        Ok(Outcome::Answered)
    }
}

/// Each test on a line, with its golden edges in brackets.
fn listing(app: &Augmented, plan: &Plan) -> String {
    let step = |&edge| {
        if app.is_golden(edge) {
            format!("[{}]", app.label(edge))
        } else {
            app.label(edge).to_owned()
        }
    };
    (1..)
        .zip(&plan.tests)
        .map(|(number, test)| format!("Test {number}: {}\n", test.iter().map(step).format(", ")))
        .collect()
}

fn table(app: &Augmented, plan: &Plan) -> Table {
    let mut table = Table::new(["test", "step", "kind", "name", "from", "to"]);
    for (test, edges) in (1..).zip(&plan.tests) {
        for (step, &edge) in (1..).zip(edges) {
            let kind = if app.is_golden(edge) {
                "feature"
            } else {
                "action"
            };
            let [from, to] =
                [app.source(edge), app.target(edge)].map(|state| &*app.state(state).name);
            table.row([
                &*format!("{test}"),
                &format!("{step}"),
                kind,
                app.label(edge),
                from,
                to,
            ]);
        }
    }
    table
}

fn summary(app: &Augmented, plan: &Plan) -> String {
    if plan.tests.is_empty() {
        return "No tests: none of these features applies to a reachable state.".into();
    }
    let (tests, steps) = (
        count(plan.tests.len(), "test"),
        count(plan.tests.iter().map(Vec::len).sum(), "step"),
    );
    let (
        golden,
        Plan {
            cost, lower_bound, ..
        },
    ) = (count(app.golden_edges().len(), "golden edge"), plan);
    let verdict = if cost == lower_bound {
        " (optimal)"
    } else {
        ""
    };
    format!("\n{tests}, {steps}, {golden}. Cost {cost}, lower bound {lower_bound}{verdict}.")
}

fn write_gherkin(folder: &Path, app: &Augmented, tests: &[Test]) -> Result<()> {
    let files = gherkin::files(app, tests).map(|(name, content)| (folder.join(name), content));
    for (path, _) in files.iter().filter(|(path, _)| path.exists()) {
        let is_ours = text::read(path)?.starts_with(gherkin::MARK);
        ensure!(
            is_ours,
            "{} was not written by taiti; move it, or name another folder",
            path.display()
        );
    }
    files
        .iter()
        .try_for_each(|(path, content)| destination::write(path, content))
}
