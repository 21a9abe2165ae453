//! Confirms, in the whole merged application, the few places where the summaries of two sides meet.

use std::{cell::OnceCell, mem::discriminant, rc::Rc};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Alteration, Break, Kind, Place,
    library::{File, Library},
    lookup::{Answer, Lookup, Outcome, Strength},
    shelf::Shelf,
    side::{Declared, NewUse, Side, is_drop},
    world::{SharedWorlds, World},
};
use crate::{
    repo::git::Favour,
    syntax::{
        Name,
        outline::{Defined, Key, Use, Used, last_segment},
    },
};

/// How two sides stand to the main branch.
#[derive(Clone, Copy)]
pub enum Standing<'a> {
    /// Both are tasks, which land on the main branch after the work that they share, if any.
    Tasks { shared: Option<&'a Side> },
    /// The first is a task, and the second is what the main branch has done since the task's base.
    TaskAndMain,
}

/// Two sides, and the states of the application in which a name is looked up.
pub struct Meeting<'m, 'a> {
    pub library: &'m Rc<Library<'a>>,
    worlds: &'m SharedWorlds<'a>,
    pub sides: [&'m Side; 2],
    standing: Standing<'m>,
    favour: Favour,
    origin: OnceCell<Rc<World<'a>>>,
    alone: [OnceCell<Rc<World<'a>>>; 2],
    merged: OnceCell<World<'a>>,
}

/// Where a file clashes, a break is reported only if it stays whichever side's lines are kept.
pub fn breaks(worlds: &SharedWorlds<'_>, sides: [&Side; 2], standing: Standing<'_>) -> Vec<Break> {
    let meeting = |favour| Meeting {
        library: &worlds.library,
        worlds,
        sides,
        standing,
        favour,
        origin: OnceCell::new(),
        alone: Default::default(),
        merged: OnceCell::new(),
    };
    let mut found = meeting(Favour::Ours).breaks();
    if !found.is_empty() {
        let otherwise = meeting(Favour::Theirs).breaks();
        found.retain(|one| otherwise.binary_search_by_key(&order(one), order).is_ok());
    }
    found
}

fn order(found: &Break) -> (Place, Name) {
    (found.place.clone(), found.name.clone())
}

impl<'a> Meeting<'_, 'a> {
    /// The application with neither side.
    fn origin(&self) -> &World<'a> {
        self.origin.get_or_init(|| match self.standing {
            Standing::Tasks { shared } => self.worlds.with(shared.as_slice(), self.favour),
            Standing::TaskAndMain => Rc::new(World::before(self.library, &self.sides[1].changes)),
        })
    }

