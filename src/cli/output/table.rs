//! Tables and lines of plain text, escaped for the terminal, Markdown or CSV.

use std::io::IsTerminal;

use comfy_table::{ContentArrangement, presets};
use itertools::Itertools;

use super::{Format, printable};

pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        Self {
            header: header.into_iter().map(|cell| cell.to_string()).collect(),
            rows: Vec::new(),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows
            .push(cells.into_iter().map(|cell| cell.to_string()).collect());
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
        table.add_rows(
            self.rows
                .iter()
                .map(|row| row.iter().map(|cell| printable(cell))),
        );
        table
            .column_iter_mut()
            .for_each(|column| _ = column.set_padding((0, 2)));
        if std::io::stdout().is_terminal() {
            table.set_content_arrangement(ContentArrangement::Dynamic);
        }
        table.trim_fmt() + "\n"
    }

    fn markdown(&self) -> String {
        let line = |cells: &[String]| {
            format!(
                "| {} |\n",
                cells.iter().map(|cell| markdown_text(cell)).join(" | ")
            )
        };
        let rule = format!("|{}\n", "---|".repeat(self.header.len()));
        [line(&self.header), rule]
            .into_iter()
            .chain(self.rows.iter().map(|row| line(row)))
            .collect()
    }

    fn csv(&self) -> String {
        // A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads it.
        let inert = |cell: &String| {
            let formula =
                cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err();
            if formula {
                format!("'{cell}")
            } else {
                cell.clone()
            }
        };
        let mut bytes = Vec::new();
        let mut writer = csv::WriterBuilder::new()
            .flexible(true)
            .from_writer(&mut bytes);
        for row in std::iter::once(&self.header).chain(&self.rows) {
            writer
                .write_record(row.iter().map(inert))
                .expect("writing to memory cannot fail");
        }
        drop(writer);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// One line of plain text, escaped as `format` needs.
pub fn line(format: Format, text: &str) -> String {
    let escaped = if format == Format::Markdown {
        markdown_text(text)
    } else {
        text.replace('\n', " ")
    };
    escaped + "\n"
}

/// Escapes `text` for one line of Markdown, in a table cell or not.
fn markdown_text(text: &str) -> String {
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
        assert_eq!(
            render(Format::Markdown, "a|<b>\n*c*"),
            r"| a\|\<b\> \*c\* |"
        );
        assert_eq!(render(Format::Csv, "=1+1,2"), "\"'=1+1,2\"");
        assert_eq!(render(Format::Csv, "-0.5"), "-0.5");
        assert_eq!(render(Format::Table, "\x1b[2J"), r"\u{1b}[2J");
    }
}
