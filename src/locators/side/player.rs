//! Plays one test's commands in a browser, and asks the observer about each locator.

use std::{
    collections::HashMap,
    sync::LazyLock,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, bail, ensure};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{
    SideRunner,
    command::{self, Action, Gesture, Manner, Reading},
    project::{Command, Script},
};
use crate::{
    locators::{
        locator::Locator,
        page::{self, Page},
        run::{Ending, Lookup, Observer, Purpose, Subject},
    },
    webdriver::{self, By, Driver, Element},
};

const POLL: Duration = Duration::from_millis(100);

/// No pause or wait is longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{(\w+)\}").expect("the pattern is valid"));

/// The test's own failure, where any other error ends the whole run.
#[derive(Debug)]
struct Failure(String);

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}

fn is_refusal(error: &anyhow::Error) -> bool {
    error.downcast_ref::<webdriver::Error>().is_some_and(|it| !it.is_fatal())
}

pub struct Player<'a> {
    runner: &'a SideRunner,
    driver: &'a Driver,
    observer: &'a mut dyn Observer,
    typed: &'a mut Vec<String>,
    variables: HashMap<String, Value>,
    occurrences: HashMap<Locator, usize>,
}

impl<'a> Player<'a> {
    pub fn new(
        runner: &'a SideRunner,
        driver: &'a Driver,
        observer: &'a mut dyn Observer,
        typed: &'a mut Vec<String>,
    ) -> Self {
        Self { runner, driver, observer, typed, variables: HashMap::new(), occurrences: HashMap::new() }
    }

    pub fn play(&mut self, script: &Script) -> Result<Ending> {
        let mut ending = Ending::Passed;
        for command in &script.commands {
            let Err(error) = self.perform(command) else { continue };
            let line = command.source.line;
            if !error.is::<Failure>() && !is_refusal(&error) {
                return Err(error.context(format!("{}:{line}", command.source.file.path)));
            }
            if ending == Ending::Passed {
                ending = Ending::Failed(format!("`{}` on line {line}: {error:#}", command.name));
            }
            if !matches!(command.action, Some(Action::Expect { manner: Manner::Verify, .. })) {
                break;
            }
        }
        Ok(ending)
    }

    fn perform(&mut self, command: &Command) -> Result<()> {
        let (target, value) = (self.expand(&command.target), self.expand(&command.value));
        let (driver, wait) = (self.driver, self.runner.options.wait);
        match command.action.unwrap_or(Action::Nothing) {
            Action::Nothing => {}
            Action::Open => self.open(&target)?,
            Action::Pause => {
                driver.pause(milliseconds(&target).or(milliseconds(&value)).unwrap_or_default())?
            }
            Action::SetWindowSize => {
                let size = target
                    .split_once('x')
                    .and_then(|(a, b)| Some((a.parse::<u32>().ok()?, b.parse::<u32>().ok()?)));
                let (width, height) =
                    size.ok_or_else(|| anyhow!("\"{target}\" is no size; write it as 1280x800"))?;
                driver.post("window/rect", json!({"width": width, "height": height}))?;
            }
            Action::SelectFrame => {
                let (path, id) = match (target.as_str(), target.strip_prefix("index=")) {
                    ("relative=top", _) => ("frame", Value::Null),
                    ("relative=parent", _) => ("frame/parent", Value::Null),
                    (_, Some(index)) => ("frame", json!(index.parse::<u16>()?)),
                    _ => ("frame", json!(self.locate(command, Purpose::Act, wait)?)),
                };
                driver.post(path, json!({"id": id}))?;
            }
            Action::Store => _ = self.variables.insert(value, target.into()),
            Action::StoreTitle => {
                self.variables.insert(if value.is_empty() { target } else { value }, driver.get("title")?);
            }
            Action::StoreFrom(reading) => {
                let element = self.locate(command, Purpose::Check, wait)?;
                self.variables.insert(value, self.read(reading, &element)?.into());
            }
            Action::Script => {
                let script = VARIABLE.replace_all(&command.target, |it: &Captures| {
                    match self.variables.contains_key(&it[1]) {
                        true => format!("arguments[0][\"{}\"]", &it[1]),
                        false => it[0].into(),
                    }
                });
                self.variables.insert(value, driver.execute(&script, &[json!(self.variables)])?);
            }
            Action::AnswerDialog { accept } => {
                _ = driver.post(if accept { "alert/accept" } else { "alert/dismiss" }, json!({}))?
            }
            Action::AnswerPrompt => {
                driver.post("alert/text", json!({"text": target}))?;
                driver.post("alert/accept", json!({}))?;
                self.typed.push(target);
            }
            action @ Action::Use(gesture) => {
                if action.types() {
                    let pieces =
                        value.split(command::is_key).filter(|it| !self.typed.iter().any(|known| known == it));
                    self.typed.extend(pieces.map(String::from).collect::<Vec<_>>());
                }
                let element = self.locate(command, gesture.purpose(), wait)?;
                self.gesture(gesture, &element, &value)?;
            }
            Action::Expect { reading, is_so, manner } => self.expect(command, reading, is_so, manner)?,
        }
        Ok(())
    }

