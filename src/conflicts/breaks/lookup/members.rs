//! Looks up a method, scope, association or column of a receiver, and all that might stand in for it.

use itertools::Itertools;

use super::{
    Answer, Doubt, Lookup, Outcome, Strength, Target,
    builtin::Builtin,
    classes::{Class, Family, is_framework},
    subject::{Certainty, Subject},
};
use crate::{
    conflicts::breaks::{library::Placed, shelf::Shelf},
    rails::layout::Area,
    syntax::outline::{Arguments, Defined, Key, Receiver, Use, attribute_behind, last_segment},
};

impl Lookup<'_> {
    pub(super) fn call(
        &self,
        used: &Use,
        receiver: &Receiver,
        arguments: Option<&Arguments>,
    ) -> Answer {
        let Some(subject) = self.subject(receiver, used.scope) else {
            return Outcome::Unknown.into();
        };
        let may_be_route = subject.certainty == Certainty::Own;
        let Some(mut route) = self.route_helper(&used.name).filter(|_| may_be_route) else {
            return self.member(&used.name, &subject, arguments);
        };
        let mut method = self.member(&used.name, &subject, arguments);
        if method.outcome == Outcome::Missing {
            return route;
        }
        // A route that is drawn is no less there because a method might have its name.
        if matches!(route.outcome, Outcome::Found(_)) && method.outcome == Outcome::Unknown {
            return route;
        }
        method.doubts.append(&mut route.doubts);
        method
    }

    /// A name that Active Record is given, which is only known to break where it was a column or an association.
    pub(super) fn attribute(&self, used: &Use, receiver: &Receiver) -> Answer {
        if let Receiver::Built(factory) = receiver
            && self.is_transient(factory, &used.name)
        {
            return Outcome::Unknown.into();
        }
        match self.subject(receiver, used.scope) {
            Some(subject) => self.attribute_of(&used.name, subject),
            None => Outcome::Unknown.into(),
        }
    }

    pub(super) fn attribute_of(&self, name: &str, subject: Subject) -> Answer {
        let subject = Subject {
            is_singleton: Some(false),
            has_helpers: false,
            has_test_helpers: false,
            ..subject
        };
        let reader = self.member(name, &subject, None);
        if reader.outcome != Outcome::Missing {
            return reader;
        }
        self.member(&format!("{name}="), &subject, None)
    }

    pub(super) fn member(
        &self,
        name: &str,
        subject: &Subject,
        arguments: Option<&Arguments>,
    ) -> Answer {
        let family = self.family(&subject.classes, subject.certainty != Certainty::Exact);
        let mut found = Vec::new();
        for class in &family.classes {
            let fitting = class
                .members
                .iter()
                .filter(|member| defines(class, member, name, subject));
            found.extend(fitting.map(|member| (member.clone(), class.is_distant)));
        }
        let namesakes = self.visible(Key::of(name));
        let helpers = namesakes
            .iter()
            .filter(|placed| placed.name == name && self.is_helper_of(subject, placed, &namesakes));
        found.extend(helpers.map(|helper| (helper.clone(), true)));

        let is_hidden =
            || !family.is_whole || self.may_be_supplied_unseen(name, subject, &family, &namesakes);
        let mut targets = found
            .iter()
            .map(|(member, _)| Target::of(member))
            .collect_vec();
        targets.extend(self.column_behind(name, subject, &family));
        let outcome = if targets.is_empty() {
            if is_hidden()
                || is_builtin(name, subject, &family)
                || self.has_unknown_columns(subject, &family)
            {
                Outcome::Unknown
            } else {
                Outcome::Missing
            }
        } else if arguments.is_some_and(|arguments| is_refused(arguments, &found)) {
            let is_wrapped =
                name == "initialize" && family.members().any(|member| member.name == "new");
            if is_wrapped || self.may_be_another_class(name, subject, &family, &namesakes) {
                Outcome::Unknown
            } else {
                Outcome::Mismatched
            }
        } else {
            Outcome::Found(targets)
        };
        let mut doubts = self.doubts_about(name, &family);
        doubts.extend(
            self.computed_helpers(subject)
                .iter()
                .map(|helper| Doubt::about(helper, Strength::Strong)),
        );
        Answer { outcome, doubts }
    }

    /// Whether `placed` is a helper method that `subject` may call.
    fn is_helper_of(&self, subject: &Subject, placed: &Placed, namesakes: &[Placed]) -> bool {
        let is_offered_to_views = || {
            self.area_of(&placed.file) == Area::Controller
                && namesakes
                    .iter()
                    .any(|local| local.what == Defined::Local && local.name == placed.name)
        };
        matches!(placed.what, Defined::Method(_))
            && (self.is_among_helpers(subject, placed)
                || subject.has_helpers && is_offered_to_views())
    }

    /// Whether `placed` stands in a module, or at a top level, whose methods `subject` has.
    fn is_among_helpers(&self, subject: &Subject, placed: &Placed) -> bool {
        let is_own_file = placed.file.path == self.file.path;
        let is_reachable = subject.has_helpers && self.area_of(&placed.file) == Area::Helper
            || subject.has_test_helpers && (placed.file.shelf == Shelf::Support || is_own_file)
            || subject.certainty == Certainty::Own && is_own_file && placed.owner.is_empty();
        is_reachable && !self.is_class(&placed.owner)
    }

    fn is_class(&self, name: &str) -> bool {
        self.openings(name)
            .iter()
            .any(|opening| opening.what == Defined::Class)
    }

    fn computed_helpers(&self, subject: &Subject) -> Vec<Placed> {
        let mut computed = self.visible(Key::COMPUTED);
        computed.retain(|placed| {
            placed.what == Defined::ComputedMethod && self.is_among_helpers(subject, placed)
        });
        computed
    }

    /// Whether metaprogramming, a local, or a module that is mixed in from elsewhere may supply `name`.
    fn may_be_supplied_unseen(
        &self,
        name: &str,
        subject: &Subject,
        family: &Family,
        namesakes: &[Placed],
    ) -> bool {
        let is_made = |member: &Placed| match member.what {
            Defined::MethodMissing { is_singleton } => {
                let is_mixed_in = !is_singleton && !self.is_class(&member.owner);
                let is_on_level = subject
                    .is_singleton
                    .is_none_or(|wanted| wanted == is_singleton);
                let is_in_family = family
                    .classes
                    .iter()
                    .any(|class| class.name == member.owner);
                member.name != "const_missing" && (is_mixed_in || is_on_level && is_in_family)
            }
            Defined::ComputedMethod => !member.is_wholly_computed() && member.may_be_named(name),
            Defined::MacroArgument | Defined::EnumValue => member.key == Key::of(name),
            _ => false,
        };
        let catch_alls = self.visible(Key::of("method_missing"));
        let loose = catch_alls
            .iter()
            .filter(|placed| self.is_among_helpers(subject, placed));
        if family
            .members()
            .chain(loose)
            .chain(&self.computed_helpers(subject))
            .any(is_made)
        {
            return true;
        }
        let is_loose = subject.has_helpers || subject.has_test_helpers;
        let may_be_mixed_in = |placed: &Placed| match &placed.what {
            Defined::Local => is_loose,
            Defined::Method(_) if placed.owner.is_empty() => true,
            Defined::Method(_) if is_patch_of_everything(&placed.owner) => true,
            Defined::Method(_) if self.is_class(&placed.owner) => {
                // A test's class, or a page object, may be the one in which a shared helper runs.
                subject.has_test_helpers && placed.file.shelf != Shelf::Code
            }
            Defined::Method(method) => {
                let is_unplaced = self.area_of(&placed.file) != Area::Helper
                    && self.heirs(&placed.owner).is_empty();
                !method.is_singleton && (is_loose || is_unplaced)
            }
            _ => false,
        };
        namesakes
            .iter()
            .any(|placed| placed.name == name && may_be_mixed_in(placed))
            || self.may_be_another_class(name, subject, family, namesakes)
            || self.file.shelf == Shelf::Views && subject.has_helpers && self.may_be_local(name)
    }

    /// Whether a receiver that is known only by its name may be of another class that has the method.
    fn may_be_another_class(
        &self,
        name: &str,
        subject: &Subject,
        family: &Family,
        namesakes: &[Placed],
    ) -> bool {
        let is_in_family = |owner: &str| family.classes.iter().any(|class| class.name == owner);
        let mut others = namesakes.iter().filter(|placed| {
            placed.name == name
                && matches!(
                    placed.what,
                    Defined::Method(_) | Defined::Scope { .. } | Defined::Association { .. }
                )
                && !is_in_family(&placed.owner)
        });
        let wraps_subject = |placed: &Placed| {
            let wrapped = ["Presenter", "Decorator", "Form"]
                .iter()
                .find_map(|role| placed.owner.strip_suffix(role));
            wrapped.is_some_and(|wrapped| {
                subject
                    .classes
                    .iter()
                    .any(|class| wrapped.ends_with(last_segment(class)))
            })
        };
        match subject.certainty {
            Certainty::Exact | Certainty::Own => false,
            Certainty::Named => others.any(wraps_subject),
            Certainty::Guessed => {
                others.next().is_some() || self.is_any_column(attribute_behind(name), family)
            }
        }
    }

    /// Whether a bare name in this view may be a local that `render` gives it.
    fn may_be_local(&self, name: &str) -> bool {
        let is_own_name =
            crate::rails::layout::stem(&self.file.path).ends_with(&format!("/_{name}"));
        let mut namesakes = self.world.definitions(Shelf::Views, Key::of(name));
        is_own_name || namesakes.any(|placed| placed.what == Defined::Local && placed.name == name)
    }
}

