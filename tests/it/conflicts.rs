//! `taiti conflicts` and `taiti plan`.

use std::{collections::BTreeMap, fs, path::Path};

use serde_json::{Value, json};

use crate::project::{Project, column, paths};

const ALL: [&str; 6] = ["--task", "T1", "T2", "T3", "T4", "T5"];

fn pair<'a>(answer: &'a Value, left: &str, right: &str) -> &'a Value {
    answer["pairs"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["left"] == left && it["right"] == right)
        .unwrap()
}

fn contents(folder: &Path, found: &mut BTreeMap<String, Vec<u8>>) {
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            contents(&path, found);
        } else {
            found.insert(path.display().to_string(), fs::read(path).unwrap());
        }
    }
}

#[test]
fn the_demos_two_pairs_conflict_at_their_own_lines() {
    let project = Project::demo();
    let late = project.json(&[&["conflicts"][..], &ALL].concat());
    for (left, right, file) in [
        ("T1", "T2", "app/controllers/classes_controller.rb"),
        ("T4", "T5", "app/models/student.rb"),
    ] {
        let real = pair(&late, left, right);
        assert_eq!(
            (&real["verdict"], &real["files"][0]["path"]),
            (&json!("conflict"), &json!(file))
        );
        let [first, last] =
            [0, 1].map(|end| real["files"][0]["lines"][0][end].as_u64().unwrap() as usize);
        let (own, base) = (
            project.git(&format!("show {left}:{file}")),
            project.git(&format!("show main:{file}")),
        );
        assert!(
            own.lines()
                .take(last)
                .skip(first - 1)
                .any(|line| !base.contains(line)),
            "{real}"
        );
    }
    assert_eq!(
        column(&late["pairs"], "verdict")
            .iter()
            .filter(|it| *it == "conflict")
            .count(),
        2
    );
}

#[test]
fn the_papers_methods_give_the_plain_rule() {
    let project = Project::demo();
    let verdict = |method| {
        project.json(&[
            "conflicts",
            "--task=T4",
            "--task=T5",
            "--known=tests",
            "--method",
            method,
        ])["pairs"][0]["verdict"]
            .take()
    };
    assert_eq!(
        [verdict("testi"), verdict("testidep")],
        ["unlikely", "likely"]
    );
}

#[test]
fn a_file_that_merges_cleanly_is_certain_and_shown_as_clean() {
    let project = Project::demo();
    let routes = fs::read_to_string(project.path.join("config/routes.rb")).unwrap();
    project.branch("top", &format!("//- config/routes.rb\n# Top\n{routes}"));
    project.branch("bottom", &format!("//- config/routes.rb\n{routes}# Bottom"));
    let found = project.json(&["conflicts", "--task", "top", "bottom"])["pairs"][0].take();
    assert_eq!(
        [
            &found["verdict"],
            &found["probability"],
            &found["files"][0]["merge"]
        ],
        [&json!("likely"), &json!(1.0), &json!("clean")]
    );

    project.write("//- .taiti.yml\nignore_conflicts: config/routes.rb");
    let found = project.json(&["conflicts", "--task", "top", "bottom"])["pairs"][0].take();
    assert!(found["probability"].as_f64().unwrap() < 1.0);
    assert!(!paths(&found["files"]).contains(&"config/routes.rb".to_owned()));
}

#[test]
fn a_stacked_task_does_not_conflict_with_the_one_below() {
    let project = Project::demo();
    project.git("switch -q -c above T1");
    project.commit("//- app/controllers/classes_controller.rb\nclass ClassesController; end");
    let found = project.json(&["conflicts", "--task", "above", "T1"])["pairs"][0].take();
    assert_eq!(
        [&found["verdict"], &found["merge"], &found["files"]],
        [&json!("unlikely"), &json!("left_on_right"), &json!([])]
    );
    assert_eq!(
        project.json(&["plan", "--task", "above", "T1"])["rounds"][0]["tasks"],
        json!(["T1"])
    );
}

#[test]
fn a_stacked_task_waits_unless_the_backlog_says_otherwise() {
    let project = Project::demo();
    project.git("switch -q -c above T1");
    project.commit("//- app/models/report.rb\nclass Report; end");
    let first_round = |below: &str| {
        project.write(&format!(
            "//- b.yml\ntasks: [{{name: above, task: above}}, {{name: T3, task: T3}}, {{name: T1, task: T1, after: {below}}}]"
        ));
        project.json(&["plan", "--backlog=b.yml", "--workers=3"])["rounds"][0]["tasks"].take()
    };
    assert_eq!(first_round("T3"), json!(["T3"]));
    assert_eq!(first_round("above"), json!(["above", "T3"]));
}

