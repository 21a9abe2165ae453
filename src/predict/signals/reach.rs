//! How near each file is to the task's steps, by a deeper walk than the paper's.

use itertools::Itertools;
use petgraph::{graph::EdgeReference, visit::EdgeRef};

use super::{Row, Signal, Survey};
use crate::{
    graph::{Graph, NodeId, Paths},
    rails::{
        App, FileId,
        code::{Code, Edge, Hop, Lack, Node, TaskGraph, Via},
        layout::Area,
    },
    task::{Task, Test},
};

/// The dearest path that is followed. A page that a step visits costs 2, and a link from it 6 more.
const LIMIT: u32 = 14;

pub struct Reach<'a> {
    pub graph: TaskGraph<'a>,
    pub new: Paths,
    definitions: Paths,
    pub focus: Walk,
    rare: Walk,
}

pub struct Walk {
    starts: Vec<(NodeId, u32)>,
    pub paths: Paths,
}

impl<'a> Reach<'a> {
    pub fn walk(code: &'a Code, survey: &Survey, task: &Task) -> Self {
        let mut graph = TaskGraph::new(code);
        let definitions = task
            .start_at_definitions(&mut graph)
            .into_iter()
            .map(|start| (start, 0))
            .collect_vec();
        let (mut new, mut focus, mut rare) = (
            definitions.clone(),
            definitions.clone(),
            definitions.clone(),
        );
        let toll = |share: f32, most: f32| (share.sqrt() * 10.0).min(most) as u32;
        for scenario in task.all_tests() {
            let own = scenario.steps.iter().zip(distances_to_change(scenario));
            for (step, distance) in
                own.chain(scenario.dropped_steps.iter().zip(std::iter::repeat(0)))
            {
                let start = scenario.start_at(step, &mut graph);
                let [exact, wording] = survey.commonness(&step.text);
                new.extend((distance == 0).then_some((start, 0)));
                focus.push((start, distance.min(6) + toll(exact, 4.0)));
                rare.push((start, toll(wording, 8.0)));
            }
        }
        let mut walk = |starts: &[(NodeId, u32)]| {
            graph.walk(starts, LIMIT, |graph, edge| cost(&code.app, graph, edge))
        };
        Self {
            new: walk(&new),
            definitions: walk(&definitions),
            focus: Walk {
                paths: walk(&focus),
                starts: focus,
            },
            rare: Walk {
                paths: walk(&rare),
                starts: rare,
            },
            graph,
        }
    }

    pub fn fill(&self, rows: &mut [Row]) {
        let walks = [
            (&self.new, Signal::NearNew),
            (&self.definitions, Signal::NearDefinitions),
            (&self.focus.paths, Signal::NearFocus),
            (&self.rare.paths, Signal::NearRare),
        ];
        for (paths, signal) in walks {
            self.graph
                .files(paths)
                .for_each(|(file, _, cost)| rows[file.index()][signal] = nearness(cost));
        }
        for (walk, signal) in [
            (&self.focus, Signal::FlowFocus),
            (&self.rare, Signal::FlowRare),
        ] {
            let flow = self.flow(walk);
            self.graph
                .files(&walk.paths)
                .for_each(|(file, node, _)| rows[file.index()][signal] = flow[node.index()]);
        }
        for (lack, name, _) in self.lacks() {
            self.owner(lack, name)
                .inspect(|file| rows[file.index()][Signal::LacksHere] += 1.0);
        }
    }

    /// The file in which a missing action, view or method would be needed.
    pub fn owner(&self, lack: Lack, name: &str) -> Option<FileId> {
        let app = &self.graph.code.app;
        let (owner, _) = name.rsplit_once(['#', '/'])?;
        app.constants.home(match lack {
            Lack::Action | Lack::View => app.controller(owner)?,
            Lack::Method => app.constants.by_file_name(&owner.replace("::", "/"))?,
            _ => return None,
        })
    }

    /// What the new steps ask for, close by, that the application lacks.
    pub fn lacks(&self) -> impl Iterator<Item = (Lack, &str, NodeId)> {
        self.new
            .reached()
            .filter(|&(_, cost)| cost <= 4)
            .filter_map(|(id, _)| match &self.graph.graph[id] {
                Node::Missing(lack, name) => Some((*lack, name.as_str(), id)),
                _ => None,
            })
    }