/// Whether `member` of `class` is the method `name` of `subject`.
fn defines(class: &Class, member: &Placed, name: &str, subject: &Subject) -> bool {
    // A module may be included or extended, so its methods may be on either level.
    let is_on_level = |is_singleton| {
        class.is_module
            || subject
                .is_singleton
                .is_none_or(|wanted| wanted == is_singleton)
    };
    match &member.what {
        Defined::Method(method) => {
            member.name == name && (method.signature.is_none() || is_on_level(method.is_singleton))
        }
        Defined::Scope { .. } => member.name == name && is_on_level(true),
        Defined::Association { .. } => {
            (member.name == name || member.name == attribute_behind(name)) && is_on_level(false)
        }
        _ => false,
    }
}

/// Whether neither the nearest method, nor any that a subclass or a helper offers, takes the arguments.
fn is_refused(arguments: &Arguments, found: &[(Placed, bool)]) -> bool {
    let nearest = found
        .iter()
        .find(|(_, is_distant)| !is_distant)
        .map(|(member, _)| &member.owner);
    let mut reachable = found
        .iter()
        .filter(|(member, is_distant)| *is_distant || Some(&member.owner) == nearest);
    !found.is_empty()
        && reachable.all(|(member, _)| {
            let signature = match &member.what {
                Defined::Method(method) => &method.signature,
                Defined::Scope { signature } => signature,
                _ => &None,
            };
            signature
                .as_ref()
                .is_some_and(|signature| !signature.accepts(arguments))
        })
}

