//! The browser's tab during a crawl: it uses a control, waits for the page, and returns to a screen.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{
    Options, Reason, safety,
    screens::{Screens, Way},
    survey::{Answer, Control, Kind, Survey},
};
use crate::gui::{
    mobile::{
        model::Action,
        run::{Device, Target, Web},
    },
    webdriver::{Driver, Error, Result},
};

/// A page has come when it is built the same way at this many looks in a row.
const QUIET_LOOKS: usize = 3;
/// Many buttons change nothing, so a crawl waits only this part of `--wait` for one to act.
const BUTTON_WAIT_DIVISOR: u32 = 4;

pub(super) struct Tab<'a> {
    pub device: Device<'a>,
    pub options: &'a Options,
    /// The screen that the browser shows, if that is known.
    position: Option<usize>,
    /// Nothing but the login and links has been used since the last fresh start.
    is_pristine: bool,
}

/// Why a try gave no page for the model.
pub(super) enum Setback {
    LeftOut(Reason),
    Driver(Error),
}

pub(super) type Attempt<T> = std::result::Result<T, Setback>;

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Driver(error)
    }
}

impl<'a> Tab<'a> {
    pub fn new(device: Device<'a>, options: &'a Options) -> Self {
        Self {
            device,
            options,
            position: None,
            is_pristine: true,
        }
    }

    /// Says that the browser shows the screen with this index.
    pub fn note_position(&mut self, index: usize) {
        self.position = Some(index);
    }

    pub fn lose_track(&mut self) {
        self.position = None;
    }

    /// Says that opening a screen's address will no longer do, as when the session has ended.
    pub fn require_fresh_start(&mut self) {
        self.is_pristine = false;
    }

    /// Uses a control of `page`, which the browser shows. Gives the page that follows, and the way there.
    pub fn use_control(
        &mut self,
        from: usize,
        control: &Control,
        page: &Survey,
    ) -> Attempt<(Survey, Way)> {
        if control.is_link() && control.answer(&self.device)? == Answer::Elsewhere {
            return Err(Setback::LeftOut(Reason::Elsewhere));
        }
        self.position = None;
        self.is_pristine &= control.is_link();
        let locators = match control.kind {
            Kind::HiddenLink => None,
            _ => control.locators(&self.device)?,
        };
        let (mut action, mut general) = match locators {
            Some(locators) => (control.action(locators.exact), locators.general),
            None => (self.opening(control)?, None),
        };
        let (entry, windows) = (self.history_entry()?, self.driver().get("window/handles")?);
        let wait = self.device.timing.wait
            / if control.kind == Kind::Button {
                BUTTON_WAIT_DIVISOR
            } else {
                1
            };
        let next = match self.perform(&action, page, wait, |_| true) {
            // The link is drawn, but in a closed drawer or under something else.
            Err(Error::Refused { .. })
                if control.kind == Kind::Link && self.history_entry()? == entry =>
            {
                (action, general) = (self.opening(control)?, None);
                self.perform(&action, page, wait, |_| true)?
            }
            next => next?,
        };
        if let Some(error) = self.web().load_error()? {
            return Err(failure(&format!("it gave {error}")).into());
        } else if !safety::is_within(&next.url(), &self.options.url)
            || self.driver().get("window/handles")? != windows
        {
            self.is_pristine = false;
            return Err(Setback::LeftOut(Reason::Elsewhere));
        }
        let keeps_history = self.history_entry()? == entry;
        Ok((
            next,
            Way {
                from,
                control: Some(control.clone()),
                action,
                general,
                keeps_history,
            },
        ))
    }

    /// The action that opens a link's address, for a link that cannot be tapped.
    fn opening(&self, control: &Control) -> Result<Action> {
        let url = control
            .url()
            .filter(|url| control.is_link() && !self.device.secrets().are_in(url.as_str()));
        let url = url.ok_or_else(|| failure("no locator finds it"))?;
        Ok(Action {
            open: Some(url[url::Position::BeforePath..].to_owned()),
            ..Action::default()
        })
    }

