//! Pairs of tasks, judged by their forecasts and by landing the code that they already have.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Authorship, Conflict, Forecast, Gathered, Item, LeftOut, Merge, Noise, Pair,
    breakage::Breakage,
    breaks::Break,
    landing::Question,
    work::{self, Work},
};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    predict::Request,
    repo::git::Id,
    task::{Known, Resolver},
};

pub struct Assessment {
    pub items: Vec<Item>,
    /// One for each item.
    pub forecasts: Vec<Forecast>,
    /// For each item, its assignee, or else the author of its pull request or of its last commit.
    pub owners: Vec<Option<String>>,
    /// One for each item.
    pub authorship: Vec<Authorship>,
    /// For each item, where it already conflicts with the main branch. `None` if git could not merge it.
    pub against_main: Vec<Option<Vec<Conflict>>>,
    /// For each item, what would break once it is merged into the main branch. A check looks only at its own item.
    pub breaks_with_main: Vec<Vec<Break>>,
    /// Why breaks could not be searched for, if so.
    pub breaks_unknown: Option<String>,
    /// Worst first. If one item is being checked they are its pairs, with it on the left, and otherwise every pair.
    pub pairs: Vec<Pair>,
    pub left_out: LeftOut,
    pub diagnostics: Vec<Diagnostic>,
}

impl Assessment {
    pub fn new(resolver: &Resolver<'_>, items: Vec<Item>, request: &Request) -> Result<Self> {
        let gathered = Gathered {
            items,
            ..Gathered::default()
        };
        Self::of_gathered(resolver, gathered, request)
    }

    pub fn of_gathered(
        resolver: &Resolver<'_>,
        gathered: Gathered,
        request: &Request,
    ) -> Result<Self> {
        let Gathered {
            items,
            mut left_out,
            mut diagnostics,
            stale,
            ..
        } = gathered;
        let (workspace, repo) = (resolver.workspace, &resolver.workspace.repo);
        let work: Vec<_> = items
            .par_iter()
            .map(|item| Work::of(repo, item))
            .collect::<Result<_>>()?;
        let questions = questions(resolver, &items, &work)?;

        let sees_code = resolver.known == Known::Code && work.iter().any(Option::is_some);
        let main = sees_code
            .then(|| main_tip(resolver, &mut diagnostics))
            .flatten();
        let land = || {
            sees_code
                .then(|| work::land(workspace, main, &items, &work, &questions))
                .transpose()
        };
        let predict = || Predictions::new(resolver, &items, &work, &questions, request);
        let search = || {
            sees_code
                .then(|| Breakage::search(resolver, main, &items, &work, &questions))
                .transpose()
        };
        let (predictions, stale_count) = rayon::join(predict, || stale.count(workspace));
        // The search comes after the predictions, so that it finds the files parsed that they have
        // read. Most of it takes one core, which leaves the others to git.
        let (breakage, landed) = rayon::join(search, land);
        let (landed, predictions) = (landed?, predictions?);
        left_out.stale = stale_count?;
        diagnostics.extend(stale.diagnostic(left_out.stale));

        let mut pairs: Vec<_> = questions
            .par_iter()
            .map(|question| predictions.pair(question, &work, request))
            .collect();
        let mut against_main = vec![Some(Vec::new()); items.len()];
        if let Some(mut landed) = landed {
            left_out.ignored_conflicts = landed.take_out_ignored(&workspace.config);
            diagnostics.extend(landed.failures(&items, &questions)?);
            for (pair, conflicts) in pairs.iter_mut().zip(landed.between) {
                match conflicts {
                    _ if work[pair.left].is_none() || work[pair.right].is_none() => {}
                    Ok(conflicts) => pair.settle(conflicts),
                    Err(_) => pair.leave_unsettled(),
                }
            }
            against_main = landed.with_main.into_iter().map(Result::ok).collect();
        }
        let breaks_unknown = breakage.as_ref().err().map(|error| format!("{error:#}"));
        diagnostics.extend(breaks_unknown.iter().map(|cause| {
            Diagnostic::new(
                DiagnosticKind::NotAnalysed,
                format!("breaks were not searched for: {cause}"),
            )
        }));
        let breakage = breakage
            .ok()
            .flatten()
            .unwrap_or_else(|| Breakage::none(items.len(), pairs.len()));
        for (pair, breaks) in pairs.iter_mut().zip(breakage.between) {
            pair.take_breaks(breaks);
        }
        let authorship = Authorship::of_each(repo, &items, &work)?;
        for pair in &mut pairs {
            pair.folded = noise(pair, &items, &authorship);
        }
        sort_worst_first(&mut pairs);

        let Predictions {
            mut forecasts,
            diagnostics: shared,
            ..
        } = predictions;
        forecasts.truncate(items.len());
        diagnostics.extend(shared);
        for (item, forecast) in items.iter().zip(&forecasts) {
            diagnostics.extend(forecast.diagnostics.iter().map(|diagnostic| Diagnostic {
                message: format!("{}: {}", item.name, diagnostic.message),
                ..diagnostic.clone()
            }));
        }
        let owners = items.iter().zip(&authorship).map(owner).collect();
        Ok(Self {
            items,
            forecasts,
            owners,
            authorship,
            against_main,
            breaks_with_main: breakage.with_main,
            breaks_unknown,
            pairs,
            left_out,
            diagnostics,
        })
    }
}

