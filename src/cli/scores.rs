//! Tables and plots of scores, for `evaluate` and `train`.

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::{
    output::{self, Format, Table},
    phrases::count,
};
use crate::{
    base::markup,
    study::evaluate::{
        Predictor, Project, Report, Scored, Separation, Spread, Summary, Wilcoxon,
        merges::MergeReport,
        sprints::{Rule, SprintReport},
    },
};

pub fn section(format: Format, title: &str, table: &Table) -> String {
    format!(
        "{}{}\n{}\n",
        if format == Format::Markdown {
            "### "
        } else {
            ""
        },
        output::line(format, title),
        table.render(format)
    )
}

/// The paper's Tables 1 to 3, with the baselines.
pub fn tables(report: &Report, format: Format) -> String {
    let spread = |it: Spread| format!("{:.3} ± {:.3} ({:.3})", it.mean, it.deviation, it.median);
    let overall = (report.projects.len() > 1).then(|| {
        (
            "all",
            report.projects.iter().map(|it| it.tasks).sum(),
            report.projects.iter().any(|it| it.in_sample),
            &report.summary,
        )
    });
    let groups = report
        .projects
        .iter()
        .map(|it| (it.name.as_str(), it.tasks, it.in_sample, &it.summary))
        .chain(overall);
    let mut by_project = Table::new(["Project", "Tasks", "Method", "Precision", "Recall", "F2"]);
    let mut changes = Table::new(["Project", "Precision", "Recall", "F2"]);
    for (name, tasks, in_sample, summary) in groups {
        for (place, it) in summary.iter().enumerate() {
            let label = format!(
                "{}{}",
                it.method.name(),
                if in_sample && it.method == Predictor::Ranked {
                    " (in-sample)"
                } else {
                    ""
                }
            );
            let (name, tasks) = if place == 0 {
                (name, tasks.to_string())
            } else {
                ("", String::new())
            };
            by_project.row([
                name,
                &tasks,
                &label,
                &spread(it.precision),
                &spread(it.recall),
                &spread(it.f2),
            ]);
        }
        let of = |method| summary.iter().find(|it| it.method == method);
        if let (Some(before), Some(after)) = (of(Predictor::Testi), of(Predictor::Testidep)) {
            let change = |pick: fn(&Summary) -> Spread| {
                format!("{:+.3}", pick(after).mean - pick(before).mean)
            };
            changes.row([
                name,
                &change(|it| it.precision),
                &change(|it| it.recall),
                &change(|it| it.f2),
            ]);
        }
    }
    let mut tests = Table::new(["Method", "Against", "Precision", "Recall", "F2"]);
    let test = |it: Wilcoxon| {
        format!(
            "p {}, r {:.2}",
            if it.p < 0.001 {
                "< 0.001".to_owned()
            } else {
                format!("{:.3}", it.p)
            },
            it.r
        )
    };
    for it in &report.tests {
        tests.row([
            it.method.name(),
            it.against.name(),
            &test(it.precision),
            &test(it.recall),
            &test(it.f2),
        ]);
    }
    let has_both = report
        .of(Predictor::Testi)
        .and(report.of(Predictor::Testidep))
        .is_some();
    let changes = if has_both {
        section(
            format,
            "Table 2. Mean change from TestI to TestIDep",
            &changes,
        )
    } else {
        String::new()
    };
    [
        section(
            format,
            "Table 1. Mean ± standard deviation (median) by project",
            &by_project,
        ),
        changes,
        section(
            format,
            "Table 3. Paired Wilcoxon test, with effect size r",
            &tests,
        ),
    ]
    .concat()
}

