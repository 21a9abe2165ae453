//! Jira's and Linear's CSV exports, also after a spreadsheet has saved them again.

use std::{borrow::Cow, sync::LazyLock};

use anyhow::{Context, Result, ensure};
use csv::StringRecord;
use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::{Entry, Priority, Status, values, warning};
use crate::base::diagnostic::Diagnostic;

/// The names of each column that is read, as [`values::keyword`] spells them. The first that a file has
/// is used. Jira repeats a column to give several values.
type Column = &'static [&'static str];
const KEY: Column = &[
    "issuekey",
    "workitemkey",
    "key",
    "id",
    "identifier",
    "issueid",
];
const TITLE: Column = &["summary", "title"];
const DESCRIPTION: Column = &["description"];
const STATUS: Column = &["status", "state"];
const ASSIGNEE: Column = &["assignee"];
const PRIORITY: Column = &["priority"];
const BLOCKED_BY: Column = &["inwardissuelinkblocks", "blockedby"];
const BLOCKS: Column = &["outwardissuelinkblocks", "blocks"];
const POINTS: Column = &[
    "customfieldstorypoints",
    "customfieldstorypointestimate",
    "storypoints",
    "storypointestimate",
    "estimate",
];
/// Jira's, in seconds.
const TIME: Column = &["remainingestimate", "originalestimate"];
/// Jira's: which of "To Do", "In Progress" and "Done" a team's own status stands for.
const STATUS_CATEGORY: Column = &["statuscategory"];
/// These hold a date once the ticket is done, or started.
const FINISHED_AT: Column = &["resolved", "completed", "canceled", "archived"];
const STARTED_AT: Column = &["started"];

/// How far down the header is looked for, since people put titles above it.
const MOST_LINES_ABOVE: usize = 20;

/// Where the row with the columns' names is.
#[derive(Clone, Copy)]
pub struct Header {
    /// In bytes from the start of the file.
    start: usize,
    separator: u8,
}

impl Header {
    /// The first line that names a title column, with another known column unless it is the first line.
    pub fn find(text: &str) -> Option<Self> {
        let mut start = 0;
        for line in text.split_inclusive('\n').take(MOST_LINES_ABOVE) {
            let known_columns = |separator: u8| {
                let names = line.split(char::from(separator)).map(values::keyword);
                let names = names.collect_vec();
                let has = |column: &Column| names.iter().any(|name| column.contains(&&**name));
                let others = [KEY, DESCRIPTION, STATUS, ASSIGNEE, PRIORITY, POINTS];
                let is_alone = start == 0 && !line.starts_with('#') && !line.contains(':');
                let others = others.iter().filter(|column| has(column)).count();
                (has(&TITLE) && (others > 0 || is_alone)).then_some(others)
            };
            // Of separators that do equally well, the last one is taken.
            let separator = b"\t;,"
                .iter()
                .copied()
                .filter_map(|separator| Some((known_columns(separator)?, separator)))
                .max_by_key(|&(columns, _)| columns);
            if let Some((_, separator)) = separator {
                return Some(Self { start, separator });
            }
            start += line.len();
        }
        None
    }
}

pub fn parse(
    text: &str,
    header: Header,
    file: &str,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Entry>> {
    let (above, table) = text.split_at(header.start);
    let table = without_padding(table, header.separator);
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(header.separator)
        .flexible(true)
        .from_reader(table.as_bytes());
    let names = reader.headers()?.iter().map(values::keyword).collect_vec();
    let columns = (0..names.len()).into_group_map_by(|&index| names[index].as_str());
    let columns = FxHashMap::from_iter(columns);

    let mut lines = LineCounter {
        text: &table,
        offset: 0,
        line: above.lines().count() + 1,
    };
    let (mut entries, mut blocked) = (Vec::new(), Vec::new());
    let mut cells = StringRecord::new();
    while reader.read_record(&mut cells)? {
        let start = cells.position().map_or(0, |start| start.byte() as usize);
        let source = &table[start..reader.position().byte() as usize];
        let blank_lines = source.len() - source.trim_start_matches('\n').len();
        let place = format!("{file}:{}", lines.line_at(start + blank_lines));
        check_row(&cells, source, names.len()).context(place.clone())?;
        let row = Row {
            columns: &columns,
            cells: &cells,
        };
        if let Some(entry) = row.entry(&place, diagnostics).context(place)? {
            blocked.extend(row.keys(BLOCKS).map(|later| (later, entry.name.clone())));
            entries.push(entry);
        }
    }

    let mut blockers = blocked.into_iter().into_group_map();
    for entry in &mut entries {
        let more = blockers.remove(&entry.name).unwrap_or_default();
        entry.after = entry.after.drain(..).chain(more).unique().collect();
    }
    Ok(entries)
}

/// Where a space was typed after each separator, a cell's opening quotation mark would count as text.
fn without_padding(table: &str, separator: u8) -> Cow<'_, str> {
    let separator = char::from(separator);
    let header = table.lines().next().unwrap_or_default();
    if header.contains(&format!("{separator} ")) {
        Cow::Owned(table.replace(&format!("{separator} \""), &format!("{separator}\"")))
    } else {
        Cow::Borrowed(table)
    }
}

