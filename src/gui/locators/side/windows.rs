//! The commands that open pages, and move between windows and frames.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::{Failure, command::WindowAction, player::Player, project::Command, waiting};
use crate::gui::locators::run::Purpose;

impl Player<'_> {
    pub(super) fn open(&self, target: &str) -> Result<()> {
        let mut address = self.project.address(target, self.options.url.as_ref())?;
        let loaded = self.driver.goto(address.as_str());
        // A dialog that the page has opened is the next command's to answer.
        if self.driver.has_dialog()? {
            return Ok(());
        }
        // Chromium shows its own page for some addresses that it cannot load, and reports no error.
        let protocol = loaded.and_then(|()| {
            self.driver
                .execute::<String>("return location.protocol", &[])
        });
        // Only an address without a host refuses this, and that has no password.
        address.set_password(None).ok();
        address.set_query(None);
        let advice = "start the site, or name it with --url";
        match protocol {
            Err(error) if error.is_fatal() => Err(error.into()),
            Err(error) => bail!("cannot reach {address} ({error}); {advice}"),
            Ok(protocol) if protocol == "chrome-error:" => {
                bail!("cannot reach {address}; {advice}")
            }
            Ok(_) => Ok(()),
        }
    }

    pub(super) fn act_on_window(&mut self, action: WindowAction, command: &Command) -> Result<()> {
        let (target, _) = self.arguments(command);
        match action {
            WindowAction::SetSize => {
                let failure = || Failure(format!("\"{target}\" is no size; write it as 1280x800"));
                let (width, height) = size(&target).ok_or_else(failure)?;
                self.driver
                    .post("window/rect", json!({"width": width, "height": height}))?;
            }
            WindowAction::Select => self.select_window(&target)?,
            WindowAction::SelectFrame => self.select_frame(command, &target)?,
            // Recorded tests often end by closing their only window, which would end the session.
            WindowAction::Close if self.driver.windows()?.len() < 2 => {}
            WindowAction::Close => self.driver.close_window()?,
        }
        Ok(())
    }

    /// Waits for a window that is not among those `before`, and keeps its handle in a variable.
    pub(super) fn await_new_window(&mut self, before: &[String], variable: &str) -> Result<()> {
        let mut opened = None;
        waiting::poll(
            self.driver,
            self.patience(None).max(waiting::SHORT_PATIENCE),
            || {
                opened = self
                    .driver
                    .windows()?
                    .into_iter()
                    .find(|handle| !before.contains(handle));
                Ok(opened.is_some())
            },
        )?;
        self.variables
            .set(variable, opened.ok_or(Failure("no window opened".into()))?);
        Ok(())
    }

    /// Selenium IDE writes `handle=`. Its earlier versions wrote a title, or counted the windows.
    fn select_window(&self, target: &str) -> Result<()> {
        let driver = self.driver;
        if let Some(handle) = target.strip_prefix("handle=") {
            return Ok(driver.switch_to_window(handle)?);
        }
        let position = match target.strip_prefix("win_ser_") {
            Some("local") => Some(0),
            number => number.and_then(|number| number.parse().ok()),
        };
        let title = target.strip_prefix("title=").unwrap_or(target);
        let is_found = waiting::poll(driver, self.patience(None), || {
            for (index, handle) in driver.windows()?.iter().enumerate() {
                driver.switch_to_window(handle)?;
                if position == Some(index) || driver.get("title")? == title {
                    return Ok(true);
                }
            }
            Ok(false)
        })?;
        ensure!(is_found, Failure(format!("there is no window {target}")));
        Ok(())
    }

    fn select_frame(&mut self, command: &Command, target: &str) -> Result<()> {
        let driver = self.driver;
        if target == "relative=top" {
            driver.switch_to_frame(Value::Null)?;
        } else if target == "relative=parent" {
            driver.post("frame/parent", json!({}))?;
        } else if let Some(index) = target.strip_prefix("index=") {
            let failure = |_| Failure(format!("\"{target}\" is no frame; write it as index=0"));
            let index: u16 = index.parse().map_err(failure)?;
            waiting::poll(driver, self.patience(None), || {
                driver.switch_to_frame(index.into())?;
                Ok(true)
            })?;
        } else {
            let locator = self.locate(&command.target, Purpose::Act, None)?;
            driver.switch_to_frame(json!(self.find(&locator)?))?;
        }
        Ok(())
    }
}

fn size(text: &str) -> Option<(u32, u32)> {
    let (width, height) = text.split_once('x')?;
    width.trim().parse().ok().zip(height.trim().parse().ok())
}
