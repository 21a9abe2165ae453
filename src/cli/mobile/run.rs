//! `taiti mobile run`: runs a suite against an app, and reports.

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::{
    handling::{self, Handling},
    planning::Planning,
};
use crate::{
    base::{document, text},
    cli::{
        Outcome, destination,
        driver::DriverOptions,
        output::{self, Format},
    },
    gui::{
        mobile::{
            augmented::Augmented,
            generate,
            inspection::Inspection,
            report::Report,
            run::{self, Native, Run, Target, Web},
            secrets::Secrets,
            suite,
            walk::Test,
        },
        webdriver::Url,
    },
};

#[derive(Args)]
pub struct Arguments {
    /// A saved suite, or a model to generate one from
    suite: PathBuf,

    /// The first page of a web app: an address, or an HTML file
    #[arg(long, value_parser = handling::page, required_unless_present = "capabilities", conflicts_with = "capabilities")]
    url: Option<Url>,

    /// Appium's capabilities for a native app, as YAML or JSON
    #[arg(
        long,
        value_name = "FILE",
        requires = "webdriver",
        conflicts_with = "screen"
    )]
    capabilities: Option<PathBuf>,

    /// Write a report with pictures
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Inspections not to make: script-errors, overflow, reach or blank
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = inspection)]
    without: Vec<Inspection>,

    /// How long to watch each state for clocks and other things that change by themselves
    #[arg(long, value_name = "SECONDS", value_parser = handling::seconds, default_value = "1.2")]
    watch: Duration,

    #[command(flatten)]
    handling: Handling,

    #[command(flatten)]
    planning: Planning,

    #[command(flatten)]
    driver: DriverOptions,
}

impl Arguments {
    pub fn run(self, format: Format) -> Result<Outcome> {
        let inputs = [&self.suite].into_iter().chain(&self.capabilities);
        destination::check(inputs, self.html.iter().chain(&self.junit))?;
        let (mut app, tests) = self.tests()?;
        app.model.exempt_everywhere(&self.without);
        run::require_locators(&app, &tests)?;
        let run = self.play(&app, &tests)?;
        self.report(&Report::new(&app, &run), format)?;
        match &run.error {
            Some(error) => Err(error.clone().into()),
            None if run.passed() && run.skipped_all(&app) => {
                bail!("nothing was tested: the target can do none of these features")
            }
            None if run.passed() => Ok(Outcome::Answered),
            None => Ok(Outcome::Failed),
        }
    }

    fn tests(&self) -> Result<(Augmented, Vec<Test>)> {
        let (source, path) = (text::read(&self.suite)?, self.suite.to_string_lossy());
        let (app, tests) = if let Some((app, tests)) = suite::parse(&source, &path)? {
            let is_plain = self.planning == Planning::default();
            ensure!(
                is_plain,
                "{path} is a finished suite; give options such as --features to `mobile generate`"
            );
            output::diagnostics(&app.diagnostics);
            (app, tests)
        } else {
            let app = self.planning.load(&source, &path)?;
            let plan = generate::generate(&app, &self.planning.options()?)?;
            (app, plan.tests)
        };
        ensure!(
            !tests.is_empty(),
            "{path}: there is nothing to run: no feature applies to a reachable state"
        );
        Ok((app, tests))
    }

    /// A driver that cannot be had gives a run too, so that CI gets its report.
    fn play(&self, app: &Augmented, tests: &[Test]) -> Result<Run> {
        let settings = self.driver.settings();
        let conditions = self
            .handling
            .conditions(self.watch, Secrets::of_model(&app.model)?);
        let target: Result<Box<dyn Target>, _> = match (&self.url, &self.capabilities) {
            (Some(url), _) => {
                Web::new(&settings, url.clone(), self.handling.screen).map(|web| Box::new(web) as _)
            }
            (None, Some(path)) => {
                let capabilities =
                    document::from_yaml(&text::read(path)?, &path.to_string_lossy())?;
                Ok(Box::new(Native::new(&settings, capabilities)))
            }
            (None, None) => bail!("name the app with --url or --capabilities"),
        };
        let progress = output::progress(tests.iter().map(Vec::len).sum(), "steps");
        Ok(match target {
            Ok(mut target) => run::run(app, tests, &mut *target, &conditions, &|| progress.inc(1)),
            Err(error) => Run {
                error: Some(error),
                ..Run::unstarted(tests)
            },
        })
    }

    fn report(&self, report: &Report, format: Format) -> Result<()> {
        match format {
            Format::Json => output::json(report)?,
            Format::Junit => output::text(&report.to_junit()?)?,
            Format::Html => output::text(&report.to_html()?)?,
            _ => output::text(&report.to_text())?,
        }
        self.junit
            .iter()
            .try_for_each(|path| destination::write(path, &report.to_junit()?))?;
        self.html
            .iter()
            .try_for_each(|path| destination::write(path, &report.to_html()?))
    }
}

fn inspection(name: &str) -> Result<Inspection, String> {
    let names = || Inspection::ALL.map(Inspection::name).join(", ");
    Inspection::called(name).ok_or_else(|| format!("choose from {}", names()))
}
