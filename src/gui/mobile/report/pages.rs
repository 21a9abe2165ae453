//! A report as JUnit XML, and as one HTML page that needs no other file.

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use itertools::Itertools;
use serde_json::{Value, json};

use super::checks::{Check, Report};
use crate::{base::markup, gui::mobile::run::Pictures};

impl Report<'_> {
    pub fn to_junit(&self) -> Result<String> {
        markup::render(include_str!("junit.xml"), &self.values())
    }

    pub fn to_html(&self) -> Result<String> {
        markup::render(include_str!("report.html"), &self.values())
    }

    fn values(&self) -> Value {
        json!({
            "name": self.name,
            "summary": self.summary.to_string(),
            "failed": self.summary.failed,
            "skipped": self.summary.skipped,
            "not_run": self.summary.not_run,
            "error": self.error,
            "warnings": self.diagnostics.iter().map(ToString::to_string).collect_vec(),
            "checks": self.checks.iter().map(check).collect_vec(),
        })
    }
}

fn check(check: &Check) -> Value {
    json!({
        "test": check.test,
        "step": check.step,
        "title": check.title,
        "status": check.status.name(),
        "reasons": check.reasons,
        "reproduction": check.reproduction,
        "pictures": check.pictures.map(pictures).unwrap_or_default(),
    })
}

fn pictures(
    Pictures {
        before,
        after,
        difference,
    }: &Pictures,
) -> Vec<Value> {
    [
        ("Before", before.as_ref()),
        ("After", Some(after)),
        ("Difference", difference.as_ref()),
    ]
    .into_iter()
    .filter_map(|(caption, png)| {
        Some(json!({"caption": caption, "base64": BASE64_STANDARD.encode(png?)}))
    })
    .collect()
}
