//! The default algorithm. Covering the golden edges is a rural postman problem with a stack.
//!
//! 1. [`Excursions`]: an action and its Back must be paid for anyway, so they carry a test to a
//!    screen for nothing. That leaves a few states that a test has to travel to.
//! 2. [`trunk`]: a minimum-cost flow finds the walks through those.
//! 3. [`split`]: the result is cut into tests of the allowed length.
//! 4. [`exact`]: on a small model, a search improves on it or proves that nothing can.

use anyhow::Result;

use super::{Cost, Options, exact, excursions::Excursions, greedy, split, trunk};
use crate::gui::mobile::{augmented::Augmented, walk::Test};

/// The tests, and a lower bound that is at least `bound`.
pub(super) fn solve(
    app: &Augmented,
    excursions: &Excursions,
    options: &Options,
    mut bound: Cost,
) -> Result<(Vec<Test>, Cost)> {
    let cost = |tests: &[Test]| options.prices.of(tests);
    if app.golden_edges().len() == 0 {
        return Ok((Vec::new(), bound));
    }
    let Some(trunk) = trunk::find(app, excursions, options.prices) else {
        return Ok((greedy::traverse(app, options)?, bound));
    };
    // The flow does not know that Back is a way to travel, so it bounds only suites without one.
    if excursions.is_empty() {
        bound = bound.max(Cost(
            trunk.least_cost.0 + options.prices.total(0, app.golden_edges().len()).0,
        ));
    }
    let mut best = split::split(
        app,
        &excursions.expand(&trunk.walks, &trunk.detours),
        options,
    )?;
    if cost(&best) > bound {
        // Where the limit on steps cuts a tour badly, the paper's short tests can be cheaper.
        for prioritise in [true, false] {
            let greedy = greedy::traverse(
                app,
                &Options {
                    prioritise,
                    truncate: true,
                    ..*options
                },
            );
            best = greedy
                .ok()
                .filter(|tests| cost(tests) < cost(&best))
                .unwrap_or(best);
        }
    }
    if cost(&best) > bound
        && let Some(found) = exact::search(app, options, cost(&best))
    {
        best = found.tests.unwrap_or(best);
        bound = bound.max(found.lower_bound);
    }
    Ok((best, bound))
}
