//! The everyday commands: pages, elements, scripts and pictures.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Driver, Error, Result, quote};

/// How to find elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum By {
    Css(String),
    XPath(String),
    /// The `id` attribute of a web page's element.
    Id(String),
    /// The `name` attribute of a web page's element.
    Name(String),
    LinkText(String),
    PartialLinkText(String),
    /// A strategy of the driver's own, such as Appium's `accessibility id`, and its value.
    Strategy(&'static str, String),
}

impl By {
    /// Elements of a web page whose attribute `name` is exactly `value`.
    pub fn attribute(name: &str, value: &str) -> Self {
        Self::Css(format!("[{name}={}]", quote::css_string(value)))
    }

    fn body(&self) -> Value {
        let (using, value) = match self {
            Self::Css(value) => ("css selector", value),
            Self::XPath(value) => ("xpath", value),
            Self::Id(value) => return Self::attribute("id", value).body(),
            Self::Name(value) => return Self::attribute("name", value).body(),
            Self::LinkText(value) => ("link text", value),
            Self::PartialLinkText(value) => ("partial link text", value),
            Self::Strategy(using, value) => (*using, value),
        };
        json!({"using": using, "value": value})
    }
}

/// A reference to an element. It can be a script's argument (`json!(element)`) or result.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Element {
    #[serde(rename = "element-6066-11e4-a52e-4f735466cecf")]
    id: String,
}

impl Element {
    /// The path of one of this element's commands, for [`Driver::get`] or [`Driver::post`].
    pub fn path(&self, command: &str) -> String {
        format!("element/{}/{command}", self.id)
    }
}

impl Driver {
    /// Loads a page. One that cannot be reached is an [`Error::Refused`].
    pub fn goto(&self, url: &str) -> Result<()> {
        self.post("url", json!({"url": url})).map(drop)
    }

    pub fn back(&self) -> Result<()> {
        self.post("back", json!({})).map(drop)
    }

    /// The page's HTML, or a native screen's XML.
    pub fn source(&self) -> Result<String> {
        parse(self.get("source")?)
    }

    /// Every match at this moment, in document order.
    pub fn find_all(&self, by: &By) -> Result<Vec<Element>> {
        parse(self.post("elements", by.body())?)
    }

    /// The first match at this moment.
    pub fn find(&self, by: &By) -> Result<Option<Element>> {
        Ok(self.find_all(by)?.into_iter().next())
    }

    pub fn click(&self, element: &Element) -> Result<()> {
        self.post(&element.path("click"), json!({})).map(drop)
    }

    pub fn clear(&self, element: &Element) -> Result<()> {
        self.post(&element.path("clear"), json!({})).map(drop)
    }

    /// Types after what the element holds.
    pub fn send_keys(&self, element: &Element, text: &str) -> Result<()> {
        self.post(&element.path("value"), json!({"text": text}))
            .map(drop)
    }

    pub fn text(&self, element: &Element) -> Result<String> {
        parse(self.get(&element.path("text"))?)
    }

    /// Runs a function body, which sees `arguments`. A promise that it returns is awaited.
    pub fn execute<T: DeserializeOwned>(&self, script: &str, arguments: &[Value]) -> Result<T> {
        parse(self.post("execute/sync", json!({"script": script, "args": arguments}))?)
    }

    /// Sends a command of the Chrome DevTools Protocol.
    pub fn cdp(&self, command: &str, parameters: Value) -> Result<Value> {
        self.post(
            "goog/cdp/execute",
            json!({"cmd": command, "params": parameters}),
        )
    }

    /// Makes the current tab a phone's, in landscape if it is wider than high.
    ///
    /// chromedriver's own `mobileEmulation` resets the orientation at each page load, to landscape.
    pub fn emulate_phone(&self, width: u32, height: u32) -> Result<()> {
        let (kind, angle) = if width > height {
            ("landscapePrimary", 90)
        } else {
            ("portraitPrimary", 0)
        };
        let metrics = json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": 1, "mobile": true, "screenOrientation": {"type": kind, "angle": angle},
        });
        self.cdp("Emulation.setDeviceMetricsOverride", metrics)?;
        self.cdp(
            "Emulation.setTouchEmulationEnabled",
            json!({"enabled": true, "maxTouchPoints": 5}),
        )?;
        // Rails turns away browsers that it takes for old ones, so the version is the real one.
        let version = self
            .capability("browserVersion")
            .and_then(Value::as_str)
            .unwrap_or_default();
        let agent = format!(
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version} Mobile \
             Safari/537.36"
        );
        self.cdp(
            "Emulation.setUserAgentOverride",
            json!({"userAgent": agent}),
        )
        .map(drop)
    }

    /// The visible part of the screen, as PNG.
    pub fn screenshot(&self) -> Result<Vec<u8>> {
        let encoded: String = parse(self.get("screenshot")?)?;
        // Some Appium drivers wrap their lines.
        BASE64_STANDARD
            .decode(encoded.replace(['\r', '\n'], ""))
            .map_err(Error::unreadable)
    }
}

fn parse<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(Error::unreadable)
}
