//! What one commit did, in a form that depends on the commit alone and so can be cached.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::subject;
use crate::{
    repo::git::{AuthorKey, Change, Commit, Id, Rename, Repo},
    syntax::words::{self, Bag},
};

const MAX_MESSAGE_LINES: usize = 12;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub parents: Vec<Id>,
    pub time: i64,
    pub author: AuthorKey,
    /// Empty for a merge, whose work is in its commits.
    pub edits: Vec<Edit>,
    pub message: Bag,
    /// What people call it, with the number of its pull request if it has one.
    pub subject: String,
    /// False where a partial clone lacks what it takes to know the rest.
    pub is_whole: bool,
}

/// The hash of a path. History only ever asks whether two paths are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PathKey(#[serde(with = "postcard::fixint::le")] u64);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub path: PathKey,
    pub kind: EditKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum EditKind {
    Added,
    Modified,
    Deleted,
    RenamedFrom(PathKey),
}

impl From<PathKey> for u64 {
    fn from(key: PathKey) -> Self {
        key.0
    }
}

impl PathKey {
    pub fn of(path: &str) -> Self {
        Self(xxh3_64(path.as_bytes()))
    }
}

impl Record {
    /// All but the commit's diff, which is enough to walk on.
    pub fn outline(commit: Commit) -> Self {
        let lines = subject::lines_without_trailers(&commit.message).take(MAX_MESSAGE_LINES);
        let message = lines.flat_map(words::terms).collect();
        Self {
            parents: commit.parents,
            time: commit.time,
            author: commit.author,
            edits: Vec::new(),
            message,
            subject: subject::Subject::of(&commit.message).to_string(),
            is_whole: true,
        }
    }

    pub fn read_diff(&mut self, repo: &Repo, id: Id) {
        // The first commit adds everything, and so does the oldest one of a shallow clone.
        let [parent] = self.parents[..] else { return };
        let Ok(changes) = repo.changes(Some(parent), id) else {
            self.is_whole = false;
            return;
        };
        let renames = repo.renames(parent, id, &changes);
        self.is_whole = renames.is_ok();
        self.edits = edits(&changes, &renames.unwrap_or_default());
    }
}

fn edits(changes: &[Change], renames: &[Rename]) -> Vec<Edit> {
    let old_paths: FxHashMap<_, _> = renames
        .iter()
        .map(|rename| (&rename.to, &rename.from))
        .collect();
    let edit = |change: &Change| {
        let kind = match (change.old, change.new, old_paths.get(&change.path)) {
            (Some(_), Some(_), _) => EditKind::Modified,
            (Some(_), None, _) => EditKind::Deleted,
            (None, _, Some(old)) => EditKind::RenamedFrom(PathKey::of(old)),
            (None, _, None) => EditKind::Added,
        };
        Edit {
            path: PathKey::of(&change.path),
            kind,
        }
    };
    changes.iter().map(edit).collect()
}
