//! The evidence for each file: reach in the code graph, words, history and neighbours.
//!
//! Signals read a task's tests, its snapshot and the history before its base. They never read which
//! other files the task changed.

mod neighbours;
mod new_files;
mod pages;
mod past;
mod query;
mod reach;
mod search;
mod signal;
mod survey;
mod text;

use std::sync::Arc;

use itertools::Itertools;
pub use neighbours::Links;
pub use past::{Past, Precedents, Work};
pub use query::{Part, Query};
pub use reach::Reach;
use rustc_hash::FxBuildHasher;
pub use signal::{Row, Signal, Topic};
pub use survey::Survey;
use text::Texts;

use crate::{
    rails::{FileId, Showing, code::Code},
    task::{Known, Task},
};

/// How many application files, and how many others, are weighed by the model. The rest have too little evidence.
const MOST_APPLICATION: usize = 400;
const MOST_OTHER: usize = 150;

pub struct Evidence<'a> {
    pub candidates: Vec<Candidate>,
    /// One for each candidate.
    pub rows: Vec<Row>,
    pub links: Links,
    pub reach: Reach<'a>,
    pub query: Query,
    /// The files of each page that lacks a text which a new step expects, with that text.
    pub lacking: Vec<(FileId, String)>,
    /// Where the application has each of the query's quotes.
    pub quotes: Vec<Arc<Showing>>,
    pub precedents: Precedents,
}

#[derive(Clone)]
pub struct Candidate {
    pub path: Arc<str>,
    /// `None` for a file that does not exist yet.
    pub file: Option<FileId>,
    pub is_application: bool,
    /// Why a file that does not exist is expected.
    pub why_new: Option<String>,
}

impl<'a> Evidence<'a> {
    pub fn gather(code: &'a Code, survey: &Survey, past: &Past, task: &Task) -> Self {
        let files = &code.app.files;
        let search = || {
            let query = Query::of(task, &code.app);
            (Texts::search(&query, code), past.search(&query), query)
        };
        let (mut reach, (texts, precedents, query)) =
            rayon::join(|| Reach::walk(code, survey, task), search);
        let (new, new_rows) = new_files::propose(task, &reach);
        let mut rows = [&survey.rows[..], &new_rows].concat();
        let mut shared = describe(task);

        reach.fill(&mut rows);
        let lacking = pages::fill(&mut reach.graph, task, &mut rows);
        texts.fill(&query, survey, &mut rows);
        text::fill_paths(&query, &code.app, survey, &new, &mut rows);
        past.fill(&code.app, task, &reach, &mut rows, &mut shared);
        past.fill_similar(&precedents, &mut rows);
        for file in task
            .tests
            .iter()
            .filter_map(|scenario| files.find(&scenario.path))
        {
            rows[file.index()][Signal::IsOwnFeature] = 1.0;
        }

        let existing = files
            .iter()
            .filter(|(_, file)| !task.is_settled(&file.path))
            .map(|(id, _)| id);
        let chosen = choose(existing, &rows, survey);
        let candidate = |&id: &FileId| Candidate {
            path: files[id].path.clone(),
            file: Some(id),
            is_application: files[id].is_application,
            why_new: None,
        };
        let candidates: Vec<_> = chosen.iter().map(candidate).chain(new).collect();
        let kept = chosen
            .iter()
            .map(|id| &rows[id.index()])
            .chain(&rows[files.count()..]);
        let mut rows: Vec<_> = kept
            .map(|row| {
                Row(std::array::from_fn(|column| {
                    row.0[column] + shared.0[column]
                }))
            })
            .collect();
        compare(&mut rows);
        Self {
            links: Links::find(&candidates, survey, past, &reach),
            candidates,
            rows,
            reach,
            query,
            quotes: texts.quotes,
            precedents,
            lacking,
        }
    }
}

/// The signals that are the same for every file. None measures the repository, since the model would
/// use that to recognise the projects that it learned from.
fn describe(task: &Task) -> Row {
    let mut row = Row::default();
    let steps = task.tests.iter().flat_map(|it| &it.steps);
    let knowledge = match (task.has_tests(), &task.range, task.known) {
        (false, ..) => 0,
        (_, None, _) => 1,
        (_, _, Known::Scenarios) => 2,
        _ => 3,
    };
    for (signal, count) in [
        (Signal::Scenarios, task.tests.len()),
        (
            Signal::AddedScenarios,
            task.tests.iter().filter(|it| it.is_added).count(),
        ),
        (Signal::RemovedScenarios, task.removed_tests.len()),
        (
            Signal::NewSteps,
            steps
                .filter(|it| it.is_new)
                .map(|it| &it.text)
                .unique()
                .count(),
        ),
        (
            Signal::Features,
            task.tests
                .iter()
                .chain(&task.removed_tests)
                .map(|it| &it.path)
                .unique()
                .count(),
        ),
        (Signal::Definitions, task.definitions.len()),
        (Signal::TestLines, task.test_lines.len()),
        (Signal::Knowledge, knowledge),
        (Signal::CountsMergedWork, task.counts_merged_work.into()),
    ] {
        row[signal] = count as f32;
    }
    row
}