    fn expand(&self, text: &str) -> String {
        let expansion = |found: &Captures| match (
            self.variables.get(&found[1]),
            found[1].strip_prefix("KEY_").and_then(command::key),
        ) {
            (Some(value), _) => plain(value),
            (None, Some(key)) => key.into(),
            (None, None) => found[0].into(),
        };
        VARIABLE.replace_all(text, expansion).into_owned()
    }

    fn open(&self, target: &str) -> Result<()> {
        let mut address = self.runner.address(target)?;
        let loaded = self.driver.goto(address.as_str());
        // Chromium shows its own page for some addresses that it cannot load, and reports no error.
        let protocol = loaded.and_then(|()| self.driver.execute::<String>("return location.protocol", &[]));
        let _ = address.set_password(None);
        let advice = "start the site, or name it with --url";
        match protocol {
            Err(error) if error.is_fatal() => Err(error.into()),
            Err(error) if error.code() == Some("unexpected alert open") => Ok(()),
            Err(error) => bail!("cannot reach {address} ({error}); {advice}"),
            Ok(protocol) if protocol == "chrome-error:" => bail!("cannot reach {address}; {advice}"),
            Ok(_) => Ok(()),
        }
    }

    /// Finds the command's element, or the one that the observer puts in its place.
    fn locate(&mut self, command: &Command, purpose: Purpose, wait: Duration) -> Result<Element> {
        let (driver, locator) = (self.driver, Locator::selenium(&self.expand(&command.target)));
        let strategy = by(&locator)?;
        let (mut matched, mut page) = (None, Page::default());
        // A page that is still loading may replace the element between finding and reading it.
        self.poll(wait, || {
            matched = driver.find(&strategy)?;
            if matched.is_some() {
                page = Page::read(driver, matched.as_ref(), self.typed)?;
            }
            Ok(matched.is_some())
        })?;
        if matched.is_none() {
            page = Page::read(driver, None, self.typed)?;
        }
        page.ensure_reached()?;
        let occurrence = *self.occurrences.entry(locator.clone()).and_modify(|it| *it += 1).or_insert(0);
        let source = command.source.clone();
        let lookup =
            Lookup { locator, occurrence, purpose, visible_only: false, prefers_exact: true, source, page };
        let mut camera = |subject| {
            page::photograph(driver, matched.as_ref().filter(|_| subject == Subject::Match), self.typed)
        };
        let element = match self.observer.lookup(&lookup, &mut camera)? {
            Some(new) => driver.find(&by(&new)?)?,
            None => matched,
        };
        element.ok_or_else(|| Failure(format!("nothing matches {}", command.target)).into())
    }

    /// Tries until `attempt` gives true or the time is up, and gives the last result.
    fn poll(&self, wait: Duration, mut attempt: impl FnMut() -> Result<bool>) -> Result<bool> {
        let start = Instant::now();
        loop {
            let is_late = start.elapsed() >= wait;
            match attempt() {
                Ok(false) if !is_late => {}
                Err(error) if !is_late && is_refusal(&error) => {}
                result => return result,
            }
            self.driver.pause(POLL)?;
        }
    }

