//! Real merges, replayed: did git stop, and could the two sides' scenarios have told?

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::{Repository, Separation, Study, share};
use crate::{
    base::diagnostic::Diagnostic,
    conflicts::{Forecast, Item, Pair},
    predict::{Method, Request},
    repo::{git::Id, workspace::Workspace},
    study::{
        Changes,
        mine::{self, Wanted},
        replay::in_order_of_time,
    },
    task::{Known, Resolver, Scope},
};

#[derive(Serialize)]
pub struct MergeReport {
    pub merges: usize,
    /// The share at which git stopped, and the mean chance that taiti gave for that.
    pub stopped: f64,
    pub expected: f64,
    /// Flagging from a chance of one half.
    pub taiti: Separation,
    pub published: Separation,
}

/// A merge of which both sides are tasks.
struct PastMerge {
    base: Id,
    tips: [Id; 2],
    time: i64,
}

struct JudgedMerge {
    has_stopped: bool,
    stop_probability: f64,
    /// How many files the two TestI sets share.
    shared_in_testi: usize,
}

impl Study<'_> {
    /// Scores the chance that git stops, on the newest merges of the corpus's repositories.
    pub fn merges(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<MergeReport> {
        let mut judged = Vec::new();
        self.each_repository(|repository| {
            let merges = PastMerge::newest(&repository.workspace, self.limit)?;
            let step = (self.progress)(merges.len(), repository.name());
            let results = in_order_of_time(
                &merges,
                |merge| merge.time,
                |merge| merge.judge(repository).inspect(|_| step()),
            );
            judged.extend(repository.keep_successes(results, diagnostics));
            Ok(())
        })?;
        ensure!(
            !judged.is_empty(),
            "no merge has scenarios and application files on both sides, so there is nothing to score; try --sprints"
        );
        let cases = |score: fn(&JudgedMerge) -> f64| {
            judged
                .iter()
                .map(|merge| (score(merge), merge.has_stopped))
                .collect_vec()
        };
        Ok(MergeReport {
            merges: judged.len(),
            stopped: share(
                judged.iter().filter(|merge| merge.has_stopped).count(),
                judged.len(),
            ),
            expected: judged
                .iter()
                .map(|merge| merge.stop_probability)
                .sum::<f64>()
                / judged.len() as f64,
            taiti: Separation::at(&cases(|merge| merge.stop_probability), 0.5),
            published: Separation::at(&cases(|merge| merge.shared_in_testi as f64), 1.0),
        })
    }
}

impl PastMerge {
    fn newest(workspace: &Workspace, limit: usize) -> Result<Vec<Self>> {
        let wanted = Wanted::Scenarios {
            changes: Changes::Net,
            own_work: false,
        };
        let mining = mine::mine(
            workspace,
            workspace.main_tip()?,
            mine::Options {
                wanted,
                ..Default::default()
            },
        )?;
        let neighbours = mining.tasks.iter().tuple_windows();
        let sides = neighbours
            .filter(|(second, first)| second.landed == first.landed && second.base == first.base);
        Ok(sides
            .map(|(second, first)| Self {
                base: first.base,
                tips: [first.tip, second.tip],
                time: first.time,
            })
            .take(limit)
            .collect())
    }

    /// Predicts from each side's changes to Cucumber's folder, and then merges the code.
    fn judge(&self, repository: &Repository<'_>) -> Result<JudgedMerge> {
        let workspace = &repository.workspace;
        let resolver = Resolver::new(workspace, None, Known::Cucumber);
        let item = |&tip: &Id| anyhow::Ok(Item::new("", "", Ok(resolver.between(self.base, tip)?)));
        let items: Vec<_> = self.tips.iter().map(item).try_collect()?;
        let pair = |method| {
            let request = Request::new(repository.model.clone(), method, Scope::All);
            let (forecasts, _) = Forecast::all(workspace, &items.iter().collect_vec(), &request);
            Pair::predicted([0, 1], &forecasts[0], &forecasts[1], &request)
        };
        Ok(JudgedMerge {
            has_stopped: !workspace.repo.stopping_files(&[self.tips])?[0].is_empty(),
            // A pair that cannot be judged is no safer than a toss of a coin.
            stop_probability: pair(Method::Ranked).stop_probability.unwrap_or(0.5),
            shared_in_testi: pair(Method::Testi).files.len(),
        })
    }
}
