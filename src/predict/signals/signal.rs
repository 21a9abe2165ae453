//! The columns that the model reads, each with the topic under which it is explained and ablated.
//!
//! A value of 0 always means that there is no such evidence. A file is "edited" when the task has
//! visibly changed it. After any change to what a signal measures, retrain the model.

use std::ops::{Index, IndexMut};

/// A kind of evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    /// What the file is, whatever the task.
    File,
    /// What the task is, whatever the file.
    Task,
    Reach,
    Page,
    /// What the task mentions and the code lacks.
    Missing,
    Path,
    Words,
    /// Rare identifiers that the task and the file share.
    Names,
    Quotes,
    /// How the file is related to the edited ones by Rails' conventions.
    Relatives,
    Lately,
    /// Past changes to the task's own files.
    Together,
    /// Past changes with words like the task's.
    Similar,
    /// What the first pass made of related files.
    Neighbours,
}

macro_rules! signals {
    ($($topic:ident { $($(#[doc = $doc:literal])+ $name:ident,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Signal { $($($(#[doc = $doc])+ $name,)*)* }

        impl Signal {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub fn topic(self) -> Topic {
                match self { $($(Self::$name)|* => Topic::$topic,)* }
            }
        }
    };
}

signals! {
    File {
        /// The number of its area.
        Area,
        /// The number of its class: an application file, a test, or another file.
        Class,
        /// 1 for a partial.
        IsPartial,
        /// How many lines it has, if it is read.
        Lines,
        /// How many application files name one of its constants.
        Dependants,
        /// How many application files it names a constant of.
        Dependencies,
        /// How many other files are its twins: its spec, its other formats, or what it tests.
        Twins,
        /// How many files its folder holds.
        FolderSize,
    }
    Task {
        /// 0 for a ticket, 1 for planned tests, and 2 to 5 for `--known scenarios` to `code`.
        Knowledge,
        /// 1 under the paper's protocol.
        CountsMergedWork,
        /// How many commits of history were read, up to 500.
        HistoryLength,
        /// How many scenarios it adds, changes or names.
        Scenarios,
        /// How many examples of RSpec or Minitest it adds, changes or names.
        Examples,
        /// How many of its tests are new.
        AddedTests,
        /// How many tests it deletes.
        RemovedTests,
        /// How many different steps are new.
        NewSteps,
        /// How many files hold its tests.
        TestFiles,
        /// How many step definitions, helpers and set-up blocks it changes.
        Definitions,
        /// How many words its ticket, messages and branch name have.
        TicketWords,
        /// 1 if its title speaks of adding something.
        TicketAdds,
        /// 1 if its title speaks of removing, renaming or moving something.
        TicketReworks,
        /// 1 if its title speaks of mending something.
        TicketFixes,
        /// How many commits it has.
        Commits,
        /// How many files of tests it has edited.
        EditedTests,
        /// How many application files it has edited.
        EditedApplication,
        /// How many other files it has edited.
        EditedOthers,
        /// How many files it has added.
        AddedFiles,
        /// How many files it has deleted.
        DeletedFiles,
        /// How many lines it has added.
        AddedLines,
        /// How many lines it has removed.
        RemovedLines,
        /// 1 if it has edited a migration or the schema.
        EditsDatabase,
        /// 1 if it has edited a factory or a fixture.
        EditsFactory,
        /// How many more of its added lines than of its removed ones look up a translation.
        AddedTranslations,
    }
    Reach {
        /// How near it is to new steps and changed definitions.
        NearNew,
        /// How near it is to changed definitions alone.
        NearDefinitions,
        /// How near it is to any step, counting those that lead up to a new one as nearer.
        NearFocus,
        /// How near it is to any step, counting those that few features use as nearer.
        NearRare,
        /// How near it is to the steps that most features use.
        NearCommon,
        /// How near it is to the lines added to the application.
        NearEdits,
        /// How much flow reaches it in the walk of `NearFocus`.
        FlowFocus,
        /// How much flow reaches it in the walk of `NearRare`.
        FlowRare,
        /// How much flow reaches it in the walk of `NearEdits`.
        FlowEdits,
        /// One over its rank by `FlowFocus`.
        FlowFocusRank,
        /// One over its rank by `FlowRare`.
        FlowRareRank,
        /// Its `FlowFocus` as a share of the best.
        FlowShare,
        /// The share of the task's examples that describe its class.
        Described,
    }
    Page {
        /// How central it is to the pages that are open at new checks.
        PageOfCheck,
        /// How central it is to the pages that are open at other new steps.
        PageOfAction,
        /// How central it is to the pages that changed definitions open.
        PageOfDefinition,
        /// How central it is to the pages that are open at any step.
        PageOfAny,
        /// How central it is to the pages on which tests end.
        PageAtEnd,
        /// How central it is to pages that lack a text which a new step expects there.
        PageLacking,
        /// How many of the texts that new steps expect it has, on the page that is open then.
        PageHolding,
        /// One over its rank by the signals of new steps' pages.
        PageRank,
        /// How many helpers of routes to the edited actions and views it names, each shared among its users.
        VisitsEdited,
    }
    Missing {
        /// The number of the reason for which a file that does not exist is expected.
        NewKind,
        /// The share of like files that have a relative such as this new one.
        NewSupport,
        /// How many application files have a new file's name among their words.
        NewMentions,
        /// How many missing actions, views and methods would belong in it.
        MissingHere,
        /// How many methods and attributes the task uses that their classes lack.
        MissingMethods,
        /// How many routes, controllers and actions the task uses that do not exist.
        MissingRoutes,
        /// How many of the identifiers that the task adds occur in no other file.
        UnknownNames,
        /// How many of the texts that the task starts to quote occur nowhere in the application.
        UnknownQuotes,
    }
    Path {
        /// BM25 of its path for the ticket.
        PathTicket,
        /// BM25 of its path for the titles of tests and the paths of edited files.
        PathTitle,
        /// BM25 of its path for new steps.
        PathNew,
        /// BM25 of its path for added words.
        PathAdded,
        /// BM25 of its path for removed words.
        PathRemoved,
        /// BM25 of its path for all of the task's words.
        PathAll,
        /// One over its rank by the first four of these.
        PathRank,
        /// Their sum as a share of the best.
        PathShare,
        /// One over its rank by `PathTicket`.
        PathTicketRank,
        /// How much of its name the task's words spell out.
        NameCovered,
        /// How much of its folder's name they spell out.
        FolderCovered,
        /// How much of its name the titles spell out.
        NameInTitle,
        /// How much of its folder's name the titles spell out.
        FolderInTitle,
        /// How much of its name the ticket spells out.
        NameInTicket,
        /// How much of its folder's name the ticket spells out.
        FolderInTicket,
        /// How much of its name the added and removed words spell out.
        NameInEdits,
    }
    Words {
        /// BM25 of its text for the ticket.
        WordsTicket,
        /// BM25 of its text for the titles of tests and the paths of edited files.
        WordsTitle,
        /// BM25 of its text for new steps.
        WordsNew,
        /// BM25 of its text for added words.
        WordsAdded,
        /// BM25 of its text for removed words.
        WordsRemoved,
        /// BM25 of its text for all of the task's words.
        WordsAll,
        /// One over its rank by the first four of these.
        WordsRank,
        /// Their sum as a share of the best.
        WordsShare,
        /// One over its rank by `WordsAll`.
        WordsAllRank,
        /// Its `WordsAll` as a share of the best.
        WordsAllShare,
        /// One over its rank by `WordsTicket`.
        WordsTicketRank,
        /// Its `WordsTicket` as a share of the best.
        WordsTicketShare,
        /// One over its rank by `WordsRemoved`.
        WordsRemovedRank,
        /// Its `WordsRemoved` as a share of the best.
        WordsRemovedShare,
        /// The share of the ticket's words that it has, each weighed by its rarity.
        TicketCovered,
        /// BM25 of the locale entries that it uses.
        WordsTranslated,
        /// Its score by pairs of words and whole names alone, whatever its length.
        WordPairs,
        /// BM25 of the names that it declares, or its visible text, for the ticket.
        DeclaredTicket,
        /// The same for titles.
        DeclaredTitle,
        /// The same for new steps and added words.
        DeclaredNew,
        /// The same for removed words.
        DeclaredRemoved,
        /// The same for all of the task's words.
        DeclaredAll,
        /// One over its rank by the first three of these.
        DeclaredRank,
        /// BM25 of its spec for the ticket and what is new.
        SpecWordsNew,
        /// BM25 of its spec for all of the task's words.
        SpecWordsAll,
        /// One over its rank by `SpecWordsNew`.
        SpecWordsRank,
    }
    Names {
        /// One over how many files have the rarest name or pair that it shares with the ticket.
        RarestTicket,
        /// The same for the titles.
        RarestTitle,
        /// The same for new steps and added words.
        RarestNew,
        /// The same for removed words.
        RarestRemoved,
        /// The same for the names of edited files.
        RarestEditedName,
        /// The same for the methods and classes whose definitions the task changed or removed.
        RarestChangedName,
        /// One over the root of how many files still have a name that the task leaves undefined.
        UsesLostName,
        /// The sum, over the ticket's terms that it has, of one over how many files have each.
        RareTicket,
        /// The same for new steps and added words.
        RareNew,
        /// The same for removed words.
        RareRemoved,
        /// The same for all of the task's words.
        RareAll,
        /// The same for the names of edited files.
        RareEditedNames,
        /// Its `RareRemoved` as a share of the best.
        RareRemovedShare,
        /// One over its rank by `RareRemoved`.
        RareRemovedRank,
        /// One over how many files declare the rarest name that it declares and the task adds.
        DeclaresNew,
        /// The same for a name that the task removes.
        DeclaresRemoved,
        /// The same for a name in the ticket or the titles.
        DeclaresTitled,
        /// The share of edited files whose text has its name.
        NamedByEdited,
        /// BM25 of its text for every identifier in the task's own files.
        SharesNames,
        /// BM25 of the names that it declares for those identifiers.
        DeclaresUsedNames,
        /// One over its rank by `SharesNames`.
        SharesNamesRank,
        /// BM25 of a test's text for the phrases that the edited views show.
        ExpectsShownText,
    }
    Quotes {
        /// How many texts it has that the task starts to quote, each shared among their holders.
        QuotesNew,
        /// The same for texts that the task stops quoting.
        QuotesRemoved,
        /// The same for all of the task's quoted texts.
        QuotesAll,
    }
    Relatives {
        /// 1 if it holds the task's planned tests.
        HoldsOwnTests,
        /// 1 if one of its twins is modified, 2 if added, and 3 if deleted.
        TwinEdit,
        /// How many lines the task added to its twins.
        TwinAddedLines,
        /// How many lines the task removed from its twins.
        TwinRemovedLines,
        /// The share of the task's changed lines that are in its twins.
        TwinShare,
        /// How many tests the task adds to its twins.
        TwinAddedTests,
        /// The share of files like an edited one that have a relative such as this.
        Analogy,
        /// The share of the task's own files that belong to its resource.
        FamilyEdited,
        /// How many of them belong to its controller or mailer.
        OwnerEdited,
        /// How many of them have its name, in another folder.
        NamesakeEdited,
        /// How many of them are in its folder.
        FolderEdited,
        /// The share of its folder's files that are the task's own.
        FolderEditedShare,
        /// How many of them are in its area.
        AreaEdited,
        /// The greatest cosine between its path's words and those of one of them.
        PathLikeness,
        /// The mean of those cosines, each weighed by the size of the edit.
        PathLikenessMean,
        /// Its greatest cosine as a share of the best that its class has with that same file.
        PathLikenessShare,
        /// How much the edited files depend on it.
        UsedByEdited,
        /// How much it depends on the edited files.
        UsesEdited,
    }
    Lately {
        /// The share of the last few commits that changed it.
        Recent,
        /// The share of the last few hundred commits that changed it.
        Lately,
        /// The share of all commits that changed it.
        Ever,
        /// The share of the last few changes to the application that changed it.
        RecentWithCode,
        /// The share of the last few hundred changes to the application that changed it.
        EverWithCode,
        /// The share of the last few changes to Cucumber's tests that changed it.
        RecentWithScenarios,
        /// The share of the last few hundred changes to Cucumber's tests that changed it.
        EverWithScenarios,
        /// One over its rank by `Lately`.
        LatelyRank,
        /// One over how many commits ago it last changed.
        CommitsSince,
        /// One over how many days ago it last changed.
        DaysSince,
        /// One over how many commits ago it was added.
        Youth,
        /// The sum of `Recent` over its folder.
        FolderRecent,
        /// The share of the last two or three changes by the task's author that changed it.
        AuthorRecent,
        /// The same for the author's last few dozen changes.
        AuthorLately,
        /// The share of those that changed its folder.
        AuthorFolder,
        /// The share of those that changed its area.
        AuthorArea,
    }
    Together {
        /// The share of past commits to the task's own files that changed it.
        TogetherCommits,
        /// The share of past changes to the task's own files that changed it.
        TogetherChanges,
        /// The same, counting mostly the latest few.
        TogetherLast,
        /// The same, counting mostly the changes whose files are most like the task's.
        TogetherAlike,
        /// The share of its own changes that came with the task's own files.
        TogetherLift,
        /// The greatest share of one own file's changes that changed it.
        TogetherBest,
        /// The mean of those shares, each weighed by the size of the edit.
        TogetherMean,
        /// One over its rank by `TogetherChanges` and `TogetherMean`.
        TogetherRank,
        /// The share of past changes to the task's own files that changed its folder.
        TogetherFolder,
        /// The share of past changes to the task's own files that changed its area.
        TogetherArea,
        /// How many past changes there are to the task's own files.
        TogetherCount,
        /// The share of past changes to the step files that the task uses that changed it.
        UsedStepFiles,
    }
    Similar {
        /// The share of past changes to tests with the task's words that changed it.
        SimilarTests,
        /// The share of past changes with messages like the ticket that changed it.
        SimilarTicket,
        /// The same for messages like the titles and new steps.
        SimilarTitle,
        /// The same for messages like the added and removed words.
        SimilarEdits,
        /// The share of all those similar changes that changed it, counting mostly recent ones.
        SimilarRecent,
        /// The share of its own changes that are among them.
        SimilarLift,
        /// The share of them that changed its folder.
        SimilarFolder,
        /// The share of them that changed its area.
        SimilarArea,
        /// One over its rank by the shares for the ticket, titles and edits.
        SimilarRank,
        /// How similar the most similar past change is.
        SimilarBest,
        /// The mean logarithm of how many files the similar changes changed.
        SimilarSize,
        /// Of the ticket's and titles' terms, the greatest share of messages with one that changed it.
        TermBest,
        /// The mean of those shares, each weighed by the term's rarity.
        TermMean,
    }
    Neighbours {
        /// The first pass's probability, from which the rest of these are made.
        First,
        /// One over its rank by `First`.
        FirstRank,
        /// `First` as a share of the best.
        FirstShare,
        /// How many files the first pass expects in all.
        FirstTotal,
        /// The best `First` of any file.
        FirstBest,
        /// `First` as a share of the best in its area.
        FirstInArea,
        /// The best `First` of the other files in its folder.
        Folder,
        /// Their mean.
        FolderMean,
        /// The best `First` of the other files of its resource.
        Family,
        /// The best `First` of its twins.
        Twin,
        /// The best `First` of the files that have its name.
        Namesake,
        /// The best `First` of its controller or mailer and their views.
        Owner,
        /// How likely the files are that use it.
        UsedByLikely,
        /// How likely the files are that it uses.
        UsesLikely,
        /// How likely the files are with which it has changed.
        WithLikely,
        /// The same, as a share of its own changes.
        WithLikelyLift,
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
