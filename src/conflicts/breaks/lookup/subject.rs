//! Works out which classes the receiver of a call may belong to.

use itertools::Itertools;

use super::{Lookup, classes::Family};
use crate::{
    conflicts::breaks::{library::Placed, shelf::Shelf},
    rails::{component_name, layout::Area},
    syntax::{
        Name,
        outline::{Defined, Key, Receiver, last_segment},
    },
};

/// Names by which Rails and Capybara offer objects of their own, whatever models the application has.
const FRAMEWORK_OBJECTS: [&str; 16] = [
    "request",
    "response",
    "page",
    "session",
    "params",
    "flash",
    "cookies",
    "config",
    "controller",
    "errors",
    "options",
    "logger",
    "headers",
    "mail",
    "file",
    "object",
];

/// Words that may stand before a class's name and leave it that class. `stripe_customer` is no `Customer`.
const QUALIFIERS: [&str; 24] = [
    "another", "created", "current", "existing", "first", "found", "last", "latest", "my", "new",
    "next", "old", "original", "other", "parent", "previous", "recent", "second", "selected",
    "target", "the", "third", "this", "updated",
];

/// What a method returns, or a variable is given, is followed through this many definitions at most.
const MOST_STEPS: usize = 3;

/// Receivers that stand for the application's helpers.
const HELPER_PROXIES: [&str; 6] = [
    "helper",
    "helpers",
    "h",
    "view_context",
    "url_helpers",
    "main_app",
];

/// What is known of a receiver.
#[derive(Default)]
pub struct Subject {
    pub classes: Vec<Name>,
    /// Whether it is a class or a query, and no instance. `None` if it may be either.
    pub is_singleton: Option<bool>,
    pub certainty: Certainty,
    /// Whether it has the application's helpers, as a view has.
    pub has_helpers: bool,
    /// Whether it has the helpers that tests share.
    pub has_test_helpers: bool,
}

/// From the surest to the least sure.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The code names its class.
    Exact,
    /// It is `self`, which may be of a subclass.
    #[default]
    Own,
    /// It is named after its class, as `@post` is, and may be a subclass or a presenter.
    Named,
    /// Only the end of its name is a class's, as in `other_post`.
    Guessed,
}

/// What the code tells about a receiver.
enum Inference {
    Known(Subject),
    /// It is a gem's object or a plain value, so neither it nor what it gives is of a class that it is named like.
    Foreign,
    Unclear,
}

