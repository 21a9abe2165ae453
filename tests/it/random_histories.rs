//! Builds small random histories, and compares taiti's verdicts with those of real `git merge`.
//!
//! `SEEDS=0..500 cargo test random_histories` tries more of them.

use std::{collections::BTreeSet, fs};

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::Value;

use crate::project::{Project, paths};

const BRANCHES: [&str; 4] = ["a", "b", "c", "d"];
const FOLDERS: [&str; 4] = ["one", "two", "two/deep", "three"];
const LINES: usize = 14;

fn seeds() -> impl ParallelIterator<Item = u64> {
    let range = std::env::var("SEEDS").unwrap_or("0..16".to_owned());
    let (first, end) = range
        .split("..")
        .map(|seed| seed.parse::<u64>().unwrap())
        .collect_tuple()
        .unwrap();
    (first..end).into_par_iter()
}

struct History {
    project: Project,
    random: Rng,
    files_made: usize,
}

/// A failure shows the history that caused it.
impl Drop for History {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self
                .project
                .try_git("log --branches --graph --oneline --decorate --name-status");
            eprintln!("{}", String::from_utf8_lossy(&log.stdout));
        }
    }
}

impl History {
    /// Branches from different commits of the main branch, some of them stacked or brought up to date.
    fn new(seed: u64) -> Self {
        let mut history = Self {
            project: Project::new("//- config/routes.rb\n# None yet"),
            random: Rng::with_seed(seed),
            files_made: 0,
        };
        (0..6).for_each(|_| history.add_file());
        history.project.commit("");
        for (place, name) in BRANCHES.into_iter().enumerate() {
            let is_stacked = place > 0 && history.random.u8(..4) == 0;
            let start = if is_stacked {
                BRANCHES[history.random.usize(..place)]
            } else {
                "main"
            };
            history.project.git(&format!("switch -q -c {name} {start}"));
            history.commit_on(name);
            if history.random.bool() {
                history.commit_on("main");
            }
            let earlier = BRANCHES[history.random.usize(..=place)];
            match history.random.u8(..6) {
                0 => history.commit_on(earlier),
                1 => history.try_on(earlier, "merge -q --no-edit main"),
                2 => history.try_on("main", &format!("cherry-pick -x {earlier}")),
                _ => {}
            }
        }
        history.project.git("switch -q main");
        history
    }

    fn try_on(&self, branch: &str, command: &str) {
        self.project.git(&format!("switch -q {branch}"));
        if !self.project.try_git(command).status.success() {
            self.project.git("reset -q --hard");
        }
    }

    fn commit_on(&mut self, branch: &str) {
        self.project.git(&format!("switch -q {branch}"));
        for _ in 0..self.random.usize(1..=2) {
            self.change_something();
            self.project.git("add -A");
        }
        self.project.commit("");
    }

    fn any_path(&mut self) -> String {
        format!(
            "{}/f{}",
            self.random.choice(FOLDERS).unwrap(),
            self.random.u8(..5)
        )
    }

    fn add_file(&mut self) {
        self.files_made += 1;
        let lines = (0..LINES).map(|line| format!("file {} line {line}\n", self.files_made));
        let content: String = lines.collect();
        let path = self.any_path();
        self.project.write(&format!("//- {path}\n{content}"));
    }

    fn change_something(&mut self) {
        let listing = self.project.git("ls-files */f?");
        let Some(file) = self.random.choice(listing.lines().collect_vec()) else {
            return self.add_file();
        };
        let (target, on_disk) = (self.any_path(), self.project.path.join(file));
        let (folder, new_folder) = (
            file.rsplit_once('/').unwrap().0,
            target.rsplit_once('/').unwrap().0,
        );
        match self.random.u8(..16) {
            0 | 1 => self.add_file(),
            2 => fs::remove_file(on_disk).unwrap(),
            3 | 4 => {
                let content = fs::read_to_string(&on_disk).unwrap();
                if self.random.u8(..4) > 0 {
                    fs::remove_file(on_disk).unwrap();
                }
                self.project.write(&format!("//- {target}\n{content}"));
            }
            // git refuses to move a folder into itself, and then nothing changes.
            5 => drop(
                self.project
                    .try_git(&format!("mv {folder} {new_folder}-moved")),
            ),
            #[cfg(unix)]
            6 => fs::set_permissions(on_disk, std::os::unix::fs::PermissionsExt::from_mode(0o755))
                .unwrap(),
            7 => {
                let rule = self.random.choice(["-merge", "merge=union"]).unwrap();
                self.project
                    .write(&format!("//- .gitattributes\n{file} {rule}"));
            }
            _ => {
                let text = self.random.choice(["x", "y", "z\nand more"]).unwrap();
                self.project.edit(file, self.random.usize(1..=LINES), text);
            }
        }
    }

