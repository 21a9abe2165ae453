//! A tester's description of an app: its states, and the actions between them.

mod graphwalker;
mod yaml;

use std::{fs, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{feature::Feature, locator::Locator};
use crate::{diagnostic::Diagnostic, text};

/// A suite of the most steps that we write still fits.
const MOST_BYTES: u64 = 512 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    pub start: String,
    pub states: Vec<State>,
    pub actions: Vec<Action>,
    /// The features to try.
    pub features: Vec<Feature>,
    /// Elements that no oracle looks at.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<Locator>,
    #[serde(skip)]
    pub path: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// In YAML, this is the state's key.
    #[serde(default)]
    pub name: String,
    /// States with the same screen are one entry of the back stack. By default, the state's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
    /// An element that is there once the state is reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shows: Option<Locator>,
    /// Features not to try here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exempt: Vec<String>,
    #[serde(skip)]
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub name: String,
    pub from: String,
    /// By default, `from`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// Fields to type in first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fill: Vec<Field>,
    /// The element to tap, or to type `text` in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locator: Option<Locator>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Whether Back undoes this action, where the model's shape suggests otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub back: Option<bool>,
    /// The app moves on by itself, and the test only waits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub automatic: bool,
    #[serde(skip_serializing)]
    pub guard: Option<String>,
    #[serde(skip)]
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub locator: Locator,
    pub text: String,
}

impl Action {
    pub fn target(&self) -> &str {
        self.to.as_deref().unwrap_or(&self.from)
    }

    /// Each element to act on, with the text to type in it, or none for a tap.
    pub fn inputs(&self) -> impl Iterator<Item = (&Locator, Option<&str>)> {
        let fields = self.fill.iter().map(|field| (&field.locator, Some(field.text.as_str())));
        fields.chain(self.locator.iter().map(|locator| (locator, self.text.as_deref())))
    }
}

#[derive(Default)]
pub struct Options {
    pub start: Option<String>,
    pub ignore_guards: bool,
}

/// Reads the file of a model or a suite.
pub fn read(path: &Path) -> Result<String> {
    let size = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?.len();
    ensure!(
        size <= MOST_BYTES,
        "{} is larger than {} MiB; split the model",
        path.display(),
        MOST_BYTES >> 20
    );
    text::read(path)
}

impl Model {
    /// Reads either format. Its `features` are the whole library. `path` is for messages.
    pub fn parse(source: &str, path: &str, options: &Options) -> Result<(Self, Vec<Diagnostic>)> {
        ensure!(!source.trim().is_empty(), "{path}: the file is empty; a model lists `states` and `actions`");
        let mut model = match graphwalker::parse(source, path)? {
            Some(model) => model,
            None => yaml::parse(source, path)?,
        };
        model.path = path.to_owned();
        if model.name.is_empty() {
            model.name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        if let Some(start) = &options.start {
            model.start.clone_from(start);
        }
        let Some(first) = model.states.first() else { bail!("{path}: the model has no states") };
        ensure!(
            !model.start.is_empty(),
            "{path}: the model does not say where it starts; name a state, as in `--start {}`",
            first.name
        );
        let diagnostics = model.settle_guards(options.ignore_guards)?;
        Ok((model, diagnostics))
    }

    /// Only constant guards can be honoured: any other depends on a script that we do not run.
    fn settle_guards(&mut self, ignore: bool) -> Result<Vec<Diagnostic>> {
        fn guard(action: &Action) -> &str {
            action
                .guard
                .as_deref()
                .unwrap_or_default()
                .trim_matches(|it: char| it == ';' || it.is_whitespace())
        }
        if !ignore {
            self.actions.retain(|action| guard(action) != "false");
        }
        let guarded: Vec<_> = self.actions.iter().filter(|it| !matches!(guard(it), "" | "true")).collect();
        let describe =
            |action: &Action| format!("`{}` on {} from {}", guard(action), action.name, action.from);
        match guarded.first() {
            Some(first) if !ignore => {
                let named: Vec<_> = guarded.iter().take(10).map(|it| describe(it)).collect();
                let more = if guarded.len() > named.len() { ", and more" } else { "" };
                let message = format!(
                    "cannot honour the guard {}{more}; model the condition as states, or pass --ignore-guards",
                    named.join(", nor ")
                );
                Err(self.error(first.line, message))
            }
            _ => {
                let message =
                    |it| format!("ignored the guard {}, so a test may take it too early", describe(it));
                Ok(guarded.iter().map(|it| self.diagnostic("ignored_guard", it.line, message(it))).collect())
            }
        }
    }

    pub fn diagnostic(&self, kind: &'static str, line: Option<u32>, message: String) -> Diagnostic {
        Diagnostic { line, ..Diagnostic::new(kind, message).in_file(&self.path) }
    }

    pub fn error(&self, line: Option<u32>, message: String) -> anyhow::Error {
        anyhow!("{}", self.diagnostic("error", line, message))
    }
}
