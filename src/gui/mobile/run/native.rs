//! A native app through Appium's UiAutomator2 or XCUITest driver.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{
    native_view,
    picture::Picture,
    rect::Rect,
    target::{Target, unsupported},
    view::View,
};
use crate::gui::{
    mobile::{
        feature::Gesture,
        locator::{Locator, Strategy},
    },
    webdriver::{By, Driver, Element, Error, Result, Settings, quote},
};

const KEYCODE_MENU: u32 = 82;
/// The capabilities of the WebDriver standard that Appium takes without its prefix.
const STANDARD: [&str; 3] = ["platformName", "browserName", "browserVersion"];

pub struct Native {
    settings: Settings,
    capabilities: Map<String, Value>,
    /// `None` only between two sessions.
    driver: Option<Driver>,
    is_fresh: bool,
    is_ios: bool,
    /// The package or bundle, where the driver tells.
    app: Option<Value>,
}

impl Native {
    pub fn open(settings: &Settings, capabilities: Map<String, Value>) -> Result<Self> {
        let prefixed = |(name, value): (String, Value)| {
            let is_complete = name.contains(':') || STANDARD.contains(&&*name);
            (
                if is_complete {
                    name
                } else {
                    format!("appium:{name}")
                },
                value,
            )
        };
        let capabilities: Map<_, _> = capabilities.into_iter().map(prefixed).collect();
        let platform = capabilities.get("platformName").and_then(Value::as_str);
        let is_ios = platform.is_some_and(|name| name.eq_ignore_ascii_case("ios"));
        let driver = Some(Driver::start(settings, capabilities.clone())?);
        let mut native = Self {
            settings: settings.clone(),
            capabilities,
            driver,
            is_fresh: true,
            is_ios,
            app: None,
        };
        let name = if is_ios {
            "appium:bundleId"
        } else {
            "appium:appPackage"
        };
        let app = match native.capabilities.get(name) {
            Some(app) => Some(app.clone()),
            None if is_ios => optional(native.mobile("activeAppInfo", json!({})))?
                .map(|it| it["bundleId"].clone()),
            None => optional(native.mobile("getCurrentPackage", json!({})))?,
        };
        native.app = app.filter(Value::is_string);
        Ok(native)
    }

    fn mobile(&self, command: &str, arguments: Value) -> Result<Value> {
        self.driver()
            .execute(&format!("mobile: {command}"), &[arguments])
    }

    fn app(&self) -> Result<&Value> {
        let unknown =
            || unsupported("the driver does not name the app; set appPackage or bundleId");
        self.app.as_ref().ok_or_else(unknown)
    }

    fn on_app(&self, command: &str) -> Result<Value> {
        self.mobile(
            command,
            json!({if self.is_ios { "bundleId" } else { "appId" }: self.app()?}),
        )
    }

    fn background(&self) -> Result<Value> {
        self.app()?;
        self.mobile("backgroundApp", json!({"seconds": -1}))
    }

    fn launch(&self) -> Result<Value> {
        self.on_app(if self.is_ios {
            "launchApp"
        } else {
            "activateApp"
        })
    }

    /// Ends the process as the system does when it is short of memory, after the app has saved its
    /// state. Android's `terminateApp` would throw that state away, and every screen would fail.
    fn kill(&self) -> Result<Value> {
        let kill = || {
            self.mobile(
                "shell",
                json!({"command": "am", "args": ["kill", self.app()?]}),
            )
        };
        // It spares an app in the foreground, so this only asks whether the shell is allowed.
        if !self.is_ios && self.app().is_ok() && optional(kill())?.is_none() {
            return Err(unsupported(
                "start Appium with --allow-insecure uiautomator2:adb_shell to allow `am kill`",
            ));
        }
        self.background()?;
        self.driver().pause(std::time::Duration::from_secs(2))?;
        if self.is_ios {
            self.on_app("terminateApp")
        } else {
            kill()
        }
    }

    fn screen(&self) -> Result<Rect> {
        rect(self.driver().get("window/rect")?)
    }

    fn pinch(&self, open: bool) -> Result<Value> {
        if self.is_ios {
            // XCTest wants the velocity to have the sign of the change.
            let (scale, velocity) = if open { (2.0, 1.0) } else { (0.5, -1.0) };
            return self.mobile("pinch", json!({"scale": scale, "velocity": velocity}));
        }
        // The edges belong to the system's own gestures.
        let Rect { width, height, .. } = self.screen()?;
        let [left, top, width, height] =
            [width / 4.0, height / 4.0, width / 2.0, height / 2.0].map(|it| it as u32);
        let area =
            json!({"left": left, "top": top, "width": width, "height": height, "percent": 0.5});
        self.mobile(
            if open {
                "pinchOpenGesture"
            } else {
                "pinchCloseGesture"
            },
            area,
        )
    }

