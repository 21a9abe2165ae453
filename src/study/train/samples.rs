//! Turns past tasks into rows of signals with their answers.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use itertools::Itertools;
use serde::Deserialize;

use crate::{
    base::{document, text},
    conflicts::Wording,
    predict::{
        Ground, Method, Request,
        signals::{Candidate, Links, Past, Row, Signal},
    },
    repo::{history::History, workspace::Workspace},
    study::{
        Changes,
        corpus::{PastTask, Protocol},
        evaluate::{
            self, Baselines, Scored, in_order_of_time,
            merges::{PastMerge, conflicting_files},
            sprints::{self, Sprint},
            time_of,
        },
        mine,
    },
    task::{Known, Resolver, Scope, Task},
};

/// So that the largest projects do not drown the rest.
const MOST_TASKS: usize = 520;
const MOST_SPRINTS: usize = 45;
const MOST_MERGES: usize = 30;

/// Where a sample comes from and how its task was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Set {
    Mined,
    MinedSprint,
    Study,
    StudyScenarios,
    StudyNoHistory,
    Paper,
    PaperRealUse,
    Recent,
    RecentTicket,
    StudySprint,
    Merge,
}

impl Set {
    /// Whether models learn from it. All the other sets are only scored.
    pub fn is_mined(self) -> bool {
        matches!(self, Self::Mined | Self::MinedSprint)
    }
}

pub struct Sample {
    pub set: Set,
    pub candidates: Vec<Candidate>,
    pub rows: Vec<Row>,
    pub links: Links,
    pub labels: Vec<bool>,
    pub wording: Wording,
    /// For each scope, what the task changed and what the baselines predict.
    pub truth: [(Scored, Baselines); 2],
    pub is_predictable: bool,
    /// For the published rule, where pairs are scored.
    pub testi: Vec<Arc<str>>,
    /// For a side of a merge, whether git stopped.
    pub stopped: Option<bool>,
}

/// One task, or the tasks of a sprint.
pub type Group = Vec<Sample>;

impl Sample {
    fn new(
        set: Set,
        ground: &Ground,
        task: &Task,
        observed: &[Arc<str>],
        repository: &str,
    ) -> Self {
        let evidence = ground.evidence(task);
        let truth = [Scope::All, Scope::App].map(|scope| {
            let mut scored = Scored {
                repository: repository.to_owned(),
                id: task.name.clone(),
                ..Scored::default()
            };
            scored.observe(task, observed, scope);
            (
                scored,
                if set.is_mined() {
                    Baselines::default()
                } else {
                    Baselines::of(ground, task, scope)
                },
            )
        });
        let request = Request {
            method: Method::Testi,
            ..Request::default()
        };
        let testi =
            matches!(set, Set::StudySprint | Set::Merge).then(|| ground.predict(task, &request));
        Self {
            set,
            wording: Wording::of(ground, task, &evidence),
            labels: evidence
                .candidates
                .iter()
                .map(|it| observed.binary_search(&it.path).is_ok())
                .collect(),
            candidates: evidence.candidates,
            rows: evidence.rows,
            links: evidence.links,
            truth,
            testi: testi
                .into_iter()
                .flat_map(|it| it.files)
                .map(|it| it.path)
                .collect(),
            stopped: None,
            is_predictable: task.has_tests() || task.text.is_some(),
        }
    }

    pub fn counts_merged_work(&self) -> bool {
        self.rows
            .first()
            .is_some_and(|row| row[Signal::CountsMergedWork] > 0.0)
    }

    pub fn size(&self) -> usize {
        self.truth[Scope::All as usize].0.actual.len()
    }
}

/// How a task is shown to the model.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Plain(Known, Changes),
    NoHistory,
    /// Only the messages of its commits, as the nearest thing to a ticket.
    Ticket,
}

const TESTS: View = View::Plain(Known::Tests, Changes::Net);

/// A sprint of `sprints.jsonl`.
#[derive(Deserialize)]
pub struct StudySprint {
    pub repository: String,
    base: String,
    tasks: Vec<StudyTask>,
}

