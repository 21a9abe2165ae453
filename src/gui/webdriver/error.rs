//! Tells a command that was refused, after which a session goes on, from a session that is over.

use std::fmt;

use serde_json::Value;
use thirtyfour::error::{WebDriverError, WebDriverErrorInner as Inner};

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

    /// `server` names the driver in the message.
    pub(super) fn from_client(error: WebDriverError, server: &str) -> Self {
        let info = match error.into_inner() {
            Inner::HttpError(_) | Inner::RequestFailed(_) => {
                return Self::Lost(format!(
                    "{server} does not answer: it has stopped, or was never started; start it and try again"
                ));
            }
            Inner::UnknownResponse(status, body) => {
                let has_value =
                    serde_json::from_str(&body).is_ok_and(|it: Value| it.get("value").is_some());
                let message =
                    format!("{server} gave no WebDriver answer (HTTP {status}); check its address");
                // Servers answer a route that they lack in their own ways.
                if has_value || matches!(status, 404 | 405 | 501) {
                    return Self::Refused {
                        code: "unknown command".into(),
                        message,
                    };
                }
                return Self::Lost(message);
            }
            Inner::NotInSpec(info)
            | Inner::ElementClickIntercepted(info)
            | Inner::ElementNotInteractable(info)
            | Inner::InsecureCertificate(info)
            | Inner::InvalidArgument(info)
            | Inner::InvalidCookieDomain(info)
            | Inner::InvalidElementState(info)
            | Inner::InvalidSelector(info)
            | Inner::InvalidSessionId(info)
            | Inner::JavascriptError(info)
            | Inner::MoveTargetOutOfBounds(info)
            | Inner::NoSuchAlert(info)
            | Inner::NoSuchCookie(info)
            | Inner::NoSuchElement(info)
            | Inner::NoSuchFrame(info)
            | Inner::NoSuchWindow(info)
            | Inner::ScriptTimeout(info)
            | Inner::SessionNotCreated(info)
            | Inner::StaleElementReference(info)
            | Inner::WebDriverTimeout(info)
            | Inner::UnableToSetCookie(info)
            | Inner::UnableToCaptureScreen(info)
            | Inner::UnexpectedAlertOpen(info)
            | Inner::UnknownCommand(info)
            | Inner::UnknownError(info)
            | Inner::UnknownMethod(info)
            | Inner::UnsupportedOperation(info) => info,
            other => return Self::unreadable(other),
        };
        let code = info.value.error.unwrap_or(info.error);
        // chromedriver appends the browser's version, which would make reports differ.
        let message = info
            .value
            .message
            .split("(Session info:")
            .next()
            .unwrap_or_default()
            .trim();
        if matches!(
            code.as_str(),
            "invalid session id" | "disconnected" | "chrome not reachable" | "tab crashed"
        ) {
            return Self::Lost(format!(
                "the browser or device behind {server} has gone: {message}"
            ));
        }
        Self::Refused {
            code,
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
