//! What changes in a state without any action, such as a clock, and so proves nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    rect::Rect,
    view::{Shown, View},
};
use crate::gui::webdriver::Result;

/// Pixels that change outside any element are masked in squares of this side.
const CELL: u32 = 16;
/// Shadows, focus rings and glyphs spill over an element's box by up to this much.
const MARGIN: f64 = 6.0;

#[derive(Clone, Default)]
pub(super) struct Mask {
    /// The paths of elements whose content or pixels change. They must still be there.
    changing: FxHashSet<String>,
    /// The paths of elements that come and go.
    fleeting: FxHashSet<String>,
    cells: FxHashSet<(u32, u32)>,
}

impl Mask {
    pub fn is_empty(&self) -> bool {
        self.changing.is_empty() && self.fleeting.is_empty() && self.cells.is_empty()
    }

    /// Adds what differs between two views of an idle screen.
    pub fn learn(&mut self, first: &View, second: &View) -> Result<()> {
        let mut earlier: FxHashMap<_, _> = first.elements.iter().map(|it| (&it.path, it)).collect();
        for element in &second.elements {
            match earlier.remove(&element.path) {
                Some(it) if it.on_screen != element.on_screen => {
                    self.fleeting.insert(element.path.clone())
                }
                Some(it) if it.content == element.content && it.rect == element.rect => continue,
                Some(_) => self.changing.insert(element.path.clone()),
                None => self.fleeting.insert(element.path.clone()),
            };
        }
        self.fleeting.extend(earlier.into_keys().cloned());

        let changes = first
            .picture
            .changes(&second.picture, &self.rects([first, second]))?;
        let cells: FxHashMap<_, _> = changes
            .into_iter()
            .map(|(x, y)| ((x / CELL, y / CELL), (x, y)))
            .collect();
        for (cell, (x, y)) in cells {
            // A canvas that draws here now may draw anywhere in its box later.
            let around = second
                .elements
                .iter()
                .filter(|it| it.rect.contains((x.into(), y.into())));
            let owner = around.min_by(|a, b| a.rect.area().total_cmp(&b.rect.area()));
            match owner.filter(|it| it.content.is_empty()) {
                Some(element) => self.changing.insert(element.path.clone()),
                None => self.cells.insert(cell),
            };
        }
        Ok(())
    }

    /// What an oracle compares of `element`, or `None` if it need not even be there.
    pub fn identity<'a>(&self, element: &'a Shown) -> Option<(&'a str, &'a str)> {
        let content = if self.changing.contains(&element.path) {
            ""
        } else {
            &*element.content
        };
        (!self.fleeting.contains(&element.path)).then_some((&element.tag, content))
    }

    pub fn covers(&self, element: &Shown) -> bool {
        self.changing.contains(&element.path) || self.fleeting.contains(&element.path)
    }

    /// Where the pictures of these views are not to be compared.
    pub fn rects(&self, views: [&View; 2]) -> Vec<Rect> {
        let side = f64::from(CELL);
        let cell = |&(x, y): &(u32, u32)| {
            Rect {
                x: x.into(),
                y: y.into(),
                width: 1.0,
                height: 1.0,
            }
            .scaled(side)
        };
        let elements = views
            .iter()
            .flat_map(|view| &view.elements)
            .filter(|it| self.covers(it))
            .map(|it| it.rect);
        let blind = views.iter().flat_map(|view| view.blind.iter().copied());
        elements
            .chain(blind)
            .chain(self.cells.iter().map(cell))
            .map(|rect| rect.grown(MARGIN))
            .collect()
    }
}
