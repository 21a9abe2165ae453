//! The files that `mobile` and `locators` are told to write.

use std::{
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

/// Refuses, before any work, an output that would replace an input or another output.
pub fn check<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let identity = |path: &PathBuf| {
        fs::canonicalize(path)
            .or_else(|_| path::absolute(path))
            .ok()
    };
    let mut taken = inputs.into_iter().map(identity).collect_vec();
    for path in outputs {
        ensure!(
            !path.is_dir(),
            "{} is a folder; name a file to write",
            path.display()
        );
        ensure!(
            !taken.contains(&identity(path)),
            "{} is named twice; write to another file",
            path.display()
        );
        taken.push(identity(path));
    }
    Ok(())
}

/// Writes in place, as the path may be a link or a pipe such as `/dev/stdout`.
pub fn write(path: &Path, content: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(path, content))
        .with_context(|| format!("cannot write {}", path.display()))
}
