//! The scores of pull requests at each stage, which `taiti evaluate` prints by default.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use crate::{
    cli::{
        output::{self, Format, Table},
        phrases::{count, day, percent},
        scores,
    },
    study::{
        Stage,
        corpus::{Corpus, Coverage, Protocol},
        evaluate::{FileScores, Predictor, Report},
    },
};

const RIVALS: [Predictor; 4] = [
    Predictor::Recent,
    Predictor::Bm25,
    Predictor::CoChange,
    Predictor::Namesake,
];

#[derive(Serialize)]
struct Document<'a> {
    protocol: Protocol,
    /// The days on which the oldest and the newest task landed.
    dates: Option<[String; 2]>,
    coverage: Option<Coverage>,
    stages: Vec<StageDocument<'a>>,
    /// The stage of tests again, or that of titles where no task has tests.
    #[serde(flatten)]
    main: &'a FileScores,
}

#[derive(Serialize)]
struct StageDocument<'a> {
    stage: Stage,
    #[serde(flatten)]
    scores: &'a FileScores,
}

/// `by_stage` has one item for each of [`Stage::ALL`].
pub fn print(
    corpus: &Corpus,
    protocol: Protocol,
    by_stage: Vec<FileScores>,
    format: Format,
) -> Result<()> {
    output::diagnostics(
        by_stage
            .iter()
            .flat_map(|scores| &scores.diagnostics)
            .dedup(),
    );
    let stages = Stage::ALL.into_iter().zip(&by_stage).collect_vec();
    let has_tests = by_stage[Stage::Tests as usize].report.scored() > 0;
    let (main_stage, main) = stages[if has_tests {
        Stage::Tests
    } else {
        Stage::Title
    } as usize];
    let dates = scores::dates(by_stage.iter().flat_map(|scores| &scores.tasks));
    match format {
        Format::Json => {
            let stages = stages
                .into_iter()
                .map(|(stage, scores)| StageDocument { stage, scores })
                .collect();
            output::json(&Document {
                protocol,
                dates: dates.map(|dates| dates.map(day)),
                coverage: corpus.coverage,
                stages,
                main,
            })
        }
        Format::Csv => output::text(&scores::csv(
            &stages
                .into_iter()
                .map(|(stage, scores)| (Some(stage), scores))
                .collect_vec(),
        )),
        Format::Svg => output::text(&scores::plot(
            &main.report,
            &format!("Known: {}", known(main_stage)),
        )?),
        format => {
            let reports = stages
                .iter()
                .map(|&(stage, scores)| (stage, &scores.report))
                .filter(|(_, report)| report.scored() > 0)
                .collect_vec();
            let mut text: String = reports
                .iter()
                .filter_map(|&(stage, report)| answer(stage, report))
                .map(|line| output::line(format, &line))
                .collect();
            text += "\n";
            text.extend(
                basis(corpus, &by_stage, dates)
                    .iter()
                    .map(|line| output::line(format, line)),
            );
            output::text(&format!("{text}\n{}", stage_table(&reports).render(format)))
        }
    }
}

fn known(stage: Stage) -> &'static str {
    match stage {
        Stage::Title => "its title",
        Stage::Tests => "its tests",
        Stage::Started => "its first commit",
    }
}

fn answer(stage: Stage, report: &Report) -> Option<String> {
    let own = report.of(Predictor::Ranked)?;
    let (known, files) = match stage {
        Stage::Title => ("a pull request's title", "its files"),
        Stage::Tests => ("its tests", "its other files"),
        Stage::Started => ("its first commit", "the files still to come"),
    };
    Some(format!(
        "From {known}, taiti finds {} of {files}; {} of those that it names do change.",
        percent(own.recall.mean),
        percent(own.precision.mean)
    ))
}

/// What the scores stand on, and what should temper them.
fn basis(corpus: &Corpus, by_stage: &[FileScores], dates: Option<[i64; 2]>) -> Vec<String> {
    let tasks = by_stage
        .iter()
        .map(|scores| scores.tasks.len())
        .max()
        .unwrap_or(0);
    let period = dates
        .map(|[from, to]| format!(" that landed from {} to {}", day(from), day(to)))
        .unwrap_or_default();
    let mut lines = vec![format!(
        "This is from {}{period}.",
        count(tasks, "pull request")
    )];
    if let Some(Coverage { kept, by_people }) = corpus.coverage {
        let share = percent(kept as f64 / by_people as f64);
        lines.push(if kept == by_people {
            "They are all of the work by people.".to_owned()
        } else {
            format!("They are {share} of the work by people; the rest is very large, or changes neither app/ nor lib/.")
        });
    }
    let failed: usize = by_stage
        .iter()
        .map(|scores| scores.report.counts.not_analysed)
        .sum();
    if failed > 0 {
        lines.push(format!(
            "{} could not be made, and each scores zero.",
            count(failed, "prediction")
        ));
    }
    if by_stage.iter().any(|scores| {
        scores
            .report
            .projects
            .iter()
            .any(|project| project.in_sample)
    }) {
        lines.push("The model was trained on this work, so these scores are in-sample, and higher than on new work.".to_owned());
    }
    lines
}

/// Mean F2 at each stage, beside that of the simple rules.
pub fn stage_table(reports: &[(Stage, &Report)]) -> Table {
    let mut table = Table::new(
        ["Known", "Tasks", "F2 of taiti"]
            .into_iter()
            .chain(RIVALS.map(Predictor::name)),
    );
    for &(stage, report) in reports {
        let f2 = |predictor| {
            report
                .of(predictor)
                .filter(|summary| summary.f2.mean > 0.0)
                .map(|summary| format!("{:.3}", summary.f2.mean))
                .unwrap_or_default()
        };
        table.row(
            [
                known(stage).to_owned(),
                report.scored().to_string(),
                f2(Predictor::Ranked),
            ]
            .into_iter()
            .chain(RIVALS.map(f2)),
        );
    }
    table
}
