//! After a failure: is it real, and what are the fewest steps that show it?

use std::time::Duration;

use itertools::Itertools;

use super::{
    failure::Failure,
    outcome::{Outcome, Status},
    player::{Player, Verdict},
};
use crate::{
    graph::EdgeId,
    gui::{
        mobile::{
            augmented::Augmented,
            walk::{Test, Walk, undone_last},
        },
        webdriver::Result,
    },
};

/// The most replays spent on shortening one failure's steps.
const MOST_TRIALS: usize = 12;
/// The longest that the control waits in place of a feature.
const LONGEST_CONTROL: Duration = Duration::from_secs(15);
/// A replay is quicker than the test, as it judges nothing on its way. So where a failure did not
/// come again, the control waits this many times `--watch` longer for a change that was merely due.
const WATCHES_FOR_LATE_CHANGE: u32 = 6;

/// `history` is every step since the app started, the failed one last.
pub(super) fn investigate(
    player: &mut Player,
    history: Test,
    failure: Failure,
    outcome: &mut Outcome,
) -> Result<()> {
    let edge = outcome.edge;
    *outcome = describe(edge, &failure, history.clone())?;
    let app = player.app;
    let state = &app.state(app.source(edge)).name;
    if app.is_golden(edge)
        && app
            .model
            .knows_failure(app.label(edge), state, &outcome.reasons)
    {
        outcome.status = Status::Known;
        player.lose_track();
        return Ok(());
    }
    let mut repeated = None;
    for steps in [player.app.shortest_test(edge), history.clone()]
        .into_iter()
        .dedup()
    {
        if let Some(failure) = reproduce(player, &steps)? {
            *outcome = describe(edge, &failure, steps)?;
            repeated = Some(failure);
            break;
        }
    }
    let margin = player.device.timing.watch
        * if repeated.is_some() {
            1
        } else {
            WATCHES_FOR_LATE_CHANGE
        };
    if happens_anyway(
        player,
        &outcome.reproduction,
        repeated.as_ref().unwrap_or(&failure),
        margin,
    )? {
        *outcome = Outcome::new(edge, Status::Passed, Vec::new());
    } else if repeated.is_none() {
        outcome.status = Status::Flaky;
    } else if outcome.reproduction.len() > player.app.shortest_length(edge) {
        shorten(player, outcome)?;
    }
    player.lose_track();
    Ok(())
}

fn describe(edge: EdgeId, failure: &Failure, reproduction: Test) -> Result<Outcome> {
    Ok(Outcome {
        edge,
        status: Status::Failed,
        reasons: failure.reasons(),
        reproduction,
        pictures: failure.pictures()?,
    })
}

/// The failure of the last of `steps`, if a fresh app gets that far and fails there.
fn reproduce(player: &mut Player, steps: &[EdgeId]) -> Result<Option<Failure>> {
    if player.lead_up_to(steps)?.is_some() {
        return Ok(None);
    }
    Ok(match player.play(steps[steps.len() - 1], false)? {
        Verdict::Failed(failure) => Some(*failure),
        _ => None,
    })
}

/// The control: the same steps, then a wait as long as the feature took. A slow clock or a message
/// that fades changes then too, and is masked from now on.
fn happens_anyway(
    player: &mut Player,
    steps: &[EdgeId],
    failure: &Failure,
    margin: Duration,
) -> Result<bool> {
    let Failure::Breached { before, after, .. } = failure else {
        return Ok(false);
    };
    let (app, last) = (player.app, steps.len() - 1);
    let (edge, state) = (steps[last], app.target(steps[last]));
    let first_view = undone_last(app, steps).unwrap_or(last);
    if player.lead_up_to(&steps[..=first_view])?.is_some() {
        return Ok(false);
    }
    let duration = (after.time - before.time).min(LONGEST_CONTROL) + margin;
    let known = player.masks[&state].clone();
    let wider = player.device.watch(known.clone(), duration)?;
    player.masks.insert(state, wider);
    let oracle = app
        .feature(edge)
        .expect("only a feature has an oracle")
        .oracle;
    let explained = player
        .compare(edge, &before.view, &after.view)
        .judge(oracle)?
        .is_empty();
    if !explained {
        player.masks.insert(state, known);
    }
    Ok(explained)
}

/// Drops round trips from the steps, the longest first, while the failure stays.
fn shorten(player: &mut Player, outcome: &mut Outcome) -> Result<()> {
    let mut tried = vec![player.app.shortest_test(outcome.edge)];
    for _ in 0..MOST_TRIALS {
        let Some(steps) = shorter(player.app, &outcome.reproduction).find(|it| !tried.contains(it))
        else {
            break;
        };
        if let Some(failure) = reproduce(player, &steps)? {
            *outcome = describe(outcome.edge, &failure, steps.clone())?;
        }
        tried.push(steps);
    }
    Ok(())
}

/// Valid tests that end as `steps` does: without its features, or without a stretch that comes back
/// to its state. Stretches are halved in turn, as in delta debugging.
fn shorter<'a>(app: &'a Augmented, steps: &'a [EdgeId]) -> impl Iterator<Item = Test> {
    let last = steps.len() - 1;
    let is_loop = move |edge: EdgeId| app.is_golden(edge) && app.source(edge) == app.target(edge);
    let plain = steps[..last]
        .iter()
        .copied()
        .filter(|&edge| !is_loop(edge))
        .chain([steps[last]])
        .collect_vec();
    let sizes = std::iter::successors(Some(last), |&size| (size > 1).then(|| size.div_ceil(2)));
    let starts = sizes.flat_map(move |size| {
        (0..last)
            .step_by(size.max(1))
            .map(move |start| (start, size))
    });
    let cuts = starts.filter_map(move |(start, size)| {
        let comes_back = |&end: &usize| app.source(steps[end]) == app.source(steps[start]);
        let end = (start + 1..=last.min(start + size))
            .rev()
            .find(comes_back)?;
        Some([&steps[..start], &steps[end..]].concat())
    });
    [plain].into_iter().chain(cuts).filter(move |test| {
        let mut walk = Walk::new(app);
        test.len() < steps.len() && test.iter().all(|&edge| walk.try_take(edge))
    })
}
