//! The words by which options name the values of the other stages, with their help.

use clap::{ValueEnum, builder::PossibleValue};

use crate::{
    predict::Method,
    study::Changes,
    task::{Known, Scope},
};

macro_rules! values {
    ($type:ty { $($variant:ident $word:literal $help:literal,)* }) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant,)*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($word).help($help),)*
                })
            }
        }
    };
}

values!(Known {
    Code "code" "All that the task has so far: its edits, commit messages and name",
    Tests "tests" "Its tests of every framework at the tip, and all else at the base",
    Cucumber "cucumber" "Cucumber's folder at the tip, and all else at the base",
    Scenarios "scenarios" "Feature files at the tip, and all else at the base",
});

values!(Changes {
    Net "net" "What differs between base and tip",
    Paper "paper" "What any commit changed against any parent, even in merged mainline work",
});

values!(Scope {
    All "all" "Every tracked file",
    App "app" "Ruby under app/ and lib/, and HTML views",
});

values!(Method {
    Ranked "ranked" "A probability for each file, from the code graph, words and history",
    Testi "testi" "The paper's method: the files that the scenarios and their pages name",
    Testidep "testidep" "TestI and its files' direct class dependencies",
});

/// The word that a user types for `value`.
pub fn word(value: impl ValueEnum) -> String {
    let possible = value.to_possible_value();
    possible
        .map(|possible| possible.get_name().to_owned())
        .unwrap_or_default()
}
