//! The default method: measures old elements against a page's widgets, weighs them and ranks them.

use itertools::Itertools;

use super::{
    company,
    fit::Example,
    joint::{self, Claim},
    model::Model,
    profile::Profile,
    ranking::{Candidate, Ranking, Verdict},
    scene::Scene,
    signals::Signals,
};
use crate::gui::locators::element::Element;

/// How many widgets an old element may claim. The odds of the rest are negligible.
const SHORTLIST: usize = 30;

/// How many look-alikes a recording keeps with an element.
const MOST_RIVALS: usize = 8;

/// A lead in the score for names and words that is more than noise.
const CLEAR_LEAD: f64 = 0.2;

/// What is left of the odds of a widget that is plainly another old element. It is not zero, so
/// that such widgets keep their order.
const RULED_OUT: f64 = 1e-9;

/// Old elements of one page, each measured against every widget of its new version. An old element
/// is known by its position among them, and a new one by its index in the scene.
pub struct Comparison<'a> {
    scene: &'a Scene<'a>,
    olds: Vec<Profile<'a>>,
    /// For each old element, the signals of each widget.
    signals: Vec<Vec<Signals>>,
}

impl<'a> Comparison<'a> {
    pub fn new(olds: impl IntoIterator<Item = &'a Element>, scene: &'a Scene<'a>) -> Self {
        let olds = olds.into_iter().map(Profile::new).collect_vec();
        let measure = |old| {
            (0..scene.widgets.len())
                .map(|widget| scene.measure(old, widget))
                .collect()
        };
        let mut signals = olds.iter().map(measure).collect_vec();
        company::add(&olds, scene, &mut signals);
        Self {
            scene,
            olds,
            signals,
        }
    }

    pub fn weigh(&self, model: &Model) -> Odds<'_> {
        self.weigh_unless(model, |_, _| false)
    }

    /// For when the old elements are all the look-alikes that there were, as a recording's are. A
    /// widget that is plainly one of them is then no other, wherever it stands: when a row is
    /// removed, the next takes its place but keeps its own words.
    pub fn weigh_by_identity(&self, model: &Model) -> Odds<'_> {
        self.weigh_unless(model, |old, widget| {
            self.belongs_to_another(model, old, widget)
        })
    }

    fn weigh_unless(&self, model: &Model, is_ruled_out: impl Fn(usize, usize) -> bool) -> Odds<'_> {
        let row = |(old, widgets): (usize, &Vec<Signals>)| {
            let claim = |(widget, signals)| Claim {
                widget,
                strength: model.odds(signals)
                    * if is_ruled_out(old, widget) {
                        RULED_OUT
                    } else {
                        1.0
                    },
            };
            widgets
                .iter()
                .enumerate()
                .map(claim)
                .sorted_by(strongest_first)
                .collect()
        };
        Odds {
            scene: self.scene,
            olds: &self.olds,
            rows: self.signals.iter().enumerate().map(row).collect(),
            threshold: model.threshold,
        }
    }

    /// Whether by its names and words an element is plainly another old one than `subject`.
    pub fn is_another(&self, model: &Model, subject: usize, index: usize) -> bool {
        self.belongs_to_another(model, subject, self.scene.widget_of[index])
    }

    fn belongs_to_another(&self, model: &Model, subject: usize, widget: usize) -> bool {
        // The text counts first: when two buttons trade ids, each is still the one that it says it is.
        let likeness = |old: usize, bonus: f64| {
            let signals = &self.signals[old][widget];
            (signals.read_the_same(), model.identity(signals) + bonus)
        };
        let to_beat = likeness(subject, CLEAR_LEAD);
        (0..self.olds.len()).any(|old| {
            likeness(old, 0.0) > to_beat && self.scene.has_a_mark_of(&self.olds[old], widget)
        })
    }

    fn identity(&self, model: &Model, old: usize, index: usize) -> f64 {
        model.identity(&self.signals[old][self.scene.widget_of[index]])
    }

    /// Whether by its names and words an element is plainly more like `subject` than like `other`.
    pub fn tells_apart(&self, model: &Model, [subject, other]: [usize; 2], index: usize) -> bool {
        self.identity(model, subject, index) > self.identity(model, other, index) + CLEAR_LEAD
    }

    /// Whether nothing but their places tells two elements apart, as successors of `subject`.
    pub fn are_twins(&self, model: &Model, subject: usize, [one, other]: [usize; 2]) -> bool {
        (self.identity(model, subject, one) - self.identity(model, subject, other)).abs()
            <= CLEAR_LEAD
    }

    /// What the fit learns from `answer` being the successor of `subject`.
    pub fn example(&self, subject: usize, answer: usize) -> Example {
        let mut wrong = self.signals[subject].clone();
        let right = wrong.remove(self.scene.widget_of[answer]);
        // By plain sums, so that no fitted weight has a say in what the fit sees.
        let summed = wrong
            .into_iter()
            .map(|signals| (signals.0.iter().sum::<f64>(), signals));
        let likeliest =
            summed.k_largest_by(SHORTLIST, |(left, _), (right, _)| left.total_cmp(right));
        Example {
            right,
            wrong: likeliest.map(|(_, signals)| signals).collect(),
        }
    }
}

