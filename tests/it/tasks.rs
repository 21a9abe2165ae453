//! Every form of TASK, and what `--base`, `--known` and `--changes` make of it.

use serde_json::{Value, json};

use crate::project::{Project, column, paths};

const BASE: &str = "
//- config/routes.rb
Rails.application.routes.draw {}
//- app/models/post.rb
class Post; end
//- app/models/tag.rb
class Tag; end
//- features/step_definitions/steps.rb
Given('a post') { Post.create }
//- features/posts.feature
Feature: Posts
  @story-1
  Scenario: Old
    Given a post

  @story-2 @wip
  Scenario: Other
    Given a post
";

const NEW_FEATURE: &str =
    "//- features/tags.feature\nFeature: Tags\n  Scenario: New\n    Given a tag\n";
const NEW_STEP: &str =
    "//- features/step_definitions/tags.rb\nGiven('a tag') { Tag.create && Badge.create }\n";
const NEW_CODE: &str = "//- app/models/badge.rb\nclass Badge; end\n";

fn interface(project: &Project, arguments: &[&str]) -> Value {
    project.json(&[&["interface", "--method=testi"], arguments].concat())
}

fn scenarios(project: &Project, arguments: &[&str]) -> Vec<String> {
    column(&interface(project, arguments)["scenarios"], "name")
}

#[test]
fn a_branch_starts_at_its_merge_base() {
    let project = Project::new(BASE);
    let tip = project.branch("topic", NEW_FEATURE);
    project.commit(
        "//- features/later.feature\nFeature: Later\n  Scenario: On main\n    Given a post",
    );
    for task in ["topic", &tip, "main~1..topic", "main...topic"] {
        assert_eq!(scenarios(&project, &["--task", task]), ["New"]);
    }
    assert_eq!(
        scenarios(&project, &["--task=main", "--base=main~1"]),
        ["On main"]
    );

    project.git("clone -q --bare . ../bare.git");
    assert_eq!(
        scenarios(&project, &["-C", "../bare.git", "--task=topic"]),
        ["New"]
    );
    assert_eq!(
        scenarios(&project, &["-C", "../bare.git", "--task=@story-1"]),
        ["Old"]
    );
}

#[test]
fn no_task_means_the_current_branch_with_its_uncommitted_work() {
    let project = Project::new(BASE);
    project.git("switch -q -c topic");
    project.commit(NEW_STEP);
    project.write(&format!("{NEW_FEATURE}//- app/models/post.rb deleted"));
    let answer = interface(&project, &[]);
    assert_eq!(column(&answer["scenarios"], "name"), ["New"]);
    assert_eq!(
        answer["changed"],
        json!([
            "app/models/post.rb",
            "features/step_definitions/tags.rb",
            "features/tags.feature"
        ])
    );
}

#[test]
fn scenarios_are_named_by_file_line_or_tag() {
    let project = Project::new(BASE);
    assert_eq!(
        scenarios(&project, &["--task=features/posts.feature"]),
        ["Old", "Other"]
    );
    assert_eq!(
        scenarios(&project, &["--task=features/posts.feature:8"]),
        ["Other"]
    );
    assert_eq!(
        scenarios(
            &project,
            &["-C", "app", "--task=../features/posts.feature:3"]
        ),
        ["Old"]
    );
    assert_eq!(
        scenarios(&project, &["--task=(@story-1 or @story-2) and not @wip"]),
        ["Old"]
    );
    assert_eq!(interface(&project, &["--task=@wip"])["changed"], json!([]));
}

#[test]
fn only_added_or_changed_scenarios_belong_to_a_task() {
    let project = Project::new(BASE);
    let feature = &BASE[BASE.find("Feature").unwrap()..];
    let changed = |name: &str, files: String| {
        project.branch(name, &files);
        scenarios(&project, &["--task", name])
    };
    assert_eq!(
        changed(
            "edit",
            format!("//- features/posts.feature\n{feature}    And a post")
        ),
        ["Other"]
    );
    assert_eq!(
        changed(
            "background",
            format!(
                "//- features/posts.feature\n{}",
                feature.replace("Posts", "Posts\n  Background:\n    Given a post")
            )
        ),
        ["Old", "Other"]
    );
    assert_eq!(
        changed(
            "moved",
            format!(
                "//- features/posts.feature deleted\n//- features/blog.feature\n# Moved\n{}",
                feature.replace('\n', "\r\n")
            )
        ),
        [""; 0]
    );
}

