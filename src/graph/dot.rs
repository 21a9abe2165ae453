//! Writes a graph in Graphviz's DOT language.

use itertools::Itertools;
use petgraph::{graph::EdgeReference, visit::EdgeRef};

use super::{Graph, NodeId};

/// DOT attributes. Values are plain text: they are quoted here, and a newline breaks a label.
pub type Attributes = Vec<(&'static str, String)>;

pub fn to_dot<N, E>(
    graph: &Graph<N, E>,
    directed: bool,
    mut node: impl FnMut(NodeId) -> Attributes,
    mut edge: impl FnMut(EdgeReference<'_, E>) -> Attributes,
) -> String {
    let (keyword, arrow) = if directed {
        ("digraph", "->")
    } else {
        ("graph", "--")
    };
    let mut dot = format!("{keyword} {{\n  rankdir=LR;\n  node [shape=box];\n");
    for id in graph.node_indices() {
        dot += &format!("  n{}{};\n", id.index(), list(&node(id)));
    }
    for reference in graph.edge_references() {
        dot += &format!(
            "  n{} {arrow} n{}{};\n",
            reference.source().index(),
            reference.target().index(),
            list(&edge(reference))
        );
    }
    dot + "}\n"
}

fn list(attributes: &Attributes) -> String {
    if attributes.is_empty() {
        return String::new();
    }
    let pairs = attributes
        .iter()
        .map(|(name, value)| format!("{name}=\"{}\"", escape(value)));
    format!(" [{}]", pairs.format(", "))
}

fn escape(text: &str) -> String {
    // Graphviz expands character entities even in quoted strings.
    let text = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
        .replace('\n', "\\n");
    text.replace(char::is_control, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_text() {
        let mut graph = Graph::<_, ()>::new();
        graph.add_node("a\"] \\N &lt;\n");
        let dot = to_dot(
            &graph,
            true,
            |id| vec![("label", graph[id].to_owned())],
            |_| vec![],
        );
        assert!(
            dot.contains(r#"n0 [label="a\"] \\N &amp;lt;\n"];"#),
            "{dot}"
        );
    }
}
