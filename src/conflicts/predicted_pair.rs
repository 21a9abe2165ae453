//! What two tasks' forecasts say of their pair, before any code is merged.

use itertools::{EitherOrBoth, Itertools};

use super::{Forecast, Pair, SharedFile, Verdict, forecast::Chance};
use crate::predict::{Method, Request, rounded};

/// A file that both tasks change with a smaller chance is named only to explain a `likely` verdict.
const LEAST_NAMED_CHANCE: f32 = 0.05;
/// How many predicted files are named, for any pair and for a likely one.
const FEW_FILES: usize = 3;
const MANY_FILES: usize = 8;

/// A file that each of the two tasks may change.
struct Meeting<'a> {
    left: &'a Chance,
    right: &'a Chance,
}

impl Meeting<'_> {
    fn chance(&self) -> f32 {
        self.left.probability * self.right.probability
    }

    fn is_certain(&self) -> bool {
        self.left.is_certain && self.right.is_certain
    }
}

impl Pair {
    /// `places` are those of the two tasks among the items.
    pub fn predicted(
        places: [usize; 2],
        left: &Forecast,
        right: &Forecast,
        request: &Request,
    ) -> Self {
        let meetings = meetings(left, right);
        let model = &request.model.pairs;
        let judged = match (&left.profile, &right.profile) {
            _ if meetings.iter().any(Meeting::is_certain) => Some((1.0, true)),
            _ if !left.is_analysed || !right.is_analysed => None,
            (Some(left), Some(right)) => Some(model.overlap(left, right)),
            // By the paper's rule, two tasks collide when their sets meet.
            _ => Some((f32::from(!meetings.is_empty()), !meetings.is_empty())),
        };
        // What was not read may be just where the two meet.
        let is_read_in_full = !left.is_partial && !right.is_partial;
        let (probability, verdict) = match judged {
            Some((probability, true)) => (Some(probability), Verdict::Likely),
            Some((probability, false)) if is_read_in_full => (Some(probability), Verdict::Unlikely),
            _ => (None, Verdict::Unknown),
        };
        let stopping = model.chance_of_stopping(
            meetings
                .iter()
                .map(|meeting| (meeting.left.area, meeting.chance())),
        );
        let is_named = |&(place, meeting): &(usize, &Meeting<'_>)| match verdict {
            _ if meeting.chance() == 1.0 => true,
            Verdict::Likely => {
                place < FEW_FILES || place < MANY_FILES && meeting.chance() >= LEAST_NAMED_CHANCE
            }
            _ => place < FEW_FILES && meeting.chance() >= LEAST_NAMED_CHANCE,
        };
        let file = |(_, meeting): (usize, &Meeting<'_>)| SharedFile {
            path: meeting.left.path.clone(),
            probability: rounded(meeting.chance()),
            merge: None,
            lines: Vec::new(),
            reasons: [left.reason(meeting.left), right.reason(meeting.right)],
            is_certain: meeting.is_certain(),
            conflict: None,
        };
        Self {
            left: places[0],
            right: places[1],
            probability: probability.map(rounded),
            stop_probability: probability
                .filter(|_| request.method == Method::Ranked)
                .map(|overlap| rounded(overlap * stopping)),
            verdict,
            merge: None,
            breaks: Vec::new(),
            was_merged: false,
            folded: None,
            files: meetings
                .iter()
                .enumerate()
                .filter(is_named)
                .map(file)
                .collect(),
        }
    }
}

/// The likeliest first.
fn meetings<'a>(left: &'a Forecast, right: &'a Forecast) -> Vec<Meeting<'a>> {
    let by_key = left
        .chances
        .iter()
        .merge_join_by(&right.chances, |left, right| left.key.cmp(&right.key));
    by_key
        .filter_map(EitherOrBoth::both)
        .map(|(left, right)| Meeting { left, right })
        .sorted_by(|one, other| {
            other
                .chance()
                .total_cmp(&one.chance())
                .then_with(|| one.left.path.cmp(&other.left.path))
        })
        .collect()
}
