//! Runs the commands that the pages of `mobile` and `locators` show.
//!
//! A `console` block with no name needs only taiti, and is run here. One that needs a browser, a
//! phone or Cucumber has a name, by which the test that has those runs it. A `yaml NAME` block is
//! a file. Where a block shows output, that must be what is printed, with `...` for any lines.

use std::{
    env, fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use itertools::Itertools;
use regex::Regex;

const PAGES: &[&str] = &[
    "mobile.md",
    "mobile-explore.md",
    "mobile-models.md",
    "mobile-native.md",
    "mobile-generate.md",
    "mobile-run.md",
    "locators.md",
];

#[test]
fn the_commands_that_need_only_taiti_print_what_is_shown() {
    let folder = tempfile::tempdir().unwrap();
    furnish(folder.path());
    for block in blocks().filter(|block| block.language == "console" && block.name.is_empty()) {
        let (status, printed) = block.run(|| shell(folder.path()), &[]);
        assert_eq!(status, 0, "{printed}");
    }
}

#[test]
fn some_test_runs_each_of_the_other_commands() {
    let files = ["mobile", "locators"]
        .into_iter()
        .flat_map(|name| top("tests/it").join(name).read_dir().unwrap());
    let tests: String = files
        .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    for Block {
        language,
        name,
        content,
    } in blocks()
    {
        let is_run = match &*language {
            "console" => name.is_empty() || tests.contains(&format!("example(\"{name}\")")),
            _ => !content.contains("taiti "),
        };
        assert!(is_run, "no test runs this block:\n{content}");
    }
}

/// A fenced block of a page.
pub struct Block {
    language: String,
    name: String,
    content: String,
}

pub fn example(name: &str) -> Block {
    blocks()
        .find(|block| block.name == name)
        .unwrap_or_else(|| panic!("no page has the block `{name}`"))
}

/// Gives `folder` the files that the pages show, and the repository's `corpus`.
pub fn furnish(folder: &Path) {
    symlink(top("corpus"), folder.join("corpus")).unwrap();
    for block in blocks().filter(|block| block.language == "yaml" && !block.name.is_empty()) {
        fs::write(folder.join(block.name), block.content).unwrap();
    }
}

/// A shell in `folder` that finds this build of taiti.
pub fn shell(folder: &Path) -> Command {
    let build = Path::new(env!("CARGO_BIN_EXE_taiti")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.current_dir(folder).env(
        "PATH",
        format!("{}:{}", build.display(), env::var("PATH").unwrap()),
    );
    shell
}

impl Block {
    /// Runs each command, with `replacements` such as a test server's address for the page's. All
    /// but the last must succeed. Gives the last one's exit status, and what it printed.
    #[track_caller]
    pub fn run(&self, shell: impl Fn() -> Command, replacements: &[(&str, &str)]) -> (i32, String) {
        let content = replacements.iter().fold(
            self.content.replace("\\\n", ""),
            |content, (shown, real)| {
                assert!(content.contains(shown), "no `{shown}` in:\n{content}");
                content.replace(shown, real)
            },
        );
        let mut last = (0, String::new());
        for exchange in format!("\n{content}").split("\n$ ").skip(1) {
            assert_eq!(last.0, 0, "{}", last.1);
            let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
            let output = shell()
                .args(["-c", &format!("exec 2>&1; {command}")])
                .output()
                .unwrap();
            let printed = String::from_utf8(output.stdout).unwrap();
            assert!(
                agrees(shown, &printed),
                "`{command}` is shown with:\n{shown}\nbut printed:\n{printed}"
            );
            last = (output.status.code().unwrap(), printed);
        }
        last
    }
}

fn agrees(shown: &str, printed: &str) -> bool {
    let line = |line| {
        if line == "..." {
            r"(.*\n)*".into()
        } else {
            regex::escape(line) + r"\n"
        }
    };
    shown.is_empty()
        || Regex::new(&format!("^{}$", shown.lines().map(line).join("")))
            .unwrap()
            .is_match(printed)
}

fn blocks() -> impl Iterator<Item = Block> {
    let block = |piece: &str| {
        let (heading, content) = piece.split_once('\n').unwrap();
        let (language, name) = heading.split_once(' ').unwrap_or((heading, ""));
        Block {
            language: language.into(),
            name: name.into(),
            content: content.into(),
        }
    };
    PAGES.iter().flat_map(move |page| {
        let page = fs::read_to_string(top("docs").join(page)).unwrap();
        page.split("```")
            .skip(1)
            .step_by(2)
            .map(block)
            .collect_vec()
    })
}

fn top(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
