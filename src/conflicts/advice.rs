//! What follows from the pairs: what to start now, and the planner's input.

use itertools::Itertools;

use super::{Assessment, Merge, Pair, Status, Verdict, plan::Job};
use crate::interface::rounded;

/// A waiting task, against the work in progress.
pub struct Start<'a> {
    pub task: usize,
    /// That it overlaps with any of that work. `None` if it has an unknown pair and no certain one.
    pub risk: Option<f64>,
    pub worst: &'a Pair,
}

impl Assessment {
    /// The waiting tasks, safest first, with those that wait for another at the end. Empty if nothing is in progress.
    pub fn start_now(&self) -> Vec<Start<'_>> {
        let is_started = |task: usize| self.items[task].status == Status::InProgress;
        let mixed = self.pairs.iter().filter(|it| is_started(it.left) != is_started(it.right));
        let by_task = mixed.into_group_map_by(|it| if is_started(it.left) { it.right } else { it.left });
        let start = |(task, pairs): (usize, Vec<&'_ Pair>)| {
            let risk = 1.0 - pairs.iter().map(|it| 1.0 - it.risk()).product::<f32>();
            let is_known = risk == 1.0 || pairs.iter().all(|it| it.probability.is_some());
            (task, risk, is_known)
        };
        let ranked = by_task.iter().map(|(&task, pairs)| (start((task, pairs.clone())), pairs[0]));
        let ranked = ranked.sorted_by_key(|&((task, risk, _), _)| {
            (!self.items[task].after.is_empty(), risk.to_bits(), task)
        });
        ranked
            .map(|((task, risk, is_known), worst)| Start {
                task,
                risk: is_known.then(|| rounded(risk)),
                worst,
            })
            .collect()
    }

    pub fn jobs(&self) -> Vec<Job> {
        let place = |name: &String| self.items.iter().position(|it| it.name == *name);
        let person = |name: &String| {
            self.items.iter().position(|it| {
                it.assignee.as_ref().is_some_and(|other| other.to_lowercase() == name.to_lowercase())
            })
        };
        let job = |item: &super::Item| Job {
            after: item.after.iter().filter_map(place).collect(),
            is_started: item.status == Status::InProgress,
            person: item.assignee.as_ref().and_then(person),
            estimate: item.estimate,
        };
        let mut jobs = self.items.iter().map(job).collect_vec();
        // A stacked task waits for the one below it, unless the user's own order might say otherwise.
        let is_free = jobs.iter().all(|it| it.after.is_empty());
        for pair in self.pairs.iter().filter(|_| is_free) {
            let (lower, upper) = match pair.merge {
                Some(Merge::RightOnLeft) => (pair.left, pair.right),
                Some(Merge::LeftOnRight) => (pair.right, pair.left),
                _ => continue,
            };
            let waits = !jobs[upper].is_started;
            jobs[upper].after.extend(waits.then_some(lower));
        }
        jobs
    }

    /// For each two tasks, the cost of running them together. A sure conflict costs double.
    pub fn risks(&self) -> Vec<Vec<f32>> {
        let mut risks = vec![vec![0.0; self.items.len()]; self.items.len()];
        for pair in &self.pairs {
            let risk = pair.risk() * if pair.verdict == Verdict::Conflict { 2.0 } else { 1.0 };
            (risks[pair.left][pair.right], risks[pair.right][pair.left]) = (risk, risk);
        }
        risks
    }
}
