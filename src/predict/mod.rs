//! Predicts the files that a task has still to change, by any method.

mod analysis;
mod explain;
pub mod model;
pub mod overlap;
mod paper;
mod ranking;
mod reason;
pub mod signals;
mod warnings;

use std::sync::Arc;

pub use analysis::Analysis;
use model::Model;
pub use ranking::{Cut, Ranking, rounded};
pub use reason::Reason;
use serde::Serialize;

use crate::{base::diagnostic::Diagnostic, rails::code::Hop, task::Scope};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    #[default]
    Ranked,
    Testi,
    Testidep,
}

#[derive(Clone)]
pub struct Request {
    pub model: Arc<Model>,
    pub method: Method,
    pub scope: Scope,
    pub cut: Cut,
    pub with_reasons: bool,
    /// The path to explain.
    pub why: Option<String>,
}

#[derive(Default)]
pub struct Prediction {
    /// Best first.
    pub files: Vec<Predicted>,
    /// Every file that was weighed, also below the cut. The paper's methods weigh none.
    pub ranking: Ranking,
    pub explanation: Option<Explanation>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A file that a task is expected to change.
#[derive(Clone, Debug, Serialize)]
pub struct Predicted {
    pub path: Arc<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// Whether the file does not exist yet.
    pub new: bool,
    /// The strongest first.
    pub reasons: Vec<Reason>,
}

/// Why a file is in a prediction, or is not.
#[derive(Serialize)]
pub struct Explanation {
    pub path: Arc<str>,
    pub predicted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    pub reasons: Vec<Reason>,
    pub chain: Vec<Hop>,
}

impl Request {
    /// Asks for the usual cut, without reasons. The paper's methods know only application files,
    /// whatever the scope.
    pub fn new(model: Arc<Model>, method: Method, scope: Scope) -> Self {
        let scope = if method == Method::Ranked {
            scope
        } else {
            Scope::App
        };
        Self {
            model,
            method,
            scope,
            cut: Cut::default(),
            with_reasons: false,
            why: None,
        }
    }
}
