//! The measures of likeness between an old element and a new one that the model weighs.

use rustc_hash::FxHashMap;

use super::profile::{Profile, Set};
use crate::gui::locators::{
    element::{Element, Role},
    picture,
};

/// Each lies between -1 and 1, and more is always more alike. The first [`IDENTITY`] say what an
/// element is, and the rest where it is and how it is made.
pub const NAMES: [&str; 29] = [
    "text",
    "same_text",
    "text_within",
    "first_word",
    "unrelated_text",
    "key_for_text",
    "id",
    "same_id",
    "same_name",
    "href",
    "same_href",
    "words",
    "neighbors",
    "no_old_text",
    "no_text",
    "class",
    "tag",
    "role",
    "control",
    "path_end",
    "form",
    "landmarks",
    "on_screen",
    "x",
    "y",
    "depth_in_page",
    "width",
    "height",
    "company",
];

pub const IDENTITY: usize = 13;
const SAME_TEXT: usize = 1;
const ROLE: usize = 17;

/// The one signal that depends on the other old elements, and is filled in afterwards.
pub const COMPANY: usize = NAMES.len() - 1;

/// The weight that each signal has before any data is seen. Labelled pairs come mostly from links
/// whose text stayed the same, so they say little about how far a key makes up for a new text.
pub fn prior(name: &str) -> f64 {
    if name == "key_for_text" { 5.0 } else { 1.0 }
}

pub type Signals = [f64; NAMES.len()];

/// Below this overlap of trigrams, two texts have no more in common than any two.
const UNRELATED: f64 = 0.3;

/// A move of this many pixels leaves a third of the likeness in position.
const REACH: f64 = 200.0;

/// How many steps at the end of an XPath are compared. Redesigns mostly change its start.
const PATH_END: usize = 6;

/// How many of a page's elements have each word, as a word that few have says more.
pub struct Rarity {
    href_words: FxHashMap<u64, u32>,
    words: FxHashMap<u64, u32>,
    keys: FxHashMap<u64, u32>,
}

impl Rarity {
    pub fn of(profiles: &[Profile]) -> Self {
        let count = |read: for<'a> fn(&'a Profile) -> &'a Set| {
            let mut counts = FxHashMap::default();
            for word in profiles.iter().flat_map(|it| read(it).items()) {
                *counts.entry(*word).or_default() += 1;
            }
            counts
        };
        Self {
            href_words: count(|it| &it.href_words),
            words: count(|it| &it.words),
            keys: count(|it| &it.keys),
        }
    }
}

