//! The files that several tasks will probably change.
//!
//! Five tasks that each may change one controller make it nearly sure that two will, although no pair of
//! them is likely.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Assessment, Merge, Status, landing::is_routine_file};
use crate::predict::rounded;

/// A task with a smaller chance of changing a file is not counted for it. Otherwise a long backlog would
/// contest every file.
const LEAST_CHANCE: f32 = 0.15;
/// The chance that at least two tasks change a file, from which on it is contested.
const CONTESTED: f32 = 0.5;

#[derive(Serialize)]
pub struct ContestedFile<'a> {
    pub path: &'a str,
    /// That at least two of the tasks change it.
    pub probability: f64,
    /// Likeliest first.
    pub tasks: Vec<Claim<'a>>,
}

/// A task that may change a file.
#[derive(Serialize)]
pub struct Claim<'a> {
    pub name: &'a str,
    pub probability: f64,
    /// Its place among the assessment's items.
    #[serde(skip)]
    pub item: usize,
}

impl Assessment {
    /// The file that the most tasks are expected to change comes first.
    pub fn contested_files(&self) -> Vec<ContestedFile<'_>> {
        let inherited = self.inherited_changes();
        let mut claims = Vec::new();
        for (item, forecast) in self.forecasts.iter().enumerate() {
            if self.is_automatic(item) {
                continue;
            }
            for chance in &forecast.chances {
                let path = &*chance.path;
                if chance.probability >= LEAST_CHANCE
                    && !is_routine_file(path)
                    && !inherited.contains(&(item, path))
                {
                    let name = &self.items[item].name;
                    let probability = rounded(chance.probability);
                    claims.push((
                        path,
                        Claim {
                            name,
                            probability,
                            item,
                        },
                    ));
                }
            }
        }
        let mut files = Vec::new();
        for (path, mut tasks) in claims.into_iter().into_group_map() {
            let probability = chance_of_several(tasks.iter().map(|task| task.probability as f32));
            if probability >= CONTESTED {
                tasks.sort_by(|a, b| b.probability.total_cmp(&a.probability));
                let probability = rounded(probability);
                files.push(ContestedFile {
                    path,
                    probability,
                    tasks,
                });
            }
        }
        files.sort_by(|a, b| {
            let by_demand = b.expected_tasks().total_cmp(&a.expected_tasks());
            by_demand.then(a.path.cmp(b.path))
        });
        files
    }

    /// Whether a task is a bot's branch that was found, and that no backlog asks anyone to do.
    pub(super) fn is_automatic(&self, task: usize) -> bool {
        let item = &self.items[task];
        self.authorship[task].is_bot && item.status == Status::InProgress && item.ticket.is_none()
    }

    /// The files that a stacked task has changed only by holding the commits of the task below it.
    fn inherited_changes(&self) -> FxHashSet<(usize, &str)> {
        let mut inherited = FxHashSet::default();
        for pair in &self.pairs {
            let (lower, upper) = match pair.merge {
                Some(Merge::RightOnLeft) => (pair.left, pair.right),
                Some(Merge::LeftOnRight) => (pair.right, pair.left),
                _ => continue,
            };
            let below = self.forecasts[lower].chances.iter();
            let unshared =
                below.filter(|chance| pair.files.iter().all(|file| file.path != chance.path));
            inherited.extend(unshared.map(|chance| (upper, &*chance.path)));
        }
        inherited
    }
}

impl ContestedFile<'_> {
    fn expected_tasks(&self) -> f64 {
        self.tasks.iter().map(|task| task.probability).sum()
    }
}

/// The chance that at least two of some independent events happen.
fn chance_of_several(chances: impl Iterator<Item = f32>) -> f32 {
    let (none, one) = chances.fold((1.0, 0.0), |(none, one), chance| {
        (none * (1.0 - chance), one * (1.0 - chance) + none * chance)
    });
    1.0 - none - one
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_small_chances_add_up() {
        let several = |chances: &[f32]| chance_of_several(chances.iter().copied());
        assert_eq!(several(&[1.0]), 0.0);
        assert_eq!(several(&[1.0, 0.5]), 0.5);
        assert_eq!(several(&[0.5; 5]), 1.0 - 6.0 / 32.0);
    }
}
