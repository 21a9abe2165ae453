//! Finds the elements again that a GUI test's locators have lost, and proposes the edits.
//!
//! A runner (`side`, `capybara`) tells a [`run::Observer`] about each locator that a test
//! uses. `record` stores what it found, and `repair` compares that with today's page.

pub(crate) mod capybara;
pub(crate) mod edit;
mod element;
pub(crate) mod evaluate;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod page_identity;
mod picture;
mod quoting;
pub(crate) mod record;
pub(crate) mod recording;
pub(crate) mod repair;
mod secrets;
pub(crate) mod side;
#[cfg(test)]
mod tests;
mod wording;

// A test spells locators, and the benchmark ranks a page, without the command.
pub mod locator;
pub mod matching;
pub mod naming;
pub mod page;
pub mod run;
pub mod source;
