//! `taiti mobile`: generates and runs GUI tests from a model of an app.

mod explore;
mod generate;
mod handling;
mod planning;
mod run;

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
    /// Write a first model of a web app, by following its links
    #[command(after_help = "Examples:
  taiti mobile explore --url http://localhost:3000 -o app.yml
  TAITI_PASSWORD=... taiti mobile explore --url http://localhost:3000 --login test@example.com
  taiti mobile explore --url http://localhost:3000 --buttons --forms --reset 'bin/rails db:seed:replant'

It stays within the origin of --url, and uses nothing that may sign out or delete.")]
    Explore(Box<explore::Arguments>),

    /// Find the cheapest suite that tries each feature on each screen
    #[command(after_help = "Examples:
  taiti mobile generate app.yml -o suite.json
  taiti mobile generate app.yml --features rotate,back --algorithm paper
  taiti mobile generate graphwalker.json --ignore-guards --max-steps 40
  taiti mobile generate app.yml --gherkin mobile_features
  taiti mobile generate app.yml --format dot | dot -Tsvg > app.svg")]
    Generate(generate::Arguments),

    /// Run a suite against a web app in Chromium, or a native app through Appium
    #[command(after_help = "Examples:
  taiti mobile run app.yml --url http://localhost:3000 --html report.html
  taiti mobile run suite.json --capabilities pixel.yml --webdriver http://127.0.0.1:4723 --junit mobile.xml

The exit status is 1 if a test fails, and 2 if the run could not be finished.")]
    Run(Box<run::Arguments>),
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    match arguments.command {
        Command::Explore(arguments) => arguments.run(format),
        Command::Generate(arguments) => arguments.run(format),
        Command::Run(arguments) => arguments.run(format),
    }
}
