//! Reads a page, and takes its picture, through `page.js`.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    element::Element,
    picture::{Screenshot, View},
};
use crate::gui::webdriver::{self, Driver};

pub const SCRIPT: &str = include_str!("page.js");

/// A page at the moment when a locator was used.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Page {
    /// In document order, hidden ones included.
    pub elements: Vec<Element>,
    matched: Option<usize>,
    scope: Option<usize>,
    #[serde(default)]
    is_error_page: bool,
}

impl Page {
    /// One script call, whatever the page's size. Text that repeats a `typed` value is hidden.
    pub fn read(
        driver: &Driver,
        matched: Option<&webdriver::Element>,
        typed: &[String],
    ) -> Result<Self> {
        call(driver, "read", matched, typed).context("cannot read the page")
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
}

/// A picture with no `typed` value in it: of the view around `subject`, or else of the whole page.
/// There is none of a page inside a frame.
pub fn photograph(
    driver: &Driver,
    subject: Option<&webdriver::Element>,
    typed: &[String],
) -> Result<Option<Screenshot>> {
    #[derive(Deserialize)]
    struct Mask {
        view: View,
        whole: Value,
    }
    let Some(Mask { view, whole }) = call(driver, "mask", subject, typed)? else {
        return Ok(None);
    };
    // Only Chromium can see beyond the window.
    let whole = subject
        .is_none()
        .then(|| driver.cdp("Page.captureScreenshot", whole).ok())
        .flatten();
    let (png, view) = match whole {
        Some(mut whole) => (
            whole["data"].take(),
            View {
                left: 0.0,
                top: 0.0,
                ..view
            },
        ),
        None => (driver.get("screenshot")?, view),
    };
    call::<bool>(driver, "unmask", None, &[])?;
    Screenshot::decode(png.as_str().unwrap_or_default(), view).map(Some)
}

fn call<T: DeserializeOwned>(
    driver: &Driver,
    action: &str,
    matched: Option<&webdriver::Element>,
    typed: &[String],
) -> Result<T> {
    let arguments = [
        json!({"action": action, "typed": typed}),
        json!(matched),
        Value::Null,
    ];
    let answer: String = driver.execute(
        &format!("{SCRIPT}\nreturn taiti(...arguments);"),
        &arguments,
    )?;
    Ok(serde_json::from_str(&answer)?)
}
