//! Plays one test's commands in a browser.

use std::{collections::HashMap, time::Duration};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{
    Failure,
    command::{Action, Answer, Expectation, Flow, Gesture, Manner, Reading, Stored, WindowAction},
    element::Handle,
    fails_only_the_test,
    flow::Cursor,
    keys,
    locate::by,
    project::{Command, Project},
    runner::Options,
    variables::Variables,
    waiting::{self, Calm},
};
use crate::gui::{
    locators::{
        locator::Locator,
        run::{Ending, Observer, Purpose},
        secrets::Secrets,
    },
    webdriver::{Driver, Element},
};

pub struct Player<'a> {
    pub project: &'a Project,
    pub options: &'a Options,
    pub driver: &'a Driver,
    pub observer: &'a mut dyn Observer,
    pub secrets: &'a mut Secrets,
    pub variables: Variables,
    /// How often the test has used each locator.
    pub occurrences: HashMap<Locator, usize>,
    /// How to answer a dialog that the test expects, if no command of its own does.
    pub planned_answer: Option<(Answer, String)>,
}

impl Player<'_> {
    pub fn play(&mut self, mut cursor: Cursor) -> Result<Ending> {
        let mut ending = Ending::Passed;
        while let Some(command) = cursor.command() {
            let mut result = self.perform(command);
            let only_verifies = matches!(
                command.action,
                Some(Action::Expect(Expectation {
                    manner: Manner::Verify,
                    ..
                }))
            );
            if result.is_ok() || only_verifies {
                result = result.and(cursor.advance(self.driver, &mut self.variables));
            }
            let Err(error) = result else {
                continue;
            };
            if !fails_only_the_test(&error) {
                let source = &command.target.source;
                return Err(error.context(format!("{}:{}", source.file.path, source.line)));
            }
            if ending == Ending::Passed {
                let why = self.secrets.hide(&format!("{error:#}"));
                ending = Ending::Failed(format!("{}: {why}", command.describe()));
            }
            if !only_verifies {
                return Ok(ending);
            }
        }
        // A test's last click may be what the next test relies on, so it must not be cut short.
        match waiting::settle(self.driver, Calm::TimersRun) {
            Err(error) if !fails_only_the_test(&error) => Err(error),
            _ => Ok(ending),
        }
    }

    /// The command's target and value, with their variables filled in.
    pub(super) fn arguments(&self, command: &Command) -> (String, String) {
        let expand = |text| self.variables.expand(text);
        (expand(&command.target.text), expand(&command.value.text))
    }

    pub(super) fn handle<'e>(&'e self, element: &'e Element) -> Handle<'e> {
        Handle {
            driver: self.driver,
            element,
            edition: self.project.edition,
        }
    }

    fn perform(&mut self, command: &Command) -> Result<()> {
        let action = command.action.unwrap_or(Action::Nothing);
        if let Some(calm) = calm_before(action) {
            self.answer_expected_dialog()?;
            waiting::settle(self.driver, calm)?;
        }
        let Some(variable) = &command.window_variable else {
            return self.act(action, command);
        };
        let windows = self.driver.windows()?;
        self.act(action, command)?;
        self.await_new_window(&windows, variable)
    }

    fn act(&mut self, action: Action, command: &Command) -> Result<()> {
        let (target, value) = self.arguments(command);
        match action {
            Action::Nothing | Action::Flow(_) => {}
            Action::Open => self.open(&target)?,
            Action::Pause => {
                let duration = waiting::milliseconds(&target).or(waiting::milliseconds(&value));
                self.driver.pause(duration.unwrap_or_default())?;
            }
            Action::Script | Action::AsyncScript => {
                let script = command.target.text.trim();
                // Selenium IDE 4 takes a bare promise, where version 3 takes a script that returns one.
                let is_bare = action == Action::AsyncScript
                    && !script
                        .split([';', '\n'])
                        .any(|statement| statement.trim_start().starts_with("return"));
                let script = if is_bare {
                    &format!("return {script}")
                } else {
                    script
                };
                let result = self.variables.execute(self.driver, script)?;
                self.variables.set(&value, result);
            }
            Action::Window(action) => self.act_on_window(action, command)?,
            Action::Store(stored) => {
                let content = self.content_to_store(stored, command)?;
                // These two take no other argument, so most files name the variable in the target.
                let is_in_target =
                    matches!(stored, Stored::Title | Stored::WindowHandle) && value.is_empty();
                self.variables
                    .set(if is_in_target { &target } else { &value }, content);
            }
            Action::PlanAnswer(answer) => self.planned_answer = Some((answer, target)),
            Action::Answer(answer) => {
                let has_dialog = waiting::poll(self.driver, self.patience(None), || {
                    Ok(self.driver.has_dialog()?)
                })?;
                ensure!(has_dialog, Failure("no dialog is open".into()));
                self.answer(answer, &target)?;
            }
            Action::Use(gesture) => self.use_element(gesture, command, &value)?,
            Action::Choose { is_chosen } => {
                let list = self.locate(&command.target, Purpose::Select, None)?;
                let option = self.locate_option(&list, &command.value)?;
                self.handle(&option).set_selected(is_chosen)?;
            }
            Action::DragAndDrop => {
                let dragged = self.locate(&command.target, Purpose::Act, None)?;
                let destination = self.locate(&command.value, Purpose::Act, None)?;
                self.handle(&self.find(&dragged)?)
                    .drag_to(&self.find(&destination)?)?;
            }
            Action::Expect(expectation) => {
                // In Selenium IDE 3, asserting a dialog also closes it.
                if expectation.reading == Reading::Dialog {
                    self.planned_answer
                        .get_or_insert((Answer::Accept, String::new()));
                }
                self.expect(command, expectation)?;
            }
        }
        Ok(())
    }

    fn use_element(&mut self, gesture: Gesture, command: &Command, value: &str) -> Result<()> {
        if gesture.types() {
            value
                .split(keys::is_key)
                .for_each(|piece| self.secrets.add(piece));
        }
        let locator = self.locate(&command.target, gesture.purpose(), None)?;
        // The element may be covered or disabled for a moment. These gestures are safe to try again.
        let wait = match gesture {
            Gesture::Click | Gesture::Type | Gesture::Check(_) => self.patience(None),
            _ => Duration::ZERO,
        };
        waiting::poll(self.driver, wait, || {
            self.handle(&self.find(&locator)?).perform(gesture, value)?;
            Ok(true)
        })?;
        Ok(())
    }

    fn content_to_store(&mut self, stored: Stored, command: &Command) -> Result<Value> {
        let (target, _) = self.arguments(command);
        Ok(match stored {
            Stored::Text => target.into(),
            Stored::Json => serde_json::from_str(&target)
                .map_err(|error| Failure(format!("the target is no JSON: {error}")))?,
            Stored::Title => self.driver.get("title")?,
            Stored::WindowHandle => self.driver.get("window")?,
            // A count of nothing cannot be told from a broken locator, so it is left alone.
            Stored::Count => self
                .driver
                .find_all(&by(&Locator::selenium(&target))?)?
                .len()
                .into(),
            Stored::Attribute => {
                let (element, name) = command.target.split_attribute().ok_or_else(|| {
                    Failure("the target names no attribute; write it as id=link@href".into())
                })?;
                let locator = self.locate(&element, Purpose::Read, None)?;
                self.handle(&self.find(&locator)?)
                    .attribute(&self.variables.expand(name))?
            }
            Stored::Property(reading) => {
                let locator = self.locate(&command.target, Purpose::Read, None)?;
                self.handle(&self.find(&locator)?).read(reading)?.into()
            }
        })
    }

    fn answer_expected_dialog(&mut self) -> Result<()> {
        if let Some((answer, text)) = self.planned_answer.clone()
            && self.driver.has_dialog()?
        {
            self.answer(answer, &text)?;
        }
        Ok(())
    }

    fn answer(&mut self, answer: Answer, text: &str) -> Result<()> {
        self.planned_answer = None;
        match answer {
            Answer::Accept => self.driver.accept_dialog(None)?,
            Answer::Dismiss => self.driver.dismiss_dialog()?,
            Answer::Type => {
                self.secrets.add(text);
                self.driver.accept_dialog(Some(text))?;
            }
        }
        Ok(())
    }
}

/// What the page must have finished before the action. There is nothing to wait for if the action
/// does not touch the page, and looking at the page would dismiss a dialog that it is meant for.
fn calm_before(action: Action) -> Option<Calm> {
    match action {
        Action::Nothing
        | Action::Pause
        | Action::Answer(_)
        | Action::PlanAnswer(_)
        | Action::Store(Stored::Text | Stored::Json)
        | Action::Flow(Flow::Else | Flow::End | Flow::Do | Flow::Times | Flow::ForEach)
        | Action::Expect(Expectation {
            reading: Reading::Dialog | Reading::Variable,
            ..
        }) => None,
        // What is waited for, such as a spinner, may be there only while a request runs.
        Action::Expect(Expectation {
            manner: Manner::WaitFor,
            ..
        }) => Some(Calm::Loaded),
        Action::Open | Action::Window(WindowAction::Close) => Some(Calm::TimersRun),
        _ => Some(Calm::RequestsAnswered),
    }
}
