//! Gives tasks to people, so that few that overlap are done at the same time. It knows both only by number.
//!
//! Whoever is free takes the first task of a list that can start. A seeded search reorders that list, first
//! for the shortest schedule, and then for the least risk among those that are not much longer.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Job, search};

/// Time is counted in whole ticks, so that two tasks of one length end at the same moment.
pub const TICKS_IN_A_DAY: u64 = 480;
/// How much longer than the shortest schedule a safer one may be.
const MOST_DELAY: f32 = 0.1;
/// What it costs, in expected overlaps, to finish later by the length of a typical task.
const DELAY_COST: f32 = 0.2;
/// Work runs early and late, so two people's tasks may meet although one is planned to follow the other.
/// This is the share of their risk that counts when no time is planned between them. It was chosen on the
/// everyday sprints of five projects.
const NEAR_MISS: f32 = 0.3;
/// The gap at which a near miss stops counting, in lengths of a typical task.
const SAFE_GAP: f32 = 2.0;
/// The steps of one search for each task, and a bound on the pairs that all of them may weigh.
const STEPS_FOR_EACH_TASK: usize = 200;
const MOST_PAIRS_WEIGHED: usize = 40_000_000;

/// How hard a schedule tries to keep two tasks from running at the same time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Separation {
    /// Only by their risk, among tasks of one priority.
    #[default]
    ByRisk,
    /// A task of lower priority may go ahead of one of them.
    Preferred,
    /// Someone waits, if there is nothing else to do.
    Required,
}

pub struct Team<'a> {
    pub jobs: &'a [Job],
    /// For each two tasks, the cost of running them together.
    pub risks: &'a [Vec<f32>],
    pub separations: &'a [Vec<Separation>],
    /// The people from 0 up to this number take any task. A later one is outside the team, and does only the
    /// tasks that are assigned to them.
    pub size: usize,
}

/// When a task is done, and by whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// `None` for work in progress that occupies nobody of the team.
    pub person: Option<usize>,
    pub start: u64,
    pub end: u64,
}

/// One slot for each task.
pub type Schedule = Vec<Slot>;

/// What the search varies.
#[derive(Clone)]
struct Choices {
    order: Vec<usize>,
    /// For each task, who takes it if several people are free.
    takers: Vec<usize>,
    /// The weakest separation that is honoured, or `None` to honour none.
    honoured: Option<Separation>,
}

pub struct Scheduler<'a> {
    team: Team<'a>,
    durations: Vec<u64>,
    /// The median duration, which a task without an estimate gets.
    typical: u64,
}

impl<'a> Scheduler<'a> {
    pub fn new(team: Team<'a>) -> Self {
        let ticks = |days: f32| u64::from((days * TICKS_IN_A_DAY as f32).round() as u32).max(1);
        let known = team.jobs.iter().filter_map(|job| job.estimate.map(ticks));
        let known = known.sorted().collect_vec();
        let typical = known
            .get(known.len() / 2)
            .copied()
            .unwrap_or(TICKS_IN_A_DAY);
        let duration = |job: &Job| job.estimate.map_or(typical, ticks);
        Self {
            durations: team.jobs.iter().map(duration).collect(),
            typical,
            team,
        }
    }

    /// The schedule that taking tasks in the order given makes, with no regard to risk.
    pub fn in_order(&self) -> Schedule {
        self.dispatch(&self.choices(|task| task, None))
    }

    /// The safest schedule that the search finds, among those that are not much longer than the shortest.
    pub fn best(&self) -> Schedule {
        let mut random = fastrand::Rng::with_seed(1);
        let length = |schedule: &Schedule| self.length(schedule) as f32 / self.typical as f32;
        let chains = search::chain_lengths(self.team.jobs, |task| self.durations[task]);
        let start = self.choices(|task| Reverse(chains[task]), Some(Separation::Required));
        let (shortest, least_length) = self.anneal(start, length, &mut random);

        let cost = |schedule: &Schedule| match length(schedule) {
            length if length > least_length * (1.0 + MOST_DELAY) => f32::INFINITY,
            length => self.weigh(schedule, NEAR_MISS) + DELAY_COST * (length - least_length),
        };
        let mut best = (shortest.clone(), f32::INFINITY);
        for restart in 0..search::RESTARTS {
            // Honouring a preference can lengthen the schedule, so only every other search does.
            let honoured = [Separation::Preferred, Separation::Required][restart % 2];
            let start = Choices {
                honoured: Some(honoured),
                ..shortest.clone()
            };
            let (found, found_cost) = self.anneal(start, cost, &mut random);
            if found_cost + search::LEAST_GAIN < best.1 {
                best = (found, found_cost);
            }
        }
        self.dispatch(&best.0)
    }

