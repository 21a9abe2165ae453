//! `taiti train`, which is built only with the `train` feature.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Args;
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Outcome,
    options::Global,
    output::{self, Format, Table},
    scores::{self, section},
};
use crate::{
    cache::Store,
    corpus::{Clones, Corpus, project_name},
    evaluate::{Predictor, Report, Scored, in_order_of_time, merges::MergeReport, sprints::SprintReport},
    signals::Topic,
    task::Scope,
    text,
    train::{self, HeldOut, Project, Rehearsal, Set, StudySprint},
    workspace::Workspace,
};

#[derive(Args)]
#[command(
    after_help = "Run it at the top of taiti's own checkout. It writes src/model/model.bin and evaluation/."
)]
pub struct Arguments {
    /// The folder of the development projects' clones
    #[arg(long, value_name = "DIR")]
    repos: PathBuf,

    /// Also score on this file of replayed sprints, one a line
    #[arg(long, value_name = "FILE")]
    sprints: Option<PathBuf>,

    /// Also retrain without each kind of signal
    #[arg(long)]
    ablate: bool,
}

const HEADER: &str = "<!-- Written by `taiti train`; see README.md in this folder. -->";

const ROWS: [(&str, &str, Set, Scope); 11] = [
    ("Conflict study", "tests, application files", Set::Study, Scope::App),
    ("Conflict study", "scenarios alone", Set::StudyScenarios, Scope::App),
    ("Conflict study", "tests, history withheld", Set::StudyNoHistory, Scope::App),
    ("Conflict study", "tests, all files", Set::Study, Scope::All),
    ("The paper's 60", "the paper's protocol", Set::Paper, Scope::App),
    ("The paper's 60", "tests, net changes", Set::PaperRealUse, Scope::App),
    ("Sprints", "Gherkin at the sprint's base, application files", Set::StudySprint, Scope::App),
    ("Sprints", "Gherkin at the sprint's base, all files", Set::StudySprint, Scope::All),
    ("Recent", "tests, application files", Set::Recent, Scope::App),
    ("Recent", "tests, all files", Set::Recent, Scope::All),
    ("Recent", "commit subjects as a ticket, all files", Set::RecentTicket, Scope::All),
];

pub fn run(arguments: &Arguments, _: Global) -> Result<Outcome> {
    let projects = read_projects(arguments)?;
    // The first fold leaves nothing out, and gives the model that ships.
    let folds = [None].into_iter().chain(projects.iter().map(Some)).collect_vec();
    let progress = output::progress(folds.len(), "training");
    let fit = |left_out: &Option<&Project>| {
        let seen = projects
            .iter()
            .filter(|it| left_out.is_none_or(|left_out| left_out.name != it.name))
            .collect_vec();
        train::fit_files(&seen).inspect(|_| progress.inc(1))
    };
    let mut models: Vec<_> = in_order_of_time(&folds, |_| 0, fit).into_iter().try_collect()?;
    let rehearsals: Vec<_> = projects
        .par_iter()
        .zip(&models[1..])
        .map(|(project, model)| Rehearsal::new(project, model))
        .collect();
    models.par_iter_mut().for_each(|model| model.pairs = train::fit_pairs(model, &rehearsals));
    write("src/model/model.bin", postcard::to_stdvec(&models[0])?)?;

    let mut held_out = HeldOut::default();
    projects.iter().zip(&models[1..]).for_each(|(project, model)| held_out.add(project, model));
    let lessons = projects.iter().flat_map(Project::lessons).count();
    write("evaluation/ranked.md", files_page(&held_out, lessons, projects.len()))?;
    write("evaluation/conflicts.md", pairs_page(&held_out))?;
    let real_use = [(Scope::App, Set::Study), (Scope::All, Set::Recent)];
    for ((scope, set), name) in real_use.into_iter().zip(["conflict-study", "recent"]) {
        let report = Report::new(&held_out.tasks[scope as usize][&set], |_| false);
        write(
            &format!("evaluation/{name}.svg"),
            scores::plot(&report, &format!("corpus/{name}.json, leaving one project out"))?,
        )?;
    }
    if arguments.ablate {
        write("evaluation/ablation.md", ablation_page(&projects)?)?;
    }
    Ok(Outcome::Answered)
}

fn read_projects(arguments: &Arguments) -> Result<Vec<Project>> {
    let listing = text::read(Path::new("corpus/training.txt"))?;
    let urls = listing.lines().filter(|line| !line.starts_with('#')).collect_vec();
    let corpus = |name| anyhow::Ok((name, Corpus::read(Path::new(&format!("corpus/{name}.json")))?));
    let corpora: Vec<_> = ["paper-60", "conflict-study", "recent"].into_iter().map(corpus).try_collect()?;
    let sprints = arguments.sprints.as_deref().map_or(Ok(Vec::new()), StudySprint::read)?;
    let clones = Clones(&arguments.repos);
    clones.require(&urls)?;
    let read = |(url, folder): (&&str, PathBuf)| {
        let progress = output::progress(0, project_name(url));
        Project::read(
            &Workspace::open(&folder, Store::default())?,
            project_name(url),
            &corpora,
            &sprints,
            |total| {
                progress.set_length(total as u64);
                progress.inc(1);
            },
        )
    };
    urls.iter().filter_map(|url| Some((url, clones.find(url)?))).map(read).collect()
}

