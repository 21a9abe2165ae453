//! Gathers tasks from arguments, tags, branches, work trees and a backlog.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use globset::Glob;
use itertools::Itertools;
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::{Item, Status, backlog, check_count};
use crate::{
    diagnostic::Diagnostic,
    git::{Branch, Id},
    graph::{self, Graph},
    task::Resolver,
    text::nearest,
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
    pub fn gather(&self, resolver: &Resolver<'_>, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<Item>> {
        check_count(self.tasks.len())?;
        let mut items = self.backlog.as_ref().map_or(Ok(Vec::new()), |path| backlog::read(path, resolver))?;
        for typed in &self.tasks {
            items.push(Item::new(
                typed,
                "--task",
                Ok(resolver.task(typed).with_context(|| format!("--task {typed}"))?),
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
                    .map_or("no scenario has a tag".to_owned(), |tag| format!("the nearest is {tag}"));
                bail!("--tags {pattern}: no tag matches; {advice}");
            }
            check_count(matching.len())?;
            for tag in matching {
                add_once(&mut items, Item::new(tag, "--tags", Ok(resolver.with_tag(tag)?)));
            }
        }
        if self.work_trees {
            add_work_trees(&mut items, resolver)?;
        }
        if self.branches {
            self.add_branches(&mut items, resolver, diagnostics)?;
        }
        check_count(items.len())?;
        respell_after(&mut items);
        check_names(&items)?;
        for (item, task) in items.iter().filter_map(|item| Some((item, item.task.as_ref().ok()?))) {
            if let Some(diagnostic) = task.diagnostics.iter().find(|it| it.kind == "no_such_tag") {
                bail!("{}: {diagnostic}", item.place);
            }
        }
        let done =
            items.extract_if(.., |item| item.status == Status::Done).map(|item| item.name).collect_vec();
        items.iter_mut().for_each(|item| item.after.retain(|name| !done.contains(name)));
        Ok(items)
    }

    fn add_branches(
        &self,
        items: &mut Vec<Item>,
        resolver: &Resolver<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let repo = &resolver.workspace.repo;
        let (main, main_tips) = resolver.mainline()?;
        let newest =
            main_tips.iter().map(|&tip| repo.commit(tip)).fold_ok(0, |time, commit| commit.time.max(time))?;
        let contains =
            |tip: Id, other: Id| anyhow::Ok(tip == other || repo.merge_base(tip, &[other])? == Some(other));

        if repo.may_lack_branches() {
            let message =
                format!("this clone may lack some branches; bring them with `{}`", repo.fetch_command());
            diagnostics.push(Diagnostic::new("missing_branches", message));
        }

        let mut twins: Vec<Branch> = Vec::new();
        for branch in repo.branches()?.into_iter().filter(|it| it.short_name != main && it.name != main) {
            match twins.iter_mut().find(|it| {
                it.short_name == branch.short_name || it.tip == branch.tip && branch.name != branch.short_name
            }) {
                Some(local) if contains(branch.tip, local.tip)? => local.tip = branch.tip,
                Some(_) => {}
                None => twins.push(branch),
            }
        }
        let taken = |branch: &Branch| {
            items.iter().any(|item| item.name == branch.name || item.tip() == Some(branch.tip))
        };
        let judge = |branch: &Branch| {
            let is_stale = repo.commit(branch.tip)?.time < newest - i64::from(self.stale_days) * 86_400;
            let base = repo.merge_base(branch.tip, &main_tips)?;
            // A squashed branch is merged when the main branch has all of its changes.
            let is_squashed = |base| {
                anyhow::Ok(
                    repo.changes(Some(base), branch.tip)?
                        .iter()
                        .all(|it| main_tips.iter().any(|&tip| repo.file(tip, &it.path) == it.new)),
                )
            };
            let is_merged =
                base == Some(branch.tip) || !is_stale && base.map(is_squashed).transpose()? == Some(true);
            anyhow::Ok((!is_merged && !taken(branch)).then_some(is_stale))
        };
        let verdicts: Vec<_> = twins.par_iter().map(judge).collect::<Result<_>>()?;
        let stale = verdicts.iter().filter(|&&it| it == Some(true)).count();
        if stale > 0 {
            let message = format!(
                "stale branches left out: {stale}, with no commit in the {} days before {main}'s last; --stale-days changes that",
                self.stale_days
            );
            diagnostics.push(Diagnostic::new("stale_branches", message));
        }
        let live = twins.iter().zip(verdicts).filter(|it| it.1 == Some(false)).map(|it| it.0).collect_vec();
        check_count(live.len())?;
        let item = |branch: &Branch| {
            Item::started(&branch.name, "--branches", resolver.branch(&branch.name, branch.tip))
        };
        items.par_extend(live.into_par_iter().map(item));
        Ok(())
    }
}

fn add_work_trees(items: &mut Vec<Item>, resolver: &Resolver<'_>) -> Result<()> {
    for tree in resolver.workspace.repo.work_trees()? {
        let name = tree
            .branch
            .clone()
            .unwrap_or_else(|| tree.directory.file_name().unwrap_or_default().to_string_lossy().into_owned());
        let item = Item::started(&name, "--worktrees", resolver.work_tree(&tree));
        let range = item.task.as_ref().ok().and_then(|task| task.range.as_ref());
        if range
            .map(|it| it.observed(&resolver.workspace.repo, resolver.changes))
            .transpose()?
            .is_some_and(|it| it.is_empty())
        {
            continue;
        }
        // The work tree has all that its branch has, and more.
        match items.iter_mut().find(|it| {
            it.name == name || it.tip().is_some() && it.task.as_ref().is_ok_and(|task| task.name == name)
        }) {
            Some(known) => (known.task, known.status) = (item.task, Status::InProgress),
            None => items.push(item),
        }
    }
    Ok(())
}

fn add_once(items: &mut Vec<Item>, item: Item) {
    if items.iter().all(|it| it.name != item.name) {
        items.push(item);
    }
}

/// Lets `after` differ from the one name that it fits in letter case, kind of space or form of accent.
fn respell_after(items: &mut [Item]) {
    let folded = |name: &str| name.nfkc().flat_map(char::to_lowercase).collect::<String>();
    let names = items.iter().map(|it| it.name.clone()).into_group_map_by(|name| folded(name));
    for typed in items.iter_mut().flat_map(|item| &mut item.after) {
        if let Some([name]) = names.get(&folded(typed)).map(Vec::as_slice) {
            typed.clone_from(name);
        }
    }
}

fn check_names(items: &[Item]) -> Result<()> {
    let mut graph = Graph::<&Item, ()>::new();
    let mut nodes = rustc_hash::FxHashMap::default();
    for item in items {
        if let Some(first) = nodes.insert(item.name.as_str(), graph.add_node(item)) {
            bail!(
                "{}: the name `{}` is already taken at {}; give each task its own",
                item.place,
                item.name,
                graph[first].place
            );
        }
    }
    for (item, name) in items.iter().flat_map(|item| item.after.iter().map(move |name| (item, name))) {
        let similar = || nearest(name, items.iter().map(|it| it.name.as_str())).unwrap_or_default();
        let earlier = nodes.get(name.as_str()).with_context(|| {
            format!("{}: `after` names `{name}`, which is no task; did you mean `{}`?", item.place, similar())
        })?;
        ensure!(
            *name != item.name,
            "{}: `{name}` comes after itself, which is a cycle; remove it from `after`",
            item.place
        );
        graph.add_edge(*earlier, nodes[item.name.as_str()], ());
    }
    let components = graph::components(&graph);
    if let Some(looped) = components.iter().duplicates().next() {
        let members = components.iter().positions(|it| it == looped).map(|index| &items[index]).collect_vec();
        let names = members.iter().map(|it| format!("`{}`", it.name)).join(", ");
        bail!(
            "{}: `after` runs in a cycle through {names}, so none of them can start; remove one link",
            members[0].place
        );
    }
    Ok(())
}
