//! `taiti locators`: record, repair and evaluate.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use itertools::Itertools;
use serde_json::json;

use super::{
    Outcome,
    driver::DriverOptions,
    output::{self, Format, Table},
};
use crate::{
    locators::{
        cucumber::{self, Captures, CucumberRunner},
        edit, evaluate,
        matching::Method,
        record,
        recording::Store,
        repair::{self, Report, Status},
        run::Runner,
        side::{self, SideRunner},
        source,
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
    /// Run tests on the working version, and store the elements that they use
    #[command(after_help = "\
Examples:
  taiti locators record shop.side --url http://localhost:3000
  taiti locators record features
  taiti locators record features/login.feature:12 --cucumber 'bin/cucumber -p browser'")]
    Record(Tests),

    /// Run them on the new version, and propose edits to the locators that broke
    #[command(after_help = "\
Examples:
  taiti locators repair shop.side --url http://localhost:3000 > locators.diff
  taiti locators repair features --write
  taiti locators repair --captures      # from the pages that a failed run of Cucumber saved

The exit status is 0 if the edits are all that the tests need, and 1 if not.")]
    Repair(Repair),

    /// Score both methods on labelled pairs of old and new elements
    #[command(after_help = "\
Examples:
  taiti locators evaluate pages.jsonl
  taiti locators evaluate pages.jsonl --fit weights.json")]
    Evaluate {
        /// One site a line: {"site", "candidates": [element], "cases": [{"old": element, "answer": index}]}
        file: PathBuf,

        /// Also score the default leaving one site out at a time, and write the weights fitted to all
        #[arg(long, value_name = "FILE")]
        fit: Option<PathBuf>,
    },
}

#[derive(Args)]
struct Tests {
    /// Selenium IDE .side files, and Cucumber's feature files, FILE:LINE or folders [default: features]
    #[arg(value_name = "TEST")]
    tests: Vec<String>,

    /// Where recordings, captures and the report are kept
    #[arg(long, value_name = "DIR", default_value = ".taiti/locators")]
    recordings: PathBuf,

    /// The site for .side tests, in place of the project's own
    #[arg(long, value_parser = site)]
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

#[derive(Args)]
struct Repair {
    /// Apply the edits, and do not print them
    #[arg(long)]
    write: bool,

    /// How to rank a page's elements
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    method: Method,

    /// Run nothing, and read the pages that Cucumber saved when finders failed
    #[arg(long, conflicts_with = "tests")]
    captures: bool,

    #[command(flatten)]
    tests: Tests,
}

fn site(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|it| ["http", "https", "file"].contains(&it.scheme()));
    url.ok_or("expected an address like http://localhost:3000")
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    match arguments.command {
        Command::Record(tests) => run_record(&tests, format),
        Command::Repair(arguments) => run_repair(&arguments, format),
        Command::Evaluate { file, fit } => run_evaluate(&file, fit.as_deref(), format),
    }
}

impl Tests {
    /// With `recorded`, refuses a file that it has no recording of.
    fn runners(&self, recorded: Option<&Store>) -> Result<Vec<Box<dyn Runner>>> {
        let tests = if self.tests.is_empty() { vec!["features".into()] } else { self.tests.clone() };
        let (sides, features): (Vec<_>, Vec<_>) =
            tests.into_iter().unique().partition(|it| it.to_lowercase().ends_with(".side"));
        let options = side::Options {
            driver: self.driver.settings(),
            url: self.url.clone(),
            wait: Duration::from_secs(self.wait),
        };
        let mut runners: Vec<Box<dyn Runner>> = Vec::new();
        for path in sides {
            let runner = SideRunner::open(Path::new(&path), options.clone())?;
            recorded.map(|store| store.require(runner.path())).transpose()?;
            runners.push(Box::new(runner));
        }
        let Some(first) = features.first() else { return Ok(runners) };
        ensure!(
            self.url.is_none() || !runners.is_empty(),
            "--url is for .side tests; Cucumber's site is Capybara's `app_host`"
        );
        for feature in features.iter().map(|it| without_lines(it)) {
            ensure!(
                feature.is_dir()
                    || (feature.is_file() && feature.extension().is_some_and(|it| it == "feature")),
                "{} is no test; name a .side file, a .feature file or a folder of features",
                feature.display()
            );
            recorded.map(|store| store.require(&source::relative(feature))).transpose()?;
        }
        let support = self.support.clone().unwrap_or_else(|| cucumber::support_path(without_lines(first)));
        if cucumber::install(&support, &self.captures())? {
            output::note(&format!("wrote {}", support.display()));
        }
        let usual = if Path::new("Gemfile").is_file() { "bundle exec cucumber" } else { "cucumber" };
        let command = shlex::split(self.cucumber.as_deref().unwrap_or(usual));
        let command = command.ok_or_else(|| anyhow::anyhow!("--cucumber has a quote that is not closed"))?;
        runners.push(Box::new(CucumberRunner::new(command, features)));
        Ok(runners)
    }

    fn captures(&self) -> PathBuf {
        self.recordings.join("captures")
    }
}

/// The file in `FILE:12:20`.
fn without_lines(mut test: &str) -> &Path {
    while let Some((file, _)) = test.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok()) {
        test = file;
    }
    Path::new(test)
}

