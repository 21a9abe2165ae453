//! Weighs every test's findings together, as tests share step definitions, and turns them into edits.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use itertools::Itertools;
use minijinja::{Environment, context};
use serde::Serialize;

use super::{Candidate, Finding, Problem, Run, Status};
use crate::{
    diagnostic::Diagnostic,
    locators::{
        edit::{self, Edit},
        recording::{Renaming, Store},
        run::{self, Ending, Test},
        source,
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

/// The path and offset of a locator's characters.
type Place = (String, usize);

fn place(finding: &Finding) -> Option<Place> {
    Some((finding.path.clone(), finding.source.span.as_ref().ok()?.range.start))
}

impl Report {
    pub(super) fn new(runs: impl Iterator<Item = (Test, Run)>, diagnostics: Vec<Diagnostic>) -> Self {
        let (mut tests, mut findings, mut sound) = (Vec::new(), Vec::new(), BTreeSet::new());
        // What each place would have to say, for each test that needs it changed.
        let mut wishes = BTreeMap::<Place, BTreeSet<String>>::new();
        for (test, run) in runs {
            for (_, decision) in run.decisions {
                let mut finding = decision.finding;
                match &run.ending {
                    _ if decision.choice.is_none() => {}
                    Ending::Passed => {}
                    Ending::Unknown => finding.demote(Status::Proposed, "from a capture, so not tried"),
                    Ending::Failed(_) if run.is_stuck => {
                        finding.demote(Status::Proposed, "the test stops at a later locator")
                    }
                    Ending::Failed(_) => finding
                        .demote(Status::Suggested, "the test still fails with it, which may be a real bug"),
                }
                if let (Some(place), Some(new), true) = (place(&finding), &finding.new, finding.has_edit()) {
                    wishes.entry(place).or_default().insert(new.written());
                }
                findings.push(finding);
            }
            sound.extend(run.sound);
            let (passed, failure) = match run.ending {
                Ending::Passed => (Some(true), None),
                Ending::Failed(why) => (Some(false), Some(why)),
                Ending::Unknown => (None, None),
            };
            tests.push(TestResult { test, passed, failure });
        }
        for finding in findings.iter_mut().filter(|it| it.has_edit()) {
            let Some(place) = place(finding) else { continue };
            if sound.contains(&place) {
                finding.demote(Status::Suggested, "the same locator still works in another step");
            } else if wishes[&place].len() > 1 {
                finding.demote(Status::Suggested, "another step needs a different locator in the same place");
            }
        }
        // A step that many tests share is told once, by the test that got most out of it.
        findings.sort_by_key(|it| (it.path.clone(), it.line, it.status));
        let findings = findings
            .into_iter()
            .unique_by(|it| (it.path.clone(), it.line, place(it), it.old.clone(), it.new.clone()));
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
        self.findings.iter().filter(|it| it.has_edit()).filter_map(edit).collect()
    }

    /// Writes the edits, and keeps the recordings good for the next repair.
    pub fn write(&self, store: &mut Store) -> Result<()> {
        let edits = self.edits();
        edit::write(&edits)?;
        let digests = edit::apply(&edits)
            .into_iter()
            .map(|(file, new)| (file.path.clone(), (file.digest.clone(), source::digest(&new))));
        let renaming = |it: &Finding| {
            Some(Renaming {
                path: it.path.clone(),
                line: it.line,
                old: run::key(&it.old),
                new: run::key(it.new.as_ref()?),
            })
        };
        let renamings = self.findings.iter().filter(|it| it.has_edit()).filter_map(renaming).collect_vec();
        store.follow(&renamings, &digests.collect())
    }

    /// One page with its pictures inside. It leaves out why tests failed, as that may quote typed values.
    pub fn html(&self) -> Result<String> {
        let candidate = |it: &Candidate| {
            let Candidate { element, xpath, score, agreed, picture } = it.clone();
            context! { element, xpath, picture, score => format!("{score:.2}"), agreed => agreed.join(", ") }
        };
        let finding = |it: &Finding| {
            let Finding { path, line, test, reason, element, picture, .. } = it.clone();
            context! {
                path, line, test, reason, element, picture,
                status => it.status.name(),
                is_wrong => it.problem == Problem::WrongElement,
                old => it.old.to_string(),
                new => it.new.as_ref().map(ToString::to_string),
                candidates => it.candidates.iter().map(candidate).collect_vec(),
            }
        };
        let worst_first = self.findings.iter().sorted_by_key(|it| std::cmp::Reverse(it.status));
        let context = context! { findings => worst_first.map(finding).collect_vec() };
        Ok(Environment::new().render_named_str("report.html", include_str!("report.html"), context)?)
    }
}
