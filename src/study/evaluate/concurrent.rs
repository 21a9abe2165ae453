//! Pull requests that were open at the same time: do their first commits foretell a shared file?

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::{Repository, Separation, Study, share};
use crate::{
    base::diagnostic::Diagnostic,
    conflicts::{Forecast, Item, Pair, Verdict},
    predict::{Method, Request},
    study::{corpus::PastTask, replay::Replayed},
    task::Scope,
};

#[derive(Serialize)]
pub struct ConcurrentReport {
    pub pairs: usize,
    /// The share of pairs that shared a file in the end, and the mean chance that taiti gave.
    pub overlapping: f64,
    pub expected: f64,
    /// Flagging the pairs that it calls `likely`.
    pub taiti: Separation,
    /// Flagging the pairs whose first commits change a same file.
    pub already_shared: Separation,
    /// taiti's AUC among the pairs that do not share a file yet.
    pub auc_of_the_rest: f64,
}

struct JudgedPair {
    overlaps: bool,
    shares_already: bool,
    probability: f64,
    is_flagged: bool,
}

/// The places of the tasks that both had a commit before either landed. Two that began with the
/// same commit are one stack, and are left out.
pub(in crate::study) fn open_together(tasks: &[&PastTask]) -> Vec<[usize; 2]> {
    let were_open = |one: &PastTask, other: &PastTask| {
        let both_opened = one.opened?.max(other.opened?);
        let first_commit = |task: &PastTask| {
            task.first
                .as_ref()
                .map_or(&task.tip, |first| &first.tip)
                .clone()
        };
        Some(
            both_opened < one.landed?.min(other.landed?)
                && first_commit(one) != first_commit(other),
        )
    };
    let pairs = (0..tasks.len()).array_combinations();
    pairs
        .filter(|&[one, other]| were_open(tasks[one], tasks[other]) == Some(true))
        .collect()
}

impl Study<'_> {
    pub fn concurrent(
        &self,
        scope: Scope,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<ConcurrentReport> {
        let mut pairs = Vec::new();
        self.each_repository(|repository| {
            let step = (self.progress)(1, repository.name());
            pairs.extend(judge(repository, scope, diagnostics));
            step();
            Ok(())
        })?;
        anyhow::ensure!(
            !pairs.is_empty(),
            "no two of these pull requests were open at the same time, so there is nothing to score"
        );
        let cases = |score: fn(&JudgedPair) -> f64| {
            pairs
                .iter()
                .map(|pair| (score(pair), pair.overlaps))
                .collect_vec()
        };
        let rest = pairs
            .iter()
            .filter(|pair| !pair.shares_already)
            .map(|pair| (pair.probability, pair.overlaps));
        Ok(ConcurrentReport {
            pairs: pairs.len(),
            overlapping: share(
                pairs.iter().filter(|pair| pair.overlaps).count(),
                pairs.len(),
            ),
            expected: pairs.iter().map(|pair| pair.probability).sum::<f64>()
                / pairs.len().max(1) as f64,
            taiti: Separation::of_verdicts(
                &cases(|pair| pair.probability),
                &cases(|pair| pair.is_flagged.into()),
            ),
            already_shared: Separation::at(&cases(|pair| pair.shares_already.into()), 0.5),
            auc_of_the_rest: Separation::at(&rest.collect_vec(), 0.5).auc,
        })
    }
}

fn judge(
    repository: &Repository<'_>,
    scope: Scope,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<JudgedPair> {
    let workspace = &repository.workspace;
    let wanted = open_together(&repository.tasks)
        .into_iter()
        .flatten()
        .sorted()
        .dedup()
        .collect_vec();
    let replay = |&place: &usize| {
        let past = repository.tasks[place];
        Ok((past, Replayed::when_opened(workspace, past)?))
    };
    let replayed = repository.keep_successes(wanted.par_iter().map(replay).collect(), diagnostics);
    let (tasks, replayed): (Vec<_>, Vec<_>) = replayed.into_iter().unzip();
    let items = replayed
        .iter()
        .map(|replayed| Item::new("", "", Ok(replayed.task.clone())))
        .collect_vec();
    let request = Request::new(repository.model.clone(), Method::Ranked, scope);
    let (forecasts, _) = Forecast::all(workspace, &items.iter().collect_vec(), &request);
    let judge = |places @ [left, right]: [usize; 2]| {
        let pair = Pair::predicted(places, &forecasts[left], &forecasts[right], &request);
        let (one, other) = (&replayed[left], &replayed[right]);
        let layout = &one.task.layout;
        JudgedPair {
            overlaps: one.outcome.overlaps(&other.outcome, layout, scope),
            shares_already: one
                .task
                .changed
                .iter()
                .any(|path| other.task.has_changed(path) && scope.holds(layout, path)),
            probability: pair.risk().into(),
            is_flagged: pair.verdict == Verdict::Likely,
        }
    };
    open_together(&tasks).into_iter().map(judge).collect()
}
