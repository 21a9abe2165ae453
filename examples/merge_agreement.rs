//! Replays real merges in memory, and compares with `git merge-tree`.
//!
//! `cargo run --release --example merge_agreement -- REPOSITORY...`

use std::{env, path::Path};

use anyhow::Result;
use rayon::prelude::*;
use taiti::internals::git::{self, Repo, Side};

/// Of each repository, chosen with a fixed seed.
const MOST_MERGES: usize = 700;

fn main() -> Result<()> {
    // What git said of each merge, and whether taiti said the same.
    let mut all = Vec::new();
    for folder in env::args().skip(1) {
        let (folder, scratch) = (Path::new(&folder), tempfile::tempdir()?);
        let repo = Repo::open(folder)?;
        let run = |arguments: &[&str]| {
            anyhow::Ok(String::from_utf8(
                git::command(folder).args(arguments).output()?.stdout,
            )?)
        };
        let objects = run(&[
            "rev-parse",
            "--path-format=absolute",
            "--git-path",
            "objects",
        ])?;
        let merges = run(&["log", "--min-parents=2", "--max-parents=2", "--format=%P"])?;
        let compare = |parents: &str| {
            let (left, right) = parents.split_once(' ')?;
            let mut merge = git::command(folder);
            merge
                .env("GIT_OBJECT_DIRECTORY", scratch.path())
                .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects.trim());
            // Any other status means that git could not try, as with unrelated histories.
            let status = merge
                .args(["merge-tree", "--write-tree", left, right])
                .output()
                .ok()?
                .status
                .code()
                .filter(|&it| it <= 1)?;
            let side = |id| {
                Some(Side {
                    commit: repo.find(id)?,
                    uncommitted: Vec::new(),
                })
            };
            let agrees = repo
                .conflicts(&side(left)?, &side(right)?)
                .is_ok_and(|found| found.is_empty() == (status == 0));
            if !agrees {
                println!(
                    "{}: git {} at {left} {right}",
                    folder.display(),
                    if status == 0 { "merges" } else { "stops" }
                );
            }
            Some((status == 1, agrees))
        };
        let chosen = fastrand::Rng::with_seed(1).choose_multiple(merges.lines(), MOST_MERGES);
        all.par_extend(chosen.into_par_iter().filter_map(compare));
    }
    for (name, merges) in [
        ("merges", all.clone()),
        (
            "conflicting merges",
            all.into_iter().filter(|it| it.0).collect(),
        ),
    ] {
        println!(
            "agrees on {} of {} {name}",
            merges.iter().filter(|it| it.1).count(),
            merges.len()
        );
    }
    Ok(())
}
