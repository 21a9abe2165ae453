//! Keeps what is costly to work out in the user's cache folder.
//!
//! Keys name content, so nothing here is ever stale. Each value has a checksum, and every failure of
//! the store reads as a miss: a cache can make a run slower, but cannot change its answer.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard},
    time::Duration,
};

use etcetera::BaseStrategy;
use itertools::Itertools;
use rusqlite::{Connection, ErrorCode, OptionalExtension};
use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

/// Past this size the oldest half of the store is dropped.
const MAX_BYTES: i64 = 256 << 20;

const BYTES_USED: &str = "SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
const DROP_OLDEST_HALF: &str =
    "DELETE FROM items WHERE rowid <= (SELECT (min(rowid) + max(rowid)) / 2 FROM items)";

/// A fingerprint of the source, so that no version reads another's values.
const VERSION: u64 = match u64::from_str_radix(env!("TAITI_FINGERPRINT"), 16) {
    Ok(version) => version,
    Err(_) => panic!("build.rs writes the fingerprint in hexadecimal"),
};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Key(u128);

impl Key {
    /// `kind` tells apart the values that come from the same `content`.
    pub fn new(kind: u8, content: &[u8]) -> Self {
        Self(xxh3_128_with_seed(
            content,
            VERSION.wrapping_add(kind.into()),
        ))
    }

    /// The key of the answer to `question`, which holds everything that the answer depends on.
    pub fn of(question: &impl Serialize) -> Self {
        /// A kind that no value made from bytes alone has.
        const ANSWER: u8 = 0x80;
        let bytes = postcard::to_vec(question).expect("writing to memory cannot fail");
        Self::new(ANSWER, &bytes)
    }
}

/// The store on disk, or nothing under `--no-cache`.
#[derive(Default)]
pub struct Store {
    file: PathBuf,
    connection: Option<Mutex<Connection>>,
}

impl Store {
    pub fn in_user_folder() -> Self {
        let chosen = std::env::var_os("TAITI_CACHE_DIR")
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from);
        let usual = || {
            Some(
                etcetera::choose_base_strategy()
                    .ok()?
                    .cache_dir()
                    .join("taiti"),
            )
        };
        chosen
            .or_else(usual)
            .map(|folder| Self::open(&folder, "cache.sqlite"))
            .unwrap_or_default()
    }

    /// A second store beside this one. Answers are small and cost much to work out, so they must not
    /// be pushed out by the facts of many old files.
    pub fn for_answers(&self) -> Self {
        let folder = self.file.parent();
        folder
            .map(|folder| Self::open(folder, "answers.sqlite"))
            .unwrap_or_default()
    }

    fn open(folder: &Path, name: &str) -> Self {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let _ = builder.recursive(true).create(folder);
        let mut store = Self {
            file: folder.join(name),
            connection: None,
        };
        if make_private(&store.file).is_err() {
            return store;
        }
        let connect = || {
            let connection = Connection::open(&store.file)?;
            connection.busy_timeout(Duration::from_millis(200))?;
            connection.execute_batch(
                "PRAGMA page_size = 16384; PRAGMA synchronous = OFF;
                 CREATE TABLE IF NOT EXISTS items (key BLOB NOT NULL UNIQUE, checksum INTEGER, value BLOB)",
            )?;
            Ok(connection)
        };
        store.connection = store.checked(connect()).map(Mutex::new);
        store
    }

    /// Removes a damaged store, so that the next run starts afresh.
    fn checked<T>(&self, result: rusqlite::Result<T>) -> Option<T> {
        let code = result
            .as_ref()
            .err()
            .and_then(rusqlite::Error::sqlite_error_code);
        if matches!(
            code,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
        ) {
            let _ = fs::remove_file(&self.file);
        }
        result.ok()
    }

    /// Gives `job` a way to look values up, in one transaction. `job` must not use this store otherwise.
    pub fn reading<T>(&self, job: impl FnOnce(&mut dyn FnMut(Key) -> Option<Encoded>) -> T) -> T {
        let mut connection = self.lock();
        let transaction = connection
            .as_mut()
            .and_then(|connection| self.checked(connection.transaction()));
        let mut select = transaction.as_ref().and_then(|transaction| {
            self.checked(transaction.prepare("SELECT checksum, value FROM items WHERE key = ?"))
        });
        job(&mut |key| {
            let found = select.as_mut()?.query_row([key.0.to_le_bytes()], |row| {
                Ok(Encoded {
                    key,
                    checksum: row.get(0)?,
                    bytes: row.get(1)?,
                })
            });
            let answer = self.checked(found.optional());
            if answer.is_none() {
                // A store that is busy or broken would make every further look-up wait too.
                select = None;
            }
            answer.flatten()
        })
    }

    /// The value of each of `keys`. `compute` is given the places of those that are not stored, and
    /// returns their values in that order.
    pub fn remember<T: Serialize + DeserializeOwned>(
        &self,
        keys: &[Key],
        compute: impl FnOnce(&[usize]) -> anyhow::Result<Vec<T>>,
    ) -> anyhow::Result<Vec<T>> {
        self.remember_lasting(keys, |_| true, compute)
    }

    /// As [`Self::remember`], but a value is stored only if it `is_lasting`. One that tells of a file
    /// which this clone lacks is not.
    pub fn remember_lasting<T: Serialize + DeserializeOwned>(
        &self,
        keys: &[Key],
        is_lasting: impl Fn(&T) -> bool,
        compute: impl FnOnce(&[usize]) -> anyhow::Result<Vec<T>>,
    ) -> anyhow::Result<Vec<T>> {
        let mut values: Vec<Option<T>> =
            self.reading(|get| keys.iter().map(|&key| get(key)?.decode()).collect());
        let missing = values.iter().positions(Option::is_none).collect_vec();
        if !missing.is_empty() {
            let mut fresh = Vec::new();
            for (&place, value) in missing.iter().zip_eq(compute(&missing)?) {
                if is_lasting(&value) {
                    fresh.extend(self.encode(keys[place], &value));
                }
                values[place] = Some(value);
            }
            self.put(&fresh);
        }
        Ok(values.into_iter().flatten().collect())
    }

    fn lock(&self) -> Option<MutexGuard<'_, Connection>> {
        self.connection.as_ref()?.lock().ok()
    }

    /// Prepares `value` for [`Self::put`], unless there is no store.
    pub fn encode(&self, key: Key, value: &impl Serialize) -> Option<Encoded> {
        self.connection.as_ref()?;
        let bytes = postcard::to_vec(value).ok()?;
        Some(Encoded {
            key,
            checksum: checksum(key, &bytes),
            bytes,
        })
    }

    pub fn put(&self, values: &[Encoded]) {
        if values.is_empty() {
            return;
        }
        let Some(mut connection) = self.lock() else {
            return;
        };
        self.checked(connection.transaction().and_then(|connection| {
            let mut insert = connection.prepare("INSERT OR REPLACE INTO items VALUES (?, ?, ?)")?;
            for value in values {
                insert.execute((value.key.0.to_le_bytes(), value.checksum, &value.bytes))?;
            }
            if connection.query_row(BYTES_USED, [], |row| row.get::<_, i64>(0))? > MAX_BYTES {
                connection.execute(DROP_OLDEST_HALF, [])?;
            }
            drop(insert);
            connection.commit()
        }));
    }
}

