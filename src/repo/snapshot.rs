//! The files of a commit, of the work tree, or of one laid over another. Nothing is checked out.

use std::sync::Arc;

use anyhow::Result;
use itertools::{EitherOrBoth, Itertools};

use crate::repo::git::{Change, Edit, Entry, Id, Repo, WorkTree};

/// How many symbolic links one path may pass through.
const MAX_LINKS: usize = 40;

/// Ordered by path, and cheap to clone.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Snapshot(Arc<[Entry]>);

/// Where some work stands: a commit, with any uncommitted changes on top of it.
#[derive(Clone)]
pub struct Tip {
    /// `None` before the first commit.
    pub commit: Option<Id>,
    committed: Snapshot,
    pub snapshot: Snapshot,
}

impl Tip {
    pub fn of_commit(repo: &Repo, commit: Id) -> Result<Self> {
        let snapshot = Snapshot::of_commit(repo, Some(commit))?;
        Ok(Self {
            commit: Some(commit),
            committed: snapshot.clone(),
            snapshot,
        })
    }

    pub fn of_work_tree(repo: &Repo, tree: &WorkTree) -> Result<Self> {
        let (committed, edits) = rayon::join(
            || Snapshot::of_commit(repo, tree.head),
            || repo.uncommitted(tree),
        );
        let committed = committed?;
        Ok(Self {
            commit: tree.head,
            snapshot: committed.edited(edits?),
            committed,
        })
    }

    pub fn uncommitted(&self) -> Vec<Change> {
        self.committed.changes_to(&self.snapshot)
    }

    /// What the work tree has put in the place of its commit's files, a change of mode included.
    pub fn uncommitted_edits(&self) -> Vec<Edit> {
        if Arc::ptr_eq(&self.committed.0, &self.snapshot.0) {
            return Vec::new();
        }
        let edit = |pair: EitherOrBoth<&Entry>| match pair {
            EitherOrBoth::Both(old, new) if old == new => None,
            EitherOrBoth::Left(old) => Some((old.path.clone(), None)),
            EitherOrBoth::Right(new) | EitherOrBoth::Both(_, new) => {
                Some((new.path.clone(), Some(new.clone())))
            }
        };
        self.committed
            .beside(&self.snapshot)
            .filter_map(edit)
            .collect()
    }

    /// The files of another commit. Only the folders in which it differs are read.
    pub fn files_of(&self, repo: &Repo, commit: Option<Id>) -> Result<Snapshot> {
        Ok(self.committed.edited(repo.edits(self.commit, commit)?))
    }
}

impl Snapshot {
    /// `None` is the state before the first commit.
    pub fn of_commit(repo: &Repo, commit: Option<Id>) -> Result<Self> {
        Ok(Self::default().edited(repo.edits(None, commit)?))
    }

    pub fn edited(&self, mut edits: Vec<Edit>) -> Self {
        if edits.is_empty() {
            return self.clone();
        }
        edits.sort_by(|a, b| a.0.cmp(&b.0));
        // `git status` may list a path twice, and two names that are not UTF-8 may read the same.
        edits.dedup_by(|a, b| a.0 == b.0);
        let merged = self
            .0
            .iter()
            .merge_join_by(edits, |entry, (path, _)| entry.path.cmp(path));
        let entry = |pair: EitherOrBoth<&Entry, Edit>| match pair {
            EitherOrBoth::Left(kept) => Some(kept.clone()),
            EitherOrBoth::Right((_, new)) | EitherOrBoth::Both(_, (_, new)) => new,
        };
        Self(merged.filter_map(entry).collect())
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|entry| &*entry.path)
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.0
            .binary_search_by(|entry| (*entry.path).cmp(path))
            .ok()
            .map(|index| &self.0[index])
    }

    /// `folder` ends in a slash.
    pub fn has_folder(&self, folder: &str) -> bool {
        let first = self.0.partition_point(|entry| *entry.path < *folder);
        self.0
            .get(first)
            .is_some_and(|entry| entry.path.starts_with(folder))
    }

    /// Where `path` leads through symbolic links. `None` if it leaves the repository or runs in a circle.
    pub fn follow(&self, repo: &Repo, path: &str) -> Result<Option<String>> {
        let mut pending = path.rsplit('/').map(str::to_owned).collect_vec();
        let (mut reached, mut links) = (Vec::new(), 0);
        while let Some(part) = pending.pop() {
            match &*part {
                "" | "." => {}
                ".." if reached.is_empty() => return Ok(None),
                ".." => _ = reached.pop(),
                _ => reached.push(part),
            }
            if let Some(link) = self.get(&reached.join("/")).filter(|entry| entry.is_link) {
                let Some(target) = repo.text(link.id)? else {
                    return Ok(None);
                };
                links += 1;
                if links > MAX_LINKS || target.starts_with('/') {
                    return Ok(None);
                }
                reached.pop();
                pending.extend(target.rsplit('/').map(str::to_owned));
            }
        }
        Ok(Some(reached.join("/")))
    }

    /// Each path of either snapshot, with its entry in this one and in `other`.
    fn beside<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = EitherOrBoth<&'a Entry>> {
        self.0
            .iter()
            .merge_join_by(other.0.iter(), |own, other| own.path.cmp(&other.path))
    }

    /// The files whose content differs in `new`.
    pub fn changes_to(&self, new: &Self) -> Vec<Change> {
        let differing = self
            .beside(new)
            .filter(|pair| !matches!(pair, EitherOrBoth::Both(old, new) if old.id == new.id));
        differing
            .map(|pair| Change {
                path: pair.reduce(|old, _| old).path.clone(),
                old: pair.left().map(|entry| entry.id),
                new: pair.right().map(|entry| entry.id),
            })
            .collect()
    }
}
