//! Opens and closes a session, and waits for its commands with a time limit.

use std::{cell::RefCell, time::Duration};

use reqwest::{Method, Url};
use serde_json::{Map, Value, json};
use thirtyfour::{
    Capabilities, RequestData, SessionId, WebDriver, common::command::FormatRequestData,
};

use super::{
    Error, Result, Screen, Settings, browser,
    process::Chromedriver,
    transport::Transport,
    waiter::{self, Waiter},
};

/// The longest wait for a session to close.
const FAREWELL: Duration = Duration::from_secs(10);

/// One WebDriver session.
pub struct Driver {
    session: WebDriver,
    /// How messages name the server. It never holds the address's password.
    server: String,
    timeout: Duration,
    /// Once the driver is lost, later commands fail at once and do not each wait out the limit.
    lost: RefCell<Option<Error>>,
    _process: Option<Chromedriver>,
    /// Dropped last, so that no signal ends this process while it cleans up.
    waiter: Waiter,
}

impl Driver {
    /// A session in Chromium.
    pub fn browser(settings: &Settings, screen: Screen) -> Result<Self> {
        let driver = Self::start(settings, browser::capabilities(settings, screen))?;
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
        let waiter = Waiter::new()
            .map_err(|error| Error::Lost(format!("cannot start a session: {error}")))?;
        let timeout = settings.timeout;
        let (mut address, server, process) = match &settings.server {
            Some(address) => {
                let server = format!(
                    "the WebDriver server at {}",
                    address.origin().ascii_serialization()
                );
                (address.clone(), server, None)
            }
            None => {
                let mut process = Chromedriver::spawn(settings.chromedriver.as_deref())?;
                let address = waiter.wait(announced(&mut process), timeout)?;
                let address = address.ok_or_else(|| too_slow("chromedriver", timeout))??;
                (address, "chromedriver".to_owned(), Some(process))
            }
        };
        // Without the slash, joining a command's path would drop the `hub` of `/wd/hub`.
        if !address.path().ends_with('/') {
            address.set_path(&format!("{}/", address.path()));
        }
        let builder = WebDriver::builder(address.as_str(), Capabilities::from(capabilities));
        let session = waiter.wait(builder.client(Transport::to(&address)?).connect(), timeout)?;
        let session = session
            .ok_or_else(|| too_slow(&server, timeout))?
            .map_err(|error| match Error::from_client(error, &server) {
                refusal @ Error::Refused { .. } => {
                    Error::Lost(format!("{server} opened no session: {refusal}"))
                }
                other => other,
            })?;
        // The client's own clean-up has no time limit, so `drop` does it instead.
        let _ = session.clone().leak();
        Ok(Self {
            session,
            server,
            timeout,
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
        let answer = self
            .waiter
            .wait(self.session.cmd(Raw { method, path, body }), self.timeout)?;
        let result = answer
            .ok_or_else(|| too_slow(&self.server, self.timeout))
            .and_then(|answer| {
                answer
                    .and_then(|it| it.value_json())
                    .map_err(|error| Error::from_client(error, &self.server))
            });
        result.inspect_err(|error| {
            if error.is_fatal() {
                self.lost.replace(Some(error.clone()));
            }
        })
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.command(Method::GET, path, None)
    }

    pub fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.command(Method::POST, path, Some(body))
    }

    /// A capability that the server granted.
    pub fn capability(&self, name: &str) -> Option<&Value> {
        self.session.capabilities().get(name)
    }

    /// Sleeps, unless interrupted.
    pub fn pause(&self, duration: Duration) -> Result<()> {
        self.waiter
            .wait(std::future::pending::<()>(), duration)
            .map(drop)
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
            Duration::from_secs(1)
        } else {
            FAREWELL
        };
        let quit = self.session.cmd(Raw {
            method: Method::DELETE,
            path: "",
            body: None,
        });
        // A session that cannot be closed is dead already, or dies with its process.
        self.waiter.finish(quit, limit);
    }
}

async fn announced(process: &mut Chromedriver) -> Result<Url> {
    loop {
        if let Some(address) = process.address()? {
            return Ok(address);
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

fn too_slow(server: &str, timeout: Duration) -> Error {
    let seconds = timeout.as_secs_f64();
    Error::Lost(format!(
        "{server} did not answer within {seconds} s; if it is only slow, raise --timeout"
    ))
}

#[derive(Debug)]
struct Raw<'a> {
    method: Method,
    path: &'a str,
    body: Option<Value>,
}

impl FormatRequestData for Raw<'_> {
    fn format_request(&self, session: &SessionId) -> RequestData {
        let uri = format!("session/{session}/{}", self.path);
        RequestData {
            method: self.method.clone(),
            uri: uri.trim_end_matches('/').into(),
            body: self.body.clone(),
        }
    }
}
