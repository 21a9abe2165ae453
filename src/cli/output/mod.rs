//! Everything that reaches stdout or stderr goes through here, so that users' text stays text.

mod table;

use std::{
    collections::BTreeMap,
    io::{ErrorKind, Write},
};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;
use serde::Serialize;
pub use table::{Table, clipped, line, list_item, prose};

use crate::base::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Markdown,
    Csv,
    Dot,
    Html,
    Svg,
    Junit,
}

impl Format {
    /// Refuses a format that the command does not have, before any work is done.
    pub fn require(self, supported: &[Format]) -> Result<()> {
        let name = |format: &Format| format!("{format:?}").to_lowercase();
        if supported.contains(&self) {
            return Ok(());
        }
        let names = supported.iter().map(name).join(", ");
        Err(anyhow!(
            "this command has no `--format {}`; choose one of {names}",
            name(&self)
        ))
    }
}

/// Prints a result, ending it with a newline. A closed pipe is no error, and leaves the exit
/// status to the command.
pub fn text(text: &str) -> Result<()> {
    print(&printable(text))
}

/// Prints a diff. Unless a terminal shows it, it keeps every byte, or it would not apply to a file
/// with carriage returns.
#[cfg(feature = "gui")]
pub fn patch(diff: &str) -> Result<()> {
    if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        text(&diff.replace("\r\n", "\n"))
    } else {
        print(diff)
    }
}

fn print(text: &str) -> Result<()> {
    let end = if text.ends_with('\n') { "" } else { "\n" };
    let mut stdout = std::io::stdout().lock();
    match write!(stdout, "{text}{end}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the result"),
    }
}

/// Prints `document` as JSON, led by `"schema": 1`.
pub fn json(document: &impl Serialize) -> Result<()> {
    text(&to_json(document)?)
}

pub fn to_json(document: &impl Serialize) -> Result<String> {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u32,
        #[serde(flatten)]
        document: T,
    }
    let json = serde_json::to_string_pretty(&Versioned {
        schema: 1,
        document,
    })?;
    // serde_json leaves DEL and the C1 controls raw, and terminals obey some of them.
    Ok(replace_controls(&json, |control| {
        format!("\\u{:04x}", control as u32)
    }))
}

pub fn diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    const MOST_OF_A_KIND: usize = 10;
    let mut counts = BTreeMap::<_, usize>::new();
    for diagnostic in diagnostics {
        if *counts
            .entry(diagnostic.kind)
            .and_modify(|count| *count += 1)
            .or_insert(1)
            <= MOST_OF_A_KIND
        {
            report(AnsiColor::Yellow, "warning", &diagnostic.to_string());
        }
    }
    for (kind, count) in counts
        .into_iter()
        .filter(|(_, count)| *count > MOST_OF_A_KIND)
    {
        note(&format!(
            "{} more warnings of the kind `{kind}` are in `--format json`",
            count - MOST_OF_A_KIND
        ));
    }
}

pub fn note(message: &str) {
    report(AnsiColor::Cyan, "note", message);
}

pub fn error(error: &anyhow::Error) {
    report(AnsiColor::Red, "error", &format!("{error:#}"));
}

fn report(colour: AnsiColor, label: &str, message: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(
        anstream::stderr(),
        "{style}{label}:{style:#} {}",
        printable(message)
    );
}

fn printable(text: &str) -> String {
    replace_controls(text, |control| control.escape_default().to_string())
}

fn replace_controls(text: &str, escape: impl Fn(char) -> String) -> String {
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            result += &escape(character);
        } else {
            result.push(character);
        }
    }
    result
}

/// A bar on stderr, if that is a terminal.
pub fn progress(total: usize, label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {eta}")
        .expect("the template is valid");
    ProgressBar::new(total as u64)
        .with_style(style)
        .with_message(printable(label))
        .with_finish(ProgressFinish::AndClear)
}

/// Shows the progress of `total` steps, and gives what to call after each.
pub fn steps(total: usize, label: &str) -> Box<dyn Fn() + Sync> {
    let bar = progress(total, label);
    Box::new(move || bar.inc(1))
}
