//! Reads the outlines of files, and keeps them by blob id in the cache.

use anyhow::Result;
use rayon::prelude::*;

use super::{
    cache::Key,
    git::{Blob, Id},
    workspace::Workspace,
};
use crate::{
    base::text,
    syntax::{
        Kind,
        outline::{Format, Outline},
    },
};

impl Workspace {
    /// The outline of each blob: from the store, or extracted on every core.
    pub fn outlines(&self, blobs: &[(Id, Format)]) -> Result<Vec<Outline>> {
        let key = |&(id, format): &(Id, Format)| Key::of(&("outline", id, format as u8));
        let keys: Vec<_> = blobs.iter().map(key).collect();
        let extract = |&place: &usize| {
            let (id, format) = blobs[place];
            Ok(match self.repo.blob(id)? {
                Blob::Bytes(bytes) => Some(self.outline(id, format, &text::decode(&bytes))),
                Blob::TooLarge | Blob::Absent => None,
            })
        };
        let found = self
            .store
            .remember_lasting(&keys, Option::is_some, |missing| {
                missing.par_iter().map(extract).collect()
            })?;
        let or_empty = |outline: Option<Outline>| outline.unwrap_or_else(|| Outline::empty(false));
        Ok(found.into_iter().map(or_empty).collect())
    }

    /// Parsing is most of the work, and a prediction may have done it already.
    fn outline(&self, id: Id, format: Format, text: &str) -> Outline {
        let kind = match format {
            Format::Ruby | Format::DatabaseRuby => Kind::Ruby,
            Format::Examples => Kind::Examples,
            Format::Erb => Kind::Erb,
            Format::Haml => Kind::Haml,
            Format::Slim => Kind::Slim,
            _ => return Outline::extract(format, text),
        };
        let facts = self.facts.get(&Key::new(kind as u8, id.as_bytes()));
        match facts.as_ref().and_then(|facts| facts.ruby()) {
            Some(ruby) => Outline::of_parsed(ruby, format, text),
            None => Outline::extract(format, text),
        }
    }
}
