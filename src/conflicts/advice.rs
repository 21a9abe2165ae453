//! What follows from the pairs: which tasks are safe, and what to start now.

use itertools::Itertools;

use super::{Assessment, Pair, Status, Verdict};
use crate::predict::rounded;

/// "Safe" and "go ahead" need a chance below this of overlapping with any of the other work.
const LOW_CHANCE: f64 = 0.3;

/// A waiting task, against the work in progress.
pub struct Start<'a> {
    pub task: usize,
    /// That it overlaps with any of that work. `None` if it has an unknown pair and no certain one.
    pub risk: Option<f64>,
    pub advice: Advice<'a>,
}

pub enum Advice<'a> {
    GoAhead,
    /// It comes after a task that is not done.
    Wait,
    /// It conflicts, or is likely to overlap, with the other task of this pair.
    Talk(&'a Pair),
    /// No one overlap is likely, but the chance of some overlap is not low.
    TakeCare,
    /// Nothing speaks against it, but some of the work could not be predicted.
    Unknown,
}

/// The chance that any of `pairs` overlaps. `None` if one is unknown and none is certain.
fn combined_risk(pairs: &[&Pair]) -> Option<f64> {
    let risk = 1.0 - pairs.iter().map(|pair| 1.0 - pair.risk()).product::<f32>();
    let is_certain = pairs.iter().any(|pair| pair.risk() == 1.0);
    let is_known = pairs.iter().all(|pair| pair.probability.is_some());
    (is_certain || is_known).then(|| rounded(risk))
}

fn is_safe(pairs: &[&Pair]) -> bool {
    combined_risk(pairs).is_some_and(|risk| risk < LOW_CHANCE)
        && !pairs.iter().any(|pair| pair.is_worth_a_word())
}

impl Assessment {
    /// The tasks that are unlikely to overlap with any other, taking all the others together.
    pub fn safe_tasks(&self) -> Vec<usize> {
        let by_task = self
            .pairs
            .iter()
            .flat_map(|pair| [(pair.left, pair), (pair.right, pair)]);
        let safe = by_task
            .into_group_map()
            .into_iter()
            .filter(|(_, pairs)| is_safe(pairs));
        safe.map(|(task, _)| task).sorted().collect()
    }

    /// The waiting tasks, safest first. Those of unknown risk come after the rest, and last come those
    /// that wait for another. Empty if nothing is in progress.
    pub fn start_now(&self) -> Vec<Start<'_>> {
        let is_started = |task: usize| self.items[task].status == Status::InProgress;
        let mixed = self
            .pairs
            .iter()
            .filter(|pair| is_started(pair.left) != is_started(pair.right));
        let mut by_task = mixed.into_group_map_by(|pair| {
            if is_started(pair.left) {
                pair.right
            } else {
                pair.left
            }
        });
        // A check compares only its own task with all the work in progress.
        by_task.retain(|&task, _| self.checked().is_none_or(|checked| checked == task));
        let start = |(task, pairs): (usize, Vec<_>)| Start {
            task,
            risk: combined_risk(&pairs),
            advice: self.advise(task, &pairs),
        };
        let rank = |start: &Start<'_>| {
            let waits = matches!(start.advice, Advice::Wait);
            (
                waits,
                start.risk.is_none(),
                start.risk.map(f64::to_bits),
                start.task,
            )
        };
        by_task.into_iter().map(start).sorted_by_key(rank).collect()
    }

    /// `pairs` are those of `task` with the work in progress, worst first.
    fn advise<'a>(&self, task: usize, pairs: &[&'a Pair]) -> Advice<'a> {
        let risky = pairs.iter().filter(|pair| pair.verdict <= Verdict::Likely);
        // There is no talking to a bot, so any other pair goes first.
        match risky.min_by_key(|pair| pair.folded.is_some()) {
            _ if !self.items[task].after.is_empty() => Advice::Wait,
            Some(pair) => Advice::Talk(pair),
            None if combined_risk(pairs).is_none() => Advice::Unknown,
            None if is_safe(pairs) => Advice::GoAhead,
            None => Advice::TakeCare,
        }
    }
}
