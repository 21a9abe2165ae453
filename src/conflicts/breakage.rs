//! Runs the search for breaks over the tasks and pairs of an assessment.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Assessment, Item, Verdict,
    breaks::{Break, Search, Side, Tip},
    landing::Question,
    work::{Targets, Work},
};
use crate::{
    repo::{
        git::{Change, Id, Repo},
        snapshot::Snapshot,
    },
    task::{Resolver, Task},
};

/// What the search found. Each list is empty where there was no code to search.
pub struct Breakage {
    /// For each task. A check searches only for its own task.
    pub with_main: Vec<Vec<Break>>,
    /// For each question.
    pub between: Vec<Vec<Break>>,
}

/// A task's place, and the fork since which its work is taken, if it is not taken whole.
type Stretch = (usize, Option<Id>);

/// The tasks, with the code that each has.
#[derive(Clone, Copy)]
struct Tasks<'a> {
    repo: &'a Repo,
    items: &'a [Item],
    work: &'a [Option<Work>],
}

impl Breakage {
    pub fn none(tasks: usize, questions: usize) -> Self {
        Self {
            with_main: vec![Vec::new(); tasks],
            between: vec![Vec::new(); questions],
        }
    }

    pub fn search(
        resolver: &Resolver<'_>,
        main: Option<Id>,
        items: &[Item],
        work: &[Option<Work>],
        questions: &[Question],
    ) -> Result<Self> {
        let (workspace, repo) = (resolver.workspace, &resolver.workspace.repo);
        let tasks = Tasks { repo, items, work };
        let Targets {
            mut open,
            by_target,
        } = Targets::find(repo, main, items, work, questions)?;
        let is_check = items.iter().any(|item| item.is_checked);
        open.retain(|&task| !is_check || items[task].is_checked);
        let mut found = Self::none(items.len(), questions.len());
        for (target, mut places) in by_target {
            places.retain(|&place| tasks.have_parted(&questions[place]));
            let alone = if Some(target) == main { &open[..] } else { &[] };
            let paired = places.iter().flat_map(|&place| {
                let Question { sides, fork } = questions[place];
                sides.map(|task| (task, fork))
            });
            let stretches = alone
                .iter()
                .map(|&task| (task, None))
                .chain(paired)
                .unique()
                .collect_vec();
            // A task that cannot be read has no layout, and its pairs are reported as unknown.
            let layout_of = |&(task, _): &Stretch| {
                Some(tasks.get(task)?.0.in_full(workspace).ok()?.layout.clone())
            };
            let Some(layout) = stretches.iter().find_map(layout_of) else {
                continue;
            };
            let files = Snapshot::of_commit(repo, Some(target))?;
            let search = Search::new(workspace, &files, layout)?;
            let sides = tasks.sides(&search, stretches, target)?;

            let forks = places
                .iter()
                .filter_map(|&place| questions[place].fork)
                .unique();
            let shared = forks.map(|fork| Ok((fork, shared_work(repo, &search, fork, target)?)));
            let shared: FxHashMap<Id, Side> = shared.collect::<Result<_>>()?;
            for place in places {
                let Question { sides: pair, fork } = questions[place];
                let pair = pair.map(|task| &sides[&(task, fork)]);
                found.between[place] = search.between(pair, fork.map(|fork| &shared[&fork]))?;
            }
            for &task in alone {
                let (main_name, _) = resolver.mainline()?;
                let main_changes = repo.changes(tasks.base(task, target)?, target)?;
                let main_name = main_name.strip_prefix("origin/").unwrap_or(&main_name);
                found.with_main[task] =
                    search.against_main(&sides[&(task, None)], main_name, main_changes)?;
            }
        }
        Ok(found)
    }
}

/// What two stacked tasks have in common, up to their `fork`.
fn shared_work(repo: &Repo, search: &Search<'_>, fork: Id, main: Id) -> Result<Side> {
    let changes = repo.changes(repo.merge_base(main, &[fork])?, fork)?;
    search.side("", changes, Tip::Commit(fork))
}

impl<'a> Tasks<'a> {
    fn get(self, task: usize) -> Option<(&'a Task, &'a Work)> {
        self.items[task]
            .task
            .as_ref()
            .ok()
            .zip(self.work[task].as_ref())
    }

    /// Whether each of the two has work that the other lacks.
    fn have_parted(self, question: &Question) -> bool {
        let has_own_work = |&task: &usize| {
            self.get(task)
                .is_some_and(|(_, work)| !work.is_all_in(question.fork))
        };
        question.sides.iter().all(has_own_work)
    }

    /// Where a task leaves `target`. A typed range may start from a commit that `target` lacks.
    fn base(self, task: usize, target: Id) -> Result<Option<Id>> {
        match self.get(task).and_then(|(task, _)| task.base) {
            Some(base) if self.items[task].branch.is_none() => {
                Ok(self.repo.merge_base(target, &[base])?.or(Some(base)))
            }
            base => Ok(base),
        }
    }

    fn sides(
        self,
        search: &Search<'_>,
        stretches: Vec<Stretch>,
        target: Id,
    ) -> Result<FxHashMap<Stretch, Side>> {
        let changes = stretches
            .par_iter()
            .map(|&stretch| self.changes(stretch, target));
        let changes: Vec<_> = changes.collect::<Result<_>>()?;
        search.read_ahead(changes.iter().map(Vec::as_slice));
        let side = |(stretch @ (place, _), changes): (Stretch, _)| {
            let tip = match self.get(place) {
                Some((task, work)) if task.is_outline => Tip::Commit(work.side.commit),
                Some((task, _)) => Tip::Listed(task.snapshot.clone()),
                None => Tip::Listed(Snapshot::default()),
            };
            Ok((stretch, search.side(&self.items[place].name, changes, tip)?))
        };
        stretches.into_iter().zip(changes).map(side).collect()
    }

    /// The changes of a stretch of work, with the task's uncommitted files.
    fn changes(self, (place, fork): Stretch, target: Id) -> Result<Vec<Change>> {
        let Some(((task, work), start)) = self.get(place).zip(fork.or(self.base(place, target)?))
        else {
            return Ok(Vec::new());
        };
        let committed = self.repo.changes(Some(start), work.side.commit)?;
        let uncommitted = work.side.uncommitted.iter().map(|(path, entry)| Change {
            path: path.clone(),
            old: self.repo.file(start, path),
            new: entry.as_ref().map(|entry| entry.id),
        });
        let mut changes = uncommitted
            .chain(committed)
            .unique_by(|change| change.path.clone())
            .collect_vec();
        // It may have merged the main branch since the fork, and that work is not its own.
        if let (Some(fork), Some(base)) = (fork, task.base)
            && !self.repo.contains(fork, base)?
        {
            changes.retain(|change| task.changed.binary_search(&change.path).is_ok());
        }
        Ok(changes)
    }
}

impl Assessment {
    /// What breaks between the task being checked and the main branch.
    pub fn checked_breaks_with_main(&self) -> &[Break] {
        self.checked()
            .map_or(&[], |task| &self.breaks_with_main[task])
    }

    /// Every break: those with the main branch, and then those of each pair that is not set aside as noise.
    pub fn breaks(&self, shows_noise: bool) -> impl Iterator<Item = &Break> {
        let shown = self.pairs.iter().filter(move |pair| {
            pair.verdict_shown(shows_noise)
                .is_some_and(|verdict| verdict <= Verdict::Breaks)
        });
        let between = shown.flat_map(|pair| &pair.breaks);
        self.breaks_with_main.iter().flatten().chain(between)
    }
}