    /// The application with one side.
    pub fn alone(&self, side: usize) -> &World<'a> {
        let own = self.sides[side];
        self.alone[side].get_or_init(|| match (self.standing, side) {
            (Standing::Tasks { shared }, _) => {
                let sides = shared.into_iter().chain([own]).collect_vec();
                self.worlds.with(&sides, self.favour)
            }
            (Standing::TaskAndMain, 0) => Rc::new(self.origin().merged_with(own, self.favour)),
            (Standing::TaskAndMain, _) => Rc::new(World::of_main(self.library).knowing(own)),
        })
    }

    pub fn merged(&self) -> &World<'a> {
        self.merged
            .get_or_init(|| self.alone(1).merged_with(self.sides[0], self.favour))
    }

    fn breaks(&self) -> Vec<Break> {
        let mut found = self.duplicates();
        for (user, changer) in [(0, 1), (1, 0)] {
            let uses = &self.sides[user].new_uses;
            let met = self.sides[changer]
                .lost
                .keys()
                .filter_map(|key| uses.get(key));
            found.extend(
                met.flatten()
                    .filter_map(|new_use| self.confirm(new_use, user, changer)),
            );
        }
        found.sort_by_key(|one| (order(one), one.kind, one.cause.clone()));
        found.dedup_by_key(|one| order(one));
        // The schema only repeats what a migration has done.
        let is_in_schema = |one: &Break| self.library.shelf(&one.place.path) == Some(Shelf::Schema);
        let subject = |one: &Break| (one.kind, one.name.clone(), one.owner.clone());
        let elsewhere: FxHashSet<_> = found
            .iter()
            .filter(|one| !is_in_schema(one))
            .map(subject)
            .collect();
        found.retain(|one| !is_in_schema(one) || !elsewhere.contains(&subject(one)));
        // Two migrations that take away one column each break the other, which is said once.
        let mirrors: FxHashSet<_> = found
            .iter()
            .map(|one| (one.cause.clone(), one.place.clone(), one.change))
            .collect();
        found.retain(|one| {
            let has_mirror =
                |change| mirrors.contains(&(one.place.clone(), one.cause.clone(), change));
            let is_second = one.place > one.cause;
            match one.change {
                Alteration::Removed => {
                    !(has_mirror(Alteration::Renamed)
                        || is_second && has_mirror(Alteration::Removed))
                }
                Alteration::Renamed => !(is_second && has_mirror(Alteration::Renamed)),
                _ => true,
            }
        });
        found
    }

    /// The break, if a use that side `user` adds is sound there and broken by side `changer`.
    fn confirm(
        &self,
        NewUse { file, used }: &NewUse,
        user: usize,
        changer: usize,
    ) -> Option<Break> {
        let mut lost = self.sides[changer].lost_for(used);
        lost.retain(|declared| may_need(used, &declared.definition.what));
        if lost.is_empty() || self.has_run_before(file, user, &lost) {
            return None;
        }
        // A migration changes what it uses, so it is judged by the database that it would find.
        let is_migration = file.shelf == Shelf::Migrations
            && matches!(
                used.what,
                Used::Table | Used::ReferencedTable | Used::Column { .. }
            );
        let answer_for_migration = |world| Rc::new(Lookup::new(world, file).answer(used));
        // This comes first since it is the same for every pair, and few uses mean what was lost.
        let before = if is_migration {
            answer_for_migration(self.origin())
        } else {
            self.alone(user).answer(file, used)?
        };
        let (Outcome::Found(targets) | Outcome::DeadEnd(targets)) = &before.outcome else {
            return None;
        };
        let lost = lost.into_iter().find(|declared| {
            used.key == Key::STEP || targets.iter().any(|target| target.is(declared))
        })?;
        // Both sides may have the same commit, and then one of them is broken alone.
        if file.shelf != Shelf::Routes && self.alone(changer).find(file, used).is_some() {
            return None;
        }
        let after = if is_migration {
            answer_for_migration(self.alone(changer))
        } else {
            self.merged().answer(file, used)?
        };
        if !matches!(
            after.outcome,
            Outcome::Missing | Outcome::DeadEnd(_) | Outcome::Mismatched
        ) {
            return None;
        }
        // A schema that lacks a model's whole table was dumped from another branch's database.
        if lost.definition.what == Defined::Column
            && !Lookup::new(self.alone(changer), file).has_table(&lost.definition.owner)
        {
            return None;
        }
        let (change, cause) = match after.outcome {
            Outcome::Mismatched => (
                Alteration::Arguments,
                self.sides[changer].replacement_of(lost)?.clone(),
            ),
            _ => self.removal(lost, file, used, [&before, &after], changer)?,
        };
        let kind = kind_of(used, lost)?;
        Some(Break {
            kind,
            name: name_of(used, lost),
            place: self.sides[user].place(file, used.line),
            change,
            owner: lost.shown_owner(),
            renamed_to: (change == Alteration::Renamed).then(|| name_of_successor(used, &cause)),
            cause: self.sides[changer].place(&cause.file, cause.definition.line),
        })
    }

    /// Whether `file` is a migration that the main branch has run already, and that a new database would
    /// also run before any of `lost` goes.
    fn has_run_before(&self, file: &File, user: usize, lost: &[&Declared]) -> bool {
        let is_earlier_drop =
            |lost: &&Declared| is_drop(&lost.definition.what) && lost.file.path < file.path;
        matches!((self.standing, user), (Standing::TaskAndMain, 1))
            && file.shelf == Shelf::Migrations
            && !lost.iter().any(is_earlier_drop)
    }

    /// How and where `lost` went, unless something that cannot be seen may supply its name now.
    fn removal(
        &self,
        lost: &Declared,
        file: &File,
        used: &Use,
        [before, after]: [&Answer; 2],
        changer: usize,
    ) -> Option<(Alteration, Declared)> {
        let side = self.sides[changer];
        let mut unread = side.files.iter().filter_map(|changed| changed.new.as_ref());
        let bare_name = last_segment(&lost.definition.name).rsplit('.').next()?;
        if unread
            .any(|file| !file.outline.is_whole && self.library.text(file.id).contains(bare_name))
        {
            return None;
        }
        let is_override =
            matches!(&lost.definition.what, Defined::Method(method) if method.calls_super);
        if is_override
            || after
                .doubts
                .iter()
                .any(|doubt| !before.doubts.contains(doubt))
        {
            return None;
        }
        let is_code = matches!(
            Kind::of(&lost.definition.what)?,
            Kind::Class | Kind::Module | Kind::Constant | Kind::Method | Kind::Scope
        );
        // A side that takes away uses of a name has shown that nothing else is meant to supply it.
        let is_in_doubt = |least: Strength, has_new_gem: bool| {
            is_code
                && (has_new_gem || after.doubts.iter().any(|doubt| doubt.strength >= least))
                && !side.removes_uses_like(used)
        };
        if let Some(successor) = side.successor_of(lost) {
            return (!is_in_doubt(Strength::Strong, false))
                .then_some((Alteration::Renamed, successor));
        }
        if is_in_doubt(Strength::Fair, side.adds_gem()) {
            return None;
        }
        let is_action = kind_of(used, lost) == Some(Kind::Action);
        let may_be_from_gem = is_code && !is_action || side.changes_shelf(Shelf::Gems);
        if may_be_from_gem && self.is_still_relied_on(file, used, changer) {
            return None;
        }
        Some((Alteration::Removed, lost.clone()))
    }

    /// Whether side `changer` itself keeps a use that seems as broken. Its own tests pass, so something
    /// must still supply the name.
    fn is_still_relied_on(&self, file: &File, used: &Use, changer: usize) -> bool {
        let world = self.alone(changer);
        let shelves = [Shelf::Code, Shelf::Views, file.shelf].into_iter().unique();
        let shelves = shelves.filter(|&shelf| shelf != Shelf::Migrations);
        let files = |shelf| match shelf {
            Shelf::Tests => self
                .library
                .files_that_may_name(world.versions(shelf), &used.name),
            _ => world.files(shelf),
        };
        shelves.flat_map(files).any(|file| {
            let namesakes = file.outline.uses_where(|key| key == used.key);
            let mut same = namesakes.iter().filter(|other| {
                other.name == used.name && discriminant(&other.what) == discriminant(&used.what)
            });
            same.any(|other| {
                Lookup::new(world, &file).answer(other).outcome == Outcome::Missing
                    && self
                        .origin()
                        .answer(&file, other)
                        .is_none_or(|answer| answer.outcome != Outcome::Missing)
            })
        })
    }
}

