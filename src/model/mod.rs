//! The trained model, which is embedded in the binary. `taiti train` rebuilds it.

mod cut;
mod forest;

use std::sync::LazyLock;

pub use cut::best_count;
pub use forest::{Forest, Node, logistic};
use serde::{Deserialize, Serialize};

use crate::signals::{Links, Row, Signal};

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
    /// For each scope, the chance that both change some file, and the chance from which a pair is `likely`.
    pub overlap: [(Forest, f32); 2],
    /// For each area, the chance that git stops at a file that both sides of a merge changed.
    pub stop: Vec<f32>,
}

impl Model {
    pub fn shipped() -> &'static Self {
        static MODEL: LazyLock<Model> =
            LazyLock::new(|| postcard::from_bytes(include_bytes!("model.bin")).unwrap_or_default());
        &MODEL
    }

    /// The probability that the task changes each file. It completes `rows` on the way.
    pub fn probabilities(&self, rows: &mut [Row], links: &Links) -> Vec<f32> {
        let first: Vec<_> = rows.iter().map(|row| self.first.probability(&row.0)).collect();
        links.fill(rows, &first);
        // The second pass would only confirm that these are unlikely.
        let weigh = |(row, first): (&Row, f32)| {
            if first < LEAST_WEIGHED { first } else { self.second_for(row).probability(&row.0) }
        };
        rows.iter().zip(first).map(weigh).collect()
    }

    pub fn second_for(&self, row: &Row) -> &Forest {
        &self.second[row[Signal::IsApplication] as usize]
    }
}
