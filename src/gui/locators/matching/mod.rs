//! Ranks a page's elements as the successors of old ones, and says when none can be trusted.
//! It knows nothing of browsers, tests or files.

mod company;
mod comparison;
mod joint;
mod model;
pub mod paper;
mod profile;
mod ranking;
mod scene;
mod signals;

use clap::ValueEnum;
pub use comparison::{Comparison, rivals};
pub use model::{Example, Model};
pub use ranking::{Candidate, Ranking, Verdict};
pub use scene::Scene;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Method {
    /// Fitted weights, with nested look-alikes as one and a page's elements matched together
    #[default]
    Default,
    /// The weighted mean of Kirinuki, Tanno and Natsukawa
    Paper,
}
