//! Plain counts from the past, for reasons and baselines.

use itertools::Itertools;

use super::{Past, own_features};
use crate::{
    rails::{App, FileId},
    task::Task,
};

impl Past {
    /// The files that changed in the most of the last `window` commits, the latest first among equals.
    pub fn busiest(&self, window: usize) -> Vec<FileId> {
        let changes = self
            .commits
            .iter()
            .take(window)
            .flat_map(|work| &work.files)
            .copied();
        let counts = changes.clone().counts();
        changes
            .unique()
            .sorted_by_key(|file| std::cmp::Reverse(counts[file]))
            .collect()
    }

    /// In how many of the last `window` commits `file` changed, and how many there are.
    pub fn lately(&self, file: FileId, window: usize) -> (usize, usize) {
        (
            self.commits
                .iter()
                .take(window)
                .filter(|work| work.has(file))
                .count(),
            self.commits.len().min(window),
        )
    }

    /// In how many of the last `window` tasks on the task's features `file` changed, and how many there are.
    pub fn on_features(
        &self,
        app: &App,
        task: &Task,
        file: FileId,
        window: usize,
    ) -> (usize, usize) {
        let features = own_features(app, task);
        let tasks = self
            .tasks
            .iter()
            .filter(|work| features.iter().any(|&it| work.has(it)))
            .take(window)
            .collect_vec();
        (
            tasks.iter().filter(|work| work.has(file)).count(),
            tasks.len(),
        )
    }
}
