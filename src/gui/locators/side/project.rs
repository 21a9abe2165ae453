//! Reads a Selenium IDE project into tests that can each run alone.

use std::{collections::BTreeSet, path::Path, rc::Rc};

use anyhow::{Result, anyhow, bail, ensure};
use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::command::Action;
use crate::{
    base::document,
    gui::{
        locators::{
            quoting::Quoting,
            run::Test,
            source::{COMPUTED, File, Source},
        },
        webdriver::Url,
    },
};

/// How deep `run` commands may nest.
const DEEPEST: usize = 32;

/// How many commands a project may have, with every `run` written out.
const MOST_COMMANDS: usize = 1_000_000;

pub struct Project {
    pub file: Rc<File>,
    url: String,
    pub scripts: Vec<Script>,
}

/// A test, or a suite whose tests share one session.
pub struct Script {
    pub test: Test,
    pub commands: Vec<Rc<Command>>,
}

pub struct Command {
    pub name: String,
    /// Nothing for a command that is not supported.
    pub action: Option<Action>,
    pub target: String,
    pub value: String,
    pub source: Rc<Source>,
}

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    url: String,
    tests: Vec<WrittenTest>,
    #[serde(default)]
    suites: Vec<Suite>,
}

#[derive(Deserialize)]
struct WrittenTest {
    #[serde(default)]
    id: String,
    name: String,
    commands: Vec<WrittenCommand>,
}

#[derive(Deserialize)]
struct WrittenCommand {
    command: String,
    target: Option<String>,
    value: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suite {
    name: String,
    #[serde(default)]
    persist_session: bool,
    #[serde(default)]
    tests: Vec<String>,
}

impl Project {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(File::read(path)?)
    }

    pub fn parse(file: Rc<File>) -> Result<Self> {
        let document: Document =
            document::from_json(file.text.trim_start_matches('\u{feff}'), &file.path)
                .map_err(|error| anyhow!("{error}; expected a project as Selenium IDE saves it"))?;
        let bodies = commands(&file, &document.tests);
        let (by_id, by_name) = (
            index(&document.tests, |it| &it.id),
            index(&document.tests, |it| &it.name),
        );
        let mut unfolding = Unfolding {
            by_name,
            bodies: &bodies,
            called: BTreeSet::new(),
            count: 0,
        };
        let mut scripts = Vec::new();
        let mut script = |name: &str, tests: &[usize]| {
            let mut commands = Vec::new();
            tests
                .iter()
                .try_for_each(|test| unfolding.unfold(*test, 0, &mut commands))?;
            let line = tests
                .iter()
                .flat_map(|it| &bodies[*it])
                .next()
                .map_or(1, |it| it.source.line);
            anyhow::Ok(Script {
                test: Test {
                    path: file.path.clone(),
                    line,
                    name: name.into(),
                },
                commands,
            })
        };
        let (mut alone, mut together) = (BTreeSet::new(), BTreeSet::new());
        for suite in &document.suites {
            let tests = suite
                .tests
                .iter()
                .filter_map(|id| by_id.get(&**id).copied())
                .collect_vec();
            if suite.persist_session && tests.len() > 1 {
                scripts.push((None, script(&suite.name, &tests)?));
                together.extend(tests);
            } else {
                alone.extend(tests);
            }
        }
        for (index, test) in document.tests.iter().enumerate() {
            if alone.contains(&index) || !together.contains(&index) {
                scripts.push((Some(index), script(&test.name, &[index])?));
            }
        }
        // A test that only others run may need what they do first.
        let is_routine = |test: &usize| unfolding.called.contains(test) && !alone.contains(test);
        let scripts = scripts
            .into_iter()
            .filter(|(test, _)| !test.as_ref().is_some_and(is_routine));
        let scripts = scripts
            .map(|(_, script)| script)
            .filter(|it| !it.commands.is_empty())
            .collect_vec();
        ensure!(
            !scripts.is_empty(),
            "{} has no test with a command in it",
            file.path
        );
        Ok(Self {
            file,
            url: document.url,
            scripts,
        })
    }

    /// Where `open` goes. With another `site`, an address inside the project's own moves there too.
    pub fn address(&self, target: &str, site: Option<&Url>) -> Result<Url> {
        let own = self.url.trim();
        let inside = target
            .strip_prefix(own.trim_end_matches('/'))
            .filter(|it| it.is_empty() || it.starts_with(['/', '?', '#']));
        let target = inside.filter(|_| site.is_some()).unwrap_or(target);
        let base = site.cloned().map_or_else(|| Url::parse(own), Ok);
        let address = Url::parse(target).or_else(|_| base?.join(target));
        address.map_err(|_| {
            anyhow!(
                "the project's `url` gives no address for \"{target}\"; name the site with --url"
            )
        })
    }
}

