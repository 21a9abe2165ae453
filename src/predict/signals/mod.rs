//! The evidence for each file: reach in the code graph, words, relatives and history.
//!
//! Each family of signals reads the task and the analysis of its snapshot, and returns its own
//! columns. Only the files with the most evidence become candidates, and get a row.

mod candidates;
mod columns;
mod history;
mod neighbours;
mod new_files;
mod pages;
mod paths;
mod query;
mod reach;
mod relatives;
mod search;
mod signal;
mod statistics;
mod task_shape;
#[cfg(test)]
mod tests;
mod texts;
mod visitors;

use std::sync::Arc;

pub use candidates::Candidate;
use columns::{Columns, Table};
pub use history::{ChangeHistory, PastChange, Precedents};
pub use neighbours::{Links, Relation};
pub use new_files::{NewKind, is_placeholder};
pub use paths::{FileClass, resource_key};
pub use query::{ByPart, Part, Query};
pub use reach::Reach;
pub use relatives::OwnFile;
pub use signal::{Row, Signal, Topic};
pub use statistics::FileStatistics;
pub use task_shape::MainEvidence;

use crate::{
    rails::{FileId, TextOccurrences, code::Code},
    task::Task,
};

/// All that the model reads of one task. Unlike [`Evidence`], it borrows nothing.
#[derive(Clone, Default)]
pub struct Signals {
    pub candidates: Vec<Candidate>,
    /// One for each candidate, without the signals of [`Topic::Neighbours`].
    pub rows: Vec<Row>,
    pub links: Links,
}

/// The signals of a task, and what they were made from, which reasons are made from too.
pub struct Evidence<'a> {
    pub signals: Signals,
    pub reach: Reach<'a>,
    pub query: Query,
    pub own_files: Vec<OwnFile>,
    /// The files of each page that lacks a text which a new step expects, with that text.
    pub lacking_pages: Vec<(FileId, String)>,
    /// Where the application has each of the query's quotes.
    pub quotes: Vec<Arc<TextOccurrences>>,
    pub precedents: Precedents,
}

impl<'a> Evidence<'a> {
    pub fn gather(
        code: &'a Code,
        statistics: &FileStatistics,
        history: &ChangeHistory,
        task: &Task,
    ) -> Self {
        let app = &*code.app;
        let own_files = OwnFile::of_task(task, app);
        let walk = || {
            let mut reach = Reach::walk(code, statistics, task);
            let columns = reach.columns(task);
            // Following pages adds to the graph, so the flows are worked out first.
            let pages = pages::follow(&mut reach.graph, task);
            (reach, columns, pages)
        };
        let search = || {
            let query = Query::of(task, app);
            let texts = texts::search(&query, code, statistics, &own_files);
            (history.precedents(&query), texts, query)
        };
        let ((reach, reach_columns, pages), (precedents, texts, query)) = rayon::join(walk, search);

        let analogues = relatives::analogues(&own_files, app, statistics);
        let new_files = new_files::propose(task, &reach, &analogues);
        let traits = statistics.paths.iter().map(|traits| &**traits);
        let traits: Vec<_> = traits
            .chain(new_files.iter().map(|file| &file.traits))
            .collect();
        let table = [
            &statistics.columns,
            &history.columns,
            &task_shape::columns(task),
            &reach_columns,
            &pages.columns,
            &visitors::columns(&own_files, app),
            &history.by_author(task.author, statistics),
            &texts.columns,
            &paths::columns(&query, &traits),
            &relatives::columns(&own_files, &analogues, &traits, app, statistics),
            &history.together(&own_files, &reach.step_files(&reach_columns), statistics),
            &history.similar(&precedents, &texts.similar_tests, statistics),
        ];
        let (candidates, rows) =
            candidates::choose(&Table::join(&table), task, app, statistics, &new_files);
        let links = Links::find(&candidates, &traits, statistics, history, &reach);
        Self {
            signals: Signals {
                candidates,
                rows,
                links,
            },
            reach,
            query,
            own_files,
            lacking_pages: pages.lacking,
            quotes: texts.quotes,
            precedents,
        }
    }
}
