//! Moves a finger over a touch screen.

use serde_json::{Value, json};

use super::rect::Rect;
use crate::gui::{
    mobile::model::Direction,
    webdriver::{Driver, Result},
};

/// In milliseconds: how long a drag moves, how long it then rests, and how long a swipe moves.
const DRAG: u32 = 600;
const REST: u32 = 300;
const SWIPE: u32 = 200;
/// A swipe starts and ends this share of its area from the middle. The edges are the system's.
const SWIPE_REACH: f64 = 0.3;

/// Drags from one point to another, and stops before lifting, so that nothing is flung.
pub(super) fn drag(driver: &Driver, [from, to]: [(f64, f64); 2]) -> Result<Value> {
    touch(
        driver,
        from,
        vec![
            movement(to, DRAG),
            json!({"type": "pause", "duration": REST}),
        ],
    )
}

pub(super) fn swipe(driver: &Driver, area: Rect, direction: Direction) -> Result<Value> {
    let (across, down) = match direction {
        Direction::Left => (-area.width, 0.0),
        Direction::Right => (area.width, 0.0),
        Direction::Up => (0.0, -area.height),
        Direction::Down => (0.0, area.height),
    };
    let (x, y) = area.centre();
    let point = |share: f64| (x + across * share, y + down * share);
    // Chromium reports only the end of each movement, and pages want to see a finger under way.
    let movements = [0.0, SWIPE_REACH].map(|share| movement(point(share), SWIPE / 2));
    touch(driver, point(-SWIPE_REACH), movements.into())
}

fn touch(driver: &Driver, start: (f64, f64), movements: Vec<Value>) -> Result<Value> {
    let button = |kind| json!({"type": kind, "button": 0});
    let actions = [
        vec![movement(start, 0), button("pointerDown")],
        movements,
        vec![button("pointerUp")],
    ];
    let finger = json!({
        "type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}, "actions": actions.concat(),
    });
    driver.post("actions", json!({"actions": [finger]}))
}

fn movement((x, y): (f64, f64), milliseconds: u32) -> Value {
    json!({"type": "pointerMove", "x": x as u32, "y": y as u32, "duration": milliseconds})
}
