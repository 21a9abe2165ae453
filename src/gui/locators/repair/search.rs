//! Ranks today's page for a recorded element, with what only a recording knows: the element's
//! look-alikes, and what the test does with it.

use crate::gui::locators::{
    element::Element,
    matching::{Comparison, Method, Model, Ranking, Scene, Verdict, paper},
    recording::Use,
    run::Lookup,
};

/// A twin that is less likely than this is no reason to doubt.
const NEGLIGIBLE: f64 = 0.02;

pub struct Search<'a> {
    pub scene: &'a Scene<'a>,
    method: Method,
    lookup: &'a Lookup,
    recorded: &'a Use,
    /// The recorded element comes first, and then its rivals.
    comparison: Comparison<'a>,
}

impl<'a> Search<'a> {
    pub fn new(method: Method, lookup: &'a Lookup, recorded: &'a Use, scene: &'a Scene) -> Self {
        let comparison = Comparison::new(
            [&recorded.element].into_iter().chain(&recorded.rivals),
            scene,
        );
        Self {
            scene,
            method,
            lookup,
            recorded,
            comparison,
        }
    }

    /// Leaves out the elements at the `rejected` XPaths, and those nested with them.
    pub fn rank(&self, rejected: &[String]) -> Ranking {
        let (model, old, elements) = (
            Model::shipped(),
            &self.recorded.element,
            self.scene.elements,
        );
        let rejected: Vec<_> = elements
            .iter()
            .filter(|it| rejected.contains(&it.xpath))
            .collect();
        let is_left = |index: usize| {
            self.is_usable(index)
                && !rejected
                    .iter()
                    .any(|it| it.is_nested_with(&elements[index]))
        };
        let mut ranking = match self.method {
            Method::Default => self.comparison.weigh_by_identity(model).rank(0, is_left),
            Method::Paper => paper::rank(&paper::scores(old, elements), elements, is_left),
        };
        match (ranking.accepted(), ranking.candidates.get(1)) {
            (Some(best), _) if self.is_stranger(best) || self.is_just_another_row(best) => {
                ranking.verdict = Verdict::Gone
            }
            // Place may choose between twins only where it always had to.
            (Some(best), Some(next))
                if self.method == Method::Default && next.score > NEGLIGIBLE =>
            {
                let had_twin = self
                    .recorded
                    .rivals
                    .iter()
                    .any(|it| it.identity() == old.identity());
                if !had_twin && self.comparison.are_twins(model, 0, [best, next.index]) {
                    ranking.verdict = Verdict::Close;
                }
            }
            _ => {}
        }
        ranking
    }

    /// Whether the element is plainly one of the rivals.
    pub fn is_stranger(&self, index: usize) -> bool {
        self.comparison.is_stranger(Model::shipped(), 0, index)
    }

    /// Where every row had a "Remove" button, that word does not make a new row's the old one.
    fn is_just_another_row(&self, index: usize) -> bool {
        let old = &self.recorded.element;
        let is_namesake = |it: &Element| {
            !old.caption().is_empty()
                && it.caption() == old.caption()
                && it.role() == old.role()
                && it.identity() != old.identity()
        };
        let mut namesakes = self
            .recorded
            .rivals
            .iter()
            .zip(1..)
            .filter(|(it, _)| is_namesake(it));
        namesakes.any(|(_, rival)| {
            !self
                .comparison
                .tells_apart(Model::shipped(), [0, rival], index)
        })
    }

    pub fn best_without_text(&self) -> Option<&'a Element> {
        let blind = Element {
            text: String::new(),
            thumbnail: String::new(),
            ..self.recorded.element.clone()
        };
        let comparison = Comparison::new([&blind], self.scene);
        let ranking = comparison
            .weigh(Model::shipped())
            .rank(0, |it| self.is_usable(it) && !self.is_stranger(it));
        ranking
            .candidates
            .first()
            .map(|it| &self.scene.elements[it.index])
    }

    fn is_usable(&self, index: usize) -> bool {
        let (old, new) = (&self.recorded.element, &self.scene.elements[index]);
        self.lookup.page.in_scope(new)
            && (old.hidden || !new.hidden)
            && self.lookup.purpose.suits(old, new)
    }
}
