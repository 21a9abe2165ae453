//! Reads the translations in one of Rails's locale files.

use std::sync::LazyLock;

use compact_str::CompactString as Name;
use granit_parser::{Event, Parser, ScalarStyle};
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Problem;

/// Every entry repeats its whole key, so a limit on keys keeps the cost in step with the file.
const LONGEST_KEY: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Locale {
    /// The first top-level key. The entries of any further language are kept too.
    pub language: Name,
    /// In the file's order. A repeated key, and a list, give several entries with one key.
    pub entries: Vec<Entry>,
    pub references: Vec<Reference>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Dotted, without the language.
    pub key: Name,
    pub text: Name,
    pub line: u32,
    pub language: Name,
    /// Whether the text is a symbol such as `:words.save`, which names another key.
    pub is_symbol: bool,
}

/// A key or a section that stands for another, through a symbol or a YAML alias.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub key: Name,
    pub target: Name,
}

/// A collection that is being read.
enum Level {
    Sequence,
    /// With the key whose value comes next, if it has been read.
    Mapping(Option<Name>),
}

/// Aliases are not expanded: their text is listed once, under its anchor, and each is a reference.
pub fn parse(text: &str) -> Locale {
    let locale = read(text);
    if locale.problems.is_empty() {
        return locale;
    }
    let repaired = read(&without_syck_habits(text));
    if repaired.entries.len() > locale.entries.len() {
        repaired
    } else {
        locale
    }
}

/// Syck, the YAML parser of Ruby 1.8, allowed unknown escapes and a bare value that starts with `%{`.
pub(super) fn without_syck_habits(text: &str) -> String {
    static HABIT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?mR)(?<key>^ *[\w-]+: +)(?<bare>%.*)$|\\[0abtnvfre "/\\N_LPxuU]|\\(?<escaped>.)"#,
        )
        .expect("the pattern is valid")
    });
    let repair = |found: &Captures| match (found.name("bare"), found.name("escaped")) {
        (Some(bare), _) => format!("{}'{}'", &found["key"], bare.as_str().replace('\'', "''")),
        (_, Some(escaped)) => escaped.as_str().to_owned(),
        _ => found[0].to_owned(),
    };
    HABIT.replace_all(text, repair).into_owned()
}

fn read(text: &str) -> Locale {
    let mut locale = Locale::default();
    let mut levels = Vec::new();
    let mut anchors = FxHashMap::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = match event {
            Ok(event) => event,
            Err(error) => {
                let message = format!(
                    "{}; correct the YAML, as the rest of the file is not read",
                    error.info()
                );
                locale
                    .problems
                    .push(Problem::new(line_number(error.marker().line()), message));
                break;
            }
        };
        let current_key = || dotted_key(&levels).filter(|key| key.len() <= LONGEST_KEY);
        match &event {
            Event::MappingStart { anchor_id, .. }
            | Event::SequenceStart { anchor_id, .. }
            | Event::Scalar { anchor_id, .. }
                if *anchor_id > 0 =>
            {
                anchors.extend(current_key().map(|key| (*anchor_id, key)));
            }
            Event::Alias { anchor_id, .. } => {
                if let (Some(key), Some(target)) = (current_key(), anchors.get(anchor_id).cloned())
                {
                    locale.references.push(Reference { key, target });
                }
            }
            _ => {}
        }
        match event {
            Event::MappingStart { .. } => levels.push(Level::Mapping(None)),
            Event::SequenceStart { .. } => levels.push(Level::Sequence),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                levels.pop();
                advance(&mut levels, "");
            }
            Event::Alias { .. } | Event::UnresolvedAlias { .. } => advance(&mut levels, ""),
            Event::Scalar { value, style, .. } => {
                let line = line_number(span.start.line());
                if let [Level::Mapping(None)] = levels[..]
                    && locale.language.is_empty()
                {
                    locale.language = without_colon(&value).into();
                }
                if !matches!(&*value, "" | "~")
                    && let Some(key) = dotted_key(&levels)
                {
                    if key.len() > LONGEST_KEY {
                        let message =
                            format!("a key is longer than {LONGEST_KEY} bytes; shorten it");
                        locale.problems.push(Problem::new(line, message));
                        break;
                    }
                    let is_whole_value = matches!(levels.last(), Some(Level::Mapping(_)));
                    let symbol = value
                        .strip_prefix(':')
                        .filter(|_| matches!(style, ScalarStyle::Plain { .. }) && is_whole_value);
                    locale.references.extend(symbol.map(|target| Reference {
                        key: key.clone(),
                        target: target.trim_matches(['"', '\'']).into(),
                    }));
                    let language = match &levels[0] {
                        Level::Mapping(Some(language)) => language.clone(),
                        _ => Name::default(),
                    };
                    locale.entries.push(Entry {
                        key,
                        text: value.trim().into(),
                        line,
                        language,
                        is_symbol: symbol.is_some(),
                    });
                }
                advance(&mut levels, &value);
            }
            _ => {}
        }
    }
    locale
}

