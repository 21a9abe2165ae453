//! Gathers tasks from arguments, tags, branches, work trees and a backlog.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use globset::Glob;
use itertools::Itertools;

use super::{Item, backlog, branches, check_count, names};
use crate::{
    base::{
        diagnostic::{Diagnostic, DiagnosticKind},
        spelling::nearest,
    },
    task::Resolver,
};

#[derive(Default)]
pub struct Inputs {
    pub tasks: Vec<String>,
    pub tags: Vec<String>,
    pub backlog: Option<PathBuf>,
    pub branches: bool,
    pub work_trees: bool,
    /// A branch is stale when its last commit is this much older than the main branch's.
    pub stale_days: u32,
}

impl Inputs {
    /// The tasks that are not done, in the order given, with names and precedence checked.
    pub fn gather(
        &self,
        resolver: &Resolver<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Item>> {
        check_count(self.tasks.len())?;
        let mut items = self.backlog.as_ref().map_or(Ok(Vec::new()), |path| {
            backlog::read(path, resolver, diagnostics)
        })?;
        for typed in &self.tasks {
            items.push(Item::new(
                typed,
                "--task",
                Ok(resolver
                    .task(typed)
                    .with_context(|| format!("--task {typed}"))?),
            ));
        }
        for pattern in &self.tags {
            let glob = Glob::new(&format!("@{}", pattern.trim().trim_start_matches('@')))
                .context("--tags")?
                .compile_matcher();
            let tags = resolver.tags()?;
            let matching = tags
                .iter()
                .filter(|tag| glob.is_match(tag))
                .sorted_by_key(|tag| (tag.len(), **tag))
                .collect_vec();
            if matching.is_empty() {
                let advice = nearest(pattern, tags)
                    .map_or("no scenario has a tag".to_owned(), |tag| {
                        format!("the nearest is {tag}")
                    });
                bail!("--tags {pattern}: no tag matches; {advice}");
            }
            check_count(matching.len())?;
            for tag in matching {
                add_once(
                    &mut items,
                    Item::new(tag, "--tags", Ok(resolver.with_tag(tag)?)),
                );
            }
        }
        if self.work_trees {
            branches::add_work_trees(&mut items, resolver)?;
        }
        if self.branches {
            branches::add(&mut items, resolver, self.stale_days, diagnostics)?;
        }
        backlog::join_branches(&mut items);
        check_count(items.len())?;
        names::respell_after(&mut items);
        names::check(&items)?;
        for (item, task) in items
            .iter()
            .filter_map(|item| Some((item, item.task.as_ref().ok()?)))
        {
            if let Some(diagnostic) = task
                .diagnostics
                .iter()
                .find(|it| it.kind == DiagnosticKind::NoSuchTag)
            {
                bail!("{}: {diagnostic}", item.place);
            }
        }
        Ok(items)
    }
}

fn add_once(items: &mut Vec<Item>, item: Item) {
    if items.iter().all(|it| it.name != item.name) {
        items.push(item);
    }
}
