//! Feature files, valid and faulty, and tag expressions.

use std::{fs, path::PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};
use taiti::internals::gherkin::{
    Feature, MAX_TAG_NESTING, Step, StepKind, TagExpression, parse, parse_steps,
};

/// Checks each pickle, written as its tags and steps, and the lines of the problems.
#[track_caller]
fn check(text: &str, pickles: &[&str], problems: &[u32]) {
    let feature = parse(text);
    let found = feature
        .scenarios
        .iter()
        .flat_map(|scenario| feature.pickles(scenario));
    let found = found.map(|it| {
        it.tags
            .iter()
            .copied()
            .chain(it.steps.iter().map(|it| &*it.text))
            .join(", ")
    });
    assert_eq!(found.collect_vec(), pickles);
    assert_eq!(problem_lines(&feature), problems, "{:?}", feature.problems);
}

fn problem_lines(feature: &Feature) -> Vec<u32> {
    feature
        .problems
        .iter()
        .map(|problem| problem.line)
        .collect()
}

const SCHOOL: &str = r#"@school
Feature: Classes
  Teachers keep a register.
  When term starts it is empty.

  Background:
    Given a teacher

  @fast
  Scenario Outline: Enrol
    And a class of <size>
      | name | <size> |
    Then I read
      """
      Scenario: <size>
      """

    @big
    Examples:
      | size |
      | 30   |

  # Old pupils
  @archive
  Rule: Leavers
    Background:
      When term ends
    Example: Leave
      * nobody is left
"#;

#[test]
fn scenarios_inherit_tags_and_backgrounds() {
    let pickles = [
        "@school, @fast, @big, a teacher, a class of 30, I read",
        "@school, @archive, a teacher, term ends, nobody is left",
    ];
    check(SCHOOL, &pickles, &[]);

    let feature = parse(SCHOOL);
    assert_eq!(
        feature.description,
        "Teachers keep a register.\nWhen term starts it is empty."
    );
    let places = feature
        .scenarios
        .iter()
        .map(|it| (it.first_line, it.line, it.last_line))
        .collect_vec();
    assert_eq!(places, [(9, 10, 21), (28, 28, 29)]);
    let pickle = feature.pickles(&feature.scenarios[0]).next().unwrap();
    assert_eq!((pickle.line, pickle.steps[1].kind), (21, StepKind::Given));
    assert_eq!(pickle.steps[1].table, [["name", "30"]]);
    assert_eq!(pickle.steps[2].doc_string.as_deref(), Some("Scenario: 30"));
    assert_eq!(
        postcard::from_bytes::<Feature>(&postcard::to_vec(&feature).unwrap()).unwrap(),
        feature
    );
}

#[test]
fn line_ends_and_odd_indentation_change_nothing() {
    for (plain, odd) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\r\r\n"),
        ("  ", "\t"),
        ("  ", "\u{a0}\u{a0}"),
    ] {
        assert_eq!(parse(&SCHOOL.replace(plain, odd)), parse(SCHOOL), "{odd:?}");
    }
}

#[test]
fn a_byte_order_mark_may_precede_the_language() {
    check(
        "\u{feff}# language: ru\nФункция: Вход\nСценарий: Раз\nДопустим я дома",
        &["я дома"],
        &[],
    );
}

#[test]
fn an_undeclared_language_is_recognised() {
    check(
        "Funcionalidade: Turmas\nCenário: Criar\nDado um aluno\nE outro",
        &["um aluno, outro"],
        &[1],
    );
}

#[test]
fn a_comment_and_a_tag_may_precede_an_indented_feature() {
    check(
        "# note\n@a\n   Feature: F\nScenario: S\nGiven x",
        &["@a, x"],
        &[],
    );
}

#[test]
fn a_row_wider_than_the_first_is_reported() {
    check(
        "Feature: F\nScenario: S\nGiven x\n| a |\n| b | c |\nScenario: T\nGiven y",
        &["x", "y"],
        &[5],
    );
}

#[test]
fn a_cell_may_name_a_later_column() {
    check(
        "Feature: F\nScenario: S\nGiven <a> <c>\nExamples:\n|a|b|\n|<b>!|<a>|",
        &["<a>! <c>"],
        &[],
    );
}

