//! Finds the evidence that moved the model most for a file, and that a reader can check.

use std::cell::OnceCell;

use itertools::Itertools;

use super::{
    Analysis, Explanation, Predicted, Reason, Request,
    model::Weighed,
    rounded,
    signals::{Evidence, OwnFile, Part, PastChange, Relation, Signal, Topic},
};
use crate::{
    rails::{App, FileId, code::Hop, layout, view_name},
    syntax::words::{Bag, Term},
    task::{Known, Task},
};

const MOST_REASONS: usize = 3;
const MOST_WORDS: usize = 3;
/// Evidence that raised the log-odds by less than this is no reason, unless there is no other.
const LEAST_CREDIT: f32 = 0.05;
/// Shared words convince less than a path through the code or a named change, so they come first
/// only where they count this many times as much.
const WORDS_HANDICAP: f32 = 6.0;
/// A name that more files than this have is not worth pointing at.
const MOST_HOLDERS_OF_NAME: f32 = 12.0;
/// How many of the last changes to one of the task's files are counted.
const LAST_CHANGES: usize = 10;

pub struct Explainer<'a> {
    analysis: &'a Analysis,
    app: &'a App,
    task: &'a Task,
    evidence: &'a Evidence<'a>,
    weighed: &'a Weighed,
    request: &'a Request,
    similar_changes: OnceCell<Vec<&'a PastChange>>,
    telling_terms: OnceCell<Vec<(Term, String)>>,
    /// For each of the task's own files, its last changes.
    last_changes: OnceCell<Vec<Vec<&'a PastChange>>>,
}

impl<'a> Explainer<'a> {
    pub fn new(
        analysis: &'a Analysis,
        task: &'a Task,
        evidence: &'a Evidence<'a>,
        weighed: &'a Weighed,
        request: &'a Request,
    ) -> Self {
        Self {
            analysis,
            app: &analysis.code.app,
            task,
            evidence,
            weighed,
            request,
            similar_changes: OnceCell::new(),
            telling_terms: OnceCell::new(),
            last_changes: OnceCell::new(),
        }
    }

    /// The candidate at `place`, with its reasons if they were asked for.
    pub fn predicted(&self, place: usize) -> Predicted {
        let candidate = &self.evidence.signals.candidates[place];
        Predicted {
            path: candidate.path.clone(),
            probability: Some(rounded(self.weighed.probabilities[place])),
            new: candidate.file.is_none(),
            reasons: if self.request.with_reasons {
                self.reasons(place)
            } else {
                Vec::new()
            },
        }
    }

    /// Why `path` is among the `chosen` files, or is not.
    pub fn explain(&self, path: &str, chosen: &[Predicted]) -> Explanation {
        let candidates = &self.evidence.signals.candidates;
        let place = candidates
            .iter()
            .position(|candidate| *candidate.path == *path);
        let predicted = chosen.iter().any(|file| *file.path == *path);
        let why_left_out = || match place {
            _ if self.task.known == Known::Code && self.task.is_given(path) => {
                Reason::AlreadyChanged
            }
            _ if self.task.is_settled(path) => Reason::AmongKnownTests,
            _ if !self.request.scope.holds(&self.task.layout, path) => Reason::OutOfScope,
            None => Reason::NotWeighed,
            Some(_) => Reason::BelowCut(chosen.last().and_then(|file| file.probability)),
        };
        let reasons = place.map(|place| self.reasons(place)).unwrap_or_default();
        Explanation {
            path: path.into(),
            predicted,
            probability: place.map(|place| rounded(self.weighed.probabilities[place])),
            reasons: (!predicted)
                .then(why_left_out)
                .into_iter()
                .chain(reasons)
                .collect(),
            chain: self
                .app
                .files
                .find(path)
                .map(|file| self.evidence.reach.chain(file))
                .unwrap_or_default(),
        }
    }

