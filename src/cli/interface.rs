//! `taiti interface`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Args;
use itertools::Itertools;
use serde::Serialize;

use super::{
    Outcome,
    options::{Global, MethodOptions, TaskOptions, find_file},
    output::{self, Format, Table},
    phrases::{count, percent},
};
use crate::{
    base::diagnostic::Diagnostic,
    predict::{Analysis, Cut, Explanation, Method, Predicted, Prediction, Request},
    repo::workspace::Workspace,
    task::{Scope, Task, Test},
};

/// The table shows this many predicted files, unless the user sets a cut.
const MOST_SHOWN: usize = 10;
const MOST_CHANGED_SHOWN: usize = 6;

#[derive(Args, Default)]
#[command(after_help = "Examples:
  taiti interface                                  the current branch, with uncommitted work
  taiti interface --task my-branch --top 20
  taiti interface --task spec/system/grades_spec.rb:12
  taiti interface --task '@story-7 and not @wip' --why app/models/student.rb
  taiti interface --text 'Teachers can export grades as CSV'")]
pub struct Arguments {
    /// A branch, a commit, BASE..TIP, a file or folder of tests, FILE:LINE or a tag expression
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

#[derive(Serialize)]
struct Document<'a> {
    task: &'a str,
    method: Method,
    scope: Scope,
    /// The tests of every framework.
    scenarios: &'a [Test],
    files: &'a [Predicted],
    changed: &'a [Arc<str>],
    diagnostics: &'a [Diagnostic],
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<&'a Explanation>,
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
    let (workspace, format) = (global.workspace()?, global.format);
    let (task, request) = rayon::join(|| arguments.task(workspace), || arguments.method.request());
    let cut = Cut {
        top: arguments.top.map(usize::from),
        min_probability: arguments.min_probability,
    };
    let (task, mut request) = (task?, Request { cut, ..request });
    // It lives as long as the process, and freeing it would take a tenth of a warm run.
    let analysis = Box::leak(Box::new(Analysis::load(workspace, &task, request.method)?));
    if let Some(typed) = &arguments.why {
        request.why = Some(path_to_explain(
            workspace, analysis, &task, &request, typed,
        )?);
    }
    let mut prediction = analysis.predict(&task, &request);
    prediction
        .diagnostics
        .extend(analysis.diagnostics.iter().cloned());
    output::diagnostics(&prediction.diagnostics);
    match (format, &prediction.explanation) {
        (Format::Json, why) => output::json(&Document {
            task: &task.name,
            method: request.method,
            scope: request.scope,
            scenarios: &task.tests,
            files: &prediction.files,
            changed: &task.changed,
            diagnostics: &prediction.diagnostics,
            why: why.as_ref(),
        }),
        (Format::Csv, _) => output::text(&csv(&task, &prediction)),
        (_, Some(explanation)) => output::text(&explained(explanation, format)),
        (_, None) => output::text(&listed(&task, &prediction, &request, format)),
    }?;
    Ok(Outcome::Answered)
}

impl Arguments {
    fn task(&self, workspace: &Workspace) -> Result<Task> {
        let mut resolver = self.reading.resolver(workspace);
        resolver.reads_ahead = self.method.is_ranked();
        let mut task = match (&self.task, &self.text) {
            (Some(typed), _) => resolver.task(typed)?,
            (None, Some(text)) => resolver.ticket("The ticket", text)?,
            (None, None) => resolver.current()?,
        };
        if let Some(text) = &self.text {
            task.describe(text)?;
        }
        Ok(task)
    }
}

/// The file that the user means, which exists or is predicted as new.
fn path_to_explain(
    workspace: &Workspace,
    analysis: &Analysis,
    task: &Task,
    request: &Request,
    typed: &str,
) -> Result<String> {
    let app = &analysis.code.app;
    let not_found = match find_file(workspace, app, typed) {
        Ok(file) => return Ok(app.files[file].path.to_string()),
        Err(error) => error,
    };
    let weighed = analysis.predict(task, request).ranking;
    let is_weighed = |path: &String| weighed.files.iter().any(|file| *file.path == *path);
    workspace
        .readings(typed)
        .into_iter()
        .find(is_weighed)
        .ok_or(not_found)
}

