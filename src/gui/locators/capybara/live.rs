//! Runs tests in their own framework, and answers `support.rb` at each finder.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;

use super::{
    framework::Suite,
    message::{Answer, Complaint, Finder, Greeting, Message, Picture, Substitute},
    origin::Files,
    process::Process,
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    gui::locators::{
        run::{Ending, Observer, Runner, Test},
        secrets::Secrets,
    },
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

pub struct CapybaraRunner {
    suite: Suite,
    files: Files,
    /// How the framework is told to run each test that it has run.
    selections: BTreeMap<Test, String>,
    /// What the tests have typed, which the framework's own output may quote.
    secrets: Secrets,
    diagnostics: Vec<Diagnostic>,
}

impl CapybaraRunner {
    pub fn new(suite: Suite) -> Self {
        Self {
            suite,
            files: Files::default(),
            selections: BTreeMap::new(),
            secrets: Secrets::default(),
            diagnostics: Vec::new(),
        }
    }

    /// Answers one test until it ends.
    fn converse(
        &mut self,
        test: &Test,
        connection: &mut Connection,
        observer: &mut dyn Observer,
    ) -> Result<Ending> {
        let mut substitute = None;
        loop {
            let message = connection.ask(&Answer::Use(substitute.take()));
            match message
                .with_context(|| format!("{} stopped in this test", self.suite.framework))?
            {
                Message::Lookup(finder) => {
                    substitute = self.consult(*finder, connection, observer)?
                }
                Message::Trouble(complaint) => {
                    let why = complaint.text();
                    let message =
                        format!("a finder was passed over, as its page could not be read: {why}");
                    let diagnostic = Diagnostic::new(DiagnosticKind::PageUnread, message);
                    self.diagnostics.push(diagnostic.at(&test.path, test.line));
                }
                Message::Picture(_) => bail!("the support file sent a picture unasked"),
                Message::End { status, complaint } => {
                    complaint
                        .typed
                        .iter()
                        .for_each(|value| self.secrets.add(value));
                    let ending = ending(&status, &complaint)?;
                    connection.say(&Answer::Use(None))?;
                    return Ok(ending);
                }
            }
        }
    }

    fn consult(
        &mut self,
        finder: Finder,
        connection: &mut Connection,
        observer: &mut dyn Observer,
    ) -> Result<Option<Substitute>> {
        let Some(lookup) = finder.lookup(&mut self.files)? else {
            return Ok(None);
        };
        let mut camera = |subject| match connection.ask(&Answer::Picture(subject))? {
            Message::Picture(picture) => picture.as_ref().map(Picture::screenshot).transpose(),
            _ => Err(anyhow!("the support file sent no picture")),
        };
        Ok(observer
            .lookup(&lookup, &mut camera)?
            .map(|new| Substitute {
                kind: new.locator.kind,
                text: new.locator.text,
                takes_first: new.takes_first,
            }))
    }
}

/// An outage is an error, as every later test would fail for it too.
fn ending(status: &str, complaint: &Complaint) -> Result<Ending> {
    match status {
        "passed" => Ok(Ending::Passed),
        "failed" => {
            let failure = complaint.failure.as_deref().unwrap_or_default();
            if let Some((_, outage)) = OUTAGES.iter().find(|(sign, _)| failure.contains(sign)) {
                bail!("{outage}: {}", complaint.text());
            }
            Ok(Ending::Failed(complaint.text()))
        }
        "undefined" => Ok(Ending::Skipped("a step is undefined".into())),
        _ => Ok(Ending::Skipped(format!("it ended as {status}"))),
    }
}

impl Runner for CapybaraRunner {
    fn run(&mut self, only: Option<&[Test]>, observer: &mut dyn Observer) -> Result<()> {
        let selection = |test| self.selections.get(test).cloned();
        let only = only.map(|tests| tests.iter().filter_map(selection).collect());
        let mut process = Process::start(self.suite.framework, &self.suite.command_line(only))?;
        let mut has_run = false;
        while let Some(stream) = process.accept()? {
            let mut connection = Connection::new(stream)?;
            let Some(greeting) = connection.greeting(&process.token)? else {
                continue;
            };
            let test = greeting.test();
            self.selections.insert(test.clone(), greeting.selection);
            observer.begin(&test)?;
            let ending = self
                .converse(&test, &mut connection, observer)
                .with_context(|| test.place())?;
            observer.end(ending)?;
            has_run = true;
        }
        process.finish(has_run, &self.secrets)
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

    /// Nothing, if the caller is not the run that we started.
    fn greeting(&mut self, token: &str) -> Result<Option<Greeting>> {
        self.stream.get_ref().set_read_timeout(Some(GREETING))?;
        let greeting = self
            .hear::<Greeting>()
            .ok()
            .filter(|greeting| greeting.token == token);
        self.stream.get_ref().set_read_timeout(None)?;
        Ok(greeting)
    }

    fn say(&mut self, answer: &Answer) -> Result<()> {
        let line = serde_json::to_string(answer)? + "\n";
        Ok(self.stream.get_mut().write_all(line.as_bytes())?)
    }

    fn hear<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut line = String::new();
        ensure!(
            self.stream.read_line(&mut line)? > 0,
            "it closed the connection"
        );
        Ok(serde_json::from_str(&line)?)
    }

    fn ask(&mut self, answer: &Answer) -> Result<Message> {
        self.say(answer)?;
        self.hear()
    }
}
