//! `taiti demo`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Parser};
use itertools::Itertools;
use serde_json::json;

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

/// What to say, and the command that shows it.
const WALK: [(&str, &str); 7] = [
    (
        "From its tests alone, taiti predicts which files T1 will change.",
        "interface --task T1 --known tests --scope app",
    ),
    (
        "Each prediction can be followed from a scenario's line to the file.",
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
        "Before any code is written, T1 with T2 and T4 with T5 are risky, and T3 is the safe choice.",
        "conflicts --task T1 T2 T3 T4 T5 --known tests --scope app",
    ),
    (
        "So two people should work in this order.",
        "plan --task T1 T2 T3 T4 T5 --known tests --scope app --workers 2",
    ),
    (
        "The branches also hold the finished code. Merged in memory, they conflict as predicted.",
        "conflicts --task T1 T2 T3 T4 T5 --scope app",
    ),
];

pub fn run(arguments: &Arguments, global: Global) -> Result<Outcome> {
    global.format.require(&[Format::Table, Format::Json])?;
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
        let tasks = TASKS
            .iter()
            .map(|(name, title)| json!({ "name": name, "title": title }))
            .collect_vec();
        return output::json(&json!({ "path": folder, "tasks": tasks }))
            .map(|()| Outcome::Answered);
    }

    let mut tasks = Table::new(["Branch", "Task"]);
    TASKS
        .iter()
        .for_each(|(name, title)| tasks.row([name, title]));
    output::text(&format!(
        "Built a school's Rails app in {}, with five tasks on branches.\n\n{}",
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