/// The files with the most evidence of any kind, and their relatives, in order of path.
fn choose(files: impl Iterator<Item = FileId>, rows: &[Row], survey: &Survey) -> Vec<FileId> {
    use Signal::*;
    const TELLING: [Signal; 17] = [
        PageOfAny,
        PageLacking,
        FlowFocus,
        FlowRare,
        PathAll,
        PathTitle,
        PathCode,
        WordsNew,
        WordsAll,
        WordsCode,
        QuotesAll,
        Lately,
        Ever,
        EverWithTests,
        FeatureTasks,
        SimilarGherkin,
        SimilarMessage,
    ];
    let best = TELLING.map(|signal| {
        rows.iter()
            .map(|row| row[signal])
            .fold(f32::MIN_POSITIVE, f32::max)
    });
    let own = |row: &Row| {
        row[IsOwnFeature] * 10.0
            + TELLING
                .iter()
                .zip(best)
                .map(|(&signal, best)| (row[signal] / best).sqrt())
                .sum::<f32>()
    };
    let scored = files.map(|id| (id, own(&rows[id.index()]))).collect_vec();
    let family = scored
        .iter()
        .map(|&(id, score)| (survey.kin[id.index()].family, score))
        .into_grouping_map_with_hasher(FxBuildHasher)
        .max_by(|_, a, b| a.total_cmp(b));
    let is_usual = |id: FileId| survey.is_usual[id.index()];
    let total = |&(id, score): &(FileId, f32)| {
        score + 0.3 * family[&survey.kin[id.index()].family] + if is_usual(id) { 10.0 } else { 0.0 }
    };
    let best = |is_application: bool, most: usize| {
        let peers = scored
            .iter()
            .filter(|(id, _)| (rows[id.index()][IsApplication] > 0.0) == is_application);
        let ranked = peers.map(|it| (it.0, total(it)));
        ranked
            .k_smallest_relaxed_by(most, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)))
            .map(|(id, _)| id)
    };
    best(true, MOST_APPLICATION)
        .chain(best(false, MOST_OTHER))
        .sorted()
        .collect()
}

/// Raw scores differ between tasks and projects far more than ranks and shares of the best do.
fn compare(rows: &mut [Row]) {
    use Signal::*;
    let comparisons: [(&[Signal], Signal, Option<Signal>); 11] = [
        (&[SpecWordsNew], SpecWordsRank, None),
        (&[WordsAll, WordsDropped], WordsAllRank, Some(WordsAllShare)),
        (
            &[PageOfCheck, PageOfAction, PageOfDefinition, PageLacking],
            PageRank,
            None,
        ),
        (&[FlowFocus], FlowFocusRank, Some(FlowShare)),
        (&[FlowRare], FlowRareRank, None),
        (&[PathNew, PathTitle, PathCode], PathRank, Some(PathShare)),
        (
            &[WordsNew, WordsTitle, WordsCode],
            WordsRank,
            Some(WordsShare),
        ),
        (&[NamesNew, NamesTitle, NamesCode], NamesRank, None),
        (&[Lately], LatelyRank, None),
        (&[FeatureTasks, FeatureCommits], FeatureRank, None),
        (
            &[SimilarGherkin, SimilarMessage, SimilarCode],
            SimilarRank,
            None,
        ),
    ];
    for (sources, rank, share) in comparisons {
        rank_rows(
            rows,
            |row| sources.iter().map(|&signal| row[signal]).sum(),
            rank,
            share,
        );
    }
}

/// Ranks application files among themselves, and the others among themselves. A score of 0 has no rank.
fn rank_rows(rows: &mut [Row], score: impl Fn(&Row) -> f32, rank: Signal, share: Option<Signal>) {
    for kind in [0.0, 1.0] {
        let mut peers = rows
            .iter_mut()
            .filter(|row| row[Signal::IsApplication] == kind)
            .collect_vec();
        let scores = peers
            .iter()
            .map(|row| score(row))
            .sorted_unstable_by(|a, b| b.total_cmp(a))
            .collect_vec();
        for row in peers.iter_mut().filter(|row| score(row) > 0.0) {
            let own = score(row);
            row[rank] = 1.0 / scores.partition_point(|&other| other >= own) as f32;
            share.inspect(|&share| row[share] = own / scores[0]);
        }
    }
}
