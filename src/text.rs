//! Reads the files that users write.

use std::{borrow::Cow, fs, path::Path};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;

/// Decodes UTF-8, or whatever a byte-order mark announces.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(decode(&bytes).into_owned())
}

/// Parses YAML. `name` is the place to show in an error.
pub fn from_yaml<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| anyhow!("{name}: {error}"))
}

/// Parses JSON. `name` is the place to show in an error.
pub fn from_json<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| anyhow!("{name}: {error}"))
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let scored = candidates.into_iter().map(|it| (strsim::jaro_winkler(&word, &it.to_lowercase()), it));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}
