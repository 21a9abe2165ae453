//! Labelled directed graphs: filtered reach, shortest paths, cycles, dominators, flows and DOT.
//!
//! The code analysis and the mobile test generator share this module. It knows nothing of Ruby or
//! screens.

#[cfg(feature = "gui")]
mod dominators;
mod dot;
#[cfg(feature = "gui")]
mod flow;
mod paths;

#[cfg(feature = "gui")]
pub use dominators::Dominators;
pub use dot::to_dot;
#[cfg(feature = "gui")]
pub use flow::{ArcId, Circulation};
pub use paths::Paths;
pub use petgraph::graph::{EdgeIndex as EdgeId, NodeIndex as NodeId};

pub type Graph<N, E> = petgraph::graph::DiGraph<N, E>;

/// For each node, the number of its strongly connected component. An edge lies on a cycle exactly
/// when both of its ends have the same number.
pub fn components<N, E>(graph: &Graph<N, E>) -> Vec<usize> {
    let mut numbers = vec![0; graph.node_count()];
    for (number, nodes) in petgraph::algo::kosaraju_scc(graph).into_iter().enumerate() {
        for node in nodes {
            numbers[node.index()] = number;
        }
    }
    numbers
}
