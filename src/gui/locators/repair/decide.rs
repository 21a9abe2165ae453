//! Decides, for one use of a locator, whether it is broken and what may replace it.

use anyhow::Result;

use super::{
    finding::{Candidate, Finding, Problem, Proposal, Status},
    meaning::{self, Conditions},
    rewrite::Rewrite,
    search::Search,
};
use crate::gui::locators::{
    element::{Element, HIDDEN_VALUE},
    matching::{self, Method, Ranking, Scene, Verdict, paper},
    naming,
    picture::Screenshot,
    recording::Use,
    run::{Camera, Lookup, Replacement, Subject},
    wording,
};

/// How many candidates a finding shows.
const MOST_SHOWN: usize = 3;

/// A candidate with a lower score would be shown as 0.00, and is left out.
const LEAST_SHOWN: f64 = 0.005;

/// A property agrees from this similarity up.
const AGREEMENT: f64 = 0.75;

/// On a large page, every position and size is near every other by the paper's measure. So those
/// agree only from this similarity up.
const AGREEMENT_IN_PLACE: f64 = 0.99;

pub struct Decision {
    pub finding: Finding,
    /// The XPath of the element that the test goes on with, if that is a new choice.
    pub choice: Option<String>,
    /// Whether there is something else to try, should the test fail later.
    pub has_next: bool,
    /// Whether the locator may only have met other data. If the test then passes, nothing is broken.
    pub may_be_other_data: bool,
}

pub struct Case<'a> {
    pub method: Method,
    pub test: &'a str,
    pub lookup: &'a Lookup,
    pub recorded: &'a Use,
    /// The XPaths of earlier choices, after which the test failed.
    pub rejected: &'a [String],
}

