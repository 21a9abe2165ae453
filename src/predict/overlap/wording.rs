//! What a task says and touches, whatever is predicted from it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Basis, vector::Vector};
use crate::{
    predict::{
        Analysis,
        signals::{ByPart, Evidence, Part, Signal},
    },
    repo::history::PathKey,
    syntax::words::Term,
    task::{Entry, Scope, Task},
};

/// How much a missing class, route or text counts beside a word that the repository has not seen.
const MISSING_WEIGHT: f32 = 2.0;
/// A step that every feature uses counts this many times less than one that no other does.
const COMMON_STEP_DISCOUNT: f32 = 30.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Wording {
    pub(super) basis: Basis,
    /// Single words, weighed by how seldom the repository's features or messages have them.
    pub words: Vector,
    /// With pairs of words: of everything, of what is new, and of titles.
    pub(super) phrases: [Vector; 3],
    /// Words that are in the application's paths.
    pub(super) subjects: Vector,
    /// What the task needs or says that the repository has no trace of.
    pub(super) novelties: Vector,
    /// The features or groups of its tests.
    pub groups: Vector,
    pub(super) tests: Vector,
    pub(super) steps: Vector,
    /// The application files that its own steps lead to.
    pub(super) reach: Vector,
    pub(super) new_steps: f32,
    /// For each scope, how often this repository's recent tasks overlapped.
    pub(super) overlap_rates: [f32; 2],
}

impl Wording {
    pub fn of(analysis: &Analysis, task: &Task, evidence: &Evidence<'_>) -> Self {
        let (app, query, signals) = (&analysis.code.app, &evidence.query, &evidence.signals);
        let basis = Basis::of(task);
        let (counts, rarity) = if basis == Basis::Scenarios {
            let features = app
                .files
                .iter()
                .filter(|(_, file)| file.facts.feature().is_some());
            let search = query.search(features.map(|(_, file)| &file.facts.words));
            (search.frequencies, search.rarity)
        } else {
            (
                evidence.precedents.frequencies.clone(),
                evidence.precedents.rarity.clone(),
            )
        };
        let in_paths = query.frequencies(
            app.files
                .iter()
                .map(|(id, _)| analysis.statistics.path_words(id)),
        );
        let terms = |weight: &dyn Fn(usize, Term, &ByPart) -> f32| -> Vector {
            let all = query.terms.iter().enumerate();
            all.map(|(index, (&term, weights))| (term.key(), weight(index, term, weights)))
                .collect()
        };
        let phrases =
            |parts: &[Part]| terms(&|index, _, weights| weights.sum(parts) * rarity[index]);
        let unseen =
            terms(&|index, _, weights| f32::from(counts[index] == 0) * weights[Part::All].min(1.0));
        let needs = evidence.reach.needs();
        let missing = needs.iter().map(|need| (hash(need.name), MISSING_WEIGHT));

        let sentences = task
            .all_tests()
            .flat_map(|test| &test.steps)
            .filter(|step| step.entry == Entry::Sentence);
        let steps = sentences.map(|step| {
            let [_, wording] = Term::of_step(&step.text);
            let commonness = analysis.statistics.commonness(&step.text).wording;
            (
                wording.key(),
                1.0 / (1.0 + COMMON_STEP_DISCOUNT * commonness),
            )
        });
        let reached = signals.candidates.iter().zip(&signals.rows);
        let reached = reached
            .filter(|(candidate, row)| candidate.is_application && row[Signal::NearCommon] == 0.0);
        let group = |test: &crate::task::Test| {
            // Untitled Gherkin from a backlog may be meant for any feature that has no title.
            hash(if test.group.is_empty() && *test.path != *task.name {
                &test.path
            } else {
                &test.group
            })
        };
        Self {
            basis,
            words: terms(&|index, term, weights| {
                f32::from(term.is_word()) * weights[Part::All] * (rarity[index] + 0.5)
            }),
            phrases: [
                phrases(&[Part::All]),
                phrases(&[Part::New, Part::Added]),
                phrases(&[Part::Title, Part::Ticket]),
            ],
            subjects: terms(&|index, _, weights| {
                f32::from(in_paths[index] > 0) * weights[Part::All] * rarity[index]
            }),
            novelties: unseen.into_entries().chain(missing).collect(),
            groups: task.all_tests().map(|test| (group(test), 1.0)).collect(),
            tests: task
                .all_tests()
                .map(|test| (hash(&format!("{}\n{}", test.group, test.name)), 1.0))
                .collect(),
            steps: steps.collect(),
            reach: reached
                .map(|(candidate, row)| {
                    (
                        PathKey::of(&candidate.path).into(),
                        (row[Signal::FlowRare] + row[Signal::FlowEdits]).sqrt(),
                    )
                })
                .collect(),
            new_steps: signals
                .rows
                .first()
                .map_or(0.0, |row| row[Signal::NewSteps]),
            overlap_rates: [Scope::All, Scope::App].map(|scope| {
                analysis
                    .history
                    .overlap_rate(app, scope, basis == Basis::Scenarios)
            }),
        }
    }
}

fn hash(text: &str) -> u64 {
    xxh3_64(text.to_lowercase().as_bytes())
}
