//! What passes between whatever runs the tests and whatever watches their locators.

use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::{
    element::{Element, Role},
    locator::Locator,
    page::Page,
    picture::Screenshot,
    source::{self, Source},
};
use crate::base::diagnostic::Diagnostic;

pub trait Runner {
    /// Runs every test, or `only` those. A test that fails is no error.
    fn run(&mut self, only: Option<&[Test]>, observer: &mut dyn Observer) -> Result<()>;

    /// What could not be run as written.
    fn diagnostics(&self) -> Vec<Diagnostic> {
        Vec::new()
    }
}

pub trait Observer {
    fn begin(&mut self, test: &Test) -> Result<()>;

    /// Gives the locator to use instead, if any.
    fn lookup(&mut self, lookup: &Lookup, camera: &mut Camera) -> Result<Option<Locator>>;

    fn end(&mut self, ending: Ending) -> Result<()>;
}

/// Takes a picture of what the locator matched, or of the whole page.
pub type Camera<'a> = dyn FnMut(Subject) -> Result<Option<Screenshot>> + 'a;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Match,
    Page,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Test {
    pub path: String,
    pub line: u32,
    pub name: String,
}

impl Test {
    /// `PATH:LINE`, which is also how Cucumber is told to run it.
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    Failed(String),
    /// A capture ends where the locator failed, so what follows is not known.
    Unknown,
}

/// One use of a locator.
pub struct Lookup {
    pub locator: Locator,
    /// How often the test has used this locator before.
    pub occurrence: usize,
    pub purpose: Purpose,
    /// Whether the locator passes over hidden elements, as Capybara's do by default.
    pub visible_only: bool,
    /// Whether a whole caption wins over one that only contains the locator's text.
    pub prefers_exact: bool,
    pub source: Rc<Source>,
    pub page: Page,
}

impl Lookup {
    /// Names the locator in a recording without spelling it, as it may repeat a typed value.
    pub fn key(&self) -> String {
        key(&self.locator)
    }
}

pub fn key(locator: &Locator) -> String {
    source::digest(&format!("{}={}", locator.kind, locator.text))
}

/// What the test does with the element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Act,
    Type,
    Select,
    Toggle,
    /// It asserts something of it, or may.
    Check,
}

impl Purpose {
    /// Whether `new` can do the work of `old`.
    pub fn suits(self, old: &Element, new: &Element) -> bool {
        let same_secrecy = (old.input_type == "password") == (new.input_type == "password");
        let is_pressed = |it: &Element| matches!(it.role(), Role::Link | Role::Button);
        match self {
            Self::Type => new.role() == old.role() && same_secrecy,
            Self::Select | Self::Toggle => new.role() == old.role(),
            // The bare words of a button that is gone are no button.
            Self::Act if is_pressed(old) => is_pressed(new) || !new.onclick.is_empty(),
            Self::Act | Self::Check => new.role().is_field() == old.role().is_field(),
        }
    }
}
