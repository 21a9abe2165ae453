//! `taiti check`: one task against the main branch and all other work.

use crate::{
    project::{Project, column},
    team::{INVOICE, ORDER, numbered, shop},
};

fn gate(project: &Project, options: &str) -> i32 {
    let line = format!("check --fail-on=conflict {options}");
    project.run(&Vec::from_iter(line.split_whitespace())).0
}

/// The rows about code that exists, as `problem other`. Predicted ones depend on the model.
fn rows(project: &Project, options: &str) -> Vec<String> {
    let findings = &project.answer("check", options)["findings"];
    let rows = column(findings, "problem")
        .into_iter()
        .zip(column(findings, "with"));
    let facts = rows.filter(|(problem, _)| problem != "predicted");
    facts
        .map(|(problem, other)| format!("{problem} {other}"))
        .collect()
}

#[test]
fn it_reports_only_this_tasks_pairs_with_conflicts_first() {
    let project = shop();
    project.branch_at("near", &[30]);
    project.branch_at("same", &[5]);
    project.attribute("same", "colleague <colleague@example.com>");
    for name in ["x", "y"] {
        project.branch_with(name, || project.edit(INVOICE, 5, name));
    }
    project.git("switch -q -c mine");
    project.edit(ORDER, 20, "mine");
    assert_eq!(gate(&project, ""), 0);
    project.edit(ORDER, 5, "mine");
    assert_eq!(gate(&project, ""), 1);
    assert_eq!(gate(&project, "--exclude s*"), 0);
    assert_eq!(rows(&project, ""), ["conflict same", "both_changed near"]);
    assert_eq!(
        column(&project.answer("check", "")["pairs"], "left"),
        ["mine"; 4]
    );

    let text = project.text(&["check", "--lines"]);
    let row = text
        .lines()
        .find(|line| line.starts_with("conflict"))
        .unwrap();
    assert_eq!(
        Vec::from_iter(row.split_whitespace()),
        [
            "conflict",
            "same",
            "colleague",
            "3",
            "days",
            "app/models/order.rb:5"
        ]
    );
    assert!(
        text.contains("order.rb:5 in mine\n  | # mine\napp/models/order.rb:5 in same\n  | # same"),
        "{text}"
    );
}

#[test]
fn its_own_clash_with_the_main_branch_trips_the_gate_and_anothers_does_not() {
    let project = shop();
    project.branch_at("stuck", &[5]);
    project.commit_edit(5, "main");
    project.branch_at("fine", &[30]);
    assert_eq!(
        [
            gate(&project, "--task stuck"),
            gate(&project, "--task fine")
        ],
        [1, 0]
    );
    assert_eq!(
        rows(&project, "--task stuck"),
        ["conflict null", "both_changed fine"]
    );
}

#[test]
fn nothing_to_report_is_one_line_or_none() {
    let project = shop();
    assert!(
        project
            .text(&["check"])
            .starts_with("main has no work of its own")
    );
    project.branch_at("mine", &[5]);
    project.branch_at("bump", &[5]);
    project.attribute("bump", "updater[bot] <bot@example.com>");
    for format in ["--format=table", "--format=markdown"] {
        let text = project.text(&["check", "--task=mine", format]);
        assert!(
            text.lines().count() == 1 && text.contains("1 with a bot's branch"),
            "{text}"
        );
        assert_eq!(
            project.text(&["check", "--task=mine", "--quiet", format]),
            ""
        );
    }
    assert_eq!(
        [
            gate(&project, "--task mine"),
            gate(&project, "--task mine --all")
        ],
        [0, 1]
    );
    // The bot's own pull request still learns that it is in somebody's way.
    assert_eq!(gate(&project, "--task bump"), 1);
}

