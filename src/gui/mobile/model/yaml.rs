//! Our own model format.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::{Action, Input, KnownFailure, Model, State};
use crate::{
    base::{document, spelling::nearest},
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
    #[serde(default)]
    known_failures: Vec<Spanned<KnownFailure>>,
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
            *name =
                feature::check_name(&features, name).with_context(|| format!("{path}:{line}"))?;
        }
        states.push(state);
    }
    states.sort_by_key(|state| state.line);

    let mut actions = Vec::new();
    for action in file.actions {
        let (line, action) = (line(&action), action.value);
        check_action(&action).with_context(|| format!("{path}:{line}"))?;
        actions.push(Action {
            line: Some(line),
            ..action
        });
    }

    let mut known_failures = Vec::new();
    for known in file.known_failures {
        let place = format!("{path}:{}", line(&known));
        known_failures.push(resolve(known.value, &features, &states).context(place)?);
    }
    Ok(Model {
        known_failures,
        name: file.name,
        start: file.start,
        states,
        actions,
        features,
        ignore: file.ignore,
        path: String::new(),
    })
}

/// Refuses an action whose keys contradict each other.
fn check_action(action: &Action) -> Result<()> {
    let name = &action.name;
    let keys = [
        ("text", action.text.is_some()),
        ("env", action.env.is_some()),
        ("select", action.select.is_some()),
        ("swipe", action.swipe.is_some()),
        ("open", action.open.is_some()),
    ];
    let given = keys
        .into_iter()
        .filter(|&(_, is_given)| is_given)
        .map(|(key, _)| key);
    match (&given.collect_vec()[..], &action.locator) {
        ([first, second, ..], _) => {
            bail!(
                "`{name}` has both `{first}` and `{second}`; keep one, or use `fill` for several fields"
            )
        }
        (["open"], Some(_)) => bail!("`{name}` has both `open` and `locator`; keep one"),
        ([key @ ("text" | "env" | "select")], None) => {
            bail!("`{name}` has `{key}`, but no `locator` that says where")
        }
        _ => {}
    }
    for field in &action.fill {
        ensure!(
            [&field.text, &field.env, &field.select]
                .into_iter()
                .flatten()
                .count()
                == 1,
            "`{name}` must give {} exactly one of `text`, `env` and `select`",
            field.locator
        );
    }
    for input in action.inputs() {
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        // The message does not quote the text, which may be the secret itself.
        if let Input::TypeSecret(_, variable) = input {
            ensure!(
                !variable.is_empty() && variable.chars().all(is_in_name),
                "in `{name}`, `env` must be the bare name of an environment variable, such as APP_PASSWORD"
            );
        }
    }
    Ok(())
}

/// Makes sure that a known failure names a check and a state that exist.
fn resolve(known: KnownFailure, features: &[Feature], states: &[State]) -> Result<KnownFailure> {
    let names = || states.iter().map(|state| &*state.name);
    if let Some(state) = &known.state
        && !names().contains(&&**state)
    {
        let nearest = nearest(state, names()).unwrap_or_default();
        bail!("no state is called `{state}`; did you mean `{nearest}`?");
    }
    Ok(KnownFailure {
        check: feature::check_name(features, &known.check)?,
        ..known
    })
}

fn line<T>(item: &Spanned<T>) -> u32 {
    item.referenced.line() as u32
}
