//! The paper's way of reading a task, which `--changes paper` selects.
//!
//! A task there is whatever any of its commits changed against any parent, so mainline work that
//! was merged into the branch counts as the task's own.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::{
    repo::{
        git::{Change, Id, Repo},
        snapshot::Tip,
        workspace::Workspace,
    },
    task::{Known, Resolver, Task, TestDiff, TestFile},
};

/// What counts as changed by a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Changes {
    #[default]
    Net,
    Paper,
}

impl Changes {
    /// A resolver that reads tasks in this way.
    pub fn resolver(
        self,
        workspace: &Workspace,
        base: Option<String>,
        known: Known,
    ) -> Resolver<'_> {
        let mut resolver = Resolver::new(workspace, base, known);
        if self == Self::Paper {
            resolver.rereading = Some(reread);
        }
        resolver
    }
}

/// Gives `task` the scenarios that any of its commits touched, as they stand at its tip.
fn reread(workspace: &Workspace, tip: &Tip, task: &mut Task) -> Result<()> {
    let layout = &task.layout;
    let is_visible = |path: &str| task.known.shows(layout, path) && !layout.is_ignored(path);
    let mut diffs = diffs(&workspace.repo, task.base, tip)?;
    let mut changed = changed_paths(&diffs, tip);
    changed.retain(|path| is_visible(path));

    let mut touched = FxHashSet::default();
    for diff in &mut diffs {
        diff.retain(|change| is_visible(&change.path) && layout.is_cucumber(&change.path));
        let tests = TestDiff::read(workspace, diff)?.changes().changed;
        touched.extend(tests.into_iter().map(|test| (test.path, test.name)));
    }
    let paths = touched.iter().map(|(path, _)| path).sorted().dedup();
    let blobs = paths.filter_map(|path| Some((path, task.snapshot.get(path)?.id)));
    let files = TestFile::read_all(workspace, blobs)?;
    let tests = files.iter().flat_map(TestFile::tests);
    task.tests = tests
        .filter(|test| touched.contains(&(test.path.clone(), test.name.clone())))
        .collect();
    task.removed_tests.clear();
    // Here the edits are the answer, so none but Cucumber's may be read.
    task.edits.retain(|edit| layout.is_cucumber(&edit.path));
    task.definitions
        .retain(|definition| layout.is_cucumber(&definition.path));
    task.messages.clear();
    task.author = None;
    task.changed = changed;
    task.counts_merged_work = true;
    Ok(())
}

/// The uncommitted changes, and one diff for each parent of each commit.
pub(super) fn diffs(repo: &Repo, base: Option<Id>, tip: &Tip) -> Result<Vec<Vec<Change>>> {
    let mut diffs = vec![tip.uncommitted()];
    if let Some(commit) = tip.commit {
        for id in repo.commits_between(base, commit)? {
            diffs.extend(repo.changes_against_parents(id)?);
        }
    }
    Ok(diffs)
}

/// The paper counts only the files that exist at the tip.
pub(super) fn changed_paths(diffs: &[Vec<Change>], tip: &Tip) -> Vec<Arc<str>> {
    let paths = diffs.iter().flatten().map(|change| &change.path);
    let existing = paths.filter(|path| tip.snapshot.get(path).is_some());
    existing.sorted_unstable().dedup().cloned().collect()
}