/// The pairs to judge.
fn questions(
    resolver: &Resolver<'_>,
    items: &[Item],
    work: &[Option<Work>],
) -> Result<Vec<Question>> {
    let places = match items.iter().position(|item| item.is_checked) {
        Some(checked) => (0..items.len())
            .filter(|&other| other != checked)
            .map(|other| [checked, other])
            .collect_vec(),
        None => (0..items.len()).array_combinations().collect_vec(),
    };
    let question = |sides @ [left, right]: [usize; 2]| {
        let fork = match (&work[left], &work[right]) {
            (Some(left), Some(right)) => left.fork(&resolver.workspace.repo, right)?,
            _ => None,
        };
        Ok(Question { sides, fork })
    };
    places.into_par_iter().map(question).collect()
}

/// Ranges of commits can be compared with each other in a repository whose main branch is not known.
fn main_tip(resolver: &Resolver<'_>, diagnostics: &mut Vec<Diagnostic>) -> Option<Id> {
    let note = |error: &anyhow::Error| {
        let message = format!("no task was compared with the main branch: {error:#}");
        diagnostics.push(Diagnostic::new(DiagnosticKind::MissingBranches, message));
    };
    resolver.main_tip().inspect_err(note).ok()
}

/// The forecast of each item. Where two tasks share commits, each is also forecast from what it has
/// done since they parted, because the shared work is no overlap.
struct Predictions {
    /// Those of the items, then one for each of `remainders`.
    forecasts: Vec<Forecast>,
    /// A task's place and a fork, in order.
    remainders: Vec<(usize, Id)>,
    diagnostics: Vec<Diagnostic>,
}

impl Predictions {
    fn new(
        resolver: &Resolver<'_>,
        items: &[Item],
        work: &[Option<Work>],
        questions: &[Question],
        request: &Request,
    ) -> Result<Self> {
        let parted = questions
            .iter()
            .filter(|question| !is_one_idle(question, work));
        let remainders = parted
            .filter_map(|question| Some((question.sides, question.fork?)))
            .flat_map(|(sides, fork)| sides.map(|task| (task, fork)))
            .sorted()
            .dedup()
            .collect_vec();
        let remainder = |&(place, fork): &(usize, Id)| {
            let item = &items[place];
            let task = match &item.task {
                Ok(task) => Ok(resolver.since(task, fork)?),
                Err(why) => Err(why.clone()),
            };
            Ok(Item {
                files: item.files.clone(),
                ..Item::new(&item.name, &item.place, task)
            })
        };
        let extra: Vec<_> = remainders
            .par_iter()
            .map(remainder)
            .collect::<Result<_>>()?;
        let all = items.iter().chain(&extra).collect_vec();
        let (forecasts, diagnostics) = Forecast::all(resolver.workspace, &all, request);
        Ok(Self {
            forecasts,
            remainders,
            diagnostics,
        })
    }

    fn pair(&self, question: &Question, work: &[Option<Work>], request: &Request) -> Pair {
        let forecast = |task: usize| {
            let remainder = question
                .fork
                .and_then(|fork| self.remainders.binary_search(&(task, fork)).ok());
            &self.forecasts[remainder.map_or(task, |place| work.len() + place)]
        };
        let [left, right] = question.sides;
        let mut pair = Pair::predicted(question.sides, forecast(left), forecast(right), request);
        pair.match_verdict_to_chance();
        if let (Some(left), Some(right)) = (&work[left], &work[right])
            && (left.ends_at(question.fork) || right.ends_at(question.fork))
        {
            let is_left_below = left.ends_at(question.fork)
                && (left.is_all_in(question.fork) || !right.is_all_in(question.fork));
            pair.stack(is_left_below, is_one_idle(question, work));
        }
        pair
    }
}

/// Whether one task has nothing that the other lacks.
fn is_one_idle(question: &Question, work: &[Option<Work>]) -> bool {
    let mut sides = question.sides.iter().flat_map(|&task| &work[task]);
    sides.any(|work| work.is_all_in(question.fork))
}

fn noise(pair: &Pair, items: &[Item], authorship: &[Authorship]) -> Option<Noise> {
    let sides = [pair.left, pair.right];
    let is_asked_for = sides.iter().all(|&task| items[task].place == "--task");
    let is_bot = |&task: &usize| authorship[task].is_bot && !items[task].is_checked;
    let is_own_copy = || {
        let [left, right] = sides.map(|task| &items[task]);
        let authors = authorship[pair.left]
            .author
            .as_ref()
            .zip(authorship[pair.right].author.as_ref());
        left.branch.is_some()
            && left.branch == right.branch
            && right.name.strip_prefix("origin/") == right.branch.as_deref()
            && authors.is_some_and(|(left, right)| left.is(right))
    };
    if !pair.is_worth_a_word() || is_asked_for {
        None
    } else if sides.iter().any(is_bot) {
        Some(Noise::Bot)
    } else if is_own_copy() {
        Some(Noise::OwnCopy)
    } else {
        pair.is_routine().then_some(Noise::Routine)
    }
}

fn sort_worst_first(pairs: &mut [Pair]) {
    pairs.sort_by_cached_key(|pair| {
        let stops = pair
            .files
            .iter()
            .filter(|file| file.merge == Some(Merge::Conflict));
        // The bits of a positive float are in the order of its value.
        let chance = pair.probability.unwrap_or(0.0).to_bits();
        (pair.verdict, std::cmp::Reverse((chance, stops.count())))
    });
}

fn owner((item, authorship): (&Item, &Authorship)) -> Option<String> {
    let opener = item
        .pull_request
        .as_ref()
        .and_then(|pull_request| pull_request.author.as_ref());
    let author = authorship.author.as_ref().map(|author| &author.name);
    item.assignee.as_ref().or(opener).or(author).cloned()
}
