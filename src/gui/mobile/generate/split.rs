//! Takes a tour's golden edges in order, by the cheapest way that fits in a test: as planned, by a
//! short cut, or in a new test.

use std::collections::VecDeque;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{Options, draft::Draft};
use crate::{
    graph::{EdgeId, NodeId},
    gui::mobile::{
        augmented::{Augmented, Edge, Effect},
        walk::{Test, Walk, undone_actions},
    },
};

/// The most actions that one search for a short cut looks at, which keeps the whole job linear.
const SEARCH_LIMIT: usize = 500;

pub(super) fn split(app: &Augmented, tour: &[Test], options: &Options) -> Result<Vec<Test>> {
    let (mut draft, mut walk) = (Draft::default(), Walk::new(app));
    for planned in tour {
        // How many of the actions up to the next golden edge are undone by a later Back.
        let mut open = 0_usize;
        let undone = undone_actions(app, planned);
        let mut position = 0;
        for leg in planned.split_inclusive(|&edge| app.is_golden(edge)) {
            let Some(&goal) = leg.last().filter(|&&edge| app.is_golden(edge)) else {
                break;
            };
            open += (position..position + leg.len())
                .filter(|step| undone.contains(step))
                .count();
            position += leg.len();
            let room = options.room() - walk.steps().len();
            let fresh = options.prices.total(
                usize::from(!walk.steps().is_empty()),
                app.shortest_length(goal),
            );
            let affordable = room.min((fresh.0 / options.prices.step.0) as usize);
            let follows = can_follow(app, &walk, leg) && leg.len() <= room;
            // Inside an excursion, another way would leave the wrong screen on the back stack.
            let route = if follows && open > 0 {
                Some(leg.to_vec())
            } else if follows && leg.len() <= affordable {
                short_cut(app, &walk, goal, leg.len() - 1).or_else(|| Some(leg.to_vec()))
            } else {
                short_cut(app, &walk, goal, affordable)
            };
            if route.is_none() {
                draft.push(walk.finish())?;
            }
            route
                .unwrap_or_else(|| app.shortest_test(goal))
                .into_iter()
                .for_each(|edge| walk.take(edge));
            open -= usize::from(app.is_back(goal));
        }
        draft.push(walk.finish())?;
    }
    Ok(draft.tests)
}

/// Whether `leg`, some actions and then a golden edge, can be taken next.
fn can_follow(app: &Augmented, walk: &Walk, leg: &[EdgeId]) -> bool {
    let previous = leg
        .iter()
        .fold(walk.previous(), |previous, &edge| match app.graph[edge] {
            Edge::Action(Effect::Push) => Some(app.source(edge)),
            Edge::Action(Effect::Clear) => None,
            _ => previous,
        });
    let goal = leg[leg.len() - 1];
    let is_back = app.is_back(goal);
    app.source(leg[0]) == walk.state() && (!is_back || previous == Some(app.target(goal)))
}

/// At most `length` steps that go on from `walk` and end with `goal`.
fn short_cut(app: &Augmented, walk: &Walk, goal: EdgeId, length: usize) -> Option<Vec<EdgeId>> {
    if length > 0 && walk.can_take(goal) {
        return Some(vec![goal]);
    }
    let (state, ending) = app.approach(goal);
    let way = nearby(app, walk.state(), state, length.checked_sub(ending.len())?)?;
    Some([way, ending].concat())
}

/// Breadth first, and without the cost of a table of all states.
fn nearby(app: &Augmented, from: NodeId, to: NodeId, length: usize) -> Option<Vec<EdgeId>> {
    let mut arrivals = FxHashMap::from_iter([(from, None)]);
    let mut queue = VecDeque::from([(from, 0)]);
    let mut budget = SEARCH_LIMIT;
    while !arrivals.contains_key(&to) {
        let (state, depth) = queue.pop_front().filter(|&(_, depth)| depth < length)?;
        for &edge in &app.graph[state].actions {
            budget = budget.checked_sub(1)?;
            arrivals.entry(app.target(edge)).or_insert_with(|| {
                queue.push_back((app.target(edge), depth + 1));
                Some(edge)
            });
        }
    }
    let mut way: Vec<_> =
        std::iter::successors(arrivals[&to], |&edge| arrivals[&app.source(edge)]).collect();
    way.reverse();
    Some(way)
}
