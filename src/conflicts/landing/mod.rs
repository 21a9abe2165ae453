//! What would really happen: one task lands on the main branch, and another follows.
//!
//! Each task is first landed alone. Two tasks are then merged only if what they touched can meet.
//! Both kinds of answer are kept in the cache for as long as the commits stay the same.

mod alone;
mod conflict;
mod contested;
mod routine;
mod together;

use std::cell::OnceCell;

use alone::Landing;
use anyhow::Result;
pub use conflict::{Conflict, Excerpt};
use itertools::Itertools;
use rayon::prelude::*;
pub use routine::is_routine_file;
use together::Encounter;

use crate::repo::{
    cache::Key,
    git::{
        Id,
        merge::{Merger, Settings, Side},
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
    pub with_main: Vec<Vec<Conflict>>,
    /// For each question, where git would stop because of those two tasks.
    pub between: Vec<Vec<Conflict>>,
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
    let landings = store.remember(&keys, |missing| {
        in_scratch = missing.to_vec();
        Landing::of_each(merger()?, main, &sides_at(missing))
    })?;

    let encounter = |question: &Question| Encounter {
        landings: question.sides.map(|side| &landings[side]),
        fork: question.fork,
    };
    let meeting: Vec<usize> = (0..questions.len())
        .into_par_iter()
        .filter(|&place| encounter(&questions[place]).may_clash())
        .collect();
    let key =
        |&place: &usize| Key::of(&("together", questions[place].sides.map(|side| keys[side])));
    let found = store.remember(&meeting.iter().map(key).collect_vec(), |missing| {
        let asked = missing
            .iter()
            .map(|&place| &questions[meeting[place]])
            .collect_vec();
        // A landing from the cache names commits and files that an earlier run's scratch held.
        let needed = asked.iter().flat_map(|question| question.sides).unique();
        let absent = needed.filter(|side| in_scratch.binary_search(side).is_err());
        alone::land(merger()?, main, &sides_at(&absent.collect_vec()))?;
        together::conflicts(
            merger()?,
            main,
            &asked.into_iter().map(encounter).collect_vec(),
        )
    })?;

    let mut between = vec![Vec::new(); questions.len()];
    for (place, conflicts) in meeting.into_iter().zip(found) {
        between[place] = conflicts;
    }
    let with_main = landings
        .into_iter()
        .map(|landing| landing.conflicts)
        .collect();
    Ok(Answers { with_main, between })
}
