//! Finds an element, acts on it and reads it, as Selenium IDE's commands do.

use std::fmt;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{
    command::{Gesture, Reading},
    variables::plain,
};
use crate::gui::{
    locators::locator::Locator,
    webdriver::{By, Driver, Element},
};

/// A command found that the page is not as the test expects.
#[derive(Debug)]
pub struct Failure(pub String);

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}

pub fn by(locator: &Locator) -> Result<By> {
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

pub fn perform(driver: &Driver, gesture: Gesture, element: &Element, value: &str) -> Result<()> {
    let script = |body: &str| driver.execute::<Value>(body, &[json!(element), json!(value)]);
    let (down, up) = (
        json!({"type": "pointerDown", "button": 0}),
        json!({"type": "pointerUp", "button": 0}),
    );
    let pointer = |steps: &[&Value]| {
        script("arguments[0].scrollIntoView({block: 'nearest', behavior: 'instant'})")?;
        let arrive = json!({"type": "pointerMove", "origin": element, "x": 0, "y": 0});
        let steps = [&[&arrive], steps].concat();
        driver
            .post(
                "actions",
                json!({"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]}),
            )
            .map(drop)
    };
    match gesture {
        Gesture::Click => driver.click(element)?,
        Gesture::DoubleClick => pointer(&[&down, &up, &down, &up])?,
        Gesture::MouseOver => pointer(&[])?,
        Gesture::MouseOut => {
            pointer(&[&json!({"type": "pointerMove", "origin": "viewport", "x": 0, "y": 0})])?
        }
        Gesture::MouseDown => pointer(&[&down])?,
        Gesture::MouseUp => pointer(&[&up])?,
        Gesture::Type => driver
            .clear(element)
            .and_then(|()| driver.send_keys(element, value))?,
        Gesture::SendKeys => driver.send_keys(element, value)?,
        Gesture::EditContent => _ = script("arguments[0].innerHTML = arguments[1]")?,
        Gesture::Submit => _ = script("arguments[0].closest('form').requestSubmit()")?,
        Gesture::Check(wanted) => {
            if driver.get(&element.path("selected"))? != wanted {
                driver.click(element)?;
            }
        }
        Gesture::Select => select(driver, element, value)?,
    }
    Ok(())
}

/// `option` is a label, or starts with `label=`, `value=`, `id=` or `index=`.
fn select(driver: &Driver, list: &Element, option: &str) -> Result<()> {
    let prefixed = option
        .split_once('=')
        .filter(|(by, _)| ["label", "value", "id", "index"].contains(by));
    let (by, wanted) = prefixed.unwrap_or(("label", option));
    let script =
        "return [...arguments[0].options].find(it => String(it[arguments[1]]) === arguments[2])";
    let found: Option<Element> =
        driver.execute(script, &[json!(list), json!(by), json!(wanted)])?;
    Ok(driver.click(&found.ok_or_else(|| Failure(format!("there is no option {option}")))?)?)
}

pub fn read(driver: &Driver, reading: Reading, element: &Element) -> Result<String> {
    let script = |body| {
        driver.execute(
            &format!("const it = arguments[0]; return {body}"),
            &[json!(element)],
        )
    };
    Ok(plain(&match reading {
        Reading::Value => script("it.value")?,
        Reading::SelectedLabel => script("it.selectedOptions[0]?.label")?,
        Reading::Checked => script("Boolean(it.checked)")?,
        Reading::Editable => script("!it.disabled && !it.readOnly")?,
        Reading::Visible => driver.get(&element.path("displayed"))?,
        Reading::Present => true.into(),
        _ => driver.text(element)?.into(),
    }))
}
