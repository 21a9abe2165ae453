//! The graph of the risky pairs.

use itertools::Itertools;
use petgraph::graph::NodeIndex;

use super::tables::{chance, name};
use crate::{
    cli::breaks,
    conflicts::{Assessment, Pair, Verdict, breaks::Break},
    graph::{self, Graph},
};

/// Tasks, joined where they are not known to be safe together.
pub fn graph(assessment: &Assessment) -> String {
    let mut graph = Graph::<&str, &Pair>::new();
    let nodes = assessment
        .items
        .iter()
        .map(|item| graph.add_node(&item.name))
        .collect_vec();
    for pair in assessment
        .pairs
        .iter()
        .filter(|pair| pair.is_worth_a_word())
    {
        graph.add_edge(nodes[pair.left], nodes[pair.right], pair);
    }
    let left_out = assessment.left_out.sentence();
    let note = left_out.as_deref().map(|sentence| graph.add_node(sentence));
    let node = |id: NodeIndex| {
        let with_main = assessment.breaks_with_main.get(id.index());
        let label = with_breaks(graph[id].to_owned(), with_main.map_or(&[], Vec::as_slice));
        let shape = (Some(id) == note).then(|| ("shape", "plaintext".to_owned()));
        [("label", label)].into_iter().chain(shape).collect()
    };
    let edge = |pair: &Pair| {
        let (colour, style) = match pair.verdict {
            Verdict::Conflict => ("red", "bold"),
            Verdict::Breaks => ("purple", "bold"),
            Verdict::Likely => ("darkorange", "solid"),
            _ => ("gray", "dashed"),
        };
        let label = format!(
            "{} {}\n{}",
            name(pair.verdict),
            chance(pair.probability),
            pair.files.first().map_or("", |file| &file.path)
        );
        vec![
            ("label", with_breaks(label, &pair.breaks)),
            ("color", colour.to_owned()),
            ("style", style.to_owned()),
        ]
    };
    graph::to_dot(&graph, false, node, |link| edge(link.weight()))
}

/// A label, followed by the first thing that breaks. A label has room for no more.
fn with_breaks(label: String, found: &[Break]) -> String {
    let first = breaks::sentences(found).into_iter().take(1);
    [label].into_iter().chain(first).join("\n")
}
