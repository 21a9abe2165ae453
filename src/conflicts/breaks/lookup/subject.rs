//! Works out which classes the receiver of a call may belong to.

use itertools::Itertools;

use super::Lookup;
use crate::{
    conflicts::breaks::shelf::Shelf,
    rails::layout::Area,
    syntax::{
        Name,
        outline::{COMPUTED, Defined, Key, Receiver, last_segment},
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

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Certainty {
    /// The code names its class.
    Exact,
    /// It is `self`, which may be of a subclass.
    #[default]
    Own,
    /// It is named after its class, as `@post` is, and may be a subclass or a presenter.
    Named,
    /// Only the end of its name is a class's, as in `draft_post`.
    Guessed,
}

impl Lookup<'_> {
    pub(super) fn subject(&self, receiver: &Receiver, scope: usize) -> Option<Subject> {
        let exact = |class: Name, is_singleton| Subject {
            // A mailer's class offers its instance methods.
            is_singleton: Some(is_singleton).filter(|_| !class.ends_with("Mailer")),
            classes: vec![class],
            certainty: Certainty::Exact,
            ..Subject::default()
        };
        match receiver {
            Receiver::Own { is_singleton } => {
                let area = self.area_of(self.file);
                Some(Subject {
                    classes: self
                        .file
                        .outline
                        .nesting(scope)
                        .take(1)
                        .map(Name::from)
                        .collect(),
                    is_singleton: *is_singleton,
                    certainty: Certainty::Own,
                    has_helpers: matches!(area, Area::View | Area::Helper)
                        || self.file.path.contains("/helpers/"),
                    has_test_helpers: self.is_in_tests(),
                })
            }
            Receiver::Class(class) => Some(exact(self.resolve(class, scope)?, true)),
            Receiver::Instance(class) => Some(exact(self.resolve(class, scope)?, false)),
            Receiver::Result { class, method } => {
                let class = self.resolve(class, scope)?;
                let family = self.family(std::slice::from_ref(&class), false);
                let mut members = family.members();
                let is_query =
                    members.any(|member| member.what == Defined::Scope && member.name == method);
                is_query.then(|| Subject {
                    is_singleton: None,
                    ..exact(class, true)
                })
            }
            Receiver::Built(factory) => Some(exact(self.class_of_factory(factory)?, false)),
            Receiver::Named(name) if HELPER_PROXIES.contains(&name.as_str()) => Some(Subject {
                has_helpers: true,
                ..Subject::default()
            }),
            Receiver::Named(name) if FRAMEWORK_OBJECTS.contains(&name.as_str()) => None,
            Receiver::Named(name) => self.subject_named(name.trim_start_matches('@')),
            Receiver::Unknown => None,
        }
    }

    fn subject_named(&self, name: &str) -> Option<Subject> {
        let singular = self.inflector().singularize(name);
        let is_one = singular == name && self.inflector().pluralize(name) != name;
        let subject = |classes: Vec<Name>, certainty| {
            (!classes.is_empty()).then_some(Subject {
                classes,
                is_singleton: is_one.then_some(false),
                certainty,
                ..Subject::default()
            })
        };
        let mut classes =
            self.classes_named(singular.strip_prefix("current_").unwrap_or(&singular));
        for association in self.world.definitions(Shelf::Code, Key::of(name)) {
            match &association.what {
                Defined::Association { class: Some(class) } if association.name == name => {
                    if class.contains(COMPUTED) {
                        return None;
                    }
                    let outline = &association.file.outline;
                    classes.push(self.resolve_lexically(class, outline, association.scope, "")?);
                }
                _ => {}
            }
        }
        subject(classes, Certainty::Named).or_else(|| {
            let mut endings = singular
                .match_indices('_')
                .map(|(start, _)| &singular[start + 1..]);
            let fitting = |ending| {
                let classes = self.classes_named(ending);
                subject(classes, Certainty::Guessed)
                    .filter(|_| !FRAMEWORK_OBJECTS.contains(&ending))
            };
            endings.find_map(fitting)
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
