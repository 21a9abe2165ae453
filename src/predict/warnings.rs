//! The warnings that bear on one prediction. A fault elsewhere in the repository is left unsaid.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Method, Predicted};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    rails::code::{Code, MissingKind, Node, TaskGraph},
    task::{Entry, Task, says_why_empty},
};

/// `graph` is the part of the code graph that the prediction walked.
pub fn of_prediction(
    code: &Code,
    task: &Task,
    graph: Option<&TaskGraph<'_>>,
    files: &[Predicted],
    method: Method,
) -> Vec<Diagnostic> {
    let app = &*code.app;
    let undefined = undefined_steps(code, task);
    let gaps = graph.map(TaskGraph::diagnostics).unwrap_or_default();
    let nodes = || {
        graph
            .into_iter()
            .flat_map(|graph| graph.graph.node_weights())
    };

    // A file's own faults matter where the task stands on it, reaches it, or may need it.
    let own_files = task.own_files();
    let paths = own_files
        .iter()
        .chain(files.iter().map(|file| &file.path))
        .map(|path| &**path);
    let paths = paths.chain(gaps.iter().filter_map(|gap| gap.path.as_deref()));
    let reached = nodes().filter_map(|node| Some(node.body()?.file));
    let relevant: FxHashSet<_> = paths
        .filter_map(|path| app.files.find(path))
        .chain(reached)
        .collect();
    let mut warnings = task.diagnostics.clone();
    warnings.extend(
        relevant
            .into_iter()
            .sorted()
            .flat_map(|file| app.problems(file)),
    );
    if !undefined.is_empty() {
        // An undefined step may be meant for a pattern that could not be used.
        warnings.extend(app.steps.diagnostics(&app.files));
    }
    if nodes().any(|node| matches!(node, Node::Missing(MissingKind::Route, _)))
        || app.routes.is_cut_short()
    {
        warnings.extend(app.routes.diagnostics().iter().cloned());
    }
    warnings.extend(undefined);
    warnings.extend(gaps);
    if method == Method::Ranked && task.text.is_some() && !task.has_tests() && task.edits.is_empty()
    {
        let message = "this prediction comes from a ticket's words alone, so it is less certain than one from tests or code";
        warnings.push(Diagnostic::new(DiagnosticKind::LessCertain, message));
    }
    if files.is_empty() && !task.diagnostics.iter().any(says_why_empty) {
        warnings.push(why_empty(task, method));
    }
    warnings
}

fn undefined_steps(code: &Code, task: &Task) -> Vec<Diagnostic> {
    let steps = task
        .tests
        .iter()
        .flat_map(|test| test.steps.iter().map(move |step| (&test.path, step)));
    steps
        .filter(|(_, step)| step.entry == Entry::Sentence && !code.defines(&step.text))
        .unique_by(|&(path, step)| (path, step.line))
        .map(|(path, step)| {
            let message = format!("no step definition matches: {}", step.text);
            Diagnostic::new(DiagnosticKind::UndefinedStep, message).at(&**path, step.line)
        })
        .collect()
}

fn why_empty(task: &Task, method: Method) -> Diagnostic {
    let (kind, message) = match method {
        Method::Ranked if task.has_evidence() => (
            DiagnosticKind::Empty,
            "no file in scope makes the cut; lower --min-probability, or use --top",
        ),
        Method::Ranked => (
            DiagnosticKind::Empty,
            "the task has no tests, words or code to predict from",
        ),
        _ if task.has_scenarios() => (
            DiagnosticKind::Empty,
            "the task leads to no application file: no step of it names a class, method or page that \
             taiti can find; `--method ranked` also uses words and history",
        ),
        _ => (
            DiagnosticKind::NoScenarios,
            "the task adds or changes no scenario, and the paper's methods read nothing else; \
             `--method ranked` also reads specs, code and words",
        ),
    };
    Diagnostic::new(kind, message)
}
