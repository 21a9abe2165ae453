//! Spells CSS selectors and XPaths: by a mark, by a class, or by position.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Naming, marks::Mark};
use crate::gui::{
    locators::{element::Element, wording},
    webdriver::quote::{css_name, css_string, xpath_string},
};

/// How many of an element's classes are tried. One that has more is styled by utility classes.
const MOST_CLASSES: usize = 4;

/// How many of an element's ancestors are tried as the place to look in.
const MOST_ANCESTORS: usize = 8;

/// One step of a selector: a tag with perhaps a class, or an id.
#[derive(Clone, Copy)]
struct Step<'a> {
    element: &'a Element,
    class: Option<&'a str>,
    id: Option<&'a str>,
}

/// An element's step, and perhaps that of an ancestor to look in.
pub struct ClassPath<'a> {
    within: Option<Step<'a>>,
    own: Step<'a>,
}

impl Step<'_> {
    fn matches(&self, element: &Element) -> bool {
        match self.id {
            Some(id) => element.id == id,
            None => {
                element.tag == self.element.tag
                    && self.class.is_none_or(|class| element.has_class(class))
            }
        }
    }

    fn css(&self) -> String {
        let tag = css_name(&self.element.tag);
        match (self.id, self.class) {
            (Some(id), _) => format!("#{}", css_name(id)),
            (None, Some(class)) => format!("{tag}.{}", css_name(class)),
            (None, None) => tag,
        }
    }

    fn xpath(&self) -> String {
        let tag = xpath_name(self.element, &self.element.tag);
        match (self.id, self.class) {
            (Some(id), _) => format!("*[@id={}]", xpath_string(id)),
            (None, Some(class)) => format!(
                "{tag}[contains(concat(' ', normalize-space(@class), ' '), {})]",
                xpath_string(&format!(" {class} "))
            ),
            (None, None) => tag,
        }
    }
}

impl ClassPath<'_> {
    pub fn css(&self) -> String {
        self.within
            .iter()
            .chain([&self.own])
            .map(Step::css)
            .join(" ")
    }

    pub fn xpath(&self, start: &str) -> String {
        let steps = self
            .within
            .iter()
            .chain([&self.own])
            .map(Step::xpath)
            .join("//");
        format!("{start}{steps}")
    }
}

impl<'a> Naming<'a> {
    pub(super) fn css(&self, mark: Mark) -> Option<String> {
        let (value, attribute) = (self.unique(mark)?, mark.attribute(self.new)?);
        Some(match mark {
            Mark::Id | Mark::GeneratedId => format!("#{}", css_name(value)),
            Mark::TestId => format!("[{attribute}={}]", css_string(value)),
            _ => format!(
                "{}[{attribute}={}]",
                css_name(&self.new.tag),
                css_string(value)
            ),
        })
    }

    pub(super) fn xpath(&self, mark: Mark) -> Option<String> {
        let (value, start) = (xpath_string(self.unique(mark)?), self.xpath_start());
        let tag = xpath_name(self.new, &self.new.tag);
        Some(match mark {
            Mark::Text => format!("{start}{tag}[normalize-space()={value}]"),
            Mark::Label => {
                let label = format!("label[normalize-space()={value}]");
                let is_its_label = |other: &&&Element| {
                    other.tag == "label" && Mark::Text.of(other) == self.new.label
                };
                match self.others.iter().filter(is_its_label).exactly_one().ok()? {
                    around if around.contains(self.new) => format!("{start}{label}//{tag}"),
                    _ => format!("{start}{tag}[@id=//{label}/@for]"),
                }
            }
            _ => format!("{start}{tag}[@{}={value}]", mark.attribute(self.new)?),
        })
    }

    pub(super) fn xpath_start(&self) -> &str {
        let is_relative =
            self.lookup.page.scope().is_some() || self.lookup.locator.text.starts_with('.');
        if is_relative { ".//" } else { "//" }
    }

