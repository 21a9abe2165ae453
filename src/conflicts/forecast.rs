//! Each task's prediction, in the form that pairs are made from.

use std::{borrow::Cow, cmp::Reverse, sync::Arc};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Item, forecast_cache};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    predict::{
        Analysis, Method, Predicted, Prediction, Request,
        overlap::{Profile, Wording},
        signals::is_placeholder,
    },
    rails::layout::Area,
    repo::{history::PathKey, workspace::Workspace},
    task::{LazyTask, Task},
};

/// A file with a smaller chance is never worth naming as shared.
const LEAST_CHANCE: f32 = 0.02;

#[derive(Default)]
pub struct Forecast {
    /// As `interface` gives them.
    pub files: Vec<Predicted>,
    /// In order of key, within the scope, and without the files that the user never minds.
    pub chances: Vec<Chance>,
    /// `None` for the paper's methods.
    pub profile: Option<Profile>,
    /// False if nothing could be predicted, so that only certain files are known.
    pub is_analysed: bool,
    /// Whether the task may need something that could not be read.
    pub is_partial: bool,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Chance {
    pub path: Arc<str>,
    pub key: u64,
    pub area: Area,
    pub probability: f32,
    /// Whether the task has changed the file already, or the team says that it will.
    pub is_certain: bool,
}

impl Forecast {
    pub const CERTAIN: &str = "known to change it";

    /// One forecast for each item, and what weakens them all.
    pub fn all(
        workspace: &Workspace,
        items: &[&Item],
        request: &Request,
    ) -> (Vec<Self>, Vec<Diagnostic>) {
        let keys = items
            .iter()
            .map(|item| forecast_cache::key(workspace, item, request))
            .collect_vec();
        let mut forecasts = forecast_cache::read(workspace, &keys);

        // Tasks that stand on the same files and history share the work of reading them.
        let files_of = |task: &Task| {
            (
                task.snapshot.entries().as_ptr().addr(),
                task.files_in_focus(),
            )
        };
        let inputs_of = |task: &LazyTask| (task.base(), task.tip(), task.if_read().map(files_of));
        let missing = forecasts.iter().positions(Option::is_none);
        let groups =
            missing.into_group_map_by(|&index| items[index].task.as_ref().ok().map(inputs_of));
        // Groups of one age share most of their files, which are then still in memory.
        let age = |group: &Vec<usize>| {
            (
                Reverse(items[group[0]].base_time(&workspace.repo)),
                group[0],
            )
        };
        let groups = groups.into_values().sorted_by_cached_key(age).collect_vec();
        let forecast_group = |group: &Vec<usize>| {
            Group::forecast(
                workspace,
                &group.iter().map(|&index| items[index]).collect_vec(),
                request,
            )
        };
        // The first group parses the files that the rest will find in memory.
        let first = groups.first().map(forecast_group);
        let rest = groups.par_iter().skip(1).map(forecast_group);
        let made: Vec<_> = first.into_par_iter().chain(rest).collect();

        let (mut diagnostics, mut to_store) = (Vec::new(), Vec::new());
        for (indexes, group) in groups.iter().zip(made) {
            for (&index, forecast) in indexes.iter().zip(group.forecasts) {
                let key = keys[index].filter(|_| group.is_whole);
                to_store
                    .extend(key.and_then(|key| forecast_cache::encode(workspace, key, &forecast)));
                forecasts[index] = Some(forecast);
            }
            diagnostics.extend(group.diagnostics);
        }
        workspace.history_store().put(&to_store);
        (
            forecasts.into_iter().flatten().collect(),
            diagnostics.into_iter().sorted().dedup().collect(),
        )
    }

    fn not_analysed(why: &str) -> Self {
        Self {
            diagnostics: vec![Diagnostic::new(DiagnosticKind::NotAnalysed, why)],
            ..Self::default()
        }
    }