/// Refuses a row whose cells may have slipped into other columns, or have swallowed the rows below.
fn check_row(cells: &StringRecord, source: &str, width: usize) -> Result<()> {
    let spans_lines = source.trim().contains('\n');
    ensure!(
        !spans_lines || source.matches('"').count().is_multiple_of(2),
        "a quotation mark in this row is not closed"
    );
    ensure!(
        cells.iter().skip(width).all(|cell| cell.trim().is_empty()),
        "this row has more cells than the header; put a text that holds the separator in quotes"
    );
    Ok(())
}

/// Finds the lines of offsets that only grow.
struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl LineCounter<'_> {
    fn line_at(&mut self, offset: usize) -> usize {
        self.line += self.text[self.offset..offset].matches('\n').count();
        self.offset = offset;
        self.line
    }
}

struct Row<'a> {
    columns: &'a FxHashMap<&'a str, Vec<usize>>,
    cells: &'a StringRecord,
}

/// A whole number whose digits a spreadsheet has grouped, such as 28,800.
static GROUPED_DIGITS: LazyLock<Regex> =
    LazyLock::new(|| super::pattern(r"^[0-9]{1,3}([,.'\s][0-9]{3})+$"));

impl Row<'_> {
    /// The cells of a column that are not blank.
    fn all(&self, column: Column) -> impl Iterator<Item = &str> {
        let indexes = column.iter().filter_map(|name| self.columns.get(name));
        let cells = indexes.flatten().filter_map(|&index| self.cells.get(index));
        cells.map(str::trim).filter(|cell| !cell.is_empty())
    }

    fn get(&self, column: Column) -> Option<&str> {
        self.all(column).next()
    }

    /// The tickets that a column of links names.
    fn keys(&self, column: Column) -> impl Iterator<Item = String> {
        let keys = self
            .all(column)
            .flat_map(|cell| cell.split([',', ';', ' ']));
        keys.filter(|key| !key.is_empty()).map(str::to_owned)
    }

    /// `None` for a row that holds no ticket.
    fn entry(&self, place: &str, diagnostics: &mut Vec<Diagnostic>) -> Result<Option<Entry>> {
        let (key, title) = (self.get(KEY), self.get(TITLE));
        let is_total = |cell: &str| matches!(&*values::keyword(cell), "total" | "totals" | "sum");
        match (key, title) {
            (Some(label), None) | (None, Some(label)) if is_total(label) => return Ok(None),
            (None, None) => {
                if self.get(DESCRIPTION).or(self.get(STATUS)).is_some() {
                    diagnostics.push(warning(place, "this row is left out; give it a title"));
                }
                return Ok(None);
            }
            _ => {}
        }
        let mut entry = Entry::of_ticket(
            place.to_owned(),
            key,
            title.unwrap_or_default(),
            self.get(DESCRIPTION).unwrap_or_default(),
        );
        entry.status = self.status().unwrap_or_else(|unknown| {
            let message = format!(
                "the status `{unknown}` is unknown, so {} counts as in progress; write `To Do`, `In \
                 Progress` or `Done`, or export Jira's Status Category too",
                entry.name
            );
            diagnostics.push(warning(place, &message));
            Status::InProgress
        });
        if entry.status == Status::Done {
            return Ok(Some(entry));
        }
        let is_someone = |name: &&str| !name.eq_ignore_ascii_case("unassigned");
        entry.assignees = self
            .all(ASSIGNEE)
            .filter(is_someone)
            .map(values::one_line)
            .collect();
        entry.after = self.keys(BLOCKED_BY).collect();
        entry.estimate = self.estimate()?;
        if let Some(written) = self.get(PRIORITY) {
            entry.priority = Priority::parse(written).unwrap_or_else(|| {
                let message = format!("the priority `{written}` is unknown, and counts as none");
                diagnostics.push(warning(place, &message));
                Priority::default()
            });
        }
        Ok(Some(entry))
    }

    /// The error is a status that is not understood, and that no other column explains.
    fn status(&self) -> Result<Status, &str> {
        let known = |column| self.get(column).and_then(values::status);
        let dated = |column, status| self.get(column).and(Some(status));
        let status = known(STATUS_CATEGORY)
            .or_else(|| known(STATUS))
            .or_else(|| dated(FINISHED_AT, Status::Done))
            .or_else(|| dated(STARTED_AT, Status::InProgress));
        match (status, self.get(STATUS)) {
            (Some(status), _) => Ok(status),
            (None, Some(unknown)) => Err(unknown),
            (None, None) => Ok(Status::Waiting),
        }
    }

    fn estimate(&self) -> Result<Option<f32>> {
        if let Some(points) = self.get(POINTS) {
            return values::estimate(points);
        }
        let Some(time) = self.get(TIME) else {
            return Ok(None);
        };
        let seconds = if GROUPED_DIGITS.is_match(time) {
            time.replace(|character: char| !character.is_ascii_digit(), "")
        } else {
            time.replace(',', ".")
        };
        match seconds.parse::<f32>() {
            Ok(seconds) if seconds.is_finite() && seconds >= 0.0 => {
                Ok(Some(values::days_of_seconds(seconds)))
            }
            _ => values::estimate(time),
        }
    }
}
