//! Waits for a command's element, and asks the observer about its locator.

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    Failure,
    player::Player,
    project::Argument,
    waiting::{self, PATIENCE, SHORT_PATIENCE},
};
use crate::gui::{
    locators::{
        locator::Locator,
        page::{self, Page, Request},
        run::{Effort, Lookup, Purpose, Query, Subject},
        source::Source,
    },
    webdriver::{By, Element},
};

/// A repair waits this many times as long as an element took when it was recorded.
const SLOWDOWN: u64 = 3;

/// What a search has found so far.
#[derive(Default)]
struct Sighting {
    element: Option<Element>,
    page: Page,
    /// The alternative target that found the element, if the command's own did not.
    fallback: Option<Locator>,
    waited: Duration,
}

pub fn by(locator: &Locator) -> Result<By> {
    let text = locator.text.clone();
    Ok(match locator.kind.as_str() {
        "id" => By::Id(text),
        "name" => By::Name(text),
        "css" => By::Css(text),
        "link" | "linkText" => By::LinkText(text),
        "partialLinkText" => By::PartialLinkText(text),
        "xpath" => By::XPath(text),
        "" if text.starts_with(['/', '(']) => By::XPath(text),
        _ => {
            let prefixes = "id=, name=, css=, xpath=, linkText= or partialLinkText=";
            return Err(Failure(format!(
                "\"{locator}\" is no locator; start it with {prefixes}"
            ))
            .into());
        }
    })
}

