//! Minimum-cost circulation, on arcs with lower bounds and no capacities.
//!
//! Primal-dual: a search sets potentials that make the cheapest paths free, and flow is pushed along
//! as many of them as it takes. The potentials are kept, so solving again after a change is quick.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

#[derive(Clone, Copy, Debug)]
pub struct ArcId(usize);

pub struct Circulation {
    arcs: Vec<Arc>,
    /// For each node, the arcs that leave it (`true`) or enter it.
    incident: Vec<Vec<(u32, bool)>>,
    /// Flow in, less flow out.
    excess: Vec<i64>,
    potentials: Vec<i64>,
}

struct Arc {
    from: u32,
    to: u32,
    cost: i64,
    least: u32,
    flow: u32,
}

impl Circulation {
    pub fn new(nodes: usize) -> Self {
        Self {
            arcs: Vec::new(),
            incident: vec![Vec::new(); nodes],
            excess: vec![0; nodes],
            potentials: vec![0; nodes],
        }
    }

    /// Every arc must be added before the first [`Self::solve`].
    pub fn add_arc(&mut self, from: usize, to: usize, cost: u64) -> ArcId {
        let id = self.arcs.len();
        self.arcs.push(Arc {
            from: from as u32,
            to: to as u32,
            cost: cost as i64,
            least: 0,
            flow: 0,
        });
        self.incident[from].push((id as u32, true));
        self.incident[to].push((id as u32, false));
        ArcId(id)
    }

    /// From now on, the arc carries at least one unit. It must lie on a cycle.
    pub fn require(&mut self, ArcId(id): ArcId) {
        self.arcs[id].least = 1;
        if self.arcs[id].flow == 0 {
            self.push(id, true);
        }
    }

    /// Requires the arc if it is in use.
    pub fn pin(&mut self, arc: ArcId) {
        if self.flow(arc) > 0 {
            self.require(arc);
        }
    }

    pub fn flow(&self, ArcId(id): ArcId) -> u64 {
        self.arcs[id].flow.into()
    }

    pub fn cost(&self) -> u64 {
        self.arcs
            .iter()
            .map(|arc| arc.cost as u64 * u64::from(arc.flow))
            .sum()
    }

    /// Balances every node at the least cost, unless that takes more than `budget`, which is counted
    /// down in arcs looked at. Says whether it did.
    #[must_use]
    pub fn solve(&mut self, budget: &mut usize) -> bool {
        loop {
            let sources: Vec<_> = (0..self.excess.len())
                .filter(|&node| self.excess[node] > 0)
                .collect();
            if sources.is_empty() || *budget == 0 {
                return sources.is_empty();
            }
            *budget = budget.saturating_sub(self.arcs.len());
            self.reprice(&sources);
            self.drain(&sources, budget);
        }
    }

    fn push(&mut self, id: usize, forward: bool) {
        let (arc, amount) = (&mut self.arcs[id], if forward { 1 } else { -1 });
        arc.flow = arc.flow.wrapping_add_signed(amount);
        self.excess[arc.from as usize] -= i64::from(amount);
        self.excess[arc.to as usize] += i64::from(amount);
    }

    /// Where a unit can go along or against an arc, and at what reduced cost.
    fn residual(&self, (id, forward): (u32, bool)) -> Option<(usize, i64)> {
        let arc = &self.arcs[id as usize];
        let reduced =
            arc.cost + self.potentials[arc.from as usize] - self.potentials[arc.to as usize];
        if forward {
            Some((arc.to as usize, reduced))
        } else {
            (arc.flow > arc.least).then_some((arc.from as usize, -reduced))
        }
    }

    /// Dijkstra's search, until every node that is short of flow is found.
    fn reprice(&mut self, sources: &[usize]) {
        let mut distances = vec![i64::MAX; self.excess.len()];
        sources.iter().for_each(|&node| distances[node] = 0);
        let mut sinks = self.excess.iter().filter(|&&excess| excess < 0).count();
        // Most arcs that matter are free, and those need no heap.
        let (mut here, mut later, mut reach) = (sources.to_vec(), BinaryHeap::new(), 0);
        while sinks > 0 {
            let Some(node) = here.pop() else {
                let Some(Reverse((distance, node))) = later.pop() else {
                    break;
                };
                if distance == distances[node] {
                    reach = distance;
                    here.push(node);
                }
                continue;
            };
            sinks -= usize::from(self.excess[node] < 0);
            for (next, cost) in self.incident[node]
                .iter()
                .filter_map(|&arc| self.residual(arc))
            {
                if reach + cost < distances[next] {
                    distances[next] = reach + cost;
                    if cost == 0 {
                        here.push(next)
                    } else {
                        later.push(Reverse((reach + cost, next)))
                    }
                }
            }
        }
        for (potential, distance) in self.potentials.iter_mut().zip(distances) {
            *potential += distance.min(reach);
        }
    }

    /// For each node, the fewest free arcs from a source.
    fn levels(&self, sources: &[usize]) -> Vec<u32> {
        let mut levels = vec![u32::MAX; self.excess.len()];
        sources.iter().for_each(|&node| levels[node] = 0);
        let mut queue: VecDeque<_> = sources.iter().copied().collect();
        while let Some(node) = queue.pop_front() {
            for (next, cost) in self.incident[node]
                .iter()
                .filter_map(|&arc| self.residual(arc))
            {
                if cost == 0 && levels[next] == u32::MAX {
                    levels[next] = levels[node] + 1;
                    queue.push_back(next);
                }
            }
        }
        levels
    }

    /// Pushes flow along free arcs from each level to the next, as Dinic's algorithm does.
    fn drain(&mut self, sources: &[usize], budget: &mut usize) {
        let levels = self.levels(sources);
        // A node keeps its place among its arcs, so none is tried again after it led nowhere.
        let mut tried = vec![0; self.excess.len()];
        for &source in sources {
            let mut path = vec![source];
            while let Some(&node) = path
                .last()
                .filter(|_| self.excess[source] > 0 && *budget > 0)
            {
                if self.excess[node] < 0 {
                    *budget = budget.saturating_sub(path.len());
                    for &node in &path[..path.len() - 1] {
                        let (id, forward) = self.incident[node][tried[node]];
                        self.push(id as usize, forward);
                    }
                    path.truncate(1);
                    continue;
                }
                let leads_on = |next: usize| {
                    levels[next] == levels[node] + 1 && tried[next] < self.incident[next].len()
                };
                match self.incident[node]
                    .get(tried[node])
                    .map(|&arc| self.residual(arc))
                {
                    Some(Some((next, 0))) if leads_on(next) => path.push(next),
                    Some(_) => tried[node] += 1,
                    None => {
                        path.pop();
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn solves_random_assignment_problems() {
        const SIZE: usize = 5;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let costs = (0..SIZE * SIZE)
                .map(|_| 10 + random.u64(..10))
                .collect_vec();
            let mut flow = Circulation::new(2 * SIZE);
            for (index, &cost) in costs.iter().enumerate() {
                flow.add_arc(index / SIZE, SIZE + index % SIZE, cost);
            }
            // Required one at a time, which also tests solving again.
            for arc in (0..SIZE)
                .map(|node| flow.add_arc(SIZE + node, node, 0))
                .collect_vec()
            {
                flow.require(arc);
                assert!(flow.solve(&mut 10_000));
            }
            let total = |order: Vec<usize>| {
                order
                    .iter()
                    .enumerate()
                    .map(|(row, column)| costs[row * SIZE + column])
                    .sum()
            };
            assert_eq!(
                Some(flow.cost()),
                (0..SIZE).permutations(SIZE).map(total).min()
            );
        }
    }
}
