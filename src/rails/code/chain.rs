//! Puts a path through the code graph into words.

use std::sync::Arc;

use serde::Serialize;

use super::{Edge, MissingKind, Node, TaskGraph, Via};
use crate::{
    graph::{NodeId, Paths},
    rails::{layout, routes::UNKNOWN, view_name},
    syntax::ruby::Role,
};

/// One link of the chain from a scenario to a file.
#[derive(Clone, Debug, Serialize)]
pub struct Hop {
    pub path: Arc<str>,
    pub line: u32,
    pub text: String,
    /// False for a hop that only leads from a name to what has that name.
    #[serde(skip)]
    pub is_telling: bool,
}

impl TaskGraph<'_> {
    /// How `paths` get to `node`. Every hop has a place, so a hop that has none keeps the one before.
    pub fn chain(&self, paths: &Paths, node: NodeId) -> Vec<Hop> {
        let app = &self.code.app;
        let mut hops: Vec<Hop> = Vec::new();
        for id in paths.edges_to(node).unwrap_or_default() {
            let (from, to) = self
                .graph
                .edge_endpoints(id)
                .expect("the edge is in this graph");
            let (edge, from, to) = (&self.graph[id], &self.graph[from], &self.graph[to]);
            let place = match (from, from.file(app), to) {
                (Node::Start { path, line }, ..) => Some((path.clone(), *line)),
                (_, Some(file), _) => Some((app.files[file].path.clone(), edge.line)),
                (_, None, Node::Code(body, _)) => Some((
                    app.files[body.file].path.clone(),
                    *app.files.body(*body).lines.start(),
                )),
                _ => hops.last().map(|hop| (hop.path.clone(), hop.line)),
            };
            hops.extend(place.map(|(path, line)| Hop {
                path,
                line,
                text: self.describe(from, edge, to).replace(UNKNOWN, "…"),
                is_telling: match edge.kind {
                    Via::File => matches!(from, Node::Label(_)),
                    Via::Guess => !matches!(from, Node::Method(..)),
                    _ => true,
                },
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
            (Via::Call, _) if matches!(to, Node::File(_)) => {
                format!("uses the Stimulus controller {name}")
            }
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
            (Via::Render, _) if matches!(to, Node::Block(..)) => {
                "fills a slot with a lambda".to_owned()
            }
            (Via::Render | Via::Layout, Node::Action(_)) => {
                format!("{} renders {name}", self.name(from))
            }
            (Via::Render | Via::Layout, _) => format!("renders {name}"),
            (Via::Association, _) => format!("has an association with {name}"),
            (Via::Inherit, _) => format!("inherits from {name}"),
            (Via::Translation, _) => format!("has text from {name}"),
            (Via::Route, _) => format!("holds the route of {}", self.name(from)),
            (Via::File, Node::Label(label)) => format!("\"{label}\" is in {name}"),
            (Via::File, Node::Block(..)) => "holds that block".to_owned(),
            (Via::File, _) => format!("declares {}", self.name(from)),
            (Via::Missing, _) => format!("needs {name}"),
        }
    }

    fn name(&self, node: &Node) -> String {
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
                Role::Method { name, .. } => {
                    format!("{}#{name}", app.constants.full_name(app.owner(*body)))
                        .trim_start_matches('#')
                        .to_owned()
                }
                Role::Factory { names, .. } => {
                    format!("the factory {}", names.first().map_or("", |name| name))
                }
                Role::Scope => view_name(&app.files[body.file].path)
                    .unwrap_or(&app.files[body.file].path)
                    .to_owned(),
                _ => "this test code".to_owned(),
            },
            Node::Block(body, _) => {
                format!("written in {}", app.constants.full_name(app.owner(*body)))
            }
            Node::Missing(missing, name) => {
                let kind = format!("{missing:?}").to_lowercase();
                if matches!(missing, MissingKind::Step | MissingKind::Label) {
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
        let telling = chain.iter().rfind(|hop| hop.is_telling);
        telling.map_or_else(String::new, |hop| {
            format!("{}:{} {}", layout::file_name(&hop.path), hop.line, hop.text)
        })
    }
}
