//! Gives each test of a project a browser of its own.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{
    command::Action,
    player::{Options, Player},
    project::Project,
};
use crate::gui::{
    locators::run::{Observer, Runner, Test},
    webdriver::{Driver, Screen},
};

const SCREEN: Screen = Screen::Desktop {
    width: 1280,
    height: 900,
};

pub struct SideRunner {
    project: Project,
    options: Options,
}

impl SideRunner {
    /// Refuses a project with a command that it cannot run, and names each one.
    pub fn open(path: &Path, options: Options) -> Result<Self> {
        let project = Project::read(path)?;
        let commands = project.scripts.iter().flat_map(|it| &it.commands);
        let unknown = commands
            .filter(|it| it.action.is_none())
            .map(|it| (it.source.line, &it.name));
        let unknown = unknown
            .sorted()
            .dedup()
            .map(|(line, name)| format!("`{name}` on line {line}"))
            .join(", ");
        ensure!(
            unknown.is_empty(),
            "{}: taiti cannot run {unknown}; disable each with `//` before its name, or move its test to another project",
            project.file.path
        );
        Ok(Self { project, options })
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
        for script in self
            .project
            .scripts
            .iter()
            .filter(|it| only.is_none_or(|only| only.contains(&it.test)))
        {
            observer.begin(&script.test)?;
            let driver = Driver::browser(&self.options.driver, SCREEN)?;
            let ending = Player::new(&self.project, &self.options, &driver, observer, &mut typed)
                .play(script)?;
            driver.close()?;
            observer.end(ending)?;
        }
        Ok(())
    }
}
