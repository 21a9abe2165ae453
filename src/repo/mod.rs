//! All of a repository's input and output: git, snapshots, history, configuration and the cache.

pub mod cache;
pub mod config;
pub mod demo;
mod facts;
pub mod git;
pub mod history;
mod main_branch;
mod outlines;
pub mod snapshot;
mod typed_path;
pub mod workspace;
