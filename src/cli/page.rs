//! The HTML page of `conflicts` and `plan`: one file, with nothing to fetch.
//!
//! A thousand tasks have half a million pairs, so the page has a heat map only of a backlog that is small
//! enough to read one of. Everything else on it grows with the number of tasks, and not of pairs.

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{
    breaks,
    conflicts::tables::{chance, file, name, stacking},
    phrases::{count, percent},
    plan::tables as plan_words,
};
use crate::{
    base::markup,
    conflicts::{
        Assessment, Claim, Pair, Status, Verdict,
        plan::{Arrangement, Assignment, Assignments, Plan, Queue, RiskyPair, Round},
    },
};

const MOST_TASKS_IN_HEAT_MAP: usize = 60;
/// The pairs that the rows of all tasks may link to, and the most that one row does.
const MOST_LINKS: usize = 3_000;
const MOST_LINKS_OF_A_TASK: usize = 12;
const MOST_FILES_OF_A_PAIR: usize = 12;
const MOST_BREAKS: usize = 100;
const MOST_BREAKS_OF_A_PAIR: usize = 12;
const MOST_CONTESTED_FILES: usize = 100;
const MOST_TASKS_OF_A_FILE: usize = 50;
const MOST_NOTES_ON_A_PLAN: usize = 200;

/// Tasks are referred to by their place in `tasks`, and pairs by theirs in `panels`.
#[derive(Serialize)]
struct Page<'a> {
    heading: String,
    counts: Vec<(usize, &'static str)>,
    warnings: Vec<String>,
    people: Vec<&'a str>,
    tasks: Vec<TaskRow<'a>>,
    groups: Vec<Group>,
    /// The tasks in the order of the groups.
    order: Vec<usize>,
    /// In that order, the panel of each two tasks. Empty if there are too many.
    heat_map: Vec<Vec<Option<usize>>>,
    breaks: Capped<String>,
    contested: Capped<Contested<'a>>,
    plan: PlanView<'a>,
    panels: Vec<Panel<'a>>,
    script: &'static str,
}

/// The start of a list, and how much of it is left out.
#[derive(Serialize)]
struct Capped<T> {
    shown: Vec<T>,
    more: usize,
}

impl<T> Capped<T> {
    fn new<S>(all: &[S], most: usize, show: impl FnMut(&S) -> T) -> Self {
        Self {
            shown: all.iter().take(most).map(show).collect(),
            more: all.len().saturating_sub(most),
        }
    }
}

#[derive(Serialize)]
struct TaskRow<'a> {
    name: &'a str,
    title: Option<&'a str>,
    owner: Option<&'a str>,
    /// Who does it in the plan.
    planned_for: Option<&'a str>,
    is_started: bool,
    clashes_with_main: Vec<&'a str>,
    breaks_with_main: String,
    /// Each task that it collides with, and their panel.
    partners: Capped<(usize, usize)>,
}

#[derive(Serialize)]
struct Group {
    title: String,
    tasks: Vec<usize>,
}

#[derive(Serialize)]
struct Contested<'a> {
    path: &'a str,
    /// Each with its chance of changing the file.
    tasks: Capped<(usize, String)>,
    all_tasks: Vec<usize>,
}

#[derive(Serialize)]
struct PlanView<'a> {
    summary: String,
    is_in_rounds: bool,
    columns: Vec<Column<'a>>,
    notes: Capped<PlanNote>,
}

/// A round, or one person's tasks.
#[derive(Serialize)]
struct Column<'a> {
    title: String,
    person: Option<&'a str>,
    /// Each with when it is done, and a note.
    tasks: Vec<(usize, String, String)>,
}

#[derive(Clone, Serialize)]
struct PlanNote {
    tasks: [usize; 2],
    is_warning: bool,
    how: String,
    why: String,
}

/// What a click on a pair shows.
#[derive(Serialize)]
struct Panel<'a> {
    left: usize,
    right: usize,
    verdict: &'static str,
    heat: f64,
    overlap: String,
    stop: String,
    note: Option<String>,
    breaks: Capped<String>,
    /// Each with its chance and the two tasks' reasons.
    files: Capped<(String, String, &'a [String; 2])>,
}

/// The page of `conflicts`, which has the plan that `plan` gives when it is told nothing of the team.
pub fn with_default_plan(assessment: &Assessment) -> Result<String> {
    render(
        assessment,
        &Plan::in_rounds(assessment, Plan::DEFAULT_WORKERS)?,
    )
}

