//! What `taiti check` has to say about its one task, most pressing first.

use itertools::Itertools;
use serde::Serialize;

use super::{Assessment, Conflict, Merge, Pair, SharedFile, Verdict, staleness::DAY};

/// A branch that conflicts with the main branch and has had no commit for this long is seldom about to land.
const LONG_IN_CONFLICT: i64 = 14 * DAY;

/// Most pressing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    Conflict,
    /// Git merges them, and the result is broken.
    Breaks,
    /// Both have changed a file, and git merges it.
    BothChanged,
    /// They will probably change a same file.
    Predicted,
}

/// One problem between the task being checked and other work.
pub struct Finding<'a> {
    pub problem: Problem,
    /// The other work's place among the items.
    pub other: usize,
    pub pair: &'a Pair,
    /// The files that show the problem, worst first.
    pub files: Vec<&'a SharedFile>,
}

impl Assessment {
    /// The place of the task being checked, if this is about one task.
    pub fn checked(&self) -> Option<usize> {
        self.items.iter().position(|item| item.is_checked)
    }

    /// The conflicts that a task is known to have with the main branch.
    pub fn conflicts_with_main(&self, task: usize) -> &[Conflict] {
        self.against_main[task].as_deref().unwrap_or_default()
    }

    /// Where the task being checked conflicts with the main branch, with routine clashes last.
    pub fn checked_against_main(&self, shows_noise: bool) -> Vec<&Conflict> {
        let conflicts = self
            .checked()
            .into_iter()
            .flat_map(|task| self.conflicts_with_main(task));
        let shown = conflicts.filter(|conflict| shows_noise || !conflict.is_routine);
        shown
            .sorted_by_key(|conflict| conflict.is_routine)
            .collect()
    }

    pub fn findings(&self, shows_noise: bool) -> Vec<Finding<'_>> {
        let finding = |pair| Finding::new(pair, self.checked()?, shows_noise);
        let rank = |finding: &Finding<'_>| {
            let (other, is_predicted) = (finding.other, finding.problem == Problem::Predicted);
            // Predictions stay in order of their chances. Among facts, newer work matters more.
            let age = self.authorship[other]
                .age_in_seconds
                .filter(|_| !is_predicted);
            (
                finding.problem,
                self.has_long_conflicted(other),
                self.authorship[other].is_yours,
                age,
            )
        };
        self.pairs
            .iter()
            .filter_map(finding)
            .sorted_by_key(rank)
            .collect()
    }

    pub fn has_long_conflicted(&self, task: usize) -> bool {
        !self.conflicts_with_main(task).is_empty()
            && self.authorship[task]
                .age_in_seconds
                .is_some_and(|age| age > LONG_IN_CONFLICT)
    }
}

impl<'a> Finding<'a> {
    fn new(pair: &'a Pair, checked: usize, shows_noise: bool) -> Option<Self> {
        let shown = || {
            pair.files
                .iter()
                .filter(|file| shows_noise || !file.is_routine())
        };
        let with_merge = |merge| {
            shown()
                .filter(|file| file.merge == Some(merge))
                .collect_vec()
        };
        let (problem, files) = match pair.verdict_shown(shows_noise)? {
            Verdict::Conflict => (Problem::Conflict, with_merge(Merge::Conflict)),
            Verdict::Breaks => (Problem::Breaks, Vec::new()),
            Verdict::Likely => match with_merge(Merge::Clean) {
                changed if changed.is_empty() => (Problem::Predicted, shown().collect()),
                changed => (Problem::BothChanged, changed),
            },
            Verdict::Unknown | Verdict::Unlikely => return None,
        };
        Some(Self {
            problem,
            other: pair.other(checked)?,
            pair,
            files,
        })
    }
}
