//! taiti's own backlog: a list of tasks in YAML or JSON, at the top or under `tasks`.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Entry, Priority, Status, format, values};
use crate::base::{
    document::tree::{self, Node, Value},
    spelling::nearest,
};

const OUTER_KEYS: [&str; 2] = ["schema", "tasks"];
const TASK_KEYS: [&str; 10] = [
    "name", "task", "gherkin", "text", "status", "assignee", "estimate", "priority", "after",
    "files",
];

pub fn parse(text: &str, file: &str) -> Result<Vec<Entry>> {
    let root = tree::parse(text, file)?;
    let tasks = match &root.value {
        Value::List(tasks) => tasks,
        Value::Map(fields) => listed_tasks(Fields(fields), file)?,
        Value::Null | Value::Text(_) => {
            return Err(format::not_a_backlog().context(file.to_owned()));
        }
    };
    let entry = |task: &Node| {
        let place = format!("{file}:{}", task.line);
        entry(task, &place).context(place)
    };
    let is_filled = |task: &&Node| !matches!(task.value, Value::Null);
    tasks.iter().filter(is_filled).map(entry).collect()
}

fn listed_tasks<'a>(fields: Fields<'a>, file: &str) -> Result<&'a [Node]> {
    let Some(tasks) = fields.get("tasks") else {
        return Err(format::not_a_backlog().context(format!("{file}: there is no key `tasks`")));
    };
    let schema = fields.text("schema").context(file.to_owned())?;
    ensure!(
        schema.is_none_or(|schema| schema == "1"),
        "{file}: this backlog is for a newer taiti; upgrade to read it"
    );
    fields.check_keys(&OUTER_KEYS).context(file.to_owned())?;
    match &tasks.value {
        Value::List(tasks) => Ok(tasks),
        Value::Null => Ok(&[]),
        Value::Text(_) | Value::Map(_) => bail!(
            "{file}:{}: `tasks` must be a list; start each task with `- name:`",
            tasks.line
        ),
    }
}

fn entry(task: &Node, place: &str) -> Result<Entry> {
    let Value::Map(fields) = &task.value else {
        bail!("a task needs keys, as in `- {{name: Invoices, text: Print an invoice}}`");
    };
    let fields = Fields(fields);
    fields.check_keys(&TASK_KEYS)?;
    let name = fields
        .text("name")?
        .context("this task has no name; give it a `name`")?;
    let mut entry = Entry::new(place.to_owned(), values::one_line(name));
    if let Some(status) = fields.text("status")? {
        entry.status = values::status(status).with_context(|| {
            format!("the status `{status}` is unknown; write `waiting`, `in progress` or `done`")
        })?;
    }
    if entry.status == Status::Done {
        return Ok(entry);
    }

    entry.task = fields.text("task")?.map(str::to_owned);
    entry.gherkin = fields.texts("gherkin")?;
    entry.text = fields.text("text")?.unwrap_or_default().to_owned();
    match (&entry.task, &entry.gherkin[..]) {
        (Some(_), [_, ..]) => bail!("`{name}` has both `task` and `gherkin`; keep one"),
        // A blank `text` is a ticket that nobody has described yet, and its risk is unknown.
        (None, []) if fields.get("text").is_none() => {
            bail!("`{name}` needs one of `task`, `gherkin` and `text`")
        }
        _ => {}
    }
    let lines = |key| {
        anyhow::Ok(
            fields
                .texts(key)?
                .into_iter()
                .map(|text| values::one_line(&text)),
        )
    };
    entry.assignees = lines("assignee")?.collect();
    entry.after = lines("after")?.collect();
    entry.files = fields.texts("files")?;
    if let Some(estimate) = fields.text("estimate")? {
        entry.estimate = values::estimate(estimate)?;
    }
    if let Some(priority) = fields.text("priority")? {
        entry.priority = Priority::parse(priority).with_context(|| {
            format!(
                "the priority `{priority}` is unknown; write `urgent`, `high`, `medium`, `low`, or a \
                 number with 1 first"
            )
        })?;
    }
    Ok(entry)
}

#[derive(Clone, Copy)]
struct Fields<'a>(&'a [(String, Node)]);

impl<'a> Fields<'a> {
    fn get(self, key: &str) -> Option<&'a Node> {
        let (_, node) = self
            .0
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))?;
        Some(node)
    }

    fn check_keys(self, known: &[&str]) -> Result<()> {
        for (key, node) in self.0 {
            let line = node.line;
            ensure!(
                !key.contains('\u{a0}'),
                "line {line} has a no-break space, so replace it with a plain one"
            );
            ensure!(
                known.iter().any(|name| name.eq_ignore_ascii_case(key)),
                "line {line} has the unknown key `{key}`; did you mean `{}`?",
                nearest(key, known.iter().copied()).unwrap_or_default()
            );
            ensure!(
                self.get(key).is_some_and(|first| std::ptr::eq(first, node)),
                "line {line} has `{key}` a second time; keep one"
            );
        }
        Ok(())
    }

    /// `None` if the key is absent or its value is blank.
    fn text(self, key: &str) -> Result<Option<&'a str>> {
        self.get(key).map_or(Ok(None), |node| text_of(node, key))
    }

    /// The texts of a key that takes one or a list, without the blank ones.
    fn texts(self, key: &str) -> Result<Vec<String>> {
        let nodes = match self.get(key) {
            None => &[],
            Some(Node {
                value: Value::List(nodes),
                ..
            }) => nodes.as_slice(),
            Some(node) => std::slice::from_ref(node),
        };
        let mut texts = Vec::new();
        for node in nodes {
            texts.extend(text_of(node, key)?.map(str::to_owned));
        }
        Ok(texts)
    }
}

fn text_of<'a>(node: &'a Node, key: &str) -> Result<Option<&'a str>> {
    match &node.value {
        Value::Null => Ok(None),
        Value::Text(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
        Value::List(nodes) if nodes.is_empty() => Ok(None),
        Value::List(_) | Value::Map(_) => Err(anyhow!(
            "`{key}` must be a text on line {}; put a text that has a colon or brackets in quotes",
            node.line
        )),
    }
}
