//! The code behind tests that a diff adds or changes: step definitions, hooks, helpers and set-up.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::edits::text_of;
use crate::{
    rails::layout::{Area, Layout},
    repo::{
        git::{Change, Id},
        workspace::Workspace,
    },
    syntax::{
        Kind,
        ruby::{Body, Role},
    },
};

/// Where a step definition, hook, helper or set-up block starts.
#[derive(Clone)]
pub struct Definition {
    pub path: Arc<str>,
    pub line: u32,
}

/// The definitions whose code `diff` adds or changes. One that only moves is not changed.
pub fn changed(workspace: &Workspace, layout: &Layout, diff: &[Change]) -> Result<Vec<Definition>> {
    let kind = |change: &Change| match layout.area(&change.path) {
        Area::Steps | Area::TestSupport => Some(Kind::TestRuby),
        Area::Test if change.path.ends_with(".rb") => Some(Kind::Examples),
        _ => None,
    };
    let ruby = diff
        .iter()
        .filter_map(|change| Some((change, kind(change)?)))
        .collect_vec();
    let side = |id_of: fn(&Change) -> Option<Id>| {
        let files = ruby
            .iter()
            .filter_map(|&(change, kind)| Some((&change.path, (id_of(change)?, kind))));
        read(workspace, files.collect())
    };
    let (old, new) = rayon::join(|| side(|change| change.old), || side(|change| change.new));
    let old: FxHashSet<_> = old?.into_iter().map(|(_, code)| code).collect();
    let changed = new?.into_iter().filter(|(_, code)| !old.contains(code));
    Ok(changed.map(|(definition, _)| definition).collect())
}

/// Each definition of `files` with its code, which has no indentation or blank lines.
fn read(
    workspace: &Workspace,
    files: Vec<(&Arc<str>, (Id, Kind))>,
) -> Result<Vec<(Definition, String)>> {
    let is_definition = |body: &&Body| {
        !matches!(body.role, Role::Scope | Role::Group { .. }) && body.example_title().is_none()
    };
    let facts = workspace.facts(&files.iter().map(|(_, blob)| *blob).collect_vec())?;
    let mut definitions = Vec::new();
    for ((path, (id, _)), facts) in files.into_iter().zip(facts) {
        let text = text_of(workspace, Some(id))?.unwrap_or_default();
        let lines = text.lines().map(str::trim).collect_vec();
        for body in facts
            .ruby()
            .into_iter()
            .flat_map(|ruby| &ruby.bodies)
            .filter(is_definition)
        {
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
    }
    Ok(definitions)
}
