//! The code that tasks have so far, and where git would stop at landing it.

use anyhow::{Result, ensure};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Conflict, Item,
    landing::{self, Question},
};
use crate::base::diagnostic::{Diagnostic, DiagnosticKind};
use crate::repo::{
    config::Config,
    git::{
        Id, Repo,
        merge::{Side, Tried},
    },
    workspace::Workspace,
};

/// A task's commits and uncommitted files.
pub struct Work {
    pub side: Side,
    base: Id,
    /// Its own commits, newest first.
    pub commits: Vec<Id>,
    commit_set: FxHashSet<Id>,
}

impl Work {
    /// `None` for a task that has no commit.
    pub fn of(repo: &Repo, item: &Item) -> Result<Option<Self>> {
        let base = item.task.as_ref().ok().and_then(|task| task.base());
        let (Some(base), Some(commit)) = (base, item.tip()) else {
            return Ok(None);
        };
        let commits = repo.commits_between(Some(base), commit)?;
        let uncommitted = item.uncommitted().to_vec();
        // In the middle of a merge of the main branch, the base is ahead of the last commit.
        let is_merging = !uncommitted.is_empty() && !repo.contains(commit, base)?;
        Ok(Some(Self {
            side: Side {
                commit,
                uncommitted,
                merging: is_merging.then_some(base),
            },
            base,
            commit_set: commits.iter().copied().collect(),
            commits,
        }))
    }

    /// The last commit that the two tasks share, if they share any of their own.
    pub fn fork(&self, repo: &Repo, other: &Self) -> Result<Option<Id>> {
        let shared = self
            .commits
            .iter()
            .filter(|commit| other.commit_set.contains(commit));
        if self.commit_set.is_disjoint(&other.commit_set) {
            return Ok(None);
        }
        // If both have also merged the main branch, one of its commits is a merge base too.
        let bases = repo.merge_bases(self.side.commit, &[other.side.commit])?;
        Ok(shared
            .copied()
            .find(|commit| bases.contains(commit))
            .or(bases.first().copied()))
    }

    pub fn ends_at(&self, commit: Option<Id>) -> bool {
        Some(self.side.commit) == commit
    }

    /// Whether it has nothing beyond `commit`.
    pub fn is_all_in(&self, commit: Option<Id>) -> bool {
        self.ends_at(commit) && self.side.uncommitted.is_empty()
    }

    /// Whether it is a range of commits that `main` has since taken in.
    fn is_past(&self, repo: &Repo, item: &Item, main: Id) -> Result<bool> {
        // A branch's base is where it leaves the main branch, so only a typed range can be past.
        Ok(item.branch.is_none()
            && !self.commits.is_empty()
            && self.side.uncommitted.is_empty()
            && repo.contains(main, self.side.commit)?)
    }
}

/// The commits on which tasks and pairs land.
pub struct Targets {
    /// The tasks that have code and have still to land on the main branch.
    pub open: Vec<usize>,
    /// The places of the questions that land on each commit.
    pub by_target: FxHashMap<Id, Vec<usize>>,
}

impl Targets {
    pub fn find(
        repo: &Repo,
        main: Option<Id>,
        items: &[Item],
        work: &[Option<Work>],
        questions: &[Question],
    ) -> Result<Self> {
        let mut open = Vec::new();
        for (place, (item, work)) in items.iter().zip(work).enumerate() {
            if let (Some(work), Some(main)) = (work, main)
                && !work.is_past(repo, item, main)?
            {
                open.push(place);
            }
        }
        let mut by_target = FxHashMap::<Id, Vec<usize>>::default();
        by_target.extend(
            main.filter(|_| !open.is_empty())
                .map(|main| (main, Vec::new())),
        );
        for (place, question) in questions.iter().enumerate() {
            let [Some(left), Some(right)] = question.sides.map(|task| work[task].as_ref()) else {
                continue;
            };
            let target = match main {
                Some(main)
                    if question
                        .sides
                        .iter()
                        .all(|task| open.binary_search(task).is_ok()) =>
                {
                    main
                }
                _ if repo.contains(left.base, right.base)? => left.base,
                _ => right.base,
            };
            by_target.entry(target).or_default().push(place);
        }
        Ok(Self { open, by_target })
    }
}

