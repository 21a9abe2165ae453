//! What follows from the pairs: what to start now, and the planner's input.

use itertools::Itertools;
use petgraph::algo::has_path_connecting;
use rustc_hash::FxHashMap;

use super::{Assessment, Item, Merge, Pair, Status, Verdict, plan::Job};
use crate::{graph::Graph, predict::rounded};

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

    pub fn jobs(&self) -> Vec<Job> {
        let places: FxHashMap<_, _> = self
            .items
            .iter()
            .zip(0..)
            .map(|(it, place)| (&it.name, place))
            .collect();
        let assignees = self.items.iter().filter_map(|it| it.assignee.as_ref());
        let people: FxHashMap<_, _> = assignees.map(|name| name.to_lowercase()).zip(0..).collect();
        let job = |item: &Item| Job {
            after: item
                .after
                .iter()
                .filter_map(|name| places.get(name).copied())
                .collect(),
            is_started: item.status == Status::InProgress,
            person: item
                .assignee
                .as_ref()
                .map(|name| people[&name.to_lowercase()]),
            estimate: item.estimate,
        };
        let mut jobs = self.items.iter().map(job).collect_vec();
        let mut order = Graph::<(), ()>::new();
        let nodes = jobs.iter().map(|_| order.add_node(())).collect_vec();
        for (job, &node) in jobs.iter().zip(&nodes) {
            order.extend_with_edges(job.after.iter().map(|&earlier| (nodes[earlier], node, ())));
        }
        // A stacked task waits for the one below it, unless the user's own order says otherwise.
        for pair in &self.pairs {
            let (lower, upper) = match pair.merge {
                Some(Merge::RightOnLeft) => (pair.left, pair.right),
                Some(Merge::LeftOnRight) => (pair.right, pair.left),
                _ => continue,
            };
            if !jobs[upper].is_started
                && !has_path_connecting(&order, nodes[upper], nodes[lower], None)
            {
                order.add_edge(nodes[lower], nodes[upper], ());
                jobs[upper].after.push(lower);
            }
        }
        jobs
    }

    /// For each two tasks, the cost of running them together. A sure conflict costs double.
    pub fn risks(&self) -> Vec<Vec<f32>> {
        let mut risks = vec![vec![0.0; self.items.len()]; self.items.len()];
        for pair in &self.pairs {
            let risk = pair.risk()
                * if pair.verdict == Verdict::Conflict {
                    2.0
                } else {
                    1.0
                };
            (risks[pair.left][pair.right], risks[pair.right][pair.left]) = (risk, risk);
        }
        risks
    }
}
