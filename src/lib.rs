//! Tells a Rails team which tasks will collide. It predicts a task's files from its tests, its ticket
//! and its code so far, and says what git would do with that code and what would break.
//!
//! taiti's interface is its command line and its JSON. The library offers [`main`] and [`scoring`];
//! `docs/architecture.md` maps the rest.

mod base;
mod cli;
mod conflicts;
#[cfg(any(test, feature = "fuzzing"))]
mod fuzzing;
mod graph;
#[cfg(feature = "gui")]
mod gui;
#[doc(hidden)]
pub mod internals;
mod predict;
mod rails;
mod repo;
mod study;
mod syntax;
mod task;

pub use cli::main;

/// How predictions are scored, for checking against other tools.
pub mod scoring {
    pub use crate::study::evaluate::{Score, Wilcoxon};
}
