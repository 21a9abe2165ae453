//! Which steps of a whole suite have no definition, or more than one.

use std::{collections::BTreeSet, sync::Arc};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::App;
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    rails::layout::Area,
};

/// The answer of `taiti steps`.
#[derive(Default, Serialize)]
pub struct StepReport {
    /// The steps that Cucumber would run, with outlines expanded and backgrounds repeated.
    pub total: usize,
    pub undefined: Vec<FaultyStep>,
    pub ambiguous: Vec<FaultyStep>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct FaultyStep {
    pub path: Arc<str>,
    pub line: u32,
    pub text: String,
    /// As `path:line`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<String>,
}

impl StepReport {
    pub fn of(app: &App) -> Self {
        let mut report = Self::default();
        let mut steps = Vec::new();
        for (feature, path) in app
            .files
            .iter()
            .filter_map(|(_, file)| Some((file.facts.feature()?, &file.path)))
        {
            let pickles = feature
                .scenarios
                .iter()
                .flat_map(|scenario| feature.pickles(scenario));
            let mut distinct = BTreeSet::new();
            for step in pickles.flat_map(|pickle| pickle.steps) {
                report.total += 1;
                distinct.insert((step.line, step.text.clone()));
            }
            steps.extend(distinct.into_iter().map(|(line, text)| (path, line, text)));
        }
        let texts = steps
            .iter()
            .map(|(_, _, text)| text.as_str())
            .unique()
            .collect_vec();
        let matches: FxHashMap<_, _> = texts
            .into_par_iter()
            .map(|text| (text, app.steps.matches(text)))
            .collect();
        for (path, line, text) in &steps {
            let found = &matches[text.as_str()];
            let list = match &found[..] {
                [] if !app.steps.is_from_gem(text) => &mut report.undefined,
                [first, _, ..] if !first.is_guessed => &mut report.ambiguous,
                _ => continue,
            };
            let definitions = found.iter().map(|definition| {
                format!(
                    "{}:{}",
                    app.files[definition.body.file].path,
                    app.files.body(definition.body).lines.start()
                )
            });
            list.push(FaultyStep {
                path: (*path).clone(),
                line: *line,
                text: text.clone(),
                definitions: definitions.collect(),
            });
        }
        // A submodule or a link in Cucumber's folder may hold definitions too.
        let tests = app.files.iter().filter(|(_, file)| {
            matches!(file.area, Area::Feature | Area::Steps)
                || app.layout.is_cucumber(&format!("{}/", file.path))
        });
        report.diagnostics = tests
            .flat_map(|(id, _)| app.problems(id))
            .chain(app.steps.diagnostics(&app.files))
            .collect();
        if report.total == 0 {
            let message = "there are no steps; if the features are in an unusual folder, name it with \
                `features` in .taiti.yml";
            report
                .diagnostics
                .push(Diagnostic::new(DiagnosticKind::NoScenarios, message));
        }
        report
    }
}
