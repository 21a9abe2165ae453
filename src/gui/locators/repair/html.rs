//! A repair's findings as one HTML page, with its pictures inside.

use std::cmp::Reverse;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::{
    finding::{Candidate, Finding, Proposal},
    report::{Report, TestResult},
};
use crate::base::markup;

#[derive(Serialize)]
struct Page<'a> {
    summary: String,
    complaints: Vec<String>,
    warnings: Vec<&'a str>,
    sections: Vec<Section<'a>>,
}

#[derive(Serialize)]
struct Section<'a> {
    finding: &'a Finding,
    old: String,
    new: Option<String>,
    picture: Option<&'a str>,
    page_picture: Option<&'a str>,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    candidate: &'a Candidate,
    score: String,
    picture: Option<&'a str>,
}

impl Report {
    pub fn to_html(&self) -> Result<String> {
        let worst_first = self
            .findings
            .iter()
            .sorted_by_key(|finding| Reverse(finding.status));
        let page = Page {
            summary: self.summary(),
            complaints: self
                .tests
                .iter()
                .filter_map(TestResult::complaint)
                .collect(),
            warnings: self
                .diagnostics
                .iter()
                .map(|diagnostic| &*diagnostic.message)
                .collect(),
            sections: worst_first.map(Section::new).collect(),
        };
        markup::render(include_str!("report.html"), &page)
    }
}

impl<'a> Section<'a> {
    fn new(finding: &'a Finding) -> Self {
        let row = |candidate: &'a Candidate| Row {
            candidate,
            score: format!("{:.2}", candidate.score),
            picture: candidate.picture.as_deref(),
        };
        Self {
            finding,
            old: finding.old.to_string(),
            new: finding.proposal.as_ref().map(Proposal::describe),
            picture: finding.picture.as_deref(),
            page_picture: finding.page_picture.as_deref(),
            rows: finding.candidates.iter().map(row).collect(),
        }
    }
}
