//! A team's everyday work in a real repository: its pull requests, its open branches and a sprint.

use std::{fs, path::Path};

use itertools::Itertools;
use serde_json::Value;

use crate::measure::{Bench, Cache};

/// How many pull requests are predicted, and how many branches are checked.
const SAMPLE_SIZE: usize = 9;
const SPRINT_SIZE: usize = 50;

pub fn rows(name: &str, repository: &Path, with_stale: bool) {
    let bench = Bench::against_git_log(&format!("{name}, everyday work"), repository);
    let mined = bench.json(&format!("mine --limit {SPRINT_SIZE}"));
    let pull_requests = mined["tasks"].as_array().unwrap();
    predictions(&bench, pull_requests);
    sprint(&bench, pull_requests);
    branches(&bench, with_stale);
}

fn predictions(bench: &Bench, pull_requests: &[Value]) {
    let command = |task: &Value| {
        let [base, tip] = ["base", "tip"].map(|end| task[end].as_str().unwrap());
        format!("interface --task {base}..{tip}")
    };
    let newest = pull_requests.iter().take(SAMPLE_SIZE).rev();
    let runs = newest.map(command).collect_vec();
    bench.row("interface", Cache::Empty, &runs);
    bench.row("interface", Cache::FromRunBefore, &runs);
}

/// The titles of the pull requests, as a tracker's export.
fn sprint(bench: &Bench, pull_requests: &[Value]) {
    let path = bench.scratch.path().join("sprint.csv");
    let mut export = csv::Writer::from_path(&path).unwrap();
    export.write_record(["Issue key", "Summary"]).unwrap();
    for (number, task) in pull_requests.iter().enumerate() {
        let row = [&format!("JOB-{number}"), task["title"].as_str().unwrap()];
        export.write_record(row).unwrap();
    }
    export.flush().unwrap();
    let plan = format!("plan --people a,b,c --backlog '{}'", path.display());
    bench.row(
        &format!(
            "plan --people, {} tickets (table, html)",
            pull_requests.len()
        ),
        Cache::Warm,
        &["table", "html"].map(|format| format!("{plan} --format {format}")),
    );
}

fn branches(bench: &Bench, with_stale: bool) {
    let answer = bench.json("conflicts --branches");
    let tasks = answer["tasks"].as_array().unwrap().iter();
    let recent = tasks
        .map(|task| task["name"].as_str().unwrap().to_owned())
        .collect_vec();
    let all_pairs = |count: usize, options: &str| {
        let name = format!("conflicts --branches, {count} branches");
        for cache in [Cache::Empty, Cache::Warm] {
            bench.row(&name, cache, &[format!("conflicts --branches {options}")]);
        }
    };
    all_pairs(recent.len(), "");
    merges_by_git(bench, &recent);

    let checks = recent
        .iter()
        .step_by(recent.len().div_ceil(SAMPLE_SIZE))
        .map(|name| format!("check --task {}", shlex::try_quote(name).unwrap()))
        .collect_vec();
    bench.row("check", Cache::Empty, &checks[..checks.len().min(3)]);
    bench.row("check", Cache::FromRunBefore, &checks);
    let formats = ["table", "json", "markdown", "csv"];
    bench.row(
        &format!("check again ({})", formats.join(", ")),
        Cache::Warm,
        &formats.map(|format| format!("{} --format {format}", checks[0])),
    );

    if with_stale {
        let options = "--stale-days 36500";
        let count = bench.git("for-each-ref refs/heads").lines().count();
        all_pairs(count, options);
    }
}

/// Times the second run of git's own merge over every pair, when its objects are already written.
fn merges_by_git(bench: &Bench, branches: &[String]) {
    let [clone, pairs] = ["clone.git", "pairs"].map(|name| bench.scratch.path().join(name));
    bench.git(&format!("clone --bare --shared . '{}'", clone.display()));
    // A branch may be only the origin's, and git finds none of those by its bare name.
    let tip = |name: &String| {
        let refs = ["refs/heads", "refs/remotes/origin"].map(|folder| format!("'{folder}/{name}'"));
        let tip = bench.git(&format!(
            "for-each-ref --count=1 --format=%(objectname) {}",
            refs.join(" ")
        ));
        tip.trim().to_owned()
    };
    let tips = branches.iter().map(tip).collect_vec();
    let lines = tips.iter().array_combinations();
    let lines = lines.map(|[left, right]| format!("{left} {right}\n"));
    fs::write(&pairs, lines.collect::<String>()).unwrap();
    let run = || {
        let mut git = std::process::Command::new("git");
        git.current_dir(&clone)
            .args(["merge-tree", "--stdin"])
            .stdin(fs::File::open(&pairs).unwrap());
        crate::measure::measure(&mut git)
    };
    run();
    bench.print(
        "`git merge-tree --stdin`, those pairs | second run",
        &[run()],
    );
}
