//! Collects a suite's tests, up to the most steps that it may have.

use anyhow::{Result, ensure};

use crate::gui::mobile::walk::Test;

pub(super) const MOST_STEPS: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Draft {
    pub tests: Vec<Test>,
    steps: usize,
}

impl Draft {
    /// An empty test is left out.
    pub fn push(&mut self, test: Test) -> Result<()> {
        self.steps += test.len();
        ensure!(
            self.steps <= MOST_STEPS,
            "the suite would have over {MOST_STEPS} steps; split the model, or keep to the default \
             algorithm with `back` among the --features and no --max-steps"
        );
        if !test.is_empty() {
            self.tests.push(test);
        }
        Ok(())
    }
}
