//! Reads a backlog file.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::{Item, Status};
use crate::{
    base::{document, document::OneOrMany, text},
    repo::snapshot::Snapshot,
    task::Resolver,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Backlog {
    schema: Option<u32>,
    tasks: Vec<Spanned<Written>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    name: Option<String>,
    task: Option<String>,
    gherkin: OneOrMany,
    text: Option<String>,
    status: Option<String>,
    assignee: Option<String>,
    estimate: Option<String>,
    after: OneOrMany,
    files: OneOrMany,
}

/// A task of a backlog, checked as far as it can be without the repository.
pub struct Entry {
    item: Item,
    written: Written,
}

pub fn read(path: &Path, resolver: &Resolver<'_>) -> Result<Vec<Item>> {
    let resolve = |entry: Entry| {
        let place = entry.item.place.clone();
        entry.resolve(resolver).context(place)
    };
    parse(&text::read(path)?, &path.display().to_string())?
        .into_iter()
        .map(resolve)
        .collect()
}

pub fn parse(yaml: &str, file: &str) -> Result<Vec<Entry>> {
    let backlog = document::from_yaml::<Option<Backlog>>(yaml, file)?
        .filter(|it| !it.tasks.is_empty())
        .with_context(|| format!("{file}: the backlog has no tasks; list them under `tasks:`"))?;
    ensure!(
        backlog.schema.is_none_or(|it| it == 1),
        "{file}: this backlog is for a newer taiti; upgrade to read it"
    );
    super::check_count(backlog.tasks.len()).context(file.to_owned())?;
    let entry = |written: Spanned<Written>| {
        let place = format!("{file}:{}", written.referenced.line());
        Entry::new(written.value, &place).context(place)
    };
    backlog.tasks.into_iter().map(entry).collect()
}

impl Entry {
    fn new(written: Written, place: &str) -> Result<Self> {
        let name = written.name.as_deref().unwrap_or_default().trim();
        ensure!(!name.is_empty(), "this task has no name; give it a `name`");
        match (&written.task, &written.gherkin.0[..], &written.text) {
            (Some(_), [_, ..], _) => bail!("`{name}` has both `task` and `gherkin`; keep one"),
            (None, [], None) => bail!("`{name}` needs one of `task`, `gherkin` and `text`"),
            _ => {}
        }
        let item = Item {
            status: written
                .status
                .as_deref()
                .map_or(Ok(Status::Waiting), status)?,
            assignee: written
                .assignee
                .as_deref()
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(str::to_owned),
            estimate: written.estimate.as_deref().map(estimate).transpose()?,
            after: written
                .after
                .0
                .iter()
                .map(|it| it.trim().to_owned())
                .collect(),
            ..Item::new(name, place, Err("it is done".to_owned()))
        };
        Ok(Self { item, written })
    }

    fn resolve(self, resolver: &Resolver<'_>) -> Result<Item> {
        let Self { mut item, written } = self;
        // Its branch is usually gone.
        if item.status == Status::Done {
            return Ok(item);
        }
        item.task = match (&written.task, &written.gherkin.0[..], &written.text) {
            (Some(typed), ..) => Ok(resolver.task(typed)?),
            (None, [], Some(text)) => resolver
                .ticket(&item.name, text)
                .map_err(|error| error.to_string()),
            (None, texts, _) => Ok(resolver.gherkin(&item.name, texts)?),
        };
        let Ok(task) = &mut item.task else {
            return Ok(item);
        };
        if let Some(text) = written.text.filter(|it| !it.trim().is_empty()) {
            task.describe(&text)?;
        }
        let typed = written
            .files
            .0
            .iter()
            .map(|it| it.trim())
            .filter(|it| !it.is_empty());
        let paths = typed.map(|typed| resolver.workspace.readings(typed)[1].clone());
        item.files = paths
            .flat_map(|path| known_files(&task.snapshot, &path))
            .sorted()
            .dedup()
            .collect();
        Ok(item)
    }
}

/// The files that an entry of `files` means: one in any letter case, all that a folder holds, or one yet to
/// be made.
fn known_files(snapshot: &Snapshot, typed: &str) -> Vec<Arc<str>> {
    if snapshot.get(typed).is_some() {
        return vec![typed.into()];
    }
    let is_meant = |path: &&str| {
        let parts = path.split_at_checked(typed.len());
        parts.is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(typed) && (rest.is_empty() || rest.starts_with('/'))
        })
    };
    let found = snapshot
        .paths()
        .filter(is_meant)
        .map(Arc::from)
        .collect_vec();
    if found.is_empty() {
        vec![typed.into()]
    } else {
        found
    }
}

fn status(written: &str) -> Result<Status> {
    let squashed: String = written
        .to_lowercase()
        .matches(char::is_alphabetic)
        .collect();
    Ok(match squashed.as_str() {
        "" | "waiting" | "todo" | "open" | "new" | "ready" | "backlog" | "planned" | "pending"
        | "notstarted" | "unstarted" | "blocked" => Status::Waiting,
        "inprogress" | "doing" | "started" | "active" | "wip" | "ongoing" | "review"
        | "inreview" => Status::InProgress,
        "done" | "closed" | "merged" | "finished" | "complete" | "completed" | "resolved"
        | "cancelled" | "canceled" => Status::Done,
        _ => bail!("the status `{written}` is unknown; write `waiting`, `in progress` or `done`"),
    })
}

/// Points or days. Hours and weeks count as parts of an eight-hour day and a five-day week.
fn estimate(written: &str) -> Result<f32> {
    let (number, unit) = written.trim().split_at(
        written
            .trim()
            .find(char::is_alphabetic)
            .unwrap_or(written.trim().len()),
    );
    let unit = match unit.to_lowercase().trim_end_matches('s') {
        "" | "d" | "day" | "p" | "pt" | "point" => Some(1.0),
        "h" | "hour" => Some(0.125),
        "w" | "week" => Some(5.0),
        _ => None,
    };
    let value = number
        .trim()
        .parse::<f32>()
        .ok()
        .zip(unit)
        .map(|(number, unit)| number * unit);
    value
        .filter(|it| it.is_finite() && *it >= 0.0)
        .ok_or_else(|| {
            anyhow!("the estimate `{written}` is no amount; write one such as 3, 0.5 or 2d")
        })
}
