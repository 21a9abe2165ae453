//! Past tasks: mining them, scoring predictions on them, and training the model.

pub mod corpus;
pub mod evaluate;
pub mod mine;
mod outcome;
mod paper;
#[cfg(feature = "train")]
pub mod train;

pub use paper::Changes;
