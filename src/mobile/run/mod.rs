//! Runs a suite against an app, and judges each golden edge.

mod device;
mod inquiry;
mod mask;
mod native;
mod oracle;
mod picture;
mod player;
mod view;
mod web;

use std::time::Duration;

use anyhow::Result;
use rustc_hash::FxHashSet;

pub use self::{native::Native, web::Web};
use self::{
    player::{Player, Verdict},
    view::View,
};
use super::{
    augmented::Augmented,
    feature::Gesture,
    locator::Locator,
    walk::{Test, round_trips},
};
use crate::{
    graph::{EdgeId, Paths},
    webdriver::{self, By, Driver, Element, Error},
};

/// An app under test: a web page in a browser, or a native app on a device.
pub trait Target {
    fn driver(&self) -> &Driver;
    /// Starts the app afresh.
    fn reset(&mut self) -> webdriver::Result<()>;
    fn by(&self, locator: &Locator) -> By;
    /// Scrolls as a tap on `element` would.
    fn reveal(&self, _element: &Element) -> webdriver::Result<()> {
        Ok(())
    }
    /// Undoes a slight scroll away from `view` that is the platform's doing, and not the app's.
    fn align(&self, _view: &View) -> webdriver::Result<()> {
        Ok(())
    }
    /// Replaces what a field holds.
    fn fill(&self, element: &Element, text: &str) -> webdriver::Result<()>;
    /// A gesture of the device's own. Taps, waits and scripts are the same everywhere.
    fn perform(&mut self, gesture: &Gesture) -> webdriver::Result<()>;
    /// What is on the screen, apart from the `ignored` elements.
    fn view(&self, ignored: &[Element]) -> webdriver::Result<View>;
}

const UNSUPPORTED: &str = "unsupported operation";

/// The error of a gesture that the target cannot do.
fn unsupported(message: &str) -> Error {
    Error::Refused { code: UNSUPPORTED.into(), message: message.into() }
}

#[derive(Clone, Copy)]
pub struct Timing {
    /// A screen has settled when it stays the same for this long.
    pub settle: Duration,
    /// How long to look at an idle screen, to learn what changes by itself.
    pub watch: Duration,
    /// The longest wait for an element, or for a screen to settle.
    pub wait: Duration,
}

pub struct Run {
    /// One outcome for each step of each test.
    pub tests: Vec<Vec<Outcome>>,
    /// Why the run stopped early.
    pub error: Option<Error>,
}

pub struct Outcome {
    pub edge: EdgeId,
    pub status: Status,
    /// Why the step did not pass, a line for each difference.
    pub reasons: Vec<String>,
    /// The shortest steps found that fail in the same place, from the start.
    pub reproduction: Test,
    pub pictures: Option<Pictures>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    /// It failed, but not when the test was played again.
    Flaky,
    /// The target cannot do it.
    Skipped,
    /// The step could not be reached, or the run stopped before it.
    NotRun,
}

/// PNG files. A failed action has only the second.
pub struct Pictures {
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
    pub difference: Option<Vec<u8>>,
}

impl Outcome {
    fn new(edge: EdgeId, status: Status, reasons: Vec<String>) -> Self {
        Self { edge, status, reasons, reproduction: Vec::new(), pictures: None }
    }
}

impl Run {
    /// A run that has not begun.
    pub fn unstarted(tests: &[Test]) -> Self {
        let pending = |&edge: &EdgeId| Outcome::new(edge, Status::NotRun, vec!["the run stopped".into()]);
        Self { tests: tests.iter().map(|test| test.iter().map(pending).collect()).collect(), error: None }
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.tests.iter().flatten()
    }

    pub fn skipped_all(&self, app: &Augmented) -> bool {
        self.outcomes().filter(|it| app.is_golden(it.edge)).all(|it| it.status == Status::Skipped)
    }

    pub fn passed(&self) -> bool {
        self.outcomes().all(|outcome| !matches!(outcome.status, Status::Failed | Status::NotRun))
    }
}

/// Refuses tests with an action that says nothing of how to do it.
pub fn require_locators(app: &Augmented, tests: &[Test]) -> Result<()> {
    match tests.iter().flatten().filter(|&&edge| !is_playable(app, edge)).find_map(|&edge| app.action(edge)) {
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
    app.action(edge).is_some_and(|action| action.automatic || action.inputs().next().is_some())
}

/// Runs every test, and calls `progress` after each step.
pub fn run(
    app: &Augmented,
    tests: &[Test],
    target: &mut dyn Target,
    timing: Timing,
    progress: &dyn Fn(),
) -> Run {
    let mut run = Run::unstarted(tests);
    let mut runner = Runner { app, player: Player::new(app, target, timing), broken: FxHashSet::default() };
    let result = tests.iter().zip(&mut run.tests).try_for_each(|(test, outcomes)| {
        runner.player.restart()?;
        let undone: FxHashSet<_> = round_trips(app, test).into_iter().map(|(opener, _)| opener).collect();
        outcomes.iter_mut().enumerate().try_for_each(|(position, outcome)| {
            runner.step(outcome, undone.contains(&position)).inspect(|()| progress())
        })
    });
    Run { error: result.err(), ..run }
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
            Verdict::Skipped(reason) => *outcome = Outcome::new(edge, Status::Skipped, vec![reason]),
            Verdict::Failed(failure) => {
                let history = [self.player.history(), &[edge]].concat();
                inquiry::investigate(&mut self.player, history, *failure, outcome)?;
                if outcome.status == Status::Failed && outcome.reproduction == self.app.shortest_test(edge) {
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
        let paths = Paths::search(&app.graph, [app.start], |it| {
            works(petgraph::visit::EdgeRef::id(&it)).then_some(1)
        });
        let (state, ending) = app.approach(edge);
        let name = &app.state(app.source(edge)).name;
        let Some(way) =
            paths.edges_to(state).filter(|_| ending[..ending.len() - 1].iter().all(|&it| works(it)))
        else {
            return Ok(Err(format!("the way to {name} needs an action that failed")));
        };
        let stumbled = self.player.lead_up_to(&[way, ending].concat())?;
        Ok(stumbled.map_or(Ok(()), |it| Err(format!("{} failed on the way back to {name}", app.label(it)))))
    }
}
