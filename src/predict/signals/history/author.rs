//! The signals from what the task's author has worked on before.

use super::{ChangeHistory, PastChange, latest_first, vote, vote_by};
use crate::{
    predict::signals::{Columns, FileStatistics, Signal},
    repo::git::AuthorKey,
};

/// After this many of the author's changes, one counts half: in `AuthorRecent`, and in the rest.
const RECENT_HALF_LIFE: f32 = 2.0;
const LATELY_HALF_LIFE: f32 = 20.0;

impl ChangeHistory {
    pub(in crate::predict::signals) fn by_author(
        &self,
        author: Option<AuthorKey>,
        statistics: &FileStatistics,
    ) -> Columns {
        let mut columns = Columns::new(self.file_weights.len());
        let Some(author) = author else {
            return columns;
        };
        // Whoever merges a pull request need not have worked on it.
        let is_theirs = |change: &&PastChange| {
            let mut commits = change.records.iter();
            commits.any(|commit| commit.parents.len() < 2 && commit.author.is(author))
        };
        let changes = self.changes.iter().filter(is_theirs);
        let recent = latest_first(changes.clone(), RECENT_HALF_LIFE);
        vote(&mut columns, Signal::AuthorRecent, &recent);
        let lately = latest_first(changes, LATELY_HALF_LIFE);
        vote(&mut columns, Signal::AuthorLately, &lately);
        vote_by(
            &mut columns,
            Signal::AuthorFolder,
            &lately,
            statistics,
            |traits| traits.keys.folder,
        );
        vote_by(
            &mut columns,
            Signal::AuthorArea,
            &lately,
            statistics,
            |traits| traits.area as u64,
        );
        columns
    }
}
