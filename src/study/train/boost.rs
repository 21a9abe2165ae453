//! Grows a [`Forest`] with forust.

use anyhow::Result;
use forust_ml::{GradientBooster, Matrix, sampler::SampleMethod};
use itertools::Itertools;

use crate::predict::{
    model::{Forest, Node},
    signals::{Row, Signal},
};

/// At how many places a signal may be split.
const BINS: usize = 32;
/// How many examples the places are chosen from.
const EXAMPLES_FOR_CUTS: usize = 40_000;
/// The share of the examples that each tree sees.
const EXAMPLE_SHARE: f32 = 0.6;
/// How strongly a leaf's value is drawn towards 0.
const LEAF_PENALTY: f32 = 10.0;

#[derive(Clone, Copy)]
pub struct Settings {
    pub trees: usize,
    pub depth: usize,
    pub leaves: usize,
    pub learning_rate: f32,
    /// The least evidence, as a sum of hessians, on which a leaf may stand.
    pub least_leaf: f32,
    /// The share of the signals that each tree sees.
    pub column_share: f64,
    pub seed: u64,
}

pub struct Example {
    pub row: Row,
    pub label: bool,
    pub weight: f32,
}

/// Fits on the given `signals` of each example's row.
pub fn fit(examples: &[&Example], signals: &[Signal], settings: Settings) -> Result<Forest> {
    // With only one outcome there is nothing to tell apart, and its log-odds would be infinite.
    if examples.iter().map(|example| example.label).all_equal() {
        return Ok(Forest {
            bias: -4.0,
            ..Forest::default()
        });
    }
    let binned = Binned::of(examples, signals);
    convert(&binned.grow(examples, settings)?, &binned.cuts, signals)
}

/// The examples as forust takes them: column by column, each value as the number of its bin.
struct Binned {
    /// For each signal, the values at which its bins end.
    cuts: Vec<Vec<f32>>,
    bins: Vec<f64>,
}

impl Binned {
    fn of(examples: &[&Example], signals: &[Signal]) -> Self {
        let cuts = signals
            .iter()
            .map(|&signal| cuts(examples, signal))
            .collect_vec();
        let mut bins = vec![0.0; examples.len() * signals.len()];
        for (index, example) in examples.iter().enumerate() {
            for (column, (&signal, cuts)) in signals.iter().zip(&cuts).enumerate() {
                let value = example.row[signal];
                if value > 0.0 {
                    bins[column * examples.len() + index] =
                        cuts.partition_point(|&cut| cut <= value) as f64;
                }
            }
        }
        Self { cuts, bins }
    }

    fn matrix(&self) -> Matrix<'_, f64> {
        Matrix::new(
            &self.bins,
            self.bins.len() / self.cuts.len(),
            self.cuts.len(),
        )
    }

    fn grow(&self, examples: &[&Example], settings: Settings) -> Result<GradientBooster> {
        let (labels, weights): (Vec<f64>, Vec<f64>) = examples
            .iter()
            .map(|example| (f64::from(example.label), f64::from(example.weight)))
            .unzip();
        let mut booster = GradientBooster::default()
            .set_iterations(settings.trees)
            .set_max_depth(settings.depth)
            .set_max_leaves(settings.leaves)
            .set_learning_rate(settings.learning_rate)
            .set_min_leaf_weight(settings.least_leaf)
            .set_colsample_bytree(settings.column_share)
            .set_sample_method(SampleMethod::Random)
            .set_subsample(EXAMPLE_SHARE)
            .set_l2(LEAF_PENALTY)
            .set_nbins(2 * BINS as u16)
            .set_allow_missing_splits(false)
            .set_parallel(false)
            .set_seed(settings.seed);
        booster.fit(&self.matrix(), &labels, &weights, None)?;
        Ok(booster)
    }
}

