//! The folders of `src` are the stages of a pipeline, and imports flow one way.

use std::{fs, path::Path};

use itertools::Itertools;
use regex::Regex;

/// Each stage may use only those before it.
const STAGES: [&str; 9] = [
    "base",
    "graph",
    "syntax",
    "repo",
    "rails",
    "task",
    "predict",
    "conflicts",
    "study",
];
/// The companions know nothing of git or Rails. They read Ruby and Gherkin to edit tests.
const USED_BY_GUI: [&str; 4] = ["base", "graph", "syntax", "gui"];

/// The path and text of each Rust file in a folder of `src`.
fn sources(folder: &str) -> Vec<(String, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = ignore::Walk::new(top.join("src").join(folder)).map(Result::unwrap);
    let paths = entries.map(ignore::DirEntry::into_path);
    let files = paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "rs"))
        .map(|path| {
            let name = path.strip_prefix(top).unwrap().display().to_string();
            (name, fs::read_to_string(path).unwrap())
        })
        .collect_vec();
    assert!(!files.is_empty(), "there is no stage {folder}");
    files
}

/// The first name of each path that starts with `crate::`, also within braces.
fn stages_used(source: &str) -> Vec<String> {
    let mut used = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let (mut depth, mut name, mut is_first) = (0, String::new(), true);
        for character in rest.chars() {
            if character.is_alphanumeric() || character == '_' {
                name.extend(is_first.then_some(character));
                continue;
            }
            if !name.is_empty() {
                used.push(std::mem::take(&mut name));
                is_first = false;
            }
            match character {
                '{' => depth += 1,
                '}' => depth -= 1,
                ',' if depth == 1 => is_first = true,
                _ => {}
            }
            if depth <= 0 {
                break;
            }
        }
    }
    used
}

#[test]
fn each_stage_uses_only_those_before_it() {
    assert_eq!(
        stages_used("use crate::{a::{b, c}, d::e}; crate::f::g(h, i)"),
        ["a", "d", "f"]
    );
    let pipeline = (0..STAGES.len()).map(|place| (STAGES[place], &STAGES[..=place]));
    for (stage, allowed) in pipeline.chain([("gui", &USED_BY_GUI[..])]) {
        for (path, source) in sources(stage) {
            for used in stages_used(&source) {
                assert!(allowed.contains(&used.as_str()), "{path} uses {used}");
            }
        }
    }
}

#[test]
fn only_the_command_line_prints_or_knows_clap() {
    let forbidden = Regex::new(r"\b(clap::|e?print(ln)?!)").unwrap();
    for stage in STAGES.into_iter().chain(["gui"]) {
        for (path, source) in sources(stage) {
            assert!(!forbidden.is_match(&source), "{path} prints or uses clap");
        }
    }
}
