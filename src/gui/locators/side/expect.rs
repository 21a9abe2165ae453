//! The `assert`, `verify` and `waitFor` commands.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{
    Failure,
    command::{Expectation, Manner, Reading},
    locate::by,
    player::Player,
    project::Command,
    variables::plain,
    waiting,
};
use crate::gui::locators::{locator::Locator, run::Purpose};

impl Player<'_> {
    pub(super) fn expect(&mut self, command: &Command, expectation: Expectation) -> Result<()> {
        let Expectation {
            reading,
            is_so,
            manner,
        } = expectation;
        let (target, value) = self.arguments(command);
        let is_state = matches!(
            reading,
            Reading::Checked | Reading::Editable | Reading::Present | Reading::Visible
        );
        let is_of_page = matches!(reading, Reading::Title | Reading::Dialog);
        let stated_wait =
            waiting::milliseconds(&value).filter(|_| is_state && manner == Manner::WaitFor);
        let expected = match reading {
            _ if is_of_page => &target,
            _ if is_state => "true",
            _ => &value,
        };
        // A locator that should find nothing cannot be told from a broken one, and is left alone.
        let expects_absence = !is_so && matches!(reading, Reading::Present | Reading::Visible);
        let locator = if expects_absence || is_of_page || reading == Reading::Variable {
            None
        } else {
            // Almost any element passes a check that its text is not something.
            let purpose = if is_so && !is_state {
                Purpose::Read
            } else {
                Purpose::Check
            };
            Some(self.locate(&command.target, purpose, stated_wait)?)
        };
        let wait = match manner {
            Manner::WaitFor => stated_wait.unwrap_or_else(|| self.patience(None)),
            // A script may set the title, or open its dialog, a moment after the page has settled.
            _ if is_of_page => self.options.wait.unwrap_or(waiting::SHORT_PATIENCE),
            _ => Duration::ZERO,
        };
        let mut actual = String::new();
        let holds = waiting::poll(self.driver, wait, || {
            actual = self.read(reading, locator.as_ref(), &target)?;
            Ok((actual == expected) == is_so)
        })?;
        let not = if is_so { "" } else { "anything but " };
        // A field may hold a password that the test did not type itself.
        let complaint = if reading == Reading::Value {
            "the field does not hold what the test expects".into()
        } else {
            format!("expected {not}{expected:?}, found {actual:?}")
        };
        ensure!(holds, Failure(complaint));
        Ok(())
    }

    fn read(&self, reading: Reading, locator: Option<&Locator>, target: &str) -> Result<String> {
        Ok(match (reading, locator) {
            (_, Some(locator)) => self.handle(&self.find(locator)?).read(reading)?,
            (Reading::Title, _) => plain(&self.driver.get("title")?),
            (Reading::Dialog, _) => plain(&self.driver.get("alert/text")?),
            (Reading::Variable, _) => self.variables.get(target).map_or("undefined".into(), plain),
            _ => match self.driver.find(&by(&Locator::selenium(target))?)? {
                Some(element) => self.handle(&element).read(reading)?,
                None => "false".into(),
            },
        })
    }
}
