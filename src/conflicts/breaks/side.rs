//! What one side of a merge does to names, worked out once and from its changed files alone.

use std::{cell::OnceCell, rc::Rc, sync::Arc};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Kind,
    library::{File, Library, Version},
    moves,
    shelf::Shelf,
};
use crate::{
    repo::{
        git::{Change, Id},
        snapshot::Snapshot,
    },
    syntax::{
        outline::{Defined, Definition, Key, Use, hash},
        patterns::{Patterns, Source},
    },
};

/// What a task, or the main branch, has done since some base.
pub struct Side {
    /// Tells it from the other sides of its search.
    pub(super) number: usize,
    pub(super) name: String,
    pub(super) tip: Tip,
    /// Those to files on a shelf, in order of path.
    pub(super) changes: Vec<Change>,
    pub(super) files: Vec<ChangedFile>,
    /// Each moved file's old path and new path.
    pub(super) moves: Vec<(Arc<str>, Arc<str>)>,
    /// Definitions that it removes or alters, under the key of each use that would need them.
    pub(super) lost: ByKey<Declared>,
    pub(super) gained: ByKey<Declared>,
    pub(super) new_uses: ByKey<NewUse>,
    lost_patterns: OnceCell<Patterns>,
}

/// The files at the end of a side. Few sides need them all, so a commit is listed only on demand.
pub enum Tip {
    Listed(Snapshot),
    Commit(Id),
}

impl From<&Snapshot> for Tip {
    fn from(files: &Snapshot) -> Self {
        Self::Listed(files.clone())
    }
}

pub type ByKey<T> = FxHashMap<Key, Vec<T>>;

pub struct ChangedFile {
    pub old: Option<Rc<File>>,
    pub new: Option<Rc<File>>,
}

/// A definition in one side's version of a file.
#[derive(Clone)]
pub struct Declared {
    pub file: Rc<File>,
    pub definition: Definition,
}

#[derive(Clone)]
pub struct NewUse {
    pub file: Rc<File>,
    pub used: Use,
}

impl Side {
    /// If this side will meet only one `other`, it lists only the names that could matter there. That
    /// spares most of the work for a long stretch of the main branch.
    pub(super) fn read(
        library: &Library<'_>,
        name: &str,
        mut changes: Vec<Change>,
        tip: Tip,
        other: Option<&Self>,
    ) -> Self {
        changes.retain(|change| change.old != change.new && library.shelf(&change.path).is_some());
        changes.sort_by(|left, right| left.path.cmp(&right.path));
        library.files(&versions_in(&changes).collect_vec());
        let files = changes.iter().map(|change| ChangedFile {
            old: library.file(&change.path, change.old),
            new: library.file(&change.path, change.new),
        });
        let files = files.collect_vec();
        let mut side = Self {
            number: library.next_side_number(),
            name: name.to_owned(),
            tip,
            moves: moves::find(&files),
            files,
            changes,
            lost: ByKey::default(),
            gained: ByKey::default(),
            new_uses: ByKey::default(),
            lost_patterns: OnceCell::new(),
        };
        side.compare_definitions(&|key| other.is_none_or(|other| other.has_key(key)));
        side.compare_uses(&|key| other.is_none_or(|other| other.lost.contains_key(&key)));
        side.compare_routes(library);
        let is_heeded = |file: &File| !library.layout.is_ignored(&file.path);
        // A side lasts for the whole search, and most of its lists have one item.
        for declared in side.lost.values_mut().chain(side.gained.values_mut()) {
            declared.retain(|declared| is_heeded(&declared.file));
            declared.shrink_to_fit();
        }
        for uses in side.new_uses.values_mut() {
            uses.retain(|new_use| is_heeded(&new_use.file));
            uses.shrink_to_fit();
        }
        side
    }

    /// A definition that moves to another file is neither lost nor gained.
    fn compare_definitions(&mut self, is_wanted: &dyn Fn(Key) -> bool) {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for changed in &self.files {
            // What is missing from a file that cannot be parsed may well be there.
            let is_readable = changed
                .new
                .as_ref()
                .is_none_or(|file| file.outline.is_whole);
            for (file, list) in [(&changed.old, &mut old), (&changed.new, &mut new)] {
                let Some(file) = file.as_ref().filter(|_| is_readable) else {
                    continue;
                };
                // The helpers of a route need its action, under keys of their own.
                let has_actions = file.path.ends_with("_controller.rb");
                let wanted = file.outline.definitions.iter().filter(|definition| {
                    (has_actions || is_wanted(definition.key))
                        && Kind::of(&definition.what).is_some()
                });
                list.extend(wanted.map(|definition| (file, definition)));
            }
        }
        let identity = |&(file, definition): &(&Rc<File>, &Definition)| {
            // A fixture's label, and a name in a test, mean something only in their own file.
            let home =
                matches!(file.shelf, Shelf::Fixtures | Shelf::Tests).then(|| file.path.clone());
            let Definition {
                name, owner, what, ..
            } = definition;
            hash(&(file.shelf, home, name, owner, what))
        };
        let declared = |&(file, definition): &(&Rc<File>, &Definition)| Declared {
            file: file.clone(),
            definition: definition.clone(),
        };
        let mut lost = only_in(&old, &new, identity).map(declared).collect_vec();
        // Deleting an old migration takes nothing from the database, and adding one may.
        lost.retain(|declared| declared.file.shelf != Shelf::Migrations);
        let (dropped, gained): (Vec<_>, Vec<_>) = only_in(&new, &old, identity)
            .map(declared)
            .partition(|declared| is_drop(&declared.definition.what));
        for declared in dropped.into_iter().chain(lost) {
            self.lost
                .entry(declared.definition.key)
                .or_default()
                .push(declared);
        }
        for declared in gained {
            self.gained
                .entry(declared.definition.key)
                .or_default()
                .push(declared);
        }
    }

