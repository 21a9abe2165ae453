//! Trains the model, and beside it models that each leave some projects out.

mod boost;
mod calibration;
mod files;
mod lessons;
mod pairs;
mod sample;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
pub use lessons::Lesson;
use lessons::Lessons;
use rayon::prelude::*;
use sample::Sample;

use super::{
    Progress,
    corpus::project_name,
    evaluate::{Report, Scored},
    mine,
};
use crate::{
    base::text,
    predict::{
        Ranking,
        model::{Model, TrainingProject},
        signals::Topic,
    },
    rails::layout::Area,
    repo::workspace::Workspace,
    task::Scope,
};

/// One line of the list of training projects.
pub struct Listed {
    pub url: String,
    /// The commit whose history is mined, so that a later clone gives the same model.
    pub tip: String,
    /// Whether signals and settings may be chosen by the scores on this project.
    pub is_for_choosing: bool,
}

/// All that one project gives to learn from.
pub struct Project {
    identity: TrainingProject,
    lessons: Lessons,
    /// The area of each file that both sides of a real merge changed, and whether git stopped there.
    shared_in_merges: Vec<(Area, bool)>,
}

/// The models that were each trained without one fold of the projects.
pub struct Folds<'a> {
    projects: &'a [Project],
    pub models: Vec<Model>,
    /// For each project, its samples as ranked by the model that never saw it.
    rankings: Vec<Vec<Ranking>>,
}

impl Listed {
    /// Reads lines of a URL, a commit, and `choosing` or `reporting`.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let listing = text::read(path)?;
        let lines = (1..)
            .zip(listing.lines().map(str::trim))
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let read = |(number, line): (usize, &str)| match line.split_whitespace().collect_array() {
            Some([url, tip, half @ ("choosing" | "reporting")]) => Ok(Self {
                url: url.to_owned(),
                tip: tip.to_owned(),
                is_for_choosing: half == "choosing",
            }),
            _ => bail!(
                "{}:{number}: expected a URL, a commit, and `choosing` or `reporting`",
                path.display()
            ),
        };
        lines.map(read).collect()
    }
}

impl Project {
    pub fn read(workspace: &Workspace, listed: &Listed, progress: &Progress) -> Result<Self> {
        /// The first commits of a project may be another's, as in a fork of a template.
        const SHARE_OF_HISTORY_SKIPPED: usize = 20;
        let name = project_name(&listed.url);
        let tip = workspace
            .repo
            .resolve(&listed.tip)
            .with_context(|| name.to_owned())?;
        let commits = mine::commits(workspace, tip, None)?;
        let early = &commits[commits.len() - 1 - commits.len() / SHARE_OF_HISTORY_SKIPPED];
        let mut lessons = Lessons::gather(workspace, tip, name, progress)?;
        let shared_in_merges = pairs::shared_in_merges(workspace, &commits, &mut lessons.failures)?;
        Ok(Self {
            identity: TrainingProject {
                name: name.to_owned(),
                early_commit: early.id.to_string(),
            },
            lessons,
            shared_in_merges,
        })
    }

    pub fn name(&self) -> &str {
        &self.identity.name
    }

    pub fn sample_count(&self) -> usize {
        self.lessons.samples.len()
    }

    /// Why each sample that could not be made could not.
    pub fn failures(&self) -> &[String] {
        &self.lessons.failures
    }

    fn samples_of_files(&self) -> Vec<&Sample> {
        self.lessons
            .samples
            .iter()
            .filter(|sample| sample.teaches_files)
            .collect()
    }
}

impl<'a> Folds<'a> {
    /// Deals the projects into `count` folds, and fits a model of files without each. `without`
    /// leaves some topics out, and `is_quick` fits smaller models.
    pub fn fit(
        projects: &'a [Project],
        count: usize,
        without: &[Topic],
        is_quick: bool,
    ) -> Result<Self> {
        let fit = |fold| {
            fit_files(
                &outside_fold(projects, fold, count)
                    .map(|(_, project)| project)
                    .collect_vec(),
                without,
                is_quick,
            )
        };
        let models: Vec<_> = (0..count)
            .into_par_iter()
            .with_max_len(1)
            .map(fit)
            .collect::<Result<_>>()?;
        Ok(Self {
            projects,
            rankings: rank(projects, &models),
            models,
        })
    }

