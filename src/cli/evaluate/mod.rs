//! `taiti evaluate`.

mod stages;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
#[cfg(feature = "train")]
pub use stages::stage_table;

use super::{
    Outcome,
    options::{Global, ModelOptions},
    output::{self, Format},
    scores,
    values::word,
};
use crate::{
    base::diagnostic::Diagnostic,
    predict::Method,
    study::{
        Changes, Stage, View,
        corpus::{Clones, Corpus, Protocol},
        evaluate::{
            FileScores, Study,
            concurrent::ConcurrentReport,
            merges::MergeReport,
            sprints::{Backlog, SprintReport},
        },
    },
    task::{Known, Scope},
};

/// How many of a repository's newest tasks are scored, unless the user says.
const USUAL_LIMIT: usize = 120;

#[derive(Args)]
#[command(after_help = "Examples:
  taiti evaluate                                   how far to trust taiti in this repository
  taiti evaluate --sprints
  taiti evaluate corpus/paper-60.json --repos ~/repos --clone")]
pub struct Arguments {
    /// A list of past tasks, as `taiti mine` writes it [default: this repository's newest pull requests]
    corpus: Option<PathBuf>,

    /// The folder of the corpus's clones, named NAME or NAME.git
    #[arg(long, value_name = "DIR", requires = "corpus")]
    repos: Option<PathBuf>,

    /// Clone the repositories that DIR lacks
    #[arg(long, requires = "repos")]
    clone: bool,

    /// Print the paper's tables for one protocol, in place of the stages; --method, --known and --changes imply this
    #[arg(long)]
    tables: bool,

    /// The methods to score [default: all]
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    method: Vec<Method>,

    /// How much of a task's work the prediction may read [default: the corpus's, or cucumber]
    #[arg(long, value_enum, ignore_case = true)]
    known: Option<Known>,

    /// What counts as changed by a task [default: the corpus's, or net]
    #[arg(long, value_enum, ignore_case = true)]
    changes: Option<Changes>,

    /// Which files are scored [default: the corpus's, or all]
    #[arg(long, value_enum, ignore_case = true)]
    scope: Option<Scope>,

    /// Score at most N tasks of each repository [default: all of a corpus, or the newest 120]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// Score `conflicts` and `plan` instead, on sprints of 12 consecutive tasks
    #[arg(long, group = "pairs")]
    sprints: bool,

    /// Score `conflicts` instead, on the first commits of pull requests that were open at the same time
    #[arg(long, group = "pairs")]
    concurrent: bool,

    /// Score the chance that git stops instead, on the repositories' real merges
    #[arg(long, group = "pairs")]
    merges: bool,

    #[command(flatten)]
    models: ModelOptions,
}

#[derive(Serialize)]
struct ProtocolDocument<'a> {
    protocol: Protocol,
    #[serde(flatten)]
    scores: &'a FileScores,
}

