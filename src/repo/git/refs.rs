//! Names of commits: revisions, branches and the refs of pull requests.

use anyhow::{Result, anyhow};
use git2::BranchType;
use itertools::Itertools;

use super::{Id, Repo};
use crate::base::spelling::nearest;

/// What GitHub, GitLab and their users call the folder of pull requests' refs.
const PULL_REQUEST_FOLDERS: [&str; 3] = ["pull", "pr", "merge-requests"];

#[derive(Clone)]
pub struct Branch {
    /// Such as `topic`, `origin/topic` or `pull/7/merge`.
    pub name: String,
    /// The name without its remote, such as `topic` or `pull/7`.
    pub short_name: String,
    /// `None` for a local branch.
    pub remote: Option<String>,
    /// For a pull request's merge ref this is the pull request's own last commit.
    pub tip: Id,
    /// The number of the pull request whose ref this is.
    pub pull_request: Option<u64>,
}

impl Branch {
    /// Whether it comes from a forge's trial merge of a pull request.
    pub fn is_merge_ref(&self) -> bool {
        self.remote.is_some() && pull_request_in(&self.name).is_some_and(|(_, is_merge)| is_merge)
    }
}

impl Repo {
    /// The commit that `revision` names, if any. As in `git switch`, a bare name finds a branch on `origin`.
    pub fn find(&self, revision: &str) -> Option<Id> {
        let handle = self.handle().ok()?;
        let object = handle
            .revparse_single(revision)
            .or_else(|_| handle.revparse_single(&format!("refs/remotes/origin/{revision}")));
        Some(Id(object.ok()?.peel_to_commit().ok()?.id()))
    }

    pub fn resolve(&self, revision: &str) -> Result<Id> {
        self.find(revision).ok_or_else(|| {
            let branches = self.branches().unwrap_or_default();
            let similar = nearest(revision, branches.iter().map(|branch| branch.name.as_str()));
            let similar = similar.filter(|name| strsim::jaro_winkler(name, revision) > 0.8);
            let guess = similar.map(|name| format!("did you mean `{name}`? ")).unwrap_or_default();
            anyhow!(
                "there is no branch or commit `{revision}` here; {guess}`git branch --all` lists the branches, \
                 and `{}` brings the rest",
                self.fetch_command()
            )
        })
    }

    /// Local branches, then the origin's, then the rest, each by name.
    pub fn branches(&self) -> Result<&[Branch]> {
        if let Some(known) = self.branches.get() {
            return Ok(known);
        }
        let mut branches = Vec::new();
        for found in self.handle()?.branches(None)? {
            let (branch, kind) = found?;
            let name = String::from_utf8_lossy(branch.name_bytes()?);
            // A symbolic ref, such as `origin/HEAD`, has no target of its own.
            if let Some(tip) = branch.get().target() {
                branches.push(self.branch(&name, kind, Id(tip))?);
            }
        }
        branches.sort_by_cached_key(|branch| {
            let is_elsewhere = branch.remote.as_ref().map(|remote| remote != "origin");
            (
                branch.pull_request.is_some(),
                is_elsewhere,
                branch.name.clone(),
            )
        });
        Ok(self.branches.get_or_init(|| branches))
    }

    fn branch(&self, name: &str, kind: BranchType, tip: Id) -> Result<Branch> {
        let mut branch = Branch {
            name: name.to_owned(),
            short_name: name.to_owned(),
            remote: None,
            tip,
            pull_request: None,
        };
        if kind == BranchType::Local {
            return Ok(branch);
        }
        let (remote, rest) = name.split_once('/').unwrap_or(("", name));
        (branch.remote, branch.short_name) = (Some(remote.to_owned()), rest.to_owned());
        if let Some((number, is_merge)) = pull_request_in(name) {
            (branch.pull_request, branch.short_name) = (Some(number), format!("pull/{number}"));
            if let (true, [_, head]) = (is_merge, &self.commit(tip)?.parents[..]) {
                branch.tip = *head;
            }
        }
        Ok(branch)
    }

    /// The last commit of a pull request, if one of its refs has been fetched.
    pub fn pull_request_head(&self, number: u64) -> Option<Id> {
        let head = |folder| self.find(&format!("refs/{folder}/{number}/head"));
        PULL_REQUEST_FOLDERS.into_iter().find_map(head).or_else(|| {
            let mut branches = self.branches().ok()?.iter();
            Some(
                branches
                    .find(|branch| branch.pull_request == Some(number))?
                    .tip,
            )
        })
    }

    /// If `commit` is a forge's trial merge of a pull request, the number of that pull request.
    pub fn pull_request_merged_by(&self, commit: Id) -> Result<Option<u64>> {
        for reference in self.handle()?.references_glob("refs/*/merge")? {
            let reference = reference?;
            let name = String::from_utf8_lossy(reference.name_bytes());
            if reference.target() == Some(commit.0)
                && let Some((number, _)) = pull_request_in(&name)
            {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// The name of the branch that is checked out.
    pub fn current_branch(&self) -> Option<String> {
        self.points_to("HEAD", "refs/heads/")
    }

    /// The local tip of a branch and its tip on `origin`, since either may be ahead.
    pub fn tips_of(&self, branch: &str) -> Vec<Id> {
        let tip = |prefix| {
            let name = format!("{prefix}{branch}");
            self.handle().ok()?.refname_to_id(&name).ok().map(Id)
        };
        ["refs/heads/", "refs/remotes/origin/"]
            .into_iter()
            .filter_map(tip)
            .collect()
    }

    /// What the symbolic ref `name` points to, without `prefix`.
    pub(super) fn points_to(&self, name: &str, prefix: &str) -> Option<String> {
        let reference = self.handle().ok()?.find_reference(name).ok()?;
        String::from_utf8_lossy(reference.symbolic_target_bytes()?)
            .strip_prefix(prefix)
            .map(str::to_owned)
    }
}

/// The number in a name that ends like `pull/7/head` or `pull/7/merge`, and whether it is the latter.
fn pull_request_in(name: &str) -> Option<(u64, bool)> {
    let (end, number, folder) = name.rsplit('/').next_tuple()?;
    let is_of_that_form = PULL_REQUEST_FOLDERS.contains(&folder) && matches!(end, "head" | "merge");
    is_of_that_form.then_some((number.parse().ok()?, end == "merge"))
}
