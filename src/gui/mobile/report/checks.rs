//! Counts and names the outcomes of a run. This is also the document of `--format json`.

use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use crate::{
    base::diagnostic::Diagnostic,
    graph::EdgeId,
    gui::mobile::{
        augmented::Augmented,
        inspection::Inspection,
        model::KnownFailure,
        run::{Finding, Outcome, Pictures, Run, Status},
        suite::Step,
    },
};

#[derive(Serialize)]
pub struct Report<'a> {
    pub(super) name: &'a str,
    /// Counts every golden edge, and the actions and inspections that failed.
    pub(super) summary: Summary,
    /// Why the run stopped early.
    pub(super) error: Option<String>,
    pub(super) checks: Vec<Check<'a>>,
    /// The model's known failures whose checks all passed.
    pub(super) mended: Vec<&'a KnownFailure>,
    pub(super) diagnostics: &'a [Diagnostic],
}

#[derive(Default, Serialize)]
pub(super) struct Summary {
    pub(super) passed: usize,
    pub(super) failed: usize,
    pub(super) flaky: usize,
    pub(super) known: usize,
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
    subject: Subject<'a>,
    pub(super) status: Status,
    pub(super) reasons: &'a [String],
    /// The names of the shortest steps found that fail here.
    pub(super) reproduction: Vec<&'a str>,
    /// The name of the feature, the action or the inspection.
    #[serde(skip)]
    pub(super) label: &'a str,
    #[serde(skip)]
    pub(super) state: &'a str,
    #[serde(skip)]
    pub(super) pictures: Option<&'a Pictures>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Subject<'a> {
    Step(Step<&'a str>),
    Inspection {
        from: &'a str,
        inspection: Inspection,
        to: &'a str,
    },
}

impl<'a> Report<'a> {
    pub fn new(app: &'a Augmented, run: &'a Run) -> Self {
        let mut checks = Vec::new();
        for (test, outcomes) in (1..).zip(&run.tests) {
            for (step, outcome) in (1..).zip(outcomes) {
                if app.is_golden(outcome.edge)
                    || matches!(outcome.status, Status::Failed | Status::Flaky)
                {
                    checks.push(Check::of_step(app, (test, step), outcome));
                }
            }
        }
        checks.extend(
            run.findings
                .iter()
                .map(|finding| Check::of_finding(app, finding)),
        );
        checks.sort_by_key(|check| (check.test, check.step));
        let known_failures = app.model.known_failures.iter();
        Self {
            name: &app.model.name,
            summary: Summary::of(&checks),
            error: run.error.as_ref().map(ToString::to_string),
            mended: known_failures
                .filter(|known| is_mended(known, app, &checks))
                .collect(),
            checks,
            diagnostics: &app.diagnostics,
        }
    }

    /// The checks in order. Those of one feature that were skipped for one reason form one group,
    /// and each other check is alone in its own.
    pub(super) fn groups(&self) -> impl Iterator<Item = Vec<&Check<'a>>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for (index, check) in self.checks.iter().enumerate() {
            let place = (check.status != Status::Skipped).then_some(index);
            groups
                .entry((place, check.label, check.reasons))
                .or_default()
                .push(check);
        }
        groups.into_values()
    }

    /// A sentence for each known failure that did not occur.
    pub(super) fn advice_on_mended(&self) -> Vec<String> {
        let advice = |known: &&KnownFailure| {
            let (check, state) = (
                &known.check,
                known.state.as_deref().unwrap_or("every state"),
            );
            format!("{check} passed on {state}; take it off the model's `known_failures`")
        };
        self.mended.iter().map(advice).collect()
    }
}

/// Whether the run looked for a known failure everywhere, and did not find it.
fn is_mended(known: &KnownFailure, app: &Augmented, checks: &[Check]) -> bool {
    let own = checks
        .iter()
        .filter(|check| known.is_about(check.label, check.state))
        .collect_vec();
    // An inspection leaves a check only where it fails, and is made wherever a test comes.
    let was_inspected = Inspection::called(&known.check).is_some_and(|inspection| {
        let is_complete = checks.iter().all(|check| check.status != Status::NotRun);
        let mut states = app
            .model
            .states
            .iter()
            .filter(|state| known.is_about(&known.check, &state.name));
        let was_visited = |name: &str| checks.iter().any(|check| check.state == name);
        is_complete
            && states.all(|state| state.is_inspected_for(inspection) && was_visited(&state.name))
    });
    (was_inspected || !own.is_empty()) && own.iter().all(|check| check.status == Status::Passed)
}

impl<'a> Check<'a> {
    fn of_step(app: &'a Augmented, (test, step): (usize, usize), outcome: &'a Outcome) -> Self {
        let edge = outcome.edge;
        let [from, to] = [app.source(edge), app.target(edge)].map(|state| &*app.state(state).name);
        let label = app.label(edge);
        Self {
            test,
            step,
            title: if from == to {
                format!("{label} on {from}")
            } else {
                format!("{label} from {from} to {to}")
            },
            subject: Subject::Step(Step::new(app, edge)),
            status: outcome.status,
            reasons: &outcome.reasons,
            reproduction: labels(app, &outcome.reproduction),
            label,
            state: from,
            pictures: outcome.pictures.as_ref(),
        }
    }

    fn of_finding(app: &'a Augmented, finding: &'a Finding) -> Self {
        let (label, state) = (finding.inspection.name(), &*app.state(finding.state).name);
        Self {
            test: finding.test + 1,
            step: finding.step + 1,
            title: format!("{label} on {state}"),
            subject: Subject::Inspection {
                from: state,
                inspection: finding.inspection,
                to: state,
            },
            status: finding.status,
            reasons: &finding.reasons,
            reproduction: [labels(app, &finding.way), vec![label]].concat(),
            label,
            state,
            pictures: Some(&finding.pictures),
        }
    }
}

fn labels<'a>(app: &'a Augmented, steps: &[EdgeId]) -> Vec<&'a str> {
    steps.iter().map(|&edge| app.label(edge)).collect()
}

impl Summary {
    fn of(checks: &[Check]) -> Self {
        let count = |status| checks.iter().filter(|check| check.status == status).count();
        Self {
            passed: count(Status::Passed),
            failed: count(Status::Failed),
            flaky: count(Status::Flaky),
            known: count(Status::Known),
            skipped: count(Status::Skipped),
            not_run: count(Status::NotRun),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed", self.passed, self.failed)?;
        for (count, status) in [
            (self.flaky, Status::Flaky),
            (self.known, Status::Known),
            (self.skipped, Status::Skipped),
            (self.not_run, Status::NotRun),
        ] {
            if count > 0 {
                write!(f, ", {count} {}", status.name())?;
            }
        }
        Ok(())
    }
}