#[derive(Serialize)]
struct PairsDocument {
    scope: Scope,
    #[serde(flatten)]
    report: PairsReport,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum PairsReport {
    Sprints(Vec<SprintReport>),
    Concurrent(ConcurrentReport),
    Merges(MergeReport),
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    let is_of_pairs = arguments.sprints || arguments.concurrent || arguments.merges;
    if is_of_pairs {
        let without_plot = [Format::Table, Format::Json, Format::Markdown, Format::Csv];
        global.format.require(&without_plot)?;
    }
    let limit = arguments.limit.unwrap_or(if arguments.corpus.is_some() {
        usize::MAX
    } else {
        USUAL_LIMIT
    });
    let (corpus, protocol) = match &arguments.corpus {
        Some(path) => {
            let corpus = Corpus::read(path)?;
            let protocol = arguments.protocol(corpus.protocol);
            (corpus, protocol)
        }
        None => {
            let protocol = arguments.protocol(Protocol::OF_REPOSITORY);
            (
                Corpus::of_repository(global.workspace()?, protocol, limit)?,
                protocol,
            )
        }
    };
    let study = Study {
        clones: find_clones(arguments, global, &corpus)?,
        corpus,
        limit,
        models: &arguments.models.all(),
        use_cache: global.use_cache,
        progress: &output::steps,
    };
    if is_of_pairs {
        pairs(&study, protocol, arguments, global.format)?;
    } else if protocol.stages {
        let scores = study.files(
            &Stage::ALL.map(View::Stage),
            &[Method::Ranked],
            &[protocol.scope],
        )?;
        stages::print(
            &study.corpus,
            protocol,
            scores.into_iter().flatten().collect(),
            global.format,
        )?;
    } else {
        tables(&study, protocol, arguments, global.format)?;
    }
    Ok(Outcome::Answered)
}

impl Arguments {
    /// `usual` with whatever the options override.
    fn protocol(&self, usual: Protocol) -> Protocol {
        let asks_for_tables = self.tables
            || self.merges
            || !self.method.is_empty()
            || self.known.is_some()
            || self.changes.is_some();
        Protocol {
            known: self.known.unwrap_or(usual.known),
            changes: self.changes.unwrap_or(usual.changes),
            scope: self.scope.unwrap_or(usual.scope),
            stages: usual.stages && !asks_for_tables,
        }
    }
}

fn tables(
    study: &Study<'_>,
    protocol: Protocol,
    arguments: &Arguments,
    format: Format,
) -> Result<()> {
    let mut methods = vec![Method::Ranked, Method::Testi, Method::Testidep];
    methods.retain(|method| arguments.method.is_empty() || arguments.method.contains(method));
    let view = View::Protocol(protocol.known, protocol.changes);
    let scored = study
        .files(&[view], &methods, &[protocol.scope])?
        .remove(0)
        .remove(0);
    output::diagnostics(&scored.diagnostics);
    let heading = format!(
        "--known {} --changes {} --scope {}",
        word(protocol.known),
        word(protocol.changes),
        word(protocol.scope)
    );
    match format {
        Format::Json => output::json(&ProtocolDocument {
            protocol,
            scores: &scored,
        }),
        Format::Csv => output::text(&scores::csv(&[(None, &scored)])),
        Format::Svg => output::text(&scores::plot(&scored.report, &heading)?),
        format => {
            let place = if arguments.corpus.is_some() {
                "On this corpus"
            } else {
                "In this repository"
            };
            let (tables, conclusion) = (
                scores::tables(&scored.report, format),
                scores::conclusion(&scored, place),
            );
            output::text(&format!("Protocol: {heading}\n\n{tables}{conclusion}"))
        }
    }
}

fn pairs(
    study: &Study<'_>,
    protocol: Protocol,
    arguments: &Arguments,
    format: Format,
) -> Result<()> {
    let (scope, mut diagnostics) = (protocol.scope, Vec::new());
    let report = if arguments.sprints {
        let backlog = if protocol.stages {
            Backlog::Titles
        } else {
            Backlog::Gherkin
        };
        study
            .sprints(backlog, scope, &mut diagnostics)
            .map(PairsReport::Sprints)
    } else if arguments.concurrent {
        study
            .concurrent(scope, &mut diagnostics)
            .map(PairsReport::Concurrent)
    } else {
        study.merges(&mut diagnostics).map(PairsReport::Merges)
    };
    output::diagnostics(&diagnostics);
    let report = report?;
    if format == Format::Json {
        return output::json(&PairsDocument {
            scope,
            report,
            diagnostics,
        });
    }
    let table = match &report {
        PairsReport::Sprints(reports) => scores::sprint_table(reports),
        PairsReport::Concurrent(report) => scores::concurrent_table(report),
        PairsReport::Merges(report) => scores::merge_table(report),
    };
    output::text(&table.render(format))
}

/// The folder of each of the corpus's repositories.
fn find_clones(arguments: &Arguments, global: Global, corpus: &Corpus) -> Result<Vec<PathBuf>> {
    let urls = corpus.repositories();
    let Some(clones) = arguments.repos.as_deref().map(Clones) else {
        ensure!(
            global
                .workspace()
                .is_ok_and(|workspace| corpus.is_of(workspace)),
            "the corpus is not of this repository; name the folder of its clones with --repos DIR, and \
             add --clone to fetch them"
        );
        return Ok(vec![PathBuf::from(".")]);
    };
    for url in urls
        .iter()
        .filter(|url| arguments.clone && clones.find(url).is_none())
    {
        output::note(&format!("cloning {url}"));
        clones.clone(url)?;
    }
    clones.require(&urls)
}
