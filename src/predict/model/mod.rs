//! The trained model. One is embedded in the binary, and `taiti train` rebuilds it.

mod forest;
mod pairs;

use std::{fmt::Debug, sync::Arc};

use anyhow::{Context, Result, ensure};
#[cfg(feature = "train")]
pub use forest::Node;
use forest::logistic;
pub use forest::{Forest, with_odds};
use itertools::Itertools;
pub use pairs::PairModel;
#[cfg(feature = "train")]
pub use pairs::Regression;
use serde::{Deserialize, Serialize};

use super::{
    overlap::PairSignal,
    signals::{FileClass, MainEvidence, NewKind, Row, Signal, Signals, Topic},
};
use crate::rails::layout::Area;

/// The layout of a model's file.
const VERSION: u32 = 3;

/// A file that the first pass gives less keeps that probability, since the second pass would only
/// confirm that it is unlikely.
pub const LEAST_WEIGHED: f32 = 0.002;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Model {
    /// The projects that it learned from, on which its scores are in-sample.
    pub trained_on: Vec<TrainingProject>,
    /// Weighs each file alone.
    pub first: Forest,
    /// The second pass weighs it again, knowing how its neighbours did. It is the mean of the forest
    /// for the file's [`FileClass`] and the forest for the task's [`MainEvidence`].
    pub second_by_class: [Forest; FileClass::COUNT],
    pub second_by_evidence: [Forest; MainEvidence::COUNT],
    /// The factor on each file's odds where merged work counts. Training gives large tasks little
    /// weight, and under that protocol most tasks are large.
    pub merged_work_odds: f32,
    /// For each kind of evidence, the factor on each file's odds elsewhere. It undoes that little
    /// weight, so that probabilities agree with what happens.
    pub calibration: [f32; MainEvidence::COUNT],
    pub pairs: PairModel,
    /// A hash of its file, by which the cache tells its predictions from another model's.
    #[serde(skip)]
    pub fingerprint: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TrainingProject {
    pub name: String,
    /// An early commit, by which to know any clone or fork of it.
    pub early_commit: String,
}

/// What a model's numbers stand for. It is stored before the model, so that a model is refused once
/// a signal or a variant has been added, removed or moved.
#[derive(PartialEq, Serialize, Deserialize)]
struct Schema {
    version: u32,
    signals: Vec<String>,
    areas: Vec<String>,
    new_kinds: Vec<String>,
    pair_signals: Vec<String>,
}

/// The model's answer for one task.
pub struct Weighed {
    /// That the task changes each candidate.
    pub probabilities: Vec<f32>,
    /// The candidates' rows, with the signals of their neighbours.
    pub rows: Vec<Row>,
    /// The factor of [`Model::calibration`] that is in those probabilities.
    pub calibration: f32,
}

impl Model {
    pub fn shipped() -> Arc<Self> {
        Arc::new(
            Self::from_bytes(include_bytes!("model.bin")).expect("a test reads the embedded model"),
        )
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let advice =
            "this is no model for this version of taiti; train one as evaluation/README.md says";
        let (schema, rest) = postcard::take_from_bytes::<Schema>(bytes).context(advice)?;
        ensure!(schema == Schema::current(), advice);
        let fingerprint = xxhash_rust::xxh3::xxh3_64(bytes);
        Ok(Self {
            fingerprint,
            ..postcard::from_bytes(rest).context(advice)?
        })
    }

    #[cfg(feature = "train")]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(postcard::to_vec(&(Schema::current(), self))?)
    }

    pub fn weigh(&self, signals: &Signals) -> Weighed {
        let first = self.first.probabilities(signals.rows.iter());
        let rows = signals.links.complete(&signals.rows, &first);
        let mut probabilities = first;
        let likely = probabilities
            .iter()
            .positions(|&first| first >= LEAST_WEIGHED);
        // The rows of one class go through the same two forests.
        let by_class = likely.into_group_map_by(|&place| rows[place][Signal::Class] as usize);
        for places in by_class.into_values() {
            let own = places.iter().map(|&place| &rows[place]).collect_vec();
            let [one, other] = self
                .second_forests(own[0])
                .map(|forest| forest.log_odds(&own));
            for (place, one, other) in itertools::izip!(places, one, other) {
                probabilities[place] = logistic((one + other) / 2.0);
            }
        }
        let (factor, calibration) = match rows.first() {
            Some(row) if row[Signal::CountsMergedWork] == 0.0 => {
                let calibration = self.calibration[MainEvidence::of(row) as usize];
                (calibration, calibration)
            }
            _ => (self.merged_work_odds, 1.0),
        };
        for probability in &mut probabilities {
            *probability = with_odds(*probability, factor);
        }
        Weighed {
            probabilities,
            rows,
            calibration,
        }
    }

    fn second_forests(&self, row: &Row) -> [&Forest; 2] {
        [
            &self.second_by_class[row[Signal::Class] as usize],
            &self.second_by_evidence[MainEvidence::of(row) as usize],
        ]
    }

    /// How far each topic moved the log-odds of a weighed row.
    pub fn credit_by_topic(&self, row: &Row) -> Vec<(Topic, f32)> {
        use Signal::*;
        let mut credits = Row::default();
        self.first.add_credits(row, 1.0, &mut credits);
        for forest in self.second_forests(row) {
            forest.add_credits(row, 0.5, &mut credits);
        }
        // The first pass's own result is explained by the first pass's signals.
        for echo in [
            First,
            FirstRank,
            FirstShare,
            FirstTotal,
            FirstBest,
            FirstInArea,
        ] {
            credits[echo] = 0.0;
        }
        let topics = Signal::ALL.chunk_by(|one, other| one.topic() == other.topic());
        topics
            .map(|signals| {
                (
                    signals[0].topic(),
                    signals.iter().map(|&signal| credits[signal]).sum(),
                )
            })
            .collect()
    }
}

impl Schema {
    fn current() -> Self {
        fn names(variants: &[impl Debug]) -> Vec<String> {
            variants
                .iter()
                .map(|variant| format!("{variant:?}"))
                .collect()
        }
        Self {
            version: VERSION,
            signals: names(Signal::ALL),
            areas: names(&Area::ALL),
            new_kinds: names(&NewKind::ALL),
            pair_signals: names(PairSignal::ALL),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_embedded_model_was_trained_on_todays_signals() {
        assert!(!Model::shipped().trained_on.is_empty());
    }

    #[test]
    fn the_lists_of_variants_are_whole_and_in_order() {
        assert!(
            Area::ALL
                .iter()
                .map(|&area| area as usize)
                .eq(0..=Area::Other as usize)
        );
        assert!(
            NewKind::ALL
                .iter()
                .map(|&kind| kind as usize)
                .eq(0..=NewKind::Migration as usize)
        );
    }

    #[test]
    fn a_model_of_other_areas_is_refused() {
        let mut schema = Schema::current();
        schema.areas.swap(0, 1);
        let bytes = postcard::to_vec(&(schema, Model::default())).unwrap();
        assert!(Model::from_bytes(&bytes).is_err());
    }
}
