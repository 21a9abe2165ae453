//! Runs the tests of a Selenium IDE `.side` file.

mod command;
mod element;
mod player;
mod project;
mod runner;
mod variables;

pub use player::Options;
#[cfg(any(test, feature = "fuzzing"))]
pub use project::Project;
pub use runner::SideRunner;
