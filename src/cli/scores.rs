//! Tables and plots of scores, for `evaluate` and the published results.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::{
    output::{self, Format, Table},
    phrases::{count, day},
};
use crate::{
    base::markup,
    study::{
        Stage,
        evaluate::{
            FileScores, Predictor, Report, Scored, Separation, Spread, Summary, Wilcoxon,
            concurrent::ConcurrentReport,
            merges::MergeReport,
            sprints::{Rule, SprintReport},
        },
    },
};

/// A difference with a smaller p-value than this is called clear.
const SIGNIFICANCE: f64 = 0.05;

const SEPARATION_COLUMNS: [&str; 5] = ["AUC", "MCC", "Precision", "Recall", "Flagged"];

pub fn section(format: Format, title: &str, table: &Table) -> String {
    let mark = if format == Format::Markdown {
        "### "
    } else {
        ""
    };
    format!(
        "{mark}{}\n{}\n",
        output::line(format, title),
        table.render(format)
    )
}

/// The paper's Tables 1 to 3, with the baselines.
pub fn tables(report: &Report, format: Format) -> String {
    let mut means = Table::new(["Project", "Tasks", "Method", "Precision", "Recall", "F2"]);
    let mut gains = Table::new(["Project", "Precision", "Recall", "F2"]);
    let projects = report.projects.iter().map(|project| {
        (
            project.name.as_str(),
            project.tasks,
            project.in_sample,
            &project.summary,
        )
    });
    let is_any_in_sample = report.projects.iter().any(|project| project.in_sample);
    let overall = (report.projects.len() > 1).then_some((
        "all",
        report.scored(),
        is_any_in_sample,
        &report.summary,
    ));
    let measures = |summary: &Summary| [summary.precision, summary.recall, summary.f2];
    for (name, tasks, is_in_sample, summaries) in projects.chain(overall) {
        let mut head = [name.to_owned(), tasks.to_string()];
        for summary in summaries {
            let mark = if is_in_sample && summary.method == Predictor::Ranked {
                " (in-sample)"
            } else {
                ""
            };
            let method = format!("{}{mark}", summary.method.name());
            means.row(
                std::mem::take(&mut head)
                    .into_iter()
                    .chain([method])
                    .chain(measures(summary).map(spread)),
            );
        }
        let of = |method| {
            summaries
                .iter()
                .find(|summary| summary.method == method)
                .map(measures)
        };
        if let (Some(before), Some(after)) = (of(Predictor::Testi), of(Predictor::Testidep)) {
            let changes = after
                .iter()
                .zip(before)
                .map(|(after, before)| format!("{:+.3}", after.mean - before.mean));
            gains.row([name.to_owned()].into_iter().chain(changes));
        }
    }
    let mut tests = Table::new(["Method", "Against", "Precision", "Recall", "F2"]);
    for test in &report.tests {
        let names = [test.method, test.against].map(|predictor| predictor.name().to_owned());
        tests.row(
            names
                .into_iter()
                .chain([test.precision, test.recall, test.f2].map(wilcoxon)),
        );
    }
    let mut text = section(
        format,
        "Table 1. Mean ± standard deviation (median) by project",
        &means,
    );
    if report.of(Predictor::Testi).is_some() && report.of(Predictor::Testidep).is_some() {
        text += &section(
            format,
            "Table 2. Mean change from TestI to TestIDep",
            &gains,
        );
    }
    text + &section(
        format,
        "Table 3. Paired Wilcoxon test, with effect size r",
        &tests,
    )
}

fn spread(spread: Spread) -> String {
    format!(
        "{:.3} ± {:.3} ({:.3})",
        spread.mean, spread.deviation, spread.median
    )
}

fn wilcoxon(test: Wilcoxon) -> String {
    let p = if test.p < 0.001 {
        "< 0.001".to_owned()
    } else {
        format!("{:.3}", test.p)
    };
    format!("p {p}, r {:.2}", test.r)
}

/// When the oldest and the newest of `tasks` landed.
pub fn dates<'a>(tasks: impl Iterator<Item = &'a Scored>) -> Option<[i64; 2]> {
    tasks
        .filter_map(|task| task.time)
        .minmax()
        .into_option()
        .map(Into::into)
}

/// What was counted, and how well taiti did, in plain words.
pub fn conclusion(scores: &FileScores, place: &str) -> String {
    let (report, counts) = (&scores.report, &scores.report.counts);
    let period = dates(scores.tasks.iter())
        .map(|[from, to]| format!(" from {} to {}", day(from), day(to)))
        .unwrap_or_default();
    let mut text = format!(
        "Of {}{period}, {} could not be analysed and {} had no tests, which scores zero; {} changed no file in scope, and are left out.\n",
        count(counts.tasks, "task"),
        counts.not_analysed,
        counts.without_tests,
        counts.nothing_in_scope
    );
    let (Some(own), Some(baseline)) = (report.summary.first(), report.best_baseline()) else {
        return text
            + "No task could be scored, so nothing is known of how well taiti predicts here.\n";
    };
    if own.method == Predictor::Ranked && report.projects.iter().any(|project| project.in_sample) {
        text += "The model was trained on the projects marked in-sample, so it scores higher there than \
            it would on a new one.\n";
    }
    let mut tests = report.tests.iter();
    let is_clear = tests.any(|test| {
        test.method == own.method && test.against == baseline.method && test.f2.p < SIGNIFICANCE
    });
    let comparison = match (own.f2.mean > baseline.f2.mean, is_clear) {
        (true, true) => "clearly better than",
        (true, false) => "ahead of, though not clearly on so few tasks,",
        (false, _) => "no better than",
    };
    let name = if own.method == Predictor::Ranked {
        "taiti"
    } else {
        own.method.name()
    };
    format!(
        "{text}{place}, {name} finds {:.0}% of the files that a task changes, and {:.0}% of the files \
         that it names do change: F2 {:.2}, {comparison} the best baseline ({}, {:.2}).\n",
        own.recall.mean * 100.0,
        own.precision.mean * 100.0,
        own.f2.mean,
        baseline.method.name(),
        baseline.f2.mean
    )
}

