//! Finds a locator's text in a Gherkin step, its table or its example row.

use std::{ops::Range, rc::Rc};

use itertools::Itertools;

use crate::locators::{
    quoting::{Quoting, unescape},
    source::{File, SHARED, Source},
};

/// The one place where the step, its table or its example row says `locator`.
pub fn find(file: &Rc<File>, lines: &[u32], locator: &str, takes_any_text: bool) -> Option<Source> {
    let mut found = Vec::new();
    for &number in lines {
        let (start, text) = file.line(number)?;
        if is_row(file, number) {
            for (column, range) in cells(file, number).filter(|(_, it)| is_cell(file, it, locator)) {
                let Some(placeholder) = placeholder(file, number, column) else { continue };
                let Some(step) = lines.iter().copied().find(|it| says(file, *it, &placeholder) > 0) else {
                    continue;
                };
                let is_shared =
                    outline(file, step, number).map(|it| says(file, it, &placeholder)).sum::<usize>() > 1;
                found.push(if is_shared {
                    Source::fixed(file, number, SHARED)
                } else {
                    Source::at(file, range, Quoting::Cell)
                });
            }
            continue;
        }
        for (at, _) in text.match_indices(locator) {
            let (before, after) = (text[..at].chars().next_back(), text[at + locator.len()..].chars().next());
            let is_outside_quotes = text[..at].matches('"').count() % 2 == 0;
            let quoting = match (before, after) {
                (Some('"'), Some('"')) if !is_outside_quotes => Quoting::Step(before),
                (Some('\''), Some('\'')) if is_outside_quotes => Quoting::Step(before),
                (Some(' '), Some(' ') | None) if is_outside_quotes && takes_any_text => Quoting::Step(None),
                _ => continue,
            };
            found.push(Source::at(file, start + at..start + at + locator.len(), quoting));
        }
        let table = (number + 1..).take_while(|it| is_row(file, *it)).flat_map(|row| cells(file, row));
        found.extend(
            table
                .filter(|(_, it)| is_cell(file, it, locator))
                .map(|(_, it)| Source::at(file, it, Quoting::Cell)),
        );
    }
    match found.len() {
        0 | 1 => found.pop(),
        _ => Some(Source::fixed(file, found[0].line, "the step says the locator's text more than once")),
    }
}

fn is_cell(file: &File, range: &Range<usize>, locator: &str) -> bool {
    unescape(&file.text[range.clone()], |it| matches!(it, '|' | '\\')) == locator
}

/// Each cell's column, and its characters without the padding.
fn cells(file: &File, line: u32) -> impl Iterator<Item = (usize, Range<usize>)> {
    let (start, text) = file.line(line).unwrap_or_default();
    let bars = text.match_indices('|').map(|(at, _)| at).filter(move |at| !text[..*at].ends_with('\\'));
    let trimmed = move |(left, right): (usize, usize)| {
        let from = start + right - text[left + 1..right].trim_start().len();
        from..from + text[left + 1..right].trim().len()
    };
    bars.tuple_windows().map(trimmed).enumerate()
}

fn is_row(file: &File, line: u32) -> bool {
    file.line(line).is_some_and(|(_, text)| text.trim_start().starts_with('|'))
}

fn says(file: &File, line: u32, words: &str) -> usize {
    file.line(line).map_or(0, |(_, text)| text.matches(words).count())
}

/// The `<name>` that a column of an example row fills.
fn placeholder(file: &File, row: u32, column: usize) -> Option<String> {
    let is_blank = |line: &u32| {
        file.line(*line).is_none_or(|(_, it)| it.trim().is_empty() || it.trim_start().starts_with('#'))
    };
    let header = (1..row).rev().filter(|it| !is_blank(it)).take_while(|it| is_row(file, *it)).last()?;
    Some(format!("<{}>", &file.text[cells(file, header).nth(column)?.1]))
}

/// The lines of the outline that has this step and this example row. Keywords come in 80 languages,
/// so its title is known by its shape: it has a colon, and is indented less than the step.
fn outline(file: &File, step: u32, row: u32) -> Range<u32> {
    let text = |line| file.line(line).map_or("", |(_, it)| it);
    let indent = |line| text(line).len() - text(line).trim_start().len();
    let is_title = |line: &u32| {
        indent(*line) < indent(step)
            && text(*line).contains(':')
            && !text(*line).trim_start().starts_with('#')
    };
    (1..step).rfind(is_title).map_or(1, |title| title + 1)..row
}
