//! The model of two tasks: whether they will share a file, and whether git will stop there.

use serde::{Deserialize, Serialize};

use super::forest::logistic;
use crate::{
    predict::overlap::{Basis, PairRow, Profile},
    rails::layout::Area,
};

/// The chance of a shared model that neither task foresees. It keeps the chance of stopping defined
/// where the tasks have no likely file in common.
const UNFORESEEN_CHANCE: f32 = 0.02;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PairModel {
    /// For each basis, and then for each scope.
    pub overlap: [[Regression; 2]; Basis::ALL.len()],
    /// For each area, the chance that git stops at a file that both sides of a merge changed.
    pub stop_rates: [f32; Area::ALL.len()],
}

/// A logistic regression for the chance that two tasks change a same file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Regression {
    pub bias: f32,
    pub weights: PairRow,
    /// The chance from which a pair is `likely`.
    pub threshold: f32,
}

impl PairModel {
    /// The chance that both tasks change some file, and whether that is enough to call it likely.
    pub fn overlap(&self, one: &Profile, other: &Profile) -> (f32, bool) {
        let regression = &self.overlap[one.basis_with(other) as usize][one.scope as usize];
        let probability = regression.probability(&one.signals_with(other));
        (probability, probability >= regression.threshold)
    }

    /// The chance that git stops, given that both tasks change some file. Each of `files` has its
    /// area and the chance that both change it.
    pub fn chance_of_stopping(&self, files: impl Iterator<Item = (Area, f32)>) -> f32 {
        let (mut none_is_shared, mut none_stops) = (1.0, 1.0);
        for (area, both) in files.chain([(Area::Model, UNFORESEEN_CHANCE)]) {
            none_is_shared *= 1.0 - both;
            none_stops *= 1.0 - both * self.stop_rates[area as usize];
        }
        (1.0 - none_stops) / (1.0 - none_is_shared)
    }
}

impl Regression {
    pub fn probability(&self, row: &PairRow) -> f32 {
        let terms = self
            .weights
            .iter()
            .zip(row)
            .map(|(weight, signal)| weight * signal);
        logistic(self.bias + terms.sum::<f32>())
    }
}
