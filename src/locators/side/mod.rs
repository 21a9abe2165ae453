//! Runs the tests of a Selenium IDE `.side` file.

mod command;
mod player;
mod project;

use std::{path::Path, time::Duration};

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;

use command::Action;
use player::Player;
use project::Project;

use super::run::{Observer, Runner, Test};
use crate::webdriver::{Driver, Screen, Settings, Url};

const SCREEN: Screen = Screen::Desktop { width: 1280, height: 900 };

#[derive(Clone)]
pub struct Options {
    pub driver: Settings,
    /// In place of the project's own.
    pub url: Option<Url>,
    /// How long an element may take to appear.
    pub wait: Duration,
}

pub struct SideRunner {
    project: Project,
    options: Options,
}

impl SideRunner {
    /// Refuses a project with a command that it cannot run, and names each one.
    pub fn open(path: &Path, options: Options) -> Result<Self> {
        let project = Project::read(path)?;
        let commands = project.scripts.iter().flat_map(|it| &it.commands);
        let unknown = commands.filter(|it| it.action.is_none()).map(|it| (it.source.line, &it.name));
        let unknown =
            unknown.sorted().dedup().map(|(line, name)| format!("`{name}` on line {line}")).join(", ");
        ensure!(
            unknown.is_empty(),
            "{}: taiti cannot run {unknown}; disable each with `//` before its name, or move its test to another project",
            project.file.path
        );
        Ok(Self { project, options })
    }

    pub fn path(&self) -> &str {
        &self.project.file.path
    }

    /// With `--url`, an address inside the project's own site moves to that site too.
    fn address(&self, target: &str) -> Result<Url> {
        let own = self.project.url.trim();
        let inside = target
            .strip_prefix(own.trim_end_matches('/'))
            .filter(|it| it.is_empty() || it.starts_with(['/', '?', '#']));
        let target = inside.filter(|_| self.options.url.is_some()).unwrap_or(target);
        let base = self.options.url.clone().map_or_else(|| Url::parse(own), Ok);
        let address = Url::parse(target).or_else(|_| base?.join(target));
        address.map_err(|_| {
            anyhow!("the project's `url` gives no address for \"{target}\"; name the site with --url")
        })
    }
}

impl Runner for SideRunner {
    fn run(&mut self, only: Option<&[Test]>, observer: &mut dyn Observer) -> Result<()> {
        // What one test types may show up in another.
        let commands = self.project.scripts.iter().flat_map(|it| &it.commands);
        let mut typed = commands
            .filter(|it| it.action.is_some_and(Action::types))
            .map(|it| it.value.clone())
            .unique()
            .collect();
        for script in self.project.scripts.iter().filter(|it| only.is_none_or(|only| only.contains(&it.test)))
        {
            observer.begin(&script.test)?;
            let driver = Driver::browser(&self.options.driver, SCREEN)?;
            let ending = Player::new(self, &driver, observer, &mut typed).play(script)?;
            observer.end(ending)?;
        }
        Ok(())
    }
}
