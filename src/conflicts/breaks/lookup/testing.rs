//! Looks up factories, traits, fixtures, shared examples and steps.

use super::{
    Answer, Doubt, Lookup, Outcome, Strength,
    subject::{Certainty, Subject},
};
use crate::{
    conflicts::breaks::{library::Placed, shelf::Shelf},
    rails::layout,
    syntax::{
        Name,
        outline::{COMPUTED, Defined, Key, Use},
    },
};

/// A chain of parent factories is followed this far, which also ends one that runs in a circle.
const MOST_PARENTS: usize = 20;

impl Lookup<'_> {
    /// The definition named `name` that tests can see, among those that `is_wanted`.
    fn test_definition(&self, name: &str, is_wanted: impl Fn(&Placed) -> bool) -> Answer {
        let namesakes = self.visible(Key::of(name));
        let found = namesakes
            .iter()
            .find(|placed| placed.name == name && is_wanted(placed));
        let mut computed = self.visible(Key::COMPUTED);
        computed.retain(|placed| is_wanted(placed) && placed.may_be_named(name));
        Answer {
            outcome: found.map_or(Outcome::Missing, |placed| {
                Outcome::found(name, &placed.owner)
            }),
            // A loop that stood beside a definition did not make it, or it would have been defined twice.
            doubts: computed
                .iter()
                .map(|placed| Doubt::about(placed, Strength::Weak))
                .chain(self.lists_beside(&computed, name))
                .collect(),
        }
    }

    /// A doubt for each file with a computed definition that mentions `name`, as the list of a loop does.
    fn lists_beside(&self, computed: &[Placed], name: &str) -> Vec<Doubt> {
        let mentions = |placed: &&Placed| {
            let text = self.world.library.text(placed.file.id);
            let lines = text.lines().filter(|line| line.contains(name));
            lines
                .into_iter()
                .any(|line| line.contains("%i") || line.contains("%w") || line.contains('['))
        };
        computed
            .iter()
            .filter(mentions)
            .map(|placed| Doubt::new(&placed.file.path, Strength::Weak))
            .collect()
    }

    pub(super) fn factory(&self, name: &str) -> Answer {
        self.test_definition(name, |placed| {
            matches!(placed.what, Defined::Factory { .. })
        })
    }

    /// The factory and its parents, nearest first.
    fn lineage(&self, factory: &str) -> Vec<Placed> {
        let named = |name: &str| {
            let mut namesakes = self.visible(Key::of(name)).into_iter();
            namesakes.find(|placed| {
                placed.name == name && matches!(placed.what, Defined::Factory { .. })
            })
        };
        let parent = |child: &Placed| match &child.what {
            Defined::Factory { parent, .. } => named(parent.as_ref()?),
            _ => None,
        };
        std::iter::successors(named(factory), parent)
            .take(MOST_PARENTS)
            .collect()
    }

    pub(super) fn class_of_factory(&self, factory: &str) -> Option<Name> {
        let lineage = self.lineage(factory);
        let declared = lineage.iter().find_map(|placed| match &placed.what {
            Defined::Factory { class, .. } => class.as_deref(),
            _ => None,
        });
        let class = self
            .inflector()
            .camelize(declared.or(lineage.last().map(|root| root.name.as_str()))?);
        self.resolve(&class, 0)
    }

    pub(super) fn is_transient(&self, factory: &str, attribute: &str) -> bool {
        let lineage = self.lineage(factory);
        self.visible(Key::of(attribute)).iter().any(|placed| {
            placed.what == Defined::Local
                && placed.name == attribute
                && lineage.iter().any(|factory| factory.name == placed.owner)
        })
    }

    pub(super) fn factory_trait(&self, name: &str, factory: &str) -> Answer {
        let lineage = self.lineage(factory);
        let is_inherited =
            |owner: &str| owner.is_empty() || lineage.iter().any(|factory| factory.name == owner);
        let mut answer = self.test_definition(name, |placed| {
            placed.what == Defined::Trait && is_inherited(&placed.owner)
        });
        if answer.outcome != Outcome::Missing {
            return answer;
        }
        // Each value of an enum is a trait too, and a bare word in a factory may be another factory.
        let family = self.family(self.class_of_factory(factory).as_slice(), false);
        let is_enum_value = family
            .members()
            .any(|member| member.what == Defined::EnumValue && member.name == name);
        let is_cut_short = lineage.last().is_none_or(|root| {
            matches!(
                root.what,
                Defined::Factory {
                    parent: Some(_),
                    ..
                }
            )
        });
        let is_association =
            self.file.shelf == Shelf::Support && self.factory(name).outcome != Outcome::Missing;
        if is_enum_value || is_cut_short || is_association {
            answer.outcome = Outcome::Unknown;
        }
        answer
    }

    pub(super) fn shared_example(&self, title: &str) -> Answer {
        let is_wanted = |placed: &Placed| placed.what == Defined::SharedExample;
        let mut answer = self.test_definition(title, is_wanted);
        if answer.outcome == Outcome::Missing {
            // A spec may define shared examples that other specs use.
            let mut in_specs = self.world.definitions(Shelf::Tests, Key::of(title));
            if in_specs.any(|placed| is_wanted(placed) && placed.name == title) {
                answer.outcome = Outcome::found(title, "");
            }
        }
        answer
    }

    pub(super) fn fixture(&self, set: &str, label: &str) -> Outcome {
        let sets = if self.file.shelf == Shelf::Fixtures {
            self.sets_of_association(set)
        } else {
            vec![set.to_owned()]
        };
        let is_in_set = |placed: &&Placed| {
            placed.what == Defined::Fixture
                && set_of(&placed.file.path)
                    .is_some_and(|set| sets.contains(&set.replace('/', "_")))
        };
        let named = |key| {
            self.world
                .definitions(Shelf::Fixtures, key)
                .filter(is_in_set)
        };
        if named(Key::of(label)).any(|placed| placed.name == label) {
            Outcome::found(label, "")
        } else if named(Key::COMPUTED).any(|placed| placed.may_be_named(label))
            || self.visible(Key::of(set)).iter().any(|placed| {
                let is_helper = matches!(placed.what, Defined::Method(_) | Defined::Local);
                is_helper && placed.name == set && placed.file.shelf != Shelf::Code
            })
        {
            Outcome::Unknown
        } else {
            Outcome::Missing
        }
    }

    /// The sets of fixtures that a field of this file's fixtures may refer to.
    fn sets_of_association(&self, field: &str) -> Vec<String> {
        let family = self.family(&self.models_of_fixtures(), false);
        let classes = family
            .members()
            .filter(|member| member.name == field)
            .filter_map(|member| match &member.what {
                Defined::Association { class } => Some(class.as_deref().unwrap_or(field)),
                _ => None,
            });
        let inflector = self.inflector();
        classes
            .filter(|class| !class.contains(COMPUTED))
            .map(|class| {
                inflector
                    .pluralize(&inflector.underscore(class))
                    .replace('/', "_")
            })
            .collect()
    }

    fn models_of_fixtures(&self) -> Vec<Name> {
        let class = set_of(&self.file.path).map(|set| self.inflector().classify(set));
        class
            .and_then(|class| self.resolve(&class, 0))
            .into_iter()
            .collect()
    }

    pub(super) fn fixture_field(&self, used: &Use) -> Answer {
        let classes = self.models_of_fixtures();
        if classes.is_empty() {
            return Outcome::Unknown.into();
        }
        let subject = Subject {
            classes,
            certainty: Certainty::Own,
            ..Subject::default()
        };
        self.attribute_of(&used.name, subject)
    }

    pub(super) fn fixture_file(&self, name: &str) -> Outcome {
        let ending = format!("/fixtures/files/{name}");
        if self
            .world
            .has_path(Shelf::Fixtures, |path| path.ends_with(&ending))
        {
            Outcome::found(name, "")
        } else {
            Outcome::Missing
        }
    }

    pub(super) fn step(&self, text: &str) -> Outcome {
        match self.world.steps() {
            Some(app) if !app.steps.matches(text).is_empty() => Outcome::Found(Vec::new()),
            Some(app)
                if !app.steps.is_from_gem(text) && app.steps.diagnostics(&app.files).is_empty() =>
            {
                Outcome::Missing
            }
            _ => Outcome::Unknown,
        }
    }
}

/// The name of the set that a file of fixtures holds, such as `admin/users`.
fn set_of(path: &str) -> Option<&str> {
    Some(layout::stem(path.rsplit_once("/fixtures/")?.1))
}
