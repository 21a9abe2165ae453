//! Text as stemmed words and pairs of words, so that `TopicalEvent`, `topical_events` and
//! "a topical event" all meet.

use std::cell::RefCell;

use compact_str::CompactString;
use itertools::Itertools;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The hash of a stem or of two adjacent stems. The low bits are free for a [`Bag`]'s count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

const COUNT: u32 = 0b0111;
const PAIR: u32 = 0b1000;

const STOP_WORDS: [&str; 34] = [
    "am", "an", "and", "are", "as", "at", "be", "been", "but", "by", "def", "do", "end", "for",
    "given", "has", "have", "is", "it", "its", "of", "or", "should", "so", "that", "the", "then",
    "there", "this", "to", "was", "when", "will", "with",
];

impl Term {
    fn new(hash: u64, flags: u32) -> Self {
        Self(hash as u32 & !(COUNT | PAIR) | flags)
    }

    /// The term of a whole step, and that of its wording whatever its quoted texts and numbers are.
    pub fn of_step(text: &str) -> [Self; 2] {
        let parts = text
            .split('"')
            .step_by(2)
            .flat_map(|part| part.split(|c: char| c.is_ascii_digit()))
            .filter(|part| !part.is_empty());
        [
            Self::new(xxh3_64(text.as_bytes()), 0),
            Self::new(
                parts.fold(0, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash)),
                PAIR,
            ),
        ]
    }

    pub fn key(self) -> u64 {
        self.0.into()
    }

    pub fn is_pair(self) -> bool {
        self.0 & PAIR != 0
    }
}

/// The words of `text` as written, with identifiers split.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphabetic());
        let mut after_lowercase = false;
        let ends_word = |c: char| {
            !c.is_alphabetic()
                | (std::mem::replace(&mut after_lowercase, c.is_lowercase()) && c.is_uppercase())
        };
        let word;
        (word, rest) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
        (!word.is_empty()).then_some(word)
    })
}

/// The term of one word, unless it says nothing.
pub fn term(word: &str) -> Option<Term> {
    thread_local! {
        static KNOWN: RefCell<FxHashMap<CompactString, Option<Term>>> = RefCell::default();
    }
    if !(2..=40).contains(&word.len()) {
        return None;
    }
    KNOWN.with_borrow_mut(|known| {
        if let Some(&term) = known.get(word) {
            return term;
        }
        let lower = word.to_lowercase();
        let stem = || {
            Term::new(
                xxh3_64(Stemmer::create(Algorithm::English).stem(&lower).as_bytes()),
                0,
            )
        };
        *known.entry(word.into()).or_insert(
            STOP_WORDS
                .binary_search(&lower.as_str())
                .is_err()
                .then(stem),
        )
    })
}

/// Each word of a line, and each pair of neighbours.
pub fn terms(line: &str) -> impl Iterator<Item = Term> + '_ {
    let mut previous = None;
    split(line).filter_map(term).flat_map(move |word| {
        let pair = previous.replace(word).map(|first: Term| {
            Term::new(
                xxh3_64_with_seed(&word.0.to_le_bytes(), first.0.into()),
                PAIR,
            )
        });
        [Some(word), pair].into_iter().flatten()
    })
}

/// The texts that a step has in double quotes or, failing that, in single ones.
pub fn quoted(step: &str) -> impl Iterator<Item = &str> {
    let quote = if step.contains('"') || !step.contains(" '") {
        '"'
    } else {
        '\''
    };
    step.split(quote).skip(1).step_by(2)
}

/// The terms that a text holding `phrase` must have: its pairs, or its only word.
pub fn phrase(phrase: &str) -> Vec<Term> {
    let all: Vec<_> = terms(phrase).collect();
    if all.len() == 1 {
        all
    } else {
        all.into_iter()
            .filter(|term| term.is_pair())
            .unique()
            .collect()
    }
}

/// Terms, each with how often it occurs, up to 7.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bag(Vec<u32>);

impl Bag {
    pub fn of(text: &str) -> Self {
        text.lines().flat_map(terms).collect()
    }

    pub fn count(&self, term: Term) -> u32 {
        // Hashes are spread evenly, so a term is near the place that its value suggests.
        let guess = ((self.0.len() as u64 * term.key()) >> 32) as usize;
        let start = self.0[..guess]
            .iter()
            .rposition(|&item| item < term.0)
            .unwrap_or(0);
        let found = self.0[start..].iter().find(|&&item| item >= term.0);
        found
            .filter(|&item| item & !COUNT == term.0)
            .map_or(0, |item| item & COUNT)
    }

    pub fn has_all(&self, terms: &[Term]) -> bool {
        !terms.is_empty() && terms.iter().all(|&term| self.count(term) > 0)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Term, u32)> + '_ {
        self.0
            .iter()
            .map(|item| (Term(item & !COUNT), item & COUNT))
    }
}

impl FromIterator<Term> for Bag {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Self {
        let counted = terms.into_iter().sorted_unstable().dedup_with_count();
        Self(
            counted
                .map(|(count, term)| term.0 | count.min(COUNT as usize) as u32)
                .collect(),
        )
    }
}

/// As plain bytes, since hashes gain nothing from a shorter form for small numbers.
impl Serialize for Bag {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(
            &self
                .0
                .iter()
                .flat_map(|item| item.to_le_bytes())
                .collect_vec(),
        )
    }
}

impl<'de> Deserialize<'de> for Bag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (items, _) = <&[u8]>::deserialize(deserializer)?.as_chunks();
        Ok(Self(
            items.iter().copied().map(u32::from_le_bytes).collect(),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_name_meet() {
        assert!(STOP_WORDS.is_sorted());
        assert_eq!(Bag::of("TopicalEvent"), Bag::of("the topical_events"));
        assert!(Bag::of("x.topical_event.save").has_all(&phrase("Topical events")));
        assert!(!Bag::of("topical\nevent").has_all(&phrase("Topical events")));
    }

    #[test]
    fn a_step_keeps_its_term_when_its_arguments_change() {
        assert_eq!(
            Term::of_step(r#"I buy 2 "pears""#)[1],
            Term::of_step(r#"I buy 10 "figs""#)[1]
        );
    }
}