#[test]
fn scenarios_and_steps_need_no_feature() {
    check("@a\nScenario: S\nGiven x", &["@a, x"], &[2]);
    check("Given x\nThen y", &["x, y"], &[1]);
    check(
        "Story: S\nAs a pupil\nand a child\nScenario: S\nGiven x",
        &["x"],
        &[1],
    );
}

#[test]
fn misspelt_keywords_are_read_and_reported() {
    check(
        "feature: F\nSCENARIO: S\ngiven x\nand y",
        &["x, y"],
        &[1, 2, 3, 4],
    );
    check(
        "Feature: F\nScenario outline : S\nGiven: <a>\nexamples\n|a|\n|1|",
        &["1"],
        &[2, 3, 4],
    );
    check(
        "Feature: F\nScenario without a colon\nGiven x",
        &["x"],
        &[2],
    );
    check(
        "Feature: F\nwhen in prose\nScenario: S\nsome prose\nand more\nGiven x",
        &["x"],
        &[],
    );
}

#[test]
fn a_wrapped_name_is_told_from_a_step_in_lower_case() {
    check(
        "Feature: F\nScenario: Saving\nand then posting\nGiven x",
        &["x"],
        &[],
    );
    check(
        "Feature: F\nScenario: Saving\nand then posting\nWhen x",
        &["x"],
        &[3],
    );
    check("Feature: F\nScenario: S\ngiven x\nWhen y", &["x, y"], &[3]);
    check("Feature: F\nScenario: S\nwhen x\nThen y", &["x, y"], &[3]);
}

#[test]
fn reading_goes_on_after_a_fault() {
    check(
        "Feature: F\nScenario: S\nGiven x\noops\nagain\nThen y",
        &["x, y"],
        &[4],
    );
    check(
        "Feature: F\nScenario: S\nGiven x\n\"\"\"\ntext\nScenario: T\nGiven y",
        &["x", "y"],
        &[8],
    );
    check(
        "@a\nFeature: F\nScenario: S\nGiven x\nFeature: G\nScenario: T\nGiven y",
        &["@a, x", "y"],
        &[5],
    );
    check(
        "Feature: F\n@a\nBackground:\nGiven x\nScenario: S\nGiven y",
        &["x, y"],
        &[3],
    );
    check("Feature: F\n```\nScenario: S\nGiven x\n```", &["x"], &[2]);
}

#[test]
fn expansion_is_limited() {
    let steps = format!("Given {}\n", "<a>".repeat(2_500));
    let rows = format!("|{}|\n", "x".repeat(2_500)).repeat(10);
    let feature = parse(&format!(
        "Feature: F\nScenario: S\n{steps}Examples:\n|a|\n{rows}"
    ));
    assert_eq!(feature.scenarios[0].examples[0].rows.len(), 2);
    assert_eq!(problem_lines(&feature), [8]);
}

#[test]
fn nested_steps_are_read_without_headings() {
    let steps = parse_steps("\n  When I add\n    | a |\n  And I save\n");
    let found = steps
        .iter()
        .map(|it| (it.line, it.kind, &*it.text, it.table.len()))
        .collect_vec();
    assert_eq!(
        found,
        [
            (2, StepKind::When, "I add", 1),
            (4, StepKind::When, "I save", 0)
        ]
    );
    assert_eq!(parse_steps("Допустим я дома")[0].text, "я дома");
}

#[test]
fn any_mix_of_lines_is_read_and_no_scenario_is_lost_silently() {
    let pieces = "Feature: F,Rule: R,Background:,Scenario: S,Examples:,Given <a>,and é,|a|,|\\,@t,@ x,#,```,\
                  \"\"\",\"\",,\u{a0},\u{2028},\0,*,scenario";
    let pieces = pieces.split(',').collect_vec();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let lines = (0..random.usize(..14))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect_vec();
        let feature = parse(&lines.join("\n"));
        for scenario in &feature.scenarios {
            assert!(scenario.first_line <= scenario.line && scenario.line <= scenario.last_line);
            assert!(
                feature
                    .pickles(scenario)
                    .all(|pickle| pickle.line <= scenario.last_line)
            );
        }
        if feature.problems.is_empty() && !lines.contains(&"```") && !lines.contains(&"\"\"\"") {
            let headings = lines.iter().filter(|line| **line == "Scenario: S").count();
            assert_eq!(feature.scenarios.len(), headings, "{lines:?}");
        }
    }
}

