//! What `support.rb` says, over its socket or in a capture.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::origin::{Files, Frame, Step};
use crate::gui::locators::{
    locator::{Dialect, Locator},
    page::Page,
    picture::{Screenshot, View},
    run::{Lookup, Purpose, Test},
    source,
};

#[derive(Deserialize)]
pub struct Scenario {
    /// Proves that the caller is the run that we started.
    #[serde(default)]
    pub token: String,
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
    Trouble(String),
    End {
        passed: bool,
        failure: Option<String>,
    },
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
    visible_only: bool,
    prefers_exact: bool,
    page: Page,
}

#[derive(Deserialize)]
pub struct Picture {
    png: String,
    view: View,
}

impl Scenario {
    pub fn test(self) -> Test {
        Test {
            path: source::relative(Path::new(&self.path)),
            line: self.line,
            name: self.name,
        }
    }
}

impl Finder {
    /// Nothing, where the finder is a library's own.
    pub fn lookup(self, files: &mut Files) -> Result<Option<Lookup>> {
        self.page.ensure_reached()?;
        let Some(origin) = files.trace(&self.locator, &self.frames, self.step.as_ref())? else {
            return Ok(None);
        };
        let purpose = match self.kind.as_str() {
            _ if !self.action && !origin.is_acted_on => Purpose::Check,
            "fillable_field" | "file_field" => Purpose::Type,
            "select" => Purpose::Select,
            "checkbox" | "radio_button" => Purpose::Toggle,
            _ => Purpose::Act,
        };
        Ok(Some(Lookup {
            locator: Locator {
                dialect: Dialect::Capybara,
                kind: self.kind,
                text: self.locator,
            },
            occurrence: self.occurrence,
            purpose,
            visible_only: self.visible_only,
            prefers_exact: self.prefers_exact,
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
