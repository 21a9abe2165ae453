//! Acts on an element and reads it, as Selenium IDE's commands do.

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    Failure,
    command::{Gesture, Reading},
    project::Edition,
    variables::plain,
};
use crate::gui::webdriver::{Driver, Element, Mouse};

const SCRIPT: &str = include_str!("commands.js");

/// A drag starts only once the mouse has moved this many pixels with its button down.
const DRAG_START: i64 = 6;

/// An element of the page that a browser shows.
#[derive(Clone, Copy)]
pub struct Handle<'a> {
    pub driver: &'a Driver,
    pub element: &'a Element,
    pub edition: Edition,
}

impl Handle<'_> {
    /// Calls a function of `commands.js` with the element and these further arguments.
    fn call<T: DeserializeOwned>(self, function: &str, arguments: &[Value]) -> Result<T> {
        let script = format!("{SCRIPT}\nreturn taiti.{function}(...arguments);");
        Ok(self
            .driver
            .execute(&script, &[&[json!(self.element)], arguments].concat())?)
    }

    pub fn perform(self, gesture: Gesture, value: &str) -> Result<()> {
        use Mouse::{MoveAway, Press, Release};
        let Self {
            driver, element, ..
        } = self;
        match gesture {
            Gesture::Click => driver.click(element)?,
            Gesture::ClickAt => self.point(value, &[Press, Release])?,
            Gesture::DoubleClick => self.point(value, &[Press, Release, Press, Release])?,
            Gesture::MouseMove => self.point(value, &[])?,
            Gesture::MouseOut => self.point(value, &[MoveAway])?,
            Gesture::MouseDown => self.point(value, &[Press])?,
            Gesture::MouseUp => self.point(value, &[Release])?,
            Gesture::Type => {
                if !self.call::<bool>("setValue", &[value.into()])? {
                    driver.clear(element)?;
                    driver.send_keys(element, value)?;
                }
            }
            Gesture::SendKeys => driver.send_keys(element, value)?,
            Gesture::EditContent => self.call("editContent", &[value.into()])?,
            Gesture::Submit => self.call("submit", &[])?,
            Gesture::Check(is_wanted) => self.set_selected(is_wanted)?,
        }
        Ok(())
    }

    /// Clicks a checkbox or an option, unless it is as wanted already.
    pub fn set_selected(self, is_wanted: bool) -> Result<()> {
        if self.driver.get(&self.element.path("selected"))? != is_wanted {
            self.driver.click(self.element)?;
        }
        Ok(())
    }

    /// Moves the mouse to `offset`, such as `10,20`, or else to the middle, and then takes `steps`.
    fn point(self, offset: &str, steps: &[Mouse]) -> Result<()> {
        let (middle_x, middle_y): (i64, i64) = self.call("reveal", &[])?;
        let coordinate = |text: &str| Some(text.trim().parse::<f32>().ok()?.round() as i32);
        let offset = offset
            .split_once(',')
            .and_then(|(x, y)| coordinate(x).zip(coordinate(y)));
        let (x, y) = match (offset, self.edition) {
            (None, _) => (0, 0),
            (Some((x, y)), Edition::Three) => (i64::from(x) - middle_x, i64::from(y) - middle_y),
            (Some((x, y)), Edition::Four) => (x.into(), y.into()),
        };
        Ok(self
            .driver
            .mouse(&[&[Mouse::MoveTo(self.element, x, y)], steps].concat())?)
    }

    pub fn drag_to(self, target: &Element) -> Result<()> {
        if self.call("dragNatively", &[json!(target)])? {
            return Ok(());
        }
        self.point(
            "",
            &[Mouse::Press, Mouse::MoveTo(self.element, DRAG_START, 0)],
        )?;
        let target = Handle {
            element: target,
            ..self
        };
        target.point("", &[Mouse::MoveTo(target.element, 1, 0), Mouse::Release])
    }

    /// The option of this list that has `wanted` as its `label`, `value`, `id` or `index`.
    pub fn option(self, property: &str, wanted: &str) -> Result<Option<Element>> {
        let wanted = match (wanted.parse::<u32>(), self.edition) {
            (Ok(position @ 1..), Edition::Four) if property == "index" => {
                (position - 1).to_string()
            }
            _ => wanted.into(),
        };
        self.call("option", &[property.into(), wanted.into()])
    }

    pub fn attribute(self, name: &str) -> Result<Value> {
        match self.call("attribute", &[name.into()])? {
            Value::Null => Err(Failure(format!("the element has no attribute {name}")).into()),
            value => Ok(value),
        }
    }

    pub fn read(self, reading: Reading) -> Result<String> {
        let Self {
            driver, element, ..
        } = self;
        Ok(plain(&match reading {
            Reading::Value => self.attribute("value")?,
            Reading::SelectedLabel => self.call("selectedLabel", &[])?,
            Reading::Checked => driver.get(&element.path("selected"))?,
            Reading::Editable => self.call("isEditable", &[])?,
            Reading::Visible => driver.get(&element.path("displayed"))?,
            Reading::Present => true.into(),
            _ => driver.text(element)?.into(),
        }))
    }
}
