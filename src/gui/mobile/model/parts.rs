//! The parts of a model, as a saved suite also stores them.

use anyhow::anyhow;
use serde::{Deserialize, Serialize};

use super::{Direction, Input};
use crate::{
    base::diagnostic::{Diagnostic, DiagnosticKind},
    gui::mobile::{feature::Feature, inspection::Inspection, locator::Locator},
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub known_failures: Vec<KnownFailure>,
    #[serde(skip)]
    pub path: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// In YAML, this is the state's key.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// States with the same screen are one entry of the back stack. By default, the state's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
    /// An element that is there once the state is reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shows: Option<Locator>,
    /// Features not to try here, and inspections not to make.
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
    /// Fields to fill in first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fill: Vec<Field>,
    /// The element to act on. It is tapped, unless one of the next four keys says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locator: Option<Locator>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The environment variable whose value is typed. Only this name is ever stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env: Option<String>,
    /// The label of the option to choose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub select: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swipe: Option<Direction>,
    /// An address to open, in place of acting on an element.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open: Option<String>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub select: Option<String>,
}

/// A failure that the team knows of, and that therefore does not fail a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFailure {
    /// The name of a feature or an inspection.
    pub check: String,
    /// By default, every state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// Only the reasons that hold this text are known. By default, all are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// For the reader, such as a ticket's number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl State {
    pub fn is_inspected_for(&self, inspection: Inspection) -> bool {
        !self.exempt.iter().any(|name| name == inspection.name())
    }
}

impl Field {
    pub fn input(&self) -> Input<'_> {
        Input::on_element(&self.locator, [&self.text, &self.env, &self.select])
    }
}

impl KnownFailure {
    pub fn is_about(&self, check: &str, state: &str) -> bool {
        self.check == check && self.state.as_ref().is_none_or(|name| name == state)
    }
}

impl Action {
    pub fn target(&self) -> &str {
        self.to.as_deref().unwrap_or(&self.from)
    }

    /// What the action does, in order.
    pub fn inputs(&self) -> impl Iterator<Item = Input<'_>> {
        let last = match (&self.open, self.swipe, &self.locator) {
            (Some(address), _, _) => Some(Input::Open(address)),
            (_, Some(direction), locator) => Some(Input::Swipe(locator.as_ref(), direction)),
            (_, _, Some(locator)) => Some(Input::on_element(
                locator,
                [&self.text, &self.env, &self.select],
            )),
            (None, None, None) => None,
        };
        self.fill.iter().map(Field::input).chain(last)
    }

    /// The environment variables whose values the action types.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.inputs().filter_map(|input| match input {
            Input::TypeSecret(_, name) => Some(name),
            _ => None,
        })
    }
}

impl Model {
    pub fn exempt_everywhere(&mut self, inspections: &[Inspection]) {
        for state in &mut self.states {
            state.exempt.extend(
                inspections
                    .iter()
                    .map(|inspection| inspection.name().to_owned()),
            );
        }
    }

    /// Whether each of the `reasons` for which `check` failed on `state` is known.
    pub fn knows_failure(&self, check: &str, state: &str, reasons: &[String]) -> bool {
        reasons.iter().all(|reason| {
            self.known_failures.iter().any(|known| {
                let has_text = known
                    .reason
                    .as_ref()
                    .is_none_or(|text| reason.contains(text));
                known.is_about(check, state) && has_text
            })
        })
    }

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
