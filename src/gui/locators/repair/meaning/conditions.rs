//! What a selector checks besides where its element is, such as `.success` or `[aria-expanded]`.
//!
//! Each such condition must still hold of the new element, and the new locator must go on checking it.

use std::{iter, sync::LazyLock};

use regex::Regex;

use super::{Difference, vocabulary};
use crate::gui::{
    locators::{
        element::Element,
        locator::Locator,
        run::{Lookup, Replacement},
        wording,
    },
    webdriver::quote::{css_name, css_string},
};

const LOST_STATE: Difference =
    "the locator checks a state that the element is no longer in, which may be a real bug";
const UNKNOWN_CONDITION: Difference =
    "the locator checks an attribute that a new one would not check";

/// The attributes that say which element it is, and nothing about its state.
const NAMING_ATTRIBUTES: [&str; 10] = [
    "id",
    "name",
    "class",
    "type",
    "for",
    "data-testid",
    "data-test-id",
    "data-test",
    "data-cy",
    "data-qa",
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// A test of an attribute, or a pseudo-class that is no position.
static CSS_CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r":(?:not|has)\([^)]*\)|\[\s*([\w-]+)[^\]]*\]|:(?:checked|disabled|enabled|focus|invalid|valid|empty|required)",
    )
});
static CSS_CLASS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.([\w-]+)"));
static XPATH_ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"@([\w-]+)(?:[^'"\]@]*['"]([^'"]*)['"])?"#));

/// What a new locator must go on checking.
#[derive(Default)]
pub struct Conditions(Vec<Condition>);

struct Condition {
    /// A locator that has this text checks the condition already.
    name: String,
    /// What to add to the end of a CSS selector that does not.
    css: String,
}

/// The parts of the old locator that matter here.
#[derive(Default)]
struct Selector {
    /// Its ids, classes and test ids.
    names: String,
    /// The classes that it asks of the element itself.
    own_classes: Vec<String>,
    /// Whether it asks the element itself for an id too.
    has_own_id: bool,
    /// Its other conditions on the element itself, as CSS.
    own_conditions: Vec<String>,
    /// Whether it has conditions that cannot be carried over.
    has_other_conditions: bool,
}

impl Conditions {
    pub fn carry_over(lookup: &Lookup, old: &Element, new: &Element) -> Result<Self, Difference> {
        let selector = Selector::read(&lookup.locator, old, new);
        let only_looks = lookup.purpose.only_looks();
        let mut conditions = Vec::new();
        for state in vocabulary::states(&selector.names) {
            if only_looks || !vocabulary::is_outcome(&state) {
                conditions.push(Condition::for_state(&state, lookup, new).ok_or(LOST_STATE)?);
            }
        }
        if !only_looks {
            return Ok(Self(conditions));
        }
        let names = |element: &Element| format!("{} {} {}", element.class, element.id, element.src);
        // Rails calls its flash for failures `alert`.
        let was_an_alert = old.class == "alert";
        if vocabulary::gains_bad_news(&names(old), &names(new)) && !was_an_alert {
            return Err("the element now shows a failure, which may be a real bug");
        }
        if selector.has_lost_a_class(lookup, old, new) {
            return Err(LOST_STATE);
        }
        if lookup.query.is_filtered_out && (selector.has_own_id || !selector.own_classes.is_empty())
        {
            return Err("the locator still finds an element, and that one fails the check");
        }
        if selector.has_other_conditions {
            return Err(UNKNOWN_CONDITION);
        }
        let as_written = |css: String| Condition {
            name: css.clone(),
            css,
        };
        conditions.extend(selector.own_conditions.into_iter().map(as_written));
        Ok(Self(conditions))
    }

    /// The replacements that check every condition. Those that did so already come first.
    pub fn impose(&self, replacements: Vec<Replacement>) -> Vec<Replacement> {
        let (mut whole, mut extended) = (Vec::new(), Vec::new());
        for mut replacement in replacements {
            let locator = &mut replacement.locator;
            let is_missing = |condition: &&Condition| !locator.text.contains(&condition.name);
            let missing: String = self
                .0
                .iter()
                .filter(is_missing)
                .map(|condition| &*condition.css)
                .collect();
            if missing.is_empty() {
                whole.push(replacement);
            } else if locator.is_css() {
                locator.text += &missing;
                extended.push(replacement);
            }
        }
        [whole, extended].concat()
    }
}

