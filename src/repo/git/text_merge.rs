//! Merges the three versions of one file in memory, for reading what the merged file would say.

use std::sync::Arc;

use anyhow::Result;
use git2::{FileFavor, MergeFileInput, MergeFileOptions, ObjectType, Oid};

use super::{Blob, BlobsInMemory, Entry, Id, Repo};

/// Which side's lines stand where the two sides clash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Favour {
    Ours,
    Theirs,
}

impl Repo {
    /// The merged content, which [`Self::blob`] can then read. `base` is `None` for a file that both
    /// sides add. The two favours give the same content exactly when there is no clash.
    pub fn merge_text(&self, base: Option<Id>, ours: Id, theirs: Id, favour: Favour) -> Result<Id> {
        let base = match base {
            Some(id) => self.blob(id)?,
            None => Blob::Bytes(Arc::default()),
        };
        let (favoured, file_favour) = match favour {
            Favour::Ours => (ours, FileFavor::Ours),
            Favour::Theirs => (theirs, FileFavor::Theirs),
        };
        let (Blob::Bytes(base), Blob::Bytes(ours), Blob::Bytes(theirs)) =
            (base, self.blob(ours)?, self.blob(theirs)?)
        else {
            return Ok(favoured);
        };
        let [base, ours, theirs] = [&base, &ours, &theirs].map(|bytes| {
            let mut input = MergeFileInput::new();
            input.content(bytes);
            input
        });
        let mut options = MergeFileOptions::new();
        let merged = git2::merge_file(&base, &ours, &theirs, Some(options.favor(file_favour)))?;
        self.keep(&self.merged_texts, merged.content())
    }

    /// Frees what [`Self::merge_text`] has made, whose ids can then no longer be read.
    pub fn forget_merged_texts(&self) {
        self.merged_texts.write().expect("no writer panics").clear();
    }

    /// Keeps `bytes` in memory as a blob, without writing to the repository.
    pub fn hold(&self, bytes: &[u8]) -> Result<Id> {
        self.keep(&self.uncommitted, bytes)
    }

    fn keep(&self, blobs: &BlobsInMemory, bytes: &[u8]) -> Result<Id> {
        let format = self.handle()?.object_format();
        let id = Id(Oid::hash_object_ext(ObjectType::Blob, bytes, format)?);
        let mut held = blobs.write().expect("no writer panics");
        held.insert(id, Blob::Bytes(bytes.into()));
        Ok(id)
    }
}

impl Entry {
    /// An ordinary file.
    pub fn regular(path: Arc<str>, id: Id) -> Self {
        Self {
            path,
            id,
            is_regular: true,
            is_link: false,
            is_executable: false,
        }
    }
}
