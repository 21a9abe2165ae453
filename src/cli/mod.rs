//! The command layer: arguments in, text out. Nothing else prints.

#[cfg(feature = "gui")]
mod destination;
#[cfg(feature = "gui")]
mod driver;

mod breaks;
mod check;
mod conflicts;
mod demo;
mod deps;
mod evaluate;
mod formats;
mod interface;
mod manual;
mod mine;
#[cfg(feature = "gui")]
mod mobile;
mod options;

#[cfg(feature = "gui")]
mod locators;

pub mod output;
mod page;
mod phrases;
mod plan;
mod scores;
mod steps;
#[cfg(feature = "train")]
mod train;
mod values;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use output::Format;

/// Tells a Rails team which tasks will collide, from their tests, tickets and code so far.
#[derive(Parser)]
#[command(name = "taiti", version, max_term_width = 100)]
#[command(after_help = "Examples:
  taiti demo                  a tour of an example app
  taiti check                 is this branch about to collide?
  taiti interface             what this branch will change
  taiti conflicts --branches  which branches will collide
  taiti plan --backlog FILE   a safe order of work
  taiti evaluate              how well it does here

Exit status: 0 for an answer, 1 if --fail-on trips or a GUI test fails, 2 for an error.")]
struct Arguments {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, global = true, ignore_case = true)]
    format: Format,

    /// Neither read nor write the cache, which TAITI_CACHE_DIR can move
    #[arg(long, global = true)]
    no_cache: bool,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build the example app as a real git repository, and walk through it
    Demo(demo::Arguments),
    /// Say whether this branch is about to collide with any other work
    Check(check::Arguments),
    /// Predict the files that a task will change
    Interface(interface::Arguments),
    /// Say which tasks are likely to collide
    Conflicts(conflicts::Arguments),
    /// Arrange tasks into rounds with little overlap
    Plan(plan::Arguments),
    /// List undefined and ambiguous steps
    Steps(steps::Arguments),
    /// Show class dependencies
    Deps(deps::Arguments),
    /// Recover past tasks from history, as a corpus
    Mine(mine::Arguments),
    /// Score the predictions on past tasks
    Evaluate(evaluate::Arguments),
    /// Rebuild the embedded model
    #[cfg(feature = "train")]
    Train(train::Train),
    /// Rewrite the published scores of the default method
    #[cfg(feature = "train")]
    Results(train::Results),
    /// Generate and run mobile GUI tests from a model of an app
    #[cfg(feature = "gui")]
    Mobile(mobile::Arguments),
    /// Repair the locators of GUI tests after a page has changed
    #[cfg(feature = "gui")]
    Locators(Box<locators::Arguments>),
    /// Print a script that completes taiti's arguments in a shell
    Completions(manual::Completions),
    /// Print a manual page
    Man(manual::Man),
}

/// How a command that gave its answer ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Answered,
    /// A gate that the user asked for tripped, or a GUI test failed.
    Failed,
}

/// Runs the command named by the process's arguments.
pub fn main() -> ExitCode {
    // Code may nest up to its stated limit, within helpers that are read within one another. Every core
    // reserves this much, so more would fail under a cap on memory.
    const STACK_SIZE: usize = 16 << 20;
    let matches = command_line().get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_SIZE)
        .build()
        .context("cannot start threads");
    let outcome = formats::require(arguments.format, &matches)
        .and_then(|()| pool?.install(|| run(arguments)));
    match outcome {
        Ok(Outcome::Answered) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

/// Every command and option, as help, completions and the manual show them.
fn command_line() -> clap::Command {
    formats::list_in_help(Arguments::command())
}

fn run(arguments: Arguments) -> Result<Outcome> {
    if let Some(directory) = &arguments.directory {
        std::env::set_current_dir(directory)
            .with_context(|| format!("cannot enter {}", directory.display()))?;
    }
    let format = arguments.format;
    let global = options::Global {
        format,
        use_cache: !arguments.no_cache,
    };
    match arguments.command {
        Command::Demo(arguments) => demo::run(&arguments, global),
        Command::Check(arguments) => check::run(&arguments, global),
        Command::Interface(arguments) => interface::run(&arguments, global),
        Command::Conflicts(arguments) => conflicts::run(&arguments, global),
        Command::Plan(arguments) => plan::run(&arguments, global),
        Command::Steps(arguments) => steps::run(&arguments, global),
        Command::Deps(arguments) => deps::run(&arguments, global),
        Command::Mine(arguments) => mine::run(&arguments, global),
        Command::Evaluate(arguments) => evaluate::run(&arguments, global),
        Command::Completions(arguments) => manual::completions(&arguments, command_line()),
        Command::Man(arguments) => manual::man(&arguments, command_line()),
        #[cfg(feature = "train")]
        Command::Train(arguments) => train::train(&arguments),
        #[cfg(feature = "train")]
        Command::Results(arguments) => train::results(&arguments),
        #[cfg(feature = "gui")]
        Command::Mobile(command) => mobile::run(command, arguments.format),

        #[cfg(feature = "gui")]
        Command::Locators(command) => locators::run(*command, arguments.format),
    }
}
