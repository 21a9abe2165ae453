//! Times every command and output format through the real binary, with peak memory, and prints Markdown.
//!
//! `cargo bench --bench bench -- [REPOS] [PART...] [--stale]`. REPOS holds mirror clones of the projects
//! that are named below. The parts are `team`, `real`, `studies`, `generated`, `gui` and `browser`, and
//! all of them by default. `--stale` also compares every branch of whitehall, however old.

mod browser;
mod generate;
mod gui_models;
mod measure;
mod team;

use std::{env, fs, path::Path};

use itertools::Itertools;
use measure::{Bench, Cache, Row};
use serde_json::json;

const PARTS: [&str; 6] = ["team", "real", "studies", "generated", "gui", "browser"];

fn main() {
    let (parts, folders): (Vec<_>, Vec<_>) = env::args()
        .skip(1)
        .filter(|it| !it.starts_with("--"))
        .partition(|it| PARTS.contains(&it.as_str()));
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|it| it == part);
    let (scratch, repos) = (
        tempfile::tempdir().unwrap(),
        folders.first().map(|it| std::path::absolute(it).unwrap()),
    );
    let scratch = scratch.path();
    if let Some(repos) = repos.as_ref().filter(|_| wants("team")) {
        let has_stale = env::args().any(|argument| argument == "--stale");
        // Between them they use Minitest, Cucumber and RSpec.
        for name in ["whitehall", "sequencescape", "casa"] {
            let repository = repos.join(format!("{name}.git"));
            team::rows(name, &repository, has_stale && name == "whitehall");
        }
    }
    if wants("real") {
        let bench = Bench::titled("Building the demo", scratch);
        bench.row("demo", Cache::Empty, &["demo".to_owned()]);
        bench.output("demo demo");
        analysis("The demo", &scratch.join("demo"));
        for (name, repos) in ["whitehall", "otwarchive"]
            .into_iter()
            .cartesian_product(&repos)
        {
            analysis(name, &repos.join(format!("{name}.git")));
        }
    }
    if let Some(repos) = repos.as_ref().filter(|_| wants("studies")) {
        let bench = Bench::against_git_log(
            "Whole studies, against whitehall's log",
            &repos.join("whitehall.git"),
        );
        let corpus = format!("{}/corpus/paper-60.json", env!("CARGO_MANIFEST_DIR"));
        bench.row(
            "evaluate corpus/paper-60.json",
            Cache::Empty,
            &[format!("evaluate '{corpus}' --repos '{}'", repos.display())],
        );
        for command in [
            "mine",
            "mine --changes paper",
            "evaluate --merges --limit 12",
        ] {
            bench.row(command, Cache::Empty, &[command.to_owned()]);
        }
    }
    if wants("generated") {
        growth(scratch);
    }
    if wants("gui") {
        gui(scratch);
    }
    if wants("browser") {
        browser::rows(scratch);
    }
}

/// What ten times the input costs.
fn growth(scratch: &Path) {
    let [small, large] = [1, 10].map(|scale| {
        let folder = scratch.join(format!("generated-{scale}"));
        let size = generate::repository(&folder, scale);
        analysis(&format!("Generated, {scale}x: {size}"), &folder)
    });
    println!(
        "\n### Generated, 10x against 1x\n\n| Command | Cache | Time | Memory |\n|---|---|---|---|"
    );
    for (small, large) in small.iter().zip(large) {
        let (time, memory) = (
            large.seconds / small.seconds,
            large.megabytes as f64 / small.megabytes as f64,
        );
        println!("| {} | {time:.1} | {memory:.1} |", small.label);
    }
}

