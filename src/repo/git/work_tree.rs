//! Uncommitted work. This runs `git status`, because libgit2 cannot read a sparse or split index.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::UNIX_EPOCH,
};

use anyhow::{Context, Result, ensure};
use git2::{ObjectType, Oid, Repository};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Blob, Edit, Entry, Id, MAX_FILE_SIZE, Repo};

pub(super) const CANNOT_RUN: &str = "cannot run git; is it on the PATH?";

pub struct WorkTree {
    pub directory: PathBuf,
    git_directory: PathBuf,
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<Id>,
    /// The other side of a merge in progress.
    pub merging: Option<Id>,
    /// Whether `branch` is being rebased, so that the head has only part of its work.
    pub is_rebasing: bool,
}

/// A git command that the caller's `GIT_DIR` and the like, as set in a hook, cannot redirect.
pub fn command(directory: &Path) -> Command {
    let mut command = Command::new("git");
    for variable in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "GIT_OBJECT_DIRECTORY",
    ] {
        command.env_remove(variable);
    }
    command.current_dir(directory).stdin(Stdio::null());
    command
}

/// Runs git, and returns what it printed.
pub(super) fn output_of(git: &mut Command) -> Result<String> {
    let output = git.output().context(CANNOT_RUN)?;
    ensure!(
        output.status.success(),
        "git failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl WorkTree {
    /// A git command in this work tree that writes nothing, fetches nothing and starts no monitor.
    fn git(&self) -> Command {
        let mut git = command(&self.directory);
        // A work tree that only `GIT_DIR` ties to its repository has nothing for git to find.
        if !self.directory.join(".git").exists() {
            git.env("GIT_DIR", &self.git_directory)
                .env("GIT_WORK_TREE", &self.directory);
        }
        git.env("GIT_NO_LAZY_FETCH", "1").args([
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
        ]);
        git
    }

    /// The files under one of `filters` whose size and time are still those in the index. With its
    /// filter off, git takes such a file for changed whenever it looks at the content.
    fn untouched_filtered_files(&self, filters: &[String]) -> Result<FxHashSet<String>> {
        let is_plain = |name: &&String| {
            name.chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
        };
        let patterns = filters.iter().filter(is_plain);
        let patterns = patterns
            .map(|name| format!(":(attr:filter={name})"))
            .collect_vec();
        if patterns.is_empty() {
            return Ok(FxHashSet::default());
        }
        let listing = output_of(
            self.git()
                .args(["ls-files", "--debug", "-z", "--"])
                .args(patterns),
        )?;
        // Each path ends in a NUL, and five lines of its recorded status follow it.
        let mut pieces = listing.split('\0');
        let mut path = pieces.next().unwrap_or_default();
        let mut untouched = FxHashSet::default();
        for piece in pieces {
            if self.has_status(path, piece).unwrap_or(false) {
                untouched.insert(path.to_owned());
            }
            path = piece.splitn(6, '\n').last().unwrap_or_default();
        }
        Ok(untouched)
    }

    fn has_status(&self, path: &str, recorded: &str) -> Option<bool> {
        let metadata = fs::symlink_metadata(self.directory.join(path)).ok()?;
        let time = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        let time = format!("mtime: {}:{}\n", time.as_secs(), time.subsec_nanos());
        let size = format!("size: {}\t", metadata.len());
        Some(recorded.contains(&time) && recorded.contains(&size))
    }
}

impl Repo {
    pub fn work_tree(&self) -> Result<Option<WorkTree>> {
        Ok(describe(self.handle()?))
    }

    /// The main work tree and the linked ones that still exist.
    pub fn work_trees(&self) -> Result<Vec<WorkTree>> {
        let main = Repository::open(self.handle()?.commondir())?;
        let mut found = Vec::from_iter(describe(&main));
        for name in main.worktrees()?.iter_bytes() {
            let linked = main
                .find_worktree(&String::from_utf8_lossy(name))
                .and_then(|linked| Repository::open_from_worktree(&linked));
            found.extend(linked.ok().as_ref().and_then(describe));
        }
        found.sort_by(|a, b| a.directory.cmp(&b.directory));
        Ok(found)
    }

    /// The paths that differ from the work tree's head, untracked ones included.
    pub fn uncommitted(&self, tree: &WorkTree) -> Result<Vec<Edit>> {
        let filters = self.filters()?;
        let mut status = tree.git();
        // Clean filters are programs, and some write to the repository.
        for (name, key) in filters
            .iter()
            .cartesian_product(["clean", "process", "required"])
        {
            status.arg("-c").arg(format!("filter.{name}.{key}="));
        }
        let listing = output_of(status.args([
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=all",
        ]))?;

        let mut lines = listing
            .split('\0')
            .filter_map(|line| line.split_at_checked(3))
            // A path that ends in a slash is another repository.
            .filter(|(_, path)| !path.ends_with('/'))
            .collect_vec();
        const MODIFIED_ON_DISK: &str = " M ";
        if lines.iter().any(|&(state, _)| state == MODIFIED_ON_DISK) {
            let untouched = tree.untouched_filtered_files(&filters)?;
            lines.retain(|&(state, path)| state != MODIFIED_ON_DISK || !untouched.contains(path));
        }
        lines
            .into_iter()
            .map(|(_, path)| Ok((path.into(), self.read_uncommitted(tree, path)?)))
            .collect()
    }

    /// The names of the filters that git's configuration defines.
    fn filters(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        self.handle()?
            .config()?
            .entries(Some(r"^filter\..*\.(clean|process|required)$"))?
            .for_each(|entry| {
                let key = String::from_utf8_lossy(&entry.name_bytes()["filter.".len()..]);
                names.extend(key.rsplit_once('.').map(|(name, _)| name.to_owned()));
            })?;
        Ok(names.into_iter().unique().collect())
    }

    fn read_uncommitted(&self, tree: &WorkTree, path: &str) -> Result<Option<Entry>> {
        let file = tree.directory.join(path);
        let Some(metadata) = fs::symlink_metadata(&file)
            .ok()
            .filter(|found| !found.is_dir())
        else {
            return Ok(None);
        };
        let is_link = metadata.is_symlink();
        let is_read = is_link || metadata.is_file() && metadata.len() <= MAX_FILE_SIZE as u64;
        let bytes = if is_link {
            fs::read_link(&file).map(|target| target.into_os_string().into_encoded_bytes())
        } else if is_read {
            fs::read(&file)
        } else {
            Ok(format!("{path} {}", metadata.len()).into_bytes())
        };
        let mut bytes = bytes.with_context(|| format!("cannot read {}", file.display()))?;
        if bytes.contains(&b'\r') && !self.is_stored_with_crlf(tree, path) {
            bytes = bytes
                .split_inclusive(|&byte| byte == b'\n')
                .flat_map(without_carriage_return)
                .collect();
        }
        let id = Id(Oid::hash_object_ext(
            ObjectType::Blob,
            &bytes,
            self.handle()?.object_format(),
        )?);
        let blob = if is_read {
            Blob::Bytes(bytes.into())
        } else {
            Blob::TooLarge
        };
        self.uncommitted
            .write()
            .expect("no writer panics")
            .insert(id, blob);
        Ok(Some(Entry {
            path: path.into(),
            id,
            is_regular: metadata.is_file(),
            is_link,
            is_executable: self.is_executable(tree, path, &metadata),
        }))
    }

    /// Where the file system's modes are not to be trusted, a file keeps its committed one.
    fn is_executable(&self, tree: &WorkTree, path: &str, metadata: &fs::Metadata) -> bool {
        #[cfg(unix)]
        if self
            .setting("core.fileMode")
            .is_none_or(|value| value != "false")
        {
            return metadata.is_file()
                && std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0;
        }
        let committed_mode = || {
            let files = self.find_commit(tree.head?).ok()?.tree().ok()?;
            Some(files.get_path(path.as_ref()).ok()?.filemode())
        };
        metadata.is_file() && committed_mode() == Some(git2::FileMode::BlobExecutable.into())
    }

    /// A CRLF checkout of a file stored with LF must not read as a change to every line.
    fn is_stored_with_crlf(&self, tree: &WorkTree, path: &str) -> bool {
        let stored = tree
            .head
            .and_then(|head| self.file(head, path))
            .and_then(|id| self.blob(id).ok());
        matches!(stored, Some(Blob::Bytes(bytes)) if bytes.contains(&b'\r'))
    }
}

fn without_carriage_return(line: &[u8]) -> impl Iterator<Item = u8> + '_ {
    let text = line.strip_suffix(b"\r\n");
    text.unwrap_or(line)
        .iter()
        .copied()
        .chain(text.map(|_| b'\n'))
}

fn describe(repository: &Repository) -> Option<WorkTree> {
    let head = repository.head().ok();
    let state = |name| fs::read_to_string(repository.path().join(name)).ok();
    let merge_head = state("MERGE_HEAD").unwrap_or_default();
    let rebased = ["rebase-merge/head-name", "rebase-apply/head-name"]
        .into_iter()
        .find_map(state);
    let rebased = rebased
        .as_deref()
        .and_then(|name| name.trim_end().strip_prefix("refs/heads/"));
    Some(WorkTree {
        directory: repository.workdir()?.components().collect(),
        git_directory: repository.path().to_owned(),
        branch: head
            .as_ref()
            .filter(|head| head.is_branch())
            .map(|head| String::from_utf8_lossy(head.shorthand_bytes()).into_owned())
            .or(rebased.map(str::to_owned)),
        is_rebasing: rebased.is_some(),
        head: head.and_then(|head| head.target()).map(Id),
        merging: merge_head
            .lines()
            .next()
            .and_then(|id| Oid::from_str_ext(id, repository.object_format()).ok())
            .map(Id),
    })
}
