//! Pictures of all pairs: a page with a heat map, and a graph.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::tables::{chance, file, name, stacking};
use crate::{
    base::markup,
    cli::phrases::percent,
    conflicts::{Assessment, Pair, Verdict},
    graph::{self, Graph},
};

#[derive(Serialize)]
struct Page<'a> {
    tasks: Vec<&'a str>,
    /// For each two tasks, their place in `pairs`.
    grid: Vec<Vec<Option<usize>>>,
    pairs: Vec<Cell<'a>>,
    counts: Vec<(usize, &'static str)>,
}

#[derive(Serialize)]
struct Cell<'a> {
    left: &'a str,
    right: &'a str,
    verdict: &'static str,
    heat: f64,
    overlap: String,
    stop: String,
    note: Option<String>,
    /// Each with its chance and the two tasks' reasons.
    files: Vec<(String, String, &'a [String; 2])>,
}

/// One page with no script and nothing to fetch.
pub fn page(assessment: &Assessment) -> Result<String> {
    let tasks = assessment
        .items
        .iter()
        .map(|it| it.name.as_str())
        .collect_vec();
    let mut grid = vec![vec![None; tasks.len()]; tasks.len()];
    let mut pairs = Vec::new();
    for pair in &assessment.pairs {
        (grid[pair.left][pair.right], grid[pair.right][pair.left]) =
            (Some(pairs.len()), Some(pairs.len()));
        pairs.push(Cell {
            left: tasks[pair.left],
            right: tasks[pair.right],
            verdict: name(pair.verdict),
            heat: (pair.probability.unwrap_or(0.0) * 100.0).round() / 100.0,
            overlap: chance(pair.probability),
            stop: chance(pair.stop_probability),
            note: stacking(assessment, pair),
            files: pair
                .files
                .iter()
                .map(|it| (file(it), percent(it.probability), &it.reasons))
                .collect(),
        });
    }
    let counts = pairs
        .iter()
        .map(|it| it.verdict)
        .dedup_with_count()
        .collect();
    markup::render(
        include_str!("../templates/conflicts.html"),
        &Page {
            tasks,
            grid,
            pairs,
            counts,
        },
    )
}

/// Tasks, joined where they are not known to be safe together.
pub fn dot(assessment: &Assessment) -> String {
    let mut graph = Graph::<&str, &Pair>::new();
    let nodes = assessment
        .items
        .iter()
        .map(|it| graph.add_node(&it.name))
        .collect_vec();
    for pair in assessment
        .pairs
        .iter()
        .filter(|it| it.verdict != Verdict::Unlikely)
    {
        graph.add_edge(nodes[pair.left], nodes[pair.right], pair);
    }
    let edge = |pair: &Pair| {
        let (colour, style) = match pair.verdict {
            Verdict::Conflict => ("red", "bold"),
            Verdict::Likely => ("darkorange", "solid"),
            _ => ("gray", "dashed"),
        };
        let label = format!(
            "{} {}\n{}",
            name(pair.verdict),
            chance(pair.probability),
            pair.files.first().map_or("", |it| &it.path)
        );
        vec![
            ("label", label),
            ("color", colour.to_owned()),
            ("style", style.to_owned()),
        ]
    };
    graph::to_dot(
        &graph,
        false,
        |id| vec![("label", graph[id].to_owned())],
        |it| edge(it.weight()),
    )
}
