//! The cheapest walks from the start that visit every destination.
//!
//! A minimum-cost circulation enters each destination, and may restart anywhere at the price of a
//! test. It is a lower bound, but can hold islands: cycles that no test reaches. An action into each
//! island is then made compulsory and the flow mended, until none is left.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::{
    Cost, Prices,
    draft::MOST_STEPS,
    excursions::{Detour, Excursions},
};
use crate::{
    graph::{ArcId, Circulation, EdgeId, NodeId},
    gui::mobile::{
        augmented::{Augmented, Edge, Effect},
        walk::Test,
    },
};

/// Mending the flow may make new islands. After this many rounds, it may only add to what it has.
const FREE_ROUNDS: usize = 8;
/// The most arcs that the flow may look at, which takes some seconds.
const BUDGET: usize = 100_000_000;

pub(super) struct Trunk {
    pub walks: Vec<Test>,
    pub detours: Vec<Detour>,
    /// No walks by actions alone visit every destination for less.
    pub least_cost: Cost,
}

/// `None` where the work would be out of all proportion.
pub(super) fn find(app: &Augmented, excursions: &Excursions, prices: Prices) -> Option<Trunk> {
    if excursions.destinations.is_empty() {
        return Some(Trunk {
            walks: vec![Vec::new()],
            detours: Vec::new(),
            least_cost: prices.test,
        });
    }
    let mut network = Network::new(app, excursions, prices);
    let mut budget = BUDGET;
    network.flow.solve(&mut budget).then_some(())?;
    let least_cost = Cost(network.flow.cost());
    for round in 0.. {
        let mut pieces = network.pieces();
        let islands = network.islands(excursions, &pieces);
        if islands.is_empty() {
            break;
        }
        let last_resort = round >= FREE_ROUNDS;
        if last_resort {
            network
                .actions
                .iter()
                .flatten()
                .for_each(|&arc| network.flow.pin(arc));
        }
        for mut state in islands {
            while let Some(edge) = app.arrival(state) {
                network
                    .flow
                    .require(network.actions[edge.index()].expect("a shortest way has no loop"));
                let joins = pieces.union(state.index(), app.source(edge).index());
                state = app.source(edge);
                if !last_resort || (joins && pieces.equiv(state.index(), app.start.index())) {
                    break;
                }
            }
        }
        network.flow.solve(&mut budget).then_some(())?;
    }
    let steps: u64 = network.actions.iter().map(|&arc| network.uses(arc)).sum();
    let (walks, detours) = (steps <= MOST_STEPS as u64).then(|| network.unwind())?;
    Some(Trunk {
        walks,
        detours,
        least_cost,
    })
}

struct Network<'a> {
    app: &'a Augmented,
    flow: Circulation,
    /// For each action that can be of use, its arc.
    actions: Vec<Option<ArcId>>,
    /// For each reachable state, the arc that ends a test there.
    endings: Vec<Option<ArcId>>,
}

impl<'a> Network<'a> {
    fn new(app: &'a Augmented, excursions: &Excursions, prices: Prices) -> Self {
        let size = app.graph.node_count();
        // A destination is two nodes, with a compulsory arc from the way in to the way out.
        let mut way_out = (0..size).collect_vec();
        let restart = size + excursions.destinations.len();
        let mut flow = Circulation::new(restart + 1);
        for (number, state) in excursions.destinations.iter().enumerate() {
            way_out[state.index()] = size + number;
            let visit = flow.add_arc(state.index(), size + number, 0);
            flow.require(visit);
        }
        let launch = flow.add_arc(restart, app.start.index(), prices.test.0);
        flow.require(launch);
        let (mut actions, mut endings) = (vec![None; app.model.actions.len()], vec![None; size]);
        for state in app.reachable() {
            for &edge in app.graph[state]
                .actions
                .iter()
                .filter(|&&edge| app.target(edge) != state)
            {
                let arc = flow.add_arc(
                    way_out[state.index()],
                    app.target(edge).index(),
                    prices.step.0,
                );
                actions[edge.index()] = Some(arc);
            }
            endings[state.index()] = Some(flow.add_arc(way_out[state.index()], restart, 0));
        }
        Self {
            app,
            flow,
            actions,
            endings,
        }
    }

