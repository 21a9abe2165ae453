//! Scores documents against a task's words, by BM25.

use itertools::Itertools;

use super::query::{PARTS, Part, Query, Scores};
use crate::syntax::words::{Bag, Term};

/// How soon more uses of a word stop counting, and how much a document's length counts against it.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.6;

pub struct Search {
    /// For each document, its score over the most that a document could score.
    pub scores: Vec<Scores>,
    /// For each document, one over how many have the rarest new pair of words that it has.
    pub rarest: Vec<f32>,
    /// For each document, its score by pairs of words alone, whatever its length.
    pub pairs: Vec<f32>,
    /// For each term of the query, how many documents have it, and its inverse document frequency.
    pub frequencies: Vec<u32>,
    pub rarity: Vec<f32>,
}

impl Query {
    pub fn search<'a>(&self, documents: impl Iterator<Item = &'a Bag>) -> Search {
        let terms = self.terms();
        // Nearly every term of the repository is not in the query, which this tells faster than a hash table.
        let slot = |term: Term| usize::from((term.key() >> 16) as u16);
        let mut may_have = [false; 1 << 16];
        terms
            .iter()
            .for_each(|(term, _)| may_have[slot(*term)] = true);

        let (mut postings, mut lengths, mut frequencies) =
            (Vec::new(), Vec::new(), vec![0_u32; terms.len()]);
        for (document, bag) in documents.enumerate() {
            lengths.push(bag.iter().len() as f32);
            for (term, count) in bag.iter().filter(|(term, _)| may_have[slot(*term)]) {
                if let Some(place) = self.place(term) {
                    frequencies[place] += 1;
                    postings.push((document, place, count as f32));
                }
            }
        }
        let total = lengths.iter().filter(|&&length| length > 0.0).count() as f32;
        let usual_length = lengths.iter().sum::<f32>() / total.max(1.0);
        let rarity = frequencies
            .iter()
            .map(|&count| ((total + 1.0) / (count as f32 + 0.5)).ln())
            .collect_vec();
        let mut norms = Scores::default();
        for (place, (_, weights)) in terms
            .iter()
            .enumerate()
            .filter(|(place, _)| frequencies[*place] > 0)
        {
            (0..PARTS).for_each(|part| norms[part] += (weights[part] * rarity[place]).powi(2));
        }
        let norms = norms.map(|norm| norm.sqrt() + 3.0);

        let mut scores = vec![Scores::default(); lengths.len()];
        let (mut rarest, mut pairs) = (vec![0.0_f32; lengths.len()], vec![0.0; lengths.len()]);
        for (document, place, count) in postings {
            let (term, weights) = &terms[place];
            let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * lengths[document] / usual_length;
            let strength =
                rarity[place] * count * (SATURATION + 1.0) / (count + SATURATION * length);
            (0..PARTS)
                .for_each(|part| scores[document][part] += weights[part] * strength / norms[part]);
            if term.is_pair() {
                let weight: f32 = (0..PARTS).map(|part| weights[part] / norms[part]).sum();
                pairs[document] += weight * rarity[place] * count.sqrt();
                if weights[Part::New as usize] + weights[Part::Code as usize] > 0.0 {
                    rarest[document] = rarest[document].max(1.0 / frequencies[place] as f32);
                }
            }
        }
        Search {
            scores,
            rarest,
            pairs,
            frequencies,
            rarity,
        }
    }
}