#[test]
fn a_known_file_may_be_in_any_letter_case_or_in_a_named_folder() {
    let project = Project::demo();
    for files in ["gemfile", "App/Models/", r"app\models\Student.rb"] {
        project.write(&format!(
            "//- b.yml\ntasks:\n- {{name: a, task: T3, files: ['{files}']}}\n- {{name: b, text: logs, files: [Gemfile, app/models/student.rb]}}"
        ));
        assert_eq!(
            project.json(&["conflicts", "--backlog=b.yml"])["pairs"][0]["probability"],
            1.0,
            "{files}"
        );
    }
}

#[test]
fn a_clash_with_the_main_branch_is_not_blamed_on_a_later_branch() {
    let project = Project::demo();
    project.git("merge -q --no-edit T4");
    project.branch("later", "//- app/models/notice.rb deleted");
    let answer = project.json(&["conflicts", "--task", "T5", "later"]);
    assert_eq!(
        paths(&answer["tasks"][0]["conflicts_with_main"]),
        ["app/models/student.rb"]
    );
    assert_eq!(answer["pairs"][0]["merge"], "clean");
}

#[test]
fn branches_leave_out_twins_and_merged_and_stale_ones() {
    let project = Project::demo();
    project.git("update-ref refs/remotes/origin/T1 T1");
    project.git("update-ref refs/remotes/origin/T2 T2");
    project.git("branch -D T2");
    project.git("merge -q --no-ff --no-edit T4");
    let answer = project.json(&["conflicts", "--branches", "--stale-days=100000"]);
    assert_eq!(column(&answer["tasks"], "name"), ["T1", "T3", "T5", "T2"]);
    assert_eq!(
        paths(&answer["tasks"][2]["conflicts_with_main"]),
        ["app/models/student.rb"]
    );

    let answer = project.json(&["conflicts", "--branches", "--stale-days=0"]);
    assert!(
        column(&answer["diagnostics"], "message")[0].contains("left out: 4"),
        "{answer}"
    );
}

#[test]
fn uncommitted_work_is_merged_without_touching_the_repository() {
    let project = Project::demo();
    project.git("worktree add -q -b other ../other main");
    project.git("switch -q T1");
    project.write("//- notes.md\nMine\n//- app/models/notice.rb deleted");
    fs::write(project.path.join("../other/notes.md"), "Theirs\n").unwrap();
    let snapshot = || {
        let mut found = BTreeMap::new();
        contents(&project.path, &mut found);
        found
    };
    let before = snapshot();
    let found = project.json(&["conflicts", "--worktrees"])["pairs"][0].take();
    assert_eq!(
        [&found["verdict"], &found["files"][0]["path"]],
        ["conflict", "notes.md"]
    );
    project.json(&[
        "conflicts",
        "--worktrees",
        "--branches",
        "--stale-days=100000",
    ]);
    assert!(snapshot() == before);
}

#[test]
fn the_gate_trips_on_bad_and_on_unknown_pairs() {
    let project = Project::demo();
    project.branch("bare", "//- notes.md\nNo tests");
    let status = |arguments: &[&str]| {
        project
            .run(&[&["conflicts", "--task"], arguments].concat())
            .0
    };
    assert_eq!(status(&["T1", "T2"]), 0);
    assert_eq!(status(&["T1", "T2", "--fail-on=conflict"]), 1);
    assert_eq!(
        status(&["T1", "T2", "--known=tests", "--fail-on=conflict"]),
        0
    );
    assert_eq!(
        status(&["T1", "T2", "--known=tests", "--fail-on=likely"]),
        1
    );
    assert_eq!(status(&["T3", "bare", "--fail-on=likely"]), 0);
    // Its tests alone say nothing of a task that has none.
    let unknown = ["T3", "bare", "--known=tests", "--fail-on=likely"];
    assert_eq!(status(&unknown), 1);
    assert_eq!(status(&[&unknown[..], &["--allow-unknown"]].concat()), 0);
}

const BACKLOG: &str = r#"//- sprint.yml
tasks:
  - { name: Averages, task: T1, status: In Progress, assignee: first }
  - { name: Low grades, task: T2, estimate: 2d }
  - name: 42
    text: Pin important notices to the top of the news feed
    after: Setup
  - name: "<b>Export</b> | \"all\""
    gherkin: |
      Feature: Exporting
        Scenario: Export a timetable
          When I export the timetable
    files: [app/controllers/classes_controller.rb]
    after: [42]
  - { name: Setup, task: long-gone, status: done }
