//! Which nodes lie on every path from a root to another node.

use super::{Graph, NodeId};

pub struct Dominators {
    /// For each reachable node, its subtree of the dominator tree as a range of preorder numbers.
    subtrees: Vec<std::ops::Range<usize>>,
}

impl Dominators {
    pub fn new<N, E>(graph: &Graph<N, E>, root: NodeId) -> Self {
        let found = petgraph::algo::dominators::simple_fast(graph, root);
        let mut children = vec![Vec::new(); graph.node_count()];
        for node in graph.node_indices() {
            if let Some(parent) = found.immediate_dominator(node) {
                children[parent.index()].push(node.index());
            }
        }
        let mut subtrees = vec![usize::MAX..usize::MAX; graph.node_count()];
        subtrees[root.index()].start = 0;
        let (mut path, mut count) = (vec![root.index()], 1);
        while let Some(&node) = path.last() {
            if let Some(child) = children[node].pop() {
                subtrees[child].start = count;
                count += 1;
                path.push(child);
            } else {
                subtrees[node].end = count;
                path.pop();
            }
        }
        Self { subtrees }
    }

    /// Whether `node` is reachable, and only through `gate`. A node dominates itself.
    pub fn dominates(&self, gate: NodeId, node: NodeId) -> bool {
        self.subtrees[gate.index()].contains(&self.subtrees[node.index()].start)
    }
}
