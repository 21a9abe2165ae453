//! An element's properties in the form in which they are compared, worked out once for each.

use std::cmp::Ordering;

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use crate::gui::locators::{
    element::Element,
    wording::{is_record_id, tokens},
};

/// Beyond this many characters, a text says nothing more about which element it belongs to.
const LONGEST: usize = 200;

/// The text beside a field is its label only up to this many bytes.
const LONGEST_LABEL: usize = 30;

const LANDMARKS: [&str; 6] = ["form", "header", "footer", "nav", "main", "aside"];

pub struct Profile<'a> {
    pub element: &'a Element,
    /// The caption's words, in lower case, with one space between them.
    pub text: String,
    pub text_trigrams: Set,
    pub text_words: Set,
    /// Without the scheme. Empty where the link leads nowhere.
    pub href: &'a str,
    pub href_words: Set,
    pub id_trigrams: Set,
    pub id_words: Set,
    pub class_words: Set,
    pub neighbor_words: Set,
    /// The words of the caption, id, name and path together, as a word often moves between them.
    pub words: Set,
    /// What a program knows the element by, whatever it says: its id, name, target and the like.
    pub keys: Set,
    /// One bit for each of [`LANDMARKS`] around the element.
    pub landmarks: u8,
    pub is_in_form: bool,
    /// The steps of its XPath, each as its tag and position.
    pub steps: Vec<(&'a str, &'a str)>,
}

impl<'a> Profile<'a> {
    pub fn new(element: &'a Element) -> Self {
        let text = normalize(caption(element));
        let href = address(&element.href);
        let test_id = element.test_id_value();
        let path = href
            .split('?')
            .next()
            .and_then(|address| address.split_once('/'))
            .map_or(href, |(_, path)| path);
        let names = [
            &text,
            &element.id,
            &element.name,
            &element.alt,
            test_id,
            path,
            &element.onclick,
        ];
        let landmarks = element
            .steps()
            .filter_map(|(tag, _)| LANDMARKS.iter().position(|landmark| *landmark == tag));
        let password = if element.input_type == "password" {
            "password"
        } else {
            ""
        };
        // An id that ends in a number may only count its place in a list.
        let id = if element.id.ends_with(|last: char| last.is_ascii_digit()) {
            ""
        } else {
            &element.id
        };
        let keys = [id, test_id, &element.name, href, &element.onclick, password]
            .into_iter()
            .zip(0..);
        let keys = keys
            .filter(|(key, _)| !key.is_empty())
            .map(|(key, kind)| xxh3_64(key.as_bytes()) ^ kind);
        Self {
            element,
            keys: Set::new(keys.collect()),
            text_trigrams: Set::trigrams(&text),
            text_words: Set::words([text.as_str()]),
            href_words: Set::words([href, &element.src]),
            id_trigrams: Set::trigrams(&normalize(if element.id.is_empty() {
                test_id
            } else {
                &element.id
            })),
            id_words: Set::words([id, test_id]),
            class_words: Set::words([element.class.as_str()]),
            neighbor_words: Set::words([element.neighbor_text.as_str()]),
            words: Set::words(names),
            landmarks: landmarks.fold(0, |bits, index| bits | 1 << index),
            is_in_form: element.steps().any(|(tag, _)| tag == "form"),
            steps: element.steps().collect(),
            text,
            href,
        }
    }
}

/// A field with no label is known by the few words beside it, or else by its name.
fn caption(element: &Element) -> &str {
    let is_field =
        element.role().is_field() && (element.tag != "input" || !element.input_type.is_empty());
    match element.caption() {
        // The value of a row's checkbox is its record's id, which differs from run to run.
        value if is_field && value == element.value && is_record_id(value) => {
            &element.neighbor_text
        }
        "" if is_field && (1..=LONGEST_LABEL).contains(&element.neighbor_text.len()) => {
            &element.neighbor_text
        }
        "" if is_field && element.id.is_empty() => &element.name,
        "" if is_field => &element.id,
        caption => caption,
    }
}

fn shorten(text: &str) -> String {
    text[..text.floor_char_boundary(LONGEST)].to_lowercase()
}

/// A caption with no letters, such as `×`, stays as it is.
fn normalize(text: &str) -> String {
    let text = shorten(text);
    let words = tokens(&text).join(" ");
    if words.is_empty() {
        text.trim().to_owned()
    } else {
        words
    }
}

fn address(href: &str) -> &str {
    if href.starts_with("javascript:") || href == "#" {
        return "";
    }
    let rest = href
        .split_once("://")
        .map_or(href, |(_, rest)| rest.trim_start_matches("www."));
    if rest == "/" {
        rest
    } else {
        rest.trim_end_matches(['/', '#'])
    }
}

/// The hashes of some words or trigrams, in order.
pub struct Set(Vec<u64>);

impl Set {
    fn new(mut hashes: Vec<u64>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    fn words<const N: usize>(texts: [&str; N]) -> Self {
        let mut hashes = Vec::new();
        for text in texts.into_iter().filter(|text| !text.is_empty()) {
            hashes.extend(tokens(&shorten(text)).map(|word| xxh3_64(word.as_bytes())));
        }
        Self::new(hashes)
    }

    fn trigrams(text: &str) -> Self {
        const CHARACTER_BITS: u32 = 21;
        let padded = [' ']
            .into_iter()
            .chain(text.chars())
            .chain([' '])
            .map(u64::from);
        Self::new(
            padded
                .tuple_windows()
                .map(|(first, second, third)| {
                    first << (2 * CHARACTER_BITS) | second << CHARACTER_BITS | third
                })
                .collect(),
        )
    }

    pub fn items(&self) -> &[u64] {
        &self.0
    }

    /// The sum of `weight` over what both sets hold.
    pub fn shared(&self, other: &Self, weight: impl Fn(u64) -> f64) -> f64 {
        let (mut left, mut right, mut sum) = (0, 0, 0.0);
        while left < self.0.len() && right < other.0.len() {
            match self.0[left].cmp(&other.0[right]) {
                Ordering::Less => left += 1,
                Ordering::Greater => right += 1,
                Ordering::Equal => {
                    (sum, left, right) = (sum + weight(self.0[left]), left + 1, right + 1)
                }
            }
        }
        sum
    }

    /// Dice's coefficient, with each item counted by its `weight`.
    pub fn weighted_overlap(&self, other: &Self, weight: impl Fn(u64) -> f64) -> f64 {
        let shared = self.shared(other, &weight);
        if shared == 0.0 {
            return 0.0;
        }
        2.0 * shared
            / self
                .0
                .iter()
                .chain(&other.0)
                .map(|item| weight(*item))
                .sum::<f64>()
    }

    /// Whether all of one set is in the other.
    pub fn nests_with(&self, other: &Self) -> bool {
        let smaller = self.0.len().min(other.0.len());
        smaller > 0 && self.shared(other, |_| 1.0) == smaller as f64
    }

    pub fn overlap(&self, other: &Self) -> f64 {
        2.0 * self.shared(other, |_| 1.0) / (self.0.len() + other.0.len()).max(1) as f64
    }
}
