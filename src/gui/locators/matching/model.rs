//! The default method's weights.
//!
//! A widget's odds against "the element is gone" are the exponential of its weighted signals: a
//! conditional logit with an outside choice.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::{Deserialize, Serialize};

use super::signals::{Signal, Signals};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", from = "Stored")]
pub struct Model {
    /// A signal that the fit did not choose has none.
    pub(super) weights: Signals,
    /// The score of the element being gone.
    pub(super) gone: f64,
    /// The least probability at which the best candidate is accepted.
    pub threshold: f64,
}

impl Model {
    /// What `taiti locators evaluate FILE --fit` wrote to `weights.json`.
    pub fn shipped() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            serde_json::from_str(include_str!("weights.json"))
                .expect("the shipped weights are tested")
        });
        &MODEL
    }

    pub fn odds(&self, signals: &Signals) -> f64 {
        (signals.weighted_sum(&self.weights) - self.gone).exp()
    }

    /// The part of the score that does not depend on place or shape.
    pub fn identity(&self, signals: &Signals) -> f64 {
        let about_identity = Signal::ALL
            .into_iter()
            .filter(|signal| signal.is_about_identity());
        about_identity
            .map(|signal| self.weights[signal] * signals[signal])
            .sum()
    }
}

/// In a file, each weight has its signal's name.
#[derive(Serialize, Deserialize)]
struct Stored {
    weights: BTreeMap<Signal, f64>,
    gone: f64,
    threshold: f64,
}

impl From<Model> for Stored {
    fn from(model: Model) -> Self {
        Self {
            weights: Signal::ALL
                .into_iter()
                .map(|signal| (signal, model.weights[signal]))
                .collect(),
            gone: model.gone,
            threshold: model.threshold,
        }
    }
}

impl From<Stored> for Model {
    fn from(stored: Stored) -> Self {
        Self {
            weights: Signals::from_fn(|signal| stored.weights.get(&signal).copied().unwrap_or(0.0)),
            gone: stored.gone,
            threshold: stored.threshold,
        }
    }
}
