//! The part of the code graph that one task reaches.

use std::sync::Arc;

use petgraph::{graph::EdgeReference, visit::EdgeRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Code, Edge, INLINING, MAX_WORK, Node, Via, expand};
use crate::{
    graph::{Graph, NodeId, Paths},
    rails::{BodyId, FileId},
    syntax::{Name, gherkin::TagExpression, ruby::Role},
};

/// Code that calls itself with ever new arguments is read without them after this many, or at once
/// if it is costly to read.
const MAX_VARIANTS: usize = 500;

pub const MAX_NODES: usize = 200_000;

pub struct TaskGraph<'a> {
    pub code: &'a Code,
    pub graph: Graph<Node, Edge>,
    ids: FxHashMap<Node, NodeId>,
    is_expanded: Vec<bool>,
    /// With how many different arguments each body was reached.
    variants: FxHashMap<BodyId, usize>,
}

impl<'a> TaskGraph<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self {
            code,
            graph: Graph::new(),
            ids: FxHashMap::default(),
            is_expanded: Vec::new(),
            variants: FxHashMap::default(),
        }
    }

    fn id(&mut self, node: &Node) -> NodeId {
        self.find(node).unwrap_or_else(|| {
            if let Node::Code(body, arguments) = node
                && !arguments.is_empty()
                && *self
                    .variants
                    .entry(*body)
                    .and_modify(|count| *count += 1)
                    .or_default()
                    > MAX_VARIANTS
            {
                return self.id(&expand::code(*body));
            }
            self.is_expanded.push(matches!(
                node,
                Node::Start { .. } | Node::File(_) | Node::Missing(..)
            ));
            *self
                .ids
                .entry(node.clone())
                .or_insert(self.graph.add_node(node.clone()))
        })
    }

    pub fn find(&self, node: &Node) -> Option<NodeId> {
        self.ids.get(node).copied()
    }

    /// Adds a place that leads to `target`, from which a walk can start.
    pub fn start(&mut self, path: &Arc<str>, line: u32, kind: Via, target: &Node) -> NodeId {
        let (from, to) = (
            self.id(&Node::Start {
                path: path.clone(),
                line,
            }),
            self.id(target),
        );
        self.graph.update_edge(from, to, Edge::new(kind, line));
        from
    }

    /// Adds a place that leads wherever one line of a body does.
    pub fn start_at_line(&mut self, body: BodyId, line: u32) -> NodeId {
        let path = self.code.app.files[body.file].path.clone();
        let start = Node::Start { path, line };
        if let Some(known) = self.find(&start) {
            return known;
        }
        let from = self.id(&start);
        let expansion = self.code.expansion(&expand::code(body), INLINING);
        for (edge, target) in &expansion.edges {
            if edge.line == line && edge.kind != Via::File {
                let to = self.id(target);
                self.graph.add_edge(from, to, edge.clone());
            }
        }
        from
    }

    /// Starts at the hooks that run around some of `scenarios`, each a file, a line and tags.
    pub fn start_at_hooks(&mut self, scenarios: &[(Arc<str>, u32, Vec<Name>)]) -> Vec<NodeId> {
        let app = &self.code.app;
        let mut starts = Vec::new();
        for &hook in &app.hooks {
            let Role::Hook { tags } = &app.files.body(hook).role else {
                continue;
            };
            let conditions: Vec<_> = tags
                .iter()
                .filter_map(|it| TagExpression::parse(it).ok())
                .collect();
            let runs_for =
                |tags: Vec<&str>| conditions.iter().all(|condition| condition.matches(&tags));
            let is_around = |tags: &[Name]| runs_for(tags.iter().map(Name::as_str).collect());
            if let Some((path, line, _)) = scenarios.iter().find(|(.., tags)| is_around(tags)) {
                starts.push(self.start(path, *line, Via::Hook, &expand::code(hook)));
            }
        }
        starts
    }

    /// The cheapest paths from `starts` that cost at most `limit`. The graph grows as far as they lead.
    pub fn walk(
        &mut self,
        starts: &[(NodeId, u32)],
        limit: u32,
        cost: impl Fn(&Graph<Node, Edge>, EdgeReference<'_, Edge>) -> Option<u32>,
    ) -> Paths {
        loop {
            let paths = Paths::search_within(&self.graph, starts.iter().copied(), limit, |edge| {
                cost(&self.graph, edge)
            });
            let mut frontier: Vec<_> = paths
                .reached()
                .filter(|(id, _)| !self.is_expanded[id.index()])
                .collect();
            if frontier.is_empty() || self.is_full() {
                return paths;
            }
            // Going on from each new node saves searching again for every level.
            while !frontier.is_empty() {
                frontier = self.expand(frontier, &cost);
                frontier.retain(|&(_, total)| total <= limit);
            }
        }
    }

    /// Adds the edges that leave each of `nodes`, and gives where they lead, with what it costs to get there.
    fn expand(
        &mut self,
        mut nodes: Vec<(NodeId, u32)>,
        cost: impl Fn(&Graph<Node, Edge>, EdgeReference<'_, Edge>) -> Option<u32>,
    ) -> Vec<(NodeId, u32)> {
        nodes.sort_by_key(|&(_, so_far)| so_far);
        nodes.retain(|(id, _)| !std::mem::replace(&mut self.is_expanded[id.index()], true));
        let expansion = |&(id, _): &(NodeId, u32)| self.code.expansion(&self.graph[id], INLINING);
        let expansions: Vec<_> = nodes.par_iter().with_min_len(4).map(expansion).collect();
        let mut next = Vec::new();
        for ((id, so_far), expansion) in nodes.into_iter().zip(expansions) {
            if self.is_full() {
                return Vec::new();
            }
            if let (Node::Code(body, _), true) = (&self.graph[id], expansion.work > MAX_WORK) {
                self.variants.insert(*body, MAX_VARIANTS);
            }
            for (edge, target) in &expansion.edges {
                let target = self.id(target);
                self.graph.add_edge(id, target, edge.clone());
            }
            let edges = self.graph.edges(id);
            next.extend(
                edges.filter_map(|edge| Some((edge.target(), so_far + cost(&self.graph, edge)?))),
            );
        }
        next
    }

    pub(super) fn is_full(&self) -> bool {
        self.graph.node_count() > MAX_NODES
    }

    /// Each file that `paths` reach, with its node and cost, nearest first.
    pub fn files<'p>(
        &'p self,
        paths: &'p Paths,
    ) -> impl Iterator<Item = (FileId, NodeId, u32)> + 'p {
        paths.reached().filter_map(|(id, cost)| {
            if let Node::File(file) = self.graph[id] {
                Some((file, id, cost))
            } else {
                None
            }
        })
    }
}
