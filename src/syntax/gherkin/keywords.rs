//! The keywords of Gherkin's spoken languages, and which of them starts a line.

use std::{cmp::Reverse, sync::OnceLock};

use super::StepKind;

const TABLE: &str = include_str!("keywords.tsv");

/// The columns of the table, after the code.
const COLUMNS: [Role; 9] = [
    Role::Feature,
    Role::Rule,
    Role::Background,
    Role::Scenario,
    Role::Examples,
    Role::Step(StepKind::Given),
    Role::Step(StepKind::When),
    Role::Step(StepKind::Then),
    Role::Conjunction,
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Feature,
    Rule,
    Background,
    Scenario,
    Examples,
    Step(StepKind),
    Conjunction,
}

impl Role {
    pub fn is_step(self) -> bool {
        matches!(self, Self::Step(_) | Self::Conjunction)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Exact,
    /// The keyword is in another letter case, or has odd spaces or colons around it.
    Loose,
    /// A heading without its colon, which may as well be the first word of a sentence.
    NoColon,
}

/// The keyword that starts a line.
#[derive(Clone, Copy)]
pub(super) struct Keyword<'a> {
    pub role: Role,
    /// As Cucumber spells it.
    pub word: &'static str,
    pub spelling: Spelling,
    pub rest: &'a str,
}

pub(super) struct Language {
    pub code: &'static str,
    columns: &'static str,
    /// Longest first, since one keyword may start with another.
    keywords: OnceLock<Vec<(&'static str, Role)>>,
}

impl Language {
    /// English comes first.
    pub fn all() -> &'static [Self] {
        static ALL: OnceLock<Vec<Language>> = OnceLock::new();
        ALL.get_or_init(|| {
            let rows = TABLE.lines().filter_map(|row| row.split_once('\t'));
            rows.map(|(code, columns)| Self {
                code,
                columns,
                keywords: OnceLock::new(),
            })
            .collect()
        })
    }

    pub fn english() -> &'static Self {
        &Self::all()[0]
    }

    pub fn named(code: &str) -> Option<&'static Self> {
        let code = code.replace('_', "-");
        Self::all()
            .iter()
            .find(|language| language.code.eq_ignore_ascii_case(&code))
    }

    pub fn keyword<'a>(&self, line: &'a str) -> Option<Keyword<'a>> {
        self.exact_keyword(line)
            .or_else(|| self.loose_keyword(line))
    }

    pub fn exact_keyword<'a>(&self, line: &'a str) -> Option<Keyword<'a>> {
        self.keywords().iter().find_map(|&(word, role)| {
            let rest = line.strip_prefix(word)?;
            let rest = if role.is_step() {
                rest
            } else {
                rest.strip_prefix(':')?
            };
            Some(Keyword {
                role,
                word,
                spelling: Spelling::Exact,
                rest: rest.trim_start(),
            })
        })
    }

    fn loose_keyword<'a>(&self, line: &'a str) -> Option<Keyword<'a>> {
        self.keywords().iter().find_map(|&(word, role)| {
            let after = strip_prefix_loosely(line, word.trim_end())?;
            let ends_word = after.is_empty() || after.starts_with(char::is_whitespace);
            let (spelling, rest) = match after.trim_start().strip_prefix([':', '：']) {
                Some(rest) => (Spelling::Loose, rest),
                None if role.is_step() && (ends_word || !word.ends_with(' ')) => {
                    (Spelling::Loose, after)
                }
                None if ends_word => (Spelling::NoColon, after),
                None => return None,
            };
            let rest = rest.trim_start();
            (!role.is_step() || !rest.is_empty()).then_some(Keyword {
                role,
                word,
                spelling,
                rest,
            })
        })
    }

    fn keywords(&self) -> &[(&'static str, Role)] {
        self.keywords.get_or_init(|| {
            let mut keywords = vec![("* ", Role::Step(StepKind::Unknown))];
            for (column, role) in self.columns.split('\t').zip(COLUMNS) {
                for word in column.split_terminator('|') {
                    match keywords
                        .iter_mut()
                        .find(|known| known.0 == word && known.1.is_step())
                    {
                        Some(known) if role.is_step() => known.1 = Role::Step(StepKind::Unknown),
                        _ => keywords.push((word, role)),
                    }
                }
            }
            keywords.sort_by_key(|(word, _)| Reverse(word.len()));
            keywords
        })
    }
}

/// Ignores letter case, and the kind and amount of space between words.
fn strip_prefix_loosely<'a>(mut line: &'a str, prefix: &str) -> Option<&'a str> {
    for wanted in prefix.chars() {
        line = match wanted {
            ' ' => line.strip_prefix(char::is_whitespace)?.trim_start(),
            _ => line.strip_prefix(|found: char| found.to_lowercase().eq(wanted.to_lowercase()))?,
        };
    }
    Some(line)
}
