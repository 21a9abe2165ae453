//! A file at which git would stop, as it is kept and shown.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::routine;
use crate::repo::git::merge::Hunk;

/// How much text is kept of one file's clashes. It is enough to see what a clash is about.
const MOST_EXCERPTS: usize = 3;
const MOST_EXCERPT_LINES: usize = 8;
const MOST_LINE_CHARACTERS: usize = 160;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conflict {
    pub path: Arc<str>,
    /// The first and last line of each clash, in the first task's version of the file. Empty where
    /// the conflict is about the file as a whole.
    pub lines: Vec<[usize; 2]>,
    /// Whether a tool settles it: it is in a lock file, or only in the version of the schema.
    pub is_routine: bool,
    /// For the first few clashes, the first task's lines and then the other side's.
    pub excerpts: Vec<[Excerpt; 2]>,
}

/// One side of a clash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    pub first_line: usize,
    /// How many lines this side has there, of which `text` holds the first few.
    pub length: usize,
    pub text: Vec<String>,
}

impl Conflict {
    pub(super) fn new(path: &Arc<str>, hunks: Vec<Hunk>) -> Self {
        let first_and_last = |hunk: &Hunk| {
            let lines = &hunk.lines[0];
            [lines.start + 1, lines.end.max(lines.start + 1)]
        };
        let excerpts = |hunk: &Hunk| [0, 1].map(|side| Excerpt::new(hunk, side));
        Self {
            path: path.clone(),
            lines: hunks.iter().map(first_and_last).collect(),
            is_routine: routine::is_routine_clash(path, &hunks),
            excerpts: hunks.iter().take(MOST_EXCERPTS).map(excerpts).collect(),
        }
    }
}

impl Excerpt {
    fn new(hunk: &Hunk, side: usize) -> Self {
        let clipped = |line: &String| line.chars().take(MOST_LINE_CHARACTERS).collect();
        Self {
            first_line: hunk.lines[side].start + 1,
            length: hunk.text[side].len(),
            text: hunk.text[side]
                .iter()
                .take(MOST_EXCERPT_LINES)
                .map(clipped)
                .collect(),
        }
    }
}
