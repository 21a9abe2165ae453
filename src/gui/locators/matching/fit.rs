//! Chooses the signals and fits their weights. Nothing in it is random.

use std::array;

use itertools::Itertools;

use super::{
    model::Model,
    signals::{Signal, Signals, dot},
};

/// Weights are drawn towards their priors this strongly, as a few hundred pairs cannot set them.
const SHRINKAGE: f64 = 3.0;

/// The score of being gone is left almost free.
const SHRINKAGE_OF_GONE: f64 = 0.01;

/// Each pair is also shown with its answer taken away, and then counts for this much.
const ABSENCE: f64 = 0.15;

/// The chance that a label is wrong, which bounds what one pair can do to the weights.
const NOISE: f64 = 0.01;

/// Newton's method stops after this many rounds, or at a step this short.
const MOST_ROUNDS: usize = 25;
const SHORTEST_STEP: f64 = 1e-3;

/// A choice that is less likely than this adds nothing to the derivatives.
const NEGLIGIBLE: f64 = 1e-4;

/// To choose signals, the sites are split into this many parts, and each is scored by the others.
const PARTS: usize = 3;

/// A signal is left out if sites that did not set its weight lose this much less without it, in
/// natural units. A smaller gain is noise.
const LEAST_GAIN: f64 = 0.5;

/// Below two thirds, the second candidate could be more than half as likely as the first.
const THRESHOLD: f64 = 0.67;

/// The weights, and after them the score of being gone.
type Vector = [f64; LENGTH];
const LENGTH: usize = Signal::COUNT + 1;
const GONE: usize = Signal::COUNT;

/// The signals of the right widget, and of the likeliest wrong ones.
pub struct Example {
    pub right: Signals,
    pub wrong: Vec<Signals>,
}

impl Model {
    /// `sites` holds each site's examples. They are all that the choice of signals sees.
    pub fn fit(sites: &[Vec<&Example>]) -> Self {
        fit_weights(&sites.concat(), &chosen_signals(sites))
    }
}

/// The signals that do no harm on sites that had no say in their weights. One is always kept, since
/// a reworded control is what repairs are mostly for, and labelled pairs hold too few to judge it.
fn chosen_signals(sites: &[Vec<&Example>]) -> Vec<Signal> {
    let mut gains = Signals::ZERO;
    for part in 0..PARTS {
        let examples = |is_held_out: bool| {
            let sites = sites
                .iter()
                .enumerate()
                .filter(|(index, _)| (index % PARTS == part) == is_held_out);
            sites
                .flat_map(|(_, examples)| examples)
                .copied()
                .collect_vec()
        };
        let weights = fit_weights(&examples(false), &Signal::ALL).weights;
        for example in examples(true) {
            example.add_gains_of_leaving_out(&weights, &mut gains);
        }
    }
    Signal::ALL
        .into_iter()
        .filter(|signal| gains[*signal] < LEAST_GAIN || *signal == Signal::KeyForText)
        .collect()
}

impl Example {
    /// Adds, for each signal, how much less this example's ranking would lose without it.
    fn add_gains_of_leaving_out(&self, weights: &Signals, gains: &mut Signals) {
        let right = self.right.weighted_sum(weights);
        let leads = self
            .wrong
            .iter()
            .map(|wrong| wrong.weighted_sum(weights) - right)
            .collect_vec();
        let loss = |odds_against: f64| -(NOISE + 1.0 / (1.0 + odds_against)).ln();
        let with_all = loss(leads.iter().map(|lead| lead.exp()).sum());
        for signal in Signal::ALL {
            let odds = |(wrong, lead): (&Signals, &f64)| {
                (lead - weights[signal] * (wrong[signal] - self.right[signal])).exp()
            };
            gains[signal] += with_all - loss(self.wrong.iter().zip(&leads).map(odds).sum());
        }
    }
}

