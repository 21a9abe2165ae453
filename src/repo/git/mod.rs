//! Reads a repository without changing it. No other module knows git2.

mod commits;
mod default_branch;
pub mod merge;
mod open;
mod origin;
mod refs;
mod renames;
mod text_merge;
mod tree;
mod work_tree;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, RwLock},
};

use anyhow::{Context, Result, anyhow};
pub use commits::{AuthorKey, Commit, Person, UPDATERS};
use git2::{ErrorCode, Oid, Repository};
pub use refs::Branch;
pub use renames::Rename;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
pub use text_merge::Favour;
use thread_local::ThreadLocal;
pub use tree::{Change, Edit, Entry};
pub use work_tree::{WorkTree, command};

/// Files larger than this are reported and not read.
pub const MAX_FILE_SIZE: usize = 4 << 20;

/// The id of a commit, tree or blob.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(Oid);

pub struct Repo {
    git_directory: PathBuf,
    work_directory: Option<PathBuf>,
    /// Whether `GIT_DIR`, `GIT_OBJECT_DIRECTORY` and their kin apply to this repository.
    follows_environment: bool,
    /// A git2 repository cannot be shared between threads, so each gets its own.
    handles: ThreadLocal<Repository>,
    /// The content of uncommitted files, which no object store holds.
    uncommitted: BlobsInMemory,
    merged_texts: BlobsInMemory,
    /// What `git replace` has put in the place of each object.
    replacements: FxHashMap<Id, Id>,
    branches: OnceLock<Vec<Branch>>,
    default_branch: OnceLock<String>,
    has_grafts: bool,
    is_shallow: bool,
    is_partial: bool,
}

type BlobsInMemory = RwLock<FxHashMap<Id, Blob>>;

#[derive(Clone)]
pub enum Blob {
    Bytes(Arc<[u8]>),
    TooLarge,
    /// Not in a clone that otherwise claims to be whole.
    Absent,
}

impl Repo {
    fn handle(&self) -> Result<&Repository> {
        self.handles
            .get_or_try(|| open::repository(&self.git_directory, self.follows_environment))
            .context("cannot reopen the repository")
    }

    /// One value of git's configuration.
    fn setting(&self, name: &str) -> Option<String> {
        self.handle().ok()?.config().ok()?.get_string(name).ok()
    }

    /// The object that git reads when it is asked for `id`.
    fn replaced(&self, id: Oid) -> Oid {
        self.replacements.get(&Id(id)).map_or(id, |other| other.0)
    }

    /// The top of the work tree, unless the clone is bare.
    pub fn work_directory(&self) -> Option<&Path> {
        self.work_directory.as_deref()
    }

    pub fn is_shallow(&self) -> bool {
        self.is_shallow
    }

    /// Whether files of the head may be missing from the work tree without having been deleted.
    pub fn is_sparse(&self) -> bool {
        let setting = || {
            self.handle()
                .ok()?
                .config()
                .ok()?
                .get_bool("core.sparseCheckout")
                .ok()
        };
        setting().unwrap_or(false)
    }

    /// Whether every commit has its true parents and files. Only then is what this clone says of a
    /// commit true in other clones, and fit for the cache that they share.
    pub fn is_complete(&self) -> bool {
        !self.is_shallow && !self.is_partial && !self.has_grafts && self.replacements.is_empty()
    }

    pub fn blob(&self, id: Id) -> Result<Blob> {
        for blobs in [&self.uncommitted, &self.merged_texts] {
            if let Some(blob) = blobs.read().expect("no writer panics").get(&id) {
                return Ok(blob.clone());
            }
        }
        match self.handle()?.find_blob(id.0) {
            Ok(blob) if blob.size() > MAX_FILE_SIZE => Ok(Blob::TooLarge),
            Ok(blob) => Ok(Blob::Bytes(blob.content().into())),
            Err(error) if error.code() == ErrorCode::NotFound && !self.is_partial => {
                Ok(Blob::Absent)
            }
            Err(error) => Err(self.explain(error)),
        }
    }

    /// A blob as text, or `None` where it is absent or too large.
    pub fn text(&self, id: Id) -> Result<Option<String>> {
        Ok(match self.blob(id)? {
            Blob::Bytes(bytes) => Some(crate::base::text::decode(&bytes).into_owned()),
            Blob::TooLarge | Blob::Absent => None,
        })
    }

    /// What to run when a commit may be missing only because the clone is shallow.
    pub fn shallow_hint(&self) -> &'static str {
        if self.is_shallow {
            "; this clone is shallow, so deepen it with `git fetch --unshallow`"
        } else {
            ""
        }
    }

    fn explain(&self, error: git2::Error) -> anyhow::Error {
        match error.code() {
            ErrorCode::NotFound if self.is_partial => lacking_object(error.message()),
            _ => anyhow!(
                "cannot read the repository: {}{}",
                error.message(),
                self.shallow_hint()
            ),
        }
    }
}

fn lacking_object(cause: &str) -> anyhow::Error {
    anyhow!(
        "this partial clone lacks an object that the analysis needs; \
         bring it with `git fetch --refetch --no-filter` ({cause})"
    )
}

impl Id {
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    pub fn short(&self) -> String {
        self.to_string()[..10].to_owned()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// As bytes, for the cache.
impl Serialize for Id {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.as_bytes())
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Oid::from_bytes(<&[u8]>::deserialize(deserializer)?)
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}
