//! Shares a page's widgets among several old elements, so that no two claim the same one.

use rustc_hash::FxHashMap;

const MOST_ROUNDS: usize = 30;

/// The odds have settled once a round changes none by more than this share.
const TOLERANCE: f64 = 1e-3;

/// An old element's claim to a widget.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub widget: usize,
    /// The odds against the old element being gone, or in a result the probability.
    pub strength: f64,
}

/// Turns each old element's odds into probabilities, given that a widget is the successor of at
/// most one. What a row lacks of 1 is the probability that its element is gone.
///
/// This is belief propagation over matchings, as trackers use it to pair targets with sightings.
pub fn probabilities(claims: &[Vec<Claim>]) -> Vec<Vec<Claim>> {
    // Each claim's odds, once the other rows' claims to the same widget are allowed for.
    let mut remaining = claims.to_vec();
    for _ in 0..MOST_ROUNDS {
        // A claim presses on its widget as far as its row has no good alternative.
        let mut pressures = Vec::new();
        let mut total_pressure = FxHashMap::<usize, f64>::default();
        for (row, remaining) in claims.iter().zip(&remaining) {
            let total = total(remaining);
            for (claim, remaining) in row.iter().zip(remaining) {
                let pressure = claim.strength / (total - remaining.strength).max(1.0);
                *total_pressure.entry(claim.widget).or_insert(1.0) += pressure;
                pressures.push(pressure);
            }
        }
        let mut has_settled = true;
        let pairs = claims.iter().flatten().zip(remaining.iter_mut().flatten());
        for ((claim, remaining), pressure) in pairs.zip(pressures) {
            let odds = claim.strength / (total_pressure[&claim.widget] - pressure).max(1.0);
            has_settled &= (odds - remaining.strength).abs() <= TOLERANCE * (1.0 + odds);
            remaining.strength = odds;
        }
        if has_settled {
            break;
        }
    }
    for row in &mut remaining {
        let total = total(row);
        row.iter_mut().for_each(|claim| claim.strength /= total);
    }
    remaining
}

/// With the odds of being gone, which are 1.
fn total(row: &[Claim]) -> f64 {
    1.0 + row.iter().map(|claim| claim.strength).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(odds: &[f64]) -> Vec<Claim> {
        odds.iter()
            .enumerate()
            .map(|(widget, &strength)| Claim { widget, strength })
            .collect()
    }

    #[test]
    fn the_stronger_claim_wins_and_the_other_takes_its_second_choice() {
        let rows = probabilities(&[row(&[9000.0]), row(&[60.0, 40.0])]);
        assert!(
            rows[0][0].strength > 0.99 && rows[1][0].strength < 0.01 && rows[1][1].strength > 0.95,
            "{rows:?}"
        );
    }

    #[test]
    fn no_widget_is_given_away_twice() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let mut random_row = || row(&[(); 4].map(|()| (random.f64() * 10.0 - 4.0).exp()));
            let rows = probabilities(&[random_row(), random_row(), random_row()]);
            for widget in 0..4 {
                assert!(
                    rows.iter().map(|row| row[widget].strength).sum::<f64>() < 1.05,
                    "{rows:?}"
                );
            }
        }
    }
}
