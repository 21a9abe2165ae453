//! Our own model format.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::{Action, Model, State};
use crate::{
    base::document,
    gui::mobile::{
        feature::{self, Feature},
        locator::Locator,
    },
};

const MOST_FEATURES: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    schema: Option<u32>,
    #[serde(default)]
    name: String,
    #[serde(default)]
    start: String,
    states: BTreeMap<String, Spanned<Option<State>>>,
    #[serde(default)]
    actions: Vec<Spanned<Action>>,
    #[serde(default)]
    features: Vec<Spanned<Feature>>,
    #[serde(default)]
    ignore: Vec<Locator>,
}

pub(super) fn parse(source: &str, path: &str) -> Result<Model> {
    let file: File = document::from_yaml(source, path)?;
    ensure!(
        matches!(file.schema, None | Some(1)),
        "{path}: this taiti reads only `schema: 1`; upgrade it"
    );
    ensure!(
        file.features.len() <= MOST_FEATURES,
        "{path}: a model may add at most {MOST_FEATURES} features"
    );
    for (index, feature) in file.features.iter().enumerate() {
        let (line, name) = (line(feature), &feature.value.name);
        ensure!(
            !feature.value.actions.is_empty(),
            "{path}:{line}: the feature `{name}` has no actions"
        );
        let repeated = file.features[..index]
            .iter()
            .any(|it| it.value.name.eq_ignore_ascii_case(name));
        ensure!(
            !repeated,
            "{path}:{line}: the feature `{name}` is defined twice"
        );
    }
    let features = feature::library(file.features.into_iter().map(|it| it.value));

    let mut states = Vec::new();
    for (name, state) in file.states {
        let line = line(&state);
        let mut state = State {
            name,
            line: Some(line),
            ..state.value.unwrap_or_default()
        };
        for name in &mut state.exempt {
            match feature::position(&features, name) {
                Ok(index) => name.clone_from(&features[index].name),
                Err(error) => bail!("{path}:{line}: {error}"),
            }
        }
        states.push(state);
    }
    states.sort_by_key(|state| state.line);

    let mut actions = Vec::new();
    for action in file.actions {
        let (line, action) = (line(&action), action.value);
        let complete = action.text.is_none() || action.locator.is_some();
        ensure!(
            complete,
            "{path}:{line}: `{}` has `text`, but no `locator` to type it in",
            action.name
        );
        actions.push(Action {
            line: Some(line),
            ..action
        });
    }
    Ok(Model {
        name: file.name,
        start: file.start,
        states,
        actions,
        features,
        ignore: file.ignore,
        path: String::new(),
    })
}

fn line<T>(item: &Spanned<T>) -> u32 {
    item.referenced.line() as u32
}
