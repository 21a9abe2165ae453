//! Runs the user's command that resets the app's data.

use std::{
    io::{self, Read, Seek},
    process::{Command, ExitStatus, Stdio},
};

use crate::gui::webdriver::{Error, Result};

/// A command that fails stops the run, as every later test would meet the wrong data.
pub(super) fn run(command: &str) -> Result<()> {
    let (status, printed) = execute(command)
        .map_err(|error| Error::Lost(format!("cannot run the command of --reset: {error}")))?;
    if status.success() {
        return Ok(());
    }
    let last_line = printed
        .trim()
        .lines()
        .last()
        .unwrap_or("it printed nothing");
    Err(Error::Lost(format!(
        "the command of --reset failed ({status}): {last_line}"
    )))
}

fn execute(command: &str) -> io::Result<(ExitStatus, String)> {
    let (shell, flag) = if cfg!(windows) {
        ("cmd", "/C")
    } else {
        ("sh", "-c")
    };
    // Unlike a pipe, a file lets the command leave a server running.
    let mut log = tempfile::tempfile()?;
    let status = Command::new(shell)
        .args([flag, command])
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?)
        .status()?;
    let mut printed = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut printed)?;
    Ok((status, String::from_utf8_lossy(&printed).into_owned()))
}
