//! A simulated phone behind an Appium server. It answers as the source of the UiAutomator2 and
//! XCUITest drivers does, awkward answers included, and can also misbehave on demand.

use std::{
    io::Cursor,
    sync::{Arc, Mutex, MutexGuard},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{ImageFormat, Rgb, RgbImage};
use serde_json::{Value, json};

use super::Folder;
use crate::{
    server::{Request, Response, Server},
    webdriver::answer,
};

const MODEL: &str = "
name: <Notes> & more
start: list
states: { list: , note: { shows: id=note }, help: }
actions:
  - { from: list, name: star, locator: id=star }
  - { from: list, name: open, locator: id=note, to: note }
  - { from: list, name: ask, locator: id=help, to: help }
";

pub const HASTE: &str = "--settle 0.01 --watch 0.01 --wait 0.01";

/// The answers of `queryAppState`.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Process {
    #[default]
    Gone = 1,
    Background = 3,
    Foreground = 4,
}

/// Each element is named after the screen that it opens, apart from `star` and the bar's button.
#[derive(Default)]
pub struct Phone {
    pub screens: Vec<String>,
    /// Shown after the screen's name.
    pub title: String,
    pub starred: bool,
    pub process: Process,
    pub is_landscape: bool,
    /// Every command but those that only look.
    pub log: Vec<String>,
    /// The capabilities of the last session.
    pub capabilities: Value,
    has_keyboard: bool,

    // How the app and the device are made. A test sets these first.
    pub is_portrait_only: bool,
    pub is_blank_in_landscape: bool,
    /// Appium has deprecated `/orientation` for `/appium/device/orientation`.
    pub lacks_old_orientation_route: bool,
    /// `am kill` spares such an app.
    pub has_foreground_service: bool,
    /// A system dialog is in front of the app.
    pub asks_permission: bool,
    /// On iOS, the label of the bar's button on an inner screen, in place of the last screen's title.
    pub bar_button: Option<&'static str>,
}

/// Sees each command first, and may change the phone, or answer in its place.
pub type Fault = fn(&mut Phone, &str) -> Option<Option<Response>>;

impl Phone {
    fn serve(&mut self, request: &Request, fault: Fault) -> Option<Response> {
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let path: Vec<_> = request.path.split('/').skip(3).collect();
        let is_post = request.method == "POST";
        let script = body["script"].as_str().unwrap_or_default();
        let only_looks = ["queryAppState", "isKeyboardShown", "activeAppInfo"]
            .iter()
            .any(|name| script.ends_with(name));
        let command = match path[..] {
            [] if is_post => "start".into(),
            ["element", id, "click"] => format!("tap {id}"),
            ["element", id, "value"] => format!("type {} in {id}", body["text"]),
            ["execute", _] if !only_looks => format!("{script} {}", body["args"][0]),
            [.., "orientation"] if is_post => "rotate".into(),
            ["back" | "actions" | "timeouts"] => path[0].to_owned(),
            _ => String::new(),
        };
        self.log
            .extend(Some(command.clone()).filter(|command| !command.is_empty()));
        if let Some(response) = fault(self, &command) {
            return response;
        }
        let value = match path[..] {
            [] if is_post => self.open_session(&body["capabilities"]["alwaysMatch"]),
            ["elements"] if body["using"] == "css selector" => json!([]),
            ["elements"] => json!([{"element-6066-11e4-a52e-4f735466cecf": element_id(&body)}]),
            ["element", "star", "click"] => json!(std::mem::replace(&mut self.starred, true)),
            ["element", "bar-button", "click"] => json!(self.screens.pop()),
            ["element", id, "click"] => json!(self.screens.push(id.to_owned())),
            ["element", _, "value"] => {
                self.has_keyboard = true;
                self.title = body["text"].as_str().unwrap().to_owned();
                Value::Null
            }
            ["element", _, "displayed"] => json!(true),
            ["orientation"] if self.lacks_old_orientation_route => {
                return refuse("unknown command")?;
            }
            [.., "orientation"] if is_post => {
                return self.rotate(body["orientation"] == "LANDSCAPE");
            }
            [.., "orientation"] => json!(if self.is_landscape {
                "LANDSCAPE"
            } else {
                "PORTRAIT"
            }),
            // XCUITest taps the bar's first button, whatever it is, and never complains.
            ["back"] if self.is_ios() => json!(self.log.push("tap bar-button".into())),
            ["back"] if self.has_keyboard => json!(std::mem::take(&mut self.has_keyboard)),
            ["back"] => json!(self.screens.pop()),
            [.., "rect"] => json!({"x": 0, "y": 0, "width": 40, "height": 80}),
            ["execute", _] => return self.extension(script, &body["args"][0]),
            ["source"] => json!(self.source()),
            ["screenshot"] => {
                let mut png = Cursor::new(Vec::new());
                RgbImage::from_pixel(40, 80, Rgb([255; 3]))
                    .write_to(&mut png, ImageFormat::Png)
                    .unwrap();
                json!(BASE64_STANDARD.encode(png.into_inner()))
            }
            _ => Value::Null,
        };
        answer(200, value)
    }

    fn is_ios(&self) -> bool {
        self.capabilities["platformName"] == "iOS"
    }

