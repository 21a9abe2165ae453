//! One state of the whole application: the main branch, with the changes of some sides merged in.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    rc::Rc,
    sync::Arc,
};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    library::{File, Index, Library, Placed, Shelved, TextMerge, Version},
    lookup::{Answer, Families, Lookup},
    shelf::Shelf,
    side::Side,
};
use crate::{
    rails::{App, layout::Area},
    repo::git::{Change, Favour, Id},
    syntax::outline::{Key, Use, Used},
};

/// Nothing is read until a shelf is asked for, and what the main branch has is indexed once for all worlds.
pub struct World<'a> {
    pub library: Rc<Library<'a>>,
    /// Where it differs from the main branch. `None` is a file that is gone.
    overlay: BTreeMap<Arc<str>, Option<Id>>,
    /// The new path of each file that a side has moved.
    moves: BTreeMap<Arc<str>, Arc<str>>,
    /// Migrations that the schema does not show yet.
    pub pending_migrations: Vec<Rc<File>>,
    own_versions: OnceCell<Shelved>,
    indexes: [OnceCell<Index>; Shelf::COUNT],
    routes: OnceCell<Option<Arc<App>>>,
    steps: OnceCell<Option<Arc<App>>>,
    pub families: Families,
    answers: RefCell<FxHashMap<UseInFile, Option<Rc<Answer>>>>,
}

/// A file's path, and the identity of a use in it.
type UseInFile = (Arc<str>, u64);

/// The numbers of the sides that have landed, in their order, and whose lines stand in a clash.
type Arrivals = (Vec<usize>, Favour);

/// The worlds that many pairs share: the main branch, and the main branch with each task.
pub struct SharedWorlds<'a> {
    pub library: Rc<Library<'a>>,
    landed: RefCell<FxHashMap<Arrivals, Rc<World<'a>>>>,
}

impl<'a> SharedWorlds<'a> {
    pub fn new(library: &Rc<Library<'a>>) -> Self {
        Self {
            library: library.clone(),
            landed: RefCell::default(),
        }
    }

    /// The main branch once `sides` have landed on it, one after another.
    pub fn with(&self, sides: &[&Side], favour: Favour) -> Rc<World<'a>> {
        let key = (sides.iter().map(|side| side.number).collect(), favour);
        let known = self.landed.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let world = Rc::new(match sides.split_last() {
                Some((last, earlier)) => self.with(earlier, favour).merged_with(last, favour),
                None => World::of_main(&self.library),
            });
            self.landed.borrow_mut().insert(key, world.clone());
            world
        })
    }

    /// Lets go of the worlds, and of what only they hold, once that is much. Each old branch brings its
    /// own version of the whole application. No other world may be in use.
    pub fn make_room(&self) {
        if self.library.is_crowded() {
            self.landed.borrow_mut().clear();
            self.library.forget_what_is_unused();
        }
    }
}

impl<'a> World<'a> {
    pub fn of_main(library: &Rc<Library<'a>>) -> Self {
        Self {
            library: library.clone(),
            overlay: BTreeMap::new(),
            moves: BTreeMap::new(),
            pending_migrations: Vec::new(),
            own_versions: OnceCell::new(),
            indexes: Default::default(),
            routes: OnceCell::new(),
            steps: OnceCell::new(),
            families: Families::default(),
            answers: RefCell::default(),
        }
    }

    /// The main branch as it was before `changes`.
    pub fn before(library: &Rc<Library<'a>>, changes: &[Change]) -> Self {
        let undone = changes
            .iter()
            .map(|change| (change.path.clone(), change.old));
        Self {
            overlay: undone.collect(),
            ..Self::of_main(library)
        }
    }

    /// Takes over what `side` tells beside its changes, which this world has already.
    pub fn knowing(mut self, side: &Side) -> Self {
        self.moves.extend(side.moves.iter().cloned());
        self.pending_migrations.extend(side.pending_migrations());
        self
    }

    /// This world with the changes of `side` merged in.
    pub fn merged_with(&self, side: &Side, favour: Favour) -> Self {
        let mut world = Self {
            overlay: self.overlay.clone(),
            moves: self.moves.clone(),
            pending_migrations: self.pending_migrations.clone(),
            ..Self::of_main(&self.library)
        };
        let origins: BTreeMap<_, _> = side.moves.iter().map(|(old, new)| (new, old)).collect();
        for change in &side.changes {
            // A file's edits follow it to where either side has moved it.
            let old_path = origins.get(&change.path).copied().unwrap_or(&change.path);
            let base = side.change_of(old_path).and_then(|old| old.old);
            let path = match change.new {
                Some(_) => self.path_of(&change.path),
                None => &change.path,
            };
            let ours = self.id_of(path).or_else(|| self.id_of(old_path));
            let merged = match (ours, change.new) {
                (ours, theirs) if ours == base || ours == theirs => theirs,
                (Some(ours), Some(theirs)) => Some(self.library.merge(TextMerge {
                    base,
                    ours,
                    theirs,
                    favour,
                })),
                (None, theirs) if path != old_path => theirs,
                // One side deletes what the other changes. Git stops there, and the file is likely to go.
                _ => None,
            };
            world.overlay.insert(path.clone(), merged);
        }
        world.knowing(side)
    }

