//! Tasks that have changed nothing yet: tests named by file, line or tag, Gherkin text, and tickets.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;

use super::{Known, Resolver, Task, Test, TestFile, cucumber};
use crate::{
    base::{
        diagnostic::{Diagnostic, DiagnosticKind, Problem},
        spelling::nearest,
    },
    rails::layout::{Area, Layout, holds_examples, is_feature},
    repo::git,
    syntax::gherkin::{self, Feature, TagExpression},
};

/// The repository as it stands, which all such tasks share.
pub struct Present {
    /// A task of which nothing is known.
    blank: Task,
    features: Vec<TestFile>,
}

impl Present {
    fn features(&self) -> impl Iterator<Item = (&Arc<str>, &Feature)> {
        let files = self.features.iter();
        files.filter_map(|file| Some((&file.path, file.facts.feature()?)))
    }

    fn task(&self, name: &str, tests: Vec<Test>, why_empty: impl FnOnce() -> Diagnostic) -> Task {
        Task {
            name: name.to_owned(),
            diagnostics: Vec::from_iter(tests.is_empty().then(why_empty)),
            tests,
            ..self.blank.clone()
        }
    }
}

impl Resolver<'_> {
    fn present(&self) -> Result<&Present> {
        if let Some(present) = self.present.get() {
            return Ok(present);
        }
        let workspace = self.workspace;
        let tip = match &self.base {
            Some(base) => workspace.at(Some(base)).context("--base")?,
            None => workspace.at(None)?,
        };
        let layout = Layout::of(workspace, &tip.snapshot)?;
        let features = tip.snapshot.entries().iter().filter(|entry| {
            entry.is_regular
                && layout.area(&entry.path) == Area::Feature
                && !layout.is_ignored(&entry.path)
        });
        let features =
            TestFile::read_all(workspace, features.map(|entry| (&entry.path, entry.id)))?;
        let blank = Task {
            snapshot: tip.snapshot,
            layout,
            base: tip.commit,
            known: Known::Scenarios,
            ..Task::default()
        };
        Ok(self.present.get_or_init(|| Present { blank, features }))
    }

    /// The tests of a file, of `file:line:line`, or of a folder. `None` if there is no such place.
    pub(super) fn in_files(&self, typed: &str) -> Result<Option<Task>> {
        let (place, lines) = split_lines(typed)?;
        let [near, from_top] = self.workspace.readings(place);
        let mut files = self.test_files_within(&near)?;
        if files.is_empty() {
            files = self.test_files_within(&from_top)?;
        }
        if files.is_empty() {
            return Ok(None);
        }
        let mut tests = Vec::new();
        for file in &files {
            tests.extend(file.tests_at(&lines)?);
        }
        let why_empty = || {
            Diagnostic::new(
                DiagnosticKind::NoScenarios,
                "there is no test here; write one",
            )
            .in_file(place)
        };
        let mut task = self.present()?.task(typed, tests, why_empty);
        task.note_unread(&files);
        Ok(Some(task))
    }

    /// The files of tests at or under `place`, and those that links there lead to.
    fn test_files_within(&self, place: &str) -> Result<Vec<TestFile>> {
        let Present { blank, features } = self.present()?;
        let holds = |place: &str, path: &str| {
            path.strip_prefix(place)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let links = blank
            .snapshot
            .entries()
            .iter()
            .filter(|entry| entry.is_link);
        let mut links = links.map(|entry| &*entry.path).collect_vec();
        let (mut places, mut pending) = (Vec::new(), vec![place]);
        while let Some(next) = pending.pop() {
            if let Some(real) = blank.snapshot.follow(&self.workspace.repo, next)? {
                pending.extend(links.extract_if(.., |link| holds(&real, link)));
                places.push(real);
            }
        }
        let is_within = |path: &str| places.iter().any(|place| holds(place, path));
        let mut files = features
            .iter()
            .filter(|file| is_within(&file.path))
            .cloned()
            .collect_vec();
        let examples = example_files(blank).filter(|entry| is_within(&entry.path));
        files.extend(TestFile::read_all(
            self.workspace,
            examples.map(|entry| (&entry.path, entry.id)),
        )?);
        Ok(files)
    }

    pub(super) fn no_such_file(&self, typed: &str) -> anyhow::Error {
        let present = self.present().ok();
        let similar = present.and_then(|present| {
            let features = present.features.iter().map(|file| &*file.path);
            nearest(
                typed,
                features.chain(example_files(&present.blank).map(|entry| &*entry.path)),
            )
        });
        let advice = similar.map_or("the repository has none".to_owned(), |path| {
            format!("did you mean {path}?")
        });
        let kind = if typed.contains(".feature") {
            "feature file"
        } else {
            "file of tests"
        };
        anyhow!("there is no {kind} {typed}; {advice}")
    }

    /// The scenarios that a Cucumber tag expression selects.
    pub(super) fn tagged(&self, typed: &str) -> Result<Task> {
        let expression = TagExpression::parse(typed)?;
        self.selected(typed, |tags| expression.matches(tags))
    }

    /// The scenarios with one tag, which may hold characters that mean something in an expression.
    pub fn with_tag(&self, tag: &str) -> Result<Task> {
        self.selected(tag, |tags| tags.contains(&tag))
    }

    fn selected(&self, name: &str, accepts: impl Fn(&[&str]) -> bool) -> Result<Task> {
        let present = self.present()?;
        let features = present.features();
        let tests =
            features.flat_map(|(path, feature)| cucumber::tests_tagged(path, feature, &accepts));
        let why_empty = || {
            let advice = match nearest(name, self.tags().unwrap_or_default()) {
                Some(tag) => format!("the nearest tag is {tag}"),
                None => "no scenario has a tag".to_owned(),
            };
            Diagnostic::new(
                DiagnosticKind::NoSuchTag,
                format!("no scenario matches {name}; {advice}"),
            )
        };
        let mut task = present.task(name, tests.collect(), why_empty);
        task.note_unread(&present.features);
        Ok(task)
    }

    /// Every tag that some scenario has, in order.
    pub fn tags(&self) -> Result<Vec<&str>> {
        let tags = self
            .present()?
            .features()
            .flat_map(|(_, feature)| cucumber::tags(feature));
        Ok(tags.sorted_unstable().dedup().collect())
    }

    /// A task given as the text of features.
    pub fn gherkin(&self, name: &str, texts: &[String]) -> Result<Task> {
        let located = |kind, problem: &Problem| {
            Diagnostic::new(kind, &problem.message)
                .at(format!("the Gherkin of {name}"), problem.line)
        };
        let (mut tests, mut diagnostics) = (Vec::new(), Vec::new());
        for feature in texts.iter().map(|text| gherkin::parse(text)) {
            let (problems, cut_short) = (feature.problems.iter(), feature.cut_short.iter());
            diagnostics.extend(problems.map(|problem| located(DiagnosticKind::Syntax, problem)));
            diagnostics
                .extend(cut_short.map(|problem| located(DiagnosticKind::Incomplete, problem)));
            tests.extend(cucumber::tests(&name.into(), &feature));
        }
        let mut task = self.planned(name, tests)?;
        task.diagnostics.extend(diagnostics);
        Ok(task)
    }

    /// A task whose scenarios come from elsewhere. A feature whose title the repository has stands
    /// for that file, and a scenario whose name that file has is an edit of it.
    pub fn planned(&self, name: &str, mut tests: Vec<Test>) -> Result<Task> {
        let present = self.present()?;
        for group in tests.chunk_by_mut(|one, other| one.group == other.group) {
            let title = &group[0].group;
            let namesakes = present.features().filter(|(_, feature)| {
                !title.is_empty() && feature.name.eq_ignore_ascii_case(title)
            });
            let is_in_group = |old: &&Test| group.iter().any(|test| test.name == old.name);
            let existing = namesakes
                .map(|(path, feature)| (path, cucumber::tests(path, feature)))
                .max_by_key(|(_, old)| old.iter().filter(is_in_group).count());
            for test in group {
                (test.is_added, test.dropped_steps) = (true, Vec::new());
                for step in &mut test.steps {
                    step.is_new = existing.is_none() || !step.is_set_up;
                }
                let Some((path, old)) = &existing else {
                    test.path = name.into();
                    continue;
                };
                test.path = Arc::clone(path);
                if let Some(before) = old.iter().find(|old| old.name == test.name) {
                    test.compare_with(before);
                }
            }
        }
        let why_empty = || {
            let message = "its Gherkin has no scenario; write one, or give the words as `text`";
            Diagnostic::new(DiagnosticKind::NoScenarios, message)
        };
        Ok(present.task(name, tests, why_empty))
    }

    /// A task of which nothing is known yet.
    pub fn blank(&self) -> Result<Task> {
        Ok(self.present()?.blank.clone())
    }

    /// A task that has only a title and a description.
    pub fn ticket(&self, name: &str, text: &str) -> Result<Task> {
        let mut task = Task {
            name: name.to_owned(),
            ..self.blank()?
        };
        task.describe(text)?;
        Ok(task)
    }
}