/// One row for each task and predictor. Scores of stages get a last column that names the stage.
pub fn csv(all: &[(Option<Stage>, &FileScores)]) -> String {
    let columns = [
        "repository",
        "id",
        "method",
        "actual",
        "precision",
        "recall",
        "f2",
        "error",
    ];
    let has_stages = all.iter().any(|(stage, _)| stage.is_some());
    let mut table = Table::new(columns.into_iter().chain(has_stages.then_some("stage")));
    for (stage, scores) in all {
        for task in scores.tasks.iter().filter(|task| task.counts()) {
            for (predictor, score) in &task.scores {
                let head = [
                    task.repository.clone(),
                    task.id.clone(),
                    name_in_json(predictor),
                    task.actual.len().to_string(),
                ];
                let measures = [score.precision, score.recall, score.f2]
                    .map(|measure| format!("{measure:.4}"));
                let error = task.error.clone().unwrap_or_default();
                table.row(
                    head.into_iter()
                        .chain(measures)
                        .chain([error])
                        .chain(stage.as_ref().map(name_in_json)),
                );
            }
        }
    }
    table.render(Format::Csv)
}

fn name_in_json(variant: &impl Serialize) -> String {
    std::fmt::from_fn(|formatter| variant.serialize(formatter)).to_string()
}

/// Mean F2 by project, and how far the probabilities mean what they say.
pub fn plot(report: &Report, title: &str) -> Result<String> {
    #[derive(Serialize)]
    struct Plot<'a> {
        title: &'a str,
        legend: Vec<Bar>,
        projects: Vec<Group<'a>>,
        points: Vec<Point>,
    }
    #[derive(Serialize)]
    struct Group<'a> {
        name: &'a str,
        tasks: usize,
        in_sample: bool,
        bars: Vec<Bar>,
    }
    #[derive(Serialize)]
    struct Bar {
        name: &'static str,
        f2: f64,
    }
    #[derive(Serialize)]
    struct Point {
        said: f64,
        happened: f64,
    }

    // The plot has six colours, so the baseline that says least makes way where there are more.
    let is_drawn =
        |summary: &&Summary| report.summary.len() <= 6 || summary.method != Predictor::Random;
    let bars = |summaries: &[Summary]| {
        summaries
            .iter()
            .filter(is_drawn)
            .map(|summary| Bar {
                name: summary.method.name(),
                f2: summary.f2.mean,
            })
            .collect()
    };
    let projects = report.projects.iter().map(|project| Group {
        name: &project.name,
        tasks: project.tasks,
        in_sample: project.in_sample,
        bars: bars(&project.summary),
    });
    let points = report
        .calibration
        .points()
        .map(|(said, happened)| Point { said, happened });
    let plot = Plot {
        title,
        legend: bars(&report.summary),
        projects: projects.collect(),
        points: points.collect(),
    };
    markup::render(include_str!("templates/scores.svg"), &plot)
}

fn separation(scores: Separation) -> [String; 5] {
    [
        scores.auc,
        scores.mcc,
        scores.precision,
        scores.recall,
        scores.flagged,
    ]
    .map(|score| format!("{score:.3}"))
}

pub fn sprint_table(reports: &[SprintReport]) -> Table {
    let head = ["Project", "Sprints", "Overlapping", "Rule"];
    let mut table = Table::new(
        head.into_iter()
            .chain(SEPARATION_COLUMNS)
            .chain(["Plan", "Expected"]),
    );
    for report in reports {
        for score in &report.rules {
            let rule = match score.rule {
                Rule::Taiti => "taiti",
                Rule::Published => "TestI sets meet",
                Rule::SameFeature => "same feature",
                Rule::WordSimilarity => "word similarity",
            };
            let head = [
                report.name.clone(),
                report.sprints.to_string(),
                format!("{:.3}", report.overlapping),
                rule.to_owned(),
            ];
            let expected = if score.rule == Rule::Taiti {
                format!("{:.3}", report.expected)
            } else {
                String::new()
            };
            table.row(
                head.into_iter()
                    .chain(separation(score.separation))
                    .chain([format!("{:.2}", score.plan), expected]),
            );
        }
    }
    table
}

pub fn merge_table(report: &MergeReport) -> Table {
    let rules = [
        (
            format!("taiti (expected {:.3})", report.expected),
            report.taiti,
        ),
        ("TestI sets meet".to_owned(), report.published),
    ];
    rule_table(
        ["Merges", "Git stopped"],
        report.merges,
        report.stopped,
        rules,
    )
}

pub fn concurrent_table(report: &ConcurrentReport) -> Table {
    let rules = [
        (
            format!("taiti (expected {:.3})", report.expected),
            report.taiti,
        ),
        ("share a file already".to_owned(), report.already_shared),
    ];
    rule_table(
        ["Pairs", "Overlapping"],
        report.pairs,
        report.overlapping,
        rules,
    )
}

/// How well each of `rules` finds the `share` of so many `cases`.
fn rule_table(
    titles: [&str; 2],
    cases: usize,
    share: f64,
    rules: [(String, Separation); 2],
) -> Table {
    let mut table = Table::new(titles.into_iter().chain(["Rule"]).chain(SEPARATION_COLUMNS));
    for (rule, scores) in rules {
        table.row(
            [cases.to_string(), format!("{share:.3}"), rule]
                .into_iter()
                .chain(separation(scores)),
        );
    }
    table
}