fn run_record(tests: &Tests, format: Format) -> Result<Outcome> {
    format.require(&[Format::Table, Format::Json, Format::Markdown, Format::Csv])?;
    let summary = record::record(&mut tests.runners(None)?, &mut Store::new(&tests.recordings))?;
    output::diagnostics(&summary.diagnostics);
    if format == Format::Json {
        output::json(&summary)?;
    } else {
        let mut table = Table::new(["test", "place", "result", "locators"]);
        for it in &summary.tests {
            let result = if it.passed { "recorded" } else { "failed" };
            table.row([
                &it.test.name,
                &format!("{}:{}", it.test.path, it.test.line),
                result,
                &it.locators.to_string(),
            ]);
        }
        output::text(&table.render(format))?;
    }
    Ok(if summary.tests.iter().all(|it| it.passed) { Outcome::Answered } else { Outcome::Failed })
}

fn run_repair(arguments: &Repair, format: Format) -> Result<Outcome> {
    format.require(&[Format::Table, Format::Json, Format::Html])?;
    let tests = &arguments.tests;
    let mut store = Store::new(&tests.recordings);
    let mut runners: Vec<Box<dyn Runner>> = match arguments.captures {
        true => vec![Box::new(Captures::open(&tests.captures())?)],
        false => tests.runners(Some(&store))?,
    };
    let report = repair::repair(&mut runners, &mut store, arguments.method)?;
    output::diagnostics(&report.diagnostics);
    let (edits, html, page) = (report.edits(), report.html()?, tests.recordings.join("report.html"));
    edit::save(&page, &html)?;
    explain(&report, &page);
    if arguments.write && !edits.is_empty() {
        report.write(&mut store)?;
        output::note(&format!("edited {}", edits.iter().map(|it| &it.file.path).unique().join(", ")));
    }
    match format {
        Format::Json => {
            let Report { tests, findings, diagnostics } = &report;
            output::json(
                &json!({"tests": tests, "findings": findings, "diff": edit::diff(&edits), "diagnostics": diagnostics}),
            )?;
        }
        Format::Html => output::text(&html)?,
        _ if arguments.write || edits.is_empty() => {}
        _ => output::patch(&edit::diff(&edits))?,
    }
    Ok(if report.is_settled() { Outcome::Answered } else { Outcome::Failed })
}

fn explain(report: &Report, page: &Path) {
    for finding in &report.findings {
        let mut text = format!("{}:{}: {}", finding.path, finding.line, finding.headline());
        if finding.status == Status::Declined {
            text += &format!("\n  was   {}", finding.element);
            for it in &finding.candidates {
                let agreed = if it.agreed.is_empty() { "nothing".into() } else { it.agreed.join(", ") };
                text += &format!("\n  {:.2}  {}; agrees in {agreed}", it.score, it.element);
            }
        }
        output::note(&text);
    }
    for it in &report.tests {
        if let Some(failure) = &it.failure {
            output::note(&format!(
                "{}:{}: \"{}\" still fails: {failure}",
                it.test.path, it.test.line, it.test.name
            ));
        }
    }
    match report.findings.is_empty() {
        true => output::note("no recorded locator is broken"),
        false => output::note(&format!("the pictures are in {}", page.display())),
    }
}

fn run_evaluate(file: &Path, fit: Option<&Path>, format: Format) -> Result<Outcome> {
    format.require(&[Format::Table, Format::Json, Format::Markdown, Format::Csv])?;
    let sites = evaluate::parse(&text::read(file)?, &file.display().to_string())?;
    let (evaluation, model) = evaluate::evaluate(&sites, fit.is_some())?;
    if let (Some(path), Some(model)) = (fit, model) {
        edit::save(path, &(output::to_json(&model)? + "\n"))?;
    }
    if format == Format::Json {
        return output::json(&evaluation).map(|()| Outcome::Answered);
    }
    let share = |part: usize, whole: usize| match whole {
        0 => "-".into(),
        _ => format!("{part} ({:.1}%)", 100.0 * part as f64 / whole as f64),
    };
    let mut table = Table::new([
        "method",
        "cases",
        "first",
        "top five",
        "accepted",
        "wrong",
        "elsewhere",
        "declined when gone",
    ]);
    for it in &evaluation.summaries {
        let of_all = |count| share(count, it.cases);
        let [wrong, elsewhere] =
            [it.accepted_wrong, it.accepted_elsewhere].map(|count| share(count, it.accepted));
        table.row([
            it.method.into(),
            it.cases.to_string(),
            of_all(it.first),
            of_all(it.top_five),
            of_all(it.accepted),
            wrong,
            elsewhere,
            of_all(it.declined_when_gone),
        ]);
    }
    output::text(&table.render(format)).map(|()| Outcome::Answered)
}
