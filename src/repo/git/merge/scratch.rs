//! The scratch repository in which git merges, and the settings that it takes from the real one.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use git2::Repository;
use itertools::Itertools;
use serde::Serialize;
use tempfile::TempDir;

use super::hunks::MARKER_SIZE;
use crate::repo::git::{Repo, command, work_tree::output_of};

/// The first git whose `merge-tree` reads a batch of merges.
const OLDEST_GIT: (u32, u32) = (2, 39);

/// The settings that change a merge's outcome and name no program.
const COPIED_SETTINGS: [&str; 9] = [
    "core.autocrlf",
    "core.eol",
    "diff.renameLimit",
    "diff.renames",
    "merge.default",
    "merge.directoryRenames",
    "merge.renameLimit",
    "merge.renames",
    "merge.renormalize",
];

/// Everything but the commits that decides how a merge ends.
#[derive(Serialize)]
pub struct Settings {
    git_version: String,
    /// Each as `key=value`.
    configuration: Vec<String>,
    /// The clone's own `info/attributes`.
    attributes: Vec<u8>,
}

impl Settings {
    /// Fails if git is missing or too old to merge.
    pub fn read(repo: &Repo) -> Result<Self> {
        let git_version = output_of(command(&repo.git_directory).arg("version"))?;
        let git_version = git_version.trim().to_owned();
        let numbers = git_version
            .split([' ', '.'])
            .filter_map(|part| part.parse().ok());
        let (major, minor) = OLDEST_GIT;
        ensure!(
            numbers.take(2).collect_tuple() >= Some(OLDEST_GIT),
            "trying a merge needs git {major}.{minor} or later, and this is {git_version}; upgrade \
             git, or compare predictions alone with --known tests"
        );

        let copy = |key: &&str| Some(format!("{key}={}", repo.setting(key)?));
        let mut configuration = COPIED_SETTINGS.iter().filter_map(copy).collect_vec();
        // The driver `true` is the usual way to say "keep ours", and is no program of the repository.
        let handle = repo.handle()?;
        handle
            .config()?
            .entries(Some(r"^merge\..*\.driver$"))?
            .for_each(|entry| {
                if entry.has_value() && entry.value_bytes() == b"true" {
                    configuration.push(format!(
                        "{}=true",
                        String::from_utf8_lossy(entry.name_bytes())
                    ));
                }
            })?;
        Ok(Self {
            git_version,
            configuration,
            attributes: fs::read(handle.commondir().join("info/attributes")).unwrap_or_default(),
        })
    }
}

/// A scratch repository, which is deleted when this is dropped.
pub struct Merger<'a> {
    /// Reads the real repository's objects, and those that merges have made.
    pub repo: Repo,
    pub(super) source: &'a Repo,
    pub(super) folder: TempDir,
    configuration: Vec<String>,
}

impl<'a> Merger<'a> {
    pub fn new(source: &'a Repo, settings: &Settings) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("taiti-").tempdir().context(
            "cannot create a temporary folder to merge in; set TMPDIR to one that you can write to",
        )?;
        let git_directory = folder.path().join(".git");
        lay_out(&git_directory, source, settings).context("cannot prepare a folder to merge in")?;
        let mut repo = Repo::from_handle(Repository::open(&git_directory)?, false)?;
        repo.is_partial = source.is_partial;
        Ok(Self {
            repo,
            source,
            folder,
            configuration: settings.configuration.clone(),
        })
    }

    /// A git command that knows only the scratch repository, with `work_tree` checked out.
    pub(super) fn git(&self, work_tree: &Path) -> Command {
        let mut git = command(work_tree);
        for (name, _) in env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"GIT_") && name != "GIT_EXEC_PATH" {
                git.env_remove(name);
            }
        }
        git.env("GIT_DIR", &self.repo.git_directory)
            .env("GIT_WORK_TREE", work_tree)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_ATTR_NOSYSTEM", "1");
        for setting in &self.configuration {
            git.arg("-c").arg(setting);
        }
        git
    }
}

/// Writes the few files that make a folder a repository with the history of `source`.
fn lay_out(git_directory: &Path, source: &Repo, settings: &Settings) -> Result<()> {
    let write = |name: &str, content: &[u8]| {
        let path = git_directory.join(name);
        fs::create_dir_all(path.parent().unwrap_or(git_directory))?;
        fs::write(path, content)
    };
    let handle = source.handle()?;
    let format = source.setting("extensions.objectFormat");
    let format = format.as_deref().unwrap_or("sha1");
    // Objects last only for this run, so compressing and syncing them would be wasted.
    let configuration = format!(
        "[core]\nrepositoryformatversion = 1\nbare = false\ncompression = 0\nfsync = none\n\
         attributesFile = /dev/null\n[extensions]\nobjectformat = {format}\n"
    );
    write("config", configuration.as_bytes())?;
    write("HEAD", b"ref: refs/heads/scratch\n")?;
    fs::create_dir_all(git_directory.join("refs"))?;

    let line = |path: &Path| [path.as_os_str().as_encoded_bytes(), b"\n"].concat();
    let borrowed = source.object_directories()?;
    let borrowed = borrowed
        .iter()
        .unique()
        .flat_map(|path| line(path))
        .collect_vec();
    write("objects/info/alternates", &borrowed)?;
    let markers = format!("\n* conflict-marker-size={MARKER_SIZE}\n");
    write(
        "info/attributes",
        &[&settings.attributes, markers.as_bytes()].concat(),
    )?;

    for name in ["shallow", "info/grafts"] {
        if let Ok(content) = fs::read(handle.commondir().join(name)) {
            write(name, &content)?;
        }
    }
    for (original, replacement) in &source.replacements {
        write(
            &format!("refs/replace/{original}"),
            format!("{replacement}\n").as_bytes(),
        )?;
    }
    Ok(())
}
