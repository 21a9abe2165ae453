//! A report as JUnit XML, and as one HTML page that needs no other file.

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use itertools::Itertools;
use serde::Serialize;

use super::checks::{Check, Report};
use crate::{base::markup, gui::mobile::run::Pictures};

/// What both templates are filled with.
#[derive(Serialize)]
struct Page<'a> {
    name: &'a str,
    summary: String,
    failed: usize,
    not_run: usize,
    error: Option<&'a str>,
    warnings: Vec<String>,
    rows: Vec<Row<'a>>,
}

/// One check, or all those of a feature that were skipped for one reason.
#[derive(Serialize)]
struct Row<'a> {
    test: usize,
    step: usize,
    /// Names the row within the page.
    anchor: usize,
    title: String,
    status: &'static str,
    reasons: &'a [String],
    reproduction: &'a [&'a str],
    figures: Vec<Figure>,
}

#[derive(Serialize)]
struct Figure {
    caption: &'static str,
    base64: String,
}

impl Report<'_> {
    pub fn to_junit(&self) -> Result<String> {
        markup::render(include_str!("junit.xml"), &self.page())
    }

    pub fn to_html(&self) -> Result<String> {
        markup::render(include_str!("report.html"), &self.page())
    }

    fn page(&self) -> Page<'_> {
        let diagnostics = self.diagnostics.iter().map(ToString::to_string);
        Page {
            name: self.name,
            summary: self.summary.to_string(),
            failed: self.summary.failed,
            not_run: self.summary.not_run,
            error: self.error.as_deref(),
            warnings: diagnostics.chain(self.advice_on_mended()).collect(),
            rows: (1..)
                .zip(self.groups())
                .map(|(anchor, group)| row(anchor, &group))
                .collect(),
        }
    }
}

fn row<'a>(anchor: usize, group: &[&'a Check]) -> Row<'a> {
    let first = group[0];
    let states = group.iter().map(|check| check.state).unique().count();
    Row {
        test: first.test,
        step: first.step,
        anchor,
        title: if states == 1 {
            first.title.clone()
        } else {
            format!("{} on {states} states", first.label)
        },
        status: first.status.name(),
        reasons: first.reasons,
        reproduction: &first.reproduction,
        figures: first.pictures.map(figures).unwrap_or_default(),
    }
}

fn figures(pictures: &Pictures) -> Vec<Figure> {
    [
        ("Before", pictures.before.as_ref()),
        ("After", Some(&pictures.after)),
        ("Difference", pictures.difference.as_ref()),
    ]
    .into_iter()
    .filter_map(|(caption, png)| {
        Some(Figure {
            caption,
            base64: BASE64_STANDARD.encode(png?),
        })
    })
    .collect()
}