pub fn render(assessment: &Assessment, plan: &Plan<'_>) -> Result<String> {
    let mut panels = Panels::default();
    let warnings = plan_words::omissions(assessment, plan).collect();
    let plan = plan_view(plan);
    let tasks = task_rows(assessment, &plan, &mut panels);
    let groups = groups(assessment);
    let order = groups
        .iter()
        .flat_map(|group| &group.tasks)
        .copied()
        .collect_vec();
    let heat_map = heat_map(assessment, &order, &mut panels);
    let people = tasks.iter().flat_map(|task| [task.owner, task.planned_for]);
    let verdicts = assessment.pairs.iter().map(|pair| name(pair.verdict));
    let page = Page {
        heading: format!("Conflict risk of {}", count(tasks.len(), "task")),
        counts: verdicts.dedup_with_count().collect(),
        warnings,
        people: people.flatten().sorted().dedup().collect(),
        tasks,
        groups,
        order,
        heat_map,
        breaks: Capped::new(
            &breaks::sentences(assessment.breaks(true)),
            MOST_BREAKS,
            String::clone,
        ),
        contested: contested(assessment),
        plan,
        panels: panels
            .pairs
            .values()
            .map(|pair| panel(assessment, pair))
            .collect(),
        script: include_str!("templates/filter.js"),
    };
    markup::render(include_str!("templates/conflicts.html"), &page)
}

/// The pairs that something on the page links to.
#[derive(Default)]
struct Panels<'a> {
    pairs: IndexMap<[usize; 2], &'a Pair>,
}

impl<'a> Panels<'a> {
    fn number(&mut self, pair: &'a Pair) -> usize {
        let (number, _) = self.pairs.insert_full([pair.left, pair.right], pair);
        number
    }
}

fn task_rows<'a, 'pairs: 'a>(
    assessment: &'pairs Assessment,
    plan: &PlanView<'a>,
    panels: &mut Panels<'pairs>,
) -> Vec<TaskRow<'a>> {
    let mut planned_for = FxHashMap::default();
    for column in &plan.columns {
        planned_for.extend(column.tasks.iter().map(|&(task, ..)| (task, column.person)));
    }
    let most_links = (MOST_LINKS / assessment.items.len().max(1)).min(MOST_LINKS_OF_A_TASK);
    let row = |(task, collisions): (usize, Vec<&'pairs Pair>)| {
        let item = &assessment.items[task];
        let partner =
            |&pair: &&'pairs Pair| (pair.other(task).unwrap_or(task), panels.number(pair));
        TaskRow {
            name: &item.name,
            title: item.title(),
            owner: assessment.owners[task].as_deref(),
            planned_for: planned_for.get(&task).copied().flatten(),
            is_started: item.status == Status::InProgress,
            clashes_with_main: assessment
                .conflicts_with_main(task)
                .iter()
                .map(|clash| &*clash.path)
                .collect(),
            breaks_with_main: breaks::names(&assessment.breaks_with_main[task]),
            partners: Capped::new(&collisions, most_links, partner),
        }
    };
    assessment
        .collisions()
        .into_iter()
        .enumerate()
        .map(row)
        .collect()
}

/// The groups that collide, then the tasks whose risk is unknown, and then the rest.
fn groups(assessment: &Assessment) -> Vec<Group> {
    let colliding = assessment.colliding_groups();
    let grouped = colliding.iter().flatten().copied().counts();
    let unknown_pairs = assessment
        .pairs
        .iter()
        .filter(|pair| pair.verdict == Verdict::Unknown);
    let has_unknown_pair = unknown_pairs
        .flat_map(|pair| [pair.left, pair.right])
        .counts();
    let (unknown, rest): (Vec<_>, Vec<_>) = (0..assessment.items.len())
        .filter(|task| !grouped.contains_key(task))
        .partition(|&task| {
            let forecast = &assessment.forecasts[task];
            has_unknown_pair.contains_key(&task) && (!forecast.is_analysed || forecast.is_partial)
        });
    let colliding = (1..).zip(colliding).map(|(number, tasks)| Group {
        title: format!(
            "Group {number}: {} that collide",
            count(tasks.len(), "task")
        ),
        tasks,
    });
    let other = [
        ("Risk unknown", unknown),
        ("No likely collision found", rest),
    ];
    let other = other.map(|(title, tasks)| Group {
        title: format!("{title}: {}", count(tasks.len(), "task")),
        tasks,
    });
    colliding
        .chain(other)
        .filter(|group| !group.tasks.is_empty())
        .collect()
}

