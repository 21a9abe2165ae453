//! `taiti deps`.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use clap::Args;
use itertools::Itertools;
use petgraph::visit::EdgeRef;
use serde_json::json;

use super::{
    Outcome,
    options::{Global, Revision, count},
    output::{self, Format, Table},
};
use crate::{
    diagnostic::Diagnostic,
    graph::{self, Graph, NodeId},
    rails::{App, FileId},
    text::nearest,
    workspace::Workspace,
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
    global.format.require(&[Format::Table, Format::Json, Format::Markdown, Format::Csv, Format::Dot])?;
    let workspace = global.workspace()?;
    let app = arguments.revision.app(workspace)?;
    let (found, unknown): (Vec<_>, Vec<_>) =
        arguments.files.iter().map(|typed| find_file(workspace, &app, typed)).partition_result();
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
    let sources: Vec<FileId> =
        if found.is_empty() { all() } else { found.into_iter().sorted().dedup().collect() };
    let unknown = unknown.map(|error| Diagnostic::new("unknown_file", error.to_string()));
    let diagnostics: Vec<_> = unknown.chain(sources.iter().flat_map(|&file| app.problems(file))).collect();
    output::diagnostics(&diagnostics);

    // Whether an edge is on a cycle depends on the whole application.
    let mut whole = Graph::new();
    let nodes: Vec<NodeId> = app.files.iter().map(|(id, _)| whole.add_node(id)).collect();
    for (id, _) in app.files.iter() {
        app.dependencies(id)
            .into_iter()
            .for_each(|it| _ = whole.add_edge(nodes[id.index()], nodes[it.file.index()], it));
    }
    let component = graph::components(&whole);
    let path = |file: FileId| &*app.files[file].path;
    let edges = whole.edge_references().filter(|edge| sources.binary_search(&whole[edge.source()]).is_ok());
    let edges = edges
        .map(|it| {
            (
                whole[it.source()],
                it.weight(),
                component[it.source().index()] == component[it.target().index()],
            )
        })
        .collect_vec();

    match global.format {
        Format::Json => output::json(&json!({
            "files": edges.iter().map(|(_, to, _)| path(to.file)).sorted().dedup().map(|path| json!({ "path": path })).collect_vec(),
            "edges": edges.iter().map(|(from, to, cycle)| {
                json!({ "from": path(*from), "line": to.line, "constant": to.name, "to": path(to.file), "cycle": cycle })
            }).collect_vec(),
            "diagnostics": diagnostics,
        })),
        Format::Dot => {
            let (mut shown, mut ids) = (Graph::new(), BTreeMap::new());
            for file in sources.iter().copied().chain(edges.iter().map(|(_, to, _)| to.file)) {
                ids.entry(file).or_insert_with(|| shown.add_node(file));
            }
            edges.iter().for_each(|(from, to, cycle)| _ = shown.add_edge(ids[from], ids[&to.file], *cycle));
            let mark = |cycle: bool| {
                if cycle {
                    vec![("color", "red".to_owned()), ("label", "cycle".to_owned())]
                } else {
                    Vec::new()
                }
            };
            output::text(&graph::to_dot(
                &shown,
                true,
                |id| vec![("label", path(shown[id]).to_owned())],
                |edge| mark(*edge.weight()),
            ))
        }
        Format::Table if edges.is_empty() => output::text(&format!(
            "{}, with no dependency on the application's classes",
            count(sources.len(), "file")
        )),
        format => {
            let mut table = Table::new(["Place", "Constant", "Depends on", "Cycle"]);
            for (from, to, cycle) in &edges {
                table.row([
                    &*format!("{}:{}", path(*from), to.line),
                    to.name,
                    path(to.file),
                    if *cycle { "cycle" } else { "" },
                ]);
            }
            output::text(&table.render(format))
        }
    }?;
    Ok(Outcome::Answered)
}

pub fn find_file(workspace: &Workspace, app: &App, typed: &str) -> Result<FileId> {
    workspace.readings(typed).iter().find_map(|path| app.files.find(path)).ok_or_else(|| {
        let similar = nearest(typed, app.files.iter().map(|(_, file)| &*file.path)).unwrap_or_default();
        anyhow!("there is no file {typed}; did you mean {similar}?")
    })
}
