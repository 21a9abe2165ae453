//! The search for a way through one test: what each run chose, and what to try next.

use std::collections::BTreeMap;

use super::decide::Decision;
use crate::gui::locators::{
    locator::Locator,
    run::{Ending, Lookup},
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

/// One use of a locator in a test: its key and occurrence.
type Step = (String, usize);

pub struct Run {
    pub decisions: Vec<(Step, Decision)>,
    /// Where the locators are written that needed no repair.
    pub sound: Vec<Place>,
    /// How many locators found an element.
    progress: usize,
    /// Whether the last locator was one that found nothing and was declined.
    pub is_stuck: bool,
    pub ending: Ending,
}

impl Attempts {
    pub fn rejected(&self, lookup: &Lookup) -> &[String] {
        self.rejected.get(&step(lookup)).map_or(&[], Vec::as_slice)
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
        if run.ending == Ending::Passed
            || self
                .best
                .as_ref()
                .is_none_or(|best| run.progress > best.progress)
        {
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

    /// Notes what was decided of a locator, and gives the one to use instead, if any.
    pub fn note(&mut self, lookup: &Lookup, decision: Option<Decision>) -> Option<Locator> {
        let (step, is_found) = (step(lookup), lookup.page.matched().is_some());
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
            .finding
            .new
            .clone()
            .filter(|_| decision.choice.is_some());
        self.is_stuck = !is_found && new.is_none();
        self.progress += usize::from(!self.is_stuck);
        self.decisions.push((step, decision));
        new
    }
}

fn step(lookup: &Lookup) -> Step {
    (lookup.key(), lookup.occurrence)
}
