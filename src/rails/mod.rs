//! Rails' own rules, which join the facts of many files.

mod app;
pub mod code;
mod constants;
mod files;
pub mod inflector;
pub mod layout;
pub mod routes;
mod showing;
mod step_report;
mod steps;

pub use app::{App, view_name};
pub use constants::ConstantId;
#[cfg(any(test, feature = "fuzzing"))]
pub use files::Files;
pub use files::{BodyId, File, FileId};
pub use showing::{KeyUse, Showing};
pub use step_report::StepReport;
pub use steps::Match;