impl Player<'_> {
    /// Waits for the argument's element, and gives the locator that finds it: its own, a fallback,
    /// or the observer's replacement. It gives no element, as the page may be drawn again at any time.
    pub(super) fn locate(
        &mut self,
        argument: &Argument,
        purpose: Purpose,
        stated_wait: Option<Duration>,
    ) -> Result<Locator> {
        let locator = Locator::selenium(&self.variables.expand(&argument.text));
        let strategy = by(&locator)?;
        let recorded = self
            .observer
            .recorded_effort(&locator, self.occurrence(&locator));
        let wait = stated_wait.unwrap_or_else(|| self.patience(recorded));
        // A target that used to work is repaired. A fallback would hide that it broke, and the
        // last fallbacks are positions that find whatever stands there.
        let may_fall_back = recorded.is_none_or(|effort| effort.used_fallback);
        let fallbacks: Vec<_> = argument
            .fallbacks
            .iter()
            .filter(|_| may_fall_back)
            .map(|target| Locator::selenium(&self.variables.expand(target)))
            .collect();

        let (driver, start) = (self.driver, Instant::now());
        let mut sighting = Sighting::default();
        let mut look = |fallbacks: &[Locator]| {
            sighting = Sighting {
                element: driver.find(&strategy)?,
                waited: start.elapsed(),
                ..Sighting::default()
            };
            for fallback in fallbacks {
                if sighting.element.is_none()
                    && let Ok(Ok(Some(element))) = by(fallback).map(|by| driver.find(&by))
                {
                    sighting.element = Some(element);
                    sighting.fallback = Some(fallback.clone());
                    sighting.waited = Duration::ZERO;
                }
            }
            if sighting.element.is_some() {
                // This fails, and is tried again, if the page has replaced the element meanwhile.
                sighting.page =
                    Page::read(driver, self.request(&locator, sighting.element.as_ref()))?;
            }
            Ok(sighting.element.is_some())
        };
        let head_start = wait.min(SHORT_PATIENCE);
        let is_found = waiting::poll(driver, head_start, || look(&[]))?
            || waiting::poll(driver, wait - head_start, || look(&fallbacks))?;
        if !is_found {
            let page = Page::read(driver, self.request(&locator, None))?;
            // An element that came just now is in that page, and would be taken for a successor.
            if !look(&[])? {
                sighting.page = page;
            }
        }
        let found_by = sighting
            .element
            .as_ref()
            .map(|_| sighting.fallback.as_ref().unwrap_or(&locator))
            .cloned();
        let replacement = self.consult(&locator, purpose, &argument.source, sighting)?;
        replacement
            .or(found_by)
            .ok_or_else(|| nothing_matches(&locator))
    }

    /// The option that `argument` names in the list that `list` finds, or the observer's replacement.
    pub(super) fn locate_option(&mut self, list: &Locator, argument: &Argument) -> Result<Element> {
        let text = self.variables.expand(&argument.text);
        let prefixed = text
            .split_once('=')
            .filter(|(by, _)| ["label", "value", "id", "index"].contains(by));
        let (property, wanted) = prefixed.unwrap_or(("label", &text));
        let locator = list.with(property, wanted);
        let recorded = self
            .observer
            .recorded_effort(&locator, self.occurrence(&locator));

        let (driver, start) = (self.driver, Instant::now());
        let mut sighting = Sighting::default();
        waiting::poll(driver, self.patience(recorded), || {
            let scope = self.find(list)?;
            sighting.element = self.handle(&scope).option(property, wanted)?;
            sighting.waited = start.elapsed();
            let request = Request {
                scope: Some(&scope),
                options: true,
                ..self.request(&locator, sighting.element.as_ref())
            };
            sighting.page = Page::read(driver, request)?;
            Ok(sighting.element.is_some())
        })?;
        let mut option = sighting.element.clone();
        if property == "label"
            && let Some(new) =
                self.consult(&locator, Purpose::Select, &argument.source, sighting)?
        {
            option = self.handle(&self.find(list)?).option(property, &new.text)?;
        }
        option.ok_or_else(|| Failure(format!("there is no option {text}")).into())
    }

    pub(super) fn find(&self, locator: &Locator) -> Result<Element> {
        self.driver
            .find(&by(locator)?)?
            .ok_or_else(|| nothing_matches(locator))
    }

    /// How long to wait for an element. A repair meets many broken locators, and would be very
    /// slow if it waited for each as long as Selenium IDE does.
    pub(super) fn patience(&self, recorded: Option<Effort>) -> Duration {
        let from_recording = recorded.map(|effort| {
            let allowance = Duration::from_secs(effort.waited_seconds.saturating_mul(SLOWDOWN));
            SHORT_PATIENCE.saturating_add(allowance).min(PATIENCE)
        });
        self.options.wait.or(from_recording).unwrap_or(PATIENCE)
    }

    fn occurrence(&self, locator: &Locator) -> usize {
        self.occurrences.get(locator).copied().unwrap_or(0)
    }

    fn request<'r>(&'r self, locator: &'r Locator, matched: Option<&'r Element>) -> Request<'r> {
        Request {
            matched,
            typed: self.secrets.values(),
            locator: &locator.text,
            site: self
                .options
                .url
                .as_ref()
                .map_or(&self.project.url, |url| url.as_str()),
            ..Request::default()
        }
    }

    /// Tells the observer what the locator found, and gives its replacement, if any.
    fn consult(
        &mut self,
        locator: &Locator,
        purpose: Purpose,
        source: &Rc<Source>,
        sighting: Sighting,
    ) -> Result<Option<Locator>> {
        sighting.page.ensure_reached()?;
        let occurrence = self.occurrence(locator);
        self.occurrences.insert(locator.clone(), occurrence + 1);
        let lookup = Lookup {
            locator: locator.clone(),
            occurrence,
            purpose,
            query: Query::default(),
            effort: Effort {
                waited_seconds: sighting.waited.as_secs(),
                used_fallback: sighting.fallback.is_some(),
            },
            source: source.clone(),
            page: sighting.page,
        };
        let mut camera = |subject| {
            let request = Request {
                matched: sighting
                    .element
                    .as_ref()
                    .filter(|_| subject == Subject::Match),
                typed: self.secrets.values(),
                ..Request::default()
            };
            match page::photograph(self.driver, request) {
                // A page that has just been drawn again costs the picture, but not the test.
                Err(error) if super::fails_only_the_test(&error) => Ok(None),
                picture => picture,
            }
        };
        let replacement = self.observer.lookup(&lookup, &mut camera)?;
        Ok(replacement.map(|replacement| replacement.locator))
    }
}

fn nothing_matches(locator: &Locator) -> anyhow::Error {
    Failure(format!("nothing matches {locator}")).into()
}