pub fn measure(old: &Profile, new: &Profile, rarity: &Rarity) -> Signals {
    let (a, b) = (old.element, new.element);
    let rare = |counts: &FxHashMap<u64, u32>, word| {
        f64::from(1 + counts.get(&word).unwrap_or(&0))
            .sqrt()
            .recip()
    };
    let has_text = !old.text.is_empty() && !new.text.is_empty();
    // An icon's drawing is its caption.
    let same_icon = old.text.is_empty() && picture::same_drawing(&a.thumbnail, &b.thumbnail);
    // "Log in" and "Login" are one word.
    let same_text = has_text
        && old
            .text
            .bytes()
            .filter(|it| *it != b' ')
            .eq(new.text.bytes().filter(|it| *it != b' '));
    let text = if same_text {
        1.0
    } else {
        old.text_trigrams.overlap(&new.text_trigrams)
    };
    let key = old
        .keys
        .shared(&new.keys, |key| f64::from(rarity.keys[&key]).powi(-2))
        .min(1.0);
    // An id often gains a prefix, or has its words reordered.
    let key = if old.id_words.nests_with(&new.id_words) && a.id != b.id {
        key.max(old.id_words.overlap(&new.id_words) / 2.0)
    } else {
        key
    };
    let (old_words, new_words) = (old.text_words.items().len(), new.text_words.items().len());
    // A container holds every text, so only one of like length counts.
    let comparable = has_text && new_words < 3 * old_words + 2;
    let within =
        old.text_words.shared(&new.text_words, |_| 1.0) / old_words.min(new_words).max(1) as f64;
    let path_end = a
        .steps()
        .rev()
        .zip(b.steps().rev())
        .take(PATH_END)
        .take_while(|(a, b)| a == b)
        .count();
    let landmarks = |bits: u8| f64::from(1 + bits.count_ones());
    let on_screen = |it: &Element| it.x >= 0.0 && it.y >= 0.0;
    [
        text,
        f64::from(same_text || same_icon),
        f64::from(same_text).max(if comparable { within } else { 0.0 }),
        f64::from(
            same_text || comparable && old.text.split(' ').next() == new.text.split(' ').next(),
        ),
        if has_text && text < UNRELATED {
            key - 1.0
        } else {
            0.0
        },
        if old.text.is_empty() {
            0.0
        } else {
            key * (1.0 - text)
        },
        old.id_trigrams.overlap(&new.id_trigrams),
        f64::from(same(&a.id, &b.id) || same_test_id(a, b)),
        f64::from(same(&a.name, &b.name)),
        old.href_words
            .weighted_overlap(&new.href_words, |word| rare(&rarity.href_words, word)),
        f64::from(same(old.href, new.href)),
        old.words
            .weighted_overlap(&new.words, |word| rare(&rarity.words, word)),
        old.neighbor_words.overlap(&new.neighbor_words),
        // Without these, an icon could never score what a captioned element does, and would seem gone.
        f64::from(old.text.is_empty()),
        f64::from(old.text.is_empty() && new.text.is_empty()),
        old.class_words.overlap(&new.class_words),
        f64::from(a.tag == b.tag),
        f64::from(same_role(a, b)),
        f64::from(a.role().is_control() == b.role().is_control()),
        path_end as f64 / PATH_END as f64,
        f64::from(old.in_form() == new.in_form()),
        2.0 * landmarks(old.landmarks & new.landmarks)
            / (landmarks(old.landmarks) + landmarks(new.landmarks)),
        f64::from(on_screen(a) == on_screen(b)),
        (-(a.x - b.x).abs() / REACH).exp(),
        (-(a.y - b.y).abs() / REACH).exp(),
        ratio(a.y.abs() + REACH, b.y.abs() + REACH),
        ratio(a.width, b.width),
        ratio(a.height, b.height),
        0.0,
    ]
}

/// Whether more than place and shape speaks for `new`. Those alone cannot tell an element that
/// changed from another that took its place.
pub fn is_recognizable(old: &Profile, new: &Profile) -> bool {
    let (a, b) = (old.element, new.element);
    let id = old.id_trigrams.overlap(&new.id_trigrams);
    let other_text = !old.text.is_empty() && !new.text.is_empty();
    let nameless = old.words.items().is_empty() && old.text.is_empty();
    old.keys.overlap(&new.keys) > 0.0
        || same(&a.id, &b.id)
        || same(&a.src, &b.src)
        || old.text_trigrams.overlap(&new.text_trigrams) >= UNRELATED
        // `save-button` and `delete-button` are half alike, so against the text an id must keep its words.
        || old.id_words.nests_with(&new.id_words)
        || (!other_text && id >= 0.4)
        || (!other_text && (nameless || old.class_words.overlap(&new.class_words) >= 0.5))
        || (!other_text && picture::same_drawing(&a.thumbnail, &b.thumbnail))
}

/// Whether the two are the same kind of thing with the same text.
pub fn reads_the_same(signals: &Signals) -> bool {
    signals[SAME_TEXT] == 1.0 && signals[ROLE] == 1.0
}

pub fn same_role(a: &Element, b: &Element) -> bool {
    // Data without types cannot tell a text field from a submit button.
    let untyped = |it: &Element| it.tag == "input" && it.input_type.is_empty();
    match (a.role(), b.role()) {
        (Role::Other, Role::Other) => a.tag == b.tag,
        (Role::TextField, Role::Button) => untyped(a),
        (Role::Button, Role::TextField) => untyped(b),
        (left, right) => {
            left == right && (a.input_type == "password") == (b.input_type == "password")
        }
    }
}

fn same(old: &str, new: &str) -> bool {
    !old.is_empty() && old == new
}

fn same_test_id(old: &Element, new: &Element) -> bool {
    old.test_id.is_some() && old.test_id == new.test_id
}

pub fn ratio(a: f64, b: f64) -> f64 {
    (a.abs().min(b.abs()) + 1.0) / (a.abs().max(b.abs()) + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_indices_are_those_of_their_names() {
        let names = [SAME_TEXT, IDENTITY - 1, ROLE, COMPANY].map(|index| NAMES[index]);
        assert_eq!(names, ["same_text", "neighbors", "role", "company"]);
    }
}
