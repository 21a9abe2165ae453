//! Sprints: consecutive past tasks, all predicted at their common base from their titles or their
//! Gherkin alone.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::{Repository, Separation, Study, share};
use crate::{
    base::diagnostic::Diagnostic,
    conflicts::{
        Assessment, Item, Verdict,
        plan::{Job, Problem},
    },
    predict::{Method, Request},
    repo::workspace::Workspace,
    study::{
        Changes,
        corpus::PastTask,
        outcome::Outcome,
        replay::{Replayed, ticket_at},
    },
    task::{Known, Resolver, Scope, Task},
};

pub const SPRINT_SIZE: usize = 12;
/// How many people work through a sprint's plan.
const WORKERS: usize = 3;

/// What a sprint's backlog says of each task.
#[derive(Clone, Copy, PartialEq)]
pub enum Backlog {
    Titles,
    Gherkin,
}

/// Its tasks, as they would stand in a backlog at the base.
pub(in crate::study) struct Sprint(pub Vec<Replayed>);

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
pub(in crate::study) struct JudgedSprint {
    project: String,
    overlaps: Vec<Vec<bool>>,
    opinions: BTreeMap<Rule, Vec<Opinion>>,
}

struct Opinion {
    pair: [usize; 2],
    score: f32,
    /// `None` for a rule with no threshold of its own.
    is_flagged: Option<bool>,
}

#[derive(Serialize)]
pub struct SprintReport {
    pub name: String,
    pub sprints: usize,
    pub pairs: usize,
    /// The share of pairs that really overlapped, and the mean chance that taiti gave.
    pub overlapping: f64,
    pub expected: f64,
    pub rules: Vec<RuleScore>,
}

#[derive(Serialize)]
pub struct RuleScore {
    pub rule: Rule,
    #[serde(flatten)]
    pub separation: Separation,
    /// The pairs in one round of its plan that really overlapped, as a share of a random order's.
    pub plan: f64,
}

/// Cuts one repository's tasks into sprints, from the newest back. What is left over is not used.
pub(in crate::study) fn cut<'a>(
    workspace: &Workspace,
    tasks: &[&'a PastTask],
) -> Vec<Vec<&'a PastTask>> {
    let tasks = tasks.iter().copied().unique_by(|task| &task.tip);
    let ordered = tasks
        .sorted_by_cached_key(|task| task.time(workspace))
        .collect_vec();
    ordered
        .rchunks_exact(SPRINT_SIZE)
        .rev()
        .map(<[_]>::to_vec)
        .collect()
}

impl Study<'_> {
    /// Scores `conflicts` and `plan` in each project, and then in all together if there are several.
    pub fn sprints(
        &self,
        backlog: Backlog,
        scope: Scope,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Vec<SprintReport>> {
        let mut judged = Vec::new();
        self.each_repository(|repository| {
            let sprints = cut(&repository.workspace, &repository.tasks);
            let step = (self.progress)(sprints.len(), repository.name());
            let judge = |tasks: &Vec<&PastTask>| {
                let sprint = Sprint::replay(&repository.workspace, tasks, backlog)?;
                sprint.judge(repository, scope).inspect(|_| step())
            };
            judged.extend(
                repository.keep_successes(sprints.par_iter().map(judge).collect(), diagnostics),
            );
            Ok(())
        })?;
        ensure!(
            !judged.is_empty(),
            "a sprint needs {SPRINT_SIZE} past tasks of one repository, and there are too few"
        );
        Ok(SprintReport::by_project(&judged))
    }
}

impl Sprint {
    pub fn replay(workspace: &Workspace, past: &[&PastTask], backlog: Backlog) -> Result<Self> {
        let repo = &workspace.repo;
        let mut base = repo.resolve(&past[0].base)?;
        for task in past {
            base = repo
                .merge_base(base, &[repo.resolve(&task.base)?])?
                .context("the sprint's tasks have no common base")?;
        }
        let at_base = Resolver::new(workspace, Some(base.to_string()), Known::Scenarios);
        let replay = |past: &&PastTask| {
            let (own_base, tip) = (repo.resolve(&past.base)?, repo.resolve(&past.tip)?);
            let task = match backlog {
                Backlog::Titles => ticket_at(&at_base, past.title.as_deref().unwrap_or_default())?,
                Backlog::Gherkin => {
                    at_base.planned(&past.id, at_base.between(own_base, tip)?.tests)?
                }
            };
            let outcome = Outcome::of_range(repo, own_base, tip, Changes::Net)?;
            anyhow::Ok(Replayed {
                task: Task {
                    name: past.id.clone(),
                    ..task
                },
                outcome,
            })
        };
        Ok(Self(past.iter().map(replay).try_collect()?))
    }

