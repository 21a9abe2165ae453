//! Plays steps on the app, and knows which steps the app has seen since it started.

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use rustc_hash::FxHashMap;

use super::{
    Target, Timing, UNSUPPORTED,
    mask::Mask,
    oracle::{Breach, Comparison},
    view::View,
};
use crate::{
    graph::{EdgeId, NodeId},
    mobile::{
        augmented::{Augmented, Edge},
        feature::{Feature, Gesture, Oracle},
        locator::Locator,
        model::Action,
        walk::{Walk, round_trips},
    },
    webdriver::{Element, Error, Result},
};

pub(super) enum Verdict {
    Passed,
    Skipped(String),
    Failed(Box<Failure>),
}

pub(super) enum Failure {
    /// The step could not be done. The view is of the screen then, if there is one.
    Refused(String, Option<View>),
    Breached {
        before: Sighting,
        after: Sighting,
        breach: Breach,
    },
}

/// A settled view, and when it was taken.
#[derive(Clone)]
pub(super) struct Sighting {
    pub view: Rc<View>,
    pub time: Instant,
}

pub(super) struct Player<'a> {
    pub app: &'a Augmented,
    target: &'a mut dyn Target,
    pub timing: Timing,
    walk: Walk<'a>,
    /// Whether the app is where `walk` says.
    in_step: bool,
    /// By position in `walk`, the views that a Back must restore.
    left: FxHashMap<usize, Sighting>,
    pub masks: FxHashMap<NodeId, Mask>,
    /// By name, why the target cannot do a feature.
    impossible: FxHashMap<&'a str, String>,
    /// Whether a gesture has been made in this step.
    disturbed: bool,
}

impl<'a> Player<'a> {
    pub fn new(app: &'a Augmented, target: &'a mut dyn Target, timing: Timing) -> Self {
        let (left, masks, impossible) = Default::default();
        Self {
            app,
            target,
            timing,
            walk: Walk::new(app),
            in_step: false,
            left,
            masks,
            impossible,
            disturbed: false,
        }
    }

    pub fn history(&self) -> &[EdgeId] {
        self.walk.steps()
    }

    pub fn is_ready_for(&self, edge: EdgeId) -> bool {
        let is_back = matches!(self.app.graph[edge], Edge::Back { .. });
        let has_view = || self.walk.opener().is_some_and(|opener| self.left.contains_key(&opener));
        self.in_step && self.walk.can_take(edge) && (!is_back || has_view())
    }

    /// Says that the app is no longer where the steps so far lead.
    pub fn lose_track(&mut self) {
        self.in_step = false;
    }

    pub fn restart(&mut self) -> Result<()> {
        self.walk.finish();
        self.left.clear();
        let started = self.target.reset().and_then(|()| self.arrive(self.app.start));
        started.map_err(|error| match error {
            Error::Refused { .. } => Error::Lost(format!("cannot start the app: {error}")),
            fatal => fatal,
        })?;
        self.in_step = true;
        Ok(())
    }

    /// Starts again and plays all but the last of `steps`. Gives the step that failed, if one did.
    pub fn lead_up_to(&mut self, steps: &[EdgeId]) -> Result<Option<EdgeId>> {
        self.restart()?;
        let last = steps.len() - 1;
        let opener = round_trips(self.app, steps).into_iter().find(|trip| trip.1 == last).map(|trip| trip.0);
        for (position, &edge) in steps[..last].iter().enumerate() {
            let done = match self.app.feature(edge) {
                Some(feature) => self.rehearse(feature),
                None => self.act(edge, opener == Some(position)),
            };
            match done {
                Ok(()) => self.walk.take(edge),
                Err(error) if error.is_fatal() => return Err(error),
                Err(_) => {
                    self.lose_track();
                    return Ok(Some(edge));
                }
            }
        }
        Ok(None)
    }

