//! Reads a backlog file.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::{Item, Status};
use crate::{
    task::Resolver,
    text::{self, OneOrMany},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Backlog {
    schema: Option<u32>,
    tasks: Vec<Spanned<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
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

pub fn read(path: &Path, resolver: &Resolver<'_>) -> Result<Vec<Item>> {
    let file = path.display().to_string();
    let backlog: Option<Backlog> = text::from_yaml(&text::read(path)?, &file)?;
    let backlog = backlog
        .filter(|it| !it.tasks.is_empty())
        .with_context(|| format!("{file}: the backlog has no tasks; list them under `tasks:`"))?;
    ensure!(
        backlog.schema.is_none_or(|it| it == 1),
        "{file}: this backlog is for a newer taiti; upgrade to read it"
    );
    super::check_count(backlog.tasks.len()).context(file.clone())?;
    let item = |entry: Spanned<Entry>| {
        let place = format!("{file}:{}", entry.referenced.line());
        entry.value.item(&place, resolver).context(place)
    };
    backlog.tasks.into_iter().map(item).collect()
}

impl Entry {
    fn item(self, place: &str, resolver: &Resolver<'_>) -> Result<Item> {
        let name = self.name.as_deref().unwrap_or_default().trim();
        ensure!(!name.is_empty(), "this task has no name; give it a `name`");
        let status = self.status.as_deref().map_or(Ok(Status::Waiting), status)?;
        let task = match (&self.task, &self.gherkin.0[..], &self.text) {
            (Some(_), [_, ..], _) => bail!("`{name}` has both `task` and `gherkin`; keep one"),
            (None, [], None) => bail!("`{name}` needs one of `task`, `gherkin` and `text`"),
            // Its branch is usually gone.
            _ if status == Status::Done => Err("it is done".to_owned()),
            (Some(typed), ..) => Ok(resolver.task(typed)?),
            (None, [], Some(text)) => resolver.ticket(name, text).map_err(|error| error.to_string()),
            (None, texts, _) => Ok(resolver.gherkin(name, texts)?),
        };
        let mut item = Item::new(name, place, task);
        if let (Ok(task), Some(text)) = (&mut item.task, self.text.filter(|it| !it.trim().is_empty())) {
            task.describe(&text)?;
        }
        let from_top = |typed: &String| resolver.workspace.readings(typed.trim())[1].as_str().into();
        Ok(Item {
            status,
            assignee: self.assignee.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()),
            estimate: self.estimate.as_deref().map(estimate).transpose()?,
            after: self.after.0.iter().map(|it| it.trim().to_owned()).collect(),
            files: self.files.0.iter().map(from_top).sorted().dedup().collect(),
            ..item
        })
    }
}

fn status(written: &str) -> Result<Status> {
    let squashed: String = written.to_lowercase().matches(char::is_alphabetic).collect();
    Ok(match squashed.as_str() {
        "" | "waiting" | "todo" | "open" | "new" | "ready" | "backlog" | "planned" | "pending"
        | "notstarted" | "unstarted" | "blocked" => Status::Waiting,
        "inprogress" | "doing" | "started" | "active" | "wip" | "ongoing" | "review" | "inreview" => {
            Status::InProgress
        }
        "done" | "closed" | "merged" | "finished" | "complete" | "completed" | "resolved" | "cancelled"
        | "canceled" => Status::Done,
        _ => bail!("the status `{written}` is unknown; write `waiting`, `in progress` or `done`"),
    })
}

/// Points or days. Hours and weeks count as parts of an eight-hour day and a five-day week.
fn estimate(written: &str) -> Result<f32> {
    let (number, unit) =
        written.trim().split_at(written.trim().find(char::is_alphabetic).unwrap_or(written.trim().len()));
    let unit = match unit.to_lowercase().trim_end_matches('s') {
        "" | "d" | "day" | "p" | "pt" | "point" => Some(1.0),
        "h" | "hour" => Some(0.125),
        "w" | "week" => Some(5.0),
        _ => None,
    };
    let value = number.trim().parse::<f32>().ok().zip(unit).map(|(number, unit)| number * unit);
    value
        .filter(|it| it.is_finite() && *it >= 0.0)
        .ok_or_else(|| anyhow!("the estimate `{written}` is no amount; write one such as 3, 0.5 or 2d"))
}
