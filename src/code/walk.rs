//! The part of the code graph that one task reaches, and the chains that explain it.

use std::sync::Arc;

use petgraph::{graph::EdgeReference, visit::EdgeRef};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Code, Edge, INLINING, Lack, MAX_WORK, Node, Via};
use crate::{
    diagnostic::Diagnostic,
    facts::{gherkin::TagExpression, ruby::Role},
    graph::{Graph, NodeId, Paths},
    layout::{self, Area},
    rails::{BodyId, FileId, routes::UNKNOWN},
    task::{INCOMPLETE, Task},
    words,
};

/// Code that calls itself with ever new arguments is read without them after this many, or at once
/// if it is costly to read.
const MAX_VARIANTS: usize = 500;

const MAX_NODES: usize = 200_000;

pub struct TaskGraph<'a> {
    pub code: &'a Code,
    pub graph: Graph<Node, Edge>,
    ids: FxHashMap<Node, NodeId>,
    is_expanded: Vec<bool>,
    /// With how many different arguments each body was reached.
    variants: FxHashMap<BodyId, usize>,
}

/// One link of the chain from a scenario to a file.
#[derive(Clone, Debug, Serialize)]
pub struct Hop {
    pub path: Arc<str>,
    pub line: u32,
    pub text: String,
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
                && *self.variants.entry(*body).and_modify(|count| *count += 1).or_default() > MAX_VARIANTS
            {
                return self.id(&Node::Code(*body, Vec::new()));
            }
            self.is_expanded.push(matches!(node, Node::Start { .. } | Node::File(_) | Node::Missing(..)));
            *self.ids.entry(node.clone()).or_insert(self.graph.add_node(node.clone()))
        })
    }

    pub fn find(&self, node: &Node) -> Option<NodeId> {
        self.ids.get(node).copied()
    }

    /// Adds a place that leads to `target`, from which a walk can start.
    pub fn start(&mut self, path: &Arc<str>, line: u32, kind: Via, target: &Node) -> NodeId {
        let (from, to) = (self.id(&Node::Start { path: path.clone(), line }), self.id(target));
        self.graph.update_edge(from, to, Edge::new(kind, line));
        from
    }

    /// Starts at the step definitions and helpers that the task changed.
    pub fn start_at_definitions(&mut self, task: &Task) -> Vec<NodeId> {
        let files = &self.code.app.files;
        let body = |path: &str, line| {
            let file = files.find(path)?;
            let index = files[file]
                .facts
                .ruby()?
                .bodies
                .iter()
                .position(|it| *it.lines.start() == line && it.role != Role::Scope)?;
            Some(Node::Code(BodyId { file, index }, Vec::new()))
        };
        task.definitions
            .iter()
            .filter_map(|(path, line)| Some(self.start(path, *line, Via::Definition, &body(path, *line)?)))
            .collect()
    }

    /// Starts at the hooks that run around the task's scenarios.
    pub fn start_at_hooks(&mut self, task: &Task) -> Vec<NodeId> {
        let app = &self.code.app;
        let mut starts = Vec::new();
        for &hook in &app.hooks {
            let Role::Hook { tags } = &app.files.body(hook).role else { continue };
            let conditions: Vec<_> = tags.iter().filter_map(|it| TagExpression::parse(it).ok()).collect();
            let runs_for = |tags: Vec<&str>| conditions.iter().all(|condition| condition.matches(&tags));
            if let Some(scenario) =
                task.scenarios.iter().find(|it| runs_for(it.tags.iter().map(|tag| &**tag).collect()))
            {
                starts.push(self.start(
                    &scenario.path,
                    scenario.line,
                    Via::Hook,
                    &Node::Code(hook, Vec::new()),
                ));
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
            let mut frontier: Vec<_> =
                paths.reached().filter(|(id, _)| !self.is_expanded[id.index()]).collect();
            if frontier.is_empty() || self.is_full() {
                return paths;
            }
            // Going on from each new node saves searching again for every level.
            while let Some((id, so_far)) = frontier.pop().filter(|_| !self.is_full()) {
                if std::mem::replace(&mut self.is_expanded[id.index()], true) {
                    continue;
                }
                let expansion = self.code.expansion(&self.graph[id], INLINING);
                if let (Node::Code(body, _), true) = (&self.graph[id], expansion.work > MAX_WORK) {
                    self.variants.insert(*body, MAX_VARIANTS);
                }
                for (edge, target) in &expansion.edges {
                    let target = self.id(target);
                    self.graph.add_edge(id, target, edge.clone());
                }
                let next = self
                    .graph
                    .edges(id)
                    .filter_map(|edge| Some((edge.target(), so_far + cost(&self.graph, edge)?)));
                frontier.extend(next.filter(|&(_, total)| total <= limit));
            }
        }
    }

    fn is_full(&self) -> bool {
        self.graph.node_count() > MAX_NODES
    }

    /// Each file that `paths` reach, with its node and cost, nearest first.
    pub fn files<'p>(&'p self, paths: &'p Paths) -> impl Iterator<Item = (FileId, NodeId, u32)> + 'p {
        paths.reached().filter_map(|(id, cost)| {
            if let Node::File(file) = self.graph[id] { Some((file, id, cost)) } else { None }
        })
    }

    /// Why the walks may have missed files.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let full =
            format!("the walk stopped after {MAX_NODES} places, so files may be missing; split the task");
        let app = &self.code.app;
        let faulty = app.files.iter().filter(|(_, file)| {
            !file.facts.problems.is_empty() || file.area == Area::Routes && app.routes.is_cut_short()
        });
        let needed = faulty.filter(|&(id, _)| self.may_need(id)).map(|(_, file)| {
            let message = "the task's tests may need what could not be read here, so files may be missing";
            let line = file.facts.problems.first().map(|it| it.line);
            Diagnostic { line, ..Diagnostic::new(INCOMPLETE, message).in_file(&*file.path) }
        });
        needed.chain(self.is_full().then(|| Diagnostic::new(INCOMPLETE, full))).collect()
    }

    /// Whether a walk may have gone further, had this file been read without a fault.
    fn may_need(&self, id: FileId) -> bool {
        let app = &self.code.app;
        let (file, nodes) = (&app.files[id], self.graph.node_weights());
        let lacks =
            |lack| self.graph.node_weights().any(|it| matches!(it, Node::Missing(own, _) if *own == lack));
        let is_unread = file.facts.why_unread().is_some();
        match file.area {
            Area::Feature => false,
            Area::Steps => is_unread || lacks(Lack::Step) || self.find(&Node::File(id)).is_some(),
            Area::TestSupport => is_unread || lacks(Lack::Factory),
            Area::Routes => true,
            Area::Locale => is_unread && lacks(Lack::Label),
            // A submodule or a link in Cucumber's folder.
            Area::Other => lacks(Lack::Step),
            Area::View if !is_unread => false,
            // The parser trips on some valid Ruby, but it mostly keeps the class and the code around the fault.
            _ if file
                .facts
                .ruby()
                .is_some_and(|ruby| ruby.scopes.iter().skip(1).any(|it| it.has_content)) =>
            {
                false
            }
            Area::Controller if lacks(Lack::Controller) => true,
            // What the file would have declared can only be told from its name.
            _ => {
                let name = words::phrase(layout::file_name(layout::stem(&file.path)));
                let mut reached = nodes.filter_map(|node| node.file(app));
                reached.any(|it| it == id || app.files[it].facts.words.has_all(&name))
            }
        }
    }

    /// How `paths` get to `node`. Every hop has a place, so a hop that has none keeps the one before.
    pub fn chain(&self, paths: &Paths, node: NodeId) -> Vec<Hop> {
        let app = &self.code.app;
        let mut hops: Vec<Hop> = Vec::new();
        for id in paths.edges_to(node).unwrap_or_default() {
            let (from, to) = self.graph.edge_endpoints(id).expect("the edge is in this graph");
            let (edge, from, to) = (&self.graph[id], &self.graph[from], &self.graph[to]);
            let place = match (from, from.file(app), to) {
                (Node::Start { path, line }, ..) => Some((path.clone(), *line)),
                (_, Some(file), _) => Some((app.files[file].path.clone(), edge.line)),
                (_, None, Node::Code(body, _)) => {
                    Some((app.files[body.file].path.clone(), *app.files.body(*body).lines.start()))
                }
                _ => hops.last().map(|hop| (hop.path.clone(), hop.line)),
            };
            hops.extend(place.map(|(path, line)| Hop {
                path,
                line,
                text: self.describe(from, edge, to).replace(UNKNOWN, "…"),
            }));
        }
        hops
    }

    fn describe(&self, from: &Node, edge: &Edge, to: &Node) -> String {
        let name = self.name(to);
        match (edge.kind, from) {
            (Via::Step, Node::Start { .. }) => name,
            (Via::Step, _) => format!("runs the step {name}"),
            (Via::Definition, Node::Start { .. }) => "the task changes this test code".to_owned(),
            (Via::Definition, _) => "defines that step".to_owned(),
            (Via::Hook, _) => "a hook runs around this scenario".to_owned(),
            (Via::Call, _) => format!("calls {name}"),
            (Via::Guess, Node::Method(..)) => format!("may mean {name}"),
            (Via::Guess, _) => format!("calls {name} on an object of unknown class"),
            (Via::Constant, _) => format!("uses {name}"),
            (Via::Variable, _) => format!("has a variable named after {name}"),
            (Via::Factory, _) => format!("builds {name}"),
            (Via::Visit, _) => format!("visits {name}"),
            (Via::Link | Via::Path, _) => format!("links to {name}"),
            (Via::Form, _) => format!("has a form for {name}"),
            (Via::Redirect, _) => format!("redirects to {name}"),
            (Via::Press, Node::Label(label)) => format!("\"{label}\" leads to {name}"),
            (Via::Press, _) => format!("presses {name}"),
            (Via::Controller, _) => format!("routes {} to {name}", self.name(from)),
            (Via::Filter, _) => format!("runs the filter {name}"),
            (Via::Render | Via::Layout, Node::Action(_)) => format!("{} renders {name}", self.name(from)),
            (Via::Render | Via::Layout, _) => format!("renders {name}"),
            (Via::Association, _) => format!("has an association with {name}"),
            (Via::Inherit, _) => format!("inherits from {name}"),
            (Via::Translation, _) => format!("has text from {name}"),
            (Via::Route, _) => format!("holds the route of {}", self.name(from)),
            (Via::File, Node::Label(label)) => format!("\"{label}\" is in {name}"),
            (Via::File, _) => format!("declares {}", self.name(from)),
            (Via::Lack, _) => format!("needs {name}"),
        }
    }

    pub fn name(&self, node: &Node) -> String {
        let app = &self.code.app;
        match node {
            Node::Start { path, .. } => path.to_string(),
            Node::Step(text) => text.to_string(),
            Node::Label(text) => format!("\"{text}\""),
            Node::Method(name, _) => name.to_string(),
            Node::Class(class) => app.constants.full_name(*class),
            Node::Action(action) => format!("{}#{}", action.controller, action.name),
            Node::File(file) => app.files[*file].path.to_string(),
            Node::Code(body, _) => match &app.files.body(*body).role {
                Role::Method { name, .. } => format!("{}#{name}", app.constants.full_name(app.owner(*body)))
                    .trim_start_matches('#')
                    .to_owned(),
                Role::Factory { names, .. } => {
                    format!("the factory {}", names.first().map_or("", |name| name))
                }
                Role::Scope => crate::rails::view_name(&app.files[body.file].path)
                    .unwrap_or(&app.files[body.file].path)
                    .to_owned(),
                _ => "this test code".to_owned(),
            },
            Node::Missing(lack, name) => {
                let kind = format!("{lack:?}").to_lowercase();
                if matches!(lack, Lack::Step | Lack::Label) {
                    format!("the missing {kind} \"{name}\"")
                } else {
                    format!("the missing {kind} {name}")
                }
            }
        }
    }
}

impl Hop {
    /// A chain in a few words: the last place that did something.
    pub fn summary(chain: &[Self]) -> String {
        let telling = chain
            .iter()
            .rev()
            .find(|hop| !hop.text.starts_with("declares ") && !hop.text.starts_with("may mean "));
        telling.map_or_else(String::new, |hop| {
            format!("{}:{} {}", layout::file_name(&hop.path), hop.line, hop.text)
        })
    }
}