    /// Plays and judges one step. `will_be_undone` says that a later Back is judged against this one.
    pub fn play(&mut self, edge: EdgeId, will_be_undone: bool) -> Result<Verdict> {
        self.disturbed = false;
        let feature = self.app.feature(edge);
        let result = match feature {
            Some(feature) => self.check(edge, feature),
            None => self.act(edge, will_be_undone).map(|()| Verdict::Passed),
        };
        let verdict = match (result, feature) {
            (Ok(verdict), _) => verdict,
            (Err(error), _) if error.is_fatal() => return Err(error),
            (Err(error), Some(feature))
                if matches!(error.code(), Some(UNSUPPORTED | "unknown command" | "unknown method")) =>
            {
                self.impossible.insert(&feature.name, error.to_string());
                Verdict::Skipped(error.to_string())
            }
            (Err(error), _) => {
                Verdict::Failed(Box::new(Failure::Refused(error.to_string(), self.view().ok())))
            }
        };
        match verdict {
            Verdict::Passed => self.walk.take(edge),
            Verdict::Skipped(_) if !self.disturbed && self.app.source(edge) == self.app.target(edge) => {}
            _ => self.lose_track(),
        }
        Ok(verdict)
    }

    fn act(&mut self, edge: EdgeId, will_be_undone: bool) -> Result<()> {
        let action: &Action = self.app.action(edge).expect("the edge is an action");
        let mut inputs = action.inputs().peekable();
        while let Some((locator, text)) = inputs.next() {
            // As late as can be: Back should bring back what was typed, and where the page was scrolled to.
            if will_be_undone && inputs.peek().is_none() {
                self.with_element(locator, |element| self.target.reveal(element))?;
                self.remember()?;
            }
            self.with_element(locator, |element| match text {
                Some(text) => self.target.fill(element, text),
                None => self.target.driver().click(element),
            })?;
        }
        if will_be_undone && action.inputs().next().is_none() {
            self.remember()?;
        }
        self.arrive(self.app.target(edge))
    }

    fn remember(&mut self) -> Result<()> {
        self.get_acquainted()?;
        self.left.insert(self.walk.steps().len(), self.settle(self.walk.state())?);
        Ok(())
    }

    fn arrive(&self, state: NodeId) -> Result<()> {
        let driver = self.target.driver();
        driver.pause(self.timing.settle)?;
        let state = self.app.state(state);
        let Some(locator) = &state.shows else { return Ok(()) };
        let is_shown = |element: &Element| match driver.get(&element.path("displayed"))?.as_bool() {
            Some(false) => Err(refusal(format!("{locator} is hidden"))),
            _ => Ok(()),
        };
        self.with_element(locator, is_shown).map_err(|error| match error {
            Error::Refused { message, .. } => refusal(format!("the app is not in {}: {message}", state.name)),
            fatal => fatal,
        })
    }

    /// Waits until `work` succeeds on some element that `locator` finds.
    fn with_element(&self, locator: &Locator, work: impl Fn(&Element) -> Result<()>) -> Result<()> {
        let (driver, start) = (self.target.driver(), Instant::now());
        loop {
            let is_last_try = start.elapsed() >= self.timing.wait;
            let mut trouble = refusal(format!("nothing matches {locator}"));
            for element in driver.find_all(&self.target.by(locator))?.iter().take(MOST_MATCHES) {
                match work(element) {
                    Err(error) if error.code().is_some_and(|code| NOT_YET.contains(&code)) => {
                        trouble = refusal(format!("cannot use {locator}: {error}"));
                    }
                    result => return result,
                }
            }
            if is_last_try {
                return Err(trouble);
            }
            driver.pause(self.timing.settle)?;
        }
    }

    fn check(&mut self, edge: EdgeId, feature: &Feature) -> Result<Verdict> {
        if let Some(reason) = self.impossible.get(&*feature.name) {
            return Ok(Verdict::Skipped(reason.clone()));
        }
        let state = self.app.target(edge);
        let (untouched, before) = if matches!(self.app.graph[edge], Edge::Back { .. }) {
            self.perform(&feature.setup)?;
            let left = self.walk.opener().and_then(|opener| self.left.remove(&opener));
            (None, left.expect("the view was remembered"))
        } else {
            self.get_acquainted()?;
            let untouched = self.settle(state)?;
            self.perform(&feature.setup)?;
            let before = if feature.setup.is_empty() { untouched.clone() } else { self.settle(state)? };
            (Some(untouched), before)
        };
        self.perform(&feature.actions)?;

        // A slow app gets time to come right.
        let start = Instant::now();
        loop {
            let is_last_try = start.elapsed() >= self.timing.wait / 2;
            if feature.oracle == Oracle::Equal {
                self.target.align(&before.view)?;
            }
            let after = self.settle(state)?;
            let breach = self.compare(edge, &before.view, &after.view).judge(feature.oracle)?;
            if breach.is_empty() {
                break;
            } else if is_last_try {
                return Ok(Verdict::Failed(Box::new(Failure::Breached { before, after, breach })));
            }
        }

        self.perform(&feature.undo)?;
        // Later steps must not inherit a screen that is still zoomed or scrolled.
        let may_differ =
            feature.oracle != Oracle::Equal || !feature.setup.is_empty() || !feature.undo.is_empty();
        if let Some(untouched) = untouched.filter(|_| may_differ) {
            self.in_step &=
                self.compare(edge, &untouched.view, &self.view()?).judge(Oracle::Equal)?.is_empty();
        }
        Ok(Verdict::Passed)
    }

