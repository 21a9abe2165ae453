//! Plans the work: in rounds for a number of workers, or as a list of tasks for each named person.
//!
//! The types here are what a plan says, and they are its JSON too.

mod input;
mod people;
mod rounds;
mod schedule;
mod search;

use anyhow::{Result, ensure};
use itertools::Itertools;
pub use rounds::Problem;
pub use search::Job;
use serde::Serialize;

use self::{
    input::Input,
    schedule::{Schedule, Scheduler, TICKS_IN_A_DAY, Team},
};
use super::{Assessment, Pair, SharedFile, Status, Verdict, breaks::Break};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    predict::rounded,
};

#[derive(Serialize)]
pub struct Plan<'a> {
    #[serde(flatten)]
    pub arrangement: Arrangement<'a>,
    /// The expected number of overlapping pairs among the tasks that are done at the same time.
    pub risk: f64,
    /// The same, if the tasks were taken in the order given.
    pub risk_in_order: f64,
    /// How many of the pairs that are done at the same time cannot be judged. `risk` has a guess for them.
    pub unknown_pairs: usize,
    /// How many branches of bots were left out, since nobody works on them.
    pub bots_left_out: usize,
    #[serde(skip)]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Arrangement<'a> {
    Rounds {
        rounds: Vec<Round<'a>>,
        rounds_in_order: usize,
    },
    People(Assignments<'a>),
}

#[derive(Serialize)]
pub struct Round<'a> {
    pub tasks: Vec<TaskName<'a>>,
    pub risk: f64,
    /// Its pairs that are not known to be safe, worst first.
    pub watch: Vec<RiskyPair<'a>>,
}

#[derive(Serialize)]
pub struct Assignments<'a> {
    /// The named people, in the order given.
    pub people: Vec<Queue<'a>>,
    /// Everyone else who has a task.
    pub others: Vec<Queue<'a>>,
    /// The pairs that would probably collide, and that are not done at the same time. Worst first.
    pub kept_apart: Vec<KeptApart<'a>>,
    /// The pairs that are done at the same time, and are not known to be safe. Worst first.
    pub watch: Vec<RiskyPair<'a>>,
    /// In days, until the named people have finished.
    pub length: f64,
    pub length_in_order: f64,
    /// If no task has an estimate, each counts as one day.
    pub has_estimates: bool,
}

/// One person's tasks, in order.
#[derive(Serialize)]
pub struct Queue<'a> {
    /// `None` for work in progress that has no known owner.
    pub name: Option<String>,
    pub tasks: Vec<Assignment<'a>>,
}

#[derive(Serialize)]
pub struct Assignment<'a> {
    pub name: TaskName<'a>,
    pub title: Option<&'a str>,
    pub branch: Option<&'a str>,
    pub status: Status,
    /// Whether it was this person's before the plan was made.
    pub was_assigned: bool,
    /// In days from now.
    pub start: f64,
    pub end: f64,
    pub waits_for: Vec<TaskName<'a>>,
}

/// A task, which JSON shows by its name.
#[derive(Clone, Copy, Serialize)]
#[serde(transparent)]
pub struct TaskName<'a> {
    pub name: &'a str,
    /// Its place among the assessment's items.
    #[serde(skip)]
    pub item: usize,
}

#[derive(Serialize)]
pub struct RiskyPair<'a> {
    pub left: TaskName<'a>,
    pub right: TaskName<'a>,
    pub verdict: Verdict,
    pub probability: Option<f64>,
    pub files: &'a [SharedFile],
    pub breaks: &'a [Break],
}

#[derive(Serialize)]
pub struct KeptApart<'a> {
    #[serde(flatten)]
    pub pair: RiskyPair<'a>,
    /// The one that is done first.
    pub first: TaskName<'a>,
    /// Who does both. `None` if two people do them, one after the other.
    pub person: Option<String>,
}

impl<'a> Plan<'a> {
    /// How many workers a plan has when nobody says.
    pub const DEFAULT_WORKERS: usize = 2;

    pub fn in_rounds(assessment: &'a Assessment, workers: usize) -> Result<Self> {
        ensure!(workers > 0, "a plan needs at least one worker");
        let input = Input::new(assessment, &[])?;
        let problem = Problem {
            jobs: &input.jobs,
            risks: &input.risks(),
            workers,
        };
        let (best, in_order) = (problem.best(), problem.in_order());
        let round_of = rounds::round_of_each(&best, input.jobs.len());
        let round = |jobs: &Vec<usize>| Round {
            tasks: jobs.iter().map(|&job| input.name(job)).collect(),
            risk: rounded(problem.risk(&vec![jobs.clone()])),
            watch: Vec::new(),
        };
        let mut rounds = best.iter().map(round).collect_vec();
        for (jobs @ [left, right], pair) in input.risky_pairs() {
            if round_of[left] == round_of[right] {
                rounds[round_of[left]].watch.push(input.show(jobs, pair));
            }
        }
        Ok(Self {
            risk: rounded(problem.risk(&best)),
            risk_in_order: rounded(problem.risk(&in_order)),
            unknown_pairs: count_unknown(rounds.iter().flat_map(|round| &round.watch)),
            bots_left_out: assessment.items.len() - input.jobs.len(),
            diagnostics: input.started_late(
                |job| round_of[job] > 0,
                "the first round has no worker for them or they wait for another task",
            ),
            arrangement: Arrangement::Rounds {
                rounds,
                rounds_in_order: in_order.len(),
            },
        })
    }

