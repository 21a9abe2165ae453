//! Every constant that the files declare, and Ruby's rules for looking one up.

use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::files::{FileId, Files};
use crate::{
    rails::layout::{self, Area},
    syntax::{
        Name,
        ruby::{Expr, Ruby},
    },
};

/// How many of a class's superclasses and mixins are searched.
const MAX_ANCESTORS: usize = 200;

/// What is declared within a constant with a longer full name counts as that constant.
const MAX_NAME: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstantId(usize);

pub struct Constants {
    all: Vec<Constant>,
    children: FxHashMap<(ConstantId, Name), ConstantId>,
    /// For each file, the constant that each of its scopes opens.
    scopes: Vec<Vec<ConstantId>>,
    /// By name in lower case with no underscores, which is how a class and its file agree whatever the acronyms.
    by_squashed_name: FxHashMap<Name, ConstantId>,
}

#[derive(Default)]
struct Constant {
    name: Name,
    squashed_name: Name,
    parent: Option<ConstantId>,
    /// Each `class` or `module` that opens it, by file and scope.
    openings: Vec<(FileId, usize)>,
    /// `NAME = value`, by file and index.
    assignment: Option<(FileId, usize)>,
    home: Option<FileId>,
    /// Its mixins, last first, and then its superclass. An alias has the class that it names.
    parents: Vec<ConstantId>,
    ancestors: OnceLock<Vec<ConstantId>>,
}

impl ConstantId {
    pub const OBJECT: Self = Self(0);
}

impl Constants {
    pub fn index(files: &Files) -> Self {
        let mut constants = Self {
            all: vec![Constant::default()],
            children: FxHashMap::default(),
            scopes: vec![Vec::new(); files.count()],
            by_squashed_name: FxHashMap::default(),
        };
        // Within a module, `class A::B` looks `A` up, so those files wait until the rest are declared.
        let looks_up = |ruby: &Ruby| {
            ruby.scopes
                .iter()
                .any(|scope| scope.parent != 0 && scope.name.contains("::"))
        };
        for (_, ruby) in files.ruby().filter(|(_, ruby)| looks_up(ruby)) {
            constants.define_plain_scopes(ruby);
        }
        for (file, ruby) in files.ruby().sorted_by_key(|(_, ruby)| looks_up(ruby)) {
            constants.declare(files, file, ruby);
        }
        for id in 1..constants.all.len() {
            constants.all[id].home = constants.choose_home(files, &constants.all[id]);
        }
        // A superclass or mixin may itself be found through the ancestors of the class around it.
        for _ in 0..2 {
            let parents = (0..constants.all.len())
                .map(|id| constants.find_parents(files, ConstantId(id)))
                .collect_vec();
            for (constant, parents) in constants.all.iter_mut().zip(parents) {
                (constant.parents, constant.ancestors) = (parents, OnceLock::new());
            }
        }
        constants
    }

    /// Defines the classes and modules of a file that need no lookup, so that any other file finds them.
    fn define_plain_scopes(&mut self, ruby: &Ruby) {
        let mut defined = vec![Some(ConstantId::OBJECT)];
        for scope in ruby.scopes.iter().skip(1) {
            let needs_lookup = scope.parent != 0 && scope.name.contains("::");
            let owner = defined[scope.parent].filter(|_| !needs_lookup);
            defined.push(owner.map(|owner| self.define_within(owner, &scope.name)));
        }
    }

    fn declare(&mut self, files: &Files, file: FileId, ruby: &Ruby) {
        for (index, scope) in ruby.scopes.iter().enumerate() {
            let id = if index == 0 {
                ConstantId::OBJECT
            } else {
                self.define(files, file, scope.parent, &scope.name)
            };
            self.scopes[file.index()].push(id);
            // A script's top-level `include` would make its module an ancestor of everything.
            self.all[id.0]
                .openings
                .extend((index > 0).then_some((file, index)));
        }
        for (index, assignment) in ruby.assignments.iter().enumerate() {
            let id = self.define(files, file, assignment.scope, &assignment.name);
            self.all[id.0].assignment.get_or_insert((file, index));
        }
    }

    fn define(&mut self, files: &Files, file: FileId, scope: usize, path: &str) -> ConstantId {
        let owner = match path.split_once("::") {
            None => self.of_scope(file, scope),
            Some((head, _)) => self
                .nesting(files, file, scope)
                .find(|&outer| self.child(outer, head).is_some())
                .unwrap_or(ConstantId::OBJECT),
        };
        self.define_within(owner, path)
    }

