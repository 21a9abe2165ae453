//! The classes and modules from which an object may get its methods.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use compact_str::format_compact;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lookup, builtin::Builtin};
use crate::{
    conflicts::breaks::library::Placed,
    repo::git::Id,
    syntax::{
        Name,
        outline::{Defined, Key},
    },
};

#[derive(Default)]
pub struct Family {
    /// The classes that were asked for with their ancestors, nearest first, and then any descendants with theirs.
    pub classes: Vec<Class>,
    /// False if one of their files could not be read in full.
    pub is_whole: bool,
}

/// The families that have been gathered in one world.
#[derive(Default)]
pub struct Families(RefCell<FxHashMap<FamilyQuestion, Rc<Family>>>);

#[derive(PartialEq, Eq, Hash)]
struct FamilyQuestion {
    classes: Vec<Name>,
    with_descendants: bool,
    is_in_tests: bool,
    /// The file that asks, if it has classes that no other file sees.
    own_file: Option<(Arc<str>, Id)>,
}

pub struct Class {
    pub name: Name,
    pub is_module: bool,
    /// Whether it is here only through a descendant.
    pub is_distant: bool,
    pub members: Vec<Placed>,
    /// The ancestors that the repository does not define, as written.
    pub foreign_ancestors: Vec<Name>,
}

impl Lookup<'_> {
    pub(super) fn family(&self, classes: &[Name], with_descendants: bool) -> Rc<Family> {
        let file = self.file;
        let has_own_classes =
            !self.shared_shelves().contains(&file.shelf) && !file.outline.definitions.is_empty();
        let question = FamilyQuestion {
            classes: classes.to_vec(),
            with_descendants,
            is_in_tests: self.is_in_tests(),
            own_file: has_own_classes.then(|| (file.path.clone(), file.id)),
        };
        let mut known = self.world.families.0.borrow_mut();
        let gather = || Rc::new(self.gather_family(classes, with_descendants));
        known.entry(question).or_insert_with(gather).clone()
    }

    fn gather_family(&self, classes: &[Name], with_descendants: bool) -> Family {
        let mut family = Family {
            classes: Vec::new(),
            is_whole: true,
        };
        let mut seen = FxHashSet::default();
        self.add_ancestors(classes.to_vec(), false, &mut family, &mut seen);
        if with_descendants {
            self.add_ancestors(self.descendants(classes), true, &mut family, &mut seen);
        }
        family
    }

    fn add_ancestors(
        &self,
        mut pending: Vec<Name>,
        is_distant: bool,
        family: &mut Family,
        seen: &mut FxHashSet<Name>,
    ) {
        pending.reverse();
        while let Some(name) = pending.pop() {
            let openings = self.openings(&name);
            if openings.is_empty() || !seen.insert(name.clone()) {
                continue;
            }
            let files = openings
                .iter()
                .map(|opening| &opening.file)
                .unique_by(|file| Rc::as_ptr(file));
            family.is_whole &= files.clone().all(|file| file.outline.is_whole);
            let members = files
                .flat_map(Placed::all_in)
                .filter(|member| member.owner == name)
                .collect_vec();
            let mut foreign_ancestors = Vec::new();
            // The last one pushed is the nearest, so the superclass goes first.
            for link in [Defined::Superclass, Defined::Mixin] {
                for member in members.iter().filter(|member| member.what == link) {
                    let ancestor = self.ancestor(member);
                    // Reopening one of Rails' classes does not make it the application's own.
                    if ancestor.is_none() || is_framework(&member.name) {
                        foreign_ancestors.push(member.name.clone());
                    }
                    pending.extend(ancestor);
                }
            }
            // A constant that is assigned may be any class.
            if openings
                .iter()
                .all(|opening| opening.what == Defined::Constant)
            {
                family.is_whole = false;
            }
            let is_module = openings
                .iter()
                .any(|opening| opening.what == Defined::Module);
            if is_module {
                pending.extend(
                    ["ClassMethods", "InstanceMethods"]
                        .map(|inner| format_compact!("{name}::{inner}")),
                );
            }
            family.classes.push(Class {
                name,
                is_module,
                is_distant,
                members,
                foreign_ancestors,
            });
        }
    }

    /// The class or module that a superclass or mixin names.
    fn ancestor(&self, link: &Placed) -> Option<Name> {
        self.resolve_lexically(&link.name, &link.file.outline, link.scope, &link.owner)
    }

    /// The classes and modules that inherit from `class` or mix it in.
    pub(super) fn heirs(&self, class: &str) -> Vec<Name> {
        let links = self.visible(Key::of(class)).into_iter();
        let links = links.filter(|link| matches!(link.what, Defined::Superclass | Defined::Mixin));
        let heirs = links.filter(|link| {
            self.ancestor(link)
                .is_some_and(|ancestor| ancestor == class)
        });
        let concern = class.strip_suffix("::ClassMethods").map(Name::from);
        // What a top level includes has no class to follow.
        let heirs = heirs.filter(|link| !link.owner.is_empty());
        heirs
            .map(|link| link.owner.clone())
            .chain(concern)
            .collect()
    }

    fn descendants(&self, classes: &[Name]) -> Vec<Name> {
        let mut seen: FxHashSet<_> = classes.iter().cloned().collect();
        let (mut pending, mut found) = (classes.to_vec(), Vec::new());
        while let Some(class) = pending.pop() {
            for heir in self.heirs(&class) {
                if seen.insert(heir.clone()) {
                    pending.push(heir.clone());
                    found.push(heir);
                }
            }
        }
        found
    }
}

impl Family {
    pub fn members(&self) -> impl Iterator<Item = &Placed> + Clone {
        self.classes.iter().flat_map(|class| &class.members)
    }

    pub fn is_record(&self) -> bool {
        let mut foreign = self
            .classes
            .iter()
            .flat_map(|class| &class.foreign_ancestors);
        foreign.any(|ancestor| {
            ancestor.ends_with("ActiveRecord::Base") || ancestor == "ApplicationRecord"
        })
    }
}

/// Whether an ancestor is Ruby's or Rails' own.
pub fn is_framework(ancestor: &str) -> bool {
    let first = ancestor
        .trim_start_matches("::")
        .split("::")
        .next()
        .unwrap_or(ancestor);
    Builtin::Constant.has(first)
}
