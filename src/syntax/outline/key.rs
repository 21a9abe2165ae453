//! The hash under which a definition and its uses meet.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{COMPUTED, attribute_behind};

/// A definition and every use that may mean it have the same key. Unrelated names may share one too, so
/// equal keys only say that two names are worth comparing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(u32);

impl Key {
    /// A step has no name in common with its definition, so all of them share one key.
    pub const STEP: Self = Self(0);
    /// The key of every name with a computed part.
    pub const COMPUTED: Self = Self(1);

    /// Keeps the last segment of `name`, without the affixes that Rails adds and without a plural ending.
    pub fn of<'a>(name: &'a str) -> Self {
        if name.contains(COMPUTED) {
            return Self::COMPUTED;
        }
        let separator = name
            .bytes()
            .rposition(|byte| matches!(byte, b':' | b'/' | b'.'));
        let last = &name[separator.map_or(0, |place| place + 1)..];
        let without_suffix = |name: &&'a str| {
            name.strip_suffix("_path")
                .or_else(|| name.strip_suffix("_url"))
        };
        let bare = std::iter::successors(Some(last), without_suffix)
            .last()
            .unwrap_or(last);
        let stem = attribute_behind(bare)
            .trim_start_matches('_')
            .trim_end_matches(['s', 'e', 'i', 'y']);
        Self(hash(&stem) as u32)
    }

    /// A requested path is known by its first segment.
    pub fn of_path(path: &str) -> Self {
        let mut segments = path.trim_start_matches('/').split(['/', '.', '?', '#']);
        Self(hash(&('/', segments.next())) as u32)
    }
}

/// A hash that is the same in every run.
pub fn hash(value: &impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
