//! What became of each step of a run.

use serde::Serialize;

use crate::{
    graph::{EdgeId, NodeId},
    gui::{
        mobile::{augmented::Augmented, inspection::Inspection, walk::Test},
        webdriver::Error,
    },
};

pub struct Run {
    /// One outcome for each step of each test.
    pub tests: Vec<Vec<Outcome>>,
    pub findings: Vec<Finding>,
    /// Why the run stopped early.
    pub error: Option<Error>,
}

pub struct Outcome {
    pub edge: EdgeId,
    pub status: Status,
    /// Why the step did not pass, a line for each difference.
    pub reasons: Vec<String>,
    /// The shortest steps found that fail in the same place, from the start.
    pub reproduction: Test,
    pub pictures: Option<Pictures>,
}

/// An inspection that failed on arrival in a state.
pub struct Finding {
    pub inspection: Inspection,
    pub state: NodeId,
    /// The indexes of the test and of the step at which it was made.
    pub test: usize,
    pub step: usize,
    /// `Failed` or `Known`.
    pub status: Status,
    pub reasons: Vec<String>,
    /// The actions that led to the state.
    pub way: Test,
    pub pictures: Pictures,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    /// It failed, but not when the test was played again.
    Flaky,
    /// It failed, as the model's list of known failures says it does.
    Known,
    /// The target cannot do it, or not on this screen.
    Skipped,
    /// The step could not be reached, or the run stopped before it.
    NotRun,
}

/// PNG files. A failed action has only the second.
pub struct Pictures {
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
    pub difference: Option<Vec<u8>>,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Flaky => "flaky",
            Self::Known => "known",
            Self::Skipped => "skipped",
            Self::NotRun => "not run",
        }
    }
}

impl Outcome {
    pub(super) fn new(edge: EdgeId, status: Status, reasons: Vec<String>) -> Self {
        Self {
            edge,
            status,
            reasons,
            reproduction: Vec::new(),
            pictures: None,
        }
    }
}

impl Run {
    /// A run that has not begun.
    pub fn unstarted(tests: &[Test]) -> Self {
        let pending =
            |&edge: &EdgeId| Outcome::new(edge, Status::NotRun, vec!["the run stopped".into()]);
        Self {
            tests: tests
                .iter()
                .map(|test| test.iter().map(pending).collect())
                .collect(),
            findings: Vec::new(),
            error: None,
        }
    }

    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.tests.iter().flatten()
    }

    pub fn skipped_all(&self, app: &Augmented) -> bool {
        self.outcomes()
            .filter(|it| app.is_golden(it.edge))
            .all(|it| it.status == Status::Skipped)
    }

    pub fn passed(&self) -> bool {
        let of_steps = self.outcomes().map(|outcome| outcome.status);
        let mut statuses = of_steps.chain(self.findings.iter().map(|finding| finding.status));
        statuses.all(|status| !matches!(status, Status::Failed | Status::NotRun))
    }
}
