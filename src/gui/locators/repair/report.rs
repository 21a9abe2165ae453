//! Weighs every test's findings together, as tests share step definitions, and turns them into edits.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;
use serde::Serialize;

use super::{
    attempts::Run,
    finding::{Finding, Status},
};
use crate::{
    base::diagnostic::Diagnostic,
    gui::locators::{
        edit::Edit,
        run::{Ending, Replacement, Test},
        source::Place,
    },
};

#[derive(Serialize)]
pub struct Report {
    pub totals: Totals,
    pub tests: Vec<TestResult>,
    pub findings: Vec<Finding>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct TestResult {
    #[serde(flatten)]
    pub test: Test,
    /// With every new locator, the suggested ones too. Not known from a capture.
    pub passed: Option<bool>,
    /// How the test stands once the edits are written.
    pub result: Standing,
    /// Why it failed or was skipped, without typed values.
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Passes,
    /// It passed, but has a finding that no edit settles.
    NeedsReview,
    Fails,
    Skipped,
    /// It failed in the run that saved its capture, and has not been run since.
    NotRun,
}

/// How many tests stand how, and how many findings have each status.
#[derive(Serialize)]
pub struct Totals {
    pub tests: usize,
    pub passing: usize,
    pub needing_review: usize,
    pub failing: usize,
    pub skipped: usize,
    pub not_run: usize,
    pub repaired: usize,
    pub proposed: usize,
    pub suggested: usize,
    pub declined: usize,
}

impl Report {
    pub(super) fn new(
        runs: impl Iterator<Item = (Test, Run)>,
        diagnostics: Vec<Diagnostic>,
    ) -> Self {
        let (mut endings, mut findings, mut sound) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (test, run) in runs {
            let first = findings.len();
            findings.extend(run.findings());
            sound.extend(run.sound);
            endings.push((test, run.ending, first..findings.len()));
        }
        withhold_disputed_edits(&mut findings, &sound);
        let tests = endings
            .into_iter()
            .map(|(test, ending, own)| TestResult::new(test, ending, &findings[own]))
            .collect_vec();

        // A step that many tests share is reported once, with the best status that it got.
        findings.sort_by_key(|finding| (finding.path.clone(), finding.line, finding.status));
        let identity = |finding: &Finding| {
            let line = (finding.path.clone(), finding.line);
            (
                line,
                finding.place.clone(),
                finding.old_key.clone(),
                finding.replacement().cloned(),
            )
        };
        let mut findings = findings.into_iter().unique_by(identity).collect_vec();
        for (finding, number) in findings.iter_mut().zip(1..) {
            finding.number = number;
        }
        Self {
            totals: Totals::new(&tests, &findings),
            tests,
            findings,
            diagnostics: diagnostics.into_iter().sorted().dedup().collect(),
        }
    }

    /// Whether the edits are all that the tests need, as far as is known.
    pub fn is_settled(&self) -> bool {
        let is_settled = |test: &TestResult| match test.result {
            Standing::Passes => true,
            Standing::NotRun => test.failure.is_none(),
            _ => false,
        };
        self.findings.iter().all(Finding::has_edit) && self.tests.iter().all(is_settled)
    }

    pub fn edits(&self) -> Vec<Edit> {
        self.findings
            .iter()
            .flat_map(Finding::edits)
            .cloned()
            .collect()
    }

