//! The values that a routes file computes with.

use std::sync::{Arc, OnceLock};

use crate::syntax::Name;

/// Stands for text that the analysis could not work out.
pub const UNKNOWN: char = '\u{fffc}';

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Unknown,
    Nil,
    Bool(bool),
    /// Numbers are strings too, as routes only ever print them.
    String(Name),
    Symbol(Name),
    Regex(Arc<Regex>),
    Array(Vec<Value>),
    Hash(Options),
    /// A constant that is defined elsewhere.
    Constant(Name),
    Redirect(Name),
    /// An index into the interpreter's closures.
    Lambda(usize),
    /// The object that takes routing calls, with the options that `with_options` adds to each.
    Mapper(Options),
    /// The `map` of Rails 2, likewise.
    LegacyMapper(Options),
}

impl Value {
    pub fn string(text: impl Into<Name>) -> Self {
        Self::String(text.into())
    }

    pub fn symbol(text: impl Into<Name>) -> Self {
        Self::Symbol(text.into())
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Symbol(text) => Some(text),
            _ => None,
        }
    }

    /// As Ruby would interpolate it.
    pub fn to_text(&self) -> &str {
        match self {
            Self::Nil => "",
            other => other.text().unwrap_or("\u{fffc}"),
        }
    }

    /// Whether Ruby takes it as true, if that is known.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Unknown | Self::Constant(_) => None,
            Self::Nil | Self::Bool(false) => Some(false),
            _ => Some(true),
        }
    }

    /// Whether it is a plain value that can be compared.
    pub fn is_known(&self) -> bool {
        matches!(self, Self::Nil | Self::Bool(_)) || !self.to_text().contains(UNKNOWN)
    }

    /// As Ruby's `Array()`.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::Array(items) => items,
            Self::Nil => &[],
            other => std::slice::from_ref(other),
        }
    }

    /// A measure of its memory. Each level of nesting counts double, so a limit on it bounds depth too.
    pub fn weight(&self) -> usize {
        let contents = match self {
            Self::Array(items) => 2 * items.iter().map(Self::weight).sum::<usize>(),
            Self::Hash(pairs) | Self::Mapper(pairs) | Self::LegacyMapper(pairs) => {
                2 * pairs
                    .0
                    .iter()
                    .map(|(key, value)| key.weight() + value.weight())
                    .sum::<usize>()
            }
            other => other.to_text().len() / 8,
        };
        1 + contents
    }
}

/// A hash, in the order written. The last entry for a key holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options(pub Vec<(Value, Value)>);

impl Options {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0
            .iter()
            .rfind(|(name, _)| matches!(name, Value::Symbol(name) if name == key))
            .map(|(_, value)| value)
    }

    /// The option, unless it is absent, `nil` or `false`.
    pub fn given(&self, key: &str) -> Option<&Value> {
        self.get(key).filter(|value| value.truth() != Some(false))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.given(key).map(Value::to_text)
    }

    /// The option that is itself a hash, or an empty one.
    pub fn hash(&self, key: &str) -> &Options {
        static EMPTY: Options = Options(Vec::new());
        if let Some(Value::Hash(options)) = self.get(key) {
            options
        } else {
            &EMPTY
        }
    }

    pub fn set(&mut self, key: &str, value: Value) {
        self.0.push((Value::symbol(key), value));
    }

    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.set(key, value);
        self
    }

    /// These, overridden by `others`.
    pub fn merged(&self, others: &Options) -> Self {
        let kept = self
            .0
            .iter()
            .filter(|(key, _)| others.0.iter().all(|(other, _)| other != key));
        Self(kept.chain(&others.0).cloned().collect())
    }

    /// Those whose keys pass `keep`.
    pub fn select(&self, keep: impl Fn(&str) -> bool) -> Self {
        Self(
            self.0
                .iter()
                .filter(|(key, _)| keep(key.to_text()))
                .cloned()
                .collect(),
        )
    }

    /// The patterns for segments, whether given directly or under `constraints` or `requirements`.
    pub fn constraints(&self) -> impl Iterator<Item = (Name, Arc<Regex>)> {
        let pairs = [self, self.hash("requirements"), self.hash("constraints")]
            .into_iter()
            .flat_map(|options| &options.0);
        pairs.filter_map(|(key, value)| match value {
            Value::Regex(regex) => Some((key.to_text().into(), regex.clone())),
            _ => None,
        })
    }
}

/// A constraint on a segment, compiled when a path first gets that far.
#[derive(Debug)]
pub struct Regex {
    source: String,
    compiled: OnceLock<Option<regex::Regex>>,
}

impl Regex {
    pub fn new(source: &str, flags: &str) -> Self {
        let flags: String = flags.matches(['i', 'x']).collect();
        Self {
            source: format!("^(?{flags}:{source})$"),
            compiled: OnceLock::new(),
        }
    }

    /// Whether all of `text` matches, or `None` if the pattern is not understood.
    pub fn matches(&self, text: &str) -> Option<bool> {
        // Requests are percent-encoded, and ASCII classes are far cheaper to compile.
        let compile = || {
            regex::Regex::new(
                &self
                    .source
                    .replace("\\d", "[0-9]")
                    .replace("\\w", "[[:word:]]"),
            )
            .ok()
        };
        if self.source.contains(UNKNOWN) {
            return None;
        }
        self.compiled
            .get_or_init(compile)
            .as_ref()
            .map(|regex| regex.is_match(text))
    }
}

impl PartialEq for Regex {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}
