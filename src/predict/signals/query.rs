//! A task's words, weighed for searching.

use std::ops::{Index, IndexMut};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::paths::PathTraits;
use crate::{
    rails::{
        App,
        layout::{self, Area},
    },
    repo::history::lines_without_trailers,
    syntax::{
        ruby::{Expr, Role},
        words::{self, Term},
    },
    task::{Entry, FileEdit, FileEditKind, Step, Task},
};

/// The quoted texts of each part are looked for at most this many times.
const MOST_QUOTES: usize = 40;
/// Of a step's table, only this many cells count as quoted texts.
const MOST_QUOTED_CELLS: usize = 8;
/// Of a ticket or a message, only this many lines are read.
const MOST_LINES: usize = 200;

/// How much one use of a word counts, by where it stands. An ordinary use counts 1.
const FEATURE_TITLE_WEIGHT: f32 = 2.0;
const DEFINITION_WORDING_WEIGHT: f32 = 0.7;
const DESCRIPTION_WEIGHT: f32 = 0.4;
const DATA_WEIGHT: f32 = 0.3;
const CONTEXT_WEIGHT: f32 = 0.3;
/// In an edit of more lines than this, each line counts for less.
const USUAL_EDIT_LINES: f32 = 30.0;
/// A word that every test has counts this many times less than one that none has.
const COMMON_WORD_DISCOUNT: f32 = 6.0;

/// The parts of a task's words, which are scored apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    /// The ticket, the commit messages and the name of the branch.
    Ticket,
    /// The titles of tests and their groups, and the paths of the task's own files.
    Title,
    /// New steps, and the names of added tests.
    New,
    /// What the edits have more often than before.
    Added,
    /// What the edits have less often than before, and the steps that the task takes out.
    Removed,
    /// All of these, with the unchanged steps and lines around them.
    All,
    /// The names of the edited files, or of what they test.
    EditedNames,
    /// The methods and classes whose definitions the task changed or removed.
    ChangedNames,
}

impl Part {
    pub const COUNT: usize = 8;
}

/// A value for each [`Part`].
#[derive(Clone, Copy, Default)]
pub struct ByPart(pub [f32; Part::COUNT]);

impl Index<Part> for ByPart {
    type Output = f32;

    fn index(&self, part: Part) -> &f32 {
        &self.0[part as usize]
    }
}

impl IndexMut<Part> for ByPart {
    fn index_mut(&mut self, part: Part) -> &mut f32 {
        &mut self.0[part as usize]
    }
}

impl ByPart {
    pub fn sum(&self, parts: &[Part]) -> f32 {
        parts.iter().map(|&part| self[part]).sum()
    }
}

#[derive(Default)]
pub struct Query {
    /// In the order first met, so that sums do not depend on hashing.
    pub terms: IndexMap<Term, ByPart, FxBuildHasher>,
    /// Texts that the task quotes, such as those that its tests expect on a page.
    pub quotes: Vec<(Part, String)>,
    /// Every line read, to show a user the words that matched.
    lines: Vec<String>,
}

impl Query {
    pub fn of(task: &Task, app: &App) -> Self {
        let mut query = Self::default();
        query.add_ticket(task);
        query.add_titles(task);
        query.add_steps(task);
        query.add_definitions(task, app);
        query.add_edits(task, app);
        for weights in query.terms.values_mut() {
            weights.0 = weights.0.map(f32::ln_1p);
        }
        query.discount_words_of_tests(task, app);
        query.keep_useful_quotes();
        query
    }

    /// The terms of `texts` that are `wanted`, each with its text's weight, as [`Part::All`].
    pub(super) fn of_terms<'a>(
        texts: impl Iterator<Item = (&'a words::Bag, f32)>,
        wanted: fn(Term) -> bool,
    ) -> Self {
        let mut query = Self::default();
        for (text, weight) in texts {
            for (term, count) in text.iter().filter(|&(term, _)| wanted(term)) {
                query.add_term(&[Part::All], term, weight * (count as f32).sqrt());
            }
        }
        query
    }