fn strongest_first(left: &Claim, right: &Claim) -> std::cmp::Ordering {
    right.strength.total_cmp(&left.strength)
}

/// A [`Comparison`] as one model weighs it.
pub struct Odds<'a> {
    scene: &'a Scene<'a>,
    olds: &'a [Profile<'a>],
    /// For each old element, every widget, best first.
    rows: Vec<Vec<Claim>>,
    threshold: f64,
}

impl Odds<'_> {
    /// Ranks the `allowed` elements for the old element `subject`. The other old elements compete
    /// for them.
    pub fn rank(&self, subject: usize, allowed: impl Fn(usize) -> bool) -> Ranking {
        let old = &self.olds[subject];
        let is_open = |claim: &Claim| {
            self.scene.widgets[claim.widget]
                .iter()
                .any(|index| allowed(*index))
        };
        let shortlist = |old: usize| {
            self.rows[old]
                .iter()
                .copied()
                .filter(is_open)
                .take(SHORTLIST)
                .collect()
        };
        // A link and its `<span>` rightly claim the same widget.
        let competitors = self
            .olds
            .iter()
            .positions(|other| !other.element.is_nested_with(old.element));
        let claims = [subject]
            .into_iter()
            .chain(competitors)
            .map(shortlist)
            .collect_vec();
        let mut row = joint::probabilities(&claims).swap_remove(0);
        row.sort_by(strongest_first);

        let gone = 1.0 - row.iter().map(|claim| claim.strength).sum::<f64>();
        let verdict = match &row[..] {
            [best, ..] if !self.scene.has_a_mark_of(old, best.widget) => Verdict::Gone,
            [best, ..] if best.strength >= self.threshold => Verdict::Accepted,
            [_, next, ..] if next.strength > gone => Verdict::Close,
            _ => Verdict::Gone,
        };
        let candidate = |claim: &Claim| {
            let members = self.scene.members(old.element, claim.widget);
            Some(Candidate {
                index: members.into_iter().find(|index| allowed(*index))?,
                score: claim.strength,
            })
        };
        Ranking {
            candidates: row.iter().filter_map(candidate).collect(),
            verdict,
        }
    }
}

/// The elements of its own page that `subject` could later be mistaken for.
pub fn rivals(
    subject: &Element,
    elements: &[Element],
    allowed: impl Fn(&Element) -> bool,
) -> Vec<Element> {
    let scene = Scene::new(elements);
    let is_other =
        |index: usize| allowed(&elements[index]) && !elements[index].is_nested_with(subject);
    let ranking = Comparison::new([subject], &scene)
        .weigh(Model::shipped())
        .rank(0, is_other);
    let nearest = ranking.candidates.iter().take(MOST_RIVALS);
    nearest
        .map(|candidate| elements[candidate.index].clone())
        .collect()
}
