//! Turns the bytes of a file into text.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

const MAX_BYTES: usize = 256 << 20;

/// Decodes UTF-8, or whatever a byte-order mark announces.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
    read_from(file, &name)
}

/// Reads all of `source`. `name` is the place to show in an error.
pub fn read_from(source: impl Read, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    source
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() <= MAX_BYTES,
        "{name}: files over {} MiB are not read; split it",
        MAX_BYTES >> 20
    );
    Ok(decode(&bytes).into_owned())
}

/// Makes every line end in a line feed, however an editor saved it.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if !text.contains('\r') {
        return text.into();
    }
    text.split('\n')
        .map(|line| line.trim_end_matches('\r'))
        .join("\n")
        .replace('\r', "\n")
        .into()
}
