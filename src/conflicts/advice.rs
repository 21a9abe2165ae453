//! What follows from the pairs: what to start now.

use itertools::Itertools;

use super::{Assessment, Pair, Status};
use crate::predict::rounded;

/// A waiting task, against the work in progress.
pub struct Start<'a> {
    pub task: usize,
    /// That it overlaps with any of that work. `None` if it has an unknown pair and no certain one.
    pub risk: Option<f64>,
    pub worst: &'a Pair,
}

impl Assessment {
    /// The waiting tasks, safest first, with those that wait for another at the end. Empty if nothing is in
    /// progress.
    pub fn start_now(&self) -> Vec<Start<'_>> {
        let is_started = |task: usize| self.items[task].status == Status::InProgress;
        let mixed = self
            .pairs
            .iter()
            .filter(|it| is_started(it.left) != is_started(it.right));
        let by_task = mixed.into_group_map_by(|it| {
            if is_started(it.left) {
                it.right
            } else {
                it.left
            }
        });
        let ranked = by_task.into_iter().map(|(task, pairs)| {
            let risk = 1.0 - pairs.iter().map(|it| 1.0 - it.risk()).product::<f32>();
            let is_known = risk == 1.0 || pairs.iter().all(|it| it.probability.is_some());
            let rank = (!self.items[task].after.is_empty(), risk.to_bits(), task);
            (
                rank,
                Start {
                    task,
                    risk: is_known.then(|| rounded(risk)),
                    worst: pairs[0],
                },
            )
        });
        ranked
            .sorted_by_key(|(rank, _)| *rank)
            .map(|(_, start)| start)
            .collect()
    }
}
