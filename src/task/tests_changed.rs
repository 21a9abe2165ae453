//! Which scenarios and step definitions a diff adds, changes or removes.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Scenario, Task};
use crate::{
    rails::layout::is_feature,
    repo::{
        git::{Change, Id},
        workspace::Workspace,
    },
    syntax::{
        Facts, Kind,
        gherkin::{self, Feature},
        line_diff::lines_only_in,
        ruby::Role,
    },
};

/// How many pairs of scenarios are compared in search of renamed ones. The rest count as removed and added.
const MAX_COMPARISONS: usize = 100_000;

type Files = Vec<(Arc<str>, Arc<Facts>)>;

/// The feature files that `diff` touches, before and after.
pub(super) fn features_of(workspace: &Workspace, diff: &[Change]) -> Result<[Files; 2]> {
    let side = |id: fn(&Change) -> Option<Id>| {
        read(
            workspace,
            diff.iter()
                .filter(|it| is_feature(&it.path))
                .filter_map(|it| Some((&it.path, id(it)?))),
            Kind::Gherkin,
        )
    };
    Ok([side(|it| it.old)?, side(|it| it.new)?])
}

/// The files in which `diff` adds or changes a scenario.
pub fn files_with_changed_scenarios(
    workspace: &Workspace,
    diff: &[Change],
) -> Result<Vec<Arc<str>>> {
    let [old, new] = features_of(workspace, diff)?;
    Ok(only_in(&written(&new), &written(&old))
        .iter()
        .map(|it| it.path.clone())
        .dedup()
        .collect())
}

/// The scenarios that `diff` adds or changes, and those that it removes. One that only moves is neither.
fn changed_scenarios(
    workspace: &Workspace,
    diff: &[Change],
) -> Result<(Vec<Scenario>, Vec<Scenario>)> {
    let [old, new] = features_of(workspace, diff)?;
    let (old, new) = (written(&old), written(&new));
    let (old_only, new_only) = (only_in(&old, &new), only_in(&new, &old));

    let old_paths: FxHashSet<_> = old.iter().map(|it| it.path).collect();
    let mut removed: BTreeMap<_, _> = old_only
        .iter()
        .map(|it| it.scenario())
        .enumerate()
        .collect();
    let index = |key: for<'a> fn(&Written<'a>) -> &'a str| {
        old_only
            .iter()
            .enumerate()
            .map(|(place, it)| (key(it), place))
            .into_group_map()
    };
    let (by_name, by_path) = (index(|it| &it.scenario.name), index(|it| it.path));
    let (mut changed, mut comparisons) = (Vec::new(), 0..MAX_COMPARISONS);
    for mut scenario in new_only.iter().map(|it| it.scenario()) {
        let left = |places: Option<&Vec<usize>>| {
            places
                .into_iter()
                .flatten()
                .copied()
                .filter(|it| removed.contains_key(it))
                .collect_vec()
        };
        let namesakes = left(by_name.get(&*scenario.name));
        let before = namesakes
            .iter()
            .copied()
            .find(|it| removed[it].path == scenario.path)
            .or_else(|| {
                let neighbours = left(
                    by_path
                        .get(&*scenario.path)
                        .filter(|_| !comparisons.is_empty()),
                );
                let renamed = neighbours
                    .into_iter()
                    .zip(&mut comparisons)
                    .find(|(it, _)| is_renamed(&removed[it], &scenario));
                renamed
                    .map(|(place, _)| place)
                    .into_iter()
                    .chain(namesakes.first().copied())
                    .min()
            });
        match before.and_then(|place| removed.remove(&place)) {
            Some(before) => scenario.compare_with(&before),
            None if !old_paths.contains(&scenario.path) => scenario
                .steps
                .iter_mut()
                .for_each(|step| step.is_new = true),
            None => {}
        }
        changed.push(scenario);
    }
    Ok((changed, removed.into_values().collect()))
}

/// Whether two scenarios share most of their own steps.
fn is_renamed(old: &Scenario, new: &Scenario) -> bool {
    fn own(scenario: &Scenario) -> FxHashSet<&str> {
        scenario
            .steps
            .iter()
            .filter(|step| !step.is_background)
            .map(|step| &*step.gherkin.text)
            .collect()
    }
    let (old, new) = (own(old), own(new));
    2 * old.intersection(&new).count() > old.len().max(new.len())
}

struct Written<'a> {
    path: &'a Arc<str>,
    feature: &'a Feature,
    scenario: &'a gherkin::Scenario,
    /// A hash of all that it says, apart from where.
    content: u64,
}

impl Written<'_> {
    fn scenario(&self) -> Scenario {
        Scenario::new(self.path, self.feature, self.scenario, |_| true)
    }
}