    /// When the team's last task ends.
    pub fn length(&self, schedule: &Schedule) -> u64 {
        let own = schedule.iter().filter(|slot| self.is_in_team(slot.person));
        own.map(|slot| slot.end).max().unwrap_or(0)
    }

    /// The expected number of overlapping pairs that are done at the same time.
    pub fn risk(&self, schedule: &Schedule) -> f32 {
        self.weigh(schedule, 0.0)
    }

    /// The time from the end of one task to the start of the other, which is `None` if they are open at the
    /// same time. Work in progress is open from the first moment, whenever its person gets back to it.
    pub fn gap(&self, schedule: &Schedule, a: usize, b: usize) -> Option<u64> {
        let opens = |task: usize| match self.team.jobs[task].is_started {
            true => 0,
            false => schedule[task].start,
        };
        let first_end = schedule[a].end.min(schedule[b].end);
        opens(a).max(opens(b)).checked_sub(first_end)
    }

    /// Whether a plan has any say over a pair. It has none once both are started.
    pub fn can_part(&self, a: usize, b: usize) -> bool {
        !(self.team.jobs[a].is_started && self.team.jobs[b].is_started)
    }

    fn is_in_team(&self, person: Option<usize>) -> bool {
        person.is_some_and(|person| person < self.team.size)
    }

    fn weigh(&self, schedule: &Schedule, near_miss: f32) -> f32 {
        let safe_gap = SAFE_GAP * self.typical as f32;
        let mut total = 0.0;
        for a in 0..schedule.len() {
            for b in (0..a).filter(|&b| self.can_part(a, b)) {
                let share = match self.gap(schedule, a, b) {
                    None => 1.0,
                    Some(_) if schedule[a].person == schedule[b].person => 0.0,
                    Some(gap) => near_miss * (1.0 - gap as f32 / safe_gap).max(0.0),
                };
                total += share * self.team.risks[a][b];
            }
        }
        total
    }

    fn choices<K: Ord>(&self, key: impl Fn(usize) -> K, honoured: Option<Separation>) -> Choices {
        let jobs = self.team.jobs;
        let order = (0..jobs.len()).sorted_by_key(|&task| (jobs[task].turn(), key(task)));
        Choices {
            order: order.collect(),
            takers: vec![0; jobs.len()],
            honoured,
        }
    }

    /// The choices of least `cost` that are met on a walk from `start`, and that cost.
    fn anneal(
        &self,
        start: Choices,
        cost: impl Fn(&Schedule) -> f32,
        random: &mut fastrand::Rng,
    ) -> (Choices, f32) {
        let (jobs, count) = (self.team.jobs, self.team.jobs.len());
        let steps = (count * STEPS_FOR_EACH_TASK).min(MOST_PAIRS_WEIGHED / (count * count).max(1));
        let mut current_cost = cost(&self.dispatch(&start));
        let (mut best, mut best_cost) = (start.clone(), current_cost);
        let mut current = start;
        for step in 0..steps {
            let mut next = current.clone();
            let (a, b) = (random.usize(..count), random.usize(..count));
            let (task, other) = (next.order[a], next.order[b]);
            if task != other && jobs[task].turn() == jobs[other].turn() && random.u8(..4) > 0 {
                next.order.swap(a, b);
                next.takers.swap(task, other);
            } else {
                next.takers[task] = random.usize(..self.team.size);
            }
            let next_cost = cost(&self.dispatch(&next));
            if next_cost <= current_cost
                || search::accepts(next_cost - current_cost, step, steps, random)
            {
                (current, current_cost) = (next, next_cost);
                if current_cost + search::LEAST_GAIN < best_cost {
                    (best, best_cost) = (current.clone(), current_cost);
                }
            }
        }
        (best, best_cost)
    }

