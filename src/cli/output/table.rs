//! Tables and lines of plain text, escaped for the terminal, Markdown or CSV.

use std::io::IsTerminal;

use comfy_table::{ContentArrangement, presets};
use itertools::Itertools;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Format, printable};

/// The columns that narrow output keeps to, in a terminal or not.
const NARROW: usize = 100;
/// The space between two columns.
const GAP: usize = 2;
const INDENT: &str = "    ";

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

    /// Adds a last column, with one of `cells` for each row. Any further rows get an empty cell.
    pub fn add_column(&mut self, name: &str, cells: impl IntoIterator<Item = String>) {
        self.header.push(name.to_owned());
        let mut cells = cells.into_iter();
        for row in &mut self.rows {
            row.push(cells.next().unwrap_or_default());
        }
    }

    /// Markdown and CSV where `format` asks for them, and otherwise aligned columns.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Markdown => self.markdown(),
            Format::Csv => self.csv(),
            _ => self.columns(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// As [`Self::render`], but aligned columns fit a narrow screen. The last column wraps between
    /// words. Where a word would not fit there, the cell goes below its row, so that a path stays whole.
    /// If the other columns alone are too wide, the widest are clipped.
    pub fn render_narrow(&self, format: Format) -> String {
        if matches!(format, Format::Markdown | Format::Csv) {
            return self.render(format);
        }
        let last = self.header.len() - 1;
        let mut widths = (0..last).map(|column| self.width_of(column)).collect_vec();
        let start_of_last =
            |widths: &[usize]| widths.iter().map(|width| width + GAP).sum::<usize>();
        while start_of_last(&widths) + self.header[last].width() > NARROW
            && let Some(widest) = widths.iter_mut().max().filter(|widest| **widest > 1)
        {
            *widest -= 1;
        }
        let margin = " ".repeat(start_of_last(&widths));
        let row = |cells: &Vec<String>| {
            let padded = cells.iter().zip(&widths).map(|(cell, &width)| {
                let cell = clipped(&one_line(cell), width);
                format!(
                    "{cell}{}",
                    " ".repeat((width + GAP).saturating_sub(cell.width()))
                )
            });
            let (start, cell) = (padded.collect::<String>(), one_line(&cells[last]));
            let fits = |word: &str| margin.len() + word.width() <= NARROW;
            // A column that is wrapped more than once is harder to read than a line of its own.
            let beside = cell
                .split_whitespace()
                .all(fits)
                .then(|| wrapped(&cell, &margin));
            match beside.filter(|text| (1..=2).contains(&text.lines().count())) {
                Some(text) => start + &text[margin.len()..],
                None => format!("{}\n{}", start.trim_end(), wrapped(&cell, INDENT)),
            }
        };
        std::iter::once(&self.header)
            .chain(&self.rows)
            .map(row)
            .collect()
    }

    fn width_of(&self, column: usize) -> usize {
        let cells = std::iter::once(&self.header).chain(&self.rows);
        cells
            .map(|cells| one_line(&cells[column]).width())
            .max()
            .unwrap_or(0)
    }

    fn columns(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(&self.header);
        table.add_rows(
            self.rows
                .iter()
                .map(|row| row.iter().map(|cell| printable(cell))),
        );
        for column in table.column_iter_mut() {
            column.set_padding((0, GAP as u16));
        }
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

/// A sentence or two, escaped as `format` needs, and in plain text wrapped to fit a narrow screen.
pub fn prose(format: Format, text: &str) -> String {
    if format == Format::Markdown {
        line(format, text)
    } else {
        wrapped(text, "")
    }
}

/// One item of a list in plain text, wrapped to fit a narrow screen.
pub fn list_item(text: &str) -> String {
    wrapped(text, "  ").replacen(' ', "-", 1)
}

fn one_line(text: &str) -> String {
    printable(&text.replace(['\n', '\t'], " "))
}

/// `text` on as many narrow lines as it needs, each after `indent`. Only a word that is too long for
/// a line of its own is clipped.
fn wrapped(text: &str, indent: &str) -> String {
    let room = NARROW.saturating_sub(indent.len());
    let mut lines: Vec<String> = Vec::new();
    for word in one_line(text).split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + word.width() <= room => *line += &format!(" {word}"),
            _ => lines.push(clipped(word, room)),
        }
    }
    lines
        .iter()
        .map(|line| format!("{indent}{line}\n"))
        .collect()
}

/// `text` in at most `width` columns. The middle goes, because names and paths differ at their ends.
pub fn clipped(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let fitting = |letters: &mut dyn Iterator<Item = char>, room: usize| {
        let mut used = 0;
        let fits = |letter: &char| {
            used += letter.width().unwrap_or(0);
            used <= room
        };
        letters.take_while(fits).collect_vec()
    };
    let start = fitting(&mut text.chars(), width / 2);
    let end = fitting(&mut text.chars().rev(), width.saturating_sub(1) / 2);
    start
        .into_iter()
        .chain(['…'])
        .chain(end.into_iter().rev())
        .collect()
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
    fn a_narrow_table_fits_whatever_its_cells() {
        let mut random = fastrand::Rng::with_seed(5);
        let alphabet = "abc/ é語\n".chars().collect_vec();
        for _ in 0..200 {
            let mut table = Table::new(["a", "b", "c"]);
            let mut cell = || {
                let letters = (0..random.usize(..150)).map(|_| random.choice(&alphabet));
                letters.flatten().collect::<String>()
            };
            table.row([cell(), cell(), cell()]);
            let text = table.render_narrow(Format::Table);
            assert!(text.lines().all(|line| line.width() <= NARROW), "{text}");
        }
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
