//! Sprints: consecutive past tasks, all predicted at their common base from their Gherkin alone.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Serialize;

use super::{Separation, replay, share, time_of};
use crate::{
    conflicts::{
        Assessment, Forecast, Item, Verdict, Wording,
        plan::{Job, Problem},
    },
    predict::{Method, Request},
    repo::workspace::Workspace,
    study::corpus::{PastTask, Protocol},
    task::{Known, Resolver, Scope, Task},
};

pub const SPRINT_SIZE: usize = 12;

pub struct Sprint {
    /// As they would stand in a backlog at the base.
    pub tasks: Vec<Task>,
    /// Every file that each went on to change.
    pub changed: Vec<Vec<Arc<str>>>,
}

/// Cuts one repository's tasks into sprints, from the newest back. What is left over is not used.
pub fn cut<'a>(workspace: &Workspace, tasks: &[&'a PastTask]) -> Vec<Vec<&'a PastTask>> {
    let ordered = tasks
        .iter()
        .copied()
        .unique_by(|it| &it.tip)
        .sorted_by_cached_key(|it| time_of(workspace, &it.tip))
        .collect_vec();
    ordered
        .rchunks_exact(SPRINT_SIZE)
        .rev()
        .map(<[_]>::to_vec)
        .collect()
}

impl Sprint {
    pub fn replay(workspace: &Workspace, past: &[&PastTask]) -> Result<Self> {
        let repo = &workspace.repo;
        let mut base = repo.resolve(&past[0].base)?;
        for task in past {
            base = repo
                .merge_base(base, &[repo.resolve(&task.base)?])?
                .context("the sprint's tasks have no common base")?;
        }
        let resolver = Resolver::new(workspace, Some(base.to_string()), Known::Scenarios);
        let mut sprint = Self {
            tasks: Vec::new(),
            changed: Vec::new(),
        };
        for past in past {
            let (task, changed) = replay(
                workspace,
                past,
                Protocol {
                    known: Known::Scenarios,
                    ..Protocol::default()
                },
            )?;
            sprint.tasks.push(resolver.planned(&past.id, task.tests)?);
            sprint.changed.push(changed);
        }
        Ok(sprint)
    }

    /// Runs `conflicts` on the sprint, by the default method and by the published rule.
    pub fn judge(&self, workspace: &Workspace, scope: Scope) -> Result<Judged> {
        let resolver = Resolver::new(workspace, None, Known::Scenarios);
        let mut judged = Judged::new(self.tasks.len(), |left, right| {
            self.changed[left].iter().any(|path| {
                self.changed[right].contains(path) && scope.holds(&self.tasks[left].layout, path)
            })
        });
        for method in [Method::Ranked, Method::Testi] {
            let items = self
                .tasks
                .iter()
                .map(|task| Item::new(&task.name, "", Ok(task.clone())))
                .collect();
            let assessment = Assessment::new(
                &resolver,
                items,
                &Request {
                    method,
                    scope: method.scope(scope),
                    ..Request::default()
                },
            )?;
            for pair in &assessment.pairs {
                let (places, is_flagged) =
                    ([pair.left, pair.right], pair.verdict == Verdict::Likely);
                let [left, right] = places.map(|place| &assessment.forecasts[place]);
                if method == Method::Testi {
                    judged.add(
                        Rule::Published,
                        places,
                        pair.files.len() as f32,
                        Some(is_flagged),
                    );
                    continue;
                }
                judged.add(Rule::Taiti, places, pair.risk(), Some(is_flagged));
                let wording = |it: &Forecast| {
                    it.profile
                        .as_ref()
                        .map(|it| it.wording.clone())
                        .unwrap_or_default()
                };
                judged.add_baselines(places, &wording(left), &wording(right));
            }
        }
        Ok(judged)
    }
}

/// A way to tell which pairs overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    Taiti,
    /// The two TestI sets intersect.
    Published,
    SameFeature,
    WordSimilarity,
}

/// What each rule said of each pair of one sprint, and what happened.
pub struct Judged {
    overlaps: Vec<Vec<bool>>,
    said: BTreeMap<Rule, Vec<Said>>,
}

/// A pair, its score, and its verdict if the rule has a threshold of its own.
type Said = ([usize; 2], f32, Option<bool>);

#[derive(Serialize)]
pub struct RuleScore {
    pub rule: Rule,
    #[serde(flatten)]
    pub separation: Separation,
    /// The pairs in one round of its plan that really overlapped, as a share of a random order's.
    pub plan: f64,
}

#[derive(Serialize)]
pub struct SprintReport {
    pub name: String,
    pub sprints: usize,
    pub pairs: usize,
    /// The share of pairs that really overlapped.
    pub overlapping: f64,
    pub rules: Vec<RuleScore>,
}

