//! A YAML or JSON document as a tree in which every value keeps its line and its spelling, so that `1.10`
//! and `007` stay what the user typed.

use std::fmt;

use anyhow::Result;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_saphyr::{NonFiniteFloatPolicy, Spanned};

pub struct Node {
    /// Counted from 1.
    pub line: u64,
    pub value: Value,
}

pub enum Value {
    Null,
    /// A text, or a number or boolean as it was typed.
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

/// Parses a document. `name` is the place to show in an error.
pub fn parse(text: &str, name: &str) -> Result<Node> {
    // A commit such as 12e4567 looks like a number that is too large.
    let root = super::parse_yaml(text, name, NonFiniteFloatPolicy::PassThrough)?;
    Ok(Node::new(root, text))
}

impl Node {
    fn new(parsed: Spanned<Parsed>, source: &str) -> Self {
        let node = |child| Self::new(child, source);
        let span = parsed.defined.span();
        let spelling = || {
            let start = usize::try_from(span.byte_offset()?).ok()?;
            let length = usize::try_from(span.byte_len()?).ok()?;
            source.get(start..start + length)
        };
        let value = match parsed.value {
            Parsed::Null => Value::Null,
            Parsed::Text(text) => Value::Text(text),
            Parsed::Converted(text) => Value::Text(spelling().map_or(text, str::to_owned)),
            Parsed::List(items) => Value::List(items.into_iter().map(node).collect()),
            Parsed::Map(fields) => {
                let field = |(key, child)| (key, node(child));
                Value::Map(fields.into_iter().map(field).collect())
            }
        };
        Self {
            line: parsed.referenced.line(),
            value,
        }
    }
}

enum Parsed {
    Null,
    Text(String),
    /// What the parser took for a number or a boolean. Its spelling is only in the source.
    Converted(String),
    List(Vec<Spanned<Parsed>>),
    Map(Vec<(String, Spanned<Parsed>)>),
}

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! visit_converted {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method<E>(self, value: $kind) -> Result<Parsed, E> {
            Ok(Parsed::Converted(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Parsed;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a text, a list or keys with values")
    }

    visit_converted!(
        visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128,
        visit_f64: f64
    );

    fn visit_unit<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Parsed, E> {
        Ok(Parsed::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Parsed, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Parsed::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Parsed, A::Error> {
        let mut fields = Vec::new();
        while let Some(field) = map.next_entry()? {
            fields.push(field);
        }
        Ok(Parsed::Map(fields))
    }
}
