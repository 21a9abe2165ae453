//! Turns Cucumber expressions and old string patterns into Ruby regexes.
//!
//! The `cucumber-expressions` crate is not used. It compiles each expression at once with the `regex`
//! crate, while a project's parameter types are Ruby regexes, with look-around and back-references,
//! and most patterns must never be compiled at all. Its parser alone would replace little of this file.

use std::{mem, str::Chars};

use itertools::Itertools;

use super::{MAX_PATTERN_BYTES, ParameterType, syntax::push_literal};

/// The regex has one top-level group for each parameter.
pub(super) fn to_regex(expression: &str, types: &[ParameterType]) -> Result<String, &'static str> {
    let mut regex = String::with_capacity(expression.len() * 2);
    regex.push('^');
    let mut word = Word {
        start: regex.len(),
        ..Word::default()
    };
    let mut characters = expression.chars();
    while let Some(character) = characters.next() {
        match character {
            '{' => {
                let (name, rest) = characters
                    .as_str()
                    .split_once('}')
                    .ok_or("a `{` has no `}`")?;
                if name.contains(['{', '(', ')', '\\', '/']) {
                    return Err("a parameter's name cannot contain `{`, `(`, `)`, `\\` or `/`");
                }
                word.finish(&mut regex)?;
                push_parameter(&mut regex, name, types);
                if regex.len() > MAX_PATTERN_BYTES {
                    return Err("its parameter types make the pattern too long");
                }
                word.start = regex.len();
                characters = rest.chars();
            }
            '(' => push_optional(&mut regex, &mut characters)?,
            '/' if !mem::take(&mut word.has_text) => return Err(EMPTY_ALTERNATIVE),
            '/' => {
                word.has_alternatives = true;
                regex.push('|');
            }
            _ if character.is_whitespace() => {
                word.finish(&mut regex)?;
                regex.push(character);
                word.start = regex.len();
            }
            _ => {
                word.has_text = true;
                push_text(&mut regex, character, &mut characters);
            }
        }
    }
    word.finish(&mut regex)?;
    regex.push('$');
    Ok(regex)
}

/// Before Cucumber 3, a string stood for itself, with `$name` for any text. We take `$5` for a price.
pub(super) fn old_string_to_regex(text: &str) -> String {
    let mut regex = String::with_capacity(text.len() + 8);
    regex.push('^');
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '$'
            && characters
                .peek()
                .is_some_and(|letter| letter.is_ascii_alphabetic() || *letter == '_')
        {
            while characters
                .next_if(|letter| letter.is_ascii_alphanumeric() || *letter == '_')
                .is_some()
            {}
            regex.push_str("(.*)");
        } else {
            push_literal(&mut regex, character);
        }
    }
    regex + "$"
}

/// A parameter's value, from its whole text and the groups of its type that took part.
pub(super) fn argument<'a>(whole: &'a str, groups: impl Iterator<Item = &'a str>) -> String {
    match groups.exactly_one() {
        Ok(quoted) if whole.starts_with(['"', '\'']) => {
            quoted.replace(r#"\""#, "\"").replace(r"\'", "'")
        }
        Ok(group) => group.to_owned(),
        Err(_) => whole.to_owned(),
    }
}

const EMPTY_ALTERNATIVE: &str = "a `/` needs text on both sides; write `\\/` for a plain slash";

/// What lies between spaces and parameters, which is how far a `/` reaches.
#[derive(Default)]
struct Word {
    /// In the regex.
    start: usize,
    has_alternatives: bool,
    /// Since the last `/`.
    has_text: bool,
}

impl Word {
    fn finish(&mut self, regex: &mut String) -> Result<(), &'static str> {
        let Self {
            start,
            has_alternatives,
            has_text,
        } = mem::take(self);
        if has_alternatives {
            regex.insert_str(start, "(?:");
            regex.push(')');
        }
        if has_alternatives && !has_text {
            Err(EMPTY_ALTERNATIVE)
        } else {
            Ok(())
        }
    }
}

fn push_text(regex: &mut String, character: char, rest: &mut Chars) {
    let escapes = character == '\\'
        && rest
            .as_str()
            .starts_with(['(', ')', '{', '}', '/', '\\', ' ']);
    push_literal(
        regex,
        if escapes {
            rest.next().unwrap_or(character)
        } else {
            character
        },
    );
}

fn push_optional(regex: &mut String, rest: &mut Chars) -> Result<(), &'static str> {
    regex.push_str("(?:");
    loop {
        match rest.next().ok_or("a `(` has no `)`")? {
            ')' => break,
            '(' | '{' => {
                return Err(
                    "optional text cannot contain `(` or a parameter; write `\\(` for a bracket",
                );
            }
            character => push_text(regex, character, rest),
        }
    }
    regex.push_str(")?");
    Ok(())
}

fn push_parameter(regex: &mut String, name: &str, types: &[ParameterType]) {
    regex.push('(');
    match types
        .iter()
        .find(|custom| custom.name == name && !custom.regexes.is_empty())
    {
        Some(custom) => regex.push_str(
            &custom
                .regexes
                .iter()
                .map(|source| format!("(?:{source})"))
                .join("|"),
        ),
        None => regex.push_str(built_in(name).unwrap_or(".*")),
    }
    regex.push(')');
}

fn built_in(name: &str) -> Option<&'static str> {
    Some(match name {
        "int" | "byte" | "short" | "long" | "biginteger" => r"-?\d+",
        "float" | "double" | "bigdecimal" => r"[-+]?(?:\d*\.)?\d+(?:[eE][-+]?\d+)?",
        "word" => r"\S+",
        "string" => r#""([^"\\]*(?:\\.[^"\\]*)*)"|'([^'\\]*(?:\\.[^'\\]*)*)'"#,
        "" => ".*",
        _ => return None,
    })
}

/// The names of the parameters in an expression that Cucumber does not itself define.
pub fn custom_parameters(expression: &str) -> impl Iterator<Item = &str> {
    let starts = expression.match_indices('{').map(|(start, _)| start);
    let unescaped = starts.filter(|&start| !expression[..start].ends_with('\\'));
    let names = unescaped.filter_map(|start| expression[start + 1..].split(['{', '}']).next());
    names.filter(|name| built_in(name).is_none())
}
