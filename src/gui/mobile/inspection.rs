//! Inspections: what must hold of a screen by itself, with no earlier view to compare it with.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inspection {
    /// No script throws an error that nothing catches.
    ScriptErrors,
    /// The page is no wider than the screen.
    Overflow,
    /// Each control can be scrolled to and tapped.
    Reach,
    /// The screen keeps its content when the phone is turned.
    Blank,
}

impl Inspection {
    pub const ALL: [Self; 4] = [Self::ScriptErrors, Self::Overflow, Self::Reach, Self::Blank];

    pub fn name(self) -> &'static str {
        match self {
            Self::ScriptErrors => "script-errors",
            Self::Overflow => "overflow",
            Self::Reach => "reach",
            Self::Blank => "blank",
        }
    }

    /// In any letter case, and with `_` or a space for `-`.
    pub fn called(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|inspection| super::feature::is_same_name(inspection.name(), name))
    }
}
