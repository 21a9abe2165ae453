//! The short report of `conflicts`, for a terminal or a pull request.

use itertools::Itertools;

use crate::{
    cli::{
        breaks,
        output::{self, Format, Table},
        phrases::{age, count, percent},
        plan::tables::contested_paragraph,
    },
    conflicts::{Advice, Assessment, Conflict, Merge, Noise, Pair, SharedFile, Verdict},
};

/// So that 50 tasks still fit a screen.
const MOST_ROWS: usize = 20;
const MOST_NAMES: usize = 12;
const MOST_BREAKS: usize = 10;

/// Up to this many pairs are all listed, the unlikely ones too.
const FEW_PAIRS: usize = 10;

pub fn report(assessment: &Assessment, format: Format, shows_noise: bool) -> String {
    let Assessment { items, pairs, .. } = assessment;
    let mut text = if items.len() < 2 {
        format!(
            "Found {}, so there is no pair to compare.\n",
            count(items.len(), "task")
        )
    } else {
        let verdicts = pairs.iter().map(|pair| pair.verdict).dedup_with_count();
        let counts = verdicts.map(|(number, verdict)| format!("{number} {}", name(verdict)));
        format!(
            "{}, {}: {}\n",
            count(items.len(), "task"),
            count(pairs.len(), "pair"),
            counts.format(", ")
        )
    };

    let with_verdict = pairs
        .iter()
        .filter_map(|pair| Some((pair, pair.verdict_shown(shows_noise)?)));
    let rank = |&(pair, verdict): &(&Pair, Verdict)| {
        let stuck = [pair.left, pair.right]
            .into_iter()
            .filter(|&task| assessment.has_long_conflicted(task));
        (verdict, stuck.count())
    };
    let shown = with_verdict
        .filter(|&(_, verdict)| verdict <= Verdict::Likely || pairs.len() <= FEW_PAIRS)
        .sorted_by_key(rank)
        .collect_vec();
    let listed = &shown[..shown.len().min(MOST_ROWS)];
    let mut table = Table::new(["Task", "With", "Verdict", "Overlap", "Git stops", "Files"]);
    for &(pair, verdict) in listed {
        table.row([
            &label(assessment, pair.left),
            &label(assessment, pair.right),
            name(verdict),
            &chance(pair.probability),
            &chance(pair.stop_probability),
            &files(assessment, pair, verdict),
        ]);
    }
    text += &paragraph(&table, format);
    if shown.len() > listed.len() {
        let more = shown.len() - listed.len();
        text += &format!("\n{more} more risky pairs are in --format html, csv and json.\n");
    }

    let blind =
        (0..items.len()).filter(|&task| !assessment.forecasts[task].is_analysed && items.len() > 1);
    text += &list(
        "Nothing could be predicted for these, so their risk is unknown",
        assessment,
        blind,
        format,
    );
    if !shown.is_empty() && items.len() > 2 {
        text += &list(
            "Safe beside every other task",
            assessment,
            assessment.safe_tasks().into_iter(),
            format,
        );
    }
    let risky = listed.iter().filter(|(pair, _)| pair.is_worth_a_word());
    let in_table = risky.flat_map(|(pair, _)| [pair.left, pair.right]);
    let folded = folded(assessment).filter(|_| !shows_noise);
    let notes = folded.into_iter().chain(assessment.left_out.sentence());
    [
        text,
        breaks::paragraph(assessment.breaks(shows_noise), MOST_BREAKS, format),
        owners(assessment, in_table, format),
        contested_paragraph(assessment, format),
        start_now(assessment, format),
        notes
            .map(|note| format!("\n{}", output::prose(format, &note)))
            .collect(),
    ]
    .concat()
}

/// A table after an empty line, or nothing if it has no rows.
fn paragraph(table: &Table, format: Format) -> String {
    if table.is_empty() {
        String::new()
    } else {
        format!("\n{}", table.render_narrow(format))
    }
}

/// A paragraph that names `tasks`, if there are any.
fn list(
    title: &str,
    assessment: &Assessment,
    tasks: impl Iterator<Item = usize>,
    format: Format,
) -> String {
    match some(
        MOST_NAMES,
        tasks.map(|task| assessment.items[task].name.clone()),
    ) {
        names if names.is_empty() => names,
        names => format!("\n{}", output::prose(format, &format!("{title}: {names}"))),
    }
}

