//! A* over whole suites, for models small enough to search.

use std::{cmp::Reverse, collections::BinaryHeap};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Cost, Options};
use crate::{
    graph::{EdgeId, NodeId},
    gui::mobile::{
        augmented::{Augmented, Edge, Effect},
        walk::Test,
    },
};

/// The most jobs that are searched. Each is a bit of [`Position::done`].
const MOST_JOBS: usize = 32;
/// The most moves that are tried, which takes some tens of milliseconds.
const BUDGET: usize = 400_000;

pub(super) struct Found {
    /// The cheapest suite, if the search ended and it beats the one that was known.
    pub tests: Option<Vec<Test>>,
    pub lower_bound: Cost,
}

/// Looks for a suite cheaper than `known`. `None` where the model is too large.
pub(super) fn search(app: &Augmented, options: &Options, known: Cost) -> Option<Found> {
    let search = Search::new(app, options)?;
    let first = Position {
        state: app.start,
        stack: Vec::new(),
        done: 0,
        length: 0,
    };
    let mut cheapest = FxHashMap::default();
    let mut queue = BinaryHeap::from([(Reverse(Cost::ZERO), options.prices.test, 0)]);
    // Each position with the number of the one before it, and the move between them.
    let mut trail = vec![(first, 0, Move::Restart)];
    let (mut tried, mut lower_bound) = (0, Cost::ZERO);
    while let Some((Reverse(estimate), cost, number)) = queue.pop() {
        lower_bound = lower_bound.max(estimate);
        let position = trail[number].0.clone();
        if position.done.count_ones() as usize == search.jobs.len() {
            return Some(Found {
                tests: Some(search.retrace(&trail, number)),
                lower_bound: cost,
            });
        }
        if tried > BUDGET {
            return Some(Found {
                tests: None,
                lower_bound,
            });
        }
        if cheapest.get(&position).is_some_and(|&least| least < cost) {
            continue;
        }
        for choice in search.moves(&position) {
            tried += 1;
            let Some((next, price)) = search.apply(&position, choice) else {
                continue;
            };
            let cost = Cost(cost.0 + price.0);
            let estimate = Cost(cost.0 + search.still_to_pay(&next).0);
            if estimate < known && cheapest.get(&next).is_none_or(|&least| cost < least) {
                cheapest.insert(next.clone(), cost);
                queue.push((Reverse(estimate), cost, trail.len()));
                trail.push((next, number, choice));
            }
        }
    }
    Some(Found {
        tests: None,
        lower_bound: known,
    })
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    state: NodeId,
    /// The states that Back can return to.
    stack: Vec<NodeId>,
    done: u32,
    /// The steps of this test so far, or 0 where they are not limited.
    length: usize,
}

#[derive(Clone, Copy)]
enum Move {
    Action(EdgeId),
    Job(usize),
    Restart,
}

struct Search<'a> {
    app: &'a Augmented,
    options: &'a Options,
    /// Golden edges that are taken together. Only a limit on steps can part the loops of a state.
    jobs: Vec<Vec<EdgeId>>,
}

impl<'a> Search<'a> {
    fn new(app: &'a Augmented, options: &'a Options) -> Option<Self> {
        let size = if options.max_steps.is_some() {
            1
        } else {
            usize::MAX
        };
        let exits = app.graph.node_weights();
        let jobs = exits.flat_map(|exits| exits.loops.chunks(size).chain(exits.backs.chunks(1)));
        let jobs = jobs.take(MOST_JOBS + 1).map(<[_]>::to_vec).collect_vec();
        (jobs.len() <= MOST_JOBS).then_some(Self { app, options, jobs })
    }

    fn is_back(&self, job: usize) -> bool {
        self.app.is_back(self.jobs[job][0])
    }

    fn ends(&self, job: usize) -> (NodeId, NodeId) {
        (
            self.app.source(self.jobs[job][0]),
            self.app.target(self.jobs[job][0]),
        )
    }

    fn left(&self, position: &Position) -> impl Iterator<Item = usize> + use<> {
        let done = position.done;
        (0..self.jobs.len()).filter(move |job| done & (1 << job) == 0)
    }

