//! A task: its scenarios, and as much of the repository as a prediction may see.

mod named;
mod range;
mod resolve;
mod tests_changed;

use std::sync::Arc;

use clap::ValueEnum;
use itertools::Itertools;
pub use range::Range;
pub use resolve::Resolver;
use serde::{Deserialize, Serialize};
pub use tests_changed::files_with_changed_scenarios;

use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    rails::layout::{Layout, is_feature},
    repo::{git::Id, snapshot::Snapshot},
    syntax::{
        Facts, Name,
        gherkin::{self, Feature},
        words,
    },
};

/// How much of a task's work a prediction may read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Known {
    /// Everything at the task's tip
    #[default]
    Code,
    /// Cucumber's folder at the tip, and all else at the base
    Tests,
    /// Feature files at the tip, and all else at the base
    Scenarios,
}

/// What counts as changed by a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Changes {
    /// What differs between base and tip
    #[default]
    Net,
    /// What any commit changed against any parent, even in merged mainline work
    Paper,
}

/// The files that a prediction covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Every tracked file
    #[default]
    All,
    /// Ruby under app/ and lib/, and HTML views
    App,
}

#[derive(Clone, Default)]
pub struct Task {
    pub name: String,
    /// The only files that a prediction reads.
    pub snapshot: Snapshot,
    pub layout: Layout,
    /// The newest commit whose history a prediction reads.
    pub base: Option<Id>,
    pub scenarios: Vec<Scenario>,
    /// Scenarios of the base that the task deletes.
    pub removed: Vec<Scenario>,
    /// Step definitions, hooks and helpers that the task adds or changes: the file, and the first line.
    pub definitions: Vec<(Arc<str>, u32)>,
    /// The lines that it adds to or removes from Cucumber's Ruby.
    pub test_lines: Vec<String>,
    /// A ticket's plain words.
    pub text: Option<String>,
    /// What it has visibly changed so far, in order. Outside Cucumber's folder this is the answer, and no signal.
    pub changed: Vec<Arc<str>>,
    /// The commits behind it, unless it has changed nothing yet.
    pub range: Option<Range>,
    pub known: Known,
    pub changes: Changes,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Scenario {
    pub path: Arc<str>,
    pub line: u32,
    pub name: String,
    #[serde(skip)]
    pub feature_name: String,
    #[serde(skip)]
    pub tags: Vec<Name>,
    /// The background's first, with outlines filled in.
    #[serde(skip)]
    pub steps: Vec<Step>,
    /// The steps that the task takes out of it.
    #[serde(skip)]
    pub dropped: Vec<gherkin::Step>,
    /// False where the task edits a scenario that was there.
    #[serde(skip)]
    pub is_added: bool,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub gherkin: gherkin::Step,
    pub is_new: bool,
    pub is_background: bool,
}

impl Task {
    /// Whether there is anything to predict from.
    pub fn has_tests(&self) -> bool {
        !(self.scenarios.is_empty() && self.removed.is_empty() && self.definitions.is_empty())
    }

    /// Notes which of the files that may hold its scenarios could not be read.
    fn drawn_from(mut self, features: &[(Arc<str>, Arc<Facts>)]) -> Self {
        for (path, why) in features
            .iter()
            .filter_map(|(path, facts)| Some((path, facts.why_unread()?)))
        {
            let message = "the task may have scenarios in the part of this file that was not read";
            self.diagnostics.retain(|it| {
                !matches!(
                    it.kind,
                    DiagnosticKind::NoScenarios | DiagnosticKind::NoSuchTag
                )
            });
            self.diagnostics
                .push(Diagnostic::new(DiagnosticKind::Incomplete, message).at(&**path, why.line));
        }
        self
    }

    /// Adds a ticket's words, which give even a task without scenarios something to predict from.
    pub fn describe(&mut self, text: &str) -> anyhow::Result<()> {
        anyhow::ensure!(
            words::terms(text).next().is_some(),
            "the ticket has no words to go by; give its title and description"
        );
        self.text = Some(text.trim().to_owned());
        self.diagnostics
            .retain(|it| it.kind != DiagnosticKind::NoScenarios);
        Ok(())
    }

    /// Whether the task's tests already say if it changes `path`, so that there is nothing to predict.
    pub fn is_settled(&self, path: &str) -> bool {
        self.range.is_some()
            && self.layout.is_cucumber(path)
            && (self.known != Known::Scenarios || is_feature(path))
    }

    /// Whether the change to `path` was given as input, so that it is neither predicted nor scored.
    pub fn is_given(&self, path: &str) -> bool {
        self.layout.is_cucumber(path)
            && self.changed.binary_search_by(|it| (**it).cmp(path)).is_ok()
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

impl Scenario {
    /// `scenario` with the rows of examples that `keep` accepts, and every step of its own counted as new.
    fn new(
        path: &Arc<str>,
        feature: &Feature,
        scenario: &gherkin::Scenario,
        keep: impl Fn(&gherkin::Pickle<'_>) -> bool,
    ) -> Self {
        let steps = feature
            .pickles(scenario)
            .filter(keep)
            .flat_map(|pickle| pickle.steps)
            .unique();
        let step = |step: gherkin::Step| {
            let is_background = step.line < scenario.line;
            Step {
                gherkin: step,
                is_new: !is_background,
                is_background,
            }
        };
        Self {
            path: path.clone(),
            line: scenario.line,
            name: scenario.name.clone(),
            feature_name: feature.name.clone(),
            tags: scenario
                .tags
                .iter()
                .chain(scenario.examples.iter().flat_map(|it| &it.tags))
                .cloned()
                .collect(),
            steps: steps.map(|it| step(it.into_owned())).collect(),
            dropped: Vec::new(),
            is_added: true,
        }
    }

    /// Marks as new only the steps that `before` lacks.
    fn compare_with(&mut self, before: &Self) {
        let content = |step: &'_ Step| {
            (
                step.gherkin.text.clone(),
                step.gherkin.table.clone(),
                step.gherkin.doc_string.clone(),
            )
        };
        let mut old = before.steps.iter().map(content).counts();
        for step in &mut self.steps {
            let left = old.get_mut(&content(step)).filter(|count| **count > 0);
            step.is_new = left.map(|count| *count -= 1).is_none();
        }
        self.dropped = before
            .steps
            .iter()
            .filter(|step| old[&content(step)] > 0)
            .map(|step| step.gherkin.clone())
            .collect();
        self.is_added = false;
    }
}
