//! Interaction features: what to do to a screen, where that leads, and what must then be true.

use anyhow::{Result, bail};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{inspection::Inspection, locator::Locator};
use crate::base::document;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    pub name: String,
    /// Done before the first view is taken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setup: Vec<Gesture>,
    pub actions: Vec<Gesture>,
    #[serde(default)]
    pub destination: Destination,
    pub oracle: Oracle,
    /// Done after the second view is taken, to leave the screen as it was.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undo: Vec<Gesture>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gesture {
    /// From portrait to landscape, or back.
    Rotate,
    Kill,
    Restart,
    Pause,
    Resume,
    Back,
    Menu,
    ZoomIn,
    ZoomOut,
    ScrollDown,
    ScrollUp,
    Tap(Locator),
    /// Seconds.
    Wait(u16),
    /// JavaScript on the web, and an extension such as `mobile: shake` in a native app.
    Script(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Destination {
    #[default]
    Same,
    /// The state that this screen was opened from. Its view at that moment is the first view.
    Previous,
}

/// How the second view must relate to the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Oracle {
    Equal,
    Subset,
    Superset,
    Overlap,
}

impl Feature {
    fn is_called(&self, name: &str) -> bool {
        is_same_name(&self.name, name)
    }
}

/// In any letter case, and with `_` or a space for `-`.
pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    plain(one) == plain(other)
}

/// The proper spelling of `name`, which is that of a feature or of an inspection.
pub fn check_name(features: &[Feature], name: &str) -> Result<String> {
    match (position(features, name), Inspection::called(name)) {
        (Ok(index), _) => Ok(features[index].name.clone()),
        (Err(_), Some(inspection)) => Ok(inspection.name().to_owned()),
        (Err(error), None) => {
            let inspections = Inspection::ALL.map(Inspection::name).join(", ");
            bail!("{error}, or from the inspections {inspections}")
        }
    }
}

/// The built-in features and then `own`, which replace built-in ones of the same name.
pub fn library(own: impl IntoIterator<Item = Feature>) -> Vec<Feature> {
    let mut features: Vec<Feature> =
        document::from_yaml(include_str!("features.yml"), "features.yml")
            .expect("the built-in features are valid");
    let mut built_in = Vec::from_iter(0..features.len());
    for feature in own {
        match built_in
            .iter()
            .position(|&index| features[index].is_called(&feature.name))
        {
            Some(place) => features[built_in.remove(place)] = feature,
            None => features.push(feature),
        }
    }
    features
}

/// Where two features differ only in how their words are joined, the one that is spelled like `name`.
pub fn position(features: &[Feature], name: &str) -> Result<usize> {
    let spelled = features
        .iter()
        .position(|feature| feature.name.eq_ignore_ascii_case(name));
    match spelled.or_else(|| features.iter().position(|feature| feature.is_called(name))) {
        Some(index) => Ok(index),
        None => bail!(
            "no feature is called `{name}`; choose from {}",
            features.iter().map(|it| &it.name).join(", ")
        ),
    }
}

/// The features that `names` asks for, in the library's order. No names means all.
pub fn select(library: &[Feature], names: &[String]) -> Result<Vec<Feature>> {
    let chosen: Vec<_> = names
        .iter()
        .map(|name| position(library, name))
        .try_collect()?;
    let wanted = |index: &usize| chosen.is_empty() || chosen.contains(index);
    Ok((0..library.len())
        .filter(wanted)
        .map(|index| library[index].clone())
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_with_like_names_are_both_kept() {
        let rotate = library([]).remove(0);
        let all = library(["a-b", "A_b"].map(|name| Feature {
            name: name.to_owned(),
            ..rotate.clone()
        }));
        let found = ["A-B", "a_b", "a b"].map(|name| &all[position(&all, name).unwrap()].name);
        assert_eq!(found, ["a-b", "A_b", "a-b"]);
    }
}
