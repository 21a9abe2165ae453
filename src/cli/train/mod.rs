//! `taiti train`, which is built only with the `train` feature.

mod pages;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Args;
use itertools::Itertools;

use super::{Outcome, options::Global, output, scores};
use crate::{
    base::text,
    repo::{cache::Store, workspace::Workspace},
    study::{
        corpus::{Clones, Corpus, project_name},
        evaluate::Report,
        train::{self, Project, Set, StudySprint},
    },
    task::Scope,
};

#[derive(Args)]
#[command(
    after_help = "Run it at the top of taiti's own checkout. It writes src/predict/model/model.bin and evaluation/."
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

pub fn run(arguments: &Arguments, _: Global) -> Result<Outcome> {
    let projects = read_projects(arguments)?;
    let progress = output::progress(projects.len() + 1, "training");
    let (model, held_out) = train::train(&projects, || progress.inc(1))?;
    write("src/predict/model/model.bin", postcard::to_stdvec(&model)?)?;

    let lessons = projects.iter().flat_map(Project::lessons).count();
    write(
        "evaluation/ranked.md",
        pages::files(&held_out, lessons, projects.len()),
    )?;
    write("evaluation/conflicts.md", pages::pairs(&held_out))?;
    let real_use = [(Scope::App, Set::Study), (Scope::All, Set::Recent)];
    for ((scope, set), name) in real_use.into_iter().zip(["conflict-study", "recent"]) {
        let report = Report::new(&held_out.tasks[scope as usize][&set], |_| false);
        write(
            &format!("evaluation/{name}.svg"),
            scores::plot(
                &report,
                &format!("corpus/{name}.json, leaving one project out"),
            )?,
        )?;
    }
    if arguments.ablate {
        write(
            "evaluation/ablation.md",
            pages::ablation(&train::ablate(&projects)?),
        )?;
    }
    Ok(Outcome::Answered)
}

fn read_projects(arguments: &Arguments) -> Result<Vec<Project>> {
    let listing = text::read(Path::new("corpus/training.txt"))?;
    let urls = listing
        .lines()
        .filter(|line| !line.starts_with('#'))
        .collect_vec();
    let corpus = |name| {
        anyhow::Ok((
            name,
            Corpus::read(Path::new(&format!("corpus/{name}.json")))?,
        ))
    };
    let corpora: Vec<_> = ["paper-60", "conflict-study", "recent"]
        .into_iter()
        .map(corpus)
        .try_collect()?;
    let sprints = arguments
        .sprints
        .as_deref()
        .map_or(Ok(Vec::new()), StudySprint::read)?;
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
    urls.iter()
        .filter_map(|url| Some((url, clones.find(url)?)))
        .map(read)
        .collect()
}

fn write(path: &str, content: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, content)
        .with_context(|| format!("cannot write {path}"))
        .inspect(|()| output::note(&format!("wrote {path}")))
}
