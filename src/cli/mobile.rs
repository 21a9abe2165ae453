//! `taiti mobile`: generates and runs GUI tests from a model of an app.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Subcommand, value_parser};
use indicatif::ProgressBar;
use itertools::Itertools;

use super::{
    Outcome,
    driver::DriverOptions,
    output::{self, Format, Table},
};
use crate::{
    mobile::{
        augmented::Augmented,
        feature,
        generate::{self, Algorithm, Cost, Plan, Prices},
        gherkin,
        model::{self, Model},
        report::Report,
        run::{self, Native, Run, Target, Timing, Web},
        suite::{self, Suite},
        walk::Test,
    },
    text,
    webdriver::Url,
};

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the cheapest suite that tries each feature on each screen
    #[command(after_help = "Examples:
  taiti mobile generate app.yml -o suite.json
  taiti mobile generate app.yml --features rotate,back --algorithm paper
  taiti mobile generate graphwalker.json --ignore-guards --max-steps 40
  taiti mobile generate app.yml --gherkin mobile_features
  taiti mobile generate app.yml --format dot | dot -Tsvg > app.svg")]
    Generate(Generate),

    /// Run a suite against a web app in Chromium, or a native app through Appium
    #[command(after_help = "Examples:
  taiti mobile run app.yml --url http://localhost:3000 --html report.html
  taiti mobile run suite.json --capabilities pixel.yml --webdriver http://127.0.0.1:4723 --junit mobile.xml

The exit status is 1 if a test fails, and 2 if the run could not be finished.")]
    Run(Box<Launch>),
}

#[derive(Args)]
struct Generate {
    /// A model: taiti's YAML, or GraphWalker's JSON
    model: PathBuf,

    /// Save the suite as JSON
    #[arg(short, long, visible_alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write the suite in DIR as Gherkin, with step definitions for Appium's Ruby client
    #[arg(long, value_name = "DIR")]
    gherkin: Option<PathBuf>,

    #[command(flatten)]
    planning: Planning,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Generation")]
struct Planning {
    /// The features to try: back, rotate, kill, pause, menu, zoom-in, zoom-out, scroll, or the
    /// model's own [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,

    /// How to find the suite [default: postman]
    #[arg(long, value_enum, ignore_case = true)]
    algorithm: Option<Algorithm>,

    /// The cost of a test [default: 1]
    #[arg(long, value_name = "COST")]
    alpha: Option<Cost>,

    /// The cost of a step [default: 1]
    #[arg(long, value_name = "COST")]
    beta: Option<Cost>,

    /// The most steps of one test
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_steps: Option<u32>,

    /// With `--algorithm paper`, do not take golden edges first
    #[arg(long, aliases = ["no-prioritization", "no-prioritise", "no-prioritize"])]
    no_prioritisation: bool,

    /// With `--algorithm paper`, do not end a test at its last golden edge
    #[arg(long, alias = "no-truncate")]
    no_truncation: bool,

    /// The state that the app starts in [default: the model's]
    #[arg(long, value_name = "STATE")]
    start: Option<String>,

    /// Take guarded actions as if their guards always held
    #[arg(long)]
    ignore_guards: bool,
}

#[derive(Args)]
struct Launch {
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

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    match arguments.command {
        Command::Generate(arguments) => arguments.run(format),
        Command::Run(arguments) => arguments.run(format),
    }
}

impl Planning {
    fn options(&self) -> Result<generate::Options> {
        let (algorithm, usual) = (self.algorithm.unwrap_or_default(), Prices::default());
        ensure!(
            algorithm == Algorithm::Paper || !(self.no_prioritisation || self.no_truncation),
            "--no-prioritisation and --no-truncation belong to `--algorithm paper`; add that"
        );
        Ok(generate::Options {
            algorithm,
            prices: Prices { test: self.alpha.unwrap_or(usual.test), step: self.beta.unwrap_or(usual.step) },
            max_steps: self.max_steps.map(|steps| steps as usize),
            prioritise: !self.no_prioritisation,
            truncate: !self.no_truncation,
        })
    }

