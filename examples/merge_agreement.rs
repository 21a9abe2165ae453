//! Compares taiti's verdicts on the open branches of real repositories with landing them with git.
//!
//! `cargo run --release --example merge_agreement -- TAITI [--check] REPOSITORY...`
//!
//! This shares no code with taiti's own landing. It tries every pair, however little the two have in
//! common, in a throwaway clone. `--check` also runs `taiti check --fail-on conflict` on each branch.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    io::{Seek, Write},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Deserialize;

#[derive(Deserialize)]
struct Answer {
    tasks: Vec<Task>,
    pairs: Vec<Pair>,
}

#[derive(Deserialize)]
struct Task {
    name: String,
    bot: bool,
    conflicts_with_main: Vec<File>,
}

#[derive(Deserialize)]
struct Pair {
    left: String,
    right: String,
    folded: Option<String>,
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    path: String,
    merge: Option<String>,
    #[serde(default)]
    routine: bool,
}

type Paths = BTreeSet<String>;

/// What git says of one branch by itself.
struct Alone {
    tip: String,
    base: String,
    /// The main branch after it has landed, with any conflict markers left in.
    landed: String,
    stops: Paths,
    changed: Paths,
}

/// A throwaway clone, with the main branch's attributes.
struct Throwaway {
    folder: tempfile::TempDir,
}

impl Throwaway {
    fn of(repository: &Path) -> Result<Self> {
        let clone = Self {
            folder: tempfile::tempdir()?,
        };
        clone.git(
            &[
                "clone",
                "--quiet",
                "--mirror",
                "--shared",
                &repository.to_string_lossy(),
                ".",
            ],
            "",
        )?;
        Ok(clone)
    }

    fn git(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut file = tempfile::tempfile()?;
        file.write_all(input.as_bytes())?;
        file.rewind()?;
        let mut git = taiti::internals::git::command(self.folder.path());
        for setting in [
            "user.name=taiti",
            "user.email=taiti@example.com",
            "attr.tree=HEAD",
            "core.compression=1",
        ] {
            git.args(["-c", setting]);
        }
        let output = git.args(arguments).stdin(file).output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8_lossy(&output.stdout)
            .trim_end()
            .to_owned())
    }

    /// For each two commits, the merged tree and the files at which git stops.
    fn merge(&self, pairs: &[[&str; 2]]) -> Result<Vec<(String, Paths)>> {
        let input: String = pairs
            .iter()
            .map(|[ours, theirs]| format!("{ours} {theirs}\n"))
            .collect();
        let printed = self.git(
            &["merge-tree", "--stdin", "--name-only", "--no-messages"],
            &input,
        )?;
        let read = |record: &str| {
            let mut fields = record.split('\0').skip(1).map(str::to_owned);
            (fields.next().unwrap_or_default(), fields.collect())
        };
        Ok(printed.split_terminator("\0\0").map(read).collect())
    }

    /// The full name of a local branch, or else of the origin's.
    fn reference(&self, branch: &str) -> Result<String> {
        let names =
            ["refs/heads", "refs/remotes/origin"].map(|folder| format!("{folder}/{branch}"));
        let exists = |name: &String| self.git(&["show-ref", "--verify", name], "").is_ok();
        names
            .into_iter()
            .find(exists)
            .with_context(|| format!("there is no branch {branch}"))
    }

    fn land(&self, branch: &str) -> Result<Alone> {
        let tip = self.git(&["rev-parse", &self.reference(branch)?], "")?;
        let base = self.git(&["merge-base", "HEAD", &tip], "")?;
        let (tree, stops) = self.merge(&[["HEAD", &tip]])?.remove(0);
        let landed = self.git(&["commit-tree", &tree, "-p", "HEAD", "-p", &tip], "Land")?;
        let mut changed = Paths::new();
        for [old, new] in [[base.as_str(), &tip], ["HEAD", &landed]] {
            let listing = self.git(&["diff", "--name-only", "--no-renames", "-z", old, new], "")?;
            changed.extend(listing.split_terminator('\0').map(str::to_owned));
        }
        Ok(Alone {
            tip,
            base,
            landed,
            stops,
            changed,
        })
    }
}

/// What git makes of a pair.
#[derive(Default)]
struct Truth {
    /// The files at which git certainly stops because of the two tasks.
    certain: Paths,
    /// Files that both changed, at which one already stops against the main branch, and at which
    /// their tips clash too. Whether that is their own doing depends on the lines.
    possible: Paths,
}

fn truths(clone: &Throwaway, pairs: &[[&Alone; 2]]) -> Result<Vec<Truth>> {
    let mut truths = pairs.iter().map(|_| Truth::default()).collect_vec();
    let mut orders = Vec::new();
    for (place, &[a, b]) in pairs.iter().enumerate() {
        // A branch that conflicts with the main branch does not land before one that is ready.
        let is_possible =
            |[first, second]: &[&Alone; 2]| first.stops.is_empty() || !second.stops.is_empty();
        orders.extend(
            [[a, b], [b, a]]
                .into_iter()
                .filter(is_possible)
                .map(|order| (place, order)),
        );
    }
    let landings = orders
        .iter()
        .map(|(_, [first, second])| [&*first.landed, &*second.tip])
        .collect_vec();
    for ((place, [first, second]), (_, stops)) in orders.iter().zip_eq(clone.merge(&landings)?) {
        truths[*place]
            .certain
            .extend(&stops - &(&first.stops | &second.stops));
    }

    let contested = |[a, b]: [&Alone; 2]| &(&a.stops | &b.stops) & &(&a.changed & &b.changed);
    let places = (0..pairs.len())
        .filter(|&place| !contested(pairs[place]).is_empty())
        .collect_vec();
    let tips = places
        .iter()
        .map(|&place| pairs[place].map(|alone| &*alone.tip))
        .collect_vec();
    for (&place, (_, stops)) in places.iter().zip_eq(clone.merge(&tips)?) {
        let ([a, b], truth) = (pairs[place], &mut truths[place]);
        // From one base, their tips hold nothing but their own work.
        let files = if a.base == b.base {
            &mut truth.certain
        } else {
            &mut truth.possible
        };
        files.extend(&stops & &contested([a, b]));
    }
    Ok(truths)
}