    fn add_ticket(&mut self, task: &Task) {
        for text in task.text.iter().chain(&task.messages).chain(&task.branch) {
            let lines = lines_without_trailers(text).take(MOST_LINES);
            for (index, line) in lines.enumerate() {
                let weight = if index == 0 { 1.0 } else { DESCRIPTION_WEIGHT };
                self.add(&[Part::Ticket, Part::All], line, weight);
                self.add_quotes(Part::Ticket, line);
            }
        }
    }

    fn add_titles(&mut self, task: &Task) {
        const TITLE: &[Part] = &[Part::Title, Part::All];
        for test in task.all_tests().unique_by(|test| (&test.path, &test.group)) {
            let weight = if test.is_scenario() {
                FEATURE_TITLE_WEIGHT
            } else {
                1.0
            };
            self.add(TITLE, &test.group, weight);
        }
        for test in task.all_tests() {
            let is_new = test.is_added
                && test
                    .steps
                    .iter()
                    .all(|step| step.entry != Entry::RemovedCode);
            let parts = if is_new {
                &[Part::Title, Part::All, Part::New]
            } else {
                TITLE
            };
            self.add(parts, &test.name, 1.0);
        }
        let edited = task.edits.iter().map(|edit| &edit.path);
        // Gherkin that is in no file has the task's name for a path.
        let paths = task
            .all_tests()
            .map(|test| &test.path)
            .chain(edited)
            .filter(|path| path.contains('/'));
        for path in paths.unique() {
            let weight = if layout::is_feature(path) {
                FEATURE_TITLE_WEIGHT
            } else {
                1.0
            };
            let terms = PathTraits::of(&task.layout, path).words;
            terms
                .iter()
                .for_each(|(term, _)| self.add_term(TITLE, term, weight));
            self.lines.push(layout::stem(path).to_owned());
        }
    }

    fn add_steps(&mut self, task: &Task) {
        let steps = task
            .tests
            .iter()
            .flat_map(|test| &test.steps)
            .sorted_by_key(|step| !step.is_new);
        for step in steps.unique_by(|step| (&step.text, &step.cells)) {
            self.add_step(
                if step.is_new {
                    &[Part::New, Part::All]
                } else {
                    &[Part::All]
                },
                step,
            );
        }
        let dropped = task.tests.iter().flat_map(|test| &test.dropped_steps);
        let removed = task.removed_tests.iter().flat_map(|test| &test.steps);
        // Where a task has edits, they tell exactly which words are gone.
        let parts: &[Part] = if task.edits.is_empty() {
            &[Part::Removed, Part::All]
        } else {
            &[Part::All]
        };
        for step in dropped.chain(removed).unique_by(|step| &step.text) {
            self.add_step(parts, step);
        }
    }

    fn add_step(&mut self, parts: &[Part], step: &Step) {
        // Words on either side of a quotation mark are not neighbours.
        step.text
            .split('"')
            .for_each(|text| self.add(parts, text, 1.0));
        let cells = step.cells.iter().map(|cell| cell.as_str());
        for data in cells
            .clone()
            .chain(step.attachment.iter().flat_map(|text| text.lines()))
        {
            self.add(parts, data, DATA_WEIGHT);
        }
        self.add_quotes(parts[0], &step.text);
        self.quotes.extend(
            cells
                .take(MOST_QUOTED_CELLS)
                .map(|cell| (parts[0], cell.to_owned())),
        );
    }

    /// The wording of a changed definition stands in for the tests that use it.
    fn add_definitions(&mut self, task: &Task, app: &App) {
        let definitions = task.definitions.iter();
        let bodies = definitions
            .filter_map(|definition| app.files.declared_at(&definition.path, definition.line));
        let wordings = bodies.filter_map(|body| match &app.files.body(body).role {
            Role::Step {
                pattern: Expr::Regex(regex),
            } => regex.parts.first()?.text(),
            Role::Step { pattern } => pattern.text(),
            Role::Method { name, .. } => Some(name.as_str()),
            _ => None,
        });
        for wording in wordings {
            self.add(&[Part::New, Part::All], wording, DEFINITION_WORDING_WEIGHT);
        }
    }

