//! The risk of each pair of tasks.

use std::sync::Arc;

use anyhow::Result;
use itertools::{EitherOrBoth, Itertools};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Forecast, Item, forecast::Chance};
use crate::{
    diagnostic::Diagnostic,
    git::{Conflict, Id, Side},
    interface::{Method, Request, rounded},
    layout::{self, Area},
    model::Model,
    task::{INCOMPLETE, Known, Resolver, Task},
};

pub struct Assessment {
    pub items: Vec<Item>,
    /// One for each item.
    pub forecasts: Vec<Forecast>,
    /// For each item, its assignee, or else the author of its last commit.
    pub owners: Vec<Option<String>>,
    /// For each item, where it already conflicts with the main branch.
    pub against_main: Vec<Vec<Conflict>>,
    /// Every pair, worst first.
    pub pairs: Vec<Pair>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Conflict,
    Likely,
    Unknown,
    Unlikely,
}

pub struct Pair {
    /// Places among the items.
    pub left: usize,
    pub right: usize,
    /// That both change some file in scope. `None` if that is unknown.
    pub probability: Option<f64>,
    /// That git will stop when the two are merged.
    pub stop_probability: Option<f64>,
    pub verdict: Verdict,
    /// What merging their code as it stands gives, where that is known.
    pub merge: Option<Merge>,
    /// Worst first.
    pub files: Vec<SharedFile>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Merge {
    Clean,
    Conflict,
    /// The right task is built on the left one.
    RightOnLeft,
    LeftOnRight,
}

#[derive(Serialize)]
pub struct SharedFile {
    pub path: Arc<str>,
    /// That both change it.
    pub probability: f64,
    /// `conflict` or `clean`, for a file that both have changed already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge: Option<Merge>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<[usize; 2]>,
    /// The left task's, then the right one's.
    pub reasons: [String; 2],
}

/// A task's commits and visible code.
struct Work<'a> {
    task: &'a Task,
    side: Side,
    commits: FxHashSet<Id>,
}

impl Assessment {
    pub fn new(resolver: &Resolver<'_>, items: Vec<Item>, request: &Request) -> Result<Self> {
        let workspace = resolver.workspace;
        let work: Vec<_> = items.par_iter().map(|item| Work::of(resolver, item)).collect::<Result<_>>()?;
        let places = (0..items.len()).array_combinations::<2>().collect_vec();

        // Where two tasks share commits, each is compared by what it has done since they parted.
        let fork = |&[left, right]: &[usize; 2]| match (&work[left], &work[right]) {
            (Some(a), Some(b)) if !a.commits.is_disjoint(&b.commits) => {
                workspace.repo.merge_base(a.side.commit, &[b.side.commit])
            }
            _ => Ok(None),
        };
        let forks: Vec<_> = places.par_iter().map(fork).collect::<Result<_>>()?;
        let parted = places
            .iter()
            .zip(&forks)
            .filter_map(|(pair, fork)| Some((pair, (*fork)?)))
            .flat_map(|(pair, fork)| pair.map(|it| (it, fork)));
        let parted = parted.sorted().dedup().collect_vec();
        let since = |&(index, fork): &(usize, Id)| {
            let task =
                work[index].as_ref().map(|it| resolver.since(it.task, fork)).transpose()?.unwrap_or_default();
            Ok(Item { files: items[index].files.clone(), ..Item::new("", "", Ok(task)) })
        };
        let remainders: Vec<_> = parted.par_iter().map(since).collect::<Result<_>>()?;
        let all = items.iter().chain(&remainders).collect_vec();
        let (mut forecasts, mut diagnostics) = Forecast::all(workspace, &all, request);

        let has_faulty_pattern = diagnostics.iter().any(|it| it.kind == "step_pattern");
        let is_gap =
            |it: &Diagnostic| it.kind == INCOMPLETE || has_faulty_pattern && it.kind == "undefined_step";
        let is_partial = forecasts.iter().map(|it| it.diagnostics.iter().any(is_gap)).collect_vec();

        let judge = |(&[left, right], fork): (&[usize; 2], &Option<Id>)| {
            let [own_left, own_right] = [left, right].map(|it| {
                fork.and_then(|fork| parted.binary_search(&(it, fork)).ok()).map_or(it, |at| items.len() + at)
            });
            let mut pair =
                Pair::predicted([left, right], &forecasts[own_left], &forecasts[own_right], request.method);
            // What was not read may be just where the two meet.
            if pair.verdict == Verdict::Unlikely && (is_partial[own_left] || is_partial[own_right]) {
                (pair.verdict, pair.probability, pair.stop_probability) = (Verdict::Unknown, None, None);
            }
            if let (Some(a), Some(b), Ok(own_a), Ok(own_b)) =
                (&work[left], &work[right], &all[own_left].task, &all[own_right].task)
            {
                let is_spent = |it: &Work<'_>| Some(it.side.commit) == *fork;
                if is_spent(a) || is_spent(b) {
                    pair.stack(is_spent(a), own_a.changed.is_empty() || own_b.changed.is_empty());
                } else if resolver.known == Known::Code {
                    pair.settle(conflicts(resolver, [(a, own_a), (b, own_b)])?);
                }
            }
            anyhow::Ok(pair)
        };
        let mut pairs: Vec<_> = places.par_iter().zip(&forks).map(judge).collect::<Result<_>>()?;
        pairs.sort_by(|a, b| {
            a.verdict
                .cmp(&b.verdict)
                .then(b.probability.unwrap_or(0.0).total_cmp(&a.probability.unwrap_or(0.0)))
        });

        let main = if work.iter().any(Option::is_some) && resolver.known == Known::Code {
            resolver.main_tip().ok()
        } else {
            None
        };
        let against_main = |work: &Option<Work<'_>>| match (work, main) {
            (Some(work), Some(main))
                if work.task.base != Some(main)
                    && workspace.repo.merge_base(main, &[work.side.commit])?.is_some() =>
            {
                merge(resolver, &work.side, &Side { commit: main, uncommitted: Vec::new() })
            }
            _ => Ok(Vec::new()),
        };
        let against_main = work.par_iter().map(against_main).collect::<Result<_>>()?;

