//! `--fail-on`, for `conflicts` and `check`.

use anyhow::Result;
use clap::{Args, ValueEnum};
use itertools::Itertools;

use crate::{
    cli::{Outcome, output, phrases::count},
    conflicts::{Assessment, Gate, Ruling, Verdict},
};

#[derive(Args)]
pub struct GateOptions {
    /// Exit with status 1 if a pair is this bad or worse, or cannot be judged
    #[arg(long, value_enum, value_name = "VERDICT", ignore_case = true)]
    fail_on: Option<Threshold>,

    /// Let --fail-on pass over pairs that cannot be judged, with a warning
    #[arg(long, requires = "fail_on")]
    allow_unknown: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Threshold {
    Conflict,
    Breaks,
    Likely,
}

impl GateOptions {
    /// `None` where no gate was asked for.
    pub fn rule(&self, assessment: &Assessment, counts_noise: bool) -> Result<Option<Ruling>> {
        let gate = |threshold| Gate {
            threshold: match threshold {
                Threshold::Conflict => Verdict::Conflict,
                Threshold::Breaks => Verdict::Breaks,
                Threshold::Likely => Verdict::Likely,
            },
            allows_unknown: self.allow_unknown,
            counts_noise,
        };
        self.fail_on
            .map(|threshold| gate(threshold).rule(assessment))
            .transpose()
    }
}

/// Says in one line what the gate made of the work, unless it has nothing to remark.
pub fn announce(ruling: Option<Ruling>) -> Outcome {
    let Some(ruling) = ruling else {
        return Outcome::Answered;
    };
    let causes = [
        ruling
            .conflicts_with_main
            .then(|| "the conflict with the main branch".to_owned()),
        ruling
            .breaks_with_main
            .then(|| "what breaks with the main branch".to_owned()),
        (ruling.bad_pairs > 0).then(|| count(ruling.bad_pairs, "pair")),
    ];
    let causes = causes.iter().flatten().join(" and ");
    let tripped = (!causes.is_empty()).then(|| format!("--fail-on trips on {causes}"));
    let consequence = if ruling.trips_on_unknown {
        "which trips --fail-on; --allow-unknown lets them pass"
    } else {
        "and --fail-on lets them pass"
    };
    let unknown = (ruling.unknown_pairs > 0).then(|| {
        format!(
            "the risk of {} is unknown, {consequence}",
            count(ruling.unknown_pairs, "pair")
        )
    });
    let remarks = tripped.into_iter().chain(unknown).join("; ");
    if !remarks.is_empty() {
        output::note(&remarks);
    }
    if ruling.trips() {
        Outcome::Failed
    } else {
        Outcome::Answered
    }
}
