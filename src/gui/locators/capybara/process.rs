//! Starts a test framework, and takes the connection that `support.rb` opens for each test.

use std::{
    fs::File,
    hash::{BuildHasher, RandomState},
    io::{ErrorKind, Read, Seek},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::framework::Framework;
use crate::{base::text, gui::locators::secrets::Secrets};

const POLL: Duration = Duration::from_millis(20);

/// How long the tests get to close their browser when we give up on them.
const FAREWELL: Duration = Duration::from_secs(15);

/// One run of a test framework.
pub struct Process {
    framework: Framework,
    /// What a caller must say, to prove that it is this run.
    pub token: String,
    // Fields drop in this order: without the listener, a run that we give up on ends by itself.
    listener: TcpListener,
    child: Reaped,
    /// It has no name, so that it is not left behind if we are killed.
    log: File,
}

impl Process {
    /// `line` is the program and its arguments.
    pub fn start(framework: Framework, line: &[String]) -> Result<Self> {
        let (program, arguments) = line.split_first().context("the command names no program")?;
        let log =
            tempfile::tempfile().context("cannot make a temporary file for the tests' output")?;
        // The standard hasher is keyed from the system's randomness.
        let token = RandomState::new().hash_one(()).to_string();
        let listener = TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;

        let mut command = Command::new(program);
        command.args(arguments);
        // taiti talks to one test at a time, so Rails must not start several.
        command
            .env("PARALLEL_WORKERS", "1")
            .env("DISABLE_SPRING", "1");
        command.env(
            "TAITI_LOCATORS",
            format!("{}:{token}", listener.local_addr()?.port()),
        );
        command
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?);
        let child = command.spawn().with_context(|| {
            let option = framework.to_string().to_lowercase();
            format!("cannot start {program}; name your {framework} with --{option}")
        })?;
        Ok(Self {
            framework,
            token,
            listener,
            child: Reaped(child),
            log,
        })
    }

    /// The next connection, or nothing once the tests have ended.
    pub fn accept(&mut self) -> Result<Option<TcpStream>> {
        loop {
            match self.listener.accept() {
                Ok((stream, _)) => return Ok(Some(stream)),
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error.into()),
                Err(_) if self.child.0.try_wait()?.is_some() => return Ok(None),
                Err(_) => thread::sleep(POLL),
            }
        }
    }

    /// Fails, with the end of what the framework printed, unless it did its work.
    pub fn finish(mut self, has_run: bool, secrets: &Secrets) -> Result<()> {
        let status = self.child.0.wait()?;
        let fault = match status.code() {
            _ if !has_run => "ran no scenario or test that loads taiti's support file",
            // Each framework ends with 1 when a test fails, and with more when it could not go on.
            Some(0 | 1) => return Ok(()),
            _ => "stopped early",
        };
        let mut log = Vec::new();
        self.log.rewind()?;
        self.log.read_to_end(&mut log)?;
        let ending = text::decode(&log).trim().lines().tail(12).join("\n  ");
        let ending = secrets.hide(&ending);
        bail!(
            "{} {fault} ({status}). It printed:\n  {ending}",
            self.framework
        )
    }
}

/// Does not outlive the run.
struct Reaped(Child);

impl Drop for Reaped {
    fn drop(&mut self) {
        for _ in 0..FAREWELL.as_millis() / POLL.as_millis() {
            match self.0.try_wait() {
                Ok(None) => thread::sleep(POLL),
                _ => return,
            }
        }
        // It may have ended just now.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
