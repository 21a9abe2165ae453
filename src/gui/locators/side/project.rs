//! Reads a Selenium IDE project into tests that can each run alone.

use std::{collections::BTreeSet, ops::Range, path::Path, rc::Rc};

use anyhow::{Result, anyhow, bail, ensure};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    command::Action,
    document::{Document, Places, WrittenCommand, WrittenTest},
};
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
    pub url: String,
    pub edition: Edition,
    pub scripts: Vec<Script>,
}

/// The version of Selenium IDE that wrote a project. A few commands mean something else in each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    /// Arguments are trimmed, and `\n` is a line end. Options count from 0, and offsets from an
    /// element's corner.
    Three,
    /// Arguments are as written. Options count from 1, and offsets from an element's middle.
    Four,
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
    pub target: Argument,
    pub value: Argument,
    /// The variable that gets the handle of the window that the command opens.
    pub window_variable: Option<String>,
}

pub struct Argument {
    pub text: String,
    pub source: Rc<Source>,
    /// The other locators that were recorded for the same element.
    pub fallbacks: Vec<String>,
}

impl Command {
    /// For a message, such as "`click` on line 12".
    pub fn describe(&self) -> String {
        format!("`{}` on line {}", self.name, self.target.source.line)
    }

    /// Nothing for a command that is blank, commented out or skipped.
    fn read(
        file: &Rc<File>,
        written: &WrittenCommand,
        places: &mut Places,
        edition: Edition,
    ) -> Option<Self> {
        let name_place = places.next("command", Some(&written.command));
        let target_place = places.next("target", written.target.as_deref());
        let value_place = places.next("value", written.value.as_deref());
        let name = written.command.trim().to_owned();
        if name.is_empty() || name.starts_with("//") || written.skip == Some(true) {
            return None;
        }
        let action = Action::named(&name);
        let argument = |text: &Option<String>,
                        place: Option<Range<usize>>,
                        others: &[&Option<Vec<Vec<String>>>]| {
            let mut text = text.clone().unwrap_or_default();
            if edition == Edition::Three && !action.is_some_and(Action::takes_script) {
                text = text.trim().replace("\\n", "\n");
            }
            let source = match place {
                Some(range) if !text.contains("${") => Source::at(file, range, Quoting::Json),
                _ => {
                    let offset = place.or(name_place.clone()).map_or(0, |range| range.start);
                    Source::fixed(file, file.line_at(offset), COMPUTED)
                }
            };
            let others = others.iter().copied().flatten().flatten();
            Argument {
                fallbacks: others.filter_map(|other| other.first().cloned()).collect(),
                text,
                source: source.into(),
            }
        };
        let opens_window = written.opens_window == Some(true);
        Some(Self {
            target: argument(
                &written.target,
                target_place,
                &[&written.targets, &written.fallback_targets],
            ),
            value: argument(&written.value, value_place, &[&written.values]),
            window_variable: written.window_handle_name.clone().filter(|_| opens_window),
            name,
            action,
        })
    }
}

impl Argument {
    /// The locator and the attribute's name in `id=link@href`.
    pub fn split_attribute(&self) -> Option<(Self, &str)> {
        let (locator, name) = self.text.rsplit_once('@')?;
        let Source { file, span, .. } = &*self.source;
        let shortened = span.as_ref().ok().and_then(|span| {
            let end = span.range.start + file.text[span.range.clone()].rfind('@')?;
            Some(Rc::new(Source::at(
                file,
                span.range.start..end,
                span.quoting,
            )))
        });
        let argument = Self {
            text: locator.into(),
            source: shortened.unwrap_or_else(|| self.source.clone()),
            fallbacks: Vec::new(),
        };
        Some((argument, name))
    }
}

impl Project {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(File::read(path)?)
    }

    pub fn parse(file: Rc<File>) -> Result<Self> {
        let document: Document =
            document::from_json(file.text.trim_start_matches('\u{feff}'), &file.path)
                .map_err(|error| anyhow!("{error}; expected a project as Selenium IDE saves it"))?;
        // The number is the format's. Selenium IDE 3 writes 2.0, and Selenium IDE 4 writes 3.0.
        let edition = if document.version.starts_with(['3', '4']) {
            Edition::Four
        } else {
            Edition::Three
        };
        let mut places = Places::new(&file.text);
        let read_body = |test: &WrittenTest| {
            let commands = test
                .commands
                .iter()
                .filter_map(|written| Command::read(&file, written, &mut places, edition));
            commands.map(Rc::new).collect_vec()
        };
        let bodies = document.tests.iter().map(read_body).collect_vec();
        let by_id = index(document.tests.iter().map(|test| &*test.id));
        let by_name = index(document.tests.iter().map(|test| &*test.name));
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
                .flat_map(|test| &bodies[*test])
                .next()
                .map_or(1, |command| command.target.source.line);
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
            .filter(|script| !script.commands.is_empty())
            .collect_vec();
        ensure!(
            !scripts.is_empty(),
            "{} has no test with a command in it",
            file.path
        );
        Ok(Self {
            url: document.url,
            edition,
            scripts,
        })
    }

    /// Where `open` goes. With another `site`, an address inside the project's own moves there too.
    pub fn address(&self, target: &str, site: Option<&Url>) -> Result<Url> {
        let own = self.url.trim();
        let inside = target
            .strip_prefix(own.trim_end_matches('/'))
            .filter(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']));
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

/// The position at which each key first stands.
fn index<'a>(keys: impl Iterator<Item = &'a str>) -> FxHashMap<&'a str, usize> {
    let mut positions = FxHashMap::default();
    for (position, key) in keys.enumerate() {
        positions.entry(key).or_insert(position);
    }
    positions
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
            let source = &command.target.source;
            let place = || format!("{}:{}", source.file.path, source.line);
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
            let Some(&callee) = self.by_name.get(&*command.target.text) else {
                bail!(
                    "{}: there is no test \"{}\" to run",
                    place(),
                    command.target.text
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
                {"command": "//click", "target": "id=a"}, {"command": "click", "skip": true},
                {"command": "run", "target": "routine"},
                {"command": "click", "targets": [["id=a", "id"]], "target" : "id=\u0061"}]},
              {"name": "routine", "commands": [{"command": "click", "target": "id=${a}"}]}]}"#,
        );
        let Project { scripts, .. } = project.unwrap();
        let [Script { commands, .. }] = &scripts[..] else {
            panic!("the routine is no test")
        };
        assert_eq!(
            (
                commands[0].target.source.line,
                &commands[0].target.source.span
            ),
            (5, &Err(COMPUTED))
        );
        assert_eq!(
            &commands[1].target.source.file.text
                [commands[1].target.source.span.clone().unwrap().range],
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
