//! Replays past tasks, and scores each prediction against what the task really changed.

mod baselines;
pub mod concurrent;
pub mod merges;
mod report;
mod scored;
pub mod sprints;
mod statistics;

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use itertools::Itertools;
pub use report::{Report, Summary};
pub use scored::{Predictor, Scored};
use serde::Serialize;
pub use statistics::{Score, Separation, Spread, Wilcoxon, share};

use super::{
    Progress, View,
    corpus::{Corpus, PastTask, project_name},
    replay::{Replayed, in_order_of_time},
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    predict::{Analysis, Method, model::Model},
    repo::{cache::Store, workspace::Workspace},
    task::Scope,
};

/// A corpus with all that it takes to score it.
pub struct Study<'a> {
    pub corpus: Corpus,
    /// The folder of each of the corpus's repositories, in their order.
    pub clones: Vec<PathBuf>,
    /// The most tasks to score in each repository.
    pub limit: usize,
    /// Each repository is scored by the first of these that never saw it, or else by the first.
    pub models: &'a [Arc<Model>],
    pub use_cache: bool,
    pub progress: &'a Progress,
}

/// One repository of a study.
pub(super) struct Repository<'a> {
    pub url: &'a str,
    pub workspace: Workspace,
    pub tasks: Vec<&'a PastTask>,
    pub model: Arc<Model>,
    /// Whether the model learned from this repository, or from one that shares its history.
    pub is_in_sample: bool,
}

/// The scores of a study's tasks in one view and one scope.
#[derive(Serialize)]
pub struct FileScores {
    #[serde(flatten)]
    pub report: Report,
    pub tasks: Vec<Scored>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Study<'_> {
    /// The scores for each of `views`, and within that for each of `scopes`.
    pub fn files(
        &self,
        views: &[View],
        methods: &[Method],
        scopes: &[Scope],
    ) -> Result<Vec<Vec<FileScores>>> {
        let (mut all, mut in_sample) = (
            vec![vec![Vec::new(); scopes.len()]; views.len()],
            Vec::new(),
        );
        self.each_repository(|repository| {
            let step = (self.progress)(repository.tasks.len(), repository.name());
            let score = |past: &&PastTask| {
                let scores = views
                    .iter()
                    .map(|&view| repository.score(past, view, methods, scopes));
                let scores = scores.collect_vec();
                step();
                scores
            };
            let time = |past: &&PastTask| past.time(&repository.workspace).unwrap_or(0);
            for by_view in in_order_of_time(&repository.tasks, time, score) {
                for (all, by_scope) in all.iter_mut().zip(by_view) {
                    all.iter_mut()
                        .zip(by_scope)
                        .for_each(|(all, scored)| all.push(scored));
                }
            }
            in_sample.extend(repository.is_in_sample.then(|| repository.url.to_owned()));
            Ok(())
        })?;
        let summed_up = |by_scope: Vec<_>| {
            by_scope
                .into_iter()
                .map(|tasks| FileScores::new(tasks, &in_sample))
                .collect()
        };
        Ok(all.into_iter().map(summed_up).collect())
    }

    /// One repository at a time, so that memory holds the facts of only one.
    pub(super) fn each_repository(
        &self,
        mut job: impl FnMut(&Repository<'_>) -> Result<()>,
    ) -> Result<()> {
        for (url, folder) in self.corpus.repositories().into_iter().zip(&self.clones) {
            let store = if self.use_cache {
                Store::in_user_folder()
            } else {
                Store::default()
            };
            let workspace =
                Workspace::open(folder, store).with_context(|| folder.display().to_string())?;
            let has_seen = |model: &Model| {
                model
                    .trained_on
                    .iter()
                    .any(|project| workspace.repo.find(&project.early_commit).is_some())
            };
            let unbiased = self.models.iter().find(|model| !has_seen(model));
            let tasks = self
                .corpus
                .tasks
                .iter()
                .filter(|task| task.repository == url);
            job(&Repository {
                url,
                tasks: tasks.take(self.limit).collect(),
                model: unbiased.unwrap_or(&self.models[0]).clone(),
                is_in_sample: unbiased.is_none(),
                workspace,
            })?;
        }
        Ok(())
    }
}

impl Repository<'_> {
    pub fn name(&self) -> &str {
        project_name(self.url)
    }

    /// One score for each of `scopes`, or none if the task was never in that view.
    fn score(
        &self,
        past: &PastTask,
        view: View,
        methods: &[Method],
        scopes: &[Scope],
    ) -> Vec<Scored> {
        let blank = Scored::new(self.url, &past.id, past.time(&self.workspace));
        let score = || {
            let Some(replayed) = Replayed::new(&self.workspace, past, view)? else {
                return Ok(Vec::new());
            };
            let analysis = Analysis::load(&self.workspace, &replayed.task, Method::Ranked)?;
            let with_rivals = matches!(view, View::Stage(_));
            anyhow::Ok(blank.of_prediction(
                &analysis,
                &replayed,
                &self.model,
                methods,
                scopes,
                with_rivals,
            ))
        };
        score().unwrap_or_else(|error| vec![blank.failed(&error); scopes.len()])
    }

    /// The results that there are, with a diagnostic for each failure and for a project that the
    /// model knows.
    fn keep_successes<T>(
        &self,
        results: Vec<Result<T>>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<T> {
        let name = self.name();
        let (kept, failures): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
        for error in failures {
            diagnostics.push(Diagnostic::new(
                DiagnosticKind::NotAnalysed,
                format!("{name}: {error:#}"),
            ));
        }
        if self.is_in_sample && !kept.is_empty() {
            let message =
                format!("the model was trained on {name}, so its scores there are in-sample");
            diagnostics.push(Diagnostic::new(DiagnosticKind::InSample, message));
        }
        kept
    }
}

impl FileScores {
    pub(super) fn new(mut tasks: Vec<Scored>, in_sample: &[String]) -> Self {
        // A task that could not be analysed scores zero by every predictor.
        let predictors = tasks
            .iter()
            .flat_map(|task| task.scores.keys())
            .copied()
            .unique()
            .collect_vec();
        for task in tasks.iter_mut().filter(|task| task.error.is_some()) {
            task.scores.extend(
                predictors
                    .iter()
                    .map(|&predictor| (predictor, Score::default())),
            );
        }
        let failure = |task: &Scored| {
            let message = format!(
                "{} task {}: {}",
                project_name(&task.repository),
                task.id,
                task.error.as_ref()?
            );
            Some(Diagnostic::new(DiagnosticKind::NotAnalysed, message))
        };
        Self {
            report: Report::new(&tasks, in_sample),
            diagnostics: tasks.iter().filter_map(failure).collect(),
            tasks,
        }
    }
}
