//! Plans past sprints for three people from their titles alone, and counts the overlaps that really came.
//!
//! `cargo run --release --example sprint_plans -- TAITI TASKS REPOS [OPTION...]`
//!
//! TASKS is `everyday.jsonl`, and REPOS holds a bare clone of each of its projects. A project that has no
//! clone there is left out. Each OPTION is passed to `taiti plan`. evaluation/plans.md explains the table.

use std::{env, fs, io::Write, ops::Range, path::Path, process::Command};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use taiti::internals::is_html_view;

const SPRINT_SIZE: usize = 12;
const PEOPLE: [&str; 3] = ["first", "second", "third"];
const RANDOM_ASSIGNMENTS: usize = 200;

#[derive(Deserialize)]
struct PastTask {
    repository: String,
    title: String,
    changed: Vec<String>,
    sprint_base: String,
}

#[derive(Serialize)]
struct Ticket<'a> {
    name: usize,
    text: &'a str,
}

#[derive(Deserialize)]
struct Plan {
    people: Vec<Queue>,
}

#[derive(Deserialize)]
struct Queue {
    tasks: Vec<Assignment>,
}

#[derive(Deserialize)]
struct Assignment {
    name: String,
    start: f64,
}

/// Each person's tasks in order, each with the time that the plan has them wait before it.
type Queues = Vec<Vec<(usize, f64)>>;

/// How long a task takes. The plan is told neither.
#[derive(Clone, Copy)]
enum Durations {
    Equal,
    /// The square root of the number of files that it changed.
    BySize,
}

/// Sums over sprints.
#[derive(Clone, Copy, Default)]
struct Outcome {
    application_overlaps: f64,
    all_overlaps: f64,
    length: f64,
}

#[derive(Clone, Copy, Default)]
struct Comparison {
    planned: Outcome,
    random: Outcome,
}

fn main() -> Result<()> {
    let arguments = env::args().skip(1).collect_vec();
    let [taiti, tasks, repos, options @ ..] = &arguments[..] else {
        bail!("give TAITI TASKS REPOS [OPTION...]");
    };
    let lines = fs::read_to_string(tasks).with_context(|| format!("cannot read {tasks}"))?;
    let tasks: Vec<PastTask> = lines.lines().map(serde_json::from_str).try_collect()?;

    println!(
        "| Project | Durations | Application files | Any file | Length |\n|---|---|---|---|---|"
    );
    let mut totals = [Comparison::default(); 2];
    for project in tasks.chunk_by(|a, b| a.repository == b.repository) {
        let name = project[0].repository.rsplit('/').next().unwrap_or_default();
        let clone = Path::new(repos).join(format!("{name}.git"));
        if !clone.exists() {
            eprintln!("{name} is left out: there is no {}", clone.display());
            continue;
        }
        let mut own = [Comparison::default(); 2];
        let mut random = fastrand::Rng::with_seed(1);
        for sprint in project.chunks(SPRINT_SIZE) {
            // Shuffled, so that the order in which they were merged tells the plan nothing.
            let mut sprint = sprint.iter().collect_vec();
            random.shuffle(&mut sprint);
            let planned = plan(taiti, &clone, &sprint, options)?;
            for (index, durations) in [Durations::Equal, Durations::BySize]
                .into_iter()
                .enumerate()
            {
                let comparison = compare(&sprint, &planned, durations, &mut random);
                own[index].add(comparison);
                totals[index].add(comparison);
            }
        }
        print_rows(name, own);
    }
    print_rows("All", totals);
    Ok(())
}

