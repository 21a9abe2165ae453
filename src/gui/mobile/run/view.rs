//! What a screen shows at one moment.

use serde::Deserialize;

use super::{picture::Picture, rect::Rect};

pub struct View {
    /// The elements with content, in document order.
    pub(super) elements: Vec<Shown>,
    pub(super) picture: Picture,
    /// Where the picture is not to be compared: carets, focus rings, videos, ignored elements.
    pub(super) blind: Vec<Rect>,
    /// How far a web page is scrolled.
    pub(super) scroll: f64,
    /// The page says that it is still loading.
    pub(super) is_busy: bool,
}

/// An element with content of its own: text, a value or an image.
#[derive(Clone, Debug, Default, Deserialize)]
pub(super) struct Shown {
    /// Its place in the tree. Ids are no use here, as frameworks make them up at each render.
    pub path: String,
    /// What to call it in a report.
    pub name: String,
    pub tag: String,
    /// Its text, value and state.
    pub content: String,
    /// In the picture's pixels.
    pub rect: Rect,
    pub on_screen: bool,
    /// What the user entered here must survive even off the screen.
    pub is_field: bool,
    /// Browsers recolour a link once it is visited.
    pub is_link: bool,
}
