//! Arranges tasks into rounds in which little overlaps. It knows tasks only by number.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Job, search};

pub struct Problem<'a> {
    pub jobs: &'a [Job],
    /// For each two tasks, the cost of running them together.
    pub risks: &'a [Vec<f32>],
    pub workers: usize,
}

pub type Rounds = Vec<Vec<usize>>;

/// What it costs to pair a long task with a short one, whose worker then waits, against a sure overlap.
const IDLE_COST: f32 = 0.05;
/// How many swaps are tried for each task, shared among the workers because a swap costs more with each.
const SWAPS_FOR_EACH_TASK: usize = 3_000;

impl Problem<'_> {
    /// The rounds that taking tasks in the order given makes.
    pub fn in_order(&self) -> Rounds {
        self.fill(|task| task)
    }

    /// Rounds that are as full as precedence allows, with the least risk that a seeded search finds.
    pub fn best(&self) -> Rounds {
        let chains = search::chain_lengths(self.jobs, |_| 1);
        let longest_chain_first = self.fill(|task| (Reverse(chains[task]), task));
        let start = std::cmp::min_by_key(self.in_order(), longest_chain_first, Vec::len);
        let badness = |rounds: &Rounds| (rounds.len(), self.total(rounds, Self::cost));
        let mut best = start.clone();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..search::RESTARTS {
            let found = self.anneal(start.clone(), &mut random);
            // Swaps can leave a task waiting beside a free worker, so the rounds are filled again.
            let round_of = round_of_each(&found, self.jobs.len());
            let found = self.fill(|task| (round_of[task], task));
            let (count, cost) = badness(&found);
            if (count, cost + search::LEAST_GAIN) < badness(&best) {
                best = found;
            }
        }
        best.iter_mut().for_each(|round| round.sort_unstable());
        best
    }

    /// The expected number of pairs in one round that overlap.
    pub fn risk(&self, rounds: &Rounds) -> f32 {
        self.total(rounds, |problem, a, b| problem.risks[a][b])
    }

    fn total(&self, rounds: &Rounds, cost: impl Fn(&Self, usize, usize) -> f32) -> f32 {
        rounds
            .iter()
            .flat_map(|round| round.iter().array_combinations())
            .fold(0.0, |sum, [&a, &b]| sum + cost(self, a, b))
    }

    fn cost(&self, a: usize, b: usize) -> f32 {
        let imbalance = self.jobs[a]
            .estimate
            .zip(self.jobs[b].estimate)
            .map_or(0.0, |(a, b)| (a - b).abs() / a.max(b).max(f32::EPSILON));
        self.risks[a][b] + IDLE_COST * imbalance
    }

    /// Two tasks of one person are never put in one round, unless both are started.
    fn can_share(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.jobs[a], &self.jobs[b]);
        a.person.is_none() || a.person != b.person || a.is_started && b.is_started
    }

    /// Fills each round with the tasks that are ready, by their turn and then by `key`.
    fn fill<K: Ord>(&self, key: impl Fn(usize) -> K) -> Rounds {
        let mut waiting = (0..self.jobs.len())
            .sorted_by_key(|&task| (self.jobs[task].turn(), key(task)))
            .collect_vec();
        let (mut rounds, mut is_done) = (Rounds::new(), vec![false; self.jobs.len()]);
        while !waiting.is_empty() {
            let mut round = Vec::new();
            waiting.retain(|&task| {
                let fits = round.len() < self.workers
                    && self.jobs[task]
                        .after
                        .iter()
                        .all(|&earlier| is_done[earlier])
                    && round.iter().all(|&other| self.can_share(task, other));
                if fits {
                    round.push(task);
                }
                !fits
            });
            assert!(
                !round.is_empty(),
                "precedence has no cycle, and there is a worker"
            );
            round.iter().for_each(|&task| is_done[task] = true);
            rounds.push(round);
        }
        rounds
    }

    /// Swaps tasks between rounds, accepting worse plans ever more rarely.
    fn anneal(&self, mut rounds: Rounds, random: &mut fastrand::Rng) -> Rounds {
        if rounds.len() < 2 {
            return rounds;
        }
        let count = self.jobs.len();
        let mut round_of = round_of_each(&rounds, count);
        let mut followers = vec![Vec::new(); count];
        for (task, job) in self.jobs.iter().enumerate() {
            job.after
                .iter()
                .for_each(|&earlier| followers[earlier].push(task));
        }
        let steps = count * SWAPS_FOR_EACH_TASK / self.workers.clamp(3, 30);
        for step in 0..steps {
            let (a, b) = (random.usize(..count), random.usize(..count));
            let (round_a, round_b) = (round_of[a], round_of[b]);
            let fits = |task: usize, round: usize, leaving: usize| {
                let stays_before = |&other: &usize| round_of[other] < round && other != leaving;
                let stays_after = |&other: &usize| round_of[other] > round && other != leaving;
                let may_share = |&other: &usize| other == leaving || self.can_share(task, other);
                self.jobs[task].after.iter().all(stays_before)
                    && followers[task].iter().all(stays_after)
                    && rounds[round].iter().all(may_share)
            };
            if round_a == round_b
                || self.jobs[a].turn() != self.jobs[b].turn()
                || !fits(a, round_b, b)
                || !fits(b, round_a, a)
            {
                continue;
            }
            let change = |round: usize, leaving: usize, coming: usize| -> f32 {
                let staying = rounds[round].iter().filter(|&&task| task != leaving);
                staying
                    .map(|&task| self.cost(coming, task) - self.cost(leaving, task))
                    .sum()
            };
            let change = change(round_a, a, b) + change(round_b, b, a);
            if search::accepts(change, step, steps, random) {
                for (round, leaving, coming) in [(round_a, a, b), (round_b, b, a)] {
                    rounds[round].retain(|&task| task != leaving);
                    rounds[round].push(coming);
                    round_of[coming] = round;
                }
            }
        }
        rounds
    }
}

