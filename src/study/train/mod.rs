//! Trains the embedded model, and scores it on projects that it has not seen.

mod boost;
mod files;
mod pairs;
mod samples;

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use pairs::Predicted;
use rayon::prelude::*;
use samples::{Group, Job, Sample};
pub use samples::{Set, StudySprint};

use crate::{
    conflicts::chance_of_stopping,
    predict::{
        Cut,
        model::{self, Model, Pairs},
        select,
        signals::{Signal, Topic},
    },
    rails::layout::Area,
    repo::workspace::Workspace,
    study::{
        corpus::{Corpus, project_name},
        evaluate::{
            Predictor, Report, Scored, merges,
            sprints::{Judged, Rule},
        },
    },
    task::Scope,
};

const SCOPES: [Scope; 2] = [Scope::All, Scope::App];

/// All that one project gives, to learn from and to be scored on.
pub struct Project {
    pub name: String,
    commit: String,
    groups: Vec<Group>,
    shared_in_merges: Vec<(Area, bool)>,
}

/// Scores from models that never saw the project that they score.
#[derive(Default)]
pub struct HeldOut {
    /// For each scope.
    pub tasks: [BTreeMap<Set, Vec<Scored>>; 2],
    pub sprints: [Vec<(String, Judged)>; 2],
    pub merges: Vec<merges::Judged>,
}

impl Project {
    pub fn read(
        workspace: &Workspace,
        name: &str,
        corpora: &[(&str, Corpus)],
        sprints: &[StudySprint],
        progress: impl Fn(usize) + Sync,
    ) -> Result<Self> {
        let mut jobs = Job::mined(workspace, name)?;
        for (corpus, task) in corpora
            .iter()
            .flat_map(|(name, corpus)| corpus.tasks.iter().map(move |task| (name, task)))
        {
            jobs.extend(
                (project_name(&task.repository) == name)
                    .then(|| Job::for_corpus(corpus, task))
                    .into_iter()
                    .flatten(),
            );
        }
        jobs.extend(
            sprints
                .iter()
                .filter(|it| project_name(&it.repository) == name)
                .map(Job::StudySprint),
        );
        // An early commit of the main line, which every fork has.
        let commits = crate::study::mine::commits(workspace, workspace.main_tip()?, None)?;
        Ok(Self {
            name: name.to_owned(),
            commit: commits
                .iter()
                .rev()
                .nth(commits.len() / 20)
                .map(|it| it.id.to_string())
                .unwrap_or_default(),
            groups: Job::run_all(&jobs, workspace, name, || progress(jobs.len()))?,
            shared_in_merges: pairs::shared_in_merges(workspace)?,
        })
    }

    fn groups(&self, is_wanted: impl Fn(Set) -> bool) -> impl Iterator<Item = &Group> {
        self.groups
            .iter()
            .filter(move |group| is_wanted(group[0].set))
    }

    pub fn lessons(&self) -> impl Iterator<Item = &Sample> {
        self.groups(Set::is_mined)
            .flatten()
            .filter(|it| it.is_predictable)
    }
}

/// The model that ships, and each project's scores by a model that never saw it. `done` is called for each model.
pub fn train(projects: &[Project], done: impl Fn() + Sync) -> Result<(Model, HeldOut)> {
    // The first fold leaves nothing out.
    let folds = [None]
        .into_iter()
        .chain(projects.iter().map(|it| Some(&it.name)))
        .collect_vec();
    let fit = |left_out: Option<&String>| {
        fit_files(
            &projects
                .iter()
                .filter(|it| Some(&it.name) != left_out)
                .collect_vec(),
        )
        .inspect(|_| done())
    };
    let mut models: Vec<_> = folds
        .into_par_iter()
        .with_max_len(1)
        .map(fit)
        .collect::<Result<_>>()?;
    let rehearsals: Vec<_> = projects
        .par_iter()
        .zip(&models[1..])
        .map(|(project, model)| Rehearsal::new(project, model))
        .collect();
    models
        .par_iter_mut()
        .for_each(|model| model.pairs = fit_pairs(model, &rehearsals));

    let mut held_out = HeldOut::default();
    projects
        .iter()
        .zip(&models[1..])
        .for_each(|(project, model)| held_out.add(project, model));
    Ok((models.swap_remove(0), held_out))
}

/// The model of files from the mined tasks of `projects`. It has no model of pairs yet.
fn fit_files(projects: &[&Project]) -> Result<Model> {
    let model = files::fit(&lessons(projects), None, false)?;
    let trained_on = projects
        .iter()
        .map(|it| model::Project {
            name: it.name.clone(),
            commit: it.commit.clone(),
        })
        .collect();
    Ok(Model {
        trained_on,
        ..model
    })
}

fn lessons<'a>(projects: &[&'a Project]) -> Vec<Vec<&'a Sample>> {
    projects.iter().map(|it| it.lessons().collect()).collect()
}

/// A project's sprints as a model that never saw it predicts them, which is all that pairs will have to go by
/// in use.
struct Rehearsal<'a> {
    project: &'a Project,
    sprints: Vec<Predicted<'a>>,
}

impl<'a> Rehearsal<'a> {
    fn new(project: &'a Project, held_out: &Model) -> Self {
        Self {
            project,
            sprints: project
                .groups(|set| set == Set::MinedSprint)
                .map(|group| predict(held_out, group))
                .collect(),
        }
    }
}