    /// Brings the browser to a screen, and reads it.
    pub fn go_to(&mut self, screens: &Screens, index: usize) -> Result<Survey> {
        if self.position == Some(index) {
            return Survey::read(&self.device);
        }
        let lineage = screens.lineage(index);
        let has_presses = lineage.iter().any(|screen| screen.is_reached_by_pressing());
        let way = lineage
            .iter()
            .filter_map(|screen| Some(screen.way.as_ref()?.action.clone()));
        let way: Vec<_> = way.collect();
        let wanted = screens.all[index].page.clone();
        if self.is_pristine && !has_presses {
            self.driver().goto(&wanted.href)?;
            let page = self.await_page(Duration::ZERO, |_| true)?;
            if page.address() == wanted.address()
                && page.login_form.is_some() == wanted.login_form.is_some()
            {
                self.position = Some(index);
                return Ok(page);
            }
        }
        let mut page = self.start_afresh()?;
        self.is_pristine = !has_presses;
        for action in &way {
            page = self.perform(action, &page, self.device.timing.wait, |_| true)?;
        }
        if page.address().segments != wanted.address().segments {
            return Err(failure("its page could not be reached a second time"));
        }
        self.position = Some(index);
        Ok(page)
    }

    pub fn start_afresh(&mut self) -> Result<Survey> {
        self.device.reset()?;
        self.driver()
            .cdp("Browser.setDownloadBehavior", json!({"behavior": "deny"}))?;
        let page = self.await_page(Duration::ZERO, |_| true)?;
        if !safety::is_within(&page.url(), &self.options.url) {
            let origin = page.url().origin().ascii_serialization();
            return Err(Error::Lost(format!(
                "the first page leads to {origin}; give that as --url to explore it"
            )));
        }
        Ok(page)
    }

    /// Does an action on `page`, and waits up to `wait` for another page, of which `is_expected` holds.
    pub fn perform(
        &mut self,
        action: &Action,
        page: &Survey,
        wait: Duration,
        is_expected: impl Fn(&Survey) -> bool,
    ) -> Result<Survey> {
        action
            .inputs()
            .try_for_each(|input| self.device.input(input))?;
        // A script may change the address long before it draws the page.
        let has_changed = |next: &Survey| {
            next.loaded_at != page.loaded_at
                || next.skeleton != page.skeleton
                || next.text_hash != page.text_hash
        };
        self.await_page(wait, |next| has_changed(next) && is_expected(next))
    }

    /// The page, once `has_come` holds of it or `wait` is over, and it has then stopped changing.
    fn await_page(&self, wait: Duration, has_come: impl Fn(&Survey) -> bool) -> Result<Survey> {
        let start = Instant::now();
        let (mut last, mut quiet_looks) = (None::<Survey>, 0);
        loop {
            let (is_due, is_overdue) = (
                start.elapsed() >= wait,
                start.elapsed() >= wait + self.device.timing.wait,
            );
            match Survey::read(&self.device) {
                Ok(page) => {
                    let is_quiet =
                        !page.is_busy && last.as_ref().is_some_and(|last| page.is_built_as(last));
                    quiet_looks = if is_quiet { quiet_looks + 1 } else { 1 };
                    if is_overdue || (quiet_looks >= QUIET_LOOKS && (is_due || has_come(&page))) {
                        return Ok(page);
                    }
                    last = Some(page);
                }
                // A page that is being replaced refuses a look. A dialog that refuses one was closed by it.
                Err(error)
                    if is_overdue
                        || error.is_fatal()
                        || error.code() == Some("unexpected alert open") =>
                {
                    return Err(error);
                }
                Err(_) => {}
            }
            self.device.rest()?;
        }
    }

    /// Names the entry of the tab's history that comes before the current one, and so changes when
    /// a page is added to the history, but not when one is replaced.
    fn history_entry(&self) -> Result<Value> {
        let history = self.driver().cdp("Page.getNavigationHistory", json!({}))?;
        let previous = history["currentIndex"]
            .as_u64()
            .and_then(|current| current.checked_sub(1));
        Ok(previous.map_or(Value::Null, |index| {
            history["entries"][index as usize]["id"].clone()
        }))
    }

    fn web(&self) -> &Web {
        self.device.web().expect("only a web app is explored")
    }

    fn driver(&self) -> &Driver {
        self.web().driver()
    }
}

/// The error of a control that led to no working page.
pub(super) fn failure(message: &str) -> Error {
    Error::Refused {
        code: "not explored".into(),
        message: message.into(),
    }
}
