//! Spells the sturdiest locator that finds one element and no other, in the old locator's style.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{
    element::{Element, HIDDEN_VALUE, Role},
    locator::{Dialect, Locator},
    run::Lookup,
};
use crate::gui::webdriver::quote::{css_name, css_string, xpath_string};

/// A longer text is content, and will change again.
const LONGEST_TEXT: usize = 60;

/// What can set an element apart, sturdiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    TestId,
    Id,
    Name,
    Label,
    Text,
    Value,
    Placeholder,
    Href,
    Class,
    /// An id that a framework made up, which may not last until the next run.
    GeneratedId,
}

use Mark::*;

const MARKS: [Mark; 10] = [
    TestId,
    Id,
    Name,
    Label,
    Text,
    Value,
    Placeholder,
    Href,
    Class,
    GeneratedId,
];

impl Mark {
    fn of(self, element: &Element) -> &str {
        match self {
            TestId => element.test_id.as_ref().map_or("", |(_, value)| value),
            Id | GeneratedId => &element.id,
            Name => &element.name,
            Label => &element.label,
            Text => element.source_text.as_ref().unwrap_or(&element.text),
            Value => &element.value,
            Placeholder => &element.placeholder,
            Href if element.tag == "a" => &element.href,
            Href => "",
            Class => &element.class,
        }
    }

    /// The mark, if it is fit to stand in a locator.
    fn usable(self, element: &Element) -> Option<&str> {
        let value = self.of(element);
        let fits = match self {
            Id => !is_generated(value),
            GeneratedId => is_generated(value),
            Class => {
                !value.split_ascii_whitespace().any(is_generated)
                    && value.split_ascii_whitespace().count() <= 2
            }
            Label | Text => value.chars().count() <= LONGEST_TEXT,
            _ => value.len() < 200,
        };
        // Selenium IDE would read `${` as a variable.
        (fits && !value.trim().is_empty() && !value.contains(HIDDEN_VALUE) && !value.contains("${"))
            .then_some(value)
    }
}

fn is_generated(name: &str) -> bool {
    static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\d{4}|^(ember|ext-gen|ui-id-|yui_|mui-)\d|^(css|sc|radix|headlessui)-|[:«]r\w+[:»]|(\d[a-f]+){3}";
        Regex::new(pattern).expect("the pattern is valid")
    });
    GENERATED.is_match(name)
}

/// Locators for `new`, best first. The last is a position, so there always is one.
pub fn locators(lookup: &Lookup, old: &Element, new: &Element) -> Vec<Locator> {
    let is_seen = |it: &&Element| lookup.page.in_scope(it) && !(lookup.visible_only && it.hidden);
    let others = lookup
        .page
        .elements
        .iter()
        .filter(is_seen)
        .filter(|it| it.xpath != new.xpath)
        .collect();
    let naming = Naming {
        lookup,
        new,
        others,
    };
    let locator = &lookup.locator;
    let css = || {
        MARKS
            .into_iter()
            .filter_map(|mark| naming.css(mark))
            .map(|it| locator.with("css", it))
    };
    let mut all: Vec<_> = match (locator.dialect, locator.kind.as_str()) {
        (_, "xpath" | "") => {
            let marked = MARKS.into_iter().filter_map(|mark| naming.xpath(mark));
            marked
                .chain([naming.xpath_position()])
                .map(|it| locator.with(&locator.kind, it))
                .collect()
        }
        (Dialect::Selenium, "css") => {
            let with_text = |mark| {
                naming
                    .css(mark)
                    .map(|it| locator.with("css", it))
                    .or_else(|| naming.selenium(mark))
            };
            MARKS.into_iter().filter_map(with_text).collect()
        }
        (Dialect::Selenium, kind) => {
            let style = match kind {
                "id" => Id,
                "name" => Name,
                _ => Text,
            };
            let kept = naming
                .selenium(style)
                .filter(|it| style != Text || it.kind != "xpath");
            kept.into_iter()
                .chain(MARKS.into_iter().filter_map(|mark| naming.selenium(mark)))
                .collect()
        }
        (Dialect::Capybara, _) => naming
            .capybara(old)
            .into_iter()
            .map(|it| locator.with(&locator.kind, it))
            .chain(css())
            .collect(),
    };
    all.push(locator.with("css", naming.css_position()));
    all
}

