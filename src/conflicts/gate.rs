//! Decides whether `--fail-on` trips. A gate never passes on work that was not compared.

use anyhow::{Result, bail};

use super::{Assessment, Pair, Verdict};

pub struct Gate {
    /// The mildest verdict that trips it.
    pub threshold: Verdict,
    pub allows_unknown: bool,
    /// Whether bots' branches and routine clashes count like any other.
    pub counts_noise: bool,
}

pub struct Ruling {
    /// How many pairs are at the threshold or worse.
    pub bad_pairs: usize,
    /// Whether the task being checked conflicts with the main branch.
    pub conflicts_with_main: bool,
    /// Whether it breaks with the main branch, where breaks count.
    pub breaks_with_main: bool,
    /// How many pairs could not be judged.
    pub unknown_pairs: usize,
    pub trips_on_unknown: bool,
}

impl Gate {
    /// Fails where the clone cannot see the work that the gate is there to compare.
    pub fn rule(&self, assessment: &Assessment) -> Result<Ruling> {
        if let Some(unseen) = &assessment.left_out.unseen {
            bail!("--fail-on cannot judge work that it does not see: {unseen}");
        }
        let counts_breaks = self.threshold >= Verdict::Breaks;
        if let (true, Some(cause)) = (counts_breaks, &assessment.breaks_unknown) {
            bail!("--fail-on cannot tell whether anything breaks: {cause}");
        }
        let pairs = assessment.pairs.iter();
        let judged = pairs.filter_map(|pair| Some((pair, pair.verdict_shown(self.counts_noise)?)));
        let unknown = judged
            .clone()
            .filter(|&(_, verdict)| verdict == Verdict::Unknown);
        let mut unknown = unknown.map(|(pair, _)| pair);
        // Code that git has merged is known not to conflict, whatever its tests say.
        let is_in_doubt = |pair: &Pair| self.threshold >= Verdict::Likely || !pair.was_merged;
        Ok(Ruling {
            bad_pairs: judged
                .filter(|&(_, verdict)| verdict <= self.threshold)
                .count(),
            conflicts_with_main: !assessment
                .checked_against_main(self.counts_noise)
                .is_empty(),
            breaks_with_main: counts_breaks && !assessment.checked_breaks_with_main().is_empty(),
            unknown_pairs: unknown.clone().count(),
            trips_on_unknown: !self.allows_unknown && unknown.any(is_in_doubt),
        })
    }
}

impl Ruling {
    pub fn trips(&self) -> bool {
        self.bad_pairs > 0
            || self.conflicts_with_main
            || self.breaks_with_main
            || self.trips_on_unknown
    }
}
