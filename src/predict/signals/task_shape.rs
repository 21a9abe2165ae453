//! The signals of the task itself, which are the same for every file.
//!
//! None measures the repository, since the model would use that to recognise the projects that it
//! learned from.

use itertools::Itertools;

use super::{Columns, Row, Signal};
use crate::{
    rails::layout::Area,
    syntax::words,
    task::{FileEdit, FileEditKind, Known, Task},
};

const ADDING: &str = "add allow create enable implement introduce new support";
const REWORKING: &str =
    "clean delete deprecate drop extract migrate move refactor remove rename replace retire";
const FIXING: &str = "avoid bug correct crash error fix handle prevent typo";

/// The kind of evidence that a row's prediction mainly comes from. Each has a forest of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum MainEvidence {
    Ticket,
    /// Cucumber's tests, or tests that are only planned.
    Scenarios,
    Tests,
    Code,
}

impl MainEvidence {
    pub const COUNT: usize = 4;

    pub fn of(row: &Row) -> Self {
        match row[Signal::Knowledge] as u8 {
            0 => Self::Ticket,
            1..=3 => Self::Scenarios,
            4 => Self::Tests,
            _ => Self::Code,
        }
    }
}

pub fn columns(task: &Task) -> Columns {
    let counts = [
        of_knowledge(task),
        of_tests(task),
        of_words(task),
        of_edits(task),
    ]
    .concat();
    let mut columns = Columns::new(0);
    for (signal, count) in counts {
        columns.set_same(signal, count as f32);
    }
    columns
}

fn of_knowledge(task: &Task) -> Vec<(Signal, usize)> {
    let knowledge = match task.known {
        _ if !task.has_tests() && task.edits.is_empty() => 0,
        _ if task.range.is_none() => 1,
        Known::Scenarios => 2,
        _ if task.counts_merged_work => 3,
        Known::Cucumber => 3,
        Known::Tests => 4,
        Known::Code => 5,
    };
    vec![
        (Signal::Knowledge, knowledge),
        (Signal::CountsMergedWork, task.counts_merged_work.into()),
    ]
}

fn of_tests(task: &Task) -> Vec<(Signal, usize)> {
    let scenarios = task.tests.iter().filter(|test| test.is_scenario()).count();
    let new_steps = task
        .tests
        .iter()
        .flat_map(|test| &test.steps)
        .filter(|step| step.is_new);
    vec![
        (Signal::Scenarios, scenarios),
        (Signal::Examples, task.tests.len() - scenarios),
        (
            Signal::AddedTests,
            task.tests.iter().filter(|test| test.is_added).count(),
        ),
        (Signal::RemovedTests, task.removed_tests.len()),
        (
            Signal::NewSteps,
            new_steps.map(|step| &step.text).unique().count(),
        ),
        (
            Signal::TestFiles,
            task.all_tests().map(|test| &test.path).unique().count(),
        ),
        (Signal::Definitions, task.definitions.len()),
    ]
}

fn of_words(task: &Task) -> Vec<(Signal, usize)> {
    let texts = || task.text.iter().chain(&task.messages).chain(&task.branch);
    let titles: words::Bag = texts()
        .filter_map(|text| text.lines().next())
        .flat_map(words::terms)
        .collect();
    let speaks_of = |verbs: &str| {
        usize::from(
            verbs
                .split(' ')
                .filter_map(words::term)
                .any(|verb| titles.count(verb) > 0),
        )
    };
    vec![
        (
            Signal::TicketWords,
            texts().flat_map(|text| words::split(text)).count(),
        ),
        (Signal::TicketAdds, speaks_of(ADDING)),
        (Signal::TicketReworks, speaks_of(REWORKING)),
        (Signal::TicketFixes, speaks_of(FIXING)),
        (Signal::Commits, task.messages.len()),
    ]
}

fn of_edits(task: &Task) -> Vec<(Signal, usize)> {
    let layout = &task.layout;
    let count =
        |counts: &dyn Fn(&FileEdit) -> bool| task.edits.iter().filter(|edit| counts(edit)).count();
    let tests = count(&|edit| layout.is_test(&edit.path));
    let application =
        count(&|edit| layout.is_application(&edit.path) && !layout.is_test(&edit.path));
    let of_database =
        count(&|edit| matches!(layout.area(&edit.path), Area::Migration | Area::Schema));
    let factories =
        count(&|edit| edit.path.contains("/factories") || edit.path.contains("/fixtures/"));
    let added = || {
        task.edits
            .iter()
            .flat_map(|edit| &edit.added)
            .map(|(_, line)| line)
    };
    let removed = || task.edits.iter().flat_map(|edit| &edit.removed);
    let translates = |line: &&String| {
        [" t(", ".t(", "(t(", "=t(", " t \"", " t '"]
            .iter()
            .any(|call| line.contains(call))
    };
    let translations = added()
        .filter(translates)
        .count()
        .saturating_sub(removed().filter(translates).count());
    vec![
        (Signal::EditedTests, tests),
        (Signal::EditedApplication, application),
        (Signal::EditedOthers, task.edits.len() - tests - application),
        (
            Signal::AddedFiles,
            count(&|edit| edit.kind == FileEditKind::Added),
        ),
        (
            Signal::DeletedFiles,
            count(&|edit| edit.kind == FileEditKind::Deleted),
        ),
        (Signal::AddedLines, added().count()),
        (Signal::RemovedLines, removed().count()),
        (Signal::EditsDatabase, of_database.min(1)),
        (Signal::EditsFactory, factories.min(1)),
        (Signal::AddedTranslations, translations),
    ]
}
