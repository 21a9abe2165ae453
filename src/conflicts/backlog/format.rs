//! Tells the formats of a backlog apart by their content, since standard input has no file name.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use itertools::Itertools;
use regex::Regex;

use super::{checklist, issues, pattern, spreadsheet::Header};
use crate::base::document::tree;

#[derive(Clone, Copy)]
pub enum Format {
    /// taiti's own, which may be written as JSON too.
    Yaml,
    /// The JSON of GitHub's and GitLab's command-line tools.
    Issues,
    Spreadsheet(Header),
    Checklist,
}

const FORMATS: &str = "A backlog is one of these:
  - YAML or JSON: a list of tasks, each with a `name` and one of `task`, `gherkin` and `text`
  - CSV from Jira or Linear, with a Summary or Title column
  - JSON from GitHub: gh issue list --json number,title,body,state,assignees,labels
  - JSON from GitLab: glab issue list --output json
  - Markdown: a list with check boxes, such as `- [ ] Print an invoice`";

/// One of the keys without which no YAML is a backlog: where a backlog has it, and anywhere.
static OUTER_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(tasks|- \{?name)\s*:"));
static ANY_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)\b(tasks|name)["']?\s*:"#));

impl Format {
    /// A ticket's description may hold text of any format, so the way that the file starts counts first.
    pub fn of(text: &str) -> Result<Self> {
        let is_content = |line: &&str| !line.is_empty() && *line != "---" && !line.starts_with('#');
        let mut content = text.lines().map(str::trim).filter(is_content);
        let Some(first) = content.next() else {
            bail!("the backlog is empty. {FORMATS}");
        };
        let starts_as_checklist = checklist::is_item(first)
            || first.ends_with(':') && content.next().is_some_and(checklist::is_item);
        let starts_as_yaml = OUTER_KEY.is_match(first)
            || first == "[]"
            || first.starts_with(['[', '{']) && ANY_KEY.is_match(text);
        if starts_as_checklist {
            Ok(Self::Checklist)
        } else if issues::is_export(text) {
            Ok(Self::Issues)
        } else if starts_as_yaml {
            Ok(Self::Yaml)
        } else if let Some(header) = Header::find(text) {
            Ok(Self::Spreadsheet(header))
        } else if text.lines().any(|line| OUTER_KEY.is_match(line)) {
            Ok(Self::Yaml)
        } else if text.lines().any(checklist::is_item) {
            Ok(Self::Checklist)
        } else if ANY_KEY.is_match(text) && tree::parse(text, "").is_ok() {
            Ok(Self::Yaml)
        } else {
            Err(not_a_backlog())
        }
    }
}

pub fn not_a_backlog() -> anyhow::Error {
    anyhow::anyhow!("this is not a backlog. {FORMATS}")
}

/// Blanks a code fence around the whole text, as a copy from a chat has. The lines keep their numbers.
pub fn without_fence(text: &str) -> String {
    let lines = text.trim_end().lines().collect_vec();
    match &lines[..] {
        [first, inner @ .., last] if first.starts_with("```") && last.trim() == "```" => {
            format!("\n{}\n", inner.join("\n"))
        }
        _ => text.to_owned(),
    }
}
