//! Where an application shows a text, in its own words or through a locale key.

use itertools::Itertools;

use super::{App, File, FileId, translations::PLURAL_FORMS, view_name};
use crate::{
    rails::layout::Area,
    syntax::{
        Content,
        words::{self, Term},
    },
};

pub struct TextOccurrences {
    /// The application's files that have it, in their own words or through a locale key.
    pub files: Vec<FileId>,
    pub locales: Vec<FileId>,
}

impl TextOccurrences {
    pub fn groups(&self) -> [&[FileId]; 2] {
        [&self.files, &self.locales]
    }
}

impl App {
    pub fn occurrences(&self, text: &str) -> TextOccurrences {
        const MOST_KEYS: usize = 12;
        let phrase = words::phrase(text);
        let mut keys = Vec::new();
        for (id, file) in self.files.iter().filter(|(_, file)| {
            matches!(file.facts.content, Content::Locale(..)) && file.facts.words.has_all(&phrase)
        }) {
            let Content::Locale(locale, texts) = &file.facts.content else {
                continue;
            };
            let entries = locale
                .entries
                .iter()
                .zip(texts)
                .filter(|(_, words)| words.has_all(&phrase));
            keys.extend(
                entries.map(|(entry, _)| (!entry.text.eq_ignore_ascii_case(text), id, &entry.key)),
            );
        }
        // Where some entry is exactly the text, those that only contain it are not meant.
        let keys = keys.into_iter().min_set_by_key(|(is_part, ..)| *is_part);
        let keys = if keys.len() > MOST_KEYS {
            &[]
        } else {
            &keys[..]
        };
        let all_keys = keys
            .iter()
            .flat_map(|(_, _, key)| self.translations.synonyms(key));
        let uses = all_keys.map(|key| KeyUse::of(&key)).collect_vec();
        let shows = |file: &File| {
            file.facts.words.has_all(&phrase) || uses.iter().any(|key_use| key_use.is_in(file))
        };
        let files = self
            .files
            .iter()
            .filter(|(_, file)| (file.is_product() || file.area == Area::View) && shows(file));
        TextOccurrences {
            files: files.map(|(id, _)| id).collect(),
            locales: keys.iter().map(|(_, id, _)| *id).dedup().collect(),
        }
    }
}

/// The signs that a file uses a locale key, in full or lazily as `t(".key")`.
pub struct KeyUse {
    whole: Vec<Term>,
    last: Vec<Term>,
    view: String,
}

impl KeyUse {
    pub fn of(key: &str) -> Self {
        // Code names a plural key without its last part.
        let key = match key.rsplit_once('.') {
            Some((stem, form)) if PLURAL_FORMS.contains(&form) => stem,
            _ => key,
        };
        let (view, last) = key.rsplit_once('.').unwrap_or(("", key));
        Self {
            whole: words::phrase(key),
            last: words::phrase(last),
            view: view.replace('.', "/"),
        }
    }

    pub fn is_in(&self, file: &File) -> bool {
        let owns = || {
            view_name(&file.path)
                .is_some_and(|view| self.view.starts_with(&view.replace("/_", "/")))
        };
        file.facts.words.has_all(&self.last) && (file.facts.words.has_all(&self.whole) || owns())
    }
}
