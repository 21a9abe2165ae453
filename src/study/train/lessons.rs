//! Draws a project's past tasks, each in one of the ways in which taiti is used.

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::sample::Sample;
use crate::{
    predict::{Analysis, Method},
    repo::{git::Id, workspace::Workspace},
    study::{
        Changes, Progress, Stage, View,
        corpus::{FirstCommit, PastTask},
        evaluate::{
            concurrent::open_together,
            sprints::{self, Backlog, Sprint},
        },
        mine::{self, Mined, Wanted},
        replay::{Replayed, in_order_of_time},
    },
    task::{Known, Scope},
};

// These limits keep the largest projects from drowning the rest.
/// Of the newest pull requests, the first ones are also compared in pairs, more are shown at every
/// stage, and all are cut after their first commits.
const PAIRED_PULL_REQUESTS: usize = 90;
const STAGED_PULL_REQUESTS: usize = 330;
const CUT_PULL_REQUESTS: usize = 900;
const SCENARIO_TASKS: usize = 380;
const SPRINTS_OF_TITLES: usize = 24;
const SPRINTS_OF_GHERKIN: usize = 30;
/// The paper's way reads every commit of a range, and some ranges hold years of work.
const MOST_COMMITS_FOR_PAPER: usize = 400;

/// What a sample knows of its task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lesson {
    Title,
    Tests,
    FirstCommit,
    /// Several commits, but not the last.
    LaterCommit,
    /// A stage with a title added, or with its messages or history taken away, or tests that are
    /// named and not yet changed.
    Variation,
    SprintOfTitles,
    Cucumber,
    /// Feature files alone, no history, or the paper's protocol.
    CucumberVariation,
    SprintOfGherkin,
}

#[derive(Default)]
pub struct Lessons {
    pub samples: Vec<Sample>,
    /// The places of samples whose tasks were worked on at the same time.
    pub pairs: Vec<[usize; 2]>,
    pub failures: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Twist {
    None,
    WithTitle,
    WithoutMessages,
    WithoutHistory,
    /// Its tests are in the repository and are named, but it has changed nothing yet.
    Planned,
}

enum Job {
    Task {
        past: PastTask,
        view: View,
        twist: Twist,
        lesson: Lesson,
        is_paired: bool,
    },
    Sprint {
        tasks: Vec<PastTask>,
        backlog: Backlog,
    },
}

impl Lessons {
    /// The same `tip` always gives the same lessons.
    pub fn gather(workspace: &Workspace, tip: Id, name: &str, progress: &Progress) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(1);
        let options = mine::Options {
            limit: Some(CUT_PULL_REQUESTS),
            ..Default::default()
        };
        let mining = mine::mine(workspace, tip, options)?;
        let pull_requests = mining.past_tasks(name);
        let paired = pull_requests
            .iter()
            .take(PAIRED_PULL_REQUESTS)
            .collect_vec();
        let open_together = open_together(&paired)
            .into_iter()
            .map(|pair| pair.map(|place| &paired[place].id))
            .collect_vec();

        let mut jobs = Vec::new();
        for (order, (past, mined)) in pull_requests.iter().zip(&mining.tasks).enumerate() {
            let is_paired = open_together.iter().flatten().contains(&&past.id);
            jobs.extend(Job::of_cuts(past, mined, is_paired, &mut random));
            if order < STAGED_PULL_REQUESTS {
                jobs.extend(Job::of_stages(past, is_paired, &mut random));
            }
        }
        let sprints = sprints::cut(workspace, &pull_requests.iter().collect_vec());
        jobs.extend(
            sprints
                .iter()
                .rev()
                .take(SPRINTS_OF_TITLES)
                .map(|tasks| Job::sprint(tasks, Backlog::Titles)),
        );
        jobs.extend(Job::of_scenarios(workspace, tip, name, &mut random)?);

        let step = progress(jobs.len(), name);
        let run = |job: &Job| {
            step();
            job.run(workspace)
        };
        let results = in_order_of_time(
            &jobs,
            |job| job.first_task().time(workspace).unwrap_or(0),
            run,
        );
        Ok(Self::collect(&jobs, results, &open_together))
    }