#[test]
fn tag_expressions_select_by_tags() {
    let selects = |text| {
        TagExpression::parse(text)
            .unwrap()
            .matches(&["@a", "@b(1)"])
    };
    for text in [
        "",
        "@a",
        r"@a and @b\(1\)",
        "@a or @c and @d",
        "NOT (@c or @d)",
        "~@c",
        "@c,@a",
        "~@a, @a",
    ] {
        assert!(selects(text), "{text}");
    }
    for text in [
        "@c",
        "not @a",
        "(@a or @c) and @d",
        "not @c and @d",
        "~@a,@c",
    ] {
        assert!(!selects(text), "{text}");
    }
}

#[test]
fn a_bad_tag_expression_names_its_fault() {
    let deep = "(".repeat(MAX_TAG_NESTING * 1000);
    let cases = [
        ("@a @b", "between"),
        ("@a and", "missing"),
        ("(@a", "no `)`"),
        ("@a)", "no `(`"),
        ("a", "no tag"),
    ];
    for (text, cause) in cases.into_iter().chain([(&*deep, "deep")]) {
        assert!(
            TagExpression::parse(text)
                .unwrap_err()
                .to_string()
                .contains(cause),
            "{cause}"
        );
    }
}

/// Cucumber's own test files in `folder`, each with the messages in its companion file.
fn cucumber_cases(folder: &str, companion: &str) -> Vec<(PathBuf, Feature, Vec<Value>)> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("../shared/gherkin")
        .join(folder);
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let cases = paths
        .filter(|path| path.extension().is_some_and(|it| it == "feature"))
        .map(|path| {
            let messages = fs::read_to_string(path.with_added_extension(companion)).unwrap();
            let messages = messages
                .lines()
                .map(|line| serde_json::from_str(line).unwrap())
                .collect();
            let feature = parse(&fs::read_to_string(&path).unwrap());
            (path, feature, messages)
        });
    cases.collect()
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[test]
#[ignore = "needs ../shared"]
fn good_files_give_cucumbers_pickles() {
    let our_step = |step: &Step| {
        let kind = ["Context", "Action", "Outcome", "Unknown"][step.kind as usize];
        json!([kind, step.text, step.table, step.doc_string])
    };
    let their_step = |step: &Value| {
        let rows = each(&step["argument"]["dataTable"]["rows"]);
        let table = rows
            .map(|row| each(&row["cells"]).map(|cell| &cell["value"]).collect_vec())
            .collect_vec();
        json!([
            step["type"],
            step["text"],
            table,
            step["argument"]["docString"]["content"]
        ])
    };
    let cases = cucumber_cases("good", "pickles.ndjson");
    assert_eq!(cases.len(), 50);
    for (path, feature, messages) in cases {
        let ours = feature
            .scenarios
            .iter()
            .flat_map(|scenario| feature.pickles(scenario));
        let ours = ours.map(|it| {
            json!([
                it.line,
                it.tags,
                it.steps.iter().map(|it| our_step(it)).collect_vec()
            ])
        });
        let theirs = messages.iter().map(|message| &message["pickle"]).map(|it| {
            let tags = each(&it["tags"]).map(|tag| &tag["name"]).collect_vec();
            json!([
                it["location"]["line"],
                tags,
                each(&it["steps"]).map(their_step).collect_vec()
            ])
        });
        assert_eq!(ours.collect_vec(), theirs.collect_vec(), "{path:?}");
        assert_eq!(feature.problems, [], "{path:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn bad_files_give_problems_on_cucumbers_lines() {
    let cases = cucumber_cases("bad", "errors.ndjson");
    assert_eq!(cases.len(), 12);
    for (path, feature, messages) in cases {
        let line = |it: &Value| {
            it["parseError"]["source"]["location"]["line"]
                .as_u64()
                .unwrap() as u32
        };
        let lines = messages.iter().map(line).collect_vec();
        // Cucumber reports every line of a faulty run, and we report its first.
        let firsts = lines
            .iter()
            .copied()
            .filter(|line| !lines.contains(&(line - 1)))
            .collect_vec();
        assert_eq!(problem_lines(&feature), firsts, "{path:?}");
    }
}
