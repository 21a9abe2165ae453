//! `taiti evaluate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::json;

use super::{
    Outcome,
    options::Global,
    output::{self, Format},
    scores,
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    predict::Method,
    repo::workspace::Workspace,
    study::{
        Changes,
        corpus::{Clones, Corpus, PastTask, Protocol, project_name},
        evaluate::{
            self, Report, in_order_of_time,
            merges::{MergeReport, PastMerge},
            sprints::{self, SPRINT_SIZE, Sprint, SprintReport},
        },
        mine,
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
    /// A list of past tasks, as `taiti mine` writes it [default: this repository's newest tasks]
    corpus: Option<PathBuf>,

    /// The folder of the corpus's clones, named NAME or NAME.git
    #[arg(long, value_name = "DIR", requires = "corpus")]
    repos: Option<PathBuf>,

    /// Clone the repositories that DIR lacks
    #[arg(long, requires = "repos")]
    clone: bool,

    /// The methods to score [default: all]
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    method: Vec<Method>,

    /// How much of a task's work the prediction may read [default: the corpus's, or tests]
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
    #[arg(long)]
    sprints: bool,

    /// Score the chance that git stops instead, on the repositories' real merges
    #[arg(long, conflicts_with = "sprints")]
    merges: bool,
}

/// The corpus, with the folder of each of its repositories.
struct Study {
    corpus: Corpus,
    protocol: Protocol,
    clones: Vec<(String, PathBuf)>,
    limit: usize,
    global: Global,
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    let is_of_files = !arguments.sprints && !arguments.merges;
    let formats = [
        Format::Table,
        Format::Json,
        Format::Markdown,
        Format::Csv,
        Format::Svg,
    ];
    global
        .format
        .require(if is_of_files { &formats } else { &formats[..4] })?;
    let study = Study::new(arguments, global)?;
    match (arguments.sprints, arguments.merges) {
        (true, _) => study.sprints(),
        (_, true) => study.merges(),
        _ => study.files(arguments),
    }?;
    Ok(Outcome::Answered)
}

impl Study {
    fn new(arguments: &Arguments, global: Global) -> Result<Self> {
        let limit = arguments.limit.unwrap_or(if arguments.corpus.is_some() {
            usize::MAX
        } else {
            USUAL_LIMIT
        });
        let corpus = match &arguments.corpus {
            Some(path) => Corpus::read(path)?,
            None => own_past(arguments, global, limit)?,
        };
        let urls = corpus.repositories();
        let folders = find_clones(arguments, global, &corpus)?;
        let protocol = Protocol {
            known: arguments.known.unwrap_or(corpus.protocol.known),
            changes: arguments.changes.unwrap_or(corpus.protocol.changes),
            scope: arguments.scope.unwrap_or(corpus.protocol.scope),
        };
        Ok(Self {
            clones: urls.into_iter().map(str::to_owned).zip(folders).collect(),
            corpus,
            protocol,
            limit,
            global,
        })
    }

    /// One repository at a time, so that memory holds the facts of only one.
    fn each<'a>(
        &'a self,
        mut job: impl FnMut(&'a str, &Workspace, &[&PastTask]) -> Result<()>,
    ) -> Result<()> {
        self.clones.iter().try_for_each(|(url, folder)| {
            let workspace = Workspace::open(folder, self.global.store())
                .with_context(|| folder.display().to_string())?;
            job(
                url,
                &workspace,
                &self
                    .corpus
                    .tasks
                    .iter()
                    .filter(|it| it.repository == *url)
                    .take(self.limit)
                    .collect_vec(),
            )
        })
    }

    fn files(&self, arguments: &Arguments) -> Result<()> {
        let all = [Method::Ranked, Method::Testi, Method::Testidep];
        let methods = all
            .into_iter()
            .filter(|it| arguments.method.is_empty() || arguments.method.contains(it))
            .collect_vec();
        let (mut tasks, mut in_sample) = (Vec::new(), Vec::new());
        self.each(|url, workspace, own| {
            let progress = output::progress(own.len(), project_name(url));
            tasks.extend(evaluate::evaluate(
                workspace,
                own,
                self.protocol,
                &methods,
                || progress.inc(1),
            ));
            in_sample.extend(evaluate::is_in_sample(workspace).then_some(url));
            Ok(())
        })?;
        let report = Report::new(&tasks, |url| in_sample.contains(&url));
        let failure = |task: &evaluate::Scored| {
            Some(format!(
                "{} task {}: {}",
                project_name(&task.repository),
                task.id,
                task.error.as_ref()?
            ))
        };
        let diagnostics = tasks
            .iter()
            .filter_map(failure)
            .map(|it| Diagnostic::new(DiagnosticKind::NotAnalysed, it))
            .collect_vec();
        output::diagnostics(&diagnostics);
        let protocol = json!(self.protocol);
        let heading = ["known", "changes", "scope"]
            .iter()
            .map(|it| format!("--{it} {}", protocol[it].as_str().unwrap_or_default()))
            .join(" ");
        match self.global.format {
            Format::Json => {
                let mut document = json!(report);
                (
                    document["protocol"],
                    document["tasks"],
                    document["diagnostics"],
                ) = (protocol, json!(tasks), json!(diagnostics));
                output::json(&document)
            }
            Format::Csv => output::text(&scores::csv(&tasks)),
            Format::Svg => output::text(&scores::plot(&report, &heading)?),
            format => {
                let place = if arguments.corpus.is_some() {
                    "On this corpus"
                } else {
                    "In this repository"
                };
                output::text(&format!(
                    "Protocol: {heading}\n\n{}{}",
                    scores::tables(&report, format),
                    scores::conclusion(&report, place)
                ))
            }
        }
    }

    fn sprints(&self) -> Result<()> {
        let (mut judged, mut diagnostics) = (Vec::new(), Vec::new());
        self.each(|url, workspace, own| {
            let sprints = sprints::cut(workspace, own);
            let progress = output::progress(sprints.len(), project_name(url));
            let judge = |tasks: &Vec<&PastTask>| {
                Sprint::replay(workspace, tasks)?
                    .judge(workspace, self.protocol.scope)
                    .inspect(|_| progress.inc(1))
            };
            let results = sprints.par_iter().map(judge).collect();
            judged.extend(
                keep(results, url, workspace, &mut diagnostics)
                    .into_iter()
                    .map(|it| (project_name(url).to_owned(), it)),
            );
            Ok(())
        })?;
        output::diagnostics(&diagnostics);
        ensure!(
            !judged.is_empty(),
            "a sprint needs {SPRINT_SIZE} past tasks of one repository, and there are too few"
        );
        let reports = SprintReport::by_project(&judged);
        match self.global.format {
            Format::Json => output::json(
                &json!({ "scope": self.protocol.scope, "sprints": reports, "diagnostics": diagnostics }),
            ),
            format => output::text(&scores::sprint_table(&reports).render(format)),
        }
    }

    fn merges(&self) -> Result<()> {
        let (mut judged, mut diagnostics) = (Vec::new(), Vec::new());
        self.each(|url, workspace, _| {
            let merges = PastMerge::among(
                &mine::mine(workspace, workspace.main_tip()?, mine::Options::default())?,
                self.limit,
            );
            let progress = output::progress(merges.len(), project_name(url));
            let results = in_order_of_time(
                &merges,
                |it| it.time,
                |it| it.judge(workspace).inspect(|_| progress.inc(1)),
            );
            judged.extend(keep(results, url, workspace, &mut diagnostics));
            Ok(())
        })?;
        output::diagnostics(&diagnostics);
        ensure!(
            !judged.is_empty(),
            "no merge has scenarios and application files on both sides, so there is nothing to score; \
             try --sprints"
        );
        let report = MergeReport::new(&judged);
        match self.global.format {
            Format::Json => output::json(&json!({ "merges": report, "diagnostics": diagnostics })),
            format => output::text(&scores::merge_table(&report).render(format)),
        }
    }
}

/// This repository's newest tasks.
fn own_past(arguments: &Arguments, global: Global, limit: usize) -> Result<Corpus> {
    let workspace = Workspace::open(Path::new("."), global.store())?;
    let options = mine::Options {
        limit: Some(limit),
        own_work: true,
        changes: arguments.changes.unwrap_or_default(),
        since: None,
    };
    let tasks =
        mine::mine(&workspace, workspace.main_tip()?, options)?.past_tasks(&workspace.repo.url());
    let hint = workspace.repo.shallow_hint();
    ensure!(
        !tasks.is_empty(),
        "no past task here changes both scenarios and application files, so there is nothing \
         to score; `taiti mine` says what was dropped{hint}"
    );
    Ok(Corpus {
        tasks,
        ..Corpus::default()
    })
}

/// The folder of each of the corpus's repositories.
fn find_clones(arguments: &Arguments, global: Global, corpus: &Corpus) -> Result<Vec<PathBuf>> {
    let urls = corpus.repositories();
    let Some(clones) = arguments.repos.as_deref().map(Clones) else {
        let has_a_task = |it: &Workspace| {
            corpus
                .tasks
                .iter()
                .any(|task| it.repo.find(&task.tip).is_some())
        };
        ensure!(
            urls.len() == 1 && global.workspace().is_ok_and(has_a_task),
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
    clones.require(&urls)?;
    Ok(urls.iter().filter_map(|url| clones.find(url)).collect())
}

/// The results that there are, with a diagnostic for each failure and for a project that the model knows.
fn keep<T>(
    results: Vec<Result<T>>,
    url: &str,
    workspace: &Workspace,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<T> {
    let name = project_name(url);
    let (kept, failures): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
    diagnostics.extend(
        failures.iter().map(|error| {
            Diagnostic::new(DiagnosticKind::NotAnalysed, format!("{name}: {error:#}"))
        }),
    );
    if !kept.is_empty() && evaluate::is_in_sample(workspace) {
        diagnostics.push(Diagnostic::new(
            DiagnosticKind::InSample,
            format!("the model was trained on {name}, so its scores there are in-sample"),
        ));
    }
    kept
}