impl Case<'_> {
    /// Nothing, where the locator is sound.
    pub fn decide(&self, camera: &mut Camera) -> Result<Option<Decision>> {
        if self.is_sound() {
            return Ok(None);
        }
        let screenshot = camera(Subject::Page)?;
        let mut decision = Decision {
            finding: self.finding(screenshot.as_ref()),
            choice: None,
            has_next: false,
            may_be_other_data: self.finds_another_record(),
        };
        if let Some(recorded) = &self.recorded.page
            && !recorded.matches(&self.lookup.page)
        {
            let route = recorded.route.trim_start_matches('/');
            let reason = format!("the test is not on the page that was recorded, at /{route}");
            decision.finding.problem = Problem::WrongPage;
            decision.finding.demote(Status::Declined, reason);
            return Ok(Some(decision));
        }

        let mut elements = self.lookup.page.elements.clone();
        if let Some(screenshot) = &screenshot {
            for element in &mut elements {
                element.thumbnail = screenshot.thumbnail(element);
            }
        }
        let scene = Scene::new(&elements);
        let search = Search::new(self.method, self.lookup, self.recorded, &scene);
        let ranking = search.rank(self.rejected);
        decision.finding.candidates = self.candidates(&ranking, &elements, screenshot.as_ref());
        match self.accept(&ranking, &search) {
            Ok((new, conditions)) => self.choose(new, &conditions, &search, &mut decision),
            Err(reason) => decision.finding.demote(Status::Declined, reason),
        }
        Ok(Some(decision))
    }

    fn is_sound(&self) -> bool {
        let (page, old) = (&self.lookup.page, &self.recorded.element);
        let is_on_recorded_page = || {
            self.recorded
                .page
                .as_ref()
                .is_none_or(|old| old.matches(page))
        };
        match page.matched() {
            Some(matched) => old.is_option() || !is_on_recorded_page() || !self.is_wrong(matched),
            // Capybara looks for a styled checkbox twice, and finds it among the hidden.
            None => old.hidden && self.lookup.query.visible_only,
        }
    }

    /// Whether the recorded element is plainly elsewhere, or `matched` is plainly another. An
    /// element that has only changed, such as today's headline, is neither.
    fn is_wrong(&self, matched: &Element) -> bool {
        let (page, old) = (&self.lookup.page, &self.recorded.element);
        if matched.identity() == old.identity() || self.lookup.query.expects_many {
            return false;
        }
        let scene = Scene::new(&page.elements);
        let search = Search::new(self.method, self.lookup, self.recorded, &scene);
        match search.rank(&[]).accepted() {
            Some(best) => {
                let best = &page.elements[best];
                let is_same_link =
                    best.leads_to_same_page(matched) && best.caption() == matched.caption();
                !best.is_nested_with(matched) && !is_same_link
            }
            None => page
                .elements
                .iter()
                .position(|element| element.xpath == matched.xpath)
                .is_some_and(|index| search.is_rival(index)),
        }
    }

    /// Whether the locator finds the same part of another record, as one for the first row does
    /// once a test has added a row.
    fn finds_another_record(&self) -> bool {
        let old = &self.recorded.element;
        self.lookup.page.matched().is_some_and(|new| {
            let differs_in_ids = |(old, new): (&String, &String)| {
                old != new && wording::without_record_ids(old) == wording::without_record_ids(new)
            };
            let keys = [
                (&old.href, &new.href),
                (&old.id, &new.id),
                (&old.value, &new.value),
            ];
            let is_in_row = old.steps().any(|(tag, _)| matches!(tag, "tr" | "li"));
            let is_read_in_row =
                self.lookup.purpose.only_looks() && is_in_row && old.xpath == new.xpath;
            old.tag == new.tag && (keys.into_iter().any(differs_in_ids) || is_read_in_row)
        })
    }

    /// The element that stands for the recorded one, and what its locator must go on checking.
    fn accept<'a>(
        &self,
        ranking: &Ranking,
        search: &Search<'a>,
    ) -> Result<(&'a Element, Conditions), &'static str> {
        let old = &self.recorded.element;
        if old.is_option() {
            let option = meaning::same_option(old, &self.recorded.rivals, search.usable())?;
            return Ok((option, Conditions::default()));
        }
        let new = match (ranking.accepted(), ranking.verdict) {
            (Some(best), _) => &search.scene.elements[best],
            (None, Verdict::Close) => return Err("two candidates are too close to choose between"),
            (None, _) => return Err("the element is gone, or has changed too much"),
        };
        let conditions = meaning::compare(self.lookup, old, new)?;
        // The expected text must not be what picks the element that it is then checked against.
        if self.lookup.purpose.only_looks()
            && self.lookup.page.matched().is_none()
            && self.lookup.page.text_filter.is_empty()
            && self.lookup.locator.names(old).is_none()
            && let Some(other) = search.best_without_text()
            && !other.is_nested_with(new)
            && other.caption() != new.caption()
        {
            return Err(
                "only its text speaks for the best candidate, and the test may be checking that text",
            );
        }
        Ok((new, conditions))
    }

    /// Gives the finding its new locator, and has the test go on with it where that is safe.
    fn choose(
        &self,
        new: &Element,
        conditions: &Conditions,
        search: &Search,
        decision: &mut Decision,
    ) {
        let finding = &mut decision.finding;
        let proposal = match self.propose(new, conditions) {
            Ok(proposal) => proposal,
            Err(reason) => return finding.demote(Status::Declined, reason),
        };
        if let Err(reason) = proposal.edits {
            finding.demote(Status::Suggested, reason);
        }
        finding.proposal = Some(proposal);
        let only_looks = self.lookup.purpose.only_looks();
        if decision.may_be_other_data {
            finding.demote(
                Status::Suggested,
                "the test may mean whichever record stands there",
            );
        } else if only_looks && finding.problem == Problem::WrongElement {
            finding.demote(
                Status::Suggested,
                "the test may be checking which element stands there",
            );
        } else {
            decision.choice = Some(new.xpath.clone());
            // To try one element after another until an assertion holds would hide what it is
            // there to find.
            if !only_looks && !new.is_option() {
                let rejected = [self.rejected, decision.choice.as_slice()].concat();
                decision.has_next = self.accept(&search.rank(&rejected), search).is_ok();
            }
        }
    }

    /// The best way to find `new` that can be written in the locator's place, or else the best.
    fn propose(&self, new: &Element, conditions: &Conditions) -> Result<Proposal, &'static str> {
        let unchanged = Replacement::from(self.lookup.locator.clone());
        let spelled = naming::replacements(self.lookup, &self.recorded.element, new);
        let replacements = conditions.impose(spelled);
        if replacements.contains(&unchanged) {
            return Err("the locator is right, but the element is disabled or fails a filter");
        }
        let rewrite = Rewrite {
            lookup: self.lookup,
            recorded: self.recorded,
        };
        let mut proposals = replacements.into_iter().map(|replacement| Proposal {
            edits: rewrite.edits(&replacement),
            replacement,
        });
        let writable = proposals.clone().find(|proposal| proposal.edits.is_ok());
        writable
            .or_else(|| proposals.next())
            .ok_or("no locator finds only that element")
    }

    fn finding(&self, screenshot: Option<&Screenshot>) -> Finding {
        let Lookup {
            locator,
            source,
            page,
            ..
        } = self.lookup;
        let old = &self.recorded.element;
        let repeats_typed_value = old
            .identity()
            .iter()
            .any(|part| part.contains(HIDDEN_VALUE))
            && page.locator.contains(HIDDEN_VALUE);
        let shown_text = if repeats_typed_value {
            &page.locator
        } else {
            &locator.text
        };
        Finding {
            number: 0,
            path: source.file.path.clone(),
            line: source.line,
            test: self.test.into(),
            problem: match page.matched() {
                Some(_) => Problem::WrongElement,
                None => Problem::NotFound,
            },
            status: Status::Repaired,
            reason: None,
            old: locator.with(&locator.kind, shown_text),
            old_key: locator.key(),
            proposal: None,
            element: old.describe(),
            picture: self.recorded.picture.clone(),
            address: page.address.clone(),
            page_picture: screenshot.map(|screenshot| screenshot.png.clone()),
            candidates: Vec::new(),
            place: source.place(),
        }
    }

    fn candidates(
        &self,
        ranking: &Ranking,
        elements: &[Element],
        screenshot: Option<&Screenshot>,
    ) -> Vec<Candidate> {
        let extent = paper::Extent::of(elements);
        let agrees = |similarity: &paper::Similarity| match similarity.property {
            "x" | "y" | "width" | "height" | "xpath" | "image" => {
                similarity.value > AGREEMENT_IN_PLACE
            }
            _ => similarity.value >= AGREEMENT,
        };
        let describe = |candidate: &matching::Candidate| {
            let new = &elements[candidate.index];
            let similarities = paper::similarities(&self.recorded.element, new, extent);
            Candidate {
                element: new.describe(),
                xpath: new.xpath.clone(),
                score: (candidate.score * 100.0).round() / 100.0,
                agreed: similarities
                    .into_iter()
                    .filter(agrees)
                    .map(|agreed| agreed.property)
                    .collect(),
                picture: screenshot.and_then(|screenshot| screenshot.picture(new)),
                proposal: self.propose(new, &Conditions::default()).ok(),
            }
        };
        let shown = ranking
            .candidates
            .iter()
            .filter(|candidate| candidate.score >= LEAST_SHOWN);
        shown.take(MOST_SHOWN).map(describe).collect()
    }
}