    /// `declared` are the files that the team says the task will change.
    fn new(
        workspace: &Workspace,
        analysis: &Analysis,
        task: &Task,
        declared: &[Arc<str>],
        request: &Request,
    ) -> Self {
        let (prediction, wording) = if request.method == Method::Ranked {
            let evidence = analysis.evidence(task);
            let wording = evidence
                .as_ref()
                .map(|evidence| Wording::of(analysis, task, evidence));
            (analysis.rank(task, evidence.as_ref(), request), wording)
        } else {
            (analysis.predict(task, request), None)
        };
        let counts = |path: &str| {
            request.scope.holds(&task.layout, path)
                && !workspace.config.ignore_conflicts.is_match(path)
        };
        let mut chances = chances(task, declared, &prediction, request.method);
        chances.retain(|chance| counts(&chance.path));
        let of_files = chances
            .iter()
            .map(|chance| (&*chance.path, chance.probability));
        let profile = wording.map(|wording| Profile::new(wording, request.scope, of_files));
        chances.retain(|chance| chance.probability >= LEAST_CHANCE);
        chances.sort_by_key(|chance| chance.key);
        // Patterns that cannot be used are reported only for a task that has undefined steps.
        let may_hide_files = |diagnostic: &Diagnostic| {
            matches!(
                diagnostic.kind,
                DiagnosticKind::Incomplete | DiagnosticKind::StepPattern
            )
        };
        Self {
            is_analysed: profile.is_some() || !prediction.files.is_empty(),
            is_partial: prediction.diagnostics.iter().any(may_hide_files),
            files: prediction.files,
            chances,
            profile,
            diagnostics: prediction.diagnostics,
        }
    }

    /// Why the task may change a file.
    pub fn reason(&self, chance: &Chance) -> String {
        let predicted = self.files.iter().find(|file| file.path == chance.path);
        match predicted.and_then(|file| file.reasons.first()) {
            _ if chance.is_certain => Self::CERTAIN.to_owned(),
            Some(reason) => reason.to_string(),
            None => "may change it, though it is below the cut".to_owned(),
        }
    }
}

/// The forecasts of tasks that share one analysis.
struct Group {
    forecasts: Vec<Forecast>,
    diagnostics: Vec<Diagnostic>,
    /// Whether everything could be read, so that any other clone would give the same forecasts.
    is_whole: bool,
}

impl Group {
    fn forecast(workspace: &Workspace, items: &[&Item], request: &Request) -> Self {
        let describe = |error: anyhow::Error| format!("{error:#}");
        let tasks = items.iter().map(|item| {
            let task = item.task.as_ref().map_err(String::clone)?;
            task.in_full(workspace).map_err(describe)
        });
        let tasks = tasks.collect_vec();
        let analysis = tasks[0]
            .as_ref()
            .map_err(String::clone)
            .and_then(|task| Analysis::load(workspace, task, request.method).map_err(describe));
        let forecast =
            |(item, task): (&&Item, &Result<Cow<'_, Task>, String>)| match (task, &analysis) {
                (Ok(task), Ok(analysis)) => {
                    Forecast::new(workspace, analysis, task, &item.files, request)
                }
                (Err(why), _) | (_, Err(why)) => Forecast::not_analysed(why),
            };
        let is_whole = |analysis: &Analysis| {
            let mut files = analysis.code.app.files.iter();
            analysis.diagnostics.is_empty() && files.all(|(_, file)| !file.facts.is_absent)
        };
        Self {
            forecasts: items.par_iter().zip(&tasks).map(forecast).collect(),
            is_whole: analysis.as_ref().is_ok_and(is_whole),
            diagnostics: analysis
                .map(|analysis| analysis.diagnostics)
                .unwrap_or_default(),
        }
    }
}

/// The paper's methods judge a pair by their own sets alone, whatever else is known.
fn chances(
    task: &Task,
    declared: &[Arc<str>],
    prediction: &Prediction,
    method: Method,
) -> Vec<Chance> {
    let chance = |path: &Arc<str>, probability, is_certain| Chance {
        path: path.clone(),
        key: PathKey::of(path).into(),
        area: task.layout.area(path),
        probability,
        is_certain,
    };
    if method != Method::Ranked {
        return prediction
            .files
            .iter()
            .map(|file| chance(&file.path, 1.0, false))
            .collect();
    }
    let certain = task
        .changed
        .iter()
        .chain(declared)
        .map(|path| chance(path, 1.0, true));
    // Two new migrations are two files, whatever stands for their numbers.
    let likely = prediction
        .ranking
        .files
        .iter()
        .filter(|file| !is_placeholder(&file.path));
    let likely = likely.map(|file| chance(&file.path, file.probability, false));
    certain
        .chain(likely)
        .unique_by(|chance| chance.key)
        .collect()
}