#[derive(Default)]
struct Tally(BTreeMap<&'static str, usize>);

const COLUMNS: [&str; 9] = [
    "Branches",
    "Stuck on main",
    "Pairs",
    "Conflicts",
    "Decided by lines",
    "Missed",
    "False",
    "Gates run",
    "Gates wrong",
];

impl Tally {
    fn count(&mut self, column: &'static str, happened: bool) {
        *self.0.entry(column).or_default() += usize::from(happened);
    }

    fn count_fault(&mut self, column: &'static str, happened: bool, subject: &str) {
        if happened {
            eprintln!("{column}: {subject}");
        }
        self.count(column, happened);
    }

    fn print(&self, name: &str) {
        let cells = COLUMNS.map(|column| self.0.get(column).copied().unwrap_or(0));
        println!("| {name} | {} |", cells.iter().join(" | "));
    }
}

fn compare(taiti: &Path, repository: &Path, runs_check: bool) -> Result<Tally> {
    let run = |arguments: &[&str]| {
        Command::new(taiti)
            .arg("-C")
            .arg(repository)
            .args(arguments)
            .output()
    };
    let output = run(&["conflicts", "--branches", "--format", "json"])?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let answer: Answer = serde_json::from_slice(&output.stdout)?;
    let (clone, mut tally) = (Throwaway::of(repository)?, Tally::default());

    let mut alone = BTreeMap::new();
    let mut blocked = BTreeSet::new();
    for task in &answer.tasks {
        let landed = clone.land(&task.name)?;
        let found: Paths = task
            .conflicts_with_main
            .iter()
            .map(|file| file.path.clone())
            .collect();
        tally.count("Branches", true);
        tally.count("Stuck on main", !landed.stops.is_empty());
        tally.count_fault("Missed", !landed.stops.is_subset(&found), &task.name);
        tally.count_fault("False", !found.is_subset(&landed.stops), &task.name);
        if task.conflicts_with_main.iter().any(|file| !file.routine) {
            blocked.insert(&task.name);
        }
        alone.insert(&task.name, landed);
    }

    let sides = answer
        .pairs
        .iter()
        .map(|pair| [&alone[&pair.left], &alone[&pair.right]])
        .collect_vec();
    for (pair, truth) in answer.pairs.iter().zip(truths(&clone, &sides)?) {
        let conflicting = pair
            .files
            .iter()
            .filter(|file| file.merge.as_deref() == Some("conflict"));
        let found: Paths = conflicting.map(|file| file.path.clone()).collect();
        let subject = format!(
            "{} {}: taiti {found:?}, git {:?} or {:?}",
            pair.left, pair.right, truth.certain, truth.possible
        );
        let (is_certain, is_possible) = (!truth.certain.is_empty(), !truth.possible.is_empty());
        tally.count("Pairs", true);
        tally.count("Conflicts", is_certain);
        tally.count("Decided by lines", !is_certain && is_possible);
        tally.count_fault("Missed", is_certain && found.is_empty(), &subject);
        tally.count_fault(
            "False",
            !is_certain && !is_possible && !found.is_empty(),
            &subject,
        );

        let is_bot = |name: &String| {
            answer
                .tasks
                .iter()
                .any(|task| task.name == *name && task.bot)
        };
        let is_routine = pair.folded.as_deref() == Some("routine")
            || found.iter().all(|path| is_lock_file(path));
        for [own, other] in [[&pair.left, &pair.right], [&pair.right, &pair.left]] {
            if !found.is_empty() && !is_routine && !is_bot(other) {
                blocked.insert(own);
            }
        }
    }

    for task in answer.tasks.iter().filter(|_| runs_check) {
        let branch = clone.reference(&task.name)?;
        let status = run(&["check", "--task", &branch, "--fail-on", "conflict"])?
            .status
            .code();
        tally.count("Gates run", true);
        tally.count_fault(
            "Gates wrong",
            status != Some(blocked.contains(&task.name).into()),
            &task.name,
        );
    }
    Ok(tally)
}

fn is_lock_file(path: &str) -> bool {
    path.ends_with(".lock") || path.ends_with("-lock.json")
}

fn main() -> Result<()> {
    let (flags, paths): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|word| word == "--check");
    let paths: Vec<PathBuf> = paths.iter().map(std::path::absolute).try_collect()?;
    let (taiti, repositories) = paths
        .split_first()
        .context("give the path of taiti, and then repositories")?;
    println!(
        "| Project | {} |\n|---|{}",
        COLUMNS.join(" | "),
        "---|".repeat(COLUMNS.len())
    );
    let mut total = Tally::default();
    for repository in repositories {
        let name = repository.file_name().unwrap_or_default().to_string_lossy();
        let tally = compare(taiti, repository, !flags.is_empty()).context(name.to_string())?;
        tally.print(name.trim_end_matches(".git"));
        for (column, number) in tally.0 {
            *total.0.entry(column).or_default() += number;
        }
    }
    total.print("All");
    Ok(())
}
