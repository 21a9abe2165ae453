//! The lines that a task has added and removed so far.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use crate::{
    base::text,
    repo::{
        git::{Blob, Change, Id},
        workspace::Workspace,
    },
    syntax::line_diff::lines_only_in,
};

/// A task that changes more files than this is known by the lines of the first ones, and by the
/// paths of the rest.
const MAX_FILES_READ: usize = 150;
/// Of a larger edit, only this many added lines and as many removed ones are kept.
const MAX_LINES: usize = 400;
/// A longer line is data or generated code.
const MAX_LINE_BYTES: usize = 400;
/// How many lines above and below an added line are its context.
const CONTEXT_LINES: u32 = 3;

#[derive(Clone)]
pub struct FileEdit {
    pub path: Arc<str>,
    pub kind: FileEditKind,
    /// Trimmed, each with its number in the task's version.
    pub added: Vec<(u32, String)>,
    pub removed: Vec<String>,
    /// The unchanged lines around the changed ones.
    pub context: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileEditKind {
    Modified,
    Added,
    Deleted,
}

impl FileEdit {
    pub(super) fn read_all(workspace: &Workspace, diff: &[Change]) -> Result<Vec<Self>> {
        let read = |(index, change): (usize, &Change)| {
            let mut edit = Self::without_lines(change);
            if index < MAX_FILES_READ
                && !is_generated(&change.path)
                && let Some(old) = text_of(workspace, change.old)?
                && let Some(new) = text_of(workspace, change.new)?
            {
                edit.compare(&old, &new);
            }
            Ok(edit)
        };
        diff.par_iter()
            .enumerate()
            .with_min_len(8)
            .map(read)
            .collect()
    }

    fn without_lines(change: &Change) -> Self {
        let kind = match (change.old, change.new) {
            (None, _) => FileEditKind::Added,
            (_, None) => FileEditKind::Deleted,
            _ => FileEditKind::Modified,
        };
        Self {
            path: change.path.clone(),
            kind,
            added: Vec::new(),
            removed: Vec::new(),
            context: Vec::new(),
        }
    }

    fn compare(&mut self, old: &str, new: &str) {
        let only_in = |these, those| {
            let mut lines = lines_only_in(these, those);
            lines.retain(|(_, line)| line.len() <= MAX_LINE_BYTES);
            lines.truncate(MAX_LINES);
            lines
        };
        let (added, removed) = (only_in(new, old), only_in(old, new));
        let context = lines_around(&added, new).chain(lines_around(&removed, old));
        self.context = context
            .unique()
            .take(MAX_LINES)
            .map(str::to_owned)
            .collect();
        self.added = added
            .into_iter()
            .map(|(number, line)| (number, line.to_owned()))
            .collect();
        self.removed = removed
            .into_iter()
            .map(|(_, line)| line.to_owned())
            .collect();
    }

    /// How many lines it adds and removes.
    pub fn size(&self) -> usize {
        self.added.len() + self.removed.len()
    }
}

/// The lines of `text` near the `changed` ones, which are in order.
fn lines_around<'a>(changed: &[(u32, &str)], text: &'a str) -> impl Iterator<Item = &'a str> {
    let is_near = |number: u32| match changed.binary_search_by_key(&number, |(number, _)| *number) {
        Ok(_) => false,
        Err(next) => changed[next.saturating_sub(1)..]
            .iter()
            .take(2)
            .any(|(other, _)| other.abs_diff(number) <= CONTEXT_LINES),
    };
    let lines = (1..).zip(text.lines().map(str::trim));
    lines
        .filter(move |&(number, line)| line.len() <= MAX_LINE_BYTES && is_near(number))
        .map(|(_, line)| line)
}

fn is_generated(path: &str) -> bool {
    [".lock", "-lock.json", "-lock.yaml", ".svg", ".map"]
        .iter()
        .any(|ending| path.ends_with(ending))
}

/// The text of a blob, which is empty for no blob. `None` if it is binary, too large or absent.
pub(super) fn text_of(workspace: &Workspace, id: Option<Id>) -> Result<Option<String>> {
    let Some(id) = id else {
        return Ok(Some(String::new()));
    };
    let Blob::Bytes(bytes) = workspace.repo.blob(id)? else {
        return Ok(None);
    };
    let text = text::decode(&bytes);
    Ok((!text.contains('\0')).then(|| text::with_line_feeds(&text).into_owned()))
}
