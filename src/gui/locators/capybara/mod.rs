//! Watches Capybara's finders through a support file that Cucumber, RSpec or Minitest loads.

mod captures;
mod definitions;
mod feature;
mod framework;
mod live;
mod message;
mod methods;
mod origin;
mod process;
mod ruby;
mod support;

pub use captures::Captures;
pub use framework::{Framework, Suite};
pub use live::CapybaraRunner;
pub use support::install;
