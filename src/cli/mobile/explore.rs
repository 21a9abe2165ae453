//! `taiti mobile explore`: crawls a web app, and writes a first model of it.

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use itertools::Itertools;
use regex::Regex;

use super::handling::{self, Handling};
use crate::{
    cli::{
        Outcome, destination,
        driver::DriverOptions,
        output::{self, Format},
        phrases::count,
    },
    gui::{
        mobile::{
            explore::{self, Exploration, Login, Reason},
            run::Web,
            secrets::Secrets,
        },
        webdriver::Url,
    },
};

#[derive(Args)]
pub struct Arguments {
    /// The first page of the app: an address, or an HTML file
    #[arg(long, value_parser = handling::page)]
    url: Url,

    /// Save the model in FILE, and do not print it
    #[arg(short, long, visible_alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,

    /// Replace FILE if it exists
    #[arg(long, requires = "output")]
    force: bool,

    /// Sign in first, as this user
    #[arg(long, value_name = "USER")]
    login: Option<String>,

    /// The environment variable that holds the user's password
    #[arg(
        long,
        value_name = "NAME",
        default_value = "TAITI_PASSWORD",
        requires = "login"
    )]
    password_env: String,

    /// Stop at this many states
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u16).range(1..))]
    max_states: u16,

    /// Stop after trying this many links, buttons and forms
    #[arg(long, value_name = "N", default_value_t = 200)]
    max_actions: u16,

    /// Press buttons too, which may change the app's data
    #[arg(long)]
    buttons: bool,

    /// Fill in and submit forms too, which will change the app's data
    #[arg(long)]
    forms: bool,

    /// Leave alone what has an address or a label that this regular expression matches
    #[arg(long, value_name = "REGEX")]
    avoid: Vec<Regex>,

    #[command(flatten)]
    handling: Handling,

    #[command(flatten)]
    driver: DriverOptions,
}

impl Arguments {
    pub fn run(self, format: Format) -> Result<Outcome> {
        destination::check([], &self.output)?;
        if let Some(path) = self.output.as_ref().filter(|_| !self.force) {
            let is_taken = path
                .metadata()
                .is_ok_and(|file| file.is_file() && file.len() > 0);
            ensure!(
                !is_taken,
                "{} exists, and may hold your edits; name another file, or pass --force",
                path.display()
            );
        }
        let exploration = self.explore()?;
        if let Some(error) = &exploration.error {
            // What was found before Ctrl-C is worth keeping, but a failed start or login leaves nothing.
            ensure!(exploration.tried > 0, error.clone());
        }
        let yaml = explore::to_yaml(&exploration.model)?;
        if let Some(path) = &self.output {
            destination::write(path, &yaml)?;
        }
        match (format, &self.output) {
            (Format::Json, _) => output::json(&exploration)?,
            (_, Some(_)) => output::text(&summary(&exploration).join("\n"))?,
            (_, None) => {
                output::text(&yaml)?;
                summary(&exploration)
                    .iter()
                    .for_each(|line| output::note(line));
            }
        }
        exploration
            .error
            .map_or(Ok(Outcome::Answered), |error| Err(error.into()))
    }

    fn explore(&self) -> Result<Exploration> {
        let secrets = match self.login {
            Some(_) => Secrets::of_variable(&self.password_env)?,
            None => Secrets::default(),
        };
        let options = explore::Options {
            url: self.url.clone(),
            login: self.login.clone().map(|user| Login {
                user,
                variable: self.password_env.clone(),
            }),
            max_states: self.max_states.into(),
            max_actions: self.max_actions.into(),
            presses_buttons: self.buttons,
            submits_forms: self.forms,
            avoid: self.avoid.clone(),
        };
        let conditions = self.handling.conditions(Duration::ZERO, secrets);
        let mut web = Web::new(
            &self.driver.settings(),
            self.url.clone(),
            self.handling.screen,
        )?;
        let progress = output::progress(options.max_states, "states");
        Ok(explore::explore(
            &mut web,
            &conditions,
            &options,
            &|states| progress.set_position(states as u64),
        ))
    }
}

/// What was found, what was left out, and whether more remains.
fn summary(exploration: &Exploration) -> Vec<String> {
    /// How many controls of each kind are named.
    const MOST_NAMED: usize = 5;
    let states = count(exploration.model.states.len(), "state");
    let mut lines = vec![format!(
        "Found {states} by trying {}.",
        count(exploration.tried, "control")
    )];
    if exploration.untried > 0 {
        let untried = count(exploration.untried, "control");
        lines.push(format!(
            "Stopped with {untried} untried; raise --max-states or --max-actions to go on."
        ));
    }
    let groups = exploration
        .left_out
        .iter()
        .into_group_map_by(|left_out| left_out.reason);
    for (reason, group) in groups.into_iter().sorted_by_key(|&(reason, _)| reason) {
        let lead = match reason {
            Reason::Unsafe => "Left alone as unsafe",
            Reason::Avoided => "Avoided",
            Reason::Elsewhere => "Left out as another origin, a new window or a file",
            Reason::Button => "Not pressed without --buttons",
            Reason::Form => "Not submitted without --forms",
            Reason::Failed => {
                lines.extend(group.iter().map(|failed| {
                    let detail = failed.detail.as_deref().unwrap_or_default();
                    format!(
                        "Could not use {} on {}: {detail}",
                        failed.control, failed.state
                    )
                }));
                continue;
            }
        };
        let named = group
            .iter()
            .take(MOST_NAMED)
            .map(|left_out| beginning(&left_out.control))
            .join(", ");
        let more = match group.len().saturating_sub(MOST_NAMED) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        lines.push(format!("{lead}: {named}{more}"));
    }
    lines
}

fn beginning(label: &str) -> String {
    const LONGEST: usize = 40;
    match label.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &label[..end]),
        None => label.to_owned(),
    }
}
