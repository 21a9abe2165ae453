//! `taiti mobile`.

mod appium;
mod browser;
mod control;
mod devices;
mod explore;
mod generate;
mod native;
mod phone;
mod properties;
mod reference;
mod web;

use std::{fs, path::PathBuf, process::Command};

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    docs::companions::{self, Block, example},
    signatures,
};

/// Where the docs have Appium listen.
const APPIUM: &str = "http://127.0.0.1:4723";

/// What every command finds in the variable `TAITI_TEST_SECRET`.
const SECRET: &str = "tea for 2/Two";

/// A path below the crate's root.
fn path(relative: &str) -> String {
    format!("{}/{relative}", env!("CARGO_MANIFEST_DIR"))
}

/// A folder to run `taiti mobile` in. It holds the kitchen timer's model as `timer.yml`.
struct Folder(TempDir);

struct Answer {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::copy(path("corpus/kitchen-timer.yml"), folder.path("timer.yml")).unwrap();
        files
            .iter()
            .for_each(|(name, content)| fs::write(folder.path(name), content).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: &str) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_taiti"));
        command
            .current_dir(self.0.path())
            .env("TAITI_TEST_SECRET", SECRET)
            .arg("mobile")
            .args(arguments.split_whitespace());
        command
    }

    fn mobile(&self, arguments: &str) -> Answer {
        Answer::from(self.command(arguments).output().unwrap())
    }

    /// Writes `app.yml` as Gherkin, and runs that strictly, so that a step without a definition fails.
    fn cucumber(&self, options: &str, capabilities: &str, server: &str) -> Answer {
        let shell = || {
            let mut shell = companions::shell(self.0.path());
            signatures::enforce(&mut shell).env("RUBYLIB", path("tests/it/mobile"));
            shell.env("TAITI_TEST_SECRET", SECRET);
            shell
        };
        let replacements = [
            ("notes.yml", &*format!("app.yml {options}")),
            ("pixel.yml", capabilities),
            (APPIUM, server),
            ("cucumber ", "cucumber --strict --no-color "),
        ];
        example("gherkin").run(shell, &replacements).into()
    }

    /// Runs a block of the docs.
    fn follow(&self, example: &Block, replacements: &[(&str, &str)]) -> Answer {
        example
            .run(|| companions::shell(self.0.path()), replacements)
            .into()
    }

    fn json(&self, arguments: &str) -> Value {
        let answer = self.mobile(&format!("{arguments} --format json"));
        serde_json::from_str(&answer.stdout).unwrap_or_else(|_| panic!("{}", answer.stderr))
    }
}

impl From<std::process::Output> for Answer {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self {
            status: output.status.code().unwrap(),
            stdout,
            stderr,
        }
    }
}

impl From<(i32, String)> for Answer {
    fn from((status, stdout): (i32, String)) -> Self {
        Self {
            status,
            stdout,
            stderr: String::new(),
        }
    }
}

impl Answer {
    /// Asserts the exit status, and that each fragment was printed.
    #[track_caller]
    fn expect(&self, status: i32, fragments: &[&str]) {
        let printed = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.status, status, "{printed}");
        for fragment in fragments {
            assert!(printed.contains(fragment), "no `{fragment}` in:\n{printed}");
        }
    }
}

/// The checks of a run with this status, as "title: the steps that reproduce it".
fn checks(report: &Value, status: &str) -> Vec<String> {
    let describe = |check: &Value| {
        let steps: Vec<_> = check["reproduction"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(Value::as_str)
            .collect();
        format!("{}: {}", check["title"].as_str().unwrap(), steps.join(" "))
    };
    report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["status"] == status)
        .map(describe)
        .collect()
}
