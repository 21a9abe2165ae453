//! The columns that the model reads, each with the topic under which it is explained and ablated.

use std::ops::{Index, IndexMut};

/// A kind of evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    /// What the file or the task is, apart from the other.
    Prior,
    Reach,
    Page,
    /// What the tests mention and the code lacks.
    Lack,
    Path,
    Words,
    Quotes,
    Lately,
    Feature,
    Similar,
    Neighbours,
}

macro_rules! signals {
    ($($topic:ident { $($(#[$doc:meta])* $name:ident,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Signal { $($($(#[$doc])* $name,)*)* }

        impl Signal {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub fn topic(self) -> Topic {
                match self { $($(Self::$name)|* => Topic::$topic,)* }
            }
        }
    };
}

signals! {
    Prior {
        Area,
        IsPartial,
        IsApplication,
        Lines,
        Dependants,
        Dependencies,
        IsOwnFeature,
        Scenarios,
        AddedScenarios,
        RemovedScenarios,
        NewSteps,
        Features,
        Definitions,
        TestLines,
        /// 0 for a ticket, 1 for planned scenarios, 2 for a branch's scenarios, 3 with its step definitions.
        Knowledge,
        CountsMergedWork,
        HistoryLength,
    }
    Reach {
        /// From new steps and changed definitions.
        NearNew,
        NearDefinitions,
        /// From any step, sooner from those that lead up to a new one.
        NearFocus,
        /// From any step, sooner from those that few features use.
        NearRare,
        /// From the steps that most features use.
        NearCommon,
        FlowFocus,
        FlowRare,
        FlowFocusRank,
        FlowRareRank,
        FlowShare,
    }
    Page {
        /// On the page that is open at a new `Then`, at another new step, in a changed definition, or at all.
        PageOfCheck,
        PageOfAction,
        PageOfDefinition,
        PageOfAny,
        PageAtEnd,
        /// On a page that lacks a text which a new step expects there, or the file that has that text.
        PageLacking,
        PageHolding,
        PageRank,
    }
    Lack {
        /// Why a file that does not exist is expected.
        NewKind,
        /// How many existing files have a new file's name among their words.
        NewMentions,
        LacksHere,
    }
    Path {
        PathNew,
        PathAll,
        PathTitle,
        PathCode,
        PathRank,
        PathShare,
        /// How much of the file's name, or its folder's, the task's words spell out.
        NameCovered,
        FolderCovered,
        NameInTitle,
        FolderInTitle,
    }
    Words {
        WordsNew,
        WordsAll,
        WordsTitle,
        WordsCode,
        WordsDropped,
        /// Of the locale entries that the file uses.
        WordsTranslated,
        WordsRank,
        WordsShare,
        WordsAllRank,
        WordsAllShare,
        /// Only pairs of words, and with no regard for the file's length.
        WordPairs,
        NamesNew,
        NamesAll,
        NamesTitle,
        NamesCode,
        NamesRank,
        /// The rarest pair of words that the file shares with what is new.
        RarestNew,
        /// Of the file's spec.
        SpecWordsNew,
        SpecWordsAll,
        SpecWordsRank,
    }
    Quotes {
        QuotesNew,
        QuotesAll,
        QuotesDropped,
        QuotesCode,
    }
    Lately {
        Recent,
        Lately,
        Ever,
        RecentWithTests,
        EverWithTests,
        LatelyRank,
        CommitsSince,
        DaysSince,
        Age,
        FolderRecent,
    }
    Feature {
        FeatureCommits,
        FeatureTasks,
        FeatureLast,
        /// The share of the file's changes that came with this feature.
        FeatureLift,
        FeatureRank,
        FeaturePast,
        StepFiles,
        UsedStepFiles,
    }
    Similar {
        SimilarFeatures,
        SimilarGherkin,
        SimilarMessage,
        SimilarCode,
        SimilarRecent,
        SimilarLift,
        SimilarRank,
    }
    Neighbours {
        /// The first pass's probability, from which the rest of these are made.
        First,
        FirstRank,
        FirstShare,
        FirstTotal,
        FirstInArea,
        Folder,
        FolderMean,
        Family,
        Twin,
        Namesake,
        Owner,
        UsedByLikely,
        UsesLikely,
        Together,
        TogetherLift,
    }
}

/// One file's value for every signal.
#[derive(Clone, Copy, PartialEq)]
pub struct Row(pub [f32; Signal::ALL.len()]);

impl Default for Row {
    fn default() -> Self {
        Self([0.0; _])
    }
}

impl Index<Signal> for Row {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Row {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}
