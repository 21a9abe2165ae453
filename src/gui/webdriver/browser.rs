//! Says which driver to use, and which Chromium to ask it for.

use std::{path::PathBuf, time::Duration};

use serde_json::{Map, Value, json};
use url::Url;

#[derive(Clone, Debug)]
pub struct Settings {
    /// A running WebDriver server. Without one, chromedriver is started on loopback.
    pub server: Option<Url>,
    /// By default, `chromedriver` on the `PATH`.
    pub chromedriver: Option<PathBuf>,
    /// By default, the browser that chromedriver finds.
    pub browser: Option<PathBuf>,
    /// Show the browser's window.
    pub headed: bool,
    /// The longest wait for one command.
    pub timeout: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            server: None,
            chromedriver: None,
            browser: None,
            headed: false,
            timeout: Duration::from_secs(60),
        }
    }
}

/// Sizes are CSS pixels, which are also the pixels of a screenshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// A window of this size.
    Desktop { width: u32, height: u32 },
    /// An emulated touch screen of this size.
    Mobile { width: u32, height: u32 },
}

const QUIET: [&str; 9] = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--force-device-scale-factor=1",
];

pub(super) fn capabilities(settings: &Settings, screen: Screen) -> Map<String, Value> {
    let mut arguments = Vec::from(QUIET.map(String::from));
    if !settings.headed {
        arguments.push("--headless".into());
    }
    // Chromium refuses to start its sandbox as root. Everyone else keeps that protection.
    if is_root() {
        arguments.push("--no-sandbox".into());
    }
    if let Screen::Desktop { width, height } = screen {
        arguments.push(format!("--window-size={width},{height}"));
    }
    let mut options = json!({"args": arguments});
    if let Some(browser) = &settings.browser {
        options["binary"] = json!(browser.to_string_lossy());
    }
    Map::from_iter([
        ("browserName".into(), json!("chrome")),
        ("goog:chromeOptions".into(), options),
    ])
}

#[cfg(unix)]
fn is_root() -> bool {
    use std::os::unix::fs::MetadataExt;
    // A new file belongs to the effective user, which the standard library has no call for.
    tempfile::tempfile()
        .and_then(|file| file.metadata())
        .is_ok_and(|metadata| metadata.uid() == 0)
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}
