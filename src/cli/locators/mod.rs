//! `taiti locators`: record, repair, review and evaluate.

mod evaluate;
mod record;
mod repair;
mod review;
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
  taiti locators record features spec/system test/system
  taiti locators record features/login.feature:12 --cucumber 'bin/cucumber -p browser'")]
    Record(selection::Selection),

    /// Run them on the new version, and propose edits to the locators that broke
    #[command(after_help = "\
Examples:
  taiti locators repair shop.side --url http://localhost:3000 > locators.diff
  taiti locators repair features --write
  taiti locators repair --captures      # from the pages that a failed run of your tests saved

The exit status is 0 if the edits are all that the tests need, and 1 if not.")]
    Repair(repair::Arguments),

    /// Accept, reject or pick among the findings of the last repair, and write just those
    #[command(after_help = "\
Examples:
  taiti locators review --write                 # asks about each finding
  taiti locators review --reject 2 --write
  taiti locators review --accept 1,3 --pick 4=2 > locators.diff")]
    Review(review::Arguments),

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
        Command::Review(arguments) => review::run(&arguments, format),
        Command::Evaluate(arguments) => evaluate::run(&arguments, format),
    }
}
