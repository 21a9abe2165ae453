//! What a run found, for people and for CI.

mod checks;
mod pages;
mod text;

pub use checks::Report;
