//! Chooses the files that the model weighs, and compares each with the others.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{FileClass, FileStatistics, Row, Signal, Table, new_files::NewFile};
use crate::{
    predict::Reason,
    rails::{App, FileId, layout::Area},
    task::Task,
};

/// How many files of each class are weighed. The rest have too little evidence.
const MOST_CANDIDATES: [(FileClass, usize); 3] = [
    (FileClass::Application, 320),
    (FileClass::Test, 130),
    (FileClass::Other, 80),
];

/// Where merged work counts, a task changes so many files that more must be weighed.
const MERGED_WORK_FACTOR: usize = 2;
/// How much of the best score in its resource a file gains.
const FAMILY_SHARE: f32 = 0.3;
/// A score that no sum of signals reaches, for the files that are always candidates.
const ALWAYS: f32 = 100.0;

/// The signals by which candidates are chosen.
const TELLING: [Signal; 28] = {
    use Signal::*;
    [
        PageOfAny,
        PageLacking,
        FlowFocus,
        FlowRare,
        FlowEdits,
        PathAll,
        PathTitle,
        PathTicket,
        WordsTicket,
        WordsNew,
        WordsAll,
        WordsAdded,
        RareRemoved,
        RareEditedNames,
        QuotesAll,
        Lately,
        EverWithCode,
        TogetherChanges,
        TogetherBest,
        SimilarTicket,
        SimilarTitle,
        TermMean,
        Analogy,
        PathLikeness,
        SharesNames,
        VisitsEdited,
        UsesLostName,
        AuthorLately,
    ]
};

#[derive(Clone)]
pub struct Candidate {
    pub path: Arc<str>,
    /// Its index among the snapshot's files, followed by the new ones.
    pub index: usize,
    /// `None` for a file that does not exist yet.
    pub file: Option<FileId>,
    pub area: Area,
    pub is_application: bool,
    /// Why a file that does not exist is expected.
    pub why_new: Option<Box<Reason>>,
}

/// The candidates in order of path, followed by the new files, each with its row.
pub fn choose(
    table: &Table<'_>,
    task: &Task,
    app: &App,
    statistics: &FileStatistics,
    new_files: &[NewFile],
) -> (Vec<Candidate>, Vec<Row>) {
    let existing = most_telling(table, task, app, statistics)
        .into_iter()
        .map(|id| {
            let file = &app.files[id];
            let candidate = Candidate {
                path: file.path.clone(),
                index: id.index(),
                file: Some(id),
                area: file.area,
                is_application: file.is_application,
                why_new: None,
            };
            (candidate, table.row(id.index()))
        });
    let new = (app.files.count()..).zip(new_files).map(|(index, file)| {
        let candidate = Candidate {
            path: file.path.clone(),
            index,
            file: None,
            area: file.traits.area,
            is_application: task.layout.is_application(&file.path),
            why_new: Some(Box::new(file.reason.clone())),
        };
        let row = table.row(file.stand_in.map_or(index, FileId::index));
        (candidate, file.complete(row))
    });
    let (candidates, mut rows): (Vec<_>, Vec<_>) = existing.chain(new).unzip();
    add_ranks(&mut rows);
    (candidates, rows)
}

