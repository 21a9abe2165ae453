//! Elements that stood together tend to move together: once a form's other fields are found
//! again, its button is likely to be near them.

use itertools::Itertools;

use super::{
    profile::Profile,
    scene::Scene,
    signals::{Signal, Signals},
};

/// Elements keep each other company within this many steps through the tree.
const NEAR: usize = 6;

/// How many of the nearest count.
const MOST_COMPANIONS: usize = 3;

/// A companion counts as found if its best widget leads by this much.
const LEAD: f64 = 1.5;

/// The signal is worked out only for this many of each old element's best widgets.
const MOST_WIDGETS: usize = 60;

/// The signal of an element that had no companion, and so has neither kept nor left one.
const NEUTRAL: f64 = 0.5;

/// Another old element that stood near, and has been found again.
struct Companion<'a> {
    old_distance: usize,
    widget: usize,
    successor: &'a Profile<'a>,
}

/// Fills in the signal for each old element and widget. It goes by the priors alone, so that
/// signals do not depend on the fit.
pub fn add(olds: &[Profile], scene: &Scene, signals: &mut [Vec<Signals>]) {
    let priors = Signals::from_fn(Signal::prior);
    let best_widgets = |widgets: &Vec<Signals>| {
        let scores = widgets
            .iter()
            .map(|signals| signals.weighted_sum(&priors))
            .enumerate();
        let order = |(left, left_score): &(usize, f64), (right, right_score): &(usize, f64)| {
            left_score.total_cmp(right_score).then(right.cmp(left))
        };
        scores.k_largest_by(MOST_WIDGETS, order).collect_vec()
    };
    let likely = signals.iter().map(best_widgets).collect_vec();
    let successor = |old: &Profile, widget| &scene.profiles[scene.members(old.element, widget)[0]];
    for ((old, widgets), signals) in olds.iter().zip(&likely).zip(signals) {
        let companion = |(other, widgets): (&Profile, &Vec<(usize, f64)>)| {
            let [(widget, best), (_, next), ..] = widgets[..] else {
                return None;
            };
            let old_distance = distance(old, other);
            let counts = best - next >= LEAD
                && old_distance <= NEAR
                && !other.element.is_nested_with(old.element);
            counts.then(|| Companion {
                old_distance,
                widget,
                successor: successor(other, widget),
            })
        };
        let companions = olds.iter().zip(&likely).filter_map(companion);
        let companions = companions
            .sorted_by_key(|companion| companion.old_distance)
            .take(MOST_COMPANIONS)
            .collect_vec();
        for &(widget, _) in widgets {
            let new = successor(old, widget);
            let closeness = |companion: &Companion| {
                let further =
                    distance(new, companion.successor).saturating_sub(companion.old_distance);
                if companion.widget == widget {
                    0.0
                } else {
                    (-(further as f64) / NEAR as f64).exp()
                }
            };
            signals[widget][Signal::Company] = companions
                .iter()
                .map(closeness)
                .reduce(f64::max)
                .unwrap_or(NEUTRAL);
        }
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
