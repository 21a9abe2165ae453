//! Scores of sets and of yes-or-no verdicts, and the paired test between two methods.

use itertools::Itertools;
use serde::Serialize;
use statrs::{
    distribution::{ContinuousCDF, Normal},
    statistics::{Data, OrderStatistics, RankTieBreaker, Statistics},
};

/// How well a predicted set matches the actual one. F2 weighs recall twice as much as precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Score {
    pub precision: f64,
    pub recall: f64,
    pub f2: f64,
}

impl Score {
    /// `actual` is in order.
    pub fn of<T: Ord>(predicted: &[T], actual: &[T]) -> Self {
        Self::from_counts(
            predicted
                .iter()
                .filter(|it| actual.binary_search(it).is_ok())
                .count(),
            predicted.len(),
            actual.len(),
        )
    }

    fn from_counts(hits: usize, predicted: usize, actual: usize) -> Self {
        Self {
            precision: share(hits, predicted),
            recall: share(hits, actual),
            f2: share(5 * hits, 4 * actual + predicted),
        }
    }
}

/// 0 where there is no whole.
pub fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub deviation: f64,
    pub median: f64,
}

impl Spread {
    pub fn of(values: Vec<f64>) -> Self {
        let known = |value: f64| if value.is_nan() { 0.0 } else { value };
        Self {
            mean: known(values.iter().mean()),
            deviation: known(values.iter().std_dev()),
            median: known(Data::new(values).median()),
        }
    }
}

/// The two-sided Wilcoxon signed-rank test, as SciPy runs it by default.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Wilcoxon {
    pub statistic: f64,
    pub p: f64,
    /// |z| over the root of the number of pairs.
    pub r: f64,
}

impl Wilcoxon {
    /// `differences` has one value for each pair.
    pub fn of(differences: &[f64]) -> Self {
        let nonzero = differences
            .iter()
            .copied()
            .filter(|&it| it != 0.0)
            .collect_vec();
        if nonzero.is_empty() {
            return Self {
                statistic: 0.0,
                p: 1.0,
                r: 0.0,
            };
        }
        let ranks = ranks(nonzero.iter().map(|it| it.abs()));
        let total: f64 = ranks.iter().sum();
        let positive: f64 = ranks
            .iter()
            .zip(&nonzero)
            .filter(|(_, it)| **it > 0.0)
            .map(|(rank, _)| rank)
            .sum();
        let statistic = positive.min(total - positive).abs();
        let z = (total / 2.0 - statistic)
            / (ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0).sqrt();
        let is_plain = nonzero.len() == differences.len()
            && ranks.iter().map(|rank| rank.to_bits()).all_unique();
        let tail = if differences.len() <= if is_plain { 50 } else { 13 } {
            exact_tail(&ranks, statistic)
        } else {
            Normal::standard().sf(z)
        };
        Self {
            statistic,
            p: (2.0 * tail).min(1.0),
            r: z / (differences.len() as f64).sqrt(),
        }
    }
}

/// From 1, with the mean rank for equals.
fn ranks(values: impl Iterator<Item = f64>) -> Vec<f64> {
    Data::new(values.collect_vec()).ranks(RankTieBreaker::Average)
}

/// The chance that ranks with random signs sum to at most `statistic`. Ranks are whole or half numbers.
fn exact_tail(ranks: &[f64], statistic: f64) -> f64 {
    let mut chances = vec![0.0; (2.0 * statistic) as usize + 1];
    chances[0] = 1.0;
    for step in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for sum in (0..chances.len()).rev() {
            chances[sum] = (chances[sum]
                + sum
                    .checked_sub(step)
                    .map_or(0.0, |without| chances[without]))
                / 2.0;
        }
    }
    chances.iter().sum()
}

/// How well scores, flagged from a threshold up, tell the true cases from the rest.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Separation {
    pub auc: f64,
    pub mcc: f64,
    pub precision: f64,
    pub recall: f64,
    pub flagged: f64,
}

impl Separation {
    /// The AUC of `scores`, and the other measures of `verdicts`, in which 1 flags a case.
    pub fn of_verdicts(scores: &[(f64, bool)], verdicts: &[(f64, bool)]) -> Self {
        Self {
            auc: Self::at(scores, 0.5).auc,
            ..Self::at(verdicts, 0.5)
        }
    }

    pub fn at(cases: &[(f64, bool)], threshold: f64) -> Self {
        let positives = cases.iter().filter(|it| it.1).count();
        let flagged = cases.iter().filter(|it| it.0 >= threshold);
        let (hits, flagged) = (flagged.clone().filter(|it| it.1).count(), flagged.count());
        let rank_sum: f64 = ranks(cases.iter().map(|it| it.0))
            .iter()
            .zip(cases)
            .filter(|(_, it)| it.1)
            .map(|(rank, _)| rank)
            .sum();
        let comparisons = positives * (cases.len() - positives);
        Self {
            auc: if comparisons == 0 {
                0.5
            } else {
                (rank_sum - (positives * (positives + 1) / 2) as f64) / comparisons as f64
            },
            mcc: mcc(hits, flagged, positives, cases.len()),
            precision: share(hits, flagged),
            recall: share(hits, positives),
            flagged: share(flagged, cases.len()),
        }
    }

    /// The threshold with the highest MCC among those whose precision is at least `precision`.
    pub fn best_threshold(cases: &[(f64, bool)], precision: f64) -> f64 {
        let sorted = cases
            .iter()
            .sorted_by(|a, b| b.0.total_cmp(&a.0))
            .collect_vec();
        let positives = cases.iter().filter(|it| it.1).count();
        let (mut best, mut hits) = ((f64::MIN, f64::INFINITY), 0);
        for (index, case) in sorted.iter().enumerate() {
            hits += usize::from(case.1);
            let score = mcc(hits, index + 1, positives, cases.len());
            if sorted.get(index + 1).is_none_or(|next| next.0 < case.0)
                && score > best.0
                && share(hits, index + 1) >= precision
            {
                best = (score, case.0);
            }
        }
        best.1
    }
}

fn mcc(hits: usize, flagged: usize, positives: usize, all: usize) -> f64 {
    let [hits, flagged, positives, all] = [hits, flagged, positives, all].map(|it| it as f64);
    (hits * all - flagged * positives)
        / (flagged * positives * (all - flagged) * (all - positives))
            .sqrt()
            .max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn f2_weighs_recall_more() {
        let score = Score::of(&["a", "b", "c", "d"], &["a", "z"]);
        assert_eq!(
            (score.precision, score.recall, score.f2),
            (0.25, 0.5, 5.0 / 12.0)
        );
        assert_eq!(Score::of(&[], &["a"]), Score::default());
    }

    #[test]
    fn auc_is_the_share_of_pairs_in_the_right_order() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            let cases = (0..30)
                .map(|index| (f64::from(random.u8(..8)), index % 3 == 0))
                .collect_vec();
            let pairs = cases
                .iter()
                .filter(|it| it.1)
                .cartesian_product(cases.iter().filter(|it| !it.1));
            let wins = pairs.map(|(yes, no)| {
                if yes.0 == no.0 {
                    0.5
                } else {
                    f64::from(yes.0 > no.0)
                }
            });
            assert!((Separation::at(&cases, 4.0).auc - wins.mean()).abs() < 1e-9);
        }
    }
}
