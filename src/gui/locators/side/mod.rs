//! Runs the tests of a Selenium IDE `.side` file.

mod command;
mod document;
mod element;
mod expect;
mod flow;
mod keys;
mod locate;
mod player;
mod project;
mod runner;
mod variables;
mod waiting;
mod windows;

#[cfg(any(test, feature = "fuzzing"))]
pub use self::{flow::Blocks, project::Project, variables::Variables};
pub use runner::{Options, SideRunner};

/// A command found that the page is not as the test expects. Any other error ends the whole run.
#[derive(Debug)]
struct Failure(String);

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}

fn fails_only_the_test(error: &anyhow::Error) -> bool {
    let driver_error = error.downcast_ref::<crate::gui::webdriver::Error>();
    error.is::<Failure>() || driver_error.is_some_and(|error| !error.is_fatal())
}
