//! `.taiti.yml`, which is never required.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use crate::{
    base::{document, text},
    repo::git::Repo,
};

const FILE: &str = ".taiti.yml";

#[derive(Default)]
pub struct Config {
    /// The Rails application's folder, with a final slash unless it is the top.
    pub app: Option<String>,
    /// Cucumber's folders, each with a final slash.
    pub features: Vec<String>,
    pub main_branch: Option<String>,
    /// Neither analysed nor predicted.
    pub ignore: PathPatterns,
    /// Predicted, but never a reason to call two tasks risky.
    pub ignore_conflicts: PathPatterns,
    /// Globs for the names of branches that are nobody's open work.
    pub exclude_branches: Vec<String>,
    /// The text that all this was read from.
    pub source: String,
}

/// Patterns for paths, read as the lines of a `.gitignore` at the repository's top.
#[derive(Clone, Default)]
pub struct PathPatterns(Option<Arc<Gitignore>>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    app: Option<String>,
    features: document::OneOrMany,
    main_branch: Option<String>,
    ignore: document::OneOrMany,
    ignore_conflicts: document::OneOrMany,
    exclude_branches: document::OneOrMany,
}

impl Config {
    /// Reads the file at the top of the work tree, or of HEAD where that is not checked out.
    pub fn load(repo: &Repo) -> Result<Self> {
        let on_disk = |name| {
            repo.work_directory()
                .map(|top| top.join(name))
                .filter(|path| path.exists())
        };
        if on_disk(FILE).is_none() && on_disk(".taiti.yaml").is_some() {
            bail!(".taiti.yaml: taiti reads only {FILE}; rename the file");
        }
        let committed = || {
            repo.find("HEAD")
                .and_then(|head| repo.file(head, FILE))
                .filter(|_| repo.work_directory().is_none() || repo.is_sparse())
        };
        match (on_disk(FILE), committed()) {
            (Some(path), _) => Self::parse(&text::read(&path)?),
            (None, Some(id)) => Self::parse(&repo.text(id)?.with_context(|| {
                format!("{FILE}: the committed file is too large, or this clone lacks its content")
            })?),
            (None, None) => Ok(Self::default()),
        }
    }

    pub fn parse(yaml: &str) -> Result<Self> {
        let written: Written = document::from_yaml::<Option<_>>(yaml, FILE)?.unwrap_or_default();
        Ok(Self {
            source: yaml.to_owned(),
            app: filled(written.app.as_slice()).next().map(folder),
            features: filled(&written.features.0).map(folder).collect(),
            main_branch: filled(written.main_branch.as_slice())
                .next()
                .map(str::to_owned),
            ignore: PathPatterns::new(&written.ignore.0).context(format!("{FILE}: `ignore`"))?,
            ignore_conflicts: PathPatterns::new(&written.ignore_conflicts.0)
                .context(format!("{FILE}: `ignore_conflicts`"))?,
            exclude_branches: filled(&written.exclude_branches.0)
                .map(str::to_owned)
                .collect(),
        })
    }
}

/// A value that is left blank says nothing, where as a path it would cover the whole repository.
fn filled(values: &[String]) -> impl Iterator<Item = &str> {
    values
        .iter()
        .map(|value| value.trim())
        .filter(|value| !value.is_empty())
}

fn folder(path: &str) -> String {
    path.split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .map(|part| format!("{part}/"))
        .collect()
}

impl PathPatterns {
    fn new(patterns: &[String]) -> Result<Self> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for pattern in filled(patterns) {
            builder.add_line(None, &gitignore_line(pattern))?;
        }
        let rules = builder.build()?;
        Ok(Self((!rules.is_empty()).then(|| Arc::new(rules))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// As in git, nothing inside an ignored folder can be taken back.
    pub fn is_match(&self, path: &str) -> bool {
        let Some(rules) = &self.0 else {
            return false;
        };
        let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        folders.any(|folder| rules.matched(folder, true).is_ignore())
            || rules.matched(path, false).is_ignore()
    }
}

/// People also write `./db/schema.rb` and `db\schema.rb`, which git's own rules would never match.
fn gitignore_line(pattern: &str) -> String {
    let (negation, path) = pattern.split_at(usize::from(pattern.starts_with('!')));
    let path = path.replace('\\', "/");
    let path = match path.strip_prefix("./") {
        Some(rest) => format!("/{rest}"),
        None if path.starts_with('#') => format!("\\{path}"),
        None => path,
    };
    format!("{negation}{path}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_key_suggests_the_nearest() {
        let error = Config::parse("app: web\nmainbranch: trunk\n")
            .err()
            .unwrap()
            .to_string();
        assert!(
            error.contains("line 2") && error.contains("did you mean `main_branch`"),
            "{error}"
        );
    }

    #[test]
    fn ignores_as_git_does() {
        let config = Config::parse("ignore: [vendor/, '*.lock', ./db/schema.rb]").unwrap();
        let paths = [
            "web/vendor/a/b.rb",
            "web/Gemfile.lock",
            "db/schema.rb",
            "web/db/schema.rb",
        ];
        assert_eq!(
            paths.map(|path| config.ignore.is_match(path)),
            [true, true, true, false]
        );
    }

    #[test]
    fn a_later_pattern_takes_files_back() {
        let yaml = "ignore: ['vendor/*', '!vendor/ours', log/, '!log/keep.rb']";
        let config = Config::parse(yaml).unwrap();
        let paths = ["vendor/gem/a.rb", "vendor/ours/a.rb", "log/keep.rb"];
        assert_eq!(
            paths.map(|path| config.ignore.is_match(path)),
            [true, false, true]
        );
    }

    #[test]
    fn an_empty_file_is_the_default() {
        assert!(
            Config::parse("# nothing yet\n")
                .unwrap()
                .features
                .is_empty()
        );
    }
}
