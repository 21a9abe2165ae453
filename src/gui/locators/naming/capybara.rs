//! Spells the bare words that Capybara's `:id`, `:link`, `:button` and field selectors take.

use super::{Naming, marks::Mark};
use crate::gui::locators::{
    element::{Element, Role},
    locator::Locator,
    run::Replacement,
};

impl Naming<'_> {
    pub(super) fn capybara(&self, old: &Element) -> Vec<Replacement> {
        let locator = &self.lookup.locator;
        if locator.kind == "id" {
            let ids = [Mark::Id, Mark::GeneratedId]
                .into_iter()
                .filter_map(|mark| self.unique(mark));
            return ids.map(|id| locator.with("id", id).into()).collect();
        }
        // A link that has become a button, or the reverse, needs another kind of selector.
        let kinds: &[&str] = match locator.kind.as_str() {
            "link" | "button" if locator.names(self.new) == Some(false) => {
                &["link_or_button", "link", "button"]
            }
            kind => &[kind],
        };
        let mut found = Vec::new();
        for mark in self.marks_in_old_style(old) {
            let Some(text) = self.usable(mark, self.new) else {
                continue;
            };
            let locators = kinds.iter().map(|kind| locator.with(kind, text));
            found.extend(locators.filter_map(|locator| self.replacement(locator)));
        }
        // A caption that has gained a namesake is still better than an id in a Gherkin step, but
        // a changed text that needs the first match too is the last resort.
        found.sort_by_key(|new| new.takes_first && new.locator.text != locator.text);
        found
    }

    /// The marks by which Capybara finds the element, with those like the old locator's first.
    fn marks_in_old_style(&self, old: &Element) -> Vec<Mark> {
        use Mark::*;
        let mut marks = match self.new.role() {
            Role::Link => vec![Id, Text, GeneratedId],
            Role::Button => vec![Id, Name, Text, Value, GeneratedId],
            _ => vec![Id, Name, Label, Placeholder, GeneratedId],
        };
        let old_key = [Id, Name]
            .into_iter()
            .find(|mark| mark.of(old) == self.lookup.locator.text);
        let is_old_style = |mark: &Mark| match old_key {
            Some(key) => *mark == key,
            None => !matches!(mark, Id | Name | GeneratedId),
        };
        marks.sort_by_key(|mark| !is_old_style(mark));
        marks
    }

    /// The locator, if it finds the element alone, or finds it or its equal first.
    fn replacement(&self, locator: Locator) -> Option<Replacement> {
        if locator.names(self.new) != Some(true) {
            return None;
        }
        let answers = |other: &Element| {
            locator.names(other) == Some(true) && self.answers_to(other, &locator.text)
        };
        let Some(namesake) = self.others.iter().find(|other| answers(other)) else {
            return Some(locator.into());
        };
        let position = |element: &Element| {
            let elements = &self.lookup.page.elements;
            elements
                .iter()
                .position(|other| other.xpath == element.xpath)
        };
        let is_first =
            position(self.new) < position(namesake) || namesake.leads_to_same_page(self.new);
        (is_first && !self.lookup.purpose.only_looks()).then_some(Replacement {
            locator,
            takes_first: true,
        })
    }

    fn answers_to(&self, element: &Element, text: &str) -> bool {
        let captions = [
            &element.label,
            Mark::Text.of(element),
            &element.value,
            &element.title,
            &element.alt,
        ];
        let is_partial =
            |caption: &&str| !self.lookup.query.prefers_exact && caption.contains(text);
        [&element.id, &element.name, &element.placeholder]
            .iter()
            .any(|key| *key == text)
            || captions.contains(&text)
            || captions.iter().any(is_partial)
    }
}
