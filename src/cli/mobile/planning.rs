//! The options that turn a model into a suite, which `mobile generate` and `mobile run` share.

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum, value_parser};

use crate::{
    cli::output,
    gui::mobile::{
        augmented::Augmented,
        feature,
        generate::{self, Cost, Prices},
        model::{self, Model},
    },
};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Generation")]
pub struct Planning {
    /// The features to try: back, rotate, kill, pause, menu, zoom-in, zoom-out, scroll, or the
    /// model's own [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,

    /// How to find the suite [default: postman]
    #[arg(long, value_enum, ignore_case = true)]
    algorithm: Option<Algorithm>,

    /// The cost of a test [default: 1]
    #[arg(long, value_name = "COST")]
    alpha: Option<Cost>,

    /// The cost of a step [default: 1]
    #[arg(long, value_name = "COST")]
    beta: Option<Cost>,

    /// The most steps of one test
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_steps: Option<u32>,

    /// With `--algorithm paper`, do not take golden edges first
    #[arg(long, aliases = ["no-prioritization", "no-prioritise", "no-prioritize"])]
    no_prioritisation: bool,

    /// With `--algorithm paper`, do not end a test at its last golden edge
    #[arg(long, alias = "no-truncate")]
    no_truncation: bool,

    /// The state that the app starts in [default: the model's]
    #[arg(long, value_name = "STATE")]
    start: Option<String>,

    /// Take guarded actions as if their guards always held
    #[arg(long)]
    ignore_guards: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Algorithm {
    /// The cheapest suite that taiti can find
    Postman,
    /// The paper's greedy Algorithm 2
    Paper,
    /// The paper's baseline: a depth-first search that takes every edge
    Dfs,
}

impl Planning {
    pub fn options(&self) -> Result<generate::Options> {
        let algorithm = match self.algorithm {
            None | Some(Algorithm::Postman) => generate::Algorithm::Postman,
            Some(Algorithm::Paper) => generate::Algorithm::Paper,
            Some(Algorithm::Dfs) => generate::Algorithm::Dfs,
        };
        let usual = Prices::default();
        ensure!(
            algorithm == generate::Algorithm::Paper
                || !(self.no_prioritisation || self.no_truncation),
            "--no-prioritisation and --no-truncation belong to `--algorithm paper`; add that"
        );
        Ok(generate::Options {
            algorithm,
            prices: Prices {
                test: self.alpha.unwrap_or(usual.test),
                step: self.beta.unwrap_or(usual.step),
            },
            max_steps: self.max_steps.map(|steps| steps as usize),
            prioritise: !self.no_prioritisation,
            truncate: !self.no_truncation,
        })
    }

    /// Reads a model, and prints its warnings.
    pub fn load(&self, source: &str, path: &str) -> Result<Augmented> {
        let options = model::Options {
            start: self.start.clone(),
            ignore_guards: self.ignore_guards,
        };
        let (mut model, mut diagnostics) = Model::parse(source, path, &options)?;
        model.features = feature::select(&model.features, &self.features)?;
        let mut app = Augmented::new(model)?;
        diagnostics.append(&mut app.diagnostics);
        app.diagnostics = diagnostics;
        output::diagnostics(&app.diagnostics);
        Ok(app)
    }
}
