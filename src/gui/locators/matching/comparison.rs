//! The default method: measures old elements against a page's widgets, weighs them and ranks them.

use itertools::Itertools;

use super::{
    company, joint,
    model::{Example, Model},
    profile::Profile,
    ranking::{Candidate, Ranking, Verdict},
    scene::Scene,
    signals,
};
use crate::gui::locators::element::Element;

/// How many widgets an old element may claim. The odds of the rest are negligible.
const SHORTLIST: usize = 30;

/// How many look-alikes a recording keeps with an element.
const RIVALS: usize = 8;

/// A lead in the score for names and words that is more than noise.
const PLAINLY: f64 = 0.2;

/// Old elements of one page, each measured against every widget of its new version.
pub struct Comparison<'a> {
    scene: &'a Scene<'a>,
    olds: Vec<Profile<'a>>,
    /// For each old element, the signals of each widget.
    signals: Vec<Vec<signals::Signals>>,
}

impl<'a> Comparison<'a> {
    pub fn new(olds: impl IntoIterator<Item = &'a Element>, scene: &'a Scene<'a>) -> Self {
        let olds: Vec<_> = olds.into_iter().map(Profile::new).collect();
        let measure = |old| {
            (0..scene.widgets.len())
                .map(|widget| scene.measure(old, widget))
                .collect()
        };
        let mut signals: Vec<_> = olds.iter().map(measure).collect();
        company::add(&olds, scene, &mut signals);
        Self {
            scene,
            olds,
            signals,
        }
    }

    pub fn weigh(&self, model: &Model) -> Odds<'_> {
        self.weigh_by(model, |_, _| 1.0)
    }

    /// For when the old elements are all the look-alikes that there were, as a recording's are. A
    /// widget that is plainly one of them is then no other, wherever it stands: when a row is
    /// removed, the next takes its place but keeps its own words.
    pub fn weigh_by_identity(&self, model: &Model) -> Odds<'_> {
        // Not zero, so that they keep their order when they are shown.
        self.weigh_by(model, |old, widget| {
            if self.is_another(model, old, widget) {
                1e-9
            } else {
                1.0
            }
        })
    }

    fn weigh_by(&self, model: &Model, factor: impl Fn(usize, usize) -> f64) -> Odds<'_> {
        let row = |(old, widgets): (usize, &Vec<signals::Signals>)| {
            let odds = widgets
                .iter()
                .enumerate()
                .map(|(widget, it)| (widget, model.odds(it) * factor(old, widget)));
            odds.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect()
        };
        let rows = self.signals.iter().enumerate().map(row).collect();
        Odds {
            scene: self.scene,
            olds: &self.olds,
            rows,
            threshold: model.threshold,
        }
    }

    /// Whether by its names and words an element is plainly another old one than `subject`.
    pub fn is_stranger(&self, model: &Model, subject: usize, index: usize) -> bool {
        self.is_another(model, subject, self.scene.widget_of[index])
    }

    fn is_another(&self, model: &Model, subject: usize, widget: usize) -> bool {
        // When two buttons trade ids, each is still the one that it says it is.
        let standing = |old: usize, handicap: f64| {
            let signals = &self.signals[old][widget];
            (
                signals::reads_the_same(signals),
                model.identity(signals) + handicap,
            )
        };
        let least = standing(subject, PLAINLY);
        (0..self.olds.len()).any(|old| {
            standing(old, 0.0) > least && self.scene.has_a_mark_of(&self.olds[old], widget)
        })
    }

    /// Whether by its names and words an element is plainly more like `subject` than like `other`.
    pub fn tells_apart(&self, model: &Model, [subject, other]: [usize; 2], index: usize) -> bool {
        let identity = |old: usize| model.identity(&self.signals[old][self.scene.widget_of[index]]);
        identity(subject) > identity(other) + PLAINLY
    }

    /// Whether nothing but their places tells two elements apart, as successors of `subject`.
    pub fn are_twins(&self, model: &Model, subject: usize, elements: [usize; 2]) -> bool {
        let [a, b] =
            elements.map(|it| model.identity(&self.signals[subject][self.scene.widget_of[it]]));
        (a - b).abs() <= PLAINLY
    }

    /// What the fit learns from `answer` being the successor of `subject`.
    pub fn example(&self, subject: usize, answer: usize) -> Example {
        let mut wrong = self.signals[subject].clone();
        let right = wrong.remove(self.scene.widget_of[answer]);
        // By plain sums, so that no fitted weight has a say in what the fit sees.
        let sum = |it: &signals::Signals| it.iter().sum::<f64>();
        Example {
            right,
            wrong: wrong
                .into_iter()
                .k_largest_by(SHORTLIST, |a, b| sum(a).total_cmp(&sum(b)))
                .collect(),
        }
    }
}

/// A [`Comparison`] as one model weighs it.
pub struct Odds<'a> {
    scene: &'a Scene<'a>,
    olds: &'a [Profile<'a>],
    /// For each old element, every widget, best first.
    rows: Vec<Vec<joint::Claim>>,
    threshold: f64,
}

impl Odds<'_> {
    /// Ranks the `allowed` elements for the old element `subject`. The other old elements compete
    /// for them.
    pub fn rank(&self, subject: usize, allowed: impl Fn(usize) -> bool) -> Ranking {
        let is_open =
            |(widget, _): &joint::Claim| self.scene.widgets[*widget].iter().any(|it| allowed(*it));
        // A link and its `<span>` rightly claim the same widget.
        let competes = |old: &usize| {
            !self.olds[*old]
                .element
                .is_nested_with(self.olds[subject].element)
        };
        let olds = [subject]
            .into_iter()
            .chain((0..self.olds.len()).filter(competes));
        let claims: Vec<_> = olds
            .map(|old| {
                self.rows[old]
                    .iter()
                    .copied()
                    .filter(is_open)
                    .take(SHORTLIST)
                    .collect()
            })
            .collect();
        let mut row = joint::probabilities(&claims).swap_remove(0);
        row.sort_by(|a, b| b.1.total_cmp(&a.1));

        let old = &self.olds[subject];
        let probability = |rank: usize| row.get(rank).map_or(0.0, |it| it.1);
        let is_recognizable = |(widget, _): &joint::Claim| self.scene.has_a_mark_of(old, *widget);
        let gone = 1.0 - row.iter().map(|it| it.1).sum::<f64>();
        let verdict = match row.first() {
            Some(best) if is_recognizable(best) && best.1 >= self.threshold => Verdict::Accepted,
            Some(best) if is_recognizable(best) && probability(1) > gone => Verdict::Close,
            _ => Verdict::Gone,
        };
        let candidate = |&(widget, score): &joint::Claim| {
            let index = self
                .scene
                .members(old.element, widget)
                .into_iter()
                .find(|it| allowed(*it))?;
            Some(Candidate { index, score })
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
    ranking
        .candidates
        .iter()
        .take(RIVALS)
        .map(|it| elements[it.index].clone())
        .collect()
}
