//! Rails' own rules, which join the facts of many files.

pub mod inflector;

pub mod routes;
