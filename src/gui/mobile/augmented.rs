//! The paper's augmented model: the app's graph, with a golden edge wherever a feature can be tried.

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    feature::{Destination, Feature},
    model::{Action, Model, State},
};
use crate::{
    base::{
        diagnostic::{Diagnostic, DiagnosticKind},
        spelling::nearest,
    },
    graph::{Dominators, EdgeId, Graph, NodeId, Paths},
};

const MOST_STATES: usize = 50_000;
const MOST_ACTIONS: usize = 200_000;
const MOST_GOLDEN_EDGES: usize = 1_000_000;

pub struct Augmented {
    pub model: Model,
    /// Nodes are numbered as the model's states, and the first edges as its actions.
    pub graph: Graph<Exits, Edge>,
    pub start: NodeId,
    /// Unreachable states and ambiguous actions.
    pub diagnostics: Vec<Diagnostic>,
    paths: Paths,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Action(Effect),
    /// A golden edge that stays in its state.
    Loop {
        feature: usize,
    },
    /// A golden edge that undoes the action `opener`.
    Back {
        feature: usize,
        opener: EdgeId,
    },
}

/// What an action does to the back stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The screen is the same.
    Keep,
    /// It opens a screen, and Back returns from there.
    Push,
    /// It leads where Back is not predictable, so nothing on the stack is relied on afterwards.
    Clear,
}

/// The edges out of a state.
#[derive(Default)]
pub struct Exits {
    /// In the model's order.
    pub actions: Vec<EdgeId>,
    pub loops: Vec<EdgeId>,
    /// In the order of their targets.
    pub backs: Vec<EdgeId>,
}

impl Augmented {
    pub fn new(model: Model) -> Result<Self> {
        if model.states.len() > MOST_STATES || model.actions.len() > MOST_ACTIONS {
            let limit = format!("at most {MOST_STATES} states and {MOST_ACTIONS} actions");
            return Err(model.error(None, format!("a model may have {limit}; split it")));
        }
        let (mut graph, start) = connect(&model)?;
        let paths = Paths::search(&graph, [start], |_| Some(1));
        set_effects(&model, &mut graph, start, &paths);
        let mut app = Self {
            model,
            graph,
            start,
            diagnostics: Vec::new(),
            paths,
        };
        app.diagnostics = app.unreachable().chain(app.ambiguous()).collect();
        app.add_golden_edges()?;
        Ok(app)
    }

    fn add_golden_edges(&mut self) -> Result<()> {
        let mut openers = vec![Vec::new(); self.graph.node_count()];
        for edge in self.graph.edge_indices() {
            if self.graph[edge] == Edge::Action(Effect::Push)
                && self.depth(self.source(edge)).is_some()
            {
                openers[self.target(edge).index()].push((self.source(edge), edge));
            }
        }
        for state in self.reachable().collect_vec() {
            let exempt = &self.model.states[state.index()].exempt;
            let features = self
                .model
                .features
                .iter()
                .enumerate()
                .filter(|(_, it)| !exempt.contains(&it.name));
            let (loops, backs): (Vec<_>, Vec<_>) =
                features.partition(|(_, it)| it.destination == Destination::Same);
            for &(parent, opener) in openers[state.index()]
                .iter()
                .sorted()
                .dedup_by(|a, b| a.0 == b.0)
            {
                for &(feature, _) in &backs {
                    let edge = self
                        .graph
                        .add_edge(state, parent, Edge::Back { feature, opener });
                    self.graph[state].backs.push(edge);
                }
            }
            for (feature, _) in loops {
                let edge = self.graph.add_edge(state, state, Edge::Loop { feature });
                self.graph[state].loops.push(edge);
            }
            if self.golden_edges().len() > MOST_GOLDEN_EDGES {
                let message = format!(
                    "there are over {MOST_GOLDEN_EDGES} golden edges; choose fewer --features"
                );
                return Err(self.model.error(None, message));
            }
        }
        Ok(())
    }

    fn unreachable(&self) -> impl Iterator<Item = Diagnostic> {
        self.graph
            .node_indices()
            .filter(|&it| self.depth(it).is_none())
            .map(|state| {
                let (State { name, line, .. }, start) = (self.state(state), &self.model.start);
                let message = format!(
                    "no actions lead from {start} to {name}, so it is not tested; add one that does"
                );
                self.model
                    .diagnostic(DiagnosticKind::UnreachableState, *line, message)
            })
    }

    /// Actions that share their state, and their name or inputs, with one that leads elsewhere.
    fn ambiguous(&self) -> impl Iterator<Item = Diagnostic> {
        let mut seen = FxHashMap::default();
        self.model.actions.iter().filter_map(move |action| {
            let inputs = action.inputs().map(|input| format!("{input:?}")).join(" ");
            let keys = [("name", action.name.clone()), ("inputs", inputs)];
            let keys = keys.into_iter().filter(|(_, text)| !text.is_empty());
            let twins = keys.map(|key| *seen.entry((&action.from, key)).or_insert(action)).collect_vec();
            let twin = twins.into_iter().find(|twin| twin.target() != action.target())?;
            let alias = if twin.name == action.name { String::new() } else { format!(", as {},", twin.name) };
            let message = format!(
                "{} from {} leads to {} and also{alias} to {}; split the state, so that a test knows where it is",
                action.name,
                action.from,
                action.target(),
                twin.target()
            );
            Some(self.model.diagnostic(DiagnosticKind::AmbiguousAction, action.line, message))
        })
    }

    pub fn state(&self, state: NodeId) -> &State {
        &self.model.states[state.index()]
    }

