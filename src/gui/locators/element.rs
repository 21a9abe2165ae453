//! The properties of one element of a page, as `page.js` reads them and recordings store them.

use serde::{Deserialize, Serialize};

/// Stands where a page showed something that the test had typed.
pub const HIDDEN_VALUE: char = '▒';

/// A property that an element lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Element {
    pub tag: String,
    /// Absolute, with a position at every step.
    pub xpath: String,
    pub id: String,
    pub name: String,
    pub class: String,
    /// The name and value of an attribute such as `data-testid`.
    pub test_id: Option<(String, String)>,
    #[serde(rename = "type")]
    pub input_type: String,
    /// Of a button, checkbox, radio button or option. Never what a user typed.
    pub value: String,
    pub text: String,
    /// The text as XPath sees it, where that differs.
    pub source_text: Option<String>,
    /// A link's text as it is drawn, where that differs.
    pub drawn_text: Option<String>,
    /// The text of a field's `<label>`.
    pub label: String,
    pub placeholder: String,
    /// `aria-label`, or else `title`.
    pub title: String,
    pub alt: String,
    pub src: String,
    /// A link's target, or where a form's only submit button sends it.
    pub href: String,
    pub target: String,
    pub onclick: String,
    pub size: String,
    pub neighbor_text: String,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub hidden: bool,
    pub editable: bool,
    /// A small grey picture, in hexadecimal digits.
    pub thumbnail: String,
}

/// What an element is to a user, whichever tag it is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Link,
    Button,
    TextField,
    Select,
    Checkbox,
    Radio,
    FileField,
    Heading,
    Other,
}

impl Role {
    pub fn is_field(self) -> bool {
        matches!(
            self,
            Self::TextField | Self::Select | Self::Checkbox | Self::Radio | Self::FileField
        )
    }

    pub fn is_control(self) -> bool {
        !matches!(self, Self::Heading | Self::Other)
    }
}

impl Element {
    pub fn role(&self) -> Role {
        match (self.tag.as_str(), self.input_type.as_str()) {
            ("a", _) => Role::Link,
            ("button", _) | ("input", "submit" | "button" | "reset" | "image") => Role::Button,
            ("input", "checkbox") => Role::Checkbox,
            ("input", "radio") => Role::Radio,
            ("input", "file") => Role::FileField,
            ("input" | "textarea", _) => Role::TextField,
            ("select", _) => Role::Select,
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", _) => Role::Heading,
            _ if self.editable => Role::TextField,
            _ => Role::Other,
        }
    }

    pub fn is_option(&self) -> bool {
        self.tag == "option"
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.class.split_ascii_whitespace()
    }

    pub fn has_class(&self, name: &str) -> bool {
        self.classes().any(|class| class == name)
    }

    /// The value of its test id, if it has one.
    pub fn test_id_value(&self) -> &str {
        self.test_id.as_ref().map_or("", |(_, value)| value)
    }

    /// The words by which a user knows the element.
    pub fn caption(&self) -> &str {
        let captions = [
            &self.label,
            &self.text,
            &self.value,
            &self.placeholder,
            &self.title,
            &self.alt,
        ];
        captions
            .into_iter()
            .find(|caption| !caption.is_empty())
            .map_or("", String::as_str)
    }

    /// What sets the element apart, other than its place and shape.
    pub fn identity(&self) -> [&str; 5] {
        [
            self.caption(),
            &self.id,
            &self.name,
            &self.href,
            &self.neighbor_text,
        ]
    }

    /// Whether both are links to one page, as in a menu and in the breadcrumbs.
    pub fn leads_to_same_page(&self, other: &Self) -> bool {
        let leads_nowhere =
            ["", "#"].contains(&&*self.href) || self.href.starts_with("javascript:");
        self.tag == "a" && other.tag == "a" && !leads_nowhere && self.href == other.href
    }

    pub fn contains(&self, other: &Self) -> bool {
        other
            .xpath
            .strip_prefix(&self.xpath)
            .is_some_and(|rest| rest.starts_with('/'))
    }

    /// Whether one of the two is the other, or holds it.
    pub fn is_nested_with(&self, other: &Self) -> bool {
        self.xpath == other.xpath || self.contains(other) || other.contains(self)
    }

    /// The steps of the XPath, each as its tag and position.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        let steps = self.xpath.split('/').filter(|step| !step.is_empty());
        steps.map(|step| {
            step.trim_end_matches(']')
                .split_once('[')
                .unwrap_or((step, "1"))
        })
    }

    /// A few words for a message, such as `button#save "Save"`.
    pub fn describe(&self) -> String {
        let id = if self.id.is_empty() {
            String::new()
        } else {
            format!("#{}", self.id)
        };
        match self.caption().chars().take(40).collect::<String>() {
            caption if caption.is_empty() => format!("{}{id}", self.tag),
            caption => format!("{}{id} \"{caption}\"", self.tag),
        }
    }
}
