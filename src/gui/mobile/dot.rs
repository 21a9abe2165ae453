//! Draws a model and its golden edges for Graphviz.

use petgraph::visit::EdgeRef;

use super::augmented::Augmented;
use crate::graph::{self, NodeId};

pub fn to_dot(app: &Augmented) -> String {
    let node = |state: NodeId| {
        let mut attributes = vec![("label", app.state(state).name.clone())];
        attributes.extend((state == app.start).then(|| ("peripheries", "2".into())));
        attributes.extend(
            app.depth(state)
                .is_none()
                .then(|| ("style", "dotted".into())),
        );
        attributes
    };
    graph::to_dot(&app.graph, true, node, |edge| {
        let edge = edge.id();
        let mut attributes = vec![("label", app.label(edge).to_owned())];
        if app.is_golden(edge) {
            attributes.extend([
                ("color", "goldenrod".into()),
                ("fontcolor", "darkgoldenrod".into()),
            ]);
            attributes.push(("style", "dashed".into()));
        }
        attributes
    })
}
