//! Tells the branches that are still open from those whose work the main branch has taken in.
//!
//! A squashed or rebased branch shares no commit with the main branch, and later edits there hide
//! the likeness. So it counts as landed when some past commit of the main branch had all of its
//! work: merging the branch into that commit would have changed nothing.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::repo::{
    cache::Key,
    git::{
        Change, Id, Repo,
        merge::{Merger, Request, Settings},
    },
    workspace::Workspace,
};

/// How many commits that seem to have a branch's work are tried with a merge.
const MOST_CANDIDATES: usize = 3;
/// The main branch is read until this many commits in a row are too old, since one clock may be wrong.
const OLD_COMMITS_READ: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// With the commit at which it leaves the main branch.
    Open(Id),
    /// The main branch has its commits.
    Merged,
    /// The main branch has its work, or once had, but not its commits.
    Squashed,
    /// It has no history in common with the main branch, as far as this clone can see.
    Unrelated,
}

/// The standing of each of `tips`. `main` is where tasks land, and `main_tips` has its other copies too.
pub fn standings(
    workspace: &Workspace,
    main: Id,
    main_tips: &[Id],
    tips: &[Id],
) -> Result<Vec<Standing>> {
    // A git that is too old to merge still finds the branches that were squashed unchanged.
    let settings = Settings::read(&workspace.repo).ok();
    let key = |tip: &Id| Key::of(&("standing", &settings, main, main_tips, tip));
    workspace
        .history_store()
        .remember(&tips.iter().map(key).collect_vec(), |missing| {
            let repo = &workspace.repo;
            let tips = missing.iter().map(|&place| tips[place]).collect_vec();
            let bases: Vec<_> = tips
                .par_iter()
                .map(|&tip| repo.merge_base(tip, main_tips))
                .collect::<Result<_>>()?;
            let (mut standings, mut open) = (Vec::new(), Vec::new());
            for (place, (tip, base)) in tips.into_iter().zip(bases).enumerate() {
                standings.push(match base {
                    None => Standing::Unrelated,
                    Some(base) if base == tip => Standing::Merged,
                    Some(base) => {
                        let since = repo.commit(base)?.time.min(repo.commit(tip)?.time);
                        open.push(Unmerged {
                            place,
                            base,
                            tip,
                            since,
                        });
                        Standing::Open(base)
                    }
                });
            }
            for place in squashed(repo, settings.as_ref(), main, &open)? {
                standings[place] = Standing::Squashed;
            }
            Ok(standings)
        })
}

struct Unmerged {
    place: usize,
    base: Id,
    tip: Id,
    /// Its work cannot have landed before this time.
    since: i64,
}

/// The places of the branches whose work the main branch has had.
fn squashed(
    repo: &Repo,
    settings: Option<&Settings>,
    main: Id,
    branches: &[Unmerged],
) -> Result<Vec<usize>> {
    let Some(since) = branches.iter().map(|branch| branch.since).min() else {
        return Ok(Vec::new());
    };
    let main_line = MainLine::read(repo, main, since)?;
    let candidates: Vec<_> = branches
        .par_iter()
        .map(|branch| main_line.candidates(repo, branch))
        .collect::<Result<_>>()?;
    let (mut found, mut doubtful) = (Vec::new(), Vec::new());
    for (branch, candidates) in branches.iter().zip(candidates) {
        match candidates {
            Candidates::Certain => found.push(branch.place),
            Candidates::Possible(commits) => {
                doubtful.extend(commits.into_iter().map(|commit| (branch, commit)))
            }
        }
    }
    if let (Some(settings), false) = (settings, doubtful.is_empty()) {
        let request = |&(branch, commit): &(&Unmerged, Id)| Request {
            ours: commit,
            theirs: branch.tip,
            attributes: main,
        };
        let merges =
            Merger::new(repo, settings)?.merge(&doubtful.iter().map(request).collect_vec())?;
        for ((branch, commit), merged) in doubtful.into_iter().zip(merges) {
            if let Ok(merged) = merged
                && merged.stops.is_empty()
                && merged.tree == repo.tree_of(commit)?
            {
                found.push(branch.place);
            }
        }
    }
    Ok(found)
}

enum Candidates {
    /// Some commit had each of the branch's files exactly as the branch has it.
    Certain,
    /// The commits that may have had its work beside other changes.
    Possible(Vec<Id>),
}

/// How far one version of a file has a branch's change to it. Least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Lacks,
    MayHave,
    Same,
}

/// The first-parent commits of the main branch, oldest first.
struct MainLine {
    steps: Vec<Step>,
    /// For each path, the steps that changed it, each with the new content.
    versions: FxHashMap<Arc<str>, Vec<(usize, Option<Id>)>>,
}

struct Step {
    commit: Id,
    time: i64,
    changes: Vec<Change>,
}

impl MainLine {
    fn read(repo: &Repo, main: Id, since: i64) -> Result<Self> {
        let (mut commits, mut too_old) = (Vec::new(), 0);
        let mut commit = repo.commit(main)?;
        while let Some(&parent) = commit
            .parents
            .first()
            .filter(|_| too_old < OLD_COMMITS_READ)
        {
            too_old = if commit.time < since { too_old + 1 } else { 0 };
            commits.push((commit.id, commit.time, parent));
            commit = repo.commit(parent)?;
        }
        let step = |(commit, time, parent)| {
            Ok(Step {
                commit,
                time,
                changes: repo.changes(Some(parent), commit)?,
            })
        };
        let steps: Vec<_> = commits
            .into_par_iter()
            .rev()
            .map(step)
            .collect::<Result<_>>()?;
        let changes = steps
            .iter()
            .enumerate()
            .flat_map(|(place, step)| step.changes.iter().map(move |change| (place, change)));
        let mut versions = FxHashMap::<_, Vec<_>>::default();
        for (place, change) in changes {
            versions
                .entry(change.path.clone())
                .or_default()
                .push((place, change.new));
        }
        Ok(Self { steps, versions })
    }

