//! The commands of a desktop browser: windows, frames, dialogs and the mouse.

use serde_json::{Value, json};

use super::{Driver, Element, Error, Result};

/// One thing that the mouse does.
#[derive(Clone, Copy)]
pub enum Mouse<'a> {
    /// Moves to this offset from the middle of an element.
    MoveTo(&'a Element, i64, i64),
    /// Moves to the window's top left corner.
    MoveAway,
    Press,
    Release,
}

impl Driver {
    pub fn mouse(&self, steps: &[Mouse]) -> Result<()> {
        let action = |step: &Mouse| match *step {
            Mouse::MoveTo(element, x, y) => {
                json!({"type": "pointerMove", "origin": element, "x": x, "y": y})
            }
            Mouse::MoveAway => json!({"type": "pointerMove", "origin": "viewport", "x": 0, "y": 0}),
            Mouse::Press => json!({"type": "pointerDown", "button": 0}),
            Mouse::Release => json!({"type": "pointerUp", "button": 0}),
        };
        let actions: Vec<_> = steps.iter().map(action).collect();
        let body = json!({"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]});
        self.post("actions", body).map(drop)
    }

    /// The handle of every window and tab.
    pub fn windows(&self) -> Result<Vec<String>> {
        serde_json::from_value(self.get("window/handles")?).map_err(Error::unreadable)
    }

    pub fn switch_to_window(&self, handle: &str) -> Result<()> {
        self.post("window", json!({"handle": handle})).map(drop)
    }

    /// Closing the last window ends the session.
    pub fn close_window(&self) -> Result<()> {
        self.command(super::Method::DELETE, "window", None)
            .map(drop)
    }

    /// `frame` is an element, an index, or null for the top.
    pub fn switch_to_frame(&self, frame: Value) -> Result<()> {
        self.post("frame", json!({"id": frame})).map(drop)
    }

    /// Whether an alert, a confirmation or a prompt is open. Any other command would dismiss it.
    pub fn has_dialog(&self) -> Result<bool> {
        match self.get("alert/text") {
            Err(error) if error.is_fatal() => Err(error),
            answer => Ok(answer.is_ok()),
        }
    }

    /// Accepts the open dialog, after typing any `text` into it.
    pub fn accept_dialog(&self, text: Option<&str>) -> Result<()> {
        if let Some(text) = text {
            self.post("alert/text", json!({"text": text}))?;
        }
        self.post("alert/accept", json!({})).map(drop)
    }

    pub fn dismiss_dialog(&self) -> Result<()> {
        self.post("alert/dismiss", json!({})).map(drop)
    }
}
