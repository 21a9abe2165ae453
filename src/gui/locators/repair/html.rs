//! A repair's findings as one HTML page, with its pictures inside.

use std::cmp::Reverse;

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    finding::{Candidate, Finding, Problem},
    report::Report,
};
use crate::base::markup;

impl Report {
    /// It leaves out why tests failed, as that may quote typed values.
    pub fn to_html(&self) -> Result<String> {
        let worst_first = self
            .findings
            .iter()
            .sorted_by_key(|finding| Reverse(finding.status));
        let findings = worst_first.map(finding).collect_vec();
        markup::render(include_str!("report.html"), &json!({"findings": findings}))
    }
}

fn finding(finding: &Finding) -> Value {
    json!({
        "path": finding.path,
        "line": finding.line,
        "test": finding.test,
        "status": finding.status,
        "reason": finding.reason,
        "is_wrong": finding.problem == Problem::WrongElement,
        "old": finding.old.to_string(),
        "new": finding.new.as_ref().map(ToString::to_string),
        "element": finding.element,
        "picture": finding.picture,
        "candidates": finding.candidates.iter().map(candidate).collect_vec(),
    })
}

fn candidate(candidate: &Candidate) -> Value {
    json!({
        "element": candidate.element,
        "xpath": candidate.xpath,
        "picture": candidate.picture,
        "score": format!("{:.2}", candidate.score),
        "agreed": candidate.agreed.join(", "),
    })
}
