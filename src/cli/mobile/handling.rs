//! The options that say how to treat the app, which `mobile explore` and `mobile run` share.

use std::{fs, time::Duration};

use clap::Args;

use crate::{
    cli::driver,
    gui::{
        mobile::{
            run::{Conditions, Timing},
            secrets::Secrets,
        },
        webdriver::Url,
    },
};

#[derive(Args)]
pub struct Handling {
    /// The size of the emulated screen, in CSS pixels
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "360x640")]
    pub screen: (u32, u32),

    /// A shell command that resets the app's data, run before each fresh start
    #[arg(long, value_name = "COMMAND")]
    reset: Option<String>,

    /// A screen has settled when it stays the same for this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "0.1")]
    settle: Duration,

    /// The longest wait for an element, or for a screen to settle
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "4")]
    wait: Duration,
}

impl Handling {
    pub fn conditions(&self, watch: Duration, secrets: Secrets) -> Conditions {
        Conditions {
            timing: Timing {
                settle: self.settle,
                watch,
                wait: self.wait,
            },
            reset: self.reset.clone(),
            secrets,
        }
    }
}

pub fn page(text: &str) -> Result<Url, &'static str> {
    let file = || Url::from_file_path(fs::canonicalize(text).ok()?).ok();
    driver::site(text)
        .ok()
        .or_else(file)
        .ok_or("expected an address like http://localhost:3000, or a file that exists")
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (100..=4000).contains(side));
    let size = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or("expected a size like 390x844, with sides from 100 to 4000")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected seconds, from 0.01 to 3600")
}
