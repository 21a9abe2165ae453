//! Finds the work in progress: open branches and work trees.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, Status, check_count};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    repo::git::{Branch, Id, Repo},
    task::Resolver,
};

/// Adds each branch that is neither merged, nor stale, nor among `items` already.
pub fn add(
    items: &mut Vec<Item>,
    resolver: &Resolver<'_>,
    stale_days: u32,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<()> {
    let repo = &resolver.workspace.repo;
    let (main, main_tips) = resolver.mainline()?;
    if repo.may_lack_branches() {
        let message = format!(
            "this clone may lack some branches; bring them with `{}`",
            repo.fetch_command()
        );
        diagnostics.push(Diagnostic::new(DiagnosticKind::MissingBranches, message));
    }

    let mut branches = without_twins(repo, &main)?;
    let unmerged =
        repo.commits_beyond(&main_tips, &branches.iter().map(|it| it.tip).collect_vec())?;
    let unmerged: FxHashSet<_> = unmerged.into_iter().collect();
    let is_taken = |branch: &Branch| {
        items
            .iter()
            .any(|item| item.name == branch.name || item.tip() == Some(branch.tip))
    };
    branches.retain(|branch| unmerged.contains(&branch.tip) && !is_taken(branch));

    let newest = main_tips
        .iter()
        .map(|&tip| repo.commit(tip))
        .fold_ok(0, |time, commit| commit.time.max(time))?;
    let (mut live, mut stale) = (Vec::new(), 0);
    for branch in branches {
        if repo.commit(branch.tip)?.time < newest - i64::from(stale_days) * 86_400 {
            stale += 1;
        } else if !is_squashed(repo, branch.tip, &main_tips)? {
            live.push(branch);
        }
    }
    if stale > 0 {
        let message = format!(
            "stale branches left out: {stale}, with no commit in the {stale_days} days before {main}'s last; \
             --stale-days changes that"
        );
        diagnostics.push(Diagnostic::new(DiagnosticKind::StaleBranches, message));
    }
    check_count(live.len())?;
    let item = |branch: &Branch| {
        Item::started(
            &branch.name,
            "--branches",
            resolver.branch(&branch.name, branch.tip),
        )
    };
    items.par_extend(live.par_iter().map(item));
    Ok(())
}

/// Every branch but `main`. A remote one stands in for its local twin where it is ahead of it.
fn without_twins(repo: &Repo, main: &str) -> Result<Vec<Branch>> {
    let mut kept: Vec<Branch> = Vec::new();
    let (mut by_name, mut by_tip) = (FxHashMap::default(), FxHashMap::default());
    for branch in repo
        .branches()?
        .into_iter()
        .filter(|it| it.short_name != main && it.name != main)
    {
        let is_remote = branch.name != branch.short_name;
        let twin = by_name
            .get(&branch.short_name)
            .or(by_tip.get(&branch.tip).filter(|_| is_remote));
        let Some(&place): Option<&usize> = twin else {
            by_name.insert(branch.short_name.clone(), kept.len());
            by_tip.insert(branch.tip, kept.len());
            kept.push(branch);
            continue;
        };
        let local = &mut kept[place].tip;
        if *local != branch.tip && repo.merge_base(branch.tip, &[*local])? == Some(*local) {
            *local = branch.tip;
            by_tip.insert(branch.tip, place);
        }
    }
    Ok(kept)
}

/// Whether the main branch has all of a branch's changes, though not its commits.
fn is_squashed(repo: &Repo, tip: Id, main_tips: &[Id]) -> Result<bool> {
    let Some(base) = repo.merge_base(tip, main_tips)? else {
        return Ok(false);
    };
    let changes = repo.changes(Some(base), tip)?;
    Ok(changes.iter().all(|it| {
        main_tips
            .iter()
            .any(|&main| repo.file(main, &it.path) == it.new)
    }))
}

/// Adds each work tree that has changed something.
pub fn add_work_trees(items: &mut Vec<Item>, resolver: &Resolver<'_>) -> Result<()> {
    for tree in resolver.workspace.repo.work_trees()? {
        let folder = || {
            tree.directory
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let name = tree.branch.clone().unwrap_or_else(folder);
        let item = Item::started(&name, "--worktrees", resolver.work_tree(&tree));
        if item
            .task
            .as_ref()
            .is_ok_and(|task| task.range.as_ref().is_some_and(|range| !range.has_changes))
        {
            continue;
        }
        // The work tree has all that its branch has, and more.
        let is_its_branch = |it: &&mut Item| {
            it.name == name
                || it.tip().is_some() && it.task.as_ref().is_ok_and(|task| task.name == name)
        };
        match items.iter_mut().find(is_its_branch) {
            Some(known) => (known.task, known.status) = (item.task, Status::InProgress),
            None => items.push(item),
        }
    }
    Ok(())
}
