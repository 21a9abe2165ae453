//! Finds the lines at which git stopped, in each side's own version of the file.

use std::ops::Range;

use anyhow::Result;
use git2::{DiffOptions, Patch};

use super::{Merged, Merger, Stop};
use crate::repo::git::{Blob, Id, Repo};

/// The length of conflict markers: longer than any run of those characters that a text is likely to have.
pub(super) const MARKER_SIZE: usize = 41;

/// One clash within a file. Each field has our side, then theirs.
#[derive(Clone, Debug, Default)]
pub struct Hunk {
    /// Counted from 0. A side that has no lines there has an empty range at the gap.
    pub lines: [Range<usize>; 2],
    pub text: [Vec<String>; 2],
}

impl Hunk {
    /// The same clash, seen from the other side.
    pub fn swapped(mut self) -> Self {
        self.lines.swap(0, 1);
        self.text.swap(0, 1);
        self
    }
}

impl Merger<'_> {
    /// The clashes within the file of `stop`. There are none where it is binary, or where the
    /// conflict is about the file as a whole.
    pub fn hunks(&self, merged: &Merged, stop: &Stop) -> Result<Vec<Hunk>> {
        let (Some(ours), Some(theirs), true) = (stop.ours, stop.theirs, stop.is_regular) else {
            return Ok(Vec::new());
        };
        let tree = self.repo.handle()?.find_tree(merged.tree.0)?;
        let Ok(entry) = tree.get_path((*stop.path).as_ref()) else {
            return Ok(Vec::new());
        };
        let is_blob = entry.kind() == Some(git2::ObjectType::Blob);
        let Some(Blob::Bytes(marked)) = is_blob
            .then(|| self.repo.blob(Id(entry.id())))
            .transpose()?
        else {
            return Ok(Vec::new());
        };
        let (views, mut hunks) = split_at_markers(&marked);
        if hunks.is_empty() {
            return Ok(hunks);
        }
        // A view also has the other side's clean changes, which shift its lines.
        for (side, (view, own)) in views.iter().zip([ours, theirs]).enumerate() {
            let map = LineMap::of_bytes(view, &content(&self.repo, Some(own))?)?;
            for hunk in &mut hunks {
                hunk.lines[side] = map.moved(&hunk.lines[side]);
            }
        }
        Ok(hunks)
    }
}

/// The file with every clash settled our way, and their way, and the clashes' places in those two.
fn split_at_markers(marked: &[u8]) -> ([Vec<u8>; 2], Vec<Hunk>) {
    let is_marker = |line: &[u8], mark: u8| {
        line.iter().take_while(|&&byte| byte == mark).count() == MARKER_SIZE
    };
    let (mut views, mut lengths) = ([Vec::new(), Vec::new()], [0, 0]);
    let mut hunks: Vec<Hunk> = Vec::new();
    // The side whose part of a clash is being read.
    let mut within = None;
    for line in marked.split_inclusive(|&byte| byte == b'\n') {
        match (within, hunks.last_mut()) {
            (None, _) if is_marker(line, b'<') => {
                let lines = lengths.map(|length| length..length);
                hunks.push(Hunk {
                    lines,
                    ..Hunk::default()
                });
                within = Some(0);
            }
            (Some(0), _) if is_marker(line, b'=') => within = Some(1),
            (Some(1), _) if is_marker(line, b'>') => within = None,
            (Some(side), Some(hunk)) => {
                hunk.text[side].push(String::from_utf8_lossy(line).trim_end().to_owned());
                hunk.lines[side].end += 1;
                views[side].extend_from_slice(line);
                lengths[side] += 1;
            }
            _ => {
                for side in 0..2 {
                    views[side].extend_from_slice(line);
                    lengths[side] += 1;
                }
            }
        }
    }
    (views, hunks)
}

/// How the lines of one version of a file became those of another.
pub struct LineMap {
    /// The old and the new lines of each change, in order and counted from 0.
    changes: Vec<[Range<usize>; 2]>,
}

impl LineMap {
    /// `old` is `None` for a file that is new.
    pub fn new(repo: &Repo, old: Option<Id>, new: Id) -> Result<Self> {
        Self::of_bytes(&content(repo, old)?, &content(repo, Some(new))?)
    }

    fn of_bytes(old: &[u8], new: &[u8]) -> Result<Self> {
        let mut options = DiffOptions::new();
        options.context_lines(0).interhunk_lines(0).force_text(true);
        let patch = Patch::from_buffers(old, None, new, None, Some(&mut options))?;
        // A diff counts from 1, and gives an empty range as the line before it.
        let range = |start: u32, length: u32| {
            let first = (start - u32::from(length > 0)) as usize;
            first..first + length as usize
        };
        let mut changes = Vec::new();
        for index in 0..patch.num_hunks() {
            let (hunk, _) = patch.hunk(index)?;
            changes.push([
                range(hunk.old_start(), hunk.old_lines()),
                range(hunk.new_start(), hunk.new_lines()),
            ]);
        }
        Ok(Self { changes })
    }

    /// Where some old lines are in the new version.
    pub fn moved(&self, lines: &Range<usize>) -> Range<usize> {
        let place = |line: usize| match self.changes.iter().rfind(|[old, _]| old.start <= line) {
            Some([old, new]) if line < old.end => new.start,
            Some([old, new]) => new.end + (line - old.end),
            None => line,
        };
        let start = place(lines.start);
        start..lines.clone().last().map_or(start, |last| place(last) + 1)
    }

    /// Whether any change falls within these new lines. A gap counts where it borders on them.
    pub fn changes_any_of(&self, lines: &Range<usize>) -> bool {
        self.changes.iter().any(|[_, new]| {
            if new.is_empty() || lines.is_empty() {
                new.start <= lines.end && lines.start <= new.end
            } else {
                new.start < lines.end && lines.start < new.end
            }
        })
    }
}

/// All of a blob, whatever its size.
fn content(repo: &Repo, blob: Option<Id>) -> Result<Vec<u8>> {
    let Some(blob) = blob else {
        return Ok(Vec::new());
    };
    let found = repo.handle()?.find_blob(blob.0);
    Ok(found
        .map_err(|error| repo.explain(error))?
        .content()
        .to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_were_kept_are_found_again() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let old = Vec::from_iter((0..20).map(|number| format!("line {number}\n")));
            let mut new = old.clone();
            for edit in 0..random.usize(..6) {
                let start = random.usize(..=new.len());
                let end = random.usize(start..=new.len().min(start + 2));
                new.splice(
                    start..end,
                    (0..random.usize(..3)).map(|n| format!("new {edit} {n}\n")),
                );
            }
            let map = LineMap::of_bytes(old.concat().as_bytes(), new.concat().as_bytes()).unwrap();
            for (place, line) in new.iter().enumerate() {
                match old.iter().position(|known| known == line) {
                    Some(before) => assert_eq!(map.moved(&(before..before + 1)), place..place + 1),
                    None => assert!(map.changes_any_of(&(place..place + 1))),
                }
            }
        }
    }
}
