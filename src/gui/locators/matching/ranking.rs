//! What either method answers: the candidates in order, and whether to trust the first.

#[derive(Clone, Debug)]
pub struct Ranking {
    /// Best first. The default method lists one element of each widget.
    pub candidates: Vec<Candidate>,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// Among the page's elements.
    pub index: usize,
    /// A probability, or the paper's score.
    pub score: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    /// Nothing on the page is enough like the old element.
    Gone,
    /// Two candidates are too close to choose between.
    Close,
}

impl Ranking {
    pub fn accepted(&self) -> Option<usize> {
        self.candidates
            .first()
            .filter(|_| self.verdict == Verdict::Accepted)
            .map(|best| best.index)
    }
}
