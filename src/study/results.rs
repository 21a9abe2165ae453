//! Runs the studies that `evaluation/` publishes, each project by a model that never saw it.

use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Deserialize;

use super::{
    Progress,
    corpus::{Clones, Corpus, PastTask},
    evaluate::{
        FileScores, Scored, Study,
        sprints::{Sprint, SprintReport},
    },
    outcome::Outcome,
    replay::Replayed,
};
use crate::{
    base::{document, text},
    predict::{Analysis, Method, model::Model},
    task::{Known, Resolver, Scope},
};

pub struct HeldOut<'a> {
    pub clones: Clones<'a>,
    pub models: Vec<Arc<Model>>,
    pub progress: &'a Progress,
}

/// One line of a file of replayed sprints.
#[derive(Deserialize)]
struct ListedSprint {
    repository: String,
    base: String,
    tasks: Vec<ListedTask>,
}

#[derive(Deserialize)]
struct ListedTask {
    name: String,
    gherkin: Vec<String>,
    changed: Vec<Arc<str>>,
}

/// For one scope, the scores of a file's sprints: of their tasks' files, and of their pairs.
pub type SprintScores = (FileScores, Vec<SprintReport>);

impl HeldOut<'_> {
    /// The study of `corpus/NAME.json`.
    pub fn study(&self, name: &str) -> Result<Study<'_>> {
        self.study_of(Corpus::read(Path::new(&format!("corpus/{name}.json")))?)
    }

    fn study_of(&self, corpus: Corpus) -> Result<Study<'_>> {
        let study = Study {
            clones: self.clones.require(&corpus.repositories())?,
            corpus,
            limit: usize::MAX,
            models: &self.models,
            use_cache: false,
            progress: self.progress,
        };
        study.each_repository(|repository| {
            ensure!(
                !repository.is_in_sample,
                "every model was trained on {}",
                repository.name()
            );
            Ok(())
        })?;
        Ok(study)
    }

    /// Scores the sprints of a file that lists one a line, with each task's Gherkin and changed files.
    pub fn listed_sprints(&self, path: &Path, scopes: [Scope; 2]) -> Result<Vec<SprintScores>> {
        let (lines, place) = (text::read(path)?, path.display().to_string());
        let listed: Vec<ListedSprint> = lines
            .lines()
            .map(|line| document::from_json(line, &place))
            .try_collect()?;
        let repositories = listed.iter().map(|sprint| PastTask {
            repository: sprint.repository.clone(),
            ..PastTask::default()
        });
        let study = self.study_of(Corpus {
            tasks: repositories.collect(),
            ..Corpus::default()
        })?;
        let (mut files, mut pairs) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
        study.each_repository(|repository| {
            let score = |listed: &ListedSprint| {
                let resolver = Resolver::new(
                    &repository.workspace,
                    Some(listed.base.clone()),
                    Known::Scenarios,
                );
                let replay = |task: &ListedTask| {
                    let outcome = Outcome::new(task.changed.iter().cloned());
                    anyhow::Ok(Replayed {
                        task: resolver.gherkin(&task.name, &task.gherkin)?,
                        outcome,
                    })
                };
                let sprint = Sprint(listed.tasks.iter().map(replay).try_collect()?);
                let analysis =
                    Analysis::load(&repository.workspace, &sprint.0[0].task, Method::Ranked)?;
                let scored = sprint.0.iter().map(|replayed| {
                    let blank = Scored::new(repository.url, &replayed.task.name, None);
                    blank.of_prediction(
                        &analysis,
                        replayed,
                        &repository.model,
                        &[Method::Ranked],
                        &scopes,
                        false,
                    )
                });
                let judged: Vec<_> = scopes
                    .iter()
                    .map(|&scope| sprint.judge(repository, scope))
                    .try_collect()?;
                anyhow::Ok((scored.collect_vec(), judged))
            };
            let own = listed
                .par_iter()
                .filter(|sprint| sprint.repository == repository.url);
            for (tasks, judged) in own.map(score).collect::<Result<Vec<_>>>()? {
                pairs
                    .iter_mut()
                    .zip(judged)
                    .for_each(|(all, judged)| all.push(judged));
                for by_scope in tasks {
                    files
                        .iter_mut()
                        .zip(by_scope)
                        .for_each(|(all, scored)| all.push(scored));
                }
            }
            Ok(())
        })?;
        Ok(files
            .into_iter()
            .zip(pairs)
            .map(|(files, pairs)| {
                (
                    FileScores::new(files, &[]),
                    SprintReport::by_project(&pairs),
                )
            })
            .collect())
    }
}
