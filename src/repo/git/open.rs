//! Opens the repository that git itself would use.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::{Once, OnceLock, RwLock},
};

use anyhow::{Result, anyhow};
use git2::{ErrorCode, ObjectType, Oid, Repository, RepositoryOpenFlags};
use rustc_hash::FxHashMap;
use thread_local::ThreadLocal;

use super::{Id, Repo, command, work_tree::output_of};

const LARGEST_CACHED_TREE: usize = 1 << 20;
const OBJECT_CACHE_BYTES: isize = 48 << 20;

impl Repo {
    /// Opens the repository that holds `directory`. If that is the current folder, git's
    /// environment applies as it does to git, so that a hook sees the commits being pushed.
    pub fn open(directory: &Path) -> Result<Self> {
        configure_libgit2();
        let is_current = env::current_dir().is_ok_and(|current| current == directory);
        let start = match env::var_os("GIT_DIR") {
            Some(named) if is_current && !named.is_empty() => directory.join(named),
            _ => directory.to_owned(),
        };
        let mut opened = repository(&start, is_current);
        let is_refused = |error: &git2::Error| error.code() == ErrorCode::Owner;
        if opened.as_ref().is_err_and(is_refused) && git_trusts(&start) {
            // SAFETY: this sets one flag of libgit2, which other threads only read.
            unsafe { git2::opts::set_verify_owner_validation(false)? };
            opened = repository(&start, is_current);
        }
        let handle = opened.map_err(|error| why_unopened(&start, &error))?;
        Self::from_handle(handle, is_current)
    }

    pub(super) fn from_handle(handle: Repository, follows_environment: bool) -> Result<Self> {
        let is_partial = handle
            .config()?
            .entries(Some(r"^(remote\..*\.promisor|extensions\.partialclone)$"))?
            .next()
            .is_some();
        let repo = Self {
            git_directory: handle.path().to_owned(),
            work_directory: handle.workdir().map(Path::to_owned),
            follows_environment,
            handles: ThreadLocal::new(),
            uncommitted: RwLock::default(),
            merged_texts: RwLock::default(),
            replacements: replacements(&handle)?,
            branches: OnceLock::new(),
            default_branch: OnceLock::new(),
            has_grafts: handle.commondir().join("info/grafts").exists(),
            is_shallow: handle.is_shallow() || handle.commondir().join("shallow").exists(),
            is_partial,
        };
        repo.handles.get_or(|| handle);
        Ok(repo)
    }

    /// The folders that hold the repository's objects.
    pub(super) fn object_directories(&self) -> Result<Vec<PathBuf>> {
        let mut directories = vec![self.handle()?.commondir().join("objects")];
        if self.follows_environment {
            directories.extend(env::var_os("GIT_OBJECT_DIRECTORY").map(PathBuf::from));
            if let Some(list) = env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES") {
                directories.extend(env::split_paths(&list));
            }
        }
        let existing = directories
            .iter()
            .filter_map(|path| path.canonicalize().ok());
        Ok(existing.collect())
    }
}

pub(super) fn repository(
    start: &Path,
    follows_environment: bool,
) -> Result<Repository, git2::Error> {
    let mut flags = RepositoryOpenFlags::CROSS_FS;
    flags.set(RepositoryOpenFlags::FROM_ENV, follows_environment);
    Repository::open_ext(start, flags, [] as [&Path; 0])
}

fn configure_libgit2() {
    static SETUP: Once = Once::new();
    SETUP.call_once(|| {
        // SAFETY: these set globals of libgit2, and `Once` runs them before any other use of it.
        unsafe {
            git2::opts::strict_hash_verification(false);
            git2::opts::set_extensions(&["partialclone"]).expect("the name has no NUL");
            git2::opts::set_cache_object_limit(ObjectType::Tree, LARGEST_CACHED_TREE)
                .expect("trees can be cached");
            git2::opts::set_cache_max_size(OBJECT_CACHE_BYTES).expect("the size is positive");
        }
    });
}

/// git reads `safe.directory` from more places than libgit2 does, so it has the last word.
fn git_trusts(directory: &Path) -> bool {
    output_of(command(directory).args(["rev-parse", "--git-dir"])).is_ok()
}

fn why_unopened(directory: &Path, error: &git2::Error) -> anyhow::Error {
    let place = directory.display();
    match error.code() {
        ErrorCode::NotFound => anyhow!(
            "{place} is not in a git repository; run taiti in a Rails repository, or name one with -C"
        ),
        ErrorCode::Owner => anyhow!(
            "{}; if you trust its owner, allow that path with \
             `git config --global --add safe.directory PATH`",
            error.message()
        ),
        _ => anyhow!("cannot open the repository at {place}: {}", error.message()),
    }
}

/// Reads `refs/replace/`, which libgit2 knows nothing of.
fn replacements(handle: &Repository) -> Result<FxHashMap<Id, Id>> {
    const PREFIX: &str = "refs/replace/";
    let mut found = FxHashMap::default();
    // Listing refs parses them all, and a mirror has thousands, so look for a trace first.
    let folder = handle.commondir();
    let may_have_some = folder.join(PREFIX).exists()
        || folder.join("reftable").exists()
        || fs::read(folder.join("packed-refs"))
            .is_ok_and(|packed| memchr::memmem::find(&packed, PREFIX.as_bytes()).is_some());
    let is_off = env::var_os("GIT_NO_REPLACE_OBJECTS").is_some()
        || handle.config()?.get_bool("core.useReplaceRefs") == Ok(false);
    if !may_have_some || is_off {
        return Ok(found);
    }
    for reference in handle.references_glob(&format!("{PREFIX}*"))? {
        let reference = reference?;
        let name = String::from_utf8_lossy(&reference.name_bytes()[PREFIX.len()..]);
        let original = Oid::from_str_ext(&name, handle.object_format()).ok();
        found.extend(original.map(Id).zip(reference.target().map(Id)));
    }
    Ok(found)
}
