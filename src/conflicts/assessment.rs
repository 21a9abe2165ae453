//! Every pair of some tasks, judged by their forecasts and by the code that they already have.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::{Forecast, Item, Merge, Pair, work::Work};
use crate::{
    base::diagnostic::Diagnostic,
    predict::Request,
    repo::git::{Conflict, Id},
    task::{Known, Resolver},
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

impl Assessment {
    pub fn new(resolver: &Resolver<'_>, items: Vec<Item>, request: &Request) -> Result<Self> {
        let (workspace, sees_code) = (resolver.workspace, resolver.known == Known::Code);
        let work: Vec<_> = items
            .par_iter()
            .map(|item| Work::of(workspace, item))
            .collect::<Result<_>>()?;
        let places = (0..items.len()).array_combinations::<2>().collect_vec();
        let both = |[left, right]: [usize; 2]| work[left].as_ref().zip(work[right].as_ref());

        // Where two tasks share commits, each is compared by what it has done since they parted.
        let fork =
            |&pair: &[usize; 2]| both(pair).map_or(Ok(None), |(left, right)| left.fork(right));
        let forks: Vec<_> = places.par_iter().map(fork).collect::<Result<_>>()?;
        let parted = places
            .iter()
            .zip(&forks)
            .filter_map(|(pair, fork)| Some((pair, (*fork)?)));
        let parted = parted
            .flat_map(|(pair, fork)| pair.map(|it| (it, fork)))
            .sorted()
            .dedup()
            .collect_vec();
        let since = |&(place, fork): &(usize, Id)| {
            let task = work[place]
                .as_ref()
                .map(|it| resolver.since(it.task, fork))
                .transpose()?;
            Ok(Item {
                files: items[place].files.clone(),
                ..Item::new("", "", Ok(task.unwrap_or_default()))
            })
        };
        let remainders: Vec<_> = parted.par_iter().map(since).collect::<Result<_>>()?;
        let all = items.iter().chain(&remainders).collect_vec();
        let (mut forecasts, mut diagnostics) = Forecast::all(workspace, &all, request);

        let judge = |(&places, &fork): (&[usize; 2], &Option<Id>)| {
            let remainder = |place| Some(items.len() + parted.binary_search(&(place, fork?)).ok()?);
            let [left, right] = places.map(|place| remainder(place).unwrap_or(place));
            let mut pair =
                Pair::predicted(places, &forecasts[left], &forecasts[right], request.method);
            if let (Some((a, b)), Ok(left), Ok(right)) =
                (both(places), &all[left].task, &all[right].task)
            {
                if a.ends_at(fork) || b.ends_at(fork) {
                    pair.stack(
                        a.ends_at(fork),
                        left.changed.is_empty() || right.changed.is_empty(),
                    );
                } else if sees_code {
                    pair.settle(a.conflicts_with(b, [left, right])?);
                }
            }
            anyhow::Ok(pair)
        };
        let mut pairs: Vec<_> = places
            .par_iter()
            .zip(&forks)
            .map(judge)
            .collect::<Result<_>>()?;
        let chance = |pair: &Pair| pair.probability.unwrap_or(0.0);
        let stops = |pair: &Pair| {
            pair.files
                .iter()
                .filter(|it| it.merge == Some(Merge::Conflict))
                .count()
        };
        pairs.sort_by(|a, b| {
            let by_chance = chance(b).total_cmp(&chance(a));
            a.verdict
                .cmp(&b.verdict)
                .then(by_chance)
                .then_with(|| stops(b).cmp(&stops(a)))
        });

        let has_code = sees_code && work.iter().any(Option::is_some);
        let main = has_code.then(|| resolver.main_tip().ok()).flatten();
        let against_main = |work: &Option<Work<'_>>| {
            work.as_ref()
                .zip(main)
                .map_or(Ok(Vec::new()), |(work, main)| {
                    work.conflicts_with_main(main)
                })
        };
        let against_main = work.par_iter().map(against_main).collect::<Result<_>>()?;

        forecasts.truncate(items.len());
        for (item, forecast) in items.iter().zip(&forecasts) {
            let named = |it: &Diagnostic| Diagnostic {
                message: format!("{}: {}", item.name, it.message),
                ..it.clone()
            };
            diagnostics.extend(forecast.diagnostics.iter().map(named));
        }
        let author = |item: &Item| Some(workspace.repo.commit(item.tip()?).ok()?.author);
        let owners = items
            .iter()
            .map(|item| item.assignee.clone().or_else(|| author(item)))
            .collect();
        Ok(Self {
            items,
            owners,
            forecasts,
            against_main,
            pairs,
            diagnostics,
        })
    }
}
