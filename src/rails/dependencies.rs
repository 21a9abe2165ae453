//! Which of the application's files name the classes of which others, and where that runs in a circle.

use itertools::Itertools;
use serde::Serialize;

use super::{App, ConstantId, FileId};
use crate::{
    base::diagnostic::Diagnostic,
    graph::{self, Graph},
    syntax::ruby::Reference,
};

/// The first place where one file names a class of another.
pub struct Dependency<'a> {
    pub file: FileId,
    pub name: &'a str,
    pub line: u32,
}

/// The answer of `taiti deps`.
#[derive(Serialize)]
pub struct DependencyReport<'a> {
    /// What the sources depend on, in order of path.
    pub files: Vec<NeededFile<'a>>,
    pub edges: Vec<DependencyEdge<'a>>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct NeededFile<'a> {
    pub path: &'a str,
}

#[derive(Serialize)]
pub struct DependencyEdge<'a> {
    pub from: &'a str,
    pub line: u32,
    pub constant: &'a str,
    pub to: &'a str,
    /// Whether `to` leads back to `from`, through any of the application's files.
    pub cycle: bool,
}

impl<'a> DependencyReport<'a> {
    /// What `sources` depend on directly.
    pub fn of(app: &'a App, sources: &[FileId]) -> Self {
        let by_file = app
            .files
            .iter()
            .map(|(file, _)| app.dependencies(file))
            .collect_vec();
        let cycles = strong_components(&by_file);
        let mut edges = Vec::new();
        for &source in sources {
            edges.extend(
                by_file[source.index()]
                    .iter()
                    .map(|dependency| DependencyEdge {
                        from: &app.files[source].path,
                        line: dependency.line,
                        constant: dependency.name,
                        to: &app.files[dependency.file].path,
                        cycle: cycles[source.index()] == cycles[dependency.file.index()],
                    }),
            );
        }
        let needed = edges.iter().map(|edge| edge.to).sorted().dedup();
        Self {
            files: needed.map(|path| NeededFile { path }).collect(),
            edges,
            diagnostics: sources
                .iter()
                .flat_map(|&file| app.problems(file))
                .collect(),
        }
    }
}

/// A number for each file. Two files have the same one if each leads to the other.
fn strong_components(by_file: &[Vec<Dependency<'_>>]) -> Vec<usize> {
    let mut whole = Graph::<(), ()>::new();
    let nodes = by_file.iter().map(|_| whole.add_node(())).collect_vec();
    for (&from, dependencies) in nodes.iter().zip(by_file) {
        for dependency in dependencies {
            whole.add_edge(from, nodes[dependency.file.index()], ());
        }
    }
    graph::components(&whole)
}

impl App {
    /// The application's files whose classes `file` names.
    pub fn dependencies(&self, file: FileId) -> Vec<Dependency<'_>> {
        let references = self.files[file]
            .facts
            .ruby()
            .into_iter()
            .flat_map(|ruby| &ruby.references);
        let dependencies = references.filter_map(|reference| {
            let home = self.constants.home(self.referent(file, reference)?)?;
            (home != file && self.files[home].is_product()).then_some(Dependency {
                file: home,
                name: &reference.name,
                line: reference.line,
            })
        });
        dependencies
            .unique_by(|dependency| dependency.file)
            .collect()
    }

    fn referent(&self, file: FileId, reference: &Reference) -> Option<ConstantId> {
        let constants = &self.constants;
        let named =
            constants.resolve_nearest(&self.files, file, reference.scope, &reference.name)?;
        // In `module Admin; class User < User`, the name is that of the parent.
        let mut parents = constants.parents(named).iter().copied();
        let namesake = parents.find(|&parent| constants.name(parent) == reference.name);
        Some(
            namesake
                .filter(|_| constants.home(named) == Some(file))
                .unwrap_or(named),
        )
    }
}