    fn collect(
        jobs: &[Job],
        results: Vec<Result<Vec<Sample>>>,
        open_together: &[[&String; 2]],
    ) -> Self {
        let (mut lessons, mut places) = (Self::default(), FxHashMap::default());
        for (job, result) in jobs.iter().zip(results) {
            let start = lessons.samples.len();
            match result {
                Ok(samples) => lessons.samples.extend(samples),
                Err(error) => lessons
                    .failures
                    .push(format!("task {}: {error:#}", job.first_task().id)),
            }
            let made = start..lessons.samples.len();
            match job {
                Job::Sprint { .. } => lessons.pairs.extend(made.array_combinations::<2>()),
                Job::Task {
                    past,
                    lesson,
                    is_paired: true,
                    ..
                } => places.extend(made.map(|place| ((&past.id, *lesson), place))),
                Job::Task { .. } => {}
            }
        }
        use Lesson::{FirstCommit, Tests, Title};
        let meetings = [
            [FirstCommit, FirstCommit],
            [FirstCommit, Title],
            [Title, FirstCommit],
            [Tests, Tests],
        ];
        for (&[one, other], [own_lesson, other_lesson]) in
            open_together.iter().cartesian_product(meetings)
        {
            if let (Some(&one), Some(&other)) = (
                places.get(&(one, own_lesson)),
                places.get(&(other, other_lesson)),
            ) {
                lessons.pairs.push([one, other]);
            }
        }
        lessons
    }
}

impl Job {
    fn task(past: &PastTask, view: View, twist: Twist, lesson: Lesson, is_paired: bool) -> Self {
        let lesson = if twist == Twist::None {
            lesson
        } else {
            Lesson::Variation
        };
        Self::Task {
            past: past.clone(),
            view,
            twist,
            lesson,
            is_paired,
        }
    }

    fn sprint(tasks: &[&PastTask], backlog: Backlog) -> Self {
        Self::Sprint {
            tasks: tasks.iter().copied().cloned().collect(),
            backlog,
        }
    }

    /// A pull request by its title, and by its tests.
    fn of_stages(past: &PastTask, is_paired: bool, random: &mut fastrand::Rng) -> Vec<Self> {
        let twist = match random.u8(..100) {
            _ if is_paired => Twist::None,
            0..12 => Twist::WithTitle,
            12..19 => Twist::Planned,
            19..23 => Twist::WithoutHistory,
            _ => Twist::None,
        };
        let mut jobs = vec![Self::task(
            past,
            View::Stage(Stage::Tests),
            twist,
            Lesson::Tests,
            is_paired,
        )];
        // Sprints give many titles too, and at less cost.
        match random.u8(..100) {
            0..4 if !is_paired => jobs.push(Self::task(
                past,
                View::Stage(Stage::Title),
                Twist::WithoutHistory,
                Lesson::Title,
                false,
            )),
            0..40 => jobs.push(Self::task(
                past,
                View::Stage(Stage::Title),
                Twist::None,
                Lesson::Title,
                is_paired,
            )),
            _ => {}
        }
        jobs
    }

    /// A pull request cut after its first commit, and sometimes after a later one.
    fn of_cuts(
        past: &PastTask,
        mined: &Mined,
        is_paired: bool,
        random: &mut fastrand::Rng,
    ) -> Vec<Self> {
        let (Some(branch), Some(_)) = (&mined.branch, &past.first) else {
            let whole = View::Protocol(Known::Code, Changes::Net);
            return Vec::from_iter(
                is_paired.then(|| Self::task(past, whole, Twist::None, Lesson::FirstCommit, true)),
            );
        };
        let twist = |random: &mut fastrand::Rng| match random.u8(..100) {
            0..10 => Twist::WithTitle,
            10..20 => Twist::WithoutMessages,
            20..23 => Twist::WithoutHistory,
            _ => Twist::None,
        };
        let started = View::Stage(Stage::Started);
        let first_twist = if is_paired {
            Twist::None
        } else {
            twist(random)
        };
        let mut jobs = vec![Self::task(
            past,
            started,
            first_twist,
            Lesson::FirstCommit,
            is_paired,
        )];
        let later_commits =
            &branch.opening_commits[1..branch.opening_commits.len().min(branch.commit_count - 1)];
        if let Some(later) = random.choice(later_commits).filter(|_| random.bool()) {
            let first = Some(FirstCommit {
                base: branch.start.to_string(),
                tip: later.to_string(),
            });
            jobs.push(Self::task(
                &PastTask {
                    first,
                    ..past.clone()
                },
                started,
                twist(random),
                Lesson::LaterCommit,
                false,
            ));
        }
        jobs
    }

