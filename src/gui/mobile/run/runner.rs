//! Takes each test step by step, and finds a way on after a failure.

use anyhow::Result;
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

use super::{
    device::Conditions,
    inquiry,
    outcome::{Finding, Outcome, Run, Status},
    player::{Player, Verdict},
    target::Target,
};
use crate::{
    graph::{EdgeId, Paths},
    gui::{
        mobile::{
            augmented::Augmented,
            walk::{Test, direct_way, undone_actions},
        },
        webdriver::{self, Error},
    },
};

/// Runs every test, and calls `progress` after each step.
pub fn run(
    app: &Augmented,
    tests: &[Test],
    target: &mut dyn Target,
    conditions: &Conditions,
    progress: &dyn Fn(),
) -> Run {
    let mut run = Run::unstarted(tests);
    let mut runner = Runner {
        app,
        player: Player::new(app, target, conditions),
        broken: FxHashSet::default(),
        findings: Vec::new(),
        test: 0,
        step: 0,
    };
    let result = runner.run_tests(tests, &mut run.tests, progress);
    let conceal = |error| match error {
        Error::Interrupted => error,
        _ => Error::Lost(conditions.secrets.conceal(&error.to_string()).into_owned()),
    };
    Run {
        error: result.err().map(conceal),
        findings: runner.findings,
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
    findings: Vec<Finding>,
    /// The indexes of the test and the step that are being played.
    test: usize,
    step: usize,
}

impl Runner<'_> {
    fn run_tests(
        &mut self,
        tests: &[Test],
        outcomes: &mut [Vec<Outcome>],
        progress: &dyn Fn(),
    ) -> webdriver::Result<()> {
        for (index, (test, outcomes)) in tests.iter().zip(outcomes).enumerate() {
            self.test = index;
            self.player.restart()?;
            let undone = undone_actions(self.app, test);
            for (position, outcome) in outcomes.iter_mut().enumerate() {
                self.step = position;
                self.play_step(outcome, undone.contains(&position))?;
                progress();
            }
        }
        Ok(())
    }

    /// Inspects the state that the app is in.
    fn inspect(&mut self) -> webdriver::Result<()> {
        let (app, state) = (self.app, self.player.state());
        let faults = match self.player.inspect() {
            // A page that was being replaced is inspected at the next step.
            Err(error) => return error.unless_refusal(),
            Ok(faults) => faults,
        };
        for (inspection, failure) in faults {
            let reasons = failure.reasons();
            let is_known =
                app.model
                    .knows_failure(inspection.name(), &app.state(state).name, &reasons);
            self.findings.push(Finding {
                inspection,
                state,
                test: self.test,
                step: self.step,
                status: if is_known {
                    Status::Known
                } else {
                    Status::Failed
                },
                reasons,
                way: direct_way(app, self.player.history()),
                pictures: failure.pictures()?.expect("an inspection keeps its view"),
            });
        }
        Ok(())
    }

    /// Fills in `outcome` as it learns more, so that a driver that dies loses nothing.
    fn play_step(&mut self, outcome: &mut Outcome, will_be_undone: bool) -> webdriver::Result<()> {
        let edge = outcome.edge;
        if self.broken.contains(&edge) {
            outcome.reasons = vec!["it has failed before".into()];
            self.player.lose_track();
            return Ok(());
        }
        if let Some(reason) = self.player.why_impossible(edge) {
            *outcome = Outcome::new(edge, Status::Skipped, vec![reason.to_owned()]);
            if self.app.is_back(edge) {
                self.player.lose_track();
            }
            return Ok(());
        }
        if !self.player.is_ready_for(edge)
            && let Err(reason) = self.recover(edge)?
        {
            outcome.reasons = vec![reason];
            return Ok(());
        }
        self.inspect()?;
        match self.player.play(edge, will_be_undone)? {
            Verdict::Passed => {
                *outcome = Outcome::new(edge, Status::Passed, Vec::new());
                if !self.app.is_golden(edge) {
                    self.inspect()?;
                }
            }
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
