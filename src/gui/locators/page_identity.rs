//! Tells whether a test is on the page where a locator was recorded.
//!
//! On any other page the locator is not broken: the test has lost its way, and a look-alike there
//! would be a wrong repair.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    element::{Element, HIDDEN_VALUE},
    page::Page,
    source, wording,
};

/// How many words of a page's controls are kept.
const MOST_WORDS: usize = 60;

/// How many hexadecimal digits of each word's digest are kept.
const DIGEST_LENGTH: usize = 4;

/// A page with a new title and heading is still the old one if it keeps this share of the words.
const KEPT_WHEN_REWORDED: f64 = 0.3;

/// A page at a new address is still the old one if it keeps its heading and this share of the words.
const KEPT_WHEN_MOVED: f64 = 0.6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PageIdentity {
    /// The address below the site's own, without its query.
    pub route: String,
    title: String,
    heading: String,
    /// Short digests of the words on the page's links, buttons and fields, with spaces between.
    controls: String,
}

impl PageIdentity {
    pub fn of(page: &Page) -> Self {
        let visible = || page.elements.iter().filter(|element| !element.hidden);
        // Where a page has two top headings, the first is usually the site's name.
        let heading = visible()
            .rfind(|element| element.tag == "h1")
            .or_else(|| visible().find(|element| element.tag == "h2"));
        Self {
            route: page.route.clone(),
            title: page.title.clone(),
            heading: heading.map_or_else(String::new, |heading| heading.text.clone()),
            controls: control_words(page).iter().take(MOST_WORDS).join(" "),
        }
    }

    pub fn matches(&self, page: &Page) -> bool {
        let today = Self::of(page);
        let is_kept = |old: &str, new: &str| {
            let [old, new] = [old, new].map(|text| wording::without_record_ids(text).join(" "));
            !old.is_empty() && wording::reads_the_same(&old, &new)
        };
        let has_heading = is_kept(&self.heading, &today.heading);
        let kept = self.share_kept(page);
        if is_same_route(&self.route, &today.route) {
            // A site often gives all its pages one title, so that counts only without headings.
            let lacks_heading = self.heading.is_empty() || today.heading.is_empty();
            let had_no_name = self.title.is_empty() && self.heading.is_empty();
            let has_title = lacks_heading && is_kept(&self.title, &today.title);
            had_no_name || has_heading || has_title || kept >= KEPT_WHEN_REWORDED
        } else {
            has_heading && kept >= KEPT_WHEN_MOVED
        }
    }

    /// The share of the recorded words that `page` still has.
    fn share_kept(&self, page: &Page) -> f64 {
        let (old, new) = (
            self.controls.split_whitespace().collect_vec(),
            control_words(page),
        );
        if old.is_empty() {
            return 1.0;
        }
        old.iter().filter(|word| new.contains(**word)).count() as f64 / old.len() as f64
    }
}

/// Digests sort in no meaningful order, so the first few are a fair sample of the page.
fn control_words(page: &Page) -> BTreeSet<String> {
    let is_control = |element: &&Element| !element.hidden && element.role().is_control();
    page.elements
        .iter()
        .filter(is_control)
        .flat_map(|control| [control.caption(), &control.name])
        .flat_map(wording::words)
        .filter(|word| !wording::is_record_id(word))
        .map(|word| source::digest(&word)[..DIGEST_LENGTH].to_owned())
        .collect()
}

/// Whether two routes lead to the same page, perhaps for different records.
fn is_same_route(old: &str, new: &str) -> bool {
    fn segments(route: &str) -> Vec<&str> {
        route
            .split(['/', '#', '!'])
            .filter(|segment| !segment.is_empty() && !segment.starts_with("index."))
            .collect()
    }
    let names_a_record = |segment: &str| wording::record_ids(segment).next().is_some();
    let is_same = |(old, new): (&&str, &&str)| {
        old == new
            || (names_a_record(old) && names_a_record(new))
            || old.contains(HIDDEN_VALUE) != new.contains(HIDDEN_VALUE)
    };
    let (old, new) = (segments(old), segments(new));
    old.len() == new.len() && old.iter().zip(&new).all(is_same)
}