/// Whether such a use can mean such a definition at all. This spares most look-ups, since keys are shared widely.
fn may_need(used: &Use, what: &Defined) -> bool {
    let Some(kind) = Kind::of(what) else {
        return false;
    };
    match &used.what {
        Used::Constant => matches!(kind, Kind::Class | Kind::Module | Kind::Constant),
        Used::AssociatedClass => kind == Kind::Class,
        Used::Call { .. } if kind == Kind::Route => {
            *what == Defined::Route && (used.name.ends_with("_path") || used.name.ends_with("_url"))
        }
        Used::Call { .. } => matches!(
            kind,
            Kind::Method | Kind::Scope | Kind::Association | Kind::Column
        ),
        Used::Attribute { .. } | Used::FixtureField => {
            matches!(kind, Kind::Association | Kind::Column)
        }
        Used::Table | Used::ReferencedTable => kind == Kind::Table,
        // A schema may lack a model's table because it was dumped from another branch's database.
        Used::Records { .. } => matches!(what, Defined::DroppedTable { .. }),
        Used::Request { .. } => *what == Defined::RoutePath || kind == Kind::Method,
        Used::Column { .. } => kind == Kind::Column,
        Used::Render | Used::Partial | Used::Template | Used::Layout | Used::RenderedObject => {
            matches!(kind, Kind::View | Kind::Partial)
        }
        Used::LocaleKey { .. } => kind == Kind::LocaleKey,
        Used::Path { .. } => *what == Defined::RoutePath,
        Used::Action { .. } => {
            matches!(kind, Kind::Method | Kind::View) || *what == Defined::RoutedAction
        }
        Used::Factory => kind == Kind::Factory,
        Used::Trait { .. } => kind == Kind::Trait,
        Used::Fixture { .. } | Used::FixtureFile => kind == Kind::Fixture,
        Used::SharedExample => kind == Kind::SharedExample,
        Used::Step => kind == Kind::Step,
    }
}

