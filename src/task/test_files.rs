//! Reads the tests that files hold, each file by its own framework.

use std::sync::Arc;

use anyhow::Result;

use super::{Test, cucumber, edits::text_of, examples, test_changes::TestChanges};
use crate::{
    rails::layout::{holds_examples, is_feature},
    repo::{
        git::{Change, Id},
        workspace::Workspace,
    },
    syntax::{Content, Facts, Kind},
};

/// One version of a file of tests.
#[derive(Clone)]
pub struct TestFile {
    pub path: Arc<str>,
    pub facts: Arc<Facts>,
    /// The source of a Ruby file, whose lines are its steps.
    text: String,
}

impl TestFile {
    /// Reads those of `files` that can hold tests.
    pub fn read_all<'a>(
        workspace: &Workspace,
        files: impl Iterator<Item = (&'a Arc<str>, Id)>,
    ) -> Result<Vec<Self>> {
        let (paths, blobs): (Vec<_>, Vec<_>) = files
            .filter_map(|(path, id)| Some((path.clone(), (id, kind_of(path)?))))
            .unzip();
        let facts = workspace.facts(&blobs)?;
        let file = |(path, (id, _), facts): (_, (Id, Kind), Arc<Facts>)| {
            let text = match facts.ruby() {
                Some(_) => text_of(workspace, Some(id))?.unwrap_or_default(),
                None => String::new(),
            };
            Ok(Self { path, facts, text })
        };
        itertools::izip!(paths, blobs, facts).map(file).collect()
    }

    pub fn tests(&self) -> Vec<Test> {
        match &self.facts.content {
            Content::Feature(feature) => cucumber::tests(&self.path, feature),
            Content::Ruby(ruby) => examples::tests(&self.path, ruby, &self.text),
            _ => Vec::new(),
        }
    }

    /// The tests that a test runner would select by these lines, or all of them for no line.
    pub fn tests_at(&self, lines: &[u32]) -> Result<Vec<Test>> {
        match &self.facts.content {
            _ if lines.is_empty() => Ok(self.tests()),
            Content::Feature(feature) => cucumber::tests_at(&self.path, feature, lines),
            Content::Ruby(ruby) => examples::tests_at(&self.path, ruby, &self.text, lines),
            _ => Ok(Vec::new()),
        }
    }
}

/// How to read a file that can hold tests.
fn kind_of(path: &str) -> Option<Kind> {
    if is_feature(path) {
        Some(Kind::Gherkin)
    } else {
        holds_examples(path).then_some(Kind::Examples)
    }
}

/// The files of tests that a diff touches, before and after it.
pub struct TestDiff {
    old: Vec<TestFile>,
    pub new: Vec<TestFile>,
}

impl TestDiff {
    pub fn read(workspace: &Workspace, diff: &[Change]) -> Result<Self> {
        let old = diff
            .iter()
            .filter_map(|change| Some((&change.path, change.old?)));
        let new = diff
            .iter()
            .filter_map(|change| Some((&change.path, change.new?)));
        Ok(Self {
            old: TestFile::read_all(workspace, old)?,
            new: TestFile::read_all(workspace, new)?,
        })
    }

    pub fn changes(&self) -> TestChanges {
        let tests = |files: &[TestFile]| files.iter().flat_map(TestFile::tests).collect();
        TestChanges::between(tests(&self.old), tests(&self.new))
    }
}
