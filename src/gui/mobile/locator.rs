//! How a model names an element: `STRATEGY=VALUE`.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Locator {
    pub strategy: Strategy,
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Id,
    Css,
    XPath,
    Name,
    /// The element's own visible text, whole.
    Text,
    /// `aria-label` on the web, and the accessibility id in a native app.
    Accessibility,
}

impl Strategy {
    const ALL: [Self; 6] = [
        Self::Id,
        Self::Css,
        Self::XPath,
        Self::Name,
        Self::Text,
        Self::Accessibility,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Css => "css",
            Self::XPath => "xpath",
            Self::Name => "name",
            Self::Text => "text",
            Self::Accessibility => "accessibility",
        }
    }
}

impl TryFrom<String> for Locator {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (name, value) = text.split_once('=').unwrap_or_default();
        match Strategy::ALL
            .into_iter()
            .find(|it| it.name().eq_ignore_ascii_case(name.trim()))
        {
            Some(_) if value.trim().is_empty() => {
                Err(format!("the locator `{text}` has nothing after `=`"))
            }
            Some(strategy) => Ok(Self {
                strategy,
                value: value.trim().to_owned(),
            }),
            None => {
                let prefixes = Strategy::ALL.map(|it| format!("{}=", it.name()));
                Err(format!(
                    "the locator `{text}` must start with one of {}",
                    prefixes.iter().join(", ")
                ))
            }
        }
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.strategy.name(), self.value)
    }
}

impl From<Locator> for String {
    fn from(locator: Locator) -> Self {
        locator.to_string()
    }
}
