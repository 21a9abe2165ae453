//! The task's words against identifiers, view text, quoted texts and paths.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    Candidate, Row, Signal, Survey,
    query::{Part, Query, Scores},
    search::Search,
    survey::{path_words, subject},
};
use crate::{
    rails::{App, FileId, KeyUse, Showing, code::Code, layout},
    syntax::{
        Content, Facts,
        words::{self, Bag},
    },
};

/// Where the files of a snapshot have a task's words.
pub struct Texts {
    code: Search,
    features: Search,
    /// Specs and scripts.
    others: Search,
    names: Search,
    /// The files that use a locale entry with those words, each with the entry's score.
    translated: Vec<(FileId, f32)>,
    /// One for each of the query's quotes.
    pub quotes: Vec<Arc<Showing>>,
}

impl Texts {
    pub fn search(query: &Query, code: &Code) -> Self {
        let (app, empty) = (&*code.app, Bag::default());
        let search = |pick: fn(&Facts) -> &Bag, is_wanted: fn(&Content) -> bool| {
            let facts = app.files.iter().map(|(_, file)| &*file.facts);
            query.search(facts.map(|it| {
                if is_wanted(&it.content) {
                    pick(it)
                } else {
                    &empty
                }
            }))
        };
        let is_code = |it: &Content| matches!(it, Content::Ruby(_) | Content::Locale(..));
        Self {
            code: search(|facts| &facts.words, is_code),
            features: search(|facts| &facts.words, |it| matches!(it, Content::Feature(_))),
            others: search(|facts| &facts.words, |it| matches!(it, Content::Text)),
            names: search(|facts| &facts.names, is_code),
            translated: translated(query, app),
            quotes: query
                .quotes
                .iter()
                .map(|(_, text)| code.showing(text))
                .collect(),
        }
    }

    pub fn fill(&self, query: &Query, survey: &Survey, rows: &mut [Row]) {
        use Signal::*;
        for search in [&self.code, &self.features, &self.others] {
            add(
                rows,
                search,
                &[WordsNew, WordsAll, WordsTitle, WordsCode, WordsDropped],
            );
        }
        add(
            rows,
            &self.names,
            &[NamesNew, NamesAll, NamesTitle, NamesCode],
        );
        for (row, (rarest, pairs)) in rows
            .iter_mut()
            .zip(self.code.rarest.iter().zip(&self.code.pairs))
        {
            (row[RarestNew], row[WordPairs]) = (*rarest, *pairs);
        }
        // A spec says in plain words what its file does.
        let specs = survey
            .kin
            .iter()
            .zip(&self.others.scores)
            .filter(|(_, scores)| scores.iter().any(|&it| it > 0.0));
        let by_twin: FxHashMap<_, _> = specs.map(|(kin, scores)| (kin.twin, scores)).collect();
        for (row, kin) in rows.iter_mut().zip(&survey.kin) {
            if let Some([new, all, title, code, _]) = by_twin.get(&kin.twin) {
                (row[SpecWordsNew], row[SpecWordsAll]) = (new + title + code, *all);
            }
        }
        for (file, score) in &self.translated {
            let value = &mut rows[file.index()][WordsTranslated];
            *value = value.hypot(*score);
        }
        for ((part, text), showing) in query.quotes.iter().zip(&self.quotes) {
            let signal =
                [QuotesNew, QuotesAll, QuotesAll, QuotesCode, QuotesDropped][*part as usize];
            for group in showing.groups() {
                let worth = (words::phrase(text).len() as f32).sqrt().min(2.0) / group.len() as f32;
                for file in group {
                    rows[file.index()][signal] += worth;
                    rows[file.index()][QuotesAll] += if signal == QuotesAll { 0.0 } else { worth };
                }
            }
        }
    }
}

/// Sets the signals of paths. `rows` has the snapshot's files, and then the `new` ones.
pub fn fill_paths(query: &Query, app: &App, survey: &Survey, new: &[Candidate], rows: &mut [Row]) {
    use Signal::*;
    let new_words = new
        .iter()
        .map(|it| path_words(&app.layout, &it.path))
        .collect_vec();
    let search = query.search(survey.paths.iter().chain(&new_words));
    add(rows, &search, &[PathNew, PathAll, PathTitle, PathCode]);

    let paths = app
        .files
        .iter()
        .map(|(_, file)| &file.path)
        .chain(new.iter().map(|it| &it.path));
    for ((row, path), scores) in rows.iter_mut().zip(paths).zip(&search.scores) {
        if scores.iter().any(|&it| it > 0.0) {
            let folder = layout::file_name(layout::folder(path).trim_end_matches('/'));
            (row[NameCovered], row[NameInTitle]) = query.coverage(subject(path));
            (row[FolderCovered], row[FolderInTitle]) = query.coverage(folder);
        }
    }
}

/// `signals` are in the order of [`Part`].
fn add(rows: &mut [Row], search: &Search, signals: &[Signal]) {
    for (row, scores) in rows.iter_mut().zip(&search.scores) {
        signals
            .iter()
            .zip(scores)
            .for_each(|(&signal, score)| row[signal] += score);
    }
}

/// A translated view has keys where others have words, so the best entries of the locale speak for the
/// files that use them.
fn translated(query: &Query, app: &App) -> Vec<(FileId, f32)> {
    const MOST_ENTRIES: usize = 12;
    let locales = app
        .files
        .iter()
        .filter_map(|(id, file)| match &file.facts.content {
            Content::Locale(locale, texts) => {
                Some(locale.entries.iter().zip(texts).map(move |it| (id, it)))
            }
            _ => None,
        });
    let entries = locales.flatten().collect_vec();
    let search = query.search(entries.iter().map(|(_, (_, words))| *words));
    let score = |it: &Scores| {
        it[Part::New as usize]
            + it[Part::Dropped as usize]
            + 0.5 * (it[Part::Title as usize] + it[Part::Code as usize])
    };
    let scored = entries
        .iter()
        .zip(search.scores.iter().map(score))
        .filter(|it| it.1 > 0.0);
    let mut found = Vec::new();
    for (&(locale, (entry, _)), score) in
        scored.k_largest_by(MOST_ENTRIES, |a, b| a.1.total_cmp(&b.1))
    {
        let key = KeyUse::of(&entry.key);
        let users = app
            .files
            .iter()
            .filter(|(_, file)| file.is_application && key.is_in(file))
            .collect_vec();
        found.extend(
            users
                .iter()
                .map(|&(file, _)| (file, score / (users.len() as f32).sqrt())),
        );
        found.push((locale, score));
    }
    found
}
