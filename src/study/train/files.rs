//! Fits the model of files.

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    boost::{self, Example, Settings},
    calibration,
    sample::Sample,
};
use crate::predict::{
    model::{Forest, LEAST_WEIGHED, Model},
    signals::{MainEvidence, Row, Signal, Topic},
};

const FIRST: Settings = Settings {
    trees: 70,
    depth: 6,
    leaves: 24,
    learning_rate: 0.16,
    least_leaf: 15.0,
    column_share: 0.3,
    seed: 1,
};
const SECOND: Settings = Settings {
    trees: 260,
    depth: 7,
    leaves: 32,
    learning_rate: 0.055,
    least_leaf: 15.0,
    column_share: 0.2,
    seed: 1,
};
/// A quick fit takes this many times fewer and longer steps.
const QUICK_FACTOR: usize = 3;

/// The least chance with which a file that did not change is kept as an example.
const LEAST_KEEPING_CHANCE: f32 = 0.012;
/// F2 is a mean over tasks, so a task with more files than this must not count as much as all of
/// its files. Under the paper's protocol tasks are far larger.
const USUAL_TASK_SIZE: f32 = 8.0;
const USUAL_PAPER_TASK_SIZE: f32 = 30.0;
const LARGE_TASK_EXPONENT: f32 = 0.75;

/// Before there is a model, a file's best rank by these says roughly how hard a case it is.
const RANKS: [Signal; 9] = {
    use Signal::*;
    [
        FlowFocusRank,
        PathRank,
        WordsRank,
        RareRemovedRank,
        LatelyRank,
        TogetherRank,
        SimilarRank,
        NewSupport,
        UsesLostName,
    ]
};

/// Both passes, from the samples of each project, without the signals of the topics `without`.
pub fn fit(projects: &[Vec<&Sample>], without: &[Topic], is_quick: bool) -> Result<Model> {
    let columns = |with_neighbours: bool| {
        let is_used = |signal: &&Signal| match signal.topic() {
            Topic::Neighbours if !with_neighbours => false,
            topic => !without.contains(&topic) || **signal == Signal::First,
        };
        Signal::ALL.iter().filter(is_used).copied().collect_vec()
    };
    let quickened = |settings: Settings| match is_quick {
        true => Settings {
            trees: settings.trees / QUICK_FACTOR,
            learning_rate: settings.learning_rate * (QUICK_FACTOR as f32).powf(0.75),
            ..settings
        },
        false => settings,
    };
    let halves = halves(projects)?;
    let fit_first = |samples: &Vec<&Sample>| {
        let hardness = |row: &Row| 0.3 * RANKS.iter().map(|&rank| row[rank]).fold(0.0, f32::max);
        let examples = draw_examples(samples, |sample| sample.signals().rows, hardness);
        boost::fit(
            &examples.iter().collect_vec(),
            &columns(false),
            quickened(FIRST),
        )
    };
    let firsts: Vec<_> = halves.par_iter().map(fit_first).collect::<Result<_>>()?;

    // The second pass must learn how far to trust the first on a project that it has not seen.
    let mut examples = Vec::new();
    for (samples, other_half) in halves.iter().zip(firsts.iter().rev()) {
        let completed = |sample: &Sample| {
            let signals = sample.signals();
            signals.links.complete(
                &signals.rows,
                &other_half.probabilities(signals.rows.iter()),
            )
        };
        let drawn = draw_examples(samples, completed, |row| 4.0 * row[Signal::First]);
        examples.extend(
            drawn
                .into_iter()
                .filter(|example| example.row[Signal::First] >= LEAST_WEIGHED),
        );
    }
    let mut model = Model {
        first: Forest::mean(&firsts),
        merged_work_odds: 1.0,
        calibration: [1.0; _],
        ..Model::default()
    };
    let fit_second = |forests: &mut [Forest], key: fn(&Row) -> usize, seed| {
        forests
            .par_iter_mut()
            .enumerate()
            .try_for_each(|(wanted, forest)| {
                let own = examples
                    .iter()
                    .filter(|example| key(&example.row) == wanted);
                *forest = boost::fit(
                    &own.collect_vec(),
                    &columns(true),
                    Settings {
                        seed,
                        ..quickened(SECOND)
                    },
                )?;
                anyhow::Ok(())
            })
    };
    fit_second(
        &mut model.second_by_class,
        |row| row[Signal::Class] as usize,
        1,
    )?;
    fit_second(
        &mut model.second_by_evidence,
        |row| MainEvidence::of(row) as usize,
        2,
    )?;
    let of_paper = halves
        .iter()
        .flatten()
        .filter(|sample| sample.counts_merged_work);
    let outcomes = of_paper.flat_map(|sample| {
        let probabilities = model.weigh(&sample.signals()).probabilities;
        probabilities.into_iter().zip(sample.labels.iter().copied())
    });
    model.merged_work_odds = calibration::missing_odds(&outcomes.collect_vec());
    Ok(model)
}

/// Deals the projects into two halves. A single project is split into its older and newer work.
fn halves<'a>(projects: &[Vec<&'a Sample>]) -> Result<[Vec<&'a Sample>; 2]> {
    let halves = match projects {
        [only] => <[_; 2]>::from(only.split_at(only.len() / 2)).map(<[_]>::to_vec),
        _ => [0, 1].map(|half| {
            projects
                .iter()
                .skip(half)
                .step_by(2)
                .flatten()
                .copied()
                .collect()
        }),
    };
    ensure!(
        halves.iter().all(|half| !half.is_empty()),
        "there are too few past tasks to learn from"
    );
    Ok(halves)
}

/// Keeps the files that changed, and each other one with a chance that grows with its `hardness`.
/// A kept file has the weight of all those that it stands for.
fn draw_examples(
    samples: &[&Sample],
    rows_of: impl Fn(&Sample) -> Vec<Row> + Sync,
    hardness: impl Fn(&Row) -> f32 + Sync,
) -> Vec<Example> {
    let draw = |(index, sample): (usize, &&Sample)| {
        let mut random = fastrand::Rng::with_seed(index as u64);
        let usual = if sample.counts_merged_work {
            USUAL_PAPER_TASK_SIZE
        } else {
            USUAL_TASK_SIZE
        };
        let task_weight =
            (usual / (sample.answer.files.len() as f32).max(usual)).powf(LARGE_TASK_EXPONENT);
        let keep = |(row, &label): (Row, &bool)| {
            let of_file = if label {
                1.0
            } else {
                (LEAST_KEEPING_CHANCE + hardness(&row)).min(1.0)
            };
            let chance = of_file * (2.0 * task_weight).min(1.0);
            (random.f32() < chance).then(|| Example {
                row,
                label,
                weight: task_weight / chance,
            })
        };
        rows_of(sample)
            .into_iter()
            .zip(&sample.labels)
            .filter_map(keep)
            .collect_vec()
    };
    samples.par_iter().enumerate().flat_map_iter(draw).collect()
}