    /// Plays the work through, from one moment at which a task ends to the next.
    fn dispatch(&self, choices: &Choices) -> Schedule {
        let people = self.team.jobs.iter().filter_map(|job| job.person);
        let people = people.max().map_or(0, |last| last + 1).max(self.team.size);
        let mut progress = Progress {
            now: 0,
            slots: vec![None; self.team.jobs.len()],
            free_at: vec![0; people],
            open: Vec::new(),
        };
        let mut waiting = choices.order.clone();
        loop {
            self.refresh_open(&mut progress, &waiting);
            // Tasks that are apart from all open work go first, and then those that need not be.
            let lenient = choices.honoured.map(|_| Separation::Required);
            for honoured in [choices.honoured, lenient].into_iter().dedup() {
                waiting.retain(|&task| {
                    !self.try_to_start(task, choices.takers[task], honoured, &mut progress)
                });
            }
            if waiting.is_empty() {
                return progress.slots.into_iter().flatten().collect();
            }
            let ends = progress
                .open
                .iter()
                .filter_map(|&task| progress.slots[task]);
            let next = ends.map(|slot| slot.end).min();
            progress.now = next.expect("precedence has no cycle, so some task is running");
        }
    }

    /// Drops the tasks that have ended, and adds work in progress that is only waiting for its person.
    fn refresh_open(&self, progress: &mut Progress, waiting: &[usize]) {
        let jobs = self.team.jobs;
        let (slots, now) = (&progress.slots, progress.now);
        let is_running = |&task: &usize| slots[task].is_some_and(|slot| slot.end > now);
        progress.open.retain(is_running);
        for &task in waiting.iter().take_while(|&&task| jobs[task].is_started) {
            if progress.is_ready(&jobs[task]) {
                progress.open.push(task);
            }
        }
    }

    fn try_to_start(
        &self,
        task: usize,
        taker: usize,
        honoured: Option<Separation>,
        progress: &mut Progress,
    ) -> bool {
        let job = &self.team.jobs[task];
        let is_free = |person: &usize| progress.free_at[*person] <= progress.now;
        let person = if job.is_started && !self.is_in_team(job.person) {
            None
        } else {
            let anyone = || [taker].into_iter().chain(0..self.team.size).find(is_free);
            let free = job
                .person
                .map_or_else(anyone, |own| Some(own).filter(is_free));
            if free.is_none() {
                return false;
            }
            free
        };
        let is_held_by = |&other: &usize| {
            honoured.is_some_and(|weakest| self.team.separations[task][other] >= weakest)
        };
        if !progress.is_ready(job) || !job.is_started && progress.open.iter().any(is_held_by) {
            return false;
        }
        let (start, end) = (progress.now, progress.now + self.durations[task]);
        progress.slots[task] = Some(Slot { person, start, end });
        progress.open.push(task);
        if let Some(person) = person {
            progress.free_at[person] = end;
        }
        true
    }
}

/// The state of the work at one moment.
struct Progress {
    now: u64,
    slots: Vec<Option<Slot>>,
    free_at: Vec<u64>,
    /// The tasks that have been started and have not ended.
    open: Vec<usize>,
}

