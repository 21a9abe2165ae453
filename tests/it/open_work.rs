//! Which branches, work trees and pull requests count as open work, and what is said of the rest.

use serde_json::json;

use crate::{
    project::{Project, column},
    team::{INVOICE, ORDER, shop},
};

/// A shop with the branches `a` and `b`, which conflict.
fn clashing() -> Project {
    let project = shop();
    project.branch_at("a", &[5]);
    project.branch_at("b", &[5]);
    project
}

#[test]
fn a_squashed_or_rebased_branch_stays_done_after_later_edits() {
    let project = shop();
    project.branch_at("plain", &[5]);
    project.branch_at("beside-other-work", &[15]);
    project.branch_at("rebased", &[25]);
    project.git("switch -q rebased");
    project.commit_edit(35, "second");
    project.git("switch -q main");
    project.branch_with("after-a-move", || project.edit(INVOICE, 5, "moved"));
    project.branch_at("half", &[10, 20]);
    project.git(&format!("mv {INVOICE} app/models/bill.rb"));
    project.commit("");
    for name in ["plain", "beside-other-work", "after-a-move"] {
        project.git(&format!("merge -q --squash {name}"));
        project.commit("");
    }
    project.git("cherry-pick rebased~ rebased");
    project.commit_edit(10, "half");
    [5, 15, 25, 35]
        .into_iter()
        .for_each(|line| project.edit(ORDER, line, "later"));
    project.commit("//- app/models/bill.rb deleted");
    let answer = project.answer("conflicts", "--branches");
    assert_eq!(column(&answer["tasks"], "name"), ["half"]);
    assert_eq!(answer["left_out"]["squashed"], 4);
}

#[test]
fn a_branch_that_reverts_the_main_branch_is_open() {
    let project = shop();
    project.commit_edit(5, "first");
    project.commit_edit(5, "second");
    project.branch_with("revert", || project.edit(ORDER, 5, "first"));
    project.commit_edit(30, "later");
    assert_eq!(project.task_names("--branches"), ["revert"]);
}

#[test]
fn two_refs_of_one_name_are_one_task_only_if_one_contains_the_other() {
    let project = clashing();
    project.branch_at("c", &[20]);
    project.git("update-ref refs/remotes/origin/c a");
    assert_eq!(project.conflicts("--branches").len(), 1);
    project.git("branch -D a");
    assert_eq!(
        project.conflicts("--branches"),
        [format!("b origin/c {ORDER}:5")]
    );

    project.git("switch -q --detach c");
    project.commit_edit(5, "newer");
    project.git("update-ref refs/remotes/origin/c HEAD");
    assert_eq!(project.conflicts("--branches"), [format!("b c {ORDER}:5")]);
    project.git("switch -q c");
    assert_eq!(
        project.conflicts("--branches --worktrees"),
        [format!("c b {ORDER}:5")]
    );
    assert_eq!(
        project.conflicts("--branches --task c"),
        [format!("b c (branch) {ORDER}:5")]
    );
}

#[test]
fn forks_keep_their_branches_apart() {
    let project = clashing();
    project.git("update-ref refs/remotes/one/patch-1 a");
    project.git("update-ref refs/remotes/two/patch-1 b");
    project.git("branch -D a b");
    assert_eq!(
        project.conflicts("--branches"),
        [format!("one/patch-1 two/patch-1 {ORDER}:5")]
    );
}

#[test]
fn a_ticket_never_hides_the_code_of_its_branch() {
    let project = clashing();
    for status in ["waiting", "in progress", "done"] {
        project.write(&format!("//- ../b.yml\ntasks: [{{name: a, text: print an invoice, status: {status}}}, {{name: c, text: logs}}]"));
        assert_eq!(
            project.conflicts("--backlog ../b.yml --branches"),
            [format!("a b {ORDER}:5")]
        );
    }
}

#[test]
fn work_trees_in_folders_of_one_name_are_two_tasks() {
    let project = shop();
    for side in ["x", "y"] {
        project.git(&format!("worktree add -q --detach ../{side}/shop"));
        project.edit(&format!("../{side}/shop/{ORDER}"), 5, side);
    }
    assert_eq!(project.conflicts("--worktrees").len(), 1);
}

#[test]
fn one_wrong_clock_makes_nothing_stale() {
    let project = clashing();
    project.git("switch -q a");
    project.redate(-5_000);
    project.git("switch -q main");
    project.commit("");
    project.redate(400);
    assert_eq!(project.task_names("--branches"), ["a", "b"]);
}

#[test]
fn a_stale_branch_is_no_longer_counted_once_it_is_merged() {
    let mut project = shop();
    project.branch_at("old", &[5]);
    project.branch_at("older", &[20]);
    project.now += 200 * 24 * 60 * 60;
    project.commit("");
    project.redate(0);
    let stale = || project.answer("conflicts", "--branches")["left_out"]["stale"].clone();
    assert_eq!(stale(), 2);
    project.git("merge -q --no-edit old");
    project.redate(0);
    assert_eq!(stale(), 1);
}

#[test]
fn every_format_counts_what_was_left_out() {
    let mut project = shop();
    project.branch_at("old", &[5]);
    project.now += 200 * 24 * 60 * 60;
    project.commit("");
    project.redate(0);
    for name in ["a", "b", "spike/c"] {
        project.branch_at(name, &[5]);
    }
    for name in ["a", "b", "spike/c"] {
        project.git(&format!("switch -q {name}"));
        project.redate(0);
    }
    project.git("switch -q a");
    for (command, formats) in [
        ("conflicts --branches", "table markdown csv"),
        ("check", "table markdown csv"),
    ] {
        for format in formats.split(' ') {
            let line = format!("{command} --exclude spike/* --format {format}");
            let text = project.text(&Vec::from_iter(line.split(' ')));
            assert!(
                text.contains("1 stale branch, 1 excluded"),
                "{line}: {text}"
            );
        }
        let left_out = &project.json(&Vec::from_iter(command.split(' ')))["left_out"];
        assert_eq!(left_out["stale"], 1, "{command}");
    }
}

