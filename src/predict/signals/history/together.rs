//! The signals from past changes to the task's own files.

use itertools::Itertools;

use super::{ChangeHistory, PastChange, Voter, fade, shares_of_files, vote, vote_by};
use crate::{
    predict::signals::{Columns, FileStatistics, OwnFile, Signal},
    rails::FileId,
};

/// After this many changes to the task's own files, one counts half in `TogetherLast`.
const LAST_HALF_LIFE: f32 = 1.5;

impl ChangeHistory {
    pub(in crate::predict::signals) fn together(
        &self,
        own_files: &[OwnFile],
        step_files: &[(FileId, f32)],
        statistics: &FileStatistics,
    ) -> Columns {
        let mut columns = Columns::new(self.file_weights.len());
        vote(
            &mut columns,
            Signal::UsedStepFiles,
            &self.changes_with(step_files),
        );
        if own_files.is_empty() {
            return columns;
        }
        // A file that changes all the time, such as the routes, says little about the task.
        let telling = |own: &OwnFile| {
            let file = own.file?;
            Some((
                file,
                own.share / (self.file_weights[file.index()] + 4.0).sqrt(),
            ))
        };
        let own = own_files.iter().filter_map(telling).collect_vec();
        let voters = self.changes_with(&own);
        vote(
            &mut columns,
            Signal::TogetherCommits,
            &among(&self.commits, &own, self.file_weights.len()),
        );
        vote(&mut columns, Signal::TogetherChanges, &voters);
        let latest = voters
            .iter()
            .enumerate()
            .map(|(order, &(change, say))| (change, say * fade(order as f32, LAST_HALF_LIFE)));
        vote(&mut columns, Signal::TogetherLast, &latest.collect_vec());
        let alike = voters
            .iter()
            .map(|&(change, say)| (change, say.powi(4) / (change.files.len() as f32).sqrt()));
        vote(&mut columns, Signal::TogetherAlike, &alike.collect_vec());
        self.lift(&mut columns, Signal::TogetherLift, &voters);
        vote_by(
            &mut columns,
            Signal::TogetherFolder,
            &voters,
            statistics,
            |traits| traits.keys.folder,
        );
        vote_by(
            &mut columns,
            Signal::TogetherArea,
            &voters,
            statistics,
            |traits| traits.area as u64,
        );
        columns.set_same(Signal::TogetherCount, voters.len() as f32);

        for (own_file, share) in own_files
            .iter()
            .filter_map(|own| Some((own.file?, own.share)))
        {
            let changes = voters
                .iter()
                .map(|&(change, _)| change)
                .filter(|change| change.has(own_file));
            for (file, rate) in shares_of_files(&changes.collect_vec()) {
                columns.raise(Signal::TogetherBest, file.index(), rate);
                columns.each(Signal::TogetherMean)[file.index()] += rate * share;
            }
        }
        columns
    }

    pub(super) fn changes_with(&self, files: &[(FileId, f32)]) -> Vec<Voter<'_>> {
        among(&self.changes, files, self.file_weights.len())
    }
}

/// Those of `changes` that changed any of `files`. One that changed more and weightier files has
/// more say.
fn among<'a>(
    changes: &'a [PastChange],
    files: &[(FileId, f32)],
    file_count: usize,
) -> Vec<Voter<'a>> {
    if files.is_empty() {
        return Vec::new();
    }
    let greatest = files
        .iter()
        .map(|&(_, weight)| weight)
        .fold(f32::MIN_POSITIVE, f32::max);
    let mut weights = vec![0.0; file_count];
    files
        .iter()
        .for_each(|&(file, weight)| weights[file.index()] = weight / greatest);
    let say = |change: &PastChange| {
        change
            .files
            .iter()
            .map(|file| weights[file.index()])
            .sum::<f32>()
            .sqrt()
    };
    changes
        .iter()
        .map(|change| (change, say(change)))
        .filter(|&(_, say)| say > 0.0)
        .collect()
}
