//! Names of commits: revisions, branches and the main branch.

use anyhow::{Result, anyhow, bail};
use git2::BranchType;
use itertools::Itertools;

use super::{Id, Repo};
use crate::base::spelling::nearest;

pub struct Branch {
    /// Such as `topic` or `origin/topic`.
    pub name: String,
    /// The name without its remote.
    pub short_name: String,
    pub tip: Id,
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

    /// Local branches, then remote ones, each by name.
    pub fn branches(&self) -> Result<Vec<Branch>> {
        let mut branches = Vec::new();
        for found in self.handle()?.branches(None)? {
            let (branch, kind) = found?;
            let (Some(tip), name) = (
                branch.get().target(),
                String::from_utf8_lossy(branch.name_bytes()?),
            ) else {
                continue;
            };
            let short_name = match name.split_once('/') {
                Some((_, rest)) if kind == BranchType::Remote => rest.to_owned(),
                _ => name.to_string(),
            };
            branches.push(Branch {
                name: name.into_owned(),
                short_name,
                tip: Id(tip),
            });
        }
        branches.sort_by(|a, b| {
            (a.name != a.short_name, &a.name).cmp(&(b.name != b.short_name, &b.name))
        });
        Ok(branches)
    }

    /// The name of the branch that is checked out.
    pub fn current_branch(&self) -> Option<String> {
        self.points_to("HEAD", "refs/heads/")
    }

    /// The main branch's name, from what the repository says of itself.
    pub fn main_branch(&self) -> Result<String> {
        let bare_head = self
            .current_branch()
            .filter(|_| self.work_directory.is_none());
        let configured = self
            .handle()?
            .config()?
            .get_string("init.defaultBranch")
            .ok();
        let candidates = [
            self.points_to("refs/remotes/origin/HEAD", "refs/remotes/origin/"),
            bare_head,
        ]
        .into_iter()
        .flatten()
        .chain(["main", "master", "trunk", "develop", "development", "dev"].map(String::from))
        .chain(configured);
        for name in candidates {
            if !self.tips_of(&name).is_empty() {
                return Ok(name);
            }
        }
        let branches = self.branches()?;
        match branches.first() {
            // In a clone of one branch, as CI makes them, that branch is usually the task.
            Some(first)
                if !self.may_lack_branches()
                    && branches
                        .iter()
                        .all(|branch| branch.short_name == first.short_name) =>
            {
                Ok(first.short_name.clone())
            }
            _ => bail!(
                "cannot tell which branch is the main one; name it with --base, or with `main_branch` in .taiti.yml. \
                 If it was never fetched, run `{} && git remote set-head origin --auto`",
                self.fetch_command()
            ),
        }
    }

    /// Whether the clone was made with only some of its origin's branches.
    pub fn may_lack_branches(&self) -> bool {
        self.follows_few_branches()
            || self.is_shallow
                && self
                    .branches()
                    .unwrap_or_default()
                    .iter()
                    .map(|it| &it.short_name)
                    .all_equal()
    }

    fn follows_few_branches(&self) -> bool {
        let Some(origin) = self
            .handle()
            .ok()
            .and_then(|it| it.find_remote("origin").ok())
        else {
            return false;
        };
        origin.refspecs().next().is_some()
            && origin.refspecs().all(|it| !it.src_bytes().contains(&b'*'))
    }

    /// The command that brings every branch of the origin, with all of its history.
    pub fn fetch_command(&self) -> String {
        let widen = if self.follows_few_branches() {
            "git remote set-branches origin '*' && "
        } else {
            ""
        };
        let deepen = if self.is_shallow { " --unshallow" } else { "" };
        // A bare clone follows no branch.
        let branches = if self.work_directory.is_none() {
            " origin 'refs/heads/*:refs/heads/*'"
        } else {
            ""
        };
        format!("{widen}git fetch{deepen}{branches}")
    }

    /// The local tip of a branch and its tip on `origin`, since either may be ahead.
    pub fn tips_of(&self, branch: &str) -> Vec<Id> {
        let tip = |prefix| {
            self.handle()
                .ok()?
                .refname_to_id(&format!("{prefix}{branch}"))
                .ok()
                .map(Id)
        };
        ["refs/heads/", "refs/remotes/origin/"]
            .into_iter()
            .filter_map(tip)
            .collect()
    }

    /// Where others can get this repository: its origin without any password or token, or else its folder.
    pub fn url(&self) -> String {
        let origin = || {
            self.handle()
                .ok()?
                .config()
                .ok()?
                .get_string("remote.origin.url")
                .ok()
        };
        let folder = || {
            self.work_directory()
                .unwrap_or(&self.git_directory)
                .components()
                .as_path()
                .display()
                .to_string()
        };
        let url = origin().unwrap_or_else(folder);
        let Some((scheme, rest)) = url.split_once("://").filter(|(scheme, _)| *scheme != "ssh")
        else {
            return url;
        };
        let host_end = rest.find('/').unwrap_or(rest.len());
        format!(
            "{scheme}://{}",
            &rest[rest[..host_end].rfind('@').map_or(0, |at| at + 1)..]
        )
    }

    fn points_to(&self, name: &str, prefix: &str) -> Option<String> {
        let reference = self.handle().ok()?.find_reference(name).ok()?;
        String::from_utf8_lossy(reference.symbolic_target_bytes()?)
            .strip_prefix(prefix)
            .map(str::to_owned)
    }
}
