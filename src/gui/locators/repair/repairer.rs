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
        run::{Camera, Ending, Lookup, Observer, Runner, Test},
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
        current: None,
        diagnostics: Vec::new(),
    };
    for runner in runners {
        runner.run(None, &mut repairer)?;
        for _ in 1..MOST_RUNS {
            let again = repairer
                .tests
                .iter()
                .filter(|(_, it)| it.has_more)
                .map(|(test, _)| test.clone());
            let again = again.collect_vec();
            if again.is_empty() {
                break;
            }
            runner.run(Some(&again), &mut repairer)?;
        }
        repairer
            .tests
            .values_mut()
            .for_each(|it| it.has_more = false);
        repairer.diagnostics.extend(runner.diagnostics());
    }
    let runs = repairer
        .tests
        .into_iter()
        .filter_map(|(test, it)| Some((test, it.best?)));
    Ok(Report::new(runs, repairer.diagnostics))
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
            let message = format!(
                "\"{}\" has no recording; record it on a version where it passes",
                test.name
            );
            self.diagnostics.push(
                Diagnostic::new(DiagnosticKind::NotRecorded, message).at(&test.path, test.line),
            );
        }
        self.current = Some((test.clone(), recorded, Run::new()));
        Ok(())
    }

    fn lookup(&mut self, lookup: &Lookup, camera: &mut Camera) -> Result<Option<Locator>> {
        let Some((test, recorded, run)) = &mut self.current else {
            return Ok(None);
        };
        let rejected = self
            .tests
            .get(test)
            .map_or(&[][..], |attempts| attempts.rejected(lookup));
        // A test without a recording is not repaired, but no edit may break a locator that it needs.
        let decision = match recorded.as_ref().and_then(|recorded| recorded.find(lookup)) {
            Some(recorded) => Case {
                method: self.method,
                test: &test.name,
                lookup,
                recorded,
                rejected,
            }
            .decide(camera)?,
            None => None,
        };
        Ok(run.note(lookup, decision))
    }

    fn end(&mut self, ending: Ending) -> Result<()> {
        if let Some((test, _, mut run)) = self.current.take() {
            run.ending = ending;
            self.tests.entry(test).or_default().add(run);
        }
        Ok(())
    }
}
