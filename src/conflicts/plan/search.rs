//! What both planners share: the tasks as they see them, and the rule of their seeded search.

use petgraph::{Graph, algo::toposort, graph::NodeIndex};

/// What a plan must respect of one task.
#[derive(Clone, Default)]
pub struct Job {
    /// The tasks that must be finished first. They form no cycle.
    pub after: Vec<usize>,
    pub is_started: bool,
    /// Whose it is, if anyone's.
    pub person: Option<usize>,
    /// In days.
    pub estimate: Option<f32>,
    /// Its place in the order of priorities, from 0. Tasks of one priority have one rank.
    pub rank: usize,
}

impl Job {
    /// Work in progress is taken first, and the rest by priority. A search only reorders tasks of one turn.
    pub(super) fn turn(&self) -> (bool, usize) {
        (!self.is_started, self.rank)
    }
}

/// How many times a search starts again.
pub const RESTARTS: usize = 4;
/// A plan replaces another only if it gains more than rounding could, in expected overlaps.
pub const LEAST_GAIN: f32 = 1e-5;
/// How much worse a plan may typically get in one step, at the start of a search and at its end.
const FIRST_TEMPERATURE: f32 = 0.1;
const LAST_TEMPERATURE: f32 = 0.0005;

/// Simulated annealing: takes every gain, and takes a loss ever more rarely as `step` nears `steps`.
pub fn accepts(loss: f32, step: usize, steps: usize, random: &mut fastrand::Rng) -> bool {
    let cooling = (LAST_TEMPERATURE / FIRST_TEMPERATURE).powf(step as f32 / steps as f32);
    loss <= -FIRST_TEMPERATURE * cooling * random.f32().ln()
}

/// The tasks, each before every task that it waits for.
pub fn followers_first(jobs: &[Job]) -> Vec<usize> {
    let mut graph = Graph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = jobs.iter().map(|_| graph.add_node(())).collect();
    for (job, &node) in jobs.iter().zip(&nodes) {
        graph.extend_with_edges(job.after.iter().map(|&earlier| (node, nodes[earlier])));
    }
    let order = toposort(&graph, None).expect("precedence has no cycle");
    order.into_iter().map(NodeIndex::index).collect()
}

/// For each task, how long the longest chain is that starts with it and follows the tasks that wait.
pub fn chain_lengths(jobs: &[Job], duration: impl Fn(usize) -> u64) -> Vec<u64> {
    let mut lengths = vec![0; jobs.len()];
    for task in followers_first(jobs) {
        lengths[task] += duration(task);
        for &earlier in &jobs[task].after {
            lengths[earlier] = lengths[earlier].max(lengths[task]);
        }
    }
    lengths
}
