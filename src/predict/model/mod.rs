//! The trained model, which is embedded in the binary. `taiti train` rebuilds it.

mod cut;
mod forest;

use std::sync::LazyLock;

pub use cut::best_count;
#[cfg(feature = "train")]
pub use forest::Node;
use forest::logistic;
pub use forest::{Forest, with_odds};
use serde::{Deserialize, Serialize};

use crate::predict::signals::{Links, Row, Signal};

/// A file that the first pass gives less keeps that probability.
pub const LEAST_WEIGHED: f32 = 0.002;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Model {
    /// The names of the columns that the trees were grown on.
    pub signals: Vec<String>,
    /// The projects that it learned from, on which its scores are in-sample.
    pub trained_on: Vec<Project>,
    /// Weighs each file alone.
    pub first: Forest,
    /// Weighs it again, knowing how its neighbours did: one for other files, and one for application files.
    pub second: [Forest; 2],
    /// How much greater a file's odds are where merged work counts. The trees learn little from huge tasks, and
    /// there most tasks are.
    pub merged_work_odds: f32,
    pub pairs: Pairs,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Project {
    pub name: String,
    /// A commit by which to know any clone or fork of it.
    pub commit: String,
}

/// The model of two tasks.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Pairs {
    /// For each scope.
    pub overlap: [Overlap; 2],
    /// For each area, the chance that git stops at a file that both sides of a merge changed.
    pub stop: Vec<f32>,
}

/// A logistic regression for the chance that two tasks change a same file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Overlap {
    pub bias: f32,
    pub weights: Vec<f32>,
    /// The chance from which a pair is `likely`.
    pub threshold: f32,
}

impl Overlap {
    pub fn probability(&self, signals: &[f32]) -> f32 {
        logistic(
            self.bias
                + self
                    .weights
                    .iter()
                    .zip(signals)
                    .map(|(weight, signal)| weight * signal)
                    .sum::<f32>(),
        )
    }
}

impl Model {
    pub fn shipped() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            postcard::from_bytes(include_bytes!("model.bin"))
                .expect("a test reads the embedded model")
        });
        &MODEL
    }

    /// The probability that the task changes each file. It completes `rows` on the way.
    pub fn probabilities(&self, rows: &mut [Row], links: &Links) -> Vec<f32> {
        let first: Vec<_> = rows
            .iter()
            .map(|row| self.first.probability(&row.0))
            .collect();
        links.fill(rows, &first);
        // The second pass would only confirm that these are unlikely.
        let weigh = |(row, first): (&Row, f32)| {
            let second = if first < LEAST_WEIGHED {
                first
            } else {
                self.second_for(row).probability(&row.0)
            };
            if row[Signal::CountsMergedWork] > 0.0 {
                with_odds(second, self.merged_work_odds)
            } else {
                second
            }
        };
        rows.iter().zip(first).map(weigh).collect()
    }

    pub fn second_for(&self, row: &Row) -> &Forest {
        &self.second[row[Signal::IsApplication] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_model_was_trained_on_todays_signals() {
        let signals: Vec<_> = Signal::ALL.iter().map(|it| format!("{it:?}")).collect();
        assert_eq!(
            Model::shipped().signals,
            signals,
            "retrain it, as evaluation/README.md says"
        );
    }
}
