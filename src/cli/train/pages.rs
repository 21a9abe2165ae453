//! The pages of `evaluation/` that `taiti train` and `taiti results` write.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use itertools::Itertools;

use super::write;
use crate::{
    cli::{
        evaluate::stage_table,
        output::{self, Format, Table},
        scores,
    },
    predict::Method,
    study::{
        Changes, Stage, View,
        evaluate::{FileScores, Predictor, Report, Study, sprints::Backlog},
        results::HeldOut,
        train::{Lesson, Listed, Project},
    },
    task::{Known, Scope},
};

const HEADER: &str = "<!-- Written by evaluation/rebuild; see README.md in this folder. -->";
const GAP: &str = "The gap is between the mean probability and the share of files that changed, in tenths of the \
    range with at least 100 files.\n\n";
const SCOPES: [Scope; 2] = [Scope::App, Scope::All];
/// How many of each project's newest merges are replayed.
const MERGES: usize = 30;

type Scores = BTreeMap<Lesson, Report>;

pub fn write_everyday(held_out: &HeldOut<'_>, listed: &[Listed]) -> Result<()> {
    let study = held_out.study("everyday")?;
    let by_stage = study.files(
        &Stage::ALL.map(View::Stage),
        &[Method::Ranked],
        &[Scope::All],
    )?;
    let by_stage = by_stage.into_iter().flatten().collect_vec();
    let stages = Stage::ALL.into_iter().zip(&by_stage);
    let mut page = format!(
        "{HEADER}\n# Everyday pull requests\n\nThese are the tasks of `corpus/everyday.json`, over all files. Each is \
         scored by a model that never saw its project.\n\n"
    );
    page += &section(
        "Mean F2",
        &stage_table(
            &stages
                .clone()
                .map(|(stage, scores)| (stage, &scores.report))
                .collect_vec(),
        ),
    );
    let is_for_reporting = |url: &str| {
        listed
            .iter()
            .any(|project| project.url == url && !project.is_for_choosing)
    };
    let reporting = by_stage.iter().map(|scores| {
        let tasks = scores
            .tasks
            .iter()
            .filter(|task| is_for_reporting(&task.repository));
        Report::new(&tasks.cloned().collect_vec(), &[])
    });
    let reporting = reporting.collect_vec();
    let title = "Mean F2 on the projects that no signal or setting was chosen on";
    page += &section(
        title,
        &stage_table(&Stage::ALL.into_iter().zip(&reporting).collect_vec()),
    );
    page += &details(
        &stages
            .map(|(stage, scores)| (format!("{stage:?}"), &scores.report))
            .collect_vec(),
    );

    let mut diagnostics = Vec::new();
    for scope in SCOPES {
        let mut sprints = study.sprints(Backlog::Titles, scope, &mut diagnostics)?;
        if scope == Scope::All {
            sprints.drain(..sprints.len() - 1);
        }
        page += &section(
            &format!("Sprints from titles, {}", files(scope)),
            &scores::sprint_table(&sprints),
        );
    }
    let concurrent = study.concurrent(Scope::All, &mut diagnostics)?;
    page += &section(
        "Pull requests that were open at the same time, from their first commits, all files",
        &scores::concurrent_table(&concurrent),
    );
    page += &format!(
        "Among the pairs that share no file yet, taiti's AUC is {:.3}.\n",
        concurrent.auc_of_the_rest
    );
    output::diagnostics(&diagnostics);
    write("evaluation/everyday.md", page)
}

pub fn write_cucumber(held_out: &HeldOut<'_>, sprints: &Path) -> Result<()> {
    let net = |known| View::Protocol(known, Changes::Net);
    let score = |corpus, views: &[View]| {
        held_out
            .study(corpus)?
            .files(views, &[Method::Ranked], &SCOPES)
    };
    let study = score(
        "conflict-study",
        &[
            net(Known::Cucumber),
            net(Known::Scenarios),
            View::WithoutHistory,
        ],
    )?;
    let paper = score(
        "paper-60",
        &[
            View::Protocol(Known::Code, Changes::Paper),
            net(Known::Cucumber),
        ],
    )?;
    let recent = score("recent", &[net(Known::Cucumber), View::CommitSubjects])?;
    let (sprint_files, sprint_pairs): (Vec<_>, Vec<_>) = held_out
        .listed_sprints(sprints, SCOPES)?
        .into_iter()
        .unzip();
    let [app, all] = [0, 1];
    let rows: [(&str, &FileScores); 11] = [
        (
            "Conflict study: Cucumber's folder, application files",
            &study[0][app],
        ),
        (
            "Conflict study: scenarios alone, application files",
            &study[1][app],
        ),
        (
            "Conflict study: history withheld, application files",
            &study[2][app],
        ),
        (
            "Conflict study: Cucumber's folder, all files",
            &study[0][all],
        ),
        ("The paper's 60: the paper's protocol", &paper[0][app]),
        (
            "The paper's 60: Cucumber's folder, net changes",
            &paper[1][app],
        ),
        (
            "Sprints: Gherkin at the base, application files",
            &sprint_files[app],
        ),
        (
            "Sprints: Gherkin at the base, all files",
            &sprint_files[all],
        ),
        (
            "Recent: Cucumber's folder, application files",
            &recent[0][app],
        ),
        ("Recent: Cucumber's folder, all files", &recent[0][all]),
        (
            "Recent: commit subjects as a ticket, all files",
            &recent[1][all],
        ),
    ];
    let baselines = [Predictor::EveryFile, Predictor::Random, Predictor::Recent];
    let mut means = Table::new(
        ["Tasks", "Scored", "F2"]
            .into_iter()
            .chain(baselines.map(Predictor::name)),
    );
    for (name, FileScores { report, .. }) in rows {
        let predictors = [Predictor::Ranked].into_iter().chain(baselines);
        let figures = predictors
            .filter_map(|predictor| Some(format!("{:.3}", report.of(predictor)?.f2.mean)));
        means.row(
            [name.to_owned(), report.scored().to_string()]
                .into_iter()
                .chain(figures),
        );
    }
    let page = format!(
        "{HEADER}\n# Tasks with Cucumber's scenarios\n\nEach task is scored by a model that never saw its project.\n\n{}{}\
         ![Conflict study](conflict-study.svg)\n\n![Recent tasks](recent.svg)\n",
        section("Mean F2", &means),
        details(&rows.map(|(name, scores)| (name.to_owned(), &scores.report))),
    );
    write("evaluation/ranked.md", page)?;
    for (name, scored) in [
        ("conflict-study", &study[0][app]),
        ("recent", &recent[0][all]),
    ] {
        let plot = scores::plot(
            &scored.report,
            &format!("corpus/{name}.json, by models that never saw the project"),
        )?;
        write(&format!("evaluation/{name}.svg"), plot)?;
    }

    let mut page = format!(
        "{HEADER}\n# Pairs of tasks with Cucumber's scenarios\n\nEach is scored by a model that never saw its project.\n\n"
    );
    for (scope, reports) in SCOPES.into_iter().zip(&sprint_pairs) {
        page += &section(
            &format!("Sprints, {}", files(scope)),
            &scores::sprint_table(reports),
        );
    }
    let mut diagnostics = Vec::new();
    let merges = Study {
        limit: MERGES,
        ..held_out.study("conflict-study")?
    }
    .merges(&mut diagnostics)?;
    output::diagnostics(&diagnostics);
    page += &section(
        "Real merges of the conflict study's projects, predicted from the tests of both sides",
        &scores::merge_table(&merges),
    );
    write("evaluation/conflicts.md", page)
}

