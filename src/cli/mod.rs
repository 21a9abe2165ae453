//! The command layer: arguments in, text out. Nothing else prints.

#[cfg(feature = "gui")]
pub mod driver;

#[cfg(feature = "gui")]
mod mobile;

#[cfg(feature = "gui")]
mod locators;

pub mod output;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use output::Format;

/// Predicts from Cucumber tests which files a Rails task will change, and which tasks will collide.
#[derive(Parser)]
#[command(name = "taiti", version, max_term_width = 100)]
struct Arguments {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, global = true, ignore_case = true)]
    format: Format,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Generate and run mobile GUI tests from a model of an app
    #[cfg(feature = "gui")]
    Mobile(mobile::Arguments),

    /// Print the version
    Version,
    /// Repair the locators of GUI tests after a page has changed
    #[cfg(feature = "gui")]
    Locators(locators::Arguments),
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
    match run(Arguments::parse()) {
        Ok(Outcome::Answered) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> Result<Outcome> {
    if let Some(directory) = &arguments.directory {
        std::env::set_current_dir(directory)
            .with_context(|| format!("cannot enter {}", directory.display()))?;
    }
    let _format = arguments.format;
    match arguments.command {
        #[cfg(feature = "gui")]
        Command::Mobile(command) => mobile::run(command, arguments.format),

        #[cfg(feature = "gui")]
        Command::Locators(command) => locators::run(command, arguments.format),
        Command::Version => output::text(env!("CARGO_PKG_VERSION")).map(|()| Outcome::Answered),
    }
}
