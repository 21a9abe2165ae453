//! `taiti interface`.

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::{
    Outcome,
    options::{Global, MethodOptions, TaskOptions, find_file},
    output::{self, Format, Table},
    phrases::{count, percent},
};
use crate::{
    predict::{Cut, Explanation, Ground, Method, Prediction, Request},
    task::Task,
};

#[derive(Args, Default)]
#[command(after_help = "Examples:
  taiti interface                                  the current branch, with uncommitted work
  taiti interface --task my-branch --top 10
  taiti interface --task features/grades.feature:12
  taiti interface --task '@story-7 and not @wip' --why app/models/student.rb
  taiti interface --text 'Teachers can export grades as CSV'")]
pub struct Arguments {
    /// A branch, a commit, BASE..TIP, a feature file, FILE:LINE or a tag expression
    /// [default: the current branch]
    #[arg(long)]
    task: Option<String>,

    /// A ticket's title and description, alone or to go with --task
    #[arg(long, value_name = "WORDS")]
    text: Option<String>,

    #[command(flatten)]
    reading: TaskOptions,

    #[command(flatten)]
    method: MethodOptions,

    /// Show the N likeliest files, instead of cutting where expected F2 is highest
    #[arg(long, value_name = "N")]
    top: Option<std::num::NonZeroUsize>,

    /// Show the files with at least this probability, from 0 to 1
    #[arg(long, value_name = "P", value_parser = probability)]
    min_probability: Option<f64>,

    /// Explain why FILE is predicted, or is not
    #[arg(long, value_name = "FILE")]
    why: Option<String>,
}

fn probability(typed: &str) -> Result<f64> {
    let value = typed.parse()?;
    ensure!(
        (0.0..=1.0).contains(&value),
        "a probability is from 0 to 1, such as 0.25"
    );
    Ok(value)
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    global
        .format
        .require(&[Format::Table, Format::Json, Format::Markdown, Format::Csv])?;
    let (workspace, format) = (global.workspace()?, global.format);
    let cut = Cut {
        top: arguments.top.map(usize::from),
        min_probability: arguments.min_probability,
    };
    let mut request = Request {
        cut,
        ..arguments.method.request()
    };
    let mut resolver = arguments.reading.resolver(workspace);
    resolver.reads_ahead = request.method == Method::Ranked;
    let mut task = match (&arguments.task, &arguments.text) {
        (Some(typed), _) => resolver.task(typed)?,
        (None, Some(text)) => resolver.ticket("The ticket", text)?,
        (None, None) => resolver.current()?,
    };
    if let Some(text) = &arguments.text {
        task.describe(text)?;
    }
    // Freeing it would take a tenth of a warm run.
    let ground = Box::leak(Box::new(Ground::load(workspace, &task, request.method)?));
    if let Some(typed) = &arguments.why {
        let is_new = |path: &String| {
            ground
                .predict(&task, &request)
                .files
                .iter()
                .any(|it| *it.path == *path)
        };
        let app = &ground.code.app;
        let found = find_file(workspace, app, typed).map(|file| app.files[file].path.to_string());
        request.why = Some(found.or_else(|error| {
            workspace
                .readings(typed)
                .into_iter()
                .find(is_new)
                .ok_or(error)
        })?);
    }
    let mut prediction = ground.predict(&task, &request);
    prediction.diagnostics.extend(ground.diagnostics());
    output::diagnostics(&prediction.diagnostics);
    match (format, &prediction.explanation) {
        (Format::Json, _) => {
            let mut document = json!({
                "task": task.name,
                "method": request.method,
                "scope": request.scope,
                "scenarios": task.tests,
                "files": prediction.files,
                "changed": task.changed,
                "diagnostics": prediction.diagnostics,
            });
            if let Some(explanation) = &prediction.explanation {
                document["why"] = json!(explanation);
            }
            output::json(&document)
        }
        (Format::Csv, _) => output::text(&csv(&task, &prediction)),
        (_, Some(explanation)) => output::text(&explained(explanation, format)),
        (_, None) => output::text(&listed(&task, &prediction, format)),
    }?;
    Ok(Outcome::Answered)
}

fn listed(task: &Task, prediction: &Prediction, format: Format) -> String {
    const MOST_CHANGED: usize = 12;
    let mut basis = count(task.tests.len(), "scenario");
    if !task.definitions.is_empty() {
        basis += &format!(
            " and {}",
            count(task.definitions.len(), "changed definition")
        );
    }
    if !task.has_tests() && task.text.is_some() {
        "its words".clone_into(&mut basis);
    }
    let mut text = output::line(
        format,
        &format!(
            "{}: {} predicted from {basis}",
            task.name,
            count(prediction.files.len(), "file")
        ),
    );
    if let Some(first) = prediction.files.first() {
        let skipped = usize::from(first.probability.is_none());
        let mut table = Table::new(&["Chance", "File", "Reason"][skipped..]);
        for file in &prediction.files {
            let mark = if file.new {
                " (new)"
            } else if task.changed.contains(&file.path) {
                " (changed)"
            } else {
                ""
            };
            let reason = file.reasons.first().cloned().unwrap_or_default();
            table.row(
                &[
                    file.probability.map(percent).unwrap_or_default(),
                    format!("{}{mark}", file.path),
                    reason,
                ][skipped..],
            );
        }
        text += &format!("\n{}", table.render(format));
    }
    let others: Vec<_> = task
        .changed
        .iter()
        .filter(|path| prediction.files.iter().all(|it| it.path != **path))
        .collect();
    if !others.is_empty() {
        let mut table = Table::new(["Also changed so far"]);
        others
            .iter()
            .take(MOST_CHANGED)
            .for_each(|path| table.row([path]));
        if others.len() > MOST_CHANGED {
            table.row([format!("and {} more", others.len() - MOST_CHANGED)]);
        }
        text += &format!("\n{}", table.render(format));
    }
    text
}

fn csv(task: &Task, prediction: &Prediction) -> String {
    let mut table = Table::new(["path", "probability", "new", "changed", "reasons"]);
    for file in &prediction.files {
        let probability = file
            .probability
            .map(|it| it.to_string())
            .unwrap_or_default();
        table.row([
            &*file.path,
            &probability,
            &file.new.to_string(),
            &task.changed.contains(&file.path).to_string(),
            &file.reasons.join("; "),
        ]);
    }
    table.render(Format::Csv)
}

fn explained(explanation: &Explanation, format: Format) -> String {
    let verdict = if explanation.predicted {
        "is predicted"
    } else {
        "is left out"
    };
    let chance = explanation
        .probability
        .map(|it| format!(", with a chance of {}", percent(it)))
        .unwrap_or_default();
    let mut text = output::line(format, &format!("{} {verdict}{chance}", explanation.path));
    text.extend(
        explanation
            .reasons
            .iter()
            .map(|reason| format!("- {}", output::line(format, reason))),
    );
    if !explanation.chain.is_empty() {
        let mut table = Table::new(["Place", "What happens"]);
        explanation
            .chain
            .iter()
            .for_each(|hop| table.row([&format!("{}:{}", hop.path, hop.line), &hop.text]));
        text += &format!("\n{}", table.render(format));
    }
    text
}
