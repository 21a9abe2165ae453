//! What went wrong in a step, with the views that show it.

use super::{device::Sighting, oracle::Breach, outcome::Pictures, view::View};
use crate::gui::webdriver::Result;

pub(super) enum Failure {
    /// The step could not be done, for these reasons. The view is of the screen then, if any.
    Refused(Vec<String>, Option<View>),
    /// The view after a feature breaks its oracle, which the mere passing of time may explain.
    Breached {
        before: Sighting,
        after: Sighting,
        breach: Breach,
    },
    /// An inspection failed on `view`.
    Inspected {
        before: Option<Sighting>,
        view: Sighting,
        breach: Breach,
    },
}

impl Failure {
    /// Joins all that a feature brought to light: in the turned view, in the last one, and in scripts.
    pub fn of_feature(
        before: Sighting,
        turned: Option<(Sighting, Breach)>,
        (after, last_breach): (Sighting, Breach),
        script_errors: Vec<String>,
    ) -> Option<Self> {
        let (view, mut breach) = match turned {
            Some((view, mut breach)) => {
                breach.reasons.extend(last_breach.reasons);
                (view, breach)
            }
            None if !script_errors.is_empty() => (after, last_breach),
            None if last_breach.is_empty() => return None,
            None => {
                return Some(Self::Breached {
                    before,
                    after,
                    breach: last_breach,
                });
            }
        };
        breach.reasons.extend(script_errors);
        Some(Self::Inspected {
            before: Some(before),
            view,
            breach,
        })
    }

    pub fn reasons(&self) -> Vec<String> {
        match self {
            Self::Refused(reasons, _) => reasons.clone(),
            Self::Breached { breach, .. } | Self::Inspected { breach, .. } => {
                breach.reasons.clone()
            }
        }
    }

    pub fn pictures(&self) -> Result<Option<Pictures>> {
        let (before, after, breach) = match self {
            Self::Refused(_, None) => return Ok(None),
            Self::Refused(_, Some(view)) => (None, view, None),
            Self::Breached {
                before,
                after,
                breach,
            } => (Some(before), &*after.view, Some(breach)),
            Self::Inspected {
                before,
                view,
                breach,
            } => (before.as_ref(), &*view.view, Some(breach)),
        };
        let png = |view: &View| view.public_picture().map(|picture| picture.png);
        Ok(Some(Pictures {
            before: before.map(|before| png(&before.view)).transpose()?,
            after: png(after)?,
            difference: breach.map(|breach| breach.picture(after)).transpose()?,
        }))
    }
}
