//! The task's words against the text of each file, the names that it declares, and quoted texts.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    Columns, FileClass, FileStatistics, OwnFile, Part, Query, Signal, query::ByPart, search::Search,
};
use crate::{
    rails::{App, FileId, KeyUse, TextOccurrences, code::Code, layout::Area},
    syntax::{
        Content, Facts,
        words::{self, Bag, Term},
    },
};

/// How many files of tests with the task's words speak for the files that changed with them.
const MOST_SIMILAR_TESTS: usize = 5;
/// How many locale entries with the task's words speak for the files that use them.
const MOST_LOCALE_ENTRIES: usize = 12;
/// How many of the most edited files have all their identifiers looked for.
const MOST_FILES_OF_NAMES: usize = 8;
/// A name of one word may well be meant as a plain word.
const SINGLE_WORD_NAME_WEIGHT: f32 = 0.3;

pub struct Texts {
    pub columns: Columns,
    /// One for each of the query's quotes.
    pub quotes: Vec<Arc<TextOccurrences>>,
    /// The files of tests whose words are most like the task's, each with a weight.
    pub similar_tests: Vec<(FileId, f32)>,
}

pub fn search(
    query: &Query,
    code: &Code,
    statistics: &FileStatistics,
    own_files: &[OwnFile],
) -> Texts {
    let app = &*code.app;
    // An edited file has the task's words because of the task, so it must not make them look common.
    let mut is_edited = vec![false; app.files.count()];
    for file in own_files
        .iter()
        .filter(|own| own.edit.is_some())
        .filter_map(|own| own.file)
    {
        is_edited[file.index()] = true;
    }
    let empty = Bag::default();
    let search_for = |query: &Query, of_tests: bool, bag: fn(&Facts) -> &Bag| {
        query.search(app.files.iter().map(|(id, file)| {
            let is_test = statistics.paths[id.index()].class == FileClass::Test;
            if is_test == of_tests && !is_edited[id.index()] {
                bag(&file.facts)
            } else {
                &empty
            }
        }))
    };
    let search = |of_tests, bag| search_for(query, of_tests, bag);
    // Tests have a vocabulary of their own, so they are compared only with each other.
    let (in_code, in_tests) = rayon::join(
        || search(false, |facts| &facts.words),
        || search(true, |facts| &facts.words),
    );

    let mut columns = Columns::new(app.files.count());
    add_words(&mut columns, query, &in_code);
    add_words(&mut columns, query, &in_tests);
    add_declared(&mut columns, query, &search(false, |facts| &facts.names));
    let own_texts = own_files
        .iter()
        .filter_map(|own| Some((&app.files[own.file?].facts.words, own.share)));
    let own_names = Query::of_terms(own_texts.take(MOST_FILES_OF_NAMES), Term::is_name);
    if !own_names.terms.is_empty() {
        let mut add = |signal, of_tests, bag| {
            let search = search_for(&own_names, of_tests, bag);
            raise_each(
                &mut columns,
                signal,
                search.scores.iter().map(|scores| scores[Part::All]),
            );
        };
        add(Signal::SharesNames, false, |facts| &facts.words);
        add(Signal::SharesNames, true, |facts| &facts.words);
        add(Signal::DeclaresUsedNames, false, |facts| &facts.names);
    }
    let own_views = own_files.iter().filter(|own| own.traits.area == Area::View);
    let shown = own_views.filter_map(|own| Some((&app.files[own.file?].facts.names, own.share)));
    let shown = Query::of_terms(shown.take(MOST_FILES_OF_NAMES), Term::is_pair);
    if !shown.terms.is_empty() {
        let scores = search_for(&shown, true, |facts| &facts.words).scores;
        columns.set_each(
            Signal::ExpectsShownText,
            scores.iter().map(|scores| scores[Part::All]),
        );
    }
    add_words_of_specs(&mut columns, &in_tests, statistics);
    add_named_by_edited(&mut columns, app, statistics, own_files);
    add_translated(&mut columns, query, app);
    add_lost_names(&mut columns, query, app);
    let is_unknown = |&(index, (term, weights)): &(usize, (&Term, &ByPart))| {
        let is_new = weights.sum(&[Part::Added, Part::New]) > 0.0;
        term.is_name() && is_new && in_code.frequencies[index] + in_tests.frequencies[index] == 0
    };
    columns.set_same(
        Signal::UnknownNames,
        query.terms.iter().enumerate().filter(is_unknown).count() as f32,
    );
    let quotes = query
        .quotes
        .iter()
        .map(|(_, text)| code.occurrences(text))
        .collect_vec();
    add_quotes(&mut columns, query, &quotes);

    let tests = app
        .files
        .iter()
        .map(|(id, _)| (id, in_tests.scores[id.index()][Part::All].powi(3)));
    let similar_tests = tests
        .filter(|&(_, weight)| weight > 0.0)
        .k_largest_by(MOST_SIMILAR_TESTS, |(_, one), (_, other)| {
            one.total_cmp(other)
        })
        .collect();
    Texts {
        columns,
        quotes,
        similar_tests,
    }
}

