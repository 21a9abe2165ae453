//! What one commit did, in a form that depends on the commit alone and so can be cached.

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    rails::layout::{self, is_feature},
    repo::git::{Change, Commit, Id, Repo},
    syntax::{
        line_diff::lines_only_in,
        words::{self, Bag},
    },
};

/// A commit that changes more feature files than this is a reorganisation, whose words say nothing.
const MAX_FEATURES_READ: usize = 12;
const MAX_MESSAGE_LINES: usize = 12;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub parents: Vec<Id>,
    pub time: i64,
    /// Empty for a merge, whose work is in its commits.
    pub edits: Vec<Edit>,
    pub message: Bag,
    /// The words of the Gherkin lines that it added.
    pub gherkin: Bag,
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

impl PathKey {
    pub fn of(path: &str) -> Self {
        Self(xxh3_64(path.as_bytes()))
    }
}

impl Record {
    /// All but the commit's diff, which is enough to walk on.
    pub fn outline(commit: Commit) -> Self {
        let is_trailer = |line: &&str| {
            line.split_once(": ")
                .is_some_and(|(key, _)| key.ends_with("-by"))
        };
        let lines = commit
            .message
            .lines()
            .filter(|line| !is_trailer(line))
            .take(MAX_MESSAGE_LINES);
        let message = lines.flat_map(words::terms).collect();
        Self {
            parents: commit.parents,
            time: commit.time,
            edits: Vec::new(),
            message,
            gherkin: Bag::default(),
            is_whole: true,
        }
    }

    pub fn read_diff(&mut self, repo: &Repo, id: Id) {
        // The first commit adds everything, and so does the oldest one of a shallow clone.
        let [parent] = self.parents[..] else { return };
        let read = repo.changes(Some(parent), id).and_then(|changes| {
            self.edits = edits(&changes);
            added_gherkin(repo, &changes)
        });
        self.is_whole = read.map(|words| self.gherkin = words).is_ok();
    }
}

/// A rename is a deletion and an addition with the same content or, failing that, the same file name.
fn edits(changes: &[Change]) -> Vec<Edit> {
    let deleted = changes.iter().filter(|change| change.new.is_none());
    let mut by_content = deleted
        .clone()
        .map(|change| (change.old, &*change.path))
        .into_group_map();
    let by_name = deleted
        .map(|change| (layout::file_name(layout::stem(&change.path)), &*change.path))
        .into_group_map();
    let edit = |change: &Change| {
        let namesake = || {
            by_name
                .get(layout::file_name(layout::stem(&change.path)))?
                .iter()
                .exactly_one()
                .ok()
                .copied()
        };
        let kind = match (change.old, change.new) {
            (Some(_), Some(_)) => EditKind::Modified,
            (Some(_), None) => EditKind::Deleted,
            (None, new) => match by_content
                .get_mut(&new)
                .and_then(Vec::pop)
                .or_else(namesake)
            {
                Some(old) => EditKind::RenamedFrom(PathKey::of(old)),
                None => EditKind::Added,
            },
        };
        Edit {
            path: PathKey::of(&change.path),
            kind,
        }
    };
    changes.iter().map(edit).collect()
}

fn added_gherkin(repo: &Repo, changes: &[Change]) -> Result<Bag> {
    let features = changes
        .iter()
        .filter(|change| is_feature(&change.path) && change.new.is_some())
        .collect_vec();
    let mut terms = Vec::new();
    for change in features
        .iter()
        .filter(|_| features.len() <= MAX_FEATURES_READ)
    {
        let text = |id: Option<Id>| match id {
            Some(id) => repo.text(id)?.context("a feature file cannot be read"),
            None => Ok(String::new()),
        };
        terms.extend(
            lines_only_in(&text(change.new)?, &text(change.old)?)
                .into_iter()
                .flat_map(words::terms),
        );
    }
    Ok(terms.into_iter().collect())
}
