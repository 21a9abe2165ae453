//! Touches and looks at the app, with the patience that a real one needs. It knows nothing of tests.

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use super::{
    finger,
    layout::{Layout, ScriptError},
    mask::Mask,
    oracle::Comparison,
    reset,
    target::{NOT_AS_MODELLED, Target, not_as_modelled},
    view::View,
    web::Web,
};
use crate::gui::{
    mobile::{
        feature::{Gesture, Oracle},
        locator::{Locator, Strategy},
        model::Input,
        secrets::Secrets,
    },
    webdriver::{Element, Error, Result},
};

/// Pages often hold a hidden twin of a control, for another size of screen.
const MOST_MATCHES: usize = 5;
/// Errors after which nothing was done to the element, so that it is safe to try again.
const NOT_YET: [&str; 5] = [
    NOT_AS_MODELLED,
    "element click intercepted",
    "element not interactable",
    "invalid element state",
    "stale element reference",
];

/// The longest silence of a wait. Appium ends a session that gets no command for a minute.
const LONGEST_SILENCE: Duration = Duration::from_secs(2);
/// How many looks an idle screen gets in the time of `Timing::watch`.
const LOOKS_PER_WATCH: u32 = 5;

/// What the user said of how to treat the app.
pub struct Conditions {
    pub timing: Timing,
    /// A shell command that resets the app's data before each fresh start.
    pub reset: Option<String>,
    pub secrets: Secrets,
}

#[derive(Clone, Copy)]
pub struct Timing {
    /// A screen has settled when it stays the same for this long.
    pub settle: Duration,
    /// How long to look at an idle screen, to learn what changes by itself.
    pub watch: Duration,
    /// The longest wait for an element, or for a screen to settle.
    pub wait: Duration,
}

impl Timing {
    /// How long a wrong view is looked at again, before it counts as a failure.
    pub(super) fn time_to_come_right(self) -> Duration {
        self.wait / 2
    }
}

pub struct Device<'a> {
    target: &'a mut dyn Target,
    ignored: &'a [Locator],
    conditions: &'a Conditions,
    pub timing: Timing,
    /// How many gestures have been made.
    pub gestures: usize,
    /// The settled view, if nothing has been done since.
    settled: Option<Sighting>,
}

/// A settled view, and when it was taken.
#[derive(Clone)]
pub(super) struct Sighting {
    pub view: Rc<View>,
    pub time: Instant,
}

impl<'a> Device<'a> {
    pub fn new(
        target: &'a mut dyn Target,
        ignored: &'a [Locator],
        conditions: &'a Conditions,
    ) -> Self {
        Self {
            target,
            ignored,
            conditions,
            timing: conditions.timing,
            gestures: 0,
            settled: None,
        }
    }

    pub fn web(&self) -> Option<&Web> {
        self.target.web()
    }

