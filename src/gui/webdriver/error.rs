//! Tells a command that was refused, after which a session goes on, from a session that is over.

use std::{fmt, time::Duration};

use serde_json::Value;
use ureq::http::StatusCode;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The driver answered with an error. `code` is the standard's, such as `no such element`.
    Refused { code: String, message: String },
    /// The driver is absent, too slow or dead, or its browser is.
    Lost(String),
    /// The user pressed Ctrl-C, or the process was told to end.
    Interrupted,
}

impl Error {
    /// Whether further commands are pointless.
    pub fn is_fatal(&self) -> bool {
        !matches!(self, Self::Refused { .. })
    }

    /// Passes over a refusal, and hands on any other error.
    pub fn unless_refusal(self) -> Result<()> {
        if self.is_fatal() { Err(self) } else { Ok(()) }
    }

    pub fn code(&self) -> Option<&str> {
        match self {
            Self::Refused { code, .. } => Some(code),
            _ => None,
        }
    }

    pub(super) fn unreadable(cause: impl fmt::Display) -> Self {
        Self::Refused {
            code: "unreadable answer".into(),
            message: format!("cannot read the driver's answer: {cause}"),
        }
    }

    pub(super) fn too_slow(server: &str, limit: Duration) -> Self {
        let seconds = limit.as_secs_f64();
        Self::Lost(format!(
            "{server} did not answer within {seconds} s; if it is only slow, raise --timeout"
        ))
    }

    /// Reads an answer that is no success. `value` is its field of that name, if it has one, and
    /// `server` names the driver in the message.
    pub(super) fn from_answer(status: StatusCode, value: Option<Value>, server: &str) -> Self {
        let field = |name: &str| value.as_ref()?.get(name)?.as_str();
        let Some(code) = field("error") else {
            let status = status.as_u16();
            let message =
                format!("{server} gave no WebDriver answer (HTTP {status}); check its address");
            // Servers answer a route that they lack in their own ways.
            if value.is_some() || matches!(status, 404 | 405 | 501) {
                return Self::Refused {
                    code: "unknown command".into(),
                    message,
                };
            }
            return Self::Lost(message);
        };
        // chromedriver appends the browser's version, which would make reports differ.
        let message = field("message").unwrap_or_default();
        let message = message
            .split("(Session info:")
            .next()
            .unwrap_or_default()
            .trim();
        if matches!(
            code,
            "invalid session id" | "disconnected" | "chrome not reachable" | "tab crashed"
        ) {
            return Self::Lost(format!(
                "the browser or device behind {server} has gone: {message}"
            ));
        }
        Self::Refused {
            code: code.to_owned(),
            message: message.to_owned(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { code, message } if message.is_empty() => f.write_str(code),
            Self::Refused { message, .. } | Self::Lost(message) => f.write_str(message),
            Self::Interrupted => f.write_str("interrupted"),
        }
    }
}

impl std::error::Error for Error {}
