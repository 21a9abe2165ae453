//! Groups the tasks that collide with one another, directly or through other tasks.

use super::{Assessment, Pair, Verdict};

impl Assessment {
    /// For each task, its pairs that are likely to collide or known to, worst first.
    pub fn collisions(&self) -> Vec<Vec<&Pair>> {
        let mut collisions = vec![Vec::new(); self.items.len()];
        for pair in self.pairs.iter().filter(|pair| collides(pair)) {
            collisions[pair.left].push(pair);
            collisions[pair.right].push(pair);
        }
        collisions
    }

    /// The groups of two tasks or more, the one with the worst pair first. Within a group, each task is
    /// followed by its worst partner that is not listed yet, so that neighbours have most in common.
    pub fn colliding_groups(&self) -> Vec<Vec<usize>> {
        let collisions = self.collisions();
        let mut is_listed = vec![false; self.items.len()];
        let mut groups = Vec::new();
        for pair in self.pairs.iter().filter(|pair| collides(pair)) {
            let (mut group, mut pending) = (Vec::new(), vec![pair.left]);
            while let Some(task) = pending.pop() {
                if !std::mem::replace(&mut is_listed[task], true) {
                    group.push(task);
                    let partners = collisions[task].iter().filter_map(|pair| pair.other(task));
                    pending.extend(partners.rev());
                }
            }
            if !group.is_empty() {
                groups.push(group);
            }
        }
        groups
    }
}

fn collides(pair: &Pair) -> bool {
    pair.verdict_shown(false)
        .is_some_and(|verdict| verdict <= Verdict::Likely)
}
