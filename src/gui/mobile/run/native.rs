//! A native app through Appium's UiAutomator2 or XCUITest driver.

use std::{cell::RefCell, time::Duration};

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{
    capabilities::Capabilities,
    finger, native_view,
    picture::Picture,
    rect::Rect,
    target::{Target, impossible_here, unsupported},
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
/// The highest answer of `queryAppState` for an app that has no process.
const NOT_RUNNING: u64 = 1;
/// How long an app in the background gets to save its state.
const SAVING: Duration = Duration::from_secs(2);
/// How often, and how far apart, taiti looks whether a killed app has gone.
const LOOKS_AFTER_KILL: u32 = 10;
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);
/// A scroll drags between these shares of the screen's height.
const SCROLL: [f64; 2] = [0.65, 0.35];

pub struct Native {
    settings: Settings,
    capabilities: Capabilities,
    /// `None` while the app is stopped.
    driver: Option<Driver>,
    is_ios: bool,
    /// The package or bundle, where the capabilities or the driver tell.
    app: Option<String>,
    /// The device is turned from the way that the session found it.
    is_turned: bool,
    /// On iOS, the titles of the screens on which something was tapped, the latest last.
    titles: RefCell<Vec<String>>,
}

impl Native {
    /// The first session opens when the app is first started.
    pub fn new(settings: &Settings, capabilities: Map<String, Value>) -> Self {
        let capabilities = Capabilities::new(capabilities);
        Self {
            settings: settings.clone(),
            is_ios: capabilities.is_ios(),
            capabilities,
            driver: None,
            app: None,
            is_turned: false,
            titles: RefCell::default(),
        }
    }

    /// What is in front may be a system dialog, so that is asked last, and only of iOS, whose
    /// driver does not always grant a `bundleId`.
    fn find_app(&self) -> Result<Option<String>> {
        let name = if self.is_ios {
            "bundleId"
        } else {
            "appPackage"
        };
        let granted = |name: &str| self.driver().capability(name);
        let named = [
            self.capabilities.get(name),
            granted(name),
            granted(&format!("appium:{name}")),
        ];
        if let Some(app) = named.into_iter().flatten().find_map(Value::as_str) {
            return Ok(Some(app.to_owned()));
        } else if !self.is_ios {
            return Ok(None);
        }
        let in_front = optional(self.mobile("activeAppInfo", json!({})))?.unwrap_or_default();
        let app = in_front["bundleId"].as_str();
        Ok(app
            .filter(|app| !app.starts_with("com.apple."))
            .map(str::to_owned))
    }

    fn mobile(&self, command: &str, arguments: Value) -> Result<Value> {
        self.driver()
            .execute(&format!("mobile: {command}"), &[arguments])
    }