    fn gesture(&self, gesture: Gesture, element: &Element, value: &str) -> Result<()> {
        let driver = self.driver;
        let script = |body: &str| driver.execute::<Value>(body, &[json!(element), json!(value)]);
        let (down, up) =
            (json!({"type": "pointerDown", "button": 0}), json!({"type": "pointerUp", "button": 0}));
        let pointer = |steps: &[&Value]| {
            script("arguments[0].scrollIntoView({block: 'nearest', behavior: 'instant'})")?;
            let arrive = json!({"type": "pointerMove", "origin": element, "x": 0, "y": 0});
            let steps = [&[&arrive], steps].concat();
            driver
                .post("actions", json!({"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]}))
                .map(drop)
        };
        match gesture {
            // It may be covered or disabled for a moment.
            Gesture::Click => {
                _ = self.poll(self.runner.options.wait, || Ok(driver.click(element).map(|()| true)?))?
            }
            Gesture::DoubleClick => pointer(&[&down, &up, &down, &up])?,
            Gesture::MouseOver => pointer(&[])?,
            Gesture::MouseOut => {
                pointer(&[&json!({"type": "pointerMove", "origin": "viewport", "x": 0, "y": 0})])?
            }
            Gesture::MouseDown => pointer(&[&down])?,
            Gesture::MouseUp => pointer(&[&up])?,
            Gesture::Type => driver.clear(element).and_then(|()| driver.send_keys(element, value))?,
            Gesture::SendKeys => driver.send_keys(element, value)?,
            Gesture::EditContent => _ = script("arguments[0].innerHTML = arguments[1]")?,
            Gesture::Submit => _ = script("arguments[0].closest('form').requestSubmit()")?,
            Gesture::Check(wanted) => {
                if driver.get(&element.path("selected"))? != wanted {
                    driver.click(element)?;
                }
            }
            Gesture::Select => {
                let prefixed =
                    value.split_once('=').filter(|(by, _)| ["label", "value", "id", "index"].contains(by));
                let (by, wanted) = prefixed.unwrap_or(("label", value));
                let find =
                    "return [...arguments[0].options].find(it => String(it[arguments[1]]) === arguments[2])";
                let option: Option<Element> =
                    driver.execute(find, &[json!(element), json!(by), json!(wanted)])?;
                driver.click(&option.ok_or_else(|| Failure(format!("there is no option {value}")))?)?;
            }
        }
        Ok(())
    }

    fn read(&self, reading: Reading, element: &Element) -> Result<String> {
        let script =
            |body| self.driver.execute(&format!("const it = arguments[0]; return {body}"), &[json!(element)]);
        Ok(plain(&match reading {
            Reading::Value => script("it.value")?,
            Reading::SelectedLabel => script("it.selectedOptions[0]?.label")?,
            Reading::Checked => script("Boolean(it.checked)")?,
            Reading::Editable => script("!it.disabled && !it.readOnly")?,
            Reading::Visible => self.driver.get(&element.path("displayed"))?,
            Reading::Present => true.into(),
            _ => self.driver.text(element)?.into(),
        }))
    }

    fn expect(&mut self, command: &Command, reading: Reading, is_so: bool, manner: Manner) -> Result<()> {
        let (driver, target, value) =
            (self.driver, self.expand(&command.target), self.expand(&command.value));
        let is_state =
            matches!(reading, Reading::Checked | Reading::Editable | Reading::Present | Reading::Visible);
        let stated = milliseconds(&value).filter(|_| is_state && manner == Manner::WaitFor);
        let wait = stated.unwrap_or(self.runner.options.wait);
        let expected = match reading {
            Reading::Title | Reading::Dialog => target.clone(),
            _ if is_state => "true".into(),
            _ => value,
        };
        // A locator that should find nothing cannot be told from a broken one, and is left alone.
        let expects_absence = !is_so && matches!(reading, Reading::Present | Reading::Visible);
        let has_element =
            !expects_absence && !matches!(reading, Reading::Title | Reading::Dialog | Reading::Variable);
        let element = has_element.then(|| self.locate(command, Purpose::Check, wait)).transpose()?;
        let mut actual = String::new();
        // A click may return before its page or dialog has come.
        let waits = manner == Manner::WaitFor || matches!(reading, Reading::Title | Reading::Dialog);
        let holds = self.poll(if waits { wait } else { Duration::ZERO }, || {
            actual = match (reading, &element) {
                (_, Some(element)) => self.read(reading, element)?,
                (Reading::Title, _) => plain(&driver.get("title")?),
                (Reading::Dialog, _) => plain(&driver.get("alert/text")?),
                (Reading::Variable, _) => self.variables.get(&target).map_or("undefined".into(), plain),
                _ => match driver.find(&by(&Locator::selenium(&target))?)? {
                    Some(element) => self.read(reading, &element)?,
                    None => "false".into(),
                },
            };
            Ok((actual == expected) == is_so)
        })?;
        let not = if is_so { "" } else { "anything but " };
        ensure!(holds, Failure(format!("expected {not}{expected:?}, found {actual:?}")));
        Ok(())
    }
}

fn by(locator: &Locator) -> Result<By> {
    let text = locator.text.clone();
    Ok(match locator.kind.as_str() {
        "id" => By::Id(text),
        "name" => By::Name(text),
        "css" => By::Css(text),
        "link" | "linkText" => By::LinkText(text),
        "partialLinkText" => By::PartialLinkText(text),
        "xpath" => By::XPath(text),
        "" if text.starts_with(['/', '(']) => By::XPath(text),
        _ => bail!(
            "\"{locator}\" is no locator; start it with id=, name=, css=, xpath=, linkText= or partialLinkText="
        ),
    })
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn milliseconds(text: &str) -> Option<Duration> {
    text.trim().parse().ok().map(|it| Duration::from_millis(it).min(LONGEST_WAIT))
}
