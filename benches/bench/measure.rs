//! Runs a command, and measures its time and peak memory.

use std::{
    cell::RefCell,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use itertools::Itertools;
use tempfile::TempDir;

pub struct Bench {
    pub scratch: TempDir,
    folder: PathBuf,
    /// The seconds that `git log --raw --no-renames` takes in the folder.
    git_log: Option<f64>,
    pub rows: RefCell<Vec<Row>>,
}

pub struct Row {
    /// The cells that say what was run.
    pub label: String,
    pub seconds: f64,
    pub megabytes: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cache {
    /// Emptied before each run.
    Empty,
    /// Only the runs before have filled it, and the first of them is not counted.
    FromRunBefore,
    /// As the rows before have left it.
    Warm,
}

impl Bench {
    pub fn new(folder: &Path) -> Self {
        Self {
            scratch: tempfile::tempdir().unwrap(),
            folder: folder.to_owned(),
            git_log: None,
            rows: RefCell::default(),
        }
    }

    pub fn titled(title: &str, folder: &Path) -> Self {
        println!(
            "\n### {title}\n\n| Command | Cache | Median, s | Slowest, s | Median / git log | Peak, MB |\n|---|---|---|---|---|---|"
        );
        Self::new(folder)
    }

    pub fn against_git_log(title: &str, folder: &Path) -> Self {
        let time = || {
            measure(
                Command::new("git")
                    .current_dir(folder)
                    .args(["log", "--raw", "--no-renames"]),
            )
            .0
        };
        let seconds = median((0..3).map(|_| time()));
        Self {
            git_log: Some(seconds),
            ..Self::titled(&format!("{title} (git log: {seconds:.3} s)"), folder)
        }
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env("TAITI_CACHE_DIR", self.scratch.path().join("cache"))
            .env("TMPDIR", self.scratch.path())
            .args(shlex::split(arguments).unwrap());
        command
    }

    pub fn git(&self, arguments: &str) -> String {
        String::from_utf8_lossy(&self.command("git", arguments).output().unwrap().stdout)
            .into_owned()
    }

    pub fn output(&self, arguments: &str) -> Vec<u8> {
        self.command(env!("CARGO_BIN_EXE_taiti"), arguments)
            .output()
            .unwrap()
            .stdout
    }

    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_slice(&self.output(&format!("{arguments} --format json"))).unwrap()
    }

    /// Runs taiti once with each of `runs`, and prints one row for them all.
    pub fn row(&self, name: &str, cache: Cache, runs: &[String]) {
        let run = |(index, arguments): (usize, &String)| {
            if cache == Cache::Empty || cache == Cache::FromRunBefore && index == 0 {
                let _ = fs::remove_dir_all(self.scratch.path().join("cache"));
            }
            measure(&mut self.command(env!("CARGO_BIN_EXE_taiti"), arguments))
        };
        let pass = || {
            runs.iter()
                .enumerate()
                .map(run)
                .collect_vec()
                .split_off((cache == Cache::FromRunBefore).into())
        };
        let mut results = pass();
        // One short run says little.
        if results.iter().map(|it| it.0).sum::<f64>() < 1.0 {
            results.extend([pass(), pass()].concat());
        }
        let cache = match cache {
            Cache::Empty => "empty",
            Cache::FromRunBefore => "from the run before",
            Cache::Warm => "warm",
        };
        self.print(&format!("`{name}` | {cache}"), &results);
    }

    /// Prints one row for the seconds and megabytes of some runs.
    pub fn print(&self, label: &str, results: &[(f64, i64)]) {
        let seconds = median(results.iter().map(|it| it.0));
        let (slowest, peak) = results
            .iter()
            .fold((0.0, 0), |most, it| (it.0.max(most.0), it.1.max(most.1)));
        let ratio = self
            .git_log
            .map(|git_log| format!("{:.3}", seconds / git_log))
            .unwrap_or_default();
        println!("| {label} | {seconds:.3} | {slowest:.3} | {ratio} | {peak} |");
        self.rows.borrow_mut().push(Row {
            label: label.to_owned(),
            seconds,
            megabytes: peak,
        });
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let sorted = values.sorted_by(f64::total_cmp).collect_vec();
    sorted[sorted.len() / 2]
}

/// Seconds and peak megabytes.
#[expect(
    clippy::zombie_processes,
    reason = "wait4 reaps the child, and unlike `wait` it tells the memory"
)]
pub fn measure(command: &mut Command) -> (f64, i64) {
    let start = Instant::now();
    let child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers are to live locals.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    (
        start.elapsed().as_secs_f64(),
        usage.ru_maxrss
            / if cfg!(target_os = "macos") {
                1 << 20
            } else {
                1 << 10
            },
    )
}
