//! Reads a model in either format, and applies what the user said of it.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::{Action, Model, graphwalker, yaml};
use crate::base::diagnostic::{Diagnostic, DiagnosticKind};

/// How many guards a refusal names.
const MOST_NAMED: usize = 10;

#[derive(Default)]
pub struct Options {
    pub start: Option<String>,
    pub ignore_guards: bool,
}

impl Model {
    /// Reads either format. Its `features` are the whole library. `path` is for messages.
    pub fn parse(source: &str, path: &str, options: &Options) -> Result<(Self, Vec<Diagnostic>)> {
        ensure!(
            !source.trim().is_empty(),
            "{path}: the file is empty; a model lists `states` and `actions`"
        );
        let mut model = match graphwalker::parse(source, path)? {
            Some(model) => model,
            None => yaml::parse(source, path)?,
        };
        model.path = path.to_owned();
        if model.name.is_empty() {
            model.name = Path::new(path)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
        }
        if let Some(start) = &options.start {
            model.start.clone_from(start);
        }
        let Some(first) = model.states.first() else {
            bail!("{path}: the model has no states")
        };
        ensure!(
            !model.start.is_empty(),
            "{path}: the model does not say where it starts; name a state, as in `--start {}`",
            first.name
        );
        let diagnostics = settle_guards(&mut model, options.ignore_guards)?;
        Ok((model, diagnostics))
    }
}

/// Only constant guards can be honoured: any other depends on a script that we do not run.
fn settle_guards(model: &mut Model, ignore: bool) -> Result<Vec<Diagnostic>> {
    if !ignore {
        model.actions.retain(|action| guard(action) != "false");
    }
    let guarded = model
        .actions
        .iter()
        .filter(|action| !matches!(guard(action), "" | "true"))
        .collect_vec();
    let describe = |action: &Action| {
        format!(
            "`{}` on {} from {}",
            guard(action),
            action.name,
            action.from
        )
    };
    if !ignore && let Some(first) = guarded.first() {
        let named = guarded
            .iter()
            .take(MOST_NAMED)
            .map(|action| describe(action))
            .join(", nor ");
        let more = if guarded.len() > MOST_NAMED {
            ", and more"
        } else {
            ""
        };
        let advice = "model the condition as states, or pass --ignore-guards";
        return Err(model.error(
            first.line,
            format!("cannot honour the guard {named}{more}; {advice}"),
        ));
    }
    let warning = |action: &Action| {
        let message = format!(
            "ignored the guard {}, so a test may take it too early",
            describe(action)
        );
        model.diagnostic(DiagnosticKind::IgnoredGuard, action.line, message)
    };
    Ok(guarded.into_iter().map(warning).collect())
}

fn guard(action: &Action) -> &str {
    action
        .guard
        .as_deref()
        .unwrap_or_default()
        .trim_matches(|it: char| it == ';' || it.is_whitespace())
}
