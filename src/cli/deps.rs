//! `taiti deps`.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::Args;
use itertools::Itertools;

use super::{
    Outcome,
    options::{Global, Revision, find_file},
    output::{self, Format, Table},
    phrases::count,
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    graph::{self, Graph},
    rails::{DependencyEdge, DependencyReport, FileId},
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
    let mut report = DependencyReport::of(&app, &sources);
    report.diagnostics.splice(..0, unknown);
    output::diagnostics(&report.diagnostics);

    match global.format {
        Format::Json => output::json(&report),
        Format::Dot => {
            let paths = sources.iter().map(|&file| &*app.files[file].path);
            output::text(&dot(paths, &report.edges))
        }
        Format::Table if report.edges.is_empty() => {
            let files = count(sources.len(), "file");
            output::text(&format!(
                "{files}, with no dependency on the application's classes"
            ))
        }
        format => output::text(&table(&report.edges).render(format)),
    }?;
    Ok(Outcome::Answered)
}

fn table(edges: &[DependencyEdge<'_>]) -> Table {
    let mut table = Table::new(["Place", "Constant", "Depends on", "Cycle"]);
    for edge in edges {
        let place = format!("{}:{}", edge.from, edge.line);
        let cycle = if edge.cycle { "cycle" } else { "" };
        table.row([&*place, edge.constant, edge.to, cycle]);
    }
    table
}

fn dot<'a>(sources: impl Iterator<Item = &'a str>, edges: &[DependencyEdge<'a>]) -> String {
    let (mut graph, mut nodes) = (Graph::<&str, bool>::new(), BTreeMap::new());
    for path in sources.chain(edges.iter().map(|edge| edge.to)) {
        nodes.entry(path).or_insert_with(|| graph.add_node(path));
    }
    for edge in edges {
        graph.add_edge(nodes[edge.from], nodes[edge.to], edge.cycle);
    }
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