    fn moves(&self, position: &Position) -> Vec<Move> {
        let state = position.state;
        // A state's loops are alike, so only their number matters.
        let next_loop = self
            .left(position)
            .find(|&job| !self.is_back(job) && self.ends(job).0 == state);
        if let Some(job) = next_loop.filter(|_| self.options.max_steps.is_none()) {
            return vec![Move::Job(job)];
        }
        // A Back that is done already is still a way to travel.
        let way_back = position.stack.last().map(|&previous| (state, previous));
        let backs = (0..self.jobs.len())
            .filter(|&job| self.is_back(job) && Some(self.ends(job)) == way_back);
        let actions = self.app.graph[state]
            .actions
            .iter()
            .map(|&edge| Move::Action(edge));
        backs
            .chain(next_loop)
            .map(Move::Job)
            .chain(actions)
            .chain([Move::Restart])
            .collect()
    }

    /// The next position and the price of reaching it, unless the test would be too long.
    fn apply(&self, position: &Position, choice: Move) -> Option<(Position, Cost)> {
        let mut next = position.clone();
        let edges = match &choice {
            Move::Restart => {
                let next = Position {
                    state: self.app.start,
                    stack: Vec::new(),
                    done: position.done,
                    length: 0,
                };
                return Some((next, self.options.prices.test));
            }
            Move::Action(edge) => std::slice::from_ref(edge),
            Move::Job(job) => {
                next.done |= 1 << job;
                &self.jobs[*job]
            }
        };
        let can_return = || {
            (0..self.jobs.len()).any(|job| self.is_back(job) && self.ends(job).1 == position.state)
        };
        match self.app.graph[edges[0]] {
            Edge::Action(Effect::Push) if can_return() => next.stack.push(position.state),
            Edge::Action(Effect::Push | Effect::Clear) => next.stack.clear(),
            Edge::Back { .. } => _ = next.stack.pop(),
            Edge::Action(Effect::Keep) | Edge::Loop { .. } => {}
        }
        next.state = self.app.target(edges[0]);
        next.length += self.options.max_steps.map_or(0, |_| edges.len());
        (next.length <= self.options.room())
            .then(|| (next, self.options.prices.total(0, edges.len())))
    }

    /// Never too much: the golden edges left, a step before each Back unless the stack may hold it
    /// already, and a step into each state with loops left that no such step enters.
    fn still_to_pay(&self, position: &Position) -> Cost {
        let (backs, loops): (Vec<_>, Vec<_>) =
            self.left(position).partition(|&job| self.is_back(job));
        let mut steps = 0;
        for &job in &backs {
            steps += if position.stack.contains(&self.ends(job).1) {
                1
            } else {
                2
            };
        }
        steps += loops.iter().map(|&job| self.jobs[job].len()).sum::<usize>();
        let entered = |state: &NodeId| {
            [position.state, self.app.start].contains(state)
                || backs
                    .iter()
                    .any(|&job| <[_; 2]>::from(self.ends(job)).contains(state))
        };
        steps += loops
            .iter()
            .map(|&job| self.ends(job).0)
            .dedup()
            .filter(|state| !entered(state))
            .count();
        let room = self.options.room();
        self.options.prices.total(
            steps.saturating_sub(room - position.length).div_ceil(room),
            steps,
        )
    }

    fn retrace(&self, trail: &[(Position, usize, Move)], last: usize) -> Vec<Test> {
        let numbers =
            std::iter::successors(Some(last), |&number| (number > 0).then(|| trail[number].1));
        let mut tests = vec![];
        let mut test = Vec::new();
        for number in numbers {
            match trail[number].2 {
                Move::Action(edge) => test.push(edge),
                Move::Job(job) => test.extend(self.jobs[job].iter().rev()),
                Move::Restart => tests.push(test.drain(..).rev().collect_vec()),
            }
        }
        tests
            .into_iter()
            .rev()
            .filter(|test| !test.is_empty())
            .collect()
    }
}
