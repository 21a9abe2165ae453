//! Boosted decision trees, as small as they can be for embedding.

use std::hint::select_unpredictable;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::predict::signals::Row;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Forest {
    /// The log-odds before any tree speaks.
    pub bias: f32,
    pub roots: Vec<u32>,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Node {
    /// The child for a value below the threshold, or 0 for a leaf. The other child is next to it.
    pub below: u32,
    pub column: u8,
    pub threshold: f32,
    /// What the tree would add if it stopped here.
    pub value: f32,
}

impl Node {
    fn is_leaf(&self) -> bool {
        self.below == 0
    }

    /// The place of the child that `row` goes on to, unless this is a leaf.
    fn child(&self, row: &Row) -> u32 {
        self.below + u32::from(row.0[usize::from(self.column)] >= self.threshold)
    }
}

impl Forest {
    pub fn probabilities<'a>(&self, rows: impl Iterator<Item = &'a Row>) -> Vec<f32> {
        let log_odds = self.log_odds(&rows.collect_vec());
        log_odds.into_iter().map(logistic).collect()
    }

    pub fn log_odds(&self, rows: &[&Row]) -> Vec<f32> {
        // Several rows go down a tree side by side, so that the processor need not wait for one.
        const LANES: usize = 8;
        let mut all = Vec::with_capacity(rows.len());
        for chunk in rows.chunks(LANES) {
            let lanes: [&Row; LANES] = std::array::from_fn(|lane| chunk[lane % chunk.len()]);
            let mut sums = [0.0; LANES];
            for &root in &self.roots {
                let (mut places, mut is_moving) = ([root; LANES], true);
                while std::mem::take(&mut is_moving) {
                    for (place, row) in places.iter_mut().zip(lanes) {
                        let node = &self.nodes[*place as usize];
                        *place = select_unpredictable(node.is_leaf(), *place, node.child(row));
                        is_moving |= !node.is_leaf();
                    }
                }
                for (sum, leaf) in sums.iter_mut().zip(places) {
                    *sum += self.nodes[leaf as usize].value;
                }
            }
            all.extend(sums[..chunk.len()].iter().map(|sum| self.bias + sum));
        }
        all
    }

    /// Adds to each of `credits` how far the splits on its signal moved the row's log-odds.
    pub fn add_credits(&self, row: &Row, weight: f32, credits: &mut Row) {
        for &root in &self.roots {
            for (parent, child) in self.path(root, row).tuple_windows() {
                credits.0[usize::from(parent.column)] += weight * (child.value - parent.value);
            }
        }
    }

    /// The nodes that `row` passes in one tree, from its root to a leaf.
    fn path(&self, root: u32, row: &Row) -> impl Iterator<Item = &Node> {
        let child =
            move |node: &&Node| (!node.is_leaf()).then(|| &self.nodes[node.child(row) as usize]);
        std::iter::successors(Some(&self.nodes[root as usize]), child)
    }

    /// One forest whose log-odds are the mean of theirs.
    #[cfg(feature = "train")]
    pub fn mean(forests: &[Self]) -> Self {
        let (mut mean, count) = (Self::default(), forests.len() as f32);
        for forest in forests {
            let offset = mean.nodes.len() as u32;
            let moved = |node: &Node| Node {
                below: if node.below == 0 {
                    0
                } else {
                    node.below + offset
                },
                value: node.value / count,
                ..*node
            };
            mean.bias += forest.bias / count;
            mean.roots
                .extend(forest.roots.iter().map(|root| root + offset));
            mean.nodes.extend(forest.nodes.iter().map(moved));
        }
        mean
    }
}

pub fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The probability whose odds are `factor` times as great.
pub fn with_odds(probability: f32, factor: f32) -> f32 {
    probability * factor / (1.0 + probability * (factor - 1.0))
}