    fn add_edits(&mut self, task: &Task, app: &App) {
        // How much more often each term occurs than before. What only moves comes to nothing.
        let mut balance: IndexMap<Term, (i32, f32), FxBuildHasher> = IndexMap::default();
        let mut quote_balance: IndexMap<&str, i32, FxBuildHasher> = IndexMap::default();
        for edit in &task.edits {
            let weight = (USUAL_EDIT_LINES / edit.size().max(1) as f32)
                .min(1.0)
                .sqrt();
            let added = edit.added.iter().map(|(_, line)| (1, line.as_str()));
            let removed = edit.removed.iter().map(|line| (-1, line.as_str()));
            let name = layout::file_name(layout::stem(&edit.path));
            let own_name = match edit.kind {
                FileEditKind::Added => Some((1, name)),
                FileEditKind::Deleted => Some((-1, name)),
                FileEditKind::Modified => None,
            };
            for (sign, line) in added.chain(removed).chain(own_name) {
                for term in words::terms(line) {
                    self.add_term(&[Part::All], term, weight);
                    let (count, greatest_weight) = balance.entry(term).or_default();
                    *count += sign;
                    *greatest_weight = greatest_weight.max(weight);
                }
                for quote in words::quoted(line) {
                    *quote_balance.entry(quote).or_default() += sign;
                }
                self.lines.push(line.to_owned());
            }
            for line in &edit.context {
                self.add(&[Part::All], line, CONTEXT_WEIGHT * weight);
            }
            if let Some(name) = PathTraits::of(&task.layout, &edit.path).name {
                self.add_term(&[Part::EditedNames], name, 1.0);
            }
            for name in changed_names(edit, app) {
                words::name(name)
                    .into_iter()
                    .for_each(|term| self.add_term(&[Part::ChangedNames], term, 1.0));
                self.lines.push(name.to_owned());
            }
        }
        let part_of = |count: i32| {
            if count > 0 {
                Part::Added
            } else {
                Part::Removed
            }
        };
        for (term, (count, weight)) in balance {
            self.add_term(&[part_of(count)], term, count.abs() as f32 * weight);
        }
        let changed_quotes = quote_balance.into_iter().filter(|&(_, count)| count != 0);
        self.quotes
            .extend(changed_quotes.map(|(quote, count)| (part_of(count), quote.to_owned())));
    }

    /// Words that most tests have, such as "expect" and "page", say little even where the code
    /// seldom has them.
    fn discount_words_of_tests(&mut self, task: &Task, app: &App) {
        const UNSEEN_TESTS: f32 = 4.0;
        let areas: &[Area] = match (task.has_scenarios(), task.has_tests()) {
            (true, _) => &[Area::Feature, Area::Steps],
            (false, true) => &[Area::Test],
            (false, false) => return,
        };
        let mut shares = vec![0.0_f32; self.terms.len()];
        for &area in areas {
            let tests = app
                .files
                .iter()
                .filter(|(_, file)| file.area == area && file.facts.lines > 0);
            let total = tests.clone().count() as f32 + UNSEEN_TESTS;
            let counts = self.frequencies(tests.map(|(_, file)| &file.facts.words));
            for (share, count) in shares.iter_mut().zip(counts) {
                *share = share.max(count as f32 / total);
            }
        }
        for (share, weights) in shares.into_iter().zip(self.terms.values_mut()) {
            for part in [Part::New, Part::Added, Part::Removed] {
                weights[part] /= 1.0 + COMMON_WORD_DISCOUNT * share;
            }
        }
    }

