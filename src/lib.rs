//! Predicts from a task's Cucumber tests which files of a Rails application it will change, and
//! so which tasks will collide.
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
