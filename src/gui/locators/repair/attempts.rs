//! The search for a way through one test: what each run chose, and what to try next.

use std::collections::BTreeMap;

use super::{
    decide::Decision,
    finding::{Finding, Problem, Status},
};
use crate::gui::locators::{
    run::{Ending, Lookup, Replacement},
    source::Place,
};

#[derive(Default)]
pub struct Attempts {
    /// The XPaths that each step has tried in vain, given the choices before it.
    rejected: BTreeMap<Step, Vec<String>>,
    /// Whether the last run failed, and left a candidate untried.
    pub has_more: bool,
    /// The run that passed, or else the first of those that got furthest.
    pub best: Option<Run>,
}

/// One use of a locator in a test.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    locator_key: String,
    occurrence: usize,
}

pub struct Run {
    decisions: Vec<(Step, Decision)>,
    /// Where the locators are written that needed no repair.
    pub sound: Vec<Place>,
    /// How many locators found an element.
    progress: usize,
    /// Whether the test is on the right page, and the locator of its last action was declined there.
    /// A declined check does not count, as an earlier choice may be what made it fail.
    is_stuck: bool,
    pub ending: Ending,
}

impl Attempts {
    pub fn rejected(&self, lookup: &Lookup) -> &[String] {
        self.rejected
            .get(&Step::of(lookup))
            .map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, run: Run) {
        // The latest choice changes first, as it is nearest to the failure.
        let open = run
            .decisions
            .iter()
            .rposition(|(_, decision)| decision.has_next);
        let open = open.filter(|_| matches!(run.ending, Ending::Failed(_)));
        self.has_more = open.is_some();
        if let Some([(step, decision), later @ ..]) = open.map(|at| &run.decisions[at..]) {
            self.rejected
                .entry(step.clone())
                .or_default()
                .extend(decision.choice.clone());
            for (step, _) in later {
                self.rejected.remove(step);
            }
        }
        let is_best = run.ending == Ending::Passed
            || self
                .best
                .as_ref()
                .is_none_or(|best| run.progress > best.progress);
        if is_best {
            self.best = Some(run);
        }
    }
}

impl Run {
    pub fn new() -> Self {
        Self {
            decisions: Vec::new(),
            sound: Vec::new(),
            progress: 0,
            is_stuck: false,
            ending: Ending::Unknown,
        }
    }

    /// Notes what was decided of a locator, and gives what to use in its place, if anything.
    pub fn note(&mut self, lookup: &Lookup, decision: Option<Decision>) -> Option<Replacement> {
        let (step, is_found) = (Step::of(lookup), lookup.page.matched().is_some());
        // Capybara asks again while it waits, and only the last answer counts.
        self.decisions.retain(|(earlier, _)| *earlier != step);
        let Some(decision) = decision else {
            if is_found {
                self.progress += 1;
                self.is_stuck = false;
                self.sound.extend(lookup.source.place());
            }
            return None;
        };
        let new = decision
            .choice
            .as_ref()
            .and(decision.finding.replacement())
            .cloned();
        let goes_on = is_found || new.is_some();
        self.is_stuck = !goes_on
            && decision.finding.problem != Problem::WrongPage
            && !lookup.purpose.only_looks();
        self.progress += usize::from(goes_on);
        self.decisions.push((step, decision));
        new
    }

    /// Each finding, with the status that the way the run ended allows it.
    pub fn findings(&self) -> Vec<Finding> {
        let doubt = match self.ending {
            Ending::Passed => None,
            Ending::Unknown => Some((Status::Proposed, "from a capture, so not tried")),
            Ending::Skipped(_) => Some((
                Status::Suggested,
                "the test did not run to its end, so nothing proves it",
            )),
            Ending::Failed(_) if self.is_stuck => {
                Some((Status::Proposed, "the test stops at a later locator"))
            }
            Ending::Failed(_) => Some((
                Status::Suggested,
                "the test still fails with it, which may be a real bug",
            )),
        };
        let mut findings = Vec::new();
        for (_, decision) in &self.decisions {
            if decision.may_be_other_data && self.ending == Ending::Passed {
                continue;
            }
            let mut finding = decision.finding.clone();
            if let Some((status, reason)) = doubt {
                finding.demote(status, reason);
            }
            findings.push(finding);
        }
        findings
    }
}

impl Step {
    fn of(lookup: &Lookup) -> Self {
        Self {
            locator_key: lookup.locator.key(),
            occurrence: lookup.occurrence,
        }
    }
}