/// The position of the first test with each key.
fn index(tests: &[WrittenTest], key: fn(&WrittenTest) -> &str) -> FxHashMap<&str, usize> {
    tests
        .iter()
        .enumerate()
        .rev()
        .map(|(position, test)| (key(test), position))
        .collect()
}

/// Each test's commands, without those that are blank or commented out.
fn commands(file: &Rc<File>, tests: &[WrittenTest]) -> Vec<Vec<Rc<Command>>> {
    // serde_json does not say where a value stood, so the targets are found again by their order.
    let string = r#""((?:[^"\\]|\\.)*)""#;
    let pattern =
        Regex::new(&format!(r#""target"\s*:\s*{string}|{string}"#)).expect("the pattern is valid");
    let mut targets = pattern
        .captures_iter(&file.text)
        .filter_map(|it| it.get(1))
        .peekable();
    let mut line = 1;
    let mut command = |written: &WrittenCommand| {
        let is_it = |it: &regex::Match| {
            serde_json::from_str(&format!("\"{}\"", it.as_str())).ok() == written.target
        };
        let found = targets.next_if(is_it);
        line = found.map_or(line, |it| file.line_at(it.start()));
        let target = written.target.clone().unwrap_or_default();
        let source = match found {
            Some(_) if target.contains("${") => Source::fixed(file, line, COMPUTED),
            Some(found) => Source::at(file, found.range(), Quoting::Json),
            None => Source::fixed(file, line, "the target was not found in the file"),
        };
        let name = written.command.trim().to_owned();
        let value = written.value.clone().unwrap_or_default();
        let is_live = !name.is_empty() && !name.starts_with("//");
        is_live.then(|| {
            Rc::new(Command {
                action: Action::named(&name),
                name,
                target,
                value,
                source: source.into(),
            })
        })
    };
    tests
        .iter()
        .map(|test| test.commands.iter().filter_map(&mut command).collect())
        .collect()
}

/// Writes out `run` commands.
struct Unfolding<'a> {
    by_name: FxHashMap<&'a str, usize>,
    bodies: &'a [Vec<Rc<Command>>],
    called: BTreeSet<usize>,
    count: usize,
}

impl Unfolding<'_> {
    fn unfold(&mut self, test: usize, depth: usize, into: &mut Vec<Rc<Command>>) -> Result<()> {
        for command in &self.bodies[test] {
            let place = || format!("{}:{}", command.source.file.path, command.source.line);
            self.count += 1;
            ensure!(
                self.count <= MOST_COMMANDS,
                "{}: over the limit of {MOST_COMMANDS} commands; split the project",
                place()
            );
            if command.name != "run" {
                into.push(command.clone());
                continue;
            }
            ensure!(
                depth < DEEPEST,
                "{}: `run` nests more than {DEEPEST} deep; does a test run itself?",
                place()
            );
            let Some(&callee) = self.by_name.get(&*command.target) else {
                bail!(
                    "{}: there is no test \"{}\" to run",
                    place(),
                    command.target
                );
            };
            self.called.insert(callee);
            self.unfold(callee, depth + 1, into)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Project> {
        Project::parse(File::new("a.side".into(), text.into()).into())
    }

    #[test]
    fn each_target_is_found_where_it_stands() {
        let project = parse(
            r#"{"tests": [{"name": "\"target\": \"id=a\"", "commands": [
                {"command": "//click", "target": "id=a"},
                {"command": "run", "target": "routine"},
                {"command": "click", "targets": [["id=a", "id"]], "target" : "id=\u0061"}]},
              {"name": "routine", "commands": [{"command": "click", "target": "id=${a}"}]}]}"#,
        );
        let Project { file, scripts, .. } = project.unwrap();
        let [Script { commands, .. }] = &scripts[..] else {
            panic!("the routine is no test")
        };
        assert_eq!(
            (commands[0].source.line, &commands[0].source.span),
            (5, &Err(COMPUTED))
        );
        assert_eq!(
            &file.text[commands[1].source.span.clone().unwrap().range],
            r"id=\u0061"
        );
    }

    #[test]
    fn a_test_that_runs_itself_is_refused() {
        let project =
            parse(r#"{"tests": [{"name": "a", "commands": [{"command": "run", "target": "a"}]}]}"#);
        assert!(
            project
                .err()
                .unwrap()
                .to_string()
                .contains("does a test run itself?")
        );
    }
}
