//! The report of `check`: one screen in a terminal, or a short comment on a pull request.

use itertools::Itertools;

use crate::{
    cli::{
        breaks,
        conflicts::tables::{self, age_of, chance, label, owner, place, some},
        output::{self, Format, Table},
        phrases::count,
    },
    conflicts::{Assessment, Conflict, Excerpt, Finding, Merge, Problem, Verdict},
};

/// So that the report fits one screen, even where each row takes two lines.
const MOST_ROWS: usize = 8;
/// Of those, the rows that are no conflict. They must not bury one that is.
const MOST_MILD_ROWS: usize = 5;
/// The columns that a row's files may take, though the first file is always named.
const ROOM_FOR_FILES: usize = 70;
/// How many of the names that break are explained.
const MOST_BREAKS: usize = 3;
const LONGEST_TITLE: usize = 70;
/// How many of a row's files `--lines` shows.
const MOST_FILES_WITH_LINES: usize = 5;

pub struct Report<'a> {
    pub assessment: &'a Assessment,
    /// The place of the task being checked.
    pub task: usize,
    pub with_main: Vec<&'a Conflict>,
    pub findings: Vec<Finding<'a>>,
    main: &'a str,
    shows_all: bool,
}

impl<'a> Report<'a> {
    pub fn new(assessment: &'a Assessment, main: &'a str, shows_all: bool) -> Self {
        Self {
            assessment,
            task: assessment.checked().expect("a check has its task"),
            with_main: assessment.checked_against_main(shows_all),
            findings: assessment.findings(shows_all),
            main: main.strip_prefix("origin/").unwrap_or(main),
            shows_all,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.with_main.is_empty() && !self.breaks_with_main() && self.findings.is_empty()
    }

    fn breaks_with_main(&self) -> bool {
        !self.assessment.checked_breaks_with_main().is_empty()
    }

    /// Exactly one line if there is nothing to report.
    pub fn render(&self, format: Format, shows_lines: bool) -> String {
        if self.is_empty() {
            let sentences = [self.all_clear()].into_iter().chain(self.notes());
            return output::line(format, &sentences.collect_vec().join(" "));
        }
        let headline = output::prose(
            format,
            &format!("{}: {}", self.with_title(self.task), self.summary()),
        );
        let mut text = match format {
            Format::Markdown => format!("### {headline}"),
            _ => headline,
        };
        let (listed, unlisted) = self.findings.split_at(self.rows_listed());
        text += &format!("\n{}", self.table(listed, format).render_narrow(format));
        let most_breaks = if self.shows_all {
            usize::MAX
        } else {
            MOST_BREAKS
        };
        text += &breaks::paragraph(self.assessment.breaks(self.shows_all), most_breaks, format);
        if shows_lines {
            text += &self.clashing_lines(listed, format);
        }
        let more = (!unlisted.is_empty()).then(|| format!("--all lists {} more.", unlisted.len()));
        let notes = more.into_iter().chain(self.notes()).join(" ");
        if !notes.is_empty() {
            text += &format!("\n{}", output::prose(format, &notes));
        }
        text
    }

    /// A task's name, with the number and title of its pull request.
    fn with_title(&self, task: usize) -> String {
        let pull_request = self.assessment.items[task].pull_request.as_ref();
        let name = label(self.assessment, task);
        match pull_request.and_then(|pull_request| pull_request.title.as_ref()) {
            Some(title) => format!("{name} \"{}\"", output::clipped(title, LONGEST_TITLE)),
            None => name,
        }
    }

    fn all_clear(&self) -> String {
        let (subject, main, items) = (
            self.with_title(self.task),
            self.main,
            &self.assessment.items,
        );
        match items.len() - 1 {
            0 if items[self.task].is_idle() => {
                format!("{subject} has no work of its own yet, so there is nothing to check.")
            }
            0 => format!(
                "{subject}: nothing to report against {main}, and there is no other open work."
            ),
            others => format!(
                "{subject}: nothing to report against {main} and {}.",
                count(others, "other task")
            ),
        }
    }

    fn summary(&self) -> String {
        let number = |problem| {
            self.findings
                .iter()
                .filter(|finding| finding.problem == problem)
                .count()
        };
        let conflicts = number(Problem::Conflict) + usize::from(!self.with_main.is_empty());
        let (shared, predicted) = (number(Problem::BothChanged), number(Problem::Predicted));
        let broken = self
            .findings
            .iter()
            .filter(|finding| !finding.pair.breaks.is_empty())
            .count();
        let main = self.breaks_with_main().then(|| self.main.to_owned());
        let broken_with = main
            .into_iter()
            .chain((broken > 0).then(|| count(broken, "task")))
            .join(" and ");
        let parts = [
            Some(if conflicts == 0 {
                "no conflict".to_owned()
            } else {
                count(conflicts, "conflict")
            }),
            (!broken_with.is_empty()).then(|| format!("breaks with {broken_with}")),
            (shared > 0).then(|| format!("files in common with {}", count(shared, "task"))),
            (predicted > 0).then(|| count(predicted, "likely overlap")),
        ];
        parts.iter().flatten().join(", ")
    }

    fn rows_listed(&self) -> usize {
        if self.shows_all {
            return self.findings.len();
        }
        let serious = self
            .findings
            .iter()
            .filter(|finding| finding.problem < Problem::BothChanged);
        let room = MOST_ROWS
            - usize::from(!self.with_main.is_empty())
            - usize::from(self.breaks_with_main());
        (serious.count() + MOST_MILD_ROWS)
            .min(room)
            .min(self.findings.len())
    }

    fn table(&self, listed: &[Finding<'_>], format: Format) -> Table {
        let assessment = self.assessment;
        let mut table = Table::new(["Problem", "With", "Owner", "Age", "Files"]);
        if !self.with_main.is_empty() {
            let files = self
                .with_main
                .iter()
                .map(|conflict| tables::conflict(conflict));
            table.row([
                "conflict",
                self.main,
                "",
                "",
                &self.first_few(files.collect()),
            ]);
        }
        if self.breaks_with_main() {
            let paths = breaks::paths(assessment.checked_breaks_with_main()).into_iter();
            table.row([
                "breaks",
                self.main,
                "",
                "",
                &self.first_few(paths.map(str::to_owned).collect()),
            ]);
        }
        for finding in listed {
            let problem = match finding.problem {
                Problem::Conflict => "conflict".to_owned(),
                Problem::Breaks => "breaks".to_owned(),
                Problem::BothChanged => "both changed".to_owned(),
                Problem::Predicted => format!("likely, {}", chance(finding.pair.probability)),
            };
            let name = match format {
                Format::Markdown => self.with_title(finding.other),
                _ => label(assessment, finding.other),
            };
            let files = finding
                .files
                .iter()
                .map(|file| place(&file.path, &file.lines));
            let broken = breaks::paths(&finding.pair.breaks)
                .into_iter()
                .map(str::to_owned);
            let files = files.chain(broken.filter(|_| finding.problem == Problem::Breaks));
            table.row([
                problem,
                name + &self.remark(finding),
                owner(assessment, finding.other),
                age_of(assessment, finding.other),
                self.first_few(files.collect()),
            ]);
        }
        table
    }

    /// What else the reader should know of the other work.
    fn remark(&self, finding: &Finding<'_>) -> String {
        let is_based_on = |upper: usize, lower: usize| {
            let [upper, lower] = [upper, lower].map(|task| &self.assessment.items[task]);
            let base = upper
                .pull_request
                .as_ref()
                .and_then(|pull_request| pull_request.base.as_ref());
            base.is_some() && base == lower.branch.as_ref()
        };
        let is_stacked = matches!(
            finding.pair.merge,
            Some(Merge::LeftOnRight | Merge::RightOnLeft)
        ) || is_based_on(self.task, finding.other)
            || is_based_on(finding.other, self.task);
        if is_stacked {
            " (same stack)".to_owned()
        } else if self.assessment.has_long_conflicted(finding.other) {
            " (stuck)".to_owned()
        } else {
            String::new()
        }
    }

    fn first_few(&self, files: Vec<String>) -> String {
        let mut used = 0;
        let fitting = files.iter().take_while(|file| {
            used += file.len() + ", ".len();
            self.shows_all || used <= ROOM_FOR_FILES
        });
        let most = fitting.count().max(1);
        some(most, files.into_iter())
    }

    /// What was folded, what could not be predicted, and what was left out.
    fn notes(&self) -> impl Iterator<Item = String> {
        let verdicts = self
            .assessment
            .pairs
            .iter()
            .map(|pair| pair.verdict_shown(self.shows_all));
        let unknown = verdicts
            .filter(|&verdict| verdict == Some(Verdict::Unknown))
            .count();
        let notes = [
            (unknown > 0).then(|| format!("The risk with {} is unknown.", count(unknown, "task"))),
            tables::folded(self.assessment).filter(|_| !self.shows_all),
            self.assessment.left_out.sentence(),
        ];
        notes.into_iter().flatten()
    }

    fn clashing_lines(&self, listed: &[Finding<'_>], format: Format) -> String {
        let items = &self.assessment.items;
        let with_others = listed.iter().map(|finding| {
            let conflicts = finding
                .files
                .iter()
                .filter_map(|file| file.conflict.as_ref());
            (items[finding.other].name.as_str(), conflicts.collect_vec())
        });
        let mut lines = Vec::new();
        for (other, conflicts) in [(self.main, self.with_main.clone())]
            .into_iter()
            .chain(with_others)
        {
            let most = if self.shows_all {
                conflicts.len()
            } else {
                MOST_FILES_WITH_LINES
            };
            for conflict in conflicts.into_iter().take(most) {
                lines.push(String::new());
                lines.extend(both_sides(conflict, [&items[self.task].name, other]));
            }
        }
        // Four spaces make a block of code in Markdown, and nothing within it can end that block.
        let indent = if format == Format::Markdown {
            "    "
        } else {
            ""
        };
        let line = |line: &String| {
            format!("{indent}{}", line.replace(['\n', '\r'], " "))
                .trim_end()
                .to_owned()
                + "\n"
        };
        lines.iter().map(line).collect()
    }
}

fn both_sides(conflict: &Conflict, names: [&str; 2]) -> Vec<String> {
    let path = &conflict.path;
    if conflict.excerpts.is_empty() {
        return vec![format!(
            "{path}: {} and {} disagree about the whole file, or about where it belongs",
            names[0], names[1]
        )];
    }
    let mut lines = Vec::new();
    for (excerpt, name) in conflict
        .excerpts
        .iter()
        .flat_map(|sides| sides.iter().zip(names))
    {
        let Excerpt {
            first_line,
            length,
            text,
        } = excerpt;
        lines.push(format!("{path}:{first_line} in {name}"));
        lines.extend(text.iter().map(|line| format!("  | {line}")));
        match length - text.len() {
            0 if text.is_empty() => lines.push("  (no lines)".to_owned()),
            0 => {}
            more => lines.push(format!("  ({})", count(more, "more line"))),
        }
    }
    let more = conflict.lines.len() - conflict.excerpts.len();
    lines
        .extend((more > 0).then(|| format!("{path} has {} that clash", count(more, "more place"))));
    lines
}
