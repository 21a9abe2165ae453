//! Two tasks, landed one after the other.

use std::{cmp::Reverse, sync::Arc};

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Conflict,
    alone::{Landing, Paths},
    contested,
};
use crate::repo::git::{
    Id,
    merge::{Hunk, Merged, Merger, Request, Stop, Tried},
};

/// The landings of two tasks: the left one's, then the right one's.
#[derive(Clone, Copy)]
pub struct Encounter<'a> {
    pub landings: [&'a Landing; 2],
    pub fork: Option<Id>,
}

/// For each encounter, where git would stop because of its two tasks.
pub fn conflicts(
    merger: &Merger<'_>,
    main: Id,
    encounters: &[Encounter<'_>],
) -> Result<Vec<Tried<Vec<Conflict>>>> {
    let mut found = vec![Tried::Ok(Vec::new()); encounters.len()];
    // Nobody knows which will land first, so a pair that is clean in one order is tried in the other.
    let orders = encounters.iter().map(Encounter::followers).collect_vec();
    for attempt in 0..2 {
        let trials = (0..encounters.len())
            .filter(|&place| found[place].as_ref().is_ok_and(Vec::is_empty))
            .filter_map(|place| Some((place, *orders[place].get(attempt)?)))
            .collect_vec();
        let request =
            |&(place, follower): &(usize, usize)| encounters[place].request(main, follower);
        let merges = merger.merge(&trials.iter().map(request).collect_vec())?;
        let read = |(&(place, follower), merged): (&(usize, usize), Tried<Merged>)| {
            let conflicts = match merged {
                Ok(merged) => Ok(encounters[place].new_conflicts(merger, follower, &merged)?),
                Err(cause) => Err(cause),
            };
            Ok((place, conflicts))
        };
        let outcomes: Vec<_> = trials
            .par_iter()
            .zip(merges)
            .map(read)
            .collect::<Result<_>>()?;
        for (place, conflicts) in outcomes {
            found[place] = conflicts;
        }
    }
    for (place, conflict) in contested::conflicts(merger, encounters)? {
        match (&mut found[place], conflict) {
            (Ok(conflicts), Ok(conflict)) => conflicts.push(conflict),
            (found, Err(cause)) => *found = Err(cause),
            (Err(_), Ok(_)) => {}
        }
    }
    for conflicts in found.iter_mut().flatten() {
        conflicts.sort_by(|a, b| a.path.cmp(&b.path));
        conflicts.dedup_by(|a, b| a.path == b.path);
    }
    Ok(found)
}

impl<'a> Encounter<'a> {
    /// False only where no merge of the two could stop because of them.
    pub fn may_clash(&self) -> bool {
        self.needs_landing() || self.contested_by_both().next().is_some()
    }

    /// Whether either task already conflicts with the main branch at `path`.
    fn is_contested(&self, path: &str) -> bool {
        self.landings
            .iter()
            .any(|landing| landing.contested.contains(path))
    }

    /// The files that both tasks work on, and at which one of them conflicts with the main branch.
    pub fn contested_by_both(&self) -> impl Iterator<Item = &'a Arc<str>> {
        let [left, right] = self.landings;
        let only_right = right
            .contested
            .iter()
            .filter(|path| !left.contested.contains(*path));
        let contested = left.contested.iter().chain(only_right);
        contested.filter(|path| left.files.contains_key(*path) && right.files.contains_key(*path))
    }

    /// Whether landing both could give a conflict at a path that is not contested.
    fn needs_landing(&self) -> bool {
        let [left, right] = self.landings;
        let reaches_everywhere = |landing: &Landing| {
            landing.changes_attributes && landing.is_clean()
                || landing.has_lost_path && self.are_both_clean()
        };
        let overlap = |a: &Paths, b: &Paths| a.intersection(b).any(|path| !self.is_contested(path));
        if let Some(fork) = self.fork {
            // Work since a fork may undo shared work, and then it leaves no trace in either landing.
            return self.are_both_clean()
                || self
                    .landings
                    .iter()
                    .all(|landing| landing.own_commit != fork);
        }
        reaches_everywhere(left)
            || reaches_everywhere(right)
            || overlap(&left.touched, &right.touched)
            || overlap(&left.touched, &right.folders)
            || overlap(&left.folders, &right.touched)
    }

    fn are_both_clean(&self) -> bool {
        self.landings.iter().all(|landing| landing.is_clean())
    }

    /// The sides to try as the one that follows. A task that conflicts with the main branch does
    /// not land before one that is ready.
    fn followers(&self) -> Vec<usize> {
        if !self.needs_landing() {
            return Vec::new();
        }
        let may_follow = |&side: &usize| !self.landings[side].is_clean() || self.are_both_clean();
        // A newer base makes a cheaper merge.
        let cost = |&side: &usize| Reverse(self.landings[side].base_time);
        (0..2).filter(may_follow).sorted_by_key(cost).collect()
    }

    fn request(&self, main: Id, follower: usize) -> Request {
        let first = self.landings[1 - follower];
        Request {
            ours: first.landed_commit,
            theirs: self.landings[follower].own_commit,
            attributes: if first.changes_attributes {
                first.landed_commit
            } else {
                main
            },
        }
    }

    /// The conflicts of `merged` that neither task has with the main branch alone.
    fn new_conflicts(
        &self,
        merger: &Merger<'_>,
        follower: usize,
        merged: &Merged,
    ) -> Result<Vec<Conflict>> {
        let mut conflicts = Vec::new();
        for stop in merged
            .stops
            .iter()
            .filter(|stop| self.is_to_blame_for(stop, follower))
        {
            let mut hunks = merger.hunks(merged, stop)?;
            if let Some(landed) = stop.ours {
                self.landings[1 - follower].count_in_own_file(
                    &merger.repo,
                    landed,
                    &mut hunks,
                    0,
                )?;
            }
            if follower == 0 {
                hunks = hunks.into_iter().map(Hunk::swapped).collect();
            }
            conflicts.push(Conflict::new(&stop.path, hunks));
        }
        Ok(conflicts)
    }

    /// Whether `stop`, met by `follower`, is the doing of the two tasks.
    fn is_to_blame_for(&self, stop: &Stop, follower: usize) -> bool {
        if self.are_both_clean() {
            return true;
        }
        // Either task may have renamed the file, so that git reports it under a name that is new.
        let files = self.landings.iter().flat_map(|landing| &landing.files);
        let renamed = files.filter(|(_, work)| {
            stop.paths.contains(&work.landed_path)
                || stop.base.is_some() && (work.before, work.after) == (stop.base, stop.theirs)
        });
        let names = stop
            .paths
            .iter()
            .chain(renamed.map(|(path, _)| path))
            .collect_vec();
        if names.iter().any(|path| self.is_contested(path)) {
            return false;
        }
        // Conflicts left in the first landing could make git stop where neither task has worked.
        let has_part = |landing: &&Landing| names.iter().any(|path| landing.has_touched(path));
        self.landings[1 - follower].is_clean()
            || self.fork.is_some()
            || self.landings.iter().all(has_part)
    }
}
