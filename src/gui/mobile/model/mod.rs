//! A tester's description of an app: its states, and the actions between them.

mod graphwalker;
mod input;
mod parse;
mod parts;
mod yaml;

pub use input::{Direction, Input};
pub use parse::Options;
pub use parts::{Action, Field, KnownFailure, Model, State};