    /// What an added file takes over from a deleted one is not new.
    fn compare_uses(&mut self, is_wanted: &dyn Fn(Key) -> bool) {
        let uses_in = |file: &Rc<File>| {
            let uses = file.outline.uses_where(is_wanted).into_iter();
            Vec::from_iter(uses.map(|used| NewUse {
                file: file.clone(),
                used,
            }))
        };
        let (mut deleted, mut added, mut new_uses) = (Vec::new(), Vec::new(), Vec::new());
        let identity = |one: &NewUse| one.used.identity;
        for changed in &self.files {
            match (&changed.old, &changed.new) {
                // An old migration has run already.
                (Some(_), Some(new)) if new.shelf == Shelf::Migrations => {}
                (Some(old), Some(new)) => {
                    let now = uses_in(new);
                    if !now.is_empty() {
                        new_uses.extend(only_in(&now, &uses_in(old), identity).cloned());
                    }
                }
                (Some(old), None) => deleted.extend(uses_in(old)),
                (None, Some(new)) => added.extend(uses_in(new)),
                (None, None) => {}
            }
        }
        new_uses.extend(only_in(&added, &deleted, identity).cloned());
        for new_use in new_uses {
            self.new_uses
                .entry(new_use.used.key)
                .or_default()
                .push(new_use);
        }
    }

    pub(super) fn change_of(&self, path: &str) -> Option<&Change> {
        let place = self
            .changes
            .binary_search_by(|change| (*change.path).cmp(path));
        place.ok().map(|place| &self.changes[place])
    }

    pub(super) fn changes_shelf(&self, shelf: Shelf) -> bool {
        let mut files = self
            .files
            .iter()
            .flat_map(|changed| [&changed.old, &changed.new])
            .flatten();
        files.any(|file| file.shelf == shelf)
    }

    pub(super) fn adds_gem(&self) -> bool {
        fn gems(file: &Option<Rc<File>>) -> FxHashSet<&str> {
            let lists = file.iter().filter(|file| file.shelf == Shelf::Gems);
            let listed = lists.flat_map(|list| &list.outline.definitions);
            listed.map(|gem| gem.name.as_str()).collect()
        }
        self.files
            .iter()
            .any(|changed| !gems(&changed.new).is_subset(&gems(&changed.old)))
    }

    /// The migrations that it adds, unless it also brings the schema up to date.
    pub(super) fn pending_migrations(&self) -> Vec<Rc<File>> {
        if self.changes_shelf(Shelf::Schema) {
            return Vec::new();
        }
        let added = self.files.iter().filter(|changed| changed.old.is_none());
        let files = added.filter_map(|changed| changed.new.clone());
        files
            .filter(|file| file.shelf == Shelf::Migrations)
            .collect()
    }

    /// Whether it may meet another side under `key`.
    fn has_key(&self, key: Key) -> bool {
        self.new_uses.contains_key(&key)
            || self.gained.contains_key(&key)
            || self.lost.contains_key(&key)
    }

    /// Whether it adds, removes or uses any name at all.
    pub(super) fn touches_names(&self) -> bool {
        !(self.new_uses.is_empty() && self.gained.is_empty() && self.lost.is_empty())
    }

    /// The lost definitions that `used` may have needed.
    pub(super) fn lost_for(&self, used: &Use) -> Vec<&Declared> {
        let lost = self.lost.get(&used.key).map_or(&[][..], Vec::as_slice);
        if used.key != Key::STEP {
            return lost.iter().collect();
        }
        let source = |declared: &Declared| {
            let text = declared.definition.name.to_string();
            match &declared.definition.what {
                Defined::Step { flags: Some(flags) } => Source::Regex {
                    source: text,
                    flags: flags.to_string(),
                },
                _ => Source::Text(text),
            }
        };
        let patterns = self
            .lost_patterns
            .get_or_init(|| Patterns::new(lost.iter().map(source).collect(), &[]));
        let matches = patterns.matches(&used.name).into_iter();
        matches.map(|found| &lost[found.index]).collect()
    }

    /// Whether it takes away uses of the name of `used`, which shows that it means the name to go.
    pub(super) fn removes_uses_like(&self, used: &Use) -> bool {
        let count = |file: &Option<Rc<File>>| {
            let uses = file
                .iter()
                .flat_map(|file| file.outline.uses_where(|key| key == used.key));
            uses.filter(|other| other.name == used.name).count()
        };
        self.files
            .iter()
            .any(|changed| count(&changed.new) < count(&changed.old))
    }
}

/// Both versions of each changed file.
pub fn versions_in(changes: &[Change]) -> impl Iterator<Item = Version> {
    changes.iter().flat_map(|change| {
        let ids = change.old.into_iter().chain(change.new);
        ids.map(|id| (change.path.clone(), id))
    })
}

pub fn is_drop(what: &Defined) -> bool {
    matches!(
        what,
        Defined::DroppedTable { .. } | Defined::DroppedColumn { .. }
    )
}

/// The items of `these` that `those` lacks, or has less often.
pub fn only_in<'a, T>(
    these: &'a [T],
    those: &[T],
    identity: impl Fn(&T) -> u64,
) -> std::vec::IntoIter<&'a T> {
    let mut unmatched = FxHashMap::<u64, usize>::default();
    for item in those {
        *unmatched.entry(identity(item)).or_default() += 1;
    }
    let mut extra = Vec::new();
    for item in these {
        match unmatched.get_mut(&identity(item)) {
            Some(count) if *count > 0 => *count -= 1,
            _ => extra.push(item),
        }
    }
    extra.into_iter()
}
