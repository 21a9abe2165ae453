//! The texts of the application's default language, by key, with I18n's rules for finding one.

use std::sync::OnceLock;

use compact_str::format_compact;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    app::component_name,
    files::{FileId, Files},
    layout::Area,
    routes::UNKNOWN,
};
use crate::syntax::{Content, Name, locale::Entry};

/// The keys below one that is looked up with `count:`.
pub const PLURAL_FORMS: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];

/// How many keys one lookup may try, as references lead from one to the next.
const MAX_REFERENCES: usize = 16;

/// How many keys are compared with one that is partly computed, or that has others below it.
const MAX_KEYS_SCANNED: usize = 2_000;

#[derive(Default)]
pub struct Translations {
    /// The file of each key, and the index of its entry there.
    entries: FxHashMap<Name, (FileId, usize)>,
    /// The keys that a key stands for, by a symbol or a YAML alias.
    references: FxHashMap<Name, Vec<Name>>,
    sorted_keys: OnceLock<Vec<Name>>,
}

/// What a key leads to.
pub struct Translation<'a> {
    pub files: Vec<FileId>,
    /// Its text, or each plural form. There is none for a whole section or a computed key.
    pub texts: Vec<&'a str>,
}

impl Translations {
    pub fn index(files: &Files, language: &str) -> Self {
        let mut translations = Self::default();
        for (id, file) in files.iter() {
            let Content::Locale(locale, _) = &file.facts.content else {
                continue;
            };
            // The keys of the file beside a component are that component's own.
            let component = component_name(&file.path).filter(|_| file.area != Area::Locale);
            let scope = component.map(|name| name.to_lowercase().replace('/', "."));
            let full_key = |key: &Name| match &scope {
                Some(scope) => format_compact!("{scope}.{key}"),
                None => key.clone(),
            };
            for (index, entry) in locale
                .entries
                .iter()
                .enumerate()
                .filter(|(_, entry)| !entry.is_symbol)
            {
                let key = full_key(&entry.key);
                if entry.language == language {
                    translations.entries.insert(key, (id, index));
                } else {
                    translations.entries.entry(key).or_insert((id, index));
                }
            }
            for reference in &locale.references {
                let targets = translations.references.entry(full_key(&reference.key));
                targets.or_default().push(full_key(&reference.target));
            }
        }
        translations
    }

    /// Looks up a dotted key, in which [`UNKNOWN`] stands for a computed part.
    pub fn find<'a>(&self, files: &'a Files, key: &str) -> Option<Translation<'a>> {
        let mut keys = vec![Name::from(key)];
        for index in 0..MAX_REFERENCES {
            let key = keys.get(index)?.clone();
            if let Some(translation) = self.texts(files, &key).or_else(|| self.section(&key)) {
                return Some(translation);
            }
            // A reference may stand for the whole key, or for any section that holds it.
            let ends = key
                .match_indices('.')
                .map(|(end, _)| end)
                .chain([key.len()]);
            for (section, rest) in ends.rev().map(|end| key.split_at(end)) {
                let targets = self.references.get(section).into_iter().flatten();
                keys.extend(
                    targets
                        .take(MAX_REFERENCES)
                        .map(|target| format_compact!("{target}{rest}")),
                );
            }
        }
        None
    }

    /// `key`, and the other keys that lead to it through references.
    pub fn synonyms(&self, key: &str) -> Vec<Name> {
        let mut keys = vec![Name::from(key)];
        for index in 0..MAX_REFERENCES {
            let Some(key) = keys.get(index).cloned() else {
                break;
            };
            for (synonym, targets) in &self.references {
                let rests = targets
                    .iter()
                    .filter_map(|target| key.strip_prefix(target.as_str()));
                let rests = rests.filter(|rest| rest.is_empty() || rest.starts_with('.'));
                keys.extend(rests.map(|rest| format_compact!("{synonym}{rest}")));
            }
        }
        keys
    }

    fn texts<'a>(&self, files: &'a Files, key: &str) -> Option<Translation<'a>> {
        let found: Vec<_> = match self.entry(files, key) {
            Some(only) => vec![only],
            None => PLURAL_FORMS
                .iter()
                .filter_map(|form| self.entry(files, &format!("{key}.{form}")))
                .collect(),
        };
        (!found.is_empty()).then(|| Translation {
            files: found.iter().map(|(file, _)| *file).dedup().collect(),
            texts: found.iter().map(|(_, entry)| entry.text.as_str()).collect(),
        })
    }

    fn entry<'a>(&self, files: &'a Files, key: &str) -> Option<(FileId, &'a Entry)> {
        let &(file, index) = self.entries.get(key)?;
        let Content::Locale(locale, _) = &files[file].facts.content else {
            return None;
        };
        Some((file, &locale.entries[index]))
    }

    /// The files of the keys below `key`, or of those that fit its known start and end.
    fn section<'a>(&self, key: &str) -> Option<Translation<'a>> {
        let (start, end) = match key.split_once(UNKNOWN) {
            Some((start, rest)) => (
                start.to_owned(),
                rest.rsplit(UNKNOWN).next().unwrap_or(rest),
            ),
            None => (format!("{key}."), ""),
        };
        let keys = self
            .sorted_keys
            .get_or_init(|| self.entries.keys().cloned().sorted_unstable().collect());
        let first = keys.partition_point(|key| key.as_str() < start.as_str());
        let below = keys[first..]
            .iter()
            .take(MAX_KEYS_SCANNED)
            .take_while(|key| !start.is_empty() && key.starts_with(&start));
        let places = below
            .filter(|key| key.ends_with(end))
            .map(|key| self.entries[key]);
        let files = places.map(|(file, _)| file).unique().collect_vec();
        (!files.is_empty()).then_some(Translation {
            files,
            texts: Vec::new(),
        })
    }
}
