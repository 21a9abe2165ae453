//! A suite as JSON. It carries its model, so that it runs as it was generated.

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{
    augmented::Augmented,
    generate::{Algorithm, Cost, Options, Plan},
    model::Model,
    walk::{Test, Walk},
};
use crate::{
    base::{diagnostic::Diagnostic, document},
    graph::EdgeId,
};

#[derive(Serialize)]
pub struct Suite<'a> {
    algorithm: Algorithm,
    alpha: Cost,
    beta: Cost,
    cost: Cost,
    lower_bound: Cost,
    golden_edges: usize,
    tests: Vec<Steps<&'a str>>,
    model: &'a Model,
    diagnostics: &'a [Diagnostic],
}

#[derive(Serialize, Deserialize)]
struct Steps<S> {
    steps: Vec<Step<S>>,
}

/// An action or a golden edge, by name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step<S> {
    from: S,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<S>,
    #[serde(skip_serializing_if = "Option::is_none")]
    feature: Option<S>,
    to: S,
}

impl<'a> Step<&'a str> {
    pub fn new(app: &'a Augmented, edge: EdgeId) -> Self {
        Self {
            from: &app.state(app.source(edge)).name,
            action: app.action(edge).map(|action| &*action.name),
            feature: app.feature(edge).map(|feature| &*feature.name),
            to: &app.state(app.target(edge)).name,
        }
    }
}

impl<'a> Suite<'a> {
    pub fn new(app: &'a Augmented, options: &Options, plan: &Plan) -> Self {
        let steps = |test: &Test| Steps {
            steps: test.iter().map(|&edge| Step::new(app, edge)).collect(),
        };
        Self {
            algorithm: options.algorithm,
            alpha: options.prices.test,
            beta: options.prices.step,
            cost: plan.cost,
            lower_bound: plan.lower_bound,
            golden_edges: app.golden_edges().len(),
            tests: plan.tests.iter().map(steps).collect(),
            model: &app.model,
            diagnostics: &app.diagnostics,
        }
    }
}

/// Reads a saved suite, and checks that each test can be walked. `None` for any other file.
pub fn parse(source: &str, path: &str) -> Result<Option<(Augmented, Vec<Test>)>> {
    #[derive(Deserialize)]
    struct Head {
        schema: Option<u32>,
        tests: Option<IgnoredAny>,
    }
    #[derive(Deserialize)]
    struct Saved {
        tests: Vec<Steps<String>>,
        model: Model,
    }
    // Broken JSON is reported by the reader of models, which gets the file next.
    let Ok(Head {
        schema,
        tests: Some(_),
    }) = serde_json::from_str(source)
    else {
        return Ok(None);
    };
    ensure!(
        schema == Some(1),
        "{path}: this taiti reads only suites with `\"schema\": 1`"
    );
    let saved: Saved = document::from_json(source, path)?;
    let app = Augmented::new(Model {
        path: path.to_owned(),
        ..saved.model
    })?;
    let edges: FxHashMap<_, _> = app
        .graph
        .edge_indices()
        .rev()
        .map(|it| (Step::new(&app, it), it))
        .collect();
    let mut tests = Vec::new();
    for (test, Steps { steps }) in (1..).zip(&saved.tests) {
        let mut walk = Walk::new(&app);
        for (
            number,
            Step {
                from,
                action,
                feature,
                to,
            },
        ) in (1..).zip(steps)
        {
            let step = Step {
                from: &**from,
                action: action.as_deref(),
                feature: feature.as_deref(),
                to: &**to,
            };
            let fault = match edges.get(&step) {
                Some(&edge) if walk.try_take(edge) => continue,
                Some(_) => "cannot follow the steps before it",
                None => "is not in the suite's model",
            };
            bail!(
                "{path}: step {number} of test {test}, from {from} to {to}, {fault}; generate the suite again"
            );
        }
        tests.push(walk.finish());
    }
    Ok(Some((app, tests)))
}
