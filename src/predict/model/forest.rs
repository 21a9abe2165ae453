//! Boosted decision trees, as small as they can be for embedding.

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Forest {
    /// The log-odds before any tree speaks.
    pub bias: f32,
    pub roots: Vec<u32>,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Node {
    /// Where to go when the column is below the threshold; the other child is next to it. 0 for a leaf.
    pub below: u32,
    pub column: u8,
    pub threshold: f32,
    /// What the tree would add if it stopped here.
    pub value: f32,
}

impl Forest {
    fn path(&self, root: u32, row: &[f32]) -> impl Iterator<Item = &Node> {
        let child = move |node: &&Node| {
            (node.below != 0).then(|| {
                &self.nodes[node.below as usize
                    + usize::from(row[usize::from(node.column)] >= node.threshold)]
            })
        };
        std::iter::successors(Some(&self.nodes[root as usize]), child)
    }

    pub fn probability(&self, row: &[f32]) -> f32 {
        let leaves = self
            .roots
            .iter()
            .filter_map(|&root| self.path(root, row).last());
        logistic(self.bias + leaves.map(|leaf| leaf.value).sum::<f32>())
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

    /// Adds to each of `credits` how far the splits on its column moved the row's log-odds.
    pub fn credit(&self, row: &[f32], credits: &mut [f32]) {
        for &root in &self.roots {
            for (parent, child) in self.path(root, row).zip(self.path(root, row).skip(1)) {
                credits[usize::from(parent.column)] += child.value - parent.value;
            }
        }
    }
}

pub fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The probability whose odds are `factor` times as great.
pub fn with_odds(probability: f32, factor: f32) -> f32 {
    probability * factor / (1.0 + probability * (factor - 1.0))
}
