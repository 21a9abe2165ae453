//! Where a locator is written, and how text is quoted there.

use std::{fs, ops::Range, path::Path, rc::Rc};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use crate::text;

const LARGEST_FILE: u64 = 64 << 20;

/// A test's source file, as it was when the run began.
#[derive(Debug)]
pub struct File {
    pub path: String,
    /// Byte for byte, with any byte-order mark, if the file is UTF-8.
    pub text: String,
    pub is_utf8: bool,
    pub digest: String,
    line_starts: Vec<usize>,
}

impl File {
    pub fn read(path: &Path) -> Result<Rc<Self>> {
        let failure = || format!("cannot read {}", path.display());
        let size = fs::metadata(path).with_context(failure)?.len();
        ensure!(size <= LARGEST_FILE, "{} is over the limit of 64 MiB; split it", path.display());
        let (text, is_utf8) = match String::from_utf8(fs::read(path).with_context(failure)?) {
            Ok(text) => (text, true),
            Err(error) => (text::decode(error.as_bytes()).into_owned(), false),
        };
        Ok(Rc::new(Self { is_utf8, ..Self::new(relative(path), text) }))
    }

    pub fn new(path: String, text: String) -> Self {
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let line_starts = [start].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path, digest: digest(&text), text, is_utf8: true, line_starts }
    }

    /// Counted from 1.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset).max(1) as u32
    }

    /// A line's offset and text.
    pub fn line(&self, number: u32) -> Option<(usize, &str)> {
        let start = *self.line_starts.get((number as usize).checked_sub(1)?)?;
        Some((start, self.text[start..].lines().next()?))
    }
}

/// The same for every checkout of a file, whatever its line ends.
pub fn digest(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").as_bytes()))
}

/// One spelling for each file: from the working directory where it lies below that.
pub fn relative(path: &Path) -> String {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    path.strip_prefix(here).unwrap_or(&path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

#[derive(Debug)]
pub struct Source {
    pub file: Rc<File>,
    pub line: u32,
    /// The locator's characters, or why they cannot be edited.
    pub span: Result<Span, &'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub range: Range<usize>,
    pub quoting: Quoting,
}

pub const COMPUTED: &str = "the locator is computed";
pub const SHARED: &str = "the same text also serves elsewhere, perhaps as an expected value";

impl Source {
    pub fn at(file: &Rc<File>, range: Range<usize>, quoting: Quoting) -> Self {
        let line = file.line_at(range.start);
        let span = if file.is_utf8 { Ok(Span { range, quoting }) } else { Err("the file is not UTF-8") };
        Self { file: file.clone(), line, span }
    }

    pub fn fixed(file: &Rc<File>, line: u32, why: &'static str) -> Self {
        Self { file: file.clone(), line, span: Err(why) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Json,
    /// Inside a Ruby string with these delimiters.
    Ruby {
        open: char,
        close: char,
        interpolates: bool,
    },
    /// In place of a whole Ruby symbol.
    Symbol,
    /// In a Gherkin step, between these quotes if any.
    Step(Option<char>),
    /// In a step that a Ruby string holds, which `close` ends.
    Nested {
        close: char,
    },
    /// In a cell of a Gherkin table.
    Cell,
}

impl Quoting {
    /// `text` as it must be written, if it can be.
    pub fn quote(self, text: &str) -> Option<String> {
        let escaped = |needs: &dyn Fn(char, Option<char>) -> bool| {
            let next = text.chars().skip(1).map(Some).chain([None]);
            let each = text
                .chars()
                .zip(next)
                .map(|(it, next)| format!("{}{it}", if needs(it, next) { "\\" } else { "" }));
            each.collect::<String>()
        };
        // A step's pattern seldom takes an escaped quote, and `<name>` would be filled from the examples.
        let suits_gherkin = text.trim() == text && !text.contains(['"', '\\']) && !text.contains('<');
        match self {
            Self::Json => serde_json::to_string(text).ok().map(|it| it[1..it.len() - 1].to_owned()),
            _ if text.contains(char::is_control) => None,
            Self::Ruby { open, close, interpolates } => Some(escaped(&|it, next| {
                [open, close, '\\'].contains(&it)
                    || (interpolates && it == '#' && matches!(next, Some('{' | '$' | '@')))
            })),
            Self::Symbol => {
                let is_word = text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
                if is_word && text.starts_with(|it: char| it.is_ascii_alphabetic()) {
                    return Some(format!(":{text}"));
                }
                Some(format!("'{}'", escaped(&|it, _| matches!(it, '\'' | '\\'))))
            }
            Self::Step(quote) => {
                (suits_gherkin && !text.chars().any(|it| Some(it) == quote)).then(|| text.into())
            }
            Self::Nested { close } => {
                (suits_gherkin && !text.contains([close, '#', '(', '{', '['])).then(|| text.into())
            }
            Self::Cell => suits_gherkin.then(|| text.split('|').join("\\|")),
        }
    }
}

/// Drops the backslash before each character that `is_escaped`.
pub fn unescape(text: &str, is_escaped: impl Fn(char) -> bool) -> String {
    let mut characters = text.chars().peekable();
    std::iter::from_fn(|| match characters.next()? {
        '\\' => characters.next_if(|it| is_escaped(*it)).or(Some('\\')),
        other => Some(other),
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let ruby = |open, close, interpolates| Quoting::Ruby { open, close, interpolates };
        let text = r#"#a "b" 'c' #{d} \ (e|f)"#;
        assert_eq!(Quoting::Json.quote(text).unwrap(), r#"#a \"b\" 'c' #{d} \\ (e|f)"#);
        assert_eq!(ruby('"', '"', true).quote(text).unwrap(), r#"#a \"b\" 'c' \#{d} \\ (e|f)"#);
        assert_eq!(ruby('\'', '\'', false).quote(text).unwrap(), r#"#a "b" \'c\' #{d} \\ (e|f)"#);
        assert_eq!(ruby('(', ')', false).quote("(e)").unwrap(), r"\(e\)");
        assert_eq!(Quoting::Symbol.quote("user_name").unwrap(), ":user_name");
        assert_eq!(Quoting::Symbol.quote("It's").unwrap(), r"'It\'s'");
        assert_eq!(Quoting::Cell.quote("a|b").unwrap(), r"a\|b");
        assert_eq!(Quoting::Step(Some('"')).quote("say \"hi\""), None);
        assert_eq!(Quoting::Step(Some('"')).quote("It's").unwrap(), "It's");
    }

    #[test]
    fn a_digest_ignores_how_the_file_was_checked_out() {
        assert_eq!(digest("\u{feff}a\r\nb\r\n"), digest("a\nb\n"));
        assert_ne!(digest("a\nb\n"), digest("a\nc\n"));
    }
}
