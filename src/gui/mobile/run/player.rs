//! Plays steps on the app, and knows which steps the app has seen since it started.

use std::time::Instant;

use rustc_hash::FxHashMap;

use super::{
    device::{Conditions, Device, Sighting},
    failure::Failure,
    inspector::{self, Inspector},
    mask::Mask,
    oracle::{Breach, Comparison},
    target::{IMPOSSIBLE_HERE, Target, UNSUPPORTED, not_as_modelled},
    transient::{self, Transient},
    view::View,
};
use crate::{
    graph::{EdgeId, NodeId},
    gui::{
        mobile::{
            augmented::{Augmented, Edge, Effect},
            feature::{Feature, Gesture, Oracle},
            inspection::Inspection,
            model::Input,
            walk::{Walk, undone_last},
        },
        webdriver::{Error, Result},
    },
};

pub(super) enum Verdict {
    Passed,
    Skipped(String),
    Failed(Box<Failure>),
}

pub(super) struct Player<'a> {
    pub app: &'a Augmented,
    pub device: Device<'a>,
    inspector: Inspector,
    walk: Walk<'a>,
    /// Whether the app is where `walk` says.
    in_step: bool,
    /// By position in `walk`, the views that a Back must restore.
    left: FxHashMap<usize, Sighting>,
    pub masks: FxHashMap<NodeId, Mask>,
    /// By name, why the target cannot do a feature.
    impossible: FxHashMap<&'a str, String>,
}

impl<'a> Player<'a> {
    pub fn new(app: &'a Augmented, target: &'a mut dyn Target, conditions: &'a Conditions) -> Self {
        let (left, masks, impossible) = Default::default();
        let device = Device::new(target, &app.model.ignore, conditions);
        Self {
            app,
            device,
            inspector: Inspector::new(app),
            walk: Walk::new(app),
            in_step: false,
            left,
            masks,
            impossible,
        }
    }

    pub fn history(&self) -> &[EdgeId] {
        self.walk.steps()
    }

    pub fn state(&self) -> NodeId {
        self.walk.state()
    }

    /// Why the target cannot do the feature of `edge` on any screen, once that has been learnt.
    pub fn why_impossible(&self, edge: EdgeId) -> Option<&str> {
        self.impossible
            .get(&*self.app.feature(edge)?.name)
            .map(String::as_str)
    }

    /// The inspections that fail in this state, and have not failed in the same way before.
    pub fn inspect(&mut self) -> Result<Vec<(Inspection, Failure)>> {
        if self.device.web().is_none() {
            return Ok(Vec::new());
        }
        let state = self.walk.state();
        if !self.masks.contains_key(&state) {
            self.look()?;
        }
        self.inspector
            .on_arrival(&mut self.device, self.app, state, &self.masks[&state])
    }

    pub fn is_ready_for(&self, edge: EdgeId) -> bool {
        let is_back = self.app.is_back(edge);
        let has_view = || {
            self.walk
                .opener()
                .is_some_and(|opener| self.left.contains_key(&opener))
        };
        self.in_step && self.walk.can_take(edge) && (!is_back || has_view())
    }

    /// Says that the app is no longer where the steps so far lead.
    pub fn lose_track(&mut self) {
        self.in_step = false;
    }

