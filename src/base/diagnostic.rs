//! What could not be analysed, with its place.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A problem that did not stop the command but bears on its answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    pub path: Option<String>,
    /// Counted from 1.
    pub line: Option<u32>,
    /// The cause, and what to do next.
    pub message: String,
}

/// What a diagnostic is about. The names, in `snake_case`, are part of the JSON and must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DiagnosticKind {
    // Reading code and predicting.
    /// A file could not be read in full.
    Syntax,
    /// No definition matches a step.
    UndefinedStep,
    /// A step definition's pattern cannot be used.
    StepPattern,
    /// A route could not be worked out.
    UnknownRoute,
    /// Something was left out at one of the stated limits.
    Limit,
    /// A task has no tests to predict from.
    NoScenarios,
    /// No scenario has the tag that names a task.
    NoSuchTag,
    /// A prediction has no files.
    Empty,
    /// A prediction comes from a ticket's words alone.
    LessCertain,
    /// The clone is shallow or partial.
    ShortHistory,
    /// A task could not be analysed at all.
    NotAnalysed,
    /// A task may need something that could not be read.
    Incomplete,
    /// The model was trained on the tasks that it is being scored on.
    InSample,

    // Branches and merges.
    /// Branches were left out for their age.
    StaleBranches,
    /// The clone does not fetch every branch.
    MissingBranches,
    /// A work tree is in the middle of a rebase.
    Rebasing,

    // Backlogs and plans.
    /// A task is in progress, but must come after one that is not done.
    StartedLate,
    /// A backlog names a file that does not exist.
    UnknownFile,
    /// A value of a backlog was not understood, or leads outside it.
    BacklogValue,

    // Locator repair.
    /// A locator has no recording to repair it from.
    #[cfg(feature = "gui")]
    NotRecorded,
    /// A page could not be read when a locator was used.
    #[cfg(feature = "gui")]
    PageUnread,
    /// A test failed, and so was not recorded.
    #[cfg(feature = "gui")]
    TestFailed,
    /// A test did not run to its end, as it is pending or has a command that taiti cannot run.
    #[cfg(feature = "gui")]
    TestSkipped,
    /// Only one of a command's alternative targets found its element.
    #[cfg(feature = "gui")]
    FallbackTarget,
    /// A test used no locator that can be recorded.
    #[cfg(feature = "gui")]
    NothingRecorded,

    // Mobile tests.
    /// No path of a GUI model leads to a state.
    #[cfg(feature = "gui")]
    UnreachableState,
    /// Two actions of a GUI model cannot be told apart.
    #[cfg(feature = "gui")]
    AmbiguousAction,
    /// A GUI model's guard is not evaluated.
    #[cfg(feature = "gui")]
    IgnoredGuard,
}

impl fmt::Display for DiagnosticKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Diagnostic {
    pub fn new(kind: DiagnosticKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            path: None,
            line: None,
            message: message.into(),
        }
    }

    pub fn in_file(self, path: impl Into<String>) -> Self {
        Self {
            path: Some(path.into()),
            ..self
        }
    }

    pub fn at(self, path: impl Into<String>, line: u32) -> Self {
        Self {
            line: Some(line),
            ..self.in_file(path)
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{path}:{line}: {}", self.message),
            (Some(path), None) => write!(f, "{path}: {}", self.message),
            (None, _) => f.write_str(&self.message),
        }
    }
}

/// A fault in a file's bytes. It has no path, because facts are shared by every copy of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// Counted from 1.
    pub line: u32,
    pub message: String,
}

impl Problem {
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
        }
    }
}
