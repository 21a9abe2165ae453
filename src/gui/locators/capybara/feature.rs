//! Finds a locator's text in a Gherkin step, its table or its example row.

use std::{ops::Range, rc::Rc};

use crate::{
    base::table_row,
    gui::locators::{
        quoting::Quoting,
        source::{File, SHARED, Source},
    },
};

/// The one place where the step, its table or its example row says `locator`.
pub fn find(file: &Rc<File>, lines: &[u32], locator: &str, takes_any_text: bool) -> Option<Source> {
    let mut found = Vec::new();
    for &line in lines {
        if is_row(file, line) {
            found.extend(in_example(file, line, lines, locator));
        } else {
            found.extend(in_step(file, line, locator, takes_any_text));
            found.extend(in_table(file, line, locator));
        }
    }
    match found.len() {
        0 | 1 => found.pop(),
        _ => Some(Source::fixed(
            file,
            found[0].line,
            "the step says the locator's text more than once",
        )),
    }
}

/// The cells of an example row that fill the step, which is on one of `lines`.
fn in_example(file: &Rc<File>, row: u32, lines: &[u32], locator: &str) -> Vec<Source> {
    let source = |(column, range)| {
        let placeholder = placeholder(file, row, column)?;
        let step = lines
            .iter()
            .copied()
            .find(|&line| says(file, line, &placeholder) > 0)?;
        let uses: usize = outline(file, step, row)
            .map(|line| says(file, line, &placeholder))
            .sum();
        Some(if uses > 1 {
            Source::fixed(file, row, SHARED)
        } else {
            Source::at(file, range, Quoting::Cell)
        })
    };
    cells(file, row)
        .filter(|(_, range)| is_cell(file, range, locator))
        .filter_map(source)
        .collect()
}

/// Between quotes, or as bare words where the step's pattern `takes_any_text`.
fn in_step(file: &Rc<File>, step: u32, locator: &str, takes_any_text: bool) -> Vec<Source> {
    let (start, text) = file.line(step).unwrap_or_default();
    let source = |(at, _)| {
        let (before, after) = (
            text[..at].chars().next_back(),
            text[at + locator.len()..].chars().next(),
        );
        let is_outside_quotes = text[..at].matches('"').count() % 2 == 0;
        let quote = match (before, after) {
            (Some('"'), Some('"')) if !is_outside_quotes => before,
            (Some('\''), Some('\'')) if is_outside_quotes => before,
            (Some(' '), Some(' ') | None) if is_outside_quotes && takes_any_text => None,
            _ => return None,
        };
        Some(Source::at(
            file,
            start + at..start + at + locator.len(),
            Quoting::Step(quote),
        ))
    };
    text.match_indices(locator).filter_map(source).collect()
}

fn in_table(file: &Rc<File>, step: u32, locator: &str) -> Vec<Source> {
    let rows = (step + 1..)
        .filter(|&line| !is_blank(file, line))
        .take_while(|&line| is_row(file, line));
    let ranges = rows
        .flat_map(|row| cells(file, row))
        .map(|(_, range)| range);
    ranges
        .filter(|range| is_cell(file, range, locator))
        .map(|range| Source::at(file, range, Quoting::Cell))
        .collect()
}

fn is_cell(file: &File, range: &Range<usize>, locator: &str) -> bool {
    table_row::unescape(&file.text[range.clone()]) == locator
}

/// Each cell's column, and its place in the file.
fn cells(file: &File, line: u32) -> impl Iterator<Item = (usize, Range<usize>)> {
    let (start, text) = file.line(line).unwrap_or_default();
    let in_file = move |cell: Range<usize>| start + cell.start..start + cell.end;
    table_row::cell_ranges(text)
        .into_iter()
        .map(in_file)
        .enumerate()
}

fn is_row(file: &File, line: u32) -> bool {
    file.line(line)
        .is_some_and(|(_, text)| text.trim_start().starts_with('|'))
}

/// Whether the line is empty or a comment, as lines inside a table may be.
fn is_blank(file: &File, line: u32) -> bool {
    file.line(line)
        .is_some_and(|(_, text)| text.trim().is_empty() || text.trim_start().starts_with('#'))
}

fn says(file: &File, line: u32, words: &str) -> usize {
    file.line(line)
        .map_or(0, |(_, text)| text.matches(words).count())
}

/// The `<name>` that a column of an example row fills.
fn placeholder(file: &File, row: u32, column: usize) -> Option<String> {
    let header = (1..row)
        .rev()
        .filter(|line| !is_blank(file, *line))
        .take_while(|line| is_row(file, *line))
        .last()?;
    let (_, name) = cells(file, header).nth(column)?;
    Some(format!("<{}>", &file.text[name]))
}

/// The lines of the outline that has this step and this example row. Keywords come in 80 languages,
/// so its title is known by its shape: it has a colon, and is indented less than the step.
fn outline(file: &File, step: u32, row: u32) -> Range<u32> {
    let text = |line| file.line(line).map_or("", |(_, text)| text);
    let indent = |line| text(line).len() - text(line).trim_start().len();
    let is_title = |line: &u32| {
        indent(*line) < indent(step)
            && text(*line).contains(':')
            && !text(*line).trim_start().starts_with('#')
    };
    (1..step).rfind(is_title).map_or(1, |title| title + 1)..row
}
