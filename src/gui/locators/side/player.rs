//! Plays one test's commands in a browser, and asks the observer about each locator.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{
    command::{self, Action, Gesture, Manner, Reading},
    element::{self, Failure, by},
    project::{Command, Project, Script},
    variables::{Variables, plain},
};
use crate::gui::{
    locators::{
        locator::Locator,
        page::{self, Page},
        run::{Ending, Lookup, Observer, Purpose, Subject},
    },
    webdriver::{self, Driver, Element, Settings, Url},
};

const POLL: Duration = Duration::from_millis(100);

/// No pause or wait is longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

pub struct Options {
    pub driver: Settings,
    /// In place of the project's own.
    pub url: Option<Url>,
    /// How long an element may take to appear.
    pub wait: Duration,
}

pub struct Player<'a> {
    project: &'a Project,
    options: &'a Options,
    driver: &'a Driver,
    observer: &'a mut dyn Observer,
    /// The values to hide from recordings and pictures.
    typed: &'a mut Vec<String>,
    variables: Variables,
    occurrences: HashMap<Locator, usize>,
}

impl<'a> Player<'a> {
    pub fn new(
        project: &'a Project,
        options: &'a Options,
        driver: &'a Driver,
        observer: &'a mut dyn Observer,
        typed: &'a mut Vec<String>,
    ) -> Self {
        let (variables, occurrences) = Default::default();
        Self {
            project,
            options,
            driver,
            observer,
            typed,
            variables,
            occurrences,
        }
    }

    pub fn play(&mut self, script: &Script) -> Result<Ending> {
        let mut ending = Ending::Passed;
        for command in &script.commands {
            let Err(error) = self.perform(command) else {
                continue;
            };
            let line = command.source.line;
            if !fails_only_the_test(&error) {
                return Err(error.context(format!("{}:{line}", command.source.file.path)));
            }
            if ending == Ending::Passed {
                ending = Ending::Failed(format!("`{}` on line {line}: {error:#}", command.name));
            }
            if !matches!(
                command.action,
                Some(Action::Expect {
                    manner: Manner::Verify,
                    ..
                })
            ) {
                break;
            }
        }
        Ok(ending)
    }

    fn perform(&mut self, command: &Command) -> Result<()> {
        let (target, value) = (
            self.variables.expand(&command.target),
            self.variables.expand(&command.value),
        );
        let (driver, wait) = (self.driver, self.options.wait);
        match command.action.unwrap_or(Action::Nothing) {
            Action::Nothing => {}
            Action::Open => self.open(&target)?,
            Action::Pause => driver.pause(
                milliseconds(&target)
                    .or(milliseconds(&value))
                    .unwrap_or_default(),
            )?,
            Action::SetWindowSize => {
                let (width, height) = size(&target)
                    .with_context(|| format!("\"{target}\" is no size; write it as 1280x800"))?;
                driver.post("window/rect", json!({"width": width, "height": height}))?;
            }
            Action::SelectFrame => self.select_frame(command, &target)?,
            Action::Store => self.variables.set(value, target),
            Action::StoreTitle => {
                self.variables.set(
                    if value.is_empty() { target } else { value },
                    driver.get("title")?,
                );
            }
            Action::StoreFrom(reading) => {
                let locator = self.locate(command, Purpose::Check, wait)?;
                self.variables.set(
                    value,
                    element::read(driver, reading, &self.find(&locator, command)?)?,
                );
            }
            Action::Script => self
                .variables
                .set(value, self.variables.execute(driver, &command.target)?),
            Action::AnswerDialog { accept } => {
                _ = driver.post(
                    if accept {
                        "alert/accept"
                    } else {
                        "alert/dismiss"
                    },
                    json!({}),
                )?
            }
            Action::AnswerPrompt => {
                driver.post("alert/text", json!({"text": target}))?;
                driver.post("alert/accept", json!({}))?;
                self.typed.push(target);
            }
            action @ Action::Use(gesture) => {
                if action.types() {
                    self.hide(&value);
                }
                let locator = self.locate(command, gesture.purpose(), wait)?;
                // What is to be clicked may be covered or disabled for a moment.
                self.poll(
                    if gesture == Gesture::Click {
                        wait
                    } else {
                        Duration::ZERO
                    },
                    || {
                        element::perform(driver, gesture, &self.find(&locator, command)?, &value)
                            .map(|()| true)
                    },
                )?;
            }
            Action::Expect {
                reading,
                is_so,
                manner,
            } => self.expect(command, reading, is_so, manner)?,
        }
        Ok(())
    }

    fn hide(&mut self, typed: &str) {
        for piece in typed.split(command::is_key) {
            if !self.typed.iter().any(|known| known == piece) {
                self.typed.push(piece.into());
            }
        }
    }

    fn open(&self, target: &str) -> Result<()> {
        let mut address = self.project.address(target, self.options.url.as_ref())?;
        let loaded = self.driver.goto(address.as_str());
        // Chromium shows its own page for some addresses that it cannot load, and reports no error.
        let protocol = loaded.and_then(|()| {
            self.driver
                .execute::<String>("return location.protocol", &[])
        });
        let _ = address.set_password(None);
        let advice = "start the site, or name it with --url";
        match protocol {
            Err(error) if error.is_fatal() => Err(error.into()),
            Err(error) if error.code() == Some("unexpected alert open") => Ok(()),
            Err(error) => bail!("cannot reach {address} ({error}); {advice}"),
            Ok(protocol) if protocol == "chrome-error:" => {
                bail!("cannot reach {address}; {advice}")
            }
            Ok(_) => Ok(()),
        }
    }