fn add_words(columns: &mut Columns, query: &Query, search: &Search) {
    use Part::*;
    use Signal::*;
    let rare = query.rare_terms(search);
    let scores = [
        (WordsTicket, Ticket),
        (WordsTitle, Title),
        (WordsNew, New),
        (WordsAdded, Added),
        (WordsRemoved, Removed),
        (WordsAll, All),
    ];
    for (signal, part) in scores {
        raise_each(
            columns,
            signal,
            search.scores.iter().map(|scores| scores[part]),
        );
    }
    let rarest = [
        (RarestTicket, Ticket),
        (RarestTitle, Title),
        (RarestNew, New),
        (RarestNew, Added),
        (RarestRemoved, Removed),
        (RarestEditedName, EditedNames),
        (RarestChangedName, ChangedNames),
    ];
    for (signal, part) in rarest {
        raise_each(columns, signal, rare.iter().map(|terms| terms.rarest[part]));
    }
    let sums = [
        (RareTicket, Ticket),
        (RareNew, New),
        (RareNew, Added),
        (RareRemoved, Removed),
        (RareAll, All),
        (RareEditedNames, EditedNames),
    ];
    for (signal, part) in sums {
        raise_each(columns, signal, rare.iter().map(|terms| terms.sum[part]));
    }
    raise_each(columns, WordPairs, rare.iter().map(|terms| terms.phrases));
    raise_each(
        columns,
        TicketCovered,
        rare.iter().map(|terms| terms.ticket_share),
    );
}

fn add_declared(columns: &mut Columns, query: &Query, search: &Search) {
    use Part::*;
    use Signal::*;
    let scores = [
        (DeclaredTicket, Ticket),
        (DeclaredTitle, Title),
        (DeclaredNew, New),
        (DeclaredNew, Added),
        (DeclaredRemoved, Removed),
        (DeclaredAll, All),
    ];
    for (signal, part) in scores {
        raise_each(
            columns,
            signal,
            search.scores.iter().map(|scores| scores[part]),
        );
    }
    let rare = query.rare_terms(search);
    let rarest = [
        (DeclaresNew, New),
        (DeclaresNew, Added),
        (DeclaresRemoved, Removed),
        (DeclaresTitled, Ticket),
        (DeclaresTitled, Title),
    ];
    for (signal, part) in rarest {
        raise_each(columns, signal, rare.iter().map(|terms| terms.rarest[part]));
    }
}

fn raise_each(columns: &mut Columns, signal: Signal, values: impl Iterator<Item = f32>) {
    for (own, value) in columns.each(signal).iter_mut().zip(values) {
        *own = own.max(value);
    }
}

/// Whatever still uses a method or class that the task has removed or renamed will have to change.
fn add_lost_names(columns: &mut Columns, query: &Query, app: &App) {
    let taken_out = query.terms.iter().filter(|(term, weights)| {
        term.is_name() && weights[Part::ChangedNames] > 0.0 && weights[Part::Removed] > 0.0
    });
    for (&name, _) in taken_out {
        if app
            .files
            .iter()
            .any(|(_, file)| file.facts.names.count(name) > 0 && file.area != Area::View)
        {
            continue;
        }
        let users = app
            .files
            .iter()
            .filter(|(_, file)| file.facts.words.count(name) > 0);
        let users = users.map(|(id, _)| id).collect_vec();
        for file in &users {
            columns.raise(
                Signal::UsesLostName,
                file.index(),
                1.0 / (users.len() as f32).sqrt(),
            );
        }
    }
}

