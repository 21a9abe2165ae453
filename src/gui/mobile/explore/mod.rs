//! Writes the first model of a web app, by crawling it in the browser that will later test it.
//!
//! ```text
//! crawl ─► login ─► tab ─► survey, safety
//!   ├────► screens ─► address
//!   └────► draft
//! ```

mod address;
mod crawl;
mod draft;
mod login;
mod safety;
mod screens;
mod survey;
mod tab;

use regex::Regex;
use serde::Serialize;

pub use self::{crawl::explore, draft::to_yaml};
use super::model::Model;
use crate::gui::webdriver::{Error, Url};

pub struct Options {
    /// The first page. The crawl stays within its origin.
    pub url: Url,
    pub login: Option<Login>,
    pub max_states: usize,
    /// The most links, buttons and forms to try.
    pub max_actions: usize,
    pub presses_buttons: bool,
    pub submits_forms: bool,
    /// Controls whose address or label matches one of these are left alone.
    pub avoid: Vec<Regex>,
}

pub struct Login {
    pub user: String,
    /// The environment variable that holds the password.
    pub variable: String,
}

/// What a crawl found. This is also the document of `--format json`.
#[derive(Serialize)]
pub struct Exploration {
    pub model: Model,
    /// How many links, buttons and forms were tried.
    pub tried: usize,
    /// How many were still to be tried when the budget ran out.
    pub untried: usize,
    pub left_out: Vec<LeftOut>,
    /// Why the crawl stopped early.
    #[serde(serialize_with = "as_text")]
    pub error: Option<Error>,
}

/// A control that the model has no action for.
#[derive(Serialize)]
pub struct LeftOut {
    pub state: String,
    /// A link's address without its ids, or a button's label.
    pub control: String,
    pub reason: Reason,
    /// What went wrong, for [`Reason::Failed`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// It may sign out, delete or otherwise change something.
    Unsafe,
    /// The user said to avoid it.
    Avoided,
    /// It leads to another origin, or to something that is no page.
    Elsewhere,
    /// It is a button, and pressing those was not asked for.
    Button,
    /// It is a form, and submitting those was not asked for.
    Form,
    /// It was tried, and did not lead to a working page.
    Failed,
}

fn as_text<S: serde::Serializer>(error: &Option<Error>, serializer: S) -> Result<S::Ok, S::Error> {
    error
        .as_ref()
        .map(ToString::to_string)
        .serialize(serializer)
}
