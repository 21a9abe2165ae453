//! Elements that stood together tend to move together: once a form's other fields are found
//! again, its button is likely to be near them.

use itertools::Itertools;

use super::{
    profile::Profile,
    scene::Scene,
    signals::{self, COMPANY, Signals},
};
use crate::gui::locators::element::Element;

/// Elements are company within this many steps through the tree.
const NEAR: usize = 6;

/// How many of the nearest count.
const COMPANIONS: usize = 3;

/// A companion counts as found if its best widget leads by this much.
const LEAD: f64 = 1.5;

/// Only this many widgets for each old element are worth the walk.
const LIKELY: usize = 60;

/// Fills in the signal for each old element and widget. It goes by the priors alone, so that
/// signals do not depend on the fit.
pub fn add(olds: &[Profile], scene: &Scene, signals: &mut [Vec<Signals>]) {
    let priors = signals::NAMES.map(signals::prior);
    let likeliest = |widgets: &Vec<Signals>| {
        let scores = widgets
            .iter()
            .map(|it| it.iter().zip(&priors).map(|(a, b)| a * b).sum::<f64>())
            .enumerate();
        scores
            .k_largest_by(LIKELY, |a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))
            .collect_vec()
    };
    let likely = signals.iter().map(likeliest).collect_vec();
    let found = |old: usize| match likely[old][..] {
        [(widget, best), (_, next), ..] if best - next >= LEAD => Some(widget),
        _ => None,
    };
    let stand_in =
        |old: usize, widget| &scene.elements[scene.members(olds[old].element, widget)[0]];
    for (old, signals) in signals.iter_mut().enumerate() {
        let element = olds[old].element;
        let others = (0..olds.len()).filter(|it| !olds[*it].element.is_nested_with(element));
        let others = others
            .filter_map(|it| Some((steps_between(element, olds[it].element), it, found(it)?)));
        let companions = others.filter(|it| it.0 <= NEAR).k_smallest(COMPANIONS);
        let companions = companions
            .map(|(steps, it, widget)| (steps, widget, stand_in(it, widget)))
            .collect_vec();
        for &(widget, _) in &likely[old] {
            let new = stand_in(old, widget);
            let kept = |&(steps, taken, companion): &(usize, usize, &Element)| {
                let further = steps_between(new, companion).saturating_sub(steps);
                if taken == widget {
                    0.0
                } else {
                    (-(further as f64) / NEAR as f64).exp()
                }
            };
            // With no company, there is none to have kept or left.
            signals[widget][COMPANY] = companions.iter().map(kept).reduce(f64::max).unwrap_or(0.5);
        }
    }
}

fn steps_between(a: &Element, b: &Element) -> usize {
    let shared = a.steps().zip(b.steps()).take_while(|(a, b)| a == b).count();
    a.steps().count() + b.steps().count() - 2 * shared
}