    /// Work with scenarios from all of a project's past, as the published studies have it.
    fn of_scenarios(
        workspace: &Workspace,
        tip: Id,
        name: &str,
        random: &mut fastrand::Rng,
    ) -> Result<Vec<Self>> {
        let mine = |own_work| {
            let wanted = Wanted::Scenarios {
                changes: Changes::Net,
                own_work,
            };
            anyhow::Ok(
                mine::mine(
                    workspace,
                    tip,
                    mine::Options {
                        wanted,
                        ..Default::default()
                    },
                )?
                .past_tasks(name),
            )
        };
        let own = mine(true)?;
        let all = if own.is_empty() {
            Vec::new()
        } else {
            mine(false)?
        };
        let chosen = [
            random.choose_multiple(&own, SCENARIO_TASKS * 3 / 5),
            random.choose_multiple(&all, SCENARIO_TASKS * 2 / 5),
        ];
        let mut jobs = Vec::new();
        for past in chosen
            .into_iter()
            .flatten()
            .unique_by(|past| (&past.base, &past.tip))
        {
            let repo = &workspace.repo;
            let is_short = || {
                anyhow::Ok(
                    repo.commits_between(
                        Some(repo.resolve(&past.base)?),
                        repo.resolve(&past.tip)?,
                    )?
                    .len()
                        < MOST_COMMITS_FOR_PAPER,
                )
            };
            let (view, lesson) = match random.u8(..100) {
                0..10 => (View::WithoutHistory, Lesson::CucumberVariation),
                10..20 => (
                    View::Protocol(Known::Scenarios, Changes::Net),
                    Lesson::CucumberVariation,
                ),
                20..40 if is_short()? => (
                    View::Protocol(Known::Cucumber, Changes::Paper),
                    Lesson::CucumberVariation,
                ),
                _ => (
                    View::Protocol(Known::Cucumber, Changes::Net),
                    Lesson::Cucumber,
                ),
            };
            jobs.push(Self::task(past, view, Twist::None, lesson, false));
        }
        let sprints = random.choose_multiple(
            sprints::cut(workspace, &own.iter().collect_vec()),
            SPRINTS_OF_GHERKIN,
        );
        jobs.extend(
            sprints
                .iter()
                .map(|tasks| Self::sprint(tasks, Backlog::Gherkin)),
        );
        Ok(jobs)
    }

    fn first_task(&self) -> &PastTask {
        match self {
            Self::Task { past, .. } => past,
            Self::Sprint { tasks, .. } => &tasks[0],
        }
    }

    fn run(&self, workspace: &Workspace) -> Result<Vec<Sample>> {
        let (tasks, lesson, is_paired) = match self {
            Self::Task {
                past,
                view,
                twist,
                lesson,
                is_paired,
            } => {
                let replayed = Replayed::new(workspace, past, *view)?
                    .map(|replayed| twist.apply(replayed, past));
                let is_useful = |replayed: &Replayed| {
                    *is_paired
                        || !replayed
                            .outcome
                            .answer(&replayed.task, Scope::All)
                            .files
                            .is_empty()
                };
                (
                    Vec::from_iter(replayed.filter(is_useful)),
                    *lesson,
                    *is_paired,
                )
            }
            Self::Sprint { tasks, backlog } => {
                let lesson = if *backlog == Backlog::Titles {
                    Lesson::SprintOfTitles
                } else {
                    Lesson::SprintOfGherkin
                };
                (
                    Sprint::replay(workspace, &tasks.iter().collect_vec(), *backlog)?.0,
                    lesson,
                    true,
                )
            }
        };
        let Some(first) = tasks.first() else {
            return Ok(Vec::new());
        };
        let analysis = Analysis::load(workspace, &first.task, Method::Ranked)?;
        Ok(tasks
            .into_iter()
            .filter_map(|replayed| Sample::new(lesson, &analysis, replayed, is_paired))
            .collect())
    }
}

impl Twist {
    fn apply(self, mut replayed: Replayed, past: &PastTask) -> Replayed {
        let task = &mut replayed.task;
        match self {
            Self::None => {}
            Self::WithTitle => task.text.clone_from(&past.title),
            Self::WithoutMessages => (task.messages, task.author) = (Vec::new(), None),
            Self::WithoutHistory => task.base = None,
            Self::Planned => {
                (task.range, task.known) = (None, Known::Scenarios);
                task.edits.clear();
                task.changed.clear();
                task.definitions.clear();
                task.removed_tests.clear();
                for test in &mut task.tests {
                    (test.is_added, test.dropped_steps) = (true, Vec::new());
                    test.steps
                        .iter_mut()
                        .for_each(|step| step.is_new = !step.is_set_up);
                }
            }
        }
        replayed
    }
}
