//! What a repair found out about one locator.

use std::rc::Rc;

use serde::Serialize;

use crate::gui::locators::{locator::Locator, source::Source};

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// Where the locator is written.
    pub path: String,
    pub line: u32,
    pub test: String,
    pub problem: Problem,
    pub status: Status,
    /// Why it is no more than suggested, or declined.
    pub reason: Option<String>,
    #[serde(serialize_with = "written")]
    pub old: Locator,
    #[serde(serialize_with = "written_if_any")]
    pub new: Option<Locator>,
    /// The recorded element.
    pub element: String,
    /// PNG, in Base64.
    #[serde(skip)]
    pub picture: Option<String>,
    /// Best first.
    pub candidates: Vec<Candidate>,
    #[serde(skip)]
    pub source: Rc<Source>,
    /// Whether that file is as it was recorded.
    #[serde(skip)]
    pub is_as_recorded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    /// The locator finds nothing, or for Capybara more than one element.
    NotFound,
    WrongElement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// There is an edit, and the test passed with it.
    Repaired,
    /// There is an edit, but the test could not be run to its end.
    Proposed,
    /// There is a new locator, but no edit.
    Suggested,
    Declined,
}

#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    pub element: String,
    pub xpath: String,
    pub score: f64,
    /// The properties that are the same as the recorded element's, or nearly.
    pub agreed: Vec<&'static str>,
    #[serde(skip)]
    pub picture: Option<String>,
}

impl Status {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Finding {
    pub fn has_edit(&self) -> bool {
        self.status <= Status::Proposed
    }

    /// Lowers the status to `status`, for this reason, unless it is lower already.
    pub fn demote(&mut self, status: Status, reason: impl Into<String>) {
        if self.status < status {
            (self.status, self.reason) = (status, Some(reason.into()));
        }
        if status == Status::Declined {
            self.new = None;
        }
    }

    /// One sentence, without the place.
    pub fn headline(&self) -> String {
        let problem = if self.problem == Problem::WrongElement {
            " now finds another element"
        } else {
            ""
        };
        let new = self
            .new
            .as_ref()
            .map(|it| format!(" -> {it}"))
            .unwrap_or_default();
        let reason = self
            .reason
            .as_ref()
            .map(|it| format!(" ({it})"))
            .unwrap_or_default();
        format!("{}: {}{problem}{new}{reason}", self.status.name(), self.old)
    }
}

fn written<S: serde::Serializer>(locator: &Locator, serializer: S) -> Result<S::Ok, S::Error> {
    locator.written().serialize(serializer)
}

fn written_if_any<S: serde::Serializer>(
    locator: &Option<Locator>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    locator.as_ref().map(Locator::written).serialize(serializer)
}
