//! What the other old elements of a page say about one of them. Elements that stood together tend
//! to move together: once a form's other fields are found again, its button is likely to be near them.

use itertools::Itertools;

use super::{
    measure::REACH,
    profile::Profile,
    scene::Scene,
    signals::{Signal, Signals},
};

/// Elements keep each other company within this many steps through the tree.
const NEAR: usize = 6;

/// How many of the nearest count.
const MOST_COMPANIONS: usize = 3;

/// An old element counts as found if its best widget leads by this much.
const LEAD: f64 = 1.5;

/// A companion's signals are worked out only for this many of each old element's best widgets.
const MOST_WIDGETS: usize = 60;

/// The value of each signal where no other old element says anything.
const NEUTRAL: f64 = 0.5;

/// An old element with the widget that it is taken to have become.
#[derive(Clone, Copy)]
struct Pairing<'a> {
    old: &'a Profile<'a>,
    new: &'a Profile<'a>,
    widget: usize,
}

/// Fills in these signals for each old element and widget. It goes by the priors alone, so that
/// signals do not depend on the fit.
pub fn add(olds: &[Profile], scene: &Scene, signals: &mut [Vec<Signals>]) {
    let pair = |old: usize, widget: usize| Pairing {
        old: &olds[old],
        new: &scene.profiles[scene.members(olds[old].element, widget)[0]],
        widget,
    };
    let likely = signals.iter().map(|row| best_widgets(row)).collect_vec();
    let found = likely.iter().enumerate().filter_map(|(old, widgets)| {
        let [(widget, best), (_, next), ..] = widgets[..] else {
            return None;
        };
        (best - next >= LEAD).then(|| pair(old, widget))
    });
    let found = found.collect_vec();

    for (index, (old, row)) in olds.iter().zip(signals).enumerate() {
        let others = found
            .iter()
            .filter(|other| !other.old.element.is_nested_with(old.element))
            .collect_vec();
        let upheaval = upheaval(&others);
        for signals in row.iter_mut() {
            signals[Signal::Upheaval] = upheaval;
        }
        let companions = others
            .into_iter()
            .filter(|other| distance(old, other.old) <= NEAR)
            .sorted_by_key(|other| distance(old, other.old))
            .take(MOST_COMPANIONS)
            .collect_vec();
        for &(widget, _) in &likely[index] {
            let own = pair(index, widget);
            row[widget][Signal::Company] = own.at_best(&companions, Pairing::stays_near);
            row[widget][Signal::SameShift] = own.at_best(&companions, Pairing::moves_with);
        }
    }
}

/// The likeliest widgets with their scores, best first.
fn best_widgets(row: &[Signals]) -> Vec<(usize, f64)> {
    let priors = Signals::from_fn(Signal::prior);
    let scores = row.iter().map(|signals| signals.weighted_sum(&priors));
    let order = |(left, left_score): &(usize, f64), (right, right_score): &(usize, f64)| {
        left_score.total_cmp(right_score).then(right.cmp(left))
    };
    scores
        .enumerate()
        .k_largest_by(MOST_WIDGETS, order)
        .collect()
}

/// From 0 where the elements have stayed in place, to 1 where all are far from it.
fn upheaval(found: &[&Pairing]) -> f64 {
    let moved = |pairing: &&Pairing| {
        let (across, down) = pairing.shift();
        1.0 - (-(across.abs() + down.abs()) / (2.0 * REACH)).exp()
    };
    (NEUTRAL + found.iter().map(moved).sum::<f64>()) / (found.len() + 1) as f64
}

impl Pairing<'_> {
    /// The best agreement with a companion. There is none with one that claims the same widget.
    fn at_best(&self, companions: &[&Self], agreement: fn(&Self, &Self) -> f64) -> f64 {
        let each = companions.iter().map(|companion| {
            if companion.widget == self.widget {
                0.0
            } else {
                agreement(self, companion)
            }
        });
        each.reduce(f64::max).unwrap_or(NEUTRAL)
    }

    fn stays_near(&self, other: &Self) -> f64 {
        let further = distance(self.new, other.new).saturating_sub(distance(self.old, other.old));
        (-(further as f64) / NEAR as f64).exp()
    }

    fn moves_with(&self, other: &Self) -> f64 {
        let ((own_across, own_down), (across, down)) = (self.shift(), other.shift());
        (-(own_across - across).hypot(own_down - down) / REACH).exp()
    }

    /// How many pixels the element has moved to the right, and down.
    fn shift(&self) -> (f64, f64) {
        let (old, new) = (self.old.element, self.new.element);
        (new.x - old.x, new.y - old.y)
    }
}

/// The number of steps through the tree from one element to the other.
fn distance(one: &Profile, other: &Profile) -> usize {
    let shared = one
        .steps
        .iter()
        .zip(&other.steps)
        .take_while(|(one, other)| one == other)
        .count();
    one.steps.len() + other.steps.len() - 2 * shared
}
