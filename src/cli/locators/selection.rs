//! The options that say which tests to run and how, which `locators record` and `repair` share.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use itertools::Itertools;

use crate::{
    cli::{
        driver::{self, DriverOptions},
        output,
    },
    gui::{
        locators::{
            cucumber::{self, CucumberRunner},
            recording::Store,
            run::Runner,
            side::{self, SideRunner},
            source,
        },
        webdriver::Url,
    },
};

#[derive(Args)]
pub struct Selection {
    /// Selenium IDE .side files, and Cucumber's feature files, FILE:LINE or folders [default: features]
    #[arg(value_name = "TEST")]
    tests: Vec<String>,

    /// Where recordings, captures and the report are kept
    #[arg(long, value_name = "DIR", default_value = ".taiti/locators")]
    pub recordings: PathBuf,

    /// The site for .side tests, in place of the project's own
    #[arg(long, value_parser = driver::site)]
    url: Option<Url>,

    /// How long a .side test waits for an element
    #[arg(long, value_name = "SECONDS", default_value_t = 5, value_parser = clap::value_parser!(u64).range(..=600))]
    wait: u64,

    /// How to start Cucumber [default: `bundle exec cucumber` beside a Gemfile, or else `cucumber`]
    #[arg(long, value_name = "COMMAND")]
    cucumber: Option<String>,

    /// Where to write Cucumber's support file [default: support/taiti_locators.rb beside the features]
    #[arg(long, value_name = "FILE")]
    support: Option<PathBuf>,

    #[command(flatten)]
    driver: DriverOptions,
}

impl Selection {
    /// With `recorded`, refuses a file that it has no recording of.
    pub fn runners(&self, recorded: Option<&Store>) -> Result<Vec<Box<dyn Runner>>> {
        let tests = if self.tests.is_empty() {
            vec!["features".into()]
        } else {
            self.tests.clone()
        };
        let (sides, features): (Vec<_>, Vec<_>) = tests
            .into_iter()
            .unique()
            .partition(|test| test.to_lowercase().ends_with(".side"));
        ensure!(
            self.url.is_none() || !sides.is_empty(),
            "--url is for .side tests; Cucumber's site is Capybara's `app_host`"
        );
        let mut runners: Vec<Box<dyn Runner>> = Vec::new();
        for path in sides {
            runners.push(Box::new(self.side(Path::new(&path), recorded)?));
        }
        if !features.is_empty() {
            runners.push(Box::new(self.cucumber(features, recorded)?));
        }
        Ok(runners)
    }

    pub fn captures(&self) -> PathBuf {
        self.recordings.join("captures")
    }

    fn side(&self, path: &Path, recorded: Option<&Store>) -> Result<SideRunner> {
        let wait = Duration::from_secs(self.wait);
        let options = side::Options {
            driver: self.driver.settings(),
            url: self.url.clone(),
            wait,
        };
        let runner = SideRunner::open(path, options)?;
        recorded
            .map(|store| store.require(&source::relative(path)))
            .transpose()?;
        Ok(runner)
    }

    /// Also writes the support file, once nothing else is wrong.
    fn cucumber(&self, features: Vec<String>, recorded: Option<&Store>) -> Result<CucumberRunner> {
        for path in features.iter().map(|feature| without_lines(feature)) {
            ensure!(
                path.is_dir()
                    || (path.is_file() && path.extension().is_some_and(|it| it == "feature")),
                "{} is no test; name a .side file, a .feature file or a folder of features",
                path.display()
            );
            recorded
                .map(|store| store.require(&source::relative(path)))
                .transpose()?;
        }
        let usual = if Path::new("Gemfile").is_file() {
            "bundle exec cucumber"
        } else {
            "cucumber"
        };
        let command = shlex::split(self.cucumber.as_deref().unwrap_or(usual))
            .context("--cucumber has a quote that is not closed")?;
        let support = self
            .support
            .clone()
            .unwrap_or_else(|| cucumber::support_path(without_lines(&features[0])));
        if cucumber::install(&support, &self.captures())? {
            output::note(&format!("wrote {}", support.display()));
        }
        Ok(CucumberRunner::new(command, features))
    }
}

/// The file in `FILE:12:20`.
fn without_lines(mut test: &str) -> &Path {
    while let Some((file, _)) = test
        .rsplit_once(':')
        .filter(|(_, line)| line.parse::<u32>().is_ok())
    {
        test = file;
    }
    Path::new(test)
}
