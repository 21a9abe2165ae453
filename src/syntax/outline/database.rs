//! The tables and columns that `schema.rb` lists, and those that a migration adds, needs or removes.

use compact_str::format_compact;

use super::{
    Defined, Used,
    code::{Walker, texts},
    receiver::is_one_of,
};
use crate::syntax::{
    Name,
    ruby::{Call, Expr},
};

/// Methods of a table's block that add no column.
const NOT_COLUMNS: &str = "foreign_key check_constraint exclusion_constraint unique_constraint \
    remove_index rename_index remove_foreign_key remove_check_constraint remove_timestamps \
    index_exists? column_exists?";

/// The statements that work on an existing table, and what each is called in a table's block.
const STATEMENTS: [(&str, &str); 16] = [
    ("add_column", "column"),
    ("add_reference", "references"),
    ("add_belongs_to", "references"),
    ("add_timestamps", "timestamps"),
    ("add_index", "index"),
    ("add_foreign_key", "foreign_key"),
    ("add_check_constraint", "check_constraint"),
    ("remove_index", "remove_index"),
    ("remove_column", "remove_one"),
    ("remove_columns", "remove"),
    ("remove_reference", "remove_references"),
    ("remove_belongs_to", "remove_references"),
    ("rename_column", "rename"),
    ("change_column", "change"),
    ("change_column_null", "change_null"),
    ("change_column_default", "change_default"),
];

impl Walker<'_, '_> {
    /// Returns whether `call` is a statement about the database.
    pub(super) fn read_database_call(&mut self, call: &Call) -> bool {
        let (name, line) = (call.name.as_str(), call.line);
        self.may_not_run |= is_one_of("down revert", name)
            || call
                .option("if_exists")
                .or(call.option("if_not_exists"))
                .is_some();
        if let (Some(Expr::Variable(_)), Some(table)) = (&call.receiver, self.table.clone()) {
            self.change_table(&table, name, &call.arguments, line);
            self.read_foreign_key(call, &call.arguments);
            return true;
        }
        let Some(table) = call.arguments.first().and_then(Expr::text) else {
            return false;
        };
        let rest = &call.arguments[1..];
        match name {
            // A model can read a view as it reads a table.
            "create_table" | "create_view" => {
                self.define_step(table, "", Defined::Table, line);
                self.table = Some(table.into());
                return true;
            }
            "change_table" => self.table = Some(table.into()),
            "drop_table" => {
                self.define_step(table, "", Defined::DroppedTable { renamed_to: None }, line);
            }
            "rename_table" => {
                let renamed_to = texts(rest).next().map(Name::from);
                if let Some(new_name) = &renamed_to {
                    self.define_step(new_name, "", Defined::Table, line);
                }
                self.define_step(table, "", Defined::DroppedTable { renamed_to }, line);
            }
            _ => match STATEMENTS.iter().find(|(statement, _)| *statement == name) {
                Some((_, change)) => self.change_table(table, change, rest, line),
                None => return false,
            },
        }
        self.need(table, Used::Table, line);
        self.read_foreign_key(call, rest);
        if name == "add_foreign_key"
            && let Some(other_table) = texts(rest).next()
        {
            self.need(other_table, Used::Table, line);
        }
        true
    }

    /// A reference with a foreign key needs the table to which it leads.
    fn read_foreign_key(&mut self, call: &Call, references: &[Expr]) {
        match call.option("foreign_key") {
            _ if call.name.starts_with("remove") => {}
            Some(Expr::Bool(true)) => {
                for reference in texts(references) {
                    self.need(reference, Used::ReferencedTable, call.line);
                }
            }
            Some(Expr::Hash(options)) => {
                let named = options
                    .iter()
                    .find(|(key, _)| key.text() == Some("to_table"));
                if let Some(table) = named.and_then(|(_, table)| table.text()) {
                    self.need(table, Used::Table, call.line);
                }
            }
            _ => {}
        }
    }

    fn change_table(&mut self, table: &str, change: &str, arguments: &[Expr], line: u32) {
        let names = || texts(arguments).map(Name::from);
        let first = || names().take(1).collect();
        let references = || names().map(|name| format_compact!("{name}_id")).collect();
        let (added, needed, removed): (Vec<Name>, Vec<Name>, Vec<Name>) = match change {
            "column" => (first(), vec![], vec![]),
            "references" | "belongs_to" => (references(), vec![], vec![]),
            "timestamps" => (
                vec!["created_at".into(), "updated_at".into()],
                vec![],
                vec![],
            ),
            "index" => (vec![], names().collect(), vec![]),
            "change" | "change_null" | "change_default" => (vec![], first(), vec![]),
            "remove" => (vec![], vec![], names().collect()),
            "remove_one" => (vec![], vec![], first()),
            "remove_references" | "remove_belongs_to" => (vec![], vec![], references()),
            "rename" => (names().skip(1).take(1).collect(), vec![], first()),
            _ if is_one_of(NOT_COLUMNS, change) => return,
            _type => (names().collect(), vec![], vec![]),
        };
        for column in needed.iter().chain(&removed) {
            let table = table.into();
            self.need(column, Used::Column { table }, line);
        }
        for column in &removed {
            let renamed_to = added.first().cloned();
            self.define_step(column, table, Defined::DroppedColumn { renamed_to }, line);
        }
        for column in &added {
            self.define_step(column, table, Defined::Column, line);
        }
    }

    fn define_step(&mut self, name: &str, table: &str, what: Defined, line: u32) {
        if !self.may_not_run {
            self.out.define(name, table, what, line);
        }
    }

    fn need(&mut self, name: &str, what: Used, line: u32) {
        if !self.may_not_run {
            self.out.add_use(name, what, line);
        }
    }
}
