//! Finds what both sides add, so that their merge has it twice.

use itertools::Itertools;

use super::{
    Alteration, Break, Kind, meeting::Meeting, shelf::Shelf, side::Declared, world::World,
};
use crate::syntax::outline::{Defined, Definition};

/// How far apart two definitions of one name may be and still get in each other's way.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    File,
    Shelf,
}

impl Meeting<'_, '_> {
    pub(super) fn duplicates(&self) -> Vec<Break> {
        let [left, right] = self.sides;
        let mut found = Vec::new();
        for (key, of_left) in &left.gained {
            let of_right = right.gained.get(key).into_iter().flatten();
            let pairs = of_right.cartesian_product(of_left);
            found.extend(pairs.filter_map(|(right, left)| self.duplicate(left, right)));
        }
        // A table or a branch of locale keys that is there twice has its parts twice too.
        let wholes = found
            .iter()
            .map(|whole| (whole.kind, whole.name.clone()))
            .collect_vec();
        found.retain(|part| {
            !wholes.iter().any(|(kind, whole)| match kind {
                Kind::Table => part.owner.as_ref() == Some(whole),
                Kind::LocaleKey => part
                    .name
                    .strip_prefix(whole.as_str())
                    .is_some_and(|rest| rest.starts_with('.')),
                _ => false,
            })
        });
        found
    }

    fn duplicate(&self, left: &Declared, right: &Declared) -> Option<Break> {
        let is_comparable =
            left.file.shelf == right.file.shelf && is_same(&left.definition, &right.definition);
        let reach = reach_of(left).filter(|_| is_comparable)?;
        let is_one_file = left.file.path == right.file.path;
        // A migration is defined by its path, so two sides with one path have one migration.
        if reach == Reach::File && !is_one_file
            || is_one_file && left.definition.what == Defined::Migration
        {
            return None;
        }
        if matches!(left.definition.what, Defined::Method(_))
            && self.block_around(left) != self.block_around(right)
        {
            return None;
        }
        // Of two routes for one request the first wins, which does no harm if they lead to the same action.
        if left.definition.what == Defined::RoutePath
            && left.definition.fingerprint == right.definition.fingerprint
        {
            return None;
        }
        if is_one_file && self.is_line_taken_once(left, right) {
            return None;
        }
        // The same lines on both sides are merged into one, so only the merged files can tell.
        let count = |world| count_in(world, left, reach);
        let [in_left, in_right] = [0, 1].map(|side| count(self.alone(side)));
        if count(self.merged()) <= in_left.max(in_right) || in_left.min(in_right) == 0 {
            return None;
        }
        Some(Break {
            kind: Kind::of(&left.definition.what)?,
            name: left.shown_name(),
            place: self.sides[0].place(&left.file, left.definition.line),
            change: Alteration::Duplicated,
            owner: left.shown_owner(),
            renamed_to: None,
            cause: self.sides[1].place(&right.file, right.definition.line),
        })
    }

    /// Whether both sides define it with the same line, of which their merge has no more than each.
    /// That is so for most of what two copies of a branch add, and it spares parsing the merged file.
    fn is_line_taken_once(&self, left: &Declared, right: &Declared) -> bool {
        let line_of = |Declared { file, definition }: &Declared| {
            let text = self.library.text(file.id);
            let line = text
                .lines()
                .nth((definition.line as usize).checked_sub(1)?)?;
            Some(line.trim().to_owned())
        };
        // One line of the routes may be drawn in many scopes.
        let Some(line) = line_of(left).filter(|line| {
            left.file.shelf != Shelf::Routes && line_of(right).as_ref() == Some(line)
        }) else {
            return false;
        };
        let count = |world: &World<'_>| {
            let text = self.library.text(world.id_of(&left.file.path)?);
            Some(text.lines().filter(|other| other.trim() == line).count())
        };
        let in_merged = count(self.merged());
        in_merged.is_some()
            && [0, 1]
                .into_iter()
                .all(|side| in_merged <= count(self.alone(side)))
    }

    /// The first line of the block or condition in which a method stands, such as `class_methods do`.
    fn block_around(&self, Declared { file, definition }: &Declared) -> Option<String> {
        let text = self.library.text(file.id);
        let mut above = text.lines().take(definition.line as usize).collect_vec();
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let own = indentation(above.pop()?);
        let opens_class = |line: &str| line.starts_with("class ") || line.starts_with("module ");
        let outer = above
            .into_iter()
            .rev()
            .filter(|line| indentation(line) < own);
        let opening = outer.map(str::trim).find(|line| {
            !["", "private", "protected", "public"].contains(line) && !line.starts_with('#')
        });
        opening.filter(|line| !opens_class(line)).map(str::to_owned)
    }
}

