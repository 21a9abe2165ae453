//! Text as stemmed words, pairs of words and whole names, so that `TopicalEvent`, `topical_events`
//! and "a topical event" all meet.

use std::cell::RefCell;

use compact_str::CompactString;
use itertools::Itertools;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The hash of a stem, of two adjacent stems, or of all the stems of one name. The low bits say
/// which it is, and leave room for a [`Bag`]'s count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

const COUNT: u32 = 0b0111;
const PAIR: u32 = 0b1000;
const NAME: u32 = 0b1_0000;

/// Shorter words say nothing, and longer ones are data, such as keys and hashes.
const WORD_BYTES: std::ops::RangeInclusive<usize> = 2..=40;

const STOP_WORDS: [&str; 34] = [
    "am", "an", "and", "are", "as", "at", "be", "been", "but", "by", "def", "do", "end", "for",
    "given", "has", "have", "is", "it", "its", "of", "or", "should", "so", "that", "the", "then",
    "there", "this", "to", "was", "when", "will", "with",
];

impl Term {
    fn new(hash: u64, flags: u32) -> Self {
        Self(hash as u32 & !(COUNT | PAIR | NAME) | flags)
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

    /// The term of this one followed by `next`.
    fn then(self, next: Self, flags: u32) -> Self {
        Self::new(
            xxh3_64_with_seed(&next.0.to_le_bytes(), self.0.into()),
            flags,
        )
    }

    pub fn is_word(self) -> bool {
        self.0 & (PAIR | NAME) == 0
    }

    /// Whether it stands for an identifier of several words.
    pub fn is_name(self) -> bool {
        self.0 & NAME != 0
    }

    pub fn key(self) -> u64 {
        self.0.into()
    }

    pub fn is_pair(self) -> bool {
        self.0 & PAIR != 0
    }
}

/// The words of `text` as written, with identifiers split. In a script without spaces each
/// character is a word, so that pairs of words are pairs of characters.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphabetic());
        let first = rest.chars().next()?;
        let mut is_after_lowercase = false;
        let ends_word = |c: char| {
            let starts_another = is_after_lowercase && c.is_uppercase();
            is_after_lowercase = c.is_lowercase();
            starts_another || !c.is_alphabetic() || is_written_without_spaces(c)
        };
        let end = rest.find(ends_word).unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(end.max(first.len_utf8()));
        Some(word)
    })
}

/// Thai, Lao, Tibetan, Burmese, Khmer, the Japanese syllabaries and Chinese characters. Korean has
/// spaces, but joins particles to its words, so it is read in the same way.
fn is_written_without_spaces(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{3005}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{323af}')
}

/// The term of one word, unless it says nothing.
pub fn term(word: &str) -> Option<Term> {
    thread_local! {
        static KNOWN: RefCell<FxHashMap<CompactString, Option<Term>>> = RefCell::default();
    }
    if !WORD_BYTES.contains(&word.len()) {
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

/// Each word of a line, each pair of neighbours, and each identifier of several words.
pub fn terms(line: &str) -> impl Iterator<Item = Term> + use<> {
    let mut terms = Vec::new();
    add_terms(line, &mut terms);
    terms.into_iter()
}

fn add_terms(line: &str, terms: &mut Vec<Term>) {
    let mut previous: Option<Term> = None;
    for identifier in line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-') {
        let mut whole: Option<Term> = None;
        for word in split(identifier).filter_map(term) {
            terms.push(word);
            terms.extend(previous.replace(word).map(|first| first.then(word, PAIR)));
            whole = Some(whole.map_or(word, |start| start.then(word, NAME)));
        }
        terms.extend(whole.filter(|whole| whole.is_name() && identifier.is_ascii()));
    }
}

/// The one term that stands for an identifier, however it is spelled.
pub fn name(identifier: &str) -> Option<Term> {
    let words = split(identifier).filter_map(term);
    words.reduce(|start, word| start.then(word, NAME))
}

/// The texts that a step has in double quotes or, failing that, in single ones.
pub fn quoted(step: &str) -> impl Iterator<Item = &str> {
    let quote = if step.contains('"') || !(step.contains(" '") || step.contains("('")) {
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
pub struct Bag(Box<[u32]>);

impl Bag {
    pub fn of(text: &str) -> Self {
        let mut terms = Vec::new();
        text.lines().for_each(|line| add_terms(line, &mut terms));
        terms.into_iter().collect()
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

    /// Its terms that are neither pairs nor names.
    pub fn single_words(&self) -> impl Iterator<Item = Term> + '_ {
        self.iter()
            .map(|(term, _)| term)
            .filter(|term| term.is_word())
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
    fn a_whole_name_is_a_term_only_where_it_is_one_identifier() {
        let whole = name("TopicalEventPresenter").unwrap();
        assert_eq!(Bag::of("topical_event_presenter.call").count(whole), 1);
        assert_eq!(Bag::of("topical_event.presenter").count(whole), 0);
    }

    #[test]
    fn a_phrase_is_found_in_a_script_without_spaces() {
        let sentence = Bag::of("教師は生徒の成績をCSVにまとめて書き出すことができる");
        assert!(sentence.has_all(&phrase("生徒の成績")));
        assert!(sentence.has_all(&phrase("csv")));
        assert!(!sentence.has_all(&phrase("生成")));
    }

    #[test]
    fn a_step_keeps_its_term_when_its_arguments_change() {
        assert_eq!(
            Term::of_step(r#"I buy 2 "pears""#)[1],
            Term::of_step(r#"I buy 10 "figs""#)[1]
        );
    }
}