    /// Drags between two shares of the height, and stops before lifting, so that nothing is flung.
    fn drag(&self, from: f64, to: f64) -> Result<Value> {
        let Rect { width, height, .. } = self.screen()?;
        let go = |share: f64, duration: u32| {
            let (x, y) = ((width / 2.0) as u32, (height * share) as u32);
            json!({"type": "pointerMove", "x": x, "y": y, "duration": duration})
        };
        let button = |kind| json!({"type": kind, "button": 0});
        let rest = json!({"type": "pause", "duration": 300});
        let actions = [
            go(from, 0),
            button("pointerDown"),
            go(to, 600),
            rest,
            button("pointerUp"),
        ];
        let touch = json!({"pointerType": "touch"});
        let finger =
            json!({"type": "pointer", "id": "finger", "parameters": touch, "actions": actions});
        self.driver().post("actions", json!({"actions": [finger]}))
    }
}

impl Target for Native {
    fn driver(&self) -> &Driver {
        self.driver
            .as_ref()
            .expect("a run stops when a session cannot be opened")
    }

    /// A new session, so that the user's capabilities decide whether the app's data is cleared.
    fn reset(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_fresh) {
            // A device has one session at a time.
            self.driver = None;
            self.driver = Some(Driver::start(&self.settings, self.capabilities.clone())?);
        }
        // With `noReset`, a new session leaves the app on whichever screen it was.
        if optional(self.on_app("terminateApp"))?.is_some() {
            self.launch()?;
        }
        Ok(())
    }

    fn by(&self, locator: &Locator) -> By {
        let value = locator.value.clone();
        match locator.strategy {
            Strategy::Id => By::Strategy("id", value),
            Strategy::Css => By::Css(value),
            Strategy::XPath => By::XPath(value),
            Strategy::Name | Strategy::Accessibility => By::Strategy("accessibility id", value),
            Strategy::Text => By::XPath(format!(
                "//*[@text = {0} or @label = {0}]",
                quote::xpath_string(&value)
            )),
        }
    }

    fn fill(&self, element: &Element, text: &str) -> Result<()> {
        self.driver().clear(element)?;
        self.driver().send_keys(element, text)?;
        // Back would close an open keyboard, and not the screen.
        optional(self.mobile("hideKeyboard", json!({}))).map(drop)
    }

    fn perform(&mut self, gesture: &Gesture) -> Result<()> {
        let driver = self.driver();
        match gesture {
            Gesture::Rotate => {
                let turned = if driver.get("orientation")? == "PORTRAIT" {
                    "LANDSCAPE"
                } else {
                    "PORTRAIT"
                };
                driver.post("orientation", json!({"orientation": turned}))
            }
            Gesture::Kill => self.kill(),
            Gesture::Restart => self.launch(),
            Gesture::Pause => self.background(),
            Gesture::Resume => self.on_app("activateApp"),
            Gesture::Back => driver.post("back", json!({})),
            Gesture::Menu if !self.is_ios => {
                self.mobile("pressKey", json!({"keycode": KEYCODE_MENU}))
            }
            Gesture::ZoomIn => self.pinch(true),
            Gesture::ZoomOut => self.pinch(false),
            Gesture::ScrollDown => self.drag(0.65, 0.35),
            Gesture::ScrollUp => self.drag(0.35, 0.65),
            Gesture::Menu | Gesture::Tap(_) | Gesture::Wait(_) | Gesture::Script(_) => {
                Err(unsupported("iOS has no Menu button"))
            }
        }
        .map(drop)
    }

    fn view(&self, ignored: &[Element]) -> Result<View> {
        let driver = self.driver();
        let ignored: Vec<_> = ignored
            .iter()
            .map(|it| rect(driver.get(&it.path("rect"))?))
            .try_collect()?;
        let source = driver.source()?;
        native_view::parse(&source, Picture::new(driver.screenshot()?)?, &ignored)
    }
}

/// `None` where the driver refuses.
fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_fatal() => Err(error),
        result => Ok(result.ok()),
    }
}

fn rect(value: Value) -> Result<Rect> {
    serde_json::from_value(value)
        .map_err(|error| Error::Lost(format!("the driver gave no rectangle: {error}")))
}