fn heat_map<'a>(
    assessment: &'a Assessment,
    order: &[usize],
    panels: &mut Panels<'a>,
) -> Vec<Vec<Option<usize>>> {
    if order.len() > MOST_TASKS_IN_HEAT_MAP {
        return Vec::new();
    }
    let position: FxHashMap<usize, usize> = order.iter().copied().zip(0..).collect();
    let mut cells = vec![vec![None; order.len()]; order.len()];
    for pair in &assessment.pairs {
        let (row, column) = (position[&pair.left], position[&pair.right]);
        let panel = Some(panels.number(pair));
        (cells[row][column], cells[column][row]) = (panel, panel);
    }
    cells
}

fn contested(assessment: &Assessment) -> Capped<Contested<'_>> {
    let claim = |claim: &Claim<'_>| (claim.item, percent(claim.probability));
    Capped::new(
        &assessment.contested_files(),
        MOST_CONTESTED_FILES,
        |file| Contested {
            path: file.path,
            tasks: Capped::new(&file.tasks, MOST_TASKS_OF_A_FILE, claim),
            all_tasks: file.tasks.iter().map(|claim| claim.item).collect(),
        },
    )
}

fn panel<'a>(assessment: &Assessment, pair: &'a Pair) -> Panel<'a> {
    let files = pair.files.iter().collect_vec();
    Panel {
        left: pair.left,
        right: pair.right,
        verdict: name(pair.verdict),
        heat: (pair.probability.unwrap_or(0.0) * 100.0).round() / 100.0,
        overlap: chance(pair.probability),
        stop: chance(pair.stop_probability),
        note: stacking(assessment, pair),
        breaks: Capped::new(
            &breaks::sentences(&pair.breaks),
            MOST_BREAKS_OF_A_PAIR,
            String::clone,
        ),
        files: Capped::new(&files, MOST_FILES_OF_A_PAIR, |&shared| {
            (file(shared), percent(shared.probability), &shared.reasons)
        }),
    }
}

fn plan_view<'a>(plan: &'a Plan<'_>) -> PlanView<'a> {
    let (columns, notes) = match &plan.arrangement {
        Arrangement::Rounds { rounds, .. } => round_columns(rounds),
        Arrangement::People(assignments) => people_columns(assignments),
    };
    PlanView {
        summary: plan_words::summary(plan),
        is_in_rounds: matches!(plan.arrangement, Arrangement::Rounds { .. }),
        columns,
        notes: Capped::new(&notes, MOST_NOTES_ON_A_PLAN, PlanNote::clone),
    }
}

fn round_columns<'a>(rounds: &[Round<'_>]) -> (Vec<Column<'a>>, Vec<PlanNote>) {
    let column = |(number, round): (usize, &Round<'_>)| Column {
        title: format!("Round {number}"),
        person: None,
        tasks: round
            .tasks
            .iter()
            .map(|task| (task.item, String::new(), String::new()))
            .collect(),
    };
    let watched = rounds.iter().flat_map(|round| &round.watch).map(warning);
    ((1..).zip(rounds).map(column).collect(), watched.collect())
}

fn people_columns<'a>(assignments: &'a Assignments<'_>) -> (Vec<Column<'a>>, Vec<PlanNote>) {
    let has_estimates = assignments.has_estimates;
    let task = |task: &Assignment<'_>| {
        let unit = if has_estimates { "days" } else { "turn" };
        let when = format!("{unit} {}", plan_words::when(task, has_estimates));
        (task.name.item, when, plan_words::note(task))
    };
    let column = |queue: &'a Queue<'_>, suffix: &str| Column {
        title: format!("{}{suffix}", queue.name.as_deref().unwrap_or("No owner")),
        person: queue.name.as_deref(),
        tasks: queue.tasks.iter().map(task).collect(),
    };
    let team = assignments.people.iter().map(|queue| column(queue, ""));
    let others = assignments
        .others
        .iter()
        .map(|queue| column(queue, " (outside the team)"));
    let apart = assignments.kept_apart.iter().map(|apart| PlanNote {
        is_warning: false,
        how: plan_words::how(apart),
        ..warning(&apart.pair)
    });
    let notes = assignments.watch.iter().map(warning).chain(apart);
    (team.chain(others).collect(), notes.collect())
}

fn warning(pair: &RiskyPair<'_>) -> PlanNote {
    PlanNote {
        tasks: [pair.left.item, pair.right.item],
        is_warning: true,
        how: "at the same time".to_owned(),
        why: plan_words::why(pair),
    }
}
