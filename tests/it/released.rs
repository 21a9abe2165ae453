//! What users stored with 0.1.0 still opens. The tests of planning, mobile and locators do the same
//! for their files.

use std::{fs, path::Path};

use serde_json::json;

use crate::project::{Project, paths};

fn with_fixture(fixture: &str, name: &str) -> Project {
    let (project, top) = (Project::demo(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let fixture = top.join("tests/fixtures/released").join(fixture);
    fs::copy(fixture, project.path.join(name)).unwrap();
    project
}

#[test]
fn a_configuration_keeps_each_of_its_settings() {
    let project = with_fixture("taiti.yml", ".taiti.yml");
    let files = paths(&project.json(&["interface", "--task=T3", "--top=999"])["files"]);
    assert!(files.len() > 20 && !files.iter().any(|path| path.starts_with("app/views/")));
    let answer = project.json(&["conflicts", "--task", "T1", "T2"]);
    assert_eq!(answer["left_out"]["ignored_conflicts"], 1);
}

#[test]
fn a_corpus_is_scored_whole_by_its_own_protocol() {
    let project = with_fixture("corpus.json", "corpus.json");
    let report = project.json(&["evaluate", "corpus.json"]);
    assert_eq!(
        report["protocol"],
        json!({ "known": "tests", "changes": "net", "scope": "all" })
    );
    assert_eq!(
        report["counts"],
        json!({ "tasks": 3, "not_analysed": 0, "without_tests": 0, "nothing_in_scope": 0 })
    );
}
