//! Grows a [`Forest`] with forust.

use anyhow::Result;
use forust_ml::{GradientBooster, Matrix, constraints::Constraint, sampler::SampleMethod};

use crate::model::{Forest, Node};

#[derive(Clone, Copy)]
pub struct Settings {
    pub trees: usize,
    pub depth: usize,
    pub leaves: usize,
    pub learning_rate: f32,
    /// The least evidence, as a sum of hessians, on which a leaf may stand.
    pub least_leaf: f32,
    pub column_share: f64,
    /// Whether a larger value may only ever raise the probability.
    pub is_monotone: bool,
}

pub struct Example<'a> {
    pub row: &'a [f32],
    pub label: bool,
    pub weight: f32,
}

/// Fits on the given `columns` of each example's row.
pub fn fit(examples: &[Example<'_>], columns: &[usize], settings: Settings) -> Result<Forest> {
    let data: Vec<f64> =
        columns.iter().flat_map(|&column| examples.iter().map(move |it| it.row[column].into())).collect();
    let (labels, weights): (Vec<f64>, Vec<f64>) =
        examples.iter().map(|it| (f64::from(it.label), f64::from(it.weight))).unzip();
    let rising = (0..columns.len()).map(|column| (column, Constraint::Positive)).collect();
    let mut booster = GradientBooster::default()
        .set_iterations(settings.trees)
        .set_max_depth(settings.depth)
        .set_max_leaves(settings.leaves)
        .set_learning_rate(settings.learning_rate)
        .set_min_leaf_weight(settings.least_leaf)
        .set_colsample_bytree(settings.column_share)
        .set_monotone_constraints(settings.is_monotone.then_some(rising))
        .set_sample_method(SampleMethod::Random)
        .set_subsample(0.6)
        .set_l2(10.0)
        .set_nbins(48)
        .set_allow_missing_splits(false)
        .set_parallel(false)
        .set_seed(1);
    booster.fit(&Matrix::new(&data, examples.len(), columns.len()), &labels, &weights, None)?;

    let mut forest = Forest { bias: booster.base_score as f32, ..Forest::default() };
    for tree in &booster.trees {
        let root = forest.nodes.len();
        forest.roots.push(root as u32);
        // Breadth first, which puts each node's children side by side.
        let mut order = vec![0];
        while let Some(node) = order.get(forest.nodes.len() - root).map(|&index: &usize| &tree.nodes[index]) {
            let below = if node.is_leaf { 0 } else { (root + order.len()) as u32 };
            order.extend([node.left_child, node.right_child].into_iter().filter(|_| !node.is_leaf));
            let column = if node.is_leaf { 0 } else { columns[node.split_feature].try_into()? };
            forest.nodes.push(Node {
                below,
                column,
                threshold: node.split_value as f32,
                value: node.weight_value,
            });
        }
    }
    Ok(forest)
}