pub fn round_of_each(rounds: &Rounds, count: usize) -> Vec<usize> {
    let mut round_of = vec![0; count];
    for (index, round) in rounds.iter().enumerate() {
        round.iter().for_each(|&task| round_of[task] = index);
    }
    round_of
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_risks(count: usize, random: &mut fastrand::Rng) -> Vec<Vec<f32>> {
        let half = (0..count)
            .map(|_| (0..count).map(|_| random.f32().powi(3)).collect_vec())
            .collect_vec();
        (0..count)
            .map(|a| (0..count).map(|b| half[a.min(b)][a.max(b)]).collect())
            .collect()
    }

    #[test]
    fn plans_are_valid_and_keep_everyone_busy() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..60 {
            let (count, workers) = (random.usize(1..10), random.usize(1..5));
            let job = |task: usize| Job {
                after: (0..task).filter(|_| random.u8(..6) == 0).collect(),
                is_started: random.u8(..6) == 0,
                person: Some(random.usize(..6)).filter(|&person| person < 2),
                ..Job::default()
            };
            let jobs = (0..count).map(job).collect_vec();
            let problem = Problem {
                jobs: &jobs,
                risks: &random_risks(count, &mut random),
                workers,
            };
            let (rounds, in_order) = (problem.best(), problem.in_order());
            let places = round_of_each(&rounds, count);

            assert_eq!(
                rounds.iter().flatten().copied().sorted().collect_vec(),
                Vec::from_iter(0..count)
            );
            assert!(
                rounds.len() < in_order.len()
                    || problem.risk(&rounds) <= problem.risk(&in_order) + 1e-4
            );
            for (task, job) in jobs.iter().enumerate() {
                let could_join = |place: usize| {
                    job.after.iter().all(|&earlier| places[earlier] < place)
                        && rounds[place]
                            .iter()
                            .all(|&other| other == task || problem.can_share(task, other))
                };
                assert!(could_join(places[task]) && rounds[places[task]].len() <= workers);
                assert!(
                    (0..places[task])
                        .all(|place| rounds[place].len() == workers || !could_join(place))
                );
            }
        }
    }

    #[test]
    fn small_plans_are_the_best_there_are() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..20 {
            let problem = Problem {
                jobs: &vec![Job::default(); 6],
                risks: &random_risks(6, &mut random),
                workers: 2,
            };
            let all = (0..6)
                .permutations(6)
                .map(|order| problem.risk(&order.chunks(2).map(<[_]>::to_vec).collect()));
            assert!(problem.risk(&problem.best()) <= all.fold(f32::MAX, f32::min) + 1e-4);
        }
    }
}
