//! A blocking WebDriver client, shared by `mobile` and `locators`.
//!
//! A [`Driver`] is one session. Dropping it ends the session and every process that it started.
//! Each call has a time limit, and returns [`Error::Interrupted`] after Ctrl-C, so that the caller
//! can still report what ran.

mod browser;
mod commands;
mod desktop;
mod error;
mod process;
pub(crate) mod quote;
mod session;
mod transport;
mod waiter;

pub use browser::{Screen, Settings};
pub use commands::{By, Element};
pub use desktop::Mouse;
pub use error::{Error, Result};
pub use session::Driver;
pub use ureq::http::Method;
pub use url::Url;
