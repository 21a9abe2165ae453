//! Fits the factors that make a model's probabilities agree with what happens.

use itertools::Itertools;

use super::Project;
use crate::predict::{Ranking, model::with_odds, signals::MainEvidence};

/// Files below this are seldom shown, and are so many that they alone would decide the factor.
const LEAST_PROBABILITY: f32 = 0.15;

/// The factor for each kind of evidence. `projects` come with their samples' rankings, by models
/// that never saw them and are not calibrated yet.
pub fn fit(projects: &[(&Project, &[Ranking])]) -> [f32; MainEvidence::COUNT] {
    std::array::from_fn(|evidence| {
        let samples = projects
            .iter()
            .flat_map(|(project, rankings)| project.lessons.samples.iter().zip(*rankings))
            .filter(|(sample, _)| sample.teaches_files && !sample.counts_merged_work)
            .filter(|(sample, _)| sample.evidence as usize == evidence);
        let outcomes = samples.flat_map(|(sample, ranking)| {
            let likely = ranking
                .files
                .iter()
                .take_while(|file| file.probability >= LEAST_PROBABILITY);
            likely.map(|file| (file.probability, sample.labels[file.place]))
        });
        missing_odds(&outcomes.collect_vec())
    })
}

/// The factor on every file's odds with which as many are expected to change as did. `outcomes` has
/// each file's probability, and whether it changed.
pub fn missing_odds(outcomes: &[(f32, bool)]) -> f32 {
    const ROUNDS: usize = 30;
    let changed = outcomes
        .iter()
        .filter(|&&(_, has_changed)| has_changed)
        .count() as f64;
    let expected = |factor| {
        let scaled = outcomes
            .iter()
            .map(|&(probability, _)| with_odds(probability, factor));
        scaled.map(f64::from).sum::<f64>()
    };
    (0..ROUNDS).fold(1.0, |factor, _| {
        factor * ((changed + 1.0) / (expected(factor) + 1.0)) as f32
    })
}

#[test]
fn the_factor_turns_the_odds_given_into_those_seen() {
    let outcomes = (0..10_000)
        .map(|number| (0.2, number % 2 == 0))
        .collect_vec();
    assert!((missing_odds(&outcomes) - 4.0).abs() < 0.01);
}
