//! Gives each merge the attributes of the commit that it merges into.
//!
//! git reads attributes from its work tree, so each batch runs in a folder that holds those files
//! and no others. That works with every git that has `merge-tree --stdin`.

use std::{
    collections::BTreeMap,
    fs,
    path::{Component, Path},
    sync::Arc,
};

use anyhow::Result;
use itertools::Itertools;
use tempfile::TempDir;

use super::{Merger, Request};
use crate::repo::git::{Blob, Id};

/// The `.gitattributes` files of a commit.
type Attributes = BTreeMap<Arc<str>, Id>;

impl Merger<'_> {
    /// One folder for each set of attributes, with the places of the requests that need it.
    pub(super) fn check_out_attributes(
        &self,
        requests: &[Request],
    ) -> Result<Vec<(TempDir, Vec<usize>)>> {
        let by_commit = (0..requests.len()).into_group_map_by(|&place| requests[place].attributes);
        let mut groups = BTreeMap::<Attributes, Vec<usize>>::new();
        // Neighbouring commits differ little, so each is read as a change to the one before.
        let (mut attributes, mut previous) = (Attributes::new(), None);
        for (commit, places) in by_commit.into_iter().sorted_by_key(|(_, places)| places[0]) {
            for (path, entry) in self.repo.edits(previous, Some(commit))? {
                if !is_attributes_file(&path) {
                    continue;
                }
                match entry.filter(|entry| entry.is_regular) {
                    Some(entry) => attributes.insert(path, entry.id),
                    None => attributes.remove(&path),
                };
            }
            groups.entry(attributes.clone()).or_default().extend(places);
            previous = Some(commit);
        }
        groups
            .into_iter()
            .map(|(attributes, places)| Ok((self.check_out(&attributes)?, places)))
            .collect()
    }

    fn check_out(&self, attributes: &Attributes) -> Result<TempDir> {
        let folder = tempfile::tempdir_in(self.folder.path())?;
        for (path, &id) in attributes {
            // A tree can be made to name `..`, which must not lead out of the folder.
            let mut parts = Path::new(&**path).components();
            if parts.all(|part| matches!(part, Component::Normal(_)))
                && let Blob::Bytes(content) = self.repo.blob(id)?
            {
                let file = folder.path().join(&**path);
                fs::create_dir_all(file.parent().unwrap_or(folder.path()))?;
                fs::write(file, content)?;
            }
        }
        Ok(folder)
    }
}

pub fn is_attributes_file(path: &str) -> bool {
    path.strip_suffix(".gitattributes")
        .is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}