    /// Calibrates each model and gives it its model of pairs, and trains the one that learns from
    /// every project.
    ///
    /// Both are learned from predictions by models that never saw their project, since that is all
    /// that they will have to go by in use.
    pub fn finish(&mut self) -> Result<Model> {
        let mut whole = fit_files(&self.projects.iter().collect_vec(), &[], false)?;
        let folds = 0..self.models.len();
        whole.calibration = calibration::fit(&self.ranked_outside(None));
        for fold in folds.clone() {
            self.models[fold].calibration = calibration::fit(&self.ranked_outside(Some(fold)));
        }
        self.rankings = rank(self.projects, &self.models);
        let pairs: Vec<_> = folds
            .into_par_iter()
            .map(|fold| pairs::fit(&self.ranked_outside(Some(fold))))
            .collect();
        for (model, pairs) in self.models.iter_mut().zip(pairs) {
            model.pairs = pairs;
        }
        whole.pairs = pairs::fit(&self.ranked_outside(None));
        Ok(whole)
    }

    /// The projects that are not in `fold`, each with the rankings of its samples.
    fn ranked_outside(&self, fold: Option<usize>) -> Vec<(&Project, &[Ranking])> {
        let all = self.projects.iter().zip(&self.rankings).enumerate();
        all.filter(|(index, _)| Some(index % self.models.len()) != fold)
            .map(|(_, (project, rankings))| (project, &rankings[..]))
            .collect()
    }

    /// The held-out scores on the mined samples, over all files, for each kind of lesson.
    pub fn scores(&self) -> BTreeMap<Lesson, Report> {
        let mut by_lesson: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (project, rankings) in self.projects.iter().zip(&self.rankings) {
            for (sample, ranking) in project.lessons.samples.iter().zip(rankings) {
                let mut scored = Scored::new(project.name(), "", None);
                scored.actual.clone_from(&sample.answer.files);
                scored.add_ranking(ranking, Scope::All, &sample.answer);
                by_lesson.entry(sample.lesson).or_default().push(scored);
            }
        }
        by_lesson
            .into_iter()
            .map(|(lesson, tasks)| (lesson, Report::new(&tasks, &[])))
            .collect()
    }
}

/// What an ablation leaves out in turn. The topics of one group repeat each other, so that leaving
/// out one alone shows little.
pub const ABLATIONS: [(&str, &[Topic]); 6] = {
    use Topic::*;
    [
        ("nothing", &[]),
        ("the code graph", &[Reach, Page, Missing]),
        ("words and names", &[Path, Words, Names, Quotes]),
        ("relatives", &[Relatives]),
        ("history", &[Lately, Together, Similar]),
        ("neighbours", &[Neighbours]),
    ]
};

/// For each project, its samples as ranked by the one of `models` that never saw it.
fn rank(projects: &[Project], models: &[Model]) -> Vec<Vec<Ranking>> {
    let rank = |(project, model): (&Project, &Model)| {
        let samples = project.lessons.samples.par_iter();
        samples.map(|sample| sample.rank(model)).collect()
    };
    projects
        .iter()
        .zip(models.iter().cycle())
        .map(rank)
        .collect()
}

fn outside_fold(
    projects: &[Project],
    fold: usize,
    count: usize,
) -> impl Iterator<Item = (usize, &Project)> {
    projects
        .iter()
        .enumerate()
        .filter(move |(index, _)| index % count != fold)
}

/// A model of files from the samples of `projects`. It has no model of pairs yet.
fn fit_files(projects: &[&Project], without: &[Topic], is_quick: bool) -> Result<Model> {
    let samples = projects
        .iter()
        .map(|project| project.samples_of_files())
        .collect_vec();
    let trained_on = projects
        .iter()
        .map(|project| project.identity.clone())
        .collect();
    Ok(Model {
        trained_on,
        ..files::fit(&samples, without, is_quick)?
    })
}
