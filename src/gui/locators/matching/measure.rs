//! Works out the signals for one old element and one new one.

use rustc_hash::FxHashMap;

use super::{
    profile::{Profile, Set},
    signals::{Signal, Signals},
};
use crate::gui::locators::{
    element::{Element, Role},
    picture,
};

/// Below this overlap of trigrams, two texts have no more in common than any two.
const UNRELATED: f64 = 0.3;

/// From these overlaps up, an id or the classes identify an element that has no caption.
const RELATED_ID: f64 = 0.4;
const RELATED_CLASSES: f64 = 0.5;

/// A move of this many pixels leaves a third of the likeness in position.
const REACH: f64 = 200.0;

/// How many steps at the end of an XPath are compared. Redesigns mostly change its start.
const PATH_END: usize = 6;

/// A caption is compared word by word only with one that is at most this many times as long.
/// A longer one belongs to a container, which holds every text.
const LONGEST_COMPARABLE: usize = 3;

/// How many of a page's elements have each word, as a word that few have says more.
pub struct Rarity {
    href_words: Counts,
    words: Counts,
    keys: Counts,
}

struct Counts(FxHashMap<u64, u32>);

impl Rarity {
    pub fn of(profiles: &[Profile]) -> Self {
        Self {
            href_words: Counts::of(profiles.iter().map(|profile| &profile.href_words)),
            words: Counts::of(profiles.iter().map(|profile| &profile.words)),
            keys: Counts::of(profiles.iter().map(|profile| &profile.keys)),
        }
    }
}

impl Counts {
    fn of<'a>(sets: impl Iterator<Item = &'a Set>) -> Self {
        let mut counts = FxHashMap::default();
        for word in sets.flat_map(Set::items) {
            *counts.entry(*word).or_default() += 1;
        }
        Self(counts)
    }

    fn get(&self, word: u64) -> f64 {
        self.0.get(&word).copied().unwrap_or(0).into()
    }

    /// The overlap of two sets, in which a rare word counts for more.
    fn overlap(&self, old: &Set, new: &Set) -> f64 {
        old.weighted_overlap(new, |word| (1.0 + self.get(word)).sqrt().recip())
    }
}

pub fn measure(old: &Profile, new: &Profile, rarity: &Rarity) -> Signals {
    let mut signals = Signals::ZERO;
    measure_captions(old, new, rarity, &mut signals);
    measure_names(old, new, rarity, &mut signals);
    measure_make(old, new, &mut signals);
    measure_place(old.element, new.element, &mut signals);
    signals
}

fn measure_captions(old: &Profile, new: &Profile, rarity: &Rarity, signals: &mut Signals) {
    let both_have_text = !old.text.is_empty() && !new.text.is_empty();
    // An icon's drawing is its caption.
    let same_icon = old.text.is_empty()
        && picture::same_drawing(&old.element.thumbnail, &new.element.thumbnail);
    // "Log in" and "Login" are one word.
    let is_letter = |byte: &u8| *byte != b' ';
    let same_text = both_have_text
        && old
            .text
            .bytes()
            .filter(is_letter)
            .eq(new.text.bytes().filter(is_letter));
    let text = if same_text {
        1.0
    } else {
        old.text_trigrams.overlap(&new.text_trigrams)
    };
    signals[Signal::Text] = text;
    signals[Signal::SameText] = f64::from(same_text || same_icon);
    signals[Signal::NoOldText] = f64::from(old.text.is_empty());
    signals[Signal::NoText] = f64::from(old.text.is_empty() && new.text.is_empty());

    let (old_words, new_words) = (old.text_words.items().len(), new.text_words.items().len());
    if same_text {
        signals[Signal::TextWithin] = 1.0;
        signals[Signal::FirstWord] = 1.0;
    } else if both_have_text && new_words <= LONGEST_COMPARABLE * old_words + 1 {
        let shared = old.text_words.shared(&new.text_words, |_| 1.0);
        signals[Signal::TextWithin] = shared / old_words.min(new_words).max(1) as f64;
        signals[Signal::FirstWord] =
            f64::from(old.text.split(' ').next() == new.text.split(' ').next());
    }

    let key = shared_key(old, new, rarity);
    if both_have_text && text < UNRELATED {
        signals[Signal::UnrelatedText] = key - 1.0;
    }
    if !old.text.is_empty() {
        signals[Signal::KeyForText] = key * (1.0 - text);
    }
}

/// How surely a shared id, name or target identifies the element, from 0 to 1.
fn shared_key(old: &Profile, new: &Profile, rarity: &Rarity) -> f64 {
    let exact = old
        .keys
        .shared(&new.keys, |key| rarity.keys.get(key).powi(-2))
        .min(1.0);
    // An id often gains a prefix, or has its words reordered.
    if old.id_words.nests_with(&new.id_words) && old.element.id != new.element.id {
        exact.max(old.id_words.overlap(&new.id_words) / 2.0)
    } else {
        exact
    }
}

