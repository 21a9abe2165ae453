//! A locator as a test spells it.

use std::fmt;

use super::{
    element::{Element, Role},
    source,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Locator {
    pub dialect: Dialect,
    /// Selenium IDE's prefix, such as `linkText`, or Capybara's selector, such as `button`.
    pub kind: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Selenium,
    Capybara,
}

impl Locator {
    /// Reads the target of a Selenium IDE command.
    pub fn selenium(target: &str) -> Self {
        let (kind, text) = match target.split_once('=') {
            Some(parts) if !target.starts_with(['/', '(']) => parts,
            _ => ("", target),
        };
        Self {
            dialect: Dialect::Selenium,
            kind: kind.into(),
            text: text.into(),
        }
    }

    pub fn with(&self, kind: &str, text: impl Into<String>) -> Self {
        Self {
            dialect: self.dialect,
            kind: kind.into(),
            text: text.into(),
        }
    }

    /// Whether the kind is one of Capybara's that take a caption, id or name, and can find `element`.
    pub fn names(&self, element: &Element) -> Option<bool> {
        let role = element.role();
        let is_link = role == Role::Link && !element.href.is_empty();
        match self.kind.as_str() {
            _ if self.dialect == Dialect::Selenium => None,
            "link" => Some(is_link),
            "button" => Some(role == Role::Button),
            "link_or_button" => Some(is_link || role == Role::Button),
            "field" => Some(role.is_field()),
            "fillable_field" | "datalist_input" => Some(role == Role::TextField),
            "select" => Some(role == Role::Select),
            "checkbox" => Some(role == Role::Checkbox),
            "radio_button" => Some(role == Role::Radio),
            "file_field" => Some(role == Role::FileField),
            _ => None,
        }
    }

    /// Whether the text is a CSS selector.
    pub fn is_css(&self) -> bool {
        self.kind == "css"
    }

    /// Whether the text is an XPath, which Selenium IDE also takes without a prefix.
    pub fn is_xpath(&self) -> bool {
        matches!(self.kind.as_str(), "xpath" | "")
    }

    /// Names the locator in a recording without spelling it, as it may repeat a typed value.
    pub fn key(&self) -> String {
        source::digest(&format!("{}={}", self.kind, self.text))
    }

    /// The characters that stand in the test's source, before quoting.
    pub fn written(&self) -> String {
        match self.dialect {
            Dialect::Selenium if !self.kind.is_empty() => format!("{}={}", self.kind, self.text),
            _ => self.text.clone(),
        }
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.dialect {
            Dialect::Selenium => f.write_str(&self.written()),
            Dialect::Capybara => write!(f, "{} {:?}", self.kind, self.text),
        }
    }
}
