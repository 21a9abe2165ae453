//! Fits the model of files.

use anyhow::Result;
use itertools::Itertools;

use super::{
    boost::{self, Example, Settings},
    samples::Sample,
};
use crate::predict::{
    model::{Forest, LEAST_WEIGHED, Model, with_odds},
    signals::{Row, Signal, Topic},
};

const FIRST: Settings = Settings {
    trees: 70,
    depth: 5,
    leaves: 16,
    learning_rate: 0.15,
    least_leaf: 20.0,
    column_share: 0.4,
    seed: 1,
};
const SECOND: Settings = Settings {
    trees: 220,
    depth: 6,
    leaves: 24,
    learning_rate: 0.05,
    least_leaf: 25.0,
    column_share: 0.25,
    seed: 1,
};

/// The second pass is the mean of forests grown on this many draws of the examples, which steadies it.
const DRAWS: usize = 2;

/// Both passes, from the samples of each project, without the signals of the topic `without`.
/// A quick fit takes fewer and longer steps.
pub fn fit(projects: &[Vec<&Sample>], without: Option<Topic>, is_quick: bool) -> Result<Model> {
    let columns = |with_neighbours: bool| {
        let is_used = |it: &&Signal| {
            (Some(it.topic()) != without || **it == Signal::First)
                && (with_neighbours || it.topic() != Topic::Neighbours)
        };
        Signal::ALL
            .iter()
            .filter(is_used)
            .map(|&it| it as usize)
            .collect_vec()
    };
    let mut random = fastrand::Rng::with_seed(1);
    let mut model = Model {
        signals: Signal::ALL.iter().map(|it| format!("{it:?}")).collect(),
        merged_work_odds: 1.0,
        ..Model::default()
    };

    let halves = [0, 1].map(|half| {
        projects
            .iter()
            .skip(half)
            .step_by(2)
            .flatten()
            .collect_vec()
    });
    let mut kept = [Vec::new(), Vec::new()];
    for (samples, kept) in halves.iter().zip(&mut kept) {
        // Before there is a model, a file's ranks say roughly how hard a case it is.
        let ranks = [
            Signal::FlowFocusRank,
            Signal::PathRank,
            Signal::WordsRank,
            Signal::LatelyRank,
            Signal::FeatureRank,
            Signal::SimilarRank,
        ];
        let chance = |row: &Row| 0.015 + 0.5 * ranks.iter().map(|&it| row[it]).fold(0.0, f32::max);
        samples
            .iter()
            .for_each(|sample| thin(sample, &sample.rows, chance, &mut random, kept));
    }
    let firsts: Vec<_> = kept
        .iter()
        .map(|kept| boost::fit(&examples(kept), &columns(false), FIRST))
        .try_collect()?;
    model.first = Forest::mean(&firsts);

    // The second pass must learn how far to trust the first on a project that it has not seen.
    let mut draws = vec![Vec::new(); if is_quick { 1 } else { DRAWS }];
    for (samples, other_half) in halves.iter().zip(firsts.iter().rev()) {
        for sample in samples {
            let mut rows = sample.rows.clone();
            let first = rows
                .iter()
                .map(|row| other_half.probability(&row.0))
                .collect_vec();
            sample.links.fill(&mut rows, &first);
            for kept in &mut draws {
                thin(
                    sample,
                    &rows,
                    |row| 0.015 + 4.0 * row[Signal::First],
                    &mut random,
                    kept,
                );
            }
        }
    }
    let quick = Settings {
        trees: SECOND.trees / 2,
        learning_rate: SECOND.learning_rate * 2.0,
        ..SECOND
    };
    for (is_application, forest) in [0.0, 1.0].into_iter().zip(&mut model.second) {
        let fit = |(seed, kept): (u64, &Vec<_>)| {
            let mut examples = examples(kept);
            examples.retain(|it| {
                it.row[Signal::IsApplication as usize] == is_application
                    && it.row[Signal::First as usize] >= LEAST_WEIGHED
            });
            boost::fit(
                &examples,
                &columns(true),
                Settings {
                    seed,
                    ..if is_quick { quick } else { SECOND }
                },
            )
        };
        *forest = Forest::mean(&(1..).zip(&draws).map(fit).collect::<Result<Vec<_>>>()?);
    }
    model.merged_work_odds = missing_odds(
        &model,
        projects
            .iter()
            .flatten()
            .filter(|it| it.counts_merged_work()),
    );
    Ok(model)
}

/// The factor on every file's odds that makes the model expect as many changed files as `samples` have.
fn missing_odds<'a>(model: &Model, samples: impl Iterator<Item = &'a &'a Sample> + Clone) -> f32 {
    let changed = samples
        .clone()
        .flat_map(|it| &it.labels)
        .filter(|&&it| it)
        .count() as f64;
    let probabilities = samples.flat_map(|it| predict(model, it)).collect_vec();
    let expected = |factor| {
        probabilities
            .iter()
            .map(|&it| f64::from(with_odds(it, factor)))
            .sum::<f64>()
    };
    (0..20).fold(1.0, |factor, _| {
        factor * ((changed + 1.0) / (expected(factor) + 1.0)) as f32
    })
}

/// Keeps the files that changed, and each other one by `chance`, with the weight of those that it stands for.
fn thin(
    sample: &Sample,
    rows: &[Row],
    chance: impl Fn(&Row) -> f32,
    random: &mut fastrand::Rng,
    kept: &mut Vec<(Row, bool, f32)>,
) {
    // F2 is a mean over tasks, so a huge task must not count as much as all of its files.
    let usual = if sample.counts_merged_work() {
        30.0
    } else {
        8.0
    };
    let weight = (usual / (sample.size() as f32).max(usual)).powf(0.75);
    for (row, &label) in rows.iter().zip(&sample.labels) {
        let chance = if label { 1.0 } else { chance(row).min(1.0) } * (3.0 * weight).min(1.0);
        if random.f32() < chance {
            kept.push((*row, label, weight / chance));
        }
    }
}

fn examples(kept: &[(Row, bool, f32)]) -> Vec<Example<'_>> {
    kept.iter()
        .map(|(row, label, weight)| Example {
            row: &row.0,
            label: *label,
            weight: *weight,
        })
        .collect()
}

pub fn predict(model: &Model, sample: &Sample) -> Vec<f32> {
    model.probabilities(&mut sample.rows.clone(), &sample.links)
}
