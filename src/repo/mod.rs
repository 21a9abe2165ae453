//! All of a repository's input and output: git, snapshots, history, configuration and the cache.

pub mod cache;
pub mod config;
pub mod demo;
pub mod git;
pub mod history;
pub mod snapshot;
pub mod workspace;
