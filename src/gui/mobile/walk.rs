//! A test in the making: where it is, and what is on the back stack.

use rustc_hash::FxHashSet;

use super::augmented::{Augmented, Edge, Effect};
use crate::graph::{EdgeId, NodeId};

/// The edges of one test, from the start.
pub type Test = Vec<EdgeId>;

#[derive(Clone)]
pub struct Walk<'a> {
    app: &'a Augmented,
    steps: Test,
    /// The positions in `steps` of the actions that Back would undo.
    stack: Vec<usize>,
}

impl<'a> Walk<'a> {
    pub fn new(app: &'a Augmented) -> Self {
        Self {
            app,
            steps: Vec::new(),
            stack: Vec::new(),
        }
    }

    pub fn steps(&self) -> &[EdgeId] {
        &self.steps
    }

    pub fn state(&self) -> NodeId {
        self.steps
            .last()
            .map_or(self.app.start, |&edge| self.app.target(edge))
    }

    /// The position of the step that Back would undo.
    pub fn opener(&self) -> Option<usize> {
        self.stack.last().copied()
    }

    /// The state that Back would return to.
    pub fn previous(&self) -> Option<NodeId> {
        self.opener()
            .map(|position| self.app.source(self.steps[position]))
    }

    pub fn can_take(&self, edge: EdgeId) -> bool {
        let is_back = self.app.is_back(edge);
        self.app.source(edge) == self.state()
            && (!is_back || self.previous() == Some(self.app.target(edge)))
    }

    pub fn take(&mut self, edge: EdgeId) {
        debug_assert!(self.can_take(edge));
        match self.app.graph[edge] {
            Edge::Action(Effect::Push) => self.stack.push(self.steps.len()),
            Edge::Action(Effect::Clear) => self.stack.clear(),
            Edge::Back { .. } => _ = self.stack.pop(),
            Edge::Action(Effect::Keep) | Edge::Loop { .. } => {}
        }
        self.steps.push(edge);
    }

    /// Takes `edge` if it can be taken, and says whether it could.
    pub fn try_take(&mut self, edge: EdgeId) -> bool {
        self.can_take(edge).then(|| self.take(edge)).is_some()
    }

    /// Hands over the steps so far, and goes back to the start.
    pub fn finish(&mut self) -> Test {
        self.stack.clear();
        std::mem::take(&mut self.steps)
    }
}

/// The positions in `test` of the actions that a later Back undoes.
pub fn undone_actions(app: &Augmented, test: &[EdgeId]) -> FxHashSet<usize> {
    round_trips(app, test)
        .into_iter()
        .map(|(opener, _)| opener)
        .collect()
}

/// The actions of `test` that lead to its last state, without its features and what Back undid.
pub fn direct_way(app: &Augmented, test: &[EdgeId]) -> Test {
    let trips = round_trips(app, test);
    let is_undone = |position| {
        trips
            .iter()
            .any(|&(opener, back)| (opener..back).contains(&position))
    };
    test.iter()
        .enumerate()
        .filter(|&(position, &edge)| !app.is_golden(edge) && !is_undone(position))
        .map(|(_, &edge)| edge)
        .collect()
}

/// Where `test` ends with a Back, the position of the action that it undoes.
pub fn undone_last(app: &Augmented, test: &[EdgeId]) -> Option<usize> {
    round_trips(app, test)
        .pop()
        .filter(|&(_, back)| back + 1 == test.len())
        .map(|(opener, _)| opener)
}

/// The positions in `test` of each action that a later Back undoes, with that of the Back.
fn round_trips(app: &Augmented, test: &[EdgeId]) -> Vec<(usize, usize)> {
    let mut walk = Walk::new(app);
    let mut trips = Vec::new();
    for (position, &edge) in test.iter().enumerate() {
        if app.is_back(edge) {
            trips.extend(walk.opener().map(|opener| (opener, position)));
        }
        walk.take(edge);
    }
    trips
}
