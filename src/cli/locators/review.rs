//! `taiti locators review`: writes just the findings of the last repair that the user chooses.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use clap::Args;
use serde::Serialize;

use super::selection::RECORDINGS;
use crate::{
    cli::{
        Outcome,
        output::{self, Format},
    },
    gui::locators::{
        edit,
        recording::Store,
        repair::{Choice, OpenFinding, Review},
    },
};

#[derive(Args)]
pub struct Arguments {
    /// Take these findings' new locators
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    accept: Vec<usize>,

    /// Leave these findings. Alone, it takes the rest of what `repair --write` would
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    reject: Vec<usize>,

    /// Take a finding's candidate, as in 4=2 for the second candidate of finding 4
    #[arg(long, value_name = "N=CANDIDATE,...", value_delimiter = ',', value_parser = pick)]
    pick: Vec<Choice>,

    /// Apply the edits, and do not print them
    #[arg(long)]
    write: bool,

    /// Where the repair left its findings
    #[arg(long, value_name = "DIR", default_value = RECORDINGS)]
    recordings: PathBuf,
}

#[derive(Serialize)]
struct Document {
    /// The numbers of the findings that were taken.
    accepted: Vec<usize>,
    diff: String,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Outcome> {
    let mut review = Review::open(&arguments.recordings)?;
    let accepted = arguments.accept.iter().map(|&finding| Choice {
        finding,
        candidate: None,
    });
    let wanted: Vec<_> = accepted.chain(arguments.pick.iter().copied()).collect();
    let choices = if wanted.is_empty() && arguments.reject.is_empty() {
        ask(&review)?
    } else {
        review.choices(wanted, &arguments.reject)?
    };
    let diff = edit::diff(&review.edits(&choices)?);
    if choices.is_empty() {
        output::note("there is nothing to write");
    } else if arguments.write {
        write(&mut review, &choices, &arguments.recordings)?;
    }
    match format {
        Format::Json => output::json(&Document {
            accepted: choices.iter().map(|choice| choice.finding).collect(),
            diff,
        })?,
        _ if arguments.write || diff.is_empty() => {}
        _ => output::patch(&diff)?,
    }
    Ok(Outcome::Answered)
}

/// Writes the choices, says which files changed, and keeps the other findings for later.
pub fn write(review: &mut Review, choices: &[Choice], recordings: &Path) -> Result<()> {
    let edited = review.write(choices, &mut Store::new(recordings))?;
    if !edited.is_empty() {
        output::note(&format!("edited {}", edited.join(", ")));
    }
    review.save(recordings)
}

fn pick(text: &str) -> Result<Choice, &'static str> {
    let choice = || {
        let (finding, candidate) = text.split_once('=')?;
        Some(Choice {
            finding: finding.trim().parse().ok()?,
            candidate: Some(candidate.trim().parse().ok()?),
        })
    };
    choice().ok_or("expected a finding's number and a candidate's, as in 4=2")
}

/// Asks about each finding that has something to write.
fn ask(review: &Review) -> Result<Vec<Choice>> {
    let mut choices = Vec::new();
    for finding in &review.findings {
        let mut text = format!(
            "{}. {}\n  was {}",
            finding.number, finding.headline, finding.element
        );
        let mut answers = Vec::new();
        if finding.change.is_some() {
            answers.push(("y".to_owned(), None));
        }
        for (candidate, position) in finding.candidates.iter().zip(1..) {
            if let Some(change) = &candidate.change {
                text += &format!(
                    "\n  {position}) {}\n     as {}",
                    candidate.description, change.locator
                );
                answers.push((position.to_string(), Some(position)));
            }
        }
        output::note(&text);
        if !answers.is_empty() {
            choices.extend(read_answer(finding, &answers)?);
        }
    }
    Ok(choices)
}

/// `answers` holds each answer that takes something, with the candidate that it means.
fn read_answer(
    finding: &OpenFinding,
    answers: &[(String, Option<usize>)],
) -> Result<Option<Choice>> {
    let listed: Vec<_> = answers.iter().map(|(answer, _)| answer.as_str()).collect();
    loop {
        output::note(&format!("take it? Answer {} or n", listed.join(", ")));
        let mut line = String::new();
        if io::stdin().read_line(&mut line)? == 0 {
            bail!(
                "finding {} got no answer, so nothing was written; in a script, use --accept, --reject and --pick",
                finding.number
            );
        }
        let given = line.trim().to_lowercase().replace("yes", "y");
        if matches!(given.as_str(), "n" | "no") {
            return Ok(None);
        }
        if let Some(&(_, candidate)) = answers.iter().find(|(answer, _)| *answer == given) {
            return Ok(Some(Choice {
                finding: finding.number,
                candidate,
            }));
        }
    }
}
