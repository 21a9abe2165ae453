//! Opens and closes a session, and waits for its commands with a time limit.

use std::{cell::RefCell, time::Duration};

use serde_json::{Map, Value, json};
use ureq::http::Method;

use super::{
    Error, Result, Screen, Settings, browser,
    process::Chromedriver,
    transport::Transport,
    waiter::{self, Waiter},
};

/// The longest wait for a browser's session to close.
const BROWSER_CLOSING: Duration = Duration::from_secs(10);
/// The longest wait for any session to close after Ctrl-C.
const INTERRUPTED_CLOSING: Duration = Duration::from_secs(10);
/// The longest wait for the session of a lost driver to close.
const LOST_CLOSING: Duration = Duration::from_secs(1);
/// A device's session may take this many times as long to open as a command may take. Appium allows
/// 120 s for a simulator to boot, 60 s for each launch of its agent, and 90 s for an install.
const DEVICE_OPENING_FACTOR: u32 = 5;

/// One WebDriver session.
pub struct Driver {
    transport: Transport,
    /// `session/ID`, which begins the path of each command.
    session: String,
    /// The capabilities that the server granted.
    capabilities: Value,
    limits: Limits,
    /// Once the driver is lost, later commands fail at once and do not each wait out the limit.
    lost: RefCell<Option<Error>>,
    _process: Option<Chromedriver>,
    /// Dropped last, so that no signal ends this process while it cleans up.
    waiter: Waiter,
}

/// The longest waits in a session.
struct Limits {
    opening: Duration,
    command: Duration,
    closing: Duration,
}

impl Driver {
    /// A session in Chromium.
    pub fn browser(settings: &Settings, screen: Screen) -> Result<Self> {
        let limits = Limits {
            opening: settings.timeout,
            command: settings.timeout,
            closing: BROWSER_CLOSING,
        };
        let driver = Self::open(settings, browser::capabilities(settings, screen), limits)?;
        // Shorter than our own limit, so that a slow page is not mistaken for a dead driver.
        let limit = (settings.timeout * 3 / 4).as_millis() as u64;
        driver.post("timeouts", json!({"pageLoad": limit, "script": limit}))?;
        if let Screen::Mobile { width, height } = screen {
            driver.emulate_phone(width, height)?;
        }
        Ok(driver)
    }

    /// A session with any capabilities, such as Appium's.
    pub fn start(settings: &Settings, capabilities: Map<String, Value>) -> Result<Self> {
        let limits = Limits {
            opening: settings.timeout * DEVICE_OPENING_FACTOR,
            command: settings.timeout,
            // A device has one session at a time, so the next must wait for this one to end.
            closing: settings.timeout,
        };
        Self::open(settings, capabilities, limits)
    }

    fn open(settings: &Settings, capabilities: Map<String, Value>, limits: Limits) -> Result<Self> {
        let waiter = Waiter::new();
        let (transport, process) = match &settings.server {
            Some(address) => {
                let origin = address.origin().ascii_serialization();
                let name = format!("the WebDriver server at {origin}");
                (Transport::new(address, name), None)
            }
            None => {
                let start = || {
                    let mut process = Chromedriver::spawn(settings.chromedriver.as_deref())?;
                    let address = waiter
                        .poll(limits.command, || process.address())?
                        .ok_or_else(|| Error::too_slow("chromedriver", limits.command))?;
                    Ok((process, address))
                };
                // It picks a port that is free for IPv6, and gives up if that one is taken for IPv4.
                let (process, address) = start().or_else(|error: Error| {
                    if error.to_string().contains("port not available") {
                        start()
                    } else {
                        Err(error)
                    }
                })?;
                (
                    Transport::new(&address, "chromedriver".into()),
                    Some(process),
                )
            }
        };
        let body = json!({"capabilities": {"alwaysMatch": capabilities, "firstMatch": [{}]}});
        let (sender, limit) = (transport.clone(), limits.opening);
        let no_session =
            |cause: &str| Error::Lost(format!("{} opened no session: {cause}", transport.name));
        let mut opened = waiter
            .run(move || sender.send(Method::POST, "session", Some(body), limit))
            .map_err(|error| match error {
                Error::Refused { .. } => no_session(&error.to_string()),
                fatal => fatal,
            })?;
        let Some(id) = opened["sessionId"].as_str() else {
            return Err(no_session("its answer names none"));
        };
        Ok(Self {
            session: format!("session/{id}"),
            capabilities: opened["capabilities"].take(),
            transport,
            limits,
            lost: RefCell::default(),
            waiter,
            _process: process,
        })
    }

    /// Sends any command. `path` follows `/session/ID/`; the result is the answer's `value`.
    pub fn command(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value> {
        if let Some(error) = self.lost.borrow().clone() {
            return Err(error);
        }
        let (transport, limit) = (self.transport.clone(), self.limits.command);
        let path = format!("{}/{path}", self.session);
        let result = self
            .waiter
            .run(move || transport.send(method, path.trim_end_matches('/'), body, limit));
        if let Err(error @ Error::Lost(_)) = &result {
            self.lost.replace(Some(error.clone()));
        }
        result
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.command(Method::GET, path, None)
    }

    pub fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.command(Method::POST, path, Some(body))
    }

    /// A capability that the server granted.
    pub fn capability(&self, name: &str) -> Option<&Value> {
        self.capabilities.get(name)
    }

    /// Sleeps, unless interrupted.
    pub fn pause(&self, duration: Duration) -> Result<()> {
        self.waiter.poll(duration, || Ok(None::<()>)).map(drop)
    }

    /// Ends the session as dropping it does, and tells of a Ctrl-C that came since the last command.
    pub fn close(self) -> Result<()> {
        drop(self);
        waiter::ensure_not_interrupted()
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let limit = if self.lost.get_mut().is_some() {
            LOST_CLOSING
        } else if waiter::ensure_not_interrupted().is_err() {
            self.limits.closing.min(INTERRUPTED_CLOSING)
        } else {
            self.limits.closing
        };
        // A signal must not cut this short. A session that cannot be closed is dead already, or
        // dies with its process.
        let _ = self
            .transport
            .send(Method::DELETE, &self.session, None, limit);
    }
}
