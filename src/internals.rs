//! What this repository's own tests, benchmarks and fuzz targets need. Any release may change it.

pub use crate::{
    cli::output::to_json,
    rails::{inflector, layout::is_html_view, routes},
    syntax::{gherkin, ruby},
};

pub mod breaks {
    pub use crate::{
        conflicts::breaks::{Alteration, Break, Kind, Place, Search},
        repo::{
            git::{Entry, Repo},
            snapshot::Snapshot,
        },
    };
}

pub mod demo {
    pub use crate::repo::demo::{TASKS, build};
}

#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing {
    pub use crate::fuzzing::*;
    #[cfg(feature = "gui")]
    pub use crate::gui::locators::fuzzing::locators;
}

pub mod git {
    pub use crate::repo::git::command;
}

#[cfg(feature = "gui")]
pub mod locators {
    pub use crate::gui::locators::{locator, matching, naming, page, run, source};
}

#[cfg(feature = "gui")]
pub mod mobile {
    pub use crate::gui::mobile::{augmented, feature, generate, model, suite};
}

pub mod patterns {
    pub use crate::syntax::patterns::{ParameterType, Patterns, Source, captures, replace};
}

pub mod rails {
    pub use crate::{
        rails::{App, code, layout, routes},
        repo::{cache::Store, config::Config, workspace::Workspace},
    };
}

#[cfg(feature = "gui")]
pub mod webdriver {
    pub use crate::gui::webdriver::{By, Driver, Element, Error, Screen, Settings, Url};
}