#[test]
fn a_changed_step_definition_is_a_test_of_the_task() {
    let project = Project::new(BASE);
    project.branch("topic", NEW_STEP);
    assert_eq!(project.interface("testi", "topic"), ["app/models/tag.rb"]);
}

#[test]
fn known_decides_what_is_read() {
    let project = Project::new(BASE);
    project.branch("topic", &format!("{NEW_FEATURE}{NEW_STEP}{NEW_CODE}"));
    for (known, files, changed) in [
        ("code", &["app/models/badge.rb", "app/models/tag.rb"][..], 3),
        ("tests", &["app/models/tag.rb"], 2),
        ("scenarios", &[], 1),
    ] {
        let answer = interface(&project, &["--task=topic", "--known", known]);
        assert_eq!(paths(&answer["files"]), files);
        assert_eq!(answer["changed"].as_array().unwrap().len(), changed);
    }
}

#[test]
fn the_papers_changes_count_merged_mainline_work() {
    let project = Project::new(BASE);
    project.branch("topic", NEW_FEATURE);
    project.commit(
        "//- features/later.feature\nFeature: Later\n  Scenario: On main\n    Given a post",
    );
    project.git("switch -q topic");
    project.git("merge -q --no-edit main");
    assert_eq!(scenarios(&project, &["--task=topic"]), ["New"]);
    assert_eq!(
        scenarios(&project, &["--task=topic", "--changes=paper"]),
        ["On main", "New"]
    );
}

#[test]
fn a_task_without_scenarios_is_an_answer_that_says_why() {
    let project = Project::new(BASE);
    project.branch("topic", NEW_CODE);
    for method in ["ranked", "testidep"] {
        let answer = project.json(&[
            "interface",
            "--task=topic",
            "--known=tests",
            "--method",
            method,
        ]);
        assert_eq!(
            (
                paths(&answer["files"]).len(),
                column(&answer["diagnostics"], "kind")
            ),
            (0, vec!["no_scenarios".to_owned()])
        );
    }
}

#[test]
fn errors_name_the_cause_and_the_next_step() {
    let project = Project::new(BASE);
    project.branch("topic", NEW_FEATURE);
    project.fails(
        &["interface", "--task=topik"],
        &["no branch or commit `topik`", "did you mean `topic`"],
    );
    project.fails(
        &["interface", "--task=features/post.feature"],
        &["did you mean features/posts.feature"],
    );
    project.fails(
        &["interface", "--task=features/posts.feature:99"],
        &["posts.feature:99", "3, 7"],
    );
    project.fails(
        &["-C", "..", "interface"],
        &["not in a git repository", "-C"],
    );
    project.git("switch -q --orphan island");
    project.commit("//- README.md\nNothing");
    project.fails(
        &["interface", "--task=island"],
        &["no merge base", "--base"],
    );
    project.fails(&["steps"], &["no Rails repository"]);
}

#[test]
fn the_layout_is_found_or_configured() {
    let project = Project::new(
        &BASE
            .replace("//- features", "//- capybara_features")
            .replace("//- ", "//- web/"),
    );
    assert_eq!(
        project.interface("testi", "@story-1"),
        ["web/app/models/post.rb"]
    );

    project.git("branch -m main release");
    project.git("branch other");
    project.write(
        "//- .taiti.yml\napp: web\nfeatures: web/capybara_features\nmain_branch: release\nignore: post.rb",
    );
    assert_eq!(project.interface("testi", "@story-1"), [""; 0]);
    assert_eq!(interface(&project, &[])["changed"], json!([".taiti.yml"]));
    project.write("//- .taiti.yml\nignores: []");
    project.fails(
        &["steps"],
        &[".taiti.yml", "line 1", "did you mean `ignore`"],
    );
}
