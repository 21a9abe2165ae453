//! `taiti locators`: record, repair and evaluate.

mod evaluate;
mod record;
mod repair;
mod selection;

use anyhow::Result;
use clap::{Args, Subcommand};

use super::{Outcome, output::Format};

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run tests on the working version, and store the elements that they use
    #[command(after_help = "\
Examples:
  taiti locators record shop.side --url http://localhost:3000
  taiti locators record features
  taiti locators record features/login.feature:12 --cucumber 'bin/cucumber -p browser'")]
    Record(selection::Selection),

    /// Run them on the new version, and propose edits to the locators that broke
    #[command(after_help = "\
Examples:
  taiti locators repair shop.side --url http://localhost:3000 > locators.diff
  taiti locators repair features --write
  taiti locators repair --captures      # from the pages that a failed run of Cucumber saved

The exit status is 0 if the edits are all that the tests need, and 1 if not.")]
    Repair(repair::Arguments),

    /// Score both methods on labelled pairs of old and new elements
    #[command(after_help = "\
Examples:
  taiti locators evaluate pages.jsonl
  taiti locators evaluate pages.jsonl --fit weights.json")]
    Evaluate(evaluate::Arguments),
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    match arguments.command {
        Command::Record(selection) => record::run(&selection, format),
        Command::Repair(arguments) => repair::run(&arguments, format),
        Command::Evaluate(arguments) => evaluate::run(&arguments, format),
    }
}
