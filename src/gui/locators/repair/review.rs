//! Keeps a repair's findings with their edits, so that a user can write just some of them later.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    finding::{Finding, Proposal},
    report::Report,
};
use crate::{
    base::{document, text},
    gui::locators::{
        edit::{self, Edit},
        recording::{Renaming, Store},
        source::{self, File},
    },
};

/// The findings of the last repair that are still to be written.
#[derive(Serialize, Deserialize)]
pub struct Review {
    pub findings: Vec<OpenFinding>,
    /// A hash of the exact text of each file that an edit is for.
    files: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct OpenFinding {
    pub number: usize,
    pub headline: String,
    /// The recorded element.
    pub element: String,
    /// Whether `repair --write` would write it.
    pub is_recommended: bool,
    /// What accepting the finding writes.
    pub change: Option<Change>,
    pub candidates: Vec<OpenCandidate>,
}

#[derive(Serialize, Deserialize)]
pub struct OpenCandidate {
    pub description: String,
    /// What picking the candidate writes.
    pub change: Option<Change>,
}

#[derive(Serialize, Deserialize)]
pub struct Change {
    pub locator: String,
    edits: Vec<SavedEdit>,
    renaming: Renaming,
}

#[derive(Serialize, Deserialize)]
struct SavedEdit {
    path: String,
    range: Range<usize>,
    text: String,
    is_as_recorded: bool,
}

/// What a user wants written for one finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub finding: usize,
    /// Counted from 1. Without one, the finding's own new locator is meant.
    pub candidate: Option<usize>,
}

impl Review {
    pub fn of(report: &Report) -> Self {
        let mut files = BTreeMap::new();
        let mut change = |finding: &Finding, proposal: Option<&Proposal>| {
            let proposal = proposal?;
            let edits = proposal.edits.as_ref().ok()?;
            for edit in edits {
                files
                    .entry(edit.file.path.clone())
                    .or_insert_with(|| hash(&edit.file.text));
            }
            Some(Change {
                locator: proposal.describe(),
                edits: edits.iter().map(SavedEdit::new).collect(),
                renaming: finding.renaming(proposal),
            })
        };
        let mut findings = Vec::new();
        for finding in &report.findings {
            let candidates = finding.candidates.iter().map(|candidate| OpenCandidate {
                description: candidate.describe(),
                change: change(finding, candidate.proposal.as_ref()),
            });
            findings.push(OpenFinding {
                number: finding.number,
                headline: finding.headline(),
                element: finding.element.clone(),
                is_recommended: finding.has_edit(),
                candidates: candidates.collect(),
                change: change(finding, finding.proposal.as_ref()),
            });
        }
        Self { findings, files }
    }

