//! The parts of a model, as a saved suite also stores them.

use anyhow::anyhow;
use serde::{Deserialize, Serialize};

use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    gui::mobile::{feature::Feature, locator::Locator},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    pub start: String,
    pub states: Vec<State>,
    pub actions: Vec<Action>,
    /// The features to try.
    pub features: Vec<Feature>,
    /// Elements that no oracle looks at.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<Locator>,
    #[serde(skip)]
    pub path: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// In YAML, this is the state's key.
    #[serde(default)]
    pub name: String,
    /// States with the same screen are one entry of the back stack. By default, the state's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
    /// An element that is there once the state is reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shows: Option<Locator>,
    /// Features not to try here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exempt: Vec<String>,
    #[serde(skip)]
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub name: String,
    pub from: String,
    /// By default, `from`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// Fields to type in first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fill: Vec<Field>,
    /// The element to tap, or to type `text` in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locator: Option<Locator>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Whether Back undoes this action, where the model's shape suggests otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub back: Option<bool>,
    /// The app moves on by itself, and the test only waits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub automatic: bool,
    #[serde(skip_serializing)]
    pub guard: Option<String>,
    #[serde(skip)]
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub locator: Locator,
    pub text: String,
}

impl Action {
    pub fn target(&self) -> &str {
        self.to.as_deref().unwrap_or(&self.from)
    }

    /// Each element to act on, with the text to type in it, or none for a tap.
    pub fn inputs(&self) -> impl Iterator<Item = (&Locator, Option<&str>)> {
        let fields = self
            .fill
            .iter()
            .map(|field| (&field.locator, Some(field.text.as_str())));
        fields.chain(
            self.locator
                .iter()
                .map(|locator| (locator, self.text.as_deref())),
        )
    }
}

impl Model {
    pub fn diagnostic(
        &self,
        kind: DiagnosticKind,
        line: Option<u32>,
        message: String,
    ) -> Diagnostic {
        Diagnostic {
            line,
            ..Diagnostic::new(kind, message).in_file(&self.path)
        }
    }

    pub fn error(&self, line: Option<u32>, message: String) -> anyhow::Error {
        anyhow!("{}", self.diagnostic(DiagnosticKind::Syntax, line, message))
    }
}
