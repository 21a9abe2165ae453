//! Where a task's tests enter the code graph.

use super::{Definition, Entry, Step, Task, Test};
use crate::{
    graph::NodeId,
    rails::code::{Node, TaskGraph, Via},
};

impl Task {
    /// A start at each step definition, helper and set-up block that the task changed.
    pub fn start_at_definitions(&self, graph: &mut TaskGraph<'_>) -> Vec<NodeId> {
        self.definitions
            .iter()
            .filter_map(|definition| definition.start(graph))
            .collect()
    }

    /// A start at each hook that runs around one of the task's scenarios.
    pub fn start_at_hooks(&self, graph: &mut TaskGraph<'_>) -> Vec<NodeId> {
        let scenarios = self.tests.iter().filter(|test| test.is_scenario());
        let tagged = |test: &Test| (test.path.clone(), test.line, test.tags.clone());
        graph.start_at_hooks(&scenarios.map(tagged).collect::<Vec<_>>())
    }

    /// A start at each line that the task added to the application's code and views.
    pub fn start_at_edits(&self, graph: &mut TaskGraph<'_>) -> Vec<NodeId> {
        let files = &graph.code.app.files;
        let mut starts = Vec::new();
        for edit in self
            .edits
            .iter()
            .filter(|edit| !self.layout.is_test(&edit.path))
        {
            let Some(file) = files
                .find(&edit.path)
                .filter(|&file| files[file].is_application)
            else {
                continue;
            };
            for &(line, _) in &edit.added {
                starts.extend(
                    files
                        .body_around(file, line)
                        .map(|body| graph.start_at_line(body, line)),
                );
            }
        }
        starts
    }
}

impl Definition {
    pub fn start(&self, graph: &mut TaskGraph<'_>) -> Option<NodeId> {
        let body = graph.code.app.files.declared_at(&self.path, self.line)?;
        Some(graph.start(
            &self.path,
            self.line,
            Via::Definition,
            &Node::Code(body, Vec::new()),
        ))
    }
}

impl Test {
    /// A start at one of this test's steps, unless its code is gone.
    pub fn start_at(&self, step: &Step, graph: &mut TaskGraph<'_>) -> Option<NodeId> {
        match step.entry {
            Entry::Sentence => {
                let sentence = Node::Step(step.text.as_str().into());
                Some(graph.start(&self.path, step.line, Via::Step, &sentence))
            }
            Entry::Code { body_line } => {
                let body = graph.code.app.files.declared_at(&self.path, body_line)?;
                Some(graph.start_at_line(body, step.line))
            }
            Entry::RemovedCode => None,
        }
    }
}
