//! What a snapshot says of each file, whatever the task.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Columns, Row, Signal, paths::PathTraits, reach};
use crate::{
    rails::{FileId, code::Code},
    syntax::words::Term,
};

/// As many feature files as this are assumed not to use a step, so that few features prove little.
const UNSEEN_FEATURES: f32 = 4.0;

/// Each list has one item for each file of the snapshot.
#[derive(Default)]
pub struct FileStatistics {
    pub(super) columns: Columns,
    pub(super) paths: Vec<Arc<PathTraits>>,
    pub(super) dependencies: Vec<Vec<FileId>>,
    /// How many paths have each word.
    pub(super) path_word_counts: FxHashMap<Term, usize>,
    /// For each step and each wording, the share of the other feature files that use it.
    step_shares: FxHashMap<Term, f32>,
}

/// The share of feature files that use a step.
pub struct Commonness {
    pub exact: f32,
    /// With any quoted texts and numbers.
    pub wording: f32,
}

impl FileStatistics {
    pub fn of(code: &Code) -> Self {
        let app = &*code.app;
        let files = app.files.iter().collect_vec();
        let describe = |&(id, file): &(FileId, &crate::rails::File)| {
            let dependencies = if file.is_application {
                app.dependencies(id)
            } else {
                Vec::new()
            };
            let dependencies = dependencies
                .iter()
                .map(|dependency| dependency.file)
                .collect();
            (PathTraits::of_file(&app.layout, file), dependencies)
        };
        let (paths, dependencies): (Vec<_>, Vec<Vec<_>>) = files.par_iter().map(describe).unzip();

        let mut columns = Columns::new(files.len());
        for (signal, value) in PATH_SIGNALS {
            columns.set_each(signal, paths.iter().map(|traits| value(traits)));
        }
        columns.set_each(
            Signal::Lines,
            files.iter().map(|(_, file)| file.facts.lines as f32),
        );
        columns.set_each(
            Signal::Dependencies,
            dependencies.iter().map(|own| own.len() as f32),
        );
        for used in dependencies.iter().flatten() {
            columns.each(Signal::Dependants)[used.index()] += 1.0;
        }
        let others_sharing = |key: fn(&PathTraits) -> u64| {
            let counts = paths
                .iter()
                .map(|traits| key(traits))
                .counts_with_hasher(FxBuildHasher);
            paths
                .iter()
                .map(move |traits| counts[&key(traits)] as f32 - 1.0)
        };
        columns.set_each(Signal::Twins, others_sharing(|traits| traits.keys.twin));
        columns.set_each(
            Signal::FolderSize,
            others_sharing(|traits| traits.keys.folder).map(|others| others + 1.0),
        );

        let path_words = paths.iter().flat_map(|traits| traits.words.single_words());
        let mut statistics = Self {
            columns,
            path_word_counts: path_words.counts_with_hasher(FxBuildHasher),
            paths,
            dependencies,
            step_shares: step_shares(code),
        };
        for (file, nearness) in reach::from_common_steps(code, &statistics) {
            statistics.columns.each(Signal::NearCommon)[file.index()] = nearness;
        }
        statistics
    }

    pub fn commonness(&self, step: &str) -> Commonness {
        let share = |term| self.step_shares.get(&term).copied().unwrap_or(0.0);
        let [exact, wording] = Term::of_step(step).map(share);
        Commonness { exact, wording }
    }

    /// The terms of a file's path.
    pub fn path_words(&self, file: FileId) -> &crate::syntax::words::Bag {
        &self.paths[file.index()].words
    }

    /// The key that the files of one resource share.
    pub fn family(&self, file: FileId) -> u64 {
        self.paths[file.index()].keys.family
    }
}

type PathSignal = (Signal, fn(&PathTraits) -> f32);

const PATH_SIGNALS: [PathSignal; 3] = [
    (Signal::Area, |traits| f32::from(traits.area as u8)),
    (Signal::Class, |traits| f32::from(traits.class as u8)),
    (Signal::IsPartial, |traits| f32::from(traits.is_partial)),
];

impl PathTraits {
    /// Sets the signals that a path alone gives.
    pub(super) fn describe(&self, row: &mut Row) {
        for (signal, value) in PATH_SIGNALS {
            row[signal] = value(self);
        }
    }
}

fn step_shares(code: &Code) -> FxHashMap<Term, f32> {
    let files = code.app.files.iter();
    let features = files.filter(|(_, file)| file.facts.feature().is_some());
    let total = features.clone().count() as f32 + UNSEEN_FEATURES;
    let steps = features.flat_map(|(_, file)| file.facts.names.iter().map(|(term, _)| term));
    let uses = steps.counts_with_hasher(FxBuildHasher).into_iter();
    uses.map(|(term, count)| (term, (count - 1) as f32 / total))
        .collect()
}
