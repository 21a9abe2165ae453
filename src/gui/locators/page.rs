//! Reads a page, and takes its picture, through `page.js`.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    element::Element,
    picture::{Screenshot, View},
};
use crate::gui::webdriver::{self, Driver};

pub const SCRIPT: &str = include_str!("page.js");

/// A page at the moment when a locator was used. Typed values are hidden in all of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Page {
    /// In document order, hidden ones included.
    pub elements: Vec<Element>,
    matched: Option<usize>,
    scope: Option<usize>,
    is_error_page: bool,
    /// Without its query, which may hold a token.
    pub address: String,
    /// The part of the address below the site's own.
    pub route: String,
    pub title: String,
    /// The locator's text.
    pub locator: String,
    /// What Capybara's `text:` filter asks the element to contain.
    pub text_filter: String,
}

/// What `page.js` is told about a locator.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Request<'a> {
    /// What the locator found.
    #[serde(skip)]
    pub matched: Option<&'a webdriver::Element>,
    /// Where it looked, if not in the whole page.
    #[serde(skip)]
    pub scope: Option<&'a webdriver::Element>,
    /// The values to hide.
    pub typed: &'a [String],
    pub locator: &'a str,
    /// The address from which routes count.
    pub site: &'a str,
    /// Whether the options of lists are read too.
    pub options: bool,
}

impl Page {
    /// One script call, whatever the page's size.
    pub fn read(driver: &Driver, request: Request) -> Result<Self> {
        call(driver, "read", request).context("cannot read the page")
    }

    /// Chromium shows a page of its own, with buttons, where it could not load the site's.
    pub fn ensure_reached(&self) -> Result<()> {
        ensure!(
            !self.is_error_page,
            "cannot reach the site: the browser shows its error page; start the site and try again"
        );
        Ok(())
    }

    /// What the locator found.
    pub fn matched(&self) -> Option<&Element> {
        self.elements.get(self.matched?)
    }

    /// Where the locator looked, if not in the whole page.
    pub fn scope(&self) -> Option<&Element> {
        self.elements.get(self.scope?)
    }

    pub fn in_scope(&self, element: &Element) -> bool {
        self.scope().is_none_or(|scope| scope.contains(element))
    }

    /// The elements around `element`, nearest first.
    pub fn ancestors<'a>(&'a self, element: &'a Element) -> impl Iterator<Item = &'a Element> {
        self.elements
            .iter()
            .rev()
            .filter(|outer| outer.contains(element))
    }
}

/// A picture with no typed value in it: of the view around the request's match, or else of the
/// whole page. There is none of a page inside a frame.
pub fn photograph(driver: &Driver, request: Request) -> Result<Option<Screenshot>> {
    #[derive(Deserialize)]
    struct Mask {
        view: View,
        /// The parameters with which Chromium takes a picture of the whole page.
        whole: Value,
    }
    let Some(Mask { view, whole }) = call(driver, "mask", request)? else {
        return Ok(None);
    };
    // Only Chromium can see beyond the window, and other browsers refuse the command.
    let whole_page = match request.matched {
        None => driver.cdp("Page.captureScreenshot", whole).ok(),
        Some(_) => None,
    };
    let (png, view) = match whole_page {
        Some(mut answer) => (
            answer["data"].take(),
            View {
                left: 0.0,
                top: 0.0,
                ..view
            },
        ),
        None => (driver.get("screenshot")?, view),
    };
    call::<bool>(driver, "unmask", Request::default())?;
    Screenshot::decode(png.as_str().unwrap_or_default(), view).map(Some)
}

fn call<T: DeserializeOwned>(driver: &Driver, action: &str, request: Request) -> Result<T> {
    #[derive(Serialize)]
    struct Order<'a> {
        action: &'a str,
        #[serde(flatten)]
        request: Request<'a>,
    }
    let arguments = [
        serde_json::to_value(Order { action, request })?,
        json!(request.matched),
        json!(request.scope),
    ];
    let answer: String = driver.execute(
        &format!("{SCRIPT}\nreturn taiti(...arguments);"),
        &arguments,
    )?;
    Ok(serde_json::from_str(&answer)?)
}
