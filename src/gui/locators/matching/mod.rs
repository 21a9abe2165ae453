//! Ranks a page's elements as the successors of old ones, and says when none can be trusted.
//! It knows nothing of browsers, tests or files.

mod company;
mod comparison;
mod fit;
mod joint;
mod measure;
mod model;
pub mod paper;
mod profile;
mod ranking;
mod scene;
mod signals;

pub use comparison::{Comparison, rivals};
pub use fit::Example;
pub use model::Model;
pub use ranking::{Candidate, Ranking, Verdict};
pub use scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Fitted weights, with nested look-alikes as one and a page's elements matched together.
    Default,
    /// The weighted mean of Kirinuki, Tanno and Natsukawa.
    Paper,
}
