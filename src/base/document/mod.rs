//! Reads the YAML and JSON documents that users write, with errors that name their place.

mod errors;
pub mod tree;

use std::fmt;

use anyhow::{Result, anyhow};
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned, SeqAccess, Visitor},
};
use serde_saphyr::{NonFiniteFloatPolicy, Spanned};

/// Parses YAML. `name` is the place to show in an error.
pub fn from_yaml<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    parse_yaml(text, name, NonFiniteFloatPolicy::Reject)
}

fn parse_yaml<T: DeserializeOwned>(
    text: &str,
    name: &str,
    huge_numbers: NonFiniteFloatPolicy,
) -> Result<T> {
    // A backlog may well use one anchor in every task. What aliases expand to has its own limit.
    let budget = serde_saphyr::budget! { enforce_alias_anchor_ratio: false };
    let options = serde_saphyr::options! {
        with_snippet: false,
        strict_booleans: true,
        non_finite_float_policy: huge_numbers,
        budget: budget,
    };
    serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| anyhow!("{name}: {}", errors::explain_yaml(&error, text)))
}

/// Parses JSON. `name` is the place to show in an error.
pub fn from_json<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|error| anyhow!("{name}: {}", errors::with_nearest_key(&error.to_string())))
}

/// A YAML value that users write as one text or as a list of them.
#[derive(Clone, Debug, Default)]
pub struct OneOrMany(pub Vec<String>);

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Spanned::<Texts>::deserialize(deserializer)?;
        match written.value {
            Texts::AsTyped(texts) => Ok(Self(texts)),
            // The parser has made 1.1 of `1.10` by now, and only the length shows that.
            Texts::Number(number) if number.len() as u64 == written.defined.span().len() => {
                Ok(Self(vec![number]))
            }
            Texts::Number(_) => Err(de::Error::custom(
                "this name looks like a number; put it in quotes",
            )),
        }
    }
}

enum Texts {
    AsTyped(Vec<String>),
    Number(String),
}

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextsVisitor)
    }
}

struct TextsVisitor;

impl<'de> Visitor<'de> for TextsVisitor {
    type Value = Texts;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a text or a list of texts")
    }

    fn visit_unit<E>(self) -> Result<Texts, E> {
        Ok(Texts::AsTyped(Vec::new()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Texts, E> {
        Ok(Texts::AsTyped(vec![text.to_owned()]))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Texts, E> {
        Ok(Texts::Number(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Texts, E> {
        Ok(Texts::Number(format!("{number:?}")))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Texts, A::Error> {
        let mut texts = Vec::new();
        while let Some(text) = list.next_element::<Option<String>>()? {
            texts.extend(text);
        }
        Ok(Texts::AsTyped(texts))
    }
}

/// Reads a text, or a number as one: a task may well be named after its ticket.
pub fn scalar<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a text or a number")]
    enum Scalar {
        Text(String),
        Number(serde_json::Number),
    }
    Ok(match Scalar::deserialize(deserializer)? {
        Scalar::Text(text) => text,
        Scalar::Number(number) => number.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_never_becomes_another_number() {
        let read = |yaml| from_yaml::<OneOrMany>(yaml, "a.yml").map(|texts| texts.0);
        assert_eq!(read("[1.10, 007, ~]").unwrap(), ["1.10", "007"]);
        assert_eq!(read("2024").unwrap(), ["2024"]);
        assert!(read("1.10").unwrap_err().to_string().contains("in quotes"));
    }
}
