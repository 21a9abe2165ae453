//! Predicts from a task's Cucumber tests which files of a Rails application it will change, and
//! so which tasks will collide.
//!
//! taiti's interface is its command line and its JSON. The library offers [`main`] and [`scoring`];
//! `docs/architecture.md` maps the rest.

mod cache;
mod cli;
mod code;
mod config;
mod conflicts;
mod corpus;
mod demo;
mod diagnostic;
mod evaluate;
mod facts;
#[cfg(any(test, feature = "fuzzing"))]
mod fuzzing;
mod git;
mod graph;
mod history;
mod interface;
#[doc(hidden)]
pub mod internals;
mod layout;
#[cfg(feature = "gui")]
mod locators;
mod markup;
mod mine;
#[cfg(feature = "gui")]
mod mobile;
mod model;
mod patterns;
mod rails;
mod signals;
mod snapshot;
mod task;
mod text;
#[cfg(feature = "train")]
mod train;
#[cfg(feature = "gui")]
mod webdriver;
mod words;
mod workspace;

pub use cli::main;

/// How predictions are scored, for checking against other tools.
pub mod scoring {
    pub use crate::evaluate::{Score, Wilcoxon};
}
