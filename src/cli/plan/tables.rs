//! A plan and the contested files, for a terminal, a comment or a spreadsheet.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::{
    cli::{
        breaks,
        conflicts::tables::{chance, file, name, some},
        output::{self, Format, Table, clipped},
        phrases::{count, percent},
    },
    conflicts::{
        Assessment, Claim, Status, Verdict,
        breaks::Break,
        plan::{
            Arrangement, Assignment, Assignments, KeptApart, Plan, Queue, RiskyPair, Round,
            TaskName,
        },
    },
};

/// So that a report stays short. The JSON and the page have all of each.
const MOST_ROWS: usize = 10;
const MOST_NAMES: usize = 6;
const MOST_PAIRS_OF_A_ROUND: usize = 3;

pub fn report(assessment: &Assessment, plan: &Plan<'_>, format: Format) -> String {
    let paragraphs = match &plan.arrangement {
        Arrangement::Rounds { rounds, .. } => vec![rounds_table(assessment, rounds).render(format)],
        Arrangement::People(assignments) => vec![
            people_table(assignments).render_narrow(format),
            others(&assignments.others, format),
            kept_apart(&assignments.kept_apart, format),
            to_watch(&assignments.watch, format),
        ],
    };
    let closing = [
        breaks::list(assessment.breaks(false), MOST_ROWS, format),
        contested_files(assessment, format),
        output::line(format, &summary(plan)),
    ];
    let omissions = omissions(assessment, plan).map(|sentence| output::line(format, &sentence));
    let paragraphs = paragraphs.into_iter().chain(closing).chain(omissions);
    paragraphs.filter(|text| !text.is_empty()).join("\n")
}

/// A sentence for each kind of work that the plan does not cover.
pub fn omissions(assessment: &Assessment, plan: &Plan<'_>) -> impl Iterator<Item = String> {
    let bots = plan.bots_left_out;
    let bots = (bots > 0).then(|| format!("Not planned: {} of bots.", count(bots, "task")));
    bots.into_iter().chain(assessment.left_out.sentence())
}

pub fn csv(assessment: &Assessment, plan: &Plan<'_>) -> String {
    let mut table = match &plan.arrangement {
        Arrangement::Rounds { rounds, .. } => rounds_table(assessment, rounds),
        Arrangement::People(assignments) => assignment_rows(assignments),
    };
    for sentence in omissions(assessment, plan) {
        match plan.arrangement {
            Arrangement::Rounds { .. } => table.row(["left_out", "", "", &sentence]),
            Arrangement::People(_) => table.row(["", "", "", &sentence, "left_out", "", ""]),
        }
    }
    add_breaks(&mut table, assessment, plan);
    table.render(Format::Csv)
}

fn assignment_rows(assignments: &Assignments<'_>) -> Table {
    let mut table = Table::new(["person", "order", "task", "title", "status", "start", "end"]);
    for queue in assignments.people.iter().chain(&assignments.others) {
        for (task, order) in queue.tasks.iter().zip(1..) {
            let is_started = task.status == Status::InProgress;
            table.row([
                queue.name.as_deref().unwrap_or_default(),
                &format!("{order}"),
                task.name.name,
                task.title.unwrap_or_default(),
                if is_started { "in_progress" } else { "waiting" },
                &task.start.to_string(),
                &task.end.to_string(),
            ]);
        }
    }
    table
}

/// The names of the tasks in each row of a plan's CSV.
fn tasks_by_row<'a>(plan: &Plan<'a>) -> Vec<Vec<&'a str>> {
    match &plan.arrangement {
        Arrangement::Rounds { rounds, .. } => {
            let names = |round: &Round<'a>| round.tasks.iter().map(|task| task.name).collect();
            rounds.iter().map(names).collect()
        }
        Arrangement::People(assignments) => {
            let queues = assignments.people.iter().chain(&assignments.others);
            let tasks = queues.flat_map(|queue| &queue.tasks);
            tasks.map(|task| vec![task.name.name]).collect()
        }
    }
}