/// What landing the tasks gave. Each list is empty where there was no code to land.
pub struct Landed {
    /// For each task, where it conflicts with the main branch.
    pub with_main: Vec<Tried<Vec<Conflict>>>,
    /// For each question, where git would stop because of those two tasks.
    pub between: Vec<Tried<Vec<Conflict>>>,
}

impl Landed {
    /// Drops the conflicts in files that the team never minds, and returns how many there were.
    pub fn take_out_ignored(&mut self, config: &Config) -> usize {
        let is_ignored = |conflict: &mut Conflict| config.ignore_conflicts.is_match(&conflict.path);
        let lists = self.with_main.iter_mut().chain(&mut self.between).flatten();
        lists
            .map(|conflicts| conflicts.extract_if(.., is_ignored).count())
            .sum()
    }

    /// One diagnostic for each task that git could not merge, and for each pair of the others.
    /// If that task is the one being checked, there is no answer to give.
    pub fn failures(&self, items: &[Item], questions: &[Question]) -> Result<Vec<Diagnostic>> {
        let mut messages = Vec::new();
        for (item, landed) in items.iter().zip(&self.with_main) {
            let Err(cause) = landed else { continue };
            let message = format!(
                "{} could not be merged with the main branch: {cause}",
                item.name
            );
            ensure!(!item.is_checked, message);
            messages.push(message);
        }
        for (question, landed) in questions.iter().zip(&self.between) {
            if let Err(cause) = landed
                && question
                    .sides
                    .iter()
                    .all(|&task| self.with_main[task].is_ok())
            {
                let [left, right] = question.sides.map(|task| &items[task].name);
                messages.push(format!("{left} could not be merged with {right}: {cause}"));
            }
        }
        let diagnostic = |message| Diagnostic::new(DiagnosticKind::NotAnalysed, message);
        Ok(messages.into_iter().map(diagnostic).collect())
    }
}

/// Lands every task that has code on `main`, alone and in the pairs of `questions`. A pair with a
/// task that has landed already is replayed as it stood then, on the newer of its two bases.
pub fn land(
    workspace: &Workspace,
    main: Option<Id>,
    items: &[Item],
    work: &[Option<Work>],
    questions: &[Question],
) -> Result<Landed> {
    let repo = &workspace.repo;
    let Targets { open, by_target } = Targets::find(repo, main, items, work, questions)?;
    let mut landed = Landed {
        with_main: vec![Ok(Vec::new()); items.len()],
        between: vec![Ok(Vec::new()); questions.len()],
    };
    for (target, places) in by_target {
        let alone = if Some(target) == main { &open[..] } else { &[] };
        let paired = places.iter().flat_map(|&place| questions[place].sides);
        let tasks = alone.iter().copied().chain(paired).unique().collect_vec();
        let side_of: FxHashMap<_, _> = tasks.iter().copied().zip(0..).collect();
        let sides = tasks
            .iter()
            .flat_map(|&task| &work[task])
            .map(|work| &work.side)
            .collect_vec();
        let renumbered = |&place: &usize| Question {
            sides: questions[place].sides.map(|task| side_of[&task]),
            ..questions[place]
        };
        let answers = landing::try_out(
            workspace,
            target,
            &sides,
            &places.iter().map(renumbered).collect_vec(),
        )?;
        for (&task, conflicts) in alone.iter().zip(answers.with_main) {
            landed.with_main[task] = conflicts;
        }
        for (place, conflicts) in places.into_iter().zip(answers.between) {
            landed.between[place] = conflicts;
        }
    }
    Ok(landed)
}
