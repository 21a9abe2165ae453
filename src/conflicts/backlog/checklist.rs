//! A Markdown list with check boxes.
//!
//! It is read line by line, and not as strict Markdown, because a list that was typed with `-[]` or with
//! uneven indentation means the same tasks.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::{Captures, Regex};

use super::{Entry, Status, pattern, values};

/// A bullet or a number, a box with its mark, and the text. `[a](...)` is a link, and no box.
static ITEM: LazyLock<Regex> = LazyLock::new(|| {
    let mark = r"\[\s*([^\s\]0-9])?\x{fe0f}?\s*\]";
    pattern(&format!(
        r"^\s*(?:[-*+•]|[0-9]+[.)])?\s*{mark}(\s+\S.*|\w.*)$"
    ))
});
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\]]*)\]\([^)]*\)"));
/// A mention at the end of an item, with or without brackets.
static MENTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s\(?@(\w[\w.-]*)\)?$"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));

const COLUMNS_IN_A_TAB: usize = 4;
/// Markdown nests an item under another when it is indented this much further.
const NESTING: usize = 2;

pub fn is_item(line: &str) -> bool {
    ITEM.is_match(line)
}

pub fn parse(text: &str, file: &str) -> Result<Vec<Entry>> {
    let keep_lines = |comment: &Captures<'_>| "\n".repeat(comment[0].matches('\n').count());
    let text = COMMENT.replace_all(text, keep_lines);
    let mut entries: Vec<Entry> = Vec::new();
    // The status that the last heading gives, and the indentation of the task that is being read.
    let (mut section, mut task_indent) = (Status::Waiting, None);
    let mut is_code = false;
    for (line, number) in text.lines().zip(1..) {
        let (content, indent) = (line.trim(), indentation(line));
        if content.is_empty() {
            continue;
        }
        let is_nested = task_indent.is_some_and(|outer| indent >= outer + NESTING);
        if let Some(entry) = entries.last_mut().filter(|_| is_nested) {
            entry.text += &format!("\n{content}");
            continue;
        }
        task_indent = None;
        if content.starts_with("```") || content.starts_with("~~~") {
            is_code = !is_code;
        } else if is_code {
            continue;
        } else if let Some(item) = ITEM.captures(line) {
            entries.push(entry(&item, section, format!("{file}:{number}"))?);
            task_indent = Some(indent);
        } else if content.starts_with('#') {
            section = if values::says_started(content) {
                Status::InProgress
            } else {
                Status::Waiting
            };
        }
    }
    Ok(entries)
}

fn indentation(line: &str) -> usize {
    let spaces = line.chars().take_while(|space| space.is_whitespace());
    let width = |space| if space == '\t' { COLUMNS_IN_A_TAB } else { 1 };
    spaces.map(width).sum()
}

fn entry(item: &Captures<'_>, section: Status, place: String) -> Result<Entry> {
    let status = match item.get(1).map(|mark| mark.as_str()) {
        None => section,
        Some("x" | "X" | "✓" | "✔" | "✅" | "~") => Status::Done,
        Some("/") => Status::InProgress,
        Some(mark) => bail!(
            "{place}: the mark `[{mark}]` is unknown; write `[ ]` for waiting, `[/]` for in progress \
             or `[x]` for done"
        ),
    };
    let mut name = values::one_line(&LINK.replace_all(&item[2], "$1").replace("**", ""));
    let mut assignees = Vec::new();
    while let Some(mention) = MENTION.captures(&name) {
        assignees.insert(0, mention[1].to_owned());
        name.truncate(name.len() - mention[0].len());
    }
    Ok(Entry {
        status,
        assignees,
        text: name.clone(),
        ..Entry::new(place, name)
    })
}
