//! The pages of `evaluation/` that training writes.

use itertools::Itertools;

use crate::{
    cli::{
        output::{Format, Table},
        scores::{self, section},
    },
    predict::signals::Topic,
    study::{
        evaluate::{Predictor, Report, merges::MergeReport, sprints::SprintReport},
        train::{HeldOut, Set},
    },
    task::Scope,
};

const HEADER: &str = "<!-- Written by `taiti train`; see README.md in this folder. -->";

const ROWS: [(&str, &str, Set, Scope); 11] = [
    (
        "Conflict study",
        "tests, application files",
        Set::Study,
        Scope::App,
    ),
    (
        "Conflict study",
        "scenarios alone",
        Set::StudyScenarios,
        Scope::App,
    ),
    (
        "Conflict study",
        "tests, history withheld",
        Set::StudyNoHistory,
        Scope::App,
    ),
    ("Conflict study", "tests, all files", Set::Study, Scope::All),
    (
        "The paper's 60",
        "the paper's protocol",
        Set::Paper,
        Scope::App,
    ),
    (
        "The paper's 60",
        "tests, net changes",
        Set::PaperRealUse,
        Scope::App,
    ),
    (
        "Sprints",
        "Gherkin at the sprint's base, application files",
        Set::StudySprint,
        Scope::App,
    ),
    (
        "Sprints",
        "Gherkin at the sprint's base, all files",
        Set::StudySprint,
        Scope::All,
    ),
    (
        "Recent",
        "tests, application files",
        Set::Recent,
        Scope::App,
    ),
    ("Recent", "tests, all files", Set::Recent, Scope::All),
    (
        "Recent",
        "commit subjects as a ticket, all files",
        Set::RecentTicket,
        Scope::All,
    ),
];

pub fn files(held_out: &HeldOut, lessons: usize, projects: usize) -> String {
    let mut scores = Table::new([
        "Tasks",
        "Known",
        "Scored",
        "Precision",
        "Recall",
        "F2",
        "Every file",
        "Random",
        "20 changed lately",
    ]);
    let mut ranks = Table::new([
        "Tasks",
        "Known",
        "Top 1",
        "Top 3",
        "Top 10",
        "Largest gap in a tenth",
    ]);
    let mut by_project = Table::new(["Tasks", "Known", "F2 by project (tasks)"]);
    for (tasks, known, set, scope) in ROWS {
        let Some(all) = held_out.tasks[scope as usize].get(&set) else {
            continue;
        };
        let with_tests = all.iter().filter(|it| it.has_tests).cloned().collect_vec();
        let subset = (set == Set::StudyScenarios)
            .then_some(("scenarios alone, tasks that have one", &with_tests));
        for (known, all) in [(known, all)].into_iter().chain(subset) {
            let report = Report::new(all, |_| false);
            let (own, head) = (&report.summary[0], [tasks.to_owned(), known.to_owned()]);
            let baselines = Predictor::BASELINES
                .into_iter()
                .filter_map(|it| Some(report.of(it)?.f2));
            let figures = [own.precision, own.recall, own.f2]
                .into_iter()
                .chain(baselines)
                .map(|it| format!("{:.3}", it.mean));
            scores.row(
                head.iter()
                    .cloned()
                    .chain([(all.len() - report.counts.nothing_in_scope).to_string()])
                    .chain(figures),
            );
            let gap = report
                .calibration
                .points()
                .map(|(said, happened)| (said - happened).abs())
                .fold(0.0, f64::max);
            let figures = report
                .hits
                .iter()
                .map(|it| it.1)
                .chain([gap])
                .map(|it| format!("{it:.2}"));
            ranks.row(head.iter().cloned().chain(figures));
            let projects = report
                .projects
                .iter()
                .map(|it| format!("{} {:.2} ({})", it.name, it.summary[0].f2.mean, it.tasks))
                .join(", ");
            by_project.row(head.into_iter().chain([projects]));
        }
    }
    format!(
        "{HEADER}\n# The ranked method, leaving one project out\n\nThe shipped model learned from {lessons} tasks of {projects} projects. \
         Each task below is scored by a model that never saw its project.\n\n{}{}\
         The gap is between the mean probability and the share of files that changed, in tenths of the range with at least 100 files.\n\n\
         ![Conflict study](conflict-study.svg)\n\n![Recent tasks](recent.svg)\n\n{}",
        section(
            Format::Markdown,
            "Means over tasks, with the F2 of each baseline",
            &scores
        ),
        section(
            Format::Markdown,
            "How often the best files hold one that changed, and calibration",
            &ranks
        ),
        section(Format::Markdown, "By project", &by_project),
    )
}

pub fn pairs(held_out: &HeldOut) -> String {
    let sprints = |scope: Scope, title| {
        let reports = SprintReport::by_project(&held_out.sprints[scope as usize]);
        section(Format::Markdown, title, &scores::sprint_table(&reports))
    };
    format!(
        "{HEADER}\n# Conflicts and plans, leaving one project out\n\n{}{}{}",
        sprints(Scope::App, "Sprints, application files"),
        sprints(Scope::All, "Sprints, all files"),
        section(
            Format::Markdown,
            "Real merges, predicted from the tests of both sides",
            &scores::merge_table(&MergeReport::new(&held_out.merges))
        ),
    )
}

/// `results` starts with the model that lacks nothing.
pub fn ablation(results: &[(Option<Topic>, f64)]) -> String {
    let mut table = Table::new(["Without", "F2", "Change"]);
    for (topic, f2) in results {
        table.row([
            topic.map_or("nothing".to_owned(), |it| format!("{it:?}")),
            format!("{f2:.3}"),
            format!("{:+.3}", f2 - results[0].1),
        ]);
    }
    format!(
        "{HEADER}\n# What each kind of signal adds\n\nMean F2 on the conflict study's application files. Half of the projects are scored by a smaller \
         model trained on the other half, and then the reverse, so the first row is below the figure in [ranked.md](ranked.md).\n\n{}",
        table.render(Format::Markdown)
    )
}