/// Newton's method, from the priors.
fn fit_weights(examples: &[&Example], chosen: &[Signal]) -> Model {
    let mask = Signals::from_fn(|signal| f64::from(chosen.contains(&signal)));
    let vector = |signals: &Signals, gone: f64| -> Vector {
        array::from_fn(|index| {
            if index == GONE {
                gone
            } else {
                signals.0[index] * mask.0[index]
            }
        })
    };
    // The right choice comes first, so that without it the first is "gone".
    let choices = |example: &&Example| {
        let wrong = example.wrong.iter().map(|wrong| vector(wrong, 0.0));
        [vector(&example.right, 0.0), vector(&Signals::ZERO, 1.0)]
            .into_iter()
            .chain(wrong)
            .collect_vec()
    };
    let choices = examples.iter().map(choices).collect_vec();
    let prior = vector(&Signals::from_fn(Signal::prior), chosen.len() as f64 / 2.0);
    let mut weights = prior;
    for _ in 0..MOST_ROUNDS {
        let mut slope = Slope::of_prior(&weights, &prior);
        for choices in &choices {
            let odds = choices
                .iter()
                .map(|choice| dot(&weights, choice).exp())
                .collect_vec();
            slope.add(choices, &odds, 1.0);
            slope.add(&choices[1..], &odds[1..], ABSENCE);
        }
        let step = slope.solve();
        let longest = step
            .iter()
            .fold(0.0, |longest, part| part.abs().max(longest));
        add_scaled(&mut weights, -1.0 / longest.max(1.0), &step);
        if longest < SHORTEST_STEP {
            break;
        }
    }
    let rounded = weights.map(|weight| (weight * 100.0).round() / 100.0);
    Model {
        weights: Signals::from_fn(|signal| rounded[signal as usize]),
        gone: rounded[GONE],
        threshold: THRESHOLD,
    }
}

/// The loss's first and second derivatives.
struct Slope {
    gradient: Vector,
    curvature: [Vector; LENGTH],
}

impl Slope {
    fn of_prior(weights: &Vector, prior: &Vector) -> Self {
        let pull = |index| {
            if index == GONE {
                SHRINKAGE_OF_GONE
            } else {
                SHRINKAGE
            }
        };
        Self {
            gradient: array::from_fn(|index| pull(index) * (weights[index] - prior[index])),
            curvature: array::from_fn(|row| {
                array::from_fn(|column| pull(row) * f64::from(column == row))
            }),
        }
    }

    /// Adds the loss of not taking the first of the choices, which have these odds.
    fn add(&mut self, choices: &[Vector], odds: &[f64], importance: f64) {
        let total: f64 = odds.iter().sum();
        let importance = importance * odds[0] / (odds[0] + NOISE * total);
        let probabilities = odds.iter().map(|odds| odds / total);
        let likely = probabilities
            .zip(choices)
            .filter(|(probability, _)| *probability > NEGLIGIBLE)
            .collect_vec();
        let mass: f64 = likely.iter().map(|(probability, _)| probability).sum();
        let mut mean = [0.0; LENGTH];
        for (probability, choice) in &likely {
            add_scaled(&mut mean, probability / mass, choice);
        }
        add_scaled(&mut self.gradient, importance, &mean);
        add_scaled(&mut self.gradient, -importance, &choices[0]);
        for (probability, choice) in likely {
            let mut spread = *choice;
            add_scaled(&mut spread, -1.0, &mean);
            for (row, factor) in self.curvature.iter_mut().zip(spread) {
                add_scaled(row, importance * probability * factor, &spread);
            }
        }
    }

    /// Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix.
    fn solve(mut self) -> Vector {
        for pivot in 0..LENGTH {
            let (line, value) = (self.curvature[pivot], self.gradient[pivot]);
            for row in (0..LENGTH).filter(|row| *row != pivot) {
                let factor = self.curvature[row][pivot] / line[pivot];
                add_scaled(&mut self.curvature[row], -factor, &line);
                self.gradient[row] -= factor * value;
            }
        }
        array::from_fn(|index| self.gradient[index] / self.curvature[index][index])
    }
}

fn add_scaled(sum: &mut Vector, factor: f64, vector: &Vector) {
    for (sum, part) in sum.iter_mut().zip(vector) {
        *sum += factor * part;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn favouring(favoured: &[Signal]) -> Signals {
        Signals::from_fn(|signal| if favoured.contains(&signal) { 1.0 } else { 0.5 })
    }

    #[test]
    fn a_signal_that_tells_right_from_wrong_gains_weight_and_one_that_misleads_is_left_out() {
        let example = Example {
            right: favouring(&[Signal::Text]),
            wrong: vec![favouring(&[Signal::Width])],
        };
        let model = Model::fit(&vec![vec![&example; 3]; 3]);
        assert!(model.weights[Signal::Text] > 1.0, "{model:?}");
        assert_eq!(model.weights[Signal::Width], 0.0);
    }
}