    fn app(&self) -> Result<&str> {
        let unknown =
            || unsupported("the driver does not name the app; set appPackage or bundleId");
        self.app.as_deref().ok_or_else(unknown)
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

    /// Android brings back the task that the session started, with its intent. iOS forgets what an
    /// app was launched with, and must be told again.
    fn launch(&self) -> Result<Value> {
        if !self.is_ios {
            return self.on_app("activateApp");
        }
        let (arguments, environment) = self.capabilities.ios_launch();
        let launch =
            json!({"bundleId": self.app()?, "arguments": arguments, "environment": environment});
        self.mobile("launchApp", launch)
    }

    /// Ends the process as the system does when it is short of memory, after the app has saved its
    /// state. Android's `terminateApp` would throw that state away, and every screen would fail.
    fn kill(&self) -> Result<Value> {
        let am_kill = json!({"command": "am", "args": ["kill", self.app()?]});
        // It spares an app in the foreground, so this only asks whether the shell is allowed.
        if !self.is_ios && optional(self.mobile("shell", am_kill.clone()))?.is_none() {
            return Err(unsupported(
                "start Appium 2.13 or later with --allow-insecure uiautomator2:adb_shell to allow `am kill`",
            ));
        }
        self.background()?;
        self.driver().pause(SAVING)?;
        // A driver may complain of an app that is slow to go, and is silent about one that it
        // spares. So only the app's state tells what happened.
        optional(if self.is_ios {
            self.on_app("terminateApp")
        } else {
            self.mobile("shell", am_kill)
        })?;
        for _ in 0..LOOKS_AFTER_KILL {
            let state = optional(self.on_app("queryAppState"))?.unwrap_or_default();
            if state.as_u64().is_some_and(|state| state <= NOT_RUNNING) {
                return Ok(Value::Null);
            }
            self.driver().pause(BETWEEN_LOOKS)?;
        }
        self.on_app("activateApp")?;
        Err(impossible_here(
            "the system did not end the app, as happens while it has a foreground service",
        ))
    }

    fn rotate(&mut self) -> Result<Value> {
        let driver = self.driver();
        // Appium has deprecated the first route, and older servers lack the second.
        let (route, held) = match driver.get("orientation") {
            Err(error) if matches!(error.code(), Some("unknown command" | "unknown method")) => (
                "appium/device/orientation",
                driver.get("appium/device/orientation")?,
            ),
            held => ("orientation", held?),
        };
        let turned = if held == "PORTRAIT" {
            "LANDSCAPE"
        } else {
            "PORTRAIT"
        };
        match driver.post(route, json!({"orientation": turned})) {
            Err(error) if !self.is_turned && is_locked(&error) => {
                // The driver has turned the device, though the app did not follow.
                optional(driver.post(route, json!({"orientation": held})))?;
                Err(impossible_here(
                    "the app keeps this screen in one orientation",
                ))
            }
            answer => {
                self.is_turned ^= answer.is_ok();
                answer
            }
        }
    }

    /// Taps the navigation bar's back button. The driver's own Back taps whatever button comes
    /// first, even Delete, and reports success where there is none.
    fn back_on_ios(&self) -> Result<Value> {
        let driver = self.driver();
        let none = || impossible_here("the screen has no back button in a navigation bar");
        let bar = native_view::navigation_bar(&driver.source()?).ok_or_else(none)?;
        self.forget_titles_from(&bar.title);
        let previous = self.titles.borrow().last().cloned();
        let means_back = |name: &String| {
            name == "Back" || name == "BackButton" || Some(name) == previous.as_ref()
        };
        let name = bar
            .first_button
            .iter()
            .find(|name| means_back(name))
            .ok_or_else(none)?;
        let buttons = driver.find_all(&By::XPath(format!(
            "//XCUIElementTypeNavigationBar//XCUIElementTypeButton[@name = {0} or @label = {0}]",
            quote::xpath_string(name)
        )))?;
        driver.click(buttons.last().ok_or_else(none)?)?;
        Ok(Value::Null)
    }

    /// Being on the screen with this title means that those opened from it were closed.
    fn forget_titles_from(&self, title: &str) {
        let mut titles = self.titles.borrow_mut();
        if let Some(position) = titles.iter().position(|known| known == title) {
            titles.truncate(position);
        }
    }

    fn pinch(&self, open: bool) -> Result<Value> {
        if self.is_ios {
            // XCTest wants the velocity to have the sign of the change.
            let (scale, velocity) = if open { (2.0, 1.0) } else { (0.5, -1.0) };
            return self.mobile("pinch", json!({"scale": scale, "velocity": velocity}));
        }
        // The edges belong to the system's own gestures.
        let Rect { width, height, .. } = self.area(None)?;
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

    /// Drags between two shares of the screen's height.
    fn scroll(&self, shares: [f64; 2]) -> Result<Value> {
        let Rect { width, height, .. } = self.area(None)?;
        finger::drag(
            self.driver(),
            shares.map(|share| (width / 2.0, height * share)),
        )
    }
}

impl Target for Native {
    fn driver(&self) -> &Driver {
        self.driver
            .as_ref()
            .expect("a run stops when a session cannot be opened")
    }

    fn stop(&mut self) -> Result<()> {
        if self.is_turned {
            // The next session would otherwise start on its side.
            optional(self.rotate())?;
        }
        self.is_turned = false;
        self.titles.take();
        self.driver.take().map_or(Ok(()), Driver::close)
    }

    /// A new session launches the app itself, as only that applies all of the user's capabilities.
    fn start(&mut self) -> Result<()> {
        self.driver = Some(Driver::start(&self.settings, self.capabilities.all())?);
        if self.app.is_none() {
            self.app = self.find_app()?;
        }
        if self
            .capabilities
            .get("autoLaunch")
            .is_some_and(|launches| launches == false)
        {
            // Drivers complain of an app that is slow to go, and it must be launched all the same.
            optional(self.on_app("terminateApp"))?;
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

    fn tap(&self, element: &Element) -> Result<()> {
        if self.is_ios
            && let Some(bar) = native_view::navigation_bar(&self.driver().source()?)
        {
            self.forget_titles_from(&bar.title);
            self.titles.borrow_mut().push(bar.title);
        }
        self.driver().click(element)
    }

    fn open(&self, address: &str) -> Result<()> {
        let key = if self.is_ios { "bundleId" } else { "package" };
        self.mobile("deepLink", json!({"url": address, key: self.app()?}))
            .map(drop)
    }

    fn area(&self, element: Option<&Element>) -> Result<Rect> {
        let path = element.map_or("window/rect".into(), |element| element.path("rect"));
        serde_json::from_value(self.driver().get(&path)?)
            .map_err(|error| Error::Lost(format!("the driver gave no rectangle: {error}")))
    }

    fn fill(&self, element: &Element, text: &str) -> Result<()> {
        self.driver().clear(element)?;
        self.driver().send_keys(element, text)?;
        // A later Back would close an open keyboard, and not the screen. `hideKeyboard` does more
        // than that: it presses Escape on Android, and on iOS it taps Done, which may submit.
        if !self.is_ios && optional(self.mobile("isKeyboardShown", json!({})))? == Some(json!(true))
        {
            self.driver().back()?;
        }
        Ok(())
    }

    fn perform(&mut self, gesture: &Gesture) -> Result<()> {
        match gesture {
            Gesture::Rotate => self.rotate(),
            Gesture::Kill => self.kill(),
            Gesture::Restart => self.launch(),
            Gesture::Pause => self.background(),
            Gesture::Resume => self.on_app("activateApp"),
            Gesture::Back if self.is_ios => self.back_on_ios(),
            Gesture::Back => self.driver().post("back", json!({})),
            Gesture::Menu if !self.is_ios => {
                self.mobile("pressKey", json!({"keycode": KEYCODE_MENU}))
            }
            Gesture::ZoomIn => self.pinch(true),
            Gesture::ZoomOut => self.pinch(false),
            Gesture::ScrollDown => self.scroll(SCROLL),
            Gesture::ScrollUp => self.scroll([SCROLL[1], SCROLL[0]]),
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
            .map(|element| self.area(Some(element)))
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

/// Whether a rotation was refused in the words of UiAutomator2 or WebDriverAgent for a locked screen.
fn is_locked(error: &Error) -> bool {
    error.code() == Some("invalid element state") || error.to_string().contains("Unable To Rotate")
}