fn plan(taiti: &str, clone: &Path, sprint: &[&PastTask], options: &[String]) -> Result<Queues> {
    let tickets = sprint.iter().enumerate();
    let tickets = tickets.map(|(name, task)| Ticket {
        name,
        text: &task.title,
    });
    let mut backlog = tempfile::NamedTempFile::new()?;
    backlog.write_all(&serde_json::to_vec(&tickets.collect_vec())?)?;
    let output = Command::new(taiti)
        .arg("-C")
        .arg(clone)
        .args(["plan", "--format=json", "--base", &sprint[0].sprint_base])
        .args(["--people", &PEOPLE.join(",")])
        .arg("--backlog")
        .arg(backlog.path())
        .args(options)
        .output()
        .with_context(|| format!("cannot run {taiti}"))?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );

    let mut queues = Queues::new();
    for person in serde_json::from_slice::<Plan>(&output.stdout)?.people {
        let (mut queue, mut free_at) = (Vec::new(), 0.0);
        for task in person.tasks {
            queue.push((task.name.parse()?, task.start - free_at));
            // Without estimates, a plan gives each task one day.
            free_at = task.start + 1.0;
        }
        queues.push(queue);
    }
    ensure!(
        queues.concat().len() == sprint.len(),
        "the plan lost a task"
    );
    Ok(queues)
}

/// A random assignment deals the tasks out evenly, in a random order.
fn compare(
    sprint: &[&PastTask],
    planned: &Queues,
    durations: Durations,
    random: &mut fastrand::Rng,
) -> Comparison {
    let mut mean = Outcome::default();
    let mut tasks = (0..sprint.len()).map(|task| (task, 0.0)).collect_vec();
    for _ in 0..RANDOM_ASSIGNMENTS {
        random.shuffle(&mut tasks);
        let dealt = tasks.chunks(sprint.len().div_ceil(PEOPLE.len()));
        let outcome = play(sprint, &dealt.map(<[_]>::to_vec).collect(), durations);
        mean.add(outcome, 1.0 / RANDOM_ASSIGNMENTS as f64);
    }
    Comparison {
        planned: play(sprint, planned, durations),
        random: mean,
    }
}

/// Has each person work through their queue, and counts the pairs that met and shared a file.
fn play(sprint: &[&PastTask], queues: &Queues, durations: Durations) -> Outcome {
    let mut times: Vec<(&PastTask, Range<f64>)> = Vec::new();
    for queue in queues {
        let mut now = 0.0;
        for &(task, wait) in queue {
            let start = now + wait;
            now = start
                + match durations {
                    Durations::Equal => 1.0,
                    Durations::BySize => (sprint[task].changed.len() as f64).sqrt(),
                };
            times.push((sprint[task], start..now));
        }
    }
    let mut outcome = Outcome {
        length: times.iter().map(|(_, time)| time.end).fold(0.0, f64::max),
        ..Outcome::default()
    };
    for [(a, a_time), (b, b_time)] in times.iter().array_combinations() {
        if a_time.start < b_time.end && b_time.start < a_time.end {
            let shared = a.changed.iter().filter(|path| b.changed.contains(path));
            outcome.all_overlaps += f64::from(shared.clone().next().is_some());
            outcome.application_overlaps +=
                f64::from(shared.into_iter().any(|path| is_application(path)));
        }
    }
    outcome
}

/// Ruby under `app/` and `lib/`, and HTML views.
fn is_application(path: &str) -> bool {
    (path.starts_with("app/") || path.starts_with("lib/"))
        && (path.ends_with(".rb") || is_html_view(path))
}

impl Outcome {
    fn add(&mut self, other: Self, weight: f64) {
        self.application_overlaps += weight * other.application_overlaps;
        self.all_overlaps += weight * other.all_overlaps;
        self.length += weight * other.length;
    }
}

impl Comparison {
    fn add(&mut self, other: Self) {
        self.planned.add(other.planned, 1.0);
        self.random.add(other.random, 1.0);
    }
}

fn print_rows(project: &str, comparisons: [Comparison; 2]) {
    let share = |planned: f64, random: f64| {
        format!("{:.2} ({planned:.0} of {random:.1})", planned / random)
    };
    for (durations, Comparison { planned, random }) in ["equal", "by size"].iter().zip(comparisons)
    {
        println!(
            "| {project} | {durations} | {} | {} | {:.2} |",
            share(planned.application_overlaps, random.application_overlaps),
            share(planned.all_overlaps, random.all_overlaps),
            planned.length / random.length
        );
    }
}
