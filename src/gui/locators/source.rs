//! Where a locator is written.

use std::{fs, ops::Range, path::Path, rc::Rc};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::quoting::Quoting;
use crate::base::text;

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
        ensure!(
            size <= LARGEST_FILE,
            "{} is over the limit of 64 MiB; split it",
            path.display()
        );
        let (text, is_utf8) = match String::from_utf8(fs::read(path).with_context(failure)?) {
            Ok(text) => (text, true),
            Err(error) => (text::decode(error.as_bytes()).into_owned(), false),
        };
        Ok(Rc::new(Self {
            is_utf8,
            ..Self::new(relative(path), text)
        }))
    }

    pub fn new(path: String, text: String) -> Self {
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let line_starts = [start]
            .into_iter()
            .chain(text.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        Self {
            path,
            digest: digest(&text),
            text,
            is_utf8: true,
            line_starts,
        }
    }

    /// Counted from 1.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_starts
            .partition_point(|start| *start <= offset)
            .max(1) as u32
    }

    /// A line's offset and text.
    pub fn line(&self, number: u32) -> Option<(usize, &str)> {
        let start = *self.line_starts.get((number as usize).checked_sub(1)?)?;
        Some((start, self.text[start..].lines().next()?))
    }
}

/// The same for every checkout of a file, whatever its line ends.
pub fn digest(text: &str) -> String {
    format!(
        "{:016x}",
        xxh3_64(
            text.trim_start_matches('\u{feff}')
                .replace("\r\n", "\n")
                .as_bytes()
        )
    )
}

/// One spelling for each file: from the working directory where it lies below that.
pub fn relative(path: &Path) -> String {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    path.strip_prefix(here)
        .unwrap_or(&path)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

#[derive(Debug)]
pub struct Source {
    pub file: Rc<File>,
    pub line: u32,
    /// The locator's characters, or why they cannot be edited.
    pub span: Result<Span, &'static str>,
    /// The call of Capybara's that takes the locator, if it is one that a repair can change.
    pub call: Option<Call>,
}

/// A call that looks for a link or a button, such as `click_link name`.
#[derive(Debug)]
pub struct Call {
    pub file: Rc<File>,
    pub method: Range<usize>,
    /// The offset after the call.
    pub end: usize,
    /// The offset at which another option can be added, if there is one.
    pub options_end: Option<usize>,
    /// Whether the locator's literal is in this call, which then serves no other locator.
    pub holds_literal: bool,
    pub has_one_argument: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub range: Range<usize>,
    pub quoting: Quoting,
}

/// The path and offset of a locator's characters.
pub type Place = (String, usize);

pub const COMPUTED: &str = "the locator is computed";
pub const SHARED: &str = "the same text also serves elsewhere, perhaps as an expected value";

impl Source {
    pub fn at(file: &Rc<File>, range: Range<usize>, quoting: Quoting) -> Self {
        let line = file.line_at(range.start);
        let span = if file.is_utf8 {
            Ok(Span { range, quoting })
        } else {
            Err("the file is not UTF-8")
        };
        Self {
            file: file.clone(),
            line,
            span,
            call: None,
        }
    }

    pub fn fixed(file: &Rc<File>, line: u32, why: &'static str) -> Self {
        Self {
            file: file.clone(),
            line,
            span: Err(why),
            call: None,
        }
    }

    /// Nothing, where the locator cannot be edited.
    pub fn place(&self) -> Option<Place> {
        Some((self.file.path.clone(), self.span.as_ref().ok()?.range.start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_ignores_how_the_file_was_checked_out() {
        assert_eq!(digest("\u{feff}a\r\nb\r\n"), digest("a\nb\n"));
        assert_ne!(digest("a\nb\n"), digest("a\nc\n"));
    }
}
