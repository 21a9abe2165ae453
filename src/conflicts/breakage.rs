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
    rails::layout::Layout,
    repo::{
        cache::Key,
        git::{Change, Id, Repo},
        snapshot::Snapshot,
        workspace::Workspace,
    },
    task::{LazyTask, Resolver},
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

/// The commit on which tasks land, and what to call it.
type Target<'a> = (Id, &'a str);

/// One search: between two tasks, or between the task at a place and the main branch.
#[derive(Clone, Copy)]
enum Job {
    Pair(Question),
    WithMain(usize),
}

/// The tasks, with the code that each has.
#[derive(Clone, Copy)]
struct Tasks<'a> {
    workspace: &'a Workspace,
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
        let tasks = Tasks {
            workspace,
            items,
            work,
        };
        let Targets {
            mut open,
            by_target,
        } = Targets::find(repo, main, items, work, questions)?;
        let is_check = items.iter().any(|item| item.is_checked);
        open.retain(|&task| !is_check || items[task].is_checked);
        // Tasks of one age need much the same old files.
        open.sort_by_cached_key(|&task| items[task].base_time(repo));
        let mut found = Self::none(items.len(), questions.len());
        for (target, mut places) in by_target {
            places.retain(|&place| tasks.have_parted(&questions[place]));
            let alone = if Some(target) == main { &open[..] } else { &[] };
            let pairs = places.iter().map(|&place| Job::Pair(questions[place]));
            let jobs = pairs
                .chain(alone.iter().copied().map(Job::WithMain))
                .collect_vec();
            let main_name = match alone {
                [] => String::new(),
                _ => resolver.mainline()?.0,
            };
            let main_name = main_name.strip_prefix("origin/").unwrap_or(&main_name);
            let mut answers = tasks.remembered((target, main_name), &jobs)?.into_iter();
            for (place, breaks) in places.into_iter().zip(&mut answers) {
                found.between[place] = breaks;
            }
            for (&task, breaks) in alone.iter().zip(answers) {
                found.with_main[task] = breaks;
            }
        }
        Ok(found)
    }
}

impl Job {
    fn stretches(self) -> Vec<Stretch> {
        match self {
            Self::Pair(Question { sides, fork }) => sides.map(|task| (task, fork)).into(),
            Self::WithMain(task) => vec![(task, None)],
        }
    }
}

/// What two stacked tasks have in common, up to their `fork`.
fn shared_work(repo: &Repo, search: &Search<'_>, fork: Id, main: Id) -> Result<Side> {
    let changes = repo.changes(repo.merge_base(main, &[fork])?, fork)?;
    search.side("", changes, Tip::Commit(fork))
}

impl<'a> Tasks<'a> {
    /// The breaks of each job, which are kept in the cache for as long as its commits stay the same.
    fn remembered(self, target: Target<'_>, jobs: &[Job]) -> Result<Vec<Vec<Break>>> {
        let workspace = self.workspace;
        let config = &workspace.config.source;
        let setting = Key::of(&(
            "breaks",
            env!("TAITI_PREDICTION_FINGERPRINT"),
            config,
            &workspace.prefix,
            target,
        ));
        let key_of_task = |(place, item): (usize, &Item)| {
            let code = self
                .get(place)
                .map(|(task, work)| (task.base(), work.side.key()));
            Key::of(&(&item.name, item.branch.is_some(), code))
        };
        let task_keys = self.items.iter().enumerate().map(key_of_task).collect_vec();
        let key = |job: &Job| {
            let stretches = job
                .stretches()
                .into_iter()
                .map(|(task, fork)| (task_keys[task], fork));
            Key::of(&(setting, stretches.collect_vec()))
        };
        // A break is stored as its JSON, whose flattened fields the cache's own format cannot hold.
        let stored =
            workspace
                .history_store()
                .remember(&jobs.iter().map(key).collect_vec(), |missing| {
                    let jobs = missing.iter().map(|&place| jobs[place]).collect_vec();
                    let found = self.search(target, &jobs)?;
                    Ok(found.iter().map(serde_json::to_string).try_collect()?)
                })?;
        Ok(stored
            .iter()
            .map(|json| serde_json::from_str(json))
            .try_collect()?)
    }

