//! Finds which of a commit's added files are its deleted ones under new names.

use std::sync::Arc;

use anyhow::Result;
use git2::{Delta, DiffFile, DiffFindOptions, DiffOptions};

use super::{Change, Id, Repo};

/// How many deleted files each added one is compared with. It bounds the cost of a reorganisation.
const MOST_CANDIDATES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rename {
    pub from: Arc<str>,
    pub to: Arc<str>,
}

impl Repo {
    /// The renames among `changes`, which are what differs between the commits `old` and `new`. A
    /// file counts as renamed when half of its content is kept. Only the deleted and added files
    /// are read, so most commits cost nothing.
    pub fn renames(&self, old: Id, new: Id, changes: &[Change]) -> Result<Vec<Rename>> {
        let deleted = || changes.iter().filter(|change| change.new.is_none());
        let added = || changes.iter().filter(|change| change.old.is_none());
        if deleted().next().is_none() || added().next().is_none() {
            return Ok(Vec::new());
        }
        let mut only_those = DiffOptions::new();
        only_those
            .disable_pathspec_match(true)
            .skip_binary_check(true);
        for change in deleted().chain(added()) {
            only_those.pathspec(&*change.path)?;
        }
        let mut by_content = DiffFindOptions::new();
        by_content.renames(true).rename_limit(MOST_CANDIDATES);

        let (handle, old, new) = (
            self.handle()?,
            self.find_commit(old)?,
            self.find_commit(new)?,
        );
        let compare = |only_those, by_content| {
            let mut diff =
                handle.diff_tree_to_tree(Some(&old.tree()?), Some(&new.tree()?), only_those)?;
            diff.find_similar(by_content)?;
            Ok(diff)
        };
        let diff = compare(Some(&mut only_those), Some(&mut by_content))
            .map_err(|error| self.explain(error))?;
        let path = |file: DiffFile<'_>| {
            String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into()
        };
        let renamed = diff
            .deltas()
            .filter(|delta| delta.status() == Delta::Renamed);
        Ok(renamed
            .map(|delta| Rename {
                from: path(delta.old_file()),
                to: path(delta.new_file()),
            })
            .collect())
    }
}
