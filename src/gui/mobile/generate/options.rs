//! What a suite is asked to be.

use serde::Serialize;

use super::cost::Prices;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    /// The cheapest suite that taiti can find
    #[default]
    Postman,
    /// The paper's greedy Algorithm 2
    Paper,
    /// The paper's baseline: a depth-first search that takes every edge
    Dfs,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub algorithm: Algorithm,
    pub prices: Prices,
    pub max_steps: Option<usize>,
    /// For the paper's algorithm: take golden edges first.
    pub prioritise: bool,
    /// For the paper's algorithm: end each test at its last golden edge.
    pub truncate: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (algorithm, prices) = Default::default();
        Self {
            algorithm,
            prices,
            max_steps: None,
            prioritise: true,
            truncate: true,
        }
    }
}

impl Options {
    /// The most steps of one test.
    pub(super) fn room(&self) -> usize {
        self.max_steps.unwrap_or(usize::MAX)
    }
}
