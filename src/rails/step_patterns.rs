//! Works out the pattern of a step definition or a parameter type from the Ruby that builds it.

use std::cell::Cell;

use itertools::Itertools;

use super::{
    constants::Constants,
    files::{FileId, Files},
};
use crate::syntax::{
    patterns::{self, Source},
    ruby::{Call, Expr},
};

/// How many constants may stand in one another within a pattern.
const MAX_INTERPOLATION: usize = 4;

/// Stands for interpolated text that cannot be worked out.
pub const WILDCARD: &str = "(?:.*?)";

/// Where a pattern, or a constant within it, is written.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    files: &'a Files,
    constants: &'a Constants,
    file: FileId,
    scope: usize,
    depth: usize,
    /// How many more bytes constants may put into the pattern.
    room: &'a Cell<usize>,
}

impl<'a> Place<'a> {
    pub fn new(
        files: &'a Files,
        constants: &'a Constants,
        file: FileId,
        scope: usize,
        room: &'a Cell<usize>,
    ) -> Self {
        Self {
            files,
            constants,
            file,
            scope,
            depth: 0,
            room,
        }
    }

    pub fn source(self, pattern: &'a Expr) -> Option<Source> {
        let (place, pattern) = self.follow(pattern)?;
        match pattern {
            Expr::Regex(regex) => Some(Source::Regex {
                source: place.join(&regex.parts),
                flags: regex.flags.to_string(),
            }),
            Expr::Call(turnip) if turnip.name == "step" => Some(Source::Turnip(
                place.text(turnip.arguments.first()?, ":unknown")?,
            )),
            Expr::Call(call) => Some(Source::Regex {
                source: place.computed(call)?,
                flags: String::new(),
            }),
            _ => place.text(pattern, "{}").map(Source::Text),
        }
    }