/// What was counted, and how well taiti did, in plain words.
pub fn conclusion(report: &Report, place: &str) -> String {
    let counts = &report.counts;
    let mut text = format!(
        "Of {}, {} could not be analysed and {} had no tests, which scores zero; {} changed no file in \
         scope, and are left out.\n",
        count(counts.tasks, "task"),
        counts.not_analysed,
        counts.without_tests,
        counts.nothing_in_scope
    );
    let (Some(own), Some(baseline)) = (report.summary.first(), report.best_baseline()) else {
        return text
            + "No task could be scored, so nothing is known of how well taiti predicts here.\n";
    };
    if own.method == Predictor::Ranked && report.projects.iter().any(|it| it.in_sample) {
        text += "The model was trained on the projects marked in-sample, so it scores higher there than \
            it would on a new one.\n";
    }
    let is_clear = report
        .tests
        .iter()
        .any(|it| it.method == own.method && it.against == baseline.method && it.f2.p < 0.05);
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

pub fn csv(tasks: &[Scored]) -> String {
    let mut table = Table::new([
        "repository",
        "id",
        "method",
        "actual",
        "precision",
        "recall",
        "f2",
        "error",
    ]);
    for (task, (method, score)) in tasks
        .iter()
        .filter(|it| it.counts())
        .flat_map(|task| task.scores.iter().map(move |it| (task, it)))
    {
        let [precision, recall, f2] =
            [score.precision, score.recall, score.f2].map(|it| format!("{it:.4}"));
        let (method, error) = (json!(method), task.error.as_deref().unwrap_or_default());
        table.row([
            &task.repository,
            &task.id,
            method.as_str().unwrap_or_default(),
            &task.actual.len().to_string(),
            &precision,
            &recall,
            &f2,
            error,
        ]);
    }
    table.render(Format::Csv)
}

/// Mean F2 by project, and how far the probabilities mean what they say.
pub fn plot(report: &Report, title: &str) -> Result<String> {
    let bars = |summary: &[Summary]| {
        summary
            .iter()
            .map(|it| json!({ "name": it.method.name(), "f2": it.f2.mean }))
            .collect_vec()
    };
    let project = |it: &Project| {
        json!({
            "name": it.name,
            "tasks": it.tasks,
            "in_sample": it.in_sample,
            "bars": bars(&it.summary),
        })
    };
    let points = report
        .calibration
        .points()
        .map(|(said, happened)| json!({ "said": said, "happened": happened }));
    let context = json!({
        "title": title,
        "legend": bars(&report.summary),
        "projects": report.projects.iter().map(project).collect_vec(),
        "points": points.collect_vec(),
    });
    markup::render(include_str!("templates/scores.svg"), &context)
}

fn separation(it: Separation) -> [String; 5] {
    [it.auc, it.mcc, it.precision, it.recall, it.flagged].map(|it| format!("{it:.3}"))
}

pub fn sprint_table(reports: &[SprintReport]) -> Table {
    let mut table = Table::new([
        "Project",
        "Sprints",
        "Overlapping",
        "Rule",
        "AUC",
        "MCC",
        "Precision",
        "Recall",
        "Flagged",
        "Plan",
    ]);
    for (report, it) in reports
        .iter()
        .flat_map(|report| report.rules.iter().map(move |it| (report, it)))
    {
        let rule = match it.rule {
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
        table.row(
            head.into_iter()
                .chain(separation(it.separation))
                .chain([format!("{:.2}", it.plan)]),
        );
    }
    table
}

pub fn merge_table(report: &MergeReport) -> Table {
    let mut table = Table::new([
        "Merges",
        "Git stopped",
        "Rule",
        "AUC",
        "MCC",
        "Precision",
        "Recall",
        "Flagged",
    ]);
    let own = format!("taiti (expected {:.3})", report.expected);
    for (rule, scores) in [
        (own, report.taiti),
        ("TestI sets meet".to_owned(), report.published),
    ] {
        table.row(
            [
                report.merges.to_string(),
                format!("{:.3}", report.stopped),
                rule,
            ]
            .into_iter()
            .chain(separation(scores)),
        );
    }
    table
}
