//! What a run needs of the app under test, whether that is a web page or a native app.

use super::{rect::Rect, view::View, web::Web};
use crate::gui::{
    mobile::{feature::Gesture, locator::Locator},
    webdriver::{By, Driver, Element, Error, Result},
};

pub trait Target {
    fn driver(&self) -> &Driver;
    /// The target as a web app, which has a layout, scripts and lists of options.
    fn web(&self) -> Option<&Web> {
        None
    }
    /// Ends the app, if it runs, so that it can no longer change its data.
    fn stop(&mut self) -> Result<()>;
    /// Starts the stopped app afresh.
    fn start(&mut self) -> Result<()>;
    fn by(&self, locator: &Locator) -> By;
    /// Scrolls as a tap on `element` would.
    fn reveal(&self, _element: &Element) -> Result<()> {
        Ok(())
    }
    /// Undoes a slight scroll away from `view` that is the platform's doing, and not the app's.
    fn align(&self, _view: &View) -> Result<()> {
        Ok(())
    }
    fn tap(&self, element: &Element) -> Result<()>;
    /// Opens an address, such as a deep link.
    fn open(&self, address: &str) -> Result<()>;
    /// Where a finger finds an element, or without one, the whole screen.
    fn area(&self, element: Option<&Element>) -> Result<Rect>;
    /// Replaces what a field holds.
    fn fill(&self, element: &Element, text: &str) -> Result<()>;
    /// A gesture of the device's own. Taps, waits and scripts are the same everywhere.
    fn perform(&mut self, gesture: &Gesture) -> Result<()>;
    /// What is on the screen, apart from the `ignored` elements.
    fn view(&self, ignored: &[Element]) -> Result<View>;
}

pub(super) const UNSUPPORTED: &str = "unsupported operation";
pub(super) const IMPOSSIBLE_HERE: &str = "impossible here";
pub(super) const NOT_AS_MODELLED: &str = "not as modelled";

/// The error of a gesture that the target cannot do.
pub(super) fn unsupported(message: &str) -> Error {
    Error::Refused {
        code: UNSUPPORTED.into(),
        message: message.into(),
    }
}

/// The error of a gesture that means nothing on this screen, though it may on others.
pub(super) fn impossible_here(message: &str) -> Error {
    Error::Refused {
        code: IMPOSSIBLE_HERE.into(),
        message: message.into(),
    }
}

/// The error of an app that is not as its model says.
pub(super) fn not_as_modelled(message: String) -> Error {
    Error::Refused {
        code: NOT_AS_MODELLED.into(),
        message,
    }
}
