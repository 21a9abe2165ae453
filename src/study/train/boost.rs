//! Grows a [`Forest`] with forust.

use anyhow::Result;
use forust_ml::{GradientBooster, Matrix, sampler::SampleMethod};
use itertools::Itertools;

use crate::predict::model::{Forest, Node};

const BINS: usize = 32;

#[derive(Clone, Copy)]
pub struct Settings {
    pub trees: usize,
    pub depth: usize,
    pub leaves: usize,
    pub learning_rate: f32,
    /// The least evidence, as a sum of hessians, on which a leaf may stand.
    pub least_leaf: f32,
    pub column_share: f64,
    pub seed: u64,
}

pub struct Example<'a> {
    pub row: &'a [f32],
    pub label: bool,
    pub weight: f32,
}

/// Fits on the given `columns` of each example's row.
pub fn fit(examples: &[Example<'_>], columns: &[usize], settings: Settings) -> Result<Forest> {
    let cuts: Vec<_> = columns
        .iter()
        .map(|&column| cuts(examples, column))
        .collect();
    let bin = |column: usize, cuts: &[f32], it: &Example<'_>| {
        cuts.partition_point(|&cut| cut <= it.row[column]) as f64
    };
    let data: Vec<_> = columns
        .iter()
        .zip(&cuts)
        .flat_map(|(&column, cuts)| examples.iter().map(move |it| bin(column, cuts, it)))
        .collect();
    let (labels, weights): (Vec<f64>, Vec<f64>) = examples
        .iter()
        .map(|it| (f64::from(it.label), f64::from(it.weight)))
        .unzip();
    let mut booster = GradientBooster::default()
        .set_iterations(settings.trees)
        .set_max_depth(settings.depth)
        .set_max_leaves(settings.leaves)
        .set_learning_rate(settings.learning_rate)
        .set_min_leaf_weight(settings.least_leaf)
        .set_colsample_bytree(settings.column_share)
        .set_sample_method(SampleMethod::Random)
        .set_subsample(0.6)
        .set_l2(10.0)
        .set_nbins(2 * BINS as u16)
        .set_allow_missing_splits(false)
        .set_parallel(false)
        .set_seed(settings.seed);
    booster.fit(
        &Matrix::new(&data, examples.len(), columns.len()),
        &labels,
        &weights,
        None,
    )?;

    let mut forest = Forest {
        bias: booster.base_score as f32,
        ..Forest::default()
    };
    for tree in &booster.trees {
        let root = forest.nodes.len();
        forest.roots.push(root as u32);
        // Breadth first, which puts each node's children side by side.
        let mut order = vec![0];
        while let Some(node) = order
            .get(forest.nodes.len() - root)
            .map(|&index: &usize| &tree.nodes[index])
        {
            let below = if node.is_leaf {
                0
            } else {
                (root + order.len()) as u32
            };
            order.extend(
                [node.left_child, node.right_child]
                    .into_iter()
                    .filter(|_| !node.is_leaf),
            );
            let (column, threshold) = if node.is_leaf {
                (0, 0.0)
            } else {
                // A value is in bin n when it is below cut n, and not below the cut before.
                let last_bin_below = (node.split_value.ceil() as usize).checked_sub(1);
                let threshold = last_bin_below.map_or(f32::MIN, |bin| {
                    cuts[node.split_feature]
                        .get(bin)
                        .copied()
                        .unwrap_or(f32::MAX)
                });
                (columns[node.split_feature].try_into()?, threshold)
            };
            forest.nodes.push(Node {
                below,
                column,
                threshold,
                value: node.weight_value,
            });
        }
    }
    Ok(forest)
}

/// Where a column may be split. Most signals are 0 for most files, and plain quantiles would spend every bin
/// on that.
fn cuts(examples: &[Example<'_>], column: usize) -> Vec<f32> {
    let values = examples
        .iter()
        .step_by(3)
        .map(|it| it.row[column])
        .filter(|&it| it > 0.0)
        .sorted_unstable_by(f32::total_cmp)
        .collect_vec();
    let quantiles = (1..BINS).filter_map(|bin| values.get(bin * values.len() / BINS).copied());
    [f32::MIN_POSITIVE]
        .into_iter()
        .chain(quantiles)
        .dedup()
        .collect()
}
