//! Rules out most texts for a regex without compiling it, by the literals that every match holds.

use std::mem;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::syntax::{Token, Tokens};

/// Ends each literal. It is never part of one.
const END: char = '\n';

/// What a text must hold for a regex to match. It may admit a text that does not match.
#[derive(Default)]
pub(super) struct Filter {
    /// The regex's top-level literals, folded and in order. The first is empty unless it starts a
    /// line, and the last unless it ends one.
    literals: String,
}

/// A text, prepared once for many filters.
pub(super) struct Subject {
    folded: String,
    is_one_line: bool,
}

impl Subject {
    pub fn new(text: &str) -> Self {
        let folded: String = text.chars().map(fold).collect();
        Self {
            is_one_line: !folded.contains('\n'),
            folded,
        }
    }
}

impl Filter {
    pub fn new(source: &str, flags: &str) -> Self {
        let mut literals = String::with_capacity(source.len() + 2);
        let mut ignores_case = flags.contains('i');
        let mut depth = 0_usize;
        let mut at_line_end = false;
        let mut tokens = Tokens::new(source, flags).peekable();
        if tokens
            .next_if(|token| matches!(token, Token::LineStart | Token::Special(r"\A")))
            .is_none()
        {
            literals.push(END);
        }
        for token in tokens {
            let after_line_end = mem::take(&mut at_line_end);
            if after_line_end {
                literals.push(END);
            }
            match token {
                Token::Open(_) => depth += 1,
                Token::Close => depth = depth.saturating_sub(1),
                _ if depth > 0 => {}
                Token::Bar => return Self::default(),
                Token::Literal(character)
                    if character != END && (character.is_ascii() || !ignores_case) =>
                {
                    literals.push(fold(character));
                    continue;
                }
                Token::LineEnd | Token::Special(r"\z" | r"\Z") => {
                    at_line_end = true;
                    continue;
                }
                Token::Quantifier(_) if !literals.ends_with(END) => {
                    literals.pop();
                }
                Token::Flags(_) => {
                    ignores_case = true;
                    // A quantifier after it would reach back to the literal before it.
                    literals.pop();
                }
                _ => {}
            }
            if !literals.ends_with(END) {
                literals.push(END);
            }
        }
        if !at_line_end {
            literals.push(END);
        }
        Self { literals }
    }

    pub fn admits(&self, subject: &Subject) -> bool {
        self.finds_literals(subject).is_some()
    }

    fn finds_literals(&self, subject: &Subject) -> Option<()> {
        let mut rest = subject.folded.as_str();
        let mut literals = self.literals.split(END);
        if subject.is_one_line && !self.literals.is_empty() {
            rest = rest.strip_prefix(literals.next()?)?;
            match literals.next_back() {
                Some(last) => rest = rest.strip_suffix(last)?,
                None => return rest.is_empty().then_some(()),
            }
        }
        literals
            .try_fold(rest, |rest, literal| Some(rest.split_once(literal)?.1))
            .map(drop)
    }
}

/// Lowers ASCII, and the two other letters that equal an ASCII one when case is ignored.
fn fold(character: char) -> char {
    match character {
        '\u{212a}' => 'k',
        '\u{17f}' => 's',
        _ => character.to_ascii_lowercase(),
    }
}

/// Finds the few filters that may admit a text, so that a step is not tried against every definition.
#[derive(Default)]
pub(super) struct Index {
    /// Each filter under the rarest run of bytes in its literals.
    by_run: FxHashMap<Run, Vec<usize>>,
    /// The filters whose literals are all too short.
    rest: Vec<usize>,
}

type Run = [u8; 4];

impl Index {
    pub fn new<'a>(filters: impl Iterator<Item = &'a Filter> + Clone) -> Self {
        let counts = filters
            .clone()
            .flat_map(|filter| runs(&filter.literals))
            .counts_with_hasher(FxBuildHasher);
        let mut index = Self::default();
        for (place, filter) in filters.enumerate() {
            match runs(&filter.literals).min_by_key(|run| counts[run]) {
                Some(run) => index.by_run.entry(*run).or_default().push(place),
                None => index.rest.push(place),
            }
        }
        index
    }

    /// The places of the filters that may admit `subject`, in order.
    pub fn candidates(&self, subject: &Subject) -> impl Iterator<Item = usize> {
        let found = runs(&subject.folded)
            .unique()
            .filter_map(|run| self.by_run.get(run))
            .flatten();
        found.sorted_unstable().merge(&self.rest).copied()
    }
}

fn runs(text: &str) -> impl Iterator<Item = &Run> {
    text.as_bytes()
        .array_windows()
        .filter(|run| !run.contains(&(END as u8)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::patterns::compiled::compile;

    #[test]
    fn admits_every_text_that_matches() {
        let pieces = r"a,a,b,ab,abab,k,É,é, ,\ ,#,^,$,|,.,?,*,+,{0},{2},{,},(,),(,),(?:,(?i),(?x),(?x:,(?-x:,(?#a),(?=,(?<!,(a|b),[ab],[^(],[]|],\n,\.,\x61,\u0061,\141,\1,\b,\A,\z,\Z,\s,\K,\p{L}";
        let pieces: Vec<_> = pieces.split(',').chain(["\n", "{0,1}", "{,1}"]).collect();
        let letters = [
            "a", "a", "b", "ab", "aBab", "A", "\u{212a}", "é", "É", " ", "\n", ".", "#",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut join = |from: &[&str], most: usize| -> String {
            (0..random.usize(..=most))
                .map(|_| from[random.usize(..from.len())])
                .collect()
        };
        let (mut matched, mut refused) = (0, 0);
        for _ in 0..4000 {
            let source = [join(&["^"], 1), join(&pieces, 5), join(&["$"], 1)].concat();
            let flags = join(&["i", "m", "x"], 2);
            let Ok(compiled) = compile(&source, &flags) else {
                continue;
            };
            let filter = Filter::new(&source, &flags);
            let index = Index::new([&filter].into_iter());
            for _ in 0..40 {
                let text = join(&letters, 4);
                let subject = Subject::new(&text);
                let admitted = index.candidates(&subject).eq([0]) && filter.admits(&subject);
                let matches = compiled.captures(&text, 0).unwrap().is_some();
                assert!(admitted || !matches, "/{source}/{flags} on {text:?}");
                matched += usize::from(matches);
                refused += usize::from(!admitted);
            }
        }
        assert!(matched > 10_000 && refused > 10_000, "{matched} {refused}");
    }
}
