//! All that a prediction reads besides its task, and the steps from there to an answer.

use anyhow::Result;

use super::{
    Method, Prediction, Ranking, Request,
    explain::Explainer,
    paper,
    signals::{ChangeHistory, Evidence, FileStatistics},
    warnings,
};
use crate::{
    base::diagnostic::Diagnostic,
    rails::{App, code::Code},
    repo::{history::History, workspace::Workspace},
    task::Task,
};

/// Tasks with one snapshot, one base and the same files in focus can share an analysis.
pub struct Analysis {
    pub code: Code,
    pub statistics: FileStatistics,
    pub history: ChangeHistory,
    /// What weakens every prediction, whatever the task.
    pub diagnostics: Vec<Diagnostic>,
}

impl Analysis {
    /// What `method` needs for `task`. The analysis for `ranked` serves every method.
    pub fn load(workspace: &Workspace, task: &Task, method: Method) -> Result<Self> {
        let is_ranked = method == Method::Ranked;
        let in_focus = if is_ranked {
            task.files_in_focus()
        } else {
            Vec::new()
        };
        let (app, history) = rayon::join(
            || App::load_with_focus(workspace, &task.snapshot, &task.layout, &in_focus),
            || {
                if is_ranked {
                    workspace.history(task.base)
                } else {
                    Ok(History::default())
                }
            },
        );
        let (code, commits) = (Code::new(app?), history?);
        let (statistics, history) = match is_ranked {
            true => rayon::join(
                || FileStatistics::of(&code),
                || ChangeHistory::of(&code.app, &commits),
            ),
            false => Default::default(),
        };
        Ok(Self {
            code,
            statistics,
            history,
            diagnostics: commits.diagnostics,
        })
    }

    pub fn predict(&self, task: &Task, request: &Request) -> Prediction {
        match request.method {
            Method::Ranked => self.rank(task, self.evidence(task).as_ref(), request),
            Method::Testi | Method::Testidep => self.by_paper(task, request),
        }
    }

    /// `None` if there is nothing to predict from.
    pub fn evidence(&self, task: &Task) -> Option<Evidence<'_>> {
        let gather = || Evidence::gather(&self.code, &self.statistics, &self.history, task);
        task.has_evidence().then(gather)
    }

    /// The default method, for those who need its evidence too.
    pub fn rank(
        &self,
        task: &Task,
        evidence: Option<&Evidence<'_>>,
        request: &Request,
    ) -> Prediction {
        let mut prediction = Prediction::default();
        if let Some(evidence) = evidence {
            let weighed = request.model.weigh(&evidence.signals);
            prediction.ranking = Ranking::new(&evidence.signals, &weighed);
            let explainer = Explainer::new(self, task, evidence, &weighed, request);
            let chosen = prediction.ranking.select(request.scope, request.cut);
            prediction.files = chosen
                .into_iter()
                .map(|file| explainer.predicted(file.place))
                .collect();
            prediction.explanation = request
                .why
                .as_ref()
                .map(|path| explainer.explain(path, &prediction.files));
        }
        let graph = evidence.map(|evidence| &evidence.reach.graph);
        prediction.diagnostics =
            warnings::of_prediction(&self.code, task, graph, &prediction.files, request.method);
        prediction
    }

    fn by_paper(&self, task: &Task, request: &Request) -> Prediction {
        let interface =
            paper::Interface::compute(&self.code, task, request.method == Method::Testidep);
        let mut files = interface.files(request.with_reasons);
        files.truncate(request.cut.top.unwrap_or(usize::MAX));
        Prediction {
            explanation: request.why.as_ref().map(|path| interface.explain(path)),
            diagnostics: warnings::of_prediction(
                &self.code,
                task,
                Some(&interface.graph),
                &files,
                request.method,
            ),
            ranking: Ranking::default(),
            files,
        }
    }
}
