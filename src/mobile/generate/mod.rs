//! Finds tests that together take every golden edge.

mod cost;
mod dfs;
mod exact;
mod excursions;
mod greedy;
mod postman;
mod split;
mod trunk;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

pub use self::cost::{Cost, Prices};
use super::{augmented::Augmented, walk::Test};

const MOST_STEPS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    /// The cheapest suite that taiti can find
    #[default]
    Postman,
    /// The paper's greedy Algorithm 2
    Paper,
    /// The paper's baseline: a depth-first search that takes every edge
    Dfs,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub algorithm: Algorithm,
    pub prices: Prices,
    pub max_steps: Option<usize>,
    /// For the paper's algorithm: take golden edges first.
    pub prioritise: bool,
    /// For the paper's algorithm: end each test at its last golden edge.
    pub truncate: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (algorithm, prices) = Default::default();
        Self { algorithm, prices, max_steps: None, prioritise: true, truncate: true }
    }
}

impl Options {
    /// The most steps of one test.
    fn room(&self) -> usize {
        self.max_steps.unwrap_or(usize::MAX)
    }
}

pub struct Plan {
    pub tests: Vec<Test>,
    pub cost: Cost,
    /// No suite that takes every golden edge is cheaper.
    pub lower_bound: Cost,
}

pub fn generate(app: &Augmented, options: &Options) -> Result<Plan> {
    ensure!(options.prices.step > Cost::ZERO, "--beta must be above 0");
    if let Some(edge) = app.golden_edges().max_by_key(|&edge| app.shortest_length(edge))
        && app.shortest_length(edge) > options.room()
    {
        let (feature, state) = (app.label(edge), &app.state(app.source(edge)).name);
        let least = app.shortest_length(edge);
        bail!("trying {feature} on {state} takes {least} steps, so --max-steps must be at least {least}");
    }
    let excursions = excursions::Excursions::new(app);
    let counted = excursions.lower_bound(options);
    let (tests, lower_bound) = match options.algorithm {
        Algorithm::Postman => postman::solve(app, &excursions, options, counted)?,
        Algorithm::Paper => (greedy::traverse(app, options)?, counted),
        Algorithm::Dfs => (dfs::traverse(app, options)?, counted),
    };
    Ok(Plan { cost: options.prices.of(&tests), tests, lower_bound })
}

/// Collects tests, up to the most steps that a suite may have.
#[derive(Default)]
struct Tests {
    tests: Vec<Test>,
    steps: usize,
}

impl Tests {
    fn push(&mut self, test: Test) -> Result<()> {
        self.steps += test.len();
        ensure!(
            self.steps <= MOST_STEPS,
            "the suite would have over {MOST_STEPS} steps; split the model, or keep to the default \
             algorithm with `back` among the --features and no --max-steps"
        );
        if !test.is_empty() {
            self.tests.push(test);
        }
        Ok(())
    }
}