    fn uses(&self, arc: Option<ArcId>) -> u64 {
        arc.map_or(0, |arc| self.flow.flow(arc))
    }

    fn used_actions(&self) -> impl Iterator<Item = EdgeId> {
        (0..self.actions.len())
            .filter(|&index| self.uses(self.actions[index]) > 0)
            .map(EdgeId::new)
    }

    /// Which states the flow joins.
    fn pieces(&self) -> UnionFind<usize> {
        let mut pieces = UnionFind::new(self.endings.len());
        for edge in self.used_actions() {
            pieces.union(self.app.source(edge).index(), self.app.target(edge).index());
        }
        pieces
    }

    /// The state nearest to the start in each piece that no test reaches, on foot or as a detour.
    fn islands(&self, excursions: &Excursions, pieces: &UnionFind<usize>) -> Vec<NodeId> {
        let app = self.app;
        let piece = |state: NodeId| pieces.find(state.index());
        let members = app.reachable().into_group_map_by(|&state| piece(state));
        let mut keeps_stack = vec![true; self.endings.len()];
        for edge in self.used_actions() {
            keeps_stack[piece(app.source(edge))] &= app.graph[edge] == Edge::Action(Effect::Keep);
        }
        let (mut reached, mut joined) = (
            vec![false; self.endings.len()],
            vec![false; self.endings.len()],
        );
        let mut queue = vec![app.start];
        while let Some(state) = queue.pop() {
            if std::mem::replace(&mut reached[state.index()], true) {
                continue;
            }
            queue.extend(excursions.opened_from(state));
            let piece = piece(state);
            if (state == app.start || keeps_stack[piece])
                && !std::mem::replace(&mut joined[piece], true)
            {
                queue.extend(&members[&piece]);
            }
        }
        let stranded = excursions
            .destinations
            .iter()
            .filter(|state| !reached[state.index()]);
        let stranded = stranded.map(|&state| piece(state)).unique();
        // Once the others are joined, excursions from them may reach these.
        let (others, detours): (Vec<_>, Vec<_>) = stranded.partition(|piece| {
            !keeps_stack[*piece]
                || members[piece]
                    .iter()
                    .all(|&state| app.graph[state].backs.is_empty())
        });
        let islands = if others.is_empty() { detours } else { others };
        islands.iter().map(|piece| members[piece][0]).collect()
    }

    /// Hierholzer's algorithm, first from the start and then from wherever flow is left.
    fn unwind(&self) -> (Vec<Test>, Vec<Detour>) {
        let app = self.app;
        // `None` is a restart.
        let mut exits: Vec<Vec<Option<EdgeId>>> = self
            .endings
            .iter()
            .map(|&arc| vec![None; self.uses(arc) as usize])
            .collect();
        for edge in self.used_actions() {
            let uses = self.uses(self.actions[edge.index()]) as usize;
            exits[app.source(edge).index()].extend(std::iter::repeat_n(Some(edge), uses));
        }
        let mut circuit = |origin: NodeId| {
            let (mut path, mut circuit) = (Vec::<Option<EdgeId>>::new(), Vec::new());
            loop {
                let state = path.last().map_or(origin, |step| {
                    step.map_or(app.start, |edge| app.target(edge))
                });
                match exits[state.index()].pop() {
                    Some(step) => path.push(step),
                    None if path.is_empty() => return circuit.into_iter().rev().collect_vec(),
                    None => circuit.extend(path.pop()),
                }
            }
        };
        let mut main = circuit(app.start);
        // Ending with a restart leaves nothing after it to be a test of its own.
        let last_restart = main
            .iter()
            .rposition(Option::is_none)
            .expect("a test is compulsory");
        main.rotate_left(last_restart + 1);
        main.pop();
        let walks = main
            .split(Option::is_none)
            .map(|walk| walk.iter().flatten().copied().collect())
            .collect();
        let keeps_stack = |edge: &EdgeId| app.graph[*edge] == Edge::Action(Effect::Keep);
        let cycles = app
            .reachable()
            .map(|state| circuit(state).into_iter().flatten().collect_vec());
        (
            walks,
            cycles
                .filter(|cycle| !cycle.is_empty() && cycle.iter().all(keeps_stack))
                .collect(),
        )
    }
}