    pub fn for_people(assessment: &'a Assessment, names: &[String]) -> Result<Self> {
        let input = Input::new(assessment, names)?;
        let size = input.people.team_size;
        ensure!(size > 0, "a plan needs at least one person");
        let (risks, separations) = (input.risks(), input.separations());
        let scheduler = Scheduler::new(Team {
            jobs: &input.jobs,
            risks: &risks,
            separations: &separations,
            size,
        });
        let (best, in_order) = (scheduler.best(), scheduler.in_order());

        let (mut kept_apart, mut watch) = (Vec::new(), Vec::new());
        for (jobs @ [left, right], pair) in input.risky_pairs() {
            if !scheduler.can_part(left, right) {
                continue;
            }
            if scheduler.gap(&best, left, right).is_none() {
                watch.push(input.show(jobs, pair));
            } else if pair.verdict != Verdict::Unknown {
                let person = best[left]
                    .person
                    .filter(|&one| best[right].person == Some(one));
                kept_apart.push(KeptApart {
                    pair: input.show(jobs, pair),
                    first: input.name(std::cmp::min_by_key(left, right, |&job| best[job].end)),
                    person: person.map(|person| input.people.names[person].clone()),
                });
            }
        }
        let mut people = input.queues(&best);
        let mut others = people.split_off(size);
        others.retain(|queue| !queue.tasks.is_empty());
        Ok(Self {
            risk: rounded(scheduler.risk(&best)),
            risk_in_order: rounded(scheduler.risk(&in_order)),
            unknown_pairs: count_unknown(&watch),
            bots_left_out: assessment.items.len() - input.jobs.len(),
            diagnostics: input.started_late(
                |job| !input.jobs[job].after.is_empty(),
                "they wait for another task",
            ),
            arrangement: Arrangement::People(Assignments {
                people,
                others,
                kept_apart,
                watch,
                length: days(scheduler.length(&best)),
                length_in_order: days(scheduler.length(&in_order)),
                has_estimates: input.jobs.iter().any(|job| job.estimate.is_some()),
            }),
        })
    }
}

fn count_unknown<'a>(pairs: impl IntoIterator<Item = &'a RiskyPair<'a>>) -> usize {
    let is_unknown = |pair: &&RiskyPair<'_>| pair.verdict == Verdict::Unknown;
    pairs.into_iter().filter(is_unknown).count()
}

fn days(ticks: u64) -> f64 {
    (ticks as f64 / TICKS_IN_A_DAY as f64 * 1_000.0).round() / 1_000.0
}

/// Puts names back on the planners' numbers.
impl<'a> Input<'a> {
    fn name(&self, job: usize) -> TaskName<'a> {
        let item = self.items[job];
        let name = &self.assessment.items[item].name;
        TaskName { name, item }
    }

    fn risky_pairs(&self) -> impl Iterator<Item = ([usize; 2], &'a Pair)> {
        let pairs = self.pairs.iter().copied();
        pairs.filter(|(_, pair)| pair.verdict != Verdict::Unlikely)
    }

    fn show(&self, [left, right]: [usize; 2], pair: &'a Pair) -> RiskyPair<'a> {
        RiskyPair {
            left: self.name(left),
            right: self.name(right),
            verdict: pair.verdict,
            probability: pair.probability,
            files: &pair.files,
            breaks: &pair.breaks,
        }
    }

    /// A queue for each person, and then one for the work that is nobody's.
    fn queues(&self, schedule: &Schedule) -> Vec<Queue<'a>> {
        let names = self.people.names.iter().cloned().map(Some).chain([None]);
        let mut queues = names
            .map(|name| Queue {
                name,
                tasks: Vec::new(),
            })
            .collect_vec();
        for job in (0..self.jobs.len()).sorted_by_key(|&job| schedule[job].start) {
            let (item, slot) = (&self.assessment.items[self.items[job]], schedule[job]);
            let person = slot.person.or(self.jobs[job].person);
            let waits_for = self.jobs[job]
                .after
                .iter()
                .map(|&earlier| self.name(earlier));
            queues[person.unwrap_or(self.people.names.len())]
                .tasks
                .push(Assignment {
                    name: self.name(job),
                    title: item.title(),
                    branch: item.branch.as_deref(),
                    status: item.status,
                    was_assigned: self.jobs[job].person.is_some(),
                    start: days(slot.start),
                    end: days(slot.end),
                    waits_for: waits_for.collect(),
                });
        }
        queues
    }

    /// A warning about the work in progress that `is_late`, if there is any.
    fn started_late(&self, is_late: impl Fn(usize) -> bool, why: &str) -> Vec<Diagnostic> {
        let late = (0..self.jobs.len()).filter(|&job| self.jobs[job].is_started && is_late(job));
        let names = late.map(|job| self.name(job).name).join(", ");
        if names.is_empty() {
            return Vec::new();
        }
        let message = format!("these are in progress, but {why}: {names}");
        vec![Diagnostic::new(DiagnosticKind::StartedLate, message)]
    }
}
