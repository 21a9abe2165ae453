//! What is known of a task: its words, its tests, its work so far, and the files that may be read.
//!
//! A task is evidence only. What it finally changes is an outcome, which only `study` can name.

mod cucumber;
mod definitions;
mod edits;
mod examples;
mod lazy;
mod named;
mod range;
mod resolve;
mod starts;
mod test;
mod test_changes;
mod test_files;
mod work;

use std::sync::Arc;

use anyhow::{Result, ensure};
pub use definitions::Definition;
pub use edits::{FileEdit, FileEditKind};
use itertools::Itertools;
pub use lazy::LazyTask;
pub use range::Range;
pub use resolve::Resolver;
use serde::{Deserialize, Serialize};
pub use test::{Entry, Step, Test};
pub use test_files::{TestDiff, TestFile};

use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    rails::layout::{Layout, is_feature},
    repo::{
        git::{AuthorKey, Id},
        snapshot::Snapshot,
    },
    syntax::words,
};

#[derive(Clone, Default)]
pub struct Task {
    pub name: String,
    /// The only files that a prediction reads.
    pub snapshot: Snapshot,
    pub layout: Layout,
    /// The newest commit whose history a prediction reads.
    pub base: Option<Id>,
    /// The tests that it adds or changes, or that the user named.
    pub tests: Vec<Test>,
    /// The tests of the base that it deletes.
    pub removed_tests: Vec<Test>,
    /// The step definitions, hooks, helpers and set-up blocks that it adds or changes.
    pub definitions: Vec<Definition>,
    /// The visible edits that are evidence for the rest, in order of path.
    pub edits: Vec<FileEdit>,
    /// The messages of its commits, newest first.
    pub messages: Vec<String>,
    /// Who made its newest commit.
    pub author: Option<AuthorKey>,
    /// The name of its branch.
    pub branch: Option<String>,
    /// A ticket's plain words.
    pub text: Option<String>,
    /// The paths that it has visibly changed so far, in order.
    pub changed: Vec<Arc<str>>,
    /// The commits behind it, unless it has changed nothing yet.
    pub range: Option<Range>,
    pub known: Known,
    /// Whether work that was merged into its branch counts as its own, as in the paper.
    pub counts_merged_work: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// How much of a task's work a prediction may read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Known {
    #[default]
    Code,
    Tests,
    Cucumber,
    Scenarios,
}

/// The files that a prediction covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    #[default]
    All,
    App,
}

impl Task {
    pub fn has_tests(&self) -> bool {
        !(self.tests.is_empty() && self.removed_tests.is_empty() && self.definitions.is_empty())
    }

    /// Whether there is anything to predict from.
    pub fn has_evidence(&self) -> bool {
        self.has_tests() || self.text.is_some() || !self.edits.is_empty()
    }

    /// Whether it has Cucumber's scenarios or step definitions, which the paper's methods need.
    pub fn has_scenarios(&self) -> bool {
        let is_cucumber = |definition: &Definition| self.layout.is_cucumber(&definition.path);
        self.all_tests().any(Test::is_scenario) || self.definitions.iter().any(is_cucumber)
    }

    /// The files that it has edited or that hold its tests, in order.
    pub fn own_files(&self) -> Vec<Arc<str>> {
        let edited = self.edits.iter().map(|edit| &edit.path);
        let paths = edited.chain(self.tests.iter().map(|test| &test.path));
        paths.sorted_unstable().dedup().cloned().collect()
    }

    /// Those of its own files that are read more closely than any snapshot's: its examples, which
    /// are parsed, and its code, in which whatever is missing is noted.
    pub fn files_in_focus(&self) -> Vec<Arc<str>> {
        let mut files = self.own_files();
        files.retain(|path| !self.layout.is_cucumber(path) && path.contains('/'));
        files
    }

    /// The tests that it adds or changes, and then those that it deletes.
    pub fn all_tests(&self) -> impl Iterator<Item = &Test> + Clone {
        self.tests.iter().chain(&self.removed_tests)
    }

    /// Adds a ticket's words, which give even a task without tests something to predict from.
    pub fn describe(&mut self, text: &str) -> Result<()> {
        ensure!(
            words::terms(text).next().is_some(),
            "the ticket has no words to go by; give its title and description"
        );
        self.text = Some(text.trim().to_owned());
        self.diagnostics
            .retain(|diagnostic| diagnostic.kind != DiagnosticKind::NoScenarios);
        Ok(())
    }

    /// Whether it is known already if the task changes `path`, so that there is nothing to predict.
    pub fn is_settled(&self, path: &str) -> bool {
        match self.known {
            _ if self.range.is_none() => false,
            Known::Code | Known::Tests if self.counts_merged_work => self.layout.is_cucumber(path),
            Known::Code => self.has_changed(path),
            known => known.shows(&self.layout, path),
        }
    }

    /// Whether the change to `path` was given as input, so that it is neither predicted nor scored.
    pub fn is_given(&self, path: &str) -> bool {
        self.has_changed(path) && self.is_settled(path)
    }

    pub fn has_changed(&self, path: &str) -> bool {
        self.changed
            .binary_search_by(|own| (**own).cmp(path))
            .is_ok()
    }

    /// Notes which of the files that may hold its tests could not be read.
    fn note_unread(&mut self, files: &[TestFile]) {
        for file in files {
            let Some(why) = file.facts.why_unread() else {
                continue;
            };
            self.diagnostics
                .retain(|diagnostic| !says_why_empty(diagnostic));
            let message = "the task may have tests in the part of this file that was not read";
            let diagnostic = Diagnostic::new(DiagnosticKind::Incomplete, message);
            self.diagnostics.push(diagnostic.at(&*file.path, why.line));
        }
    }
}

/// Whether a diagnostic explains that a task has nothing to predict from.
pub fn says_why_empty(diagnostic: &Diagnostic) -> bool {
    matches!(
        diagnostic.kind,
        DiagnosticKind::NoScenarios | DiagnosticKind::NoSuchTag
    )
}

impl Known {
    /// Whether a prediction may read the task's own version of `path`.
    pub fn shows(self, layout: &Layout, path: &str) -> bool {
        match self {
            Self::Code => true,
            Self::Tests => layout.is_test(path),
            Self::Cucumber => layout.is_cucumber(path),
            Self::Scenarios => layout.is_cucumber(path) && is_feature(path),
        }
    }
}

impl Scope {
    pub fn holds(self, layout: &Layout, path: &str) -> bool {
        match self {
            Self::All => !layout.is_ignored(path),
            Self::App => layout.is_application(path),
        }
    }
}
