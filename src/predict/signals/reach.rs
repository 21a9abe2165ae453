//! How near each file is to the task's steps and edits, by a deeper walk than the paper's.

use itertools::Itertools;
use petgraph::{graph::EdgeReference, visit::EdgeRef};

use super::{Columns, FileStatistics, Signal};
use crate::{
    graph::{Graph, NodeId, Paths},
    rails::{
        App, FileId,
        code::{Code, Edge, Hop, MissingKind, Node, TaskGraph, Via},
        layout::Area,
    },
    task::{Entry, Task, Test},
};

/// The dearest path that is followed. A page that a step visits costs 2, and a link from it 6 more.
const LIMIT: u32 = 14;
/// Lines of Ruby are many, and each leads to much, so paths from them start this dear.
const CODE_HANDICAP: u32 = 4;
/// What is missing further than this from a new step or line is not what the task is about.
const MISSING_LIMIT: u32 = 4;
/// A step this many or more before a new one costs the most as a start.
const FAR_FROM_CHANGE: u32 = 6;
/// The cost of each step of a test in which none is new.
const WITHOUT_CHANGE: u32 = 2;
/// The most that a step costs as a start for being common: as written, and with any arguments.
const MOST_FOR_COMMON_STEP: f32 = 4.0;
const MOST_FOR_COMMON_WORDING: f32 = 8.0;
/// Over this much cost, flow shrinks by a factor of e.
const FLOW_DECAY: f32 = 3.0;

pub struct Reach<'a> {
    pub graph: TaskGraph<'a>,
    /// From new steps and changed definitions.
    new: Walk,
    definitions: Walk,
    /// From every step, sooner from those that lead up to a new one.
    focus: Walk,
    /// From every step, sooner from those that few features use.
    rare: Walk,
    /// From the lines added to the application.
    edits: Walk,
}

struct Walk {
    starts: Vec<(NodeId, u32)>,
    paths: Paths,
}

/// Something that a new step or line asks for, and the application lacks.
pub struct Need<'a> {
    pub kind: MissingKind,
    pub name: &'a str,
    node: NodeId,
    paths: &'a Paths,
}

impl<'a> Reach<'a> {
    pub fn walk(code: &'a Code, statistics: &FileStatistics, task: &Task) -> Self {
        let mut graph = TaskGraph::new(code);
        let free = |starts: Vec<NodeId>| starts.into_iter().map(|start| (start, 0)).collect_vec();
        let definitions = free(task.start_at_definitions(&mut graph));
        let (mut new, mut focus, mut rare) = (
            definitions.clone(),
            definitions.clone(),
            definitions.clone(),
        );
        let for_share = |share: f32, most: f32| (share.sqrt() * 10.0).min(most) as u32;
        for test in task.all_tests() {
            let dropped = test.dropped_steps.iter().map(|step| (step, 0));
            for (step, distance) in test
                .steps
                .iter()
                .zip(distances_to_change(test))
                .chain(dropped)
            {
                let Some(start) = test.start_at(step, &mut graph) else {
                    continue;
                };
                if distance == 0 {
                    new.push((start, 0));
                }
                let commonness = statistics.commonness(&step.text);
                focus.push((
                    start,
                    distance.min(FAR_FROM_CHANGE)
                        + for_share(commonness.exact, MOST_FOR_COMMON_STEP),
                ));
                if step.entry == Entry::Sentence {
                    rare.push((
                        start,
                        for_share(commonness.wording, MOST_FOR_COMMON_WORDING),
                    ));
                } else {
                    rare.push((start, if step.is_set_up { CODE_HANDICAP } else { 0 }));
                }
            }
        }
        let edits = free(task.start_at_edits(&mut graph));
        let limit = if task.has_scenarios() {
            LIMIT
        } else {
            LIMIT - CODE_HANDICAP
        };
        let mut walk = |starts: Vec<(NodeId, u32)>, limit| {
            let paths = graph.walk(&starts, limit, |graph, edge| cost(&code.app, graph, edge));
            Walk { starts, paths }
        };
        Self {
            new: walk(new, limit),
            definitions: walk(definitions, limit),
            focus: walk(focus, limit),
            rare: walk(rare, limit),
            edits: walk(edits, LIMIT / 2),
            graph,
        }
    }