    pub fn secrets(&self) -> &'a Secrets {
        &self.conditions.secrets
    }

    /// Starts the app afresh.
    pub fn reset(&mut self) -> Result<()> {
        self.settled = None;
        self.target.stop()?;
        if let Some(command) = &self.conditions.reset {
            reset::run(command)?;
        }
        self.target.start()?;
        self.rest()
    }

    pub fn reveal(&mut self, locator: &Locator) -> Result<()> {
        self.settled = None;
        self.with_element(locator, |element| self.target.reveal(element))
    }

    pub fn align(&mut self, view: &View) -> Result<()> {
        self.settled = None;
        self.target.align(view)
    }

    pub fn input(&mut self, input: Input) -> Result<()> {
        self.settled = None;
        let target = &*self.target;
        match input {
            Input::Tap(locator) => self.with_element(locator, |element| target.tap(element))?,
            Input::Type(locator, text) => {
                self.with_element(locator, |element| target.fill(element, text))?
            }
            Input::TypeSecret(locator, variable) => {
                return self.input(Input::Type(locator, self.secrets().value(variable)));
            }
            Input::Select(locator, label) => self.select(locator, label)?,
            Input::Swipe(locator, direction) => {
                let area = match locator {
                    Some(locator) => {
                        self.with_element(locator, |element| target.area(Some(element)))?
                    }
                    None => target.area(None)?,
                };
                finger::swipe(target.driver(), area, direction)?;
            }
            Input::Open(address) => target.open(address)?,
        }
        self.rest()
    }

    /// Any list but a web page's `<select>` is tapped to open it, and then its option is tapped.
    fn select(&mut self, locator: &Locator, label: &str) -> Result<()> {
        if let Some(web) = self.web()
            && self.with_element(locator, |list| web.select(list, label))?
        {
            return Ok(());
        }
        self.input(Input::Tap(locator))?;
        self.input(Input::Tap(&Locator {
            strategy: Strategy::Text,
            value: label.to_owned(),
        }))
    }

    pub fn perform(&mut self, gestures: &[Gesture]) -> Result<()> {
        for gesture in gestures {
            self.settled = None;
            match gesture {
                Gesture::Tap(locator) => self.input(Input::Tap(locator))?,
                Gesture::Wait(seconds) => self.idle(Duration::from_secs((*seconds).into()))?,
                Gesture::Script(script) => {
                    self.target
                        .driver()
                        .execute::<serde_json::Value>(script, &[])?;
                }
                _ => self.target.perform(gesture)?,
            }
            self.gestures += 1;
            self.rest()?;
        }
        Ok(())
    }

    /// Leaves the app alone, but keeps the session alive.
    fn idle(&self, duration: Duration) -> Result<()> {
        let (driver, start) = (self.target.driver(), Instant::now());
        while duration.saturating_sub(start.elapsed()) > LONGEST_SILENCE {
            driver.pause(LONGEST_SILENCE)?;
            driver
                .get("timeouts")
                .map(drop)
                .or_else(Error::unless_refusal)?;
        }
        driver.pause(duration.saturating_sub(start.elapsed()))
    }

    /// The element that a tap on `locator` would reach, if there is one now.
    pub fn first_shown(&self, locator: &Locator) -> Result<Option<Element>> {
        for element in self.find_all(locator)?.into_iter().take(MOST_MATCHES) {
            if self.is_shown(&element)? {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    fn is_shown(&self, element: &Element) -> Result<bool> {
        Ok(self.target.driver().get(&element.path("displayed"))? != false)
    }

    pub fn await_element(&mut self, locator: &Locator) -> Result<()> {
        self.settled = None;
        self.with_element(locator, |element| {
            if self.is_shown(element)? {
                Ok(())
            } else {
                Err(not_as_modelled("it is hidden".into()))
            }
        })
    }

    /// Waits for the screen to differ from `old`, and says whether it came to.
    pub(super) fn await_change(&mut self, old: &View, mask: &Mask) -> Result<bool> {
        self.settled = None;
        let start = Instant::now();
        loop {
            let (is_last_look, now) = (start.elapsed() >= self.timing.wait, self.view()?);
            if !now.page.is_busy && !same(old, &now, mask)? {
                return Ok(true);
            } else if is_last_look {
                return Ok(false);
            }
            self.rest()?;
        }
    }

    /// Waits until `work` succeeds on some element that `locator` finds.
    fn with_element<T>(
        &self,
        locator: &Locator,
        work: impl Fn(&Element) -> Result<T>,
    ) -> Result<T> {
        let start = Instant::now();
        loop {
            let is_last_try = start.elapsed() >= self.timing.wait;
            let mut trouble = format!("nothing matches {locator}");
            for element in self.find_all(locator)?.iter().take(MOST_MATCHES) {
                match work(element) {
                    Err(error) if error.code().is_some_and(|code| NOT_YET.contains(&code)) => {
                        trouble = format!("cannot use {locator}: {error}");
                    }
                    result => return result,
                }
            }
            if is_last_try {
                return Err(not_as_modelled(trouble));
            }
            self.rest()?;
        }
    }

    /// Adds to `mask` what changes while nothing is done for `duration`.
    pub(super) fn watch(&mut self, mut mask: Mask, duration: Duration) -> Result<Mask> {
        self.settled = None;
        let mut last = self.view()?;
        let start = Instant::now();
        loop {
            self.idle(self.timing.watch / LOOKS_PER_WATCH)?;
            let is_last_look = start.elapsed() >= duration;
            let next = self.view()?;
            mask.learn(&last, &next)?;
            if is_last_look {
                return Ok(mask);
            }
            last = next;
        }
    }

    /// The view from the last [`Self::settle`] if it still stands, and otherwise a new one.
    pub(super) fn settled(&mut self, mask: &Mask) -> Result<Sighting> {
        self.settled.clone().map_or_else(|| self.settle(mask), Ok)
    }

    /// The view once two in a row are equal, or the latest when time is up.
    pub(super) fn settle(&mut self, mask: &Mask) -> Result<Sighting> {
        let (start, mut last) = (Instant::now(), self.view()?);
        loop {
            self.rest()?;
            let (time, next) = (Instant::now(), self.view()?);
            if (!next.page.is_busy && same(&last, &next, mask)?)
                || start.elapsed() >= self.timing.wait
            {
                return Ok(self
                    .settled
                    .insert(Sighting {
                        view: Rc::new(next),
                        time,
                    })
                    .clone());
            }
            last = next;
        }
    }

    /// Whether the screen is as it was in `old`.
    pub(super) fn is_back_at(&mut self, old: Sighting, mask: &Mask) -> Result<bool> {
        let (time, now) = (Instant::now(), self.view()?);
        self.settled = same(&old.view, &now, mask)?.then(|| Sighting {
            view: Rc::new(now),
            time,
        });
        Ok(self.settled.is_some())
    }

    /// What is on the screen, with the secrets concealed.
    pub fn view(&self) -> Result<View> {
        let look = || self.target.view(&self.ignored_elements()?);
        // A page that is being replaced refuses one look.
        let view = look().or_else(|_| self.rest().and_then(|()| look()))?;
        Ok(view.cleaned(self.secrets()))
    }

    /// How a web page fits the screen. A native app does not tell.
    pub(super) fn layout(&self) -> Result<Layout> {
        let Some(web) = self.web() else {
            return Ok(Layout::default());
        };
        Ok(web
            .layout(&self.ignored_elements()?)?
            .cleaned(self.secrets()))
    }

    /// The errors that no script caught, since this was last asked.
    pub(super) fn script_errors(&self) -> Result<Vec<ScriptError>> {
        self.web().map_or(Ok(Vec::new()), Web::script_errors)
    }

    fn ignored_elements(&self) -> Result<Vec<Element>> {
        let found = self.ignored.iter().map(|locator| self.find_all(locator));
        Ok(found.collect::<Result<Vec<_>>>()?.concat())
    }

    fn find_all(&self, locator: &Locator) -> Result<Vec<Element>> {
        self.target.driver().find_all(&self.target.by(locator))
    }

    pub fn rest(&self) -> Result<()> {
        self.target.driver().pause(self.timing.settle)
    }
}

fn same(before: &View, after: &View, mask: &Mask) -> Result<bool> {
    Ok(Comparison {
        before,
        after,
        mask,
        travelled: false,
    }
    .judge(Oracle::Equal)?
    .is_empty())
}
