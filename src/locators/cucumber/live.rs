//! Starts Cucumber, and answers `support.rb` at each finder.

use std::{
    fs,
    hash::{BuildHasher, RandomState},
    io::{BufRead, BufReader, ErrorKind, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{
    message::{Message, Picture, Scenario},
    origin::Files,
};
use crate::{
    diagnostic::Diagnostic,
    locators::run::{Ending, Observer, Runner, Test},
    text,
};

const POLL: Duration = Duration::from_millis(20);

/// How long Cucumber gets to close its browser when we give up on it.
const FAREWELL: Duration = Duration::from_secs(15);

/// Failures that say nothing about the test: the site or the driver is not there.
const OUTAGES: [(&str, &str); 8] = [
    ("net::ERR_", "cannot reach the site"),
    ("ECONNREFUSED", "the site or the browser's driver does not answer"),
    ("ECONNRESET", "the browser's driver has stopped"),
    ("(EOFError)", "the browser's driver has stopped"),
    ("InvalidSessionIdError", "the browser has stopped"),
    ("chrome not reachable", "the browser has stopped"),
    ("SessionNotCreatedError", "the browser did not start"),
    ("DeadBrowserError", "the browser has stopped"),
];

pub struct CucumberRunner {
    /// The program and its first arguments.
    command: Vec<String>,
    features: Vec<String>,
    files: Files,
    diagnostics: Vec<Diagnostic>,
}

impl CucumberRunner {
    pub fn new(command: Vec<String>, features: Vec<String>) -> Self {
        Self { command, features, files: Files::default(), diagnostics: Vec::new() }
    }

    /// One scenario. Gives false if the caller was not Cucumber.
    fn converse(&mut self, mut line: Line, token: &str, observer: &mut dyn Observer) -> Result<bool> {
        line.stream.get_ref().set_read_timeout(Some(FAREWELL))?;
        let Some(scenario) = line.hear::<Scenario>().ok().filter(|it| it.token == token) else {
            return Ok(false);
        };
        line.stream.get_ref().set_read_timeout(None)?;
        let test = scenario.test();
        let place = format!("{}:{}", test.path, test.line);
        observer.begin(&test)?;
        let mut answer = json!({});
        loop {
            let message =
                line.ask(&answer).with_context(|| format!("{place}: Cucumber stopped in this scenario"))?;
            answer = json!({});
            match message {
                Message::Lookup(finder) => {
                    let Some(lookup) = finder.lookup(&mut self.files).context(place.clone())? else {
                        continue;
                    };
                    let mut camera = |subject| match line.ask(&json!({"picture": subject}))? {
                        Message::Picture(picture) => picture.as_ref().map(Picture::screenshot).transpose(),
                        _ => Err(anyhow!("the support file sent no picture")),
                    };
                    if let Some(new) = observer.lookup(&lookup, &mut camera)? {
                        answer = json!({"use": {"kind": new.kind, "text": new.text}});
                    }
                }
                Message::Trouble(why) => {
                    let message = format!("a finder was passed over, as its page could not be read: {why}");
                    self.diagnostics.push(Diagnostic::new("page_unread", message).at(&test.path, test.line));
                }
                Message::Picture(_) => bail!("the support file sent a picture unasked"),
                Message::End { passed, failure } => {
                    let failure = failure.unwrap_or("a step is undefined, pending or skipped".into());
                    if let Some((_, outage)) =
                        OUTAGES.iter().find(|(sign, _)| !passed && failure.contains(sign))
                    {
                        bail!("{place}: {outage}: {failure}");
                    }
                    line.say(&answer)?;
                    observer.end(if passed { Ending::Passed } else { Ending::Failed(failure) })?;
                    return Ok(true);
                }
            }
        }
    }
}

impl Runner for CucumberRunner {
    fn run(&mut self, only: Option<&[Test]>, observer: &mut dyn Observer) -> Result<()> {
        let scenarios =
            only.map(|tests| tests.iter().map(|it| format!("{}:{}", it.path, it.line)).collect_vec());
        let (program, arguments) = self.command.split_first().context("--cucumber names no program")?;
        let log = NamedTempFile::new()?;
        // The standard hasher is keyed from the system's randomness.
        let token = RandomState::new().hash_one(()).to_string();
        let listener = TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;

        let mut command = Command::new(program);
        command.args(arguments).args(scenarios.as_ref().unwrap_or(&self.features));
        command.env("TAITI_LOCATORS", format!("{}:{token}", listener.local_addr()?.port()));
        command.stdin(Stdio::null()).stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?);
        let child = command
            .spawn()
            .with_context(|| format!("cannot start {program}; name your Cucumber with --cucumber"))?;
        // The listener closes first, so that a run that we give up on ends at its next scenario.
        let mut run = (listener, Process(child));

        let mut has_run = false;
        let status = loop {
            match run.0.accept() {
                Ok((stream, _)) => has_run |= self.converse(Line::new(stream)?, &token, observer)?,
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error.into()),
                Err(_) => match run.1.0.try_wait()? {
                    Some(status) => break status,
                    None => thread::sleep(POLL),
                },
            }
        };
        // Cucumber ends with 1 when a scenario fails, and with more when it could not do its work.
        ensure!(
            has_run && matches!(status.code(), Some(0 | 1)),
            "Cucumber {} ({status}). It printed:\n{}",
            if has_run { "stopped early" } else { "ran no scenario that loads taiti's support file" },
            text::decode(&fs::read(log.path())?)
                .trim()
                .lines()
                .map(|it| format!("  {it}"))
                .tail(12)
                .join("\n")
        );
        Ok(())
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.clone()
    }
}

/// One JSON document a line, in turns.
struct Line {
    stream: BufReader<TcpStream>,
}

impl Line {
    fn new(stream: TcpStream) -> Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        Ok(Self { stream: BufReader::new(stream) })
    }

    fn say(&mut self, answer: &Value) -> Result<()> {
        Ok(self.stream.get_mut().write_all(format!("{answer}\n").as_bytes())?)
    }

    fn hear<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut line = String::new();
        ensure!(self.stream.read_line(&mut line)? > 0, "it closed the connection");
        Ok(serde_json::from_str(&line)?)
    }

    fn ask(&mut self, answer: &Value) -> Result<Message> {
        self.say(answer)?;
        self.hear()
    }
}

/// Does not outlive the run.
struct Process(Child);

impl Drop for Process {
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
