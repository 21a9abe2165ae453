//! `taiti train` and `taiti results`, which are built only with the `train` feature.

mod pages;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Args;
use itertools::Itertools;

use super::{
    Outcome,
    options::ModelOptions,
    output::{self, Format},
};
use crate::{
    repo::{cache::Store, workspace::Workspace},
    study::{
        corpus::Clones,
        results::HeldOut,
        train::{ABLATIONS, Folds, Listed, Project},
    },
};

/// Each held-out model leaves out one in this many projects.
const FOLDS: usize = 4;
/// Choosing and ablating fit many models, so they take fewer folds.
const QUICK_FOLDS: usize = 2;

#[derive(Args)]
#[command(
    after_help = "Run it at the top of taiti's own checkout. It writes src/predict/model/model.bin, and \
    models that each leave some projects out to target/held-out/."
)]
pub struct Train {
    /// The folder of the mirror clones of corpus/training.txt
    #[arg(long, value_name = "DIR")]
    repos: PathBuf,

    /// Only print scores on the projects that are for choosing signals and settings
    #[arg(long)]
    choose: bool,

    /// Also write evaluation/ablation.md, by training on those projects without each kind of signal
    #[arg(long, conflicts_with = "choose")]
    ablate: bool,
}

#[derive(Args)]
#[command(
    after_help = "Run it at the top of taiti's own checkout, with a --model for each file in target/held-out/."
)]
pub struct Results {
    /// The folder of the mirror clones of corpus/training.txt
    #[arg(long, value_name = "DIR")]
    repos: PathBuf,

    /// A file of replayed sprints, one a line
    #[arg(long, value_name = "FILE")]
    sprints: PathBuf,

    #[command(flatten)]
    models: ModelOptions,
}

pub fn train(arguments: &Train) -> Result<Outcome> {
    let mut listed = read_list()?;
    listed.retain(|project| project.is_for_choosing || !arguments.choose);
    let projects = read_projects(&listed, &arguments.repos)?;
    if arguments.choose {
        let scores = Folds::fit(&projects, QUICK_FOLDS, &[], false)?.scores();
        output::text(&pages::lesson_table(&scores).render(Format::Table))?;
        return Ok(Outcome::Answered);
    }
    write_models(&projects)?;
    if arguments.ablate {
        let for_choosing = projects
            .into_iter()
            .zip(listed)
            .filter(|(_, listed)| listed.is_for_choosing);
        let projects = for_choosing.map(|(project, _)| project).collect_vec();
        let score = |(name, topics)| {
            anyhow::Ok((
                name,
                Folds::fit(&projects, QUICK_FOLDS, topics, true)?.scores(),
            ))
        };
        let results: Vec<_> = ABLATIONS.into_iter().map(score).try_collect()?;
        write("evaluation/ablation.md", pages::ablation(&results))?;
    }
    Ok(Outcome::Answered)
}

fn write_models(projects: &[Project]) -> Result<()> {
    let mut folds = Folds::fit(projects, FOLDS, &[], false)?;
    let model = folds.finish()?.to_bytes()?;
    write(
        "evaluation/training.md",
        pages::training(projects, &folds.scores(), &model),
    )?;
    write("src/predict/model/model.bin", model)?;
    fs::create_dir_all("target/held-out")?;
    for (number, model) in (1..).zip(&folds.models) {
        write(&format!("target/held-out/{number}.bin"), model.to_bytes()?)?;
    }
    Ok(())
}

pub fn results(arguments: &Results) -> Result<Outcome> {
    let held_out = HeldOut {
        clones: Clones(&arguments.repos),
        models: arguments.models.all(),
        progress: &output::steps,
    };
    pages::write_everyday(&held_out, &read_list()?)?;
    pages::write_cucumber(&held_out, &arguments.sprints)?;
    Ok(Outcome::Answered)
}

fn read_list() -> Result<Vec<Listed>> {
    Listed::read_all(Path::new("corpus/training.txt"))
}

fn read_projects(listed: &[Listed], repos: &Path) -> Result<Vec<Project>> {
    let folders = Clones(repos).require(
        &listed
            .iter()
            .map(|project| project.url.as_str())
            .collect_vec(),
    )?;
    let read = |(listed, folder): (&Listed, PathBuf)| {
        let project = Project::read(
            &Workspace::open(&folder, Store::default())?,
            listed,
            &output::steps,
        )?;
        let (name, failures) = (project.name(), project.failures());
        output::note(&format!(
            "{name}: {} samples, and {} that failed",
            project.sample_count(),
            failures.len()
        ));
        failures
            .iter()
            .take(3)
            .for_each(|why| output::note(&format!("{name}: {why}")));
        Ok(project)
    };
    listed.iter().zip(folders).map(read).collect()
}

fn write(path: &str, content: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, content).with_context(|| format!("cannot write {path}"))?;
    output::note(&format!("wrote {path}"));
    Ok(())
}
