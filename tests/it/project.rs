//! Builds small real repositories, and runs taiti in them.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::atomic::{AtomicU32, Ordering},
};

use serde_json::Value;
use tempfile::TempDir;

/// A git repository in a temporary folder, with a cache of its own.
pub struct Project {
    pub scratch: TempDir,
    pub path: PathBuf,
    /// The time that taiti takes for the present, in seconds since 1970.
    pub now: i64,
    commits: AtomicU32,
}

impl Project {
    fn empty() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().canonicalize().unwrap().join("project");
        fs::create_dir(&path).unwrap();
        Self {
            scratch,
            path,
            now: 1_750_300_000,
            commits: AtomicU32::new(0),
        }
    }

    /// A repository whose `main` has one commit with `files`, written as for [`Self::write`].
    pub fn new(files: &str) -> Self {
        let project = Self::empty();
        project.git("init -q -b main");
        project.commit(files);
        project
    }

    /// The school app of `taiti demo`.
    pub fn demo() -> Self {
        let project = Self::empty();
        project.json(&["demo", "."]);
        project
    }

    /// Each file starts with a line `//- path`, and `//- path deleted` removes one.
    pub fn write(&self, files: &str) {
        for file in format!("\n{}", files.trim_start()).split("\n//- ").skip(1) {
            let (name, content) = file.split_once('\n').unwrap_or((file, ""));
            if let Some(name) = name.strip_suffix(" deleted") {
                fs::remove_file(self.path.join(name)).unwrap();
                continue;
            }
            fs::create_dir_all(self.path.join(name).parent().unwrap()).unwrap();
            fs::write(self.path.join(name), format!("{}\n", content.trim_end())).unwrap();
        }
    }

    /// Commits `files` on the current branch, and returns the commit's id.
    pub fn commit(&self, files: &str) -> String {
        self.write(files);
        self.git("add -A");
        self.git("commit -q --allow-empty -m Change");
        self.git("rev-parse HEAD")
    }

    /// Commits `files` on a new branch off `main`, and goes back to `main`.
    pub fn branch(&self, name: &str, files: &str) -> String {
        self.git(&format!("switch -q -c {name} main"));
        let id = self.commit(files);
        self.git("switch -q main");
        id
    }

    /// Runs git, with `arguments` split as a shell would, and returns what it printed.
    pub fn git(&self, arguments: &str) -> String {
        let output = self.try_git(arguments);
        assert!(
            output.status.success(),
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn try_git(&self, arguments: &str) -> Output {
        let date = format!(
            "{} +0000",
            1_750_000_000 + 60 * self.commits.fetch_add(1, Ordering::Relaxed)
        );
        let mut git = self.isolated(Command::new("git"));
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "tester")
                .env(format!("GIT_{role}_EMAIL"), "tester@example.com")
                .env(format!("GIT_{role}_DATE"), &date);
        }
        git.args(shlex::split(arguments).unwrap()).output().unwrap()
    }

    fn isolated(&self, mut command: Command) -> Command {
        command
            .current_dir(&self.path)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.isolated(Command::new(env!("CARGO_BIN_EXE_taiti")));
        command
            .env("GIT_TEST_DATE_NOW", self.now.to_string())
            .env_remove("GITHUB_BASE_REF")
            .env_remove("CI_DEFAULT_BRANCH")
            .env_remove("GIT_AUTHOR_NAME")
            .env("TAITI_CACHE_DIR", self.scratch.path().join("cache"))
            .args(arguments);
        command
    }

    /// The exit status, stdout and stderr.
    pub fn run(&self, arguments: &[&str]) -> (i32, String, String) {
        let output = self.command(arguments).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    pub fn text(&self, arguments: &[&str]) -> String {
        let (status, stdout, stderr) = self.run(arguments);
        assert_eq!(status, 0, "taiti {arguments:?}: {stderr}");
        stdout
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        let document: Value =
            serde_json::from_str(&self.text(&[arguments, &["--format", "json"]].concat())).unwrap();
        assert_eq!(document["schema"], 1);
        document
    }

    /// Checks that a command fails with status 2, and that its message has each of `parts`.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str], parts: &[&str]) {
        let (status, stdout, stderr) = self.run(arguments);
        assert_eq!(
            (status, stdout.as_str()),
            (2, ""),
            "taiti {arguments:?}: {stderr}"
        );
        assert!(
            parts.iter().all(|part| stderr.contains(part)),
            "taiti {arguments:?} should say {parts:?}: {stderr}"
        );
    }

    /// The paths that `method` predicts for a task, in order of path.
    pub fn interface(&self, method: &str, task: &str) -> Vec<String> {
        let mut files =
            paths(&self.json(&["interface", "--method", method, "--task", task])["files"]);
        files.sort();
        files
    }
}

/// One field of each object in a list.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| text(&item[field]))
        .collect()
}

pub fn paths(list: &Value) -> Vec<String> {
    column(list, "path")
}

/// A file of `../shared`, which only ignored tests may need.
pub fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared")
        .join(path)
}
