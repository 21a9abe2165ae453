//! A project's text, and edits to it that stay in memory.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use regex::Regex;
use taiti::internals::breaks::{Entry, Repo, Snapshot};

/// Where more files than this mention a name, most of them mean a namesake.
const MOST_MENTIONS: usize = 30;

/// The Ruby, templates, YAML and features of one commit.
pub struct Sources(pub BTreeMap<Arc<str>, String>);

/// A line that a pattern matches.
pub struct Site<'a> {
    pub path: &'a str,
    /// Counted from 0.
    pub index: usize,
    pub line: &'a str,
    /// What the pattern's first group matched.
    pub name: &'a str,
}

/// One side's edits. `None` is a deleted file.
#[derive(Clone)]
pub struct Draft<'a> {
    sources: &'a Sources,
    edits: BTreeMap<String, Option<String>>,
}

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

impl Sources {
    pub fn read(repo: &Repo, snapshot: &Snapshot) -> Result<Self> {
        let is_source = regex(
            r"^(app|lib|config|db|spec|test|features)/.*\.(rb|rake|erb|haml|slim|yml|feature)$",
        );
        let entries = snapshot
            .entries()
            .iter()
            .filter(|entry| is_source.is_match(&entry.path));
        let texts =
            entries.map(|entry| Ok((entry.path.clone(), repo.text(entry.id)?.unwrap_or_default())));
        Ok(Self(texts.collect::<Result<_>>()?))
    }

    pub fn paths(&self, pattern: &str) -> Vec<&str> {
        let pattern = regex(pattern);
        self.0
            .keys()
            .map(|path| &**path)
            .filter(|path| pattern.is_match(path))
            .collect()
    }

    /// Each line that matches `line_pattern`, in the files whose paths match `path_pattern`.
    pub fn sites(&self, path_pattern: &str, line_pattern: &str) -> Vec<Site<'_>> {
        let pattern = regex(line_pattern);
        let mut sites = Vec::new();
        for path in self.paths(path_pattern) {
            for (index, line) in self.0[path].lines().enumerate() {
                if let Some(name) = pattern.captures(line).and_then(|found| found.get(1)) {
                    let name = name.as_str();
                    sites.push(Site {
                        path,
                        index,
                        line,
                        name,
                    });
                }
            }
        }
        sites
    }

    /// The lines above a site that are each indented less than the last, innermost first.
    pub fn outer_lines(&self, site: &Site<'_>) -> Vec<&str> {
        let above: Vec<_> = self.0[site.path].lines().take(site.index).collect();
        let mut depth = indentation(site.line);
        let mut outer = Vec::new();
        for line in above.into_iter().rev() {
            let is_code = !line.trim().is_empty() && !line.trim_start().starts_with('#');
            if is_code
                && indentation(line) < depth
                && !["private", "protected"].contains(&line.trim())
            {
                depth = indentation(line);
                outer.push(line.trim());
            }
        }
        outer
    }

    /// The class or module in whose body a site stands directly, by its indentation.
    pub fn owner(&self, site: &Site<'_>) -> Option<String> {
        let name = |line: &str| {
            let rest = line
                .strip_prefix("class ")
                .or_else(|| line.strip_prefix("module "))?;
            let name = rest.split([' ', '<']).next()?;
            (!name.is_empty()).then(|| name.to_owned())
        };
        let names: Option<Vec<_>> = self.outer_lines(site).into_iter().rev().map(name).collect();
        Some(names?.join("::"))
    }

    pub fn draft(&self) -> Draft<'_> {
        Draft {
            sources: self,
            edits: BTreeMap::new(),
        }
    }
}

