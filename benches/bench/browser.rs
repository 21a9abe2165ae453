//! Times the commands that drive Chromium, which with chromedriver must be installed.

use std::{fs, hint::black_box, path::Path, time::Instant};

use itertools::Itertools;
use serde_json::json;
use taiti::internals::{
    locators::{
        matching::{self, Comparison, Model, Scene, paper},
        page::{Page, Request},
    },
    webdriver::{Driver, Screen, Settings, Url},
};

use crate::measure::{Bench, Cache};

const RUNS: usize = 11;

/// The rows of a page of loans, which have ten elements each.
const LOANS: usize = 500;

pub fn rows(scratch: &Path) {
    let bench = Bench::titled(
        "In Chromium (the peak is that of the largest process)",
        scratch,
    );
    mobile(&bench);
    for count in [LOANS / 10, LOANS] {
        locators(&bench, scratch, count);
    }
    ranking();
}

fn mobile(bench: &Bench) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let (model, app) = (
        corpus.join("kitchen-timer.yml"),
        address(&corpus.join("kitchen-timer/index.html")),
    );
    let explore = format!("mobile explore --buttons --url '{app}'");
    row(
        bench,
        "mobile explore --buttons, kitchen timer",
        &explore,
        &["table", "json"],
    );
    let run = format!("mobile run '{}' --url '{app}'", model.display());
    row(bench, "mobile run, kitchen timer", &run, &["table"]);
    row(
        bench,
        "mobile run --features rotate",
        &format!("{run} --features rotate"),
        &["json", "junit", "html"],
    );
}

/// A test that clicks one button, whose caption then changes.
fn locators(bench: &Bench, scratch: &Path, count: usize) {
    let target = format!("xpath=//tr[{}]//button[.='Renew']", count / 2);
    let commands =
        json!([{"command": "open", "target": ""}, {"command": "click", "target": target}]);
    let project = json!({"tests": [{"name": "renew", "commands": commands}]});
    fs::write(scratch.join("loans.side"), project.to_string()).unwrap();
    let page = scratch.join("loans.html");
    let steps: [(_, _, &[_]); 2] = [
        ("record", "Renew", &["table", "json", "markdown", "csv"]),
        ("repair", "Renew loan", &["table", "json", "html"]),
    ];
    for (command, caption, formats) in steps {
        fs::write(&page, loans(count, caption)).unwrap();
        let run = format!(
            "locators {command} loans.side --wait 0 --url '{}'",
            address(&page)
        );
        row(
            bench,
            &format!("locators {command}, {} elements", 10 * count),
            &run,
            formats,
        );
    }
}

fn row(bench: &Bench, name: &str, command: &str, formats: &[&str]) {
    let runs = formats
        .iter()
        .map(|format| format!("{command} --format {format}"))
        .collect_vec();
    bench.row(
        &format!("{name} ({})", formats.join(", ")),
        Cache::Empty,
        &runs,
    );
}

/// The two parts of a repair that grow with the page. Ranking should be the quicker.
fn ranking() {
    let driver = Driver::browser(
        &Settings::default(),
        Screen::Desktop {
            width: 1280,
            height: 900,
        },
    )
    .unwrap();
    let read = || Page::read(&driver, Request::default()).unwrap().elements;
    let [before, after] = ["Renew", "Renew loan"].map(|caption| {
        driver
            .execute::<()>(
                "document.body.innerHTML = arguments[0]",
                &[loans(LOANS, caption).into()],
            )
            .unwrap();
        read()
    });
    let old = before
        .iter()
        .find(|element| element.id == "renew-250")
        .unwrap();
    let rivals = matching::rivals(old, &before, |element| element.tag == "button");

    println!("\n### One locator on a page of {} elements\n", after.len());
    println!("| Work | Median of {RUNS} runs, ms |\n|---|---|");
    time("Reading the page from Chromium", || _ = black_box(read()));
    // As in a repair: from the bare elements, with the recorded rivals competing.
    time("Ranking it, default", || {
        let scene = Scene::new(&after);
        let comparison = Comparison::new([old].into_iter().chain(&rivals), &scene);
        let best = comparison
            .weigh_by_identity(Model::shipped())
            .rank(0, |_| true)
            .accepted();
        assert_eq!(best.map(|index| &after[index].id), Some(&old.id));
    });
    time("Ranking it, `--method paper`", || {
        _ = black_box(paper::rank(&paper::scores(old, &after), &after, |_| true))
    });
}

fn time(name: &str, work: impl Fn()) {
    let once = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    let median = (0..RUNS).map(once).sorted().nth(RUNS / 2).unwrap();
    println!("| {name} | {:.1} |", median.as_secs_f64() * 1000.0);
}

fn loans(count: usize, caption: &str) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || {
        (0..random.usize(4..10))
            .map(|_| random.lowercase())
            .collect::<String>()
    };
    let row = |at| {
        let (title, author) = (format!("{} {} {}", word(), word(), word()), word());
        format!(
            "<tr class=loan><td><input type=checkbox name='loan[{at}]'><td><a href='/books/{at}'>{title}</a>\
             <td><span class=author>{author}</span><td>{at} days<td><button id=renew-{at}>{caption}</button>"
        )
    };
    format!("<table>{}</table>", (0..count).map(row).collect::<String>())
}

fn address(file: &Path) -> Url {
    Url::from_file_path(file).unwrap()
}
