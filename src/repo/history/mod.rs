//! The commits before a task's base. Nothing here can see a later commit.

mod record;
mod subject;

use std::{collections::BinaryHeap, sync::Arc};

use anyhow::Result;
use quick_cache::sync::Cache;
use rayon::prelude::*;
pub use record::{Edit, EditKind, PathKey, Record};
use rustc_hash::{FxHashMap, FxHashSet};
pub use subject::{Subject, lines_without_trailers};

use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    repo::{
        cache::{Key, Store},
        git::{Id, Repo},
    },
};

/// How far back history is read.
pub const DEPTH: usize = 3_000;

/// Keeps the keys of records apart from those of facts.
const RECORD: u8 = u8::MAX;

#[derive(Default)]
pub struct History {
    /// Newest first.
    pub commits: Vec<PastCommit>,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct PastCommit {
    pub id: Id,
    pub record: Arc<Record>,
    /// How many steps along the main line ago it arrived. The commits of one pull request share this.
    pub arrival: usize,
}

impl History {
    pub fn read(
        repo: &Repo,
        store: &Store,
        memo: &Cache<Id, Arc<Record>>,
        base: Option<Id>,
    ) -> Result<Self> {
        // What an incomplete clone says of a commit is not true of it elsewhere.
        let unshared = Store::default();
        let store = if repo.is_complete() { store } else { &unshared };
        let key = |id: Id| Key::new(RECORD, id.as_bytes());

        let mut found: Vec<(Id, Arc<Record>, bool)> = Vec::new();
        store.reading(|stored| {
            let (mut queue, mut waiting, mut seen) = (
                BinaryHeap::new(),
                FxHashMap::default(),
                FxHashSet::default(),
            );
            let mut next = Vec::from_iter(base);
            while found.len() < DEPTH {
                for id in next.drain(..).filter(|&id| seen.insert(id)) {
                    let remembered = || {
                        let record: Arc<Record> = stored(key(id))?.decode()?;
                        memo.insert(id, record.clone());
                        Some(record)
                    };
                    let (record, is_new) = match memo.get(&id).or_else(remembered) {
                        Some(record) => (record, false),
                        None => (Arc::new(Record::outline(repo.commit(id)?)), true),
                    };
                    queue.push((record.time, id));
                    waiting.insert(id, (record, is_new));
                }
                let Some((id, (record, is_new))) =
                    queue.pop().and_then(|(_, id)| waiting.remove_entry(&id))
                else {
                    break;
                };
                next.extend(&record.parents);
                found.push((id, record, is_new));
            }
            anyhow::Ok(())
        })?;

        let fresh = found
            .par_iter_mut()
            .filter(|(_, _, is_new)| *is_new)
            .filter_map(|(id, record, _)| {
                Arc::make_mut(record).read_diff(repo, *id);
                memo.insert(*id, record.clone());
                store.encode(key(*id), record).filter(|_| record.is_whole)
            });
        store.put(&fresh.collect::<Vec<_>>());

        let mut history = Self::default();
        history
            .commits
            .extend(found.into_iter().map(|(id, record, _)| PastCommit {
                id,
                record,
                arrival: usize::MAX,
            }));
        history.find_arrivals();
        if repo.is_shallow() && history.commits.len() < DEPTH {
            let message = format!(
                "history is cut short after {} commits, which weakens the prediction{}",
                history.commits.len(),
                repo.shallow_hint()
            );
            history
                .diagnostics
                .push(Diagnostic::new(DiagnosticKind::ShortHistory, message));
        }
        if history.commits.iter().any(|past| !past.record.is_whole) {
            let message = "this clone lacks old files, which weakens the prediction; bring them with `git \
                fetch --refetch --no-filter`";
            history
                .diagnostics
                .push(Diagnostic::new(DiagnosticKind::ShortHistory, message));
        }
        Ok(history)
    }

    /// Each commit arrived with the oldest commit of the main line that contains it.
    fn find_arrivals(&mut self) {
        let places: FxHashMap<_, _> = self
            .commits
            .iter()
            .enumerate()
            .map(|(place, past)| (past.id, place))
            .collect();
        let first_parent = |&place: &usize| {
            places
                .get(self.commits[place].record.parents.first()?)
                .copied()
        };
        let main_line: Vec<_> =
            std::iter::successors((!places.is_empty()).then_some(0), first_parent).collect();
        for (arrival, &start) in main_line.iter().enumerate().rev() {
            let mut pending = vec![start];
            while let Some(past) = pending.pop().map(|place| &mut self.commits[place]) {
                if past.arrival == usize::MAX {
                    past.arrival = arrival;
                    pending.extend(
                        past.record
                            .parents
                            .iter()
                            .filter_map(|parent| places.get(parent)),
                    );
                }
            }
        }
    }

    /// The files of each commit that is no merge, newest first, under the names that they have now.
    pub fn edits(&self) -> impl Iterator<Item = (&PastCommit, Vec<Edit>)> {
        let mut renamed: FxHashMap<PathKey, PathKey> = FxHashMap::default();
        self.commits
            .iter()
            .filter(|past| !past.record.edits.is_empty())
            .map(move |past| {
                let now = |edit: &Edit| Edit {
                    path: *renamed.get(&edit.path).unwrap_or(&edit.path),
                    ..*edit
                };
                let edits: Vec<_> = past.record.edits.iter().map(now).collect();
                for edit in &edits {
                    if let EditKind::RenamedFrom(old) = edit.kind {
                        renamed.insert(old, edit.path);
                    }
                }
                (past, edits)
            })
    }
}
