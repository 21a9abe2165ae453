//! Merges with git's own `merge-tree`, many at a time, without changing the repository.
//!
//! git runs in a scratch repository that borrows the real one's objects. What a merge writes goes
//! there, and is deleted with it. It has no remote to fetch from, and no merge driver, filter or
//! hook of the real one to run.

mod attributes;
mod hunks;
mod objects;
mod output;
mod scratch;

use std::{
    io::{Seek, Write},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
pub use attributes::is_attributes_file;
pub use hunks::{Hunk, LineMap};
use itertools::Itertools;
pub use objects::Side;
use rayon::prelude::*;
pub use scratch::{Merger, Settings};

use super::{Id, Repo, lacking_object, work_tree::CANNOT_RUN};

/// Fewer merges than this do not repay starting another git.
const SMALLEST_BATCH: usize = 8;
/// git keeps the objects of a batch in memory until it ends.
const LARGEST_BATCH: usize = 200;

/// git ends with this status when it cannot go on.
const FATAL_STATUS: i32 = 128;

/// One merge to try: `theirs` into `ours`.
#[derive(Clone, Copy)]
pub struct Request {
    pub ours: Id,
    pub theirs: Id,
    /// A commit with the `.gitattributes` files of `ours`. Naming the same one for many merges
    /// saves looking for those files again.
    pub attributes: Id,
}

pub struct Merged {
    /// The result, with conflict markers in the files at which git stopped.
    pub tree: Id,
    pub stops: Vec<Stop>,
}

/// What could be learned from a merge, or else why git could not make it, as when the clone lacks one
/// of its files. That spoils no other merge.
pub type Tried<T> = std::result::Result<T, Arc<str>>;

/// A path at which git would stop.
#[derive(Clone, Debug)]
pub struct Stop {
    pub path: Arc<str>,
    /// That path, and the others that git names with it, such as the old name of a renamed file.
    pub paths: Vec<Arc<str>>,
    pub base: Option<Id>,
    pub ours: Option<Id>,
    pub theirs: Option<Id>,
    /// False if any version is a symbolic link or a submodule.
    pub is_regular: bool,
}

impl Repo {
    /// For each two commits, the files at which git would stop if the second were merged into the first.
    pub fn stopping_files(&self, pairs: &[[Id; 2]]) -> Result<Vec<Vec<Arc<str>>>> {
        let request = |&[ours, theirs]: &[Id; 2]| Request {
            ours,
            theirs,
            attributes: ours,
        };
        let merger = Merger::new(self, &Settings::read(self)?)?;
        let merges = merger.merge(&pairs.iter().map(request).collect_vec())?;
        let paths = |merged: Tried<Merged>| {
            let stops = merged.map_err(anyhow::Error::msg)?.stops;
            Ok(stops.into_iter().map(|stop| stop.path).collect())
        };
        merges.into_iter().map(paths).collect()
    }
}

impl Merger<'_> {
    /// The outcome of each request, in order.
    pub fn merge(&self, requests: &[Request]) -> Result<Vec<Tried<Merged>>> {
        let checkouts = self.check_out_attributes(requests)?;
        let mut batches = Vec::new();
        for (folder, places) in &checkouts {
            let per_core = places.len().div_ceil(rayon::current_num_threads());
            let size = per_core.clamp(SMALLEST_BATCH, LARGEST_BATCH);
            batches.extend(places.chunks(size).map(|batch| (folder.path(), batch)));
        }
        let run = |&(folder, places): &(&Path, &[usize])| {
            let mut merges = Vec::new();
            while let rest @ [_, ..] = &places[merges.len()..] {
                merges.extend(self.run_batch(
                    folder,
                    &rest.iter().map(|&place| requests[place]).collect_vec(),
                )?);
            }
            Ok(places.iter().copied().zip(merges).collect_vec())
        };
        let finished: Vec<_> = batches.par_iter().map(run).collect::<Result<_>>()?;
        let in_order = finished
            .into_iter()
            .flatten()
            .sorted_by_key(|(place, _)| *place);
        Ok(in_order.map(|(_, merged)| merged).collect())
    }

    /// The outcomes up to the first merge that fails, where git gives up.
    fn run_batch(&self, folder: &Path, requests: &[Request]) -> Result<Vec<Tried<Merged>>> {
        let lines = requests
            .iter()
            .map(|request| format!("{} {}\n", request.ours, request.theirs));
        let mut input = tempfile::tempfile().context("cannot create a temporary file")?;
        input.write_all(lines.collect::<String>().as_bytes())?;
        input.rewind()?;
        let mut git = self.git(folder);
        git.args([
            "merge-tree",
            "--stdin",
            "--messages",
            "--allow-unrelated-histories",
        ]);
        let ended = git.stdin(input).output().context(CANNOT_RUN)?;
        let complaint = String::from_utf8_lossy(&ended.stderr);
        if !ended.status.success() && self.source.is_partial {
            return Err(lacking_object("git could not merge without it"));
        }
        ensure!(
            matches!(ended.status.code(), Some(0 | FATAL_STATUS)),
            "cannot try the merges: git failed ({}): {}",
            ended.status,
            complaint.trim()
        );
        let merges = output::parse(&self.repo, &String::from_utf8_lossy(&ended.stdout))?;
        let mut merges = merges.into_iter().map(Ok).collect_vec();
        if merges.len() < requests.len() {
            ensure!(!ended.status.success(), "git left out some merges");
            let cause = complaint.lines().last().unwrap_or_default();
            merges.push(Err(format!("git says \"{cause}\"").into()));
        }
        Ok(merges)
    }
}
