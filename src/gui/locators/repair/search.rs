//! Ranks today's page for a recorded element, with what only a recording knows: the element's
//! look-alikes, which are called its rivals, and what the test does with it.

use crate::gui::locators::{
    element::Element,
    matching::{Comparison, Method, Model, Ranking, Scene, Verdict, paper},
    recording::Use,
    run::Lookup,
};

/// A second candidate that is less likely than this is no reason to doubt the first.
const NEGLIGIBLE: f64 = 0.02;

/// The position of the recorded element among the old elements of a comparison. Its rivals follow.
const RECORDED: usize = 0;

pub struct Search<'a> {
    pub scene: &'a Scene<'a>,
    method: Method,
    lookup: &'a Lookup,
    recorded: &'a Use,
    comparison: Comparison<'a>,
}

impl<'a> Search<'a> {
    pub fn new(method: Method, lookup: &'a Lookup, recorded: &'a Use, scene: &'a Scene) -> Self {
        let olds = [&recorded.element].into_iter().chain(&recorded.rivals);
        Self {
            scene,
            method,
            lookup,
            recorded,
            comparison: Comparison::new(olds, scene),
        }
    }

    /// Leaves out the elements at the `rejected` XPaths, and those nested with them.
    pub fn rank(&self, rejected: &[String]) -> Ranking {
        let (old, elements) = (&self.recorded.element, self.scene.elements);
        let rejected: Vec<_> = elements
            .iter()
            .filter(|element| rejected.contains(&element.xpath))
            .collect();
        let is_left = |index: usize| {
            let element = &elements[index];
            self.is_usable(element) && !rejected.iter().any(|tried| tried.is_nested_with(element))
        };
        let mut ranking = match self.method {
            Method::Default => {
                let odds = self.comparison.weigh_by_identity(Model::shipped());
                odds.rank(RECORDED, is_left)
            }
            Method::Paper => paper::rank(&paper::scores(old, elements), elements, is_left),
        };
        if let Some(best) = ranking.accepted() {
            if self.is_rival(best) || self.is_just_another_row(best) {
                ranking.verdict = Verdict::Gone;
            } else if self.has_new_twin(&ranking) {
                ranking.verdict = Verdict::Close;
            }
        }
        ranking
    }

    /// Whether the element is plainly one of the rivals.
    pub fn is_rival(&self, index: usize) -> bool {
        self.comparison
            .is_another(Model::shipped(), RECORDED, index)
    }

    /// Whether only their places tell the two best candidates apart. Place may decide only where
    /// it had to on the recorded page too, or where both are links to the same page.
    fn has_new_twin(&self, ranking: &Ranking) -> bool {
        let [best, next, ..] = ranking.candidates[..] else {
            return false;
        };
        let old = &self.recorded.element;
        let had_twin = self
            .recorded
            .rivals
            .iter()
            .any(|rival| rival.identity() == old.identity());
        let elements = self.scene.elements;
        self.method == Method::Default
            && next.score > NEGLIGIBLE
            && !had_twin
            && !elements[best.index].leads_to_same_page(&elements[next.index])
            && self
                .comparison
                .are_twins(Model::shipped(), RECORDED, [best.index, next.index])
    }

    /// Where every row had a "Remove" button, that word does not make a new row's the old one.
    fn is_just_another_row(&self, index: usize) -> bool {
        let old = &self.recorded.element;
        let is_namesake = |rival: &Element| {
            !old.caption().is_empty()
                && rival.caption() == old.caption()
                && rival.role() == old.role()
                && rival.identity() != old.identity()
        };
        let mut rivals = self.recorded.rivals.iter().zip(RECORDED + 1..);
        rivals.any(|(rival, position)| {
            is_namesake(rival)
                && !self
                    .comparison
                    .tells_apart(Model::shipped(), [RECORDED, position], index)
        })
    }

    /// The element that would come first if the recorded one had had no text.
    pub fn best_without_text(&self) -> Option<&'a Element> {
        let textless = Element {
            text: String::new(),
            thumbnail: String::new(),
            ..self.recorded.element.clone()
        };
        let elements = self.scene.elements;
        let ranking = Comparison::new([&textless], self.scene)
            .weigh(Model::shipped())
            .rank(RECORDED, |index| {
                self.is_usable(&elements[index]) && !self.is_rival(index)
            });
        ranking.candidates.first().map(|best| &elements[best.index])
    }

    /// The elements that the test could use in place of the recorded one.
    pub fn usable(&self) -> impl Iterator<Item = &'a Element> {
        self.scene
            .elements
            .iter()
            .filter(|element| self.is_usable(element))
    }

    fn is_usable(&self, new: &Element) -> bool {
        let old = &self.recorded.element;
        self.lookup.page.in_scope(new)
            && (old.hidden || !new.hidden)
            && self.lookup.purpose.suits(old, new)
    }
}
