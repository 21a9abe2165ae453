//! The single things that an action does to the app.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::gui::mobile::locator::Locator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input<'a> {
    Tap(&'a Locator),
    Type(&'a Locator, &'a str),
    /// Types the value of the environment variable with this name.
    TypeSecret(&'a Locator, &'a str),
    /// Chooses the option with this label.
    Select(&'a Locator, &'a str),
    /// Across an element, or without one, across the screen.
    Swipe(Option<&'a Locator>, Direction),
    /// Opens an address.
    Open(&'a str),
}

/// The way in which the finger moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl<'a> Input<'a> {
    pub fn locator(self) -> Option<&'a Locator> {
        match self {
            Self::Tap(locator)
            | Self::Type(locator, _)
            | Self::TypeSecret(locator, _)
            | Self::Select(locator, _) => Some(locator),
            Self::Swipe(locator, _) => locator,
            Self::Open(_) => None,
        }
    }

    /// What the keys `text`, `env` and `select` of a model ask for. With none of them, it is a tap.
    pub(super) fn on_element(locator: &'a Locator, entry: [&'a Option<String>; 3]) -> Self {
        match entry {
            [Some(text), _, _] => Self::Type(locator, text),
            [_, Some(variable), _] => Self::TypeSecret(locator, variable),
            [_, _, Some(option)] => Self::Select(locator, option),
            [None, None, None] => Self::Tap(locator),
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Left => "left",
            Self::Right => "right",
            Self::Up => "up",
            Self::Down => "down",
        })
    }
}