fn listed(task: &Task, prediction: &Prediction, request: &Request, format: Format) -> String {
    let files = &prediction.files;
    let heading = format!(
        "{}: {} predicted from {}",
        task.name,
        count(files.len(), "file"),
        basis(task, request.method)
    );
    let mut text = output::line(format, &heading);
    let is_ranked = request.method == Method::Ranked;
    // One more row is as short as a line that counts it.
    let is_cut = is_ranked && request.cut == Cut::default() && files.len() > MOST_SHOWN + 1;
    let (shown, rest) = files.split_at(if is_cut { MOST_SHOWN } else { files.len() });
    if !shown.is_empty() {
        let mut table = Table::new(
            is_ranked
                .then_some("Chance")
                .into_iter()
                .chain(["File", "Reason"]),
        );
        for file in shown {
            let mark = if file.new {
                " (new)"
            } else if task.has_changed(&file.path) {
                " (changed)"
            } else {
                ""
            };
            let reason = file
                .reasons
                .first()
                .map(ToString::to_string)
                .unwrap_or_default();
            table.row(
                file.probability
                    .map(percent)
                    .into_iter()
                    .chain([format!("{}{mark}", file.path), reason]),
            );
        }
        text += &format!("\n{}", table.render_narrow(format));
    }
    if let Some(next) = rest.first().and_then(|file| file.probability) {
        let more = format!(
            "and {} more at {} or less; --top {} lists them",
            rest.len(),
            percent(next),
            files.len()
        );
        text += &format!("\n{}", output::line(format, &more));
    }
    let changed = task
        .changed
        .iter()
        .filter(|&path| shown.iter().all(|file| file.path != *path))
        .collect_vec();
    if !changed.is_empty() {
        let mut table = Table::new(["Changed so far"]);
        changed
            .iter()
            .take(MOST_CHANGED_SHOWN)
            .for_each(|path| table.row([path]));
        if changed.len() > MOST_CHANGED_SHOWN {
            table.row([format!("and {} more", changed.len() - MOST_CHANGED_SHOWN)]);
        }
        text += &format!("\n{}", table.render(format));
    }
    text
}

/// What the prediction read, such as "2 scenarios, 1 commit and 3 changed files".
fn basis(task: &Task, method: Method) -> String {
    let scenarios = task.tests.iter().filter(|test| test.is_scenario()).count();
    let step_definitions = task
        .definitions
        .iter()
        .filter(|definition| task.layout.is_cucumber(&definition.path));
    let mut amounts = vec![
        (scenarios, "scenario"),
        (step_definitions.count(), "changed definition"),
    ];
    if method == Method::Ranked {
        let other_edits = task
            .edits
            .iter()
            .filter(|edit| !task.layout.is_cucumber(&edit.path));
        amounts.extend([
            (task.tests.len() - scenarios, "example"),
            (other_edits.count(), "changed file"),
            (task.messages.len(), "commit message"),
        ]);
    }
    let mut parts = amounts
        .into_iter()
        .filter(|&(amount, _)| amount > 0)
        .map(|(amount, noun)| count(amount, noun))
        .collect_vec();
    if method == Method::Ranked && task.text.is_some() {
        parts.push("its words".to_owned());
    }
    match &parts[..] {
        [] if task.has_evidence() => "the tests that it removes".to_owned(),
        [] => "nothing".to_owned(),
        [only] => only.clone(),
        [earlier @ .., last] => format!("{} and {last}", earlier.join(", ")),
    }
}

fn csv(task: &Task, prediction: &Prediction) -> String {
    let mut table = Table::new(["path", "probability", "new", "changed", "reasons"]);
    for file in &prediction.files {
        let probability = file
            .probability
            .map(|probability| probability.to_string())
            .unwrap_or_default();
        let is_changed = task.has_changed(&file.path);
        table.row([
            &*file.path,
            &probability,
            &file.new.to_string(),
            &is_changed.to_string(),
            &file.reasons.iter().join("; "),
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
        .map(|chance| format!(", with a chance of {}", percent(chance)))
        .unwrap_or_default();
    let mut text = output::line(format, &format!("{} {verdict}{chance}", explanation.path));
    for reason in &explanation.reasons {
        text += &format!("- {}", output::line(format, &reason.to_string()));
    }
    if !explanation.chain.is_empty() {
        let mut table = Table::new(["Place", "What happens"]);
        for hop in &explanation.chain {
            table.row([&format!("{}:{}", hop.path, hop.line), &hop.text]);
        }
        text += &format!("\n{}", table.render(format));
    }
    text
}