/// The files of RSpec and Minitest.
fn example_files(task: &Task) -> impl Iterator<Item = &git::Entry> {
    task.snapshot.entries().iter().filter(|entry| {
        entry.is_regular
            && holds_examples(&entry.path)
            && task.layout.is_test(&entry.path)
            && !task.layout.is_ignored(&entry.path)
    })
}

/// Whether the user typed a file of tests, with or without lines.
pub(super) fn names_test_file(typed: &str) -> bool {
    end_of_test_file(typed).is_some()
}

fn end_of_test_file(typed: &str) -> Option<usize> {
    let mut ends = typed
        .match_indices(':')
        .map(|(colon, _)| colon)
        .chain([typed.len()]);
    ends.find(|&end| is_feature(&typed[..end]) || holds_examples(&typed[..end]))
}

/// Splits `FILE:LINE:LINE` into the file and its lines.
fn split_lines(typed: &str) -> Result<(&str, Vec<u32>)> {
    let Some(end) = end_of_test_file(typed) else {
        return Ok((typed, Vec::new()));
    };
    let (path, lines) = typed.split_at(end);
    let number = |line: &str| {
        line.trim().parse().with_context(|| {
            format!(
                "{path}: `{line}` is not a line number; name lines one by one, as in {path}:12:20"
            )
        })
    };
    // Editors and compilers end a place with a colon.
    let lines = lines.split(':').filter(|line| !line.is_empty());
    Ok((path, lines.map(number).try_collect()?))
}