    /// Merges `branch` into `commit`. Returns the new commit, or else the files at which git stopped.
    fn merge(&self, commit: &str, branch: &str) -> Result<String, BTreeSet<String>> {
        let project = &self.project;
        project.git(&format!("checkout -q -f --detach {commit}"));
        project.git("clean -q -f -d");
        if project
            .try_git(&format!("merge -q --no-ff --no-edit {branch}"))
            .status
            .success()
        {
            return Ok(project.git("rev-parse HEAD"));
        }
        let unmerged = project.git("diff --name-only --diff-filter=U");
        Err(unmerged.lines().map(str::to_owned).collect())
    }

    fn compare_all(&self, options: &str) -> Value {
        self.project.answer(
            "conflicts",
            &format!("--task {} --method testi {options}", BRANCHES.join(" ")),
        )
    }
}

fn conflicting_files(pair: &Value) -> BTreeSet<String> {
    let files = pair["files"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|file| file["merge"] == "conflict");
    files
        .map(|file| file["path"].as_str().unwrap().to_owned())
        .collect()
}

/// Returns how many pairs of two ready branches git merged, and at how many it stopped.
fn check_against_git(seed: u64) -> [usize; 2] {
    let history = History::new(seed);
    let answer = history.compare_all("");
    let alone = BRANCHES.map(|branch| history.merge("main", branch));
    for (task, landed) in answer["tasks"].as_array().unwrap().iter().zip(&alone) {
        let found = BTreeSet::from_iter(paths(&task["conflicts_with_main"]));
        assert_eq!(found.is_empty(), landed.is_ok(), "seed {seed}: {task}");
        assert!(
            landed
                .as_ref()
                .err()
                .is_none_or(|files| files.is_subset(&found)),
            "seed {seed}: {task}"
        );
    }

    let mut counts = [0, 0];
    for pair in answer["pairs"].as_array().unwrap() {
        let sides = ["left", "right"].map(|side| {
            BRANCHES
                .iter()
                .position(|name| pair[side] == *name)
                .unwrap()
        });
        let (is_conflict, files) = (pair["verdict"] == "conflict", conflicting_files(pair));
        let follow = |first: &str, follower: usize| history.merge(first, BRANCHES[follower]).err();
        match sides.map(|side| (side, &alone[side])) {
            [(left, Ok(left_landed)), (right, Ok(right_landed))] => {
                let stops = [follow(left_landed, right), follow(right_landed, left)];
                assert_eq!(
                    is_conflict,
                    stops.iter().any(Option::is_some),
                    "seed {seed}: {pair}"
                );
                let agrees = |stopped: &BTreeSet<String>| stopped.is_subset(&files);
                assert!(
                    !is_conflict || stops.iter().flatten().any(agrees),
                    "seed {seed}: {pair}"
                );
                counts[usize::from(is_conflict)] += 1;
            }
            [(_, Ok(first)), (stuck, Err(before))] | [(stuck, Err(before)), (_, Ok(first))] => {
                let after = follow(first, stuck);
                // A new file to stop at is the pair's doing, and where git does not stop nothing is.
                let has_more = after
                    .as_ref()
                    .is_some_and(|after| after.len() > before.len());
                assert!(
                    is_conflict || !has_more,
                    "seed {seed}: missed {after:?} in {pair}"
                );
                assert!(
                    !is_conflict || after.is_some(),
                    "seed {seed}: invented {pair}"
                );
            }
            // Git cannot land either one, so it has no answer to compare with.
            [(_, Err(_)), (_, Err(_))] => {}
        }
    }
    counts
}

#[test]
fn verdicts_are_those_of_git_merge() {
    let counts: Vec<_> = seeds().map(check_against_git).collect();
    for outcome in 0..2 {
        assert!(
            counts.iter().any(|counts| counts[outcome] > 0),
            "the histories are too alike"
        );
    }
}

#[test]
fn cached_answers_equal_those_computed_from_nothing() {
    seeds().filter(|seed| seed % 4 == 0).for_each(|seed| {
        let mut history = History::new(seed);
        history.project.answer("check", "--task a --method testi");
        // Each step leaves some of the cached landings and pairs true, and others not.
        for step in ["", "b", "main", "uncommitted", "uncommitted", "setting"] {
            match step {
                "" => {}
                "uncommitted" => {
                    history.project.try_git("switch -q c");
                    history.change_something();
                    history.project.git("add -A");
                }
                "setting" => drop(history.project.git("config merge.renames false")),
                branch => history.commit_on(branch),
            }
            let [cached, fresh] = ["--worktrees", "--worktrees --no-cache"]
                .map(|options| history.compare_all(options));
            assert_eq!(cached, fresh, "seed {seed}, after {step}");
        }
    });
}
