//! The columns, associations and tables that queries and forms name by symbol or in SQL.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{
    Receiver, Used,
    code::{Walker, options, text_pattern, texts},
    last_segment,
    receiver::is_one_of,
    writer::Writer,
};
use crate::syntax::{
    ruby::{Call, Expr},
    words,
};

/// Methods whose keywords are attributes of their receiver.
const TAKING_KEYWORDS: &str = "where not order reorder find_by find_by! find_or_create_by \
    find_or_create_by! find_or_initialize_by exists? new build create create! update update! \
    update_all update_columns update_attributes update_attributes! assign_attributes";

/// Methods whose symbols are attributes or associations of their receiver.
const TAKING_SYMBOLS: &str = "order reorder pluck pick select group sum minimum maximum average \
    includes joins left_joins left_outer_joins preload eager_load";

/// Methods whose keywords are associations of their receiver.
const LOADERS: &str = "includes joins left_joins left_outer_joins preload eager_load";

/// Methods whose first argument alone is an attribute.
const TAKING_ONE_SYMBOL: &str = "update_attribute update_column increment! decrement! toggle!";

/// The methods of a form's builder that read an attribute, beside those that end in `_field`.
const FIELDS: &str = "text_area textarea check_box checkbox radio_button select collection_select \
    date_select input association";

/// Methods of a model that need its table.
const READING_TABLE: &str = "all where order find find_by find_by! find_each first last count pluck \
    exists? create create! delete_all destroy_all update_all";

/// Methods whose first argument may be SQL.
const TAKING_SQL: &str = "where order reorder joins pluck select group having find_by_sql execute \
    exec_query select_all select_value select_values select_rows update_all";

impl Walker<'_, '_> {
    pub(super) fn read_record_call(&mut self, call: &Call, receiver: &Receiver) {
        let (name, line) = (call.name.as_str(), call.line);
        if let Receiver::Class(class) = receiver
            && is_one_of(READING_TABLE, name)
        {
            use_records(class, line, self.out);
        }
        let Some(first) = call.arguments.first() else {
            return;
        };
        // Jbuilder's `json.extract! post, :title` and `json.(post, :title)`.
        if is_one_of("extract! call", name)
            && matches!(receiver, Receiver::Named(json) if json == "json")
        {
            let record = self.variables.receiver(first);
            for method in texts(&call.arguments[1..]) {
                self.use_member(method, &record, line);
            }
        }
        if !matches!(first, Expr::Symbol(_) | Expr::Hash(_)) && is_one_of(TAKING_SQL, name) {
            self.read_sql(&text_pattern(first), receiver, line);
        }
        // Outside a model, a bare `create` or `select` is a factory's or a helper's.
        if call.receiver.is_none() && self.out.scope == 0 {
            return;
        }
        if matches!(first, Expr::Hash(_)) && is_one_of(TAKING_KEYWORDS, name)
            || is_one_of(LOADERS, name)
        {
            for (key, value) in options(call) {
                match (key.text(), value) {
                    (Some(table), Expr::Hash(columns)) if name == "where" => {
                        for column in columns.iter().filter_map(|(column, _)| column.text()) {
                            let table = table.into();
                            self.out.add_use(column, Used::Column { table }, line);
                        }
                    }
                    (Some(attribute), _) => self.use_attribute(attribute, receiver, line),
                    (None, _) => {}
                }
            }
        }
        let symbols = match first {
            Expr::Symbol(_) if is_one_of(TAKING_SYMBOLS, name) => &call.arguments[..],
            Expr::Symbol(_) if is_one_of(TAKING_ONE_SYMBOL, name) => &call.arguments[..1],
            _ => &[],
        };
        for symbol in symbols {
            if let Expr::Symbol(attribute) = symbol {
                self.use_attribute(attribute, receiver, line);
            }
        }
    }

    /// Reads a call on the builder of a form for `record`.
    pub(super) fn read_field(&mut self, call: &Call, record: &Receiver) {
        // A field that is given its value does not ask the record.
        if let (Some(Expr::Symbol(attribute)), None) =
            (call.arguments.first(), call.option("value"))
            && (call.name.ends_with("_field") || is_one_of(FIELDS, &call.name))
        {
            self.use_attribute(attribute, record, call.line);
        }
    }

    pub(super) fn use_attribute(&mut self, name: &str, receiver: &Receiver, line: u32) {
        if *receiver != Receiver::Unknown && super::receiver::is_identifier(name) {
            let receiver = receiver.clone();
            self.out.add_use(name, Used::Attribute { receiver }, line);
        }
    }

    fn read_sql(&mut self, sql: &str, receiver: &Receiver, line: u32) {
        static NAMES: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r#"(?x-u)
                '[\x00-\x26\x28-\x7f]*'
                | \b (?i: from | join | update | into ) \s+ ["`]? (?<table> [a-z_]\w* )
                | \b (?<owner> [a-z_]\w* ) \. (?<column> [a-z_]\w* )
                | : \w+
                | ^ (?<whole> [a-z_]\w* ) $
                | \b (?<own> [a-z_]\w* ) \)? (?: \s* [=<>!] | \s+ (?i: is | in | i?like | asc | desc ) \b )"#;
            Regex::new(pattern).expect("the pattern is valid")
        });
        // In a subquery, a bare name may be another table's column.
        let has_subquery = sql.to_lowercase().contains("select ");
        for found in NAMES.captures_iter(sql) {
            let part = |name| found.name(name).map(|part| part.as_str());
            if let Some(table) = part("table") {
                self.out.add_use(table, Used::Table, line);
            } else if let Some((table, column)) = part("owner").zip(part("column")) {
                let table = table.into();
                self.out.add_use(column, Used::Column { table }, line);
            } else if let Some(column) = part("own").or(part("whole")).filter(|_| !has_subquery) {
                self.use_attribute(column, receiver, line);
            }
        }
    }
}

/// Records that the model `class` needs its table, under a name that has the key of the table's.
pub fn use_records(class: &str, line: u32, out: &mut Writer<'_>) {
    let name = words::split(last_segment(class)).join("_").to_lowercase();
    let class = class.into();
    out.add_use(&name, Used::Records { class }, line);
}