    fn candidates(&self, repo: &Repo, branch: &Unmerged) -> Result<Candidates> {
        let changes = repo.changes(Some(branch.base), branch.tip)?;
        if changes.is_empty() {
            return Ok(Candidates::Certain);
        }
        let after_base = self
            .steps
            .iter()
            .position(|step| step.commit == branch.base)
            .map(|place| place + 1);
        let first =
            after_base.or_else(|| self.steps.iter().position(|step| step.time >= branch.since));
        let first = first.unwrap_or(self.steps.len());

        // One file that the main branch never had in this state settles it, so the cheapest go first.
        let files = changes
            .iter()
            .map(|change| (change, self.versions_of(change, first)));
        let mut histories = Vec::new();
        for (change, versions) in files.sorted_by_key(|(_, versions)| versions.len()) {
            let history = likenesses(repo, change, &versions)?;
            if history
                .iter()
                .all(|&(_, likeness)| likeness == Likeness::Lacks)
            {
                return Ok(Candidates::Possible(Vec::new()));
            }
            histories.push(history);
        }

        let mut possible = Vec::new();
        for place in histories
            .iter()
            .flatten()
            .map(|&(place, _)| place)
            .sorted()
            .dedup()
        {
            let then = |history: &Vec<(usize, Likeness)>| {
                let latest = history.iter().rfind(|&&(changed, _)| changed <= place);
                latest.map_or(Likeness::Lacks, |&(_, likeness)| likeness)
            };
            let (least, commit) = (histories.iter().map(then).min(), self.steps[place].commit);
            let is_worth_a_look = least == Some(Likeness::Same)
                || least == Some(Likeness::MayHave) && possible.len() < MOST_CANDIDATES;
            // A branch that reverts some work looks like the commits from before that work.
            if is_worth_a_look && repo.contains(commit, branch.base)? {
                if least == Some(Likeness::Same) {
                    return Ok(Candidates::Certain);
                }
                possible.push(commit);
            }
        }
        Ok(Candidates::Possible(possible))
    }

    /// The versions that the file of `change` has had from step `first` on, also after a plain move.
    fn versions_of(&self, change: &Change, first: usize) -> Vec<(usize, Option<Id>)> {
        let (mut found, mut path, mut first) = (Vec::new(), &change.path, first);
        'paths: loop {
            let versions = self.versions.get(path).into_iter().flatten();
            for &(place, content) in versions
                .skip_while(|&&(place, _)| place < first)
                .collect_vec()
            {
                if content.is_none()
                    && change.new.is_some()
                    && let Some(moved) = self.steps[place].new_name_of(path)
                {
                    (path, first) = (moved, place + 1);
                    continue 'paths;
                }
                found.push((place, content));
            }
            return found;
        }
    }
}

impl Step {
    fn new_name_of(&self, deleted: &str) -> Option<&Arc<str>> {
        let content = self
            .changes
            .iter()
            .find(|change| *change.path == *deleted)?
            .old;
        let added = self
            .changes
            .iter()
            .find(|change| change.old.is_none() && change.new == content)?;
        Some(&added.path)
    }
}

/// How far each of `versions` has `change`. A version may have it if it holds every line that the
/// change brings in or, for a change that brings in none, lacks those that it takes out.
fn likenesses(
    repo: &Repo,
    change: &Change,
    versions: &[(usize, Option<Id>)],
) -> Result<Vec<(usize, Likeness)>> {
    if versions.is_empty() {
        return Ok(Vec::new());
    }
    let text = |blob: Option<Id>| blob.map_or(Ok(Some(String::new())), |blob| repo.text(blob));
    let (old, new) = (text(change.old)?, text(change.new)?);
    let [old_lines, new_lines] = [&old, &new].map(|text| {
        text.iter()
            .flat_map(|text| text.lines())
            .collect::<FxHashSet<_>>()
    });
    let (added, removed) = (&new_lines - &old_lines, &old_lines - &new_lines);
    let is_mode_change = change.old == change.new;
    let likeness = |&(place, version): &(usize, Option<Id>)| {
        if version == change.new && !is_mode_change {
            return Ok((place, Likeness::Same));
        }
        let may_have = match (change.new, version, &old, &new) {
            (None, Some(_), ..) => false,
            (_, Some(version), Some(_), Some(_)) => repo.text(version)?.is_none_or(|text| {
                if added.is_empty() {
                    !text.lines().any(|line| removed.contains(line))
                } else {
                    text.lines()
                        .filter(|line| added.contains(line))
                        .unique()
                        .count()
                        == added.len()
                }
            }),
            // The file was renamed with changes, or cannot be read. Only a merge can tell.
            _ => true,
        };
        Ok((
            place,
            if may_have {
                Likeness::MayHave
            } else {
                Likeness::Lacks
            },
        ))
    };
    versions.iter().map(likeness).collect()
}
