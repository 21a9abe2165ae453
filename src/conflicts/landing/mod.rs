//! What would really happen: one task lands on the main branch, and another follows.
//!
//! Each task is first landed alone. Two tasks are then merged only if what they touched can meet.
//! Both kinds of answer are kept in the cache for as long as the commits stay the same.

mod alone;
mod conflict;
mod contested;
mod routine;
mod together;

use std::{cell::OnceCell, sync::Arc};

use alone::Landing;
use anyhow::{Result, anyhow};
pub use conflict::{Conflict, Excerpt};
use itertools::Itertools;
use rayon::prelude::*;
pub use routine::is_routine_file;
use together::Encounter;

use crate::repo::{
    cache::Key,
    git::{
        Id,
        merge::{Merger, Settings, Side, Tried},
    },
    workspace::Workspace,
};

/// Two tasks to try together.
#[derive(Clone, Copy)]
pub struct Question {
    /// Places among the sides.
    pub sides: [usize; 2],
    /// The last commit that they share, if they share any that the main branch lacks.
    pub fork: Option<Id>,
}

pub struct Answers {
    /// For each side, where it conflicts with the main branch.
    pub with_main: Vec<Tried<Vec<Conflict>>>,
    /// For each question, where git would stop because of those two tasks.
    pub between: Vec<Tried<Vec<Conflict>>>,
}

/// Lands each of `sides` on the commit `main`, alone and then in the pairs that `questions` name.
pub fn try_out(
    workspace: &Workspace,
    main: Id,
    sides: &[&Side],
    questions: &[Question],
) -> Result<Answers> {
    let (store, settings) = (workspace.history_store(), Settings::read(&workspace.repo)?);
    // With every answer in the cache, nothing needs a scratch repository.
    let scratch = OnceCell::new();
    let merger = || match scratch.get() {
        Some(merger) => Ok(merger),
        None => Merger::new(&workspace.repo, &settings).map(|new| scratch.get_or_init(|| new)),
    };
    let sides_at = |places: &[usize]| places.iter().map(|&place| sides[place]).collect_vec();

    let key = |side: &&Side| Key::of(&("alone", &settings, main, side.key()));
    let keys = sides.iter().map(key).collect_vec();
    let mut in_scratch = Vec::new();
    let landings = store.remember_lasting(&keys, Result::is_ok, |missing| {
        in_scratch = missing.to_vec();
        Landing::of_each(merger()?, main, &sides_at(missing))
    })?;

    let encounter = |question: &Question| {
        let [left, right] = question.sides.map(|side| landings[side].as_ref());
        Tried::Ok(Encounter {
            landings: [left.map_err(Arc::clone)?, right.map_err(Arc::clone)?],
            fork: question.fork,
        })
    };
    let encounters = questions.iter().map(encounter).collect_vec();
    let meeting: Vec<(usize, Encounter<'_>)> = encounters
        .par_iter()
        .enumerate()
        .filter_map(|(place, encounter)| Some((place, *encounter.as_ref().ok()?)))
        .filter(|(_, encounter)| encounter.may_clash())
        .collect();
    let key = |&(place, _): &(usize, _)| {
        Key::of(&("together", questions[place].sides.map(|side| keys[side])))
    };
    let pair_keys = meeting.iter().map(key).collect_vec();
    let found = store.remember_lasting(&pair_keys, Result::is_ok, |missing| {
        let (places, asked): (Vec<_>, Vec<_>) = missing.iter().map(|&index| meeting[index]).unzip();
        // A landing from the cache names commits and files that an earlier run's scratch held.
        let needed = places
            .iter()
            .flat_map(|&place| questions[place].sides)
            .unique();
        let absent = needed.filter(|side| in_scratch.binary_search(side).is_err());
        for landed in alone::land(merger()?, main, &sides_at(&absent.collect_vec()))? {
            landed.map_err(|cause| anyhow!("cannot try the merges: {cause}"))?;
        }
        together::conflicts(merger()?, main, &asked)
    })?;

    let without_conflicts = |encounter: Tried<_>| encounter.map(|_| Vec::new());
    let mut between = encounters.into_iter().map(without_conflicts).collect_vec();
    for ((place, _), conflicts) in meeting.into_iter().zip(found) {
        between[place] = conflicts;
    }
    let with_main = landings
        .into_iter()
        .map(|landing| Ok(landing?.conflicts))
        .collect();
    Ok(Answers { with_main, between })
}