/// The model of pairs, from the projects that the model of files was trained on.
fn fit_pairs(model: &Model, rehearsals: &[Rehearsal<'_>]) -> Pairs {
    let own = rehearsals.iter().filter(|it| {
        model
            .trained_on
            .iter()
            .any(|project| project.name == it.project.name)
    });
    let sprints = own.clone().flat_map(|it| &it.sprints).collect_vec();
    Pairs {
        overlap: SCOPES.map(|scope| pairs::fit(&sprints, scope)),
        stop: pairs::stop_rates(own.flat_map(|it| &it.project.shared_in_merges)),
    }
}

/// Mean F2 on the study's tasks with every signal, and then without each topic. It takes two folds and
/// quicker models, since each topic and fold needs its own.
pub fn ablate(projects: &[Project]) -> Result<Vec<(Option<Topic>, f64)>> {
    let [even, odd] = [0, 1].map(|half| projects.iter().skip(half).step_by(2).collect_vec());
    let f2 = |without: Option<Topic>| {
        let mut scored = Vec::new();
        for (seen, unseen) in [(&even, &odd), (&odd, &even)] {
            let model = files::fit(&lessons(seen), without, true)?;
            let samples = unseen
                .iter()
                .flat_map(|it| it.groups(|set| set == Set::Study))
                .flatten();
            scored.extend(
                samples.map(|sample| score(sample, &files::predict(&model, sample), Scope::App)),
            );
        }
        Ok((without, Report::new(&scored, |_| false).summary[0].f2.mean))
    };
    let topics = Signal::ALL
        .iter()
        .map(|it| it.topic())
        .dedup()
        .filter(|&it| it != Topic::Prior);
    [None]
        .into_iter()
        .chain(topics.map(Some))
        .collect_vec()
        .into_par_iter()
        .map(f2)
        .collect()
}

fn predict<'a>(model: &Model, group: &'a Group) -> Predicted<'a> {
    Predicted {
        group,
        probabilities: group
            .iter()
            .map(|sample| files::predict(model, sample))
            .collect(),
    }
}

fn score(sample: &Sample, probabilities: &[f32], scope: Scope) -> Scored {
    let (mut scored, baselines) = sample.truth[scope as usize].clone();
    let mut chosen = Vec::new();
    if sample.is_predictable {
        chosen = select(&sample.candidates, probabilities, scope, Cut::default());
        scored.note_ranking(&sample.candidates, probabilities, scope);
    }
    scored.add(
        Predictor::Ranked,
        chosen
            .into_iter()
            .map(|place| sample.candidates[place].path.clone())
            .collect(),
    );
    scored.add_baselines(&baselines);
    scored
}

impl HeldOut {
    /// Scores `project` by a `model` that did not learn from it.
    fn add(&mut self, project: &Project, model: &Model) {
        assert!(
            model.trained_on.iter().all(|it| it.name != project.name),
            "a held-out score comes from a model that never saw the project"
        );
        for predicted in project
            .groups(|set| !set.is_mined())
            .map(|group| predict(model, group))
        {
            let group = predicted.group;
            for scope in SCOPES {
                let scored = group
                    .iter()
                    .zip(&predicted.probabilities)
                    .map(|(sample, probabilities)| score(sample, probabilities, scope));
                self.tasks[scope as usize]
                    .entry(group[0].set)
                    .or_default()
                    .extend(scored);
                if group[0].set == Set::StudySprint {
                    self.sprints[scope as usize]
                        .push((project.name.clone(), judge_sprint(&predicted, model, scope)));
                }
            }
            self.merges.extend(
                group[0]
                    .stopped
                    .map(|stopped| judge_merge(&predicted, model, stopped)),
            );
        }
    }
}

fn judge_sprint(sprint: &Predicted<'_>, model: &Model, scope: Scope) -> Judged {
    let profiles = sprint.profiles(scope);
    let mut judged = Judged::new(profiles.len(), |left, right| {
        sprint.overlap(left, right, scope)
    });
    for pair @ [left, right] in (0..profiles.len()).array_combinations() {
        let (a, b) = (&sprint.group[left], &sprint.group[right]);
        let (probability, is_likely) = if a.is_predictable && b.is_predictable {
            profiles[left].overlap(&profiles[right], &model.pairs)
        } else {
            (0.5, false)
        };
        let shared = a.testi.iter().filter(|path| b.testi.contains(path)).count();
        judged.add(Rule::Taiti, pair, probability, Some(is_likely));
        judged.add(Rule::Published, pair, shared as f32, Some(shared > 0));
        judged.add_baselines(pair, &a.wording, &b.wording);
    }
    judged
}

fn judge_merge(merge: &Predicted<'_>, model: &Model, stopped: bool) -> merges::Judged {
    let (profiles, [a, b]) = (
        merge.profiles(Scope::All),
        [&merge.group[0], &merge.group[1]],
    );
    let shared = (0..a.candidates.len()).filter_map(|left| {
        let right = b
            .candidates
            .iter()
            .position(|it| it.path == a.candidates[left].path)?;
        Some((
            a.rows[left][Signal::Area] as usize,
            merge.probabilities[0][left] * merge.probabilities[1][right],
        ))
    });
    let stop = profiles[0].overlap(&profiles[1], &model.pairs).0
        * chance_of_stopping(&model.pairs.stop, shared);
    merges::Judged {
        stopped,
        stop_probability: stop.into(),
        published: a.testi.iter().filter(|path| b.testi.contains(path)).count(),
    }
}