/// If anything breaks, a last column says what does for the tasks of each row.
fn add_breaks(table: &mut Table, assessment: &Assessment, plan: &Plan<'_>) {
    let all = assessment.breaks(false).collect_vec();
    let cell = |tasks: Vec<&str>| {
        let is_theirs = |one: &&Break| {
            [&one.place, &one.cause]
                .iter()
                .any(|place| tasks.contains(&place.task.as_str()))
        };
        breaks::sentences(all.iter().copied().filter(is_theirs)).join(" ")
    };
    if !all.is_empty() {
        table.add_column("breaks", tasks_by_row(plan).into_iter().map(cell));
    }
}

/// How the plan compares with taking the tasks in the order given.
pub fn summary(plan: &Plan<'_>) -> String {
    let [length, length_in_order] = match &plan.arrangement {
        Arrangement::Rounds {
            rounds,
            rounds_in_order,
        } => [rounds.len(), *rounds_in_order].map(|rounds| count(rounds, "round")),
        Arrangement::People(assignments) => {
            let unit = if assignments.has_estimates {
                "day"
            } else {
                "turn"
            };
            [assignments.length, assignments.length_in_order].map(|length| {
                format!(
                    "{} {unit}{}",
                    short(length),
                    if length == 1.0 { "" } else { "s" }
                )
            })
        }
    };
    let doubt = match plan.unknown_pairs {
        0 => String::new(),
        pairs => format!(
            " That has a guess for {} of unknown risk.",
            count(pairs, "pair")
        ),
    };
    format!(
        "Expected overlapping pairs: {:.2} in {length}, against {:.2} in {length_in_order} in the order \
         given.{doubt}",
        plan.risk, plan.risk_in_order
    )
}

/// A number of days, to the nearest tenth.
fn short(days: f64) -> f64 {
    (days * 10.0).round() / 10.0
}

fn rounds_table(assessment: &Assessment, rounds: &[Round<'_>]) -> Table {
    let label = |task: &TaskName<'_>| match assessment.items[task.item].status {
        Status::InProgress => format!("{} (in progress)", task.name),
        _ => task.name.to_owned(),
    };
    let watched = |pair: &RiskyPair<'_>| {
        let doubt = if pair.verdict == Verdict::Unknown {
            " (unknown)"
        } else {
            ""
        };
        format!("{} with {}{doubt}", pair.left.name, pair.right.name)
    };
    let mut table = Table::new(["Round", "Tasks", "Overlaps", "Watch"]);
    for (number, round) in (1..).zip(rounds) {
        table.row([
            number.to_string(),
            round.tasks.iter().map(label).join(", "),
            format!("{:.2}", round.risk),
            round
                .watch
                .iter()
                .take(MOST_PAIRS_OF_A_ROUND)
                .map(watched)
                .join("; "),
        ]);
    }
    table
}

fn people_table(assignments: &Assignments<'_>) -> Table {
    let heading = if assignments.has_estimates {
        "Days"
    } else {
        "Turn"
    };
    let mut table = Table::new(["Person", heading, "Task"]);
    for queue in &assignments.people {
        let person = queue.name.as_deref().unwrap_or_default();
        if queue.tasks.is_empty() {
            table.row([person, "", "nothing to do"]);
        }
        for (index, task) in queue.tasks.iter().enumerate() {
            let note = Some(note(task))
                .filter(|note| !note.is_empty())
                .map(|note| format!("({note})"));
            let words = [Some(task.name.name), task.title, note.as_deref()];
            table.row([
                if index == 0 { person } else { "" },
                &when(task, assignments.has_estimates),
                &words.into_iter().flatten().join(" "),
            ]);
        }
    }
    table
}

/// The days that a task takes, or its turn if there are no estimates to count days by.
pub fn when(task: &Assignment<'_>, has_estimates: bool) -> String {
    if has_estimates {
        format!("{}-{}", short(task.start), short(task.end))
    } else {
        task.end.to_string()
    }
}

pub fn note(task: &Assignment<'_>) -> String {
    let progress = match (task.status, task.branch) {
        (Status::InProgress, Some(branch)) if branch != task.name.name => {
            Some(format!("in progress on {branch}"))
        }
        (Status::InProgress, _) => Some("in progress".to_owned()),
        _ => task.was_assigned.then(|| "already assigned".to_owned()),
    };
    let earlier = task.waits_for.iter().map(|earlier| earlier.name.to_owned());
    let waits =
        (!task.waits_for.is_empty()).then(|| format!("after {}", some(MOST_NAMES, earlier)));
    progress.into_iter().chain(waits).join(", ")
}