fn is_builtin(name: &str, subject: &Subject, family: &Family) -> bool {
    let mut foreign = family
        .classes
        .iter()
        .flat_map(|class| &class.foreign_ancestors);
    let is_own = subject.certainty == Certainty::Own;
    let may_be_class = subject.is_singleton != Some(false) && !family.classes.is_empty();
    let is_collection = may_be_class
        && (family.is_record()
            || subject.is_singleton.is_none()
            || foreign.clone().any(|ancestor| !is_framework(ancestor)))
        || foreign.clone().any(|ancestor| {
            ["Enumerable", "Array", "Hash", "Comparable"].contains(&ancestor.as_str())
        });
    let is_active_model = foreign
        .clone()
        .any(|ancestor| ancestor.contains("ActiveModel"));
    let is_controller = foreign.any(|ancestor| {
        ancestor.starts_with("Action")
            || ancestor.starts_with("ActiveJob")
            || ancestor.ends_with("Controller")
    });
    let is_loose = subject.has_helpers || subject.has_test_helpers;
    Builtin::Object.has(name)
        || is_own && Builtin::Bare.has(name)
        || (family.is_record() || is_active_model) && Builtin::Record.has(name)
        || may_be_class && Builtin::Class.has(name)
        || is_collection && Builtin::Collection.has(name)
        || (is_controller || is_loose) && Builtin::Controller.has(name)
        || is_loose && Builtin::View.has(name)
}

/// Whether methods that the application adds to this class of Ruby's or Rails' may reach its own objects.
fn is_patch_of_everything(class: &str) -> bool {
    let is_rails =
        is_framework(class) && (class.starts_with("Active") || class.starts_with("Action"));
    is_rails || ["Object", "Kernel", "Module", "Class", "Array", "Enumerable"].contains(&class)
}
