//! What a screen shows at one moment.

use serde::Deserialize;

use super::{picture::Picture, rect::Rect};
use crate::gui::{
    mobile::secrets::{CONCEALED, Secrets},
    webdriver::Result,
};

/// The most characters of an element's content that a report quotes.
const LONGEST_QUOTE: usize = 60;

pub struct View {
    /// The elements with content, in document order.
    pub(super) elements: Vec<Shown>,
    pub(super) picture: Picture,
    /// Where the picture is not to be compared: carets, focus rings, videos, ignored elements.
    pub(super) blind: Vec<Rect>,
    /// Where the on-screen keyboard of a native app is.
    pub(super) keyboard: Option<Rect>,
    pub(super) page: Page,
    /// Where the picture may show a secret.
    private: Vec<Rect>,
}

/// What only a web page tells of itself.
#[derive(Default, Deserialize)]
pub(super) struct Page {
    /// How far it is scrolled.
    pub scroll: f64,
    /// It says that it is still loading.
    pub is_busy: bool,
    /// When it was loaded, which tells one load of a page from another.
    pub loaded_at: f64,
    /// Something was tapped since it was loaded.
    pub was_tapped: bool,
    /// The elements with content that it holds, but does not draw.
    pub hidden: Vec<Shown>,
}

/// What an element is for, where that decides whether it must outlast a reload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    #[default]
    Content,
    /// Part of a flash message, a toast or the like.
    Message,
    /// Part of a dialog, a menu, a tab or a section that opens and closes.
    Popup,
    /// The control that opens and closes one of those.
    Toggle,
    /// A field that browsers never restore: a password or a file.
    Unrestored,
}

impl View {
    pub(super) fn new(elements: Vec<Shown>, picture: Picture, blind: Vec<Rect>) -> Self {
        Self {
            elements,
            picture,
            blind,
            keyboard: None,
            page: Page::default(),
            private: Vec::new(),
        }
    }

    /// Takes the secrets out of the text, notes where they show, and drops the ignored elements.
    pub(super) fn cleaned(mut self, secrets: &Secrets) -> Self {
        for element in &mut self.elements {
            if element.conceal(secrets) {
                self.private.push(element.rect);
            }
        }
        for element in &mut self.page.hidden {
            element.conceal(secrets);
        }
        self.elements.retain(|element| !element.is_ignored);
        self
    }

    /// The picture for a report, with the secrets blacked out.
    pub(super) fn public_picture(&self) -> Result<Picture> {
        self.picture.blacked_out(&self.private)
    }
}

impl Shown {
    fn is_field_like(&self) -> bool {
        self.is_field || self.tag.ends_with("EditText") || self.tag.ends_with("TextField")
    }

    /// Says whether the element showed a secret.
    fn conceal(&mut self, secrets: &Secrets) -> bool {
        if secrets.is_empty() {
            return false;
        }
        self.name = secrets.conceal(&self.name).into_owned();
        if secrets.are_in(&self.content) {
            self.content = secrets.conceal(&self.content).into_owned();
        } else if self.is_field_like() && secrets.include(&self.content) {
            self.content = CONCEALED.to_owned();
        } else {
            return false;
        }
        true
    }
}

/// The beginning of `text`, in quotes.
pub(super) fn quote(text: &str) -> String {
    let beginning: String = text.chars().take(LONGEST_QUOTE).collect();
    let ellipsis = if beginning.len() < text.len() {
        "…"
    } else {
        ""
    };
    format!("\"{beginning}{ellipsis}\"")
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
    /// A field whose value is no longer the one that the page came with.
    pub is_edited: bool,
    /// The model says that no oracle looks at it.
    pub is_ignored: bool,
    pub role: Role,
}
