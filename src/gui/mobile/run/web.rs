//! A web app in Chromium's emulation of a phone.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    picture::Picture,
    rect::Rect,
    target::{Target, not_as_modelled, unsupported},
    view::{Shown, View},
};
use crate::gui::{
    mobile::{
        feature::Gesture,
        locator::{Locator, Strategy},
    },
    webdriver::{By, Driver, Element, Error, Method, Result, Screen, Settings, Url, quote},
};

const ZOOM: f64 = 1.5;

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
    pub fn open(settings: &Settings, url: Url, (width, height): (u32, u32)) -> Result<Self> {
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
    fn call<T: serde::de::DeserializeOwned>(&self, function: &str, argument: Value) -> Result<T> {
        self.driver.execute(
            &format!(
                "{}\nreturn {function}(arguments[0]);",
                include_str!("page.js")
            ),
            &[argument],
        )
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

    fn reset(&mut self) -> Result<()> {
        let driver = &self.driver;
        // Only a new tab has no history and no session storage.
        let tab = driver.post("window/new", json!({"type": "tab"}))?;
        driver.command(Method::DELETE, "window", None)?;
        driver.post("window", json!({"handle": tab["handle"]}))?;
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
        driver.goto(self.url.as_str())?;
        // Every oracle would hold on an error page.
        match self.call::<Option<String>>("loadError", Value::Null)? {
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
        self.call("align", json!(view.scroll))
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
                driver.back()?;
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
            Gesture::Back => driver.back()?,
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
        struct Page {
            elements: Vec<Shown>,
            blind: Vec<Rect>,
            scroll: f64,
            is_busy: bool,
        }
        let Page {
            elements,
            blind,
            scroll,
            is_busy,
        } = self.call("describe", json!(ignored))?;
        Ok(View {
            elements,
            blind,
            scroll,
            is_busy,
            picture: Picture::new(self.driver.screenshot()?)?,
        })
    }
}