fn write(path: &str, content: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, content)
        .with_context(|| format!("cannot write {path}"))
        .inspect(|()| output::note(&format!("wrote {path}")))
}

fn files_page(held_out: &HeldOut, lessons: usize, projects: usize) -> String {
    let mut scores = Table::new([
        "Tasks",
        "Known",
        "Scored",
        "Precision",
        "Recall",
        "F2",
        "Every file",
        "Random",
        "20 changed lately",
    ]);
    let mut ranks = Table::new(["Tasks", "Known", "Top 1", "Top 3", "Top 10", "Largest gap in a tenth"]);
    let mut by_project = Table::new(["Tasks", "Known", "F2 by project (tasks)"]);
    for (tasks, known, set, scope) in ROWS {
        let Some(all) = held_out.tasks[scope as usize].get(&set) else { continue };
        let with_tests = all.iter().filter(|it| it.has_tests).cloned().collect_vec();
        let subset =
            (set == Set::StudyScenarios).then_some(("scenarios alone, tasks that have one", &with_tests));
        for (known, all) in [(known, all)].into_iter().chain(subset) {
            let report = Report::new(all, |_| false);
            let (own, head) = (&report.summary[0], [tasks.to_owned(), known.to_owned()]);
            let baselines = Predictor::BASELINES.into_iter().filter_map(|it| Some(report.of(it)?.f2));
            let figures = [own.precision, own.recall, own.f2]
                .into_iter()
                .chain(baselines)
                .map(|it| format!("{:.3}", it.mean));
            scores.row(
                head.iter()
                    .cloned()
                    .chain([(all.len() - report.counts.nothing_in_scope).to_string()])
                    .chain(figures),
            );
            let gap = report
                .calibration
                .points()
                .map(|(said, happened)| (said - happened).abs())
                .fold(0.0, f64::max);
            let figures = report.hits.iter().map(|it| it.1).chain([gap]).map(|it| format!("{it:.2}"));
            ranks.row(head.iter().cloned().chain(figures));
            let projects = report
                .projects
                .iter()
                .map(|it| format!("{} {:.2} ({})", it.name, it.summary[0].f2.mean, it.tasks))
                .join(", ");
            by_project.row(head.into_iter().chain([projects]));
        }
    }
    format!(
        "{HEADER}\n# The ranked method, leaving one project out\n\nThe shipped model learned from {lessons} tasks of {projects} projects. \
         Each task below is scored by a model that never saw its project.\n\n{}{}\
         The gap is between the mean probability and the share of files that changed, in tenths of the range with at least 100 files.\n\n\
         ![Conflict study](conflict-study.svg)\n\n![Recent tasks](recent.svg)\n\n{}",
        section(Format::Markdown, "Means over tasks, with the F2 of each baseline", &scores),
        section(Format::Markdown, "How often the best files hold one that changed, and calibration", &ranks),
        section(Format::Markdown, "By project", &by_project),
    )
}

fn pairs_page(held_out: &HeldOut) -> String {
    let sprints = |scope: Scope, title| {
        let reports = SprintReport::by_project(&held_out.sprints[scope as usize]);
        section(Format::Markdown, title, &scores::sprint_table(&reports))
    };
    format!(
        "{HEADER}\n# Conflicts and plans, leaving one project out\n\n{}{}{}",
        sprints(Scope::App, "Sprints, application files"),
        sprints(Scope::All, "Sprints, all files"),
        section(
            Format::Markdown,
            "Real merges, predicted from the tests of both sides",
            &scores::merge_table(&MergeReport::new(&held_out.merges))
        ),
    )
}

/// Two folds and smaller forests, since it takes a model for each topic and fold.
fn ablation_page(projects: &[Project]) -> Result<String> {
    let halves: (Vec<_>, Vec<_>) = projects.iter().enumerate().partition_map(|(place, it)| {
        if place % 2 == 0 { itertools::Either::Left(it) } else { itertools::Either::Right(it) }
    });
    let topics = [None]
        .into_iter()
        .chain(
            crate::signals::Signal::ALL
                .iter()
                .map(|it| it.topic())
                .dedup()
                .filter(|&it| it != Topic::Prior)
                .map(Some),
        )
        .collect_vec();
    let f2 = |&without: &Option<Topic>| {
        let scored: Vec<Scored> =
            [train::ablate(&halves.0, &halves.1, without)?, train::ablate(&halves.1, &halves.0, without)?]
                .concat();
        anyhow::Ok(Report::new(&scored, |_| false).summary[0].f2.mean)
    };
    let results: Vec<_> = topics.par_iter().map(f2).collect::<Result<_>>()?;
    let mut table = Table::new(["Without", "F2", "Change"]);
    for (topic, f2) in topics.iter().zip(&results) {
        table.row([
            topic.map_or("nothing".to_owned(), |it| format!("{it:?}")),
            format!("{f2:.3}"),
            format!("{:+.3}", f2 - results[0]),
        ]);
    }
    Ok(format!(
        "{HEADER}\n# What each kind of signal adds\n\nMean F2 on the conflict study's application files. Half of the projects are scored by a smaller \
         model trained on the other half, and then the reverse, so the first row is below the figure in [ranked.md](ranked.md).\n\n{}",
        table.render(Format::Markdown)
    ))
}
