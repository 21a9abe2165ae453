//! The signals from past work on the same features and step definitions.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Past, Work, fade, own_features, vote};
use crate::{
    predict::signals::{Reach, Row, Signal},
    rails::{App, FileId, layout::Area},
    task::Task,
};

impl Past {
    /// `rows` must already have the signals of reach and words.
    pub fn fill(
        &self,
        app: &App,
        task: &Task,
        reach: &Reach<'_>,
        rows: &mut [Row],
        shared: &mut Row,
    ) {
        for (row, own) in rows
            .iter_mut()
            .zip(&self.rows)
            .chain([(&mut *shared, &self.shared)])
        {
            row.0
                .iter_mut()
                .zip(own.0)
                .for_each(|(value, own)| *value += own);
        }
        let features = own_features(app, task)
            .into_iter()
            .map(|file| (file, 1.0))
            .collect_vec();
        let with_features = with(&self.tasks, &features);
        vote(
            rows,
            Signal::FeatureCommits,
            with(&self.commits, &features).into_iter(),
        );
        vote(rows, Signal::FeatureTasks, with_features.iter().copied());
        vote(
            rows,
            Signal::FeatureLast,
            with_features
                .iter()
                .enumerate()
                .map(|(order, &(work, share))| (work, share * fade(order as f32, 1.5))),
        );
        self.lift(rows, Signal::FeatureLift, &with_features);
        shared[Signal::FeaturePast] = with_features.len() as f32;

        let changed = task
            .definitions
            .iter()
            .filter_map(|it| app.files.find(&it.path))
            .dedup()
            .map(|file| (file, 1.0))
            .collect_vec();
        vote(
            rows,
            Signal::StepFiles,
            with(&self.tasks, &changed).into_iter(),
        );
        let used = reach
            .graph
            .files(&reach.focus.paths)
            .filter(|(file, ..)| app.files[*file].area == Area::Steps);
        let used = used
            .map(|(file, ..)| (file, rows[file.index()][Signal::FlowRare]))
            .collect_vec();
        vote(
            rows,
            Signal::UsedStepFiles,
            with(&self.tasks, &used).into_iter(),
        );

        let others = app
            .files
            .iter()
            .filter(|(_, file)| file.area == Area::Feature)
            .map(|(id, _)| (id, rows[id.index()][Signal::WordsAll].powi(3)));
        let similar = others
            .sorted_by(|a, b| b.1.total_cmp(&a.1))
            .take(5)
            .collect_vec();
        vote(
            rows,
            Signal::SimilarFeatures,
            with(&self.tasks, &similar).into_iter(),
        );
    }

    /// The share of each file's own changes that were among `chosen`.
    pub(super) fn lift(&self, rows: &mut [Row], signal: Signal, chosen: &[(&Work, f32)]) {
        for (work, share) in chosen {
            work.files.iter().for_each(|file| {
                rows[file.index()][signal] +=
                    share * work.weight / (self.weights[file.index()] + 0.5)
            });
        }
    }
}

/// The work that changed any of `files`, with the weights of those that it changed as a share of the largest.
fn with<'a>(all: &'a [Work], files: &[(FileId, f32)]) -> Vec<(&'a Work, f32)> {
    let most = files
        .iter()
        .map(|it| it.1)
        .fold(f32::MIN_POSITIVE, f32::max);
    let weights: FxHashMap<_, _> = files.iter().copied().collect();
    let share = |work: &Work| {
        work.files
            .iter()
            .filter_map(|file| weights.get(file))
            .sum::<f32>()
            / most
    };
    all.iter()
        .filter(|work| work.has_tests)
        .map(|work| (work, share(work).sqrt()))
        .filter(|it| it.1 > 0.0)
        .collect()
}
