//! Reads the tests that files hold, each file by its own framework.

use std::sync::Arc;

use anyhow::Result;

use super::{Test, cucumber, test_changes::TestChanges};
use crate::{
    rails::layout::is_feature,
    repo::{
        git::{Change, Id},
        workspace::Workspace,
    },
    syntax::{Facts, Kind},
};

/// One version of a file of tests.
#[derive(Clone)]
pub struct TestFile {
    pub path: Arc<str>,
    pub facts: Arc<Facts>,
}

impl TestFile {
    /// Reads those of `files` that can hold tests.
    pub fn read_all<'a>(
        workspace: &Workspace,
        files: impl Iterator<Item = (&'a Arc<str>, Id)>,
    ) -> Result<Vec<Self>> {
        let (paths, blobs): (Vec<_>, Vec<_>) = files
            .filter(|(path, _)| is_feature(path))
            .map(|(path, id)| (path.clone(), (id, Kind::Gherkin)))
            .unzip();
        let all = paths.into_iter().zip(workspace.facts(&blobs)?);
        Ok(all.map(|(path, facts)| Self { path, facts }).collect())
    }

    pub fn tests(&self) -> Vec<Test> {
        let feature = self.facts.feature();
        feature.map_or_else(Vec::new, |feature| cucumber::tests(&self.path, feature))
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
