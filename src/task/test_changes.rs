//! Which tests a diff adds, changes or removes.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Step, Test};

/// How many pairs of tests are compared in search of renamed ones. The rest count as removed and
/// added.
const MAX_COMPARISONS: usize = 100_000;

pub struct TestChanges {
    /// The tests that are added or changed, each with its new steps marked.
    pub changed: Vec<Test>,
    pub removed: Vec<Test>,
}

impl TestChanges {
    /// Compares the tests of some files before and after a diff. A test that only moves, within a
    /// file or to another, is neither changed nor removed.
    pub fn between(old: Vec<Test>, new: Vec<Test>) -> Self {
        let old_paths: FxHashSet<_> = old.iter().map(|test| test.path.clone()).collect();
        let (old_contents, new_contents) = (contents(&old), contents(&new));
        let gone = old
            .into_iter()
            .filter(|test| !new_contents.contains(&test.content));
        let mut earlier = EarlierTests::new(gone.collect());
        let mut changed = new;
        changed.retain(|test| !old_contents.contains(&test.content));
        for test in &mut changed {
            if let Some(before) = earlier.take_version_of(test) {
                test.compare_with(&before);
            } else if !old_paths.contains(&test.path) {
                // In a new file even the set-up is new.
                test.steps.iter_mut().for_each(|step| step.is_new = true);
            }
        }
        let mut removed = earlier.unmatched.into_values().collect_vec();
        let removed_steps = removed.iter_mut().flat_map(|test| &mut test.steps);
        removed_steps.for_each(Step::mark_removed);
        Self { changed, removed }
    }
}

fn contents(tests: &[Test]) -> FxHashSet<u64> {
    tests.iter().map(|test| test.content).collect()
}

/// The tests that a diff does not leave as they were, by their order.
struct EarlierTests {
    unmatched: BTreeMap<usize, Test>,
    by_name: FxHashMap<String, Vec<usize>>,
    by_path: FxHashMap<String, Vec<usize>>,
    comparisons_left: usize,
}

impl EarlierTests {
    fn new(tests: Vec<Test>) -> Self {
        let (mut by_name, mut by_path) = (FxHashMap::default(), FxHashMap::default());
        for (index, test) in tests.iter().enumerate() {
            by_name
                .entry(test.name.clone())
                .or_insert_with(Vec::new)
                .push(index);
            by_path
                .entry(test.path.to_string())
                .or_insert_with(Vec::new)
                .push(index);
        }
        Self {
            unmatched: tests.into_iter().enumerate().collect(),
            by_name,
            by_path,
            comparisons_left: MAX_COMPARISONS,
        }
    }

    /// The earlier version of `test`. That is its namesake in the same file, or else the first of
    /// a namesake elsewhere and a test of that file with much the same steps.
    fn take_version_of(&mut self, test: &Test) -> Option<Test> {
        let namesakes = self.still_unmatched(self.by_name.get(&test.name));
        let is_in_same_file = |index: &&usize| self.unmatched[*index].path == test.path;
        let index = match namesakes.iter().find(is_in_same_file) {
            Some(&index) => index,
            None => {
                let renamed = self.find_renamed(test);
                renamed
                    .into_iter()
                    .chain(namesakes.first().copied())
                    .min()?
            }
        };
        self.unmatched.remove(&index)
    }

    fn find_renamed(&mut self, test: &Test) -> Option<usize> {
        if self.comparisons_left == 0 {
            return None;
        }
        let neighbours = self.still_unmatched(self.by_path.get(&*test.path));
        neighbours
            .into_iter()
            .take(self.comparisons_left)
            .find(|index| {
                self.comparisons_left -= 1;
                share_most_steps(&self.unmatched[index], test)
            })
    }

    fn still_unmatched(&self, indexes: Option<&Vec<usize>>) -> Vec<usize> {
        let indexes = indexes.into_iter().flatten().copied();
        indexes
            .filter(|index| self.unmatched.contains_key(index))
            .collect_vec()
    }
}

fn share_most_steps(old: &Test, new: &Test) -> bool {
    let [old, new]: [FxHashSet<&str>; 2] =
        [old, new].map(|test| test.own_steps().map(|step| step.text.as_str()).collect());
    2 * old.intersection(&new).count() > old.len().max(new.len())
}