    fn select_frame(&mut self, command: &Command, target: &str) -> Result<()> {
        let (path, id) = match (target, target.strip_prefix("index=")) {
            ("relative=top", _) => ("frame", Value::Null),
            ("relative=parent", _) => ("frame/parent", Value::Null),
            (_, Some(index)) => {
                let advice = || format!("\"{target}\" is no frame; write it as index=0");
                (
                    "frame",
                    json!(index.parse::<u16>().ok().with_context(advice)?),
                )
            }
            _ => {
                let locator = self.locate(command, Purpose::Act, self.options.wait)?;
                ("frame", json!(self.find(&locator, command)?))
            }
        };
        self.driver.post(path, json!({"id": id}))?;
        Ok(())
    }

    /// Waits for the command's element, and gives its locator or the one that the observer puts in
    /// its place. It is no element, as the page may be drawn again at any time.
    fn locate(&mut self, command: &Command, purpose: Purpose, wait: Duration) -> Result<Locator> {
        let (driver, locator) = (
            self.driver,
            Locator::selenium(&self.variables.expand(&command.target)),
        );
        let strategy = by(&locator)?;
        let (mut matched, mut page) = (None, Page::default());
        // A page that is still loading may replace the element between finding and reading it.
        self.poll(wait, || {
            matched = driver.find(&strategy)?;
            if matched.is_some() {
                page = Page::read(driver, matched.as_ref(), self.typed)?;
            }
            Ok(matched.is_some())
        })?;
        if matched.is_none() {
            page = Page::read(driver, None, self.typed)?;
        }
        page.ensure_reached()?;
        let occurrence = *self
            .occurrences
            .entry(locator.clone())
            .and_modify(|it| *it += 1)
            .or_insert(0);
        let source = command.source.clone();
        let lookup = Lookup {
            locator,
            occurrence,
            purpose,
            visible_only: false,
            prefers_exact: true,
            source,
            page,
        };
        let mut camera = |subject| {
            page::photograph(
                driver,
                matched.as_ref().filter(|_| subject == Subject::Match),
                self.typed,
            )
        };
        let new = self.observer.lookup(&lookup, &mut camera)?;
        new.or(matched.map(|_| lookup.locator))
            .ok_or_else(|| no_match(command))
    }

    fn find(&self, locator: &Locator, command: &Command) -> Result<Element> {
        self.driver
            .find(&by(locator)?)?
            .ok_or_else(|| no_match(command))
    }

    /// Tries until `attempt` gives true or the time is up, and gives the last result.
    fn poll(&self, wait: Duration, mut attempt: impl FnMut() -> Result<bool>) -> Result<bool> {
        let start = Instant::now();
        loop {
            let is_late = start.elapsed() >= wait;
            match attempt() {
                Ok(false) if !is_late => {}
                Err(error) if !is_late && fails_only_the_test(&error) => {}
                result => return result,
            }
            self.driver.pause(POLL)?;
        }
    }

    fn expect(
        &mut self,
        command: &Command,
        reading: Reading,
        is_so: bool,
        manner: Manner,
    ) -> Result<()> {
        let (driver, target, value) = (
            self.driver,
            self.variables.expand(&command.target),
            self.variables.expand(&command.value),
        );
        let is_state = matches!(
            reading,
            Reading::Checked | Reading::Editable | Reading::Present | Reading::Visible
        );
        let stated = milliseconds(&value).filter(|_| is_state && manner == Manner::WaitFor);
        let wait = stated.unwrap_or(self.options.wait);
        let expected = match reading {
            Reading::Title | Reading::Dialog => target.clone(),
            _ if is_state => "true".into(),
            _ => value,
        };
        // A locator that should find nothing cannot be told from a broken one, and is left alone.
        let expects_absence = !is_so && matches!(reading, Reading::Present | Reading::Visible);
        let has_element = !expects_absence
            && !matches!(
                reading,
                Reading::Title | Reading::Dialog | Reading::Variable
            );
        let locator = has_element
            .then(|| self.locate(command, Purpose::Check, wait))
            .transpose()?;
        let mut actual = String::new();
        // A click may return before its page or dialog has come.
        let waits =
            manner == Manner::WaitFor || matches!(reading, Reading::Title | Reading::Dialog);
        let holds = self.poll(if waits { wait } else { Duration::ZERO }, || {
            actual = match (reading, &locator) {
                (_, Some(locator)) => {
                    element::read(driver, reading, &self.find(locator, command)?)?
                }
                (Reading::Title, _) => plain(&driver.get("title")?),
                (Reading::Dialog, _) => plain(&driver.get("alert/text")?),
                (Reading::Variable, _) => {
                    self.variables.text(&target).unwrap_or("undefined".into())
                }
                _ => match driver.find(&by(&Locator::selenium(&target))?)? {
                    Some(found) => element::read(driver, reading, &found)?,
                    None => "false".into(),
                },
            };
            Ok((actual == expected) == is_so)
        })?;
        let not = if is_so { "" } else { "anything but " };
        ensure!(
            holds,
            Failure(format!("expected {not}{expected:?}, found {actual:?}"))
        );
        Ok(())
    }
}

/// Any other error ends the whole run.
fn fails_only_the_test(error: &anyhow::Error) -> bool {
    error.is::<Failure>()
        || error
            .downcast_ref::<webdriver::Error>()
            .is_some_and(|error| !error.is_fatal())
}

fn no_match(command: &Command) -> anyhow::Error {
    Failure(format!("nothing matches {}", command.target)).into()
}

fn size(text: &str) -> Option<(u32, u32)> {
    let (width, height) = text.split_once('x')?;
    width.parse().ok().zip(height.parse().ok())
}

fn milliseconds(text: &str) -> Option<Duration> {
    text.trim()
        .parse()
        .ok()
        .map(|it| Duration::from_millis(it).min(LONGEST_WAIT))
}
