//! Runs tests on the new version, tries the best candidate at each broken locator, and goes back
//! for the next one when a test fails further on.

mod attempts;
mod decide;
mod finding;
mod html;
mod meaning;
mod repairer;
mod report;
mod review;
mod rewrite;
mod search;

pub use finding::Status;
#[cfg(any(test, feature = "fuzzing"))]
pub use meaning::Conditions;
pub use repairer::repair;
pub use report::{Report, TestResult};
pub use review::{Choice, OpenFinding, Review};
