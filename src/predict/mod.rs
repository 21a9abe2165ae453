//! A task's interface: the files that it is predicted to change, by any method.

pub mod model;
mod paper;
mod ranked;
mod reasons;
pub mod signals;

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
pub use ranked::{Ranking, rounded, select};
use serde::Serialize;

use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    predict::signals::{Evidence, Past, Survey},
    rails::{
        App,
        code::{Code, Hop},
    },
    repo::{history::History, workspace::Workspace},
    task::{Scope, Task},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// A probability for each file, from the code graph, words and history
    #[default]
    Ranked,
    /// The paper's method: the files that the tests and their pages name
    Testi,
    /// TestI and its files' direct class dependencies
    Testidep,
}

/// A file that a task is expected to change.
#[derive(Clone, Debug, Serialize)]
pub struct Predicted {
    pub path: Arc<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// Whether the file does not exist yet.
    pub new: bool,
    pub reasons: Vec<String>,
}

#[derive(Default)]
pub struct Prediction {
    /// Best first.
    pub files: Vec<Predicted>,
    pub explanation: Option<Explanation>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Why a file is in a prediction, or is not.
#[derive(Serialize)]
pub struct Explanation {
    pub path: Arc<str>,
    pub predicted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    pub reasons: Vec<String>,
    pub chain: Vec<Hop>,
}

#[derive(Clone, Default)]
pub struct Request {
    pub method: Method,
    pub scope: Scope,
    pub cut: Cut,
    pub with_reasons: bool,
    /// The path to explain.
    pub why: Option<String>,
}

/// Overrides the cut at the highest expected F2.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Cut {
    pub top: Option<usize>,
    pub min_probability: Option<f64>,
}

impl Method {
    /// The paper's methods know only application files.
    pub fn scope(self, asked: Scope) -> Scope {
        if self == Self::Ranked {
            asked
        } else {
            Scope::App
        }
    }
}

/// All that a prediction reads besides the task. Tasks with one snapshot and base share it.
pub struct Ground {
    pub code: Code,
    pub survey: Survey,
    pub past: Past,
    history_diagnostics: Vec<Diagnostic>,
}

impl Ground {
    /// What `method` needs. The ground of `ranked` serves every method.
    pub fn load(workspace: &Workspace, task: &Task, method: Method) -> Result<Self> {
        let is_ranked = method == Method::Ranked;
        let (app, history) = rayon::join(
            || App::load(workspace, &task.snapshot, &task.layout),
            || {
                if is_ranked {
                    workspace.history(task.base)
                } else {
                    Ok(History::default())
                }
            },
        );
        let (code, history) = (Code::new(app?), history?);
        let survey = || {
            if is_ranked {
                Survey::of(&code)
            } else {
                Survey::default()
            }
        };
        let (survey, past) = rayon::join(survey, || Past::of(&code.app, &history));
        Ok(Self {
            code,
            survey,
            past,
            history_diagnostics: history.diagnostics,
        })
    }

    pub fn evidence(&self, task: &Task) -> Evidence<'_> {
        Evidence::gather(&self.code, &self.survey, &self.past, task)
    }

    pub fn predict(&self, task: &Task, request: &Request) -> Prediction {
        self.predict_with(task, request, |_| ())
    }

    /// Also shows `inspect` the whole ranking, if the method makes one.
    pub fn predict_with(
        &self,
        task: &Task,
        request: &Request,
        inspect: impl FnOnce(&Ranking<'_>),
    ) -> Prediction {
        let mut prediction = Prediction {
            diagnostics: [task.diagnostics.clone(), self.undefined_steps(task)].concat(),
            ..Prediction::default()
        };
        let why_empty = if request.method != Method::Ranked {
            let interface =
                paper::Interface::compute(&self.code, task, request.method == Method::Testidep);
            prediction.files = interface.files(request.with_reasons);
            prediction
                .files
                .truncate(request.cut.top.unwrap_or(usize::MAX));
            prediction.explanation = request.why.as_ref().map(|path| interface.explain(path));
            prediction.diagnostics.extend(interface.graph.diagnostics());
            "the task leads to no application file: no step of it names a class, method or page that taiti can find; \
             `--method ranked` also uses words and history"
        } else if task.has_tests() || task.text.is_some() {
            let ranking = Ranking::compute(self, task);
            prediction.files = ranking.files(request);
            prediction.explanation = request
                .why
                .as_ref()
                .map(|path| ranking.explain(path, request.scope, &prediction.files));
            prediction
                .diagnostics
                .extend(ranking.evidence.reach.graph.diagnostics());
            if !task.has_tests() {
                let message = "this prediction comes from a ticket's words alone, so it is less certain \
                    than one from scenarios";
                prediction
                    .diagnostics
                    .push(Diagnostic::new(DiagnosticKind::LessCertain, message));
            }
            inspect(&ranking);
            "no file in scope makes the cut; lower --min-probability, or use --top"
        } else {
            "the task has no scenarios"
        };
        if prediction.files.is_empty()
            && task.diagnostics.iter().all(|it| {
                !matches!(
                    it.kind,
                    DiagnosticKind::NoScenarios | DiagnosticKind::NoSuchTag
                )
            })
        {
            prediction
                .diagnostics
                .push(Diagnostic::new(DiagnosticKind::Empty, why_empty));
        }
        prediction
    }

    /// What could not be read in the snapshot, whatever the task.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let app = &self.code.app;
        app.diagnostics()
            .chain(app.steps.diagnostics(&app.files))
            .chain(self.history_diagnostics.clone())
            .collect()
    }

    fn undefined_steps(&self, task: &Task) -> Vec<Diagnostic> {
        let steps = task.tests.iter().flat_map(|scenario| {
            scenario
                .steps
                .iter()
                .map(move |step| (&scenario.path, step))
        });
        let undefined = steps
            .filter(|(_, step)| !self.code.defines(&step.text))
            .unique_by(|(path, step)| (*path, step.line));
        undefined
            .map(|(path, step)| {
                Diagnostic::new(
                    DiagnosticKind::UndefinedStep,
                    format!("no step definition matches: {}", step.text),
                )
                .at(&**path, step.line)
            })
            .collect()
    }
}
