//! What a method takes, what a call gives, and whether the two fit.

use serde::{Deserialize, Serialize};

use crate::syntax::{
    Name,
    ruby::{Expr, Parameter, ParameterKind},
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    required: usize,
    optional: usize,
    has_rest: bool,
    required_keywords: Vec<Name>,
    optional_keywords: Vec<Name>,
    has_keyword_rest: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arguments {
    positional: usize,
    keywords: Vec<Name>,
}

impl Signature {
    pub(super) fn of(parameters: &[Parameter]) -> Self {
        let mut signature = Self::default();
        for Parameter { name, kind } in parameters {
            match kind {
                ParameterKind::Required => signature.required += 1,
                ParameterKind::Optional => signature.optional += 1,
                ParameterKind::Rest => signature.has_rest = true,
                ParameterKind::RequiredKeyword => signature.required_keywords.push(name.clone()),
                ParameterKind::Keyword => signature.optional_keywords.push(name.clone()),
                ParameterKind::KeywordRest => signature.has_keyword_rest = true,
            }
        }
        signature
    }

    /// `None` for a `proc`, which takes any arguments, and for whatever else is no lambda.
    pub(super) fn of_lambda(value: &Expr) -> Option<Self> {
        match value {
            Expr::Call(call) if call.name == "lambda" => {
                Some(Self::of(&call.block.as_ref()?.parameters))
            }
            _ => None,
        }
    }

    pub fn accepts(&self, arguments: &Arguments) -> bool {
        let fits = |count| {
            count >= self.required && (self.has_rest || count <= self.required + self.optional)
        };
        let is_known = |keyword| {
            self.has_keyword_rest
                || self.required_keywords.contains(keyword)
                || self.optional_keywords.contains(keyword)
        };
        let is_given = |keyword| arguments.keywords.contains(keyword);
        let as_keywords = fits(arguments.positional)
            && arguments.keywords.iter().all(is_known)
            && self.required_keywords.iter().all(is_given);
        // Keywords may also arrive as one hash, where they are not taken as keywords.
        let as_hash = !arguments.keywords.is_empty()
            && self.required_keywords.is_empty()
            && fits(arguments.positional + 1)
            && (self.optional_keywords.is_empty() || arguments.positional < self.required);
        as_keywords || as_hash
    }
}

impl Arguments {
    /// `None` where a splat or a computed key hides what is given.
    pub(super) fn of(given: &[Expr]) -> Option<Self> {
        let is_splat = |argument: &Expr| match argument {
            Expr::Call(call) => call.name == "*" && call.arguments.is_empty(),
            other => *other == Expr::UNKNOWN,
        };
        if given.iter().any(is_splat) {
            return None;
        }
        match given.split_last() {
            Some((Expr::Hash(pairs), positional)) if !pairs.is_empty() => Some(Self {
                positional: positional.len(),
                keywords: pairs
                    .iter()
                    .map(|(key, _)| key.text().map(Name::from))
                    .collect::<Option<_>>()?,
            }),
            _ => Some(Self {
                positional: given.len(),
                keywords: Vec::new(),
            }),
        }
    }
}
