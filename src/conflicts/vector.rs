//! Sparse vectors.

use std::cmp::Ordering;

use itertools::Itertools;

/// Weights by key, in order of key.
#[derive(Clone, Default)]
pub struct Vector {
    pub entries: Vec<(u64, f32)>,
    norm: f32,
}

impl Vector {
    /// Visits the product of the two weights of each key that both have.
    pub fn shared(&self, other: &Self, mut visit: impl FnMut(f32)) {
        let (mut left, mut right) = (0, 0);
        while let (Some(a), Some(b)) = (self.entries.get(left), other.entries.get(right)) {
            let order = a.0.cmp(&b.0);
            if order == Ordering::Equal {
                visit(a.1 * b.1);
            }
            (left, right) = (
                left + usize::from(order.is_le()),
                right + usize::from(order.is_ge()),
            );
        }
    }

    pub fn dot(&self, other: &Self) -> f32 {
        let mut sum = 0.0;
        self.shared(other, |product| sum += product);
        sum
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        self.dot(other) / (self.norm * other.norm).max(f32::MIN_POSITIVE)
    }
}

/// Of two weights for one key, the larger stands.
impl FromIterator<(u64, f32)> for Vector {
    fn from_iter<I: IntoIterator<Item = (u64, f32)>>(entries: I) -> Self {
        let sorted = entries
            .into_iter()
            .filter(|it| it.1 > 0.0)
            .sorted_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let entries = sorted.dedup_by(|a, b| a.0 == b.0).collect_vec();
        Self {
            norm: entries.iter().map(|it| it.1 * it.1).sum::<f32>().sqrt(),
            entries,
        }
    }
}
