//! `taiti mine` and `taiti evaluate`.

use std::{fs, process::Command};

use serde_json::{Value, json};
use taiti::scoring::{Score, Wilcoxon};

use crate::project::{Project, column, shared};

fn work(name: &str) -> String {
    format!(
        "//- app/models/{name}.rb\nclass Thing; end\n//- features/{name}.feature\nFeature: {name}\n  Scenario: {name}\n    Given a {name}\n"
    )
}

#[test]
fn tasks_come_from_both_sides_of_merges_and_from_single_commits() {
    let project = Project::new(&work("first"));
    let root = project.git("rev-parse HEAD");
    let sides = ["left", "right"].map(|name| project.branch(name, &work(name)));
    project.branch("docs", "//- README.md\nHello");
    project.branch(
        "tests",
        "//- features/only.feature\nFeature: Only\n  Scenario: Tests\n    Given nothing",
    );
    let squashed = project.commit(&work("squashed"));
    project.git("merge -q --no-edit left right docs tests");
    project.git("switch -q --orphan island");
    project.commit(&work("island"));
    project.git("switch -q main");
    project.git("merge -q --no-edit --allow-unrelated-histories island");

    let mined = project.json(&["mine", "--scenarios"]);
    assert_eq!(
        column(&mined["tasks"], "tip"),
        [sides[1].as_str(), &sides[0], &squashed]
    );
    assert_eq!(column(&mined["tasks"], "base"), [root.as_str(); 3]);
    assert_eq!(
        mined["dropped"],
        json!({ "unrelated_histories": 2, "repeated": 1, "no_scenarios": 1, "no_application_files": 1 })
    );
    assert_eq!(
        project.json(&["mine", "--scenarios", "--limit=1"])["tasks"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(
        project.json(&["mine", "--scenarios", "--since=2026"])["tasks"],
        json!([])
    );
    project.fails(
        &["mine", "--scenarios", "--since=01/02/2024"],
        &["2020-01-31"],
    );
}

#[test]
fn both_sides_of_a_criss_cross_get_one_base() {
    let project = Project::new(&work("first"));
    let side = project.branch("side", &work("a"));
    let main = project.commit(&work("b"));
    project.git(&format!("merge -q --no-edit {side}"));
    project.commit(&work("c"));
    project.git("switch -q side");
    project.git(&format!("merge -q --no-edit {main}"));
    project.commit(&work("d"));
    project.git("switch -q main");
    project.git("merge -q --no-edit side");
    let bases = column(
        &project.json(&["mine", "--scenarios", "--limit=2"])["tasks"],
        "base",
    );
    assert!(bases[0] == bases[1] && [side, main].contains(&bases[0]));
}

#[test]
fn a_limit_gives_the_newest_tasks_however_far_back_they_are() {
    let project = Project::demo();
    let all = column(&project.json(&["mine"])["tasks"], "id");
    for limit in [1, 5, all.len(), 100] {
        let some = column(
            &project.json(&["mine", &format!("--limit={limit}")])["tasks"],
            "id",
        );
        assert_eq!(some, all[..limit.min(all.len())]);
    }
}

#[test]
fn a_corpus_never_holds_the_origins_password() {
    let project = Project::demo();
    project.git("remote add origin https://someone:secret@example.com/school.git");
    assert_eq!(
        project.json(&["mine"])["tasks"][0]["repository"],
        "https://example.com/school.git"
    );
}

#[test]
fn a_repository_is_scored_on_its_own_past() {
    let project = Project::demo();
    let text = project.text(&["evaluate", "--tables"]);
    assert!(
        [
            "Table 1",
            "Table 2",
            "Table 3",
            "every file",
            "random",
            "20 changed lately"
        ]
        .iter()
        .all(|it| text.contains(it)),
        "{text}"
    );
    assert!(
        text.lines()
            .last()
            .unwrap()
            .starts_with("In this repository, taiti finds")
            && !text.contains("in-sample")
    );

    let tasks = project.json(&["evaluate", "--tables"])["tasks"].take();
    assert_eq!(tasks.as_array().unwrap().len(), 16);
    let size = |method: &str| tasks[0]["predicted"][method].as_array().unwrap().len();
    assert_eq!(size("random"), size("ranked"));
    for task in tasks.as_array().unwrap() {
        assert!(
            !format!("{}", task["actual"]).contains("features/"),
            "changes given as input are not scored"
        );
    }
    assert_eq!(
        project
            .text(&["evaluate", "--format=csv", "--method=testi"])
            .lines()
            .count(),
        1 + 16 * 4
    );
    assert!(
        project
            .text(&["evaluate", "--format=svg"])
            .trim()
            .ends_with("</svg>")
    );
    assert_eq!(
        column(
            &project.json(&["evaluate", "--sprints"])["sprints"],
            "pairs"
        ),
        ["66"]
    );
}

#[test]
fn a_corpus_is_cloned_on_request_and_its_failures_are_counted() {
    let project = Project::demo();
    let mut corpus = project.json(&["mine", "--own-work", "--limit=1"]);
    let good = corpus["tasks"][0].clone();
    let variant = |id: u32, tip: &Value| json!({ "repository": good["repository"], "id": id, "base": good["base"], "tip": tip });
    corpus["tasks"] = json!([
        good,
        variant(2, &json!("0123456789012345678901234567890123456789")),
        variant(3, &good["base"])
    ]);
    fs::write(
        project.scratch.path().join("corpus.json"),
        corpus.to_string(),
    )
    .unwrap();

    let arguments = ["-C", "..", "evaluate", "corpus.json", "--repos=my clones"];
    project.fails(
        &arguments,
        &[
            "--clone",
            "git clone --mirror -- ",
            "'my clones/project.git'",
        ],
    );
    let report = project.json(&[&arguments[..], &["--clone"]].concat());
    assert_eq!(
        report["counts"],
        json!({ "tasks": 3, "not_analysed": 1, "without_tests": 0, "nothing_in_scope": 1 })
    );
    assert_eq!(
        report["summary"][0]["f2"]["mean"].as_f64(),
        report["tasks"][0]["scores"]["ranked"]["f2"]
            .as_f64()
            .map(|it| it / 2.0)
    );
}

#[test]
fn no_url_acts_as_an_option_or_a_command() {
    let project = Project::new("//- README.md\nHello");
    for url in [
        "--upload-pack=touch ran",
        "ext::sh -c touch% ran",
        "/somewhere/..",
    ] {
        project.write(&format!(
            "//- corpus.json\n{}",
            json!({ "tasks": [{ "repository": url, "id": "1", "base": "a", "tip": "b" }] })
        ));
        project.fails(
            &["evaluate", "corpus.json", "--repos=clones", "--clone"],
            &["is not the URL of a repository"],
        );
    }
    assert_eq!(project.git("status --porcelain"), "?? corpus.json");
}

#[test]
#[ignore = "needs ../shared"]
fn the_authors_sets_score_as_they_published() {
    let lines = fs::read_to_string(shared("studies/paper-tasks.jsonl")).unwrap();
    let tasks: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let scores = |method: &str| -> Vec<Score> {
        let set = |task: &Value, name: &str| {
            Vec::from_iter(
                serde_json::from_value::<std::collections::BTreeSet<String>>(task[name].clone())
                    .unwrap(),
            )
        };
        tasks
            .iter()
            .map(|task| Score::of(&set(task, method), &set(task, "taski")))
            .collect()
    };
    let measures: [fn(&Score) -> f64; 3] = [|it| it.precision, |it| it.recall, |it| it.f2];
    let (testi, testidep) = (scores("testi"), scores("testidep"));
    let means = |scores: &[Score]| {
        measures.map(|measure| format!("{:.3}", scores.iter().map(measure).sum::<f64>() / 60.0))
    };
    assert_eq!(
        [means(&testi), means(&testidep)],
        [["0.266", "0.448", "0.257"], ["0.237", "0.530", "0.274"]]
    );
}

#[test]
#[ignore = "needs Python with SciPy"]
fn wilcoxon_agrees_with_scipy() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cases = Vec::new();
    for size in [3, 8, 10, 14, 30, 50, 51, 200] {
        cases.push(Vec::from_iter((0..size).map(|_| random.f64() - 0.4)));
        cases.push(Vec::from_iter((0..size).map(|_| {
            f64::from(random.i8(1..5)) * if random.bool() { 1.0 } else { -1.0 }
        })));
        cases.push(Vec::from_iter(
            (1..size).map(|_| f64::from(random.i8(-2..4))).chain([1.0]),
        ));
    }
    let script = "import json, sys, scipy.stats as s; print(json.dumps([list(map(float, s.wilcoxon(it))) for it in json.loads(sys.argv[1])]))";
    let output = Command::new("python3")
        .args(["-c", script, &json!(cases).to_string()])
        .output()
        .unwrap();
    let expected: Vec<[f64; 2]> = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    for (case, [statistic, p]) in cases.iter().zip(expected) {
        let ours = Wilcoxon::of(case);
        assert!(
            ours.statistic == statistic && (ours.p - p).abs() < 1e-9,
            "{case:?}: {ours:?} against {statistic} and {p}"
        );
    }
}