    pub fn restart(&mut self) -> Result<()> {
        self.walk.finish();
        self.left.clear();
        let started = self
            .device
            .reset()
            .and_then(|()| self.arrive(self.app.start));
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
        let opener = undone_last(self.app, steps);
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
        let gestures = self.device.gestures;
        let feature = self.app.feature(edge);
        let result = match feature {
            Some(feature) => self.check(edge, feature),
            None => self.act(edge, will_be_undone).map(|()| Verdict::Passed),
        };
        let verdict = match (result, feature) {
            (Ok(verdict), _) => verdict,
            (Err(error), _) if error.is_fatal() => return Err(error),
            (Err(error), Some(feature))
                if matches!(
                    error.code(),
                    Some(UNSUPPORTED | "unknown command" | "unknown method")
                ) =>
            {
                self.impossible.insert(&feature.name, error.to_string());
                Verdict::Skipped(error.to_string())
            }
            (Err(error), Some(_)) if error.code() == Some(IMPOSSIBLE_HERE) => {
                Verdict::Skipped(error.to_string())
            }
            (Err(error), _) => {
                let mut reasons = vec![
                    self.device
                        .secrets()
                        .conceal(&error.to_string())
                        .into_owned(),
                ];
                // An error in a script is often why nothing happened.
                let state = self.app.state(self.walk.state());
                reasons.extend(
                    self.inspector
                        .new_script_errors(&self.device, state)
                        .unwrap_or_default(),
                );
                Verdict::Failed(Box::new(Failure::Refused(reasons, self.device.view().ok())))
            }
        };
        match verdict {
            Verdict::Passed => self.walk.take(edge),
            Verdict::Skipped(_)
                if self.device.gestures == gestures
                    && self.app.target(edge) == self.walk.state() => {}
            _ => self.lose_track(),
        }
        Ok(verdict)
    }

    fn act(&mut self, edge: EdgeId, will_be_undone: bool) -> Result<()> {
        let app = self.app;
        let (from, to) = (app.source(edge), app.target(edge));
        let mut inputs: Vec<_> = app
            .action(edge)
            .expect("the edge is an action")
            .inputs()
            .collect();
        let last = inputs.pop();
        for input in inputs {
            self.device.input(input)?;
        }

        // Without an element to wait for, only a change shows that a slow screen has come.
        let must_change = app.graph[edge] != Edge::Action(Effect::Keep)
            && app.state(to).shows.is_none()
            && last.is_some();
        let mut left = None;
        if will_be_undone || must_change {
            // As late as can be: Back should restore what was typed, and how far the page was scrolled.
            if let Some(locator) = last.and_then(Input::locator) {
                self.device.reveal(locator)?;
            }
            left = Some(self.look()?);
        }
        if let Some(input) = last {
            self.device.input(input)?;
        }
        if let Some(left) = left {
            if must_change && !self.device.await_change(&left.view, &self.masks[&from])? {
                let name = &app.state(to).name;
                return Err(not_as_modelled(format!(
                    "the screen did not change to {name}"
                )));
            }
            self.left
                .extend(will_be_undone.then_some((self.walk.steps().len(), left)));
        }
        self.arrive(to)
    }

    fn arrive(&mut self, state: NodeId) -> Result<()> {
        let state = self.app.state(state);
        let arrived = state
            .shows
            .iter()
            .try_for_each(|locator| self.device.await_element(locator));
        arrived.map_err(|error| match error {
            Error::Refused { .. } => {
                not_as_modelled(format!("the app is not in {}: {error}", state.name))
            }
            fatal => fatal,
        })
    }

    fn check(&mut self, edge: EdgeId, feature: &Feature) -> Result<Verdict> {
        let state = self.app.target(edge);
        if let Some(reason) = self.why_impossible(edge) {
            return Ok(Verdict::Skipped(reason.to_owned()));
        }
        let (untouched, before) = if self.app.is_back(edge) {
            self.device.perform(&feature.setup)?;
            let left = self
                .walk
                .opener()
                .and_then(|opener| self.left.remove(&opener));
            (None, left.expect("the view was remembered"))
        } else {
            let untouched = self.look()?;
            self.device.perform(&feature.setup)?;
            (Some(untouched), self.look()?)
        };
        let source = self.app.state(self.app.source(edge));
        // What was thrown on the way here is not this feature's doing.
        self.inspector.new_script_errors(&self.device, source)?;

        let turned = self.perform_actions(edge, feature, &before)?;
        let (after, breach) = self.judge(edge, feature, &before)?;
        let errors = self.inspector.new_script_errors(&self.device, source)?;
        if let Some(failure) = Failure::of_feature(before, turned, (after, breach), errors) {
            return Ok(Verdict::Failed(Box::new(failure)));
        }

        self.device.perform(&feature.undo)?;
        // Later steps must not inherit a screen that is still zoomed or scrolled.
        let may_differ = feature.oracle != Oracle::Equal
            || !feature.setup.is_empty()
            || !feature.undo.is_empty();
        if let Some(untouched) = untouched.filter(|_| may_differ) {
            self.in_step &= self.device.is_back_at(untouched, &self.masks[&state])?;
        }
        Ok(Verdict::Passed)
    }

