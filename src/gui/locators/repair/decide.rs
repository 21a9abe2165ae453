//! Decides, for one use of a locator, whether it is broken and what may replace it.

use anyhow::Result;

use super::{
    finding::{Candidate, Finding, Problem, Status},
    search::Search,
};
use crate::gui::locators::{
    element::Element,
    locator::{Dialect, Locator},
    matching::{self, Method, Ranking, Scene, Verdict, paper},
    naming,
    picture::Screenshot,
    recording::Use,
    run::{Camera, Lookup, Purpose, Subject},
};

/// How many candidates a finding shows.
const SHOWN: usize = 3;

/// A property agrees from this similarity up.
const AGREEMENT: f64 = 0.75;

pub struct Decision {
    pub finding: Finding,
    /// The XPath of the element that the test goes on with, if that is a new choice.
    pub choice: Option<String>,
    /// Whether there is something else to try, should the test fail later.
    pub has_next: bool,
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
        let (page, old) = (&self.lookup.page, &self.recorded.element);
        let is_sound = match page.matched() {
            Some(matched) => !self.is_wrong(matched),
            // Capybara looks for a styled checkbox twice, and finds it among the hidden.
            None => old.hidden && self.lookup.visible_only,
        };
        if is_sound {
            return Ok(None);
        }
        let screenshot = camera(Subject::Page)?;
        let look = |it: &Element| {
            screenshot
                .as_ref()
                .map(|shot| shot.thumbnail(it))
                .unwrap_or_default()
        };
        let elements: Vec<_> = page
            .elements
            .iter()
            .map(|it| Element {
                thumbnail: look(it),
                ..it.clone()
            })
            .collect();
        let scene = Scene::new(&elements);
        let search = Search::new(self.method, self.lookup, self.recorded, &scene);
        let ranking = search.rank(self.rejected);
        let mut finding = self.finding(&ranking, &elements, screenshot.as_ref());
        let new = match self.accept(&ranking, &search) {
            Ok(new) => new,
            Err(reason) => {
                finding.demote(Status::Declined, reason);
                return Ok(Some(Decision {
                    finding,
                    choice: None,
                    has_next: false,
                }));
            }
        };
        self.spell(new, &mut finding);
        let is_check = self.lookup.purpose == Purpose::Check;
        if is_check && finding.problem == Problem::WrongElement {
            finding.demote(
                Status::Suggested,
                "the test may be checking which element stands there",
            );
            return Ok(Some(Decision {
                finding,
                choice: None,
                has_next: false,
            }));
        }
        let choice = finding.new.is_some().then(|| new.xpath.clone());
        // To try one element after another until an assertion holds would hide what it is there to find.
        let has_next = choice.is_some()
            && !is_check
            && self
                .accept(
                    &search.rank(&[self.rejected, choice.as_slice()].concat()),
                    &search,
                )
                .is_ok();
        Ok(Some(Decision {
            finding,
            choice,
            has_next,
        }))
    }

    /// Whether the recorded element is plainly elsewhere, or `matched` is plainly another. An
    /// element that has only changed, such as today's headline, is neither.
    fn is_wrong(&self, matched: &Element) -> bool {
        let (page, old) = (&self.lookup.page, &self.recorded.element);
        if matched.identity() == old.identity() {
            return false;
        }
        let scene = Scene::new(&page.elements);
        let search = Search::new(self.method, self.lookup, self.recorded, &scene);
        match search.rank(&[]).accepted() {
            Some(best) => !page.elements[best].is_nested_with(matched),
            None => page
                .elements
                .iter()
                .position(|it| it.xpath == matched.xpath)
                .is_some_and(|it| search.is_stranger(it)),
        }
    }

    fn accept<'a>(
        &self,
        ranking: &Ranking,
        search: &Search<'a>,
    ) -> Result<&'a Element, &'static str> {
        let best = match (ranking.accepted(), ranking.verdict) {
            (Some(best), _) => best,
            (None, Verdict::Close) => return Err("two candidates are too close to choose between"),
            (None, _) => return Err("the element is gone, or has changed too much"),
        };
        let (old, new) = (&self.recorded.element, &search.scene.elements[best]);
        if self.lookup.purpose != Purpose::Check || self.lookup.page.matched().is_some() {
            return Ok(new);
        }
        let locator = &self.lookup.locator;
        let is_by_name = matches!(locator.kind.as_str(), "id" | "name" | "css")
            || [&old.id, &old.name].contains(&&locator.text);
        let is_by_text =
            old.caption().contains(&locator.text) || locator.text.contains(old.caption());
        if is_by_text && !is_by_name && !old.caption().is_empty() && new.caption() != old.caption()
        {
            return Err("the locator's text is what the test checks, and that text has changed");
        }
        // The expected text must not be what picks the element that it is then checked against.
        match search.best_without_text() {
            Some(other) if !other.is_nested_with(new) && other.caption() != new.caption() => Err(
                "only its text speaks for the best candidate, and the test may be checking that text",
            ),
            _ => Ok(new),
        }
    }

    /// Gives the finding the best locator that its place can hold.
    fn spell(&self, new: &Element, finding: &mut Finding) {
        let (old, source) = (&self.lookup.locator, &self.lookup.source);
        let all = naming::locators(self.lookup, &self.recorded.element, new);
        if all.first() == Some(old) {
            return finding.demote(
                Status::Declined,
                "the locator is right, but the element is disabled or fails a filter",
            );
        }
        let can_stand = |it: &&Locator| {
            let is_quotable = source
                .span
                .as_ref()
                .ok()
                .is_none_or(|span| span.quoting.quote(&it.written()).is_some());
            *it != old && is_quotable && (it.dialect == Dialect::Selenium || it.kind == old.kind)
        };
        let standing = all.iter().find(can_stand);
        finding.new = standing.or(all.first()).cloned();
        if let Err(why) = source.span {
            finding.demote(Status::Suggested, why);
        } else if standing.is_none() {
            finding.demote(
                Status::Suggested,
                "nothing that can be written here finds only that element",
            );
        }
    }

    fn finding(
        &self,
        ranking: &Ranking,
        elements: &[Element],
        screenshot: Option<&Screenshot>,
    ) -> Finding {
        let (old, source, extent) = (
            &self.recorded.element,
            &self.lookup.source,
            paper::Extent::of(elements),
        );
        let candidate = |it: &matching::Candidate| {
            let new = &elements[it.index];
            // On a large page, every position and size is near every other by the paper's measure.
            let agrees = |it: &paper::Similarity| match it.property {
                "x" | "y" | "width" | "height" | "xpath" | "image" => it.value > 0.99,
                _ => it.value >= AGREEMENT,
            };
            let agreed = paper::similarities(old, new, extent)
                .into_iter()
                .filter(agrees)
                .map(|it| it.property);
            Candidate {
                element: new.describe(),
                xpath: new.xpath.clone(),
                score: (it.score * 100.0).round() / 100.0,
                agreed: agreed.collect(),
                picture: screenshot.and_then(|it| it.picture(new)),
            }
        };
        Finding {
            path: source.file.path.clone(),
            line: source.line,
            test: self.test.into(),
            problem: if self.lookup.page.matched().is_some() {
                Problem::WrongElement
            } else {
                Problem::NotFound
            },
            status: Status::Repaired,
            reason: None,
            old: self.lookup.locator.clone(),
            new: None,
            element: old.describe(),
            picture: self.recorded.picture.clone(),
            candidates: ranking
                .candidates
                .iter()
                .take(SHOWN)
                .map(candidate)
                .collect(),
            source: source.clone(),
            is_as_recorded: source.file.digest == self.recorded.digest,
        }
    }
}
