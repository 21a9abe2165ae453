//! Reads a backlog: taiti's own YAML, a tracker's export, or a Markdown list.
//!
//! Each format has a module that turns its text into [`Entry`] values without looking at the repository.
//! This module then makes a task of each entry that is not done.

mod checklist;
mod files;
mod format;
mod issues;
mod join;
mod spreadsheet;
mod values;
mod yaml;

use std::{io, path::Path};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
pub use join::join_branches;
use regex::Regex;
use rustc_hash::FxHashSet;
pub use values::Priority;

use self::format::Format;
use super::{Item, Status, check_count, names};
use crate::{
    base::{
        diagnostic::{Diagnostic, DiagnosticKind},
        text,
    },
    task::Resolver,
};

/// What a backlog says of a task, beyond what tasks from any source have.
pub struct Ticket {
    /// A tracker's ticket is named by its key, and has its title here.
    pub title: Option<String>,
    pub priority: Priority,
    /// Every name of everyone to whom it is assigned.
    pub assignees: Vec<String>,
    /// Its text and its Gherkin, to describe its branch with.
    words: String,
}

/// A task of a backlog, checked as far as it can be without the repository.
pub struct Entry {
    place: String,
    name: String,
    title: Option<String>,
    /// A TASK, as on the command line.
    task: Option<String>,
    gherkin: Vec<String>,
    text: String,
    status: Status,
    assignees: Vec<String>,
    estimate: Option<f32>,
    priority: Priority,
    after: Vec<String>,
    files: Vec<String>,
}

/// The tasks that are not done, from the file at `path`, or from standard input if that is `-`.
pub fn read(
    path: &Path,
    resolver: &Resolver<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Item>> {
    let entries = if path == Path::new("-") {
        let name = "standard input";
        parse(&text::read_from(io::stdin(), name)?, name, diagnostics)?
    } else {
        parse(&text::read(path)?, &path.display().to_string(), diagnostics)?
    };
    let resolve = |entry: Entry| {
        let place = entry.place.clone();
        entry.resolve(resolver, diagnostics).context(place)
    };
    entries.into_iter().map(resolve).collect()
}

/// The entries that are not done. `file` is the place to show in a message.
pub fn parse(text: &str, file: &str, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<Entry>> {
    let text = format::without_fence(&text::with_line_feeds(text));
    let format = Format::of(&text).context(file.to_owned())?;
    let mut entries = match format {
        Format::Yaml => yaml::parse(&text, file)?,
        Format::Issues => issues::parse(&text, file)?,
        Format::Spreadsheet(header) => spreadsheet::parse(&text, header, file, diagnostics)?,
        Format::Checklist => checklist::parse(&text, file)?,
    };
    ensure!(
        !entries.is_empty(),
        "{file}: the backlog has no tasks; list some, or export them again"
    );
    if let Some(index) = text.lines().position(|line| line.contains('\u{fffd}')) {
        let message = "some letters could not be read, and are lost; save the file as UTF-8";
        diagnostics.push(warning(&format!("{file}:{}", index + 1), message));
    }

    let done = entries.extract_if(.., |entry| entry.status == Status::Done);
    let done = folded_names(&done.collect_vec());
    check_count(entries.len()).context(file.to_owned())?;
    let open = folded_names(&entries);
    // An export is a part of the tracker, so its links may lead outside it. In YAML that is a slip.
    let is_export = !matches!(format, Format::Yaml);
    for entry in &mut entries {
        entry.after.retain(|name| {
            let folded = names::folded(name);
            let is_outside = is_export && !open.contains(&folded) && !done.contains(&folded);
            if is_outside {
                let message = format!(
                    "{} is blocked by {name}, which is not in the backlog, so it is taken as done",
                    entry.name
                );
                diagnostics.push(warning(&entry.place, &message));
            }
            open.contains(&folded) || !(is_outside || done.contains(&folded))
        });
    }
    Ok(entries)
}

fn folded_names(entries: &[Entry]) -> FxHashSet<String> {
    let folded = |entry: &Entry| names::folded(&entry.name);
    entries.iter().map(folded).collect()
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

fn warning(place: &str, message: &str) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::BacklogValue, format!("{place}: {message}"))
}

impl Item {
    /// What a task is about, where its name is only a tracker's key or a branch.
    pub fn title(&self) -> Option<&str> {
        let of_ticket = self
            .ticket
            .as_ref()
            .and_then(|ticket| ticket.title.as_deref());
        of_ticket.or_else(|| self.pull_request.as_ref()?.title.as_deref())
    }
}

impl Entry {
    fn new(place: String, name: String) -> Self {
        Self {
            place,
            name,
            title: None,
            task: None,
            gherkin: Vec::new(),
            text: String::new(),
            status: Status::Waiting,
            assignees: Vec::new(),
            estimate: None,
            priority: Priority::default(),
            after: Vec::new(),
            files: Vec::new(),
        }
    }

    /// A tracker's ticket. It is named by its key, or by its title if it has no key.
    fn of_ticket(place: String, key: Option<&str>, title: &str, description: &str) -> Self {
        let title = values::one_line(title);
        Self {
            text: format!("{title}\n{description}"),
            title: (key.is_some() && !title.is_empty()).then(|| title.clone()),
            ..Self::new(place, key.map_or(title, values::one_line))
        }
    }

    fn resolve(self, resolver: &Resolver<'_>, diagnostics: &mut Vec<Diagnostic>) -> Result<Item> {
        let mut task = match (&self.task, &self.gherkin[..]) {
            (Some(typed), _) => Ok(resolver.task(typed)?),
            (None, [_, ..]) => Ok(resolver.gherkin(&self.name, &self.gherkin)?),
            (None, []) => resolver
                .ticket(&self.name, &self.text)
                .map_err(|error| format!("{error:#}")),
        };
        let mut known_files = Vec::new();
        if let Ok(task) = &mut task {
            if !self.text.trim().is_empty() {
                task.describe(&self.text)?;
            }
            for typed in &self.files {
                let [_, from_top] = resolver.workspace.readings(typed);
                let found = files::named(&task.snapshot, &from_top);
                known_files.extend(found.paths);
                diagnostics.extend(found.doubt.map(|doubt| {
                    let message = format!("{}: `files` has `{typed}`, {doubt}", self.place);
                    Diagnostic::new(DiagnosticKind::UnknownFile, message)
                }));
            }
        }
        Ok(Item {
            status: self.status,
            assignee: self.assignees.first().cloned(),
            estimate: self.estimate,
            after: self.after,
            files: known_files.into_iter().sorted().dedup().collect(),
            ticket: Some(Ticket {
                title: self.title,
                priority: self.priority,
                assignees: self.assignees,
                words: [self.text, self.gherkin.join("\n")].join("\n"),
            }),
            ..Item::new(&self.name, &self.place, task)
        })
    }
}

#[cfg(test)]
mod tests;
