//! As much of a Ruby value as the analysis can know without running anything.

use itertools::Itertools;

use crate::{
    rails::{ConstantId, routes::UNKNOWN},
    syntax::{Name, patterns},
};

/// Larger values are unknown, which keeps code that builds on its own results from growing without end.
const MAX_SIZE: usize = 4_000;
const MAX_ALTERNATIVES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Unknown,
    Nil,
    Bool(bool),
    /// [`UNKNOWN`] stands for each part that could not be worked out.
    Text(Name),
    Symbol(Name),
    /// The source and the flags.
    Regex(Box<(Name, Name)>),
    List(Vec<Value>),
    Map(Vec<(Name, Value)>),
    Class(ConstantId),
    Instance(ConstantId),
    /// What the route helper of this name gives.
    Route(Name),
    Either(Vec<Value>),
    /// No value of Ruby's: it tells a view or an inherited action which controller is rendering.
    RenderedBy(ConstantId),
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) | Self::Symbol(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// Text with no unknown part.
    pub fn exact(&self) -> Option<&str> {
        self.text().filter(|text| !text.contains(UNKNOWN))
    }

    pub fn class(&self) -> Option<ConstantId> {
        if let Self::Class(class) | Self::Instance(class) = self {
            Some(*class)
        } else {
            None
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(pairs) = self else { return None };
        pairs
            .iter()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value)
    }

    /// Each value that this may be.
    pub fn alternatives(&self) -> &[Self] {
        if let Self::Either(all) = self {
            all
        } else {
            std::slice::from_ref(self)
        }
    }

    /// The items of a list, and otherwise this alone.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Unknown | Self::Either(_) | Self::Instance(_) => None,
            Self::Nil | Self::Bool(false) => Some(false),
            _ => Some(true),
        }
    }

    pub fn either(values: impl IntoIterator<Item = Self>) -> Self {
        let mut all = values
            .into_iter()
            .flat_map(|value| value.alternatives().to_vec())
            .unique()
            .collect_vec();
        match all.len() {
            0 => Self::Nil,
            1 => all.remove(0),
            2..=MAX_ALTERNATIVES => Self::Either(all),
            _ => Self::Unknown,
        }
    }

    /// The text that interpolating each of `parts` gives.
    pub fn join<'a>(parts: impl IntoIterator<Item = &'a Self>, separator: &str) -> Name {
        let mut unknown = [0; 4];
        let unknown = &*UNKNOWN.encode_utf8(&mut unknown);
        parts
            .into_iter()
            .map(|part| {
                part.text()
                    .unwrap_or(if *part == Self::Nil { "" } else { unknown })
            })
            .join(separator)
            .into()
    }

    pub fn bounded(self) -> Self {
        if self.size() > MAX_SIZE {
            Self::Unknown
        } else {
            self
        }
    }

    fn size(&self) -> usize {
        16 + match self {
            Self::Text(text) | Self::Symbol(text) => text.len(),
            Self::Regex(regex) => regex.0.len(),
            Self::List(items) | Self::Either(items) => items.iter().map(Self::size).sum(),
            Self::Map(pairs) => pairs
                .iter()
                .map(|(key, value)| key.len() + value.size())
                .sum(),
            _ => 0,
        }
    }

    /// The result of one of Ruby's own methods on text, lists and hashes, where it can be known.
    pub fn apply(&self, name: &str, arguments: &[Self]) -> Option<Self> {
        let text = |text: &str| Self::Text(text.into());
        let is_settled =
            |value: &Self| value.exact().is_some() || matches!(value, Self::Nil | Self::Bool(_));
        Some(match (self, name, arguments) {
            (_, "!", []) => Self::Bool(!self.truth()?),
            (_, "freeze" | "dup" | "html_safe" | "presence" | "flatten" | "compact" | "*", []) => {
                self.clone()
            }
            (_, "==" | "!=", [other]) if is_settled(self) && is_settled(other) => {
                Self::Bool((self == other) == (name == "=="))
            }
            (_, "nil?", []) if is_settled(self) => Self::Bool(*self == Self::Nil),
            (_, "blank?" | "present?", []) if is_settled(self) => Self::Bool(
                (self.truth() == Some(false) || self.text() == Some("")) == (name == "blank?"),
            ),
            (Self::Nil, "to_s", []) => text(""),
            (Self::Route(_), "+", [_]) => self.clone(),
            (Self::Text(_), "+" | "<<", [other]) => Self::Text(Self::join([self, other], "")),
            (Self::List(items), "push" | "<<", _) => Self::List([items, arguments].concat()),
            (Self::List(items), "join", _) => Self::Text(Self::join(
                items,
                arguments.first().and_then(Self::text).unwrap_or(""),
            )),
            (Self::List(items), "first", []) => items.first()?.clone(),
            (Self::List(items), "last", []) => items.last()?.clone(),
            (Self::List(items), "[]", [index]) => {
                items.get(index.text()?.parse::<usize>().ok()?)?.clone()
            }
            (Self::Map(_), "[]" | "fetch", [key, ..]) => self.get(key.exact()?)?.clone(),
            (Self::Map(own), "merge", [Self::Map(other)]) => Self::Map([&other[..], own].concat()),
            (Self::Map(_), "merge", [_]) => self.clone(),
            (Self::Text(own) | Self::Symbol(own), _, _) => {
                match (name, arguments) {
                    ("to_sym" | "intern", []) => Self::Symbol(own.clone()),
                    ("parameterize", _) => text(
                        &own.to_lowercase()
                            .replace(' ', if arguments.is_empty() { "-" } else { "_" }),
                    ),
                    ("split", []) => Self::List(own.split_whitespace().map(text).collect()),
                    ("split", [Self::Text(separator)]) if !separator.is_empty() => {
                        Self::List(own.split(&**separator).map(text).collect())
                    }
                    ("split", [Self::Regex(regex)]) => Self::List(
                        patterns::replace(&regex.0, &regex.1, own, "\0", true)?
                            .split('\0')
                            .map(text)
                            .collect(),
                    ),
                    ("gsub" | "tr", [Self::Text(from), Self::Text(to)]) => {
                        text(&own.replace(&**from, to))
                    }
                    ("gsub" | "sub", [Self::Regex(regex), Self::Text(to)]) => text(
                        &patterns::replace(&regex.0, &regex.1, own, to, name == "gsub")?,
                    ),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}
