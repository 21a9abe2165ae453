//! Runs tests on the working version, and keeps what their locators find.

use std::{collections::BTreeMap, mem};

use anyhow::Result;
use serde::Serialize;

use super::{
    element::Element,
    matching,
    page_identity::PageIdentity,
    recording::{RecordedTest, Store, Use},
    run::{Camera, Ending, Lookup, Observer, Replacement, Runner, Subject, Test},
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
    /// Whether the test did not run to its end, though nothing in it failed.
    pub skipped: bool,
    pub locators: usize,
}

impl Summary {
    pub fn is_complete(&self) -> bool {
        self.tests.iter().all(|test| test.passed)
    }
}

/// A test that does not pass keeps its earlier recording, and after an error every test does.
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
        self.test = Some(test.clone());
        self.uses.clear();
        Ok(())
    }

    fn lookup(&mut self, lookup: &Lookup, camera: &mut Camera) -> Result<Option<Replacement>> {
        let (page, source) = (&lookup.page, &lookup.source);
        // taiti cannot spell a locator that leaves its scope, such as `..`, so it keeps none.
        let Some(element) = page.matched().filter(|matched| page.in_scope(matched)) else {
            return Ok(None);
        };
        if lookup.effort.used_fallback {
            let message = "the target finds nothing, so one of the command's other `targets` was \
                           used; choose that one in Selenium IDE";
            self.summary.diagnostics.push(
                Diagnostic::new(DiagnosticKind::FallbackTarget, message)
                    .at(&source.file.path, source.line),
            );
        }
        let screenshot = if element.is_option() {
            None
        } else {
            camera(Subject::Match)?
        };
        let thumbnail = screenshot
            .as_ref()
            .map(|screenshot| screenshot.thumbnail(element));
        let could_replace = |other: &Element| {
            page.in_scope(other)
                && other.hidden == element.hidden
                && lookup.purpose.suits(element, other)
        };
        self.uses.push(Use {
            locator: lookup.locator.key(),
            occurrence: lookup.occurrence,
            path: source.file.path.clone(),
            line: source.line,
            digest: source.file.digest.clone(),
            page: Some(PageIdentity::of(page)),
            effort: lookup.effort,
            picture: screenshot.and_then(|screenshot| screenshot.picture(element)),
            rivals: matching::rivals(element, &page.elements, could_replace),
            element: Element {
                thumbnail: thumbnail.unwrap_or_default(),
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
        let warning = match &ending {
            Ending::Failed(why) => Some((
                DiagnosticKind::TestFailed,
                format!("is not recorded, as it fails: {why}"),
            )),
            Ending::Skipped(why) => Some((
                DiagnosticKind::TestSkipped,
                format!("is skipped, and not recorded: {why}"),
            )),
            _ if uses.is_empty() => Some((
                DiagnosticKind::NothingRecorded,
                "used no locator in a real browser".into(),
            )),
            _ => None,
        };
        if let Some((kind, message)) = warning {
            let message = format!("\"{}\" {message}", test.name);
            let diagnostic = Diagnostic::new(kind, message).at(&test.path, test.line);
            self.summary.diagnostics.push(diagnostic);
        }
        let passed = ending == Ending::Passed;
        let locators = if passed { uses.len() } else { 0 };
        if passed {
            let file = self.files.entry(test.path.clone()).or_default();
            file.push(RecordedTest::new(&test, uses));
        }
        self.summary.tests.push(Recorded {
            test,
            passed,
            skipped: matches!(ending, Ending::Skipped(_)),
            locators,
        });
        Ok(())
    }
}
