//! A web app in Chromium's emulation of a phone.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    layout::{Layout, ScriptError},
    picture::Picture,
    rect::Rect,
    target::{Target, impossible_here, not_as_modelled, unsupported},
    view::{Page, Shown, View},
};
use crate::gui::{
    mobile::{
        feature::Gesture,
        locator::{Locator, Strategy},
    },
    webdriver::{By, Driver, Element, Error, Method, Result, Screen, Settings, Url, quote},
};

/// How much one pinch changes the page's scale.
const ZOOM: f64 = 1.5;
/// Chromium's error for a page that it could load again only by sending a form again.
const NEEDS_RESENDING: &str = "ERR_CACHE_MISS";

pub struct Web {
    driver: Driver,
    url: Url,
    upright: (u32, u32),
    /// The screen's size as the phone is held now.
    size: (u32, u32),
    /// Where the window was before it was hidden.
    window: Value,
}

impl Web {
    pub fn new(settings: &Settings, url: Url, (width, height): (u32, u32)) -> Result<Self> {
        let driver = Driver::browser(settings, Screen::Mobile { width, height })?;
        let window = driver.get("window/rect")?;
        Ok(Self {
            driver,
            url,
            upright: (width, height),
            size: (width, height),
            window,
        })
    }

    /// Calls a function of `page.js`.
    fn call<T: DeserializeOwned>(&self, function: &str, argument: Value) -> Result<T> {
        self.call_in(include_str!("page.js"), function, argument)
    }

    /// Calls a function that `script` defines.
    pub fn call_in<T: DeserializeOwned>(
        &self,
        script: &str,
        function: &str,
        argument: Value,
    ) -> Result<T> {
        let body = format!("{script}\nreturn {function}(arguments[0]);");
        self.driver.execute(&body, &[argument])
    }

    /// Opens a page, and tells why it could not be loaded, if it could not.
    fn load(&self, url: &Url) -> Result<Option<String>> {
        let Err(error) = self.driver.goto(url.as_str()) else {
            return self.load_error();
        };
        // The driver reports some failures of the network itself, as "unknown error: net::ERR_…".
        match error.to_string().split_once("net::") {
            Some((_, code)) if !error.is_fatal() => Ok(Some(code.to_owned())),
            _ => Err(error),
        }
    }

    /// Why the page could not be loaded, if it could not.
    pub fn load_error(&self) -> Result<Option<String>> {
        self.call("loadError", Value::Null)
    }

    pub(super) fn layout(&self, ignored: &[Element]) -> Result<Layout> {
        self.call_in(include_str!("layout.js"), "layout", json!(ignored))
    }

    /// The errors that no script caught, since this was last asked.
    pub(super) fn script_errors(&self) -> Result<Vec<ScriptError>> {
        let log = match self.driver.post("se/log", json!({"type": "browser"})) {
            Err(error @ Error::Refused { .. }) => Err(Error::Lost(format!(
                "the driver gives no browser log ({error}); pass `--without script-errors`"
            ))),
            log => log,
        }?;
        let entries = log.as_array().into_iter().flatten();
        Ok(entries
            .filter(|entry| entry["source"] == "javascript")
            .filter_map(|entry| ScriptError::parse(entry["message"].as_str()?))
            .collect())
    }

    /// Chooses an option, and says whether `list` is a `<select>`, which has options of its own.
    pub(super) fn select(&self, list: &Element, label: &str) -> Result<bool> {
        if self.driver.get(&list.path("name"))? != "select" {
            return Ok(false);
        }
        match self.call("optionOf", json!([list, label]))? {
            Some(option) => self.driver.click(&option).map(|()| true),
            None => Err(not_as_modelled(format!("it has no option `{label}`"))),
        }
    }

    /// Goes back in the tab's history.
    fn back(&self) -> Result<()> {
        let error = match self.driver.back() {
            Ok(()) => self.load_error()?,
            Err(error) if error.to_string().contains(NEEDS_RESENDING) => Some(error.to_string()),
            Err(error) => return Err(error),
        };
        if error.is_some_and(|error| error.contains(NEEDS_RESENDING)) {
            return Err(impossible_here(
                "the page is the answer to a form, which the browser does not send again unasked",
            ));
        }
        Ok(())
    }

    fn zoom(&self, by: f64) -> Result<()> {
        let scale: f64 = self.driver.execute("return visualViewport.scale", &[])?;
        self.driver
            .cdp(
                "Emulation.setPageScaleFactor",
                json!({"pageScaleFactor": scale * by}),
            )
            .map(drop)
    }

    fn lifecycle(&self, state: &str) -> Result<()> {
        self.driver
            .cdp("Page.setWebLifecycleState", json!({"state": state}))
            .map(drop)
    }
}

impl Target for Web {
    fn driver(&self) -> &Driver {
        &self.driver
    }

    fn web(&self) -> Option<&Web> {
        Some(self)
    }