impl Lookup<'_> {
    pub(super) fn subject(&self, receiver: &Receiver, scope: usize) -> Option<Subject> {
        match self.infer(receiver, scope, MOST_STEPS) {
            Inference::Known(subject) => Some(subject),
            Inference::Foreign | Inference::Unclear => None,
        }
    }

    fn infer(&self, receiver: &Receiver, scope: usize, steps: usize) -> Inference {
        let exact = |class: Option<Name>, is_singleton| match class {
            Some(class) if !self.is_assigned(&class) => Inference::Known(Subject {
                // A mailer's class offers its instance methods.
                is_singleton: (!class.ends_with("Mailer")).then_some(is_singleton),
                classes: vec![class],
                certainty: Certainty::Exact,
                ..Subject::default()
            }),
            _ => Inference::Foreign,
        };
        match receiver {
            Receiver::Own { is_singleton } => Inference::Known(Subject {
                classes: self.own_class(scope).into_iter().collect(),
                is_singleton: *is_singleton,
                certainty: Certainty::Own,
                has_helpers: matches!(self.area_of(self.file), Area::View | Area::Helper)
                    || self.file.path.contains("/helpers/"),
                has_test_helpers: self.is_in_tests(),
            }),
            Receiver::Class(class) => exact(self.resolve(class, scope), true),
            Receiver::Instance(class) => exact(self.resolve(class, scope), false),
            Receiver::Built(factory) => exact(self.class_of_factory(factory), false),
            Receiver::MadeBy { class, method } => {
                let class = self.resolve(class, scope);
                exact(
                    class.filter(|class| self.makes_instance(class, method)),
                    false,
                )
            }
            Receiver::Named(name) | Receiver::Result { method: name, .. }
                if HELPER_PROXIES.contains(&name.as_str()) =>
            {
                Inference::Known(Subject {
                    has_helpers: true,
                    ..Subject::default()
                })
            }
            Receiver::Result { of, method } => match self.infer(of, scope, steps) {
                Inference::Known(owner) => self.result_of(owner, method, steps),
                Inference::Foreign => Inference::Foreign,
                Inference::Unclear => self.by_name(method),
            },
            Receiver::Element(many) => match self.infer(many, scope, steps) {
                Inference::Known(one) if one.is_singleton == Some(false) => Inference::Unclear,
                Inference::Known(many) => Inference::Known(Subject {
                    classes: many.classes,
                    is_singleton: Some(false),
                    certainty: many.certainty.max(Certainty::Named),
                    ..Subject::default()
                }),
                other => other,
            },
            Receiver::Parameter { value, name } => match self.infer(value, scope, steps) {
                Inference::Unclear if !FRAMEWORK_OBJECTS.contains(&name.as_str()) => {
                    self.by_name(name)
                }
                other => other,
            },
            Receiver::Named(name) => match self.own_member(name, scope, steps) {
                Some(inference) => inference,
                None if FRAMEWORK_OBJECTS.contains(&name.as_str()) => Inference::Foreign,
                None => self.by_name(name.trim_start_matches('@')),
            },
            Receiver::Form(_) | Receiver::Unknown => Inference::Unclear,
        }
    }

    /// The class whose code this is. A component's template runs in the component.
    fn own_class(&self, scope: usize) -> Option<Name> {
        let written = self.file.outline.nesting(scope).next().map(Name::from);
        let component = || {
            Some(
                self.inflector()
                    .camelize(component_name(&self.file.path)?)
                    .into(),
            )
        };
        written.or_else(component)
    }

    /// Whether a constant is only ever assigned, so that it may hold anything.
    fn is_assigned(&self, constant: &str) -> bool {
        let openings = self.openings(constant);
        openings
            .iter()
            .all(|opening| opening.what == Defined::Constant)
    }

    /// Whether the nearest class method of this name hands its arguments to `new`.
    fn makes_instance(&self, class: &Name, name: &str) -> bool {
        let family = self.family(std::slice::from_ref(class), false);
        let mut methods = family.members().filter_map(|member| match &member.what {
            Defined::Method(method) if member.name == name => Some(method),
            _ => None,
        });
        let nearest = methods.find(|method| method.is_singleton || method.makes_instance);
        nearest.is_some_and(|method| method.makes_instance)
    }

    /// What a bare name or an instance variable holds, if the class around it, or a view's controller, tells.
    fn own_member(&self, name: &str, scope: usize, steps: usize) -> Option<Inference> {
        let controller = || {
            self.own_controller_class()
                .filter(|_| name.starts_with('@'))
        };
        let class = self.own_class(scope).or_else(controller)?;
        self.held_by(&self.family(&[class], false), name, steps)
    }

    /// What the method `name` of `owner` gives.
    fn result_of(&self, owner: Subject, name: &str, steps: usize) -> Inference {
        let family = self.family(&owner.classes, false);
        let mut namesakes = family.members().filter(|member| member.name == name);
        let is_query = |member: &Placed| match member.what {
            Defined::Scope { .. } => true,
            Defined::EnumValue => owner.is_singleton != Some(false),
            _ => false,
        };
        if namesakes.clone().any(is_query) {
            return Inference::Known(Subject {
                is_singleton: None,
                ..owner
            });
        }
        if let Some(inference) = self.held_by(&family, name, steps) {
            return inference;
        }
        if !self.column_behind(name, &owner, &family).is_empty() {
            return Inference::Foreign;
        }
        // The `user` of a hand-written client is as likely to be a remote one.
        let is_written = namesakes.any(
            |member| matches!(&member.what, Defined::Method(method) if method.signature.is_some()),
        );
        if is_written && !family.is_record() {
            return Inference::Unclear;
        }
        self.by_name(name)
    }

    /// What an association, a method or an instance variable of `family` holds, if its definitions tell.
    fn held_by(&self, family: &Family, name: &str, steps: usize) -> Option<Inference> {
        let mut subjects = Vec::new();
        let mut is_unclear = false;
        // A reader gives the instance variable of its name.
        let is_about_it =
            |member: &&Placed| member.name == name || member.name.strip_prefix('@') == Some(name);
        for member in family
            .members()
            .filter(is_about_it)
            .unique_by(|member| &member.what)
        {
            let inference = match &member.what {
                Defined::Association { .. } => self.associated(member),
                Defined::Value(value) if steps > 0 => {
                    Lookup::new(self.world, &member.file).infer(value, member.scope, steps - 1)
                }
                _ => continue,
            };
            match inference {
                Inference::Known(subject) => subjects.push(subject),
                Inference::Foreign => return Some(Inference::Foreign),
                Inference::Unclear => is_unclear = true,
            }
        }
        if is_unclear || subjects.is_empty() {
            return None;
        }
        let levels = subjects.iter().map(|subject| subject.is_singleton);
        Some(Inference::Known(Subject {
            is_singleton: levels.clone().all_equal_value().ok().flatten(),
            classes: subjects
                .iter()
                .flat_map(|subject| &subject.classes)
                .cloned()
                .collect(),
            certainty: Certainty::Named,
            ..Subject::default()
        }))
    }

    fn associated(&self, association: &Placed) -> Inference {
        let Defined::Association { class } = &association.what else {
            return Inference::Unclear;
        };
        let written = class
            .clone()
            .unwrap_or_else(|| self.inflector().classify(&association.name).into());
        let outline = &association.file.outline;
        match self.resolve_lexically(&written, outline, association.scope, "") {
            Some(class) => self.named(vec![class], &association.name, Certainty::Named),
            None if class.is_some() => Inference::Foreign,
            None => Inference::Unclear,
        }
    }

    /// What a receiver is, going by its name alone.
    fn by_name(&self, name: &str) -> Inference {
        let singular = self.inflector().singularize(name);
        let mut classes =
            self.classes_named(singular.strip_prefix("current_").unwrap_or(&singular));
        for association in self.world.definitions(Shelf::Code, Key::of(name)) {
            if association.name == name
                && matches!(association.what, Defined::Association { class: Some(_) })
            {
                match self.associated(association) {
                    Inference::Known(subject) => classes.extend(subject.classes),
                    _ => return Inference::Unclear,
                }
            }
        }
        match singular.split_once('_') {
            Some((qualifier, rest))
                if classes.is_empty()
                    && QUALIFIERS.contains(&qualifier)
                    && !FRAMEWORK_OBJECTS.contains(&rest) =>
            {
                self.named(self.classes_named(rest), name, Certainty::Guessed)
            }
            _ => self.named(classes, name, Certainty::Named),
        }
    }

    /// A name in the singular holds one record, and any other may hold a query.
    fn named(&self, classes: Vec<Name>, name: &str, certainty: Certainty) -> Inference {
        if classes.is_empty() {
            return Inference::Unclear;
        }
        let inflector = self.inflector();
        let is_one = inflector.singularize(name) == name && inflector.pluralize(name) != name;
        Inference::Known(Subject {
            classes,
            is_singleton: is_one.then_some(false),
            certainty,
            ..Subject::default()
        })
    }

    /// The application's classes that a word such as `blog_post` names, in any namespace.
    pub(super) fn classes_named(&self, word: &str) -> Vec<Name> {
        let wanted = self.inflector().camelize(word);
        let namesakes = self.world.definitions(Shelf::Code, Key::of(&wanted));
        namesakes
            .filter(|placed| {
                placed.what == Defined::Class && last_segment(&placed.name) == last_segment(&wanted)
            })
            .map(|placed| placed.name.clone())
            .unique()
            .collect()
    }
}
