//! The capabilities of a native app's session: the user's, and the defaults that a run needs.

use serde_json::{Map, Value, json};

/// The capabilities of the WebDriver standard that Appium takes without its prefix.
const STANDARD: [&str; 3] = ["platformName", "browserName", "browserVersion"];
/// How long UiAutomator2 waits for an idle screen before each look, in milliseconds. Its own
/// default of ten seconds would outlast every wait of ours on a screen that never rests.
const IDLE_WAIT: u32 = 100;

pub(super) struct Capabilities(Map<String, Value>);

impl Capabilities {
    pub fn new(given: Map<String, Value>) -> Self {
        let prefixed = given.into_iter().map(|(name, value)| {
            if name.contains(':') || STANDARD.contains(&&*name) {
                (name, value)
            } else {
                (format!("appium:{name}"), value)
            }
        });
        let mut capabilities = Self(prefixed.collect());
        // With `noReset`, a new session would leave a running app on whichever screen it was.
        capabilities.add_default("forceAppLaunch", json!(true));
        let settings = capabilities.get("settings");
        let has_idle_wait =
            settings.is_some_and(|settings| settings.get("waitForIdleTimeout").is_some());
        if !capabilities.is_ios() && !has_idle_wait {
            capabilities.add_default("settings[waitForIdleTimeout]", json!(IDLE_WAIT));
        }
        capabilities
    }

    fn add_default(&mut self, name: &str, value: Value) {
        if self.get(name).is_none() {
            self.0.insert(format!("appium:{name}"), value);
        }
    }

    pub fn all(&self) -> Map<String, Value> {
        self.0.clone()
    }

    /// A capability by its name without a prefix. As in Appium, `appium:options` comes first.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let options = self.0.get("appium:options").and_then(Value::as_object);
        options
            .into_iter()
            .chain([&self.0])
            .find_map(|capabilities| {
                capabilities
                    .get(name)
                    .or_else(|| capabilities.get(&format!("appium:{name}")))
            })
    }

    pub fn is_ios(&self) -> bool {
        let platform = self.get("platformName").and_then(Value::as_str);
        platform.is_some_and(|name| name.eq_ignore_ascii_case("ios"))
    }

    /// The arguments and the environment with which XCUITest's session launches the app.
    pub fn ios_launch(&self) -> (Vec<Value>, Map<String, Value>) {
        let process = match self.get("processArguments") {
            Some(Value::String(json)) => serde_json::from_str(json).unwrap_or_default(),
            given => given.cloned().unwrap_or_default(),
        };
        let mut arguments = process["args"].as_array().cloned().unwrap_or_default();
        let mut environment = process["env"].as_object().cloned().unwrap_or_default();
        if let Some(language) = self.get("language").and_then(Value::as_str) {
            let list = format!("({language})");
            arguments.extend(["-AppleLanguages", &list, "-NSLanguages", &list].map(Value::from));
        }
        if let Some(locale) = self.get("locale") {
            arguments.extend(["-AppleLocale".into(), locale.clone()]);
        }
        if let Some(zone) = self.get("appTimeZone") {
            environment.insert("TZ".into(), zone.clone());
        }
        (arguments, environment)
    }
}
