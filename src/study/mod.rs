//! Past tasks: mining them, scoring predictions on them, and training the model.
//!
//! This is the only stage that sees what a task finally changed.

pub mod corpus;
pub mod evaluate;
pub mod mine;
mod outcome;
mod paper;
mod replay;
#[cfg(feature = "train")]
pub mod results;
#[cfg(feature = "train")]
pub mod train;

pub use paper::Changes;
pub use replay::{Stage, View};

/// Starts to show the progress of so many steps under a label, and gives what to call after each.
pub type Progress = dyn Fn(usize, &str) -> Box<dyn Fn() + Sync> + Sync;