    fn define_within(&mut self, mut owner: ConstantId, path: &str) -> ConstantId {
        for name in path.split("::").filter(|name| !name.is_empty()) {
            if self.all[owner.0].squashed_name.len() > MAX_NAME {
                break;
            }
            owner = self.child(owner, name).unwrap_or_else(|| {
                let id = ConstantId(self.all.len());
                let mut squashed_name = self.all[owner.0].squashed_name.clone();
                squashed_name.extend((owner != ConstantId::OBJECT).then_some('/'));
                squashed_name.push_str(&squash(name));
                self.children.insert((owner, name.into()), id);
                self.by_squashed_name
                    .entry(squashed_name.clone())
                    .or_insert(id);
                self.all.push(Constant {
                    name: name.into(),
                    squashed_name,
                    parent: Some(owner),
                    ..Constant::default()
                });
                id
            });
        }
        owner
    }

    /// Chooses the file that counts as declaring a constant: the one named after it, or else one that
    /// does more than open it as a namespace.
    fn choose_home(&self, files: &Files, constant: &Constant) -> Option<FileId> {
        let rank = |file: FileId, has_content: bool| {
            let (path, area) = (squash(layout::stem(&files[file].path)), files[file].area);
            let is_named = path
                .strip_suffix(&*constant.squashed_name)
                .is_some_and(|rest| rest.ends_with('/'));
            // Tests reopen the application's classes to stub them.
            (is_named || has_content).then_some((
                (
                    area.is_test_code(),
                    !is_named,
                    area == Area::Library,
                    path.len(),
                ),
                file,
            ))
        };
        let has_content = |file: FileId, scope: usize| {
            files[file]
                .facts
                .ruby()
                .is_some_and(|ruby| ruby.scopes[scope].has_content)
        };
        let opened = constant
            .openings
            .iter()
            .filter_map(|&(file, scope)| rank(file, has_content(file, scope)));
        opened
            .chain(constant.assignment.and_then(|(file, _)| rank(file, true)))
            .min()
            .map(|(_, file)| file)
    }

    fn find_parents(&self, files: &Files, id: ConstantId) -> Vec<ConstantId> {
        let constant = &self.all[id.0];
        let openings = constant.openings.iter().filter_map(|&(file, index)| {
            Some((file, index, &files[file].facts.ruby()?.scopes[index]))
        });
        let mixins = openings.clone().flat_map(|(file, index, scope)| {
            scope
                .mixins
                .iter()
                .rev()
                .map(move |name| (file, index, name))
        });
        let superclass = openings
            .filter_map(|(file, _, scope)| Some((file, scope.parent, scope.superclass.as_ref()?)));
        let aliased = self
            .value(files, id)
            .and_then(|(file, scope, value)| match value {
                Expr::Constant(written) => {
                    self.resolve_other_than(id, files, file, scope, &written.0)
                }
                _ => None,
            });
        mixins
            .chain(superclass)
            .filter_map(|(file, scope, name)| self.resolve_other_than(id, files, file, scope, name))
            .chain(aliased.filter(|&class| !self.holds_plain_value(files, class)))
            .collect()
    }

    /// Whether a constant holds a plain value, so that another name for it is no namespace.
    fn holds_plain_value(&self, files: &Files, id: ConstantId) -> bool {
        let value = self.value(files, id);
        self.openings(id).is_empty()
            && value.is_some_and(|(_, _, value)| !matches!(value, Expr::Constant(_)))
    }

    /// What `path` means before `declared` exists. In `module Admin; class User < User`, that is `::User`.
    fn resolve_other_than(
        &self,
        declared: ConstantId,
        files: &Files,
        file: FileId,
        scope: usize,
        path: &str,
    ) -> Option<ConstantId> {
        let found = self.resolve(files, file, scope, path)?;
        if found != declared {
            return Some(found);
        }
        let outer = self.nesting(files, file, scope).chain([ConstantId::OBJECT]);
        outer
            .filter_map(|owner| self.child(owner, path))
            .find(|&other| other != declared)
    }

    fn child(&self, owner: ConstantId, name: &str) -> Option<ConstantId> {
        self.children.get(&(owner, Name::from(name))).copied()
    }

    pub fn of_scope(&self, file: FileId, scope: usize) -> ConstantId {
        self.scopes[file.index()][scope]
    }