fn analysis(title: &str, repository: &Path) -> Vec<Row> {
    let bench = Bench::against_git_log(title, repository);
    let mined = bench.json("mine --own-work --limit 200");
    let tasks = mined["tasks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| {
            format!(
                "{}..{}",
                it["base"].as_str().unwrap(),
                it["tip"].as_str().unwrap()
            )
        })
        .collect_vec();
    let newest = |options: &str| {
        tasks
            .iter()
            .take(9)
            .rev()
            .map(|task| format!("interface --task {task} {options}"))
            .collect_vec()
    };
    bench.row("interface", Cache::Empty, &newest(""));
    bench.row("interface", Cache::FromRunBefore, &newest(""));
    bench.row(
        "interface --method testidep",
        Cache::Empty,
        &newest("--method testidep"),
    );

    // A backlog on one base, with as many features as there are, taken again and again if they are few.
    let files = bench.git("ls-tree -r --name-only HEAD");
    let features = files
        .lines()
        .filter(|it| it.ends_with(".feature"))
        .take(200)
        .map(|path| bench.git(&format!("show 'HEAD:{path}'")))
        .collect_vec();
    let first_scenarios = |text: &String, count: usize| {
        text.split_inclusive("Scenario")
            .take(count + 1)
            .collect::<String>()
            .trim_end_matches("Scenario")
            .to_owned()
    };
    let entry = |number: usize| json!({ "name": format!("task {number}"), "gherkin": first_scenarios(&features[number % features.len()], 1 + number / features.len() % 3) });
    let backlog = bench.scratch.path().join("backlog.yml");
    fs::write(
        &backlog,
        json!({ "tasks": (0..200).map(entry).collect_vec() }).to_string(),
    )
    .unwrap();
    let backlog = format!("--backlog '{}'", backlog.display());
    for command in ["conflicts", "plan --workers 5"] {
        bench.row(
            &format!("{command}, 200 tasks"),
            Cache::Empty,
            &[format!("{command} {backlog}")],
        );
    }

    let ruby = files
        .lines()
        .find(|it| it.starts_with("app/models/") && it.ends_with(".rb"))
        .unwrap();
    let commands: [(&str, String, &[&str]); 11] = [
        (
            "interface",
            format!("interface --task {}", tasks[0]),
            &["json", "markdown", "csv"],
        ),
        (
            "interface --why",
            format!("interface --task {} --why {ruby}", tasks[0]),
            &["table"],
        ),
        (
            "interface --text",
            "interface --text 'Admins can search for users by email'".into(),
            &["table"],
        ),
        ("interface, current branch", "interface".into(), &["table"]),
        (
            "conflicts, 200 tasks",
            format!("conflicts {backlog}"),
            &["json", "markdown", "csv", "dot", "html"],
        ),
        (
            "plan, 200 tasks",
            format!("plan {backlog}"),
            &["json", "markdown", "csv"],
        ),
        (
            "steps",
            "steps".into(),
            &["table", "json", "markdown", "csv"],
        ),
        (
            "deps",
            "deps".into(),
            &["table", "json", "markdown", "csv", "dot"],
        ),
        (
            "mine --limit 100",
            "mine --limit 100".into(),
            &["table", "json", "markdown", "csv"],
        ),
        (
            "evaluate --limit 12",
            "evaluate --limit 12".into(),
            &["table", "json", "markdown", "csv", "svg"],
        ),
        (
            "evaluate --sprints --limit 12",
            "evaluate --sprints --limit 12".into(),
            &["table"],
        ),
    ];
    for (name, command, formats) in commands {
        let name = if formats.len() == 1 {
            name.to_owned()
        } else {
            format!("{name} ({})", formats.join(", "))
        };
        bench.row(
            &name,
            Cache::Warm,
            &formats
                .iter()
                .map(|format| format!("{command} --format {format}"))
                .collect_vec(),
        );
    }
    bench.rows.take()
}

fn gui(scratch: &Path) {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    let Ok(model) = fs::read_to_string(shared.join("gui-models/SuperLarge.json")) else {
        return println!(
            "\nThe GUI models and pages of ../shared are missing, so `mobile` and `locators` were not timed."
        );
    };
    let bench = Bench::titled("GUI tests", scratch);
    for (name, model) in [
        ("SuperLarge.json", model.clone()),
        ("ten-times.json", gui_models::ten_times(&model)),
    ] {
        fs::write(scratch.join(name), model).unwrap();
        for options in [
            "",
            " --algorithm paper",
            " --features rotate",
            " --features rotate --algorithm paper",
        ] {
            let command = format!("mobile generate {name}{options}");
            bench.row(
                &command,
                Cache::Empty,
                &[format!("{command} --format json")],
            );
        }
        let formats = ["table", "markdown", "csv", "dot"];
        let runs = formats.map(|format| format!("mobile generate {name} --format {format}"));
        bench.row(
            &format!("mobile generate {name} ({})", formats.join(", ")),
            Cache::Empty,
            &runs,
        );
    }
    let (formats, pages) = (
        ["table", "json", "markdown", "csv"],
        shared.join("locators/pages.jsonl"),
    );
    let runs =
        formats.map(|format| format!("locators evaluate '{}' --format {format}", pages.display()));
    bench.row(
        &format!("locators evaluate pages.jsonl ({})", formats.join(", ")),
        Cache::Empty,
        &runs,
    );
}