    /// Pours one unit from the starts along every path, so that a file that many steps lead to gets more
    /// than one at the same distance from a single step.
    fn flow(&self, walk: &Walk) -> Vec<f32> {
        let graph = &self.graph.graph;
        let fade = |cost: u32| (-(cost as f32) / 3.0).exp();
        let mut flow = vec![0.0; graph.node_count()];
        let total: f32 = walk.starts.iter().map(|&(_, cost)| fade(cost)).sum();
        walk.starts
            .iter()
            .for_each(|&(start, cost)| flow[start.index()] += fade(cost) / total);
        // Nearest first, which ignores only the flow that would run backwards.
        for (node, _) in walk.paths.reached() {
            let is_step = matches!(graph[node], Node::Step(_));
            // The tenth use of a step says less than the first.
            let own = if is_step {
                (flow[node.index()] / total).sqrt()
            } else {
                flow[node.index()]
            };
            let spread = (graph.edges(node).count() as f32).sqrt();
            for edge in graph.edges(node) {
                let share = if edge.weight().kind == Via::File {
                    1.0
                } else {
                    1.0 / spread.sqrt()
                };
                flow[edge.target().index()] += cost(&self.graph.code.app, graph, edge)
                    .map_or(0.0, |cost| own * share * fade(cost));
            }
        }
        flow
    }

    /// The chain from a scenario's line to `file`, if the walk gets there.
    pub fn chain(&self, file: FileId) -> Vec<Hop> {
        let Some(node) = self.graph.find(&Node::File(file)) else {
            return Vec::new();
        };
        let paths = [&self.focus.paths, &self.new, &self.rare.paths]
            .into_iter()
            .find(|paths| paths.cost(node).is_some());
        paths
            .map(|paths| self.graph.chain(paths, node))
            .unwrap_or_default()
    }
}

/// How near each file is to the steps that most features use, such as logging in.
pub fn from_common_steps(code: &Code, survey: &Survey) -> Vec<(FileId, f32)> {
    const MOST_STEPS: usize = 6;
    let mut graph = TaskGraph::new(code);
    let features = code
        .app
        .files
        .iter()
        .filter_map(|(_, file)| Some((&file.path, file.facts.feature()?)));
    let opening = features.flat_map(|(path, feature)| {
        let first = feature
            .backgrounds
            .iter()
            .flat_map(|it| &it.steps)
            .chain(feature.scenarios.iter().take(1).flat_map(|it| &it.steps));
        first.map(move |step| (path, step, survey.commonness(&step.text)[0]))
    });
    let common = opening
        .filter(|it| it.2 > 0.05)
        .sorted_by(|a, b| b.2.total_cmp(&a.2))
        .unique_by(|it| &it.1.text)
        .take(MOST_STEPS);
    let starts = common
        .map(|(path, step, _)| {
            (
                graph.start(
                    path,
                    step.line,
                    Via::Step,
                    &Node::Step(step.text.as_str().into()),
                ),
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

/// For each step, how far ahead the next new one is. The page that a new step acts on is opened just before it.
fn distances_to_change(scenario: &Test) -> Vec<u32> {
    let far = if scenario.steps.iter().any(|it| it.is_new) {
        6
    } else {
        2
    };
    let mut next = None;
    let backwards = scenario.steps.iter().rev().map(|step| {
        next = if step.is_new {
            Some(0)
        } else {
            next.map(|it: u32| it + 1)
        };
        next.unwrap_or(far)
    });
    backwards.collect_vec().into_iter().rev().collect()
}

fn cost(app: &App, graph: &Graph<Node, Edge>, edge: EdgeReference<'_, Edge>) -> Option<u32> {
    let area = |node: NodeId| graph[node].area(app);
    let in_test = area(edge.source()).is_some_and(Area::is_test_code);
    let doubt = 2 * edge.weight().choices.ilog2();
    Some(match edge.weight().kind {
        Via::Step | Via::Definition | Via::Route | Via::Lack | Via::Hook => 0,
        Via::File | Via::Press if in_test || area(edge.source()).is_none() => doubt,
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
