//! One open repository, with its configuration and what has been read from it so far.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use quick_cache::sync::Cache;

use crate::{
    repo::{
        cache::{Key, Store},
        config::Config,
        git::{Change, Id, Repo},
        history::{self, History, Record},
        snapshot::Tip,
    },
    syntax::Facts,
};

/// How many files' facts are kept for the next task, unless the application is so large that it needs more.
const FILES_IN_MEMORY: usize = 8_000;

pub struct Workspace {
    pub repo: Repo,
    pub config: Config,
    /// The folder that the user is in, from the top of the work tree.
    pub prefix: String,
    /// For what is made from one file or one commit.
    pub store: Store,
    answers: OnceLock<Store>,
    pub(super) facts: Cache<Key, Arc<Facts>>,
    records: Cache<Id, Arc<Record>>,
}

impl Workspace {
    pub fn open(directory: &Path, store: Store) -> Result<Self> {
        let directory = directory
            .canonicalize()
            .map_err(|error| anyhow::anyhow!("cannot open {}: {error}", directory.display()))?;
        let repo = Repo::open(&directory)?;
        let inner = repo
            .work_directory()
            .and_then(|top| directory.strip_prefix(top).ok());
        let prefix = inner
            .into_iter()
            .flatten()
            .map(|part| format!("{}/", part.to_string_lossy()))
            .collect();
        Ok(Self {
            config: Config::load(&repo)?,
            repo,
            prefix,
            store,
            answers: OnceLock::new(),
            facts: Cache::new(FILES_IN_MEMORY),
            records: Cache::new(8 * history::DEPTH),
        })
    }

    /// The work tree, or HEAD in a bare clone.
    fn current(&self) -> Result<Tip> {
        match self.repo.work_tree()? {
            Some(tree) => Tip::of_work_tree(&self.repo, &tree),
            None => Tip::of_commit(&self.repo, self.repo.resolve("HEAD")?),
        }
    }

    /// The commit `revision`, or else [`Self::current`].
    pub fn at(&self, revision: Option<&str>) -> Result<Tip> {
        revision.map_or_else(
            || self.current(),
            |it| Tip::of_commit(&self.repo, self.repo.resolve(it)?),
        )
    }

    /// The store for answers that depend on history, which an incomplete clone must not share.
    pub fn history_store(&self) -> &Store {
        self.answers.get_or_init(|| match self.repo.is_complete() {
            true => self.store.for_answers(),
            false => Store::default(),
        })
    }

    /// What a branch changes. Most branches have not moved since the last run, so this is cached.
    pub fn changes(&self, base: Id, tip: Id) -> Result<Vec<Change>> {
        let key = Key::of(&("changes", base, tip));
        let compare = |_: &[usize]| Ok(vec![self.repo.changes(Some(base), tip)?]);
        Ok(self.history_store().remember(&[key], compare)?.concat())
    }

    pub fn history(&self, base: Option<Id>) -> Result<History> {
        History::read(&self.repo, &self.store, &self.records, base)
    }
}
