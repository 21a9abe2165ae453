//! Tries the controls of each state, nearest to the start first, until none or no budget is left.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;

use super::{
    Exploration, LeftOut, Options, Reason,
    address::Address,
    draft, login, safety,
    screens::Screens,
    survey::{Control, Kind, Survey},
    tab::{Attempt, Setback, Tab, failure},
};
use crate::gui::{
    mobile::run::{Conditions, Device, Web},
    webdriver::{Error, Result},
};

/// Crawls the app, and calls `progress` with the number of states after each try.
pub fn explore(
    web: &mut Web,
    conditions: &Conditions,
    options: &Options,
    progress: &dyn Fn(usize),
) -> Exploration {
    let folder = options.url.join(".").unwrap_or(options.url.clone());
    let mut crawl = Crawl {
        tab: Tab::new(Device::new(web, &[], conditions), options),
        options,
        screens: Screens::new(Address::of(&folder).segments),
        queues: BTreeMap::new(),
        queued: FxHashSet::default(),
        left_out: Vec::new(),
        named: FxHashSet::default(),
        tried: 0,
    };
    let error = crawl.run(progress).err();
    let conceal = |text: String| conditions.secrets.conceal(&text).into_owned();
    let model = draft::model(&crawl.screens, &conditions.secrets);
    let waiting = crawl.queues.values().flatten();
    let untried = waiting
        .filter(|(_, control)| crawl.is_worth_trying(control))
        .count();
    let left_out = crawl
        .left_out
        .into_iter()
        .map(|(screen, control, reason, detail)| LeftOut {
            state: model.states[screen].name.clone(),
            control: conceal(control),
            reason,
            detail: detail.map(conceal),
        });
    Exploration {
        left_out: left_out.collect(),
        model,
        tried: crawl.tried,
        untried,
        error: error.map(|error| Error::Lost(conceal(error.to_string()))),
    }
}

struct Crawl<'a> {
    tab: Tab<'a>,
    options: &'a Options,
    screens: Screens,
    /// The controls still to try, each with the index of its screen. Links come first.
    queues: BTreeMap<Kind, VecDeque<(usize, Control)>>,
    queued: FxHashSet<(Kind, Purpose)>,
    /// The index of a screen, a control of it, and why it is left out.
    left_out: Vec<(usize, String, Reason, Option<String>)>,
    /// The names and reasons in `left_out`, which lists a control only for the first screen that has it.
    named: FxHashSet<(String, Reason)>,
    tried: usize,
}

/// Controls with the same purpose would do the same, so only one of them is tried.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Purpose {
    Visit(Address),
    /// A control's signature, and the path of its page unless it is part of the navigation.
    Press(String, Vec<String>),
}

impl Crawl<'_> {
    fn run(&mut self, progress: &dyn Fn(usize)) -> Result<()> {
        let page = self.tab.start_afresh()?;
        let mut first = self.screens.add(page, None, self.options.login.is_some());
        if let Some(login) = &self.options.login {
            first = login::sign_in(&mut self.tab, &mut self.screens, login)?;
        }
        self.discover(first);
        while self.screens.all.len() < self.options.max_states
            && self.tried < self.options.max_actions
        {
            let Some((from, control)) = self.queues.values_mut().find_map(VecDeque::pop_front)
            else {
                break;
            };
            if !self.is_worth_trying(&control) {
                continue;
            }
            self.tried += 1;
            match self.try_control(from, &control) {
                Ok(()) => {}
                Err(Setback::LeftOut(reason)) => self.leave_out(from, &control, reason, None),
                Err(Setback::Driver(error)) if error.is_fatal() => return Err(error),
                Err(Setback::Driver(error)) => {
                    self.tab.lose_track();
                    self.leave_out(from, &control, Reason::Failed, Some(error.to_string()));
                }
            }
            progress(self.screens.all.len());
        }
        Ok(())
    }

    /// Queues the controls of a new screen, which the browser shows.
    fn discover(&mut self, index: usize) {
        self.tab.note_position(index);
        let page = self.screens.all[index].page.clone();
        self.queued
            .insert((Kind::Link, Purpose::Visit(page.address())));
        for control in &page.controls {
            // An unsafe link must not use up the turn of a safe one with the same address.
            if let Some(reason) = safety::objection(control, self.options) {
                self.leave_out(index, control, reason, None);
            } else if self.queued.insert((control.kind, purpose(control, &page))) {
                self.queues
                    .entry(control.kind)
                    .or_default()
                    .push_back((index, control.clone()));
            }
        }
    }

    fn is_worth_trying(&self, control: &Control) -> bool {
        let Some(address) = control
            .url()
            .filter(|_| control.is_link())
            .map(|url| Address::of(&url))
        else {
            return true;
        };
        // Opening a hidden link by its address would write a record's id into the model.
        let has_better_way = control.kind == Kind::HiddenLink
            && (address.names_record()
                || self
                    .queued
                    .contains(&(Kind::Link, Purpose::Visit(address.clone()))));
        !has_better_way && !self.screens.has_seen_enough_like(&address)
    }

    fn leave_out(
        &mut self,
        screen: usize,
        control: &Control,
        reason: Reason,
        detail: Option<String>,
    ) {
        let name = match control.url().filter(|_| control.is_link()) {
            Some(url) if safety::is_within(&url, &self.options.url) => {
                Address::of(&url).to_string()
            }
            Some(url) => url.host_str().unwrap_or(url.scheme()).to_owned(),
            None if control.label.is_empty() => control.place.clone(),
            None => control.label.clone(),
        };
        if self.named.insert((name.clone(), reason)) {
            self.left_out.push((screen, name, reason, detail));
        }
    }

    fn try_control(&mut self, from: usize, wanted: &Control) -> Attempt<()> {
        let page = self.tab.go_to(&self.screens, from)?;
        // The page was loaded again, and may show other records now.
        let wanted_purpose = purpose(wanted, &page);
        let is_it = |control: &&Control| {
            control.kind == wanted.kind
                && purpose(control, &page) == wanted_purpose
                && safety::objection(control, self.options).is_none()
        };
        let control = page
            .controls
            .iter()
            .find(is_it)
            .ok_or_else(|| failure("it was not there a second time"))?;
        let (next, way) = self.tab.use_control(from, control, &page)?;
        let login_page = self.screens.all.iter().rfind(|screen| screen.is_signed_out);
        if next.login_form.is_some()
            && login_page.is_some_and(|login| login.page.vocabulary == next.vocabulary)
        {
            self.tab.require_fresh_start();
            return Err(failure("it leads back to the login").into());
        }
        if !self.screens.absorb(&next, control, &page) {
            let index = self.screens.add(next, Some(way), false);
            self.discover(index);
        }
        Ok(())
    }
}

fn purpose(control: &Control, page: &Survey) -> Purpose {
    match control.url().filter(|_| control.is_link()) {
        Some(url) => Purpose::Visit(Address::of(&url)),
        None if control.is_in_navigation => Purpose::Press(control.signature(), Vec::new()),
        None => Purpose::Press(control.signature(), page.address().segments),
    }
}
