//! Runs tests on the new version, tries the best candidate at each broken locator, and goes back
//! for the next one when a test fails further on.

mod attempts;
mod decide;
mod finding;
mod html;
mod repairer;
mod report;
mod search;

pub use finding::{Candidate, Status};
pub use repairer::repair;
pub use report::{Report, TestResult};