fn written(files: &[(Arc<str>, Arc<Facts>)]) -> Vec<Written<'_>> {
    let mut all = Vec::new();
    for (path, feature) in files
        .iter()
        .filter_map(|(path, facts)| Some((path, facts.feature()?)))
    {
        for scenario in &feature.scenarios {
            let steps = scenario
                .backgrounds
                .iter()
                .flat_map(|&index| &feature.backgrounds[index].steps)
                .chain(&scenario.steps);
            let steps = steps
                .map(|step| (&step.text, &step.table, &step.doc_string))
                .collect_vec();
            let rows = scenario
                .examples
                .iter()
                .flat_map(|it| &it.rows)
                .map(|(_, cells)| cells)
                .collect_vec();
            let content = BuildHasherDefault::<DefaultHasher>::new().hash_one((
                &scenario.name,
                &scenario.tags,
                steps,
                rows,
            ));
            all.push(Written {
                path,
                feature,
                scenario,
                content,
            });
        }
    }
    all
}

fn only_in<'a>(these: &'a [Written<'a>], those: &[Written<'_>]) -> Vec<&'a Written<'a>> {
    let those: FxHashSet<_> = those.iter().map(|it| &it.content).collect();
    these
        .iter()
        .filter(|it| !those.contains(&it.content))
        .collect()
}

fn read<'a>(
    workspace: &Workspace,
    files: impl Iterator<Item = (&'a Arc<str>, Id)>,
    kind: Kind,
) -> Result<Files> {
    let (paths, blobs): (Vec<_>, Vec<_>) =
        files.map(|(path, id)| (path.clone(), (id, kind))).unzip();
    Ok(paths.into_iter().zip(workspace.facts(&blobs)?).collect())
}

impl Task {
    /// Takes the scenarios that any of `diffs` changed, as they stand in the snapshot.
    pub(super) fn find_scenarios(
        &mut self,
        workspace: &Workspace,
        diffs: &[Vec<Change>],
    ) -> Result<()> {
        if let [diff] = diffs {
            (self.scenarios, self.removed) = changed_scenarios(workspace, diff)?;
            return Ok(());
        }
        let mut touched = FxHashSet::default();
        for diff in diffs {
            let [old, new] = features_of(workspace, diff)?;
            let (old, new) = (written(&old), written(&new));
            touched.extend(
                only_in(&new, &old)
                    .iter()
                    .map(|it| (it.path.clone(), it.scenario.name.clone())),
            );
        }
        let paths = touched.iter().map(|(path, _)| path).sorted().dedup();
        let files = read(
            workspace,
            paths.filter_map(|path| Some((path, self.snapshot.get(path)?.id))),
            Kind::Gherkin,
        )?;
        let all = written(&files);
        let kept = all
            .iter()
            .filter(|it| touched.contains(&(it.path.clone(), it.scenario.name.clone())));
        self.scenarios = kept.map(Written::scenario).collect();
        Ok(())
    }

    /// Takes the step definitions, hooks and helpers whose code `diff` adds or changes.
    pub(super) fn find_definitions(
        &mut self,
        workspace: &Workspace,
        diff: &[Change],
    ) -> Result<()> {
        let ruby = || diff.iter().filter(|change| change.path.ends_with(".rb"));
        // One batch, so that every core parses.
        let blobs = ruby().flat_map(|change| [change.old, change.new]).flatten();
        workspace.facts(&blobs.map(|id| (id, Kind::TestRuby)).collect_vec())?;
        let mut sides = Vec::new();
        for side in [|change: &Change| change.old, |change: &Change| change.new] {
            let files: Vec<_> = ruby()
                .filter_map(|change| Some((&change.path, side(change)?)))
                .collect();
            let texts: Vec<_> = files
                .iter()
                .map(|&(_, id)| workspace.repo.text(id))
                .try_collect()?;
            let mut bodies = Vec::new();
            for ((path, facts), text) in read(workspace, files.into_iter(), Kind::TestRuby)?
                .into_iter()
                .zip(&texts)
            {
                let lines = text.lines().map(str::trim).collect_vec();
                for body in facts
                    .ruby()
                    .iter()
                    .flat_map(|ruby| &ruby.bodies)
                    .filter(|body| body.role != Role::Scope)
                {
                    let code = body
                        .lines
                        .clone()
                        .filter_map(|line| lines.get(line as usize - 1));
                    bodies.push((
                        path.clone(),
                        *body.lines.start(),
                        code.filter(|line| !line.is_empty()).join("\n"),
                    ));
                }
            }
            sides.push((texts.join("\n"), bodies));
        }
        let [(old_text, old), (new_text, new)] = &sides[..] else {
            unreachable!("there are two sides")
        };
        let old: FxHashSet<_> = old.iter().map(|(_, _, code)| code).collect();
        self.definitions = new
            .iter()
            .filter(|(_, _, code)| !old.contains(code))
            .map(|(path, line, _)| (path.clone(), *line))
            .collect();
        self.test_lines = [
            lines_only_in(new_text, old_text),
            lines_only_in(old_text, new_text),
        ]
        .concat()
        .into_iter()
        .map(str::to_owned)
        .collect();
        Ok(())
    }
}