        forecasts.truncate(items.len());
        for (item, forecast) in items.iter().zip(&forecasts) {
            diagnostics.extend(
                forecast
                    .diagnostics
                    .iter()
                    .map(|it| Diagnostic { message: format!("{}: {}", item.name, it.message), ..it.clone() }),
            );
        }
        let author = |item: &Item| Some(workspace.repo.commit(item.tip()?).ok()?.author);
        let owners = items.iter().map(|item| item.assignee.clone().or_else(|| author(item))).collect();
        Ok(Self { items, owners, forecasts, against_main, pairs, diagnostics })
    }
}

impl<'a> Work<'a> {
    fn of(resolver: &Resolver<'_>, item: &'a Item) -> Result<Option<Self>> {
        let repo = &resolver.workspace.repo;
        let (Ok(task), Some(commit)) = (&item.task, item.tip()) else { return Ok(None) };
        let uncommitted =
            task.range.as_ref().map(|range| range.tip.uncommitted(repo)).transpose()?.unwrap_or_default();
        Ok(Some(Self {
            task,
            side: Side { commit, uncommitted },
            commits: repo.commits_between(task.base, commit)?.into_iter().collect(),
        }))
    }
}

/// Where git would stop between two tasks, each given with its own part of the work.
fn conflicts(
    resolver: &Resolver<'_>,
    [(left, own_left), (right, own_right)]: [(&Work<'_>, &Task); 2],
) -> Result<Vec<Conflict>> {
    // A path that one side lacks may be in a folder that it moved, or be a folder itself.
    let touches = |task: &Task, path: &str| {
        let is_near = |own: &str| {
            task.snapshot.get(own).is_none() && path.starts_with(layout::folder(own))
                || layout::stem(own) == path
        };
        task.changed.iter().any(|own| {
            **own == *path || is_near(own) || own.strip_prefix(path).is_some_and(|it| it.starts_with('/'))
        })
    };
    let may_meet = |a: &Task, b: &Task| a.changed.iter().any(|path| touches(b, path));
    if !may_meet(own_left, own_right) && !may_meet(own_right, own_left) {
        return Ok(Vec::new());
    }
    let mut found = merge(resolver, &left.side, &right.side)?;
    // The branch that started later also carries the main branch's work, which is not its fault.
    found.retain(|it| {
        own_left.base == own_right.base || touches(own_left, &it.path) && touches(own_right, &it.path)
    });
    Ok(found)
}

fn merge(resolver: &Resolver<'_>, left: &Side, right: &Side) -> Result<Vec<Conflict>> {
    let config = &resolver.workspace.config;
    let mut found = resolver.workspace.repo.conflicts(left, right)?;
    found.retain(|it| !config.ignore_conflicts.is_match(&*it.path) && !config.ignore.is_match(&*it.path));
    Ok(found)
}

impl Pair {
    pub fn predicted([left, right]: [usize; 2], a: &Forecast, b: &Forecast, method: Method) -> Self {
        let both = a
            .chances
            .iter()
            .merge_join_by(&b.chances, |a, b| a.key.cmp(&b.key))
            .filter_map(EitherOrBoth::both);
        let joint = |(a, b): &(&Chance, &Chance)| a.probability * b.probability;
        let is_certain = |(a, b): &(&Chance, &Chance)| a.is_certain && b.is_certain;
        let shared = both
            .sorted_by(|x, y| joint(y).total_cmp(&joint(x)).then_with(|| x.0.path.cmp(&y.0.path)))
            .collect_vec();
        let pairs = &Model::shipped().pairs;
        let judged = match (&a.profile, &b.profile) {
            _ if shared.iter().any(is_certain) => Some((1.0, true)),
            _ if !a.is_analysed || !b.is_analysed => None,
            (Some(a), Some(b)) => Some(a.overlap(b, pairs)),
            _ => Some((f32::from(!shared.is_empty()), !shared.is_empty())),
        };
        let verdict = match judged {
            None => Verdict::Unknown,
            Some((_, true)) => Verdict::Likely,
            Some((_, false)) => Verdict::Unlikely,
        };
        let stop = chance_of_stopping(&pairs.stop, shared.iter().map(|it| (it.0.area as usize, joint(it))));
        let most = if verdict == Verdict::Likely { 8 } else { 3 };
        let is_shown = |&(place, it): &(usize, &(&Chance, &Chance))| {
            joint(it) == 1.0 || place < most && joint(it) >= 0.05 || place < 3 && verdict == Verdict::Likely
        };
        let file = |it: &(&Chance, &Chance)| SharedFile {
            path: it.0.path.clone(),
            probability: rounded(joint(it)),
            merge: None,
            lines: Vec::new(),
            reasons: [a.reason(it.0).to_owned(), b.reason(it.1).to_owned()],
        };
        Self {
            left,
            right,
            probability: judged.map(|it| rounded(it.0)),
            stop_probability: judged.filter(|_| method == Method::Ranked).map(|it| rounded(it.0 * stop)),
            verdict,
            merge: None,
            files: shared.iter().enumerate().filter(is_shown).map(|(_, it)| file(it)).collect(),
        }
    }

    /// One task holds all of the other's commits. If the lower one has done nothing since, nothing can clash.
    fn stack(&mut self, is_left_below: bool, is_one_idle: bool) {
        self.merge = Some(if is_left_below { Merge::RightOnLeft } else { Merge::LeftOnRight });
        if is_one_idle {
            (self.verdict, self.probability, self.stop_probability, self.files) =
                (Verdict::Unlikely, Some(0.0), Some(0.0), Vec::new());
        }
    }

    /// Takes in what merging the two in memory gave.
    fn settle(&mut self, conflicts: Vec<Conflict>) {
        let is_changed_by_both = |file: &SharedFile| file.reasons.iter().all(|it| it == Forecast::CERTAIN);
        self.files
            .iter_mut()
            .filter(|file| is_changed_by_both(file))
            .for_each(|file| file.merge = Some(Merge::Clean));
        self.merge = Some(if conflicts.is_empty() { Merge::Clean } else { Merge::Conflict });
        if !conflicts.is_empty() {
            (self.verdict, self.probability, self.stop_probability) =
                (Verdict::Conflict, Some(1.0), Some(1.0));
            self.files.retain(|file| conflicts.iter().all(|it| it.path != file.path));
            let reasons = || [Forecast::CERTAIN; 2].map(str::to_owned);
            let file = |it: Conflict| SharedFile {
                path: it.path,
                probability: 1.0,
                merge: Some(Merge::Conflict),
                lines: it.lines,
                reasons: reasons(),
            };
            self.files.splice(..0, conflicts.into_iter().map(file));
        }
    }

    /// False only where an overlap is less likely than not, and below the threshold too.
    pub fn is_worth_a_word(&self) -> bool {
        self.verdict != Verdict::Unlikely || self.risk() >= 0.5
    }

    pub fn other(&self, own: usize) -> Option<usize> {
        [(self.left, self.right), (self.right, self.left)].into_iter().find(|it| it.0 == own).map(|it| it.1)
    }

    /// What running the two at once costs. An unknown pair is no safer than a toss of a coin.
    pub fn risk(&self) -> f32 {
        self.probability.map_or(0.5, |it| it as f32)
    }
}

/// The chance that git stops, given that both tasks change some file. Each of `files` has its area and
/// the chance that both change it.
pub fn chance_of_stopping(by_area: &[f32], files: impl Iterator<Item = (usize, f32)>) -> f32 {
    let rate = |area: usize| by_area.get(area).copied().unwrap_or(0.0);
    // A faint file that neither task foresees keeps this defined where they have none in common.
    let files = files.chain([(Area::Model as usize, 0.02)]);
    let (none_shared, none_stops) = files.fold((1.0, 1.0), |(shared, stops), (area, both)| {
        (shared * (1.0 - both), stops * (1.0 - both * rate(area)))
    });
    (1.0 - none_stops) / (1.0 - none_shared)
}
