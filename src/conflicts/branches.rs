//! Finds the branches and pull requests that are still open.

use anyhow::{Context, Result};
use globset::{Glob, GlobSet};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Gathered, Item, PullRequest, check_count,
    squashed::{self, Standing},
    staleness::{self, StaleBranches},
};
use crate::{
    repo::git::{Branch, Id, Repo},
    task::Resolver,
};

/// How many pull requests one suggested `git fetch` names.
const MOST_REFSPECS: usize = 30;

/// A branch that may be open work, with its pull request if that is known.
type Candidate = (Branch, Option<PullRequest>);

/// The names of the branches that the user wants left out.
pub struct Exclusions(GlobSet);

impl Exclusions {
    pub fn new(typed: &[String], configured: &[String]) -> Result<Self> {
        let mut globs = GlobSet::builder();
        for (place, patterns) in [
            ("--exclude", typed),
            (".taiti.yml: `exclude_branches`", configured),
        ] {
            for pattern in patterns.iter().map(|pattern| pattern.trim()) {
                let folder_contents = if pattern.ends_with('/') { "*" } else { "" };
                globs.add(Glob::new(&format!("{pattern}{folder_contents}")).context(place)?);
            }
        }
        Ok(Self(globs.build()?))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

/// One search for open work, against one main branch.
pub struct Search<'a> {
    resolver: &'a Resolver<'a>,
    repo: &'a Repo,
    exclusions: &'a Exclusions,
    main: Id,
    main_tips: Vec<Id>,
    /// The main branch, and also the repository's default branch where `--base` names another.
    main_names: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn new(resolver: &'a Resolver<'a>, exclusions: &'a Exclusions) -> Result<Self> {
        let (name, main_tips) = resolver.mainline()?;
        let name = name.strip_prefix("origin/").unwrap_or(&name).to_owned();
        Ok(Self {
            resolver,
            repo: &resolver.workspace.repo,
            exclusions,
            main: resolver.main_tip()?,
            main_tips,
            main_names: resolver
                .workspace
                .main_branch()
                .into_iter()
                .chain([name])
                .collect(),
        })
    }

    /// Adds each branch that is neither done, nor stale, nor among the items already.
    pub fn add_branches(&self, gathered: &mut Gathered, stale_days: u32) -> Result<()> {
        if self.repo.may_lack_branches() {
            gathered.note_unseen(
                "this clone may lack some branches",
                &self.repo.fetch_command(),
            );
        }
        let cutoff = staleness::cutoff(self.repo, self.main, stale_days)?;
        let (mut recent, mut stale) = (Vec::new(), Vec::new());
        let branches = self.distinct_branches()?;
        let tips = branches.iter().map(|branch| branch.tip).collect_vec();
        let are_stale = staleness::are_stale(self.resolver.workspace, &tips, cutoff)?;
        for (branch, is_stale) in branches.into_iter().zip(are_stale) {
            if !is_stale {
                recent.push((branch, None));
            } else if !gathered
                .items
                .iter()
                .any(|item| item.tip() == Some(branch.tip))
            {
                stale.push(branch.tip);
            }
        }
        gathered.stale = StaleBranches {
            tips: stale,
            main_tips: self.main_tips.clone(),
            days: stale_days,
        };
        self.add_open(gathered, recent, "--branches")
    }

    /// Adds the work of each pull request, however old it is, and no other branch.
    pub fn add_pull_requests(
        &self,
        gathered: &mut Gathered,
        pull_requests: Vec<PullRequest>,
    ) -> Result<()> {
        let (mut found, mut absent) = (Vec::new(), Vec::new());
        for pull_request in pull_requests {
            match pull_request.branch(self.repo)? {
                Some(branch) => found.push((branch, Some(pull_request))),
                None if pull_request
                    .head
                    .iter()
                    .any(|head| self.exclusions.has(head)) =>
                {
                    gathered.left_out.excluded += 1
                }
                None => absent.push(pull_request),
            }
        }
        if !absent.is_empty() {
            gathered.left_out.not_fetched = absent.len();
            let named = &absent[..absent.len().min(MOST_REFSPECS)];
            let lack = format!(
                "this clone lacks the commits of {}",
                named.iter().map(PullRequest::label).join(", ")
            );
            let refspecs = named.iter().map(PullRequest::refspec).join(" ");
            gathered.note_unseen(&lack, &format!("git fetch origin {refspecs}"));
        }

        let is_covered = |other: &Branch| {
            let mut branches = found.iter().map(|(branch, _)| branch);
            branches.any(|branch| branch.short_name == other.short_name || branch.tip == other.tip)
                || gathered
                    .items
                    .iter()
                    .any(|item| item.branch.as_ref() == Some(&other.short_name))
        };
        let others = self
            .distinct_branches()?
            .into_iter()
            .filter(|other| !is_covered(other));
        gathered.left_out.without_pull_request = staleness::count_unmerged(
            self.resolver.workspace,
            &self.main_tips,
            &others.map(|other| other.tip).collect_vec(),
        )?;
        self.add_open(gathered, found, "--pull-requests")
    }

    /// Every branch but the main one. Two refs of one name are one branch if either contains the other.
    fn distinct_branches(&self) -> Result<Vec<Branch>> {
        let all = self.repo.branches()?;
        let has_one_remote = all
            .iter()
            .filter_map(|branch| branch.remote.as_ref())
            .all_equal();
        // Somebody's fork has a `main` too, and may well have work on it.
        let is_main = |branch: &&Branch| {
            let is_ours = matches!(branch.remote.as_deref(), None | Some("origin" | "upstream"))
                || has_one_remote;
            self.main_names.contains(&branch.name)
                || is_ours && self.main_names.contains(&branch.short_name)
        };
        let mut kept: Vec<Branch> = Vec::new();
        'branches: for branch in all.iter().filter(|branch| !is_main(branch)) {
            for known in kept
                .iter_mut()
                .filter(|known| known.short_name == branch.short_name)
            {
                if self.repo.contains(branch.tip, known.tip)? {
                    known.tip = branch.tip;
                }
                if self.repo.contains(known.tip, branch.tip)? {
                    continue 'branches;
                }
            }
            let copied = kept
                .iter_mut()
                .find(|known| known.tip == branch.tip && branch.remote.is_some());
            match copied {
                Some(known) => known.pull_request = known.pull_request.or(branch.pull_request),
                None => kept.push(branch.clone()),
            }
        }
        Ok(kept)
    }

