//! Predicts from a task's Cucumber tests which files of a Rails application it will change, and
//! so which tasks will collide. `docs/architecture.md` maps the modules.

pub mod cache;
pub mod cli;
pub mod code;
pub mod config;
pub mod conflicts;
pub mod corpus;
pub mod evaluate;
pub mod git;
pub mod history;
pub mod interface;
pub mod layout;
pub mod mine;
pub mod model;
pub mod signals;
pub mod snapshot;
pub mod task;
#[cfg(feature = "train")]
pub mod train;
pub mod words;
pub mod workspace;

pub mod demo;

pub mod diagnostic;

pub mod facts;

pub mod graph;

#[cfg(feature = "gui")]
pub mod mobile;

#[cfg(feature = "gui")]
pub mod locators;

pub mod patterns;

pub mod rails;

pub mod text;

#[cfg(feature = "gui")]
pub mod webdriver;

/// How predictions are scored, for checking against other tools.
pub mod scoring {
    pub use crate::evaluate::{Score, Wilcoxon};
}