/// Whose the tasks `in_table` are, and those that conflict with the main branch.
fn owners(
    assessment: &Assessment,
    in_table: impl Iterator<Item = usize>,
    format: Format,
) -> String {
    let is_stuck = |&task: &usize| !assessment.conflicts_with_main(task).is_empty();
    let stuck = (0..assessment.items.len()).filter(is_stuck);
    let tasks = in_table
        .chain(stuck)
        .unique()
        .filter(|&task| assessment.authorship[task].age_in_seconds.is_some());
    let tasks = tasks.collect_vec();
    let (listed, others) = tasks.split_at(tasks.len().min(MOST_ROWS));
    let columns = if tasks.iter().any(is_stuck) { 4 } else { 3 };
    let mut table = Table::new(&["Task", "Owner", "Age", "Conflicts with main"][..columns]);
    for &task in listed.iter().sorted() {
        let conflicts = some(1, assessment.conflicts_with_main(task).iter().map(conflict));
        table.row(
            &[
                label(assessment, task),
                owner(assessment, task),
                age_of(assessment, task),
                conflicts,
            ][..columns],
        );
    }
    match others.iter().filter(|task| is_stuck(task)).count() {
        0 => paragraph(&table, format),
        more => format!(
            "{}\nThe JSON has {more} more that conflict with the main branch.\n",
            paragraph(&table, format)
        ),
    }
}

fn start_now(assessment: &Assessment, format: Format) -> String {
    let mut table = Table::new(["To start now, safest first", "Risk", "Advice"]);
    for start in assessment.start_now().iter().take(MOST_ROWS) {
        let item = &assessment.items[start.task];
        let advice = match start.advice {
            Advice::GoAhead => "go ahead".to_owned(),
            Advice::Wait => format!("wait for {}", item.after.join(", ")),
            Advice::TakeCare => "take care: no one overlap is likely, but they add up".to_owned(),
            Advice::Unknown => "cannot tell: not all of the work could be predicted".to_owned(),
            Advice::Talk(pair) => {
                let other = pair.other(start.task).unwrap_or(start.task);
                let about = &assessment.items[other].name;
                let paths = breaks::paths(&pair.breaks).into_iter();
                let reason = paths
                    .chain(pair.files.iter().map(|file| &*file.path))
                    .next()
                    .unwrap_or("similar work");
                match &assessment.owners[other] {
                    _ if assessment.authorship[other].is_bot => {
                        format!("mind the bot's {about} ({reason})")
                    }
                    Some(owner) => format!("talk to {owner} about {about} ({reason})"),
                    None => format!("talk to whoever has {about} ({reason})"),
                }
            }
        };
        table.row([&item.name, &chance(start.risk), &advice]);
    }
    paragraph(&table, format)
}

/// One line for all the pairs that are set aside as noise, if there are any.
pub fn folded(assessment: &Assessment) -> Option<String> {
    let risky = assessment
        .pairs
        .iter()
        .filter(|pair| pair.verdict <= Verdict::Likely);
    let mut counts = risky.filter_map(|pair| pair.folded).counts();
    let with_main = assessment.checked_against_main(true);
    if !with_main.is_empty() && with_main.iter().all(|conflict| conflict.is_routine) {
        *counts.entry(Noise::Routine).or_default() += 1;
    }
    let part = |(noise, number): (Noise, usize)| match noise {
        Noise::Bot => format!("{number} with a bot's branch"),
        Noise::Routine => format!("{number} in a lock file or the schema's version"),
        Noise::OwnCopy => format!("{number} with a branch's old copy on origin"),
    };
    let parts = counts.into_iter().sorted().map(part).join(", ");
    (!parts.is_empty()).then(|| format!("Folded: {parts} (see --all)."))
}

/// A task's name, with its pull request.
pub fn label(assessment: &Assessment, task: usize) -> String {
    let item = &assessment.items[task];
    let Some(pull_request) = &item.pull_request else {
        return item.name.clone();
    };
    // A fork's work has no name here but its number.
    let is_unnamed = item.name == format!("pull/{}", pull_request.number);
    let name = if is_unnamed {
        pull_request.head.as_deref()
    } else {
        Some(item.name.as_str())
    };
    let marks = [
        (pull_request.is_draft, "draft"),
        (pull_request.is_from_fork, "fork"),
    ];
    let marks = marks
        .iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, mark)| mark)
        .join(", ");
    let marks = (!marks.is_empty()).then(|| format!("({marks})"));
    [Some(pull_request.label().as_str()), name, marks.as_deref()]
        .into_iter()
        .flatten()
        .join(" ")
}

