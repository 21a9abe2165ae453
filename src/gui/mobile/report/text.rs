//! A report as plain text.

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
            .filter(|it| matches!(it.status, Status::Failed | Status::Flaky))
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
        let undone = self
            .checks
            .iter()
            .filter(|it| matches!(it.status, Status::Skipped | Status::NotRun));
        let groups = undone
            .clone()
            .into_group_map_by(|it| (it.status, it.reasons));
        for key in undone.map(|it| (it.status, it.reasons)).unique() {
            let labels = groups[&key].iter().map(|it| it.label).unique().join(", ");
            text += &format!(
                "{} {} ({labels}): {}\n",
                groups[&key].len(),
                key.0.name(),
                key.1.join("; ")
            );
        }
        format!("{text}{}", self.summary)
    }
}
