//! From what the user typed to a [`Task`].

use std::sync::OnceLock;

use anyhow::{Context, Result, bail};

use super::{
    Known, Task,
    named::{Present, names_test_file},
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    repo::{
        git::{Id, WorkTree},
        snapshot::Tip,
        workspace::Workspace,
    },
};

/// Another way to read the work up to a tip, which a study's protocol may ask for.
pub type Rereading = fn(&Workspace, &Tip, &mut Task) -> Result<()>;

pub struct Resolver<'a> {
    pub workspace: &'a Workspace,
    /// `--base`: where branches start from, and the commit at which scenarios and tickets are read.
    pub base: Option<String>,
    pub known: Known,
    pub rereading: Option<Rereading>,
    /// Whether to read the history before a task's base while its tests are compared, which takes one core.
    pub reads_ahead: bool,
    pub(super) present: OnceLock<Present>,
}

impl<'a> Resolver<'a> {
    pub fn new(workspace: &'a Workspace, base: Option<String>, known: Known) -> Self {
        Self {
            workspace,
            base,
            known,
            rereading: None,
            reads_ahead: false,
            present: OnceLock::new(),
        }
    }

    /// Any form of TASK.
    pub fn task(&self, typed: &str) -> Result<Task> {
        let repo = &self.workspace.repo;
        let typed = typed.trim();
        let named = |task| Task {
            name: typed.to_owned(),
            ..task
        };
        if typed.is_empty() {
            bail!("the task is empty; give a branch, BASE..TIP, a file of tests or a tag");
        }
        let is_file = names_test_file(typed);
        if !is_file
            && let Some((base, tip)) = typed
                .split_once("..")
                .filter(|(_, tip)| !tip.starts_with('/'))
        {
            let end = |name: &str| repo.resolve(if name.is_empty() { "HEAD" } else { name });
            let (from, to) = (end(base)?, end(tip.trim_start_matches('.'))?);
            let from = if tip.starts_with('.') {
                self.fork_point(typed, to, &[from], base)?
            } else {
                from
            };
            return self.between(from, to).map(named);
        }
        // `@` and `@~1` are revisions, while `@story` is none.
        if let Some(tip) = repo.find(typed) {
            return self.branch(typed, tip);
        }
        if !is_file && typed.contains('@') && typed.starts_with(['@', '~', '(', 'n', 'N']) {
            return self.tagged(typed);
        }
        match self.in_files(typed)? {
            Some(task) => Ok(task),
            None if is_file => Err(self.no_such_file(typed)),
            None => Err(repo.resolve(typed).expect_err("it was not found above")),
        }
    }

    /// The current branch, with its uncommitted and untracked files.
    pub fn current(&self) -> Result<Task> {
        match self.workspace.repo.work_tree()? {
            Some(tree) => self.work_tree(&tree),
            None => self.task("HEAD"),
        }
    }

    pub fn work_tree(&self, tree: &WorkTree) -> Result<Task> {
        let name = tree.branch.clone().unwrap_or_else(|| "HEAD".to_owned());
        if tree.is_rebasing {
            let mut task = self.branch(
                &name,
                self.workspace.repo.resolve(&format!("refs/heads/{name}"))?,
            )?;
            let message =
                "a rebase is in progress, so the branch is read as it was before the rebase began";
            task.diagnostics
                .push(Diagnostic::new(DiagnosticKind::Rebasing, message));
            return Ok(task);
        }
        let mut base = tree
            .head
            .map(|head| self.base_of(&name, head))
            .transpose()?;
        // During a merge of the main branch, the work tree already holds the main branch's work.
        if let (Some(own), Some(merging)) = (base, tree.merging) {
            let theirs = self.base_of(&name, merging)?;
            base = Some(
                if self.workspace.repo.merge_base(own, &[theirs])? == Some(own) {
                    theirs
                } else {
                    own
                },
            );
        }
        let task = self.range(base, || Tip::of_work_tree(&self.workspace.repo, tree))?;
        Ok(self.with_name(task, &name))
    }

    pub fn branch(&self, name: &str, tip: Id) -> Result<Task> {
        Ok(self.with_name(self.between(self.base_of(name, tip)?, tip)?, name))
    }

    /// Names a task. The name of a branch is evidence too, unlike any other revision.
    pub(super) fn with_name(&self, mut task: Task, name: &str) -> Task {
        let is_revision = name == "HEAD"
            || name.contains(['~', '^', '@'])
            || name.chars().all(|c| c.is_ascii_hexdigit());
        if !is_revision && self.known == Known::Code && !task.counts_merged_work {
            // What comes before a slash is a remote, a person or a kind of work.
            task.branch = name.rsplit('/').next().map(str::to_owned);
        }
        name.clone_into(&mut task.name);
        task
    }

    pub fn between(&self, base: Id, tip: Id) -> Result<Task> {
        self.range(Some(base), || Tip::of_commit(&self.workspace.repo, tip))
    }

    /// The commit into which tasks will be merged.
    pub fn main_tip(&self) -> Result<Id> {
        self.base.as_ref().map_or_else(
            || self.workspace.main_tip(),
            |base| self.workspace.repo.resolve(base),
        )
    }

    /// The name of what branches start from, and its tips.
    pub fn mainline(&self) -> Result<(String, Vec<Id>)> {
        let repo = &self.workspace.repo;
        if let Some(base) = &self.base {
            return Ok((base.clone(), vec![repo.resolve(base).context("--base")?]));
        }
        let main = self.workspace.main_branch()?;
        let tips = repo.tips_of(&main);
        let tips = if tips.is_empty() {
            vec![repo.resolve(&main).context(".taiti.yml: `main_branch`")?]
        } else {
            tips
        };
        Ok((main, tips))
    }

    fn base_of(&self, name: &str, tip: Id) -> Result<Id> {
        let (main, tips) = self.mainline()?;
        self.fork_point(name, tip, &tips, &main)
    }

    fn fork_point(&self, name: &str, tip: Id, others: &[Id], other_name: &str) -> Result<Id> {
        let repo = &self.workspace.repo;
        repo.merge_base(tip, others)?.with_context(|| {
            let advice = if repo.is_shallow() {
                repo.shallow_hint()
            } else {
                "; name its starting point with --base, or give BASE..TIP"
            };
            format!("`{name}` has no merge base with `{other_name}`{advice}")
        })
    }

    fn range(&self, base: Option<Id>, tip: impl FnOnce() -> Result<Tip> + Send) -> Result<Task> {
        // A fault in history is reported by whoever needs it.
        let history = || self.reads_ahead.then(|| self.workspace.history(base));
        rayon::join(|| self.read_work(base, &tip()?), history).0
    }
}
