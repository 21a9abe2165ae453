//! Gathers tasks from arguments, tags, branches, pull requests, work trees and a backlog.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use globset::Glob;
use itertools::Itertools;

use super::{
    Item, LeftOut, PullRequest, backlog,
    branches::{Exclusions, Search},
    check_count, names, pull_requests,
    staleness::StaleBranches,
    work_trees,
};
use crate::{
    base::{
        diagnostic::{Diagnostic, DiagnosticKind},
        spelling::nearest,
        text,
    },
    task::Resolver,
};

/// The name of standard input, where a file is expected.
const STANDARD_INPUT: &str = "-";

#[derive(Default)]
pub struct Inputs {
    /// The one task to compare with all the others. Without it, every pair is compared.
    pub checked: Option<Checked>,
    pub tasks: Vec<String>,
    pub tags: Vec<String>,
    pub backlog: Option<PathBuf>,
    /// With these, no other branch is taken.
    pub pull_requests: Option<PathBuf>,
    pub branches: bool,
    pub work_trees: bool,
    /// Globs for the names of branches to leave out.
    pub exclude: Vec<String>,
    /// A branch is stale when its last commit is this much older than the main branch's.
    pub stale_days: u32,
}

pub enum Checked {
    /// The current branch, with its uncommitted files.
    Current,
    Named(String),
}

/// Tasks to compare, with what was passed over while finding them.
#[derive(Default)]
pub struct Gathered {
    pub items: Vec<Item>,
    pub left_out: LeftOut,
    pub diagnostics: Vec<Diagnostic>,
    pub(super) stale: StaleBranches,
    /// Whether branches are among the sources.
    pub(super) searches_branches: bool,
}

impl Inputs {
    /// The tasks that are not done, in the order given, with names and precedence checked.
    pub fn gather(&self, resolver: &Resolver<'_>) -> Result<Gathered> {
        check_count(self.tasks.len())?;
        let (workspace, pull_requests) = (resolver.workspace, self.read_pull_requests()?);
        let exclusions = Exclusions::new(&self.exclude, &workspace.config.exclude_branches)?;
        let mut gathered = Gathered {
            searches_branches: self.branches,
            ..Gathered::default()
        };
        if let Some(path) = &self.backlog {
            gathered.items = backlog::read(path, resolver, &mut gathered.diagnostics)?;
            for item in &mut gathered.items {
                item.find_branch(&workspace.repo)?;
            }
        }
        for typed in &self.tasks {
            gathered.items.push(work_trees::named(resolver, typed)?);
        }
        self.add_tags(&mut gathered.items, resolver)?;
        match &self.checked {
            Some(Checked::Current) => work_trees::add_checked(&mut gathered, resolver, None)?,
            Some(Checked::Named(typed)) => {
                work_trees::add_checked(&mut gathered, resolver, Some(typed))?
            }
            None => {}
        }
        if self.work_trees {
            work_trees::add_all(&mut gathered, resolver, &exclusions)?;
        }
        if let Some(open) = pull_requests {
            Search::new(resolver, &exclusions)?.add_pull_requests(&mut gathered, open)?;
        } else if self.branches {
            Search::new(resolver, &exclusions)?.add_branches(&mut gathered, self.stale_days)?;
        }

        let items = &mut gathered.items;
        name_checked_task_after_its_branch(items);
        backlog::join_branches(items);
        check_count(items.len())?;
        names::respell_after(items);
        names::check(items)?;
        check_tags_exist(items)?;
        // Only a ticket can say what a branch with no work is going to do.
        if items
            .iter()
            .any(|item| item.is_checked && item.is_idle() && item.ticket.is_none())
        {
            items.retain(|item| item.is_checked);
            gathered.stale = StaleBranches::default();
            gathered.left_out = LeftOut {
                unseen: gathered.left_out.unseen,
                ..LeftOut::default()
            };
        }
        Ok(gathered)
    }

    fn read_pull_requests(&self) -> Result<Option<Vec<PullRequest>>> {
        let Some(path) = &self.pull_requests else {
            return Ok(None);
        };
        if path != Path::new(STANDARD_INPUT) {
            return pull_requests::parse(&text::read(path)?, &path.display().to_string()).map(Some);
        }
        ensure!(
            self.backlog.as_ref() != Some(path),
            "--backlog and --pull-requests cannot both be standard input; save one to a file"
        );
        let name = "standard input";
        pull_requests::parse(&text::read_from(std::io::stdin(), name)?, name).map(Some)
    }

    fn add_tags(&self, items: &mut Vec<Item>, resolver: &Resolver<'_>) -> Result<()> {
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
                if items.iter().all(|item| item.name != *tag) {
                    items.push(Item::new(tag, "--tags", Ok(resolver.with_tag(tag)?)));
                }
            }
        }
        Ok(())
    }
}

/// A hook or a job names the task by its commit, which would tell the reader nothing.
fn name_checked_task_after_its_branch(items: &mut [Item]) {
    let is_named = |item: &Item| item.is_checked && item.ticket.is_none();
    if let Some(place) = items.iter().position(is_named)
        && let Some(branch) = items[place].branch.clone()
        && items.iter().all(|item| item.name != branch)
    {
        items[place].name = branch;
    }
}

fn check_tags_exist(items: &[Item]) -> Result<()> {
    for item in items {
        let read = item.task.iter().filter_map(|task| task.if_read());
        let mut diagnostics = read.flat_map(|task| &task.diagnostics);
        if let Some(missing) =
            diagnostics.find(|diagnostic| diagnostic.kind == DiagnosticKind::NoSuchTag)
        {
            bail!("{}: {missing}", item.place);
        }
    }
    Ok(())
}

impl Gathered {
    /// Notes that the clone cannot see some work, and the command that brings it.
    pub(super) fn note_unseen(&mut self, lack: &str, command: &str) {
        if self.left_out.unseen.is_none() {
            let message = format!("{lack}; run `{command}`");
            self.diagnostics
                .push(Diagnostic::new(DiagnosticKind::MissingBranches, &message));
            self.left_out.unseen = Some(message);
        }
    }

    /// A name for work that was found: `usual` if no item has it, or else `fuller`, or else `usual`
    /// with the `kind` of work after it.
    pub(super) fn free_name(&self, usual: &str, fuller: &str, kind: &str) -> String {
        let numbered = (2..=usize::MAX).map(|number| format!("{usual} ({kind} {number})"));
        [
            usual.to_owned(),
            fuller.to_owned(),
            format!("{usual} ({kind})"),
        ]
        .into_iter()
        .chain(numbered)
        .find(|name| self.items.iter().all(|item| item.name != *name))
        .unwrap_or_default()
    }
}
