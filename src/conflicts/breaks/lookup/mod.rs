//! Says what one use of a name means in one state of the application.

mod builtin;
mod classes;
mod constants;
mod database;
mod doubts;
mod members;
mod pages;
mod routes;
mod subject;
mod testing;

use std::rc::Rc;

pub use self::{
    classes::Families,
    doubts::{Doubt, Strength},
};
use super::{
    library::{File, Placed},
    shelf::Shelf,
    side::Declared,
    world::World,
};
use crate::{
    rails::{inflector::Inflector, layout::Area},
    syntax::{
        Name,
        outline::{Defined, Key, Use, Used},
    },
};

/// Looks names up as they are seen from one file.
pub struct Lookup<'a> {
    world: &'a World<'a>,
    file: &'a Rc<File>,
}

pub struct Answer {
    pub outcome: Outcome,
    pub doubts: Vec<Doubt>,
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// The definitions that the use may mean.
    Found(Vec<Target>),
    /// Nothing that can be seen supplies the name.
    Missing,
    /// The route exists, and the action behind it does not.
    DeadEnd(Vec<Target>),
    /// The method exists, and does not take these arguments.
    Mismatched,
    /// It cannot be told what the use means, or something may supply the name.
    Unknown,
}

#[derive(Debug, PartialEq)]
pub struct Target {
    name: Name,
    owner: Name,
}

impl<'a> Lookup<'a> {
    pub fn new(world: &'a World<'a>, file: &'a Rc<File>) -> Self {
        Self { world, file }
    }

    pub fn answer(&self, used: &Use) -> Answer {
        let name = used.name.as_str();
        let outcome = match &used.what {
            Used::Call {
                receiver,
                arguments,
            } => return self.call(used, receiver, arguments.as_ref()),
            Used::Attribute { receiver } => return self.attribute(used, receiver),
            Used::Action { controller } => return self.action(name, controller.as_deref()),
            Used::Path { verb } => return self.path(name, verb),
            Used::Factory => return self.factory(name),
            Used::Trait { factory } => return self.factory_trait(name, factory),
            Used::FixtureField => return self.fixture_field(used),
            Used::SharedExample => return self.shared_example(name),
            Used::Constant => return self.constant(name, used.scope),
            Used::AssociatedClass => {
                return self.constant(&self.inflector().singularize(name), used.scope);
            }
            Used::Request { verb } => return self.request(name, verb),
            Used::Table => self.table(name),
            Used::ReferencedTable => self.table(&self.inflector().pluralize(name)),
            Used::Records { class } => self.records(class, used.scope),
            Used::Column { table } => self.column(table, name),
            Used::Render | Used::Partial | Used::Template | Used::Layout | Used::RenderedObject => {
                self.view(used)
            }
            Used::LocaleKey { method } => self.locale_key(name, method),
            Used::Fixture { set } => self.fixture(set, name),
            Used::FixtureFile => self.fixture_file(name),
            Used::Step => self.step(name),
        };
        outcome.into()
    }

    /// The definitions under `key` in the Ruby that this file can see.
    fn visible(&self, key: Key) -> Vec<Placed> {
        self.visible_where(key, |_| true)
    }

    fn visible_where(&self, key: Key, is_wanted: impl Fn(&Placed) -> bool + Copy) -> Vec<Placed> {
        let shelves = self.shared_shelves();
        let shared = shelves
            .iter()
            .flat_map(|&shelf| self.world.definitions_where(shelf, key, is_wanted));
        let mut found: Vec<_> = shared.cloned().collect();
        if !shelves.contains(&self.file.shelf) {
            found.extend(Placed::under_key(self.file, key).filter(is_wanted));
        }
        found
    }

    /// The shelves whose Ruby this file can see, beside its own.
    fn shared_shelves(&self) -> &'static [Shelf] {
        if self.is_in_tests() {
            &[Shelf::Code, Shelf::Support]
        } else {
            &[Shelf::Code]
        }
    }

    fn is_in_tests(&self) -> bool {
        matches!(
            self.file.shelf,
            Shelf::Support | Shelf::Tests | Shelf::Fixtures
        )
    }

    fn area_of(&self, file: &File) -> Area {
        self.world.library.layout.area(&file.path)
    }

    fn inflector(&self) -> &Inflector {
        self.world.library.inflector()
    }

    /// Whether the application has a gem that is named like `name`, or whose name starts with it.
    fn has_gem_like(&self, name: &str) -> bool {
        let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        let (wanted, lists) = (plain(name), self.world.files(Shelf::Gems));
        let definitions = lists.iter().flat_map(|list| &list.outline.definitions);
        definitions
            .filter(|gem| gem.what == Defined::Gem)
            .any(|gem| {
                let mut starts = gem.name.match_indices('-').map(|(end, _)| &gem.name[..end]);
                plain(&gem.name) == wanted || starts.any(|start| plain(start) == wanted)
            })
    }
}

impl Outcome {
    fn found(name: &str, owner: &str) -> Self {
        Self::Found(vec![Target::new(name, owner)])
    }
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        let doubts = Vec::new();
        Self { outcome, doubts }
    }
}

impl Target {
    fn new(name: &str, owner: &str) -> Self {
        let (name, owner) = (name.into(), owner.into());
        Self { name, owner }
    }

    fn of(placed: &Placed) -> Self {
        Self::new(&placed.name, &placed.owner)
    }

    pub fn is(&self, declared: &Declared) -> bool {
        self.name == declared.definition.name && self.owner == declared.definition.owner
    }
}