    pub(super) fn columns(&self, task: &Task) -> Columns {
        let code = self.graph.code;
        let mut columns = Columns::new(code.app.files.count());
        let walks = [
            (&self.new, Signal::NearNew, None),
            (&self.definitions, Signal::NearDefinitions, None),
            (&self.focus, Signal::NearFocus, Some(Signal::FlowFocus)),
            (&self.rare, Signal::NearRare, Some(Signal::FlowRare)),
            (&self.edits, Signal::NearEdits, Some(Signal::FlowEdits)),
        ];
        for (walk, of_nearness, of_flow) in walks {
            let flow = of_flow.map(|signal| (signal, self.flow(walk)));
            for (file, node, cost) in self.graph.files(&walk.paths) {
                columns.each(of_nearness)[file.index()] = nearness(cost);
                if let Some((signal, flow)) = &flow {
                    columns.each(*signal)[file.index()] = flow[node.index()];
                }
            }
        }
        let needs = self.needs();
        for file in needs.iter().filter_map(|need| self.home_of(need)) {
            columns.each(Signal::MissingHere)[file.index()] += 1.0;
        }
        let count = |kinds: &[MissingKind]| {
            needs
                .iter()
                .filter(|need| kinds.contains(&need.kind))
                .count() as f32
        };
        columns.set_same(Signal::MissingMethods, count(&[MissingKind::Method]));
        columns.set_same(
            Signal::MissingRoutes,
            count(&[
                MissingKind::Route,
                MissingKind::Controller,
                MissingKind::Action,
            ]),
        );
        let described = |test: &Test| {
            let class = code.described_class(code.app.files.declared_at(&test.path, test.line)?)?;
            code.app.constants.home(class)
        };
        for file in task.tests.iter().filter_map(described) {
            columns.each(Signal::Described)[file.index()] += 1.0 / task.tests.len() as f32;
        }
        columns
    }

    /// The files of step definitions that the task's steps use, each with the flow through it.
    pub(super) fn step_files(&self, columns: &Columns) -> Vec<(FileId, f32)> {
        let files = self.graph.files(&self.focus.paths).map(|(file, ..)| file);
        let of_steps = files.filter(|&file| self.graph.code.app.files[file].area == Area::Steps);
        of_steps
            .map(|file| (file, columns.value(Signal::FlowRare, file.index())))
            .collect()
    }

    pub fn needs(&self) -> Vec<Need<'_>> {
        let reached = [&self.new.paths, &self.edits.paths]
            .into_iter()
            .flat_map(|paths| {
                let near = paths.reached().filter(|&(_, cost)| cost <= MISSING_LIMIT);
                near.map(move |(node, _)| (node, paths))
            });
        let need = |(node, paths)| match &self.graph.graph[node] {
            Node::Missing(kind, name) => Some(Need {
                kind: *kind,
                name,
                node,
                paths,
            }),
            _ => None,
        };
        reached
            .unique_by(|&(node, _)| node)
            .filter_map(need)
            .collect()
    }

    /// The file in which a missing action, view or method would be needed.
    pub fn home_of(&self, need: &Need<'_>) -> Option<FileId> {
        let app = &self.graph.code.app;
        let (owner, _) = need.name.rsplit_once(['#', '/'])?;
        app.constants.home(match need.kind {
            MissingKind::Action | MissingKind::View => app.controller(owner)?,
            MissingKind::Method => app.constants.by_file_name(&owner.replace("::", "/"))?,
            _ => return None,
        })
    }

    /// The chain from a step or an added line to what it needs.
    pub fn chain_to_need(&self, need: &Need<'_>) -> Vec<Hop> {
        self.graph.chain(need.paths, need.node)
    }

    /// The chain from a step or an added line to `file`, if a walk gets there.
    pub fn chain(&self, file: FileId) -> Vec<Hop> {
        let Some(node) = self.graph.find(&Node::File(file)) else {
            return Vec::new();
        };
        let walks = [&self.focus, &self.new, &self.rare, &self.edits].into_iter();
        let reaching = walks.filter_map(|walk| Some((walk, walk.paths.cost(node)?)));
        let cheapest = reaching.min_by_key(|&(_, cost)| cost);
        cheapest.map_or_else(Vec::new, |(walk, _)| self.graph.chain(&walk.paths, node))
    }

    /// Pours one unit from the starts along every path, so that a file that many steps lead to gets
    /// more than one at the same distance from a single step.
    fn flow(&self, walk: &Walk) -> Vec<f32> {
        let graph = &self.graph.graph;
        let fade = |cost: u32| (-(cost as f32) / FLOW_DECAY).exp();
        let mut flow = vec![0.0; graph.node_count()];
        let total: f32 = walk.starts.iter().map(|&(_, cost)| fade(cost)).sum();
        for &(start, cost) in &walk.starts {
            flow[start.index()] += fade(cost) / total;
        }
        // Nearest first, which ignores only the flow that would run backwards.
        for (node, _) in walk.paths.reached() {
            // The tenth use of a step says less than the first.
            let own = match graph[node] {
                Node::Step(_) => (flow[node.index()] / total).sqrt(),
                _ => flow[node.index()],
            };
            let spread = (graph.edges(node).count() as f32).powf(0.25);
            for edge in graph.edges(node) {
                let share = if edge.weight().kind == Via::File {
                    1.0
                } else {
                    1.0 / spread
                };
                if let Some(cost) = cost(&self.graph.code.app, graph, edge) {
                    flow[edge.target().index()] += own * share * fade(cost);
                }
            }
        }
        flow
    }
}

