//! `taiti demo`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Parser};
use serde::Serialize;

use super::{
    Outcome,
    options::Global,
    output::{self, Format, Table},
};
use crate::repo::demo::{self, TASKS};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  taiti demo\n  taiti demo school && taiti -C school conflicts --branches"
)]
pub struct Arguments {
    /// An empty or new folder for the repository [default: a new temporary one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

/// What to say, and the command that shows it. No line promises what the model will answer.
const WALK: [(&str, &str); 7] = [
    (
        "Is T1 about to collide with anyone?",
        "check --task T1 --lines",
    ),
    (
        "Before its code is written, taiti predicts from T1's tests which files it will change.",
        "interface --task T1 --known tests --scope app",
    ),
    (
        "Each prediction can be followed from a test's line to the file.",
        "interface --task T1 --known tests --why app/controllers/classes_controller.rb",
    ),
    (
        "The paper's first method, TestI, sees nothing in common between T4 and T5.",
        "conflicts --task T4 T5 --known tests --method testi",
    ),
    (
        "Its second, TestIDep, follows SponsoredStudent to its superclass in student.rb.",
        "interface --task T5 --known tests --method testidep --why app/models/student.rb",
    ),
    (
        "From the tests alone, this is an order of work for two people.",
        "plan --task T1 T2 T3 T4 T5 --known tests --scope app --workers 2",
    ),
    (
        "The branches also hold the finished code, so git can say which of them really conflict.",
        "conflicts --task T1 T2 T3 T4 T5 --scope app",
    ),
];

const CAVEAT: &str =
    "The app and its history are made up to show the commands, and are no evidence of accuracy.";

#[derive(Serialize)]
struct Document<'a> {
    path: &'a Path,
    tasks: [DemoTask; TASKS.len()],
}

#[derive(Serialize)]
struct DemoTask {
    name: &'static str,
    title: &'static str,
}

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    let temporary = || {
        tempfile::Builder::new()
            .prefix("taiti-demo-")
            .tempdir()
            .map(|it| it.keep())
    };
    let folder = std::path::absolute(
        arguments
            .folder
            .clone()
            .map_or_else(temporary, Ok)
            .context("cannot create a temporary folder")?,
    )?;
    demo::build(&folder)?;
    if global.format == Format::Json {
        let document = Document {
            path: &folder,
            tasks: TASKS.map(|(name, title)| DemoTask { name, title }),
        };
        return output::json(&document).map(|()| Outcome::Answered);
    }

    let mut tasks = Table::new(["Branch", "Task"]);
    TASKS
        .iter()
        .for_each(|(name, title)| tasks.row([name, title]));
    output::text(&format!(
        "Built a school's Rails app in {}, with five tasks on branches.\n{CAVEAT}\n\n{}",
        folder.display(),
        tasks.render(Format::Table)
    ))?;
    std::env::set_current_dir(&folder)?;
    for (story, command) in WALK {
        output::text(&format!("\n# {story}\n$ taiti {command}\n"))?;
        super::run(super::Arguments::parse_from(
            ["taiti", "--no-cache"]
                .into_iter()
                .chain(command.split(' ')),
        ))?;
    }
    let folder = shlex::try_quote(&folder.to_string_lossy())?.into_owned();
    output::text(&format!(
        "\nThe repository is yours to try: taiti -C {folder} evaluate"
    ))
    .map(|()| Outcome::Answered)
}
