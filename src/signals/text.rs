//! The task's words against paths, identifiers and view text.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    Candidate, Row, Signal, Survey,
    survey::{path_words, subject},
};
use crate::{
    code::Code,
    facts::{
        Content, gherkin,
        ruby::{Expr, Role},
    },
    layout::{self, Area},
    rails::{App, FileId, KeyUse, Showing},
    task::Task,
    words::{self, Bag, Term},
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
        let scenarios = || task.scenarios.iter().chain(&task.removed);
        for scenario in scenarios().unique_by(|it| (&it.path, &it.feature_name)) {
            query.add(&[Part::Title, Part::All], &scenario.feature_name, 2.0);
            // Gherkin that is in no file has the task's name for a path.
            if let Some(path) = scenario.path.strip_suffix(".feature") {
                query.add(
                    &[Part::Title, Part::All],
                    path.rsplit_once("features/").map_or(path, |(_, inner)| inner),
                    2.0,
                );
            }
        }
        for scenario in scenarios() {
            query.add(
                if scenario.is_added {
                    &[Part::Title, Part::All, Part::New]
                } else {
                    &[Part::Title, Part::All]
                },
                &scenario.name,
                1.0,
            );
        }
        let steps = task
            .scenarios
            .iter()
            .flat_map(|it| &it.steps)
            .sorted_by_key(|it| !it.is_new)
            .unique_by(|it| (&it.gherkin.text, &it.gherkin.table));
        for step in steps {
            query.add_step(if step.is_new { &[Part::New, Part::All] } else { &[Part::All] }, &step.gherkin);
        }
        let dropped = task
            .scenarios
            .iter()
            .flat_map(|it| &it.dropped)
            .chain(task.removed.iter().flat_map(|it| &it.steps).map(|it| &it.gherkin));
        dropped.unique_by(|it| &it.text).for_each(|step| query.add_step(&[Part::Dropped, Part::All], step));
        // The wording of a changed definition stands in for the scenarios that use it.
        let patterns = task.definitions.iter().filter_map(|(path, line)| {
            let bodies = &app.files[app.files.find(path)?].facts.ruby()?.bodies;
            match &bodies.iter().find(|it| it.lines.start() == line && it.role != Role::Scope)?.role {
                Role::Step { pattern: Expr::Regex(regex) } => regex.parts.first()?.text(),
                Role::Step { pattern } => pattern.text(),
                Role::Method { name, .. } => Some(name.as_str()),
                _ => None,
            }
        });
        patterns.for_each(|pattern| query.add(&[Part::New, Part::All], pattern, 0.7));
        for line in &task.test_lines {
            query.add(&[Part::Code], line, 1.0);
            query.quotes.extend(words::quoted(line).map(|text| (Part::Code, text.to_owned())));
        }
        for (index, line) in task.text.iter().flat_map(|text| text.lines()).enumerate() {
            query.add(
                if index == 0 { &[Part::Title, Part::New, Part::All] } else { &[Part::New, Part::All] },
                line,
                1.0,
            );
            query.quotes.extend(words::quoted(line).map(|text| (Part::New, text.to_owned())));
        }
        for (_, counts) in &mut query.terms {
            *counts = counts.map(f32::ln_1p);
        }
        query.discount(app, Area::Feature, &[Part::New, Part::Dropped]);
        query.discount(app, Area::Steps, &[Part::Code]);
        let mut taken = [0; PARTS];
        let quotes = query.quotes.into_iter().unique_by(|(part, text)| (*part as usize, text.to_lowercase()));
        query.quotes = quotes
            .filter(|(part, text)| {
                !words::phrase(text).is_empty() && {
                    taken[*part as usize] += 1;
                    taken[*part as usize] <= MOST_QUOTES
                }
            })
            .collect();
        query
    }

    /// Words that most tests have, such as "follow" and "page", say little even where the code seldom has them.
    fn discount(&mut self, app: &App, area: Area, parts: &[Part]) {
        let tests = app.files.iter().filter(|(_, file)| file.area == area).map(|(_, file)| &file.facts.words);
        let total = tests.clone().count() as f32 + 4.0;
        for (count, (_, weights)) in self.search(tests).frequencies.into_iter().zip(&mut self.terms) {
            parts.iter().for_each(|&part| weights[part as usize] /= 1.0 + 6.0 * count as f32 / total);
        }
    }

    fn add_step(&mut self, parts: &[Part], step: &gherkin::Step) {
        let cells = step.table.iter().flatten().map(|cell| cell.as_str());
        // Words on either side of a quotation mark are not neighbours.
        step.text.split('"').for_each(|text| self.add(parts, text, 1.0));
        cells
            .clone()
            .chain(step.doc_string.iter().flat_map(|it| it.lines()))
            .for_each(|text| self.add(parts, text, 0.3));
        self.quotes
            .extend(words::quoted(&step.text).chain(cells.take(8)).map(|text| (parts[0], text.to_owned())));
    }

    fn add(&mut self, parts: &[Part], line: &str, weight: f32) {
        for term in words::terms(line) {
            let place = *self.places.entry(term).or_insert(self.terms.len());
            if place == self.terms.len() {
                self.terms.push((term, Scores::default()));
            }
            parts.iter().for_each(|&part| self.terms[place].1[part as usize] += weight);
        }
        self.lines.push(line.to_owned());
    }

    pub fn terms(&self) -> &[(Term, Scores)] {
        &self.terms
    }

    /// BM25 of each document for each part, over the most that a document could score.
    pub fn search<'a>(&self, documents: impl Iterator<Item = &'a Bag>) -> Search {
        let mut postings = Vec::new();
        let mut lengths = Vec::new();
        let mut frequencies = vec![0_u32; self.terms.len()];
        for (document, bag) in documents.enumerate() {
            lengths.push(bag.iter().len() as f32);
            for (place, count) in
                bag.iter().filter_map(|(term, count)| Some((*self.places.get(&term)?, count)))
            {
                frequencies[place] += 1;
                postings.push((document, place, count as f32));
            }
        }
        let total = lengths.iter().filter(|&&length| length > 0.0).count() as f32;
        let usual_length = lengths.iter().sum::<f32>() / total.max(1.0);
        let rarity =
            frequencies.iter().map(|&count| ((total + 1.0) / (count as f32 + 0.5)).ln()).collect_vec();
        let mut norms = Scores::default();
        for (place, (_, weights)) in
            self.terms.iter().enumerate().filter(|(place, _)| frequencies[*place] > 0)
        {
            (0..PARTS).for_each(|part| norms[part] += (weights[part] * rarity[place]).powi(2));
        }
        let norms = norms.map(|norm| norm.sqrt() + 3.0);
        let mut search = Search {
            scores: vec![Scores::default(); lengths.len()],
            rarest: vec![0.0; lengths.len()],
            pairs: vec![0.0; lengths.len()],
            frequencies,
            rarity,
        };
        for (document, place, count) in postings {
            let (term, weights) = &self.terms[place];
            let strength = search.rarity[place] * count * 2.2
                / (count + 1.2 * (0.4 + 0.6 * lengths[document] / usual_length));
            (0..PARTS)
                .for_each(|part| search.scores[document][part] += weights[part] * strength / norms[part]);
            if term.is_pair() && weights[Part::New as usize] + weights[Part::Code as usize] > 0.0 {
                search.rarest[document] = search.rarest[document].max(1.0 / search.frequencies[place] as f32);
            }
            if term.is_pair() {
                search.pairs[document] += (0..PARTS).map(|part| weights[part] / norms[part]).sum::<f32>()
                    * search.rarity[place]
                    * count.sqrt();
            }
        }
        search
    }

    pub fn fill(&self, app: &App, survey: &Survey, new: &[Candidate], rows: &mut [Row]) {
        use Signal::*;
        let new_paths = new.iter().map(|it| path_words(&app.layout, &it.path)).collect_vec();
        let empty = Bag::default();
        let bags = |pick: fn(&crate::facts::Facts) -> &Bag, is_feature: bool| {
            let empty = &empty;
            app.files.iter().map(move |(_, file)| {
                if file.facts.feature().is_some() == is_feature { pick(&file.facts) } else { empty }
            })
        };
        let paths = self.search(survey.paths.iter().chain(&new_paths));
        let (code, features) =
            (self.search(bags(|facts| &facts.words, false)), self.search(bags(|facts| &facts.words, true)));
        let names = self.search(bags(|facts| &facts.names, false));
        let columns: [(&Search, &[Signal]); 4] = [
            (&paths, &[PathNew, PathAll, PathTitle, PathCode]),
            (&code, &[WordsNew, WordsAll, WordsTitle, WordsCode, WordsDropped]),
            (&features, &[WordsNew, WordsAll, WordsTitle, WordsCode, WordsDropped]),
            (&names, &[NamesNew, NamesAll, NamesTitle, NamesCode]),
        ];
        for (search, signals) in columns {
            for (row, scores) in rows.iter_mut().zip(&search.scores) {
                signals.iter().zip(scores).for_each(|(&signal, score)| row[signal] += score);
            }
        }
        for (row, (rarest, pairs)) in rows.iter_mut().zip(code.rarest.iter().zip(&code.pairs)) {
            (row[RarestNew], row[WordPairs]) = (*rarest, *pairs);
        }
        self.translate(app, rows);

        let all_paths = app.files.iter().map(|(_, file)| &file.path).chain(new.iter().map(|it| &it.path));
        for ((row, path), _) in rows
            .iter_mut()
            .zip(all_paths)
            .zip(&paths.scores)
            .filter(|(_, scores)| scores.iter().any(|&it| it > 0.0))
        {
            let folder = layout::file_name(layout::folder(path).trim_end_matches('/'));
            for (text, anywhere, in_title) in
                [(subject(path), NameCovered, NameInTitle), (folder, FolderCovered, FolderInTitle)]
            {
                (row[anywhere], row[in_title]) = self.coverage(text);
            }
        }
    }

    /// A translated view has keys where others have words, so the best entries of the locale speak for the files that use them.
    fn translate(&self, app: &App, rows: &mut [Row]) {
        const MOST_ENTRIES: usize = 12;
        let locales = app.files.iter().filter_map(|(id, file)| match &file.facts.content {
            Content::Locale(locale, texts) => Some(locale.entries.iter().zip(texts).map(move |it| (id, it))),
            _ => None,
        });
        let entries = locales.flatten().collect_vec();
        let search = self.search(entries.iter().map(|(_, (_, words))| *words));
        let score = |it: &Scores| {
            it[Part::New as usize]
                + it[Part::Dropped as usize]
                + 0.5 * (it[Part::Title as usize] + it[Part::Code as usize])
        };
        let scored = entries.iter().zip(search.scores.iter().map(score)).filter(|it| it.1 > 0.0);
        for (&(locale, (entry, _)), score) in scored.k_largest_by(MOST_ENTRIES, |a, b| a.1.total_cmp(&b.1)) {
            let key = KeyUse::of(&entry.key);
            let users = app
                .files
                .iter()
                .filter(|(_, file)| file.is_application && key.is_in(file))
                .map(|(id, _)| id)
                .collect_vec();
            for (file, share) in users.iter().map(|&it| (it, users.len() as f32)).chain([(locale, 1.0)]) {
                let value = &mut rows[file.index()][Signal::WordsTranslated];
                *value = value.hypot(score / share.sqrt());
            }
        }
    }

    /// Looks for each quoted text, and returns its place in `quotes` with the files that have it.
    pub fn find_quotes(&self, code: &Code, rows: &mut [Row]) -> Vec<(usize, Vec<FileId>)> {
        use Signal::*;
        let mut found = Vec::new();
        for (index, (part, text)) in self.quotes.iter().enumerate() {
            let Showing { files, locales } = &*code.showing(text);
            let signal = [QuotesNew, QuotesAll, QuotesAll, QuotesCode, QuotesDropped][*part as usize];
            for group in [files, locales] {
                let worth = (words::phrase(text).len() as f32).sqrt().min(2.0) / group.len() as f32;
                for file in group {
                    rows[file.index()][signal] += worth;
                    rows[file.index()][QuotesAll] += if signal == QuotesAll { 0.0 } else { worth };
                }
                found.push((index, group.clone()));
            }
        }
        found
    }

    /// The share of the terms of `name` that the task has anywhere, and in its titles.
    fn coverage(&self, name: &str) -> (f32, f32) {
        let weights = words::terms(name)
            .map(|term| self.places.get(&term).map(|&place| self.terms[place].1))
            .collect_vec();
        let share = |count: usize| count as f32 / (weights.len() as f32 + 0.5);
        (
            share(weights.iter().flatten().count()),
            share(weights.iter().flatten().filter(|it| it[Part::Title as usize] > 0.0).count()),
        )
    }

    /// The task's words as written, those that say most about it first.
    pub fn telling_words(&self, app: &App) -> Vec<(Term, String)> {
        let rarity = self.search(app.files.iter().map(|(_, file)| &file.facts.words)).rarity;
        let written = self.lines.iter().flat_map(|line| words::split(line)).filter(|word| word.len() > 2);
        let written = written
            .filter_map(|word| Some((words::term(word)?, word.to_lowercase())))
            .unique_by(|(term, _)| *term);
        let worth =
            |term: &Term| self.terms[self.places[term]].1.iter().sum::<f32>() * rarity[self.places[term]];
        written.sorted_by(|a, b| worth(&b.0).total_cmp(&worth(&a.0))).collect()
    }
}

pub struct Search {
    /// One for each document.
    pub scores: Vec<Scores>,
    rarest: Vec<f32>,
    pairs: Vec<f32>,
    /// For each term of the query, how many documents have it, and its inverse document frequency.
    pub frequencies: Vec<u32>,
    pub rarity: Vec<f32>,
}
