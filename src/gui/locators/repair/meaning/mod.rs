//! Decides whether a new element means what the recorded one meant.
//!
//! The matcher finds the element that took the old one's place. That is not enough for a check:
//! "Your payment was declined" takes the place of "Your payment was accepted". So a checked element
//! must say the same, be in the same state, and stand at the same place in its list.

mod conditions;
mod vocabulary;

use itertools::Itertools;

pub use self::conditions::Conditions;
use crate::gui::locators::{
    element::Element,
    run::{Lookup, Purpose},
    wording,
};

/// Why two elements do not mean the same.
pub type Difference = &'static str;

/// A text of this many characters is a region's content, and no single statement.
const SHORTEST_REGION: usize = 150;

/// A region is the same one if it keeps this share of its words.
const KEPT_IN_REGION: f64 = 0.6;

/// An element that holds this many links, buttons or fields is a region too.
const FEWEST_CONTROLS_IN_REGION: usize = 3;

const REGIONS: [&str; 10] = [
    "form", "table", "tbody", "nav", "main", "aside", "header", "footer", "fieldset", "body",
];

/// Gives what a new locator must go on checking, if `new` may stand for `old`.
pub fn compare(lookup: &Lookup, old: &Element, new: &Element) -> Result<Conditions, Difference> {
    if !is_region(lookup, old, new) && vocabulary::contradicts(old.caption(), new.caption()) {
        return Err("the best candidate says something else, which may be a real bug");
    }
    if lookup.purpose.only_looks() {
        if !says_the_same(lookup, old, new) {
            return Err("the test checks this element, and its text has changed");
        }
        if has_moved_in_its_list(lookup, old, new) {
            return Err("the test may be checking order, and the element has moved in its list");
        }
    }
    Conditions::carry_over(lookup, old, new)
}

/// The one option that means what `old` meant. `siblings` are some of the old list's other options.
pub fn same_option<'a>(
    old: &Element,
    siblings: &[Element],
    options: impl Iterator<Item = &'a Element>,
) -> Result<&'a Element, Difference> {
    let options = options.collect_vec();
    let reads_the_same = |new: &&&Element| wording::reads_the_same(&old.text, &new.text);
    if let Ok(new) = options.iter().filter(reads_the_same).exactly_one() {
        return Ok(new);
    }
    let is_relabelled = |new: &&&Element| {
        // A number may have been given to another record since, so it proves nothing alone.
        let value_is_a_name = wording::record_ids(&old.value).next().is_none();
        !old.value.is_empty()
            && new.value == old.value
            && (value_is_a_name || share_of_words_kept(&old.text, &new.text) == 1.0)
            && wording::record_ids(&old.text).eq(wording::record_ids(&new.text))
            && !vocabulary::contradicts(&old.text, &new.text)
            && !siblings
                .iter()
                .any(|sibling| wording::reads_the_same(&sibling.text, &new.text))
    };
    let relabelled = options.iter().filter(is_relabelled).exactly_one();
    relabelled
        .copied()
        .map_err(|_| "no option means the same as the recorded one")
}

fn says_the_same(lookup: &Lookup, old: &Element, new: &Element) -> bool {
    let (before, after) = (old.caption(), new.caption());
    let filter = &lookup.page.text_filter;
    let is_same = |old: &str, new: &str| !old.is_empty() && old == new;
    if wording::reads_the_same(before, after) {
        return true;
    }
    // The locator itself then says which text the test expects.
    if is_by_caption(lookup, old) {
        return false;
    }
    if old.role().is_field() {
        return is_same(&old.name, &new.name) || is_same(&old.id, &new.id);
    }
    if is_region(lookup, old, new) {
        return share_of_words_kept(before, after) >= KEPT_IN_REGION
            && !vocabulary::gains_bad_news(before, after);
    }
    if !filter.is_empty() {
        return new.text.contains(filter);
    }
    lookup.purpose == Purpose::Read && differs_only_in_numbers(before, after)
}

fn is_by_caption(lookup: &Lookup, old: &Element) -> bool {
    let (locator, caption) = (&lookup.locator, old.caption());
    let is_by_key = locator.is_css() || [&old.id, &old.name].contains(&&locator.text);
    let [text, caption] = [&*locator.text, caption].map(str::to_lowercase);
    !is_by_key && !caption.is_empty() && (caption.contains(&text) || text.contains(&caption))
}

/// Order numbers and dates differ from run to run. Nothing at all, though, is not some other amount.
fn differs_only_in_numbers(old: &str, new: &str) -> bool {
    let is_nothing = |text: &str| !text.contains(|digit: char| ('1'..='9').contains(&digit));
    let shape = |text: &str| wording::without_record_ids(text).join(" ");
    is_nothing(old) == is_nothing(new) && wording::reads_the_same(&shape(old), &shape(new))
}

fn is_region(lookup: &Lookup, old: &Element, new: &Element) -> bool {
    let inside = lookup
        .page
        .elements
        .iter()
        .filter(|inner| new.contains(inner));
    let controls = inside.filter(|inner| inner.role().is_control()).count();
    REGIONS.contains(&old.tag.as_str())
        || old.text.len() >= SHORTEST_REGION
        || controls >= FEWEST_CONTROLS_IN_REGION
}

fn share_of_words_kept(old: &str, new: &str) -> f64 {
    let (old, new) = (wording::words(old), wording::words(new));
    old.iter().filter(|word| new.contains(word)).count() as f64 / old.len().max(1) as f64
}

/// A selector such as `tr.odd td` finds whichever row comes first. To follow the recorded text to
/// another row would hide a fault in the order.
fn has_moved_in_its_list(lookup: &Lookup, old: &Element, new: &Element) -> bool {
    fn row(element: &Element) -> Option<&str> {
        let (_, position) = element
            .steps()
            .rfind(|(tag, _)| matches!(*tag, "tr" | "li"))?;
        Some(position)
    }
    let locator = &lookup.locator;
    let names_the_element = is_by_caption(lookup, old)
        || !lookup.page.text_filter.is_empty()
        || [&old.id, &old.name, old.test_id_value()]
            .iter()
            .any(|key| !key.is_empty() && locator.text.contains(key));
    let has_moved = row(old)
        .zip(row(new))
        .is_some_and(|(before, after)| before != after);
    (locator.is_css() || locator.is_xpath()) && !names_the_element && has_moved
}
