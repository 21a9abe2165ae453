//! The paper's Algorithm 2: from each state in turn, follow edges not yet taken until there is none.
//!
//! The paper takes Back to any parent, wherever the test came from. No app does that, so here Back
//! waits until the stack allows it. Where each screen has one parent, the two agree.

use anyhow::Result;

use super::{Options, draft::Draft};
use crate::{
    graph::{EdgeId, NodeId},
    gui::mobile::{
        augmented::Augmented,
        walk::{Test, Walk},
    },
};

pub(super) fn traverse(app: &Augmented, options: &Options) -> Result<Vec<Test>> {
    let pending = app
        .graph
        .node_weights()
        .map(|exits| [&*exits.actions, &exits.loops, &exits.backs]);
    let mut cover = Cover {
        app,
        taken: vec![false; app.graph.edge_count()],
        pending: pending.collect(),
    };
    let (mut draft, mut walk) = (Draft::default(), Walk::new(app));
    for state in app.reachable() {
        while let Some(first) = [ACTIONS, LOOPS, BACKS]
            .into_iter()
            .find_map(|kind| cover.first(state, kind))
        {
            // Only an action can be out of reach, and no suite needs it.
            if app.shortest_length(first) > options.room() {
                cover.taken[first.index()] = true;
                continue;
            }
            let mut prefix = app.shortest_test(first);
            prefix.pop();
            let mut prefix = prefix.into_iter();
            while walk.steps().len() < options.room()
                && let Some(edge) = prefix
                    .next()
                    .or_else(|| cover.next(&walk, options.prioritise))
            {
                cover.taken[edge.index()] = true;
                walk.take(edge);
            }
            draft.push(walk.finish())?;
        }
    }
    let mut tests = draft.tests;
    if options.truncate {
        tests.retain_mut(|test| {
            test.truncate(
                test.iter()
                    .rposition(|&edge| app.is_golden(edge))
                    .map_or(0, |last| last + 1),
            );
            !test.is_empty()
        });
    }
    Ok(tests)
}

/// The kinds of edge, as indices of [`Cover::pending`].
const ACTIONS: usize = 0;
const LOOPS: usize = 1;
const BACKS: usize = 2;

struct Cover<'a> {
    app: &'a Augmented,
    taken: Vec<bool>,
    /// For each state and kind of edge, those from the first that may not have been taken.
    pending: Vec<[&'a [EdgeId]; 3]>,
}

impl Cover<'_> {
    /// The first edge of this kind out of `state` that no test has taken.
    fn first(&mut self, state: NodeId, kind: usize) -> Option<EdgeId> {
        let pending = &mut self.pending[state.index()][kind];
        *pending = &pending[pending
            .iter()
            .take_while(|edge| self.taken[edge.index()])
            .count()..];
        pending.first().copied()
    }

    fn next(&mut self, walk: &Walk, golden_first: bool) -> Option<EdgeId> {
        let state = walk.state();
        let backs = walk
            .previous()
            .map_or(&[][..], |parent| self.app.backs(state, parent));
        let back = backs.iter().copied().find(|edge| !self.taken[edge.index()]);
        let (golden, action) = (
            back.or(self.first(state, LOOPS)),
            self.first(state, ACTIONS),
        );
        if golden_first {
            golden.or(action)
        } else {
            action.or(golden)
        }
    }
}
