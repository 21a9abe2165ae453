//! Watches the tests as they run, and runs again those that have another candidate to try.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;

use super::{
    attempts::{Attempts, Run},
    decide::Case,
    report::Report,
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    gui::locators::{
        locator::Locator,
        matching::Method,
        recording::{RecordedTest, Store},
        run::{Camera, Effort, Ending, Lookup, Observer, Replacement, Runner, Test},
    },
};

/// How often one test is run at most.
const MOST_RUNS: usize = 8;

pub fn repair(
    runners: &mut [Box<dyn Runner + '_>],
    store: &mut Store,
    method: Method,
) -> Result<Report> {
    let mut repairer = Repairer {
        store,
        method,
        tests: BTreeMap::new(),
        running: None,
        diagnostics: Vec::new(),
    };
    for runner in runners {
        runner.run(None, &mut repairer)?;
        for _ in 1..MOST_RUNS {
            let unfinished = repairer
                .tests
                .iter()
                .filter(|(_, attempts)| attempts.has_more);
            let again = unfinished.map(|(test, _)| test.clone()).collect_vec();
            if again.is_empty() {
                break;
            }
            runner.run(Some(&again), &mut repairer)?;
        }
        for attempts in repairer.tests.values_mut() {
            attempts.has_more = false;
        }
        repairer.diagnostics.extend(runner.diagnostics());
    }
    let runs = repairer
        .tests
        .into_iter()
        .filter_map(|(test, attempts)| Some((test, attempts.best?)));
    Ok(Report::new(runs, repairer.diagnostics))
}

struct Repairer<'a> {
    store: &'a mut Store,
    method: Method,
    tests: BTreeMap<Test, Attempts>,
    running: Option<Running>,
    diagnostics: Vec<Diagnostic>,
}

struct Running {
    test: Test,
    recording: Option<RecordedTest>,
    run: Run,
}

impl Observer for Repairer<'_> {
    fn begin(&mut self, test: &Test) -> Result<()> {
        self.running = Some(Running {
            test: test.clone(),
            recording: self.store.get(test)?,
            run: Run::new(),
        });
        Ok(())
    }

    fn recorded_effort(&self, locator: &Locator, occurrence: usize) -> Option<Effort> {
        let recording = self.running.as_ref()?.recording.as_ref()?;
        Some(recording.find(locator, occurrence)?.effort)
    }

    fn lookup(&mut self, lookup: &Lookup, camera: &mut Camera) -> Result<Option<Replacement>> {
        let Some(Running {
            test,
            recording,
            run,
        }) = &mut self.running
        else {
            return Ok(None);
        };
        let recorded = recording
            .as_ref()
            .and_then(|recording| recording.find(&lookup.locator, lookup.occurrence))
            // A question that has no recording of its own rightly found nothing then, too.
            .filter(|recorded| {
                !lookup.query.is_question || recorded.occurrence == lookup.occurrence
            });
        // A test without a recording is not repaired, but no edit may break a locator that it needs.
        let Some(recorded) = recorded else {
            return Ok(run.note(lookup, None));
        };
        let case = Case {
            method: self.method,
            test: &test.name,
            lookup,
            recorded,
            rejected: self
                .tests
                .get(test)
                .map_or(&[], |attempts| attempts.rejected(lookup)),
        };
        Ok(run.note(lookup, case.decide(camera)?))
    }

    fn end(&mut self, ending: Ending) -> Result<()> {
        let Some(Running {
            test,
            recording,
            mut run,
        }) = self.running.take()
        else {
            return Ok(());
        };
        if recording.is_none() && !matches!(ending, Ending::Skipped(_)) {
            let message = format!(
                "\"{}\" has no recording; record it on a version where it passes",
                test.name
            );
            self.diagnostics.push(
                Diagnostic::new(DiagnosticKind::NotRecorded, message).at(&test.path, test.line),
            );
        }
        run.ending = ending;
        self.tests.entry(test).or_default().add(run);
        Ok(())
    }
}
