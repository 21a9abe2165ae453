//! Keeps the values that tests type out of messages. `page.js` does the same for pages.

use itertools::Itertools;
use regex::RegexBuilder;

use super::element::HIDDEN_VALUE;

/// A shorter value is hidden only as a whole word, or it would spoil every other word.
const SHORTEST_WITHIN_WORDS: usize = 4;

/// A long value is hidden in pieces of this many characters, which keeps each pattern small.
const LONGEST_PIECE: usize = 200;

/// What the tests of a run have typed.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, value: &str) {
        if !value.trim().is_empty() && !self.0.iter().any(|known| known == value) {
            self.0.push(value.into());
        }
    }

    pub fn values(&self) -> &[String] {
        &self.0
    }

    /// `text` without the typed values, in any letter case and however often they were encoded.
    pub fn hide(&self, text: &str) -> String {
        let mut is_secret = vec![false; text.len()];
        for line in self.0.iter().flat_map(|value| value.lines()) {
            let characters = line.split_whitespace().join(" ").chars().collect_vec();
            // The word is in every sign-in form, so hiding it would say more than it hid.
            if line.eq_ignore_ascii_case("password") {
                continue;
            }
            for piece in characters.chunks(LONGEST_PIECE) {
                let pattern = RegexBuilder::new(&pattern(piece))
                    .case_insensitive(true)
                    .build()
                    .expect("the pattern is short, and its text is escaped");
                for found in pattern.find_iter(text) {
                    is_secret[found.range()].fill(true);
                }
            }
        }
        text.char_indices()
            .map(|(at, character)| {
                if is_secret[at] {
                    HIDDEN_VALUE
                } else {
                    character
                }
            })
            .dedup_by(|left, right| *left == HIDDEN_VALUE && *right == HIDDEN_VALUE)
            .collect()
    }
}

fn pattern(value: &[char]) -> String {
    let boundary = |edge: Option<&char>| {
        let is_needed =
            value.len() < SHORTEST_WITHIN_WORDS && edge.is_some_and(char::is_ascii_alphanumeric);
        if is_needed { r"\b" } else { "" }
    };
    let spellings = value.iter().copied().map(spellings).join("");
    format!(
        "{}{spellings}{}",
        boundary(value.first()),
        boundary(value.last())
    )
}

/// A pattern for the character as it is, or as an address, HTML or a quoted string writes it.
fn spellings(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        return character.into();
    }
    if character == ' ' {
        return r"(?:\s+|[+-]|\\t|%(?:25)*2[0B])".into();
    }
    let text = character.to_string();
    let encoded = text
        .bytes()
        .map(|byte| format!("%(?:25)*{byte:02X}"))
        .join("");
    let entity = if "&<>\"'".contains(character) {
        "&(?:amp;)*#?[a-z0-9]+;|"
    } else {
        ""
    };
    format!(
        r"(?:{entity}{encoded}|\\+u\{{?0*{:X}\}}?|\\*{})",
        u32::from(character),
        regex::escape(&text)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn percent_encoded(text: &str) -> String {
        let encode = |byte: u8| match byte {
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        text.bytes().map(encode).collect()
    }

    #[test]
    fn a_value_is_hidden_however_it_is_encoded() {
        let mut random = fastrand::Rng::with_seed(5);
        let alphabet = "abZ09 &\"\\%+é@#".chars().collect_vec();
        for _ in 0..20 {
            let middle: String = (0..6).filter_map(|_| random.choice(&alphabet)).collect();
            let value = format!("Q{}Q", middle.split_whitespace().join(" "));
            let mut secrets = Secrets::default();
            secrets.add(&value);
            let once = percent_encoded(&value);
            let quoted = format!("{value:?}").trim_matches('"').to_owned();
            for form in [value.to_uppercase(), percent_encoded(&once), once, quoted] {
                assert_eq!(
                    secrets.hide(&format!("found <{form}>")),
                    "found <▒>",
                    "{form}"
                );
            }
        }
    }

    #[test]
    fn a_short_value_is_hidden_only_as_a_word() {
        let mut secrets = Secrets::default();
        secrets.add("an");
        assert_eq!(secrets.hide("an answer"), "▒ answer");
    }
}
