//! A list of past tasks, and the clones that hold them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    base::{document, text},
    repo::git,
    study::Changes,
    task::{Known, Scope},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Corpus {
    #[serde(default, skip_serializing)]
    pub schema: Option<u32>,
    /// Where the tasks come from, with credit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(default)]
    pub protocol: Protocol,
    pub tasks: Vec<PastTask>,
}

/// How tasks are read and scored, unless the user says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Protocol {
    pub known: Known,
    pub changes: Changes,
    pub scope: Scope,
}

impl Default for Protocol {
    fn default() -> Self {
        Self {
            known: Known::Tests,
            changes: Changes::Net,
            scope: Scope::All,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PastTask {
    pub repository: String,
    #[serde(deserialize_with = "crate::base::document::scalar")]
    pub id: String,
    pub base: String,
    pub tip: String,
}

impl Corpus {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&text::read(path)?, &path.display().to_string())
    }

    pub fn parse(json: &str, place: &str) -> Result<Self> {
        let corpus: Self = document::from_json(json, place)?;
        ensure!(
            corpus.schema.is_none_or(|it| it == 1),
            "{place}: this corpus is from a newer taiti; upgrade to read it"
        );
        ensure!(
            !corpus.tasks.is_empty(),
            "{place}: the corpus has no tasks; `taiti mine --format json` writes one that has"
        );
        for task in &corpus.tasks {
            let name = project_name(&task.repository);
            let is_plain = !task.repository.starts_with('-')
                && !task.repository.contains("::")
                && !task.repository.contains(char::is_control);
            ensure!(
                is_plain && !matches!(name, "" | "." | "..") && !name.starts_with('-'),
                "{place}: task {}: `{}` is not the URL of a repository",
                task.id,
                task.repository
            );
        }
        Ok(corpus)
    }

    pub fn repositories(&self) -> Vec<&str> {
        self.tasks
            .iter()
            .map(|task| task.repository.as_str())
            .unique()
            .collect()
    }
}

/// The last part of a repository's URL.
pub fn project_name(url: &str) -> &str {
    let url = url
        .trim_end_matches(['/', '\\'])
        .trim_end_matches(".git")
        .trim_end_matches('/');
    url.rsplit(['/', '\\', ':']).next().unwrap_or(url)
}

/// A folder of clones, each named after its repository.
pub struct Clones<'a>(pub &'a Path);

impl Clones<'_> {
    pub fn find(&self, url: &str) -> Option<PathBuf> {
        let is_clone = |path: &PathBuf| path.join(".git").exists() || path.join("HEAD").exists();
        [self.0.join(project_name(url)), self.place(url)]
            .into_iter()
            .find(is_clone)
    }

    fn place(&self, url: &str) -> PathBuf {
        self.0.join(format!("{}.git", project_name(url)))
    }

    /// Refuses to go on without a clone of each of `urls`, and says how to get them.
    pub fn require(&self, urls: &[&str]) -> Result<()> {
        let quote = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
        let command = |url: &&str| {
            format!(
                "  git clone --bare -- {} {}",
                quote(url),
                quote(&self.place(url).to_string_lossy())
            )
        };
        let missing = urls
            .iter()
            .filter(|url| self.find(url).is_none())
            .map(command)
            .join("\n");
        ensure!(
            missing.is_empty(),
            "{} lacks some repositories; add --clone, or run:\n{missing}",
            self.0.display()
        );
        Ok(())
    }

    /// The only use of the network.
    pub fn clone(&self, url: &str) -> Result<()> {
        fs::create_dir_all(self.0)
            .with_context(|| format!("cannot create {}", self.0.display()))?;
        let mut clone = git::command(Path::new("."));
        // Other transports run a program that the URL names.
        clone
            .env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file")
            .args(["clone", "--bare", "--quiet", "--", url])
            .arg(self.place(url));
        let output = clone
            .output()
            .context("cannot run `git clone`; is git on the PATH?")?;
        if !output.status.success() {
            bail!(
                "cannot clone {url}: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(())
    }
}
