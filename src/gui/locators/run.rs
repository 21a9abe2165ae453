//! What passes between whatever runs the tests and whatever watches their locators.

use std::rc::Rc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    element::{Element, Role},
    locator::Locator,
    page::Page,
    picture::Screenshot,
    source::Source,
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

    /// What it took to find this locator's element when it was recorded, if that is known.
    fn recorded_effort(&self, _locator: &Locator, _occurrence: usize) -> Option<Effort> {
        None
    }

    /// Gives what to use in place of the locator, if anything.
    fn lookup(&mut self, lookup: &Lookup, camera: &mut Camera) -> Result<Option<Replacement>>;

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
    /// `PATH:LINE`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    Failed(String),
    /// The test did not run to its end, for this reason, so it has proved nothing.
    Skipped(String),
    /// A capture ends where the locator failed, so what follows is not known.
    Unknown,
}

/// One use of a locator.
pub struct Lookup {
    pub locator: Locator,
    /// How often the test has used this locator before.
    pub occurrence: usize,
    pub purpose: Purpose,
    pub query: Query,
    pub effort: Effort,
    pub source: Rc<Source>,
    pub page: Page,
}

/// The options with which Capybara used a locator. The defaults are right for Selenium IDE.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Query {
    /// Whether hidden elements are passed over.
    pub visible_only: bool,
    /// Whether a whole caption wins over one that only contains the locator's text.
    pub prefers_exact: bool,
    /// Whether the test counts the matches, and expects several.
    pub expects_many: bool,
    /// Whether finding nothing is an answer and no failure, as with `has_css?`.
    pub is_question: bool,
    /// Whether the locator alone finds an element, which a filter such as `text:` then rejects.
    pub is_filtered_out: bool,
}

/// What it took to find an element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effort {
    /// Whole seconds, so that an ordinary recording does not change from run to run.
    pub waited_seconds: u64,
    /// Whether only one of a Selenium IDE command's other `targets` found it.
    pub used_fallback: bool,
}

impl Effort {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

/// What a test uses in place of a broken locator.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Replacement {
    pub locator: Locator,
    /// Whether Capybara is to take the first of several matches, which it otherwise refuses.
    pub takes_first: bool,
}

impl From<Locator> for Replacement {
    fn from(locator: Locator) -> Self {
        Self {
            locator,
            takes_first: false,
        }
    }
}

/// What the test does with the element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Act,
    Type,
    Select,
    Toggle,
    /// The test asserts that the element is there, or is in some state.
    Check,
    /// The test reads the element or looks inside it, and judges for itself what it finds.
    Read,
}

impl Purpose {
    /// Whether the test only looks at the element. Its locator is then part of an assertion.
    pub fn only_looks(self) -> bool {
        matches!(self, Self::Check | Self::Read)
    }

    /// Whether `new` can do the work of `old`.
    pub fn suits(self, old: &Element, new: &Element) -> bool {
        let same_secrecy = (old.input_type == "password") == (new.input_type == "password");
        let is_pressed = |element: &Element| matches!(element.role(), Role::Link | Role::Button);
        match self {
            _ if old.is_option() || new.is_option() => old.is_option() == new.is_option(),
            Self::Type => new.role() == old.role() && same_secrecy,
            Self::Select | Self::Toggle => new.role() == old.role(),
            // Where a button has become plain text, there is nothing left to press.
            Self::Act if is_pressed(old) => is_pressed(new) || !new.onclick.is_empty(),
            Self::Act | Self::Check | Self::Read => new.role().is_field() == old.role().is_field(),
        }
    }
}
