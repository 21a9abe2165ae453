//! `taiti deps`.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::Args;
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::{
    Outcome,
    options::{Global, Revision, find_file},
    output::{self, Format, Table},
    phrases::count,
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    graph::{self, Graph},
    rails::{App, FileId},
};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  taiti deps app/models/student.rb\n  taiti deps --format dot | dot -Tsvg > deps.svg"
)]
pub struct Arguments {
    #[command(flatten)]
    revision: Revision,

    /// Show what these depend on directly [default: all of the application's Ruby]
    #[arg(value_name = "FILE")]
    files: Vec<String>,
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    global.format.require(&[
        Format::Table,
        Format::Json,
        Format::Markdown,
        Format::Csv,
        Format::Dot,
    ])?;
    let workspace = global.workspace()?;
    let app = arguments.revision.app(workspace)?;
    let (found, unknown): (Vec<_>, Vec<_>) = arguments
        .files
        .iter()
        .map(|typed| find_file(workspace, &app, typed))
        .partition_result();
    let mut unknown = unknown.into_iter();
    if found.is_empty()
        && let Some(error) = unknown.next()
    {
        return Err(error);
    }
    let all = || {
        app.files
            .iter()
            .filter(|(_, file)| file.is_application && file.path.ends_with(".rb"))
            .map(|(id, _)| id)
            .collect()
    };
    let sources: Vec<FileId> = if found.is_empty() {
        all()
    } else {
        found.into_iter().sorted().dedup().collect()
    };
    let unknown =
        unknown.map(|error| Diagnostic::new(DiagnosticKind::UnknownFile, error.to_string()));
    let diagnostics: Vec<_> = unknown
        .chain(sources.iter().flat_map(|&file| app.problems(file)))
        .collect();
    output::diagnostics(&diagnostics);

    let edges = edges(&app, &sources);
    match global.format {
        Format::Json => {
            let files = edges
                .iter()
                .map(|it| it.to)
                .sorted()
                .dedup()
                .map(|path| json!({ "path": path }));
            output::json(
                &json!({ "files": files.collect_vec(), "edges": edges, "diagnostics": diagnostics }),
            )
        }
        Format::Dot => output::text(&dot(
            sources.iter().map(|&file| &*app.files[file].path),
            &edges,
        )),
        Format::Table if edges.is_empty() => {
            let files = count(sources.len(), "file");
            output::text(&format!(
                "{files}, with no dependency on the application's classes"
            ))
        }
        format => {
            let mut table = Table::new(["Place", "Constant", "Depends on", "Cycle"]);
            for Edge {
                from,
                line,
                constant,
                to,
                cycle,
            } in edges
            {
                table.row([
                    &*format!("{from}:{line}"),
                    constant,
                    to,
                    if cycle { "cycle" } else { "" },
                ]);
            }
            output::text(&table.render(format))
        }
    }?;
    Ok(Outcome::Answered)
}

#[derive(Serialize)]
struct Edge<'a> {
    from: &'a str,
    line: u32,
    constant: &'a str,
    to: &'a str,
    cycle: bool,
}

/// Whether an edge is on a cycle depends on the whole application.
fn edges<'a>(app: &'a App, sources: &[FileId]) -> Vec<Edge<'a>> {
    let dependencies = app
        .files
        .iter()
        .map(|(id, _)| app.dependencies(id))
        .collect_vec();
    let mut whole = Graph::<(), ()>::new();
    let nodes = dependencies
        .iter()
        .map(|_| whole.add_node(()))
        .collect_vec();
    for (&from, own) in nodes.iter().zip(&dependencies) {
        whole.extend_with_edges(own.iter().map(|it| (from, nodes[it.file.index()], ())));
    }
    let component = graph::components(&whole);
    let all = sources
        .iter()
        .flat_map(|&from| dependencies[from.index()].iter().map(move |to| (from, to)));
    all.map(|(from, to)| Edge {
        from: &app.files[from].path,
        line: to.line,
        constant: to.name,
        to: &app.files[to.file].path,
        cycle: component[from.index()] == component[to.file.index()],
    })
    .collect()
}

fn dot<'a>(sources: impl Iterator<Item = &'a str>, edges: &[Edge<'a>]) -> String {
    let (mut graph, mut nodes) = (Graph::<&str, bool>::new(), BTreeMap::new());
    for path in sources.chain(edges.iter().map(|it| it.to)) {
        nodes.entry(path).or_insert_with(|| graph.add_node(path));
    }
    graph.extend_with_edges(
        edges
            .iter()
            .map(|it| (nodes[it.from], nodes[it.to], it.cycle)),
    );
    let cycle = vec![("color", "red".to_owned()), ("label", "cycle".to_owned())];
    let label = |node| vec![("label", str::to_owned(graph[node]))];
    graph::to_dot(&graph, true, label, |edge| {
        if *edge.weight() {
            cycle.clone()
        } else {
            Vec::new()
        }
    })
}
