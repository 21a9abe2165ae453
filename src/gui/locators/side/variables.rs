//! The variables that a test stores, and writes as `${name}`.

use std::{collections::HashMap, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;

use super::keys;
use crate::gui::webdriver::{Driver, Result};

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{([^{}]+)\}").expect("the pattern is valid"));

#[derive(Default)]
pub struct Variables(HashMap<String, Value>);

impl Variables {
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.into(), value.into());
    }

    /// A name may have dots in it. Failing that, `user.name` and `users[0]` reach into a value.
    pub fn get(&self, name: &str) -> Option<&Value> {
        if let Some(value) = self.0.get(name) {
            return Some(value);
        }
        let path = name.replace(']', "").replace(['.', '['], "/");
        let (root, inside) = path.split_at(path.find('/')?);
        self.0.get(root)?.pointer(inside)
    }

    /// Fills in variables, and keys such as `${KEY_ENTER}`. An unknown name stays as it is.
    pub fn expand(&self, text: &str) -> String {
        let expansion = |found: &Captures| {
            let key = || keys::named(found[1].strip_prefix("KEY_")?).map(String::from);
            let value = self.get(&found[1]).map(plain);
            value.or_else(key).unwrap_or_else(|| found[0].into())
        };
        VARIABLE.replace_all(text, expansion).into_owned()
    }

    /// Runs a script that gets its variables as arguments, so that no value becomes code.
    pub fn execute(&self, driver: &Driver, script: &str) -> Result<Value> {
        let mut arguments = Vec::new();
        let script = VARIABLE.replace_all(script, |found: &Captures| match self.get(&found[1]) {
            Some(value) => {
                arguments.push(value.clone());
                format!("taitiVariables[{}]", arguments.len() - 1)
            }
            None => found[0].into(),
        });
        // They get a name of their own, as `arguments` means something else in an inner function.
        driver.execute(
            &format!("const taitiVariables = arguments;\n{script}"),
            &arguments,
        )
    }
}

/// A value as a test compares it: a string without its quotes, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_name_may_stand_between_the_braces() {
        let mut variables = Variables::default();
        variables.set("tree.first", "oak");
        variables.set("second tree-name", "elm");
        variables.set("user", json!({"pets": ["cat"]}));
        assert_eq!(
            variables.expand(
                "${tree.first} ${second tree-name} ${user.pets[0]} ${none} ${KEY_META}${KEY_F2}"
            ),
            "oak elm cat ${none} \u{e03d}\u{e032}"
        );
    }
}
