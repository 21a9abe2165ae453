//! Where a task's tests enter the code graph.

use super::{Definition, Entry, Step, Task, Test};
use crate::{
    graph::NodeId,
    rails::code::{Node, TaskGraph, Via},
};

impl Task {
    /// A start at each step definition, helper and set-up block that the task changed.
    pub fn start_at_definitions(&self, graph: &mut TaskGraph<'_>) -> Vec<NodeId> {
        let start = |Definition { path, line }: &Definition| {
            let body = graph.code.app.files.declared_at(path, *line)?;
            Some(graph.start(path, *line, Via::Definition, &Node::Code(body, Vec::new())))
        };
        self.definitions.iter().filter_map(start).collect()
    }

    /// A start at each hook that runs around one of the task's scenarios.
    pub fn start_at_hooks(&self, graph: &mut TaskGraph<'_>) -> Vec<NodeId> {
        let tagged = |test: &Test| (test.path.clone(), test.line, test.tags.clone());
        graph.start_at_hooks(&self.tests.iter().map(tagged).collect::<Vec<_>>())
    }
}

impl Test {
    /// A start at one of this test's steps.
    pub fn start_at(&self, step: &Step, graph: &mut TaskGraph<'_>) -> NodeId {
        match step.entry {
            Entry::Sentence => {
                let sentence = Node::Step(step.text.as_str().into());
                graph.start(&self.path, step.line, Via::Step, &sentence)
            }
        }
    }
}