    /// The totals in one sentence.
    pub fn summary(&self) -> String {
        let totals = &self.totals;
        let list = |counts: &[(usize, &str)]| {
            let present = counts.iter().filter(|(count, _)| *count > 0);
            present
                .map(|(count, words)| format!("{count} {words}"))
                .join(", ")
        };
        let has_edits = totals.repaired + totals.proposed > 0;
        let tests = list(&[
            (
                totals.passing,
                if has_edits {
                    "passing with the edits"
                } else {
                    "passing"
                },
            ),
            (totals.needing_review, "in need of review"),
            (totals.failing, "still failing"),
            (totals.skipped, "skipped"),
            (totals.not_run, "not run again"),
        ]);
        let locators = list(&[
            (totals.repaired, "repaired"),
            (totals.proposed, "proposed"),
            (totals.suggested, "suggested"),
            (totals.declined, "declined"),
        ]);
        match locators.as_str() {
            "" if totals.passing == totals.tests => {
                format!("tests: {tests}; no recorded locator is broken")
            }
            "" => format!("tests: {tests}; taiti found no edit that would help"),
            _ => format!("tests: {tests}; locators: {locators}"),
        }
    }
}

impl TestResult {
    fn new(test: Test, ending: Ending, findings: &[Finding]) -> Self {
        let (passed, result, failure) = match ending {
            Ending::Passed if findings.iter().all(Finding::has_edit) => {
                (Some(true), Standing::Passes, None)
            }
            Ending::Passed => (Some(true), Standing::NeedsReview, None),
            Ending::Failed(why) => (Some(false), Standing::Fails, Some(why)),
            Ending::Skipped(why) => (Some(false), Standing::Skipped, Some(why)),
            Ending::Unknown => {
                let why = "it stopped at a locator that the recording does not explain";
                (
                    None,
                    Standing::NotRun,
                    findings.is_empty().then(|| why.into()),
                )
            }
        };
        Self {
            test,
            passed,
            result,
            failure,
        }
    }

    /// One sentence with the place, unless the test passes or its findings say it all.
    pub fn complaint(&self) -> Option<String> {
        let verb = match self.result {
            Standing::Skipped => "is skipped",
            _ => "still fails",
        };
        let why = self.failure.as_ref()?;
        Some(format!(
            "{}: \"{}\" {verb}: {why}",
            self.test.place(),
            self.test.name
        ))
    }
}

impl Totals {
    fn new(tests: &[TestResult], findings: &[Finding]) -> Self {
        let tests_that = |standing| tests.iter().filter(|test| test.result == standing).count();
        let findings_that = |status| {
            findings
                .iter()
                .filter(|finding| finding.status == status)
                .count()
        };
        Self {
            tests: tests.len(),
            passing: tests_that(Standing::Passes),
            needing_review: tests_that(Standing::NeedsReview),
            failing: tests_that(Standing::Fails),
            skipped: tests_that(Standing::Skipped),
            not_run: tests_that(Standing::NotRun),
            repaired: findings_that(Status::Repaired),
            proposed: findings_that(Status::Proposed),
            suggested: findings_that(Status::Suggested),
            declined: findings_that(Status::Declined),
        }
    }
}

/// An edit stands only if every step that uses its characters wants it.
fn withhold_disputed_edits(findings: &mut [Finding], sound: &BTreeSet<Place>) {
    let mut wishes = BTreeMap::<Place, HashSet<String>>::new();
    for finding in findings.iter().filter(|finding| finding.has_edit()) {
        if let (Some(place), Some(new)) = (&finding.place, finding.replacement()) {
            wishes
                .entry(place.clone())
                .or_default()
                .insert(new.locator.written());
        }
    }
    let all_edits = findings
        .iter()
        .flat_map(Finding::edits)
        .cloned()
        .collect_vec();
    for finding in findings.iter_mut().filter(|finding| finding.has_edit()) {
        let still_works = finding
            .place
            .as_ref()
            .is_some_and(|place| sound.contains(place));
        let has_rival_wish = finding
            .place
            .as_ref()
            .is_some_and(|place| wishes[place].len() > 1);
        let clashes = |edit: &Edit| all_edits.iter().any(|other| edit.clashes_with(other));
        if still_works
            && !finding
                .replacement()
                .is_some_and(|new| only_widens(finding, new))
        {
            finding.demote(
                Status::Suggested,
                "the same locator still works in another step",
            );
        } else if has_rival_wish || finding.edits().iter().any(clashes) {
            finding.demote(
                Status::Suggested,
                "another step needs a different locator in the same place",
            );
        }
    }
}

/// Whether the replacement still finds all that the old locator finds.
fn only_widens(finding: &Finding, new: &Replacement) -> bool {
    let is_wider_kind = [&*finding.old.kind, "link_or_button"].contains(&&*new.locator.kind);
    is_wider_kind && new.locator.text == finding.old.text
}
