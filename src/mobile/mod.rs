//! Generates and runs GUI tests that try rotation, Back, pausing and the like on every screen,
//! after QUANTUM (Zaeem, Prasad and Khurshid, ICST 2014).
//!
//! ```text
//! model ─► augmented ─► generate ─► suite ─► run ─► report
//!                                     └────► gherkin
//! ```

pub mod augmented;
pub mod feature;
pub mod generate;
pub mod gherkin;
pub mod locator;
pub mod model;
pub mod report;
pub mod run;
pub mod suite;
pub mod walk;
