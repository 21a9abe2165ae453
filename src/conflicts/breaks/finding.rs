//! One break, as it is reported.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::syntax::{Name, outline::Defined};

/// Something that is sound on each of two sides, and broken once they are merged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Break {
    pub kind: Kind,
    pub name: Name,
    /// Where the name is used, or defined for the second time.
    #[serde(flatten)]
    pub place: Place,
    /// What the other side did to the name.
    pub change: Alteration,
    /// The class of a method, the table of a column or the factory of a trait.
    pub owner: Option<Name>,
    pub renamed_to: Option<Name>,
    /// Where the other side did it. For a removal, this is where the definition stood before.
    pub cause: Place,
}

/// A line of a file, as one side has it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub path: Arc<str>,
    pub line: u32,
    /// The name of a task, or of the main branch.
    pub task: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Class,
    Module,
    Constant,
    Method,
    Scope,
    Association,
    Route,
    Action,
    Partial,
    View,
    LocaleKey,
    Column,
    Table,
    Factory,
    Trait,
    Fixture,
    SharedExample,
    Step,
    Migration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Alteration {
    Removed,
    Renamed,
    /// The method takes other arguments.
    Arguments,
    /// Both sides add it.
    Duplicated,
}

impl Kind {
    /// `None` for what only helps to find definitions, such as a mixin, and is not itself reported.
    pub(super) fn of(what: &Defined) -> Option<Self> {
        Some(match what {
            Defined::Class => Self::Class,
            Defined::Module => Self::Module,
            Defined::Constant => Self::Constant,
            Defined::Method(_) => Self::Method,
            Defined::Scope { .. } => Self::Scope,
            Defined::Association { .. } => Self::Association,
            Defined::Table | Defined::DroppedTable { .. } => Self::Table,
            Defined::Column | Defined::DroppedColumn { .. } => Self::Column,
            Defined::LocaleKey { .. } => Self::LocaleKey,
            Defined::Factory { .. } => Self::Factory,
            Defined::Trait => Self::Trait,
            Defined::Fixture | Defined::FixtureFile => Self::Fixture,
            Defined::SharedExample => Self::SharedExample,
            Defined::Step { .. } => Self::Step,
            Defined::View => Self::View,
            Defined::Partial => Self::Partial,
            Defined::Migration => Self::Migration,
            Defined::Route | Defined::RoutePath | Defined::RoutedAction => Self::Route,
            Defined::Superclass
            | Defined::Mixin
            | Defined::Value(_)
            | Defined::ComputedMethod
            | Defined::MethodMissing { .. }
            | Defined::MacroOption
            | Defined::EnumValue
            | Defined::UnknownMacro
            | Defined::MacroArgument
            | Defined::Local
            | Defined::TableName
            | Defined::LocaleAlias
            | Defined::Gem => return None,
        })
    }

    /// What a person calls it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Module => "module",
            Self::Constant => "constant",
            Self::Method => "method",
            Self::Scope => "scope",
            Self::Association => "association",
            Self::Route => "route",
            Self::Action => "action",
            Self::Partial => "partial",
            Self::View => "view",
            Self::LocaleKey => "locale key",
            Self::Column => "column",
            Self::Table => "table",
            Self::Factory => "factory",
            Self::Trait => "trait",
            Self::Fixture => "fixture",
            Self::SharedExample => "shared example",
            Self::Step => "step",
            Self::Migration => "migration",
        }
    }
}