impl Judged {
    pub fn new(size: usize, overlap: impl Fn(usize, usize) -> bool) -> Self {
        Self {
            overlaps: (0..size)
                .map(|left| (0..size).map(|right| overlap(left, right)).collect())
                .collect(),
            said: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, rule: Rule, pair: [usize; 2], score: f32, is_flagged: Option<bool>) {
        self.said
            .entry(rule)
            .or_default()
            .push((pair, score, is_flagged));
    }

    pub fn add_baselines(&mut self, pair: [usize; 2], left: &Wording, right: &Wording) {
        let is_same = left.features.dot(&right.features) > 0.0;
        self.add(Rule::SameFeature, pair, is_same.into(), Some(is_same));
        self.add(
            Rule::WordSimilarity,
            pair,
            left.words.cosine(&right.words),
            None,
        );
    }

    /// How many pairs of one round really overlap under the rule's plan, and on average under a random one.
    fn planned(&self, rule: Rule) -> (f64, f64) {
        const WORKERS: usize = 3;
        let size = self.overlaps.len();
        // Shuffled, so that a rule with nothing to say gains or loses nothing from the order of history.
        let mut order = Vec::from_iter(0..size);
        let seed = self
            .overlaps
            .iter()
            .flatten()
            .positions(|&it| it)
            .sum::<usize>();
        fastrand::Rng::with_seed(seed as u64).shuffle(&mut order);
        let (mut risks, mut overlaps) = (vec![vec![0.0; size]; size], vec![vec![0.0; size]; size]);
        for &([left, right], score, _) in &self.said[&rule] {
            for (a, b) in [(left, right), (right, left)] {
                (risks[order[a]][order[b]], overlaps[order[a]][order[b]]) =
                    (score, self.overlaps[a][b].into());
            }
        }
        let jobs = vec![Job::default(); size];
        let rounds = Problem {
            jobs: &jobs,
            risks: &risks,
            workers: WORKERS,
        }
        .best();
        let together: usize = rounds
            .iter()
            .map(|round| round.len() * (round.len() - 1))
            .sum();
        let all = f64::from(overlaps.iter().flatten().sum::<f32>()) / 2.0;
        (
            Problem {
                jobs: &jobs,
                risks: &overlaps,
                workers: WORKERS,
            }
            .risk(&rounds)
            .into(),
            all * share(together, size * (size - 1)),
        )
    }
}

impl SprintReport {
    /// A rule without a threshold of its own gets the best one in hindsight.
    pub fn new(name: &str, sprints: &[&Judged]) -> Self {
        let said = |rule| {
            sprints.iter().flat_map(move |it| {
                it.said[&rule]
                    .iter()
                    .map(|&([a, b], score, flag)| (f64::from(score), flag, it.overlaps[a][b]))
            })
        };
        let score = |&rule: &Rule| {
            let cases = said(rule)
                .map(|(score, _, truth)| (score, truth))
                .collect_vec();
            let threshold = Separation::best_threshold(&cases, 0.0);
            let verdicts = said(rule)
                .map(|(score, flag, truth)| (f64::from(flag.unwrap_or(score >= threshold)), truth))
                .collect_vec();
            let (left, random) = sprints
                .iter()
                .map(|it| it.planned(rule))
                .fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
            let separation = Separation {
                auc: Separation::at(&cases, threshold).auc,
                ..Separation::at(&verdicts, 0.5)
            };
            RuleScore {
                rule,
                separation,
                plan: if random > 0.0 { left / random } else { 1.0 },
            }
        };
        let pairs = said(Rule::Taiti).count();
        Self {
            name: name.to_owned(),
            sprints: sprints.len(),
            pairs,
            overlapping: share(said(Rule::Taiti).filter(|it| it.2).count(), pairs),
            rules: sprints
                .iter()
                .take(1)
                .flat_map(|it| it.said.keys())
                .map(score)
                .collect(),
        }
    }

    /// Each project, and then all of them together if there are several.
    pub fn by_project(sprints: &[(String, Judged)]) -> Vec<Self> {
        let names = sprints
            .iter()
            .map(|it| it.0.as_str())
            .unique()
            .collect_vec();
        let of = |only: Option<&str>| {
            let own = sprints
                .iter()
                .filter(|it| only.is_none_or(|name| it.0 == name))
                .map(|it| &it.1);
            Self::new(only.unwrap_or("all"), &own.collect_vec())
        };
        names
            .iter()
            .copied()
            .map(Some)
            .chain((names.len() > 1).then_some(None))
            .map(of)
            .collect()
    }
}
