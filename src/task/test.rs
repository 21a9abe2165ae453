//! A test, whatever framework it is written for.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use crate::{rails::layout::holds_examples, syntax::Name};

/// A scenario, or an example of RSpec or Minitest. In JSON it is only a place and a name.
#[derive(Clone, Debug, Serialize)]
pub struct Test {
    pub path: Arc<str>,
    pub line: u32,
    pub name: String,
    /// The title of its feature, or the titles of the groups around it.
    #[serde(skip)]
    pub group: String,
    #[serde(skip)]
    pub tags: Vec<Name>,
    /// In the order in which they run, so the set-up comes first.
    #[serde(skip)]
    pub steps: Vec<Step>,
    /// The steps that the task takes out of it.
    #[serde(skip)]
    pub dropped_steps: Vec<Step>,
    /// False where the task edits a test that was there.
    #[serde(skip)]
    pub is_added: bool,
    /// A hash of all that it says, apart from where it stands.
    #[serde(skip)]
    pub content: u64,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub line: u32,
    pub text: String,
    /// The cells of the step's table, row by row.
    pub cells: Vec<Name>,
    /// The lines of text that go with the step.
    pub attachment: Option<String>,
    /// Whether it runs before several tests, as a background or a `before` block does.
    pub is_set_up: bool,
    /// Whether it expects something, and does not act.
    pub is_check: bool,
    pub entry: Entry,
    /// Whether the task adds or changes it.
    pub is_new: bool,
}

/// How a step leads into the code graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Its text is matched against the step definitions.
    Sentence,
    /// It is a line of the block of Ruby that starts on `body_line`.
    Code { body_line: u32 },
    /// It was a line of Ruby that the task took out, so only its words are left.
    RemovedCode,
}

impl Test {
    /// Marks as new only the steps that `before` lacks, and notes those that are gone.
    pub(super) fn compare_with(&mut self, before: &Self) {
        let mut unmatched = before.steps.iter().map(Step::content).counts();
        for step in &mut self.steps {
            match unmatched.get_mut(&step.content()) {
                Some(count) if *count > 0 => {
                    *count -= 1;
                    step.is_new = false;
                }
                _ => step.is_new = true,
            }
        }
        let is_gone = |step: &&Step| unmatched[&step.content()] > 0;
        self.dropped_steps = before.steps.iter().filter(is_gone).cloned().collect();
        self.dropped_steps.iter_mut().for_each(Step::mark_removed);
        self.is_added = false;
    }

    /// Whether it is written in Gherkin.
    pub fn is_scenario(&self) -> bool {
        !holds_examples(&self.path)
    }

    /// Its steps without the shared set-up.
    pub fn own_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| !step.is_set_up)
    }
}

impl Step {
    pub(super) fn mark_removed(&mut self) {
        if self.entry != Entry::Sentence {
            self.entry = Entry::RemovedCode;
        }
    }

    fn content(&self) -> (String, Vec<Name>, Option<String>) {
        (
            self.text.clone(),
            self.cells.clone(),
            self.attachment.clone(),
        )
    }
}