    /// Reads what the last repair left in the folder of recordings.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = file(folder);
        ensure!(
            path.is_file(),
            "{} has no findings to review; run `taiti locators repair` first",
            folder.display()
        );
        document::from_json(&text::read(&path)?, &path.to_string_lossy())
            .context("cannot read the findings; run `taiti locators repair` again")
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        edit::save(&file(folder), &(serde_json::to_string_pretty(self)? + "\n"))
    }

    /// The choices that `repair --write` makes.
    pub fn recommended(&self) -> Vec<Choice> {
        let recommended = self
            .findings
            .iter()
            .filter(|finding| finding.is_recommended);
        recommended
            .map(|finding| Choice {
                finding: finding.number,
                candidate: None,
            })
            .collect()
    }

    /// The choices that a user has listed. One who lists only what to reject wants the rest of
    /// what is recommended.
    pub fn choices(&self, mut wanted: Vec<Choice>, rejected: &[usize]) -> Result<Vec<Choice>> {
        let numbers = wanted
            .iter()
            .map(|choice| choice.finding)
            .chain(rejected.iter().copied());
        if let Some(number) = numbers.duplicates().next() {
            bail!("finding {number} is named twice; give one answer for it");
        }
        for number in rejected {
            self.finding(*number)?;
        }
        if wanted.is_empty() {
            wanted = self.recommended();
            wanted.retain(|choice| !rejected.contains(&choice.finding));
        }
        Ok(wanted)
    }

    /// The edits for these choices, to the files as they are now.
    pub fn edits(&self, choices: &[Choice]) -> Result<Vec<Edit>> {
        let mut files = BTreeMap::new();
        let mut edits: Vec<(usize, Edit)> = Vec::new();
        for choice in choices {
            for saved in &self.change(*choice)?.edits {
                let file = match files.entry(&saved.path) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.unchanged_file(&saved.path)?),
                };
                let edit = saved.restore(file)?;
                if let Some((other, _)) = edits.iter().find(|(_, other)| other.clashes_with(&edit))
                {
                    bail!(
                        "findings {other} and {} want different locators in the same place; choose one",
                        choice.finding
                    );
                }
                edits.push((choice.finding, edit));
            }
        }
        Ok(edits.into_iter().map(|(_, edit)| edit).collect())
    }

    /// Writes the choices. The recordings, and the findings that are left, are kept good for the
    /// edited files. Gives the paths of those files.
    pub fn write(&mut self, choices: &[Choice], store: &mut Store) -> Result<Vec<String>> {
        let edits = self.edits(choices)?;
        edit::write(&edits)?;
        let mut digests = BTreeMap::new();
        for (file, new) in edit::apply(&edits) {
            digests.insert(
                file.path.clone(),
                (file.digest.clone(), source::digest(&new)),
            );
            self.files.insert(file.path.clone(), hash(&new));
        }
        let renamings: Vec<_> = choices
            .iter()
            .map(|choice| self.change(*choice).map(|change| change.renaming.clone()))
            .try_collect()?;
        store.follow(&renamings, &digests)?;

        self.findings.retain(|finding| {
            choices
                .iter()
                .all(|choice| choice.finding != finding.number)
        });
        let written = edit::in_order(&edits);
        for finding in &mut self.findings {
            let picks = finding
                .candidates
                .iter_mut()
                .map(|candidate| &mut candidate.change);
            for change in picks.chain([&mut finding.change]) {
                *change = change.take().and_then(|change| change.after(&written));
            }
            finding.is_recommended &= finding.change.is_some();
        }
        Ok(digests.into_keys().collect())
    }

    fn finding(&self, number: usize) -> Result<&OpenFinding> {
        let found = self
            .findings
            .iter()
            .find(|finding| finding.number == number);
        found.with_context(|| format!("there is no finding {number}, or it is written already"))
    }

    fn change(
        &self,
        Choice {
            finding: number,
            candidate,
        }: Choice,
    ) -> Result<&Change> {
        let finding = self.finding(number)?;
        let Some(position) = candidate else {
            return finding.change.as_ref().with_context(|| {
                format!("finding {number} has no edit to accept; pick one of its candidates, or edit the test yourself")
            });
        };
        let candidate = position
            .checked_sub(1)
            .and_then(|index| finding.candidates.get(index));
        let candidate =
            candidate.with_context(|| format!("finding {number} has no candidate {position}"))?;
        candidate.change.as_ref().with_context(|| {
            format!("no locator for candidate {position} can be written at finding {number}; edit the test yourself")
        })
    }

    fn unchanged_file(&self, path: &str) -> Result<Rc<File>> {
        let file = File::read(Path::new(path))?;
        ensure!(
            self.files.get(path) == Some(&hash(&file.text)),
            "{path} has changed since the repair began, so nothing was written; run the repair again"
        );
        Ok(file)
    }
}

impl Change {
    /// The same change once `written` is in the files, unless that has taken its place.
    fn after(mut self, written: &[&Edit]) -> Option<Self> {
        let is_written = |saved: &SavedEdit| {
            let is_same = |edit: &&Edit| {
                edit.file.path == saved.path && edit.range == saved.range && edit.text == saved.text
            };
            written.iter().any(is_same)
        };
        self.edits.retain(|saved| !is_written(saved));
        for saved in &mut self.edits {
            let Range { start, end } = saved.range;
            for edit in written.iter().filter(|edit| edit.file.path == saved.path) {
                if edit.range.end <= start {
                    let shift = |offset: usize| offset + edit.text.len() - edit.range.len();
                    saved.range = shift(saved.range.start)..shift(saved.range.end);
                } else if edit.range.start < end {
                    return None;
                }
            }
        }
        Some(self)
    }
}

impl SavedEdit {
    fn new(edit: &Edit) -> Self {
        Self {
            path: edit.file.path.clone(),
            range: edit.range.clone(),
            text: edit.text.clone(),
            is_as_recorded: edit.is_as_recorded,
        }
    }

    fn restore(&self, file: &Rc<File>) -> Result<Edit> {
        ensure!(
            file.text.get(self.range.clone()).is_some(),
            "the findings are damaged; run `taiti locators repair` again"
        );
        Ok(Edit {
            file: file.clone(),
            range: self.range.clone(),
            text: self.text.clone(),
            is_as_recorded: self.is_as_recorded,
        })
    }
}

fn file(folder: &Path) -> PathBuf {
    folder.join("review.json")
}

/// Unlike a recording's digest, this changes with the line ends, as the offsets of edits do.
fn hash(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}
