//! The texts that a model takes from the environment, and keeping them out of all that taiti writes.

use std::{borrow::Cow, env};

use anyhow::{Result, anyhow};
use itertools::Itertools;
use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::model::Model;

/// What stands in a report where a secret stood.
pub const CONCEALED: &str = "[secret]";
/// A field that holds this many characters of a secret, or more, is taken to hold that secret.
const SHORTEST_PART: usize = 4;
const LONGEST_SECRET: usize = 8192;
/// Enough memory, in bytes, for the pattern of many secrets of the greatest length.
const PATTERN_MEMORY: usize = 256 << 20;

#[derive(Default)]
pub struct Secrets {
    /// By the name of the variable.
    values: FxHashMap<String, String>,
    /// Matches any of the values, as an app may show it.
    pattern: Option<Regex>,
}

impl Secrets {
    /// Reads every variable that `model` names, so that a missing one stops a run before it starts.
    pub fn of_model(model: &Model) -> Result<Self> {
        let mut values = FxHashMap::default();
        for action in &model.actions {
            for name in action.variables() {
                let value = read(name).map_err(|cause| model.error(action.line, cause))?;
                values.insert(name.to_owned(), value);
            }
        }
        Self::new(values)
    }

    pub fn of_variable(name: &str) -> Result<Self> {
        let value = read(name).map_err(|cause| anyhow!(cause))?;
        Self::new(FxHashMap::from_iter([(name.to_owned(), value)]))
    }

    fn new(values: FxHashMap<String, String>) -> Result<Self> {
        // Where one secret begins with another, the longer must match.
        let longest_first = values.values().sorted_by_key(|value| value.len()).rev();
        let source = longest_first.map(|value| pattern(value)).join("|");
        let mut builder = RegexBuilder::new(&source);
        builder.case_insensitive(true).size_limit(PATTERN_MEMORY);
        let pattern = (!values.is_empty()).then(|| builder.build()).transpose();
        Ok(Self {
            values,
            // The library's own message would quote the pattern.
            pattern: pattern.map_err(|_| anyhow!("there are too many secrets to conceal"))?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The value of a variable that was read.
    pub fn value(&self, name: &str) -> &str {
        &self.values[name]
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.pattern
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(text))
    }

    /// Whether `text` is a piece of a secret, as in a field that is too short for all of it.
    pub fn include(&self, text: &str) -> bool {
        text.len() >= SHORTEST_PART && self.values.values().any(|value| value.contains(text))
    }

    pub fn conceal<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match &self.pattern {
            Some(pattern) => pattern.replace_all(text, CONCEALED),
            None => text.into(),
        }
    }
}

fn read(name: &str) -> Result<String, String> {
    match env::var(name) {
        Ok(value) if value.len() > LONGEST_SECRET => Err(format!(
            "the environment variable {name} holds over {LONGEST_SECRET} bytes, which is too long for a secret"
        )),
        Ok(value) if !value.trim().is_empty() => Ok(value),
        _ => Err(format!(
            "the environment variable {name} holds no text; set it to the secret to type"
        )),
    }
}

/// Matches `value` as it is, with backslashes before its signs, or encoded any number of times for
/// an address, and with any white space between its words.
fn pattern(value: &str) -> String {
    let character = |character: char| {
        let text = character.to_string();
        if character.is_ascii_alphanumeric() {
            return text;
        }
        let encoded = text
            .bytes()
            .map(|byte| format!("%(?:25)*{byte:02x}"))
            .join("");
        format!(r"(?:{encoded}|\\*{})", regex::escape(&text))
    };
    value
        .split_whitespace()
        .map(|word| word.chars().map(character).join(""))
        .join(r"(?:\s|\+|%(?:25)*(?:20|2b))+")
}

#[cfg(test)]
mod tests {
    use url::form_urlencoded::byte_serialize;

    use super::*;

    #[test]
    fn a_secret_is_concealed_however_an_app_writes_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = Vec::from_iter("abXY09 .*+%&\"\\/(é€".chars());
        for _ in 0..40 {
            let middle = String::from_iter((0..8).filter_map(|_| random.choice(&alphabet)));
            let value = format!("p{middle}q");
            let secrets = Secrets::new([("NAME".into(), value.clone())].into_iter().collect());
            let encode = |text: &str| String::from_iter(byte_serialize(text.as_bytes()));
            let quoted = serde_json::to_string(&value).unwrap();
            let secrets = secrets.unwrap();
            for shown in [
                &value,
                &value.to_uppercase(),
                &encode(&value),
                &encode(&encode(&value)),
                &quoted[1..quoted.len() - 1],
            ] {
                assert_eq!(
                    secrets.conceal(&format!("<{shown}>")),
                    "<[secret]>",
                    "{shown}"
                );
            }
        }
    }
}
