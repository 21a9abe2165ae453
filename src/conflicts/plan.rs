//! Arranges tasks into rounds in which little overlaps. It knows tasks only by number.

use itertools::Itertools;

/// What a plan must respect of one task.
#[derive(Clone, Default)]
pub struct Job {
    /// The tasks that must be in earlier rounds. They form no cycle.
    pub after: Vec<usize>,
    pub is_started: bool,
    /// Two tasks of one person are never put in one round, unless both are started.
    pub person: Option<usize>,
    pub estimate: Option<f32>,
}

pub struct Problem<'a> {
    pub jobs: &'a [Job],
    /// For each two tasks, the cost of running them together.
    pub risks: &'a [Vec<f32>],
    pub workers: usize,
}

pub type Rounds = Vec<Vec<usize>>;

/// What it costs to pair a long task with a short one, whose worker then waits, against a sure overlap.
const IDLE_COST: f32 = 0.05;

impl Problem<'_> {
    /// The rounds that taking tasks in the order given makes.
    pub fn in_order(&self) -> Rounds {
        self.fill(|task| task)
    }

    /// Rounds that are as full as precedence allows, with the least risk that a seeded search finds.
    pub fn best(&self) -> Rounds {
        let chains = self.chain_lengths();
        let starts = [
            self.in_order(),
            self.fill(|task| (std::cmp::Reverse(chains[task]), task)),
        ];
        let start = starts.into_iter().min_by_key(Vec::len).unwrap_or_default();
        let mut best = start.clone();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..4 {
            let found = self.anneal(start.clone(), &mut random);
            // Swaps can leave a task waiting beside a free worker.
            let places = places(&found, self.jobs.len());
            let found = self.fill(|task| (places[task], task));
            if (found.len(), self.total(&found, Self::cost))
                < (best.len(), self.total(&best, Self::cost) - 1e-6)
            {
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

    fn can_share(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.jobs[a], &self.jobs[b]);
        a.person.is_none() || a.person != b.person || a.is_started && b.is_started
    }

    /// Fills each round with the first tasks by `key` that are ready, started ones before the rest.
    fn fill<K: Ord>(&self, key: impl Fn(usize) -> K) -> Rounds {
        let mut waiting = (0..self.jobs.len())
            .sorted_by_key(|&task| (!self.jobs[task].is_started, key(task)))
            .collect_vec();
        let (mut rounds, mut is_done) = (Rounds::new(), vec![false; self.jobs.len()]);
        while !waiting.is_empty() {
            let mut round = Vec::new();
            waiting.retain(|&task| {
                let fits = round.len() < self.workers
                    && self.jobs[task].after.iter().all(|&it| is_done[it])
                    && round.iter().all(|&it| self.can_share(task, it));
                round.extend(fits.then_some(task));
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

    /// For each task, the longest chain of tasks that wait for it.
    fn chain_lengths(&self) -> Vec<usize> {
        let mut lengths = vec![0; self.jobs.len()];
        for task in self.in_order().into_iter().flatten().rev() {
            self.jobs[task]
                .after
                .iter()
                .for_each(|&it| lengths[it] = lengths[it].max(lengths[task] + 1));
        }
        lengths
    }

    /// Swaps tasks between rounds, accepting worse plans ever more rarely.
    fn anneal(&self, mut rounds: Rounds, random: &mut fastrand::Rng) -> Rounds {
        let count = self.jobs.len();
        let mut places = places(&rounds, count);
        let mut before = vec![Vec::new(); count];
        self.jobs
            .iter()
            .enumerate()
            .for_each(|(task, job)| job.after.iter().for_each(|&it| before[it].push(task)));
        let steps = if rounds.len() < 2 {
            0
        } else {
            count * 3_000 / self.workers.clamp(3, 30)
        };
        for step in 0..steps {
            let (a, b) = (random.usize(..count), random.usize(..count));
            let (round_a, round_b) = (places[a], places[b]);
            let fits = |task: usize, round: usize, leaving: usize| {
                self.jobs[task]
                    .after
                    .iter()
                    .all(|&it| places[it] < round && it != leaving)
                    && before[task]
                        .iter()
                        .all(|&it| places[it] > round && it != leaving)
                    && rounds[round]
                        .iter()
                        .all(|&it| it == leaving || self.can_share(task, it))
            };
            if round_a == round_b
                || self.jobs[a].is_started != self.jobs[b].is_started
                || !fits(a, round_b, b)
                || !fits(b, round_a, a)
            {
                continue;
            }
            let change = |round: usize, leaving: usize, coming: usize| -> f32 {
                rounds[round]
                    .iter()
                    .filter(|&&it| it != leaving)
                    .map(|&it| self.cost(coming, it) - self.cost(leaving, it))
                    .sum()
            };
            let temperature = 0.1 * 0.005_f32.powf(step as f32 / steps as f32);
            if change(round_a, a, b) + change(round_b, b, a) <= -temperature * random.f32().ln() {
                for (round, leaving, coming) in [(round_a, a, b), (round_b, b, a)] {
                    rounds[round]
                        .iter_mut()
                        .filter(|it| **it == leaving)
                        .for_each(|it| *it = coming);
                    places[coming] = round;
                }
            }
        }
        rounds
    }
}

/// The round of each task.
fn places(rounds: &Rounds, count: usize) -> Vec<usize> {
    let mut places = vec![0; count];
    rounds
        .iter()
        .enumerate()
        .for_each(|(place, round)| round.iter().for_each(|&task| places[task] = place));
    places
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
                person: Some(random.usize(..6)).filter(|&it| it < 2),
                estimate: None,
            };
            let jobs = (0..count).map(job).collect_vec();
            let problem = Problem {
                jobs: &jobs,
                risks: &random_risks(count, &mut random),
                workers,
            };
            let (rounds, in_order) = (problem.best(), problem.in_order());
            let places = places(&rounds, count);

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
                    job.after.iter().all(|&it| places[it] < place)
                        && rounds[place]
                            .iter()
                            .all(|&it| it == task || problem.can_share(task, it))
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
