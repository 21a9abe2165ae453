//! Runs the commands that the docs show in the demo's repository, and checks the output that they show.

#[cfg(feature = "gui")]
pub mod companions;

use std::{fs, path::Path};

use itertools::Itertools;

use crate::project::Project;

#[test]
fn docs_show_real_output() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    for page in [
        "README.md",
        "docs/interface.md",
        "docs/check.md",
        "docs/conflicts.md",
        "docs/plan.md",
        "docs/evaluate.md",
        "docs/configuration.md",
        "docs/rails.md",
    ] {
        let (mut project, written) = (Project::demo(), fs::read_to_string(top.join(page)).unwrap());
        // Ages are shown as they were a day after the demo's last commit.
        project.now = project
            .git("log -1 --all --format=%ct")
            .parse::<i64>()
            .unwrap()
            + 24 * 60 * 60;
        // Every other piece between fences is a block of code.
        let pieces = written.split("```").enumerate().map(|(index, piece)| {
            if index % 2 == 1 {
                rerun(&project, piece)
            } else {
                piece.to_owned()
            }
        });
        let real = pieces.collect_vec().join("```");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(top.join(page), real).unwrap();
        } else {
            assert_eq!(
                written, real,
                "{page} is out of date; run this test with UPDATE_DOCS=1"
            );
        }
    }
}

/// A `console` block gets today's output. A block such as `yaml NAME` is saved under that name.
fn rerun(project: &Project, block: &str) -> String {
    let (language, content) = block.split_once('\n').unwrap();
    if let Some(("yaml" | "csv" | "markdown", name)) = language.split_once(' ') {
        project.write(&format!("//- {name}\n{content}"));
        project.text(&["steps"]);
    }
    let Some(command) = content
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("$ taiti "))
    else {
        return block.to_owned();
    };
    let arguments = shlex::split(command).unwrap();
    format!(
        "{language}\n$ taiti {command}\n{}",
        project.text(&arguments.iter().map(String::as_str).collect_vec())
    )
}
