//! A task's words, weighed for searching.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    rails::{App, layout::Area},
    syntax::{
        ruby::{Expr, Role},
        words::{self, Term},
    },
    task::Task,
};

/// Each kind of quoted text is looked for at most this many times.
const MOST_QUOTES: usize = 60;

/// The parts of a task's text, which are scored apart.
#[derive(Clone, Copy)]
pub enum Part {
    /// New steps, and the names of added scenarios.
    New,
    All,
    /// The names of features, their files and scenarios.
    Title,
    /// Changed lines of step definitions.
    Code,
    /// Steps that the task takes out.
    Dropped,
}

pub const PARTS: usize = 5;

/// A value for each [`Part`].
pub type Scores = [f32; PARTS];

#[derive(Default)]
pub struct Query {
    places: FxHashMap<Term, usize>,
    /// In the order first met, so that sums do not depend on hashing.
    terms: Vec<(Term, Scores)>,
    /// Texts that the tests expect on a page, or type into it.
    pub quotes: Vec<(Part, String)>,
    /// Every line read, to show a user the words that matched.
    lines: Vec<String>,
}

impl Query {
    pub fn of(task: &Task, app: &App) -> Self {
        let mut query = Self::default();
        query.add_titles(task);
        query.add_steps(task);
        query.add_test_code(task, app);
        for (index, line) in task.text.iter().flat_map(|text| text.lines()).enumerate() {
            let parts: &[_] = if index == 0 {
                &[Part::Title, Part::New, Part::All]
            } else {
                &[Part::New, Part::All]
            };
            query.add(parts, line, 1.0);
            query
                .quotes
                .extend(words::quoted(line).map(|text| (Part::New, text.to_owned())));
        }
        for (_, counts) in &mut query.terms {
            *counts = counts.map(f32::ln_1p);
        }
        query.discount(app, Area::Feature, &[Part::New, Part::Dropped]);
        query.discount(app, Area::Steps, &[Part::Code]);

        let (mut seen, mut taken) = (FxHashSet::default(), [0; PARTS]);
        query.quotes.retain(|(part, text)| {
            let is_useful = seen.insert((*part as usize, text.to_lowercase()))
                && !words::phrase(text).is_empty();
            taken[*part as usize] += usize::from(is_useful);
            is_useful && taken[*part as usize] <= MOST_QUOTES
        });
        query
    }

    fn add_titles(&mut self, task: &Task) {
        const TITLE: &[Part] = &[Part::Title, Part::All];
        let scenarios = task.tests.iter().chain(&task.removed_tests);
        for scenario in scenarios.clone().unique_by(|it| (&it.path, &it.group)) {
            self.add(TITLE, &scenario.group, 2.0);
            // Gherkin that is in no file has the task's name for a path.
            if let Some(path) = scenario.path.strip_suffix(".feature") {
                self.add(
                    TITLE,
                    path.rsplit_once("features/")
                        .map_or(path, |(_, inner)| inner),
                    2.0,
                );
            }
        }
        for scenario in scenarios {
            let parts = if scenario.is_added {
                &[Part::Title, Part::All, Part::New]
            } else {
                TITLE
            };
            self.add(parts, &scenario.name, 1.0);
        }
    }

    fn add_steps(&mut self, task: &Task) {
        let steps = task
            .tests
            .iter()
            .flat_map(|it| &it.steps)
            .sorted_by_key(|it| !it.is_new);
        for step in steps.unique_by(|it| (&it.text, &it.cells)) {
            self.add_step(
                if step.is_new {
                    &[Part::New, Part::All]
                } else {
                    &[Part::All]
                },
                step,
            );
        }
        let removed = task.removed_tests.iter().flat_map(|it| &it.steps);
        for step in task
            .tests
            .iter()
            .flat_map(|it| &it.dropped_steps)
            .chain(removed)
            .unique_by(|it| &it.text)
        {
            self.add_step(&[Part::Dropped, Part::All], step);
        }
    }

