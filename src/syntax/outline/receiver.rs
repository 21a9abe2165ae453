//! What the text of one file tells about the object on which a method is called.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::testing::factory_of;
use crate::syntax::{
    Name,
    ruby::{Call, Expr},
};

/// Methods that give another query of the same model, or the same object again.
const QUERIES: &str = "all where not order reorder limit offset includes joins left_joins preload \
    eager_load references distinct unscoped none lock readonly reload dup freeze";

/// Methods that give one record of a model, a query or an association.
const FINDERS: &str = "new build create create! find find_by find_by! find_or_create_by \
    find_or_create_by! find_or_initialize_by first first! last last! take take! sole";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Receiver {
    /// `self`, written or not. Outside a `def`, it is unknown whether that is a class or an instance.
    Own {
        is_singleton: Option<bool>,
    },
    /// A constant as written, or a query that starts from it.
    Class(Name),
    /// What `new` or a finder of that constant gave.
    Instance(Name),
    /// What another method of a constant gave, which is a query if that method is a scope.
    Result {
        class: Name,
        method: Name,
    },
    /// What a factory built.
    Built(Name),
    /// A variable or a call, known only by its name.
    Named(Name),
    Unknown,
}

/// What is known of the variables and `let`s at one place in a file.
#[derive(Default)]
pub struct Variables {
    known: FxHashMap<Name, Receiver>,
    pub is_singleton: Option<bool>,
    /// The constant that the innermost `describe` names.
    pub described: Option<Name>,
}

impl Variables {
    /// Forgets the locals of the last method. Instance variables stay, since filters set them for actions.
    pub fn start_method(&mut self, is_singleton: Option<bool>) {
        self.known.retain(|name, _| name.starts_with('@'));
        self.is_singleton = is_singleton;
    }

    /// Returns what was known of `name` before, so that a block can restore it.
    pub fn bind(&mut self, name: &str, receiver: Option<Receiver>) -> Option<Receiver> {
        match receiver {
            Some(receiver) => self.known.insert(name.into(), receiver),
            None => self.known.remove(name),
        }
    }

    pub fn assign(&mut self, name: &str, value: &Expr) {
        // A value that is known only by a name tells less than the variable's own name does.
        let receiver = match self.receiver(value) {
            Receiver::Named(_) => None,
            _ if *value == Expr::Nil => None,
            known => Some(known),
        };
        self.bind(name, receiver);
    }

    pub fn own(&self) -> Receiver {
        Receiver::Own {
            is_singleton: self.is_singleton,
        }
    }

    pub fn receiver_of(&self, call: &Call) -> Receiver {
        match &call.receiver {
            Some(receiver) => self.receiver(receiver),
            None => self.own(),
        }
    }

    pub fn receiver(&self, value: &Expr) -> Receiver {
        match value {
            Expr::Constant(constant) => Receiver::Class(constant.0.clone()),
            Expr::Variable(name) if name == "self" => self.own(),
            Expr::Variable(name) => self.named(name),
            Expr::Call(call) => self.result_of(call),
            Expr::Sequence(statements) => statements
                .last()
                .map_or(Receiver::Unknown, |last| self.receiver(last)),
            _ => Receiver::Unknown,
        }
    }

    fn named(&self, name: &str) -> Receiver {
        let known = self.known.get(name).cloned();
        known.unwrap_or_else(|| Receiver::Named(name.into()))
    }

    fn result_of(&self, call: &Call) -> Receiver {
        let name = call.name.as_str();
        if let Some(factory) = factory_of(call) {
            return Receiver::Built(factory.into());
        }
        let Some(receiver) = &call.receiver else {
            return match (name, &self.described) {
                ("described_class", Some(class)) => Receiver::Class(class.clone()),
                ("subject", Some(class)) if !self.known.contains_key(name) => {
                    Receiver::Instance(class.clone())
                }
                ("double" | "instance_double" | "spy" | "mock" | "stub", _) => Receiver::Unknown,
                _ if is_one_of(QUERIES, name) && self.is_singleton != Some(false) => self.own(),
                _ => self.named(name),
            };
        };
        match (name, &call.arguments[..]) {
            // `@post ||= Post.new`
            ("||", [fallback]) => return self.receiver(fallback),
            _ if !is_identifier(name) => return Receiver::Unknown,
            _ => {}
        }
        match self.receiver(receiver) {
            Receiver::Own { .. } if name == "class" => Receiver::Own {
                is_singleton: Some(true),
            },
            query if is_one_of(QUERIES, name) => query,
            many if is_one_of(FINDERS, name) => many.element(),
            Receiver::Class(class) => Receiver::Result {
                class,
                method: name.into(),
            },
            Receiver::Unknown => Receiver::Unknown,
            _ => Receiver::Named(name.into()),
        }
    }
}

impl Receiver {
    /// One record of a model, a query or an association.
    pub(super) fn element(self) -> Self {
        match self {
            Self::Class(class) => Self::Instance(class),
            Self::Named(_) | Self::Result { .. } => self,
            _ => Self::Unknown,
        }
    }
}

/// Whether `name` is one of the words of `list`.
pub(super) fn is_one_of(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

/// Whether `name` could be written as a method's name, and is no operator.
pub(super) fn is_identifier(name: &str) -> bool {
    let stem = name.trim_end_matches(['?', '!', '=']);
    stem.starts_with(|first: char| first == '_' || first.is_alphabetic())
        && stem
            .chars()
            .all(|letter| letter == '_' || letter.is_alphanumeric())
}
