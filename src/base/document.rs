//! Reads the YAML and JSON documents that users write, with errors that name their place.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};

use super::spelling::nearest;

/// Parses YAML. `name` is the place to show in an error.
pub fn from_yaml<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    // A backlog may well use one anchor in every task. What aliases expand to has its own limit.
    let budget = serde_saphyr::budget! { enforce_alias_anchor_ratio: false };
    let options =
        serde_saphyr::options! { with_snippet: false, strict_booleans: true, budget: budget };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let is_odd = |line: &str| {
            line.contains(":\u{a0}") || line.trim_start_matches([' ', '-']).starts_with('\u{a0}')
        };
        let advice = text.lines().position(is_odd).map(|index| {
            format!(
                "; line {} has a no-break space, so replace it with a plain one",
                index + 1
            )
        });
        located(name, &format!("{error}{}", advice.unwrap_or_default()))
    })
}

/// Parses JSON. `name` is the place to show in an error.
pub fn from_json<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| located(name, &error.to_string()))
}

/// Adds the nearest known key to serde's "unknown field `a`, expected one of b, c".
fn located(name: &str, message: &str) -> anyhow::Error {
    if let Some(breach) = message.strip_prefix("budget breached: ") {
        let place = breach.split_once('}').map_or("", |(_, place)| place);
        return anyhow!(
            "{name}: the YAML is too large or too deep once its aliases are filled in{place}; simplify or \
             split it"
        );
    }
    let suggestion = || {
        let (_, rest) = message.split_once("unknown field `")?;
        let (key, known) = rest.split_once("`, expected one of ")?;
        let known = known.split(" at line").next()?;
        nearest(key, known.split(", ").map(|it| it.trim_matches('`')))
    };
    let advice = suggestion()
        .map(|key| format!("; did you mean `{key}`?"))
        .unwrap_or_default();
    anyhow!("{name}: {message}{advice}")
}

/// A YAML value that users write as one text or as a list of them.
#[derive(Clone, Debug, Default)]
pub struct OneOrMany(pub Vec<String>);

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a text or a list of texts")]
        enum Written {
            One(Scalar),
            Many(Vec<Scalar>),
        }
        Ok(Self(match Option::deserialize(deserializer)? {
            None => Vec::new(),
            Some(Written::One(one)) => vec![one.into()],
            Some(Written::Many(many)) => many.into_iter().map(String::from).collect(),
        }))
    }
}

/// Reads a text, or a number as one: a task may well be named after its ticket.
pub fn scalar<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Scalar::deserialize(deserializer).map(String::from)
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text or a number")]
enum Scalar {
    Text(String),
    Number(serde_json::Number),
}

impl From<Scalar> for String {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Text(text) => text,
            Scalar::Number(number) => number.to_string(),
        }
    }
}
