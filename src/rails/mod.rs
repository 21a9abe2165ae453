//! Rails' own rules, which join the facts of many files.

mod app;
pub mod code;
mod constants;
mod dependencies;
mod files;
pub mod inflector;
mod language;
pub mod layout;
mod occurrences;
pub mod routes;
mod shared_routes;
mod step_patterns;
mod step_report;
mod steps;
mod strings;
mod translations;

pub use app::{App, component_name, view_name};
pub use constants::ConstantId;
pub use dependencies::{DependencyEdge, DependencyReport};
#[cfg(any(test, feature = "fuzzing"))]
pub use files::Files;
pub use files::{BodyId, File, FileId};
pub use language::default_language;
pub use occurrences::{KeyUse, TextOccurrences};
pub use step_report::StepReport;
pub use steps::Match;