    fn add_test_code(&mut self, task: &Task, app: &App) {
        // The wording of a changed definition stands in for the scenarios that use it.
        let bodies = task
            .definitions
            .iter()
            .filter_map(|it| app.files.declared_at(&it.path, it.line));
        let wordings = bodies.filter_map(|body| match &app.files.body(body).role {
            Role::Step {
                pattern: Expr::Regex(regex),
            } => regex.parts.first()?.text(),
            Role::Step { pattern } => pattern.text(),
            Role::Method { name, .. } => Some(name.as_str()),
            _ => None,
        });
        wordings.for_each(|wording| self.add(&[Part::New, Part::All], wording, 0.7));
        for line in &task.test_lines {
            self.add(&[Part::Code], line, 1.0);
            self.quotes
                .extend(words::quoted(line).map(|text| (Part::Code, text.to_owned())));
        }
    }

    /// Words that most tests have, such as "follow" and "page", say little even where the code seldom has them.
    fn discount(&mut self, app: &App, area: Area, parts: &[Part]) {
        let tests = app
            .files
            .iter()
            .filter(|(_, file)| file.area == area)
            .map(|(_, file)| &file.facts.words);
        let total = tests.clone().count() as f32 + 4.0;
        for (count, (_, weights)) in self
            .search(tests)
            .frequencies
            .into_iter()
            .zip(&mut self.terms)
        {
            parts
                .iter()
                .for_each(|&part| weights[part as usize] /= 1.0 + 6.0 * count as f32 / total);
        }
    }

    fn add_step(&mut self, parts: &[Part], step: &crate::task::Step) {
        let cells = step.cells.iter().map(|cell| cell.as_str());
        // Words on either side of a quotation mark are not neighbours.
        step.text
            .split('"')
            .for_each(|text| self.add(parts, text, 1.0));
        cells
            .clone()
            .chain(step.attachment.iter().flat_map(|it| it.lines()))
            .for_each(|text| self.add(parts, text, 0.3));
        self.quotes.extend(
            words::quoted(&step.text)
                .chain(cells.take(8))
                .map(|text| (parts[0], text.to_owned())),
        );
    }

    fn add(&mut self, parts: &[Part], line: &str, weight: f32) {
        for term in words::terms(line) {
            let place = *self.places.entry(term).or_insert(self.terms.len());
            if place == self.terms.len() {
                self.terms.push((term, Scores::default()));
            }
            parts
                .iter()
                .for_each(|&part| self.terms[place].1[part as usize] += weight);
        }
        self.lines.push(line.to_owned());
    }

    pub fn terms(&self) -> &[(Term, Scores)] {
        &self.terms
    }

    /// The place of `term` among [`Self::terms`].
    pub(super) fn place(&self, term: Term) -> Option<usize> {
        self.places.get(&term).copied()
    }

    /// The share of the terms of `name` that the task has anywhere, and in its titles.
    pub(super) fn coverage(&self, name: &str) -> (f32, f32) {
        let weights = words::terms(name)
            .map(|term| self.places.get(&term).map(|&place| self.terms[place].1))
            .collect_vec();
        let share = |count: usize| count as f32 / (weights.len() as f32 + 0.5);
        (
            share(weights.iter().flatten().count()),
            share(
                weights
                    .iter()
                    .flatten()
                    .filter(|it| it[Part::Title as usize] > 0.0)
                    .count(),
            ),
        )
    }

    /// The task's words as written, those that say most about it first.
    pub fn telling_words(&self, app: &App) -> Vec<(Term, String)> {
        let rarity = self
            .search(app.files.iter().map(|(_, file)| &file.facts.words))
            .rarity;
        let written = self
            .lines
            .iter()
            .flat_map(|line| words::split(line))
            .filter(|word| word.len() > 2);
        let written = written
            .filter_map(|word| Some((words::term(word)?, word.to_lowercase())))
            .unique_by(|(term, _)| *term);
        let worth = |term: &Term| {
            self.terms[self.places[term]].1.iter().sum::<f32>() * rarity[self.places[term]]
        };
        written
            .sorted_by(|a, b| worth(&b.0).total_cmp(&worth(&a.0)))
            .collect()
    }
}
