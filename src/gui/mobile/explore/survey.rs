//! What a crawl reads of a page: how it is built, and what can be done on it.

use std::collections::BTreeSet;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::address::Address;
use crate::gui::{
    mobile::{
        locator::Locator,
        model::{Action, Field},
        run::Device,
    },
    webdriver::{Element, Result, Url},
};

/// A page as `survey.js` reads it.
#[derive(Clone, Deserialize)]
pub(super) struct Survey {
    pub href: String,
    /// When it was loaded, which tells one load of a page from another.
    pub loaded_at: f64,
    pub is_busy: bool,
    pub title: String,
    pub heading: String,
    /// A hash of all its text.
    pub text_hash: i32,
    /// The kinds of element that it draws, each with the kind of its parent.
    pub skeleton: BTreeSet<String>,
    /// The names of its fields and the headings of its tables' columns.
    pub vocabulary: BTreeSet<String>,
    /// Elements by which it could be recognised, the best first.
    pub landmarks: Vec<Locator>,
    pub controls: Vec<Control>,
    pub login_form: Option<LoginForm>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Link,
    /// A link that is not drawn, as in a phone's closed menu. It is opened by its address.
    HiddenLink,
    Button,
    Form,
}

#[derive(Clone, Deserialize)]
pub(super) struct Control {
    /// Its number in the page's own list of what was surveyed.
    index: usize,
    pub kind: Kind,
    /// Where a link or a form leads.
    href: Option<String>,
    pub label: String,
    /// Its classes, title, icon and the like, which may tell what it does.
    pub hints: String,
    /// Its place in the page, which all the rows of a list share.
    pub place: String,
    /// How many rows the list has that it is in. Outside a list, none.
    pub rows: usize,
    pub is_in_navigation: bool,
    /// It opens a new window or downloads a file.
    pub opens_elsewhere: bool,
    /// It asks for confirmation, or sends a request that is meant to change something.
    pub is_marked_unsafe: bool,
    /// For a form, made-up entries for its empty fields.
    fill: Vec<Field>,
    /// For a form without a button, what to type before Enter.
    text: Option<String>,
}

#[derive(Clone, Deserialize)]
pub(super) struct LoginForm {
    pub user: Option<Locator>,
    pub password: Locator,
    /// The index of its button in the page's own list.
    pub button: usize,
}

/// Locators that find one control now.
pub(super) struct Locators {
    pub exact: Locator,
    /// One that does not depend on which record the control is about.
    pub general: Option<Locator>,
}

/// What a link's address answers, when it is only fetched.
#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Answer {
    Page,
    /// A download, or a redirect to another origin.
    Elsewhere,
}

impl Survey {
    pub fn read(device: &Device) -> Result<Self> {
        call(device, "survey", Value::Null)
    }

    pub fn url(&self) -> Url {
        Url::parse(&self.href).expect("a browser's own address is valid")
    }

    pub fn address(&self) -> Address {
        Address::of(&self.url())
    }

    /// Whether nothing but text differs from an earlier look.
    pub fn is_built_as(&self, earlier: &Self) -> bool {
        (&self.href, self.loaded_at, &self.skeleton)
            == (&earlier.href, earlier.loaded_at, &earlier.skeleton)
    }
}

impl Control {
    pub fn url(&self) -> Option<Url> {
        Url::parse(self.href.as_deref()?).ok()
    }

    pub fn is_link(&self) -> bool {
        matches!(self.kind, Kind::Link | Kind::HiddenLink)
    }

    /// What tells this control from the page's others, whatever data the page shows.
    pub fn signature(&self) -> String {
        let label = self.label.replace(|letter: char| letter.is_numeric(), "");
        // The label of a row's link is the row's data.
        let is_data = self.rows > 0 && self.is_link() && !self.is_in_navigation;
        format!("{} {}", self.place, if is_data { "" } else { &label })
    }

    /// The action that uses this control, without its name or its states.
    pub fn action(&self, locator: Locator) -> Action {
        Action {
            fill: self.fill.clone(),
            locator: Some(locator),
            text: self.text.clone(),
            ..Action::default()
        }
    }

    pub fn locators(&self, device: &Device) -> Result<Option<Locators>> {
        locators(device, self.index)
    }

    /// Fetches a link's address without following it to another origin.
    pub fn answer(&self, device: &Device) -> Result<Answer> {
        call(device, "answerOf", json!(self.href))
    }
}

/// The best locators that lead a run to the surveyed element with this index, and to no other.
pub(super) fn locators(device: &Device, index: usize) -> Result<Option<Locators>> {
    #[derive(Deserialize)]
    struct Candidates {
        element: Element,
        exact: Vec<Locator>,
        general: Vec<Locator>,
    }
    let Candidates {
        element,
        exact,
        general,
    } = call(device, "candidatesFor", json!(index))?;
    let first_that_works = |candidates: Vec<Locator>| {
        for locator in candidates {
            // A model is shared, and a page may have put a secret in a label or an address.
            if !device.secrets().are_in(&locator.value)
                && device.first_shown(&locator)?.as_ref() == Some(&element)
            {
                return Ok(Some(locator));
            }
        }
        Result::Ok(None)
    };
    let general = first_that_works(general)?;
    Ok(first_that_works(exact)?.map(|exact| Locators { exact, general }))
}

fn call<T: DeserializeOwned>(device: &Device, function: &str, argument: Value) -> Result<T> {
    let web = device.web().expect("only a web app is explored");
    web.call_in(include_str!("survey.js"), function, argument)
}