#[derive(Deserialize)]
struct StudyTask {
    name: String,
    gherkin: Vec<String>,
    changed: Vec<Arc<str>>,
}

impl StudySprint {
    pub fn read(path: &Path) -> Result<Vec<Self>> {
        text::read(path)?
            .lines()
            .map(|line| document::from_json(line, &path.display().to_string()))
            .collect()
    }
}

pub enum Job<'a> {
    Task(Set, PastTask, View),
    Sprint(Vec<PastTask>),
    StudySprint(&'a StudySprint),
    Merge(PastMerge),
}

impl Job<'_> {
    /// The ways in which a task of the corpus `name` is scored.
    pub fn for_corpus(name: &str, task: &PastTask) -> Vec<Self> {
        let views = match name {
            "paper-60" => {
                vec![
                    (Set::Paper, View::Plain(Known::Code, Changes::Paper)),
                    (Set::PaperRealUse, TESTS),
                ]
            }
            "conflict-study" => vec![
                (Set::Study, TESTS),
                (
                    Set::StudyScenarios,
                    View::Plain(Known::Scenarios, Changes::Net),
                ),
                (Set::StudyNoHistory, View::NoHistory),
            ],
            _ => vec![(Set::Recent, TESTS), (Set::RecentTicket, View::Ticket)],
        };
        views
            .into_iter()
            .map(|(set, view)| Self::Task(set, task.clone(), view))
            .collect()
    }

    /// A seeded choice of a project's own past, old and recent, in every view.
    pub fn mined(workspace: &Workspace, repository: &str) -> Result<Vec<Self>> {
        let mut random = fastrand::Rng::with_seed(1);
        let mine = |own_work| {
            mine::mine(
                workspace,
                workspace.main_tip()?,
                mine::Options {
                    own_work,
                    ..mine::Options::default()
                },
            )
        };
        let mining = mine(false)?;
        let (all, own) = (
            mining.past_tasks(repository),
            mine(true)?.past_tasks(repository),
        );
        // The paper's way reads every commit of a range, and some hold years of work.
        let is_short = |task: &PastTask| {
            let ends = workspace
                .repo
                .find(&task.base)
                .zip(workspace.repo.find(&task.tip));
            ends.and_then(|(base, tip)| workspace.repo.commits_between(Some(base), tip).ok())
                .is_some_and(|it| it.len() < 400)
        };
        let mut jobs = PastMerge::among(&mining, MOST_MERGES)
            .into_iter()
            .map(Self::Merge)
            .collect_vec();
        let chosen = [
            random.choose_multiple(&own, MOST_TASKS * 2 / 3),
            random.choose_multiple(&all, MOST_TASKS / 2),
        ]
        .concat();
        for task in chosen.into_iter().unique_by(|it| (&it.base, &it.tip)) {
            let view = match random.u8(..20) {
                0..2 => View::NoHistory,
                2..4 => View::Plain(Known::Scenarios, Changes::Net),
                4..6 => View::Ticket,
                6..10 if is_short(task) => View::Plain(Known::Tests, Changes::Paper),
                _ => TESTS,
            };
            jobs.push(Self::Task(Set::Mined, task.clone(), view));
        }
        let sprints = sprints::cut(workspace, &own.iter().collect_vec());
        jobs.extend(
            random
                .choose_multiple(sprints, MOST_SPRINTS)
                .into_iter()
                .map(|it| Self::Sprint(it.into_iter().cloned().collect())),
        );
        Ok(jobs)
    }

    fn base(&self) -> String {
        match self {
            Self::Task(_, task, _) => task.base.clone(),
            Self::Sprint(tasks) => tasks[0].base.clone(),
            Self::StudySprint(sprint) => sprint.base.clone(),
            Self::Merge(merge) => merge.base.to_string(),
        }
    }

    fn run(&self, workspace: &Workspace, repository: &str) -> Result<Group> {
        let (set, sprint) = match self {
            Self::Task(set, past, view) => {
                let (known, changes) = if let View::Plain(known, changes) = *view {
                    (known, changes)
                } else {
                    (Known::Tests, Changes::Net)
                };
                let (mut task, observed) = evaluate::replay(
                    workspace,
                    past,
                    Protocol {
                        known,
                        changes,
                        scope: Scope::All,
                    },
                )?;
                if *view == View::Ticket {
                    task = ticket(workspace, past)?;
                }
                task.name.clone_from(&past.id);
                let mut ground = Ground::load(workspace, &task, Method::Ranked)?;
                if *view == View::NoHistory {
                    ground.past = Past::of(&ground.code.app, &History::default());
                }
                return Ok(vec![Sample::new(
                    *set, &ground, &task, &observed, repository,
                )]);
            }
            Self::Merge(merge) => {
                let stopped = Some(!conflicting_files(workspace, merge.tips)?.is_empty());
                let side = |tip: &crate::repo::git::Id| {
                    let task =
                        Resolver::new(workspace, None, Known::Tests).between(merge.base, *tip)?;
                    Ok(Sample {
                        stopped,
                        ..Sample::new(
                            Set::Merge,
                            &Ground::load(workspace, &task, Method::Ranked)?,
                            &task,
                            &[],
                            repository,
                        )
                    })
                };
                return merge.tips.iter().map(side).collect();
            }
            Self::Sprint(tasks) => (
                Set::MinedSprint,
                Sprint::replay(workspace, &tasks.iter().collect_vec())?,
            ),
            Self::StudySprint(sprint) => {
                let resolver =
                    Resolver::new(workspace, Some(sprint.base.clone()), Known::Scenarios);
                let tasks = sprint
                    .tasks
                    .iter()
                    .map(|it| resolver.gherkin(&it.name, &it.gherkin))
                    .try_collect()?;
                (
                    Set::StudySprint,
                    Sprint {
                        tasks,
                        changed: sprint
                            .tasks
                            .iter()
                            .map(|it| it.changed.iter().cloned().sorted().collect())
                            .collect(),
                    },
                )
            }
        };
        let ground = Ground::load(workspace, &sprint.tasks[0], Method::Ranked)?;
        Ok(sprint
            .tasks
            .iter()
            .zip(&sprint.changed)
            .map(|(task, changed)| Sample::new(set, &ground, task, changed, repository))
            .collect())
    }

    /// Runs the jobs of one project. A mined task that cannot be read teaches nothing; any other must be.
    pub fn run_all(
        jobs: &[Self],
        workspace: &Workspace,
        repository: &str,
        done: impl Fn() + Sync,
    ) -> Result<Vec<Group>> {
        let groups = in_order_of_time(
            jobs,
            |job| time_of(workspace, &job.base()),
            |job| {
                done();
                job.run(workspace, repository).or_else(|error| match job {
                    Self::Task(Set::Mined, ..) | Self::Sprint(_) | Self::Merge(_) => Ok(Vec::new()),
                    _ => Err(error.context(format!("{repository} at {}", job.base()))),
                })
            },
        );
        groups
            .into_iter()
            .filter_ok(|group| !group.is_empty())
            .collect()
    }
}

/// The subjects of a task's first commits. They name the work as a ticket would, though with hindsight.
fn ticket(workspace: &Workspace, past: &PastTask) -> Result<Task> {
    let repo = &workspace.repo;
    let commits =
        repo.commits_between(Some(repo.resolve(&past.base)?), repo.resolve(&past.tip)?)?;
    let subjects: Vec<_> = commits
        .iter()
        .rev()
        .take(2)
        .map(|&id| repo.commit(id))
        .try_collect()?;
    let words = subjects
        .iter()
        .filter_map(|it| it.message.lines().next())
        .chain(["change"])
        .join("\n");
    Resolver::new(workspace, Some(past.base.clone()), Known::Scenarios).ticket(&past.id, &words)
}