    /// The selectors of one or two steps that find the element: first by its class alone, and then
    /// within the nearest ancestor that sets it apart.
    pub(super) fn class_paths(&self) -> Vec<ClassPath<'a>> {
        let page = &self.lookup.page;
        let bare = Step {
            element: self.new,
            class: None,
            id: None,
        };
        let classed = self.class_steps(self.new);
        let mut paths = classed
            .iter()
            .map(|&own| ClassPath { within: None, own })
            .collect_vec();
        let ancestors = page
            .ancestors(self.new)
            .filter(|outer| page.in_scope(outer));
        for ancestor in ancestors.take(MOST_ANCESTORS) {
            let by_id = self.usable(Mark::Id, ancestor).map(|id| Step {
                element: ancestor,
                class: None,
                id: Some(id),
            });
            for within in by_id.into_iter().chain(self.class_steps(ancestor)) {
                let within = Some(within);
                paths.extend(
                    classed
                        .iter()
                        .chain([&bare])
                        .map(|&own| ClassPath { within, own }),
                );
            }
        }
        paths.retain(|path| self.lookup.query.expects_many || self.finds_no_other(path));
        paths
    }

    /// The classes that share most words with the old locator come first.
    fn class_steps(&self, element: &'a Element) -> Vec<Step<'a>> {
        let old_words = wording::words(&self.lookup.locator.text);
        let shared_words = |class: &&str| {
            let words = wording::words(class);
            Reverse(words.iter().filter(|word| old_words.contains(word)).count())
        };
        element
            .classes()
            .filter(|class| self.is_usable_class(class))
            .sorted_by_key(shared_words)
            .take(MOST_CLASSES)
            .map(|class| Step {
                element,
                class: Some(class),
                id: None,
            })
            .collect()
    }

    fn finds_no_other(&self, path: &ClassPath) -> bool {
        let mut namesakes = self.others.iter().filter(|other| path.own.matches(other));
        let Some(within) = path.within else {
            return namesakes.next().is_none();
        };
        let elements = self.lookup.page.elements.iter();
        let Ok(container) = elements.filter(|outer| within.matches(outer)).exactly_one() else {
            return false;
        };
        !namesakes.any(|namesake| container.contains(namesake))
    }

    /// The nearest ancestor with an id of its own, and the number of steps that lead to it.
    fn anchor(&self) -> Option<(&str, usize)> {
        let page = &self.lookup.page;
        let is_unique = |id: &str| page.elements.iter().filter(|other| other.id == id).count() == 1;
        page.ancestors(self.new)
            .filter(|outer| page.in_scope(outer))
            .filter_map(|outer| Some((self.usable(Mark::Id, outer)?, outer.steps().count())))
            .find(|(id, _)| is_unique(id))
    }

    pub(super) fn css_position(&self) -> String {
        let page = &self.lookup.page;
        let (start, skipped) = match (self.anchor(), page.scope()) {
            (Some((id, steps)), _) => (format!("#{}", css_name(id)), steps),
            (None, Some(scope)) => (":scope".into(), scope.steps().count()),
            (None, None) => ("html".into(), 1),
        };
        let mut steps = Vec::new();
        let mut path = String::new();
        for (tag, position) in self.new.steps() {
            let second = format!("{path}/{tag}[2]");
            path += &format!("/{tag}[{position}]");
            // With other data, a lone row may be one of many.
            let has_siblings = matches!(tag, "tr" | "li")
                || page.elements.iter().any(|other| other.xpath == second);
            steps.push(if has_siblings {
                format!("{}:nth-of-type({position})", css_name(tag))
            } else {
                css_name(tag)
            });
        }
        [start].iter().chain(&steps[skipped..]).join(" > ")
    }

    pub(super) fn xpath_position(&self) -> String {
        let (start, skipped) = match (self.anchor(), self.lookup.page.scope()) {
            (Some((id, steps)), _) => (
                format!("{}*[@id={}]", self.xpath_start(), xpath_string(id)),
                steps,
            ),
            (None, Some(scope)) => (".".into(), scope.steps().count()),
            (None, None) => ("//html".into(), 1),
        };
        let steps = self.new.steps().skip(skipped);
        let steps =
            steps.map(|(tag, position)| format!("{}[{position}]", xpath_name(self.new, tag)));
        [start].into_iter().chain(steps).join("/")
    }
}

/// A plain name finds only HTML's own elements, not those of a drawing.
fn xpath_name(element: &Element, tag: &str) -> String {
    let is_foreign = element
        .steps()
        .any(|(tag, _)| tag == "svg" || tag == "math");
    let is_plain = tag
        .chars()
        .all(|character| character.is_ascii_alphanumeric() || character == '-');
    if is_plain && !is_foreign {
        tag.into()
    } else {
        format!("*[local-name()={}]", xpath_string(tag))
    }
}