"#;

#[test]
fn a_backlog_mixes_branches_gherkin_and_tickets() {
    let project = Project::demo();
    project.write(BACKLOG);
    let answer = project.json(&["conflicts", "--backlog=sprint.yml"]);
    assert_eq!(answer["pairs"].as_array().unwrap().len(), 6);
    assert_eq!(
        pair(&answer, "Averages", "<b>Export</b> | \"all\"")["probability"],
        1.0
    );
    assert_eq!(
        column(&answer["start_now"], "name")[..2],
        ["42", "Low grades"]
    );
    assert_eq!(
        [
            &answer["start_now"][1]["talk_to"],
            &answer["start_now"][1]["owner"]
        ],
        ["Averages", "first"]
    );

    let plan = project.json(&["plan", "--backlog=sprint.yml", "--workers=2"]);
    assert_eq!(plan["rounds"][0]["tasks"], json!(["Averages", "42"]));
    assert_eq!(plan["rounds"].as_array().unwrap().len(), 2);
}

#[test]
fn names_stay_text() {
    let project = Project::demo();
    project.write(BACKLOG);
    let text = |format| project.text(&["conflicts", "--backlog=sprint.yml", "--format", format]);
    assert!(!text("html").contains("<b>") && text("html").contains("&lt;b&gt;Export"));
    assert!(text("markdown").contains(r#"\<b\>Export\</b\> \| "all""#));
    assert!(text("dot").contains(r#"label="<b>Export</b> | \"all\"""#));
}

#[test]
fn a_plan_separates_what_the_given_order_puts_together() {
    let plan =
        Project::demo().json(&[&["plan", "--known=tests", "--workers=2"][..], &ALL].concat());
    let rounds = column(&plan["rounds"], "tasks");
    assert!(
        rounds.len() == 3
            && !rounds
                .iter()
                .any(|it| it == r#"["T1","T2"]"# || it == r#"["T4","T5"]"#),
        "{rounds:?}"
    );
    assert!(plan["risk"].as_f64() < plan["risk_in_order"].as_f64());
}

#[test]
fn each_matching_tag_is_a_task() {
    let project = Project::demo();
    project.write("//- features/next.feature\nFeature: Next\n  @story-10\n  Scenario: B\n    Given b\n  @story-9\n  Scenario: A\n    Given a");
    assert_eq!(
        column(
            &project.json(&["conflicts", "--tags=@story-*"])["tasks"],
            "name"
        ),
        ["@story-9", "@story-10"]
    );
    project.fails(
        &["conflicts", "--tags=@stroy-*"],
        &["--tags @stroy-*", "no tag matches", "@story-"],
    );
    project.fails(
        &["conflicts", "--task", "@story-8", "T1"],
        &["no scenario matches @story-8"],
    );
}

#[test]
fn bad_input_gets_an_error_with_its_place() {
    let project = Project::demo();
    for (tasks, parts) in [
        ("- {name: '', task: T1}", &["b.yml:3", "no name"][..]),
        (
            "- {name: a, task: T2}",
            &["b.yml:3", "`a` is already taken at b.yml:2"],
        ),
        (
            "- {name: b, task: T9}",
            &["b.yml:3", "no branch or commit `T9`"],
        ),
        (
            "- {name: b}",
            &["b.yml:3", "one of `task`, `gherkin` and `text`"],
        ),
        (
            "- {name: b, task: T2, after: aa}",
            &["b.yml:3", "did you mean `a`"],
        ),
        (
            "- {name: b, task: T2, after: c}\n- {name: c, task: T3, after: b}",
            &["b.yml:3", "cycle through `b`, `c`"],
        ),
        (
            "- {name: b, task: T2, status: soon}",
            &["b.yml:3", "`soon` is unknown"],
        ),
        (
            "- {name: b, task: T2, asignee: x}",
            &["line 3", "did you mean `assignee`"],
        ),
    ] {
        project.write(&format!(
            "//- b.yml\ntasks:\n- {{name: a, task: T1}}\n{tasks}"
        ));
        project.fails(&["plan", "--backlog=b.yml"], parts);
    }
    project.fails(
        &["plan", "--task=T1", "--workers=0"],
        &["--workers", "at least one"],
    );
    project.fails(&["conflicts", "--task", "T1", "T1"], &["already taken"]);
}
