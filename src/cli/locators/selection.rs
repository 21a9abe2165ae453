//! The options that say which tests to run and how, which `locators record` and `repair` share.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::Args;
use itertools::Itertools;

use crate::{
    cli::{
        driver::{self, DriverOptions},
        output,
    },
    gui::{
        locators::{
            capybara::{self, CapybaraRunner, Framework, Suite},
            recording::Store,
            run::Runner,
            side::{self, SideRunner},
            source,
        },
        webdriver::Url,
    },
};

pub const RECORDINGS: &str = ".taiti/locators";

#[derive(Args)]
pub struct Selection {
    /// Selenium IDE .side files, and the files, FILE:LINE or folders of Cucumber, RSpec or Minitest
    /// [default: features, spec/system, spec/features and test/system]
    #[arg(value_name = "TEST")]
    tests: Vec<String>,

    /// Where recordings, captures and the report are kept
    #[arg(long, value_name = "DIR", default_value = RECORDINGS)]
    pub recordings: PathBuf,

    /// The site for .side tests, in place of the project's own
    #[arg(long, value_parser = driver::site)]
    url: Option<Url>,

    /// How long a .side test waits for an element [default: 30, and in a repair 5 for an element
    /// that came at once when it was recorded]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(..=600))]
    wait: Option<u64>,

    /// How to start Cucumber [default: `cucumber`, through Bundler beside a Gemfile]
    #[arg(long, value_name = "COMMAND")]
    cucumber: Option<String>,

    /// How to start RSpec [default: `rspec`, through Bundler beside a Gemfile]
    #[arg(long, value_name = "COMMAND")]
    rspec: Option<String>,

    /// How to start Minitest [default: `bin/rails test`, or outside Rails `ruby`]
    #[arg(long, value_name = "COMMAND")]
    minitest: Option<String>,

    /// Where to write the support file [default: support/taiti_locators.rb in the tests' folder]
    #[arg(long, value_name = "FILE")]
    support: Option<PathBuf>,

    #[command(flatten)]
    driver: DriverOptions,
}

impl Selection {
    /// With `recorded`, refuses a file that it has no recording of. Support files are written only
    /// once nothing else is wrong.
    pub fn runners(&self, recorded: Option<&Store>) -> Result<Vec<Box<dyn Runner>>> {
        let tests = match &self.tests[..] {
            [] => Framework::usual_folders(),
            named => named.iter().unique().cloned().collect(),
        };
        ensure!(
            !tests.is_empty(),
            "there are no tests in features, spec/system, spec/features or test/system; name yours"
        );
        let (projects, ruby_tests): (Vec<_>, Vec<_>) = tests
            .into_iter()
            .partition(|test| test.to_lowercase().ends_with(".side"));
        ensure!(
            self.url.is_none() || !projects.is_empty(),
            "--url is for .side tests; Capybara's site is its `app_host`"
        );
        let mut runners: Vec<Box<dyn Runner>> = Vec::new();
        for project in &projects {
            runners.push(Box::new(SideRunner::open(
                Path::new(project),
                self.side_options(),
            )?));
        }
        let suites = self.suites(ruby_tests)?;
        if let Some(store) = recorded {
            let projects = projects
                .iter()
                .map(|project| source::relative(Path::new(project)));
            for path in projects.chain(suites.iter().flat_map(Suite::paths)) {
                store.require(&path)?;
            }
        }
        for suite in suites {
            if capybara::install(&suite, &self.captures())? {
                output::note(&format!("wrote {}", suite.support.display()));
            }
            runners.push(Box::new(CapybaraRunner::new(suite)));
        }
        Ok(runners)
    }

    pub fn captures(&self) -> PathBuf {
        self.recordings.join("captures")
    }

    fn side_options(&self) -> side::Options {
        side::Options {
            driver: self.driver.settings(),
            url: self.url.clone(),
            wait: self.wait.map(Duration::from_secs),
        }
    }

    fn suites(&self, tests: Vec<String>) -> Result<Vec<Suite>> {
        let mut by_framework = BTreeMap::<_, Vec<_>>::new();
        for test in tests {
            by_framework
                .entry(Framework::of(&test)?)
                .or_default()
                .push(test);
        }
        ensure!(
            self.support.is_none() || by_framework.len() < 2,
            "--support names one framework's file; run each framework's tests by themselves"
        );
        let suite = |(framework, tests)| {
            let command = match framework {
                Framework::Cucumber => &self.cucumber,
                Framework::RSpec => &self.rspec,
                Framework::Minitest => &self.minitest,
            };
            Suite::new(
                framework,
                tests,
                command.as_deref(),
                self.support.as_deref(),
            )
        };
        by_framework.into_iter().map(suite).collect()
    }
}
