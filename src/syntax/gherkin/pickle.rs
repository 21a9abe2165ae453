//! Scenarios as Cucumber runs them: with their backgrounds, and once for each example row.

use std::{borrow::Cow, iter};

use serde::{Deserialize, Serialize};

use super::{Examples, Feature, Name, Scenario, Step};

/// The most that one file's pickles may take together. Reading stops there, with a problem.
pub const MAX_EXPANDED_BYTES: usize = 16 << 20;

/// One run of a scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pickle<'a> {
    /// Of the example row, or else of the scenario.
    pub line: u32,
    #[serde(borrow)]
    pub tags: Vec<&'a str>,
    /// The backgrounds' first, then the scenario's with their placeholders filled.
    pub steps: Vec<Cow<'a, Step>>,
}

impl Feature {
    pub fn pickles<'a>(&'a self, scenario: &'a Scenario) -> impl Iterator<Item = Pickle<'a>> {
        let plain =
            scenario
                .examples
                .is_empty()
                .then_some((scenario.line, &[][..], Row::default()));
        let rows = scenario.examples.iter().flat_map(
            |Examples {
                 tags, header, rows, ..
             }| {
                rows.iter()
                    .map(|(line, cells)| (*line, &tags[..], Row { header, cells }))
            },
        );
        // Cucumber runs no background for a scenario without steps.
        let backgrounds = if scenario.steps.is_empty() {
            &[][..]
        } else {
            &scenario.backgrounds
        };
        plain.into_iter().chain(rows).map(move |(line, tags, row)| {
            let before = backgrounds
                .iter()
                .flat_map(|&index| &self.backgrounds[index].steps);
            let own = scenario.steps.iter().map(|step| row.fill_step(step));
            Pickle {
                line,
                tags: scenario.tags.iter().chain(tags).map(Name::as_str).collect(),
                steps: before.map(Cow::Borrowed).chain(own).collect(),
            }
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Row<'a> {
    header: &'a [Name],
    cells: &'a [Name],
}

impl Row<'_> {
    fn fill_step(self, step: &Step) -> Cow<'_, Step> {
        let cells = step.table.iter().flatten().map(Name::as_str);
        let mut texts = iter::once(step.text.as_str())
            .chain(step.doc_string.as_deref())
            .chain(cells);
        if self.cells.is_empty() || !texts.any(|text| text.contains('<')) {
            return Cow::Borrowed(step);
        }
        let fill = |text: &str| self.fill(text, true);
        Cow::Owned(Step {
            line: step.line,
            kind: step.kind,
            text: fill(&step.text),
            table: step
                .table
                .iter()
                .map(|row| row.iter().map(|cell| fill(cell).into()).collect())
                .collect(),
            doc_string: step.doc_string.as_deref().map(fill),
        })
    }

    /// Cucumber fills column by column, so a cell may name a later column. With `chain`, that is
    /// followed once: more would let a short row grow exponentially.
    fn fill(self, text: &str, chain: bool) -> String {
        let mut filled = String::with_capacity(text.len());
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('<') {
            filled.push_str(before);
            let found = self.header.iter().zip(self.cells).enumerate().find_map(
                |(column, (name, cell))| {
                    Some((
                        column,
                        cell,
                        after.strip_prefix(name.as_str())?.strip_prefix('>')?,
                    ))
                },
            );
            let Some((column, cell, after_placeholder)) = found else {
                filled.push('<');
                rest = after;
                continue;
            };
            if chain && cell.contains('<') {
                let later = Row {
                    header: &self.header[column + 1..],
                    cells: &self.cells[column + 1..],
                };
                filled.push_str(&later.fill(cell, false));
            } else {
                filled.push_str(cell);
            }
            rest = after_placeholder;
        }
        filled + rest
    }
}

/// An upper bound on the memory and work that one pickle costs, kept up while a file is read.
#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    bytes: usize,
    placeholders: usize,
}

impl Weight {
    pub fn add(&mut self, text: &str) {
        self.bytes += size_of::<Step>() + text.len();
        self.placeholders += count_placeholders(text);
    }

    pub fn filled_with(self, cells: &[Name]) -> usize {
        let once = cells.len() + cells.iter().map(Name::len).max().unwrap_or(0);
        let chained = cells
            .iter()
            .map(|cell| count_placeholders(cell))
            .max()
            .unwrap_or(0);
        self.placeholders
            .saturating_mul(once)
            .saturating_mul(1 + chained)
            .saturating_add(self.bytes)
    }
}

fn count_placeholders(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b'<').count()
}
