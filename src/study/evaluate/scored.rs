//! One task's predictions, scored.

use std::{collections::BTreeMap, sync::Arc};

use serde::Serialize;

use super::{Score, baselines, report::Calibration};
use crate::{
    predict::{Analysis, Cut, Method, Ranking, Request, model::Model},
    study::{outcome::Answer, replay::Replayed},
    task::Scope,
};

/// A method, or one of the simple rules that every method has to beat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Predictor {
    Ranked,
    Testi,
    Testidep,
    EveryFile,
    /// As many files as the first method chose.
    Random,
    Recent,
    Bm25,
    CoChange,
    Namesake,
}

#[derive(Clone, Default, Serialize)]
pub struct Scored {
    pub repository: String,
    pub id: String,
    /// The files in scope that the task changed, apart from those given as input.
    pub actual: Vec<Arc<str>>,
    pub predicted: BTreeMap<Predictor, Vec<Arc<str>>>,
    pub scores: BTreeMap<Predictor, Score>,
    /// Why it could not be analysed, in which case it scores zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// When it landed, in seconds since 1970.
    #[serde(skip)]
    pub time: Option<i64>,
    #[serde(skip)]
    pub has_evidence: bool,
    #[serde(skip)]
    pub calibration: Calibration,
    /// The place in the ranking of the first file that changed, from 0.
    #[serde(skip)]
    pub first_hit: Option<usize>,
}

impl From<Method> for Predictor {
    fn from(method: Method) -> Self {
        match method {
            Method::Ranked => Self::Ranked,
            Method::Testi => Self::Testi,
            Method::Testidep => Self::Testidep,
        }
    }
}

impl Predictor {
    pub fn is_baseline(self) -> bool {
        !matches!(self, Self::Ranked | Self::Testi | Self::Testidep)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ranked => "ranked",
            Self::Testi => "TestI",
            Self::Testidep => "TestIDep",
            Self::EveryFile => "every file",
            Self::Random => "random",
            Self::Recent => "20 changed lately",
            Self::Bm25 => "10 best by BM25",
            Self::CoChange => "co-change rules",
            Self::Namesake => "namesakes",
        }
    }
}

impl Scored {
    pub fn new(repository: &str, id: &str, time: Option<i64>) -> Self {
        Self {
            repository: repository.to_owned(),
            id: id.to_owned(),
            time,
            ..Self::default()
        }
    }

    pub(super) fn failed(&self, error: &anyhow::Error) -> Self {
        Self {
            error: Some(format!("{error:#}")),
            ..self.clone()
        }
    }

    /// Predicts by each of `methods`, and gives the scores for each of `scopes`. `with_rivals` adds
    /// the baselines that read the task.
    pub(in crate::study) fn of_prediction(
        &self,
        analysis: &Analysis,
        replayed: &Replayed,
        model: &Arc<Model>,
        methods: &[Method],
        scopes: &[Scope],
        with_rivals: bool,
    ) -> Vec<Self> {
        let task = &replayed.task;
        let evidence = methods
            .contains(&Method::Ranked)
            .then(|| analysis.evidence(task))
            .flatten();
        let predict = |&method: &Method| {
            let request = Request::new(model.clone(), method, Scope::All);
            match method {
                Method::Ranked => analysis.rank(task, evidence.as_ref(), &request),
                Method::Testi | Method::Testidep => analysis.predict(task, &request),
            }
        };
        let predictions: Vec<_> = methods.iter().map(predict).collect();
        let score = |&scope: &Scope| {
            let answer = replayed.outcome.answer(task, scope);
            let mut scored = Self {
                actual: answer.files.clone(),
                has_evidence: task.has_evidence(),
                ..self.clone()
            };
            for (&method, prediction) in methods.iter().zip(&predictions) {
                if method == Method::Ranked {
                    scored.add_ranking(&prediction.ranking, scope, &answer);
                } else {
                    scored.add(
                        method.into(),
                        prediction
                            .files
                            .iter()
                            .map(|file| file.path.clone())
                            .collect(),
                        &answer,
                    );
                }
            }
            let size = scored.predicted.values().next().map_or(0, Vec::len);
            let mut others = baselines::trivial(analysis, task, scope, size);
            if with_rivals {
                others.extend(baselines::rivals(evidence.as_ref(), task, scope));
            }
            others
                .into_iter()
                .for_each(|(predictor, files)| scored.add(predictor, files, &answer));
            // Its list would be most of the output.
            scored.predicted.remove(&Predictor::EveryFile);
            scored
        };
        scopes.iter().map(score).collect()
    }

    pub(in crate::study) fn add_ranking(
        &mut self,
        ranking: &Ranking,
        scope: Scope,
        answer: &Answer,
    ) {
        let outcomes = ranking
            .in_scope(scope)
            .map(|file| (file.probability, answer.holds(&file.path)));
        self.first_hit = outcomes.clone().position(|(_, has_changed)| has_changed);
        self.calibration = outcomes.collect();
        let chosen = ranking.select(scope, Cut::default());
        self.add(
            Predictor::Ranked,
            chosen.into_iter().map(|file| file.path.clone()).collect(),
            answer,
        );
    }

    fn add(&mut self, predictor: Predictor, files: Vec<Arc<str>>, answer: &Answer) {
        let meant: Vec<_> = files
            .iter()
            .map(|path| answer.meant_by(path).clone())
            .collect();
        self.scores
            .insert(predictor, Score::of(&meant, &answer.files));
        self.predicted.insert(predictor, files);
    }

    /// A task that changed no file in scope has no recall, and is left out of the means.
    pub fn counts(&self) -> bool {
        self.error.is_some() || !self.actual.is_empty()
    }
}