/// Moves past a finished node, which a mapping takes as a key and as a value in turn.
fn advance(levels: &mut [Level], text: &str) {
    if let Some(Level::Mapping(key)) = levels.last_mut() {
        *key = key.is_none().then(|| without_colon(text).into());
    }
}

/// The key of the value that comes next, if a value comes next and it is inside a language.
fn dotted_key(levels: &[Level]) -> Option<Name> {
    if let Some(Level::Mapping(None)) = levels.last() {
        return None;
    }
    let mut dotted = Name::default();
    for level in levels.get(1..)? {
        if let Level::Mapping(Some(key)) = level
            && key != "<<"
        {
            if !dotted.is_empty() {
                dotted.push('.');
            }
            dotted.push_str(key);
        }
    }
    (!dotted.is_empty()).then_some(dotted)
}

/// Ruby's YAML writes a symbol as `:name`.
fn without_colon(key: &str) -> &str {
    key.strip_prefix(':').unwrap_or(key)
}

fn line_number(line: usize) -> u32 {
    u32::try_from(line).unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(locale: &Locale) -> Vec<String> {
        locale
            .entries
            .iter()
            .map(|entry| format!("{} {}={}", entry.line, entry.key, entry.text))
            .collect()
    }

    #[test]
    fn keys_are_dotted_without_the_language() {
        let text =
            "pt-BR:\n  users:\n    new: {title: Olá}\n    none:\n  days: [Seg, Ter]\n  no: Não\n";
        let locale = parse(text);
        assert_eq!(locale.language, "pt-BR");
        assert_eq!(
            entries(&locale),
            [
                "3 users.new.title=Olá",
                "5 days=Seg",
                "5 days=Ter",
                "6 no=Não"
            ]
        );
        assert_eq!(parse(&text.replace('\n', "\r\n")), locale);
    }

    #[test]
    fn rubys_habits_are_tolerated() {
        let locale = parse(
            ":en:\n  :a: &a\n    b: ! 'One'\n    b: !ruby/symbol two\n  c:\n    <<: *a\n    d: x\n",
        );
        assert_eq!(
            (locale.language.as_str(), &locale.problems[..]),
            ("en", &[][..])
        );
        assert_eq!(entries(&locale), ["3 a.b=One", "4 a.b=two", "7 c.d=x"]);
    }

    #[test]
    fn files_written_for_syck_are_read() {
        let locale = parse("en:\n  a: %{count} aren't\n  b: \"It\\'s\"\n");
        assert_eq!(entries(&locale), ["2 a=%{count} aren't", "3 b=It's"]);
        assert_eq!(locale.problems, []);
    }

    #[test]
    fn entries_before_a_fault_are_kept() {
        let locale = parse("en:\n  a: One\n  b: @two\n  c: Three\n");
        assert_eq!(entries(&locale), ["2 a=One"]);
        assert_eq!(locale.problems[0].line, 3);
    }
}
