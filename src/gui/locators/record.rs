//! Runs tests on the working version, and keeps what their locators find.

use std::{collections::BTreeMap, mem};

use anyhow::Result;
use serde::Serialize;

use super::{
    element::Element,
    locator::Locator,
    matching,
    recording::{RecordedTest, Store, Use},
    run::{Camera, Ending, Lookup, Observer, Runner, Subject, Test},
};
use crate::base::diagnostic::{Diagnostic, DiagnosticKind};

#[derive(Default, Serialize)]
pub struct Summary {
    pub tests: Vec<Recorded>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct Recorded {
    #[serde(flatten)]
    pub test: Test,
    pub passed: bool,
    pub locators: usize,
}

/// A test that fails keeps its earlier recording, and after an error every test does.
pub fn record(runners: &mut [Box<dyn Runner + '_>], store: &mut Store) -> Result<Summary> {
    let mut recorder = Recorder::default();
    for runner in runners {
        runner.run(None, &mut recorder)?;
        recorder.summary.diagnostics.extend(runner.diagnostics());
    }
    for (path, tests) in recorder.files {
        store.put(&path, tests)?;
    }
    Ok(recorder.summary)
}

#[derive(Default)]
struct Recorder {
    test: Option<Test>,
    uses: Vec<Use>,
    files: BTreeMap<String, Vec<RecordedTest>>,
    summary: Summary,
}

impl Observer for Recorder {
    fn begin(&mut self, test: &Test) -> Result<()> {
        (self.test, self.uses) = (Some(test.clone()), Vec::new());
        Ok(())
    }

    fn lookup(&mut self, lookup: &Lookup, camera: &mut Camera) -> Result<Option<Locator>> {
        let page = &lookup.page;
        // A locator that leaves its scope, such as `..`, has no like among those that we spell.
        let Some(element) = page.matched().filter(|it| page.in_scope(it)) else {
            return Ok(None);
        };
        let screenshot = camera(Subject::Match)?;
        let thumbnail = screenshot
            .as_ref()
            .map(|it| it.thumbnail(element))
            .unwrap_or_default();
        self.uses.push(Use {
            locator: lookup.key(),
            occurrence: lookup.occurrence,
            path: lookup.source.file.path.clone(),
            line: lookup.source.line,
            digest: lookup.source.file.digest.clone(),
            picture: screenshot.and_then(|it| it.picture(element)),
            rivals: matching::rivals(element, &page.elements, |it| {
                page.in_scope(it)
                    && it.hidden == element.hidden
                    && lookup.purpose.suits(element, it)
            }),
            element: Element {
                thumbnail,
                ..element.clone()
            },
        });
        Ok(None)
    }

    fn end(&mut self, ending: Ending) -> Result<()> {
        let Some(test) = self.test.take() else {
            return Ok(());
        };
        let uses = mem::take(&mut self.uses);
        let mut warn = |kind, message: String| {
            self.summary
                .diagnostics
                .push(Diagnostic::new(kind, message).at(&test.path, test.line));
        };
        let passed = ending == Ending::Passed;
        if let Ending::Failed(why) = ending {
            warn(
                DiagnosticKind::TestFailed,
                format!("\"{}\" is not recorded, as it fails: {why}", test.name),
            );
        } else if uses.is_empty() {
            warn(
                DiagnosticKind::NothingRecorded,
                format!("\"{}\" used no locator in a real browser", test.name),
            );
        }
        let locators = if passed { uses.len() } else { 0 };
        if passed {
            self.files
                .entry(test.path.clone())
                .or_default()
                .push(RecordedTest::new(&test, uses));
        }
        self.summary.tests.push(Recorded {
            test,
            passed,
            locators,
        });
        Ok(())
    }
}
