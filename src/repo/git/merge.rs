//! Merges in memory. What a merge writes goes to a store that is dropped with it.

use std::sync::Arc;

use anyhow::Result;
use git2::{
    Commit, FileMode, Index, IndexEntry, MergeFileOptions, Odb, Repository, Signature, Time,
    build::TreeUpdateBuilder,
};
use itertools::Itertools;
use serde::Serialize;

use super::{Blob, Change, Id, Repo};

/// A commit, with any uncommitted changes on top of it.
pub struct Side {
    pub commit: Id,
    pub uncommitted: Vec<Change>,
}

/// A file at which git would stop.
#[derive(Clone, Debug, Serialize)]
pub struct Conflict {
    pub path: Arc<str>,
    /// The first and last line of each clash, in the left side's file. Empty where the clash is not within
    /// the text.
    pub lines: Vec<[usize; 2]>,
}

impl Repo {
    pub fn conflicts(&self, left: &Side, right: &Side) -> Result<Vec<Conflict>> {
        let repository = self.merge_handles.get_or_try(|| self.open_for_merging())?;
        let odb = Odb::new_ext(repository.object_format())?;
        odb.add_disk_alternate(&repository.commondir().join("objects").to_string_lossy())?;
        let _memory = odb.add_new_mempack_backend(1000)?;
        repository.set_odb(&odb)?;

        let (left, right) = (
            self.commit_of(repository, left)?,
            self.commit_of(repository, right)?,
        );
        let index = repository
            .merge_commits(&left, &right, None)
            .map_err(|error| self.explain(error))?;
        let mut conflicts = Vec::new();
        for conflict in index.conflicts()? {
            let conflict = conflict?;
            let lines = match (&conflict.our, &conflict.their) {
                (Some(ours), Some(theirs)) => {
                    clashes(repository, conflict.ancestor.as_ref(), ours, theirs)
                        .unwrap_or_default()
                }
                _ => Vec::new(),
            };
            let entry = conflict.our.or(conflict.their).or(conflict.ancestor);
            conflicts.extend(entry.map(|entry| Conflict {
                path: String::from_utf8_lossy(&entry.path).into(),
                lines,
            }));
        }
        Ok(conflicts)
    }

    fn open_for_merging(&self) -> Result<Repository> {
        let repository = Repository::open(&self.git_directory)?;
        // A merge looks in the index for attributes, and libgit2 cannot read a sparse or split one.
        if !repository.is_bare() && repository.index().is_err() {
            repository.set_index(&mut Index::new_ext(repository.object_format())?)?;
        }
        Ok(repository)
    }

    fn commit_of<'r>(&self, repository: &'r Repository, side: &Side) -> Result<Commit<'r>> {
        let commit = repository.find_commit(side.commit.0)?;
        if side.uncommitted.is_empty() {
            return Ok(commit);
        }
        let mut tree = commit.tree()?;
        // Removals go first, since a folder may take the place of a file.
        for is_removal in [true, false] {
            let mut update = TreeUpdateBuilder::new();
            for change in side
                .uncommitted
                .iter()
                .filter(|it| it.new.is_none() == is_removal)
            {
                match change
                    .new
                    .map(|id| anyhow::Ok((id, self.blob(id)?)))
                    .transpose()?
                {
                    None => update.remove(&*change.path),
                    Some((_, Blob::Bytes(bytes))) => {
                        update.upsert(&*change.path, repository.blob(&bytes)?, FileMode::Blob)
                    }
                    // Its id stands in for content that is too large to read, and clashes as a binary file does.
                    Some((id, _)) => update.upsert(
                        &*change.path,
                        repository.blob(&[b"\0", id.as_bytes()].concat())?,
                        FileMode::Blob,
                    ),
                }?;
            }
            tree = repository.find_tree(update.create_updated(repository, &tree)?)?;
        }
        let author = Signature::new("taiti", "taiti", &Time::new(commit.time().seconds(), 0))?;
        Ok(repository.find_commit(repository.commit(
            None,
            &author,
            &author,
            "",
            &tree,
            &[&commit],
        )?)?)
    }
}

fn clashes(
    repository: &Repository,
    base: Option<&IndexEntry>,
    ours: &IndexEntry,
    theirs: &IndexEntry,
) -> Result<Vec<[usize; 2]>> {
    // Longer than any run of these characters that a text is likely to have.
    const MARKER: usize = 41;
    let contents = [base, Some(ours), Some(theirs)]
        .map(|entry| entry.map(|it| repository.find_blob(it.id)).transpose());
    let contents: Vec<_> = contents.into_iter().try_collect()?;
    let inputs = contents.iter().map(|blob| {
        let mut input = git2::MergeFileInput::new();
        input.content(blob.as_ref().map_or(&[][..], |blob| blob.content()));
        input
    });
    let inputs = inputs.collect_vec();
    let merged = git2::merge_file(
        &inputs[0],
        &inputs[1],
        &inputs[2],
        Some(MergeFileOptions::new().marker_size(MARKER as u16)),
    )?;

    // Clean changes of the other side shift the merged text, so each clash is found again in ours.
    let (text, own) = (
        String::from_utf8_lossy(merged.content()),
        String::from_utf8_lossy(contents[1].as_ref().map_or(&[], |it| it.content())),
    );
    let (lines, own) = (text.lines().collect_vec(), own.lines().collect_vec());
    let is_marker =
        |line: &str, mark: char| line.chars().take_while(|&it| it == mark).count() == MARKER;
    let (mut found, mut skipped, mut rest) = (Vec::new(), 0, 0);
    while let Some(start) = lines[rest..]
        .iter()
        .position(|line| is_marker(line, '<'))
        .map(|it| it + rest)
    {
        let length = lines[start + 1..]
            .iter()
            .take_while(|line| !is_marker(line, '='))
            .count();
        let (clash, near) = (&lines[start + 1..start + 1 + length], start - skipped);
        let first = (0..=own.len())
            .filter(|&at| own[at..].starts_with(clash))
            .min_by_key(|at| at.abs_diff(near))
            .unwrap_or(near);
        found.push([first + 1, first + length.max(1)]);
        rest = lines[start..]
            .iter()
            .position(|line| is_marker(line, '>'))
            .map_or(lines.len(), |it| it + start + 1);
        skipped = rest.saturating_sub(first + length);
    }
    Ok(found)
}
