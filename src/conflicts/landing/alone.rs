//! One task, landed on the main branch by itself.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Conflict;
use crate::repo::git::{
    Change, Id, Repo,
    merge::{Hunk, LineMap, Merged, Merger, Request, Side, Stop, Tried, is_attributes_file},
};

pub type Paths = FxHashSet<Arc<str>>;

#[derive(Serialize, Deserialize)]
pub struct Landing {
    /// The task's last commit, or a scratch one that adds its uncommitted files.
    pub own_commit: Id,
    /// A scratch commit: the main branch after the task has landed, with any conflict markers left in.
    pub landed_commit: Id,
    /// When the task last took in the main branch.
    pub base_time: i64,
    /// Where it conflicts with the main branch.
    pub conflicts: Vec<Conflict>,
    /// Every path that git names in those conflicts.
    pub contested: Paths,
    /// The files that it changes, under its own names and the main branch's, and the folders that it removes.
    pub touched: Paths,
    /// Every folder above one of those.
    pub folders: Paths,
    /// Its work on each file, by the file's path on the main branch.
    pub files: BTreeMap<Arc<str>, FileWork>,
    pub changes_attributes: bool,
    /// Whether it works on a file, or in a folder, that the main branch has since renamed or deleted.
    /// Where git takes that work then depends on every other file, so any task could change it.
    pub has_lost_path: bool,
}

/// What one task's own work does to one file.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileWork {
    /// The file before and after that work. Where the file merges cleanly with the main branch,
    /// both versions have the main branch's changes.
    pub before: Option<Id>,
    pub after: Option<Id>,
    /// Its path once the task has landed.
    pub landed_path: Arc<str>,
    /// Its path and content in the task itself, where it can be found there.
    pub own: Option<(Arc<str>, Id)>,
    /// Whether git has refused to merge it line by line, as it does a binary file.
    pub is_indivisible: bool,
}

/// A merge of one task into the main branch, whose commits are now in the scratch repository.
pub struct Landed {
    own_commit: Id,
    landed_commit: Id,
    merged: Merged,
}

pub fn land(merger: &Merger<'_>, main: Id, sides: &[&Side]) -> Result<Vec<Tried<Landed>>> {
    let request = |side: &&Side| {
        Ok(Request {
            ours: main,
            theirs: merger.commit_side(side)?,
            attributes: main,
        })
    };
    let requests: Vec<_> = sides.iter().map(request).collect::<Result<_>>()?;
    let landed = |(request, merged): (&Request, Tried<Merged>)| match merged {
        Ok(merged) => Ok(Ok(Landed {
            own_commit: request.theirs,
            landed_commit: merger.commit_tree(merged.tree, &[main, request.theirs])?,
            merged,
        })),
        Err(cause) => Ok(Err(cause)),
    };
    requests
        .iter()
        .zip(merger.merge(&requests)?)
        .map(landed)
        .collect()
}

impl Landing {
    pub fn of_each(merger: &Merger<'_>, main: Id, sides: &[&Side]) -> Result<Vec<Tried<Self>>> {
        let describe = |landed: Tried<Landed>| match landed {
            Ok(landed) => Self::new(merger, main, &landed).map(Ok),
            Err(cause) => Ok(Err(cause)),
        };
        land(merger, main, sides)?
            .into_par_iter()
            .map(describe)
            .collect()
    }

    fn new(merger: &Merger<'_>, main: Id, landed: &Landed) -> Result<Self> {
        let (repo, stops) = (&merger.repo, &landed.merged.stops);
        let landed_changes = repo.changes(Some(main), landed.landed_commit)?;
        let mut touched: Paths =
            touched_paths(repo, &landed_changes, landed.landed_commit).collect();
        let (mut own_changes, mut base_time, mut has_lost_path) = (Vec::new(), 0, false);
        for base in repo.merge_bases(landed.own_commit, &[main])? {
            let changes = repo.changes(Some(base), landed.own_commit)?;
            touched.extend(touched_paths(repo, &changes, landed.own_commit));
            let is_lost =
                |path: &str| repo.file(main, path).is_none() && repo.file(base, path).is_some();
            let paths = changes
                .iter()
                .flat_map(|change| folders_above(&change.path).chain([&*change.path]));
            has_lost_path |= base != main && paths.unique().any(is_lost);
            base_time = base_time.max(repo.commit(base)?.time);
            own_changes.extend_from_slice(&changes);
        }

        let mut files = cleanly_merged_files(repo, main, landed, &landed_changes, &own_changes)?;
        let mut conflicts = Vec::new();
        for stop in stops {
            let hunks = merger.hunks(&landed.merged, stop)?;
            // The task may have renamed the file, and then the main branch still has the old name.
            let renamed = files.iter().find(|(_, work)| work.landed_path == stop.path);
            let path = renamed.map_or(&stop.path, |(path, _)| path).clone();
            files.insert(path, FileWork::of_stop(stop, &hunks, &own_changes));
            conflicts.push(Conflict::new(
                &stop.path,
                hunks.into_iter().map(Hunk::swapped).collect(),
            ));
        }
        files.retain(|_, work| work.before.is_some() || work.after.is_some());

        let mut contested: Paths = stops.iter().flat_map(|stop| stop.paths.clone()).collect();
        let old_names = files
            .iter()
            .filter(|(_, work)| contested.contains(&work.landed_path));
        contested.extend(old_names.map(|(path, _)| path.clone()).collect_vec());
        touched.extend(contested.iter().cloned());
        Ok(Self {
            own_commit: landed.own_commit,
            landed_commit: landed.landed_commit,
            base_time,
            conflicts,
            contested,
            folders: touched
                .iter()
                .flat_map(|path| folders_above(path))
                .unique()
                .map(Arc::from)
                .collect(),
            files,
            changes_attributes: touched.iter().any(|path| is_attributes_file(path)),
            has_lost_path,
            touched,
        })
    }

