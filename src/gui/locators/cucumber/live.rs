//! Runs scenarios in Cucumber, and answers `support.rb` at each finder.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    message::{Message, Picture, Scenario},
    origin::Files,
    process::Process,
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    gui::locators::run::{Ending, Observer, Runner, Test},
};

/// How long a caller gets to say who it is.
const GREETING: Duration = Duration::from_secs(15);

/// Failures that say nothing about the test: the site or the driver is not there.
const OUTAGES: [(&str, &str); 8] = [
    ("net::ERR_", "cannot reach the site"),
    (
        "ECONNREFUSED",
        "the site or the browser's driver does not answer",
    ),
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
        Self {
            command,
            features,
            files: Files::default(),
            diagnostics: Vec::new(),
        }
    }

    /// One scenario. Gives false if the caller was not Cucumber.
    fn converse(
        &mut self,
        mut connection: Connection,
        token: &str,
        observer: &mut dyn Observer,
    ) -> Result<bool> {
        connection
            .stream
            .get_ref()
            .set_read_timeout(Some(GREETING))?;
        let Some(scenario) = connection
            .hear::<Scenario>()
            .ok()
            .filter(|it| it.token == token)
        else {
            return Ok(false);
        };
        connection.stream.get_ref().set_read_timeout(None)?;
        let test = scenario.test();
        let place = test.place();
        observer.begin(&test)?;
        let mut answer = json!({});
        loop {
            let message = connection
                .ask(&answer)
                .with_context(|| format!("{place}: Cucumber stopped in this scenario"))?;
            answer = json!({});
            match message {
                Message::Lookup(finder) => {
                    let Some(lookup) = finder.lookup(&mut self.files).context(place.clone())?
                    else {
                        continue;
                    };
                    let mut camera = |subject| match connection.ask(&json!({"picture": subject}))? {
                        Message::Picture(picture) => {
                            picture.as_ref().map(Picture::screenshot).transpose()
                        }
                        _ => Err(anyhow!("the support file sent no picture")),
                    };
                    if let Some(new) = observer.lookup(&lookup, &mut camera)? {
                        answer = json!({"use": {"kind": new.kind, "text": new.text}});
                    }
                }
                Message::Trouble(why) => {
                    let message =
                        format!("a finder was passed over, as its page could not be read: {why}");
                    self.diagnostics.push(
                        Diagnostic::new(DiagnosticKind::PageUnread, message)
                            .at(&test.path, test.line),
                    );
                }
                Message::Picture(_) => bail!("the support file sent a picture unasked"),
                Message::End { passed, failure } => {
                    let failure =
                        failure.unwrap_or("a step is undefined, pending or skipped".into());
                    if let Some((_, outage)) = OUTAGES
                        .iter()
                        .find(|(sign, _)| !passed && failure.contains(sign))
                    {
                        bail!("{place}: {outage}: {failure}");
                    }
                    connection.say(&answer)?;
                    observer.end(if passed {
                        Ending::Passed
                    } else {
                        Ending::Failed(failure)
                    })?;
                    return Ok(true);
                }
            }
        }
    }
}

impl Runner for CucumberRunner {
    fn run(&mut self, only: Option<&[Test]>, observer: &mut dyn Observer) -> Result<()> {
        let scenarios = only.map(|tests| tests.iter().map(Test::place).collect_vec());
        let mut process =
            Process::start(&self.command, scenarios.as_ref().unwrap_or(&self.features))?;
        let mut has_run = false;
        while let Some(stream) = process.accept()? {
            has_run |= self.converse(Connection::new(stream)?, &process.token, observer)?;
        }
        process.finish(has_run)
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.clone()
    }
}

/// One JSON document a line, in turns.
struct Connection {
    stream: BufReader<TcpStream>,
}

impl Connection {
    fn new(stream: TcpStream) -> Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        Ok(Self {
            stream: BufReader::new(stream),
        })
    }

    fn say(&mut self, answer: &Value) -> Result<()> {
        Ok(self
            .stream
            .get_mut()
            .write_all(format!("{answer}\n").as_bytes())?)
    }

    fn hear<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut line = String::new();
        ensure!(
            self.stream.read_line(&mut line)? > 0,
            "it closed the connection"
        );
        Ok(serde_json::from_str(&line)?)
    }

    fn ask(&mut self, answer: &Value) -> Result<Message> {
        self.say(answer)?;
        self.hear()
    }
}
