//! Runs tests on the new version, tries the best candidate at each broken locator, and goes back
//! for the next one when a test fails further on.

mod decide;
mod finding;
mod report;
mod search;

use std::collections::BTreeMap;

use anyhow::Result;

use decide::{Case, Decision};
pub use finding::{Candidate, Finding, Problem, Status};
pub use report::{Report, TestResult};

use super::{
    locator::Locator,
    matching::Method,
    recording::{RecordedTest, Store},
    run::{Camera, Ending, Lookup, Observer, Runner, Test},
};
use crate::diagnostic::Diagnostic;

/// How often one test is run at most.
const MOST_RUNS: usize = 8;

pub fn repair(runners: &mut [Box<dyn Runner + '_>], store: &mut Store, method: Method) -> Result<Report> {
    let mut repairer =
        Repairer { store, method, tests: BTreeMap::new(), current: None, diagnostics: Vec::new() };
    for runner in runners {
        runner.run(None, &mut repairer)?;
        for _ in 1..MOST_RUNS {
            let again = repairer.tests.iter().filter(|(_, it)| it.has_more).map(|(test, _)| test.clone());
            match again.collect::<Vec<_>>() {
                again if again.is_empty() => break,
                again => runner.run(Some(&again), &mut repairer)?,
            }
        }
        repairer.tests.values_mut().for_each(|it| it.has_more = false);
        repairer.diagnostics.extend(runner.diagnostics());
    }
    let runs = repairer.tests.into_iter().filter_map(|(test, it)| Some((test, it.best?)));
    Ok(Report::new(runs, repairer.diagnostics))
}

/// One use of a locator in a test: its key and occurrence.
type Step = (String, usize);

/// The search for a way through one test.
#[derive(Default)]
struct Attempts {
    /// The XPaths that each step has tried in vain, given the choices before it.
    rejected: BTreeMap<Step, Vec<String>>,
    has_more: bool,
    /// The run that passed, or else the first of those that got furthest.
    best: Option<Run>,
}

struct Run {
    decisions: Vec<(Step, Decision)>,
    /// Where the locators are written that needed no repair: path and offset.
    sound: Vec<(String, usize)>,
    /// How many locators found an element.
    progress: usize,
    /// Whether the last locator was one that found nothing and was declined.
    is_stuck: bool,
    ending: Ending,
}

struct Repairer<'a> {
    store: &'a mut Store,
    method: Method,
    tests: BTreeMap<Test, Attempts>,
    current: Option<(Test, Option<RecordedTest>, Run)>,
    diagnostics: Vec<Diagnostic>,
}

impl Observer for Repairer<'_> {
    fn begin(&mut self, test: &Test) -> Result<()> {
        let recorded = self.store.get(test)?;
        if recorded.is_none() {
            let message =
                format!("\"{}\" has no recording; record it on a version where it passes", test.name);
            self.diagnostics.push(Diagnostic::new("not_recorded", message).at(&test.path, test.line));
        }
        let run = Run {
            decisions: Vec::new(),
            sound: Vec::new(),
            progress: 0,
            is_stuck: false,
            ending: Ending::Unknown,
        };
        self.current = Some((test.clone(), recorded, run));
        Ok(())
    }

    fn lookup(&mut self, lookup: &Lookup, camera: &mut Camera) -> Result<Option<Locator>> {
        let Some((test, Some(recorded), run)) = &mut self.current else { return Ok(None) };
        let (step, source) = ((lookup.key(), lookup.occurrence), &lookup.source);
        let rejected = self.tests.get(test).and_then(|it| it.rejected.get(&step)).map_or(&[][..], |it| it);
        let case = |recorded| Case { method: self.method, test: &test.name, lookup, recorded, rejected };
        let decision = recorded.find(lookup).map(|it| case(it).decide(camera)).transpose()?.flatten();

        // Capybara asks again while it waits, and only the last answer counts.
        run.decisions.retain(|(earlier, _)| *earlier != step);
        let is_found = lookup.page.matched().is_some();
        let Some(decision) = decision else {
            run.progress += usize::from(is_found);
            run.is_stuck &= !is_found;
            if let (Ok(span), true) = (&source.span, is_found) {
                run.sound.push((source.file.path.clone(), span.range.start));
            }
            return Ok(None);
        };
        let new = decision.finding.new.clone().filter(|_| decision.choice.is_some());
        run.is_stuck = !is_found && new.is_none();
        run.progress += usize::from(!run.is_stuck);
        run.decisions.push((step, decision));
        Ok(new)
    }

    fn end(&mut self, ending: Ending) -> Result<()> {
        let Some((test, _, mut run)) = self.current.take() else { return Ok(()) };
        let attempts = self.tests.entry(test).or_default();
        // The latest choice changes first, as it is nearest to the failure.
        let open = run
            .decisions
            .iter()
            .rposition(|(_, it)| it.has_next)
            .filter(|_| matches!(ending, Ending::Failed(_)));
        attempts.has_more = open.is_some();
        if let Some([(step, decision), later @ ..]) = open.map(|at| &run.decisions[at..]) {
            attempts.rejected.entry(step.clone()).or_default().extend(decision.choice.clone());
            later.iter().for_each(|(step, _)| _ = attempts.rejected.remove(step));
        }
        run.ending = ending;
        if run.ending == Ending::Passed
            || attempts.best.as_ref().is_none_or(|best| run.progress > best.progress)
        {
            attempts.best = Some(run);
        }
        Ok(())
    }
}