    pub fn is_clean(&self) -> bool {
        self.conflicts.is_empty()
    }

    /// Whether the task changed `path`, something inside it, or a file or folder that held it.
    pub fn has_touched(&self, path: &str) -> bool {
        self.folders.contains(path)
            || folders_above(path)
                .chain([path])
                .any(|path| self.touched.contains(path))
    }

    /// Moves one side's lines of `hunks` from `blob` to the task's own version of that file, where
    /// `blob` is a version that also has the main branch's changes.
    pub fn count_in_own_file(
        &self,
        repo: &Repo,
        blob: Id,
        hunks: &mut [Hunk],
        side: usize,
    ) -> Result<()> {
        let work = self.files.values().find(|work| work.after == Some(blob));
        if let Some((_, own)) = work.and_then(|work| work.own.as_ref())
            && *own != blob
            && !hunks.is_empty()
        {
            let map = LineMap::new(repo, Some(blob), *own)?;
            for hunk in hunks {
                hunk.lines[side] = map.moved(&hunk.lines[side]);
            }
        }
        Ok(())
    }
}

impl FileWork {
    /// For a file at which the landing stopped, git has told us the task's base and its version.
    fn of_stop(stop: &Stop, hunks: &[Hunk], own_changes: &[Change]) -> Self {
        let with_that_content = own_changes
            .iter()
            .filter(|change| change.new == stop.theirs);
        let own = with_that_content.max_by_key(|change| change.path == stop.path);
        let has_two_versions = stop
            .ours
            .zip(stop.theirs)
            .is_some_and(|(ours, theirs)| ours != theirs);
        let is_about_content = has_two_versions && stop.paths.len() == 1;
        Self {
            before: stop.base,
            after: stop.theirs,
            landed_path: stop.path.clone(),
            own: own.and_then(|change| Some((change.path.clone(), change.new?))),
            is_indivisible: !stop.is_regular || is_about_content && hunks.is_empty(),
        }
    }
}

/// What the landing does to each file of the main branch, following the task's renames.
fn cleanly_merged_files(
    repo: &Repo,
    main: Id,
    landed: &Landed,
    landed_changes: &[Change],
    own_changes: &[Change],
) -> Result<BTreeMap<Arc<str>, FileWork>> {
    let own: FxHashMap<_, _> = own_changes
        .iter()
        .map(|change| (&change.path, change.new))
        .collect();
    let work = |change: &Change| {
        let own_blob = own.get(&change.path).copied().flatten();
        let work = FileWork {
            before: change.old,
            after: change.new,
            landed_path: change.path.clone(),
            own: own_blob.map(|blob| (change.path.clone(), blob)),
            is_indivisible: false,
        };
        (change.path.clone(), work)
    };
    let mut files: BTreeMap<_, _> = landed_changes.iter().map(work).collect();
    for rename in repo.renames(main, landed.landed_commit, landed_changes)? {
        if let (Some(new), Some(old)) = (files.remove(&rename.to), files.get_mut(&rename.from)) {
            *old = FileWork {
                before: old.before,
                ..new
            };
        }
    }
    Ok(files)
}

/// The paths of `changes`, and the folders that they leave out of the commit `after`.
fn touched_paths<'a>(
    repo: &'a Repo,
    changes: &'a [Change],
    after: Id,
) -> impl Iterator<Item = Arc<str>> + 'a {
    let deleted = changes.iter().filter(|change| change.new.is_none());
    let emptied = deleted
        .flat_map(|change| folders_above(&change.path))
        .unique()
        .filter(move |folder| repo.file(after, folder).is_none());
    changes
        .iter()
        .map(|change| change.path.clone())
        .chain(emptied.map(Arc::from))
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}
