//! What `support.rb` says, over its socket or in a capture, and what it is answered.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::origin::{Files, Frame, Step};
use crate::gui::locators::{
    locator::{Dialect, Locator},
    page::Page,
    picture::{Screenshot, View},
    run::{Effort, Lookup, Purpose, Query, Subject, Test},
    secrets::Secrets,
    source,
};

/// The first message of each test.
#[derive(Deserialize)]
pub struct Greeting {
    /// Proves that the caller is the run that we started.
    #[serde(default)]
    pub token: String,
    /// How the framework is told to run this test alone.
    #[serde(default)]
    pub selection: String,
    path: String,
    line: u32,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Lookup(Box<Finder>),
    Picture(Option<Picture>),
    /// The page could not be read.
    Trouble(Complaint),
    End {
        /// `passed`, `failed`, or the framework's word for a test that did not run to its end.
        status: String,
        #[serde(flatten)]
        complaint: Complaint,
    },
}

#[derive(Deserialize)]
pub struct Complaint {
    /// As Ruby raised it, so it may quote what was typed.
    pub failure: Option<String>,
    pub typed: Vec<String>,
}

#[derive(Deserialize)]
pub struct Finder {
    kind: String,
    locator: String,
    occurrence: usize,
    step: Option<Step>,
    frames: Vec<Frame>,
    /// Whether an action such as `click_link` called it.
    action: bool,
    /// Whether it is a matcher or an assertion, such as `have_css`.
    #[serde(default)]
    assertion: bool,
    #[serde(flatten)]
    query: Query,
    page: Page,
}

#[derive(Deserialize)]
pub struct Picture {
    png: String,
    view: View,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// Asks for a picture.
    Picture(Subject),
    /// Gives the locator to use, or none to go on as the test is written.
    Use(Option<Substitute>),
}

#[derive(Serialize)]
pub struct Substitute {
    pub kind: String,
    pub text: String,
    pub takes_first: bool,
}

impl Greeting {
    pub fn test(&self) -> Test {
        Test {
            path: source::relative(Path::new(&self.path)),
            line: self.line,
            name: self.name.clone(),
        }
    }
}

impl Complaint {
    /// The failure's message, without typed values.
    pub fn text(&self) -> String {
        let mut secrets = Secrets::default();
        self.typed.iter().for_each(|value| secrets.add(value));
        secrets.hide(self.failure.as_deref().unwrap_or("it gave no reason"))
    }
}

impl Finder {
    /// Nothing, where the finder is a library's own.
    pub fn lookup(self, files: &mut Files) -> Result<Option<Lookup>> {
        self.page.ensure_reached()?;
        let locator = Locator {
            dialect: Dialect::Capybara,
            kind: self.kind,
            text: self.locator,
        };
        let Some(origin) = files.trace(&locator, &self.frames, self.step.as_ref())? else {
            return Ok(None);
        };
        let purpose = match locator.kind.as_str() {
            _ if self.assertion => Purpose::Check,
            _ if !self.action && !origin.is_acted_on => Purpose::Read,
            "fillable_field" | "file_field" => Purpose::Type,
            "select" | "option" => Purpose::Select,
            "checkbox" | "radio_button" => Purpose::Toggle,
            _ => Purpose::Act,
        };
        Ok(Some(Lookup {
            locator,
            occurrence: self.occurrence,
            purpose,
            query: self.query,
            effort: Effort::default(),
            source: origin.source.into(),
            page: self.page,
        }))
    }
}

impl Picture {
    pub fn screenshot(&self) -> Result<Screenshot> {
        Screenshot::decode(&self.png, self.view)
    }
}
