//! Counts and names the outcomes of a run. This is also the document of `--format json`.

use std::fmt;

use serde::Serialize;

use crate::{
    base::diagnostic::Diagnostic,
    graph::EdgeId,
    gui::mobile::{
        augmented::Augmented,
        run::{Outcome, Pictures, Run, Status},
        suite::Step,
    },
};

#[derive(Serialize)]
pub struct Report<'a> {
    pub(super) name: &'a str,
    /// Counts every golden edge, and the actions that failed.
    pub(super) summary: Summary,
    /// Why the run stopped early.
    pub(super) error: Option<String>,
    pub(super) checks: Vec<Check<'a>>,
    pub(super) diagnostics: &'a [Diagnostic],
}

#[derive(Default, Serialize)]
pub(super) struct Summary {
    pub(super) passed: usize,
    pub(super) failed: usize,
    pub(super) flaky: usize,
    pub(super) skipped: usize,
    pub(super) not_run: usize,
}

#[derive(Serialize)]
pub(super) struct Check<'a> {
    /// Both count from 1.
    pub(super) test: usize,
    pub(super) step: usize,
    /// Such as "rotate on mainTimers".
    pub(super) title: String,
    #[serde(flatten)]
    pub(super) edge: Step<&'a str>,
    pub(super) status: Status,
    pub(super) reasons: &'a [String],
    /// The names of the shortest steps found that fail here.
    pub(super) reproduction: Vec<&'a str>,
    #[serde(skip)]
    pub(super) label: &'a str,
    #[serde(skip)]
    pub(super) pictures: Option<&'a Pictures>,
}

impl<'a> Report<'a> {
    pub fn new(app: &'a Augmented, run: &'a Run) -> Self {
        let (mut summary, mut checks) = (Summary::default(), Vec::new());
        for (test, outcomes) in (1..).zip(&run.tests) {
            for (
                step,
                Outcome {
                    edge,
                    status,
                    reasons,
                    reproduction,
                    pictures,
                },
            ) in (1..).zip(outcomes)
            {
                if !app.is_golden(*edge) && !matches!(status, Status::Failed | Status::Flaky) {
                    continue;
                }
                *match status {
                    Status::Passed => &mut summary.passed,
                    Status::Failed => &mut summary.failed,
                    Status::Flaky => &mut summary.flaky,
                    Status::Skipped => &mut summary.skipped,
                    Status::NotRun => &mut summary.not_run,
                } += 1;
                checks.push(Check {
                    test,
                    step,
                    title: title(app, *edge),
                    edge: Step::new(app, *edge),
                    status: *status,
                    reasons,
                    reproduction: reproduction.iter().map(|&edge| app.label(edge)).collect(),
                    label: app.label(*edge),
                    pictures: pictures.as_ref(),
                });
            }
        }
        let error = run.error.as_ref().map(ToString::to_string);
        Self {
            name: &app.model.name,
            summary,
            error,
            checks,
            diagnostics: &app.diagnostics,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed", self.passed, self.failed)?;
        let rest = [
            (self.flaky, Status::Flaky),
            (self.skipped, Status::Skipped),
            (self.not_run, Status::NotRun),
        ];
        rest.into_iter()
            .filter(|it| it.0 > 0)
            .try_for_each(|(count, status)| write!(f, ", {count} {}", status.name()))
    }
}

fn title(app: &Augmented, edge: EdgeId) -> String {
    let (from, to) = (
        &app.state(app.source(edge)).name,
        &app.state(app.target(edge)).name,
    );
    if from == to {
        format!("{} on {from}", app.label(edge))
    } else {
        format!("{} from {from} to {to}", app.label(edge))
    }
}
