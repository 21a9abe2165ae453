//! Predicts from a task's Cucumber tests which files of a Rails application it will change, and
//! so which tasks will collide.
//!
//! taiti's interface is its command line and its JSON. The library offers [`main`] and [`scoring`];
//! `docs/architecture.md` maps the rest.

mod cache;
mod code;
mod config;
mod conflicts;
mod corpus;
mod diagnostic;
mod evaluate;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod history;
mod interface;
mod layout;
mod markup;
mod mine;
mod model;
mod signals;
mod snapshot;
mod task;
#[cfg(feature = "train")]
mod train;
mod words;
mod workspace;

// Open only to this repository's own tests and benchmarks, and free to change in any release.
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod demo;
#[doc(hidden)]
pub mod facts;
#[doc(hidden)]
pub mod git;
#[doc(hidden)]
pub mod graph;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod locators;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod mobile;
#[doc(hidden)]
pub mod patterns;
#[doc(hidden)]
pub mod rails;
#[doc(hidden)]
pub mod text;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod webdriver;

pub use cli::main;

/// How predictions are scored, for checking against other tools.
pub mod scoring {
    pub use crate::evaluate::{Score, Wilcoxon};
}
