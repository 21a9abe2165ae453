//! The GUI companions. They know nothing of git or Rails.

pub mod locators;
pub mod mobile;
pub mod webdriver;
