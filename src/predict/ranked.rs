//! The default method: a probability for each file, cut where expected F2 is highest.

use itertools::Itertools;

use super::{Cut, Explanation, Ground, Predicted, Request, reasons::Reasons};
use crate::{
    predict::{
        model::{self, Model},
        signals::{Candidate, Evidence},
    },
    task::{Scope, Task},
};

pub struct Ranking<'a> {
    ground: &'a Ground,
    task: &'a Task,
    pub evidence: Evidence<'a>,
    /// One for each candidate.
    pub probabilities: Vec<f32>,
}

impl<'a> Ranking<'a> {
    pub fn compute(ground: &'a Ground, task: &'a Task) -> Self {
        let mut evidence = ground.evidence(task);
        let probabilities = Model::shipped().probabilities(&mut evidence.rows, &evidence.links);
        Self {
            ground,
            task,
            evidence,
            probabilities,
        }
    }

    pub fn files(&self, request: &Request) -> Vec<Predicted> {
        let chosen = select(
            &self.evidence.candidates,
            &self.probabilities,
            request.scope,
            request.cut,
        );
        let reasons = request.with_reasons.then(|| self.reasons());
        let predicted = |place: usize| Predicted {
            path: self.evidence.candidates[place].path.clone(),
            probability: Some(rounded(self.probabilities[place])),
            new: self.evidence.candidates[place].file.is_none(),
            reasons: reasons.as_ref().map(|it| it.of(place)).unwrap_or_default(),
        };
        chosen.into_iter().map(predicted).collect()
    }

    fn reasons(&self) -> Reasons<'_> {
        Reasons::new(self.ground, self.task, &self.evidence)
    }

    pub fn explain(&self, path: &str, scope: Scope, chosen: &[Predicted]) -> Explanation {
        let place = self
            .evidence
            .candidates
            .iter()
            .position(|it| *it.path == *path);
        let predicted = chosen.iter().any(|it| *it.path == *path);
        let left_out = match (place, chosen.last().and_then(|it| it.probability)) {
            _ if predicted => None,
            _ if self.task.is_settled(path) => {
                Some("it is among the tests, whose changes are known and not predicted".to_owned())
            }
            _ if !scope.holds(&self.task.layout, path) => {
                Some("it is outside the scope".to_owned())
            }
            (None, _) => Some(
                "the task's steps, words and history point too weakly at it for it to be weighed"
                    .to_owned(),
            ),
            (Some(_), Some(least)) => Some(format!(
                "it is below the cut, at {:.0}%; --top or --min-probability moves that",
                least * 100.0
            )),
            (Some(_), None) => {
                Some("it is below the cut; --top or --min-probability moves that".to_owned())
            }
        };
        Explanation {
            path: path.into(),
            predicted,
            probability: place.map(|place| rounded(self.probabilities[place])),
            reasons: left_out
                .into_iter()
                .chain(place.into_iter().flat_map(|place| self.reasons().of(place)))
                .collect(),
            chain: self
                .ground
                .code
                .app
                .files
                .find(path)
                .map(|file| self.evidence.reach.chain(file))
                .unwrap_or_default(),
        }
    }
}

/// The places of the candidates that make the cut, best first.
pub fn select(
    candidates: &[Candidate],
    probabilities: &[f32],
    scope: Scope,
    cut: Cut,
) -> Vec<usize> {
    let in_scope = (0..candidates.len())
        .filter(|&place| scope == Scope::All || candidates[place].is_application);
    let mut ranked = in_scope
        .sorted_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]))
        .collect_vec();
    if cut == Cut::default() {
        ranked.truncate(model::best_count(
            &ranked
                .iter()
                .map(|&place| probabilities[place])
                .collect_vec(),
        ));
    }
    ranked.retain(|&place| rounded(probabilities[place]) >= cut.min_probability.unwrap_or(0.0));
    ranked.truncate(cut.top.unwrap_or(usize::MAX));
    ranked
}

/// Four places, which is more than the model knows.
pub fn rounded(probability: f32) -> f64 {
    (f64::from(probability) * 1e4).round() / 1e4
}
