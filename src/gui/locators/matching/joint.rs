//! Shares a page's widgets among several old elements, so that no two claim the same one.

use rustc_hash::FxHashMap;

const ROUNDS: usize = 30;

/// A widget, and its odds against the old element being gone.
pub type Claim = (usize, f64);

/// Turns each old element's odds into probabilities, given that a widget has one past at most.
/// What a row lacks of 1 is the probability that its element is gone.
///
/// This is belief propagation over matchings, as trackers use it to pair targets with sightings.
pub fn probabilities(claims: &[Vec<Claim>]) -> Vec<Vec<Claim>> {
    // The odds that remain once the other rows have had their say.
    let mut free = claims.to_vec();
    for _ in 0..ROUNDS {
        let mut demand = FxHashMap::<usize, f64>::default();
        let mut wants = Vec::new();
        for (row, free) in claims.iter().zip(&free) {
            let total = total(free);
            for ((widget, odds), (_, free)) in row.iter().zip(free) {
                let want = odds / (total - free).max(1.0);
                *demand.entry(*widget).or_insert(1.0) += want;
                wants.push(want);
            }
        }
        let mut has_settled = true;
        for (((widget, odds), free), want) in claims
            .iter()
            .flatten()
            .zip(free.iter_mut().flatten())
            .zip(wants)
        {
            let left = odds / (demand[widget] - want).max(1.0);
            has_settled &= (left - free.1).abs() <= 1e-3 * (1.0 + left);
            free.1 = left;
        }
        if has_settled {
            break;
        }
    }
    for row in &mut free {
        let total = total(row);
        row.iter_mut().for_each(|(_, odds)| *odds /= total);
    }
    free
}

fn total(row: &[Claim]) -> f64 {
    1.0 + row.iter().map(|(_, odds)| odds).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stronger_claim_wins_and_the_other_takes_its_second_choice() {
        let rows = probabilities(&[vec![(0, 9000.0)], vec![(0, 60.0), (1, 40.0)]]);
        assert!(
            rows[0][0].1 > 0.99 && rows[1][0].1 < 0.01 && rows[1][1].1 > 0.95,
            "{rows:?}"
        );
    }

    #[test]
    fn no_widget_is_given_away_twice() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let mut row = || {
                (0..4)
                    .map(|widget| (widget, (random.f64() * 10.0 - 4.0).exp()))
                    .collect()
            };
            let rows = probabilities(&[row(), row(), row()]);
            for widget in 0..4 {
                assert!(
                    rows.iter().map(|row| row[widget].1).sum::<f64>() < 1.05,
                    "{rows:?}"
                );
            }
        }
    }
}