    /// Does a feature's actions, and inspects the screen if they begin by turning the phone.
    /// Gives the turned view, if something is wrong with it.
    fn perform_actions(
        &mut self,
        edge: EdgeId,
        feature: &Feature,
        before: &Sighting,
    ) -> Result<Option<(Sighting, Breach)>> {
        let rest = match &feature.actions[..] {
            [Gesture::Rotate, rest @ ..] if !self.app.is_back(edge) => rest,
            actions => return self.device.perform(actions).map(|()| None),
        };
        let state = self.app.source(edge);
        let upright = self.device.layout()?;
        self.device.perform(&[Gesture::Rotate])?;
        let (state, mask) = (self.app.state(state), &self.masks[&state]);
        let (turned, breach) =
            inspector::when_turned(&mut self.device, state, mask, &before.view, &upright)?;
        self.device.perform(rest)?;
        Ok((!breach.is_empty()).then_some((turned, breach)))
    }

    /// The view after a feature, and how it breaks the oracle. A slow app gets time to come right.
    fn judge(
        &mut self,
        edge: EdgeId,
        feature: &Feature,
        before: &Sighting,
    ) -> Result<(Sighting, Breach)> {
        let (start, state) = (Instant::now(), self.app.target(edge));
        let leaves_page = feature
            .actions
            .iter()
            .any(|gesture| matches!(gesture, Gesture::Restart | Gesture::Back));
        loop {
            let is_last_try = start.elapsed() >= self.device.timing.time_to_come_right();
            if feature.oracle == Oracle::Equal {
                self.device.align(&before.view)?;
            }
            let after = self.device.settle(&self.masks[&state])?;
            let comparison = self.compare(edge, &before.view, &after.view);
            let breach = comparison.judge(feature.oracle)?;
            if leaves_page
                && !breach.is_empty()
                && let Some(kind) = transient::explain(&comparison)
            {
                // With a dialog or a section closed, the app may no longer be in the model's state.
                self.in_step &= kind == Transient::Messages;
                return Ok((after, Breach::default()));
            } else if breach.is_empty() || is_last_try {
                return Ok((after, breach));
            }
        }
    }

    pub fn compare<'v>(
        &'v self,
        edge: EdgeId,
        before: &'v View,
        after: &'v View,
    ) -> Comparison<'v> {
        let travelled = self.app.is_back(edge);
        Comparison {
            before,
            after,
            mask: &self.masks[&self.app.target(edge)],
            travelled,
        }
    }

    /// Does a feature without judging it.
    fn rehearse(&mut self, feature: &Feature) -> Result<()> {
        [&feature.setup, &feature.actions, &feature.undo]
            .into_iter()
            .try_for_each(|it| self.device.perform(it))
    }

    /// The settled view. The first look at a state also learns what changes by itself there.
    fn look(&mut self) -> Result<Sighting> {
        let (state, duration) = (self.walk.state(), self.device.timing.watch);
        if !self.masks.contains_key(&state) {
            let mut mask = self.device.watch(Mask::default(), duration)?;
            // What changed may only have been loading. A clock changes again.
            if !mask.is_empty() {
                mask = self.device.watch(Mask::default(), duration)?;
            }
            self.masks.insert(state, mask);
        }
        self.device.settled(&self.masks[&state])
    }
}
