//! Makes the inspections: on arrival in a state, and while the phone is turned.

use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    device::{Device, Sighting},
    failure::Failure,
    layout::{Control, Layout, ObstacleKind, ScriptError},
    mask::Mask,
    oracle::Breach,
    view::{View, quote},
};
use crate::{
    graph::NodeId,
    gui::{
        mobile::{augmented::Augmented, inspection::Inspection, model::State},
        webdriver::Result,
    },
};

/// A turned page is as good as blank when it loses this share of its words, with few in their place.
const MOST_WORDS: f64 = 0.5;

pub(super) struct Inspector {
    /// Some state is inspected for script errors.
    reads_errors: bool,
    /// The states whose layout has been inspected.
    laid_out: FxHashSet<NodeId>,
    /// The lines and messages of the errors that were thrown on arrival somewhere. Each is reported
    /// once, though a shared script throws it on every page and at every reload.
    reported: FxHashSet<(u32, String)>,
}

impl Inspector {
    pub fn new(app: &Augmented) -> Self {
        let mut states = app.model.states.iter();
        Self {
            reads_errors: states.any(|state| state.is_inspected_for(Inspection::ScriptErrors)),
            laid_out: FxHashSet::default(),
            reported: FxHashSet::default(),
        }
    }

    /// The inspections that fail in `state`, and have not been reported yet.
    pub fn on_arrival(
        &mut self,
        device: &mut Device,
        app: &Augmented,
        id: NodeId,
        mask: &Mask,
    ) -> Result<Vec<(Inspection, Failure)>> {
        let (state, mut breaches) = (app.state(id), Vec::new());
        if !self.laid_out.contains(&id) {
            breaches = upright_breaches(device, state)?;
            self.laid_out.insert(id);
        }
        let errors = self.unreported_errors(device)?;
        if !errors.is_empty() && state.is_inspected_for(Inspection::ScriptErrors) {
            let mut breach = Breach::default();
            breach
                .reasons
                .extend(errors.iter().map(|error| describe(error, device)));
            breach.shorten();
            breaches.push((Inspection::ScriptErrors, breach));
        }
        self.reported
            .extend(errors.into_iter().map(|error| (error.line, error.message)));
        breaches
            .into_iter()
            .map(|(inspection, breach)| {
                let view = device.settled(mask)?;
                Ok((
                    inspection,
                    Failure::Inspected {
                        before: None,
                        view,
                        breach,
                    },
                ))
            })
            .collect()
    }

    /// The errors since the last look at the log that no arrival has thrown, as reasons.
    pub fn new_script_errors(&self, device: &Device, state: &State) -> Result<Vec<String>> {
        let mut errors = self.unreported_errors(device)?;
        errors.retain(|_| state.is_inspected_for(Inspection::ScriptErrors));
        Ok(errors.iter().map(|error| describe(error, device)).collect())
    }

    fn unreported_errors(&self, device: &Device) -> Result<Vec<ScriptError>> {
        if !self.reads_errors {
            return Ok(Vec::new());
        }
        let key = |error: &ScriptError| (error.line, error.message.clone());
        let errors = device.script_errors()?.into_iter().unique_by(key);
        Ok(errors
            .filter(|error| !self.reported.contains(&key(error)))
            .collect())
    }
}

fn describe(error: &ScriptError, device: &Device) -> String {
    let ScriptError {
        file,
        line,
        message,
    } = error;
    let place = if file.is_empty() {
        String::new()
    } else {
        format!(" ({file}:{line})")
    };
    device
        .secrets()
        .conceal(&format!("{message}{place}"))
        .into_owned()
}

/// The faults of the layout that remain once the page has had time to come right.
fn upright_breaches(device: &Device, state: &State) -> Result<Vec<(Inspection, Breach)>> {
    let start = Instant::now();
    loop {
        let is_last_try = start.elapsed() >= device.timing.time_to_come_right();
        let layout = device.layout()?;
        let (mut overflow, mut reach) = (Breach::default(), Breach::default());
        note_overflow(&layout, &mut overflow);
        for control in &layout.controls {
            if let Some(obstacle) = &control.obstacle
                && obstacle.kind == ObstacleKind::Fault
            {
                note_out_of_reach(control, &obstacle.description, &mut reach);
            }
        }
        reach.shorten();
        let mut breaches = vec![(Inspection::Overflow, overflow), (Inspection::Reach, reach)];
        breaches.retain(|(inspection, breach)| {
            !breach.is_empty() && state.is_inspected_for(*inspection)
        });
        if breaches.is_empty() || is_last_try {
            return Ok(breaches);
        }
        device.rest()?;
    }
}

