//! A task boiled down to a few sparse vectors, so that thousands of pairs can be compared quickly.

mod profile;
mod vector;
mod wording;

pub use profile::{Basis, PairRow, PairSignal, Profile};
pub use wording::Wording;
