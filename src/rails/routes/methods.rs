//! The methods of Ruby's strings, arrays and hashes that routes files use.

use itertools::Itertools;

use super::value::{Options, Value};
use crate::{
    rails::{inflector::Inflector, strings},
    syntax::Name,
};

/// Bounds the text that one call can repeat.
const MAX_INSERTION: usize = 64;

/// The result of a call without a block, if it can be worked out.
pub fn apply(
    receiver: &Value,
    name: &str,
    arguments: &[Value],
    inflector: &Inflector,
) -> Option<Value> {
    Some(match (receiver, name, arguments) {
        (_, "freeze" | "dup" | "clone" | "to_a" | "sort" | "uniq", []) => receiver.clone(),
        (_, "!" | "not", []) => Value::Bool(!receiver.truth()?),
        (_, "nil?", []) => Value::Bool(receiver.truth().map(|_| *receiver == Value::Nil)?),
        (_, "==" | "!=", [other]) if receiver.is_known() && other.is_known() => {
            Value::Bool((receiver == other) == (name == "=="))
        }
        (Value::Unknown, "[]=", [key, value]) => Value::Hash(Options(vec![
            (Value::Unknown, Value::Unknown),
            (key.clone(), value.clone()),
        ])),
        // A path to a file, of which only the end matters.
        (Value::Unknown | Value::Constant(_), "join" | "read" | "expand_path", [_, ..]) => {
            let parts = if name == "join" {
                arguments
            } else {
                &arguments[..1]
            };
            let unknown = Value::Unknown;
            Value::string(
                [&unknown]
                    .into_iter()
                    .chain(parts)
                    .map(Value::to_text)
                    .join("/"),
            )
        }
        (Value::String(text) | Value::Symbol(text), ..) => {
            on_text(text, name, arguments, inflector)?
        }
        (Value::Array(items), ..) => on_array(items, name, arguments)?,
        (Value::Hash(pairs), ..) => on_hash(pairs, name, arguments)?,
        _ => return None,
    })
}

fn on_text(text: &str, name: &str, arguments: &[Value], inflector: &Inflector) -> Option<Value> {
    Some(Value::string(match (name, arguments) {
        ("to_sym" | "intern", []) => return Some(Value::symbol(text)),
        ("read", []) => text.to_owned(),
        ("+" | "<<", [other]) => [text, other.to_text()].concat(),
        (_, []) => strings::transform(text, name, inflector)?,
        ("gsub" | "sub" | "tr", [Value::String(old), Value::String(new)])
            if new.len() <= MAX_INSERTION && (name != "tr" || old.len() == 1) =>
        {
            text.replacen(
                old.as_str(),
                new,
                if name == "sub" { 1 } else { usize::MAX },
            )
        }
        _ => return None,
    }))
}

fn on_array(items: &[Value], name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        ("+" | "|" | "concat", [more]) => Value::Array([items, more.items()].concat()),
        ("<<" | "push", more) => Value::Array([items, more].concat()),
        ("-", [Value::Array(others)]) if others.len() <= MAX_INSERTION => Value::Array(
            items
                .iter()
                .filter(|item| !others.contains(item))
                .cloned()
                .collect(),
        ),
        ("flatten" | "compact", []) => {
            Value::Array(items.iter().flat_map(Value::items).cloned().collect())
        }
        ("first", []) => items.first()?.clone(),
        ("last", []) => items.last()?.clone(),
        ("[]", [index]) => items.get(index.text()?.parse::<usize>().ok()?)?.clone(),
        ("include?", [item]) if item.is_known() && items.iter().all(Value::is_known) => {
            Value::Bool(items.contains(item))
        }
        ("join", [] | [_]) => {
            let separator = arguments.first().map_or("", Value::to_text);
            let joined = || items.iter().map(Value::to_text).join(separator);
            Value::String(Name::from((separator.len() <= MAX_INSERTION).then(joined)?))
        }
        _ => return None,
    })
}

fn on_hash(pairs: &Options, name: &str, arguments: &[Value]) -> Option<Value> {
    let find = |key: &Value| {
        pairs
            .0
            .iter()
            .rfind(|(own_key, _)| own_key == key)
            .map(|(_, value)| value.clone())
    };
    let lists = |key: &str| {
        arguments
            .iter()
            .any(|argument| argument.text() == Some(key))
    };
    Some(match (name, arguments) {
        ("[]" | "fetch" | "delete", [key]) if key.is_known() => find(key).unwrap_or(Value::Nil),
        ("fetch", [key, default]) if key.is_known() => find(key).unwrap_or_else(|| default.clone()),
        ("[]=", [key, value]) => {
            Value::Hash(pairs.merged(&Options(vec![(key.clone(), value.clone())])))
        }
        ("merge" | "merge!" | "update", [Value::Hash(others)]) => Value::Hash(pairs.merged(others)),
        ("merge" | "merge!" | "update", _) => Value::Hash(pairs.clone()),
        ("reverse_merge" | "reverse_merge!", [Value::Hash(others)]) => {
            Value::Hash(others.merged(pairs))
        }
        ("slice", _) => Value::Hash(pairs.select(lists)),
        ("except", _) => Value::Hash(pairs.select(|key| !lists(key))),
        ("keys", []) => Value::Array(pairs.0.iter().map(|(key, _)| key.clone()).collect()),
        ("values", []) => Value::Array(pairs.0.iter().map(|(_, value)| value.clone()).collect()),
        _ => return None,
    })
}

/// Whether the method changes its receiver to what [`apply`] returns.
pub fn mutates(name: &str) -> bool {
    matches!(
        name,
        "[]=" | "<<" | "push" | "concat" | "merge!" | "update" | "reverse_merge!"
    )
}
