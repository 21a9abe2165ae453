//! Compares taiti with the authors' own results on the paper's 60 tasks, and prints a Markdown table.
//!
//! `cargo run --release --example paper_agreement -- TAITI paper-tasks.jsonl REPOS`

use std::{collections::BTreeSet, env, fs, process::Command};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

type Set = BTreeSet<String>;

#[derive(Deserialize)]
struct Published {
    repository: String,
    id: String,
    base: String,
    tip: String,
    scenarios: Set,
    testi: Set,
    testidep: Set,
}

fn main() -> Result<()> {
    let [taiti, results, repos] = env::args()
        .skip(1)
        .collect_array()
        .context("give taiti, the authors' results and the clones")?;
    println!(
        "| Project | Task | Scenarios | TestI | TestIDep | Added by `deps` |\n|---|---|---|---|---|---|"
    );
    let mut totals = [[0; 3]; 4];
    for line in fs::read_to_string(results)?.lines() {
        let task: Published = serde_json::from_str(line)?;
        let project = task.repository.rsplit('/').next().unwrap_or_default();
        let run = |arguments: &[&str]| {
            let output = Command::new(&taiti)
                .args(["-C", &format!("{repos}/{project}.git"), "--format=json"])
                .args(arguments)
                .output()?;
            ensure!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            Ok(serde_json::from_slice::<Value>(&output.stdout)?)
        };
        let interface = |method| {
            run(&[
                "interface",
                "--changes=paper",
                "--method",
                method,
                "--task",
                &format!("{}..{}", task.base, task.tip),
            ])
        };
        let (testi, testidep) = (interface("testi")?, interface("testidep")?);
        let deps = run(&["deps", "--rev", &task.tip]
            .into_iter()
            .chain(task.testi.iter().map(String::as_str))
            .collect_vec())?;
        let added = task
            .testidep
            .difference(&task.testi)
            .filter(|it| it.starts_with("app/") || it.starts_with("lib/"));
        let pairs = [
            (places(&testi["scenarios"]), task.scenarios.clone()),
            (places(&testi["files"]), task.testi.clone()),
            (places(&testidep["files"]), task.testidep.clone()),
            (
                &places(&deps["files"]) - &task.testi,
                added.cloned().collect(),
            ),
        ];
        let counts = pairs
            .map(|(ours, theirs)| [ours.len(), theirs.len(), ours.intersection(&theirs).count()]);
        totals
            .iter_mut()
            .flatten()
            .zip(counts.as_flattened())
            .for_each(|(total, count)| *total += count);
        println!("| {project} | {} | {} |", task.id, cells(counts));
    }
    println!("| **all** | | {} |", cells(totals));
    Ok(())
}

/// Each item's path, with its line if it has one.
fn places(list: &Value) -> Set {
    let place = |it: &Value| {
        it["path"]
            .as_str()
            .into_iter()
            .map(str::to_owned)
            .chain(it["line"].as_u64().map(|line| line.to_string()))
            .join(":")
    };
    list.as_array().into_iter().flatten().map(place).collect()
}

fn cells(counts: [[usize; 3]; 4]) -> String {
    counts.iter().map(|it| it.iter().join(" / ")).join(" | ")
}
