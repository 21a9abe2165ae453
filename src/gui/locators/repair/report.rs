//! Weighs every test's findings together, as tests share step definitions, and turns them into edits.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::{
    attempts::Run,
    decide::Decision,
    finding::{Finding, Status},
};
use crate::{
    base::diagnostic::Diagnostic,
    gui::locators::{
        edit::{self, Edit},
        locator::Locator,
        recording::{Renaming, Store},
        run::{self, Ending, Test},
        source::{self, Place},
    },
};

#[derive(Serialize)]
pub struct Report {
    pub tests: Vec<TestResult>,
    pub findings: Vec<Finding>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct TestResult {
    #[serde(flatten)]
    pub test: Test,
    /// With the new locators. Not known from a capture.
    pub passed: Option<bool>,
    pub failure: Option<String>,
}

impl Report {
    pub(super) fn new(
        runs: impl Iterator<Item = (Test, Run)>,
        diagnostics: Vec<Diagnostic>,
    ) -> Self {
        let (mut tests, mut findings, mut sound) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (test, run) in runs {
            let doubt = doubt(&run);
            for (
                _,
                Decision {
                    mut finding,
                    choice,
                    ..
                },
            ) in run.decisions
            {
                if let Some((status, reason)) = doubt.filter(|_| choice.is_some()) {
                    finding.demote(status, reason);
                }
                findings.push(finding);
            }
            sound.extend(run.sound);
            let (passed, failure) = match run.ending {
                Ending::Passed => (Some(true), None),
                Ending::Failed(why) => (Some(false), Some(why)),
                Ending::Unknown => (None, None),
            };
            tests.push(TestResult {
                test,
                passed,
                failure,
            });
        }
        withhold_disputed_edits(&mut findings, &sound);
        // A step that many tests share is told once, by the test that got most out of it.
        findings.sort_by_key(|it| (it.path.clone(), it.line, it.status));
        let findings = findings.into_iter().unique_by(|it| {
            (
                it.path.clone(),
                it.line,
                it.source.place(),
                it.old.clone(),
                it.new.clone(),
            )
        });
        Self {
            tests,
            findings: findings.collect(),
            diagnostics: diagnostics.into_iter().sorted().dedup().collect(),
        }
    }

    /// Whether the edits are all that the tests need.
    pub fn is_settled(&self) -> bool {
        self.findings.iter().all(Finding::has_edit)
            && self.tests.iter().all(|it| match it.passed {
                Some(passed) => passed,
                None => !self.findings.is_empty(),
            })
    }

    pub fn edits(&self) -> Vec<Edit> {
        let edit = |it: &Finding| {
            let span = it.source.span.as_ref().ok()?;
            let text = span.quoting.quote(&it.new.as_ref()?.written())?;
            Some(Edit {
                file: it.source.file.clone(),
                range: span.range.clone(),
                text,
                is_as_recorded: it.is_as_recorded,
            })
        };
        self.findings
            .iter()
            .filter(|it| it.has_edit())
            .filter_map(edit)
            .collect()
    }

    /// Writes the edits, and keeps the recordings good for the next repair.
    pub fn write(&self, store: &mut Store) -> Result<()> {
        let edits = self.edits();
        edit::write(&edits)?;
        let digests = edit::apply(&edits).into_iter().map(|(file, new)| {
            (
                file.path.clone(),
                (file.digest.clone(), source::digest(&new)),
            )
        });
        let renaming = |it: &Finding| {
            Some(Renaming {
                path: it.path.clone(),
                line: it.line,
                old: run::key(&it.old),
                new: run::key(it.new.as_ref()?),
            })
        };
        let renamings = self
            .findings
            .iter()
            .filter(|it| it.has_edit())
            .filter_map(renaming)
            .collect_vec();
        store.follow(&renamings, &digests.collect())
    }
}

/// The most that a repair can be called after this run, and why, unless the run proved it.
fn doubt(run: &Run) -> Option<(Status, &'static str)> {
    match run.ending {
        Ending::Passed => None,
        Ending::Unknown => Some((Status::Proposed, "from a capture, so not tried")),
        Ending::Failed(_) if run.is_stuck => {
            Some((Status::Proposed, "the test stops at a later locator"))
        }
        Ending::Failed(_) => Some((
            Status::Suggested,
            "the test still fails with it, which may be a real bug",
        )),
    }
}

/// An edit stands only if every step that uses its characters wants it.
fn withhold_disputed_edits(findings: &mut [Finding], sound: &BTreeSet<Place>) {
    let mut wishes = BTreeMap::<Place, BTreeSet<String>>::new();
    for finding in findings.iter().filter(|finding| finding.has_edit()) {
        if let Some(place) = finding.source.place() {
            wishes
                .entry(place)
                .or_default()
                .extend(finding.new.as_ref().map(Locator::written));
        }
    }
    for finding in findings.iter_mut().filter(|finding| finding.has_edit()) {
        let Some(place) = finding.source.place() else {
            continue;
        };
        if sound.contains(&place) {
            finding.demote(
                Status::Suggested,
                "the same locator still works in another step",
            );
        } else if wishes[&place].len() > 1 {
            finding.demote(
                Status::Suggested,
                "another step needs a different locator in the same place",
            );
        }
    }
}