/// The view of the turned phone, with what is wrong in it that was right upright.
pub(super) fn when_turned(
    device: &mut Device,
    state: &State,
    mask: &Mask,
    upright_view: &View,
    upright: &Layout,
) -> Result<(Sighting, Breach)> {
    let start = Instant::now();
    loop {
        let is_last_try = start.elapsed() >= device.timing.time_to_come_right();
        let (sighting, layout) = (device.settle(mask)?, device.layout()?);
        let mut breach = Breach::default();
        if state.is_inspected_for(Inspection::Blank) {
            note_blank(
                upright_view,
                &sighting.view,
                device.web().is_some(),
                &mut breach,
            )?;
        }
        // On a blank screen every control is out of reach, which says nothing more.
        if state.is_inspected_for(Inspection::Reach) && breach.is_empty() {
            note_lost_controls(upright, &layout, &mut breach);
        }
        if state.is_inspected_for(Inspection::Overflow) && upright.overflow.is_none() {
            note_overflow(&layout, &mut breach);
        }
        if breach.is_empty() || is_last_try {
            for reason in &mut breach.reasons {
                reason.insert_str(0, "once turned, ");
            }
            breach.shorten();
            return Ok((sighting, breach));
        }
    }
}

fn note_overflow(layout: &Layout, breach: &mut Breach) {
    if let Some(overflow) = &layout.overflow {
        let reason = format!(
            "{} makes the page {} px wider than the screen",
            overflow.name, overflow.pixels
        );
        breach.note(reason, Some(overflow.rect));
    }
}

fn note_out_of_reach(control: &Control, cause: &str, breach: &mut Breach) {
    let reason = format!(
        "{} {} is out of reach: {cause}",
        control.name,
        quote(&control.label)
    );
    breach.note(reason, control.obstacle.is_some().then_some(control.rect));
}

/// `sees_whole_page` says that the views hold what is scrolled off the screen too.
fn note_blank(
    upright: &View,
    turned: &View,
    sees_whole_page: bool,
    breach: &mut Breach,
) -> Result<()> {
    let [before, after] = [upright, turned].map(|view| {
        let drawn = view
            .elements
            .iter()
            .filter(|element| element.rect.area() > 0.0);
        drawn
            .flat_map(|element| element.content.split_whitespace())
            .collect::<FxHashSet<_>>()
    });
    let (lost, gained) = (
        before.difference(&after).count(),
        after.difference(&before).count(),
    );
    let claims_text = turned
        .elements
        .iter()
        .any(|element| element.on_screen && !element.content.is_empty());
    let is_painted_over =
        claims_text && turned.picture.is_blank()? && !upright.picture.is_blank()?;
    let whole_screen = Some(turned.picture.bounds());
    if is_painted_over || (after.is_empty() && !before.is_empty()) {
        breach.note("the screen is blank".into(), whole_screen);
    } else if sees_whole_page && lost as f64 > before.len() as f64 * MOST_WORDS && gained * 2 < lost
    {
        breach.note(
            format!("{lost} of the page's {} words are gone", before.len()),
            whole_screen,
        );
    }
    Ok(())
}

/// Notes the controls that a finger could get to upright, and cannot now.
fn note_lost_controls(upright: &Layout, turned: &Layout, breach: &mut Breach) {
    let [before, after] = [upright, turned].map(|layout| {
        let reachable = layout
            .controls
            .iter()
            .filter(|control| control.obstacle.is_none());
        reachable
            .map(|control| &control.identity)
            .collect::<FxHashSet<_>>()
    });
    // A page that swaps its menu button for a row of links has adapted to the new width.
    let has_adapted = !after.is_subset(&before);
    let lost = upright
        .controls
        .iter()
        .filter(|control| before.contains(&control.identity) && !after.contains(&control.identity));
    for control in lost.unique_by(|control| &control.identity) {
        let now = turned
            .controls
            .iter()
            .find(|other| other.identity == control.identity);
        match now.and_then(|now| Some((now, now.obstacle.as_ref()?))) {
            Some((now, obstacle)) => {
                let is_fault = match obstacle.kind {
                    ObstacleKind::Fault => true,
                    ObstacleKind::Doubtful => !has_adapted,
                    ObstacleKind::Intended => false,
                };
                if is_fault {
                    note_out_of_reach(now, &obstacle.description, breach);
                }
            }
            None if has_adapted => {}
            None => note_out_of_reach(control, "it is no longer drawn", breach),
        }
    }
}