    /// `Module.nesting`: inside `module A::B` it holds `B` but not `A`.
    fn nesting(
        &self,
        files: &Files,
        file: FileId,
        scope: usize,
    ) -> impl Iterator<Item = ConstantId> {
        let outer = move |&scope: &usize| {
            files[file]
                .facts
                .ruby()
                .map(|ruby| ruby.scopes[scope].parent)
        };
        std::iter::successors(Some(scope), outer)
            .take_while(|&scope| scope != 0)
            .map(move |scope| self.of_scope(file, scope))
    }

    /// The constant that `path` means where it is written.
    pub fn resolve(
        &self,
        files: &Files,
        file: FileId,
        scope: usize,
        path: &str,
    ) -> Option<ConstantId> {
        self.resolve_parts(files, file, scope, path)
            .last()
            .flatten()
    }

    /// The longest start of `path` that is declared, so that `Post::GENERATED` still means `Post`.
    pub fn resolve_nearest(
        &self,
        files: &Files,
        file: FileId,
        scope: usize,
        path: &str,
    ) -> Option<ConstantId> {
        self.resolve_parts(files, file, scope, path)
            .flatten()
            .last()
    }

    fn resolve_parts(
        &self,
        files: &Files,
        file: FileId,
        scope: usize,
        path: &str,
    ) -> impl Iterator<Item = Option<ConstantId>> {
        let inherited = |owner, name| {
            self.ancestors(owner)
                .iter()
                .find_map(|&ancestor| self.child(ancestor, name))
        };
        let mut names = path.split("::");
        let first = match names.next().unwrap_or_default() {
            "Object" if path.contains("::") => Some(ConstantId::OBJECT),
            "" => Some(ConstantId::OBJECT),
            head => (self
                .nesting(files, file, scope)
                .find_map(|owner| self.child(owner, head)))
            .or_else(|| inherited(self.of_scope(file, scope), head))
            .or_else(|| self.child(ConstantId::OBJECT, head)),
        };
        let rest = names.scan(first, move |owner, name| {
            *owner = inherited((*owner)?, name);
            Some(*owner)
        });
        [first].into_iter().chain(rest)
    }

    /// Finds `Admin::ORM` as `admin/orm`.
    pub fn by_file_name(&self, name: &str) -> Option<ConstantId> {
        self.by_squashed_name.get(&squash(name)).copied()
    }

    /// The constant itself, and then its mixins and superclasses in the order in which Ruby searches
    /// them. Each occurs once, even where inheritance runs in a circle.
    pub fn ancestors(&self, id: ConstantId) -> &[ConstantId] {
        self.all[id.0].ancestors.get_or_init(|| {
            let (mut found, mut pending) = (Vec::new(), vec![id]);
            while let Some(next) = pending.pop().filter(|_| found.len() <= MAX_ANCESTORS) {
                if !found.contains(&next) {
                    found.push(next);
                    pending.extend(self.parents(next).iter().rev());
                }
            }
            found
        })
    }

    pub fn parents(&self, id: ConstantId) -> &[ConstantId] {
        &self.all[id.0].parents
    }

    /// The superclass as it is written, whether or not the repository declares it.
    pub fn superclass<'a>(&self, files: &'a Files, id: ConstantId) -> Option<&'a str> {
        let mut openings = self.openings(id).iter();
        openings.find_map(|&(file, scope)| {
            files[file].facts.ruby()?.scopes[scope]
                .superclass
                .as_deref()
        })
    }

    /// The file to which a dependency on the constant points. A bare namespace has none.
    pub fn home(&self, id: ConstantId) -> Option<FileId> {
        self.all[id.0].home
    }

    /// Each file and scope that opens the class.
    pub fn openings(&self, id: ConstantId) -> &[(FileId, usize)] {
        &self.all[id.0].openings
    }

    /// What is assigned to the constant, with the file and scope in which that is written.
    pub fn value<'a>(&self, files: &'a Files, id: ConstantId) -> Option<(FileId, usize, &'a Expr)> {
        let (file, index) = self.all[id.0].assignment?;
        let assignment = &files[file].facts.ruby()?.assignments[index];
        Some((file, assignment.scope, &assignment.value))
    }

    pub fn name(&self, id: ConstantId) -> &str {
        &self.all[id.0].name
    }

    pub fn full_name(&self, id: ConstantId) -> String {
        let inner_first = std::iter::successors(Some(id), |id| self.all[id.0].parent)
            .take_while(|&id| id != ConstantId::OBJECT);
        inner_first
            .collect_vec()
            .into_iter()
            .rev()
            .map(|id| self.name(id))
            .join("::")
    }
}

fn squash(name: &str) -> Name {
    let mut squashed: Name = name.split('_').collect();
    squashed.make_ascii_lowercase();
    squashed
}
