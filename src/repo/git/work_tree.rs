//! Uncommitted work. This runs `git status`, because libgit2 cannot read a sparse or split index.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use git2::{ObjectType, Oid, Repository};

use super::{Blob, Edit, Entry, Id, MAX_FILE_SIZE, Repo};

pub struct WorkTree {
    pub directory: PathBuf,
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
                .and_then(|it| Repository::open_from_worktree(&it));
            found.extend(linked.ok().as_ref().and_then(describe));
        }
        found.sort_by(|a, b| a.directory.cmp(&b.directory));
        Ok(found)
    }

    /// The paths that differ from the work tree's head, untracked ones included.
    pub fn uncommitted(&self, tree: &WorkTree) -> Result<Vec<Edit>> {
        let mut status = command(&tree.directory);
        status.env("GIT_NO_LAZY_FETCH", "1").args([
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
        ]);
        // Clean filters are programs, and some write to the repository.
        self.handle()?
            .config()?
            .entries(Some(r"^filter\..*\.(clean|process|required)$"))?
            .for_each(|entry| {
                status
                    .arg("-c")
                    .arg(format!("{}=", String::from_utf8_lossy(entry.name_bytes())));
            })?;
        status.args([
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=all",
        ]);
        let output = status
            .output()
            .context("cannot run `git status`; is git on the PATH?")?;
        ensure!(
            output.status.success(),
            "`git status` failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );

        let listing = String::from_utf8_lossy(&output.stdout);
        // A path that ends in a slash is another repository.
        let paths = listing
            .split('\0')
            .filter_map(|line| line.get(3..))
            .filter(|path| !path.ends_with('/'));
        paths
            .map(|path| Ok((path.into(), self.read_uncommitted(tree, path)?)))
            .collect()
    }

    fn read_uncommitted(&self, tree: &WorkTree, path: &str) -> Result<Option<Entry>> {
        let file = tree.directory.join(path);
        let Some(metadata) = fs::symlink_metadata(&file).ok().filter(|it| !it.is_dir()) else {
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
        }))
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
