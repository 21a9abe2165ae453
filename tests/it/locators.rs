//! `taiti locators`, as its users run it.

mod capybara;
mod commands;
mod cucumber;
mod evaluate;
mod meaning;
mod naming;
mod review;
mod safety;
mod side;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    docs::companions::{self, Block},
    server::{Response, Server},
    signatures,
};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/locators")
        .join(name)
}

/// A Selenium IDE command, from `name | target | value`.
fn command(line: &str) -> Value {
    let parts: Vec<_> = line.split(" | ").chain(["", ""]).collect();
    json!({"command": parts[0], "target": parts[1], "value": parts[2]})
}

/// A project of one test.
fn side(commands: &[&str]) -> String {
    side_project(&[commands.iter().map(|line| command(line)).collect()])
}

/// A project whose tests are named a, b, c and so on.
fn side_project(tests: &[Vec<Value>]) -> String {
    let test = |(name, commands): (char, &Vec<Value>)| json!({"name": name, "commands": commands});
    format!(
        "{:#}",
        json!({"tests": ('a'..).zip(tests).map(test).collect::<Value>()})
    )
}

fn html(body: &str) -> Option<Response> {
    let page = format!("<!doctype html><meta charset=utf-8><title>Page</title>{body}");
    Some((200, "text/html", page.into_bytes()))
}

/// A site that has this page at every address.
fn page(body: &str) -> Server {
    let body = body.to_owned();
    Server::new(move |_| html(&body))
}

/// A site that has these pages at /p0, /p1 and so on.
fn pages<'a>(bodies: impl IntoIterator<Item = &'a str>) -> Server {
    let bodies: Vec<_> = bodies.into_iter().map(String::from).collect();
    Server::new(move |request| {
        html(bodies.get(request.path.strip_prefix("/p")?.parse::<usize>().ok()?)?)
    })
}

/// A copy of the example tests, and the two versions of their site.
struct Project {
    folder: TempDir,
    temporary: TempDir,
    old: Server,
    new: Server,
}

struct Output {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new() -> Self {
        let [folder, temporary] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let project = Self {
            folder,
            temporary,
            old: Server::files(fixture("old")),
            new: Server::files(fixture("new")),
        };
        for path in files(&fixture("project")) {
            let name = path
                .strip_prefix(fixture("project"))
                .unwrap()
                .to_str()
                .unwrap();
            project.write(name, &fs::read_to_string(&path).unwrap());
        }
        project
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn command(&self, mut command: Command, site: &Server) -> Command {
        command
            .current_dir(self.folder.path())
            .env("SITE", site.url(""));
        // Under Selenium's own clients, Chromium leaves a folder behind at each start.
        command.env("TMPDIR", self.temporary.path());
        // Selenium would otherwise look online for drivers, and report its use.
        command
            .env("SE_OFFLINE", "true")
            .env("SE_AVOID_STATS", "true");
        signatures::enforce(&mut command);
        command
    }

    /// Runs a block of the docs against `site`. It must succeed.
    #[track_caller]
    fn follow(&self, site: &Server, example: &Block, replacements: &[(&str, &str)]) {
        let shell = || self.command(companions::shell(self.folder.path()), site);
        let (status, printed) = example.run(shell, replacements);
        assert_eq!(status, 0, "{printed}");
    }

    fn run(&self, program: &str, site: &Server, arguments: &[&str]) -> Output {
        let mut command = self.command(Command::new(program), site);
        command.args(arguments);
        let output = command
            .output()
            .unwrap_or_else(|error| panic!("cannot start {program}: {error}"));
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output {
            status: output.status.code().unwrap(),
            stdout,
            stderr,
        }
    }

    /// `arguments` follow `taiti locators`. A `.side` file is sent to `site` with `--url`.
    fn taiti(&self, site: &Server, arguments: &str) -> Output {
        let url = if arguments.contains(".side") {
            format!(" --url {} --wait 1", site.url(""))
        } else {
            String::new()
        };
        let line = format!("locators {arguments}{url}");
        self.run(
            env!("CARGO_BIN_EXE_taiti"),
            site,
            &line.split(' ').collect::<Vec<_>>(),
        )
    }

    /// Everything that taiti has stored, as one text.
    fn stored(&self) -> String {
        files(&self.folder.path().join(".taiti"))
            .iter()
            .map(|file| fs::read_to_string(file).unwrap())
            .collect()
    }

    fn assert_no_typed_value_is_stored(&self) {
        let stored = self.stored().to_lowercase();
        assert!(
            stored.contains("welcome, ▒")
                && !stored.contains("marigold")
                && !stored.contains("tr0ub4dor")
        );
    }
}

impl Output {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "no {text:?} in:\n{}",
            self.stderr
        );
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Each finding of `--format json`, as `status old -> new`.
    fn findings(&self) -> Vec<String> {
        let text = |value: &Value| value.as_str().unwrap_or("nothing").to_owned();
        let line = |finding: &Value| {
            format!(
                "{} {} -> {}",
                text(&finding["status"]),
                text(&finding["old"]),
                text(&finding["new"])
            )
        };
        self.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// `text` with each replacement made once.
fn edited(text: &str, replacements: &[(&str, &str)]) -> String {
    replacements
        .iter()
        .fold(text.into(), |text: String, (old, new)| {
            assert!(text.contains(old), "{old}");
            text.replacen(old, new, 1)
        })
}
