//! A task boiled down to a few sparse vectors, so that thousands of pairs can be compared quickly.

use xxhash_rust::xxh3::xxh3_64;

use super::vector::Vector;
use crate::{
    predict::{
        Ground,
        model::Pairs,
        signals::{Evidence, Part, Signal},
    },
    syntax::words::Term,
    task::{Scope, Task},
};

/// Files less likely than this add nothing to a comparison but time.
const LEAST_PROBABILITY: f32 = 0.004;

/// What a task's tests say, whatever is predicted from them.
#[derive(Clone, Default)]
pub struct Wording {
    /// Single words, weighed by how few feature files have them.
    pub words: Vector,
    /// With pairs of words: of all steps, of what is new, and of titles.
    phrases: [Vector; 3],
    /// Words that name parts of the application's paths.
    subjects: Vector,
    /// What the tests need and the repository has no trace of.
    novelties: Vector,
    pub features: Vector,
    scenarios: Vector,
    steps: Vector,
    /// The files that its own steps lead to.
    reach: Vector,
    new_steps: f32,
    overlap_rates: [f32; 2],
}

/// The wording, with the chance of each file in scope.
#[derive(Clone)]
pub struct Profile {
    pub wording: Wording,
    files: Vector,
    /// Each chance squared, so that the likeliest files dominate.
    likeliest: Vector,
    size: f32,
    scope: Scope,
}

pub const PAIR_SIGNALS: usize = 20;

impl Wording {
    pub fn of(ground: &Ground, task: &Task, evidence: &Evidence<'_>) -> Self {
        let (app, query) = (&ground.code.app, &evidence.query);
        let in_features = query.search(
            app.files
                .iter()
                .filter(|(_, file)| file.facts.feature().is_some())
                .map(|(_, file)| &file.facts.words),
        );
        let in_paths = query.search(ground.survey.paths.iter());
        let terms = |weight: &dyn Fn(usize, Term, &[f32]) -> f32| -> Vector {
            query
                .terms()
                .iter()
                .enumerate()
                .map(|(place, (term, counts))| (term.key(), weight(place, *term, counts)))
                .collect()
        };
        let all = |counts: &[f32]| counts[Part::All as usize] + 0.5 * counts[Part::Code as usize];
        let hash = |text: &str| xxh3_64(text.to_lowercase().as_bytes());
        let scenarios = || task.tests.iter().chain(&task.removed_tests);
        let steps = scenarios().flat_map(|it| &it.steps).map(|step| {
            let rarity = 1.0 / (1.0 + 30.0 * ground.survey.commonness(&step.text)[1]);
            (Term::of_step(&step.text)[1].key(), rarity)
        });
        let unseen = terms(&|place, _, counts| {
            f32::from(in_features.frequencies[place] == 0) * all(counts).min(1.0)
        });
        let lacks = evidence.reach.lacks().map(|(_, name, _)| (hash(name), 2.0));
        let reached = evidence
            .candidates
            .iter()
            .zip(&evidence.rows)
            .filter(|(it, _)| it.is_application);
        Self {
            words: terms(&|place, term, counts| {
                f32::from(!term.is_pair()) * all(counts) * (in_features.rarity[place] + 0.5)
            }),
            phrases: [Part::All, Part::New, Part::Title].map(|part| {
                terms(&|place, _, counts| counts[part as usize] * in_features.rarity[place])
            }),
            subjects: terms(&|place, _, counts| {
                f32::from(in_paths.frequencies[place] > 0) * all(counts) * in_features.rarity[place]
            }),
            novelties: unseen.entries.into_iter().chain(lacks).collect(),
            features: scenarios()
                .map(|it| {
                    (
                        hash(if it.path.ends_with(".feature") && it.group.is_empty() {
                            &it.path
                        } else {
                            &it.group
                        }),
                        1.0,
                    )
                })
                .collect(),
            scenarios: scenarios()
                .map(|it| (hash(&format!("{}\n{}", it.group, it.name)), 1.0))
                .collect(),
            steps: steps.collect(),
            reach: reached
                .map(|(it, row)| {
                    (
                        key(&it.path),
                        row[Signal::FlowRare].sqrt()
                            * (row[Signal::NearCommon] == 0.0) as u8 as f32,
                    )
                })
                .collect(),
            new_steps: evidence
                .rows
                .first()
                .map_or(0.0, |row| row[Signal::NewSteps]),
            overlap_rates: ground.past.overlap_rates,
        }
    }
}

impl Profile {
    pub fn new<'a>(
        wording: Wording,
        scope: Scope,
        files: impl Iterator<Item = (&'a str, f32)>,
    ) -> Self {
        let files: Vector = files
            .filter(|it| it.1 >= LEAST_PROBABILITY)
            .map(|(path, chance)| (key(path), chance))
            .collect();
        let likeliest = files
            .entries
            .iter()
            .map(|&(key, chance)| (key, chance * chance))
            .collect();
        Self {
            size: files.entries.iter().map(|it| it.1).sum(),
            wording,
            files,
            likeliest,
            scope,
        }
    }

    /// The chance that both tasks change some file, and whether that is enough to call it likely.
    pub fn overlap(&self, other: &Self, model: &Pairs) -> (f32, bool) {
        let model = &model.overlap[self.scope as usize];
        let probability = model.probability(&self.signals(other));
        (probability, probability >= model.threshold)
    }

    /// What the model of pairs reads. The order of the two tasks makes no difference, and each value
    /// that grows makes an overlap likelier.
    pub fn signals(&self, other: &Self) -> [f32; PAIR_SIGNALS] {
        let (a, b) = (&self.wording, &other.wording);
        let (mut expected, mut likeliest) = (0.0, 0.0_f32);
        self.files.shared(&other.files, |product| {
            (expected, likeliest) = (expected + product, likeliest.max(product))
        });
        let rate =
            (a.overlap_rates[self.scope as usize] + b.overlap_rates[self.scope as usize]) / 2.0;
        let words = a.words.cosine(&b.words);
        [
            (expected + 0.02).ln(),
            likeliest.sqrt(),
            self.files.cosine(&other.files),
            self.likeliest.cosine(&other.likeliest),
            self.size.min(other.size).ln_1p(),
            self.size.max(other.size).ln_1p(),
            words,
            words.sqrt(),
            a.phrases[0].cosine(&b.phrases[0]).sqrt(),
            a.phrases[1].cosine(&b.phrases[1]).sqrt(),
            a.phrases[2].cosine(&b.phrases[2]).sqrt(),
            a.subjects.cosine(&b.subjects),
            a.novelties.dot(&b.novelties).ln_1p(),
            a.features.cosine(&b.features),
            f32::from(a.features.dot(&b.features) > 0.0),
            a.scenarios.cosine(&b.scenarios).sqrt(),
            a.steps.cosine(&b.steps),
            a.reach.cosine(&b.reach),
            a.new_steps.min(b.new_steps).ln_1p(),
            (rate / (1.0 - rate)).ln(),
        ]
    }
}

pub fn key(path: &str) -> u64 {
    xxh3_64(path.as_bytes())
}
