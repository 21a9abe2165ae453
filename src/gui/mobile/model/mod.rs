//! A tester's description of an app: its states, and the actions between them.

mod graphwalker;
mod parse;
mod parts;
mod yaml;

pub use parse::Options;
pub use parts::{Action, Model, State};
