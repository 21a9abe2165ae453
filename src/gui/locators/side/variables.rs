//! The variables that a test stores, and writes as `${name}`.

use std::{collections::HashMap, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::command;
use crate::gui::webdriver::{Driver, Result};

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{(\w+)\}").expect("the pattern is valid"));

#[derive(Default)]
pub struct Variables(HashMap<String, Value>);

impl Variables {
    pub fn set(&mut self, name: String, value: impl Into<Value>) {
        self.0.insert(name, value.into());
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.0.get(name).map(plain)
    }

    /// Fills in variables, and keys such as `${KEY_ENTER}`. An unknown name stays as it is.
    pub fn expand(&self, text: &str) -> String {
        let expansion = |found: &Captures| {
            let key = || {
                found[1]
                    .strip_prefix("KEY_")
                    .and_then(command::key)
                    .map(String::from)
            };
            self.text(&found[1])
                .or_else(key)
                .unwrap_or_else(|| found[0].into())
        };
        VARIABLE.replace_all(text, expansion).into_owned()
    }

    /// Runs a script that gets its variables as arguments, so that no value becomes code.
    pub fn execute(&self, driver: &Driver, script: &str) -> Result<Value> {
        let argument = |found: &Captures| {
            let name = &found[1];
            if self.0.contains_key(name) {
                format!("arguments[0][\"{name}\"]")
            } else {
                found[0].into()
            }
        };
        driver.execute(&VARIABLE.replace_all(script, argument), &[json!(self.0)])
    }
}

/// A value as a test compares it: a string without its quotes, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}