    /// Leaves one new tab, as only that has no history and no session storage.
    fn stop(&mut self) -> Result<()> {
        let driver = &self.driver;
        let old_tabs = driver.get("window/handles")?;
        // The current tab may have closed itself, and a new one is opened from a live one.
        driver.post("window", json!({"handle": old_tabs[0]}))?;
        let new_tab = driver.post("window/new", json!({"type": "tab"}))?;
        for tab in old_tabs.as_array().into_iter().flatten() {
            // A page may close its popups as it goes.
            driver
                .post("window", json!({"handle": tab}))
                .and_then(|_| driver.command(Method::DELETE, "window", None))
                .map(drop)
                .or_else(Error::unless_refusal)?;
        }
        driver
            .post("window", json!({"handle": new_tab["handle"]}))
            .map(drop)
    }

    fn start(&mut self) -> Result<()> {
        let driver = &self.driver;
        driver.cdp("Network.clearBrowserCookies", json!({}))?;
        let origin = if self.url.scheme() == "file" {
            "file://".into()
        } else {
            self.url.origin().ascii_serialization()
        };
        driver.cdp(
            "Storage.clearDataForOrigin",
            json!({"origin": origin, "storageTypes": "all"}),
        )?;
        self.size = self.upright;
        driver.emulate_phone(self.size.0, self.size.1)?;
        // Every oracle would hold on an error page.
        match self.load(&self.url)? {
            Some(error) => Err(Error::Lost(format!(
                "cannot start the app: its page gave {error}; check --url"
            ))),
            None => Ok(()),
        }
    }

    fn by(&self, locator: &Locator) -> By {
        let value = locator.value.clone();
        match locator.strategy {
            Strategy::Id => By::Id(value),
            Strategy::Css => By::Css(value),
            Strategy::XPath => By::XPath(value),
            Strategy::Name => By::Name(value),
            Strategy::Accessibility => By::attribute("aria-label", &value),
            Strategy::Text => {
                let text = quote::xpath_string(&value);
                let is_it = format!("normalize-space() = {text}");
                By::XPath(format!(
                    "//body//*[{is_it} and not(*[{is_it}])] | //input[@value = {text}]"
                ))
            }
        }
    }

    fn reveal(&self, element: &Element) -> Result<()> {
        let is_visible: bool = self.call("reveal", json!(element))?;
        if is_visible {
            Ok(())
        } else {
            Err(not_as_modelled("it is hidden".into()))
        }
    }

    fn align(&self, view: &View) -> Result<()> {
        self.call("align", json!(view.page.scroll))
    }

    fn tap(&self, element: &Element) -> Result<()> {
        self.call::<()>("noteTap", Value::Null)?;
        self.driver.click(element)
    }

    fn open(&self, address: &str) -> Result<()> {
        let url = self.url.join(address);
        let url =
            url.map_err(|error| not_as_modelled(format!("cannot open {address}: {error}")))?;
        match self.load(&url)? {
            Some(error) => Err(not_as_modelled(format!("{address} gave {error}"))),
            None => Ok(()),
        }
    }

    fn area(&self, element: Option<&Element>) -> Result<Rect> {
        if let Some(element) = element {
            self.reveal(element)?;
        }
        self.call("areaOf", json!(element))
    }

    fn fill(&self, element: &Element, text: &str) -> Result<()> {
        self.driver.clear(element)?;
        self.driver.send_keys(element, text)
    }

    fn perform(&mut self, gesture: &Gesture) -> Result<()> {
        let driver = &self.driver;
        match gesture {
            Gesture::Rotate => {
                self.size = (self.size.1, self.size.0);
                driver.emulate_phone(self.size.0, self.size.1)?;
            }
            // A phone discards a tab's page but keeps its history, and loads it from there again.
            Gesture::Kill => {
                self.call::<()>("doom", Value::Null)?;
                driver.goto("about:blank")?;
            }
            Gesture::Restart => {
                self.back()?;
                if self.call("survived", Value::Null)? {
                    driver.post("refresh", json!({}))?;
                }
            }
            Gesture::Pause => {
                driver.post("window/minimize", json!({}))?;
                return self.lifecycle("frozen");
            }
            Gesture::Resume => {
                self.lifecycle("active")?;
                driver.post("window/rect", self.window.clone())?;
            }
            Gesture::Back => self.back()?,
            Gesture::ZoomIn => self.zoom(ZOOM)?,
            Gesture::ZoomOut => self.zoom(1.0 / ZOOM)?,
            Gesture::ScrollDown => self.call("scrollPage", json!(1))?,
            Gesture::ScrollUp => self.call("scrollPage", json!(-1))?,
            Gesture::Menu | Gesture::Tap(_) | Gesture::Wait(_) | Gesture::Script(_) => {
                return Err(unsupported("a browser has no Menu button"));
            }
        }
        // A busy browser would merge two gestures, and the page would see neither.
        self.call("nextFrame", Value::Null)
    }

    fn view(&self, ignored: &[Element]) -> Result<View> {
        #[derive(Deserialize)]
        struct Description {
            elements: Vec<Shown>,
            blind: Vec<Rect>,
            page: Page,
        }
        let Description {
            elements,
            blind,
            page,
        } = self.call("describe", json!(ignored))?;
        let mut view = View::new(elements, Picture::new(self.driver.screenshot()?)?, blind);
        view.page = page;
        Ok(view)
    }
}
