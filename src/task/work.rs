//! Turns a base and a tip into a task, keeping only what `--known` lets a prediction see.

use anyhow::Result;
use itertools::Itertools;

use super::{FileEdit, Known, Range, Resolver, Task, TestDiff, definitions, range::VisibleTip};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    rails::layout::{Layout, is_feature},
    repo::{
        git::{Change, Commit, Id},
        snapshot::{Snapshot, Tip},
    },
};

const MAX_MESSAGES: usize = 30;

impl Resolver<'_> {
    pub(super) fn read_work(&self, base: Option<Id>, tip: &Tip) -> Result<Task> {
        let workspace = self.workspace;
        let before = tip.files_of(&workspace.repo, base)?;
        let mut diff = before.changes_to(&tip.snapshot);
        let has_changes = !diff.is_empty();
        // The layout comes from visible files too, or it would tell of the work that is hidden.
        let layout = if self.known == Known::Code {
            Layout::of(workspace, &tip.snapshot)?
        } else {
            let features = diff.iter().filter(|change| is_feature(&change.path));
            Layout::of(workspace, &overlay(&before, &tip.snapshot, features))?
        };
        let is_visible = |path: &str| self.known.shows(&layout, path);
        diff.retain(|change| is_visible(&change.path));
        let snapshot = overlay(&before, &tip.snapshot, diff.iter());
        diff.retain(|change| !layout.is_ignored(&change.path));

        let of_tests = diff.iter().filter(|change| layout.is_test(&change.path));
        let of_tests = of_tests.cloned().collect_vec();
        let read_tests = || {
            let test_diff = TestDiff::read(workspace, &of_tests)?;
            let definitions = definitions::changed(workspace, &layout, &of_tests)?;
            anyhow::Ok((test_diff.changes(), test_diff.new, definitions))
        };
        let (tests, edits) = rayon::join(read_tests, || FileEdit::read_all(workspace, &diff));
        let (tests, test_files, definitions) = tests?;
        let commits = self.own_commits(base, tip)?;
        let mut task = Task {
            snapshot,
            base,
            tests: tests.changed,
            removed_tests: tests.removed,
            definitions,
            edits: edits?,
            author: commits.first().map(|commit| commit.author),
            messages: commits.into_iter().map(|commit| commit.message).collect(),
            changed: diff.iter().map(|change| change.path.clone()).collect(),
            range: Some(Range {
                tip: VisibleTip::new(tip, is_visible),
                has_changes,
            }),
            known: self.known,
            layout,
            ..Task::default()
        };
        if let Some(reread) = self.rereading {
            reread(workspace, tip, &mut task)?;
        }
        if !task.has_evidence() {
            let message = why_nothing_is_known(&task, tip);
            task.diagnostics
                .push(Diagnostic::new(DiagnosticKind::NoScenarios, message));
        }
        task.note_unread(&test_files);
        Ok(task)
    }

    /// The task's newest commits without its merges, if they may be read.
    fn own_commits(&self, base: Option<Id>, tip: &Tip) -> Result<Vec<Commit>> {
        let (Known::Code, Some(tip)) = (self.known, tip.commit) else {
            return Ok(Vec::new());
        };
        let repo = &self.workspace.repo;
        let ids = repo
            .commits_between(base, tip)?
            .into_iter()
            .take(MAX_MESSAGES);
        let commits = ids.map(|id| repo.commit(id));
        commits
            .filter_ok(|commit| commit.parents.len() < 2)
            .collect()
    }
}

/// The files of `before`, with those that `changes` name as they are in `after`.
fn overlay<'a>(
    before: &Snapshot,
    after: &Snapshot,
    changes: impl Iterator<Item = &'a Change>,
) -> Snapshot {
    let edit = |change: &Change| (change.path.clone(), after.get(&change.path).cloned());
    before.edited(changes.map(edit).collect())
}

fn why_nothing_is_known(task: &Task, tip: &Tip) -> String {
    let has_no_work = task.base == tip.commit || task.known == Known::Code;
    if has_no_work && task.changed.is_empty() {
        return "the task has no work that its base lacks; name a branch or a test with --task, \
                describe it with --text, or give work that is already merged as BASE..TIP"
            .to_owned();
    }
    let base = task.base.map_or("the start".to_owned(), |id| id.short());
    let test = if task.known == Known::Tests {
        "test"
    } else {
        "scenario"
    };
    format!(
        "the task adds or changes no {test} since {base}, so there is nothing to predict from; \
         write one, name one with --task, or describe the task with --text"
    )
}
