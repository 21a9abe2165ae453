//! Generates and runs GUI tests that try rotation, Back, pausing and the like on every screen,
//! after QUANTUM (Zaeem, Prasad and Khurshid, ICST 2014).
//!
//! ```text
//! explore ─► model ─► augmented ─► generate ─► suite ─► run ─► report
//!                                                └────► gherkin
//! ```

pub(crate) mod dot;
pub(crate) mod explore;
pub(crate) mod gherkin;
pub(crate) mod inspection;
mod locator;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod secrets;
pub(crate) mod walk;

// Property tests generate suites without the command.
pub mod augmented;
pub mod feature;
pub mod generate;
pub mod model;
pub mod suite;
