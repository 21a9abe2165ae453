//! `.taiti.yml`, which is never required.

use anyhow::{Context, Result, bail, ensure};
use globset::{GlobBuilder, GlobSet};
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
    pub ignore: GlobSet,
    /// Predicted, but never a reason to call two tasks risky.
    pub ignore_conflicts: GlobSet,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    app: Option<String>,
    features: document::OneOrMany,
    main_branch: Option<String>,
    ignore: document::OneOrMany,
    ignore_conflicts: document::OneOrMany,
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
            (None, Some(id)) => Self::parse(&repo.text(id)?),
            (None, None) => Ok(Self::default()),
        }
    }

    pub fn parse(yaml: &str) -> Result<Self> {
        let written: Written = document::from_yaml::<Option<_>>(yaml, FILE)?.unwrap_or_default();
        Ok(Self {
            app: filled(written.app.as_slice()).next().map(folder),
            features: filled(&written.features.0).map(folder).collect(),
            main_branch: filled(written.main_branch.as_slice())
                .next()
                .map(str::to_owned),
            ignore: globs(&written.ignore.0).context(format!("{FILE}: `ignore`"))?,
            ignore_conflicts: globs(&written.ignore_conflicts.0)
                .context(format!("{FILE}: `ignore_conflicts`"))?,
        })
    }
}

/// A value that is left blank says nothing, where as a path it would cover the whole repository.
fn filled(values: &[String]) -> impl Iterator<Item = &str> {
    values
        .iter()
        .map(|it| it.trim())
        .filter(|it| !it.is_empty())
}

fn folder(path: &str) -> String {
    path.split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .map(|part| format!("{part}/"))
        .collect()
}

/// As in `.gitignore`, a pattern without a slash matches at any depth, and a folder covers all in it.
fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in filled(patterns) {
        ensure!(
            !pattern.starts_with('!'),
            "`{pattern}`: a pattern cannot be negated; list only what to ignore"
        );
        let anywhere = if pattern.trim_end_matches('/').contains('/') {
            ""
        } else {
            "**/"
        };
        let path = folder(pattern);
        for glob in [
            format!("{anywhere}{}", path.trim_end_matches('/')),
            format!("{anywhere}{path}**"),
        ] {
            set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
        }
    }
    Ok(set.build()?)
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
    fn an_empty_file_is_the_default() {
        assert!(
            Config::parse("# nothing yet\n")
                .unwrap()
                .features
                .is_empty()
        );
    }
}
