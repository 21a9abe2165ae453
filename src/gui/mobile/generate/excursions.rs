//! Excursions: an action that opens a screen, the work there, and the Back that must be tested.
//!
//! Each Back edge costs two steps in any suite, and excursions nest. So a test that reaches a state
//! can serve every screen that opens from it, however indirectly, at no further cost.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Cost, Options};
use crate::{
    graph::{self, EdgeId, Graph, NodeId},
    gui::mobile::{augmented::Augmented, walk::Test},
};

pub(super) struct Excursions<'a> {
    app: &'a Augmented,
    /// For each state, the Back edges that return to it.
    returns: Vec<Vec<EdgeId>>,
    /// The states, other than the start, that tests must travel to. Excursions reach the rest.
    pub destinations: Vec<NodeId>,
}

/// A closed walk that leaves the back stack alone, so that it fits inside an excursion.
pub(super) type Detour = Vec<EdgeId>;

impl<'a> Excursions<'a> {
    pub fn new(app: &'a Augmented) -> Self {
        let size = app.graph.node_count();
        let mut returns = vec![Vec::new(); size];
        let mut opens = Graph::<(), ()>::new();
        (0..size).for_each(|_| _ = opens.add_node(()));
        for edge in app.golden_edges().filter(|&edge| app.is_back(edge)) {
            returns[app.target(edge).index()].push(edge);
            opens.add_edge(app.target(edge), app.source(edge), ());
        }
        // States that open each other need one visit between them, and none if another opens them.
        let group = graph::components(&opens);
        let mut served = vec![false; size];
        served[group[app.start.index()]] = true;
        for edge in opens.raw_edges() {
            let (from, to) = (group[edge.source().index()], group[edge.target().index()]);
            served[to] |= from != to;
        }
        let has_work = |state: &NodeId| {
            !app.graph[*state].loops.is_empty() || !returns[state.index()].is_empty()
        };
        let is_first = |state: &NodeId| !std::mem::replace(&mut served[group[state.index()]], true);
        let destinations = app.reachable().filter(has_work).filter(is_first).collect();
        Self {
            app,
            returns,
            destinations,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.returns.iter().all(Vec::is_empty)
    }

    /// The states that an excursion from `state` opens.
    pub fn opened_from(&self, state: NodeId) -> impl Iterator<Item = NodeId> {
        self.returns[state.index()]
            .iter()
            .map(|&back| self.app.source(back))
    }

    /// Any suite has a step for each golden edge, one before each Back, and one into each destination.
    pub fn lower_bound(&self, options: &Options) -> Cost {
        let backs: usize = self.returns.iter().map(Vec::len).sum();
        let steps = self.app.golden_edges().len() + backs + self.destinations.len();
        options.prices.total(steps.div_ceil(options.room()), steps)
    }

    /// Adds every golden edge to `walks`, which with `detours` must visit every destination.
    pub fn expand(&self, walks: &[Test], detours: &[Detour]) -> Vec<Test> {
        let Nesting {
            carrier,
            mut detour_at,
        } = self.nest(walks, detours);
        let mut served = vec![false; self.returns.len()];
        enum Task {
            Take(EdgeId),
            Serve(NodeId),
        }
        let visit = |&edge: &EdgeId| [Task::Take(edge), Task::Serve(self.app.target(edge))];
        let expand = |walk: &Test| {
            let mut test = Vec::new();
            let mut tasks: Vec<_> = walk
                .iter()
                .flat_map(visit)
                .rev()
                .chain([Task::Serve(self.app.start)])
                .collect();
            while let Some(task) = tasks.pop() {
                match task {
                    Task::Take(edge) => test.push(edge),
                    Task::Serve(state) if std::mem::replace(&mut served[state.index()], true) => {}
                    Task::Serve(state) => {
                        test.extend(&self.app.graph[state].loops);
                        tasks.extend(
                            detour_at
                                .remove(&state)
                                .unwrap_or_default()
                                .iter()
                                .flat_map(visit)
                                .rev(),
                        );
                        for &back in self.returns[state.index()].iter().rev() {
                            let opened = self.app.source(back);
                            tasks.push(Task::Take(back));
                            tasks.extend(
                                (carrier[opened.index()] == Some(back))
                                    .then_some(Task::Serve(opened)),
                            );
                            tasks.push(Task::Take(self.app.approach(back).1[0]));
                        }
                    }
                }
            }
            test
        };
        walks.iter().map(expand).collect()
    }

    /// Breadth first, which keeps the back stack shallow and tests easy to cut.
    fn nest(&self, walks: &[Test], detours: &[Detour]) -> Nesting {
        let app = self.app;
        let mut nesting = Nesting {
            carrier: vec![None; self.returns.len()],
            detour_at: FxHashMap::default(),
        };
        let mut waiting: FxHashMap<_, _> = FxHashMap::default();
        for detour in detours {
            waiting.extend(
                detour
                    .iter()
                    .enumerate()
                    .map(|(position, &edge)| (app.source(edge), (detour, position))),
            );
        }
        let mut reached = vec![false; self.returns.len()];
        let on_trunk = [app.start]
            .into_iter()
            .chain(walks.iter().flatten().map(|&edge| app.target(edge)));
        let mut queue: VecDeque<_> = on_trunk.map(|state| (state, None)).collect();
        while let Some((state, carrier)) = queue.pop_front() {
            if std::mem::replace(&mut reached[state.index()], true) {
                continue;
            }
            nesting.carrier[state.index()] = carrier;
            if let Some((detour, position)) = waiting.remove(&state) {
                nesting
                    .detour_at
                    .insert(state, [&detour[position..], &detour[..position]].concat());
                for &edge in detour {
                    waiting.remove(&app.target(edge));
                    queue.push_front((app.target(edge), None));
                }
            }
            queue.extend(
                self.returns[state.index()]
                    .iter()
                    .map(|&back| (app.source(back), Some(back))),
            );
        }
        nesting
    }
}

struct Nesting {
    /// For each state that only excursions reach, the Back edge of the one that serves it.
    carrier: Vec<Option<EdgeId>>,
    detour_at: FxHashMap<NodeId, Detour>,
}
