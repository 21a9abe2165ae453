//! The named places in which the grammar's nodes hold their children.

use std::{num::NonZeroU16, sync::LazyLock};

use tree_sitter::{Language, Node};

#[derive(Clone, Copy, Debug)]
pub enum Field {
    Alias,
    Alternative,
    Arguments,
    Block,
    Body,
    Condition,
    Consequence,
    Else,
    Guard,
    Key,
    Left,
    Method,
    Name,
    Object,
    Operator,
    Parameters,
    Pattern,
    Receiver,
    Right,
    Scope,
    Superclass,
    Value,
}

impl Field {
    /// Every field, in the order of their numbers.
    const ALL: [Self; 22] = [
        Self::Alias,
        Self::Alternative,
        Self::Arguments,
        Self::Block,
        Self::Body,
        Self::Condition,
        Self::Consequence,
        Self::Else,
        Self::Guard,
        Self::Key,
        Self::Left,
        Self::Method,
        Self::Name,
        Self::Object,
        Self::Operator,
        Self::Parameters,
        Self::Pattern,
        Self::Receiver,
        Self::Right,
        Self::Scope,
        Self::Superclass,
        Self::Value,
    ];

    /// tree-sitter finds a field by comparing its name with every other, which was a fifth of lowering.
    fn id(self) -> NonZeroU16 {
        static IDS: LazyLock<[NonZeroU16; Field::ALL.len()]> = LazyLock::new(|| {
            let language = Language::from(tree_sitter_ruby::LANGUAGE);
            Field::ALL.map(|field| {
                let id = language.field_id_for_name(format!("{field:?}").to_lowercase());
                id.expect("the grammar has each of these fields")
            })
        });
        IDS[self as usize]
    }
}

pub trait ChildAt: Sized {
    fn child_at(&self, field: Field) -> Option<Self>;
}

impl ChildAt for Node<'_> {
    fn child_at(&self, field: Field) -> Option<Self> {
        self.child_by_field_id(field.id().get())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_of_fields_is_whole_and_in_order() {
        let numbers = Field::ALL.into_iter().map(|field| field as usize);
        assert!(numbers.eq(0..=Field::Value as usize));
    }
}
