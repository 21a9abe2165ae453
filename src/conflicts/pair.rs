//! The risk of one pair of tasks.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::{Conflict, Forecast, breaks::Break, landing::is_routine_file};

/// A chance that is shown as 50% or more is never called unlikely.
const EVEN_CHANCE: f64 = 0.495;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Conflict,
    /// Git merges them, and the result is broken.
    Breaks,
    Likely,
    Unknown,
    Unlikely,
}

pub struct Pair {
    /// Places among the items.
    pub left: usize,
    pub right: usize,
    /// That both change some file in scope. `None` if that is unknown.
    pub probability: Option<f64>,
    /// That git will stop when the two are merged.
    pub stop_probability: Option<f64>,
    pub verdict: Verdict,
    /// What merging their code as it stands gives, where that is known.
    pub merge: Option<Merge>,
    /// Worst first.
    pub files: Vec<SharedFile>,
    /// What would break once both have landed, whether git stops or not.
    pub breaks: Vec<Break>,
    /// Whether git has tried the two tasks' code together.
    pub was_merged: bool,
    /// Why reports fold its verdict into one line with others like it.
    pub folded: Option<Noise>,
}

/// Why a pair's verdict is seldom worth anybody's time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Noise {
    /// One task is a bot's, which the bot will redo by itself.
    Bot,
    /// They meet only in lock files or in the version of the schema.
    Routine,
    /// One is the origin's copy of the other, from before it was rebased or amended.
    OwnCopy,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Merge {
    Clean,
    Conflict,
    /// The right task is built on the left one.
    RightOnLeft,
    LeftOnRight,
}

#[derive(Serialize)]
pub struct SharedFile {
    pub path: Arc<str>,
    /// That both change it.
    pub probability: f64,
    /// `conflict` or `clean`, for a file that both have changed already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge: Option<Merge>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<[usize; 2]>,
    /// The left task's, then the right one's.
    pub reasons: [String; 2],
    /// Whether both are known to change it.
    #[serde(skip)]
    pub(super) is_certain: bool,
    /// The details, where git stops at it.
    #[serde(skip)]
    pub conflict: Option<Conflict>,
}

impl SharedFile {
    /// Whether both tasks have changed it in a way that a tool settles.
    pub fn is_routine(&self) -> bool {
        match &self.conflict {
            Some(conflict) => conflict.is_routine,
            None => self.merge.is_some() && is_routine_file(&self.path),
        }
    }

    fn of_conflict(conflict: Conflict) -> Self {
        Self {
            path: conflict.path.clone(),
            probability: 1.0,
            merge: Some(Merge::Conflict),
            lines: conflict.lines.clone(),
            reasons: [Forecast::CERTAIN; 2].map(str::to_owned),
            is_certain: true,
            conflict: Some(conflict),
        }
    }
}

impl Pair {
    /// Makes the verdict agree with the chance that is shown beside it.
    pub(super) fn match_verdict_to_chance(&mut self) {
        if self.verdict == Verdict::Unlikely && self.probability >= Some(EVEN_CHANCE) {
            self.verdict = Verdict::Likely;
        }
    }

    /// One task holds all of the other's commits. If the lower one has done nothing since, they share no work.
    pub(super) fn stack(&mut self, is_left_below: bool, is_lower_idle: bool) {
        self.merge = Some(if is_left_below {
            Merge::RightOnLeft
        } else {
            Merge::LeftOnRight
        });
        if is_lower_idle {
            self.verdict = Verdict::Unlikely;
            (self.probability, self.stop_probability) = (Some(0.0), Some(0.0));
            self.files.clear();
        }
    }

    /// Takes in where git stopped when the two were landed.
    pub(super) fn settle(&mut self, conflicts: Vec<Conflict>) {
        self.was_merged = true;
        for file in self.files.iter_mut().filter(|file| file.is_certain) {
            file.merge = Some(Merge::Clean);
        }
        if conflicts.is_empty() {
            self.merge.get_or_insert(Merge::Clean);
            return;
        }
        (self.merge, self.verdict) = (Some(Merge::Conflict), Verdict::Conflict);
        (self.probability, self.stop_probability) = (Some(1.0), Some(1.0));
        self.files
            .retain(|file| conflicts.iter().all(|conflict| conflict.path != file.path));
        let worst_first = conflicts
            .into_iter()
            .sorted_by_key(|conflict| conflict.is_routine);
        self.files
            .splice(..0, worst_first.map(SharedFile::of_conflict));
    }

    /// Git could not try the two together, so no prediction may stand for what their code does.
    pub(super) fn leave_unsettled(&mut self) {
        self.verdict = Verdict::Unknown;
        (self.probability, self.stop_probability) = (None, None);
    }

    pub(super) fn take_breaks(&mut self, breaks: Vec<Break>) {
        if !breaks.is_empty() {
            self.verdict = self.verdict.min(Verdict::Breaks);
        }
        self.breaks = breaks;
    }

    /// Whether every file that gives it its verdict is routine.
    pub(super) fn is_routine(&self) -> bool {
        let merge = if self.verdict == Verdict::Conflict {
            Merge::Conflict
        } else {
            Merge::Clean
        };
        let mut decisive = self
            .files
            .iter()
            .filter(|file| file.merge == Some(merge))
            .peekable();
        self.verdict != Verdict::Breaks
            && decisive.peek().is_some()
            && decisive.all(SharedFile::is_routine)
    }

    /// Its verdict, or else what remains of that once noise is set aside.
    pub fn verdict_shown(&self, shows_noise: bool) -> Option<Verdict> {
        let is_shared_work = |file: &SharedFile| file.merge.is_some() && !file.is_routine();
        match self.folded.filter(|_| !shows_noise) {
            None => Some(self.verdict),
            Some(Noise::Routine) if !self.breaks.is_empty() => Some(Verdict::Breaks),
            Some(Noise::Routine) if self.files.iter().any(is_shared_work) => Some(Verdict::Likely),
            Some(_) => None,
        }
    }

    pub fn is_worth_a_word(&self) -> bool {
        self.verdict != Verdict::Unlikely
    }

    /// The task that `own` is paired with, if `own` is one of the two.
    pub fn other(&self, own: usize) -> Option<usize> {
        match own {
            _ if own == self.left => Some(self.right),
            _ if own == self.right => Some(self.left),
            _ => None,
        }
    }

    /// What running the two at once costs. An unknown pair is no safer than a toss of a coin.
    pub fn risk(&self) -> f32 {
        if !self.breaks.is_empty() {
            return 1.0;
        }
        self.probability.map_or(0.5, |chance| chance as f32)
    }
}