fn measure_names(old: &Profile, new: &Profile, rarity: &Rarity, signals: &mut Signals) {
    let same_test_id = old.element.test_id.is_some() && old.element.test_id == new.element.test_id;
    signals[Signal::Id] = old.id_trigrams.overlap(&new.id_trigrams);
    signals[Signal::SameId] = f64::from(same(&old.element.id, &new.element.id) || same_test_id);
    signals[Signal::SameName] = f64::from(same(&old.element.name, &new.element.name));
    signals[Signal::Href] = rarity.href_words.overlap(&old.href_words, &new.href_words);
    signals[Signal::SameHref] = f64::from(same(old.href, new.href));
    signals[Signal::Words] = rarity.words.overlap(&old.words, &new.words);
    signals[Signal::Neighbors] = old.neighbor_words.overlap(&new.neighbor_words);
}

fn measure_make(old: &Profile, new: &Profile, signals: &mut Signals) {
    signals[Signal::Class] = old.class_words.overlap(&new.class_words);
    signals[Signal::Tag] = f64::from(old.element.tag == new.element.tag);
    signals[Signal::Role] = f64::from(same_role(old.element, new.element));
    signals[Signal::Control] =
        f64::from(old.element.role().is_control() == new.element.role().is_control());
    signals[Signal::Form] = f64::from(old.is_in_form == new.is_in_form);

    // The page itself counts as one landmark, so that two elements outside any are alike.
    let count = |landmarks: u8| f64::from(1 + landmarks.count_ones());
    signals[Signal::Landmarks] =
        2.0 * count(old.landmarks & new.landmarks) / (count(old.landmarks) + count(new.landmarks));

    let last_steps = old
        .steps
        .iter()
        .rev()
        .zip(new.steps.iter().rev())
        .take(PATH_END);
    signals[Signal::PathEnd] =
        last_steps.take_while(|(old, new)| old == new).count() as f64 / PATH_END as f64;
}

fn measure_place(old: &Element, new: &Element, signals: &mut Signals) {
    let is_on_screen = |element: &Element| element.x >= 0.0 && element.y >= 0.0;
    signals[Signal::OnScreen] = f64::from(is_on_screen(old) == is_on_screen(new));
    signals[Signal::X] = (-(old.x - new.x).abs() / REACH).exp();
    signals[Signal::Y] = (-(old.y - new.y).abs() / REACH).exp();
    signals[Signal::DepthInPage] = ratio(old.y.abs() + REACH, new.y.abs() + REACH);
    signals[Signal::Width] = ratio(old.width, new.width);
    signals[Signal::Height] = ratio(old.height, new.height);
}

/// Whether more than place and shape speaks for `new`. Those alone cannot tell an element that
/// changed from another that took its place.
pub fn is_recognizable(old: &Profile, new: &Profile) -> bool {
    let shares_a_mark = old.keys.overlap(&new.keys) > 0.0
        || same(&old.element.id, &new.element.id)
        || same(&old.element.src, &new.element.src)
        || old.text_trigrams.overlap(&new.text_trigrams) >= UNRELATED
        || old.id_words.nests_with(&new.id_words);
    // `save-button` and `delete-button` are half alike, so weaker marks cannot outweigh two
    // captions that differ.
    if shares_a_mark || (!old.text.is_empty() && !new.text.is_empty()) {
        return shares_a_mark;
    }
    let had_no_mark = old.words.items().is_empty() && old.text.is_empty();
    had_no_mark
        || old.id_trigrams.overlap(&new.id_trigrams) >= RELATED_ID
        || old.class_words.overlap(&new.class_words) >= RELATED_CLASSES
        || picture::same_drawing(&old.element.thumbnail, &new.element.thumbnail)
}

pub fn same_role(old: &Element, new: &Element) -> bool {
    // Data without types cannot tell a text field from a submit button.
    let is_untyped = |element: &Element| element.tag == "input" && element.input_type.is_empty();
    match (old.role(), new.role()) {
        (Role::Other, Role::Other) => old.tag == new.tag,
        (Role::TextField, Role::Button) => is_untyped(old),
        (Role::Button, Role::TextField) => is_untyped(new),
        (before, after) => {
            before == after && (old.input_type == "password") == (new.input_type == "password")
        }
    }
}

fn same(old: &str, new: &str) -> bool {
    !old.is_empty() && old == new
}

/// The smaller of two sizes as a share of the larger.
pub fn ratio(one: f64, other: f64) -> f64 {
    (one.abs().min(other.abs()) + 1.0) / (one.abs().max(other.abs()) + 1.0)
}