/// A spec says in plain words what its file does.
fn add_words_of_specs(columns: &mut Columns, in_tests: &Search, statistics: &FileStatistics) {
    let specs = statistics
        .paths
        .iter()
        .zip(&in_tests.scores)
        .filter(|(_, scores)| scores[Part::All] > 0.0);
    let by_twin: FxHashMap<_, _> = specs
        .map(|(traits, scores)| (traits.keys.twin, scores))
        .collect();
    for (index, traits) in statistics.paths.iter().enumerate() {
        if let Some(scores) = by_twin.get(&traits.keys.twin) {
            columns.each(Signal::SpecWordsNew)[index] =
                scores.sum(&[Part::Ticket, Part::Title, Part::New, Part::Added]);
            columns.each(Signal::SpecWordsAll)[index] = scores[Part::All];
        }
    }
}

fn add_named_by_edited(
    columns: &mut Columns,
    app: &App,
    statistics: &FileStatistics,
    own_files: &[OwnFile],
) {
    let mut shares: FxHashMap<Term, f32> = FxHashMap::default();
    for own in own_files {
        let terms = own
            .file
            .into_iter()
            .flat_map(|file| app.files[file].facts.words.iter());
        for (term, _) in terms.filter(|(term, _)| !term.is_pair()) {
            *shares.entry(term).or_default() += own.share
                * if term.is_name() {
                    1.0
                } else {
                    SINGLE_WORD_NAME_WEIGHT
                };
        }
    }
    let share = |name: Option<Term>| {
        name.and_then(|name| shares.get(&name))
            .copied()
            .unwrap_or(0.0)
    };
    columns.set_each(
        Signal::NamedByEdited,
        statistics.paths.iter().map(|traits| share(traits.name)),
    );
}

/// A translated view has keys where others have words, so the best entries of the locale speak for
/// the files that use them.
fn add_translated(columns: &mut Columns, query: &Query, app: &App) {
    let locales = app
        .files
        .iter()
        .filter_map(|(id, file)| match &file.facts.content {
            Content::Locale(locale, texts) => Some(
                locale
                    .entries
                    .iter()
                    .zip(texts)
                    .map(move |(entry, text)| (id, entry, text)),
            ),
            _ => None,
        });
    let entries = locales.flatten().collect_vec();
    let search = query.search(entries.iter().map(|&(_, _, text)| text));
    let score = |scores: &ByPart| {
        scores.sum(&[Part::Ticket, Part::New, Part::Removed])
            + 0.5 * scores.sum(&[Part::Title, Part::Added])
    };
    let scored = entries
        .iter()
        .zip(search.scores.iter().map(score))
        .filter(|&(_, score)| score > 0.0);
    let best = scored.k_largest_by(MOST_LOCALE_ENTRIES, |(_, one), (_, other)| {
        one.total_cmp(other)
    });
    let translated = columns.each(Signal::WordsTranslated);
    for (&(locale, entry, _), score) in best {
        let key = KeyUse::of(&entry.key);
        let users = app
            .files
            .iter()
            .filter(|(_, file)| file.is_application && key.is_in(file))
            .collect_vec();
        let shared = users
            .iter()
            .map(|&(file, _)| (file, score / (users.len() as f32).sqrt()));
        for (file, score) in shared.chain([(locale, score)]) {
            translated[file.index()] = translated[file.index()].hypot(score);
        }
    }
}

fn add_quotes(columns: &mut Columns, query: &Query, occurrences: &[Arc<TextOccurrences>]) {
    // A longer text is less likely to be there by chance, up to this many pairs of words.
    const TELLING_LENGTH: usize = 4;
    let mut unknown = 0.0;
    for ((part, text), found) in query.quotes.iter().zip(occurrences) {
        let own_signal = match part {
            Part::Ticket | Part::New | Part::Added => Some(Signal::QuotesNew),
            Part::Removed => Some(Signal::QuotesRemoved),
            _ => None,
        };
        if *part == Part::Added && found.groups().iter().all(|holders| holders.is_empty()) {
            unknown += 1.0;
        }
        let worth = (words::phrase(text).len().min(TELLING_LENGTH) as f32).sqrt();
        for holders in found.groups() {
            for (file, signal) in holders
                .iter()
                .cartesian_product(own_signal.into_iter().chain([Signal::QuotesAll]))
            {
                columns.each(signal)[file.index()] += worth / holders.len() as f32;
            }
        }
    }
    columns.set_same(Signal::UnknownQuotes, unknown);
}
