//! How `check`, `conflicts` and `plan` show breaks, and when `--fail-on` trips on them.

use serde_json::{Value, json};

use super::{BLOG, Edit, Files, NEW_VIEW, USER};
use crate::project::{Project, column};

const RENAME: Edit<'_> = (USER, "def full_name", "def display_name");
const CALL: Edit<'_> = (NEW_VIEW, "", "<%= @user.full_name %>");
const BOTH_PLACES: [&str; 3] = [
    "app/models/user.rb:6",
    "app/views/posts/new.html.erb:1",
    "to display",
];

/// The blog's files that `edits` change, written as for [`Project::write`].
fn written(edits: &[Edit<'_>]) -> String {
    let files = Files::blog().edited(edits);
    let file = |&(path, ..): &Edit<'_>| ["//- ", path, "\n", &files.0[path]].concat();
    edits.iter().map(file).collect()
}

fn blog_with_two_branches() -> Project {
    let project = Project::new(BLOG);
    project.branch("rename", &written(&[RENAME]));
    project.branch("profile", &written(&[CALL]));
    project
}

fn status(project: &Project, command: &str) -> i32 {
    project.run(&command.split(' ').collect::<Vec<_>>()).0
}

fn task<'a>(document: &'a Value, name: &str) -> &'a Value {
    let mut tasks = document["tasks"].as_array().unwrap().iter();
    tasks.find(|task| task["name"] == name).unwrap()
}

#[test]
fn a_pair_that_breaks_has_its_own_verdict_and_gate() {
    let project = blog_with_two_branches();
    let document = project.json(&["check", "--task", "profile"]);
    let pair = &document["pairs"][0];
    assert_eq!(
        (&pair["verdict"], &pair["merge"]),
        (&json!("breaks"), &json!("clean"))
    );
    assert_eq!(column(&pair["breaks"], "name"), ["full_name"]);
    assert_eq!(
        document["findings"],
        json!([{"problem": "breaks", "with": "rename", "files": [NEW_VIEW]}])
    );
    for command in [
        "check --task profile",
        "check --task rename",
        "conflicts --branches",
    ] {
        let statuses = ["conflict", "breaks", "likely"]
            .map(|verdict| status(&project, &format!("{command} --fail-on {verdict}")));
        assert_eq!(statuses, [0, 1, 1], "{command}");
    }
}

#[test]
fn every_format_shows_both_places() {
    let project = blog_with_two_branches();
    for has_landed in [false, true] {
        if has_landed {
            project.git("merge -q rename");
        }
        for (command, formats) in [
            (&["check", "--task", "profile"][..], "table markdown csv"),
            (&["conflicts", "--branches"], "table markdown csv dot html"),
            (&["plan", "--branches"], "table markdown csv html"),
        ] {
            for format in formats.split(' ') {
                let text = project.text(&[command, &["--format", format]].concat());
                let text = text
                    .replace("&#x2f;", "/")
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ");
                assert!(
                    BOTH_PLACES.iter().all(|part| text.contains(part)),
                    "{command:?} as {format}: {text}"
                );
            }
        }
        assert_eq!(
            column(
                &project.json(&["plan", "--branches"])["breaks"],
                "renamed_to"
            ),
            ["display_name"]
        );
    }
}

#[test]
fn a_task_breaks_with_the_main_branch_and_not_with_those_who_started_later() {
    let project = blog_with_two_branches();
    project.git("merge -q rename");
    project.branch("later", "//- README.md\nHello");
    let document = project.json(&["conflicts", "--branches"]);
    assert_eq!(document["pairs"][0]["breaks"], json!([]));
    assert_eq!(
        task(&document, "profile")["breaks_with_main"][0]["cause"]["task"],
        "main"
    );
    assert_eq!(task(&document, "later")["breaks_with_main"], json!([]));
    assert_eq!(status(&project, "check --task profile --fail-on breaks"), 1);
    assert_eq!(
        status(&project, "check --task profile --fail-on conflict"),
        0
    );
    assert_eq!(status(&project, "check --task later --fail-on breaks"), 0);
}

#[test]
fn uncommitted_work_breaks_too() {
    let project = Project::new(BLOG);
    project.branch("rename", &written(&[RENAME]));
    project.git("switch -q -c profile");
    project.write(&written(&[CALL]));
    assert_eq!(project.json(&["check"])["pairs"][0]["verdict"], "breaks");
}

#[test]
fn stacked_tasks_break_only_over_what_they_did_since_they_parted() {
    let project = Project::new(BLOG);
    let helper = |name| {
        format!("//- app/helpers/dates_helper.rb\nmodule DatesHelper\n  def {name} = 1\nend\n")
    };
    let migration = "//- db/migrate/1_add_day.rb\nadd_column :posts, :day, :date\n";
    project.branch("lower", &(helper("today") + migration));
    project.git("switch -q -c upper lower");
    project.commit(&format!("//- {NEW_VIEW}\n<%= today %>"));
    let breaks = || {
        column(
            &project.json(&["check", "--task", "upper"])["pairs"][0]["breaks"],
            "name",
        )
    };
    assert!(breaks().is_empty());
    project.git("switch -q lower");
    project.commit(&helper("now"));
    assert_eq!(breaks(), ["today"]);
}

#[test]
fn a_routine_clash_does_not_hide_a_break() {
    let project = Project::new(BLOG);
    for (branch, version) in [("one", 2), ("other", 3)] {
        let migration = format!("db/migrate/{version}_{branch}.rb");
        let schema = (
            "db/schema.rb",
            "version: 1",
            &*format!("version: {version}"),
        );
        project.branch(
            branch,
            &written(&[schema, (&migration, "", "add_column :posts, :day, :date")]),
        );
    }
    let document = project.json(&["check", "--task", "one"]);
    assert_eq!(document["pairs"][0]["verdict"], "conflict");
    assert_eq!(column(&document["findings"], "problem"), ["breaks"]);
    assert_eq!(status(&project, "check --task one --fail-on conflict"), 0);
    assert_eq!(status(&project, "check --task one --fail-on breaks"), 1);
}

#[test]
fn an_ignored_file_has_no_breaks() {
    let project = blog_with_two_branches();
    project.commit("//- .taiti.yml\nignore: [app/views/posts/new.html.erb]");
    assert_eq!(
        project.json(&["conflicts", "--branches"])["pairs"][0]["breaks"],
        json!([])
    );
}

#[test]
fn the_manual_shows_real_output() {
    let output = blog_with_two_branches().text(&["check", "--task", "profile"]);
    let manual = include_str!("../../../docs/breaks.md");
    assert!(manual.contains(&output), "{output}");
}
