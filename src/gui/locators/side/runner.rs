//! Gives each test of a project a browser of its own.

use std::{path::Path, time::Duration};

use anyhow::Result;

use super::{
    command::Action,
    flow::{Blocks, Cursor},
    player::Player,
    project::{Project, Script},
};
use crate::gui::{
    locators::{
        run::{Ending, Observer, Runner, Test},
        secrets::Secrets,
    },
    webdriver::{Driver, Screen, Settings, Url},
};

const SCREEN: Screen = Screen::Desktop {
    width: 1280,
    height: 900,
};

pub struct Options {
    pub driver: Settings,
    /// In place of the project's own.
    pub url: Option<Url>,
    /// How long an element may take to appear, if the user has said.
    pub wait: Option<Duration>,
}

pub struct SideRunner {
    project: Project,
    options: Options,
}

impl SideRunner {
    pub fn open(path: &Path, options: Options) -> Result<Self> {
        Ok(Self {
            project: Project::read(path)?,
            options,
        })
    }

    /// What the project's commands type, as what one test types may show up in another.
    fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        for command in self
            .project
            .scripts
            .iter()
            .flat_map(|script| &script.commands)
        {
            if matches!(command.action, Some(Action::Use(gesture)) if gesture.types()) {
                secrets.add(&command.value.text);
            }
        }
        secrets
    }

    fn play(
        &self,
        script: &Script,
        observer: &mut dyn Observer,
        secrets: &mut Secrets,
    ) -> Result<Ending> {
        if let Some(unknown) = script
            .commands
            .iter()
            .find(|command| command.action.is_none())
        {
            return Ok(Ending::Skipped(format!(
                "taiti cannot run {}",
                unknown.describe()
            )));
        }
        let blocks = match Blocks::pair(&script.commands) {
            Ok(blocks) => blocks,
            Err(why) => return Ok(Ending::Skipped(why)),
        };
        let driver = Driver::browser(&self.options.driver, SCREEN)?;
        let mut player = Player {
            project: &self.project,
            options: &self.options,
            driver: &driver,
            observer,
            secrets,
            variables: Default::default(),
            occurrences: Default::default(),
            planned_answer: None,
        };
        let ending = player.play(Cursor::new(&script.commands, &blocks))?;
        driver.close()?;
        Ok(ending)
    }
}

impl Runner for SideRunner {
    fn run(&mut self, only: Option<&[Test]>, observer: &mut dyn Observer) -> Result<()> {
        let mut secrets = self.secrets();
        for script in &self.project.scripts {
            if only.is_none_or(|only| only.contains(&script.test)) {
                observer.begin(&script.test)?;
                let ending = self.play(script, observer, &mut secrets)?;
                observer.end(ending)?;
            }
        }
        Ok(())
    }
}
