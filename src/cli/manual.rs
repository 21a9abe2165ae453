//! `taiti completions` and `taiti man`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Command};
use clap_complete::Shell;

use super::{Outcome, output};

#[derive(Args)]
#[command(after_help = "Examples:
  taiti completions bash > ~/.local/share/bash-completion/completions/taiti
  taiti completions fish > ~/.config/fish/completions/taiti.fish")]
pub struct Completions {
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  taiti man | man -l -\n  taiti man --output ~/.local/share/man/man1"
)]
pub struct Man {
    /// Write a page for every command into DIR instead
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn completions(arguments: &Completions, mut taiti: Command) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut taiti, "taiti", &mut script);
    output::text(&String::from_utf8(script)?).map(|()| Outcome::Answered)
}

pub fn man(arguments: &Man, taiti: Command) -> Result<Outcome> {
    if let Some(folder) = &arguments.output {
        std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(taiti, folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?;
        return Ok(Outcome::Answered);
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(taiti.disable_help_subcommand(true)).render(&mut page)?;
    output::text(&String::from_utf8(page)?).map(|()| Outcome::Answered)
}
