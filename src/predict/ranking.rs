//! The probability of each candidate, and where to cut the list.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    model::{Weighed, with_odds},
    signals::{MainEvidence, Signal, Signals},
};
use crate::task::Scope;

/// A task may be far smaller or larger than its evidence suggests, which makes all of its files less
/// or more likely at once. These are the factors on their odds, each with its chance.
type Sizes = [(f32, f32); 3];
const USUAL_SIZES: Sizes = [(0.4, 0.45), (1.0, 0.35), (2.35, 0.2)];
/// Nothing in a task's tests says how much work was merged into it.
const MERGED_WORK_SIZES: Sizes = [(0.2, 0.4), (1.0, 0.3), (8.0, 0.3)];

/// Best first.
#[derive(Default)]
pub struct Ranking {
    pub files: Vec<RankedFile>,
    /// How many files the task is taken to change beyond those that the model expects.
    unforeseen: f32,
    sizes: Sizes,
}

pub struct RankedFile {
    pub path: Arc<str>,
    pub probability: f32,
    pub is_application: bool,
    /// Its place among the candidates.
    pub place: usize,
}

/// Overrides the cut at the highest expected F2.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Cut {
    pub top: Option<usize>,
    pub min_probability: Option<f64>,
}

impl Ranking {
    pub fn new(signals: &Signals, weighed: &Weighed) -> Self {
        let candidates = signals
            .candidates
            .iter()
            .zip(&weighed.probabilities)
            .enumerate();
        let files = candidates.map(|(place, (candidate, &probability))| RankedFile {
            path: candidate.path.clone(),
            probability,
            is_application: candidate.is_application,
            place,
        });
        // Work that is known by its scenarios, or that has only begun, often spreads further.
        let unforeseen = match signals.rows.first().map(MainEvidence::of) {
            Some(MainEvidence::Scenarios | MainEvidence::Code) => 1.5,
            Some(MainEvidence::Ticket | MainEvidence::Tests) | None => 0.0,
        };
        let counts_merged_work = signals
            .rows
            .first()
            .is_some_and(|row| row[Signal::CountsMergedWork] > 0.0);
        let sizes = if counts_merged_work {
            MERGED_WORK_SIZES
        } else {
            USUAL_SIZES
        };
        Self {
            // F2 is a mean over tasks, so the cut goes by the odds that give large tasks little weight.
            sizes: sizes.map(|(factor, chance)| (factor / weighed.calibration, chance)),
            files: files
                .sorted_by(|one, other| other.probability.total_cmp(&one.probability))
                .collect(),
            unforeseen,
        }
    }

    pub fn in_scope(&self, scope: Scope) -> impl Iterator<Item = &RankedFile> + Clone {
        self.files
            .iter()
            .filter(move |file| scope == Scope::All || file.is_application)
    }

    /// The files in scope that make the cut.
    pub fn select(&self, scope: Scope, cut: Cut) -> Vec<&RankedFile> {
        let mut files = self.in_scope(scope).collect_vec();
        if cut == Cut::default() {
            files.truncate(best_count(
                &files.iter().map(|file| file.probability).collect_vec(),
                self.unforeseen,
                self.sizes,
            ));
        }
        files.retain(|file| rounded(file.probability) >= cut.min_probability.unwrap_or(0.0));
        files.truncate(cut.top.unwrap_or(usize::MAX));
        files
    }
}

/// How many of the files, best first, give the highest expected F2.
///
/// F2 is five times the hits, over four times the changed files plus the named ones. It matters most
/// in small tasks, so a hit is set against the other files that are expected, without its own chance.
fn best_count(probabilities: &[f32], unforeseen: f32, sizes: Sizes) -> usize {
    let mut expected = vec![0.0; probabilities.len()];
    for (factor, chance) in sizes {
        let scaled = probabilities
            .iter()
            .map(|&probability| with_odds(probability, factor));
        let changed = scaled.clone().sum::<f32>() + unforeseen;
        let (mut hits, mut squares) = (f32::MIN_POSITIVE, 0.0);
        for (named, (expected, probability)) in (1_u16..).zip(expected.iter_mut().zip(scaled)) {
            hits += probability;
            squares += probability * probability;
            let others = changed - squares / hits;
            *expected += chance * 5.0 * hits / (4.0 * others + f32::from(named));
        }
    }
    expected
        .iter()
        .position_max_by(|one, other| one.total_cmp(other))
        .map_or(0, |index| index + 1)
}

/// To four places, which is more than the model knows.
pub fn rounded(probability: f32) -> f64 {
    (f64::from(probability) * 1e4).round() / 1e4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cut_keeps_the_likely_and_drops_the_tail() {
        assert_eq!(
            best_count(&[0.9, 0.8, 0.01, 0.01, 0.01], 0.0, USUAL_SIZES),
            2
        );
        assert_eq!(best_count(&[0.3; 10], 0.0, USUAL_SIZES), 10);
        assert_eq!(best_count(&[], 0.0, USUAL_SIZES), 0);
    }
}
