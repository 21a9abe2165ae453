//! Looks up tables and columns in the schema, and in the migrations that it does not show yet.

use itertools::Itertools;

use super::{Lookup, Outcome, Target, classes::Family, subject::Subject};
use crate::{
    conflicts::breaks::{library::Placed, shelf::Shelf, side::is_drop},
    syntax::outline::{COMPUTED, Defined, Key, attribute_behind, last_segment},
};

impl Lookup<'_> {
    pub(super) fn table(&self, table: &str) -> Outcome {
        self.in_database(table, "")
    }

    pub fn has_table(&self, table: &str) -> bool {
        matches!(self.table(table), Outcome::Found(_))
    }

    /// The table of the model that `class` names.
    pub(super) fn records(&self, class: &str, scope: usize) -> Outcome {
        let family = self.family(self.resolve(class, scope).as_slice(), false);
        let tables = self.tables_of(&family);
        match tables.iter().find(|table| self.has_table(table)) {
            Some(table) => Outcome::found(table, ""),
            None if self.has_unknown_columns(&Subject::default(), &family) => Outcome::Unknown,
            None => tables
                .first()
                .map_or(Outcome::Unknown, |table| self.table(table)),
        }
    }

    pub(super) fn column(&self, table: &str, column: &str) -> Outcome {
        match self.in_database(column, table) {
            // Without its table, a column's name may be that of an alias or a view.
            Outcome::Missing if !self.has_table(table) => Outcome::Unknown,
            outcome => outcome,
        }
    }

    /// Looks up a table, whose `owner` is empty, or a column. The last word on it holds.
    fn in_database(&self, name: &str, owner: &str) -> Outcome {
        let is_about_it = |placed: &Placed| {
            let is_database =
                is_drop(&placed.what) || matches!(placed.what, Defined::Table | Defined::Column);
            is_database && placed.name == name && placed.owner == owner
        };
        let schemas = self.world.files(Shelf::Schema);
        let mut steps = if schemas.is_empty() {
            self.world
                .definitions(Shelf::Migrations, Key::of(name))
                .cloned()
                .collect_vec()
        } else {
            self.world
                .pending_migrations
                .iter()
                .flat_map(Placed::all_in)
                .collect_vec()
        };
        steps.retain(is_about_it);
        let last_step = steps.iter().max_by_key(|step| (&step.file.path, step.line));
        let is_listed = || {
            self.world
                .definitions(Shelf::Schema, Key::of(name))
                .any(is_about_it)
        };
        match last_step {
            Some(step) if is_drop(&step.what) => Outcome::Missing,
            Some(_) => Outcome::found(name, owner),
            None if is_listed() => Outcome::found(name, owner),
            None if schemas.is_empty() || schemas.iter().any(|schema| !schema.outline.is_whole) => {
                Outcome::Unknown
            }
            None => Outcome::Missing,
        }
    }

    /// The tables that may hold the records of `family`.
    fn tables_of(&self, family: &Family) -> Vec<String> {
        if !family.is_record() {
            return Vec::new();
        }
        let mut tables = Vec::new();
        for class in family.classes.iter().filter(|class| !class.is_module) {
            let declared = class
                .members
                .iter()
                .filter(|member| member.what == Defined::TableName);
            let declared = declared.map(|member| member.name.to_string()).collect_vec();
            if declared.is_empty() {
                let plural = |name| {
                    self.inflector()
                        .pluralize(&self.inflector().underscore(name))
                };
                tables.push(plural(last_segment(&class.name)));
                tables.push(plural(&class.name).replace('/', "_"));
            }
            tables.extend(declared);
        }
        tables.into_iter().unique().collect()
    }

    /// The columns for which Active Record gives `subject` the method `name`.
    pub(super) fn column_behind(
        &self,
        name: &str,
        subject: &Subject,
        family: &Family,
    ) -> Vec<Target> {
        if subject.is_singleton == Some(true) && !name.starts_with("find_by_") {
            return Vec::new();
        }
        let columns = [name.trim_end_matches(['=', '?']), attribute_behind(name)]
            .into_iter()
            .dedup();
        let pairs = self
            .tables_of(family)
            .into_iter()
            .cartesian_product(columns.collect_vec());
        pairs
            .filter(|(table, column)| matches!(self.in_database(column, table), Outcome::Found(_)))
            .map(|(table, column)| Target::new(column, &table))
            .collect()
    }

    /// Whether `subject` is a record whose table cannot be found, although the application has a schema.
    pub(super) fn has_unknown_columns(&self, subject: &Subject, family: &Family) -> bool {
        if subject.is_singleton == Some(true) || !family.is_record() {
            return false;
        }
        let tables = self.tables_of(family);
        let is_computed = family
            .members()
            .any(|member| member.what == Defined::TableName && member.name.contains(COMPUTED));
        let has_schema = !self.world.versions(Shelf::Schema).is_empty();
        let is_listed = tables.iter().any(|table| self.has_table(table));
        is_computed || has_schema && !is_listed && self.has_any_table_like(&tables)
    }

    /// A prefix or a suffix may be configured, so a table whose name holds a model's may be its own.
    fn has_any_table_like(&self, tables: &[String]) -> bool {
        let schemas = self.world.files(Shelf::Schema);
        let mut listed = schemas
            .iter()
            .flat_map(|schema| &schema.outline.definitions);
        listed.any(|listed| {
            listed.what == Defined::Table
                && tables.iter().all(|table| *table != listed.name)
                && tables
                    .iter()
                    .any(|table| listed.name.contains(&self.inflector().singularize(table)))
        })
    }

    /// Whether a table other than those of `family` has a column of this name.
    pub(super) fn is_any_column(&self, name: &str, family: &Family) -> bool {
        let own = self.tables_of(family);
        let mut namesakes = self.world.definitions(Shelf::Schema, Key::of(name));
        namesakes
            .any(|placed| placed.name == name && !own.iter().any(|table| *table == placed.owner))
    }
}