pub fn training(projects: &[Project], scores: &Scores, model: &[u8]) -> String {
    let samples: usize = projects.iter().map(Project::sample_count).sum();
    let failures: usize = projects
        .iter()
        .map(|project| project.failures().len())
        .sum();
    format!(
        "{HEADER}\n# Training\n\nThe shipped model learned from {samples} samples of {} projects, and {failures} more could \
         not be made. The XXH3 hash of `model.bin` is `{:016x}`.\n\n{}{GAP}",
        projects.len(),
        xxhash_rust::xxh3::xxh3_64(model),
        section(
            "The samples, each scored over all files by a model that never saw its project",
            &lesson_table(scores)
        ),
    )
}

pub fn lesson_table(scores: &Scores) -> Table {
    detail_table(
        &scores
            .iter()
            .map(|(lesson, report)| (format!("{lesson:?}"), report))
            .collect_vec(),
    )
}

/// `results` starts with the model that lacks nothing.
pub fn ablation(results: &[(&str, Scores)]) -> String {
    let lessons = [
        Lesson::Title,
        Lesson::Tests,
        Lesson::FirstCommit,
        Lesson::Cucumber,
    ];
    let mut table = Table::new(["Without", "Title", "Tests", "First commit", "Cucumber"]);
    let f2 = |scores: &Scores, lesson| scores[&lesson].summary[0].f2.mean;
    let (_, whole) = &results[0];
    for (place, (name, scores)) in results.iter().enumerate() {
        let cell = |lesson| match place {
            0 => format!("{:.3}", f2(scores, lesson)),
            _ => format!("{:+.3}", f2(scores, lesson) - f2(whole, lesson)),
        };
        table.row([(*name).to_owned()].into_iter().chain(lessons.map(cell)));
    }
    format!(
        "{HEADER}\n# What each kind of signal adds\n\nThis is mean F2 over all files, on the mined samples of the projects that are for \
         choosing. Half of them are scored by a small model trained on the other half, and then the reverse, so the \
         first row is below the shipped model's figures.\n\n{}",
        table.render(Format::Markdown)
    )
}

fn details(reports: &[(String, &Report)]) -> String {
    let mut by_project = Table::new(["Known", "F2 by project (tasks)"]);
    for (name, report) in reports {
        let projects = report.projects.iter();
        let figures = projects.map(|project| {
            format!(
                "{} {:.2} ({})",
                project.name, project.summary[0].f2.mean, project.tasks
            )
        });
        by_project.row([name, &{ figures }.join(", ")]);
    }
    section(
        "Precision and recall, how often the best files hold one that changed, and calibration",
        &detail_table(reports),
    ) + GAP
        + &section("By project", &by_project)
}

fn detail_table(reports: &[(String, &Report)]) -> Table {
    let mut table = Table::new([
        "Known",
        "Tasks",
        "F2",
        "Precision",
        "Recall",
        "Top 1",
        "Top 3",
        "Top 10",
        "Largest gap",
    ]);
    for (name, report) in reports {
        let Some(own) = report.of(Predictor::Ranked) else {
            continue;
        };
        let means = [own.f2, own.precision, own.recall].map(|spread| format!("{:.3}", spread.mean));
        let shares = report
            .hits
            .iter()
            .map(|&(_, share)| Some(share))
            .chain([report.calibration.largest_gap()]);
        let shares =
            shares.map(|share| share.map(|share| format!("{share:.2}")).unwrap_or_default());
        table.row(
            [name.clone(), report.scored().to_string()]
                .into_iter()
                .chain(means)
                .chain(shares),
        );
    }
    table
}

fn files(scope: Scope) -> &'static str {
    match scope {
        Scope::App => "application files",
        Scope::All => "all files",
    }
}

fn section(title: &str, table: &Table) -> String {
    scores::section(Format::Markdown, title, table)
}
