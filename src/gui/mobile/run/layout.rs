//! What a web page tells of its layout and its scripts, for the inspections.

use serde::Deserialize;

use super::rect::Rect;
use crate::gui::mobile::secrets::Secrets;

/// How a page fits the screen, as `layout.js` measures it.
#[derive(Default, Deserialize)]
pub(super) struct Layout {
    pub overflow: Option<Overflow>,
    /// The controls that are drawn and enabled, on the screen or off it.
    pub controls: Vec<Control>,
}

#[derive(Deserialize)]
pub(super) struct Overflow {
    /// How much wider than the screen the page is.
    pub pixels: u32,
    /// The element that sticks out furthest.
    pub name: String,
    pub rect: Rect,
}

#[derive(Deserialize)]
pub(super) struct Control {
    pub name: String,
    pub label: String,
    /// Says which control this is, however the page is laid out.
    pub identity: String,
    pub rect: Rect,
    /// Why no finger can get to it, if none can.
    pub obstacle: Option<Obstacle>,
}

#[derive(Deserialize)]
pub(super) struct Obstacle {
    /// Such as "it is covered by #banner".
    pub description: String,
    pub kind: ObstacleKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ObstacleKind {
    /// No design calls for it, as with a button that a fixed bar always covers.
    Fault,
    /// It is also how drawers, carousels and skip links are hidden.
    Doubtful,
    /// A dialog or the like, which the user can close.
    Intended,
}

impl Layout {
    /// Takes the secrets out of all that a report may quote.
    pub fn cleaned(mut self, secrets: &Secrets) -> Self {
        let conceal = |text: &mut String| *text = secrets.conceal(text).into_owned();
        if let Some(overflow) = &mut self.overflow {
            conceal(&mut overflow.name);
        }
        for control in &mut self.controls {
            conceal(&mut control.name);
            conceal(&mut control.label);
            if let Some(obstacle) = &mut control.obstacle {
                conceal(&mut obstacle.description);
            }
        }
        self
    }
}

/// An error that no script caught.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct ScriptError {
    /// The path of the script's address, or of the page's for a script inside it.
    pub file: String,
    pub line: u32,
    /// Such as "Uncaught TypeError: tax is not a function".
    pub message: String,
}

impl ScriptError {
    /// Reads a line of chromedriver's log: `ADDRESS LINE:COLUMN MESSAGE`, where lines count from 0.
    pub fn parse(entry: &str) -> Option<Self> {
        let (place, message) = entry.split_at(entry.find("Uncaught")?);
        let (address, position) = place.trim().split_once(' ').unwrap_or_default();
        let line = position
            .split(':')
            .next()
            .and_then(|line| line.parse::<u32>().ok());
        Some(Self {
            file: url::Url::parse(address).map_or(String::new(), |url| url.path().to_owned()),
            line: line.map_or(0, |line| line + 1),
            message: message.to_owned(),
        })
    }
}