/// Where a signal may be split. Most signals are 0 for most files, and plain quantiles would spend
/// every bin on that.
fn cuts(examples: &[&Example], signal: Signal) -> Vec<f32> {
    let some = examples
        .iter()
        .step_by(examples.len().div_ceil(EXAMPLES_FOR_CUTS));
    let values = some
        .map(|example| example.row[signal])
        .filter(|&value| value > 0.0);
    let values = values.sorted_unstable_by(f32::total_cmp).collect_vec();
    let distinct = values.iter().copied().dedup().take(BINS + 1).collect_vec();
    let quantiles = (1..BINS).filter_map(|bin| values.get(bin * values.len() / BINS).copied());
    // Each value of a signal such as the area gets a bin of its own, however rare it is.
    let cuts = if distinct.len() <= BINS {
        distinct.into_iter().skip(1).collect_vec()
    } else {
        quantiles.collect()
    };
    [f32::MIN_POSITIVE]
        .into_iter()
        .chain(cuts)
        .dedup()
        .collect()
}

/// The same trees, split on the signals' own values in place of bins.
fn convert(booster: &GradientBooster, cuts: &[Vec<f32>], signals: &[Signal]) -> Result<Forest> {
    let mut forest = Forest {
        bias: booster.base_score as f32,
        ..Forest::default()
    };
    for tree in &booster.trees {
        let root = forest.nodes.len();
        forest.roots.push(root as u32);
        // Breadth first, which puts each node's children side by side.
        let mut order: Vec<usize> = vec![0];
        while let Some(&index) = order.get(forest.nodes.len() - root) {
            let grown = &tree.nodes[index];
            let mut node = Node {
                below: 0,
                column: 0,
                threshold: 0.0,
                value: grown.weight_value,
            };
            if !grown.is_leaf {
                node.below = (root + order.len()) as u32;
                order.extend([grown.left_child, grown.right_child]);
                node.column = (signals[grown.split_feature] as usize).try_into()?;
                // A value is in bin n when it is below cut n, and not below the cut before.
                node.threshold = match (grown.split_value.ceil() as usize).checked_sub(1) {
                    Some(last_bin_below) => cuts[grown.split_feature]
                        .get(last_bin_below)
                        .copied()
                        .unwrap_or(f32::MAX),
                    None => f32::MIN,
                };
            }
            forest.nodes.push(node);
        }
    }
    Ok(forest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_converted_forest_predicts_as_the_library_does() {
        let mut random = fastrand::Rng::with_seed(2);
        let signals = [Signal::Area, Signal::WordsAll, Signal::Lately];
        let example = |_| {
            let mut row = Row::default();
            row[Signal::Area] = f32::from(random.u8(..6));
            row[Signal::WordsAll] = random.f32();
            row[Signal::Lately] = (random.f32() - 0.7).max(0.0);
            let label = random.f32()
                < row[Signal::WordsAll] * row[Signal::Area] / 8.0 + row[Signal::Lately];
            Example {
                row,
                label,
                weight: 1.0 + random.f32(),
            }
        };
        let examples = (0..2000).map(example).collect_vec();
        let examples = examples.iter().collect_vec();
        let settings = Settings {
            trees: 20,
            depth: 4,
            leaves: 10,
            learning_rate: 0.2,
            least_leaf: 2.0,
            column_share: 1.0,
            seed: 1,
        };

        let binned = Binned::of(&examples, &signals);
        let booster = binned.grow(&examples, settings).unwrap();
        let forest = convert(&booster, &binned.cuts, &signals).unwrap();
        let ours = forest.probabilities(examples.iter().map(|example| &example.row));
        let theirs = booster
            .predict(&binned.matrix(), false)
            .into_iter()
            .map(|log_odds| 1.0 / (1.0 + (-log_odds).exp()));
        assert!(
            ours.iter().any(|&probability| probability > 0.5)
                && ours.iter().any(|&probability| probability < 0.1)
        );
        for (ours, theirs) in ours.into_iter().zip_eq(theirs) {
            assert!(
                (f64::from(ours) - theirs).abs() < 1e-5,
                "{ours} is not {theirs}"
            );
        }
    }
}