fn others(queues: &[Queue<'_>], format: Format) -> String {
    let line = |status: Status, title: &str| {
        let tasks = queues.iter().flat_map(|queue| {
            let owner = queue.name.as_deref().unwrap_or("no owner");
            let tasks = queue.tasks.iter().filter(move |task| task.status == status);
            tasks.map(move |task| format!("{} ({owner})", task.name.name))
        });
        let names = some(MOST_NAMES, tasks);
        (!names.is_empty()).then(|| output::line(format, &format!("{title}: {names}")))
    };
    let lines = [
        line(Status::InProgress, "In progress outside these people"),
        line(Status::Waiting, "Assigned outside these people"),
    ];
    lines.into_iter().flatten().join("\n")
}

fn kept_apart(pairs: &[KeptApart<'_>], format: Format) -> String {
    let row = |apart: &KeptApart<'_>| {
        let RiskyPair { left, right, .. } = apart.pair;
        let second = if apart.first.item == left.item {
            right
        } else {
            left
        };
        let tasks = two_names(apart.first.name, ", then ", second.name, format);
        [tasks, how(apart), why(&apart.pair)]
    };
    first_rows(["Kept apart", "How", "Why"], pairs.iter().map(row), format)
}

/// Two names in one cell. In a terminal each long one is clipped by itself, so that both can be read.
fn two_names(first: &str, between: &str, second: &str, format: Format) -> String {
    const ROOM_FOR_BOTH: usize = 66;
    if format != Format::Table {
        return format!("{first}{between}{second}");
    }
    let beside = |other: &str| ROOM_FOR_BOTH - other.width().min(ROOM_FOR_BOTH / 2);
    [
        clipped(first, beside(second)),
        clipped(second, beside(first)),
    ]
    .join(between)
}

pub fn how(apart: &KeptApart<'_>) -> String {
    match &apart.person {
        Some(person) => format!("both go to {person}"),
        None => "not at the same time".to_owned(),
    }
}

fn to_watch(pairs: &[RiskyPair<'_>], format: Format) -> String {
    let row = |pair: &RiskyPair<'_>| {
        [
            two_names(pair.left.name, " with ", pair.right.name, format),
            why(pair),
        ]
    };
    first_rows(
        ["Still at the same time", "Why to watch"],
        pairs.iter().map(row),
        format,
    )
}

pub fn why(pair: &RiskyPair<'_>) -> String {
    let verdict = match pair.verdict {
        Verdict::Unknown => return "their risk is unknown".to_owned(),
        Verdict::Breaks => return format!("breaks: {}", breaks::names(pair.breaks)),
        Verdict::Likely => format!("{} overlap", chance(pair.probability)),
        known => name(known).to_owned(),
    };
    match pair.files.first() {
        Some(worst) => format!("{verdict}: {}", file(worst)),
        None => verdict,
    }
}

/// The contested files as a paragraph that follows another, or nothing if there are none.
pub fn contested_paragraph(assessment: &Assessment, format: Format) -> String {
    match contested_files(assessment, format) {
        table if table.is_empty() => table,
        table => format!("\n{table}"),
    }
}

fn contested_files(assessment: &Assessment, format: Format) -> String {
    let claim = |claim: &Claim<'_>| match claim.probability {
        1.0 => claim.name.to_owned(),
        chance => format!("{} ({})", claim.name, percent(chance)),
    };
    let files = assessment.contested_files();
    let rows = files.iter().map(|file| {
        [
            file.path.to_owned(),
            some(MOST_NAMES, file.tasks.iter().map(claim)),
        ]
    });
    first_rows(["Contested file", "Tasks that may change it"], rows, format)
}

/// A table of the first rows with a count of the rest, or nothing if there are no rows.
fn first_rows<const N: usize>(
    header: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
    format: Format,
) -> String {
    let (mut table, total) = (Table::new(header), rows.len());
    rows.take(MOST_ROWS).for_each(|row| table.row(row));
    match total {
        0 => String::new(),
        1..=MOST_ROWS => table.render_narrow(format),
        _ => format!(
            "{}\n{} more are in --format html and json.\n",
            table.render_narrow(format),
            total - MOST_ROWS
        ),
    }
}
