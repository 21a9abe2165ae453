//! Finds tests that together take every golden edge.

mod cost;
mod dfs;
mod draft;
mod exact;
mod excursions;
mod greedy;
mod options;
mod postman;
mod split;
mod trunk;

use anyhow::{Result, bail, ensure};

pub use self::{
    cost::{Cost, Prices},
    options::{Algorithm, Options},
};
use super::{augmented::Augmented, walk::Test};

pub struct Plan {
    pub tests: Vec<Test>,
    pub cost: Cost,
    /// No suite that takes every golden edge is cheaper.
    pub lower_bound: Cost,
}

pub fn generate(app: &Augmented, options: &Options) -> Result<Plan> {
    ensure!(options.prices.step > Cost::ZERO, "--beta must be above 0");
    if let Some(edge) = app
        .golden_edges()
        .max_by_key(|&edge| app.shortest_length(edge))
        && app.shortest_length(edge) > options.room()
    {
        let (feature, state) = (app.label(edge), &app.state(app.source(edge)).name);
        let least = app.shortest_length(edge);
        bail!(
            "trying {feature} on {state} takes {least} steps, so --max-steps must be at least {least}"
        );
    }
    let excursions = excursions::Excursions::new(app);
    let counted = excursions.lower_bound(options);
    let (tests, lower_bound) = match options.algorithm {
        Algorithm::Postman => postman::solve(app, &excursions, options, counted)?,
        Algorithm::Paper => (greedy::traverse(app, options)?, counted),
        Algorithm::Dfs => (dfs::traverse(app, options)?, counted),
    };
    Ok(Plan {
        cost: options.prices.of(&tests),
        tests,
        lower_bound,
    })
}