    /// Runs `conflicts` on the sprint: by the default method and, for scenarios, by the published
    /// rule.
    pub fn judge(&self, repository: &Repository<'_>, scope: Scope) -> Result<JudgedSprint> {
        let resolver = Resolver::new(&repository.workspace, None, Known::Scenarios);
        let assess = |method| {
            let items = self
                .0
                .iter()
                .map(|own| Item::new(&own.task.name, "", Ok(own.task.clone())));
            Assessment::new(
                &resolver,
                items.collect(),
                &Request::new(repository.model.clone(), method, scope),
            )
        };
        let mut opinions: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut add = |rule, pair, score, is_flagged| {
            opinions.entry(rule).or_default().push(Opinion {
                pair,
                score,
                is_flagged,
            })
        };
        let has_scenarios = self.0.iter().any(|own| own.task.has_scenarios());
        let ranked = assess(Method::Ranked)?;
        for pair in &ranked.pairs {
            let places = [pair.left, pair.right];
            add(
                Rule::Taiti,
                places,
                pair.risk(),
                Some(pair.verdict == Verdict::Likely),
            );
            let [left, right] = places.map(|place| {
                ranked.forecasts[place]
                    .profile
                    .as_ref()
                    .map(|profile| &profile.wording)
            });
            let both = left.zip(right);
            add(
                Rule::WordSimilarity,
                places,
                both.map_or(0.0, |(left, right)| left.words.cosine(&right.words)),
                None,
            );
            if has_scenarios {
                let is_same =
                    both.is_some_and(|(left, right)| left.groups.dot(&right.groups) > 0.0);
                add(Rule::SameFeature, places, is_same.into(), Some(is_same));
            }
        }
        if has_scenarios {
            for pair in assess(Method::Testi)?.pairs {
                add(
                    Rule::Published,
                    [pair.left, pair.right],
                    pair.files.len() as f32,
                    Some(pair.verdict == Verdict::Likely),
                );
            }
        }
        let overlaps_of = |one: &Replayed| {
            self.0
                .iter()
                .map(|other| {
                    one.outcome
                        .overlaps(&other.outcome, &one.task.layout, scope)
                })
                .collect()
        };
        Ok(JudgedSprint {
            project: repository.name().to_owned(),
            overlaps: self.0.iter().map(overlaps_of).collect(),
            opinions,
        })
    }
}

impl JudgedSprint {
    /// How many pairs of one round really overlap under the rule's plan, and on average under a
    /// random one.
    fn overlaps_in_plans(&self, rule: Rule) -> (f64, f64) {
        let size = self.overlaps.len();
        // Shuffled, so that a rule with nothing to say gains nothing from the order of history.
        let mut order = Vec::from_iter(0..size);
        let seed = self
            .overlaps
            .iter()
            .flatten()
            .positions(|&overlaps| overlaps)
            .sum::<usize>();
        fastrand::Rng::with_seed(seed as u64).shuffle(&mut order);
        let (mut risks, mut overlaps) = (vec![vec![0.0; size]; size], vec![vec![0.0; size]; size]);
        for &Opinion {
            pair: [left, right],
            score,
            ..
        } in &self.opinions[&rule]
        {
            for (one, other) in [(left, right), (right, left)] {
                risks[order[one]][order[other]] = score;
                overlaps[order[one]][order[other]] = self.overlaps[one][other].into();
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
        let planned = Problem {
            jobs: &jobs,
            risks: &overlaps,
            workers: WORKERS,
        }
        .risk(&rounds);
        (planned.into(), all * share(together, size * (size - 1)))
    }
}

impl SprintReport {
    pub(in crate::study) fn by_project(sprints: &[JudgedSprint]) -> Vec<Self> {
        let projects = sprints.chunk_by(|one, other| one.project == other.project);
        let mut reports = projects
            .map(|own| Self::new(&own[0].project, own))
            .collect_vec();
        if reports.len() > 1 {
            reports.push(Self::new("all", sprints));
        }
        reports
    }

    fn new(name: &str, sprints: &[JudgedSprint]) -> Self {
        let having = |rule| {
            sprints
                .iter()
                .filter(move |sprint| sprint.opinions.contains_key(&rule))
        };
        let opinions = |rule| {
            having(rule).flat_map(move |sprint| {
                let own = sprint.opinions[&rule].iter();
                own.map(|opinion| (opinion, sprint.overlaps[opinion.pair[0]][opinion.pair[1]]))
            })
        };
        let score = |rule: Rule| {
            let scores = opinions(rule)
                .map(|(opinion, overlaps)| (f64::from(opinion.score), overlaps))
                .collect_vec();
            // A rule without a threshold of its own gets the best one in hindsight.
            let threshold = Separation::best_threshold(&scores, 0.0);
            let is_flagged = |opinion: &Opinion| {
                opinion
                    .is_flagged
                    .unwrap_or(f64::from(opinion.score) >= threshold)
            };
            let verdicts = opinions(rule)
                .map(|(opinion, overlaps)| (f64::from(is_flagged(opinion)), overlaps))
                .collect_vec();
            let (planned, random): (Vec<_>, Vec<_>) = having(rule)
                .map(|sprint| sprint.overlaps_in_plans(rule))
                .unzip();
            let (planned, random): (f64, f64) = (planned.iter().sum(), random.iter().sum());
            RuleScore {
                rule,
                separation: Separation::of_verdicts(&scores, &verdicts),
                plan: if random > 0.0 { planned / random } else { 1.0 },
            }
        };
        let pairs = opinions(Rule::Taiti).count();
        let rules = sprints
            .iter()
            .flat_map(|sprint| sprint.opinions.keys())
            .copied()
            .sorted()
            .dedup();
        Self {
            name: name.to_owned(),
            sprints: sprints.len(),
            pairs,
            overlapping: share(
                opinions(Rule::Taiti)
                    .filter(|&(_, overlaps)| overlaps)
                    .count(),
                pairs,
            ),
            expected: opinions(Rule::Taiti)
                .map(|(opinion, _)| f64::from(opinion.score))
                .sum::<f64>()
                / pairs as f64,
            rules: rules.map(score).collect(),
        }
    }
}
