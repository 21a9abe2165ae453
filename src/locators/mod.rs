//! Finds the elements again that a GUI test's locators have lost, and proposes the edits.
//!
//! A runner ([`side`], [`cucumber`]) tells a [`run::Observer`] about each locator that a test
//! uses. [`record`] stores what it found, and [`repair`] compares that with today's page.

pub mod cucumber;
pub mod edit;
pub mod element;
pub mod evaluate;
pub mod locator;
pub mod matching;
pub mod naming;
pub mod page;
pub mod picture;
pub mod record;
pub mod recording;
pub mod repair;
pub mod run;
pub mod side;
pub mod source;
