//! A report as plain text.

use indexmap::IndexMap;
use itertools::Itertools;

use super::checks::{Check, Report};
use crate::gui::mobile::run::Status;

impl Report<'_> {
    /// The failures in full, then what did not run, then the counts.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for check in self
            .checks
            .iter()
            .filter(|check| matches!(check.status, Status::Failed | Status::Flaky))
        {
            let Check {
                title, test, step, ..
            } = check;
            text += &format!(
                "{} {title} (test {test}, step {step})\n",
                check.status.name().to_uppercase()
            );
            text.extend(
                check
                    .reasons
                    .iter()
                    .map(|reason| format!("  {}\n", reason.replace('\n', "\n  "))),
            );
            let lead = if check.status == Status::Failed {
                "to reproduce"
            } else {
                "seen once, after"
            };
            text += &format!("  {lead}: {}\n\n", check.reproduction.join(", "));
        }
        for check in self
            .checks
            .iter()
            .filter(|check| check.status == Status::Known)
        {
            text += &format!("known failure: {}\n", check.title);
        }
        text.extend(
            self.advice_on_mended()
                .into_iter()
                .map(|advice| advice + "\n"),
        );
        let mut undone = IndexMap::<_, Vec<_>>::new();
        for check in &self.checks {
            if matches!(check.status, Status::Skipped | Status::NotRun) {
                undone
                    .entry((check.status, check.reasons))
                    .or_default()
                    .push(check.label);
            }
        }
        for ((status, reasons), labels) in undone {
            let (count, labels) = (labels.len(), labels.iter().unique().join(", "));
            text += &format!(
                "{count} {} ({labels}): {}\n",
                status.name(),
                reasons.join("; ")
            );
        }
        format!("{text}{}", self.summary)
    }
}
