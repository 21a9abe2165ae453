//! Sparse vectors.

use std::cmp::Ordering;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Of a longer vector only the greatest weights are kept, which bounds the cost of a pair.
const MOST_ENTRIES: usize = 600;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Vector {
    /// Weights by key, in order of key.
    entries: Vec<(u64, f32)>,
    length: f32,
}

impl Vector {
    /// Visits the product of the two weights of each key that both have.
    pub fn each_shared(&self, other: &Self, mut visit: impl FnMut(f32)) {
        let (mut own_index, mut other_index) = (0, 0);
        while let (Some((own_key, own)), Some((other_key, theirs))) =
            (self.entries.get(own_index), other.entries.get(other_index))
        {
            let order = own_key.cmp(other_key);
            if order == Ordering::Equal {
                visit(own * theirs);
            }
            own_index += usize::from(order.is_le());
            other_index += usize::from(order.is_ge());
        }
    }

    pub fn dot(&self, other: &Self) -> f32 {
        let mut sum = 0.0;
        self.each_shared(other, |product| sum += product);
        sum
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        self.dot(other) / (self.length * other.length).max(f32::MIN_POSITIVE)
    }

    pub fn into_entries(self) -> impl Iterator<Item = (u64, f32)> {
        self.entries.into_iter()
    }
}

/// Of two weights for one key, the greater stands.
impl FromIterator<(u64, f32)> for Vector {
    fn from_iter<I: IntoIterator<Item = (u64, f32)>>(entries: I) -> Self {
        let entries = entries
            .into_iter()
            .filter(|&(_, weight)| weight > 0.0)
            .sorted_by(|(_, one), (_, other)| other.total_cmp(one))
            .take(MOST_ENTRIES)
            .sorted_by_key(|&(key, _)| key)
            .dedup_by(|(one, _), (other, _)| one == other)
            .collect_vec();
        let length = entries
            .iter()
            .map(|(_, weight)| weight * weight)
            .sum::<f32>()
            .sqrt();
        Self { entries, length }
    }
}
