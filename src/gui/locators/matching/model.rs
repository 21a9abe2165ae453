//! The default method's weights, and how they are fitted.
//!
//! A widget's odds against "the element is gone" are the exponential of its weighted signals: a
//! conditional logit with an outside choice.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::signals::{self, IDENTITY, NAMES, Signals};

/// Weights are drawn towards their priors this strongly, as a few hundred pairs cannot set them.
const SHRINKAGE: f64 = 3.0;

/// Each pair is also shown with its answer taken away, and then counts for this much.
const ABSENCE: f64 = 0.15;

/// The chance that a label is wrong, which bounds what one pair can do to the weights.
const NOISE: f64 = 0.01;

const ROUNDS: usize = 25;

/// The weights, and last the score of being gone.
type Vector = [f64; NAMES.len() + 1];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", from = "Stored")]
pub struct Model {
    weights: Signals,
    gone: f64,
    /// The least probability at which the best candidate is accepted.
    pub threshold: f64,
}

/// The signals of the right widget, and of the likeliest wrong ones.
pub struct Example {
    pub right: Signals,
    pub wrong: Vec<Signals>,
}

impl Model {
    /// What `taiti locators evaluate FILE --fit` wrote to `weights.json`.
    pub fn shipped() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            serde_json::from_str(include_str!("weights.json"))
                .expect("the shipped weights are tested")
        });
        &MODEL
    }

    pub fn odds(&self, signals: &Signals) -> f64 {
        (dot(&self.weights, signals) - self.gone).exp()
    }

    /// The part of the score that does not depend on place or shape.
    pub fn identity(&self, signals: &Signals) -> f64 {
        dot(&self.weights[..IDENTITY], signals)
    }

    /// Newton's method from the priors. Nothing in it is random.
    pub fn fit(examples: &[&Example]) -> Self {
        let choice = |signals: &Signals| -> Vector {
            std::array::from_fn(|it| *signals.get(it).unwrap_or(&0.0))
        };
        let gone: Vector = std::array::from_fn(|it| f64::from(it == NAMES.len()));
        // The right choice comes first, so that without it the first is "gone".
        let choices = |it: &&Example| {
            [choice(&it.right), gone]
                .into_iter()
                .chain(it.wrong.iter().map(choice))
                .collect()
        };
        let choices: Vec<Vec<Vector>> = examples.iter().map(choices).collect();
        let prior: Vector = std::array::from_fn(|it| {
            NAMES
                .get(it)
                .map_or(NAMES.len() as f64 / 2.0, |name| signals::prior(name))
        });
        let mut weights = prior;
        for _ in 0..ROUNDS {
            let mut slope = Slope::of_prior(&weights, &prior);
            for choices in &choices {
                slope.add(choices, &weights, 1.0);
                slope.add(&choices[1..], &weights, ABSENCE);
            }
            let step = slope.solve();
            let longest = step.iter().fold(0.0, |longest, it| it.abs().max(longest));
            weights = std::array::from_fn(|it| weights[it] - step[it] / longest.max(1.0));
            if longest < 1e-3 {
                break;
            }
        }
        let rounded = weights.map(|it| (it * 100.0).round() / 100.0);
        Self {
            weights: std::array::from_fn(|it| rounded[it]),
            gone: rounded[NAMES.len()],
            threshold: 0.5,
        }
    }
}

/// The loss's first and second derivatives.
struct Slope {
    gradient: Vector,
    curvature: [Vector; NAMES.len() + 1],
}

impl Slope {
    fn of_prior(weights: &Vector, prior: &Vector) -> Self {
        let pull = |index| if index < NAMES.len() { SHRINKAGE } else { 0.01 };
        Self {
            gradient: std::array::from_fn(|it| pull(it) * (weights[it] - prior[it])),
            curvature: std::array::from_fn(|row| {
                std::array::from_fn(|it| pull(it) * f64::from(it == row))
            }),
        }
    }

    /// Adds the loss of not choosing `choices[0]`.
    fn add(&mut self, choices: &[Vector], weights: &Vector, importance: f64) {
        let odds: Vec<_> = choices.iter().map(|it| dot(weights, it).exp()).collect();
        let total: f64 = odds.iter().sum();
        let importance = importance * odds[0] / (odds[0] + NOISE * total);
        let likely: Vec<_> = odds
            .iter()
            .map(|it| it / total)
            .zip(choices)
            .filter(|it| it.0 > 1e-4)
            .collect();
        let mass: f64 = likely.iter().map(|it| it.0).sum();
        let mean: Vector =
            std::array::from_fn(|it| likely.iter().map(|(p, x)| p * x[it]).sum::<f64>() / mass);
        add_scaled(&mut self.gradient, importance, &mean);
        add_scaled(&mut self.gradient, -importance, &choices[0]);
        for (probability, choice) in likely {
            let spread: Vector = std::array::from_fn(|it| choice[it] - mean[it]);
            for (row, factor) in self.curvature.iter_mut().zip(spread) {
                add_scaled(row, importance * probability * factor, &spread);
            }
        }
    }

    /// Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix.
    fn solve(mut self) -> Vector {
        for pivot in 0..self.gradient.len() {
            let (line, value) = (self.curvature[pivot], self.gradient[pivot]);
            for row in (0..line.len()).filter(|row| *row != pivot) {
                let factor = self.curvature[row][pivot] / line[pivot];
                add_scaled(&mut self.curvature[row], -factor, &line);
                self.gradient[row] -= factor * value;
            }
        }
        std::array::from_fn(|it| self.gradient[it] / self.curvature[it][it])
    }
}

fn add_scaled(sum: &mut Vector, factor: f64, vector: &Vector) {
    sum.iter_mut()
        .zip(vector)
        .for_each(|(sum, it)| *sum += factor * it);
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

/// In a file, each weight has its name.
#[derive(Serialize, Deserialize)]
struct Stored {
    weights: Map<String, Value>,
    gone: f64,
    threshold: f64,
}

impl From<Model> for Stored {
    fn from(
        Model {
            weights,
            gone,
            threshold,
        }: Model,
    ) -> Self {
        let weights = NAMES
            .iter()
            .zip(weights)
            .map(|(name, it)| (name.to_string(), it.into()))
            .collect();
        Self {
            weights,
            gone,
            threshold,
        }
    }
}

impl From<Stored> for Model {
    fn from(
        Stored {
            weights,
            gone,
            threshold,
        }: Stored,
    ) -> Self {
        // A signal added since the last fit starts where the fit would start it.
        let weights = NAMES.map(|name| {
            weights
                .get(name)
                .and_then(Value::as_f64)
                .unwrap_or(signals::prior(name))
        });
        Self {
            weights,
            gone,
            threshold,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signal_that_tells_right_from_wrong_gains_weight_and_one_that_misleads_loses_it() {
        let only = |index| std::array::from_fn(|it| if it == index { 1.0 } else { 0.5 });
        let example = Example {
            right: only(0),
            wrong: vec![only(1)],
        };
        let model = Model::fit(&[&example; 50]);
        assert!(
            model.weights[0] > 2.0 && model.weights[1] < 0.0,
            "{model:?}"
        );
    }
}
