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

/// Those of them that need arguments. Without any, `order` is a shop's order.
const QUERIES_WITH_ARGUMENTS: &str = "order limit offset references";

/// Methods that give one record of a model, a query or an association.
const FINDERS: &str = "new build create create! find find_by find_by! find_or_create_by \
    find_or_create_by! find_or_initialize_by first first! last last! take take! sole";

/// A receiver is followed back through this many calls at most.
const LONGEST_CHAIN: usize = 6;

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
    /// What a method of another receiver gave, such as a scope or an association.
    Result {
        of: Box<Receiver>,
        method: Name,
    },
    /// One record of a query or an association.
    Element(Box<Receiver>),
    /// A block's parameter, whose name may tell its class where what it is given does not.
    Parameter {
        value: Box<Receiver>,
        name: Name,
    },
    /// A form's builder, with the form's record.
    Form(Box<Receiver>),
    /// The instance that a method of a class makes, if it hands its arguments to `new`, as the
    /// `call` of a service object does.
    MadeBy {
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

    /// A variable that only sometimes gets another value may hold either.
    pub fn assign(&mut self, name: &str, value: &Expr, is_conditional: bool) -> Receiver {
        if *value == Expr::Nil {
            return Receiver::Unknown;
        }
        let receiver = self.receiver(value);
        let is_either = is_conditional && self.known.get(name).is_some_and(|old| *old != receiver);
        let held = if is_either {
            Receiver::Unknown
        } else {
            receiver.clone()
        };
        self.bind(name, Some(held));
        receiver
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
            Expr::Assign(assignment) => self.receiver(&assignment.1),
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
        let is_query = is_one_of(QUERIES, name)
            && !(call.arguments.is_empty() && is_one_of(QUERIES_WITH_ARGUMENTS, name));
        let Some(receiver) = &call.receiver else {
            return match (name, &self.described) {
                ("described_class", Some(class)) => Receiver::Class(class.clone()),
                ("subject", Some(class)) if !self.known.contains_key(name) => {
                    Receiver::Instance(class.clone())
                }
                ("double" | "instance_double" | "spy" | "mock" | "stub", _) => Receiver::Unknown,
                _ if self.known.contains_key(name) => self.named(name),
                _ if is_query && self.is_singleton != Some(false) => self.own(),
                _ if is_one_of(FINDERS, name) && self.is_singleton == Some(true) => {
                    self.own().element()
                }
                _ => match &call.arguments[..] {
                    [checked, ..] if is_one_of("policy_scope authorize", name) => {
                        self.receiver(checked)
                    }
                    // A fixture, as in `users(:alice)`.
                    [Expr::Symbol(_)] => self.named(name).element(),
                    _ => self.named(name),
                },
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
            Receiver::Form(record) if name == "object" => *record,
            Receiver::Form(_) | Receiver::Unknown => Receiver::Unknown,
            query if is_query => query,
            many if is_one_of(FINDERS, name) => many.element(),
            Receiver::Own { .. } => Receiver::Named(name.into()),
            // `SendJob.set(wait: 5)` and `PostMailer.with(post:)` take the calls that their classes take.
            Receiver::Class(class) if is_configured(&class, name) => Receiver::Class(class),
            of => of.wrapped(|of| Receiver::Result {
                of,
                method: name.into(),
            }),
        }
    }
}

fn is_configured(class: &str, method: &str) -> bool {
    match method {
        "set" => class.ends_with("Job") || class.ends_with("Worker"),
        "with" => class.ends_with("Mailer"),
        _ => false,
    }
}

impl Receiver {
    /// One record of a model, a query or an association.
    pub(super) fn element(self) -> Self {
        match self {
            Self::Class(class) => Self::Instance(class),
            Self::Unknown => Self::Unknown,
            many => many.wrapped(Self::Element),
        }
    }

    /// A receiver that is made from this one, unless the chain would grow too long.
    pub(super) fn wrapped(self, wrap: impl FnOnce(Box<Self>) -> Self) -> Self {
        if self.chain().count() < LONGEST_CHAIN {
            wrap(Box::new(self))
        } else {
            Self::Unknown
        }
    }

    /// Whether it starts from something surer than a name.
    pub(super) fn has_known_start(&self) -> bool {
        !matches!(self.chain().last(), Some(Self::Named(_) | Self::Unknown))
    }

    /// This receiver, and then each one that it is made from.
    fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |receiver| match receiver {
            Self::Result { of: inner, .. }
            | Self::Element(inner)
            | Self::Parameter { value: inner, .. }
            | Self::Form(inner) => Some(inner),
            _ => None,
        })
    }
}

/// Whether `name` is one of the words of `list`.
pub(super) fn is_one_of(list: &str, name: &str) -> bool {
    let mut words = list.as_bytes().split(|&byte| byte == b' ');
    words.any(|word| word == name.as_bytes())
}

/// Whether `name` could be written as a method's name, and is no operator.
pub(super) fn is_identifier(name: &str) -> bool {
    let stem = name.trim_end_matches(['?', '!', '=']);
    stem.starts_with(|first: char| first == '_' || first.is_alphabetic())
        && stem
            .chars()
            .all(|letter| letter == '_' || letter.is_alphanumeric())
}
