//! The paper's baseline: a depth-first search over every edge. Each path that ends at a state seen
//! before, or at a dead end, is a test.

use anyhow::Result;

use super::{Options, draft::Draft};
use crate::{
    graph::NodeId,
    gui::mobile::{
        augmented::{Augmented, Edge},
        walk::{Test, Walk},
    },
};

pub(super) fn traverse(app: &Augmented, options: &Options) -> Result<Vec<Test>> {
    let exits = |state: NodeId| {
        let exits = &app.graph[state];
        exits
            .actions
            .iter()
            .chain(&exits.backs)
            .chain(&exits.loops)
            .copied()
    };
    let mut seen = vec![false; app.graph.node_count()];
    seen[app.start.index()] = true;
    let (mut draft, mut path, mut open) = (Draft::default(), Vec::new(), vec![exits(app.start)]);
    while let Some(edges) = open.last_mut() {
        let Some(edge) = edges.next() else {
            open.pop();
            path.pop();
            continue;
        };
        let target = app.target(edge);
        let is_action = matches!(app.graph[edge], Edge::Action(_));
        if is_action
            && exits(target).next().is_some()
            && !std::mem::replace(&mut seen[target.index()], true)
        {
            path.push(edge);
            open.push(exits(target));
            continue;
        }
        // The search's path may be too long, or have the wrong screen on the back stack.
        let mut walk = Walk::new(app);
        if path.len() < options.room()
            && path.iter().chain([&edge]).all(|&step| walk.try_take(step))
        {
            draft.push(walk.finish())?;
        } else if app.shortest_length(edge) <= options.room() {
            draft.push(app.shortest_test(edge))?;
        }
    }
    Ok(draft.tests)
}
