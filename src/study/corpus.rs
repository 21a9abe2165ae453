//! A list of past tasks, and the clones that hold them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::mine::{self, Dropped, Mining, Wanted};
use crate::{
    base::{document, text},
    repo::{git, workspace::Workspace},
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
    /// Known only for a corpus that was just mined.
    #[serde(skip)]
    pub coverage: Option<Coverage>,
}

/// How much of a repository's work a corpus holds.
#[derive(Clone, Copy, Serialize)]
pub struct Coverage {
    pub kept: usize,
    /// How many pull requests and commits people landed in the same time.
    pub by_people: usize,
}

/// How tasks are read and scored, unless the user says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Protocol {
    pub known: Known,
    pub changes: Changes,
    pub scope: Scope,
    /// Whether each task is scored at each stage, in place of once by `known` and `changes`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stages: bool,
}

impl Protocol {
    /// How a repository's own past is scored.
    pub const OF_REPOSITORY: Self = Self {
        known: Known::Cucumber,
        changes: Changes::Net,
        scope: Scope::All,
        stages: true,
    };
}

impl Default for Protocol {
    fn default() -> Self {
        Self {
            known: Known::Cucumber,
            changes: Changes::Net,
            scope: Scope::All,
            stages: false,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PastTask {
    pub repository: String,
    #[serde(deserialize_with = "crate::base::document::scalar")]
    pub id: String,
    pub base: String,
    pub tip: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Only a task whose first commit was not its last has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first: Option<FirstCommit>,
    /// When its first commit was made and when it landed, in seconds since 1970.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opened: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub landed: Option<i64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FirstCommit {
    pub base: String,
    pub tip: String,
}

impl Corpus {
    pub fn of_mining(mining: &Mining, wanted: Wanted, repository: &str) -> Self {
        let protocol = match wanted {
            Wanted::PullRequests => Protocol {
                known: Known::Tests,
                ..Protocol::OF_REPOSITORY
            },
            Wanted::Scenarios { changes, .. } => Protocol {
                changes,
                ..Protocol::default()
            },
        };
        let by_bots = mining.dropped.get(&Dropped::ByBot).copied().unwrap_or(0);
        Self {
            protocol,
            tasks: mining.past_tasks(repository),
            coverage: Some(Coverage {
                kept: mining.tasks.len(),
                by_people: mining.candidates - by_bots,
            }),
            ..Self::default()
        }
    }

    /// A repository's newest tasks that suit `protocol`.
    pub fn of_repository(workspace: &Workspace, protocol: Protocol, limit: usize) -> Result<Self> {
        let reads_only_cucumber = protocol.changes == Changes::Paper
            || matches!(protocol.known, Known::Cucumber | Known::Scenarios);
        let (wanted, needed) = if reads_only_cucumber && !protocol.stages {
            (
                Wanted::Scenarios {
                    changes: protocol.changes,
                    own_work: true,
                },
                "both scenarios and application files",
            )
        } else {
            (Wanted::PullRequests, "app/ or lib/")
        };
        let options = mine::Options {
            wanted,
            limit: Some(limit),
            since: None,
        };
        let mining = mine::mine(workspace, workspace.main_tip()?, options)?;
        ensure!(
            !mining.tasks.is_empty(),
            "no past task here changes {needed}, so there is nothing to score; `taiti mine` says what was dropped{}",
            workspace.repo.shallow_hint()
        );
        Ok(Self::of_mining(&mining, wanted, &workspace.repo.url()))
    }

    /// Whether all of its tasks are from one repository, and that is this one.
    pub fn is_of(&self, workspace: &Workspace) -> bool {
        self.repositories().len() == 1
            && self
                .tasks
                .iter()
                .any(|task| workspace.repo.find(&task.tip).is_some())
    }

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

    /// The folder of each of `urls`. Where some have none, the error says how to get them.
    pub fn require(&self, urls: &[&str]) -> Result<Vec<PathBuf>> {
        let quote = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
        let command = |url: &&str| {
            format!(
                "  git clone --mirror -- {} {}",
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
        Ok(urls.iter().filter_map(|url| self.find(url)).collect())
    }

    /// The only use of the network.
    pub fn clone(&self, url: &str) -> Result<()> {
        fs::create_dir_all(self.0)
            .with_context(|| format!("cannot create {}", self.0.display()))?;
        let mut clone = git::command(Path::new("."));
        // Other transports run a program that the URL names.
        clone
            .env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file")
            .args(["clone", "--mirror", "--quiet", "--", url])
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