#[test]
fn lock_files_and_the_schemas_version_are_routine_but_its_tables_are_not() {
    let schema = |version: u32, table: &str| {
        let middle = "  # A comment\n".repeat(8);
        format!(
            "//- db/schema.rb\nActiveRecord::Schema[7.1].define(version: {version}) do\n{middle}  create_table :{table}\nend\n"
        )
    };
    let project = shop();
    project.commit(&(schema(1, "orders") + "//- Gemfile.lock\nrails (1)"));
    project.branch("mine", &(schema(2, "mine") + "//- Gemfile.lock\nrails (2)"));
    project.branch("migration", &schema(3, "orders"));
    project.branch("upgrade", "//- Gemfile.lock\nrails (3)");
    project.commit("//- Gemfile.lock\nrails (4)");
    assert_eq!(gate(&project, "--task mine"), 0);
    assert_eq!(rows(&project, "--task mine"), [""; 0]);
    assert!(
        project
            .text(&["check", "--task=mine"])
            .contains("Folded: 3 in a lock file")
    );
    let report = project.text(&["conflicts", "--branches"]);
    assert!(report.contains("Folded: 2 in a lock file"), "{report}");

    project.branch("table", &schema(4, "theirs"));
    assert_eq!(rows(&project, "--task mine"), ["conflict table"]);
}

#[test]
fn ones_own_branches_are_marked_and_long_stuck_ones_rank_last() {
    let mut project = shop();
    project.branch_with("abandoned", || {
        [ORDER, INVOICE].map(|path| project.edit(path, 5, "old"))
    });
    project.attribute("abandoned", "first <first@example.com>");
    project.edit(INVOICE, 5, "main");
    project.commit("");
    for name in ["also-mine", "mine", "theirs"] {
        project.branch_at(name, &[5]);
    }
    project.attribute("theirs", "second <second@example.com>");
    project.now += 30 * 24 * 60 * 60;
    assert_eq!(
        rows(&project, "--task mine"),
        [
            "conflict theirs",
            "conflict also-mine",
            "conflict abandoned"
        ]
    );
    let text = project.text(&["check", "--task=mine"]);
    assert!(
        text.matches("(you)").count() == 1 && text.contains("abandoned (stuck)"),
        "{text}"
    );
}

#[test]
fn an_amended_branch_does_not_conflict_with_its_old_copy() {
    let mut project = shop();
    project.branch_at("mine", &[5]);
    project.move_to_clone("--branch mine");
    project.edit(ORDER, 5, "better");
    project.git("commit -q -a --amend --no-edit");
    assert_eq!(gate(&project, ""), 0);
    project.git("commit -q --amend --no-edit --author 'other <other@example.com>'");
    assert_eq!(gate(&project, ""), 1);
}

#[test]
fn it_compares_with_other_work_trees_and_with_a_backlog() {
    let project = shop();
    project.git("worktree add -q -b other ../other");
    project.edit(&format!("../other/{ORDER}"), 5, "other");
    project.git("switch -q -c mine");
    project.edit(ORDER, 5, "mine");
    project.write(&format!(
        "//- ../b.yml\ntasks: [{{name: next, text: round totals, files: [{ORDER}]}}]"
    ));
    let findings = &project.answer("check", "--backlog ../b.yml")["findings"];
    assert_eq!(column(findings, "with"), ["other", "next"]);
}

#[test]
fn in_ci_the_task_is_the_pull_request_and_the_comment_is_short() {
    let mut project = shop();
    project.branch_at("mine", &[5]);
    project.branch_at("clash", &[5]);
    for number in 0..12 {
        project.branch_with(&format!("{}-{number}", "long".repeat(15)), || {
            project.edit(ORDER, 10 + 2 * number, "far");
            project.write(&numbered(&format!("docs/{number}.md")));
        });
    }
    project.move_to_ci("main", "mine");
    project.write("//- left-by-the-job.txt\nText");
    let (status, comment, stderr) =
        project.run(&["check", "--format=markdown", "--fail-on=conflict"]);
    assert_eq!(status, 1);
    assert!(
        comment.starts_with("### \\#7 mine: 1 conflict") && comment.len() < 2_500,
        "{comment}"
    );
    assert!(stderr.lines().count() <= 2, "{stderr}");

    for arguments in [&["check"][..], &["conflicts", "--branches"]] {
        let text = project.text(arguments);
        assert!(
            text.lines().all(|line| line.chars().count() <= 100) && !text.contains("origin/"),
            "{text}"
        );
    }
    assert!(project.text(&["check"]).lines().count() <= 24);
}

#[test]
fn a_clone_that_sees_no_other_work_is_an_error() {
    let mut project = shop();
    project.branch_at("theirs", &[5]);
    project.move_to_clone("--single-branch");
    project.edit(ORDER, 5, "mine");
    project.fails(
        &["check"],
        &["git remote set-branches origin '*' && git fetch"],
    );
}
