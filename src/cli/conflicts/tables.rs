//! The short report of `conflicts`, for a terminal or a pull request.

use itertools::Itertools;

use crate::{
    cli::{
        output::{self, Format, Table},
        phrases::{count, percent},
        plan::tables::contested_paragraph,
    },
    conflicts::{Assessment, Merge, Pair, SharedFile, Verdict},
};

/// So that 50 tasks still fit a screen.
const MOST_ROWS: usize = 20;
const MOST_NAMES: usize = 12;

pub fn report(assessment: &Assessment, format: Format) -> String {
    let Assessment { items, pairs, .. } = assessment;
    if items.len() < 2 {
        return format!(
            "Found {}, so there is no pair to compare.\n{}",
            count(items.len(), "task"),
            against_main(assessment, format)
        );
    }
    let counts = pairs
        .iter()
        .map(|it| it.verdict)
        .dedup_with_count()
        .map(|(number, verdict)| format!("{number} {}", name(verdict)));
    let mut text = format!(
        "{}, {}: {}\n",
        count(items.len(), "task"),
        count(pairs.len(), "pair"),
        counts.format(", ")
    );

    let is_shown = |it: &&Pair| it.verdict <= Verdict::Likely || pairs.len() <= 10;
    let shown = pairs.iter().filter(is_shown).collect_vec();
    if !shown.is_empty() {
        let mut table = Table::new(["Task", "With", "Verdict", "Overlap", "Git stops", "Files"]);
        for pair in shown.iter().take(MOST_ROWS) {
            let [left, right] = [pair.left, pair.right].map(|it| items[it].name.as_str());
            table.row([
                left,
                right,
                name(pair.verdict),
                &chance(pair.probability),
                &chance(pair.stop_probability),
                &files(assessment, pair),
            ]);
        }
        text += &format!("\n{}", table.render(format));
    }
    if shown.len() > MOST_ROWS {
        text += &format!(
            "\n{} more risky pairs are in --format html, csv and json.\n",
            shown.len() - MOST_ROWS
        );
    }

    let blind = (0..items.len()).filter(|&task| !assessment.forecasts[task].is_analysed);
    text += &list(
        "Nothing could be predicted for these, so their risk is unknown",
        assessment,
        blind,
        format,
    );
    if !shown.is_empty() && items.len() > 2 {
        let risky = pairs
            .iter()
            .filter(|it| it.is_worth_a_word())
            .flat_map(|it| [it.left, it.right])
            .counts();
        let safe = (0..items.len()).filter(|task| !risky.contains_key(task));
        text += &list("Safe beside every other task", assessment, safe, format);
    }
    [
        text,
        against_main(assessment, format),
        contested_paragraph(assessment, format),
        start_now(assessment, format),
    ]
    .concat()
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
        names => format!("\n{}", output::line(format, &format!("{title}: {names}"))),
    }
}

fn against_main(assessment: &Assessment, format: Format) -> String {
    let mut table = Table::new(["Conflicts with the main branch", "Files"]);
    let stuck = assessment
        .items
        .iter()
        .zip(&assessment.against_main)
        .filter(|it| !it.1.is_empty())
        .collect_vec();
    for (item, conflicts) in &stuck {
        table.row([
            &item.name,
            &some(1, conflicts.iter().map(|it| place(&it.path, &it.lines))),
        ]);
    }
    if stuck.is_empty() {
        String::new()
    } else {
        format!("\n{}", table.render(format))
    }
}

fn start_now(assessment: &Assessment, format: Format) -> String {
    let starts = assessment.start_now();
    let mut table = Table::new(["To start now, safest first", "Risk", "Advice"]);
    for start in starts.iter().take(MOST_ROWS) {
        let (item, other) = (
            &assessment.items[start.task],
            start.worst.other(start.task).unwrap_or(start.task),
        );
        let about = &assessment.items[other].name;
        let advice = match (start.worst.is_worth_a_word(), &assessment.owners[other]) {
            _ if !item.after.is_empty() => format!("wait for {}", item.after.join(", ")),
            (false, _) => "go ahead".to_owned(),
            (_, Some(owner)) => format!("talk to {owner} about {about}"),
            (_, None) => format!("talk to whoever has {about}"),
        };
        table.row([&item.name, &chance(start.risk), &advice]);
    }
    if starts.is_empty() {
        String::new()
    } else {
        format!("\n{}", table.render(format))
    }
}

pub fn csv(assessment: &Assessment) -> String {
    let mut table = Table::new([
        "left",
        "right",
        "verdict",
        "probability",
        "stop_probability",
        "files",
    ]);
    for pair in &assessment.pairs {
        let [left, right] = [pair.left, pair.right].map(|it| assessment.items[it].name.as_str());
        let [overlap, stop] = [pair.probability, pair.stop_probability]
            .map(|it| it.map(|it| it.to_string()).unwrap_or_default());
        table.row([
            left,
            right,
            name(pair.verdict),
            &overlap,
            &stop,
            &pair.files.iter().map(|it| &it.path).join("; "),
        ]);
    }
    table.render(Format::Csv)
}

pub fn name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Conflict => "conflict",
        Verdict::Likely => "likely",
        Verdict::Unknown => "unknown",
        Verdict::Unlikely => "unlikely",
    }
}

pub fn chance(probability: Option<f64>) -> String {
    probability.map_or("?".to_owned(), percent)
}

fn files(assessment: &Assessment, pair: &Pair) -> String {
    let worst = pair.files.iter().filter(|it| {
        pair.is_worth_a_word() && (pair.merge != Some(Merge::Conflict) || it.merge == pair.merge)
    });
    stacking(assessment, pair).unwrap_or_else(|| some(1, worst.map(file)))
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

fn place(path: &str, lines: &[[usize; 2]]) -> String {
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
