//! Spells the sturdiest locator that finds one element and no other, in the old locator's style.

mod capybara;
mod marks;
mod selectors;

use itertools::Itertools;

use self::marks::Mark;
use super::{
    element::{Element, Role},
    locator::{Dialect, Locator},
    run::{Lookup, Replacement},
    wording,
};

/// Ways to find `new`, best first. The last is a position, so there always is one.
pub fn replacements(lookup: &Lookup, old: &Element, new: &Element) -> Vec<Replacement> {
    let naming = Naming::new(lookup, new);
    let locator = &lookup.locator;
    if new.is_option() {
        return vec![locator.with(&locator.kind, &new.text).into()];
    }
    let mut found = Vec::new();
    if locator.dialect == Dialect::Capybara {
        found.extend(naming.capybara(old));
    }
    let selectors = match locator.dialect {
        _ if locator.is_xpath() => naming.xpaths(),
        Dialect::Selenium => naming.selenium(),
        Dialect::Capybara => naming.css_selectors(),
    };
    found.extend(selectors.into_iter().map(Replacement::from));
    found.push(locator.with("css", naming.css_position()).into());
    found.into_iter().unique().collect()
}

struct Naming<'a> {
    lookup: &'a Lookup,
    new: &'a Element,
    /// What else the locator could find.
    others: Vec<&'a Element>,
    /// Whether the element is in a row that shows one record, whose text is then data.
    is_in_record: bool,
}

impl<'a> Naming<'a> {
    fn new(lookup: &'a Lookup, new: &'a Element) -> Self {
        let page = &lookup.page;
        // A text is cut short when it is long, so an element may hold more than it shows here.
        let passes_filter = |element: &Element| {
            element.text.contains(&page.text_filter) || !new.text.contains(&page.text_filter)
        };
        let could_match = |element: &&Element| {
            page.in_scope(element)
                && !(lookup.query.visible_only && element.hidden)
                && passes_filter(element)
                && element.xpath != new.xpath
        };
        let row = page
            .ancestors(new)
            .chain([new])
            .find(|outer| matches!(outer.tag.as_str(), "tr" | "li" | "article"));
        let names_a_record = |element: &Element| {
            [&element.href, &element.id, &element.value]
                .into_iter()
                .any(|text| wording::record_ids(text).next().is_some())
        };
        let is_in_record = row.is_some_and(|row| {
            let is_part = |element: &&Element| element.xpath == row.xpath || row.contains(element);
            page.elements.iter().filter(is_part).any(names_a_record)
        });
        Self {
            lookup,
            new,
            others: page.elements.iter().filter(could_match).collect(),
            is_in_record,
        }
    }

    /// The marks to try before and after a class, each list sturdiest first.
    fn marks(&self) -> (Vec<Mark>, Vec<Mark>) {
        use Mark::*;
        let mut before = vec![TestId, Id, Name, Label, Text, Value, Placeholder, Href];
        if self.lookup.query.expects_many {
            return (Vec::new(), Vec::new());
        }
        // An element that is found by its text can no longer fail a check of that text.
        let was_by_text = self.lookup.locator.text.contains(&self.new.text);
        if self.lookup.purpose.only_looks() && !was_by_text {
            before.retain(|mark| *mark != Text);
        }
        (before, vec![GeneratedId])
    }

    /// Spells each mark, with `by_class` between the sturdy marks and the others.
    fn spell(
        &self,
        by_mark: impl Fn(Mark) -> Option<Locator>,
        by_class: Vec<Locator>,
    ) -> Vec<Locator> {
        let (before, after) = self.marks();
        let before = before.into_iter().filter_map(&by_mark);
        before
            .chain(by_class)
            .chain(after.into_iter().filter_map(&by_mark))
            .collect()
    }

    fn css_locator(&self, selector: String) -> Locator {
        self.lookup.locator.with("css", selector)
    }

    fn css_by_class(&self) -> Vec<Locator> {
        let paths = self.class_paths();
        paths
            .iter()
            .map(|path| self.css_locator(path.css()))
            .collect()
    }

    fn css_selectors(&self) -> Vec<Locator> {
        self.spell(
            |mark| Some(self.css_locator(self.css(mark)?)),
            self.css_by_class(),
        )
    }

    fn xpaths(&self) -> Vec<Locator> {
        let old = &self.lookup.locator;
        let locator = |xpath: String| old.with(&old.kind, xpath);
        let paths = self.class_paths();
        let by_class = paths
            .iter()
            .map(|path| locator(path.xpath(self.xpath_start())));
        let mut found = self.spell(|mark| self.xpath(mark).map(locator), by_class.collect());
        found.push(locator(self.xpath_position()));
        found
    }

    /// The old strategy comes first, and then any of Selenium IDE's.
    fn selenium(&self) -> Vec<Locator> {
        let in_old_style = match self.lookup.locator.kind.as_str() {
            "css" => self.css_selectors(),
            "id" => Vec::from_iter(self.selenium_strategy(Mark::Id)),
            "name" => Vec::from_iter(self.selenium_strategy(Mark::Name)),
            _ => Vec::from_iter(self.link_text()),
        };
        let in_any_style = self.spell(|mark| self.selenium_strategy(mark), self.css_by_class());
        [in_old_style, in_any_style].concat()
    }

    /// The plainest of Selenium IDE's strategies for the mark.
    fn selenium_strategy(&self, mark: Mark) -> Option<Locator> {
        let old = &self.lookup.locator;
        match mark {
            Mark::Id | Mark::GeneratedId => Some(old.with("id", self.unique(mark)?)),
            Mark::Name => Some(old.with("name", self.unique(mark)?)),
            Mark::Text if self.new.role() == Role::Link => self.link_text(),
            Mark::Label | Mark::Text => Some(old.with("xpath", self.xpath(mark)?)),
            _ => Some(self.css_locator(self.css(mark)?)),
        }
    }

    /// Selenium compares a link's text as it is drawn, so in capitals where a style says so.
    fn link_text(&self) -> Option<Locator> {
        fn drawn(link: &Element) -> &str {
            link.drawn_text.as_ref().unwrap_or(&link.text)
        }
        self.usable(Mark::Text, self.new)?;
        let (old, text) = (&self.lookup.locator, drawn(self.new));
        let is_namesake =
            |other: &&Element| other.tag == "a" && !other.hidden && drawn(other) == text;
        let kind = if old.kind == "link" {
            "link"
        } else {
            "linkText"
        };
        let is_unique = !text.is_empty() && !self.others.iter().any(is_namesake);
        (self.new.role() == Role::Link && is_unique).then(|| old.with(kind, text))
    }
}
