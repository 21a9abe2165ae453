//! Finds the elements again that a GUI test's locators have lost, and proposes the edits.
//!
//! A runner (`side`, `cucumber`) tells a [`run::Observer`] about each locator that a test
//! uses. `record` stores what it found, and `repair` compares that with today's page.

pub(crate) mod cucumber;
pub(crate) mod edit;
mod element;
pub(crate) mod evaluate;
mod picture;
mod quoting;
pub(crate) mod record;
pub(crate) mod recording;
pub(crate) mod repair;
pub(crate) mod side;
#[cfg(test)]
mod tests;

// A test spells locators, and the benchmark ranks a page, without the command.
pub mod locator;
pub mod matching;
pub mod naming;
pub mod page;
pub mod run;
pub mod source;
