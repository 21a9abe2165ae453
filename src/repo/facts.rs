//! Reads the facts of files, and keeps them by blob id in memory and in the cache.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::{
    cache::{Encoded, Key},
    git::{Blob, Id, MAX_FILE_SIZE},
    workspace::Workspace,
};
use crate::{
    base::text,
    syntax::{Facts, Kind},
};

const SNAPSHOTS_IN_MEMORY: usize = 4;

impl Workspace {
    /// The facts of each blob: from memory, from the store, or extracted on every core.
    pub fn facts(&self, blobs: &[(Id, Kind)]) -> Result<Vec<Arc<Facts>>> {
        // There is room for the snapshots that are being read, and for those that were read just before.
        let room = (SNAPSHOTS_IN_MEMORY * blobs.len()) as u64;
        if room > self.facts.capacity() {
            self.facts.set_capacity(room);
        }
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
                let facts = Facts {
                    is_absent: true,
                    ..Facts::unread(why.to_owned())
                };
                return Ok((facts, None));
            }
        };
        let encoded = self.store.encode(key, &facts);
        Ok((facts, encoded))
    }
}
