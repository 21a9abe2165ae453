//! Cucumber's scenarios as tests. This is the only part of a task that knows Gherkin.

use std::{hash::BuildHasher, sync::Arc};

use anyhow::{Result, bail};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::test::{Entry, Step, Test};
use crate::syntax::gherkin::{self, Feature, Pickle, Scenario, StepKind};

/// Every scenario of a feature, with each step of its own counted as new.
pub fn tests(path: &Arc<str>, feature: &Feature) -> Vec<Test> {
    tests_where(path, feature, |_| true)
}

/// The scenarios with tags that `accepts` takes. Of an outline, only such examples are kept.
pub fn tests_tagged(
    path: &Arc<str>,
    feature: &Feature,
    accepts: impl Fn(&[&str]) -> bool,
) -> Vec<Test> {
    let is_selected = |pickle: &Pickle<'_>| accepts(&pickle.tags);
    let scenarios = feature.scenarios.iter();
    scenarios
        .filter(|scenario| feature.pickles(scenario).any(|pickle| is_selected(&pickle)))
        .map(|scenario| test(path, feature, scenario, is_selected))
        .collect()
}

/// The scenarios that hold one of `lines`. A row of examples selects only itself, and the
/// feature's own line selects everything.
pub fn tests_at(path: &Arc<str>, feature: &Feature, lines: &[u32]) -> Result<Vec<Test>> {
    let holds =
        |scenario: &Scenario, line: &u32| (scenario.first_line..=scenario.last_line).contains(line);
    let is_outside = |line: &&u32| {
        **line != feature.line && !feature.scenarios.iter().any(|own| holds(own, line))
    };
    if let Some(line) = lines.iter().find(is_outside) {
        let starts = feature.scenarios.iter().map(|own| own.line).join(", ");
        bail!(
            "{path}:{line}: this line is in no scenario; scenarios start on these lines: {starts}"
        );
    }
    if lines.contains(&feature.line) {
        return Ok(tests(path, feature));
    }
    let mut selected = Vec::new();
    for scenario in &feature.scenarios {
        let inside = lines
            .iter()
            .filter(|line| holds(scenario, line))
            .collect_vec();
        let rows = scenario.examples.iter().flat_map(|examples| &examples.rows);
        let row_lines = rows.map(|(line, _)| line).collect_vec();
        let is_whole = !inside.iter().all(|line| row_lines.contains(line));
        if !inside.is_empty() {
            let keep = |pickle: &Pickle<'_>| is_whole || lines.contains(&pickle.line);
            selected.push(test(path, feature, scenario, keep));
        }
    }
    Ok(selected)
}

/// Every tag of a feature's scenarios and their examples.
pub fn tags(feature: &Feature) -> impl Iterator<Item = &str> {
    feature.scenarios.iter().flat_map(scenario_tags)
}

fn scenario_tags(scenario: &Scenario) -> impl Iterator<Item = &str> {
    let of_examples = scenario.examples.iter().flat_map(|examples| &examples.tags);
    scenario
        .tags
        .iter()
        .chain(of_examples)
        .map(|tag| tag.as_str())
}

fn tests_where(path: &Arc<str>, feature: &Feature, keep: fn(&Pickle<'_>) -> bool) -> Vec<Test> {
    let scenarios = feature.scenarios.iter();
    scenarios
        .map(|scenario| test(path, feature, scenario, keep))
        .collect()
}

/// `scenario` with the rows of examples that `keep` accepts filled in.
fn test(
    path: &Arc<str>,
    feature: &Feature,
    scenario: &Scenario,
    keep: impl Fn(&Pickle<'_>) -> bool,
) -> Test {
    let pickles = feature.pickles(scenario).filter(keep);
    let steps = pickles.flat_map(|pickle| pickle.steps).unique();
    Test {
        path: path.clone(),
        line: scenario.line,
        name: scenario.name.clone(),
        group: feature.name.clone(),
        tags: scenario_tags(scenario).map(Into::into).collect(),
        steps: steps.map(|own| step(own.into_owned(), scenario)).collect(),
        dropped_steps: Vec::new(),
        is_added: true,
        content: content(feature, scenario),
    }
}

fn step(step: gherkin::Step, scenario: &Scenario) -> Step {
    let is_set_up = step.line < scenario.line;
    Step {
        line: step.line,
        text: step.text,
        cells: step.table.into_iter().flatten().collect(),
        attachment: step.doc_string,
        is_set_up,
        is_check: step.kind == StepKind::Then,
        entry: Entry::Sentence,
        is_new: !is_set_up,
    }
}

/// A scenario changes when its name, tags, steps, examples or background do.
fn content(feature: &Feature, scenario: &Scenario) -> u64 {
    let backgrounds = scenario.backgrounds.iter();
    let steps = backgrounds
        .flat_map(|&index| &feature.backgrounds[index].steps)
        .chain(&scenario.steps)
        .map(|step| (&step.text, &step.table, &step.doc_string));
    let rows = scenario.examples.iter().flat_map(|examples| &examples.rows);
    FxBuildHasher.hash_one((
        &scenario.name,
        &scenario.tags,
        steps.collect_vec(),
        rows.map(|(_, cells)| cells).collect_vec(),
    ))
}
