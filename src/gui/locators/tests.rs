//! Records and repairs with a stand-in for the runner, which needs no browser.

use std::rc::Rc;

use anyhow::Result;
use serde_json::json;

use super::{
    locator::Locator,
    matching::Method,
    quoting::Quoting,
    record::record,
    recording::Store,
    repair::{Status, repair},
    run::{Ending, Lookup, Observer, Purpose, Runner, Test},
    source::{File, Source},
};

/// Each test, by its name and line, uses one shared `id=save` on a page whose button has the given id.
struct Tests(Vec<(&'static str, u32, &'static str)>);

impl Runner for Tests {
    fn run(&mut self, _: Option<&[Test]>, observer: &mut dyn Observer) -> Result<()> {
        let file = Rc::new(File::new("steps".into(), "id=save".into()));
        for &(name, line, id) in &self.0 {
            observer.begin(&Test {
                path: "a.feature".into(),
                line,
                name: name.into(),
            })?;
            let button =
                json!({"tag": "button", "xpath": "/html[1]/button[1]", "id": id, "text": "Save"});
            let page = json!({"elements": [button], "matched": (id == "save").then_some(0)});
            let lookup = Lookup {
                locator: Locator::selenium(&file.text),
                occurrence: 0,
                purpose: Purpose::Act,
                query: Default::default(),
                effort: Default::default(),
                source: Source::at(&file, 0..file.text.len(), Quoting::Json).into(),
                page: serde_json::from_value(page)?,
            };
            let is_found = observer.lookup(&lookup, &mut |_| Ok(None))?.is_some() || id == "save";
            observer.end(if is_found {
                Ending::Passed
            } else {
                Ending::Failed("no button".into())
            })?;
        }
        Ok(())
    }
}

fn runners(tests: &[(&'static str, u32, &'static str)]) -> [Box<dyn Runner>; 1] {
    [Box::new(Tests(tests.into()))]
}

#[test]
fn recording_one_example_of_an_outline_keeps_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let lines_after = |tests: &[_]| {
        record(&mut runners(tests), &mut Store::new(folder.path())).unwrap();
        let file = folder
            .path()
            .read_dir()
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        let recording: serde_json::Value =
            serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        recording["tests"]
            .as_array()
            .unwrap()
            .iter()
            .map(|test| test["line"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        lines_after(&[("outline", 7, "save"), ("outline", 8, "save")]),
        [7, 8]
    );
    assert_eq!(
        lines_after(&[("outline", 7, "save"), ("outline", 8, "gone")]),
        [7, 8]
    );
    assert_eq!(
        lines_after(&[("outline", 8, "save"), ("outline", 9, "save")]),
        [8, 9]
    );
}

#[test]
fn a_recording_of_the_first_release_opens_whole() {
    let folder = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/released/locators/recordings"
    );
    let test = Test {
        path: "notes.side".into(),
        line: 7,
        name: "save a note".into(),
    };
    let recorded = Store::new(folder.as_ref()).get(&test).unwrap().unwrap();
    let save = recorded.find(&Locator::selenium("id=save"), 0).unwrap();
    assert_eq!(
        (&*save.element.text, &*save.rivals[0].text),
        ("Save", "Discard")
    );
    assert!(save.picture.is_some() && save.page.is_none());
}

#[test]
fn no_edit_breaks_a_test_that_has_no_recording() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::new(folder.path());
    record(&mut runners(&[("old", 1, "save")]), &mut store).unwrap();
    let mut status = |tests: &[_]| {
        repair(&mut runners(tests), &mut store, Method::Default)
            .unwrap()
            .findings[0]
            .status
    };
    assert_eq!(status(&[("old", 1, "save-it")]), Status::Repaired);
    assert_eq!(
        status(&[("old", 1, "save-it"), ("new", 5, "save")]),
        Status::Suggested
    );
}
