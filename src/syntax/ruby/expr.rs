//! Ruby, cut down to what the analysis can evaluate.

use serde::{Deserialize, Serialize};

use crate::syntax::Name;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    #[default]
    Nil,
    Bool(bool),
    /// Strings hold their value, with escapes resolved; numbers their digits.
    String(Name),
    Symbol(Name),
    Number(Name),
    /// A string or symbol with `#{}`: the parts, to be joined.
    Interpolated(Vec<Expr>),
    Regex(Box<Regex>),
    Array(Vec<Expr>),
    /// Keyword arguments are one trailing hash, and `key:` is a symbol.
    Hash(Vec<(Expr, Expr)>),
    /// As written, such as `A::B` or `::A`, and its line.
    Constant(Box<(Name, u32)>),
    /// A local, `@instance` or `$global` variable, or `self`.
    Variable(Name),
    Assign(Box<(Name, Expr)>),
    /// Operators and indexing are calls too: `+`, `||`, `!`, `[]`. A splat is `*` or `**` with no argument.
    Call(Box<Call>),
    /// The condition, the consequence and the alternative.
    If(Box<[Expr; 3]>),
    Case(Box<Case>),
    Return(Box<Expr>),
    /// Statements, whose value is that of the last.
    Sequence(Vec<Expr>),
    /// Anything else. Its parts run, and its value is unknown.
    Other(Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub receiver: Option<Expr>,
    pub name: Name,
    pub arguments: Vec<Expr>,
    pub block: Option<Box<Block>>,
    pub line: u32,
    /// The index of the body that its block has become, if it is a group, an example or set-up.
    pub lifted_block: Option<u32>,
}

/// A block, or the body of `->`, which is a call to `lambda`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub parameters: Vec<Parameter>,
    pub code: Expr,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Name,
    pub kind: ParameterKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParameterKind {
    Required,
    Optional,
    Rest,
    /// A keyword with a default value.
    Keyword,
    RequiredKeyword,
    /// `**options`.
    KeywordRest,
}

impl ParameterKind {
    pub fn is_keyword(self) -> bool {
        matches!(
            self,
            Self::Keyword | Self::RequiredKeyword | Self::KeywordRest
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regex {
    /// The source as written, and what is interpolated in it.
    pub parts: Vec<Expr>,
    pub flags: Name,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub subject: Option<Expr>,
    /// Each `when`: its patterns and its code.
    pub arms: Vec<(Vec<Expr>, Expr)>,
    pub otherwise: Expr,
}

impl Expr {
    pub const UNKNOWN: Self = Self::Other(Vec::new());

    /// The text of a plain string or symbol.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Symbol(text) => Some(text),
            _ => None,
        }
    }

    /// The name of a constant, or the text of a string or symbol that stands for one.
    pub fn class_name(&self) -> Option<&str> {
        match self {
            Self::Constant(constant) => Some(&constant.0),
            other => other.text(),
        }
    }

    /// The items of an array or the statements of a sequence, and otherwise this alone.
    pub fn items(&self) -> &[Expr] {
        match self {
            Self::Array(items) | Self::Sequence(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    /// Visits every call within, outer ones first.
    pub fn each_call<'a>(&'a self, visit: &mut impl FnMut(&'a Call)) {
        let mut each = |parts: &'a [Expr]| parts.iter().for_each(|part| part.each_call(visit));
        match self {
            Self::Interpolated(parts)
            | Self::Array(parts)
            | Self::Sequence(parts)
            | Self::Other(parts) => each(parts),
            Self::If(parts) => each(&parts[..]),
            Self::Regex(regex) => each(&regex.parts),
            Self::Hash(pairs) => pairs.iter().for_each(|(_, value)| value.each_call(visit)),
            Self::Assign(assignment) => assignment.1.each_call(visit),
            Self::Return(value) => value.each_call(visit),
            Self::Case(case) => {
                let arms = case
                    .arms
                    .iter()
                    .flat_map(|(patterns, code)| patterns.iter().chain([code]));
                case.subject
                    .iter()
                    .chain(arms)
                    .chain([&case.otherwise])
                    .for_each(|part| part.each_call(visit));
            }
            Self::Call(call) => {
                visit(call);
                let block = call.block.iter().map(|block| &block.code);
                call.receiver
                    .iter()
                    .chain(&call.arguments)
                    .chain(block)
                    .for_each(|part| part.each_call(visit));
            }
            _ => {}
        }
    }
}

impl Call {
    /// A call with no receiver, arguments or block.
    pub fn bare(name: &str, line: u32) -> Self {
        Self {
            receiver: None,
            name: name.into(),
            arguments: Vec::new(),
            block: None,
            line,
            lifted_block: None,
        }
    }

    /// The value of the keyword argument `key`.
    pub fn option(&self, key: &str) -> Option<&Expr> {
        let Some(Expr::Hash(pairs)) = self.arguments.last() else {
            return None;
        };
        pairs
            .iter()
            .find(|(name, _)| name.text() == Some(key))
            .map(|(_, value)| value)
    }
}
