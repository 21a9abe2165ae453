//! Reads a file of labelled pairs, and checks it against its limits.

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use serde::Deserialize;

use crate::gui::locators::element::Element;

const MOST_CANDIDATES: usize = 100_000;
const MOST_CASES: usize = 500;
const MOST_COMPARISONS: usize = 10_000_000;
const LONGEST_PROPERTY: usize = 10_000;

/// One line of the file: a new page, and old elements with their successors in it.
#[derive(Deserialize)]
pub struct Site {
    pub site: String,
    pub candidates: Vec<Element>,
    pub cases: Vec<Pair>,
}

#[derive(Deserialize)]
pub struct Pair {
    pub old: Element,
    /// Absent where the successor is not known, or there is none.
    pub answer: Option<usize>,
}

/// Reads one site a line. `name` is the place to show in an error.
pub fn parse(text: &str, name: &str) -> Result<Vec<Site>> {
    let lines = text
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty());
    let site = |(line, number): (&str, u32)| {
        let site = serde_json::from_str(line).map_err(|error| {
            anyhow!(
                "{error}; each line must be one JSON object with `site`, `candidates` and `cases`"
            )
        });
        site.and_then(Site::checked)
            .map_err(|error| anyhow!("{name}:{number}: {error}"))
    };
    let sites: Vec<_> = lines.map(site).try_collect()?;
    ensure!(
        sites.iter().any(|site| !site.cases.is_empty()),
        "{name} has no cases; give each site its `cases`"
    );
    let comparisons: usize = sites
        .iter()
        .map(|site| site.cases.len() * site.candidates.len())
        .sum();
    ensure!(
        comparisons <= MOST_COMPARISONS,
        "{name}: cases times candidates is over the limit of {MOST_COMPARISONS}; split the file"
    );
    Ok(sites)
}

impl Site {
    fn checked(mut self) -> Result<Self> {
        let count = self.candidates.len();
        ensure!(
            count <= MOST_CANDIDATES,
            "{count} candidates are over the limit of {MOST_CANDIDATES}"
        );
        ensure!(
            self.cases.len() <= MOST_CASES,
            "more than {MOST_CASES} cases; split the site into several lines"
        );
        if let Some(answer) = self
            .cases
            .iter()
            .filter_map(|pair| pair.answer)
            .find(|answer| *answer >= count)
        {
            return Err(anyhow!(
                "the answer {answer} is none of the {count} candidates, which count from 0"
            ));
        }
        for element in self
            .candidates
            .iter_mut()
            .chain(self.cases.iter_mut().map(|pair| &mut pair.old))
        {
            ensure!(!element.tag.is_empty(), "an element has no `tag`");
            element.tag.make_ascii_lowercase();
            let texts = [
                &element.xpath,
                &element.text,
                &element.neighbor_text,
                &element.href,
                &element.class,
                &element.id,
                &element.name,
                &element.alt,
            ];
            let fits = texts.iter().all(|text| text.len() <= LONGEST_PROPERTY);
            ensure!(
                fits,
                "a property is longer than {LONGEST_PROPERTY} bytes; cut it short"
            );
        }
        Ok(self)
    }

    /// The number of each case that has an answer, with that answer.
    pub fn answers(&self) -> impl Iterator<Item = (usize, usize)> {
        self.cases
            .iter()
            .enumerate()
            .filter_map(|(case, pair)| Some((case, pair.answer?)))
    }
}