pub fn owner(assessment: &Assessment, task: usize) -> String {
    let name = assessment.owners[task].clone().unwrap_or_default();
    let is_assigned = assessment.items[task].assignee.is_some();
    if assessment.authorship[task].is_yours && !is_assigned {
        format!("{name} (you)")
    } else {
        name
    }
}

pub fn age_of(assessment: &Assessment, task: usize) -> String {
    assessment.authorship[task]
        .age_in_seconds
        .map(age)
        .unwrap_or_default()
}

/// The last column, `breaks`, is there only if something breaks.
pub fn csv(assessment: &Assessment) -> String {
    let header = [
        "left",
        "right",
        "verdict",
        "probability",
        "stop_probability",
        "files",
        "breaks",
    ];
    let columns = header.len() - usize::from(assessment.breaks(true).next().is_none());
    let mut table = Table::new(&header[..columns]);
    for pair in &assessment.pairs {
        let [left, right] =
            [pair.left, pair.right].map(|task| assessment.items[task].name.as_str());
        let [overlap, stop] = [pair.probability, pair.stop_probability]
            .map(|chance| chance.map(|chance| chance.to_string()).unwrap_or_default());
        let files = pair.files.iter().map(|file| &file.path).join("; ");
        let broken = breaks::sentences(&pair.breaks).join(" ");
        table.row(
            &[
                left,
                right,
                name(pair.verdict),
                &overlap,
                &stop,
                &files,
                &broken,
            ][..columns],
        );
    }
    for (item, found) in assessment.items.iter().zip(&assessment.breaks_with_main) {
        if !found.is_empty() {
            let (files, broken) = (
                breaks::paths(found).join("; "),
                breaks::sentences(found).join(" "),
            );
            table.row([&item.name, "", "breaks_with_main", "", "", &files, &broken]);
        }
    }
    if let Some(sentence) = assessment.left_out.sentence() {
        table.row(&["", "", "left_out", "", "", &sentence, ""][..columns]);
    }
    table.render(Format::Csv)
}

pub fn name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Conflict => "conflict",
        Verdict::Breaks => "breaks",
        Verdict::Likely => "likely",
        Verdict::Unknown => "unknown",
        Verdict::Unlikely => "unlikely",
    }
}

pub fn chance(probability: Option<f64>) -> String {
    probability.map_or("?".to_owned(), percent)
}

/// The files that give `pair` the `verdict` that is shown for it.
fn files(assessment: &Assessment, pair: &Pair, verdict: Verdict) -> String {
    if verdict == Verdict::Breaks {
        return breaks::names(&pair.breaks);
    }
    let is_decisive = |file: &&SharedFile| match verdict {
        Verdict::Unlikely => false,
        Verdict::Conflict => file.merge == Some(Merge::Conflict),
        _ => file.merge != Some(Merge::Conflict),
    };
    let decisive = pair
        .files
        .iter()
        .filter(is_decisive)
        .sorted_by_key(|file| file.is_routine());
    stacking(assessment, pair).unwrap_or_else(|| some(1, decisive.map(file)))
}

pub fn stacking(assessment: &Assessment, pair: &Pair) -> Option<String> {
    let (upper, lower) = match pair.merge? {
        Merge::RightOnLeft => (pair.right, pair.left),
        Merge::LeftOnRight => (pair.left, pair.right),
        Merge::Clean | Merge::Conflict => return None,
    };
    Some(format!(
        "{} is stacked on {}",
        assessment.items[upper].name, assessment.items[lower].name
    ))
}

pub fn file(file: &SharedFile) -> String {
    place(&file.path, &file.lines)
        + if file.merge == Some(Merge::Clean) {
            " (merges cleanly)"
        } else {
            ""
        }
}

pub fn conflict(conflict: &Conflict) -> String {
    place(&conflict.path, &conflict.lines)
}

pub fn place(path: &str, lines: &[[usize; 2]]) -> String {
    const MOST_RANGES: usize = 3;
    let range = |[first, last]: &[usize; 2]| {
        if first == last {
            first.to_string()
        } else {
            format!("{first}-{last}")
        }
    };
    let more = (lines.len() > MOST_RANGES).then(|| "…".to_owned());
    let ranges = lines
        .iter()
        .take(MOST_RANGES)
        .map(range)
        .chain(more)
        .join(",");
    if lines.is_empty() {
        path.to_owned()
    } else {
        format!("{path}:{ranges}")
    }
}

/// The first of a list, and how many more there are.
pub fn some(most: usize, mut all: impl Iterator<Item = String>) -> String {
    let first = all.by_ref().take(most).join(", ");
    match all.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
