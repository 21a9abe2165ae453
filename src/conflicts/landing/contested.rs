//! Two tasks in a file at which one of them, or each, already conflicts with the main branch.
//!
//! Landing them stops at that file whatever the other does, so it cannot tell whether the pair is to
//! blame. The two versions of the file are merged by themselves instead, from the older of their
//! bases, and a clash counts only where it holds some of each task's own work.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Conflict, alone::FileWork, together::Encounter};
use crate::repo::git::{
    Id, Repo,
    merge::{Hunk, LineMap, Merger, Tried},
};

/// A file's base, its left version and its right version.
type Versions = (Option<Id>, Id, Id);

/// One contested file of one encounter.
struct SharedWork<'a> {
    encounter: usize,
    path: &'a Arc<str>,
    sides: [&'a FileWork; 2],
    /// `None` where the two disagree about the whole file, so that there are no lines to merge.
    versions: Option<Versions>,
}

/// Each conflict in a contested file, with the place of its encounter.
pub fn conflicts(
    merger: &Merger<'_>,
    encounters: &[Encounter<'_>],
) -> Result<Vec<(usize, Tried<Conflict>)>> {
    let repo = &merger.repo;
    let mut shared = Vec::new();
    for (place, encounter) in encounters.iter().enumerate() {
        let files = encounter.contested_by_both();
        shared.extend(files.filter_map(|path| SharedWork::new(repo, place, encounter, path)));
    }

    // Copies of a branch are common, and they ask for the same merges and diffs.
    let wanted = shared
        .iter()
        .filter_map(|file| file.versions)
        .unique()
        .collect_vec();
    let merges: FxHashMap<_, _> = wanted
        .iter()
        .copied()
        .zip(merger.merge_files(&wanted)?)
        .collect();
    let hunks_of = |file: &SharedWork<'_>| merges[&file.versions?].as_ref().ok()?.as_ref();
    let clashing = shared.iter().filter(|file| hunks_of(file).is_some());
    let edits = clashing
        .flat_map(|file| file.sides)
        .filter_map(|work| Some((work.before, work.after?)));
    let own_lines: FxHashMap<_, _> = edits
        .unique()
        .collect_vec()
        .into_par_iter()
        .map(|(before, after)| Ok(((before, after), LineMap::new(repo, before, after)?)))
        .collect::<Result<_>>()?;

    let judge = |file: &SharedWork<'_>| {
        if let Some(Err(cause)) = file.versions.map(|versions| &merges[&versions]) {
            return Ok(Some((file.encounter, Err(cause.clone()))));
        }
        let conflict = |hunks| Some((file.encounter, Ok(Conflict::new(file.path, hunks))));
        let (Some((_, left, right)), Some(hunks)) = (file.versions, hunks_of(file)) else {
            return Ok(file.versions.map_or_else(|| conflict(Vec::new()), |_| None));
        };
        let is_work_of_both = |hunk: &&Hunk| {
            let mut sides = file.sides.iter().zip([left, right]).zip(&hunk.lines);
            sides.all(|((work, after), lines)| {
                own_lines[&(work.before, after)].changes_any_of(lines)
            })
        };
        let mut own = hunks.iter().filter(is_work_of_both).cloned().collect_vec();
        if own.is_empty() && !hunks.is_empty() {
            return Ok(None);
        }
        for (side, blob) in [left, right].into_iter().enumerate() {
            encounters[file.encounter].landings[side]
                .count_in_own_file(repo, blob, &mut own, side)?;
        }
        Ok(conflict(own))
    };
    shared
        .par_iter()
        .map(judge)
        .filter_map(Result::transpose)
        .collect()
}

impl<'a> SharedWork<'a> {
    /// `None` where the two tasks agree on the file.
    fn new(
        repo: &Repo,
        place: usize,
        encounter: &Encounter<'a>,
        path: &'a Arc<str>,
    ) -> Option<Self> {
        let sides @ [left, right] = encounter.landings.map(|landing| &landing.files[path]);
        let is_left_older = encounter.landings[0].base_time <= encounter.landings[1].base_time;
        let mut base = if is_left_older {
            left.before
        } else {
            right.before
        };
        if let Some(fork) = encounter.fork {
            let at_fork =
                |work: &FileWork| repo.file(fork, work.own.as_ref().map_or(path, |(own, _)| own));
            let is_as_at_fork = |work: &FileWork| {
                at_fork(work) == work.own.as_ref().map(|&(_, blob)| blob).or(work.after)
            };
            if sides.into_iter().any(is_as_at_fork) {
                return None;
            }
            base = at_fork(left).or(at_fork(right)).or(base);
        }

        let are_moved_apart = sides.iter().all(|work| work.landed_path != *path)
            && left.landed_path != right.landed_path;
        let versions = match (left.after, right.after) {
            _ if are_moved_apart => None,
            (left, right) if left == right => return None,
            _ if left.is_indivisible || right.is_indivisible => None,
            (Some(left), Some(right)) => Some((base, left, right)),
            (None, _) | (_, None) => None,
        };
        Some(Self {
            encounter: place,
            path,
            sides,
            versions,
        })
    }
}
