//! Finds the branch that tasks land on, also where no `origin/HEAD` names it.

use std::{cmp::Reverse, env};

use anyhow::{Result, bail};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Id, Repo};

const RELEASE_NAMES: [&str; 3] = ["main", "master", "trunk"];
const DEVELOPMENT_NAMES: [&str; 3] = ["develop", "development", "dev"];

/// How GitLab and GitHub tell a job the default branch, or the target of its pull request.
const CI_VARIABLES: [&str; 2] = ["CI_DEFAULT_BRANCH", "GITHUB_BASE_REF"];

/// How many of the newest branches are asked where they started from.
const BRANCHES_ASKED: usize = 15;

impl Repo {
    /// The main branch's name, from what the repository says of itself.
    pub fn default_branch(&self) -> Result<String> {
        if let Some(known) = self.default_branch.get() {
            return Ok(known.clone());
        }
        let name = self.find_default_branch()?;
        Ok(self.default_branch.get_or_init(|| name).clone())
    }

    fn find_default_branch(&self) -> Result<String> {
        let exists = |name: &str| !self.tips_of(name).is_empty();
        let declared = [
            self.points_to("refs/remotes/origin/HEAD", "refs/remotes/origin/"),
            self.current_branch()
                .filter(|_| self.work_directory.is_none()),
        ];
        let from_ci = CI_VARIABLES.map(|variable| env::var(variable).ok());
        if let Some(name) = declared
            .into_iter()
            .chain(from_ci)
            .flatten()
            .find(|name| exists(name))
        {
            return Ok(name);
        }

        let usual = [RELEASE_NAMES, DEVELOPMENT_NAMES]
            .map(|names| names.into_iter().find(|name| exists(name)));
        match usual {
            [Some(release), Some(development)] if self.lands_on(development, release)? => {
                return Ok(development.to_owned());
            }
            [Some(name), _] | [None, Some(name)] => return Ok(name.to_owned()),
            [None, None] => {}
        }
        if let Some(name) = self
            .setting("init.defaultBranch")
            .filter(|name| exists(name))
        {
            return Ok(name);
        }

        let branches = self.branches()?;
        let checked_out = self.base_of_checked_out_merge()?;
        if let Some(target) = branches
            .iter()
            .find(|branch| Some(branch.tip) == checked_out)
        {
            return Ok(target.short_name.clone());
        }
        match branches
            .iter()
            .map(|branch| &branch.short_name)
            .all_equal_value()
        {
            // In a clone of one branch, as CI makes them, that branch is usually the task.
            Ok(only) if !self.may_lack_branches() => Ok(only.clone()),
            _ => bail!(
                "cannot tell which branch is the main one; name it with --base, or with `main_branch` in .taiti.yml. \
                 If it was never fetched, run `{} && git remote set-head origin --auto`",
                self.fetch_command()
            ),
        }
    }

    /// Whether work lands on `development` and not on `release`, going by where branches start.
    fn lands_on(&self, development: &str, release: &str) -> Result<bool> {
        let tips = [development, release].map(|name| self.tips_of(name));
        let only_on = |own: usize| {
            let commits = self.commits_beyond(&tips[1 - own], &tips[own])?;
            anyhow::Ok(commits.into_iter().collect::<FxHashSet<_>>())
        };
        let (only_on_development, only_on_release) = (only_on(0)?, only_on(1)?);
        let vote = |start: Id| {
            i32::from(only_on_development.contains(&start))
                - i32::from(only_on_release.contains(&start))
        };
        let target = self.base_of_checked_out_merge()?;
        if let Some(decisive) = target.map(vote).filter(|&vote| vote != 0) {
            return Ok(decisive > 0);
        }

        let mut others = Vec::new();
        for branch in self.branches()? {
            if ![development, release].contains(&branch.short_name.as_str()) {
                others.push((Reverse(self.commit(branch.tip)?.time), branch.tip));
            }
        }
        let mut votes = 0;
        for (_, tip) in others.into_iter().sorted().dedup().take(BRANCHES_ASKED) {
            votes += self.merge_base(tip, &tips.concat())?.map_or(0, vote);
        }
        // `dev` is also a common name for one person's branch, so it needs some evidence.
        let is_ahead = !only_on_development.is_empty() && only_on_release.is_empty();
        Ok(votes > 0 || votes == 0 && is_ahead && development != "dev")
    }

    /// The target's commit, if HEAD is a forge's trial merge of a pull request.
    fn base_of_checked_out_merge(&self) -> Result<Option<Id>> {
        match self.find("HEAD") {
            Some(head) if self.pull_request_merged_by(head)?.is_some() => {
                Ok(self.commit(head)?.parents.first().copied())
            }
            _ => Ok(None),
        }
    }
}