/// Creates `file` so that only its user can read it, or makes it so. The cache quotes the
/// repository's code, and `TAITI_CACHE_DIR` may name a folder that others can enter.
fn make_private(file: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
        let Ok(metadata) = fs::metadata(file) else {
            let mut options = fs::OpenOptions::new();
            return options
                .append(true)
                .create(true)
                .mode(0o600)
                .open(file)
                .map(drop);
        };
        let mode = metadata.permissions().mode();
        if mode & 0o077 != 0 {
            fs::set_permissions(file, fs::Permissions::from_mode(mode & 0o700))?;
        }
    }
    Ok(())
}

pub struct Encoded {
    key: Key,
    checksum: i64,
    bytes: Vec<u8>,
}

impl Encoded {
    pub fn decode<T: DeserializeOwned>(&self) -> Option<T> {
        (checksum(self.key, &self.bytes) == self.checksum)
            .then(|| postcard::from_bytes(&self.bytes).ok())?
    }
}

fn checksum(key: Key, bytes: &[u8]) -> i64 {
    xxh3_64_with_seed(bytes, key.0 as u64).cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_store_gives_the_right_value_or_none() {
        let mut random = fastrand::Rng::with_seed(7);
        let keys: Vec<_> = (0..40).map(|number| Key::new(0, &[number])).collect();
        let value = |index: usize| format!("value {index} ").repeat(100);
        for damaged_bytes in [0, 1, 10, 100, 1000] {
            let folder = tempfile::tempdir().unwrap();
            let store = Store::open(folder.path(), "store");
            store.put(&Vec::from_iter(
                keys.iter()
                    .enumerate()
                    .filter_map(|(index, &key)| store.encode(key, &value(index))),
            ));
            let mut bytes = fs::read(&store.file).unwrap();
            for _ in 0..damaged_bytes {
                let place = random.usize(..bytes.len());
                bytes[place] = random.u8(..);
            }
            fs::write(&store.file, bytes).unwrap();

            for (index, found) in Store::open(folder.path(), "store")
                .reading(|get| Vec::from_iter(keys.iter().map(|&key| get(key))))
                .into_iter()
                .enumerate()
            {
                let found = found.and_then(|value| value.decode::<String>());
                assert!(found == Some(value(index)) || found.is_none() && damaged_bytes > 0);
            }
        }
    }
}
