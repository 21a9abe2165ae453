//! The graph of the risky pairs.

use itertools::Itertools;

use super::tables::{chance, name};
use crate::{
    conflicts::{Assessment, Pair, Verdict},
    graph::{self, Graph},
};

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