    /// This world's version of a use and its file, if it has them.
    pub fn find(&self, file: &File, used: &Use) -> Option<(Rc<File>, Use)> {
        let file = self.file(&file.path)?;
        // A route's use of its action is in no outline.
        let is_route = file.shelf == Shelf::Routes && matches!(used.what, Used::Action { .. });
        let mut uses = file.outline.uses.iter();
        let same = uses.find(|other| other.identity == used.identity);
        let used = same.or(is_route.then_some(used))?.clone();
        Some((file, used))
    }

    /// What a use means here, if this world has it.
    pub fn answer(&self, file: &File, used: &Use) -> Option<Rc<Answer>> {
        let look_up = || {
            let (file, used) = self.find(file, used)?;
            Some(Rc::new(Lookup::new(self, &file).answer(&used)))
        };
        let mut answers = self.answers.borrow_mut();
        let answer = answers.entry((file.path.clone(), used.identity));
        answer.or_insert_with(look_up).clone()
    }

    /// Where the file that a side knows as `path` is here.
    fn path_of<'p>(&'p self, path: &'p Arc<str>) -> &'p Arc<str> {
        let moved = self.moves.get(path).filter(|_| self.id_of(path).is_none());
        moved.unwrap_or(path)
    }

    pub fn id_of(&self, path: &str) -> Option<Id> {
        match self.overlay.get(path) {
            Some(&id) => id,
            None => self.library.main.get(path).map(|entry| entry.id),
        }
    }

    /// This world's version of the file that a side knows as `path`.
    pub fn file(&self, path: &Arc<str>) -> Option<Rc<File>> {
        let path = self.path_of(path);
        self.library.file(path, self.id_of(path))
    }

    fn own_versions(&self, shelf: Shelf) -> &[Version] {
        let shelves = self.own_versions.get_or_init(|| {
            let present = self
                .overlay
                .iter()
                .filter_map(|(path, id)| Some((path.clone(), (*id)?)));
            self.library.shelve(present)
        });
        &shelves[shelf as usize]
    }

    /// In order of path.
    pub fn versions(&self, shelf: Shelf) -> Vec<Version> {
        let of_main = self.library.main_versions(shelf).iter();
        let kept = of_main.filter(|(path, _)| !self.overlay.contains_key(path));
        kept.merge(self.own_versions(shelf)).cloned().collect()
    }

    /// Whether some file on `shelf` has a path that `fits`.
    pub fn has_path(&self, shelf: Shelf, fits: impl Fn(&str) -> bool) -> bool {
        let mut versions = self
            .library
            .main_versions(shelf)
            .iter()
            .chain(self.own_versions(shelf));
        versions.any(|(path, _)| fits(path) && self.id_of(path).is_some())
    }

    pub fn files(&self, shelf: Shelf) -> Vec<Rc<File>> {
        self.library.files(&self.versions(shelf))
    }

    pub fn definitions(&self, shelf: Shelf, key: Key) -> impl Iterator<Item = &Placed> {
        self.definitions_where(shelf, key, |_| true)
    }

    /// A key is shared by many definitions, and `is_wanted` is quicker than asking whether this
    /// world has each.
    pub fn definitions_where(
        &self,
        shelf: Shelf,
        key: Key,
        is_wanted: impl Fn(&Placed) -> bool + Copy,
    ) -> impl Iterator<Item = &Placed> {
        let own = self.indexes[shelf as usize]
            .get_or_init(|| Index::of(&self.library.files(self.own_versions(shelf))));
        let of_main = self.library.main_index(shelf).get(key).iter();
        of_main
            .filter(move |placed| {
                is_wanted(placed) && !self.overlay.contains_key(&placed.file.path)
            })
            .chain(own.get(key).iter().filter(move |placed| is_wanted(placed)))
    }

    /// An application with only this world's routes.
    pub fn routes(&self) -> Option<&App> {
        let load = || self.library.app(self.versions(Shelf::Routes));
        self.routes.get_or_init(load).as_deref()
    }

    /// An application with only this world's step definitions.
    pub fn steps(&self) -> Option<&App> {
        let load = || {
            let mut versions = self.versions(Shelf::Support);
            versions.retain(|(path, _)| self.library.layout.area(path) == Area::Steps);
            self.library.app(versions)
        };
        self.steps.get_or_init(load).as_deref()
    }
}
