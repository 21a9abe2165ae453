//! The code behind tests that a diff adds or changes: step definitions, hooks, helpers and set-up.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::{
    repo::{
        git::{Change, Id},
        workspace::Workspace,
    },
    syntax::{Kind, line_diff::lines_only_in, ruby::Role},
};

/// Where a step definition, hook, helper or set-up block starts.
#[derive(Clone)]
pub struct Definition {
    pub path: Arc<str>,
    pub line: u32,
}

/// The definitions whose code `diff` adds or changes, and the lines that it adds or removes.
pub fn changed(workspace: &Workspace, diff: &[Change]) -> Result<(Vec<Definition>, Vec<String>)> {
    let ruby = || diff.iter().filter(|change| change.path.ends_with(".rb"));
    // Both sides are asked for in one batch, so that every core parses.
    let blobs = ruby().flat_map(|change| [change.old, change.new]).flatten();
    workspace.facts(&blobs.map(|id| (id, Kind::TestRuby)).collect_vec())?;
    let (old_text, old) = read(
        workspace,
        ruby().filter_map(|change| Some((&change.path, change.old?))),
    )?;
    let (new_text, new) = read(
        workspace,
        ruby().filter_map(|change| Some((&change.path, change.new?))),
    )?;
    let old: FxHashSet<_> = old.into_iter().map(|(_, code)| code).collect();
    let changed = new.into_iter().filter(|(_, code)| !old.contains(code));
    let lines = [
        lines_only_in(&new_text, &old_text),
        lines_only_in(&old_text, &new_text),
    ]
    .concat();
    Ok((
        changed.map(|(definition, _)| definition).collect(),
        lines.into_iter().map(str::to_owned).collect(),
    ))
}

/// Each definition of `files` with its code, which has no indentation or blank lines.
fn read<'a>(
    workspace: &Workspace,
    files: impl Iterator<Item = (&'a Arc<str>, Id)>,
) -> Result<(String, Vec<(Definition, String)>)> {
    let (mut definitions, mut texts) = (Vec::new(), Vec::new());
    for (path, id) in files {
        let facts = workspace.facts(&[(id, Kind::TestRuby)])?;
        // A file that cannot be read has no bodies either, and its facts say why.
        let text = workspace.repo.text(id)?.unwrap_or_default();
        let lines = text.lines().map(str::trim).collect_vec();
        let bodies = facts[0].ruby().into_iter().flat_map(|ruby| &ruby.bodies);
        for body in bodies.filter(|body| body.role != Role::Scope) {
            let code = body
                .lines
                .clone()
                .filter_map(|line| lines.get(line as usize - 1));
            let definition = Definition {
                path: path.clone(),
                line: *body.lines.start(),
            };
            definitions.push((definition, code.filter(|line| !line.is_empty()).join("\n")));
        }
        texts.push(text);
    }
    Ok((texts.join("\n"), definitions))
}
