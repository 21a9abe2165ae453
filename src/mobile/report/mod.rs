//! What a run found, for people and for CI.

mod pages;

use itertools::Itertools;
use serde::Serialize;

use super::{
    augmented::Augmented,
    run::{Outcome, Pictures, Run, Status},
    suite::Step,
};
use crate::{diagnostic::Diagnostic, graph::EdgeId};

#[derive(Serialize)]
pub struct Report<'a> {
    name: &'a str,
    /// Counts every golden edge, and the actions that failed.
    summary: Summary,
    /// Why the run stopped early.
    error: Option<String>,
    checks: Vec<Check<'a>>,
    diagnostics: &'a [Diagnostic],
}

#[derive(Default, Serialize)]
struct Summary {
    passed: usize,
    failed: usize,
    flaky: usize,
    skipped: usize,
    not_run: usize,
}

#[derive(Serialize)]
struct Check<'a> {
    /// Both count from 1.
    test: usize,
    step: usize,
    /// Such as "rotate on mainTimers".
    title: String,
    #[serde(flatten)]
    edge: Step<&'a str>,
    status: Status,
    reasons: &'a [String],
    /// The names of the shortest steps found that fail here.
    reproduction: Vec<&'a str>,
    #[serde(skip)]
    label: &'a str,
    #[serde(skip)]
    pictures: Option<&'a Pictures>,
}

impl<'a> Report<'a> {
    pub fn new(app: &'a Augmented, run: &'a Run) -> Self {
        let (mut summary, mut checks) = (Summary::default(), Vec::new());
        for (test, outcomes) in (1..).zip(&run.tests) {
            for (step, Outcome { edge, status, reasons, reproduction, pictures }) in (1..).zip(outcomes) {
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
        Self { name: &app.model.name, summary, error, checks, diagnostics: &app.diagnostics }
    }

    /// The failures in full, then what did not run, then the counts.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for check in self.checks.iter().filter(|it| matches!(it.status, Status::Failed | Status::Flaky)) {
            let Check { title, test, step, .. } = check;
            text += &format!("{} {title} (test {test}, step {step})\n", word(check.status).to_uppercase());
            text.extend(check.reasons.iter().map(|reason| format!("  {}\n", reason.replace('\n', "\n  "))));
            let lead = if check.status == Status::Failed { "to reproduce" } else { "seen once, after" };
            text += &format!("  {lead}: {}\n\n", check.reproduction.join(", "));
        }
        let undone = self.checks.iter().filter(|it| matches!(it.status, Status::Skipped | Status::NotRun));
        let groups = undone.clone().into_group_map_by(|it| (it.status, it.reasons));
        for key in undone.map(|it| (it.status, it.reasons)).unique() {
            let labels = groups[&key].iter().map(|it| it.label).unique().join(", ");
            text += &format!("{} {} ({labels}): {}\n", groups[&key].len(), word(key.0), key.1.join("; "));
        }
        format!("{text}{}", self.summary)
    }
}

impl std::fmt::Display for Summary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} passed, {} failed", self.passed, self.failed)?;
        let rest =
            [(self.flaky, Status::Flaky), (self.skipped, Status::Skipped), (self.not_run, Status::NotRun)];
        rest.into_iter()
            .filter(|it| it.0 > 0)
            .try_for_each(|(count, status)| write!(f, ", {count} {}", word(status)))
    }
}

fn word(status: Status) -> &'static str {
    match status {
        Status::Passed => "passed",
        Status::Failed => "failed",
        Status::Flaky => "flaky",
        Status::Skipped => "skipped",
        Status::NotRun => "not run",
    }
}

fn title(app: &Augmented, edge: EdgeId) -> String {
    let (from, to) = (&app.state(app.source(edge)).name, &app.state(app.target(edge)).name);
    if from == to {
        format!("{} on {from}", app.label(edge))
    } else {
        format!("{} from {from} to {to}", app.label(edge))
    }
}
