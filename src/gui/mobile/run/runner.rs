//! Takes each test step by step, and finds a way on after a failure.

use anyhow::Result;
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

use super::{
    device::Timing,
    inquiry,
    outcome::{Outcome, Run, Status},
    player::{Player, Verdict},
    target::Target,
};
use crate::{
    graph::{EdgeId, Paths},
    gui::{
        mobile::{
            augmented::Augmented,
            walk::{Test, undone_actions},
        },
        webdriver,
    },
};

/// Runs every test, and calls `progress` after each step.
pub fn run(
    app: &Augmented,
    tests: &[Test],
    target: &mut dyn Target,
    timing: Timing,
    progress: &dyn Fn(),
) -> Run {
    let mut run = Run::unstarted(tests);
    let mut runner = Runner {
        app,
        player: Player::new(app, target, timing),
        broken: FxHashSet::default(),
    };
    let result = tests
        .iter()
        .zip(&mut run.tests)
        .try_for_each(|(test, outcomes)| {
            runner.player.restart()?;
            let undone = undone_actions(app, test);
            outcomes
                .iter_mut()
                .enumerate()
                .try_for_each(|(position, outcome)| {
                    runner
                        .step(outcome, undone.contains(&position))
                        .inspect(|()| progress())
                })
        });
    Run {
        error: result.err(),
        ..run
    }
}

/// Refuses tests with an action that says nothing of how to do it.
pub fn require_locators(app: &Augmented, tests: &[Test]) -> Result<()> {
    match tests
        .iter()
        .flatten()
        .filter(|&&edge| !is_playable(app, edge))
        .find_map(|&edge| app.action(edge))
    {
        Some(action) => {
            let message = format!(
                "{} from {} cannot be run; give it a `locator` (in GraphWalker's JSON, among its `properties`)",
                action.name, action.from
            );
            Err(app.model.error(action.line, message))
        }
        None => Ok(()),
    }
}

fn is_playable(app: &Augmented, edge: EdgeId) -> bool {
    app.action(edge)
        .is_some_and(|action| action.automatic || action.inputs().next().is_some())
}

struct Runner<'a> {
    app: &'a Augmented,
    player: Player<'a>,
    /// Actions that failed, and that recovery therefore avoids.
    broken: FxHashSet<EdgeId>,
}

impl Runner<'_> {
    /// Fills in `outcome` as it learns more, so that a driver that dies loses nothing.
    fn step(&mut self, outcome: &mut Outcome, will_be_undone: bool) -> webdriver::Result<()> {
        let edge = outcome.edge;
        if self.broken.contains(&edge) {
            outcome.reasons = vec!["it has failed before".into()];
            self.player.lose_track();
            return Ok(());
        }
        if !self.player.is_ready_for(edge)
            && let Err(reason) = self.recover(edge)?
        {
            outcome.reasons = vec![reason];
            return Ok(());
        }
        match self.player.play(edge, will_be_undone)? {
            Verdict::Passed => *outcome = Outcome::new(edge, Status::Passed, Vec::new()),
            Verdict::Skipped(reason) => {
                *outcome = Outcome::new(edge, Status::Skipped, vec![reason])
            }
            Verdict::Failed(failure) => {
                let history = [self.player.history(), &[edge]].concat();
                inquiry::investigate(&mut self.player, history, *failure, outcome)?;
                if outcome.status == Status::Failed
                    && outcome.reproduction == self.app.shortest_test(edge)
                {
                    self.broken.insert(edge);
                }
            }
        }
        Ok(())
    }

    /// Starts the app again and goes to where `edge` can be taken, or says why it cannot.
    fn recover(&mut self, edge: EdgeId) -> webdriver::Result<Result<(), String>> {
        let app = self.app;
        let works = |edge: EdgeId| is_playable(app, edge) && !self.broken.contains(&edge);
        let paths = Paths::search(&app.graph, [app.start], |it| works(it.id()).then_some(1));
        let (state, ending) = app.approach(edge);
        let name = &app.state(app.source(edge)).name;
        let Some(way) = paths
            .edges_to(state)
            .filter(|_| ending[..ending.len() - 1].iter().all(|&it| works(it)))
        else {
            return Ok(Err(format!(
                "the way to {name} needs an action that failed"
            )));
        };
        let stumbled = self.player.lead_up_to(&[way, ending].concat())?;
        Ok(stumbled.map_or(Ok(()), |it| {
            Err(format!(
                "{} failed on the way back to {name}",
                app.label(it)
            ))
        }))
    }
}