    /// The strongest first.
    fn reasons(&self, place: usize) -> Vec<Reason> {
        let (candidate, row) = (
            &self.evidence.signals.candidates[place],
            &self.weighed.rows[place],
        );
        let Some(file) = candidate.file else {
            return candidate
                .why_new
                .iter()
                .map(|reason| (**reason).clone())
                .collect();
        };
        let strength = |&(topic, credit): &(Topic, f32)| match topic {
            Topic::Path | Topic::Words if credit > 0.0 => credit / WORDS_HANDICAP,
            _ => credit,
        };
        let topics = self.request.model.credit_by_topic(row).into_iter();
        let topics = topics.sorted_by(|one, other| strength(other).total_cmp(&strength(one)));
        let mut reasons =
            Vec::from_iter((row[Signal::HoldsOwnTests] > 0.0).then_some(Reason::HoldsTests));
        for (topic, credit) in topics {
            if reasons.len() < MOST_REASONS && (credit > LEAST_CREDIT || reasons.is_empty()) {
                let reason = self.reason(topic, place, file);
                reasons.extend(reason.filter(|reason| !reasons.contains(reason)));
            }
        }
        if reasons.is_empty() {
            reasons.push(Reason::UsualKind);
        }
        reasons
    }

    fn reason(&self, topic: Topic, place: usize, file: FileId) -> Option<Reason> {
        let reach = &self.evidence.reach;
        let by_code = |chain: &[Hop]| {
            Some(Hop::summary(chain))
                .filter(|hop| !hop.is_empty())
                .map(Reason::Code)
        };
        match topic {
            Topic::File | Topic::Task => None,
            Topic::Reach => by_code(&reach.chain(file)),
            Topic::Page => self.by_page(place, file),
            Topic::Missing => {
                let need = reach
                    .needs()
                    .into_iter()
                    .find(|need| reach.home_of(need) == Some(file))?;
                by_code(&reach.chain_to_need(&need))
            }
            Topic::Path => self
                .terms_in(self.analysis.statistics.path_words(file))
                .map(Reason::PathHas),
            Topic::Words => self
                .terms_in(&self.app.files[file].facts.words)
                .map(Reason::TextHas),
            Topic::Names => self.by_name(place, file),
            Topic::Quotes => self.by_quote(file),
            Topic::Relatives => {
                let (own, relation) =
                    OwnFile::closest(&self.evidence.own_files, file, &self.analysis.statistics)?;
                // Its name alone would read as if the file went with itself.
                let is_namesake = short_name(&own.path) == short_name(&self.app.files[file].path);
                Some(Reason::Relative {
                    relation,
                    name: if is_namesake {
                        own.path.to_string()
                    } else {
                        short_name(&own.path)
                    },
                    is_edited: true,
                })
            }
            Topic::Lately => {
                let counts =
                    [20, 100, 500].map(|window| self.analysis.history.lately(file, window));
                let (count, of) = counts.into_iter().find(|&(count, _)| count > 1)?;
                Some(Reason::ChangedLately { count, of })
            }
            Topic::Together => self.by_changes_together(file),
            Topic::Similar => {
                let all = self
                    .similar_changes
                    .get_or_init(|| self.analysis.history.like_task(&self.evidence.precedents));
                let own = all.iter().filter(|change| change.has(file)).collect_vec();
                Some(Reason::ChangedInSimilar {
                    count: own.len(),
                    subject: own.first()?.subject().to_owned(),
                })
            }
            Topic::Neighbours => self.by_neighbour(place),
        }
    }

    fn by_page(&self, place: usize, file: FileId) -> Option<Reason> {
        let row = &self.weighed.rows[place];
        match self
            .evidence
            .lacking_pages
            .iter()
            .find(|&&(part, _)| part == file)
        {
            Some((_, text)) => Some(Reason::PageLacks(text.clone())),
            None if row[Signal::PageRank] > 0.0 => Some(Reason::OnPage),
            None => (row[Signal::VisitsEdited] > 0.0).then_some(Reason::VisitsEdited),
        }
    }

