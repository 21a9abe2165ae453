//! Real merges, replayed: did git stop, and could the two sides' tests have told?

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::{Separation, share};
use crate::{
    conflicts::{Assessment, Item},
    predict::{Method, Request},
    repo::{git::Id, workspace::Workspace},
    study::mine::Mining,
    task::{Known, Resolver},
};

/// A merge of which both sides are tasks.
#[derive(Clone, Copy)]
pub struct PastMerge {
    pub base: Id,
    pub tips: [Id; 2],
    pub time: i64,
}

pub struct Judged {
    pub stopped: bool,
    pub stop_probability: f64,
    /// How many files the two TestI sets share.
    pub published: usize,
}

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

impl PastMerge {
    /// The newest `limit` merges of which `mining` kept both sides.
    pub fn among(mining: &Mining, limit: usize) -> Vec<Self> {
        let sides = mining
            .tasks
            .iter()
            .tuple_windows()
            .filter(|(a, b)| a.landed == b.landed && a.base == b.base);
        sides
            .map(|(a, b)| Self {
                base: a.base,
                tips: [b.tip, a.tip],
                time: a.time,
            })
            .take(limit)
            .collect()
    }

    /// Predicts from each side's tests, and then merges the code.
    pub fn judge(&self, workspace: &Workspace) -> Result<Judged> {
        let resolver = Resolver::new(workspace, None, Known::Tests);
        let pair = |method: Method| {
            let items = self
                .tips
                .iter()
                .map(|&tip| Ok(Item::new("", "", Ok(resolver.between(self.base, tip)?))))
                .collect::<Result<_>>()?;
            let request = Request {
                method,
                scope: method.scope(Default::default()),
                ..Request::default()
            };
            anyhow::Ok(Assessment::new(&resolver, items, &request)?.pairs.remove(0))
        };
        Ok(Judged {
            stopped: !conflicting_files(workspace, self.tips)?.is_empty(),
            stop_probability: pair(Method::Ranked)?.stop_probability.unwrap_or(0.5),
            published: pair(Method::Testi)?.files.len(),
        })
    }
}

pub fn conflicting_files(workspace: &Workspace, tips: [Id; 2]) -> Result<Vec<Arc<str>>> {
    Ok(workspace.repo.stopping_files(&[tips])?.remove(0))
}

impl MergeReport {
    pub fn new(merges: &[Judged]) -> Self {
        Self {
            merges: merges.len(),
            stopped: share(merges.iter().filter(|it| it.stopped).count(), merges.len()),
            expected: merges.iter().map(|it| it.stop_probability).sum::<f64>()
                / merges.len().max(1) as f64,
            taiti: Separation::at(
                &merges
                    .iter()
                    .map(|it| (it.stop_probability, it.stopped))
                    .collect_vec(),
                0.5,
            ),
            published: Separation::at(
                &merges
                    .iter()
                    .map(|it| (it.published as f64, it.stopped))
                    .collect_vec(),
                1.0,
            ),
        }
    }
}
