//! Each task's prediction, in the form that pairs are made from.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Item, Profile, Wording};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    predict::{Ground, Method, Predicted, Request},
    rails::layout::Area,
    repo::workspace::Workspace,
    task::Task,
};

/// A file with a smaller chance is never worth naming as shared.
const LEAST_CHANCE: f32 = 0.02;

#[derive(Default)]
pub struct Forecast {
    /// As `interface` gives it.
    pub files: Vec<Predicted>,
    /// In order of key, within the scope, and without the files that the user never minds. 1 is certain.
    pub chances: Vec<Chance>,
    /// `None` for the paper's methods.
    pub profile: Option<Profile>,
    /// False if nothing could be predicted, so that only certain files are known.
    pub is_analysed: bool,
    /// Whether its tests may need something that could not be read.
    pub is_partial: bool,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Chance {
    pub path: Arc<str>,
    pub key: u64,
    pub area: Area,
    pub probability: f32,
    pub is_certain: bool,
}

impl Forecast {
    pub const CERTAIN: &str = "known to change it";

    /// Tasks that stand on the same files and history share the work of reading them.
    pub fn all(
        workspace: &Workspace,
        items: &[&Item],
        request: &Request,
    ) -> (Vec<Self>, Vec<Diagnostic>) {
        let ground_of = |item: &Item| {
            item.task
                .as_ref()
                .ok()
                .map(|task| (task.snapshot.entries().as_ptr().addr(), task.base))
        };
        let groups = (0..items.len())
            .into_group_map_by(|&index| ground_of(items[index]))
            .into_values()
            .sorted()
            .collect_vec();
        let forecast = |group: &Vec<usize>| {
            let task = items[group[0]].task.as_ref();
            let ground = task.map_err(String::clone).and_then(|task| {
                Ground::load(workspace, task, request.method).map_err(|error| format!("{error:#}"))
            });
            let one = |&index: &usize| match (&items[index].task, &ground) {
                (Ok(task), Ok(ground)) => (
                    index,
                    Self::new(workspace, ground, task, &items[index].files, request),
                ),
                (Err(why), _) | (_, Err(why)) => (
                    index,
                    Self {
                        diagnostics: vec![Diagnostic::new(DiagnosticKind::NotAnalysed, why)],
                        ..Self::default()
                    },
                ),
            };
            (
                group.par_iter().map(one).collect::<Vec<_>>(),
                ground.map(|it| it.diagnostics()).unwrap_or_default(),
            )
        };
        // The first group parses the files that the rest will find in memory.
        let first = groups.first().map(forecast);
        let (forecasts, diagnostics): (Vec<_>, Vec<_>) = first
            .into_par_iter()
            .chain(groups.par_iter().skip(1).map(forecast))
            .unzip();
        let diagnostics = diagnostics
            .into_iter()
            .flatten()
            .sorted()
            .dedup()
            .collect_vec();
        let mut forecasts = forecasts
            .into_iter()
            .flatten()
            .sorted_by_key(|it| it.0)
            .map(|it| it.1)
            .collect_vec();
        // An undefined step may be meant for a pattern that could not be used.
        if diagnostics
            .iter()
            .any(|it| it.kind == DiagnosticKind::StepPattern)
        {
            for forecast in &mut forecasts {
                forecast.is_partial |= forecast
                    .diagnostics
                    .iter()
                    .any(|it| it.kind == DiagnosticKind::UndefinedStep);
            }
        }
        (forecasts, diagnostics)
    }

    fn new(
        workspace: &Workspace,
        ground: &Ground,
        task: &Task,
        declared: &[Arc<str>],
        request: &Request,
    ) -> Self {
        let (mut likely, mut wording) = (Vec::new(), None);
        let prediction = ground.predict_with(task, request, |ranking| {
            likely.extend(
                ranking
                    .evidence
                    .candidates
                    .iter()
                    .map(|it| it.path.clone())
                    .zip(ranking.probabilities.iter().copied()),
            );
            wording = Some(Wording::of(ground, task, &ranking.evidence));
        });
        let mut certain = [&task.changed, declared].concat();
        if request.method != Method::Ranked {
            likely.extend(prediction.files.iter().map(|it| (it.path.clone(), 1.0)));
            certain.clear();
        }
        let all = certain.into_iter().map(|path| (path, 1.0, true)).chain(
            likely
                .into_iter()
                .map(|(path, chance)| (path, chance, false)),
        );
        let counts = |path: &str| {
            request.scope.holds(&task.layout, path)
                && !workspace.config.ignore_conflicts.is_match(path)
        };
        let all = all
            .filter(|it| counts(&it.0))
            .unique_by(|it| it.0.clone())
            .collect_vec();
        let chance = |(path, probability, is_certain): (Arc<str>, f32, bool)| Chance {
            key: super::profile::key(&path),
            area: task.layout.area(&path),
            path,
            probability,
            is_certain,
        };
        Self {
            profile: wording.map(|wording| {
                Profile::new(wording, request.scope, all.iter().map(|it| (&*it.0, it.1)))
            }),
            chances: all
                .into_iter()
                .filter(|it| it.1 >= LEAST_CHANCE)
                .map(chance)
                .sorted_by_key(|it| it.key)
                .collect(),
            is_analysed: !prediction.files.is_empty(),
            is_partial: prediction
                .diagnostics
                .iter()
                .any(|it| it.kind == DiagnosticKind::Incomplete),
            files: prediction.files,
            diagnostics: prediction.diagnostics,
        }
    }

    /// Why the task may change a file.
    pub fn reason(&self, chance: &Chance) -> &str {
        let predicted = self
            .files
            .iter()
            .find(|it| it.path == chance.path)
            .and_then(|it| it.reasons.first());
        if chance.is_certain {
            Self::CERTAIN
        } else {
            predicted.map_or("may change it, though it is below the cut", |it| it)
        }
    }
}