    /// The regexes of a parameter type, which has one or a list. In a placeholder, `nil` is Turnip's default.
    pub fn regexes(self, pattern: &'a Expr) -> Vec<String> {
        let Some((place, items)) = self.list(pattern) else {
            return vec![self.fragment(pattern)];
        };
        let regex = |item: &'a Expr| match item {
            Expr::Nil => patterns::DEFAULT_PLACEHOLDER.to_owned(),
            _ => place.fragment(item),
        };
        items.into_iter().map(regex).collect()
    }

    /// The text of a string, with `unknown` for each part that cannot be worked out.
    fn text(self, expr: &'a Expr, unknown: &'a str) -> Option<String> {
        match self.follow(expr)? {
            (_, Expr::String(text)) => Some(text.to_string()),
            (place, Expr::Interpolated(parts)) => {
                let text = |part| place.follow(part).and_then(|(_, value)| value.text());
                Some(
                    parts
                        .iter()
                        .map(|part| text(part).unwrap_or(unknown))
                        .collect(),
                )
            }
            _ => None,
        }
    }

    fn join(self, parts: &'a [Expr]) -> String {
        parts.iter().map(|part| self.fragment(part)).collect()
    }

    /// What `#{expr}` puts into a regular expression.
    fn fragment(self, expr: &'a Expr) -> String {
        match self.follow(expr) {
            Some((_, Expr::String(text) | Expr::Symbol(text) | Expr::Number(text))) => {
                text.to_string()
            }
            Some((place, Expr::Interpolated(parts))) => place.join(parts),
            Some((place, Expr::Regex(regex))) => {
                // A `Transform` drops its anchors when it is interpolated.
                let source = place.join(&regex.parts);
                format!(
                    "(?{}:{})",
                    regex.flags.replace(['o', 'u', 'n'], ""),
                    source.trim_start_matches('^').trim_end_matches('$')
                )
            }
            Some((place, Expr::Call(call))) => {
                place.computed(call).unwrap_or_else(|| WILDCARD.to_owned())
            }
            _ => WILDCARD.to_owned(),
        }
    }

    /// What `list.join("|")`, or one of `Regexp`'s own methods, puts into a regular expression.
    fn computed(self, call: &'a Call) -> Option<String> {
        let receiver = call.receiver.as_ref()?;
        let is_regexp = receiver
            .class_name()
            .is_some_and(|name| name.trim_start_matches("::") == "Regexp");
        match (call.name.as_str(), &call.arguments[..]) {
            ("join", [separator]) => {
                let (place, items) = self.list(receiver)?;
                let separator = separator
                    .text()
                    .filter(|text| text.len() <= WILDCARD.len())?;
                Some(
                    items
                        .into_iter()
                        .map(|item| place.fragment(item))
                        .join(separator),
                )
            }
            ("new" | "compile", [source]) if is_regexp => Some(self.fragment(source)),
            ("escape" | "quote", [text]) if is_regexp => Some(self.escaped(text)),
            ("union", arguments) if is_regexp => {
                let (place, items) = match arguments {
                    [only] => self.list(only).unwrap_or((self, vec![only])),
                    several => (self, several.iter().collect()),
                };
                Some(format!(
                    "(?:{})",
                    items.into_iter().map(|item| place.escaped(item)).join("|")
                ))
            }
            _ => None,
        }
    }

    /// As [`Self::fragment`], but a string stands for itself.
    fn escaped(self, expr: &'a Expr) -> String {
        match self.follow(expr) {
            Some((_, Expr::String(text) | Expr::Symbol(text))) => regex::escape(text),
            Some((place, other)) => place.fragment(other),
            None => WILDCARD.to_owned(),
        }
    }

    /// The items of an array, or the keys or values of a hash.
    fn list(self, expr: &'a Expr) -> Option<(Self, Vec<&'a Expr>)> {
        let (place, call) = match self.follow(expr)? {
            (place, Expr::Array(items)) => return Some((place, items.iter().collect())),
            (place, Expr::Call(call)) => (place, call),
            _ => return None,
        };
        let receiver = call.receiver.as_ref()?;
        let keeps_texts = |code: &Expr| matches!(code, Expr::Call(each) if ["to_s", "escape"].contains(&each.name.as_str()));
        match call.name.as_str() {
            "*" | "sort" | "to_a" | "uniq" if call.arguments.is_empty() => place.list(receiver),
            "map" if keeps_texts(&call.block.as_ref()?.code) => place.list(receiver),
            side @ ("keys" | "values") => {
                let (place, Expr::Hash(pairs)) = place.follow(receiver)? else {
                    return None;
                };
                let items = pairs
                    .iter()
                    .map(|(key, value)| if side == "keys" { key } else { value });
                Some((place, items.collect()))
            }
            _ => None,
        }
    }

    /// The literal behind a constant, a top-level variable or `.freeze`.
    fn follow(self, expr: &'a Expr) -> Option<(Self, &'a Expr)> {
        let depth = self.depth + 1;
        match expr {
            Expr::Constant(_) | Expr::Variable(_)
                if depth > MAX_INTERPOLATION || self.room.get() == 0 =>
            {
                None
            }
            Expr::Constant(constant) => {
                let (name, _line) = &**constant;
                let id = self
                    .constants
                    .resolve(self.files, self.file, self.scope, name)?;
                let (file, scope, value) = self.constants.value(self.files, id)?;
                Self {
                    file,
                    scope,
                    depth,
                    ..self
                }
                .follow(value)
            }
            Expr::Variable(name) => {
                let statements = self.files[self.file].facts.ruby()?.top_level().items();
                statements.iter().find_map(|statement| {
                    let Expr::Assign(assignment) = statement else {
                        return None;
                    };
                    let (assigned, value) = &**assignment;
                    (assigned == name).then(|| Self { depth, ..self }.follow(value))?
                })
            }
            Expr::Call(call) if ["freeze", "source", "to_s"].contains(&call.name.as_str()) => {
                self.follow(call.receiver.as_ref()?)
            }
            literal => {
                let parts = match literal {
                    Expr::Interpolated(parts) | Expr::Array(parts) => parts.len(),
                    Expr::Hash(pairs) => pairs.len(),
                    Expr::Regex(regex) => regex.parts.len(),
                    Expr::Call(call) => call.arguments.len(),
                    _ => 0,
                };
                let size = parts * WILDCARD.len() + literal.text().map_or(0, str::len);
                self.room.set(self.room.get().saturating_sub(size));
                Some((self, literal))
            }
        }
    }
}
