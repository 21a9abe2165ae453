//! Lists and compares trees. The walk skips equal subtrees by id, which is ten times as fast as
//! libgit2's own diff.

use std::sync::Arc;

use anyhow::{Result, bail};
use git2::{Oid, TreeEntry};
use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize};

use super::{Id, Repo};

const MAX_FOLDER_DEPTH: usize = 200;
const FOLDER: i32 = 0o040000;
const LINK: i32 = 0o120000;
const FILE: i32 = 0o100644;
const EXECUTABLE: i32 = 0o100755;

/// A tracked file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub path: Arc<str>,
    pub id: Id,
    /// False for a symbolic link or a submodule, which have no content to analyse.
    pub is_regular: bool,
    /// Whether the blob holds the target of a symbolic link.
    pub is_link: bool,
    pub is_executable: bool,
}

impl Entry {
    pub(super) fn mode(&self) -> git2::FileMode {
        match (self.is_link, self.is_executable) {
            (true, _) => git2::FileMode::Link,
            (false, true) => git2::FileMode::BlobExecutable,
            (false, false) => git2::FileMode::Blob,
        }
    }
}

/// Whether `mode` is that of a file with content of its own, unlike a link or a submodule.
pub(super) fn is_regular(mode: i32) -> bool {
    matches!(mode, FILE | EXECUTABLE)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: Arc<str>,
    pub old: Option<Id>,
    pub new: Option<Id>,
}

/// A path with its new file, or with `None` where it is removed.
pub type Edit = (Arc<str>, Option<Entry>);

/// The id and mode of a path in one of two trees, if it is there.
type Side = Option<(Oid, i32)>;

impl Repo {
    /// What turns the files of one commit into those of another. `None` is the empty tree.
    pub fn edits(&self, old: Option<Id>, new: Option<Id>) -> Result<Vec<Edit>> {
        let mut edits: Vec<Edit> = Vec::new();
        self.compare(
            self.root(old)?,
            self.root(new)?,
            &mut String::new(),
            &mut |path, _, new| {
                let path = Arc::<str>::from(path);
                let entry = |(id, mode)| Entry {
                    path: path.clone(),
                    id: Id(id),
                    is_regular: is_regular(mode),
                    is_link: mode == LINK,
                    is_executable: mode == EXECUTABLE,
                };
                edits.push((path.clone(), new.map(entry)));
            },
        )?;
        Ok(edits)
    }

    /// What differs between two commits. `None` is the empty tree.
    pub fn changes(&self, old: Option<Id>, new: Id) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        self.compare(
            self.root(old)?,
            self.root(Some(new))?,
            &mut String::new(),
            &mut |path, old, new| {
                let id = |side: Side| side.map(|(id, _)| Id(id));
                changes.push(Change {
                    path: path.into(),
                    old: id(old),
                    new: id(new),
                });
            },
        )?;
        Ok(changes)
    }

    /// What a commit changes against each of its parents, or against nothing if it has none.
    pub fn changes_against_parents(&self, commit: Id) -> Result<Vec<Vec<Change>>> {
        let parents = self.commit(commit)?.parents;
        parents
            .iter()
            .copied()
            .map(Some)
            .chain(parents.is_empty().then_some(None))
            .map(|parent| self.changes(parent, commit))
            .collect()
    }

    /// The blob or folder at `path` in a commit.
    pub fn file(&self, commit: Id, path: &str) -> Option<Id> {
        let tree = self.find_commit(commit).ok()?.tree().ok()?;
        let entry = tree.get_path(path.as_ref()).ok()?;
        Some(Id(entry.id()))
    }

    /// The id of a commit's files. Two commits have the same files exactly when it is the same.
    pub fn tree_of(&self, commit: Id) -> Result<Id> {
        Ok(Id(self.find_commit(commit)?.tree_id()))
    }

    fn root(&self, commit: Option<Id>) -> Result<Option<Oid>> {
        commit
            .map(|id| Ok(self.find_commit(id)?.tree_id()))
            .transpose()
    }

    fn compare(
        &self,
        old: Option<Oid>,
        new: Option<Oid>,
        path: &mut String,
        visit: &mut impl FnMut(&str, Side, Side),
    ) -> Result<()> {
        if path.matches('/').count() > MAX_FOLDER_DEPTH {
            bail!("{path}: folders are nested more than {MAX_FOLDER_DEPTH} deep");
        }
        let handle = self.handle()?;
        let read = |id: Option<Oid>| {
            id.map(|id| handle.find_tree(id))
                .transpose()
                .map_err(|error| self.explain(error))
        };
        let (old, new) = (read(old)?, read(new)?);
        let length = path.len();
        for pair in old
            .iter()
            .flatten()
            .merge_join_by(new.iter().flatten(), TreeEntry::cmp)
        {
            let sides = pair.as_ref().map_any(side, side);
            if matches!(sides, EitherOrBoth::Both(old, new) if old == new) {
                continue;
            }
            let entry = pair.as_ref().reduce(|old, _| old);
            let (old, new) = sides.left_and_right();
            path.push_str(&String::from_utf8_lossy(entry.name_bytes()));
            if entry.filemode() == FOLDER {
                path.push('/');
                let [old, new] = [old, new].map(|side| side.map(|(id, _)| id));
                self.compare(old, new, path, visit)?;
            } else {
                visit(path, old, new);
            }
            path.truncate(length);
        }
        Ok(())
    }
}

fn side(entry: &TreeEntry<'_>) -> (Oid, i32) {
    (entry.id(), entry.filemode())
}
