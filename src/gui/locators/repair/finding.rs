//! What a repair found out about one locator.

use serde::{Serialize, Serializer};

use crate::gui::locators::{
    edit::Edit, locator::Locator, recording::Renaming, run::Replacement, source::Place,
};

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// How a review refers to the finding. The report counts them from 1.
    pub number: usize,
    /// Where the locator is written.
    pub path: String,
    pub line: u32,
    pub test: String,
    pub problem: Problem,
    pub status: Status,
    /// Why it is no more than suggested, or declined.
    pub reason: Option<String>,
    /// Without any typed value that it repeats.
    #[serde(serialize_with = "as_written")]
    pub old: Locator,
    /// The old locator's name in the recording.
    #[serde(skip)]
    pub old_key: String,
    #[serde(rename = "new")]
    pub proposal: Option<Proposal>,
    /// The recorded element.
    pub element: String,
    /// PNG, in Base64.
    #[serde(skip)]
    pub picture: Option<String>,
    /// Of today's page.
    pub address: String,
    /// PNG, in Base64.
    #[serde(skip)]
    pub page_picture: Option<String>,
    /// Best first.
    pub candidates: Vec<Candidate>,
    /// Nothing, where the locator's own characters cannot be edited.
    #[serde(skip)]
    pub place: Option<Place>,
}

/// A new locator. In JSON it is the locator's text.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub replacement: Replacement,
    /// The edits that write it, or why there can be none.
    pub edits: Result<Vec<Edit>, &'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    /// The locator finds nothing, or for Capybara more than one element.
    NotFound,
    WrongElement,
    /// The locator finds nothing because the test is on another page than the recorded one.
    WrongPage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// There is an edit, and the test passed with it.
    Repaired,
    /// There is an edit, but the test could not be run to its end.
    Proposed,
    /// There is a new locator, but it is written only if a review accepts it.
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
    /// What a review writes if it picks this candidate.
    #[serde(rename = "locator")]
    pub proposal: Option<Proposal>,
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

    /// The edits that `--write` makes.
    pub fn edits(&self) -> &[Edit] {
        match &self.proposal {
            Some(Proposal {
                edits: Ok(edits), ..
            }) if self.has_edit() => edits,
            _ => &[],
        }
    }

    pub fn replacement(&self) -> Option<&Replacement> {
        self.proposal.as_ref().map(|proposal| &proposal.replacement)
    }

    /// What changes in the recordings when `proposal` is written.
    pub fn renaming(&self, proposal: &Proposal) -> Renaming {
        Renaming {
            path: self.path.clone(),
            line: self.line,
            old: self.old_key.clone(),
            new: proposal.replacement.locator.key(),
        }
    }

    /// Lowers the status to `status`, for this reason, unless it is lower already.
    pub fn demote(&mut self, status: Status, reason: impl Into<String>) {
        if self.status < status {
            self.status = status;
            self.reason = Some(reason.into());
        }
    }

    /// One sentence, with the place.
    pub fn headline(&self) -> String {
        let mut text = format!(
            "{}:{}: {}: {}",
            self.path,
            self.line,
            self.status.name(),
            self.old
        );
        if self.problem == Problem::WrongElement {
            text += " now finds another element";
        }
        if let Some(proposal) = &self.proposal {
            text += &format!(" -> {}", proposal.describe());
        }
        if let Some(reason) = &self.reason {
            text += &format!(" ({reason})");
        }
        text
    }
}

impl Proposal {
    pub fn describe(&self) -> String {
        let Replacement {
            locator,
            takes_first,
        } = &self.replacement;
        let first = if *takes_first { ", first match" } else { "" };
        format!("{locator}{first}")
    }
}

impl Serialize for Proposal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        as_written(&self.replacement.locator, serializer)
    }
}

impl Candidate {
    /// One line, such as `0.41  button "Save"; agrees in text, tag`.
    pub fn describe(&self) -> String {
        let agreed = match &self.agreed[..] {
            [] => "nothing".into(),
            properties => properties.join(", "),
        };
        format!("{:.2}  {}; agrees in {agreed}", self.score, self.element)
    }
}

fn as_written<S: Serializer>(locator: &Locator, serializer: S) -> Result<S::Ok, S::Error> {
    locator.written().serialize(serializer)
}
