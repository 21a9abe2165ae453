//! The simple rules that stand beside each method.

use std::sync::Arc;

use itertools::Itertools;

use super::Predictor;
use crate::{
    predict::{
        Analysis,
        signals::{Evidence, Row, Signal},
    },
    rails::File,
    task::{Scope, Task},
};

/// "Changed lately" names this many files, of those that changed most often in that many commits.
const RECENT_FILES: usize = 20;
const RECENT_COMMITS: usize = 100;
/// How many files BM25 and the co-change rules name at most.
const TOP_FILES: usize = 10;
/// A co-change rule holds where at least this share of a file's changes came with the other.
const LEAST_CONFIDENCE: f32 = 0.15;

pub type Guess = (Predictor, Vec<Arc<str>>);

/// The rules that know nothing of the task. The random one names `size` files.
pub fn trivial(analysis: &Analysis, task: &Task, scope: Scope, size: usize) -> Vec<Guess> {
    let files = &analysis.code.app.files;
    let counts =
        |file: &&File| (scope == Scope::All || file.is_application) && !task.is_given(&file.path);
    let every = files
        .iter()
        .map(|(_, file)| file)
        .filter(counts)
        .map(|file| file.path.clone())
        .collect_vec();
    let mut random = fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64(task.name.as_bytes()));
    let busiest = analysis
        .history
        .busiest(RECENT_COMMITS)
        .into_iter()
        .map(|id| &files[id]);
    let busiest = busiest
        .filter(counts)
        .filter(|file| !task.is_settled(&file.path))
        .take(RECENT_FILES);
    vec![
        (
            Predictor::Random,
            random.choose_multiple(every.iter().cloned(), size),
        ),
        (
            Predictor::Recent,
            busiest.map(|file| file.path.clone()).collect(),
        ),
        (Predictor::EveryFile, every),
    ]
}

/// The rules that each read one kind of evidence.
pub fn rivals(evidence: Option<&Evidence<'_>>, task: &Task, scope: Scope) -> Vec<Guess> {
    let best = |most: usize, score: fn(&Row) -> f32| {
        let signals = evidence.into_iter().flat_map(|evidence| {
            evidence
                .signals
                .candidates
                .iter()
                .zip(&evidence.signals.rows)
        });
        signals
            .filter(|(candidate, row)| {
                candidate.file.is_some()
                    && scope.holds(&task.layout, &candidate.path)
                    && score(row) > 0.0
            })
            .sorted_by(|(_, one), (_, other)| score(other).total_cmp(&score(one)))
            .take(most)
            .map(|(candidate, _)| candidate.path.clone())
            .collect()
    };
    let confident = |row: &Row| {
        Some(row[Signal::TogetherBest])
            .filter(|&share| share >= LEAST_CONFIDENCE)
            .unwrap_or(0.0)
    };
    vec![
        (
            Predictor::Bm25,
            best(TOP_FILES, |row| {
                row[Signal::WordsAll] + row[Signal::PathAll]
            }),
        ),
        (Predictor::CoChange, best(TOP_FILES, confident)),
        (
            Predictor::Namesake,
            best(usize::MAX, |row| row[Signal::TwinEdit]),
        ),
    ]
}
