//! Turns an assessment into the numbers that the planners work on.

use anyhow::Result;
use itertools::Itertools;
use petgraph::algo::has_path_connecting;
use rustc_hash::FxHashMap;

use super::{Job, people::People, schedule::Separation, search};
use crate::{
    conflicts::{Assessment, Merge, Pair, Status, Verdict},
    graph::Graph,
};

/// From this chance on, two tasks are never planned for the same time, even if someone must wait.
const SURE: f64 = 0.9;
/// What a pair costs when git is known to stop at it, or it is known to break, against a sure overlap.
const CONFLICT_COST: f32 = 2.0;
/// The least that a pair costs when nothing is known of it.
const LEAST_UNKNOWN_COST: f32 = 0.5;

pub struct Input<'a> {
    pub assessment: &'a Assessment,
    /// For each job, its place among the assessment's items.
    pub items: Vec<usize>,
    pub jobs: Vec<Job>,
    /// The pairs of two jobs that are not noise, worst first, each with the numbers of those jobs.
    pub pairs: Vec<([usize; 2], &'a Pair)>,
    pub people: People,
}

impl<'a> Input<'a> {
    /// `team` may be empty, and a task then belongs to its assignee alone.
    pub fn new(assessment: &'a Assessment, team: &[String]) -> Result<Self> {
        let items = (0..assessment.items.len()).filter(|&item| !assessment.is_automatic(item));
        let items = items.collect_vec();
        let job_of: FxHashMap<usize, usize> = items.iter().copied().zip(0..).collect();
        let numbered =
            |pair: &'a Pair| Some(([*job_of.get(&pair.left)?, *job_of.get(&pair.right)?], pair));
        let pairs = assessment
            .pairs
            .iter()
            .filter(|pair| pair.verdict_shown(false).is_some());
        let mut input = Self {
            assessment,
            pairs: pairs.filter_map(numbered).collect(),
            items,
            jobs: Vec::new(),
            people: People::new(team)?,
        };
        input.add_jobs()?;
        input.order_stacks();
        input.pass_priorities_on();
        Ok(input)
    }

    fn add_jobs(&mut self) -> Result<()> {
        let assessment = self.assessment;
        let items = self.items.iter().map(|&index| &assessment.items[index]);
        let job_named: FxHashMap<_, _> = items.clone().map(|item| &item.name).zip(0..).collect();
        let priorities = items.map(|item| item.ticket.as_ref().map(|ticket| ticket.priority));
        let priorities = priorities.map(Option::unwrap_or_default).collect_vec();
        let levels = priorities.iter().sorted().dedup().collect_vec();
        for (&index, priority) in self.items.iter().zip(&priorities) {
            let item = &assessment.items[index];
            let is_started = item.status == Status::InProgress;
            let assignees = item.ticket.iter().flat_map(|ticket| &ticket.assignees);
            // Whoever wrote a branch is doing it, but the author of a waiting task's code may not be.
            let author = assessment.owners[index].as_ref();
            let author = author.filter(|_| is_started && self.people.team_size > 0);
            let spellings = assignees.chain(author).map(String::as_str).collect_vec();
            let after = item.after.iter().filter_map(|name| job_named.get(name));
            self.jobs.push(Job {
                after: after.copied().collect(),
                is_started,
                person: self.people.identify(&spellings)?,
                estimate: item.estimate,
                rank: levels.partition_point(|&level| level < priority),
            });
        }
        Ok(())
    }

    /// A stacked task waits for the one below it, unless the user's own order says otherwise.
    fn order_stacks(&mut self) {
        let mut order = Graph::<(), ()>::new();
        let nodes = self.jobs.iter().map(|_| order.add_node(())).collect_vec();
        for (job, &node) in self.jobs.iter().zip(&nodes) {
            order.extend_with_edges(job.after.iter().map(|&earlier| (nodes[earlier], node, ())));
        }
        for &([left, right], pair) in &self.pairs {
            let (lower, upper) = match pair.merge {
                Some(Merge::RightOnLeft) => (left, right),
                Some(Merge::LeftOnRight) => (right, left),
                _ => continue,
            };
            if !self.jobs[upper].is_started
                && !has_path_connecting(&order, nodes[upper], nodes[lower], None)
            {
                order.add_edge(nodes[lower], nodes[upper], ());
                self.jobs[upper].after.push(lower);
            }
        }
    }

    /// A task that an urgent one waits for is just as urgent.
    fn pass_priorities_on(&mut self) {
        for task in search::followers_first(&self.jobs) {
            for earlier in self.jobs[task].after.clone() {
                self.jobs[earlier].rank = self.jobs[earlier].rank.min(self.jobs[task].rank);
            }
        }
    }

    /// For each two jobs, the cost of running them together.
    pub fn risks(&self) -> Vec<Vec<f32>> {
        // An unknown pair costs at least as much as the median known one, so it never looks the safest.
        let known = self.pairs.iter().filter_map(|(_, pair)| pair.probability);
        let known = known.sorted_by(f64::total_cmp).collect_vec();
        let median = known.get(known.len() / 2).copied().unwrap_or(0.0);
        let unknown_cost = LEAST_UNKNOWN_COST.max(median as f32);
        self.matrix(|pair| match pair.probability {
            _ if pair.verdict < Verdict::Likely && pair.folded.is_none() => CONFLICT_COST,
            Some(probability) => probability as f32,
            None => unknown_cost,
        })
    }

    pub fn separations(&self) -> Vec<Vec<Separation>> {
        self.matrix(|pair| match pair.verdict {
            Verdict::Unknown | Verdict::Unlikely => Separation::ByRisk,
            Verdict::Likely if pair.probability < Some(SURE) => Separation::Preferred,
            _ => Separation::Required,
        })
    }

    fn matrix<T: Copy + Default>(&self, value: impl Fn(&Pair) -> T) -> Vec<Vec<T>> {
        let mut matrix = vec![vec![T::default(); self.jobs.len()]; self.jobs.len()];
        for &([left, right], pair) in &self.pairs {
            let value = value(pair);
            (matrix[left][right], matrix[right][left]) = (value, value);
        }
        matrix
    }
}
