//! One past task as the model would see it, with its answer.

use std::sync::Arc;

use super::Lesson;
use crate::{
    predict::{
        Analysis, Ranking,
        model::Model,
        overlap::{Profile, Wording},
        signals::{MainEvidence, Row, Signal, Signals, is_placeholder},
    },
    rails::layout::Layout,
    study::{
        outcome::{Answer, Outcome},
        replay::Replayed,
    },
    task::Scope,
};

pub struct Sample {
    pub lesson: Lesson,
    /// False for a sample that only pairs learn from.
    pub teaches_files: bool,
    pub counts_merged_work: bool,
    pub evidence: MainEvidence,
    /// Without their rows, which are kept packed.
    signals: Signals,
    rows: PackedRows,
    /// Whether each candidate changed.
    pub labels: Vec<bool>,
    pub(super) answer: Answer,
    /// Only a sample that is in some pair has this.
    wording: Option<Wording>,
    changed: Vec<Arc<str>>,
    outcome: Outcome,
    layout: Layout,
}

impl Sample {
    /// `None` if the task gives nothing to predict from.
    pub(super) fn new(
        lesson: Lesson,
        analysis: &Analysis,
        replayed: Replayed,
        is_paired: bool,
    ) -> Option<Self> {
        let Replayed { task, outcome } = replayed;
        let evidence = analysis.evidence(&task)?;
        let wording = is_paired.then(|| Wording::of(analysis, &task, &evidence));
        let mut signals = evidence.signals;
        let answer = outcome.answer(&task, Scope::All);
        Some(Self {
            lesson,
            teaches_files: !answer.files.is_empty(),
            counts_merged_work: task.counts_merged_work,
            evidence: MainEvidence::of(signals.rows.first()?),
            labels: signals
                .candidates
                .iter()
                .map(|candidate| answer.holds(&candidate.path))
                .collect(),
            rows: PackedRows::new(&std::mem::take(&mut signals.rows)),
            signals,
            answer,
            wording,
            changed: task.changed,
            outcome,
            layout: task.layout,
        })
    }

    pub fn signals(&self) -> Signals {
        Signals {
            rows: self.rows.unpack(),
            ..self.signals.clone()
        }
    }

    pub fn rank(&self, model: &Model) -> Ranking {
        let signals = self.signals();
        Ranking::new(&signals, &model.weigh(&signals))
    }

    pub fn profile(&self, ranking: &Ranking, scope: Scope) -> Option<Profile> {
        let certain = self
            .changed
            .iter()
            .filter(|path| scope.holds(&self.layout, path))
            .map(|path| (&**path, 1.0));
        let likely = ranking
            .in_scope(scope)
            .filter(|file| !is_placeholder(&file.path));
        let files = certain.chain(likely.map(|file| (&*file.path, file.probability)));
        Some(Profile::new(self.wording.clone()?, scope, files))
    }

    /// Whether the two tasks shared a file in the end. `None` if they visibly do already, which
    /// leaves the model nothing to say.
    pub fn overlaps(&self, other: &Self, scope: Scope) -> Option<bool> {
        let is_certain = self
            .changed
            .iter()
            .any(|path| other.changed.contains(path) && scope.holds(&self.layout, path));
        (!is_certain).then(|| self.outcome.overlaps(&other.outcome, &self.layout, scope))
    }
}

/// Rows without the values that repeat the row before. Most are 0 or the same for every file, and
/// all the samples together would otherwise take over ten gigabytes.
struct PackedRows {
    /// For each row, one bit for each signal that differs.
    differs: Vec<[u64; Signal::ALL.len().div_ceil(64)]>,
    values: Vec<f32>,
}

impl PackedRows {
    fn new(rows: &[Row]) -> Self {
        let (mut differs, mut values, mut before) =
            (Vec::with_capacity(rows.len()), Vec::new(), &Row::default());
        for row in rows {
            let mut bits = [0; _];
            for (signal, (&value, &earlier)) in row.0.iter().zip(&before.0).enumerate() {
                if value != earlier {
                    bits[signal / 64] |= 1 << (signal % 64);
                    values.push(value);
                }
            }
            differs.push(bits);
            before = row;
        }
        values.shrink_to_fit();
        Self { differs, values }
    }

    fn unpack(&self) -> Vec<Row> {
        let (mut row, mut values) = (Row::default(), self.values.iter());
        let next_row = |differs: &[u64; _]| {
            for (word, mut bits) in differs.iter().copied().enumerate() {
                while bits != 0 {
                    row.0[word * 64 + bits.trailing_zeros() as usize] =
                        *values.next().expect("each bit has a value");
                    bits &= bits - 1;
                }
            }
            row
        };
        self.differs.iter().map(next_row).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_loses_nothing() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut value = || {
            if random.u8(..3) == 0 {
                random.f32()
            } else {
                0.0
            }
        };
        let rows: Vec<_> = (0..50)
            .map(|_| Row(std::array::from_fn(|_| value())))
            .collect();
        assert!(PackedRows::new(&rows).unpack() == rows);
    }
}