impl Condition {
    /// The class or id by which the element, or one around it, shows the state today.
    fn for_state(state: &str, lookup: &Lookup, new: &Element) -> Option<Self> {
        iter::once(new)
            .chain(lookup.page.ancestors(new))
            .find_map(|element| {
                let classes = element
                    .classes()
                    .map(|class| (class, format!(".{}", css_name(class))));
                let id = (element.id.as_str(), format!("#{}", css_name(&element.id)));
                let test_id = element.test_id.iter().map(|(attribute, value)| {
                    (
                        value.as_str(),
                        format!("[{attribute}={}]", css_string(value)),
                    )
                });
                let field_name = (
                    element.name.as_str(),
                    format!("[name={}]", css_string(&element.name)),
                );
                let (name, css) =
                    classes
                        .chain([id, field_name])
                        .chain(test_id)
                        .find(|(name, _)| {
                            vocabulary::states(name).iter().any(|shown| shown == state)
                        })?;
                let is_own = element.xpath == new.xpath;
                Some(Self {
                    name: name.into(),
                    css: if is_own { css } else { format!(":is({css} *)") },
                })
            })
    }
}

impl Selector {
    fn read(locator: &Locator, old: &Element, new: &Element) -> Self {
        if locator.is_css() {
            Self::read_css(&locator.text)
        } else if locator.is_xpath() {
            Self::read_xpath(&locator.text, old, new)
        } else if locator.text == old.id && !old.role().is_control() {
            Self {
                names: locator.text.clone(),
                ..Self::default()
            }
        } else {
            Self::default()
        }
    }

    fn read_css(text: &str) -> Self {
        let mut selector = Self::default();
        // Conditions may hold spaces and dots, so they are blanked before the steps are told apart.
        let blank = |found: &regex::Captures| "%".repeat(found[0].len());
        let skeleton = CSS_CONDITION.replace_all(text.trim(), blank);
        let last_step = skeleton.rfind([' ', '>', '+', '~']).map_or(0, |at| at + 1);
        selector.names = skeleton.to_string();
        for found in CSS_CONDITION.captures_iter(text.trim()) {
            let attribute = found.get(1).map_or("", |name| name.as_str());
            if NAMING_ATTRIBUTES.contains(&attribute) {
                selector.names += &found[0];
            } else if found.get_match().start() >= last_step {
                selector.own_conditions.push(found[0].into());
            } else {
                selector.has_other_conditions = true;
            }
        }
        let own = &skeleton[last_step..];
        selector.own_classes = CSS_CLASS
            .captures_iter(own)
            .map(|found| found[1].into())
            .collect();
        selector.has_own_id = own.contains('#');
        selector
    }

    fn read_xpath(text: &str, old: &Element, new: &Element) -> Self {
        let mut selector = Self::default();
        for found in XPATH_ATTRIBUTE.captures_iter(text) {
            let value = found.get(2).map_or("", |value| value.as_str());
            let is_kept = match &found[1] {
                "href" => old.href == new.href,
                "src" => old.src == new.src,
                "alt" | "title" | "aria-label" | "placeholder" => true,
                "value" => !old.value.is_empty() && old.value == new.value,
                attribute if NAMING_ATTRIBUTES.contains(&attribute) => {
                    selector.names += &format!(" {value}");
                    true
                }
                _ => false,
            };
            selector.has_other_conditions |= !is_kept;
            if &found[1] == "class" {
                let own = value
                    .split_whitespace()
                    .filter(|class| old.has_class(class));
                selector.own_classes.extend(own.map(String::from));
            }
        }
        selector
    }

    /// Whether a class that the locator asks of the element was taken away, and not just renamed.
    /// This catches the states that no list of words knows, such as `.gold` on a member.
    fn has_lost_a_class(&self, lookup: &Lookup, old: &Element, new: &Element) -> bool {
        let gained: Vec<_> = new
            .classes()
            .filter(|class| !old.has_class(class))
            .map(wording::words)
            .collect();
        let is_renamed_otherwise =
            new.tag != old.tag || new.id != old.id || new.test_id != old.test_id;
        let keeps_its_name = (self.has_own_id && old.id == new.id)
            || self.own_classes.iter().any(|class| new.has_class(class));
        let is_taken_away = |class: &String| {
            let words = wording::words(class);
            let Some((variant, stem)) = words.split_last() else {
                return false;
            };
            let is_known_state = !vocabulary::states(class).is_empty();
            if is_known_state || gained.iter().any(|gained| gained.contains(variant)) {
                return false;
            }
            let has_other_variant =
                !stem.is_empty() && gained.iter().any(|gained| gained.starts_with(stem));
            let is_still_in_use = lookup
                .page
                .elements
                .iter()
                .any(|other| other.has_class(class));
            keeps_its_name
                || has_other_variant
                || is_still_in_use
                || (gained.is_empty() && !is_renamed_otherwise)
        };
        self.own_classes
            .iter()
            .filter(|class| !new.has_class(class))
            .any(is_taken_away)
    }
}
