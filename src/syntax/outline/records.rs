//! The columns, associations and tables that queries and forms name by symbol or in SQL.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Receiver, Used,
    code::{Walker, options, text_pattern},
    receiver::is_one_of,
};
use crate::syntax::ruby::{Call, Expr};

/// Methods whose keywords are attributes of their receiver.
const TAKING_KEYWORDS: &str = "where not order reorder find_by find_by! find_or_create_by \
    find_or_create_by! find_or_initialize_by exists? new build create create! update update! \
    update_all update_columns update_attributes update_attributes! assign_attributes";

/// Methods whose symbols are attributes or associations of their receiver.
const TAKING_SYMBOLS: &str = "order reorder pluck pick select group sum minimum maximum average \
    includes joins left_joins preload eager_load";

/// Methods whose first argument alone is an attribute. A form's builder stands for its record.
const TAKING_ONE_SYMBOL: &str = "update_attribute update_column increment! decrement! toggle! \
    text_field text_area email_field password_field number_field date_field url_field check_box \
    radio_button collection_select";

/// Methods whose first argument may be SQL.
const TAKING_SQL: &str = "where order reorder joins pluck select group having find_by_sql execute \
    exec_query select_all select_value select_values select_rows update_all";

impl Walker<'_, '_> {
    pub(super) fn read_record_call(&mut self, call: &Call, receiver: &Receiver) {
        let (name, line) = (call.name.as_str(), call.line);
        let Some(first) = call.arguments.first() else {
            return;
        };
        if matches!(first, Expr::String(_) | Expr::Interpolated(_)) && is_one_of(TAKING_SQL, name) {
            self.read_sql(&text_pattern(first), receiver, line);
        }
        // Outside a model, a bare `create` or `select` is a factory's or a helper's.
        if call.receiver.is_none() && self.out.scope == 0 {
            return;
        }
        if matches!(first, Expr::Hash(_)) && is_one_of(TAKING_KEYWORDS, name) {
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
                | ^ (?<own> [a-z_]\w* ) (?: \s* [=<>!] | \s+ (?i: is | in | i?like | asc | desc ) \b )"#;
            Regex::new(pattern).expect("the pattern is valid")
        });
        for found in NAMES.captures_iter(sql) {
            let part = |name| found.name(name).map(|part| part.as_str());
            if let Some(table) = part("table") {
                self.out.add_use(table, Used::Table, line);
            } else if let Some((table, column)) = part("owner").zip(part("column")) {
                let table = table.into();
                self.out.add_use(column, Used::Column { table }, line);
            } else if let Some(column) = part("own") {
                self.use_attribute(column, receiver, line);
            }
        }
    }
}
