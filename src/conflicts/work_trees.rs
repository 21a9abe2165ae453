//! Finds the work in work trees, and the task that `taiti check` is about.

use anyhow::{Context, Result};

use super::{Gathered, Item, PullRequest, Status, branches::Exclusions};
use crate::{
    repo::git::{Id, WorkTree},
    task::Resolver,
};

/// Adds each work tree that has changed something.
pub fn add_all(
    gathered: &mut Gathered,
    resolver: &Resolver<'_>,
    exclusions: &Exclusions,
) -> Result<()> {
    let own = resolver
        .workspace
        .repo
        .work_tree()?
        .map(|tree| tree.directory);
    let has_own = gathered
        .items
        .iter()
        .any(|item| item.is_checked && item.is_work_tree);
    for tree in resolver.workspace.repo.work_trees()? {
        if has_own && Some(&tree.directory) == own.as_ref() {
            continue;
        }
        let item = item_of(resolver, &tree)?;
        let has_no_news = item.uncommitted().is_empty()
            && item.tip().is_some()
            && gathered
                .items
                .iter()
                .any(|known| known.tip() == item.tip() && !is_its_branch(known, &item));
        if item.is_idle() || has_no_news || is_done(resolver, &item)? {
            continue;
        }
        if tree.branch.iter().any(|name| exclusions.has(name)) {
            // The search for branches counts it too, unless all of its work is uncommitted.
            let has_commits = item
                .task
                .as_ref()
                .is_ok_and(|task| task.base() != task.tip());
            gathered.left_out.excluded += usize::from(!has_commits || !gathered.searches_branches);
            continue;
        }
        add(gathered, item, &tree.directory.display().to_string());
    }
    Ok(())
}

/// Adds the task to check: `typed`, or else the current branch with its uncommitted files.
pub fn add_checked(
    gathered: &mut Gathered,
    resolver: &Resolver<'_>,
    typed: Option<&str>,
) -> Result<()> {
    let repo = &resolver.workspace.repo;
    let item = match (typed, repo.work_tree()?) {
        (None, Some(tree)) => item_of(resolver, &tree)?,
        (typed, _) => {
            let typed = typed
                .map(str::trim)
                .map(str::to_owned)
                .or_else(|| repo.current_branch());
            named(resolver, typed.as_deref().unwrap_or("HEAD"))?
        }
    };
    if let Err(why) = &item.task {
        anyhow::bail!("{why}");
    }
    let place = add(gathered, item, "HEAD");
    gathered.items[place].is_checked = true;
    Ok(())
}

/// The item for a TASK that the user typed. A forge's trial merge stands for its pull request.
pub fn named(resolver: &Resolver<'_>, typed: &str) -> Result<Item> {
    if let Some(commit) = resolver.workspace.repo.find(typed.trim())
        && let Some(item) = pull_request_merged_by(resolver, commit)?
    {
        return Ok(Item {
            name: typed.to_owned(),
            ..item
        });
    }
    let task = resolver
        .task(typed)
        .with_context(|| format!("--task {typed}"))?;
    let mut item = Item::new(typed, "--task", Ok(task));
    item.find_branch(&resolver.workspace.repo)?;
    Ok(item)
}

/// Puts `item` in the place of the one that names its branch, or else at the end. Returns its place.
fn add(gathered: &mut Gathered, mut item: Item, other_name: &str) -> usize {
    let Some(place) = gathered
        .items
        .iter()
        .position(|known| is_its_branch(known, &item))
    else {
        item.name = gathered.free_name(&item.name, other_name, "work tree");
        gathered.items.push(item);
        return gathered.items.len() - 1;
    };
    let known = &mut gathered.items[place];
    known.status = Status::InProgress;
    // Only uncommitted files are news. Otherwise the task keeps the words that a backlog gave it.
    if !item.uncommitted().is_empty() {
        known.task = item.task;
    }
    known.is_work_tree = item.is_work_tree;
    place
}

/// Whether `known` was given by the name of the branch that `item` is on.
fn is_its_branch(known: &Item, item: &Item) -> bool {
    let given_as = known.task.as_ref().ok().map(|task| task.name());
    !known.is_work_tree
        && known.tip() == item.tip()
        && item.branch.is_some()
        && given_as == item.branch.as_deref()
}

fn item_of(resolver: &Resolver<'_>, tree: &WorkTree) -> Result<Item> {
    let repo = &resolver.workspace.repo;
    let folder = tree
        .directory
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let name = tree.branch.as_deref().unwrap_or(&folder);
    let mut item = Item::started(name, "--worktrees", resolver.work_tree(tree));
    item.branch.clone_from(&tree.branch);
    if let (None, Some(head)) = (&tree.branch, tree.head) {
        // A job leaves its own files in the checkout, such as a list of pull requests.
        let is_untouched = item
            .uncommitted()
            .iter()
            .all(|(path, _)| repo.file(head, path).is_none());
        if is_untouched && let Some(pull_request) = pull_request_merged_by(resolver, head)? {
            item = pull_request;
        } else if item.find_branch(repo)? && is_untouched {
            item.name = item.branch.clone().unwrap_or(item.name);
        }
    }
    item.is_work_tree = true;
    Ok(item)
}

/// The pull request of which `commit` is a trial merge, as GitHub and GitLab check out in CI.
fn pull_request_merged_by(resolver: &Resolver<'_>, commit: Id) -> Result<Option<Item>> {
    let repo = &resolver.workspace.repo;
    let [_, head] = repo.commit(commit)?.parents[..] else {
        return Ok(None);
    };
    let Some(number) = repo.pull_request_merged_by(commit)? else {
        return Ok(None);
    };
    let name = format!("pull/{number}");
    let mut item = Item::started(&name, "--task", resolver.branch(&name, head));
    item.find_branch(repo)?;
    item.name = item.branch.clone().unwrap_or(name);
    item.pull_request = Some(PullRequest {
        number,
        ..PullRequest::default()
    });
    Ok(Some(item))
}

/// A work tree that was left on a squashed branch has no open work.
fn is_done(resolver: &Resolver<'_>, item: &Item) -> Result<bool> {
    let Some(tip) = item.tip().filter(|_| item.uncommitted().is_empty()) else {
        return Ok(false);
    };
    let (main, (_, main_tips)) = (resolver.main_tip()?, resolver.mainline()?);
    let standings = super::squashed::standings(resolver.workspace, main, &main_tips, &[tip])?;
    Ok(!matches!(
        standings[..],
        [super::squashed::Standing::Open(_)]
    ))
}
