//! Touches and looks at the app, with the patience that a real one needs. It knows nothing of tests.

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use super::{
    mask::Mask,
    oracle::Comparison,
    target::{NOT_AS_MODELLED, Target, not_as_modelled},
    view::View,
};
use crate::gui::{
    mobile::{
        feature::{Gesture, Oracle},
        locator::Locator,
    },
    webdriver::{Element, Result},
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

#[derive(Clone, Copy)]
pub struct Timing {
    /// A screen has settled when it stays the same for this long.
    pub settle: Duration,
    /// How long to look at an idle screen, to learn what changes by itself.
    pub watch: Duration,
    /// The longest wait for an element, or for a screen to settle.
    pub wait: Duration,
}

pub(super) struct Device<'a> {
    target: &'a mut dyn Target,
    ignored: &'a [Locator],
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
    pub fn new(target: &'a mut dyn Target, ignored: &'a [Locator], timing: Timing) -> Self {
        Self {
            target,
            ignored,
            timing,
            gestures: 0,
            settled: None,
        }
    }

    pub fn reset(&mut self) -> Result<()> {
        self.settled = None;
        self.target.reset()?;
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

    /// Types `text` in an element, or without any, taps it.
    pub fn input(&mut self, locator: &Locator, text: Option<&str>) -> Result<()> {
        self.settled = None;
        self.with_element(locator, |element| match text {
            Some(text) => self.target.fill(element, text),
            None => self.target.driver().click(element),
        })?;
        self.rest()
    }

    pub fn perform(&mut self, gestures: &[Gesture]) -> Result<()> {
        for gesture in gestures {
            self.settled = None;
            let driver = self.target.driver();
            match gesture {
                Gesture::Tap(locator) => self.input(locator, None)?,
                Gesture::Wait(seconds) => driver.pause(Duration::from_secs((*seconds).into()))?,
                Gesture::Script(script) => _ = driver.execute::<serde_json::Value>(script, &[])?,
                _ => self.target.perform(gesture)?,
            }
            self.gestures += 1;
            self.rest()?;
        }
        Ok(())
    }

    pub fn await_element(&mut self, locator: &Locator) -> Result<()> {
        self.settled = None;
        self.with_element(locator, |element| {
            match self
                .target
                .driver()
                .get(&element.path("displayed"))?
                .as_bool()
            {
                Some(false) => Err(not_as_modelled("it is hidden".into())),
                _ => Ok(()),
            }
        })
    }

    /// Waits for the screen to differ from `old`, and says whether it came to.
    pub fn await_change(&mut self, old: &View, mask: &Mask) -> Result<bool> {
        self.settled = None;
        let start = Instant::now();
        loop {
            let (is_last_look, now) = (start.elapsed() >= self.timing.wait, self.view()?);
            if !now.is_busy && !same(old, &now, mask)? {
                return Ok(true);
            } else if is_last_look {
                return Ok(false);
            }
            self.rest()?;
        }
    }

    /// Waits until `work` succeeds on some element that `locator` finds.
    fn with_element(&self, locator: &Locator, work: impl Fn(&Element) -> Result<()>) -> Result<()> {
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
    pub fn watch(&mut self, mut mask: Mask, duration: Duration) -> Result<Mask> {
        self.settled = None;
        let mut last = self.view()?;
        let start = Instant::now();
        loop {
            self.target.driver().pause(self.timing.watch / 5)?;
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
    pub fn settled(&mut self, mask: &Mask) -> Result<Sighting> {
        self.settled.clone().map_or_else(|| self.settle(mask), Ok)
    }

    /// The view once two in a row are equal, or the latest when time is up.
    pub fn settle(&mut self, mask: &Mask) -> Result<Sighting> {
        let (start, mut last) = (Instant::now(), self.view()?);
        loop {
            self.rest()?;
            let (time, next) = (Instant::now(), self.view()?);
            if (!next.is_busy && same(&last, &next, mask)?) || start.elapsed() >= self.timing.wait {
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
    pub fn is_back_at(&mut self, old: Sighting, mask: &Mask) -> Result<bool> {
        let (time, now) = (Instant::now(), self.view()?);
        self.settled = same(&old.view, &now, mask)?.then(|| Sighting {
            view: Rc::new(now),
            time,
        });
        Ok(self.settled.is_some())
    }

    pub fn view(&self) -> Result<View> {
        let look = || {
            let found = self.ignored.iter().map(|locator| self.find_all(locator));
            self.target
                .view(&found.collect::<Result<Vec<_>>>()?.concat())
        };
        // A page that is being replaced refuses one look.
        look().or_else(|_| self.rest().and_then(|()| look()))
    }

    fn find_all(&self, locator: &Locator) -> Result<Vec<Element>> {
        self.target.driver().find_all(&self.target.by(locator))
    }

    fn rest(&self) -> Result<()> {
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
