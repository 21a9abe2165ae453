//! `taiti mobile run`: runs a suite against an app, and reports.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::planning::Planning;
use crate::{
    base::{document, text},
    cli::{
        Outcome, destination,
        driver::{self, DriverOptions},
        output::{self, Format},
    },
    gui::{
        mobile::{
            augmented::Augmented,
            generate,
            report::Report,
            run::{self, Native, Run, Target, Timing, Web},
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
    #[arg(long, value_parser = page, required_unless_present = "capabilities", conflicts_with = "capabilities")]
    url: Option<Url>,

    /// The size of the emulated screen, in CSS pixels
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "360x640", conflicts_with = "capabilities")]
    screen: (u32, u32),

    /// Appium's capabilities for a native app, as YAML or JSON
    #[arg(long, value_name = "FILE", requires = "webdriver")]
    capabilities: Option<PathBuf>,

    /// Write a report with pictures
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// A screen has settled when it stays the same for this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "0.1")]
    settle: Duration,

    /// How long to watch each state for clocks and other things that change by themselves
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "1.2")]
    watch: Duration,

    /// The longest wait for an element, or for a screen to settle
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "4")]
    wait: Duration,

    #[command(flatten)]
    planning: Planning,

    #[command(flatten)]
    driver: DriverOptions,
}

impl Arguments {
    pub fn run(self, format: Format) -> Result<Outcome> {
        format.require(&[Format::Table, Format::Json, Format::Junit, Format::Html])?;
        let inputs = [&self.suite].into_iter().chain(&self.capabilities);
        destination::check(inputs, self.html.iter().chain(&self.junit))?;
        let (app, tests) = self.tests()?;
        run::require_locators(&app, &tests)?;
        let run = self.play(&app, &tests)?;
        self.report(&Report::new(&app, &run), format)?;
        match &run.error {
            Some(error) => Err(error.clone().into()),
            None if run.skipped_all(&app) => {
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
        let target: Result<Box<dyn Target>, _> = match (&self.url, &self.capabilities) {
            (Some(url), _) => {
                Web::open(&settings, url.clone(), self.screen).map(|it| Box::new(it) as _)
            }
            (None, Some(path)) => {
                let capabilities =
                    document::from_yaml(&text::read(path)?, &path.to_string_lossy())?;
                Native::open(&settings, capabilities).map(|it| Box::new(it) as _)
            }
            (None, None) => bail!("name the app with --url or --capabilities"),
        };
        let timing = Timing {
            settle: self.settle,
            watch: self.watch,
            wait: self.wait,
        };
        let progress = output::progress(tests.iter().map(Vec::len).sum(), "steps");
        Ok(match target {
            Ok(mut target) => run::run(app, tests, &mut *target, timing, &|| progress.inc(1)),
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

fn page(text: &str) -> Result<Url, &'static str> {
    let file = || Url::from_file_path(fs::canonicalize(text).ok()?).ok();
    driver::site(text)
        .ok()
        .or_else(file)
        .ok_or("expected an address like http://localhost:3000, or a file that exists")
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (100..=4000).contains(side));
    let size = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or("expected a size like 390x844, with sides from 100 to 4000")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected seconds, from 0.01 to 3600")
}