    fn load(&self, source: &str, path: &str) -> Result<Augmented> {
        let options = model::Options { start: self.start.clone(), ignore_guards: self.ignore_guards };
        let (mut model, mut diagnostics) = Model::parse(source, path, &options)?;
        model.features = feature::select(&model.features, &self.features)?;
        let mut app = Augmented::new(model)?;
        diagnostics.append(&mut app.diagnostics);
        app.diagnostics = diagnostics;
        output::diagnostics(&app.diagnostics);
        Ok(app)
    }
}

impl Generate {
    fn run(self, format: Format) -> Result<Outcome> {
        format.require(&[Format::Table, Format::Json, Format::Markdown, Format::Csv, Format::Dot])?;
        let options = self.planning.options()?;
        check_outputs(&[&self.model], &[&self.output])?;
        let app = self.planning.load(&model::read(&self.model)?, &self.model.to_string_lossy())?;
        let plan = generate::generate(&app, &options)?;
        if let Some(folder) = &self.gherkin {
            write_gherkin(folder, &app, &plan.tests)?;
        }
        if let Some(path) = &self.output {
            write(path, &(output::to_json(&Suite::new(&app, &options, &plan))? + "\n"))?;
        }
        match format {
            Format::Json => output::json(&Suite::new(&app, &options, &plan))?,
            Format::Dot => output::text(&app.to_dot())?,
            Format::Table => output::text(&(listing(&app, &plan) + &*summary(&app, &plan)))?,
            Format::Markdown => {
                output::text(&(table(&app, &plan).render(format) + "\n" + &*summary(&app, &plan)))?
            }
            _ => output::text(&table(&app, &plan).render(format))?,
        }
        Ok(Outcome::Answered)
    }
}

/// Each test on a line, with its golden edges in brackets.
fn listing(app: &Augmented, plan: &Plan) -> String {
    let step = |&edge| {
        if app.is_golden(edge) { format!("[{}]", app.label(edge)) } else { app.label(edge).to_owned() }
    };
    (1..)
        .zip(&plan.tests)
        .map(|(number, test)| format!("Test {number}: {}\n", test.iter().map(step).format(", ")))
        .collect()
}

fn table(app: &Augmented, plan: &Plan) -> Table {
    let mut table = Table::new(["test", "step", "kind", "name", "from", "to"]);
    for (test, edges) in (1..).zip(&plan.tests) {
        for (step, &edge) in (1..).zip(edges) {
            let kind = if app.is_golden(edge) { "feature" } else { "action" };
            let [from, to] = [app.source(edge), app.target(edge)].map(|state| &*app.state(state).name);
            table.row([&*format!("{test}"), &format!("{step}"), kind, app.label(edge), from, to]);
        }
    }
    table
}

fn summary(app: &Augmented, plan: &Plan) -> String {
    if plan.tests.is_empty() {
        return "No tests: none of these features applies to a reachable state.".into();
    }
    let count = |number: usize, noun| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let (tests, steps) =
        (count(plan.tests.len(), "test"), count(plan.tests.iter().map(Vec::len).sum(), "step"));
    let (golden, Plan { cost, lower_bound, .. }) = (count(app.golden_edges().len(), "golden edge"), plan);
    let verdict = if cost == lower_bound { " (optimal)" } else { "" };
    format!("\n{tests}, {steps}, {golden}. Cost {cost}, lower bound {lower_bound}{verdict}.")
}

fn write_gherkin(folder: &Path, app: &Augmented, tests: &[Test]) -> Result<()> {
    let files = gherkin::files(app, tests).map(|(name, content)| (folder.join(name), content));
    for (path, _) in files.iter().filter(|(path, _)| path.exists()) {
        let is_ours = text::read(path)?.starts_with(gherkin::MARK);
        ensure!(is_ours, "{} was not written by taiti; move it, or name another folder", path.display());
    }
    files.iter().try_for_each(|(path, content)| write(path, content))
}

impl Launch {
    fn run(self, format: Format) -> Result<Outcome> {
        format.require(&[Format::Table, Format::Json, Format::Junit, Format::Html])?;
        let inputs = [&self.suite].into_iter().chain(&self.capabilities).collect_vec();
        check_outputs(&inputs, &[&self.html, &self.junit])?;
        let (app, tests) = self.tests()?;
        run::require_locators(&app, &tests)?;
        let settings = self.driver.settings();
        let target: Result<Box<dyn Target>, _> = match (&self.url, &self.capabilities) {
            (Some(url), _) => Web::open(&settings, url.clone(), self.screen).map(|it| Box::new(it) as _),
            (None, Some(path)) => {
                let capabilities = text::from_yaml(&text::read(path)?, &path.to_string_lossy())?;
                Native::open(&settings, capabilities).map(|it| Box::new(it) as _)
            }
            (None, None) => bail!("name the app with --url or --capabilities"),
        };
        let progress = ProgressBar::new(tests.iter().map(|test| test.len() as u64).sum());
        let timing = Timing { settle: self.settle, watch: self.watch, wait: self.wait };
        let run = match target {
            Ok(mut target) => run::run(&app, &tests, &mut *target, timing, &|| progress.inc(1)),
            Err(error) => Run { error: Some(error), ..Run::unstarted(&tests) },
        };
        progress.finish_and_clear();

        let report = Report::new(&app, &run);
        match format {
            Format::Json => output::json(&report)?,
            Format::Junit => output::text(&report.to_junit()?)?,
            Format::Html => output::text(&report.to_html()?)?,
            _ => output::text(&report.to_text())?,
        }
        self.junit.iter().try_for_each(|path| write(path, &report.to_junit()?))?;
        self.html.iter().try_for_each(|path| write(path, &report.to_html()?))?;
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
        let (source, path) = (model::read(&self.suite)?, self.suite.to_string_lossy());
        let (app, tests) = if let Some(saved) = suite::parse(&source, &path)? {
            let is_plain = self.planning == Planning::default();
            ensure!(
                is_plain,
                "{path} is a finished suite; give options such as --features to `mobile generate`"
            );
            output::diagnostics(&saved.0.diagnostics);
            saved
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
}

/// Refuses, before any work, an output that would replace an input or another output.
fn check_outputs(inputs: &[&PathBuf], outputs: &[&Option<PathBuf>]) -> Result<()> {
    let identity = |path: &PathBuf| fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
    let mut taken = inputs.iter().map(|path| identity(path)).collect_vec();
    for path in outputs.iter().copied().flatten() {
        ensure!(!path.is_dir(), "{} is a folder; name a file to write", path.display());
        ensure!(!taken.contains(&identity(path)), "{} is named twice; write to another file", path.display());
        taken.push(identity(path));
    }
    Ok(())
}

fn write(path: &Path, content: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(path, content)).with_context(|| format!("cannot write {}", path.display()))
}

fn page(text: &str) -> Result<Url, &'static str> {
    let address = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "file"));
    let file = || Url::from_file_path(fs::canonicalize(text).ok()?).ok();
    address.or_else(file).ok_or("expected an address like http://localhost:3000, or a file that exists")
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (100..=4000).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or("expected a size like 390x844, with sides from 100 to 4000")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, from 0.01 to 3600")
}
