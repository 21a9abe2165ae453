//! Commits, their authors and their ancestry.

use std::env;

use anyhow::{Context, Result};
use git2::{ErrorCode, Oid};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Id, Repo, command, work_tree::output_of};

pub struct Commit {
    pub id: Id,
    pub parents: Vec<Id>,
    /// Seconds since 1970, when it was committed.
    pub time: i64,
    pub message: String,
    pub author: AuthorKey,
}

/// The hashes of an author's name and address, which are enough to tell who else is the same person.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AuthorKey([u32; 2]);

impl AuthorKey {
    pub fn is(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(&own, other)| own == other)
    }
}

/// An author, under the name and address that `.mailmap` gives them.
#[derive(Clone, Debug, Default)]
pub struct Person {
    pub name: String,
    pub email: String,
}

/// The tools that keep dependencies up to date. Each starts its branches' names with its own.
pub const UPDATERS: [&str; 5] = ["dependabot", "renovate", "depfu", "greenkeeper", "snyk"];

impl Person {
    /// GitHub's apps are called `name[bot]`, and others `Renovate Bot` or `snyk-bot`.
    pub fn is_bot(&self) -> bool {
        let name = self.name.to_lowercase();
        ["[bot]", " bot", "-bot", "_bot"]
            .iter()
            .any(|ending| name.ends_with(ending))
            || self.email.contains("[bot]@")
            || UPDATERS.contains(&name.as_str())
    }

    /// People commit under one name from several addresses, and the other way round.
    pub fn is(&self, other: &Self) -> bool {
        let agree = |a: &str, b: &str| !a.is_empty() && a.eq_ignore_ascii_case(b);
        agree(&self.email, &other.email) || agree(&self.name, &other.name)
    }

    fn of(signature: &git2::Signature<'_>, mailmap: Option<&git2::Mailmap>) -> Self {
        let mapped = mailmap.and_then(|mailmap| mailmap.resolve_signature(signature).ok());
        let signature = mapped.as_ref().unwrap_or(signature);
        Self {
            name: String::from_utf8_lossy(signature.name_bytes()).into_owned(),
            email: String::from_utf8_lossy(signature.email_bytes()).into_owned(),
        }
    }
}

impl Repo {
    pub fn commit(&self, id: Id) -> Result<Commit> {
        let commit = self.find_commit(id)?;
        let author = commit.author();
        let hashes = [author.name_bytes(), author.email_bytes()].map(|text| xxh3_64(text) as u32);
        Ok(Commit {
            author: AuthorKey(hashes),
            id,
            parents: commit.parent_ids().map(Id).collect(),
            time: commit.time().seconds(),
            message: String::from_utf8_lossy(commit.message_bytes()).into_owned(),
        })
    }

    pub(super) fn find_commit(&self, id: Id) -> Result<git2::Commit<'_>> {
        self.handle()?
            .find_commit(self.replaced(id.0))
            .map_err(|error| self.explain(error))
    }

    /// The author of each of `commits` that is no merge. Whoever merges need not own the work.
    pub fn authors(&self, commits: &[Id]) -> Result<Vec<Person>> {
        let mailmap = self.handle()?.mailmap().ok();
        let mut authors = Vec::new();
        for &id in commits {
            let commit = self.find_commit(id)?;
            if commit.parent_count() < 2 {
                authors.push(Person::of(&commit.author(), mailmap.as_ref()));
            }
        }
        Ok(authors)
    }

    /// Whom git would name as the author of a commit made now, if it has been told.
    pub fn user(&self) -> Option<Person> {
        let told = |variable, key| env::var(variable).ok().or_else(|| self.setting(key));
        let name = told("GIT_AUTHOR_NAME", "user.name")?;
        let email = told("GIT_AUTHOR_EMAIL", "user.email")?;
        let signature = git2::Signature::now(&name, &email).ok()?;
        Some(Person::of(
            &signature,
            self.handle().ok()?.mailmap().ok().as_ref(),
        ))
    }

    /// The commits that `tip` has and `base` lacks, newest first.
    pub fn commits_between(&self, base: Option<Id>, tip: Id) -> Result<Vec<Id>> {
        self.commits_beyond(base.as_slice(), &[tip])
    }

    /// The commits that some of `tips` has and every one of `bases` lacks, newest first.
    pub fn commits_beyond(&self, bases: &[Id], tips: &[Id]) -> Result<Vec<Id>> {
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        if !self.replacements.is_empty() {
            let hidden = bases.iter().map(|base| format!("^{base}"));
            return self.ask_git(&["rev-list"], tips.iter().map(Id::to_string).chain(hidden));
        }
        let mut walk = self.handle()?.revwalk()?;
        tips.iter().try_for_each(|tip| walk.push(tip.0))?;
        bases.iter().try_for_each(|base| walk.hide(base.0))?;
        walk.map(|id| id.map(Id).map_err(|error| self.explain(error)))
            .collect()
    }

    /// The best common ancestor of `one` and a merge of all `others`.
    pub fn merge_base(&self, one: Id, others: &[Id]) -> Result<Option<Id>> {
        Ok(self.merge_bases(one, others)?.first().copied())
    }

    /// All such ancestors, of which there are several where two lines have each merged the other.
    pub fn merge_bases(&self, one: Id, others: &[Id]) -> Result<Vec<Id>> {
        let ids = [one].into_iter().chain(others.iter().copied().unique());
        if !self.replacements.is_empty() {
            // `git merge-base` fails without a word where there is none.
            let bases = self.ask_git(&["merge-base", "--all"], ids.map(|id| id.to_string()));
            return Ok(bases.unwrap_or_default());
        }
        let ids = ids.map(|id| id.0).collect_vec();
        match self.handle()?.merge_bases_many(&ids) {
            Ok(bases) => Ok(bases.iter().copied().map(Id).collect()),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(Vec::new()),
            Err(error) => Err(self.explain(error)),
        }
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn contains(&self, tip: Id, commit: Id) -> Result<bool> {
        Ok(tip == commit || self.merge_base(commit, &[tip])? == Some(commit))
    }

    /// Asks git for a list of commits. libgit2's walks do not follow `git replace`.
    fn ask_git(&self, words: &[&str], revisions: impl Iterator<Item = String>) -> Result<Vec<Id>> {
        let mut git = command(&self.git_directory);
        git.env("GIT_DIR", &self.git_directory)
            .env("GIT_NO_LAZY_FETCH", "1");
        let listing = output_of(git.args(words).args(revisions))?;
        listing.lines().map(|line| self.parse_id(line)).collect()
    }

    pub(super) fn parse_id(&self, hexadecimal: &str) -> Result<Id> {
        Oid::from_str_ext(hexadecimal, self.handle()?.object_format())
            .map(Id)
            .with_context(|| format!("git printed `{hexadecimal}` where an id was expected"))
    }
}
