//! One repository with its configuration, and the facts of its files, shared by every task.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use quick_cache::sync::Cache;
use rayon::prelude::*;

use crate::{
    base::text,
    rails::layout::Layout,
    repo::{
        cache::{Encoded, Key, Store},
        config::Config,
        git::{Blob, Id, MAX_FILE_SIZE, Repo},
        history::{self, History, Record},
        snapshot::{Snapshot, Tip},
    },
    syntax::{Facts, Kind},
};

/// How many files' facts are kept for the next task. The largest applications have about half as many.
const FILES_IN_MEMORY: usize = 40_000;

pub struct Workspace {
    pub repo: Repo,
    pub config: Config,
    /// The folder that the user is in, from the top of the work tree.
    pub prefix: String,
    store: Store,
    facts: Cache<Key, Arc<Facts>>,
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
            facts: Cache::new(FILES_IN_MEMORY),
            records: Cache::new(8 * history::DEPTH),
        })
    }

    pub fn layout(&self, snapshot: &Snapshot) -> Result<Layout> {
        Layout::find(snapshot.paths(), &self.config, &self.prefix)?
            .with_linked_tests(&self.repo, snapshot)
    }

    pub fn main_branch(&self) -> Result<String> {
        self.config
            .main_branch
            .clone()
            .map_or_else(|| self.repo.main_branch(), Ok)
    }

    /// The newest commit of the main branch, here or on `origin`, or HEAD where there is no such branch.
    pub fn main_tip(&self) -> Result<Id> {
        match self
            .main_branch()
            .map(|name| self.repo.tips_of(&name))
            .as_deref()
        {
            Ok(&[local, remote]) if self.repo.merge_base(local, &[remote])? == Some(local) => {
                Ok(remote)
            }
            Ok(&[tip, ..]) => Ok(tip),
            _ => self
                .repo
                .resolve(self.config.main_branch.as_deref().unwrap_or("HEAD")),
        }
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

    /// The ways to read a path that the user typed: from their folder, and from the top.
    pub fn readings(&self, typed: &str) -> [String; 2] {
        let absolute = Path::new(typed)
            .is_absolute()
            .then(|| Path::new(typed).canonicalize().unwrap_or(typed.into()));
        let inner = absolute.and_then(|path| {
            Some(
                path.strip_prefix(self.repo.work_directory()?)
                    .ok()?
                    .to_str()?
                    .to_owned(),
            )
        });
        let prefix = if inner.is_some() { "" } else { &self.prefix };
        [prefix, ""].map(|prefix| {
            let mut parts = Vec::new();
            for part in prefix
                .split('/')
                .chain(inner.as_deref().unwrap_or(typed).split(['/', '\\']))
            {
                match part {
                    "" | "." => {}
                    ".." if !parts.is_empty() => _ = parts.pop(),
                    _ => parts.push(part),
                }
            }
            parts.join("/")
        })
    }

    pub fn history(&self, base: Option<Id>) -> Result<History> {
        History::read(&self.repo, &self.store, &self.records, base)
    }

    /// The facts of each blob: from memory, from the store, or extracted on every core.
    pub fn facts(&self, blobs: &[(Id, Kind)]) -> Result<Vec<Arc<Facts>>> {
        let keys: Vec<_> = blobs
            .iter()
            .map(|(id, kind)| Key::new(*kind as u8, id.as_bytes()))
            .collect();
        let mut found: Vec<_> = keys.iter().map(|&key| self.facts.get(&key)).collect();
        let mut missing: Vec<_> = (0..keys.len())
            .filter(|&index| found[index].is_none())
            .collect();
        // Test code first: it waits for the queries to compile, while the other cores go on.
        missing.sort_by_key(|&index| blobs[index].1 != Kind::TestRuby);
        let stored = self
            .store
            .reading(|get| Vec::from_iter(missing.iter().map(|&index| get(keys[index]))));
        let loaded = missing.par_iter().zip(stored).map(|(&index, stored)| {
            match stored.and_then(|it| it.decode()) {
                Some(facts) => Ok((facts, None)),
                None => self.extract(blobs[index], keys[index]),
            }
        });
        let mut fresh = Vec::new();
        for (&index, (facts, encoded)) in missing.iter().zip(loaded.collect::<Result<Vec<_>>>()?) {
            self.facts
                .insert(keys[index], found[index].insert(Arc::new(facts)).clone());
            fresh.extend(encoded);
        }
        self.store.put(&fresh);
        Ok(found.into_iter().flatten().collect())
    }

    /// The facts of a blob, and what to store of them.
    fn extract(&self, (id, kind): (Id, Kind), key: Key) -> Result<(Facts, Option<Encoded>)> {
        let facts = match self.repo.blob(id)? {
            Blob::Bytes(bytes) => Facts::extract(kind, &text::decode(&bytes)),
            Blob::TooLarge => Facts::unread(format!(
                "files over {} MiB are not analysed; split this one, or list it under `ignore` in .taiti.yml",
                MAX_FILE_SIZE >> 20
            )),
            // Another clone may have it, so this is not stored.
            Blob::Absent => {
                let why = "the repository lacks this file's content; `git fsck` says more";
                return Ok((Facts::unread(why.to_owned()), None));
            }
        };
        let encoded = self.store.encode(key, &facts);
        Ok((facts, encoded))
    }
}
