//! A pair conflicts exactly when git would stop because of those two tasks.

use std::fs;

use crate::{
    project::{Project, column, paths},
    team::{INVOICE, ORDER, numbered, shop},
};

const NONE: [&str; 0] = [];

fn between_a_and_b(project: &Project) -> Vec<String> {
    let found = project.conflicts("--task a b");
    found
        .iter()
        .map(|conflict| conflict["a b ".len()..].to_owned())
        .collect()
}

#[test]
fn a_clash_with_the_main_branch_is_the_tasks_own() {
    let project = shop();
    project.branch_at("a", &[5]);
    project.commit_edit(5, "main");
    project.branch_at("b", &[30]);
    assert_eq!(between_a_and_b(&project), NONE);
    let tasks = &project.answer("conflicts", "--task a b")["tasks"];
    assert_eq!(paths(&tasks[0]["conflicts_with_main"]), [ORDER]);
    assert_eq!(paths(&tasks[1]["conflicts_with_main"]), NONE);
}

#[test]
fn in_a_file_that_clashes_with_the_main_branch_only_the_places_of_both_count() {
    let project = shop();
    project.branch_at("a", &[5, 30]);
    project.branch_at("old", &[12]);
    (5..=12).for_each(|line| project.edit(ORDER, line, "main"));
    project.commit("");
    project.branch_at("far", &[30]);
    project.branch_at("same", &[5]);
    assert_eq!(
        project.conflicts("--task a old far"),
        [format!("a far {ORDER}:30")]
    );
    assert_eq!(between(&project, "a", "same"), 1);
}

fn between(project: &Project, left: &str, right: &str) -> usize {
    project.conflicts(&format!("--task {left} {right}")).len()
}

#[test]
fn two_tasks_that_both_clash_with_the_main_branch_are_judged_by_their_own_work() {
    let project = shop();
    for (name, line) in [("a", 5), ("b", 5), ("c", 30)] {
        project.branch_at(name, &[line]);
    }
    project.branch_with("copy", || project.edit(ORDER, 5, "a"));
    project.commit(&format!("//- {ORDER} deleted"));
    assert_eq!(
        project.conflicts("--branches"),
        [format!("a b {ORDER}:5"), format!("b copy {ORDER}:5")]
    );
}

#[test]
fn a_rename_on_the_main_branch_hides_no_clash() {
    let project = shop();
    project.branch_at("a", &[5]);
    project.git(&format!("mv {ORDER} app/models/purchase.rb"));
    project.commit("");
    project.branch_with("b", || project.edit("app/models/purchase.rb", 5, "b"));
    assert_eq!(between_a_and_b(&project), ["app/models/purchase.rb:5"]);
}

#[test]
fn lines_are_counted_in_the_first_tasks_own_file() {
    let project = shop();
    project.branch_at("a", &[20]);
    project.commit_edit(2, "main\n# adds\n# lines");
    project.branch_at("b", &[22]);
    assert_eq!(between_a_and_b(&project), [format!("{ORDER}:20")]);
    assert_eq!(project.conflicts("--task b a"), [format!("b a {ORDER}:22")]);
}

#[test]
fn a_new_file_in_a_renamed_folder_stops_git() {
    let project = shop();
    project.branch_with("a", || project.git("mv app/models app/records"));
    project.branch("b", &numbered("app/models/refund.rb"));
    assert_eq!(between_a_and_b(&project), ["app/records/refund.rb"]);
}

#[test]
fn a_file_in_the_way_of_a_folder_stops_git() {
    let project = shop();
    project.branch("a", &numbered("docs"));
    project.branch("b", &numbered("docs/shop.md"));
    assert_eq!(between_a_and_b(&project), ["docs"]);
}

#[test]
fn a_rename_is_followed_and_a_copy_is_no_clash() {
    let project = shop();
    project.branch_with("a", || {
        project.edit(ORDER, 40, "a");
        project.git(&format!("mv {ORDER} moved.rb"));
        project.git(&format!("mv {INVOICE} bill.rb"));
    });
    project.branch_with("b", || {
        project.edit(ORDER, 40, "b");
        fs::copy(project.path.join(INVOICE), project.path.join("bill.rb")).unwrap();
    });
    assert_eq!(between_a_and_b(&project), ["moved.rb:40"]);
}

#[test]
fn over_a_thousand_renames_are_followed() {
    let project = shop();
    let names = || (0..1_100).map(|number| format!("part{number}.txt"));
    project.commit(
        &names()
            .map(|name| numbered(&format!("lib/{name}")))
            .collect::<String>(),
    );
    project.branch_with("a", || {
        project.git("mv lib parts");
        names().for_each(|name| project.edit(&format!("parts/{name}"), 1, "moved"));
    });
    project.branch_with("b", || project.edit("lib/part7.txt", 30, "b"));
    assert_eq!(project.conflicts("--task a b --scope app"), NONE);
}

