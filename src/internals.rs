//! What this repository's own tests, benchmarks and fuzz targets need. Any release may change it.

pub use crate::{
    cli::output::to_json,
    facts::{gherkin, ruby},
    rails::{inflector, routes},
};

pub mod demo {
    pub use crate::demo::{TASKS, build};
}

#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing {
    pub use crate::fuzzing::*;
}

pub mod git {
    pub use crate::git::{Repo, Side, command};
}

#[cfg(feature = "gui")]
pub mod locators {
    pub use crate::locators::{locator, matching, naming, page, run, source};
}

#[cfg(feature = "gui")]
pub mod mobile {
    pub use crate::mobile::{augmented, feature, generate, model, suite};
}

pub mod patterns {
    pub use crate::patterns::{ParameterType, Patterns, Source, captures, replace};
}

#[cfg(feature = "gui")]
pub mod webdriver {
    pub use crate::webdriver::{By, Driver, Element, Error, Screen, Settings, Url};
}
