//! The files of a commit, of the work tree, or of one laid over another. Nothing is checked out.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use itertools::{EitherOrBoth, Itertools};

use crate::git::{Change, Entry, Id, Repo, WorkTree};

/// How many symbolic links one path may pass through.
const MAX_LINKS: usize = 40;

/// Ordered by path, and cheap to clone.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Snapshot(Arc<[Entry]>);

impl Snapshot {
    /// `None` is the state before the first commit.
    pub fn of_commit(repo: &Repo, commit: Option<Id>) -> Result<Self> {
        Ok(Self(commit.map(|commit| repo.files(commit)).transpose()?.unwrap_or_default().into()))
    }

    pub fn of_work_tree(repo: &Repo, tree: &WorkTree) -> Result<Self> {
        let (head, edits) = rayon::join(|| Self::of_commit(repo, tree.head), || repo.uncommitted(tree));
        Ok(head?.edited(edits?))
    }

    /// With files replaced, added or (for `None`) removed.
    pub fn edited(&self, edits: impl IntoIterator<Item = (Arc<str>, Option<Entry>)>) -> Self {
        let edits: BTreeMap<_, _> = edits.into_iter().collect();
        let merged = self.0.iter().merge_join_by(edits, |entry, (path, _)| entry.path.cmp(path));
        Self(
            merged
                .filter_map(|it| it.map_any(|kept| Some(kept.clone()), |(_, new)| new).reduce(|_, new| new))
                .collect(),
        )
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|entry| &*entry.path)
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.0.binary_search_by(|entry| (*entry.path).cmp(path)).ok().map(|index| &self.0[index])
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
                let target = repo.text(link.id)?;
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

    pub fn changes_to(&self, new: &Self) -> Vec<Change> {
        let pairs = self.0.iter().merge_join_by(new.0.iter(), |old, new| old.path.cmp(&new.path));
        let differing =
            pairs.filter(|pair| !matches!(pair, EitherOrBoth::Both(old, new) if old.id == new.id));
        differing
            .map(|pair| Change {
                path: pair.reduce(|old, _| old).path.clone(),
                old: pair.left().map(|entry| entry.id),
                new: pair.right().map(|entry| entry.id),
            })
            .collect()
    }
}