    pub fn compare<'v>(&'v self, edge: EdgeId, before: &'v View, after: &'v View) -> Comparison<'v> {
        let travelled = matches!(self.app.graph[edge], Edge::Back { .. });
        Comparison { before, after, mask: &self.masks[&self.app.target(edge)], travelled }
    }

    /// Does a feature without judging it.
    fn rehearse(&mut self, feature: &Feature) -> Result<()> {
        [&feature.setup, &feature.actions, &feature.undo].into_iter().try_for_each(|it| self.perform(it))
    }

    fn perform(&mut self, gestures: &[Gesture]) -> Result<()> {
        for gesture in gestures {
            let driver = self.target.driver();
            match gesture {
                Gesture::Tap(locator) => self.with_element(locator, |element| driver.click(element))?,
                Gesture::Wait(seconds) => driver.pause(Duration::from_secs((*seconds).into()))?,
                Gesture::Script(script) => _ = driver.execute::<serde_json::Value>(script, &[])?,
                _ => self.target.perform(gesture)?,
            }
            self.disturbed = true;
            self.target.driver().pause(self.timing.settle)?;
        }
        Ok(())
    }

    /// Learns, once for each state, what changes by itself there.
    fn get_acquainted(&mut self) -> Result<()> {
        let state = self.walk.state();
        if !self.masks.contains_key(&state) {
            let mut mask = self.watch(Mask::default(), self.timing.watch)?;
            // What changed may only have been loading. A clock changes again.
            if !mask.is_empty() {
                mask = self.watch(Mask::default(), self.timing.watch)?;
            }
            self.masks.insert(state, mask);
        }
        Ok(())
    }

    /// Adds to `mask` what changes while nothing is done for `duration`.
    pub fn watch(&self, mut mask: Mask, duration: Duration) -> Result<Mask> {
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

    /// The view once two in a row are equal, or the latest when time is up.
    fn settle(&self, state: NodeId) -> Result<Sighting> {
        let (start, mut last) = (Instant::now(), self.view()?);
        loop {
            self.target.driver().pause(self.timing.settle)?;
            let (time, next) = (Instant::now(), self.view()?);
            let comparison =
                Comparison { before: &last, after: &next, mask: &self.masks[&state], travelled: false };
            if comparison.judge(Oracle::Equal)?.is_empty() || start.elapsed() >= self.timing.wait {
                return Ok(Sighting { view: Rc::new(next), time });
            }
            last = next;
        }
    }

    fn view(&self) -> Result<View> {
        let look = || {
            let found =
                self.app.model.ignore.iter().map(|it| self.target.driver().find_all(&self.target.by(it)));
            self.target.view(&found.collect::<Result<Vec<_>>>()?.concat())
        };
        // A page that is being replaced refuses one look.
        look().or_else(|_| self.target.driver().pause(self.timing.settle).and_then(|()| look()))
    }
}

/// Pages often hold a hidden twin of a control, for another size of screen.
const MOST_MATCHES: usize = 5;
const REFUSAL: &str = "not as modelled";
/// Errors after which nothing was done to the element, so that it is safe to try again.
const NOT_YET: [&str; 5] = [
    REFUSAL,
    "element click intercepted",
    "element not interactable",
    "invalid element state",
    "stale element reference",
];

fn refusal(message: String) -> Error {
    Error::Refused { code: REFUSAL.into(), message }
}