impl Progress {
    fn is_ready(&self, job: &Job) -> bool {
        let has_ended = |&task: &usize| self.slots[task].is_some_and(|slot| slot.end <= self.now);
        job.after.iter().all(has_ended)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The best schedule, where only `pairs` have any risk.
    fn best(jobs: &[Job], size: usize, pairs: &[(usize, usize, Separation)]) -> Schedule {
        let mut risks = vec![vec![0.0; jobs.len()]; jobs.len()];
        let mut separations = vec![vec![Separation::ByRisk; jobs.len()]; jobs.len()];
        for &(a, b, separation) in pairs {
            (risks[a][b], risks[b][a]) = (0.6, 0.6);
            (separations[a][b], separations[b][a]) = (separation, separation);
        }
        let (risks, separations) = (&risks, &separations);
        Scheduler::new(Team {
            jobs,
            risks,
            separations,
            size,
        })
        .best()
    }

    fn start_days(schedule: &Schedule) -> Vec<u64> {
        schedule
            .iter()
            .map(|slot| slot.start / TICKS_IN_A_DAY)
            .collect()
    }

    fn ranked(ranks: &[usize]) -> Vec<Job> {
        ranks
            .iter()
            .map(|&rank| Job {
                rank,
                ..Job::default()
            })
            .collect()
    }

    #[test]
    fn nobody_waits_for_the_end_of_a_round() {
        let jobs = [3.0, 1.0, 1.0, 1.0].map(|days| Job {
            estimate: Some(days),
            ..Job::default()
        });
        let schedule = best(&jobs, 2, &[]);
        assert!(
            schedule.iter().all(|slot| slot.end <= 3 * TICKS_IN_A_DAY),
            "{schedule:?}"
        );
    }

    #[test]
    fn tasks_that_may_collide_go_to_one_person() {
        let pairs = [(0, 1, Separation::ByRisk), (2, 3, Separation::ByRisk)];
        let schedule = best(&ranked(&[0; 4]), 2, &pairs);
        assert!(
            schedule[0].person == schedule[1].person && schedule[2].person == schedule[3].person
        );
    }

    #[test]
    fn priority_gives_way_only_to_a_likely_collision() {
        let jobs = ranked(&[0, 1, 2, 3]);
        assert_eq!(
            start_days(&best(&jobs, 2, &[(0, 1, Separation::ByRisk)])),
            [0, 0, 1, 1]
        );
        assert_eq!(
            start_days(&best(&jobs, 2, &[(0, 1, Separation::Preferred)])),
            [0, 1, 0, 1]
        );
    }

    #[test]
    fn someone_waits_only_for_a_sure_collision() {
        let jobs = ranked(&[0, 1]);
        assert_eq!(
            start_days(&best(&jobs, 2, &[(0, 1, Separation::Preferred)])),
            [0, 0]
        );
        assert_eq!(
            start_days(&best(&jobs, 2, &[(0, 1, Separation::Required)])),
            [0, 1]
        );
    }

    #[test]
    fn schedules_keep_every_rule() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..30 {
            let (count, size) = (random.usize(1..8), random.usize(1..4));
            let job = |task: usize| Job {
                after: (0..task).filter(|_| random.u8(..6) == 0).collect(),
                is_started: random.u8(..4) == 0,
                person: Some(random.usize(..10)).filter(|&person| person <= size),
                estimate: Some(f32::from(random.u8(..4))).filter(|&days| days < 3.0),
                rank: random.usize(..2),
            };
            let jobs = (0..count).map(job).collect_vec();
            let required = (0..count)
                .array_combinations()
                .filter(|_| random.u8(..5) == 0)
                .map(|[a, b]| (a, b, Separation::Required))
                .collect_vec();
            let schedule = best(&jobs, size, &required);
            let are_apart = |a: usize, b: usize| {
                schedule[a].end <= schedule[b].start || schedule[b].end <= schedule[a].start
            };

            assert_eq!(schedule.len(), count);
            for (job, slot) in jobs.iter().zip(&schedule) {
                assert!(
                    job.after
                        .iter()
                        .all(|&earlier| schedule[earlier].end <= slot.start)
                );
                match job.person {
                    Some(own) if own < size || !job.is_started => {
                        assert_eq!(slot.person, Some(own))
                    }
                    _ if job.is_started => assert_eq!(slot.person, None),
                    _ => assert!(slot.person.is_some_and(|person| person < size)),
                }
            }
            for [a, b] in (0..count).array_combinations() {
                let share_a_person =
                    schedule[a].person.is_some() && schedule[a].person == schedule[b].person;
                assert!(!share_a_person || are_apart(a, b));
            }
            for (a, b, _) in required {
                assert!(jobs[a].is_started || jobs[b].is_started || are_apart(a, b));
            }
        }
    }
}
