//! `taiti locators evaluate`.

use serde_json::{Value, json};

use super::Project;

fn site(answers: [usize; 2]) -> String {
    let link = |text: &str, at: u32| {
        let (xpath, href) = (
            format!("/html[1]/body[1]/a[{at}]"),
            format!("/{}", text.to_lowercase()),
        );
        json!({"tag": "a", "text": text, "href": href, "xpath": xpath, "x": at * 80, "width": 60, "height": 20})
    };
    let cases = [
        json!({"old": link("Help", 1), "answer": answers[0]}),
        json!({"old": link("Jobs", 2), "answer": answers[1]}),
    ];
    json!({"site": "a", "candidates": [link("Jobs", 1), link("Help", 2)], "cases": cases})
        .to_string()
}

#[test]
fn the_ranking_does_not_depend_on_the_answers_or_on_how_the_file_was_saved() {
    let project = Project::new();
    let evaluate = |text: &str| {
        project.write("pages.jsonl", text);
        project
            .taiti(&project.old, "evaluate pages.jsonl --format json")
            .exits(0)
            .json()
    };
    let (right, wrong) = (
        evaluate(&site([1, 0])),
        evaluate(&format!("\u{feff}\r\n{}\r\n\r\n", site([0, 1]))),
    );
    assert_eq!(
        right["cases"][0],
        json!({"site": "a", "ranking": [1, 0], "accepted": true})
    );
    assert_eq!(right["cases"], wrong["cases"]);
    assert_eq!(
        [
            &right["summaries"][1]["first"],
            &wrong["summaries"][1]["first"]
        ],
        [2, 0]
    );
}

#[test]
fn a_bad_line_is_named() {
    let project = Project::new();
    for (text, message) in [
        (format!("\n{}", site([0, 2])), "pages.jsonl:2: the answer 2"),
        ("[".into(), "pages.jsonl:1"),
        (String::new(), "no cases"),
    ] {
        project.write("pages.jsonl", &text);
        project
            .taiti(&project.old, "evaluate pages.jsonl")
            .exits(2)
            .says(message);
    }
}

#[test]
fn the_fit_does_not_replace_its_data() {
    let project = Project::new();
    project.write("pages.jsonl", &site([1, 0]));
    project
        .taiti(&project.old, "evaluate pages.jsonl --fit ./pages.jsonl")
        .exits(2)
        .says("named twice");
}

#[test]
#[ignore = "needs ../shared"]
fn the_shipped_weights_are_the_fit_and_carry_over_to_a_site_left_out() {
    let project = Project::new();
    let pages = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../shared/locators/pages.jsonl"
    );
    let arguments = [
        "locators",
        "evaluate",
        pages,
        "--fit",
        "weights.json",
        "--format",
        "json",
    ];
    let output = project
        .run(env!("CARGO_BIN_EXE_taiti"), &project.old, &arguments)
        .exits(0)
        .json();
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(
        parse(&project.read("weights.json")),
        parse(include_str!(
            "../../../src/gui/locators/matching/weights.json"
        ))
    );

    let count = |name: &str| output["summaries"][2][name].as_f64().unwrap();
    assert!(
        count("first") / count("cases") >= 0.965,
        "{}",
        output["summaries"]
    );
    assert!(
        count("accepted") / count("cases") >= 0.9,
        "{}",
        output["summaries"]
    );
    assert!(
        count("accepted_elsewhere") / count("accepted") <= 0.02,
        "{}",
        output["summaries"]
    );
}