/// The files with the most evidence of any kind, and their relatives.
fn most_telling(
    table: &Table<'_>,
    task: &Task,
    app: &App,
    statistics: &FileStatistics,
) -> Vec<FileId> {
    let open = app
        .files
        .iter()
        .filter(|(_, file)| !task.is_settled(&file.path))
        .collect_vec();
    let mut scores = vec![0.0; open.len()];
    for signal in TELLING {
        let column = table.column(signal);
        let values = open
            .iter()
            .map(|(id, _)| column.value(id.index()))
            .collect_vec();
        let best = values.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        for (score, value) in scores.iter_mut().zip(values) {
            *score += (value / best).sqrt();
        }
    }
    let family_of = |id: FileId| statistics.paths[id.index()].keys.family;
    let mut best_in_family: FxHashMap<u64, f32> = FxHashMap::default();
    for (&(id, _), &score) in open.iter().zip(&scores) {
        let best = best_in_family.entry(family_of(id)).or_default();
        *best = best.max(score);
    }
    for (&(id, file), score) in open.iter().zip(&mut scores) {
        const LINES_OF_MAIN_LOCALE: u32 = 200;
        let is_always_weighed = match file.area {
            Area::Routes | Area::Schema | Area::Gemfile => true,
            Area::Locale => file.facts.lines > LINES_OF_MAIN_LOCALE,
            _ => table.column(Signal::HoldsOwnTests).value(id.index()) > 0.0,
        };
        *score += FAMILY_SHARE * best_in_family[&family_of(id)]
            + if is_always_weighed { ALWAYS } else { 0.0 };
    }
    let factor = if task.counts_merged_work {
        MERGED_WORK_FACTOR
    } else {
        1
    };
    let best_of_class = |(class, most): (FileClass, usize)| {
        let scored = open.iter().map(|&(id, _)| id).zip(scores.iter().copied());
        scored
            .filter(move |(id, _)| statistics.paths[id.index()].class == class)
            .k_smallest_relaxed_by(most * factor, |(one, one_score), (other, other_score)| {
                other_score.total_cmp(one_score).then(one.cmp(other))
            })
            .map(|(id, _)| id)
    };
    MOST_CANDIDATES
        .into_iter()
        .flat_map(best_of_class)
        .sorted()
        .collect()
}

/// Raw scores differ between tasks and projects far more than ranks and shares of the best do.
fn add_ranks(rows: &mut [Row]) {
    use Signal::*;
    let comparisons: [(&[Signal], Signal, Option<Signal>); 16] = [
        (&[SharesNames], SharesNamesRank, None),
        (&[FlowFocus], FlowFocusRank, Some(FlowShare)),
        (&[FlowRare], FlowRareRank, None),
        (
            &[PageOfCheck, PageOfAction, PageOfDefinition, PageLacking],
            PageRank,
            None,
        ),
        (
            &[PathTicket, PathTitle, PathNew, PathAdded],
            PathRank,
            Some(PathShare),
        ),
        (&[PathTicket], PathTicketRank, None),
        (
            &[WordsTicket, WordsTitle, WordsNew, WordsAdded],
            WordsRank,
            Some(WordsShare),
        ),
        (&[WordsAll], WordsAllRank, Some(WordsAllShare)),
        (&[WordsTicket], WordsTicketRank, Some(WordsTicketShare)),
        (&[WordsRemoved], WordsRemovedRank, Some(WordsRemovedShare)),
        (
            &[DeclaredTicket, DeclaredTitle, DeclaredNew],
            DeclaredRank,
            None,
        ),
        (&[SpecWordsNew], SpecWordsRank, None),
        (&[RareRemoved], RareRemovedRank, Some(RareRemovedShare)),
        (&[Lately], LatelyRank, None),
        (&[TogetherChanges, TogetherMean], TogetherRank, None),
        (
            &[SimilarTicket, SimilarTitle, SimilarEdits],
            SimilarRank,
            None,
        ),
    ];
    for (sources, rank, share) in comparisons {
        rank_rows(rows, sources, rank, share);
    }
}

/// Ranks the files of each class among themselves by the sum of `sources`. A sum of 0 has no rank.
pub fn rank_rows(rows: &mut [Row], sources: &[Signal], rank: Signal, share: Option<Signal>) {
    let score = |row: &Row| sources.iter().map(|&signal| row[signal]).sum::<f32>();
    let mut ordered: [Vec<f32>; FileClass::COUNT] = Default::default();
    for row in rows.iter().filter(|row| score(row) > 0.0) {
        ordered[row[Signal::Class] as usize].push(score(row));
    }
    for scores in &mut ordered {
        scores.sort_unstable_by(|one, other| other.total_cmp(one));
    }
    for row in rows.iter_mut().filter(|row| score(row) > 0.0) {
        let (own, peers) = (score(row), &ordered[row[Signal::Class] as usize]);
        row[rank] = 1.0 / peers.partition_point(|&other| other >= own) as f32;
        if let Some(share) = share {
            row[share] = own / peers[0];
        }
    }
}
