//! Watches Capybara's finders through a support file that Cucumber loads.

mod captures;
mod feature;
mod live;
mod message;
mod origin;
mod process;
mod ruby;
mod support;

pub use captures::Captures;
pub use live::CucumberRunner;
pub use support::{install, support_path};
