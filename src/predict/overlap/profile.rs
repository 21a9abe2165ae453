//! The signals of a pair of tasks.

use serde::{Deserialize, Serialize};

use super::{Wording, vector::Vector};
use crate::{
    predict::signals::resource_key,
    rails::layout,
    repo::history::PathKey,
    task::{Scope, Task},
};

/// Files less likely than this add nothing to a comparison but time.
const LEAST_PROBABILITY: f32 = 0.002;
/// Added to the expected number of shared files, so that its logarithm is defined.
const LEAST_EXPECTED: f32 = 0.005;

/// What a prediction mainly stands on. Each has its own model of pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    #[default]
    Ticket,
    /// Cucumber's tests alone.
    Scenarios,
    /// Examples or code.
    Work,
}

/// A task's wording, with the chance of each file in scope.
#[derive(Clone, Serialize, Deserialize)]
pub struct Profile {
    pub wording: Wording,
    pub scope: Scope,
    files: Vector,
    /// Each chance squared, so that the likeliest files dominate.
    likeliest: Vector,
    /// The greatest chance in each folder.
    folders: Vector,
    /// The greatest chance among the files of each resource.
    resources: Vector,
    /// How many files it is expected to change.
    size: f32,
}

/// One value for each [`PairSignal`].
pub type PairRow = [f32; PairSignal::ALL.len()];

macro_rules! pair_signals {
    ($($(#[doc = $doc:literal])+ $name:ident,)*) => {
        /// What the model of pairs reads. The order of the two tasks makes no difference, and each
        /// value that grows makes an overlap likelier.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum PairSignal { $($(#[doc = $doc])+ $name,)* }

        impl PairSignal {
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }
    };
}

pair_signals! {
    /// The logarithm of how many files both are expected to change.
    ExpectedShared,
    /// The root of the greatest chance that both change one file.
    LikeliestShared,
    /// The cosine of their files' chances.
    Files,
    /// The cosine of the squares of those chances.
    LikeliestFiles,
    /// The cosine of their folders' chances.
    Folders,
    /// The cosine of their resources' chances.
    Resources,
    /// The logarithm of the smaller one's expected size.
    SmallerSize,
    /// The logarithm of the larger one's expected size.
    LargerSize,
    /// The cosine of their words.
    Words,
    /// Its root.
    WordsRoot,
    /// The root of the cosine of their words and pairs of words.
    Phrases,
    /// The same for what is new in each.
    NewPhrases,
    /// The same for their titles.
    Titles,
    /// The cosine of those of their words that are in paths.
    Subjects,
    /// The logarithm of how much both need that the repository has no trace of.
    Novelties,
    /// The cosine of the features or groups of their tests.
    Groups,
    /// 1 if they share a feature or a group.
    AnyGroup,
    /// The root of the cosine of their tests.
    Tests,
    /// The cosine of their steps' wordings.
    Steps,
    /// The cosine of the flows from their steps and edits.
    Reach,
    /// The logarithm of the smaller number of new steps.
    NewSteps,
    /// The log-odds with which this repository's recent tasks overlapped.
    RepositoryRate,
}

impl Basis {
    pub const ALL: [Self; 3] = [Self::Ticket, Self::Scenarios, Self::Work];

    pub(super) fn of(task: &Task) -> Self {
        let has_code = task
            .edits
            .iter()
            .any(|edit| !task.layout.is_cucumber(&edit.path));
        if has_code || task.all_tests().any(|test| !test.is_scenario()) {
            Self::Work
        } else if task.has_tests() {
            Self::Scenarios
        } else {
            Self::Ticket
        }
    }
}

impl Profile {
    /// `files` are those in scope, each with the chance that the task changes it.
    pub fn new<'a>(
        wording: Wording,
        scope: Scope,
        files: impl Iterator<Item = (&'a str, f32)>,
    ) -> Self {
        let files: Vec<_> = files
            .filter(|&(_, chance)| chance >= LEAST_PROBABILITY)
            .collect();
        let by = |key: fn(&str) -> u64, power| {
            files
                .iter()
                .map(|&(path, chance)| (key(path), chance.powi(power)))
                .collect()
        };
        Self {
            wording,
            scope,
            files: by(|path| PathKey::of(path).into(), 1),
            likeliest: by(|path| PathKey::of(path).into(), 2),
            folders: by(|path| PathKey::of(layout::folder(path)).into(), 1),
            resources: by(resource_key, 1),
            size: files.iter().map(|&(_, chance)| chance).sum(),
        }
    }

    /// A ticket beside scenarios is judged as two tickets are, and anything beside work as work.
    pub fn basis_with(&self, other: &Self) -> Basis {
        match (self.wording.basis, other.wording.basis) {
            (Basis::Work, _) | (_, Basis::Work) => Basis::Work,
            (Basis::Scenarios, Basis::Scenarios) => Basis::Scenarios,
            _ => Basis::Ticket,
        }
    }

    pub fn signals_with(&self, other: &Self) -> PairRow {
        let (own, theirs) = (&self.wording, &other.wording);
        let (mut expected, mut likeliest) = (0.0, 0.0_f32);
        self.files.each_shared(&other.files, |both| {
            expected += both;
            likeliest = likeliest.max(both);
        });
        let words = own.words.cosine(&theirs.words);
        let phrases = |part: usize| own.phrases[part].cosine(&theirs.phrases[part]).sqrt();
        let rate = (own.overlap_rates[self.scope as usize]
            + theirs.overlap_rates[self.scope as usize])
            / 2.0;
        std::array::from_fn(|index| match PairSignal::ALL[index] {
            PairSignal::ExpectedShared => (expected + LEAST_EXPECTED).ln(),
            PairSignal::LikeliestShared => likeliest.sqrt(),
            PairSignal::Files => self.files.cosine(&other.files),
            PairSignal::LikeliestFiles => self.likeliest.cosine(&other.likeliest),
            PairSignal::Folders => self.folders.cosine(&other.folders),
            PairSignal::Resources => self.resources.cosine(&other.resources),
            PairSignal::SmallerSize => self.size.min(other.size).ln_1p(),
            PairSignal::LargerSize => self.size.max(other.size).ln_1p(),
            PairSignal::Words => words,
            PairSignal::WordsRoot => words.sqrt(),
            PairSignal::Phrases => phrases(0),
            PairSignal::NewPhrases => phrases(1),
            PairSignal::Titles => phrases(2),
            PairSignal::Subjects => own.subjects.cosine(&theirs.subjects),
            PairSignal::Novelties => own.novelties.dot(&theirs.novelties).ln_1p(),
            PairSignal::Groups => own.groups.cosine(&theirs.groups),
            PairSignal::AnyGroup => f32::from(own.groups.dot(&theirs.groups) > 0.0),
            PairSignal::Tests => own.tests.cosine(&theirs.tests).sqrt(),
            PairSignal::Steps => own.steps.cosine(&theirs.steps),
            PairSignal::Reach => own.reach.cosine(&theirs.reach),
            PairSignal::NewSteps => own.new_steps.min(theirs.new_steps).ln_1p(),
            PairSignal::RepositoryRate => (rate / (1.0 - rate)).ln(),
        })
    }
}
