//! Follows each scenario from page to page, as a browser would. A step that expects something new
//! points at the page that is open just then.

use std::rc::Rc;

use itertools::Itertools;
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Row, Signal};
use crate::{
    graph::NodeId,
    rails::{
        FileId,
        code::{Node, TaskGraph, Via},
        layout::Area,
    },
    syntax::words,
    task::{Task, Test},
};

/// A label that could mean more pages than this, and is not on the open one, leads nowhere known.
const MOST_CHOICES: usize = 3;

#[derive(Default)]
struct Page {
    /// Each with how central it is to the page: 1 for the controller, and less for each partial below.
    files: Vec<(FileId, f32)>,
    /// The code that builds it, where its links are.
    nodes: Vec<NodeId>,
}

struct Browser<'g, 'a> {
    graph: &'g mut TaskGraph<'a>,
    pages: FxHashMap<Vec<NodeId>, Rc<Page>>,
    /// The step definitions and helpers that the task changed.
    changed: Vec<NodeId>,
}

/// What one step did.
#[derive(Default)]
struct Trip {
    /// The page that it started on, and each that it opened.
    pages: Vec<Rc<Page>>,
    /// Those on which it looked for a link or button that is nowhere.
    lacking: Vec<Rc<Page>>,
    runs_changed_code: bool,
}

/// `graph` must already hold the task's test code. Returns, for each page that lacks something, its files and
/// that text.
pub fn fill(graph: &mut TaskGraph<'_>, task: &Task, rows: &mut [Row]) -> Vec<(FileId, String)> {
    let starts = task.start_at_definitions(graph);
    let changed = starts
        .iter()
        .flat_map(|&start| graph.graph.neighbors(start))
        .collect_vec();
    let mut browser = Browser {
        graph,
        pages: FxHashMap::default(),
        changed,
    };
    let mut lacks = Vec::new();
    for scenario in task.tests.iter().chain(&task.removed_tests) {
        browser.run(scenario, rows, &mut lacks);
    }
    for definition in browser.changed.clone() {
        let trip = browser.trip(definition, &Rc::default());
        credit(rows, Signal::PageOfDefinition, &trip.pages, 1.0);
        credit(rows, Signal::PageLacking, &trip.lacking, 1.0);
    }
    lacks
}

impl Browser<'_, '_> {
    fn run(&mut self, scenario: &Test, rows: &mut [Row], lacks: &mut Vec<(FileId, String)>) {
        let mut open = Rc::default();
        let mut typed = FxHashSet::default();
        for step in &scenario.steps {
            let Some(node) = self.graph.find(&Node::Step(step.text.as_str().into())) else {
                continue;
            };
            let trip = self.trip(node, &open);
            open = trip.pages.last().cloned().unwrap_or_default();
            credit(
                rows,
                Signal::PageOfAny,
                &trip.pages,
                if step.is_set_up { 0.1 } else { 1.0 } / scenario.steps.len() as f32,
            );
            // A text that an earlier step gave is the test's own data.
            let expected = words::quoted(&step.text)
                .filter(|&text| typed.insert(text))
                .collect_vec();
            if !step.is_new && !trip.runs_changed_code {
                continue;
            }
            let is_check = step.is_check;
            credit(
                rows,
                if is_check {
                    Signal::PageOfCheck
                } else {
                    Signal::PageOfAction
                },
                &trip.pages,
                1.0,
            );
            credit(rows, Signal::PageLacking, &trip.lacking, 1.0);
            let start = &trip.pages[..1];
            if let Some(&text) = expected.first().filter(|text| {
                step.is_new && !words::phrase(text).is_empty() && !start[0].files.is_empty()
            }) {
                let showing = self.graph.code.showing(text);
                let holders = start[0]
                    .files
                    .iter()
                    .filter(|(file, _)| showing.files.contains(file))
                    .collect_vec();
                holders.iter().for_each(|(file, _)| {
                    rows[file.index()][Signal::PageHolding] += 1.0 / holders.len() as f32
                });
                if holders.is_empty() && trip.pages.len() == 1 {
                    credit(
                        rows,
                        Signal::PageLacking,
                        start,
                        if showing.files.is_empty() { 1.0 } else { 0.4 },
                    );
                    lacks.extend(
                        start[0]
                            .files
                            .iter()
                            .map(|&(file, _)| (file, text.to_owned())),
                    );
                }
            }
        }
        credit(rows, Signal::PageAtEnd, &[open], 1.0);
    }

