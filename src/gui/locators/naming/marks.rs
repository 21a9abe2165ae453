//! The properties that can set an element apart, and which of them will last.

use std::sync::LazyLock;

use regex::Regex;

use super::Naming;
use crate::gui::locators::{
    element::{Element, HIDDEN_VALUE},
    wording,
};

/// A longer text is content, and will change again.
const LONGEST_TEXT: usize = 60;

/// `page.js` cuts a property short somewhat after this many bytes.
const LONGEST_ATTRIBUTE: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    TestId,
    Id,
    Name,
    Label,
    Text,
    Value,
    Placeholder,
    Href,
    /// An id that a framework made up, which may not last until the next run.
    GeneratedId,
}

impl Mark {
    pub fn of(self, element: &Element) -> &str {
        match self {
            Self::TestId => element.test_id_value(),
            Self::Id | Self::GeneratedId => &element.id,
            Self::Name => &element.name,
            Self::Label => &element.label,
            Self::Text => element.source_text.as_ref().unwrap_or(&element.text),
            Self::Value => &element.value,
            Self::Placeholder => &element.placeholder,
            Self::Href if element.tag == "a" => &element.href,
            Self::Href => "",
        }
    }

    /// The attribute of `element` that holds the mark.
    pub fn attribute(self, element: &Element) -> Option<&str> {
        match self {
            Self::TestId => element.test_id.as_ref().map(|(name, _)| name.as_str()),
            Self::Id | Self::GeneratedId => Some("id"),
            Self::Name => Some("name"),
            Self::Value => Some("value"),
            Self::Placeholder => Some("placeholder"),
            Self::Href => Some("href"),
            Self::Label | Self::Text => None,
        }
    }
}

impl Naming<'_> {
    /// The element's mark, if it is fit to stand in a locator.
    pub(super) fn usable<'e>(&self, mark: Mark, element: &'e Element) -> Option<&'e str> {
        let value = mark.of(element);
        let fits = match mark {
            Mark::Id => !is_generated(value),
            Mark::GeneratedId => is_generated(value),
            Mark::Label | Mark::Text => value.chars().count() <= LONGEST_TEXT,
            _ => value.len() < LONGEST_ATTRIBUTE,
        };
        (fits && is_writable(value) && !self.is_data(mark, value)).then_some(value)
    }

    /// The new element's mark, if no other element has it. Ids and names are looked for in every tag.
    pub(super) fn unique(&self, mark: Mark) -> Option<&str> {
        let value = self.usable(mark, self.new)?;
        let ignores_tag = !matches!(
            mark,
            Mark::Text | Mark::Value | Mark::Placeholder | Mark::Href
        );
        let shares = |other: &&Element| {
            mark.of(other) == value && (ignores_tag || other.tag == self.new.tag)
        };
        (!self.others.iter().any(shares)).then_some(value)
    }

    /// Whether a class will last, and says nothing about one record.
    pub(super) fn is_usable_class(&self, class: &str) -> bool {
        is_writable(class) && !is_generated(class) && !self.names_another_record(class)
    }

    /// Whether the value belongs to one record, so that a locator with it would fail on other data.
    /// What the old locator relied on, the new one may rely on too.
    fn is_data(&self, mark: Mark, value: &str) -> bool {
        let old = &self.lookup.locator;
        let is_caption = matches!(mark, Mark::Label | Mark::Text);
        let was_by_caption =
            !(old.is_css() || old.is_xpath() || ["id", "name"].contains(&&*old.kind));
        if old.text.contains(value) || (is_caption && was_by_caption) {
            return false;
        }
        // Where the old position now holds another row, only the row's own data can find it.
        let was_displaced = self.lookup.page.matched().is_some();
        let is_content = is_caption || matches!(mark, Mark::Href | Mark::Value);
        self.names_another_record(value) || (is_content && self.is_in_record && !was_displaced)
    }

    /// Whether the value has a record's id that the old locator did not have. A position such as
    /// `:nth-child(2)` or `[2]` is no such id.
    fn names_another_record(&self, value: &str) -> bool {
        static POSITION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\(\d+\)|\[\d+\]").expect("the pattern is valid"));
        let old = POSITION.replace_all(&self.lookup.locator.text, " ");
        wording::record_ids(value).any(|id| wording::record_ids(&old).all(|known| known != id))
    }
}

/// Selenium IDE would read `${` as a variable.
fn is_writable(value: &str) -> bool {
    !value.trim().is_empty() && !value.contains(HIDDEN_VALUE) && !value.contains("${")
}

fn is_generated(name: &str) -> bool {
    static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\d{4}|^(ember|ext-gen|ui-id-|yui_|mui-)\d|^(css|sc|radix|headlessui)-|[:«]r\w+[:»]|(\d[a-f]+){3}";
        Regex::new(pattern).expect("the pattern is valid")
    });
    GENERATED.is_match(name)
}
