//! The names that Ruby and Rails supply, which outlive an application's own definition of them.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

#[derive(Clone, Copy)]
pub enum Builtin {
    /// The methods of every object.
    Object,
    /// Those that every object can call on itself.
    Bare,
    /// Those of a record.
    Record,
    /// Those of every class.
    Class,
    /// Those of a model, a query or an array.
    Collection,
    /// Those of a controller, a mailer or a job.
    Controller,
    View,
    Constant,
    LocaleKey,
}

impl Builtin {
    pub fn has(self, name: &str) -> bool {
        // The file has the groups in the order of the variants.
        static GROUPS: LazyLock<Vec<FxHashSet<&str>>> = LazyLock::new(|| {
            let groups = include_str!("builtin.txt").split("\n[").skip(1);
            groups
                .map(|group| group.split_whitespace().skip(1).collect())
                .collect()
        });
        GROUPS[self as usize].contains(name)
    }
}
