//! Cheapest paths that remember their edges, which petgraph's own Dijkstra does not.

use std::{cmp::Reverse, collections::BinaryHeap};

use petgraph::{graph::EdgeReference, visit::EdgeRef};

use super::{EdgeId, Graph, NodeId};

/// The cheapest way to each node that can be reached from some start.
pub struct Paths {
    costs: Vec<u32>,
    arrivals: Vec<Option<(EdgeId, NodeId)>>,
    reached: Vec<NodeId>,
}

impl Paths {
    /// Like [`Self::search_within`], with free starts and no limit.
    #[cfg(any(test, feature = "gui"))]
    pub fn search<N, E>(
        graph: &Graph<N, E>,
        starts: impl IntoIterator<Item = NodeId>,
        cost: impl FnMut(EdgeReference<'_, E>) -> Option<u32>,
    ) -> Self {
        Self::search_within(
            graph,
            starts.into_iter().map(|start| (start, 0)),
            u32::MAX,
            cost,
        )
    }

    /// Walks from `starts`, each with a cost to pay there, as far as `limit` allows. An edge for which `cost`
    /// gives `None` is not followed.
    pub fn search_within<N, E>(
        graph: &Graph<N, E>,
        starts: impl IntoIterator<Item = (NodeId, u32)>,
        limit: u32,
        mut cost: impl FnMut(EdgeReference<'_, E>) -> Option<u32>,
    ) -> Self {
        let size = graph.node_count();
        let mut paths = Self {
            costs: vec![u32::MAX; size],
            arrivals: vec![None; size],
            reached: Vec::new(),
        };
        let mut queue = BinaryHeap::new();
        for (start, cost) in starts {
            if cost < paths.costs[start.index()] {
                paths.costs[start.index()] = cost;
                queue.push(Reverse((cost, start)));
            }
        }
        while let Some(Reverse((so_far, node))) = queue.pop() {
            if so_far > paths.costs[node.index()] {
                continue;
            }
            paths.reached.push(node);
            for edge in graph.edges(node) {
                let Some(step) = cost(edge) else { continue };
                let (next, total) = (edge.target(), so_far.saturating_add(step));
                if total <= limit && total < paths.costs[next.index()] {
                    paths.costs[next.index()] = total;
                    paths.arrivals[next.index()] = Some((edge.id(), node));
                    queue.push(Reverse((total, next)));
                }
            }
        }
        paths
    }

    /// The nodes reached with their costs, cheapest first.
    pub fn reached(&self) -> impl Iterator<Item = (NodeId, u32)> + '_ {
        self.reached
            .iter()
            .map(|&node| (node, self.costs[node.index()]))
    }

    pub fn cost(&self, node: NodeId) -> Option<u32> {
        self.costs
            .get(node.index())
            .copied()
            .filter(|&cost| cost != u32::MAX)
    }

    /// The edge by which the cheapest way enters `node`. A start has none.
    #[cfg(feature = "gui")]
    pub fn last_edge(&self, node: NodeId) -> Option<EdgeId> {
        self.arrivals[node.index()].map(|(edge, _)| edge)
    }

    /// The edges from a start to `node`, in walking order.
    pub fn edges_to(&self, node: NodeId) -> Option<Vec<EdgeId>> {
        self.cost(node)?;
        let back = std::iter::successors(self.arrivals[node.index()], |(_, from)| {
            self.arrivals[from.index()]
        });
        let mut edges: Vec<_> = back.map(|(edge, _)| edge).collect();
        edges.reverse();
        Some(edges)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_petgraph_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut graph = Graph::<(), u32>::new();
            let nodes: Vec<_> = (0..12).map(|_| graph.add_node(())).collect();
            for _ in 0..24 {
                graph.add_edge(
                    nodes[random.usize(..12)],
                    nodes[random.usize(..12)],
                    random.u32(..5),
                );
            }
            let paths = Paths::search(&graph, [nodes[0]], |edge| Some(*edge.weight()));
            let expected = petgraph::algo::dijkstra(&graph, nodes[0], None, |edge| *edge.weight());
            for node in nodes {
                let walked = paths
                    .edges_to(node)
                    .map(|edges| edges.iter().map(|&edge| graph[edge]).sum());
                assert_eq!(paths.cost(node), expected.get(&node).copied());
                assert_eq!(walked, paths.cost(node));
            }
        }
    }
}
