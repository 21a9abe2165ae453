//! The JSON of `gh issue list --json` and `glab issue list --output json`.
//!
//! Both tools print the fields that they are asked for or that the server has, so every field but the
//! title is optional.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde_json::{Deserializer, Value};

use super::{Entry, Priority, Status, values};

/// Whether `text` is JSON whose first entry is an issue, and not a task of taiti's own format.
pub fn is_export(text: &str) -> bool {
    let has = |issue: &Value, key| issue.get(key).is_some();
    match issues_in(text) {
        Ok(issues) => issues.first().is_some_and(|issue| {
            !has(issue, "name")
                && ["title", "number", "iid"]
                    .iter()
                    .any(|key| has(issue, *key))
        }),
        Err(_) => text.trim_start().starts_with(['[', '{', '/']) && text.contains("\"title\":"),
    }
}

/// Several pages of a list may follow one another.
fn issues_in(text: &str) -> serde_json::Result<Vec<Value>> {
    let mut issues = Vec::new();
    for page in Deserializer::from_str(text).into_iter() {
        match page? {
            Value::Array(page) => issues.extend(page),
            issue => issues.push(issue),
        }
    }
    Ok(issues)
}

pub fn parse(text: &str, file: &str) -> Result<Vec<Entry>> {
    let issues = match issues_in(text) {
        Ok(issues) => issues,
        Err(error) if error.is_eof() => {
            bail!("{file}: the JSON ends too early; export the issues again")
        }
        Err(error) => bail!(
            "{file}:{}: the JSON is broken at column {}; it may have no comments, and no comma after \
             the last item",
            error.line(),
            error.column()
        ),
    };
    let entry = |(index, issue): (usize, &Value)| {
        let place = format!("{file}, entry {}", index + 1);
        entry(issue, &place).context(place)
    };
    issues.iter().enumerate().map(entry).collect()
}

fn entry(issue: &Value, place: &str) -> Result<Entry> {
    let title = text(&issue["title"])
        .context("this issue has no title; with gh, add `title` to the fields of --json")?;
    let description = text(&issue["body"]).or(text(&issue["description"]));
    let mut entry = Entry::of_ticket(
        place.to_owned(),
        key(issue).as_deref(),
        title,
        description.unwrap_or_default(),
    );

    // GitHub gives a label as an object, and GitLab as its name.
    let labels = list(&issue["labels"])
        .filter_map(|label| text(label).or(text(&label["name"])))
        .collect_vec();
    entry.status = status(issue, &labels)?;
    let priorities = labels.iter().filter_map(|label| priority(label));
    entry.priority = priorities.min().unwrap_or_default();

    let people = list(&issue["assignees"]).chain([&issue["assignee"]]);
    let names = people.flat_map(|person| ["login", "username", "name"].map(|key| &person[key]));
    entry.assignees = names
        .filter_map(text)
        .map(values::one_line)
        .unique()
        .collect();

    // GitLab writes 0 where there is no estimate.
    let amount = |value: &Value| number(value).filter(|&amount| amount > 0.0);
    let time = amount(&issue["time_stats"]["time_estimate"]);
    entry.estimate = amount(&issue["weight"])
        .map(|points| points as f32)
        .or(time.map(|seconds| values::days_of_seconds(seconds as f32)));

    let is_open =
        |blocker: &&Value| text(&blocker["state"]).and_then(values::status) != Some(Status::Done);
    let blockers = list(&issue["blockedBy"]["nodes"]).chain(list(&issue["blockedBy"]));
    entry.after = blockers.filter(is_open).filter_map(key).collect();
    Ok(entry)
}

fn key(issue: &Value) -> Option<String> {
    let number = number(&issue["number"]).or(number(&issue["iid"]))?;
    Some(format!("#{number}"))
}

/// An issue is only open or closed. A label or a project's column tells that an open one is started.
fn status(issue: &Value, labels: &[&str]) -> Result<Status> {
    let state = match text(&issue["state"]) {
        Some(state) => values::status(state)
            .with_context(|| format!("the state `{state}` is neither open nor closed"))?,
        None if issue["closed"] == true => Status::Done,
        None => Status::Waiting,
    };
    let columns = list(&issue["projectItems"]).filter_map(|item| text(&item["status"]["name"]));
    let is_started = columns
        .filter_map(values::status)
        .contains(&Status::InProgress)
        || labels.iter().any(|label| values::says_started(label));
    Ok(if state == Status::Waiting && is_started {
        Status::InProgress
    } else {
        state
    })
}

/// Reads labels such as `P1`, `urgent`, `priority: high`, `priority::2` and `low priority`.
fn priority(label: &str) -> Option<Priority> {
    let word = values::keyword(label);
    let level = word
        .strip_prefix("priority")
        .or(word.strip_suffix("priority"));
    let is_code = word.len() == 2 && word.starts_with('p');
    let is_plain = is_code || matches!(word.as_str(), "urgent" | "critical" | "blocker");
    Priority::parse(level.or(is_plain.then_some(word.as_str()))?)
}

fn text(value: &Value) -> Option<&str> {
    value
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

fn number(value: &Value) -> Option<f64> {
    let number = value.as_f64().or_else(|| text(value)?.parse().ok());
    number.filter(|number| number.is_finite())
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