    /// Runs the test code behind `start` in the order in which it is written.
    fn trip(&mut self, start: NodeId, open: &Rc<Page>) -> Trip {
        let mut trip = Trip {
            pages: vec![open.clone()],
            ..Trip::default()
        };
        let (mut pending, mut seen) = (vec![(Via::Step, start)], FxHashSet::default());
        while let Some((kind, node)) = pending.pop() {
            let (graph, app) = (&self.graph.graph, &self.graph.code.app);
            let open = trip.pages.last().cloned().unwrap_or_default();
            match (kind, &graph[node]) {
                (Via::Visit, _) => trip.pages.push(self.open(vec![node])),
                (Via::Press, Node::Label(label)) => {
                    let edges = open.nodes.iter().flat_map(|&it| graph.edges(it));
                    let here = edges
                        .clone()
                        .filter(|it| it.weight().label.eq_ignore_ascii_case(label))
                        .map(|it| it.target())
                        .collect_vec();
                    let anywhere = graph
                        .edges(node)
                        .filter(|it| it.weight().kind == Via::Press)
                        .map(|it| it.target())
                        .collect_vec();
                    let forms = edges
                        .filter(|it| it.weight().kind == Via::Form)
                        .map(|it| it.target())
                        .take(MOST_CHOICES)
                        .collect_vec();
                    trip.lacking.extend(
                        graph
                            .edges(node)
                            .any(|it| it.weight().kind == Via::Lack)
                            .then_some(open),
                    );
                    let targets = [here, anywhere, forms]
                        .into_iter()
                        .find(|it| (1..=MOST_CHOICES).contains(&it.iter().unique().count()));
                    trip.pages.extend(targets.map(|targets| self.open(targets)));
                }
                (_, Node::Code(body, _)) if !app.files[body.file].area.is_test_code() => {}
                (_, found @ (Node::Step(_) | Node::Code(..))) if seen.insert(node) => {
                    trip.runs_changed_code |= self
                        .changed
                        .iter()
                        .any(|&it| graph[it].body() == found.body());
                    // petgraph lists the last edge first, which is the order for a stack.
                    let edges = graph.edges(node).map(|it| (it.weight().kind, it.target()));
                    pending.extend(edges.filter(|it| {
                        matches!(
                            it.0,
                            Via::Step | Via::Definition | Via::Call | Via::Visit | Via::Press
                        )
                    }));
                }
                _ => {}
            }
        }
        trip
    }

    fn open(&mut self, mut actions: Vec<NodeId>) -> Rc<Page> {
        actions.sort_unstable();
        let graph = &mut *self.graph;
        let page = self.pages.entry(actions).or_insert_with_key(|actions| {
            let app = &*graph.code.app;
            let paths = graph.walk(
                &actions.iter().map(|&it| (it, 0)).collect_vec(),
                8,
                |graph, edge| match (edge.weight().kind, graph[edge.source()].area(app)) {
                    (Via::File | Via::Controller, _) => Some(0),
                    (Via::Render, _) | (Via::Redirect, Some(Area::Controller)) => Some(1),
                    (
                        Via::Call | Via::Constant | Via::Variable,
                        Some(Area::Controller | Area::View),
                    ) => Some(3),
                    (Via::Layout, _) => Some(5),
                    _ => None,
                },
            );
            let files = graph
                .files(&paths)
                .map(|(file, _, cost)| (file, 0.75_f32.powi(cost as i32)))
                .collect();
            Rc::new(Page {
                files,
                nodes: paths.reached().map(|(node, _)| node).collect(),
            })
        });
        page.clone()
    }
}

/// Later pages count for more, and each credit adds less than the one before.
fn credit(rows: &mut [Row], signal: Signal, pages: &[Rc<Page>], weight: f32) {
    for (before_last, page) in (0..).zip(pages.iter().rev()) {
        for (file, centrality) in &page.files {
            let value = &mut rows[file.index()][signal];
            *value = value.hypot(weight * centrality * 0.7_f32.powi(before_last));
        }
    }
}