    fn search(self, (target, main_name): Target<'_>, jobs: &[Job]) -> Result<Vec<Vec<Break>>> {
        let workspace = self.workspace;
        let files = Snapshot::of_commit(self.repo(), Some(target))?;
        // The tasks may be the first to bring an application.
        let layout = Layout::of(workspace, &files).or_else(|error| {
            let mut tasks = self.items.iter().flat_map(|item| &item.task);
            tasks
                .find_map(|task| Some(task.in_full(workspace).ok()?.layout.clone()))
                .ok_or(error)
        })?;
        let search = Search::new(workspace, &files, layout)?;
        let forks = jobs
            .iter()
            .flat_map(|job| job.stretches())
            .filter_map(|(_, fork)| fork)
            .unique();
        let shared = forks.map(|fork| Ok((fork, shared_work(self.repo(), &search, fork, target)?)));
        let shared: FxHashMap<Id, Side> = shared.collect::<Result<_>>()?;
        let sides = self.sides(&search, jobs, target)?;
        let run = |&job: &Job| match job {
            Job::Pair(Question { sides: pair, fork }) => {
                let pair = pair.map(|task| &sides[&(task, fork)]);
                search.between(pair, fork.map(|fork| &shared[&fork]))
            }
            Job::WithMain(task) => {
                let main_changes = self.repo().changes(self.base(task, target)?, target)?;
                search.against_main(&sides[&(task, None)], main_name, main_changes)
            }
        };
        jobs.iter().map(run).collect()
    }

    fn repo(self) -> &'a Repo {
        &self.workspace.repo
    }

    fn get(self, task: usize) -> Option<(&'a LazyTask, &'a Work)> {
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
        match self.get(task).and_then(|(task, _)| task.base()) {
            Some(base) if self.items[task].branch.is_none() => {
                Ok(self.repo().merge_base(target, &[base])?.or(Some(base)))
            }
            base => Ok(base),
        }
    }

    fn sides(
        self,
        search: &Search<'_>,
        jobs: &[Job],
        target: Id,
    ) -> Result<FxHashMap<Stretch, Side>> {
        let all = jobs.iter().flat_map(|job| job.stretches());
        let (job_counts, stretches) = (all.clone().counts(), all.unique().collect_vec());
        // In a check, each other task meets only the one being checked, which comes before it.
        let only_partner = |job: &Job| match job.stretches()[..] {
            [first, second] if job_counts[&second] == 1 => Some((second, first)),
            _ => None,
        };
        let only_partners: FxHashMap<_, _> = jobs.iter().filter_map(only_partner).collect();
        let changes = stretches
            .par_iter()
            .map(|&stretch| self.changes(stretch, target));
        let changes: Vec<_> = changes.collect::<Result<_>>()?;
        search.read_ahead(changes.iter().map(Vec::as_slice));
        let mut sides = FxHashMap::default();
        for (stretch @ (place, _), changes) in stretches.into_iter().zip(changes) {
            let tip = match self.get(place) {
                Some((task, work)) => match task.if_read() {
                    Some(task) => Tip::Listed(task.snapshot.clone()),
                    None => Tip::Commit(work.side.commit),
                },
                None => Tip::Listed(Snapshot::default()),
            };
            let name = &self.items[place].name;
            let side = match only_partners.get(&stretch) {
                Some(partner) => search.side_facing(&sides[partner], name, changes, tip)?,
                None => search.side(name, changes, tip)?,
            };
            sides.insert(stretch, side);
        }
        Ok(sides)
    }

    /// The changes of a stretch of work, with the task's uncommitted files.
    fn changes(self, (place, fork): Stretch, target: Id) -> Result<Vec<Change>> {
        let Some(((task, work), start)) = self.get(place).zip(fork.or(self.base(place, target)?))
        else {
            return Ok(Vec::new());
        };
        let committed = self.workspace.changes(start, work.side.commit)?;
        let uncommitted = work.side.uncommitted.iter().map(|(path, entry)| Change {
            path: path.clone(),
            old: self.repo().file(start, path),
            new: entry.as_ref().map(|entry| entry.id),
        });
        let mut changes = uncommitted
            .chain(committed)
            .unique_by(|change| change.path.clone())
            .collect_vec();
        // It may have merged the main branch since the fork, and that work is not its own.
        if let (Some(fork), Some(base)) = (fork, task.base())
            && !self.repo().contains(fork, base)?
        {
            changes.retain(|change| task.has_changed(&change.path));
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
