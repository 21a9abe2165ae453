//! Reads a repository without changing it. No other module knows git2.

mod merge;
mod refs;
mod tree;
mod work_tree;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, Once, RwLock},
};

use anyhow::{Context, Result, anyhow};
use git2::{ErrorCode, ObjectType, Oid, Repository};
pub use merge::{Conflict, Side};
pub use refs::Branch;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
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
    /// A git2 repository cannot be shared between threads, so each gets its own.
    handles: ThreadLocal<Repository>,
    /// The same, for merges, which swap the object store for one that writes to memory.
    merge_handles: ThreadLocal<Repository>,
    /// The content of uncommitted files, which no object store holds.
    uncommitted: RwLock<FxHashMap<Id, Blob>>,
    is_shallow: bool,
    is_partial: bool,
}

#[derive(Clone)]
pub enum Blob {
    Bytes(Arc<[u8]>),
    TooLarge,
    /// Not in a clone that otherwise claims to be whole.
    Absent,
}

pub struct Commit {
    pub id: Id,
    pub parents: Vec<Id>,
    /// Seconds since 1970, when it was committed.
    pub time: i64,
    pub author: String,
    pub message: String,
}

impl Repo {
    /// Opens the repository that holds `directory`.
    pub fn open(directory: &Path) -> Result<Self> {
        static SETUP: Once = Once::new();
        SETUP.call_once(|| {
            // SAFETY: these set globals of libgit2, and `Once` runs them before any other use of it.
            unsafe {
                git2::opts::strict_hash_verification(false);
                git2::opts::set_extensions(&["partialclone"]).expect("the name has no NUL");
                git2::opts::set_cache_object_limit(ObjectType::Tree, 1 << 20)
                    .expect("trees can be cached");
                git2::opts::set_cache_max_size(48 << 20).expect("the size is positive");
            }
        });
        let repository = Repository::discover(directory).map_err(|error| match error.code() {
            ErrorCode::NotFound => anyhow!(
                "{} is not in a git repository; run taiti in a Rails repository, or name one with -C",
                directory.display()
            ),
            _ => anyhow!("cannot open the repository at {}: {}", directory.display(), error.message()),
        })?;
        let config = repository.config()?;
        let promisors = config
            .entries(Some(r"^(remote\..*\.promisor|extensions\.partialclone)$"))?
            .next()
            .is_some();
        let repo = Self {
            git_directory: repository.path().to_owned(),
            work_directory: repository.workdir().map(Path::to_owned),
            handles: ThreadLocal::new(),
            merge_handles: ThreadLocal::new(),
            uncommitted: RwLock::default(),
            is_shallow: repository.is_shallow(),
            is_partial: promisors,
        };
        repo.handles.get_or(|| repository);
        Ok(repo)
    }

    fn handle(&self) -> Result<&Repository> {
        self.handles
            .get_or_try(|| Repository::open(&self.git_directory))
            .context("cannot reopen the repository")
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

    /// Whether every commit has its true parents and files.
    pub fn is_complete(&self) -> bool {
        !self.is_shallow && !self.is_partial
    }

    pub fn blob(&self, id: Id) -> Result<Blob> {
        if let Some(blob) = self.uncommitted.read().expect("no writer panics").get(&id) {
            return Ok(blob.clone());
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

    /// A blob as text, empty where it cannot be had.
    pub fn text(&self, id: Id) -> Result<String> {
        Ok(match self.blob(id)? {
            Blob::Bytes(bytes) => crate::base::text::decode(&bytes).into_owned(),
            Blob::TooLarge | Blob::Absent => String::new(),
        })
    }

    pub fn commit(&self, id: Id) -> Result<Commit> {
        let commit = self
            .handle()?
            .find_commit(id.0)
            .map_err(|error| self.explain(error))?;
        Ok(Commit {
            id,
            parents: commit.parent_ids().map(Id).collect(),
            time: commit.time().seconds(),
            author: String::from_utf8_lossy(commit.author().name_bytes()).into_owned(),
            message: String::from_utf8_lossy(commit.message_bytes()).into_owned(),
        })
    }

    /// The commits that `tip` has and `base` lacks, newest first.
    pub fn commits_between(&self, base: Option<Id>, tip: Id) -> Result<Vec<Id>> {
        self.commits_beyond(base.as_slice(), &[tip])
    }

    /// The commits that some of `tips` has and every one of `bases` lacks, newest first.
    pub fn commits_beyond(&self, bases: &[Id], tips: &[Id]) -> Result<Vec<Id>> {
        let mut walk = self.handle()?.revwalk()?;
        tips.iter().try_for_each(|tip| walk.push(tip.0))?;
        bases.iter().try_for_each(|base| walk.hide(base.0))?;
        walk.map(|id| id.map(Id).map_err(|error| self.explain(error)))
            .collect()
    }

    /// The best common ancestor of `one` and a merge of all `others`.
    pub fn merge_base(&self, one: Id, others: &[Id]) -> Result<Option<Id>> {
        let ids: Vec<_> = [one].iter().chain(others).map(|id| id.0).collect();
        match self.handle()?.merge_base_many(&ids) {
            Ok(id) => Ok(Some(Id(id))),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(self.explain(error)),
        }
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
            ErrorCode::NotFound if self.is_partial => anyhow!(
                "this partial clone lacks an object that the analysis needs; \
                 bring it with `git fetch --refetch --no-filter` ({})",
                error.message()
            ),
            _ => anyhow!(
                "cannot read the repository: {}{}",
                error.message(),
                self.shallow_hint()
            ),
        }
    }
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