fn kind_of(used: &Use, lost: &Declared) -> Option<Kind> {
    let is_through_route = match used.what {
        Used::Action { .. } => true,
        _ => used.name != lost.definition.name && lost.definition.owner.ends_with("Controller"),
    };
    match Kind::of(&lost.definition.what)? {
        Kind::Method if is_through_route => Some(Kind::Action),
        kind => Some(kind),
    }
}

/// The name as its definition had it, except where only the use shows what is missing.
fn name_of(used: &Use, lost: &Declared) -> Name {
    match (&lost.definition.what, &used.what) {
        (Defined::RoutePath, Used::Request { verb }) => {
            format!("{} {}", verb.to_uppercase(), used.name).into()
        }
        (Defined::Route | Defined::RoutePath | Defined::Step { .. }, _) => used.name.clone(),
        _ => lost.shown_name(),
    }
}

fn name_of_successor(used: &Use, successor: &Declared) -> Name {
    let mut name = successor.shown_name();
    if successor.definition.what == Defined::Route {
        name.push_str(if used.name.ends_with("_url") {
            "_url"
        } else {
            "_path"
        });
    }
    name
}

impl Side {
    pub(super) fn place(&self, file: &File, line: u32) -> Place {
        Place {
            path: file.path.clone(),
            line,
            task: self.name.clone(),
        }
    }

    /// The method that this side has under the name of `lost`.
    fn replacement_of(&self, lost: &Declared) -> Option<&Declared> {
        let gained = self.gained.get(&lost.definition.key)?.iter();
        let namesakes = gained.filter(|new| new.definition.name == lost.definition.name);
        namesakes.min_by_key(|new| new.definition.owner != lost.definition.owner)
    }
}

impl Declared {
    /// The name as code writes it.
    pub(super) fn shown_name(&self) -> Name {
        let name = &self.definition.name;
        match (&self.definition.what, name.rsplit_once("/_")) {
            (Defined::Partial, Some((folder, partial))) => format!("{folder}/{partial}").into(),
            (Defined::RoutePath, _) => name.trim_end_matches("(.:format)").into(),
            _ => name.clone(),
        }
    }

    pub(super) fn shown_owner(&self) -> Option<Name> {
        let is_shown = !matches!(
            self.definition.what,
            Defined::LocaleKey { .. } | Defined::Migration | Defined::RoutePath
        );
        Some(self.definition.owner.clone()).filter(|owner| is_shown && !owner.is_empty())
    }
}