#[cfg(unix)]
#[test]
fn a_change_of_mode_is_work_even_before_it_is_committed() {
    use std::os::unix::fs::PermissionsExt;
    let project = shop();
    project.branch("b", &format!("//- {ORDER} deleted"));
    project.git("switch -q -c a");
    fs::set_permissions(project.path.join(ORDER), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(
        project.conflicts("--worktrees --branches"),
        [format!("a b {ORDER}")]
    );
    project.commit("");
    assert_eq!(between_a_and_b(&project), [ORDER]);
}

#[test]
fn attributes_come_from_the_main_branch_whatever_is_checked_out() {
    let mut project = shop();
    project.git("branch before");
    project.commit("//- app/.gitattributes\norder.rb -merge\ninvoice.rb merge=union");
    for (name, line) in [("a", 5), ("b", 30)] {
        project.branch_with(name, || {
            project.edit(ORDER, line, name);
            project.edit(INVOICE, 5, name);
        });
    }
    project.git("switch -q before");
    assert_eq!(between_a_and_b(&project), [ORDER]);
    project.git("switch -q main");
    project.move_to_clone("--bare");
    assert_eq!(between_a_and_b(&project), [ORDER]);
}

#[test]
fn no_merge_driver_runs_but_keeping_ours_is_understood() {
    let project = shop();
    let trace = project.scratch.path().join("ran");
    project.git(&format!(
        "config merge.tool.driver 'touch {}'",
        trace.display()
    ));
    project.git("config merge.ours.driver true");
    project.commit("//- .gitattributes\norder.rb merge=tool\ninvoice.rb merge=ours");
    for name in ["a", "b"] {
        project.branch_with(name, || {
            [ORDER, INVOICE].map(|path| project.edit(path, 5, name))
        });
    }
    assert_eq!(between_a_and_b(&project), [format!("{ORDER}:5")]);
    assert!(!trace.exists());
}

#[test]
fn uncommitted_work_below_a_stack_is_merged_with_the_top() {
    let project = shop();
    project.branch_at("a", &[20]);
    project.git("switch -q a");
    project.branch_at("b", &[5, 20]);
    assert_eq!(project.conflicts("--worktrees --branches"), NONE);
    project.edit(ORDER, 5, "again");
    assert_eq!(
        project.conflicts("--worktrees --branches"),
        [format!("a b {ORDER}:5")]
    );
}

#[test]
fn a_stack_that_clashes_with_the_main_branch_does_not_clash_with_itself() {
    let project = shop();
    project.branch_at("a", &[5]);
    project.git("switch -q a");
    project.branch_at("b", &[5]);
    project.commit_edit(30, "later");
    project.git("switch -q main");
    project.commit_edit(5, "main");
    assert_eq!(between_a_and_b(&project), NONE);
}

#[test]
fn ranges_that_have_landed_are_replayed_as_they_stood() {
    let project = shop();
    let base = project.git("rev-parse main");
    project.branch_at("a", &[5]);
    project.branch_at("b", &[5]);
    project.git("merge -q --no-ff --no-edit a");
    project.git("merge -q --no-edit -X ours b");
    assert_eq!(
        between(&project, &format!("{base}..a"), &format!("{base}..b")),
        1
    );
}

#[test]
fn ignore_hides_no_clash_and_ignore_conflicts_counts_what_it_hides() {
    let project = shop();
    project.branch_at("a", &[5]);
    project.branch_at("b", &[5]);
    project.write(&format!("//- .taiti.yml\nignore: {ORDER}"));
    assert_eq!(between_a_and_b(&project), [format!("{ORDER}:5")]);
    project.write(&format!("//- .taiti.yml\nignore_conflicts: {ORDER}"));
    assert_eq!(between_a_and_b(&project), NONE);
    assert!(
        project
            .text(&["conflicts", "--branches"])
            .contains("1 ignored conflict")
    );
}

#[cfg(unix)]
#[test]
fn a_git_that_is_too_old_is_named_and_predictions_still_work() {
    use std::os::unix::fs::PermissionsExt;
    let project = shop();
    project.branch_at("a", &[5]);
    project.branch_at("b", &[5]);
    project.write("//- ../old/git\n#!/bin/sh\necho 'git version 2.34.1'");
    let folder = project.scratch.path().join("old");
    fs::set_permissions(folder.join("git"), fs::Permissions::from_mode(0o755)).unwrap();
    let run = |known| {
        project
            .command(&["conflicts", "--branches", known])
            .env("PATH", &folder)
            .output()
            .unwrap()
    };
    let message = String::from_utf8(run("--known=code").stderr).unwrap();
    assert!(
        message.contains("2.39") && message.contains("2.34.1"),
        "{message}"
    );
    assert!(run("--known=tests").status.success());
}

#[test]
fn a_merge_that_git_cannot_make_leaves_only_its_own_pairs_unknown() {
    let project = shop();
    project.branch_at("a", &[5]);
    project.branch_at("b", &[20]);
    project.branch_at("c", &[5]);
    project.commit_edit(35, "main moves on");
    let blob = project.git(&format!("rev-parse b:{ORDER}"));
    let (folder, name) = blob.trim().split_at(2);
    let object = project.path.join(".git/objects").join(folder).join(name);
    let put_aside = project.scratch.path().join("object");
    fs::rename(&object, &put_aside).unwrap();

    let verdicts = || {
        let answer = project.answer("conflicts", "--branches");
        (column(&answer["pairs"], "verdict"), answer)
    };
    let (found, answer) = verdicts();
    assert_eq!(found, ["conflict", "unknown", "unknown"]);
    assert!(answer["tasks"][1]["conflicts_with_main"].is_null());
    let cause = "b could not be merged with the main branch";
    assert!(answer["diagnostics"].to_string().contains(cause));
    project.fails(&["check", "--task", "b"], &[cause]);
    let gate = ["check", "--task=a", "--exclude=c", "--fail-on=conflict"];
    assert_eq!(project.run(&gate).0, 1);

    // The failure is not kept in the cache.
    fs::rename(&put_aside, &object).unwrap();
    assert_eq!(verdicts().0, ["conflict", "likely", "likely"]);
    assert_eq!(project.run(&gate).0, 0);
}
