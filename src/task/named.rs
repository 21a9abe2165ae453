//! Tasks that have changed nothing yet: scenarios named by file, line or tag, Gherkin text, and tickets.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;

use super::{Known, Resolver, Scenario, Task};
use crate::{
    base::{
        diagnostic::{Diagnostic, DiagnosticKind, Problem},
        spelling::nearest,
    },
    rails::layout::{Area, Layout},
    repo::snapshot::Tip,
    syntax::{
        Facts, Kind,
        gherkin::{self, Feature, TagExpression},
    },
};

/// The repository as it stands, which all such tasks share.
pub struct Present {
    blank: Task,
    features: Vec<(Arc<str>, Arc<Facts>)>,
}

impl Present {
    fn features(&self) -> impl Iterator<Item = (&Arc<str>, &Feature)> {
        self.features
            .iter()
            .filter_map(|(path, facts)| Some((path, facts.feature()?)))
    }

    fn task(&self, scenarios: Vec<Scenario>, why_empty: impl FnOnce() -> Diagnostic) -> Task {
        let diagnostics = Vec::from_iter(scenarios.is_empty().then(why_empty));
        Task {
            scenarios,
            diagnostics,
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
        let tip = workspace.at(self.base.as_deref());
        let Tip {
            snapshot,
            commit: base,
            ..
        } = if self.base.is_some() {
            tip.context("--base")?
        } else {
            tip?
        };
        let layout = Layout::of(workspace, &snapshot)?;
        let is_feature =
            |path: &str| layout.area(path) == Area::Feature && !layout.is_ignored(path);
        let entries = snapshot
            .entries()
            .iter()
            .filter(|entry| entry.is_regular && is_feature(&entry.path));
        let (paths, blobs): (Vec<_>, Vec<_>) = entries
            .map(|entry| (entry.path.clone(), (entry.id, Kind::Gherkin)))
            .unzip();
        let features = paths.into_iter().zip(workspace.facts(&blobs)?).collect();
        let blank = Task {
            snapshot,
            layout,
            base,
            known: Known::Scenarios,
            ..Task::default()
        };
        Ok(self.present.get_or_init(|| Present { blank, features }))
    }

    /// The scenarios of a feature file, of `file:line:line`, or of a folder. `None` if there is no such place.
    pub(super) fn in_files(&self, typed: &str) -> Result<Option<Task>> {
        let present = self.present()?;
        let (place, lines) = match typed.split_once(".feature:") {
            Some((stem, lines)) => (
                format!("{stem}.feature"),
                lines
                    .split(':')
                    .filter_map(|line| line.parse::<u32>().ok())
                    .collect(),
            ),
            None => (typed.to_owned(), Vec::new()),
        };
        let [near, from_top] = self.workspace.readings(&place);
        let mut files = self.features_within(&near)?;
        if files.is_empty() {
            files = self.features_within(&from_top)?;
        }
        if files.is_empty() {
            return Ok(None);
        }

        let mut scenarios = Vec::new();
        for (path, feature) in files
            .iter()
            .filter_map(|(path, facts)| Some((path, facts.feature()?)))
        {
            let spans = |scenario: &gherkin::Scenario, line| {
                (scenario.first_line..=scenario.last_line).contains(line)
            };
            if let Some(line) = lines.iter().find(|&line| {
                *line != feature.line && !feature.scenarios.iter().any(|it| spans(it, line))
            }) {
                let starts = feature.scenarios.iter().map(|it| it.line).join(", ");
                bail!(
                    "{path}:{line}: this line is in no scenario; scenarios start on these lines: {starts}"
                );
            }
            for scenario in &feature.scenarios {
                let inside = lines
                    .iter()
                    .filter(|line| spans(scenario, line))
                    .collect_vec();
                let is_row = |line: &&u32| {
                    scenario
                        .examples
                        .iter()
                        .flat_map(|it| &it.rows)
                        .any(|(row, _)| row == *line)
                };
                let is_whole =
                    lines.is_empty() || lines.contains(&feature.line) || !inside.iter().all(is_row);
                if is_whole || !inside.is_empty() {
                    scenarios.push(Scenario::new(path, feature, scenario, |pickle| {
                        is_whole || lines.contains(&pickle.line)
                    }));
                }
            }
        }
        let why_empty = || {
            Diagnostic::new(
                DiagnosticKind::NoScenarios,
                "there is no scenario here; write one",
            )
            .in_file(place)
        };
        Ok(Some(present.task(scenarios, why_empty).drawn_from(&files)))
    }

    /// The feature files at or under `place`, and those that links there lead to.
    fn features_within(&self, place: &str) -> Result<Vec<(Arc<str>, Arc<Facts>)>> {
        let Present {
            blank: Task { snapshot, .. },
            features,
        } = self.present()?;
        let holds = |place: &str, path: &str| {
            path.strip_prefix(place)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let mut links = snapshot
            .entries()
            .iter()
            .filter(|it| it.is_link)
            .map(|it| &*it.path)
            .collect_vec();
        let (mut places, mut pending) = (Vec::new(), vec![place]);
        while let Some(next) = pending.pop() {
            if let Some(real) = snapshot.follow(&self.workspace.repo, next)? {
                pending.extend(links.extract_if(.., |link| holds(&real, link)));
                places.push(real);
            }
        }
        Ok(features
            .iter()
            .filter(|(path, _)| places.iter().any(|it| holds(it, path)))
            .cloned()
            .collect())
    }

    pub(super) fn no_such_feature(&self, typed: &str) -> anyhow::Error {
        let similar = self
            .present()
            .ok()
            .and_then(|present| nearest(typed, present.features().map(|(path, _)| &**path)));
        let advice = similar.map_or("the repository has none".to_owned(), |path| {
            format!("did you mean {path}?")
        });
        anyhow!("there is no feature file {typed}; {advice}")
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
        let mut scenarios = Vec::new();
        for (path, feature) in present.features() {
            let is_selected = |pickle: &gherkin::Pickle<'_>| accepts(&pickle.tags);
            let selected = feature
                .scenarios
                .iter()
                .filter(|it| feature.pickles(it).any(|pickle| is_selected(&pickle)));
            scenarios.extend(
                selected.map(|scenario| Scenario::new(path, feature, scenario, is_selected)),
            );
        }
        let why_empty = || {
            let similar = nearest(name, self.tags().unwrap_or_default());
            let advice = similar.map_or("no scenario has a tag".to_owned(), |tag| {
                format!("the nearest tag is {tag}")
            });
            Diagnostic::new(
                DiagnosticKind::NoSuchTag,
                format!("no scenario matches {name}; {advice}"),
            )
        };
        Ok(Task {
            name: name.to_owned(),
            ..present
                .task(scenarios, why_empty)
                .drawn_from(&present.features)
        })
    }

    /// Every tag that some scenario has, in order.
    pub fn tags(&self) -> Result<Vec<&str>> {
        let scenarios = self
            .present()?
            .features()
            .flat_map(|(_, feature)| &feature.scenarios);
        let tags = scenarios.flat_map(|it| {
            it.tags
                .iter()
                .chain(it.examples.iter().flat_map(|examples| &examples.tags))
        });
        Ok(tags
            .map(|tag| tag.as_str())
            .sorted_unstable()
            .dedup()
            .collect())
    }

    /// A task given as the text of features.
    pub fn gherkin(&self, name: &str, texts: &[String]) -> Result<Task> {
        let (mut scenarios, mut problems) = (Vec::new(), Vec::new());
        for feature in texts.iter().map(|text| gherkin::parse(text)) {
            let located = |it: &Problem| {
                Diagnostic::new(DiagnosticKind::Syntax, &it.message)
                    .at(format!("the Gherkin of {name}"), it.line)
            };
            problems.extend(feature.problems.iter().map(located));
            problems.extend(feature.cut_short.as_ref().map(|it| Diagnostic {
                kind: DiagnosticKind::Incomplete,
                ..located(it)
            }));
            scenarios.extend(
                feature
                    .scenarios
                    .iter()
                    .map(|it| Scenario::new(&name.into(), &feature, it, |_| true)),
            );
        }
        let mut task = self.planned(name, scenarios)?;
        task.diagnostics.extend(problems);
        Ok(task)
    }

    /// A task whose scenarios come from elsewhere. A feature whose title the repository has stands for that file.
    pub fn planned(&self, name: &str, mut scenarios: Vec<Scenario>) -> Result<Task> {
        let present = self.present()?;
        for group in scenarios.chunk_by_mut(|a, b| a.feature_name == b.feature_name) {
            let title = &group[0].feature_name;
            let shared = |other: &Feature| {
                other
                    .scenarios
                    .iter()
                    .filter(|it| group.iter().any(|own| own.name == it.name))
                    .count()
            };
            let namesakes = present
                .features()
                .filter(|(_, other)| !title.is_empty() && other.name.eq_ignore_ascii_case(title));
            let existing = namesakes.max_by_key(|(_, other)| shared(other));
            for scenario in group {
                scenario.path = existing.map_or_else(|| name.into(), |(path, _)| path.clone());
                (scenario.is_added, scenario.dropped) = (true, Vec::new());
                scenario
                    .steps
                    .iter_mut()
                    .for_each(|step| step.is_new = existing.is_none() || !step.is_background);
                let before = existing.and_then(|(path, old)| {
                    Some(Scenario::new(
                        path,
                        old,
                        old.scenarios.iter().find(|it| it.name == scenario.name)?,
                        |_| true,
                    ))
                });
                before.inspect(|before| scenario.compare_with(before));
            }
        }
        let why_empty = || {
            Diagnostic::new(
                DiagnosticKind::NoScenarios,
                "its Gherkin has no scenario; write one, or give the words as `text`",
            )
        };
        Ok(Task {
            name: name.to_owned(),
            ..present.task(scenarios, why_empty)
        })
    }

    /// A task that has only a title and a description.
    pub fn ticket(&self, name: &str, text: &str) -> Result<Task> {
        let mut task = Task {
            name: name.to_owned(),
            ..self.present()?.blank.clone()
        };
        task.describe(text)?;
        Ok(task)
    }
}
