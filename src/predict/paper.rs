//! The published methods. TestI is what the tests and their pages name; TestIDep adds the direct
//! class dependencies of those files.

use std::collections::BTreeMap;

use petgraph::visit::EdgeRef;

use super::{Explanation, Predicted, Reason};
use crate::{
    graph::{NodeId, Paths},
    rails::{
        App, FileId,
        code::{Code, Hop, Node, TaskGraph, Via},
        layout::Area,
    },
    task::Task,
};

/// The cost of a link or form. A walk can afford one, since a few more would reach the whole site.
const LINK: u32 = 10_000;

/// The cost of starting at a definition or a hook, so that a chain starts at a scenario's own step
/// where it can.
const BESIDE_STEPS: u32 = 100;

pub struct Interface<'a> {
    pub graph: TaskGraph<'a>,
    paths: Paths,
    members: BTreeMap<FileId, Member>,
}

enum Member {
    Reached(NodeId),
    /// The file of TestI that names it, and where.
    Dependency(NodeId, Hop),
}

impl<'a> Interface<'a> {
    pub fn compute(code: &'a Code, task: &Task, with_dependencies: bool) -> Self {
        let app = &*code.app;
        let mut graph = TaskGraph::new(code);
        let scenarios = task.tests.iter().filter(|test| test.is_scenario());
        let steps = scenarios.flat_map(|test| test.steps.iter().map(move |step| (test, step)));
        let mut starts: Vec<_> = steps
            .filter_map(|(test, step)| Some((test.start_at(step, &mut graph)?, 0)))
            .collect();
        let definitions = task
            .definitions
            .iter()
            .filter(|definition| task.layout.is_cucumber(&definition.path));
        starts.extend(
            definitions
                .filter_map(|definition| Some((definition.start(&mut graph)?, BESIDE_STEPS))),
        );
        starts.extend(
            task.start_at_hooks(&mut graph)
                .into_iter()
                .map(|start| (start, BESIDE_STEPS)),
        );
        let paths = graph.walk(&starts, 2 * LINK - 1, |graph, edge| {
            cost(app, &graph[edge.source()], edge.weight().kind)
        });

        let reached: Vec<_> = graph
            .files(&paths)
            .filter(|(file, ..)| app.files[*file].is_product())
            .collect();
        let mut members: BTreeMap<_, _> = reached
            .iter()
            .map(|&(file, node, _)| (file, Member::Reached(node)))
            .collect();
        for &(file, node, _) in reached.iter().filter(|_| with_dependencies) {
            for dependency in app.dependencies(file) {
                let hop = || Hop {
                    path: app.files[file].path.clone(),
                    line: dependency.line,
                    text: format!("depends on {}", dependency.name),
                    is_telling: true,
                };
                members
                    .entry(dependency.file)
                    .or_insert_with(|| Member::Dependency(node, hop()));
            }
        }
        Self {
            graph,
            paths,
            members,
        }
    }

    /// TestI's files first, nearest first.
    pub fn files(&self, with_reasons: bool) -> Vec<Predicted> {
        let mut members: Vec<_> = self.members.iter().collect();
        members.sort_by_key(|(_, member)| match member {
            Member::Reached(node) => (false, self.paths.cost(*node)),
            Member::Dependency(node, _) => (true, self.paths.cost(*node)),
        });
        let predicted = |(&file, member): (&FileId, &Member)| Predicted {
            path: self.graph.code.app.files[file].path.clone(),
            probability: None,
            new: false,
            reasons: Vec::from_iter(
                with_reasons.then(|| Reason::Code(Hop::summary(&self.chain(member)))),
            ),
        };
        members.into_iter().map(predicted).collect()
    }

    pub fn explain(&self, path: &str) -> Explanation {
        let files = &self.graph.code.app.files;
        let chain = files
            .find(path)
            .and_then(|file| self.members.get(&file))
            .map(|member| self.chain(member));
        let reason = match (&chain, files.find(path)) {
            (Some(chain), _) => Reason::Code(Hop::summary(chain)),
            (None, Some(file)) if !files[file].is_application => Reason::NoApplicationFile,
            (None, _) => Reason::NotReached,
        };
        Explanation {
            path: path.into(),
            predicted: chain.is_some(),
            probability: None,
            reasons: vec![reason],
            chain: chain.unwrap_or_default(),
        }
    }

    fn chain(&self, member: &Member) -> Vec<Hop> {
        match member {
            Member::Reached(node) => self.graph.chain(&self.paths, *node),
            Member::Dependency(node, hop) => {
                [self.graph.chain(&self.paths, *node), vec![hop.clone()]].concat()
            }
        }
    }
}

/// The paper reads test code and views. It stops at the application's Ruby, save for the views that an action
/// renders.
fn cost(app: &App, from: &Node, kind: Via) -> Option<u32> {
    match (from.area(app), kind) {
        (_, Via::File) | (Some(Area::Controller), Via::Render) => Some(1),
        (
            Some(Area::Controller | Area::Model | Area::Helper | Area::Service | Area::Library),
            _,
        ) => None,
        (
            _,
            Via::Step
            | Via::Definition
            | Via::Hook
            | Via::Call
            | Via::Constant
            | Via::Visit
            | Via::Controller
            | Via::Render,
        ) => Some(1),
        (_, Via::Factory | Via::Variable) => Some(2),
        (Some(Area::View), Via::Link | Via::Form | Via::Path) => Some(LINK),
        (_, Via::Guess) => Some(4),
        _ => None,
    }
}