    /// Adds those of `candidates` that have open work which no item has yet, and counts the rest.
    fn add_open(
        &self,
        gathered: &mut Gathered,
        candidates: Vec<Candidate>,
        place: &str,
    ) -> Result<()> {
        let tips = candidates
            .iter()
            .map(|(branch, _)| branch.tip)
            .collect_vec();
        let standings =
            squashed::standings(self.resolver.workspace, self.main, &self.main_tips, &tips)?;
        let (mut open, mut bases) = (Vec::new(), FxHashMap::default());
        for ((branch, pull_request), standing) in candidates.into_iter().zip(standings) {
            let pull_request = pull_request.or_else(|| {
                Some(PullRequest {
                    number: branch.pull_request?,
                    ..PullRequest::default()
                })
            });
            if standing == Standing::Merged {
                continue;
            }
            if let Some(item) = self.item_for(&mut gathered.items, &branch)? {
                item.set_pull_request(pull_request);
                continue;
            }
            let head = pull_request
                .as_ref()
                .and_then(|pull_request| pull_request.head.as_ref());
            let is_excluded = [&branch.name, &branch.short_name]
                .into_iter()
                .chain(head)
                .any(|name| self.exclusions.has(name));
            let left_out = &mut gathered.left_out;
            match standing {
                _ if is_excluded => left_out.excluded += 1,
                Standing::Squashed => left_out.squashed += 1,
                Standing::Unrelated if !self.repo.is_shallow() => left_out.unrelated += 1,
                Standing::Unrelated => {
                    let lack =
                        format!("this clone is too shallow to compare {}", branch.short_name);
                    gathered.note_unseen(&lack, &self.repo.fetch_command());
                    open.push((branch, pull_request));
                }
                Standing::Open(base) => {
                    bases.insert(branch.tip, base);
                    open.push((branch, pull_request));
                }
                Standing::Merged => {}
            }
        }
        check_count(open.len())?;
        let open = self.without_outdated_merge_refs(open)?;

        let tasks: Vec<_> = open
            .par_iter()
            .map(|(branch, _)| match bases.get(&branch.tip) {
                Some(&base) => self
                    .resolver
                    .lazy_branch(&branch.short_name, base, branch.tip),
                None => Ok(self.resolver.branch(&branch.short_name, branch.tip)?.into()),
            })
            .collect();
        for ((branch, pull_request), task) in open.into_iter().zip(tasks) {
            // A remote's name is left off only where it is the origin, or the ref is a pull request's.
            let is_plain =
                branch.remote.as_deref() == Some("origin") || branch.pull_request.is_some();
            let usual_name = if is_plain && branch.remote.is_some() {
                &branch.short_name
            } else {
                &branch.name
            };
            let name = gathered.free_name(usual_name, &branch.name, "branch");
            let mut item = Item::started(&name, place, task);
            item.branch = Some(branch.short_name);
            item.set_pull_request(pull_request);
            gathered.items.push(item);
        }
        Ok(())
    }

    /// A pull request's branch may have moved on since the forge made its trial merge.
    fn without_outdated_merge_refs(&self, open: Vec<Candidate>) -> Result<Vec<Candidate>> {
        let (merge_refs, mut kept): (Vec<_>, Vec<_>) = open
            .into_iter()
            .partition(|(branch, _)| branch.is_merge_ref());
        let branch_count = kept.len();
        'merge_refs: for (merge_ref, pull_request) in merge_refs {
            for (branch, _) in &kept[..branch_count] {
                if self.repo.contains(branch.tip, merge_ref.tip)? {
                    continue 'merge_refs;
                }
            }
            kept.push((merge_ref, pull_request));
        }
        Ok(kept)
    }

    /// The item that already stands for `branch`. It has all of the branch's code, or is given it here.
    fn item_for<'i>(&self, items: &'i mut [Item], branch: &Branch) -> Result<Option<&'i mut Item>> {
        for item in items {
            let Some(tip) = item.tip() else { continue };
            let is_namesake = item.branch.as_ref() == Some(&branch.short_name);
            let is_committed = item.uncommitted().is_empty();
            if tip == branch.tip && is_committed
                || is_namesake && self.repo.contains(tip, branch.tip)?
            {
                item.branch.get_or_insert_with(|| branch.short_name.clone());
                return Ok(Some(item));
            }
            if is_namesake
                && is_committed
                && item.is_work_tree
                && self.repo.contains(branch.tip, tip)?
            {
                item.task = Ok(self.resolver.branch(&branch.short_name, branch.tip)?.into());
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
}