/// How near each file is to the steps that most features open with, such as logging in.
pub fn from_common_steps(code: &Code, statistics: &FileStatistics) -> Vec<(FileId, f32)> {
    const MOST_STEPS: usize = 6;
    const LEAST_SHARE: f32 = 0.05;
    let mut graph = TaskGraph::new(code);
    let features = code
        .app
        .files
        .iter()
        .filter_map(|(_, file)| Some((&file.path, file.facts.feature()?)));
    let opening = features.flat_map(|(path, feature)| {
        feature
            .opening_steps()
            .map(move |(line, text)| (path, line, text))
    });
    let starts = opening
        .map(|(path, line, text)| (statistics.commonness(text).exact, path, line, text))
        .filter(|&(share, ..)| share > LEAST_SHARE)
        .sorted_by(|(one, ..), (other, ..)| other.total_cmp(one))
        .unique_by(|&(.., text)| text)
        .take(MOST_STEPS)
        .map(|(_, path, line, text)| {
            (
                graph.start(path, line, Via::Step, &Node::Step(text.into())),
                0,
            )
        })
        .collect_vec();
    let paths = graph.walk(&starts, LIMIT / 2, |graph, edge| {
        cost(&code.app, graph, edge)
    });
    graph
        .files(&paths)
        .map(|(file, _, cost)| (file, nearness(cost)))
        .collect()
}

fn nearness(cost: u32) -> f32 {
    (LIMIT + 1).saturating_sub(cost) as f32
}

/// For each step, how far ahead the next new one is. The page that a new step acts on is opened
/// just before it.
fn distances_to_change(test: &Test) -> Vec<u32> {
    let has_new_step = test.steps.iter().any(|step| step.is_new);
    let mut distances = vec![
        if has_new_step {
            FAR_FROM_CHANGE
        } else {
            WITHOUT_CHANGE
        };
        test.steps.len()
    ];
    let mut next_new = None;
    for (index, step) in test.steps.iter().enumerate().rev() {
        if step.is_new {
            next_new = Some(index);
        }
        if let Some(next_new) = next_new {
            distances[index] = (next_new - index) as u32;
        }
    }
    distances
}

/// What it costs to follow an edge. The less surely it is meant, the more it costs.
fn cost(app: &App, graph: &Graph<Node, Edge>, edge: EdgeReference<'_, Edge>) -> Option<u32> {
    let area = |node: NodeId| graph[node].area(app);
    // A start, a step and a label are in no file.
    let in_test = area(edge.source()).is_none_or(Area::is_test_code);
    let doubt = 2 * edge.weight().choices.ilog2();
    Some(match edge.weight().kind {
        Via::Step | Via::Definition | Via::Route | Via::Missing | Via::Hook => 0,
        Via::File | Via::Press if in_test => doubt,
        Via::File => 0,
        Via::Call if area(edge.target()).is_some_and(Area::is_test_code) => 0,
        Via::Visit | Via::Controller | Via::Render => 1,
        Via::Guess => 2 + doubt,
        Via::Path if in_test => 2,
        Via::Call | Via::Constant | Via::Factory | Via::Redirect | Via::Translation => 2,
        Via::Variable | Via::Form | Via::Press | Via::Filter | Via::Inherit => 3,
        Via::Association => 4,
        Via::Link | Via::Path | Via::Layout => 6,
    })
}
