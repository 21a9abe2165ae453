//! The options that choose a WebDriver, shared by `mobile` and `locators`.

use std::{path::PathBuf, time::Duration};

use clap::Args;

use crate::gui::webdriver::{Settings, Url};

#[derive(Args)]
#[command(next_help_heading = "Driver")]
pub struct DriverOptions {
    /// Use this running WebDriver server, and do not start chromedriver
    #[arg(long, value_name = "URL", value_parser = server, conflicts_with = "chromedriver")]
    webdriver: Option<Url>,

    /// The chromedriver to start [default: the one on the PATH]
    #[arg(long, value_name = "FILE")]
    chromedriver: Option<PathBuf>,

    /// The Chromium or Chrome to use [default: the one that chromedriver finds]
    #[arg(long, value_name = "FILE")]
    browser: Option<PathBuf>,

    /// Show the browser's window
    #[arg(long)]
    headed: bool,

    /// Give up on a driver that takes longer than this over one command
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl DriverOptions {
    pub fn settings(&self) -> Settings {
        Settings {
            server: self.webdriver.clone(),
            chromedriver: self.chromedriver.clone(),
            browser: self.browser.clone(),
            headed: self.headed,
            timeout: Duration::from_secs(self.timeout),
        }
    }
}

/// Reads the address of a site for the browser to open.
pub fn site(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https" | "file"));
    url.ok_or("expected an address like http://localhost:3000")
}

fn server(text: &str) -> Result<Url, &'static str> {
    match Url::parse(text) {
        Ok(url) if url.scheme() == "http" => Ok(url),
        Ok(url) if url.scheme() == "https" => {
            Err("taiti speaks plain HTTP to a driver; use a local tunnel")
        }
        _ => Err("expected an address like http://127.0.0.1:4723"),
    }
}
