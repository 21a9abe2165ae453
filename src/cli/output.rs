//! Everything that reaches stdout or stderr goes through here, so that users' text stays text.

use std::{
    collections::BTreeMap,
    io::{ErrorKind, IsTerminal, Write},
};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use comfy_table::{ContentArrangement, presets};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;
use serde::Serialize;

use crate::diagnostic::Diagnostic;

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
        Err(anyhow!("this command has no `--format {}`; choose one of {names}", name(&self)))
    }
}

/// Prints a result, ending it with a newline. A closed pipe is no error, and leaves the exit
/// status to the command.
pub fn text(text: &str) -> Result<()> {
    print(&printable(text))
}

/// Prints a diff. Unless a terminal shows it, it keeps every byte, or it would not apply to a file
/// with carriage returns.
pub fn patch(diff: &str) -> Result<()> {
    if std::io::stdout().is_terminal() { text(&diff.replace("\r\n", "\n")) } else { print(diff) }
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
    let json = serde_json::to_string_pretty(&Versioned { schema: 1, document })?;
    // serde_json leaves DEL and the C1 controls raw, and terminals obey some of them.
    Ok(replace_controls(&json, |control| format!("\\u{:04x}", control as u32)))
}

pub fn diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    const MOST_OF_A_KIND: usize = 10;
    let mut counts = BTreeMap::<_, usize>::new();
    for diagnostic in diagnostics {
        if *counts.entry(diagnostic.kind).and_modify(|count| *count += 1).or_insert(1) <= MOST_OF_A_KIND {
            report(AnsiColor::Yellow, "warning", &diagnostic.to_string());
        }
    }
    for (kind, count) in counts.into_iter().filter(|(_, count)| *count > MOST_OF_A_KIND) {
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
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(message));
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

/// Rows of plain text, for the terminal, Markdown or CSV.
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { header: header.into_iter().map(|cell| cell.to_string()).collect(), rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    /// Markdown and CSV where `format` asks for them, and otherwise aligned columns.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Markdown => self.markdown(),
            Format::Csv => self.csv(),
            _ => self.columns(),
        }
    }

    fn columns(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(&self.header);
        table.add_rows(self.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
        table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
        if std::io::stdout().is_terminal() {
            table.set_content_arrangement(ContentArrangement::Dynamic);
        }
        table.trim_fmt() + "\n"
    }

    fn markdown(&self) -> String {
        let line =
            |cells: &[String]| format!("| {} |\n", cells.iter().map(|cell| markdown_text(cell)).join(" | "));
        let rule = format!("|{}\n", "---|".repeat(self.header.len()));
        [line(&self.header), rule].into_iter().chain(self.rows.iter().map(|row| line(row))).collect()
    }

    fn csv(&self) -> String {
        // A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads it.
        let inert = |cell: &String| {
            let formula = cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err();
            if formula { format!("'{cell}") } else { cell.clone() }
        };
        let mut bytes = Vec::new();
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(&mut bytes);
        for row in std::iter::once(&self.header).chain(&self.rows) {
            writer.write_record(row.iter().map(inert)).expect("writing to memory cannot fail");
        }
        drop(writer);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// One line of plain text, escaped as `format` needs.
pub fn line(format: Format, text: &str) -> String {
    let escaped = if format == Format::Markdown { markdown_text(text) } else { text.replace('\n', " ") };
    escaped + "\n"
}

/// Fills an HTML or SVG template, escaping every value.
pub fn markup(template: &str, context: &impl Serialize) -> Result<String> {
    Ok(minijinja::Environment::new().render_named_str(
        "page.html",
        template,
        minijinja::value::Serde(context),
    )?)
}

/// A bar on stderr, if that is a terminal.
pub fn progress(total: usize, label: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {eta}").expect("the template is valid");
    ProgressBar::new(total as u64)
        .with_style(style)
        .with_message(printable(label))
        .with_finish(ProgressFinish::AndClear)
}

/// Escapes `text` for one line of Markdown, in a table cell or not.
pub fn markdown_text(text: &str) -> String {
    let mut result = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\r' => result.push(' '),
            // GitHub notifies whoever follows an at sign, even an escaped one.
            '@' => result += "@&#8203;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '#' | '$' => {
                result.extend(['\\', character]);
            }
            _ => result.push(character),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(format: Format, cell: &str) -> String {
        let mut table = Table::new(["name"]);
        table.row([cell]);
        table.render(format).lines().last().unwrap().to_owned()
    }

    #[test]
    fn cells_stay_text() {
        assert_eq!(render(Format::Markdown, "a|<b>\n*c*"), r"| a\|\<b\> \*c\* |");
        assert_eq!(render(Format::Csv, "=1+1,2"), "\"'=1+1,2\"");
        assert_eq!(render(Format::Csv, "-0.5"), "-0.5");
        assert_eq!(render(Format::Table, "\x1b[2J"), r"\u{1b}[2J");
    }
}