    fn open_session(&mut self, capabilities: &Value) -> Value {
        self.capabilities = capabilities.clone();
        let is_set = |name: &str| capabilities[format!("appium:{name}")] == true;
        let keeps_app =
            is_set("noReset") && !is_set("forceAppLaunch") && self.process != Process::Gone;
        if !keeps_app {
            (self.screens, self.title, self.starred, self.has_keyboard) = Default::default();
        }
        let launches = capabilities["appium:autoLaunch"] != false;
        self.process = if launches {
            Process::Foreground
        } else {
            Process::Background
        };
        // UiAutomator2 reads the package from the APK, and tells it.
        let granted = if self.is_ios() {
            json!({})
        } else {
            json!({"appPackage": "notes"})
        };
        json!({"sessionId": "1", "capabilities": granted})
    }

    /// Both drivers turn the device before they find that the app does not follow.
    fn rotate(&mut self, to_landscape: bool) -> Option<Response> {
        self.is_landscape = to_landscape;
        match (self.is_portrait_only && to_landscape, self.is_ios()) {
            (false, _) => answer(200, Value::Null),
            (true, true) => error("unknown error", "Unable To Rotate Device"),
            (true, false) => error(
                "invalid element state",
                "Screen rotation cannot be changed. Is it locked programmatically?",
            ),
        }
    }

    fn extension(&mut self, script: &str, arguments: &Value) -> Option<Response> {
        match script.trim_start_matches("mobile: ") {
            "queryAppState" => return answer(200, json!(self.process as u8)),
            "isKeyboardShown" => return answer(200, json!(self.has_keyboard)),
            "getCurrentPackage" if self.asks_permission => {
                return answer(200, json!("com.android.permissioncontroller"));
            }
            "activeAppInfo" => {
                let in_front = if self.asks_permission {
                    "com.apple.springboard"
                } else {
                    "notes"
                };
                return answer(200, json!({"bundleId": in_front}));
            }
            "backgroundApp" => self.process = Process::Background,
            "activateApp" | "launchApp" => self.process = Process::Foreground,
            "shell" if self.process == Process::Background && !self.has_foreground_service => {
                self.process = Process::Gone
            }
            "terminateApp" => {
                self.process = Process::Gone;
                // Android's driver ends the app, and then often fails to see it gone in time.
                if !self.is_ios() {
                    return error(
                        "unknown error",
                        "'notes' is still running after 500ms timeout",
                    );
                }
            }
            "deepLink" => self.screens.extend(
                arguments["url"]
                    .as_str()
                    .unwrap()
                    .rsplit('/')
                    .next()
                    .map(String::from),
            ),
            _ => {}
        }
        answer(200, Value::Null)
    }

    fn source(&self) -> String {
        if self.process != Process::Foreground || (self.is_landscape && self.is_blank_in_landscape)
        {
            return "<hierarchy/>".into();
        }
        let mut names = self
            .screens
            .iter()
            .rev()
            .map(String::as_str)
            .chain(["list"]);
        let (screen, title) = (names.next().unwrap(), &self.title);
        let mut source = format!(
            r#"<{screen} resource-id="title" text="{screen}{title}" bounds="[0,0][40,80]"/>"#
        );
        if self.is_ios() {
            let label = names
                .next()
                .map(|previous| self.bar_button.unwrap_or(previous));
            let button = label
                .map(|label| format!(r#"<XCUIElementTypeButton name="{label}"/>"#))
                .unwrap_or_default();
            source += &format!(
                r#"<XCUIElementTypeNavigationBar name="{screen}">{button}</XCUIElementTypeNavigationBar>"#
            );
        }
        format!("<hierarchy>{source}</hierarchy>")
    }

    pub fn count(&self, command: &str) -> usize {
        self.log.iter().filter(|logged| *logged == command).count()
    }
}

/// An element's id is its locator's value, or for an XPath, the text that it looks for.
fn element_id(query: &Value) -> &str {
    let value = query["value"].as_str().unwrap();
    match value.split('\'').nth(1) {
        Some(_) if value.contains("NavigationBar") => "bar-button",
        text => text.unwrap_or(value),
    }
}

fn error(code: &str, message: &str) -> Option<Response> {
    answer(500, json!({"error": code, "message": message}))
}

pub fn refuse(code: &str) -> Option<Option<Response>> {
    Some(error(code, "it is refused"))
}

/// A phone with its server, and a folder with `app.yml`, `android.yml` and `ios.yml`.
pub struct Rig {
    pub folder: Folder,
    phone: Arc<Mutex<Phone>>,
    pub server: Server,
}

impl Rig {
    pub fn new(fault: Fault) -> Self {
        let phone = Arc::new(Mutex::new(Phone::default()));
        let shared = phone.clone();
        let folder = Folder::new(&[
            ("app.yml", MODEL),
            ("android.yml", "{platformName: Android, appPackage: notes}"),
            ("ios.yml", "{platformName: iOS, 'appium:bundleId': notes}"),
        ]);
        let server = Server::new(move |request| shared.lock().unwrap().serve(request, fault));
        Self {
            folder,
            phone,
            server,
        }
    }

    pub fn phone(&self) -> MutexGuard<'_, Phone> {
        self.phone.lock().unwrap()
    }

    /// The arguments that run `app.yml` on this phone.
    pub fn run(&self, platform: &str, options: &str) -> String {
        let server = self.server.url("");
        format!("run app.yml --capabilities {platform}.yml --webdriver {server} {HASTE} {options}")
    }
}
