//! Feature files: their scenarios, steps and tags, in any of Gherkin's spoken languages.
//!
//! `lines` splits a text with tree-sitter, `keywords` names each line, and `reader` builds the
//! feature from them. A fault becomes a [`Problem`], and reading goes on.

mod keywords;
mod language;
mod lines;
mod pickle;
mod reader;
mod tag_expression;

use serde::{Deserialize, Serialize};

pub use self::{
    pickle::{MAX_EXPANDED_BYTES, Pickle},
    reader::{parse, parse_steps},
    tag_expression::{MAX_TAG_NESTING, TagExpression},
};
use super::Name;
use crate::base::diagnostic::Problem;

/// One feature file. Lines are counted from 1 throughout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub description: String,
    /// 1 where the text has no `Feature:` line.
    pub line: u32,
    pub backgrounds: Vec<Background>,
    pub scenarios: Vec<Scenario>,
    pub problems: Vec<Problem>,
    /// The problem at which reading stopped, if it did.
    pub cut_short: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Background {
    pub line: u32,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub name: String,
    pub line: u32,
    /// The line of its first own tag, or else `line`.
    pub first_line: u32,
    pub last_line: u32,
    /// With their `@`: the feature's, the rule's, then its own.
    pub tags: Vec<Name>,
    /// Indexes into [`Feature::backgrounds`] of those that run before it.
    pub backgrounds: Vec<usize>,
    pub steps: Vec<Step>,
    pub examples: Vec<Examples>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Examples {
    pub line: u32,
    pub tags: Vec<Name>,
    pub header: Vec<Name>,
    /// Each with its line. After a fault, a row may be wider or narrower than the header.
    pub rows: Vec<(u32, Vec<Name>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    pub line: u32,
    pub kind: StepKind,
    /// Without the keyword.
    pub text: String,
    pub table: Vec<Vec<Name>>,
    pub doc_string: Option<String>,
}

/// `And` and `But` take the kind of the step before them, and `*` is `Unknown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StepKind {
    Given,
    When,
    Then,
    Unknown,
}

impl Feature {
    /// The line and text of each step of its backgrounds and its first scenario.
    pub fn opening_steps(&self) -> impl Iterator<Item = (u32, &str)> {
        let backgrounds = self
            .backgrounds
            .iter()
            .flat_map(|background| &background.steps);
        let first = self
            .scenarios
            .iter()
            .take(1)
            .flat_map(|scenario| &scenario.steps);
        backgrounds
            .chain(first)
            .map(|step| (step.line, step.text.as_str()))
    }
}
