//! The example app is a real repository, whose tasks collide as the paper tells.

use std::{fs, path::Path, process::Command};

use itertools::Itertools;
use taiti::internals::demo::{TASKS, build};

fn git(directory: &Path, arguments: &[&str]) -> Vec<String> {
    let mut command = Command::new("git");
    command
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let output = command
        .current_dir(directory)
        .args(arguments)
        .output()
        .unwrap();
    assert!(
        output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect()
}

fn school() -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    build(directory.path()).unwrap();
    directory
}

#[test]
fn only_the_papers_two_pairs_conflict() {
    let school = school();
    let mut conflicts = Vec::new();
    for (index, (left, _)) in TASKS.iter().enumerate() {
        for (right, _) in &TASKS[index + 1..] {
            let arguments = [
                "merge-tree",
                "--write-tree",
                "--name-only",
                "--no-messages",
                left,
                right,
            ];
            let lines = git(school.path(), &arguments);
            conflicts.extend(
                lines[1..]
                    .iter()
                    .map(|path| format!("{left} {right} {path}")),
            );
        }
    }
    assert_eq!(
        conflicts,
        [
            "T1 T2 app/controllers/classes_controller.rb",
            "T4 T5 app/models/student.rb"
        ]
    );
}

#[test]
fn each_open_task_commits_its_tests_and_then_its_code() {
    let school = school();
    let changes = |from: &str, to: &str| git(school.path(), &["diff", "--name-only", from, to]);
    for (task, _) in TASKS {
        assert_eq!(
            git(
                school.path(),
                &["rev-list", "--count", &format!("main...{task}")]
            ),
            ["2"]
        );
        let tests = format!("{task}~");
        assert!(
            changes("main", &tests)
                .iter()
                .all(|path| path.starts_with("features/"))
        );
        assert!(
            changes(&tests, task)
                .iter()
                .all(|path| !path.starts_with("features/"))
        );
    }
}

#[test]
fn every_finished_task_changes_scenarios_and_code() {
    let school = school();
    let commits = git(school.path(), &["rev-list", "--first-parent", "main"]);
    assert_eq!(commits.len(), 1 + 16);
    assert_eq!(
        git(school.path(), &["rev-list", "--count", "--merges", "main"]),
        ["8"]
    );
    for pair in commits.windows(2) {
        let paths = git(school.path(), &["diff", "--name-only", &pair[1], &pair[0]]);
        assert!(paths.iter().any(|it| it.ends_with(".feature")), "{paths:?}");
        assert!(paths.iter().any(|it| it.starts_with("app/")), "{paths:?}");
    }
}

#[test]
fn main_is_checked_out_and_the_commits_never_vary() {
    let (first, second) = (school(), school());
    assert_eq!(
        git(first.path(), &["status", "--short", "--branch"]),
        ["## main"]
    );
    assert_eq!(
        git(first.path(), &["branch", "--format=%(refname:short)"])
            .iter()
            .join(" "),
        "T1 T2 T3 T4 T5 main"
    );
    assert_eq!(
        git(first.path(), &["show-ref"]),
        git(second.path(), &["show-ref"])
    );
}

#[test]
fn a_folder_in_use_is_left_alone() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("README.md"), "mine").unwrap();
    assert!(
        build(directory.path())
            .unwrap_err()
            .to_string()
            .contains("is not empty")
    );
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}
