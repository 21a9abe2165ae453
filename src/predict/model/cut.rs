//! Where to cut a ranking.

use super::with_odds;

/// A task may be far smaller or larger than its tests suggest, which makes all of its files less or
/// more likely at once. These are the factors considered, each with its chance.
const SIZES: [(f32, f32); 3] = [(0.4, 0.45), (1.0, 0.35), (2.35, 0.2)];

/// How many of the files, best first, give the highest expected F2.
pub fn best_count(probabilities: &[f32]) -> usize {
    let mut expected = vec![0.0; probabilities.len()];
    for (factor, chance) in SIZES {
        let scaled = probabilities.iter().map(|&it| with_odds(it, factor));
        let size = scaled.clone().sum::<f32>();
        let mut hits = 0.0;
        for (count, (expected, probability)) in (1_u16..).zip(expected.iter_mut().zip(scaled)) {
            hits += probability;
            // A hit is itself a changed file, beside those expected.
            *expected += chance * 5.0 * hits / (4.0 * (size + 1.0) + f32::from(count));
        }
    }
    expected
        .iter()
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(b.1))
        .map_or(0, |(index, _)| index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_likely_and_drops_the_tail() {
        assert_eq!(best_count(&[0.9, 0.8, 0.01, 0.01, 0.01]), 2);
        assert_eq!(best_count(&[0.3; 10]), 10);
        assert_eq!(best_count(&[]), 0);
    }
}
