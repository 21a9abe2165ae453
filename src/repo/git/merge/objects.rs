//! Makes the commits that a merge needs and the repository lacks, in the scratch repository.

use anyhow::{Context, Result};
use git2::{ObjectType, build::TreeUpdateBuilder};
use itertools::Itertools;
use rayon::prelude::*;

use super::{Hunk, Merger, Request, Tried};
use crate::repo::{
    cache::Key,
    git::{Blob, Edit, Id},
};

/// How many files are merged as one tree, so that every core gets some.
const FILES_PER_TREE: usize = 16;

/// A commit, with any uncommitted changes on top of it.
#[derive(Clone)]
pub struct Side {
    pub commit: Id,
    pub uncommitted: Vec<Edit>,
    /// A commit whose work the uncommitted files already hold, as they do in the middle of a merge.
    pub merging: Option<Id>,
}

impl Side {
    /// Equal for two sides exactly when they have the same files and history.
    pub fn key(&self) -> Key {
        let edits = self.uncommitted.iter().map(|(path, entry)| {
            let file = entry
                .as_ref()
                .map(|entry| (entry.id, i32::from(entry.mode())));
            (path, file)
        });
        Key::of(&(self.commit, self.merging, edits.collect_vec()))
    }
}

impl Merger<'_> {
    /// A commit with all of `side`, as if its uncommitted files had been committed.
    pub fn commit_side(&self, side: &Side) -> Result<Id> {
        if side.uncommitted.is_empty() {
            return Ok(side.commit);
        }
        let handle = self.repo.handle()?;
        let (mut removals, mut additions) = (TreeUpdateBuilder::new(), TreeUpdateBuilder::new());
        for (path, entry) in &side.uncommitted {
            let Some(entry) = entry else {
                removals.remove(&**path)?;
                continue;
            };
            let blob = match self.source.blob(entry.id)? {
                Blob::Bytes(bytes) => handle.blob(&bytes)?,
                // Its id stands in for content that is too large to read, and clashes as a binary file does.
                Blob::TooLarge | Blob::Absent => {
                    handle.blob(&[b"\0", entry.id.as_bytes()].concat())?
                }
            };
            additions.upsert(&**path, blob, entry.mode())?;
        }
        // Removals go first, since a folder may take the place of a file.
        let mut tree = self.repo.find_commit(side.commit)?.tree()?;
        for mut update in [removals, additions] {
            tree = handle.find_tree(update.create_updated(handle, &tree)?)?;
        }
        let parents = [side.commit]
            .into_iter()
            .chain(side.merging)
            .unique()
            .collect_vec();
        self.commit_tree(Id(tree.id()), &parents)
    }

    /// A commit of `tree`. The same arguments always give the same id.
    pub fn commit_tree(&self, tree: Id, parents: &[Id]) -> Result<Id> {
        let mut text = format!("tree {tree}\n");
        let mut time = 0;
        for &parent in parents {
            text += &format!("parent {parent}\n");
            time = time.max(self.repo.commit(parent)?.time);
        }
        for role in ["author", "committer"] {
            text += &format!("{role} taiti <taiti> {time} +0000\n");
        }
        self.write(ObjectType::Commit, format!("{text}\n").as_bytes())
    }

    /// Merges single files apart from any history. Each is given as its base, our version and their
    /// version. The answer for each is `None` where git merges it, and otherwise its clashing hunks.
    pub fn merge_files(
        &self,
        files: &[(Option<Id>, Id, Id)],
    ) -> Result<Vec<Tried<Option<Vec<Hunk>>>>> {
        let request = |files: &[(Option<Id>, Id, Id)]| {
            let base = self.commit_numbered(files.iter().map(|&(base, _, _)| base), &[])?;
            Ok(Request {
                ours: self
                    .commit_numbered(files.iter().map(|&(_, ours, _)| Some(ours)), &[base])?,
                theirs: self
                    .commit_numbered(files.iter().map(|&(_, _, theirs)| Some(theirs)), &[base])?,
                attributes: base,
            })
        };
        let requests: Vec<_> = files
            .par_chunks(FILES_PER_TREE)
            .map(request)
            .collect::<Result<_>>()?;
        let merges = self.merge(&requests)?;
        let outcome = |place: usize| {
            let merged = match &merges[place / FILES_PER_TREE] {
                Ok(merged) => merged,
                Err(cause) => return Ok(Err(cause.clone())),
            };
            let name = numbered_name(place % FILES_PER_TREE);
            let stop = merged.stops.iter().find(|stop| *stop.path == name);
            stop.map(|stop| self.hunks(merged, stop))
                .transpose()
                .map(Ok)
        };
        (0..files.len()).into_par_iter().map(outcome).collect()
    }

    /// A commit whose files are `blobs`, each named by its place among them.
    fn commit_numbered(
        &self,
        blobs: impl Iterator<Item = Option<Id>>,
        parents: &[Id],
    ) -> Result<Id> {
        let mut tree = Vec::new();
        for (place, blob) in blobs.enumerate() {
            if let Some(blob) = blob {
                tree.extend(format!("100644 {}\0", numbered_name(place)).bytes());
                tree.extend(blob.as_bytes());
            }
        }
        self.commit_tree(self.write(ObjectType::Tree, &tree)?, parents)
    }

    fn write(&self, kind: ObjectType, content: &[u8]) -> Result<Id> {
        let id = self.repo.handle()?.odb()?.write(kind, content);
        id.map(Id).context("cannot write to the temporary folder")
    }
}

/// Padded, because a tree lists its names in the order of their bytes.
fn numbered_name(place: usize) -> String {
    format!("{place:04}")
}