/// `None` for what may be defined twice without harm.
fn reach_of(Declared { file, definition }: &Declared) -> Option<Reach> {
    match &definition.what {
        Defined::Method(method) if method.signature.is_none() => None,
        // The groups of a test file each have their own helpers.
        Defined::Method(_) if file.shelf == Shelf::Tests => {
            definition.name.starts_with("test_").then_some(Reach::File)
        }
        Defined::Method(_) if definition.owner.is_empty() || file.shelf == Shelf::Migrations => {
            Some(Reach::File)
        }
        // Rails merges the branches of several files, but within one file the last branch replaces the others.
        Defined::LocaleKey { is_leaf: false } => Some(Reach::File),
        Defined::Method(_)
        | Defined::Scope { .. }
        | Defined::Association { .. }
        | Defined::Table
        | Defined::Column
        | Defined::Route
        | Defined::RoutePath
        | Defined::LocaleKey { .. }
        | Defined::Factory { .. }
        | Defined::Trait
        | Defined::Step { .. }
        | Defined::Migration => Some(Reach::Shelf),
        _ => None,
    }
}

fn is_same(left: &Definition, right: &Definition) -> bool {
    let is_same_kind = match (&left.what, &right.what) {
        (Defined::Method(left), Defined::Method(right)) => {
            left.is_singleton == right.is_singleton
                && left.signature.is_some() == right.signature.is_some()
        }
        (Defined::Scope { .. }, Defined::Method(method))
        | (Defined::Method(method), Defined::Scope { .. }) => method.is_singleton,
        (Defined::Step { .. }, Defined::Step { .. }) => {
            return as_expression(left) == as_expression(right);
        }
        (Defined::LocaleKey { .. }, _) => left.what == right.what,
        (left, right) => std::mem::discriminant(left) == std::mem::discriminant(right),
    };
    is_same_kind && left.name == right.name && left.owner == right.owner
}

/// A step's pattern with the usual parts of a regular expression written as a Cucumber expression has them.
fn as_expression(step: &Definition) -> String {
    const PARTS: [(&str, &str); 5] = [
        (r#""([^"]*)""#, "{string}"),
        (r#""([^"]+)""#, "{string}"),
        (r#""(.*?)""#, "{string}"),
        (r#""(.*)""#, "{string}"),
        (r"(\d+)", "{int}"),
    ];
    let inner = step.name.trim_start_matches('^').trim_end_matches('$');
    PARTS
        .iter()
        .fold(inner.to_owned(), |text, (regex, parameter)| {
            text.replace(regex, parameter)
        })
}

fn count_in(world: &World<'_>, Declared { file, definition }: &Declared, reach: Reach) -> usize {
    if matches!(definition.what, Defined::Route | Defined::RoutePath) {
        let routes = world.routes().into_iter().flat_map(|app| app.routes.all());
        let same = routes.filter(|route| match definition.what {
            Defined::Route => route.name.as_ref() == Some(&definition.name),
            _ => route.path == definition.name && route.verbs.to_string() == definition.owner,
        });
        return same
            .filter(|route| route.file.split("config/").next() == file.path.split("config/").next())
            .count();
    }
    match reach {
        Reach::File => {
            let file = world.file(&file.path);
            let definitions = file.iter().flat_map(|file| &file.outline.definitions);
            definitions
                .filter(|other| is_same(other, definition))
                .count()
        }
        Reach::Shelf => {
            let namesakes = world.definitions(file.shelf, definition.key);
            namesakes.filter(|other| is_same(other, definition)).count()
        }
    }
}
