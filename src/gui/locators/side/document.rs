//! A `.side` file as Selenium IDE saves it.

use std::{collections::HashMap, ops::Range};

use regex::Regex;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Document {
    #[serde(default)]
    pub version: String,
    #[serde(default)]
    pub url: String,
    pub tests: Vec<WrittenTest>,
    #[serde(default)]
    pub suites: Vec<Suite>,
}

#[derive(Deserialize)]
pub struct WrittenTest {
    #[serde(default)]
    pub id: String,
    pub name: String,
    pub commands: Vec<WrittenCommand>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WrittenCommand {
    pub command: String,
    pub target: Option<String>,
    pub value: Option<String>,
    /// Every locator that the recorder found for the target, each followed by its strategy's name.
    pub targets: Option<Vec<Vec<String>>>,
    /// The same for the value.
    pub values: Option<Vec<Vec<String>>>,
    pub fallback_targets: Option<Vec<Vec<String>>>,
    pub skip: Option<bool>,
    pub opens_window: Option<bool>,
    pub window_handle_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Suite {
    pub name: String,
    #[serde(default)]
    pub persist_session: bool,
    #[serde(default)]
    pub tests: Vec<String>,
}

/// Finds again where the commands' texts stand, which serde_json does not say. They must be asked
/// for in the order of the file.
pub struct Places<'a> {
    text: &'a str,
    /// For each key, where its strings stand without their quotes. The next one is last.
    remaining: HashMap<&'a str, Vec<Range<usize>>>,
}

impl<'a> Places<'a> {
    pub fn new(text: &'a str) -> Self {
        // Every other string is matched too, so that nothing inside one is taken for a key.
        let string = r#""((?:[^"\\]|\\.)*)""#;
        let pattern = Regex::new(&format!(
            r#""(command|target|value)"\s*:\s*{string}|{string}"#
        ))
        .expect("the pattern is valid");
        let mut remaining = HashMap::<_, Vec<_>>::new();
        for found in pattern.captures_iter(text) {
            if let (Some(key), Some(content)) = (found.get(1), found.get(2)) {
                remaining
                    .entry(key.as_str())
                    .or_default()
                    .push(content.range());
            }
        }
        remaining.values_mut().for_each(|ranges| ranges.reverse());
        Self { text, remaining }
    }

    /// Where the next `key` stands that has this content.
    pub fn next(&mut self, key: &str, content: Option<&str>) -> Option<Range<usize>> {
        let (content, ranges) = (content?, self.remaining.get_mut(key)?);
        std::iter::from_fn(|| ranges.pop()).find(|range| {
            let with_quotes = &self.text[range.start - 1..=range.end];
            serde_json::from_str::<String>(with_quotes).is_ok_and(|written| written == content)
        })
    }
}