    pub fn source(&self, edge: EdgeId) -> NodeId {
        self.graph.raw_edges()[edge.index()].source()
    }

    pub fn target(&self, edge: EdgeId) -> NodeId {
        self.graph.raw_edges()[edge.index()].target()
    }

    pub fn action(&self, edge: EdgeId) -> Option<&Action> {
        self.model.actions.get(edge.index())
    }

    pub fn feature(&self, edge: EdgeId) -> Option<&Feature> {
        match self.graph[edge] {
            Edge::Action(_) => None,
            Edge::Loop { feature } | Edge::Back { feature, .. } => {
                Some(&self.model.features[feature])
            }
        }
    }

    /// The name of the edge's action or feature.
    pub fn label(&self, edge: EdgeId) -> &str {
        self.feature(edge).map_or_else(
            || &self.model.actions[edge.index()].name,
            |feature| &feature.name,
        )
    }

    pub fn is_golden(&self, edge: EdgeId) -> bool {
        self.action(edge).is_none()
    }

    pub fn is_back(&self, edge: EdgeId) -> bool {
        matches!(self.graph[edge], Edge::Back { .. })
    }

    pub fn golden_edges(&self) -> impl ExactSizeIterator<Item = EdgeId> + use<> {
        (self.model.actions.len()..self.graph.edge_count()).map(EdgeId::new)
    }

    /// The reachable states, nearest to the start first.
    pub fn reachable(&self) -> impl Iterator<Item = NodeId> {
        self.paths.reached().map(|(state, _)| state)
    }

    /// The fewest actions from the start to `state`.
    pub fn depth(&self, state: NodeId) -> Option<usize> {
        self.paths.cost(state).map(|depth| depth as usize)
    }

    /// The last action of the shortest way to `state`.
    pub fn arrival(&self, state: NodeId) -> Option<EdgeId> {
        self.paths.last_edge(state)
    }

    /// The state that a test must reach before `edge`, and the steps from there that end with it.
    pub fn approach(&self, edge: EdgeId) -> (NodeId, Vec<EdgeId>) {
        match self.graph[edge] {
            Edge::Back { opener, .. } => (self.target(edge), vec![opener, edge]),
            _ => (self.source(edge), vec![edge]),
        }
    }

    /// The shortest test that ends with `edge`, which must be reachable.
    pub fn shortest_test(&self, edge: EdgeId) -> Vec<EdgeId> {
        let (state, ending) = self.approach(edge);
        [
            self.paths.edges_to(state).expect("the edge is reachable"),
            ending,
        ]
        .concat()
    }

    /// The length of [`Self::shortest_test`].
    pub fn shortest_length(&self, edge: EdgeId) -> usize {
        let (state, ending) = self.approach(edge);
        self.depth(state)
            .map_or(usize::MAX, |depth| depth + ending.len())
    }

    /// The golden edges from `state` back to `parent`.
    pub fn backs(&self, state: NodeId, parent: NodeId) -> &[EdgeId] {
        let backs = &self.graph[state].backs;
        let first = backs.partition_point(|&edge| self.target(edge) < parent);
        &backs[first..backs.partition_point(|&edge| self.target(edge) <= parent)]
    }
}

/// The graph of the model's actions, and its start.
fn connect(model: &Model) -> Result<(Graph<Exits, Edge>, NodeId)> {
    let mut graph = Graph::new();
    let ids: FxHashMap<_, _> = model
        .states
        .iter()
        .map(|it| (&*it.name, graph.add_node(Exits::default())))
        .collect();
    let find = |name: &str, line| {
        ids.get(name).copied().ok_or_else(|| {
            let nearest =
                nearest(name, model.states.iter().map(|it| &*it.name)).unwrap_or_default();
            model.error(
                line,
                format!("no state is called `{name}`; did you mean `{nearest}`?"),
            )
        })
    };
    for action in &model.actions {
        let (from, to) = (
            find(&action.from, action.line)?,
            find(action.target(), action.line)?,
        );
        let edge = graph.add_edge(from, to, Edge::Action(Effect::Keep));
        graph[from].actions.push(edge);
    }
    Ok((graph, find(&model.start, None)?))
}

/// An action to a screen that every test has passed through on its way here is a return, such as
/// "Done". Apps differ in what Back does next, so no test relies on it.
fn set_effects(model: &Model, graph: &mut Graph<Exits, Edge>, start: NodeId, paths: &Paths) {
    let mut screens = Graph::<(), ()>::new();
    let mut ids = FxHashMap::default();
    let names = model
        .states
        .iter()
        .map(|state| state.screen.as_ref().unwrap_or(&state.name));
    let screen = names
        .map(|name| *ids.entry(name).or_insert_with(|| screens.add_node(())))
        .collect_vec();
    let ends = graph
        .raw_edges()
        .iter()
        .map(|it| (screen[it.source().index()], screen[it.target().index()]));
    let ends = ends.collect_vec();
    let usable = graph
        .raw_edges()
        .iter()
        .zip(&ends)
        .filter(|(edge, _)| paths.cost(edge.source()).is_some());
    screens.extend_with_edges(usable.map(|(_, &ends)| ends));
    let dominators = Dominators::new(&screens, screen[start.index()]);
    for ((edge, action), (from, to)) in graph.edge_weights_mut().zip(&model.actions).zip(ends) {
        *edge = Edge::Action(match action.back {
            Some(true) => Effect::Push,
            Some(false) => Effect::Clear,
            None if from == to => Effect::Keep,
            None if action.automatic || dominators.dominates(to, from) => Effect::Clear,
            None => Effect::Push,
        });
    }
}