#[test]
fn a_setting_leaves_branches_out_too() {
    let project = clashing();
    project.branch_at("backup/old/a", &[5]);
    project.write("//- .taiti.yml\nexclude_branches: [backup/*, b]");
    assert_eq!(project.task_names("--branches"), ["a"]);
    project.fails(
        &["conflicts", "--branches", "--exclude=[a"],
        &["--exclude", "[a"],
    );
}

#[test]
fn a_ci_checkout_has_each_branch_once_and_finds_develop() {
    let mut project = shop();
    project.git("switch -q --orphan gh-pages");
    project.commit("//- index.html\nSite");
    project.git("switch -q -c develop main");
    project.commit_edit(15, "unreleased");
    project.branch_at("a", &[5]);
    project.branch_at("b", &[30]);
    project.move_to_ci("develop", "a");
    for sources in ["--branches", "--branches --worktrees"] {
        assert_eq!(project.task_names(sources), ["a", "b"]);
    }
    assert_eq!(
        project
            .run(&["conflicts", "--branches", "--fail-on=conflict"])
            .0,
        0
    );

    project.git("checkout -q origin/b");
    project.git("update-ref -d refs/remotes/pull/7/merge");
    assert_eq!(project.task_names("--branches"), ["a", "b"]);
}

#[test]
fn owners_follow_the_mailmap_and_pass_over_bots() {
    let project = clashing();
    project.attribute("a", "old name <first@example.com>");
    project.git("switch -q b");
    project.commit_edit(30, "formatted");
    project.git("switch -q main");
    project.attribute("b", "formatter[bot] <bot@example.com>");
    project.commit("//- .mailmap\nfirst <first@example.com>");
    let tasks = &project.answer("conflicts", "--branches")["tasks"];
    assert_eq!(column(tasks, "owner"), ["first", "tester"]);
    assert_eq!(column(tasks, "bot"), ["false"; 2]);
}

/// Pull request 1 is from the branch `a`, and 2 from a fork's own `a`. The branch `b` has none.
fn with_fork() -> Project {
    let project = clashing();
    project.branch_at("fork", &[5]);
    project.git("update-ref refs/pull/2/head fork");
    project.git("branch -D fork");
    project
}

#[test]
fn pull_requests_limit_the_work_and_bring_forks() {
    let project = with_fork();
    let github = json!([
        {"number": 1, "title": "Round the total", "headRefName": "a", "author": {"login": "first", "name": ""}, "isDraft": true},
        {"number": 2, "title": "Tax", "headRefName": "a", "author": {"login": "second"}, "isCrossRepository": true},
        {"number": 3, "headRefName": "b", "state": "CLOSED", "author": null},
    ]);
    let gitlab = json!([
        {"iid": 1, "title": "Round the total", "source_branch": "a", "author": {"username": "first"}, "draft": true},
        {"iid": 2, "source_branch": "a", "sha": project.git("rev-parse refs/pull/2/head"), "state": "opened",
         "author": {"name": "second"}, "source_project_id": 5, "target_project_id": 4},
    ]);
    for (list, sign) in [(github, '#'), (gitlab, '!')] {
        project.write(&format!("//- ../open.json\n\u{feff}{list}"));
        assert_eq!(
            project.conflicts("--pull-requests ../open.json"),
            [format!("a pull/2 {ORDER}:5")]
        );
        let answer = project.answer("conflicts", "--branches --pull-requests ../open.json");
        assert_eq!(column(&answer["tasks"], "owner"), ["first", "second"]);
        assert_eq!(answer["left_out"]["without_pull_request"], 1);
        let text = project.text(&["check", "--task=a", "--pull-requests=../open.json"]);
        for part in [
            format!("{sign}1 a (draft) \"Round the total\""),
            format!("{sign}2 a (fork)"),
        ] {
            assert!(text.contains(&part), "{text}");
        }
        assert!(
            project
                .text(&["plan", "--pull-requests=../open.json"])
                .contains("pull/2")
        );
    }
}

#[test]
fn a_gate_does_not_pass_on_a_pull_request_that_was_not_fetched() {
    let mut project = with_fork();
    project.move_to_clone("--no-local");
    project.write(r#"//- ../open.json
        [{"number": 1, "headRefName": "a"}, {"number": 2, "headRefName": "a", "isCrossRepository": true}]"#);
    let sources = ["conflicts", "--pull-requests=../open.json"];
    assert!(project.text(&sources).contains("1 unfetched pull request"));
    let (gate, fetch) = (
        [&sources[..], &["--fail-on=conflict"]].concat(),
        "fetch origin +refs/pull/2/head:refs/pull/2/head",
    );
    project.fails(&gate, &["#2", fetch]);
    project.git(fetch);
    assert_eq!(project.run(&gate).0, 1);
}

#[test]
fn a_file_that_lists_no_pull_requests_says_how_to_make_one() {
    let project = clashing();
    for content in [
        "",
        "1\tA title\ta\tOPEN",
        r#"{"message": "Not Found"}"#,
        r#"[{"title": "A"}]"#,
    ] {
        project.write(&format!("//- open.json\n{content}"));
        project.fails(
            &["conflicts", "--pull-requests=open.json"],
            &["open.json", "gh pr list", "glab mr list"],
        );
    }
}