impl Draft<'_> {
    fn text(&self, path: &str) -> &str {
        match self.edits.get(path) {
            Some(edited) => edited.as_deref().unwrap_or_default(),
            None => &self.sources.0[path],
        }
    }

    pub fn write(mut self, path: &str, text: &str) -> Self {
        self.edits
            .insert(path.to_owned(), Some(format!("{}\n", text.trim_end())));
        self
    }

    pub fn delete(mut self, path: &str) -> Self {
        self.edits.insert(path.to_owned(), None);
        self
    }

    pub fn move_file(self, old: &str, new: &str) -> Self {
        let text = self.text(old).to_owned();
        self.delete(old).write(new, &text)
    }

    /// Puts `text` in the place of `count` lines from `index` on.
    pub fn splice(self, path: &str, index: usize, count: usize, text: &str) -> Self {
        let mut lines: Vec<_> = self.text(path).lines().collect();
        lines.splice(index..index + count, text.lines());
        let text = lines.join("\n");
        self.write(path, &text)
    }

    pub fn insert(self, path: &str, index: usize, text: &str) -> Self {
        self.splice(path, index, 0, text)
    }

    /// Replaces a site's line, all that is indented below it, and the `end` or bracket that closes it.
    pub fn replace_block(self, site: &Site<'_>, text: &str) -> Self {
        let depth = indentation(site.line);
        let mut count = 1;
        for (offset, line) in self
            .text(site.path)
            .lines()
            .enumerate()
            .skip(site.index + 1)
        {
            let is_level_with = |words: &[&str]| {
                indentation(line) == depth
                    && words.iter().any(|word| line.trim_start().starts_with(word))
            };
            if line.trim().is_empty() || is_level_with(&["rescue", "ensure"]) {
                continue;
            }
            if indentation(line) <= depth
                && !is_level_with(&["}", ")", "]"])
                && line.trim() != "end"
                || indentation(line) < depth
            {
                break;
            }
            count = offset + 1 - site.index;
            if indentation(line) == depth && line.trim() == "end" {
                break;
            }
        }
        self.splice(site.path, site.index, count, text)
    }

    /// Replaces the first `old` in a site's line.
    pub fn replace_in_line(self, site: &Site<'_>, old: &str, new: &str) -> Self {
        self.splice(site.path, site.index, 1, &site.line.replacen(old, new, 1))
    }

    /// Renames a word in the Ruby and templates of the project. A common word is renamed only in
    /// `home` and in the files that mention it.
    pub fn rename(mut self, home: &str, old: &str, new: &str) -> Self {
        let ending = if old.ends_with(['?', '!']) {
            "()"
        } else {
            r"([^\w?!]|$)"
        };
        let word = regex(&format!(r"(?-u:\b){}{ending}", regex::escape(old)));
        let is_code = |path: &str| {
            !path.starts_with("db/") && !path.ends_with(".yml") && !path.ends_with(".feature")
        };
        let mentions = self
            .sources
            .0
            .iter()
            .filter(|(path, text)| is_code(path) && word.is_match(text));
        let mut paths: Vec<&str> = mentions.map(|(path, _)| &**path).collect();
        if paths.len() > MOST_MENTIONS {
            let stem = home
                .rsplit('/')
                .next()
                .unwrap_or(home)
                .trim_end_matches(".rb");
            let owner = regex(&format!("(?i-u){}", stem.replace('_', "_?")));
            paths.retain(|path| *path == home || owner.is_match(&self.sources.0[*path]));
        }
        for path in paths {
            let text = word
                .replace_all(self.text(path), format!("{new}${{1}}"))
                .into_owned();
            if !text.is_empty() {
                self = self.write(path, &text);
            }
        }
        self
    }

    pub fn snapshot(&self, repo: &Repo, base: &Snapshot) -> Result<Snapshot> {
        let mut edits = Vec::new();
        for (path, text) in &self.edits {
            let path = Arc::<str>::from(path.as_str());
            let id = text
                .as_ref()
                .map(|text| repo.hold(text.as_bytes()))
                .transpose()?;
            edits.push((path.clone(), id.map(|id| Entry::regular(path, id))));
        }
        Ok(base.edited(edits))
    }
}

impl Site<'_> {
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.index + 1)
    }
}