    fn by_name(&self, place: usize, file: FileId) -> Option<Reason> {
        type Kind = (Signal, Part, fn(String) -> Reason);
        let kinds: [Kind; 3] = [
            (
                Signal::RarestChangedName,
                Part::ChangedNames,
                Reason::UsesChangedName,
            ),
            (
                Signal::RarestRemoved,
                Part::Removed,
                Reason::UsesRemovedName,
            ),
            (
                Signal::RarestEditedName,
                Part::EditedNames,
                Reason::NamesEditedFile,
            ),
        ];
        let (row, words) = (&self.weighed.rows[place], &self.app.files[file].facts.words);
        let rare_kinds = kinds
            .into_iter()
            .filter(|&(signal, ..)| row[signal] * MOST_HOLDERS_OF_NAME >= 1.0);
        rare_kinds.into_iter().find_map(|(_, part, reason)| {
            let is_shared = |term: Term| {
                term.is_name()
                    && self.evidence.query.terms[&term][part] > 0.0
                    && words.count(term) > 0
            };
            let (_, name) = self
                .telling_terms()
                .iter()
                .find(|&&(term, _)| is_shared(term))?;
            Some(reason(name.clone()))
        })
    }

    fn by_quote(&self, file: FileId) -> Option<Reason> {
        let quotes = self.evidence.query.quotes.iter().zip(&self.evidence.quotes);
        let ((part, text), _) = quotes
            .flat_map(|(quote, found)| found.groups().map(|holders| (quote, holders)))
            .filter(|(_, holders)| holders.contains(&file))
            .min_by_key(|(_, holders)| holders.len())?;
        Some(Reason::HasQuote {
            text: text.clone(),
            is_removed: *part == Part::Removed,
        })
    }

    /// The own file with whose last changes `file` came most often.
    fn by_changes_together(&self, file: FileId) -> Option<Reason> {
        let own_files = &self.evidence.own_files;
        let last_changes = self.last_changes.get_or_init(|| {
            let changes_to = |own: &OwnFile| {
                let all = self.analysis.history.changes.iter();
                all.filter(|change| own.file.is_some_and(|own| change.has(own)))
                    .take(LAST_CHANGES)
                    .collect()
            };
            own_files.iter().map(changes_to).collect()
        });
        let others = own_files
            .iter()
            .zip(last_changes)
            .filter(|(own, _)| own.file != Some(file));
        let with_counts = others.map(|(own, changes)| {
            (
                own,
                changes,
                changes.iter().filter(|change| change.has(file)).count(),
            )
        });
        let (own, changes, count) = with_counts
            .rev()
            .max_by_key(|&(_, changes, count)| count * 100 / (changes.len() + 2))?;
        let latest = changes
            .iter()
            .find(|change| change.has(file))?
            .subject()
            .to_owned();
        Some(Reason::ChangedWith {
            name: short_name(&own.path),
            count,
            of: changes.len(),
            latest,
        })
    }

    fn by_neighbour(&self, place: usize) -> Option<Reason> {
        let signals = &self.evidence.signals;
        let first = self
            .weighed
            .rows
            .iter()
            .map(|row| row[Signal::First])
            .collect_vec();
        let (other, relation) = signals.links.strongest(place, &first)?;
        // Two files must not be each other's reason.
        let explains = first[other] > first[place]
            || relation == Relation::ChangesWith && first[other] * 2.0 > first[place];
        explains.then(|| Reason::Relative {
            relation,
            name: short_name(&signals.candidates[other].path),
            is_edited: false,
        })
    }

    fn telling_terms(&self) -> &[(Term, String)] {
        self.telling_terms
            .get_or_init(|| self.evidence.query.telling_terms(self.app))
    }

    fn terms_in(&self, bag: &Bag) -> Option<Vec<String>> {
        let mut shared: Vec<String> = Vec::new();
        for (_, spelling) in self
            .telling_terms()
            .iter()
            .filter(|&&(term, _)| bag.count(term) > 0)
        {
            let is_part_of_shown = shared
                .iter()
                .any(|shown| shown.to_lowercase().contains(spelling));
            if shared.len() < MOST_WORDS && !is_part_of_shown {
                shared.push(spelling.clone());
            }
        }
        (!shared.is_empty()).then_some(shared)
    }
}

fn short_name(path: &str) -> String {
    let view = view_name(path).filter(|_| !layout::holds_examples(path));
    view.unwrap_or(layout::file_name(path)).to_owned()
}
