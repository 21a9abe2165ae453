//! Resolves a constant as Ruby does: through the scopes around it, then their ancestors.

use compact_str::format_compact;

use super::{Answer, Doubt, Lookup, Outcome, Strength, builtin::Builtin};
use crate::{
    conflicts::breaks::{library::Placed, shelf::Shelf},
    syntax::{
        Name,
        outline::{Defined, Key, Outline, last_segment},
    },
};

impl Lookup<'_> {
    pub(super) fn constant(&self, written: &str, scope: usize) -> Answer {
        let mut setters = self.visible(Key::COMPUTED);
        setters.retain(|setter| {
            setter.what == Defined::Local
                && setter.may_be_named(last_segment(written))
                && self.is_near(setter, written, scope)
        });
        let is_set = setters.iter().any(|setter| !setter.is_wholly_computed());
        let outcome = match self.resolve(written, scope) {
            Some(name) => Outcome::found(&name, ""),
            None if is_set || self.may_be_supplied(written, scope) => Outcome::Unknown,
            None => Outcome::Missing,
        };
        let doubts = setters.iter().map(|setter| match setter.owner.as_str() {
            "" => Doubt::about(setter, Strength::Weak),
            _ => Doubt::about(setter, Strength::Strong),
        });
        Answer {
            outcome,
            doubts: doubts.collect(),
        }
    }

    /// Whether a `const_set` or `const_missing` stands where `written` is looked for.
    fn is_near(&self, placed: &Placed, written: &str, scope: usize) -> bool {
        let namespace = written.rsplit("::").nth(1);
        placed.owner.is_empty()
            || namespace == Some(last_segment(&placed.owner))
            || self
                .file
                .outline
                .nesting(scope)
                .any(|outer| outer == placed.owner)
    }

    /// The full name of what `written` means in a scope of this file.
    pub(super) fn resolve(&self, written: &str, scope: usize) -> Option<Name> {
        let outline = &self.file.outline;
        if let Some(name) = self.resolve_lexically(written, outline, scope, "") {
            return Some(name);
        }
        let (heirs, rest) = match written.rsplit_once("::") {
            Some(("", _)) => return None,
            Some((outer, last)) => (self.resolve(outer, scope), last),
            None => (outline.nesting(scope).next().map(Name::from), written),
        };
        // A test may include a module at its top level.
        let included = outline.definitions.iter().filter(|definition| {
            definition.what == Defined::Mixin && definition.owner.is_empty() && rest == written
        });
        let heirs: Vec<_> = heirs
            .into_iter()
            .chain(included.map(|mixin| mixin.name.clone()))
            .collect();
        let family = self.family(&heirs, false);
        family
            .classes
            .iter()
            .map(|ancestor| format_compact!("{}::{rest}", ancestor.name))
            .find(|name| !self.openings(name).is_empty())
    }

    /// Looks only in the scopes around the use, and passes over `excepted`, since a class is not its own ancestor.
    pub(super) fn resolve_lexically(
        &self,
        written: &str,
        outline: &Outline,
        scope: usize,
        excepted: &str,
    ) -> Option<Name> {
        let is_absolute = written.starts_with("::");
        let nested = outline.nesting(scope).filter(|_| !is_absolute);
        nested
            .map(|outer| format_compact!("{outer}::{written}"))
            .chain([written.trim_start_matches("::").into()])
            .find(|name| name != excepted && !self.openings(name).is_empty())
    }

    /// Each place that opens the class or module, or assigns the constant, with this full name.
    pub(super) fn openings(&self, name: &str) -> Vec<Placed> {
        self.visible_where(Key::of(name), |placed| {
            matches!(
                placed.what,
                Defined::Class | Defined::Module | Defined::Constant
            ) && placed.name == name
        })
    }

    fn may_be_supplied(&self, written: &str, scope: usize) -> bool {
        let written = written.trim_start_matches("::");
        let outline = &self.file.outline;
        let first = written.split("::").next().unwrap_or(written);
        let is_foreign = |name: &str| Builtin::Constant.has(name) || self.has_gem_like(name);
        if is_foreign(first) {
            return true;
        }
        // `Old = New` keeps everything below `Old`.
        let mut outers = written.match_indices("::").map(|(end, _)| &written[..end]);
        let is_alias = |outer| {
            let name = self.resolve_lexically(outer, outline, scope, "");
            name.is_some_and(|name| {
                self.openings(&name)
                    .iter()
                    .any(|placed| placed.what == Defined::Constant)
            })
        };
        if outers.any(is_alias) {
            return true;
        }
        let last = last_segment(written);
        let is_set_by_name = self
            .visible(Key::of(last))
            .iter()
            .any(|placed| placed.what == Defined::Local && last_segment(&placed.name) == last);
        let catch_alls = self.visible(Key::of("const_missing"));
        is_set_by_name
            || catch_alls
                .iter()
                .any(|placed| self.is_near(placed, written, scope))
            || self.is_implied_namespace(written)
    }

    /// Rails makes a module for each folder, so a namespace lives as long as a class is defined within it.
    fn is_implied_namespace(&self, written: &str) -> bool {
        let (start, inner) = (format!("{written}::"), format!("::{written}::"));
        self.world.files(Shelf::Code).iter().any(|file| {
            let mut scopes = file.outline.scopes.iter();
            scopes.any(|scope| {
                let own_part = scope
                    .name
                    .strip_prefix(file.outline.scopes[scope.parent].name.as_str());
                scope.name.starts_with(&start)
                    || own_part.is_some_and(|part| part.starts_with(&inner))
            })
        })
    }
}
