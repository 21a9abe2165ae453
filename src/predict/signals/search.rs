//! Scores documents against a task's words, by BM25 and by the rare terms that they share.

use itertools::Itertools;

use super::query::{ByPart, Part, Query};
use crate::syntax::words::{Bag, Term};

/// How soon more uses of a word stop counting.
const SATURATION: f32 = 1.2;
/// How much a document's length counts against it.
const LENGTH_PENALTY: f32 = 0.6;
/// Added to the length of each part of the query, so that a few common words cannot score highly.
const LEAST_QUERY_LENGTH: f32 = 3.0;

pub struct Search {
    /// For each document, its BM25 over the length of the query.
    pub scores: Vec<ByPart>,
    /// Each use of one of the query's terms, in order of document.
    pub matches: Vec<Match>,
    /// For each term of the query, how many documents have it.
    pub frequencies: Vec<u32>,
    /// For each term of the query, its inverse document frequency.
    pub rarity: Vec<f32>,
    /// The length of each part of the query.
    pub lengths: ByPart,
}

#[derive(Clone, Copy)]
pub struct Match {
    pub document: u32,
    /// The index of the term in the query.
    pub term: u32,
    pub count: u32,
}

impl Query {
    pub fn search<'a>(&self, documents: impl Iterator<Item = &'a Bag>) -> Search {
        let (mut matches, mut sizes) = (Vec::new(), Vec::new());
        let documents = documents.inspect(|bag| sizes.push(bag.iter().len() as f32));
        self.each_match(documents, |found| matches.push(found));
        let mut frequencies = vec![0; self.terms.len()];
        matches
            .iter()
            .for_each(|found| frequencies[found.term as usize] += 1);

        let total = sizes.iter().filter(|&&size| size > 0.0).count() as f32;
        let usual_size = sizes.iter().sum::<f32>() / total.max(1.0);
        let rarity = frequencies
            .iter()
            .map(|&count| ((total + 1.0) / (count as f32 + 0.5)).ln())
            .collect_vec();
        let mut squares = [0.0; Part::COUNT];
        for index in frequencies.iter().positions(|&count| count > 0) {
            for (sum, weight) in squares.iter_mut().zip(self.terms[index].0) {
                *sum += (weight * rarity[index]).powi(2);
            }
        }
        let lengths = ByPart(squares.map(|sum| sum.sqrt() + LEAST_QUERY_LENGTH));

        let mut scores = vec![ByPart::default(); sizes.len()];
        for found in &matches {
            let (document, term, count) = (
                found.document as usize,
                found.term as usize,
                found.count as f32,
            );
            let size = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * sizes[document] / usual_size;
            let strength = rarity[term] * count * (SATURATION + 1.0) / (count + SATURATION * size);
            let weights = &self.terms[term];
            for part in 0..Part::COUNT {
                scores[document].0[part] += weights.0[part] * strength / lengths.0[part];
            }
        }
        Search {
            scores,
            matches,
            frequencies,
            rarity,
            lengths,
        }
    }

    /// For each term of the query, how many of `documents` have it.
    pub fn frequencies<'a>(&self, documents: impl Iterator<Item = &'a Bag>) -> Vec<u32> {
        let mut frequencies = vec![0; self.terms.len()];
        self.each_match(documents, |found| frequencies[found.term as usize] += 1);
        frequencies
    }

    fn each_match<'a>(
        &self,
        documents: impl Iterator<Item = &'a Bag>,
        mut visit: impl FnMut(Match),
    ) {
        // Nearly every term of the repository is not in the query, which this table tells faster
        // than the query's own.
        let slot = |term: Term| usize::from((term.key() >> 16) as u16);
        let mut may_have = [false; 1 << 16];
        self.terms
            .keys()
            .for_each(|&term| may_have[slot(term)] = true);
        for (document, bag) in (0..).zip(documents) {
            for (term, count) in bag.iter().filter(|&(term, _)| may_have[slot(term)]) {
                if let Some(index) = self.terms.get_index_of(&term) {
                    visit(Match {
                        document,
                        term: index as u32,
                        count,
                    });
                }
            }
        }
    }

    /// What each document shares with the query, where rare terms count for far more than in BM25.
    pub(super) fn rare_terms(&self, search: &Search) -> Vec<RareTerms> {
        let mut shared = vec![RareTerms::default(); search.scores.len()];
        let ticket_terms = self
            .terms
            .values()
            .zip(&search.rarity)
            .zip(&search.frequencies);
        let ticket_rarity: f32 = ticket_terms
            .filter(|&((weights, _), &count)| weights[Part::Ticket] > 0.0 && count > 0)
            .map(|((_, rarity), _)| rarity)
            .sum();
        for found in &search.matches {
            let (own, index) = (&mut shared[found.document as usize], found.term as usize);
            let (term, weights) = self.terms.get_index(index).expect("a match is of a term");
            let scarcity = 1.0 / search.frequencies[index] as f32;
            for part in 0..Part::COUNT {
                // One plain use has this weight, and more uses make a term no more telling.
                let worth = (weights.0[part] / std::f32::consts::LN_2).min(1.0) * scarcity;
                own.sum.0[part] += worth;
                if !term.is_word() || part >= Part::EditedNames as usize {
                    own.rarest.0[part] = own.rarest.0[part].max(worth);
                }
            }
            if !term.is_word() {
                own.phrases += weights[Part::All] / search.lengths[Part::All]
                    * search.rarity[index]
                    * (found.count as f32).sqrt();
            }
            if weights[Part::Ticket] > 0.0 {
                own.ticket_share += search.rarity[index] / ticket_rarity.max(f32::MIN_POSITIVE);
            }
        }
        shared
    }
}

#[derive(Clone, Copy, Default)]
pub struct RareTerms {
    /// One over how many documents have the rarest pair or name that it shares with each part.
    pub rarest: ByPart,
    /// The sum, over all terms that it shares with each part, of one over how many have each.
    pub sum: ByPart,
    /// Its score by pairs and names alone, whatever its length.
    pub phrases: f32,
    /// The share of the ticket's terms that it has, each weighed by its rarity.
    pub ticket_share: f32,
}