struct Naming<'a> {
    lookup: &'a Lookup,
    new: &'a Element,
    /// What else the locator could find.
    others: Vec<&'a Element>,
}

impl Naming<'_> {
    /// The mark, if no other element has it. Ids and names are looked for in every tag.
    fn unique(&self, mark: Mark) -> Option<&str> {
        let value = mark.usable(self.new)?;
        let shares = |other: &&Element| match mark {
            TestId | Id | GeneratedId | Name | Label => mark.of(other) == value,
            Class => {
                other.tag == self.new.tag
                    && value
                        .split_ascii_whitespace()
                        .all(|it| other.class.split_ascii_whitespace().contains(&it))
            }
            _ => other.tag == self.new.tag && mark.of(other) == value,
        };
        (!self.others.iter().any(shares)).then_some(value)
    }

    fn attribute(&self, mark: Mark) -> Option<&str> {
        match mark {
            TestId => self.new.test_id.as_ref().map(|(name, _)| name.as_str()),
            Id | GeneratedId => Some("id"),
            Name => Some("name"),
            Value => Some("value"),
            Placeholder => Some("placeholder"),
            Href => Some("href"),
            Class => Some("class"),
            Label | Text => None,
        }
    }

    fn css(&self, mark: Mark) -> Option<String> {
        let (value, tag) = (self.unique(mark)?, css_name(&self.new.tag));
        Some(match mark {
            Id | GeneratedId => format!("#{}", css_name(value)),
            Class => format!(
                "{tag}.{}",
                value.split_ascii_whitespace().map(css_name).join(".")
            ),
            TestId => format!("[{}={}]", self.attribute(mark)?, css_string(value)),
            _ => format!("{tag}[{}={}]", self.attribute(mark)?, css_string(value)),
        })
    }

    fn xpath(&self, mark: Mark) -> Option<String> {
        let (value, start) = (xpath_string(self.unique(mark)?), self.xpath_start());
        let tag = xpath_name(self.new, &self.new.tag);
        Some(match mark {
            Text => format!("{start}{tag}[normalize-space()={value}]"),
            Label => {
                let label = format!("label[normalize-space()={value}]");
                let is_label = |it: &&&Element| it.tag == "label" && Text.of(it) == self.new.label;
                match self.others.iter().filter(is_label).exactly_one().ok()? {
                    around if around.contains(self.new) => format!("{start}{label}//{tag}"),
                    _ => format!("{start}{tag}[@id=//{label}/@for]"),
                }
            }
            _ => format!("{start}{tag}[@{}={value}]", self.attribute(mark)?),
        })
    }

    fn xpath_start(&self) -> &str {
        let is_relative =
            self.lookup.page.scope().is_some() || self.lookup.locator.text.starts_with('.');
        if is_relative { ".//" } else { "//" }
    }

    /// The plainest of Selenium IDE's strategies for the mark.
    fn selenium(&self, mark: Mark) -> Option<Locator> {
        let old = &self.lookup.locator;
        match mark {
            Id | GeneratedId => Some(old.with("id", self.unique(mark)?)),
            Name => Some(old.with("name", self.unique(mark)?)),
            Text if self.new.role() == Role::Link => {
                let drawn =
                    |it: &'_ Element| it.drawn_text.clone().unwrap_or_else(|| it.text.clone());
                let text = drawn(self.new);
                let is_shared = self
                    .others
                    .iter()
                    .any(|it| it.tag == "a" && !it.hidden && drawn(it) == text);
                mark.usable(self.new)
                    .filter(|_| !is_shared && !text.is_empty())?;
                Some(old.with(
                    if old.kind == "link" {
                        "link"
                    } else {
                        "linkText"
                    },
                    text,
                ))
            }
            Label | Text => Some(old.with("xpath", self.xpath(mark)?)),
            _ => Some(old.with("css", self.css(mark)?)),
        }
    }

    /// The bare words that Capybara's `:id`, `:link`, `:button` and field selectors take.
    fn capybara(&self, old: &Element) -> Vec<&str> {
        let locator = &self.lookup.locator;
        if locator.kind == "id" {
            return [Id, GeneratedId]
                .into_iter()
                .filter_map(|mark| self.unique(mark))
                .collect();
        }
        let marks: &[Mark] = match self.new.role() {
            _ if locator.names(self.new) != Some(true) => &[],
            Role::Link => &[Id, Text, GeneratedId],
            Role::Button => &[Id, Name, Text, Value, GeneratedId],
            _ => &[Id, Name, Label, Placeholder, GeneratedId],
        };
        let is_caption = |mark: &Mark| !matches!(mark, Id | Name | GeneratedId);
        let style = marks.iter().find(|mark| mark.of(old) == locator.text);
        let keeps_style = |mark: &&Mark| match style {
            Some(style) if !is_caption(style) => *mark == style,
            _ => is_caption(mark),
        };
        let is_unique = |text: &&str| {
            let is_exact = |it: &Element| {
                [Id, Name, Label, Text, Value, Placeholder]
                    .iter()
                    .any(|mark| mark.of(it) == *text)
            };
            let is_partial = |it: &Element| {
                [&it.label, Text.of(it), &it.value, &it.title, &it.alt]
                    .iter()
                    .any(|it| it.contains(text))
            };
            let answers = |it: &Element| {
                is_exact(it)
                    || it.title == *text
                    || it.alt == *text
                    || (!self.lookup.prefers_exact && is_partial(it))
            };
            !self
                .others
                .iter()
                .any(|it| locator.names(it) == Some(true) && answers(it))
        };
        let ordered = marks.iter().filter(keeps_style).chain(marks);
        ordered
            .filter_map(|mark| mark.usable(self.new))
            .filter(is_unique)
            .collect()
    }

    /// The nearest ancestor with an id of its own, and the number of steps that lead to it.
    fn anchor(&self) -> Option<(&str, usize)> {
        let all = &self.lookup.page.elements;
        let ancestors = self.others.iter().rev().filter(|it| it.contains(self.new));
        let mut named = ancestors.filter_map(|it| Some((Id.usable(it)?, it.steps().count())));
        named.find(|(id, _)| all.iter().filter(|it| it.id == *id).count() == 1)
    }

    fn css_position(&self) -> String {
        let anchor = self
            .anchor()
            .map(|(id, steps)| (format!("#{}", css_name(id)), steps));
        let (start, skipped) = anchor.unwrap_or(("html".into(), 1));
        let mut path = String::new();
        let steps = self.new.steps().map(|(tag, at)| {
            let second = format!("{path}/{tag}[2]");
            path += &format!("/{tag}[{at}]");
            match self
                .lookup
                .page
                .elements
                .iter()
                .any(|it| it.xpath == second)
            {
                true => format!("{}:nth-of-type({at})", css_name(tag)),
                false => css_name(tag),
            }
        });
        [start].into_iter().chain(steps.skip(skipped)).join(" > ")
    }

    fn xpath_position(&self) -> String {
        let (start, skipped) = match (self.anchor(), self.lookup.page.scope()) {
            (Some((id, steps)), _) => (
                format!("{}*[@id={}]", self.xpath_start(), xpath_string(id)),
                steps,
            ),
            (None, Some(scope)) => (".".into(), scope.steps().count()),
            (None, None) => ("//html".into(), 1),
        };
        let steps = self
            .new
            .steps()
            .skip(skipped)
            .map(|(tag, at)| format!("{}[{at}]", xpath_name(self.new, tag)));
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
        .all(|it| it.is_ascii_alphanumeric() || it == '-');
    if is_plain && !is_foreign {
        tag.into()
    } else {
        format!("*[local-name()={}]", xpath_string(tag))
    }
}