    fn keep_useful_quotes(&mut self) {
        let (mut seen, mut taken) = (FxHashSet::default(), [0; Part::COUNT]);
        self.quotes.retain(|(part, text)| {
            let has_room = taken[*part as usize] < MOST_QUOTES;
            let is_kept = has_room
                && seen.insert((*part, text.to_lowercase()))
                && !words::phrase(text).is_empty();
            taken[*part as usize] += usize::from(is_kept);
            is_kept
        });
    }

    fn add(&mut self, parts: &[Part], line: &str, weight: f32) {
        words::terms(line).for_each(|term| self.add_term(parts, term, weight));
        self.lines.push(line.to_owned());
    }

    fn add_term(&mut self, parts: &[Part], term: Term, weight: f32) {
        let weights = self.terms.entry(term).or_default();
        parts.iter().for_each(|&part| weights[part] += weight);
    }

    fn add_quotes(&mut self, part: Part, line: &str) {
        self.quotes
            .extend(words::quoted(line).map(|text| (part, text.to_owned())));
    }

    /// The share of `terms` that one of `parts` has. A long name that is spelled out counts for
    /// more than a short one.
    pub(super) fn coverage(&self, parts: &[Part], terms: &[Term]) -> f32 {
        let is_covered = |term: &&Term| {
            self.terms
                .get(*term)
                .is_some_and(|weights| weights.sum(parts) > 0.0)
        };
        terms.iter().filter(is_covered).count() as f32 / (terms.len() as f32 + 0.5)
    }

    /// The task's words and identifiers as written, those that say most about it first.
    pub fn telling_terms(&self, app: &App) -> Vec<(Term, String)> {
        let counts = self.frequencies(app.files.iter().map(|(_, file)| &file.facts.words));
        let identifiers = self
            .lines
            .iter()
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let spellings = identifiers.flat_map(|identifier| {
            let whole = words::name(identifier).filter(|term| term.is_name());
            let single =
                words::split(identifier).filter_map(|word| Some((words::term(word)?, word)));
            whole
                .map(|term| (term, identifier))
                .into_iter()
                .chain(single)
        });
        let worth = |term: Term| {
            let (index, _, weights) = self.terms.get_full(&term)?;
            let rarity = ((app.files.count() as f32 + 1.0) / (counts[index] as f32 + 0.5)).ln();
            Some(weights.0.iter().sum::<f32>().sqrt() * rarity * rarity)
        };
        spellings
            .filter(|(_, spelling)| spelling.len() > 2)
            .unique_by(|&(term, _)| term)
            .filter_map(|(term, spelling)| Some((worth(term)?, term, spelling)))
            .sorted_by(|(one, ..), (other, ..)| other.total_cmp(one))
            .map(|(_, term, spelling)| {
                (
                    term,
                    if term.is_name() {
                        spelling.to_owned()
                    } else {
                        spelling.to_lowercase()
                    },
                )
            })
            .collect()
    }
}

/// The names whose definitions an edit to the application removes, rewrites or reaches into.
fn changed_names<'a>(edit: &'a FileEdit, app: &'a App) -> Vec<&'a str> {
    const DECLARING: [&str; 9] = [
        "def",
        "class",
        "module",
        "scope",
        "has_many",
        "has_one",
        "belongs_to",
        "attribute",
        "enum",
    ];
    if !app.layout.is_application(&edit.path) {
        return Vec::new();
    }
    let declared = edit.removed.iter().filter_map(|line| {
        let (keyword, rest) = line.split_once(' ')?;
        let rest = rest.trim_start_matches("self.").trim_start_matches(':');
        let name = rest
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()?;
        DECLARING.contains(&keyword).then_some(name)
    });
    let file = app
        .files
        .find(&edit.path)
        .filter(|_| edit.kind == FileEditKind::Modified);
    let around = edit.added.iter().filter_map(|&(line, _)| {
        match &app.files.body(app.files.body_around(file?, line)?).role {
            Role::Method { name, .. } => Some(name.as_str()),
            _ => None,
        }
    });
    declared.chain(around).unique().collect()
}
